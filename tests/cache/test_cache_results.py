"""Results are shared between questions, and only where they would be the same."""

import json
import random

import pytest
from cache_support import FILES, T, rounded, samples

GAPPY = {"bmc/a.csv": samples([*range(10), *range(20, 25)]) + "# a comment\n"}


def test_a_repeated_question_opens_no_dataset(make_site):
    site = make_site(GAPPY)
    truth = site.agree("energy --by rack,job")
    assert len(truth["notes"]) >= 4
    site.drop("source")
    assert site.ask("energy --by rack,job") == truth
    assert not site.entries("source")


def test_another_question_takes_the_results_that_it_shares(make_site):
    site = make_site(GAPPY)
    site.agree("power --by rack")
    mean = site.rows_files("result", "take the mean")
    site.agree("power energy --by rack")
    assert len(mean) == 1
    assert site.rows_files("result", "take the mean") == mean

    site.drop("source")
    site.agree("energy power --by rack --sort -power")
    assert not site.entries("source")


def test_questions_on_other_columns_share_results(site):
    site.agree("power --by rack")
    site.agree("inlet_temperature --by rack")
    site.drop("source")
    site.agree("power inlet_temperature --by rack")
    assert not site.entries("source")


def test_an_interval_is_measured_once(site):
    site.agree("energy")
    (path,) = site.entries("interval")
    inode = path.stat().st_ino
    assert site.agree("energy --by node")["notes"] == [
        "as measured, samples come from bmc every 1m"
    ]
    assert path.stat().st_ino == inode
    site.drop("interval")
    site.agree("energy --by node")


def test_the_questions_options_are_in_the_key(make_site):
    site = make_site(GAPPY)
    options = [
        "",
        "--from 2024-03-01T00:02:00Z",
        "--to 2024-03-01T00:02:00Z",
        "--max-gap 1h",
        "--timezone Asia/Tokyo",
        "--where node=n1",
    ]
    answers = [site.agree(f"energy --by time --every day {each}")["rows"] for each in options]
    assert len({str(rows) for rows in answers}) == len(options)


def test_the_catalogs_word_is_in_the_key(make_site):
    changes = [{}, {"interval": "10m"}, {"clock_offset": "+3m"}, {"node_names": {"digits": 2}}]
    answers = [make_site(GAPPY, each).agree("energy --by job,node --unmatched") for each in changes]
    assert len({str(answer["rows"]) for answer in answers}) == len(changes)


def test_a_quiet_run_does_not_cost_a_later_one_its_notes(make_site):
    site = make_site(GAPPY)
    site.racklens.query(site.catalog, "energy", "--by=rack", "--cache", "--quiet")
    assert site.entries("result")
    assert any("gaps" in note for note in site.agree("energy --by rack")["notes"])


@pytest.fixture
def run_edited(racklens):
    def run(site, question: str, **changes) -> dict:
        plan = json.loads(racklens.ok("explain", *site.words(question)[1:]))
        words = ["run", "-", "--format=json"]
        text = json.dumps({**plan, **changes})
        truth = rounded(racklens.ok(*words, input=text))
        for _ in range(2):
            assert rounded(racklens.ok(*words, "--cache", input=text)) == truth
        return truth

    return run


def test_now_is_in_the_key_only_while_a_span_has_no_end(make_site, run_edited):
    site = make_site()
    assert run_edited(site, "elapsed", now="2024-03-01T01:00:00Z")["rows"] == [[600]]
    results = site.rows_files("result")
    run_edited(site, "elapsed", now="2024-03-01T02:00:00Z")
    assert site.rows_files("result") == results != set()

    (site.root / "jobs.csv").write_text(FILES["jobs.csv"] + f"3,n1,{T},\n")
    assert run_edited(site, "elapsed", now="2024-03-01T01:00:00Z")["rows"] == [[4200]]
    assert run_edited(site, "elapsed", now="2024-03-01T02:00:00Z")["rows"] == [[7800]]
    first, second = (site.racklens.query(site.catalog, "elapsed", "--cache") for _ in range(2))
    assert first != second


def test_a_principal_gets_no_notes_that_were_made_for_another(make_site, run_edited):
    site = make_site(GAPPY)
    assert run_edited(site, "energy --by rack")["notes"]
    assert not run_edited(site, "energy --by rack", principal="ann")["notes"]


def test_a_users_sql_runs_every_time(make_site):
    other = "SELECT node, (SELECT k FROM read_csv('{}')) AS swing FROM input"
    site = make_site()
    rule = {"takes": ["node", "power"], "gives": ["node", "swing"]}
    site = make_site(
        dimensions={"swing": {"kind": "gauge", "units": "W"}},
        rules={"swings": {**rule, "sql": other.format(site.root / "k.csv")}},
    )
    for k in (1, 2):
        (site.root / "k.csv").write_text(f"k\n{k}\n")
        assert site.agree("swing")["rows"] == [[k]]
    assert site.entries("result", "bmc")


def test_any_series_of_questions_has_the_answers_and_notes_of_no_cache(racklens, tmp_path, site):
    racklens.ok("demo", tmp_path / "demo", "--quiet")
    site.catalog = tmp_path / "demo" / "racklens.yaml"
    pick = random.Random(1)
    values = [
        "power",
        "energy",
        "heat",
        "max(temperature)",
        "active_frequency",
        "count(job)",
        "elapsed",
    ]
    answered = 0
    for _ in range(16):
        question = " ".join(pick.sample(values, pick.randint(1, 2)))
        question += pick.choice([" --by rack", " --by application"])
        truth, cached = (racklens.run(*site.words(question, f)) for f in ("--no-cache", "--cache"))
        assert cached.returncode == truth.returncode, cached.stderr
        if truth.returncode == 0:
            got, expected = json.loads(cached.stdout), json.loads(truth.stdout)
            assert got["notes"] == expected["notes"], question
            assert got["rows"] == [pytest.approx(row) for row in expected["rows"]], question
            answered += 1
    assert answered >= 8
