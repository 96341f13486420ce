"""Saving a plan, editing it, and running it again."""

import copy
import json
import random

import pytest

TABLES = {
    "bmc": "time,node,power 60,n1,10 90,n1,30 120,n1,50 60,n2,100 90,n2,100 120,n2,100",
    "jobs": "job,[node],start,end,cores 1,n1,60,120,4 2,n2,90,,8",
}


@pytest.fixture
def plans(site, racklens):
    made = site(**TABLES)

    class Plans:
        folder = made.catalog.parent

        def save(self, question):
            return json.loads(made.run(f"{question} --format json", "explain").stdout)

        def run(self, plan):
            path = self.folder / "plan.json"
            path.write_text(json.dumps(plan))
            return racklens.run("run", path, "--format", "csv")

    return Plans()


def step(plan, op):
    return next(each for each in plan["steps"] if each["op"] == op)


def test_a_plan_keeps_its_now_and_intervals_and_needs_no_catalog(plans):
    plan = plans.save("elapsed energy --by job")
    assert plan["datasets"]["bmc"]["interval"] == "30s"
    (plans.folder / "racklens.yaml").unlink()
    plan["now"] = "1970-01-01T00:10:00Z"
    assert plans.run(plan).stdout == "job,elapsed,energy\n1,60,1800\n2,510,3000\n"
    plan["datasets"]["bmc"]["interval"] = "1s"
    assert plans.run(plan).stdout == "job,elapsed,energy\n1,60,\n2,510,\n"


def test_edits_take_effect(plans):
    plan = plans.save("power --by node")
    step(plan, "summary")["summary"] = "max"
    plan["to"] = "1970-01-01T00:02:00Z"
    plan["datasets"]["bmc"]["paths"] = ["bmc.csv"]
    assert plans.run(plan).stdout == "node,power\nn1,30\nn2,100\n"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda plan: plan.update(version=2), "version 1, not 2"),
        (lambda plan: plan.update(step=[]), "did you mean 'steps'"),
        (lambda plan: plan.update(steps=[]), "no steps"),
        (lambda plan: plan["steps"].reverse(), "not an earlier step"),
        (lambda plan: step(plan, "summary").update(op="sumary"), "did you mean 'summary'"),
        (lambda plan: step(plan, "summary").update(by=["nod"]), "no column 'nod'"),
        (lambda plan: step(plan, "summary").update(summary="x(1); --"), "unknown summary"),
        (lambda plan: step(plan, "read")["columns"].update(node=["node", "odd"]), "'odd'"),
    ],
)
def test_a_bad_edit_is_named(plans, edit, cause):
    plan = plans.save("power --by node")
    edit(plan)
    result = plans.run(plan)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


def test_any_edit_gives_an_answer_or_an_error(plans):
    saved = plans.save(
        "energy:kJ 'sum(power)' 'count(job)' --by job,time --every 1m --to 1970-01-02"
    )
    pick = random.Random(1)
    statuses = set()
    for _ in range(60):
        plan = copy.deepcopy(saved)
        target = pick.choice([*plan["steps"], *plan["datasets"].values()])
        key = pick.choice(list(target))
        others = [each[key] for each in plan["steps"] if key in each]
        target[key] = pick.choice([None, 0, "", "'", [], [1], {}, {"a": 1}, True, *others])
        if target[key] is None:
            del target[key]
        result = plans.run(plan)
        assert result.returncode == 0 or "error: " in result.stderr, target
        statuses.add(result.returncode)
    assert statuses == {0, 1}


def test_sql_over_the_answer(site):
    made = site(**TABLES)
    assert made.ask("power --by node --sql 'SELECT max(power) / min(power) FROM answer'") == (
        "3.33333333"
    )
    assert "watts" in made.refusal("power --sql 'SELECT watts FROM answer'", status=2)
    assert "one statement" in made.refusal("power --sql 'SELECT 1; SELECT 2'", status=2)
