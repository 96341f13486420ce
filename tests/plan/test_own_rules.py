"""A site's own derivations: formulas, and SQL."""

BMC = "time,node,power 60,n1,10 90,n1,30 120,n1,50 60,n2,100 90,n2,100 120,n2,100"
JOBS = "job,[node],start,end,cores,=user 1,n1,60,120,4,ann 2,n[1-2],90,120,8,bob"
MONEY = {
    "units": {"USD": "base"},
    "dimensions": {
        "cost": {"kind": "amount", "units": "USD"},
        "price": {"kind": "gauge", "units": "USD/J"},
        "swing": {"kind": "gauge", "units": "W"},
        "half_swing": {"kind": "gauge", "units": "W"},
        "size": {"kind": "label"},
    },
}
SWING = {
    "takes": ["min(power)", "top=max(power)", "node"],
    "gives": ["node", "swing"],
    "sql": 'SELECT node, top - "min(power)" AS swing FROM input; -- a comment',
}


def with_rules(**rules):
    return {**MONEY, "rules": rules}


def test_an_amount_times_a_price_is_cut_where_the_price_changes(site):
    tariff = site(
        with_rules(cost="energy * price"), bmc=BMC, tariff="start,end,price 1,75,1 75,500,2"
    )
    # n1 draws 225 J before the change and 1575 J after it.
    assert tariff.ask("cost --by node") == "n1,3375 n2,10500"


def test_a_charge_for_core_time(site):
    billed = site(with_rules(cost="core_time * {2 USD/s}"), jobs=JOBS)
    assert billed.ask("cost --by user") == "ann,480 bob,480"
    assert billed.ask("cost --by node --from 1970-01-01T00:01:45") == "n1,240 n2,120"


def test_a_price_for_each_user(site):
    more = with_rules(cost="energy * price")
    billed = site(more, jobs=JOBS, bmc=BMC, prices="user,price ann,1 bob,10")
    assert billed.ask("cost --by user") == "ann,1200 bob,36000"
    assert billed.ask("cost") == "37200"


def test_a_sql_rule_chains_with_formulas_and_joins(site):
    ruled = site(
        with_rules(half_swing="swing / 2", swings=SWING), bmc=BMC, layout="node,rack n1,r1 n2,r2"
    )
    assert ruled.ask("swing half_swing --by rack") == "r1,40,20 r2,0,0"
    assert "swing" in ruled.run("", "list").stdout
    assert ruled.run("", "check").returncode == 0


def test_a_sql_rule_gives_a_label_and_feeds_another(site):
    sizes = {
        "takes": ["node", "swing"],
        "gives": ["node", "size"],
        "sql": "SELECT node, CASE WHEN swing > 5 THEN 'wild' ELSE 'calm' END AS size FROM input",
    }
    ruled = site(with_rules(sizes=sizes, swings=SWING), bmc=BMC)
    assert ruled.ask("energy --by size") == "calm,6000 wild,1800"


def test_a_sql_rule_in_time_sees_all_of_it_whatever_the_range(site):
    change = {
        "takes": ["node", "time", "power"],
        "gives": ["node", "time", "swing"],
        "sql": "SELECT node, time, power - first(power) OVER (PARTITION BY node ORDER BY time) "
        "AS swing FROM input",
    }
    ruled = site(with_rules(change=change), bmc=BMC, jobs=JOBS)
    assert ruled.ask("max(swing) --by job --from 1970-01-01T00:01:30") == "1,20 2,20"
    assert '"interval": "30s"' in ruled.run("'sum(swing)' --format json", "explain").stdout


def test_a_faulty_sql_rule_is_blamed_by_name_and_line(site):
    for sql, cause in [
        ("SELECT nope FROM input", "nope"),
        ("SELECT node FROM input", "swing"),
        ("SELECT node, 'x' AS swing FROM input", "'x'"),
        ("DROP TABLE input", "not a SELECT"),
    ]:
        refusal = site(with_rules(swings=SWING | {"sql": sql}), bmc=BMC).refusal("swing")
        assert cause in refusal
        assert "swings" in refusal
        assert "racklens.yaml:" in refusal


def test_a_rule_with_no_value_leaves_the_row_out_and_says_so(site):
    ruled = site(with_rules(swing="{100 W2} / (power - {100 W})"), bmc=BMC)
    assert ruled.ask("count(swing) --by node") == "n1,3"
    assert "swing: 3 rows left out" in ruled.notes("swing")


def test_zero_needs_no_units_on_either_side_of_min_and_max(site):
    rules = with_rules(swing="max(power - {40 W}, 0)", half_swing="min(0, power - {0.04 kW})")
    ruled = site(rules, bmc=BMC)
    assert ruled.ask("max(swing) min(half_swing) --by node") == "n1,10,-30 n2,60,0"


def test_a_jobs_rate_and_cores_are_divided_among_its_nodes(site):
    tables = {
        "jobs": "job,[node],start,end 1,n[1-2],1,500 2,n1,1,500",
        "use": "time,job,+cpu_energy 60,1,0 90,1,300 60,2,0 90,2,30",
        "sizes": "job,cores 1,8 2,1",
        "bmc": BMC,
    }
    ruled = site(with_rules(swing="power - rate(cpu_energy)", half_swing="power / cores"), **tables)
    at = "--by node --where time=1970-01-01T00:01:30"
    assert ruled.ask(f"swing half_swing {at}") == "n1,24,6 n2,95,25"


def test_a_steps_amount_does_not_meet_a_whole_jobs(site):
    ruled = site(with_rules(swing="energy / elapsed"), jobs=JOBS, bmc=BMC)
    assert "--sql" in ruled.refusal("swing --by job")


def test_a_missing_operand_is_noted(site):
    ruled = site(with_rules(swing="power / cores"), jobs=JOBS, bmc=BMC)
    assert "swing: 3 rows of bmc left out for having no cores" in ruled.notes("swing")
