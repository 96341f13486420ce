"""What an answer says that it rests on and leaves out."""

import pytest

JOBS = "job,[node],start,end 1,n01,100,130 2,n01,100,130 3,n02,101,102"


def samples(node="n01", first=100):
    return "time,node,power " + " ".join(f"{first + t},{node},10" for t in (0, 10, 20, 30, 40))


def test_a_clean_answer_says_only_what_was_measured(site):
    clean = site(bmc=samples())
    assert clean.notes("power --by node") == ""
    assert clean.notes("energy") == "note: as measured, samples come from bmc every 10s\n"


def test_idle_time_shared_nodes_and_jobs_with_no_sample(site):
    busy = site(jobs=JOBS, bmc=samples() + " 100,n02,0 110,n02,0")
    notes = busy.notes("power energy --by job")
    assert "power: 1 of 3 jobs has no sample in bmc" in notes
    assert "power: 4 rows left out for having no job" in notes
    assert "energy: 25% left out" in notes
    assert "1 node shared at times, with amounts divided equally" in notes
    assert busy.notes("power energy --by job --quiet") == ""


def test_gaps_and_resets(site):
    rough = site(rapl="time,node,+cpu_energy 10,a,0 20,a,5 30,a,2 40,a,4 100,a,9 110,a,10")
    assert rough.ask("cpu_energy 'coverage(cpu_energy)'") == "8,0.3"
    assert "1 gap of 25s or more, 60% of its series' time" in rough.notes("cpu_energy")
    assert "1 counter reset" in rough.notes("cpu_energy")


@pytest.mark.parametrize(
    ("bmc", "cause"),
    [
        (samples("n01.example.org"), "domain suffix ('n01.example.org' and 'n01')"),
        (samples("n1"), "zero padding"),
        (samples("N01"), "case"),
        (samples(first=3700), "do not overlap"),
    ],
)
def test_a_join_that_matches_nothing_names_the_likely_cause(site, bmc, cause):
    apart = site(jobs=JOBS, bmc=bmc)
    assert apart.ask("power --by job") == ""
    assert cause in apart.notes("power --by job")


def test_rows_with_no_time_are_not_dropped_in_silence(site):
    holes = site(bmc=samples() + " ,n01,99", jobs="job,[node],start,end 1,n01,,130 2,n01,100,")
    notes = holes.notes("power --by job")
    assert "bmc: 1 row with no time left out" in notes
    assert "jobs: 1 row with no start" in notes
    assert "jobs: 1 row with no end taken to run until now" in notes


def test_jobs_on_nodes_that_have_no_sensor(site):
    jobs = "job,[node],start,end 1,n[01-02],100,130 2,n02,100,130"
    notes = site(jobs=jobs, bmc=samples()).notes("energy --by job")
    assert "jobs: 2 jobs on a node that bmc does not reach, such as 'n02'" in notes
    assert "energy: 1 of 2 jobs has no sample" in notes


def test_a_rate_covers_its_first_step(site):
    steady = site(rapl="time,node,+cpu_energy 10,a,0 20,a,5 30,a,9")
    assert steady.ask("'coverage(cpu_power)'") == "1"


def test_names_that_a_list_or_a_join_merges(site):
    two = site(
        jobs="cluster,job,[node],start,end,cores a,1,n1,10,20,1 b,2,n1,10,20,1",
        bmc="time,cluster,node,power 10,a,n1,1 10,b,n1,1",
        layout="node,rack n1,r1",
    )
    assert "jobs: names such as 'n1'" in two.notes("cores --by node")
    assert "bmc: names such as 'n1'" in two.notes("power --by rack")


def test_a_run_that_two_exports_share(site):
    twice = site(jobs="job,[node],start,end 1,n1,10,20 1,n1,30,40 2,n1,10,20 2,n1,10,20")
    assert "jobs: 1 row with the job and start of another" in twice.notes("elapsed")
    assert site(jobs="job,node,start,end 1,n1,10,20 1,n2,10,20").notes("elapsed") == ""
