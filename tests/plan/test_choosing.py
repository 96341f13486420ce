"""Which plan is chosen, and what is said when there is none or more than one."""

JOBS = "job,[node],start,end,=job_name 1,n[1-2],100,120,lmp_mpi 2,n3,100,120,vasp"
LAYOUT = "node,rack n1,r1 n2,r1 n3,r2"
BMC = "time,node,power 100,n1,10 110,n1,10 100,n2,30 110,n2,30 100,n3,50 110,n3,50"
PDU = "time,rack,power 100,r1,1000 110,r1,1000 100,r2,2000 110,r2,2000"


def test_fewest_datasets_come_before_the_finest_place(site):
    both = site(bmc=BMC, pdu=PDU, layout=LAYOUT)
    assert both.ask("power --by rack") == "r1,1000 r2,2000"
    assert both.ask("power") == "30"
    assert both.ask("bmc.power --by rack") == "r1,20 r2,50"
    assert both.ask("power --by rack --using bmc,layout") == "r1,20 r2,50"
    assert "power: from pdu, for each rack, rather than from bmc" in both.notes("power --by rack")


def test_an_amount_is_not_divided_among_places_if_it_need_not_be(site):
    billed = "job,[node],start,end,energy 1,n[1-2],100,120,900"
    both = site(jobs=billed, bmc=BMC)
    assert both.ask("energy --by job") == "1,900"
    assert both.ask("energy --by node") == "n1,100 n2,300 n3,500"
    assert both.ask("jobs.energy --by node") == "n1,450 n2,450"


def test_a_tie_is_refused_with_both_names(site):
    twins = site(left=BMC, right=BMC.replace(",10", ",70"))
    assert "from left or from right" in twins.refusal("power --by node")
    assert twins.ask("right.power --where node=n1") == "70"


def test_members_and_times_take_the_union(site):
    halves = site(old="time,node,power 100,n1,1 100,n2,1", new="time,node,power 200,n2,1 200,n3,1")
    assert halves.ask("count(node) min(time) max(time)") == "3,00:01:40Z,00:03:20Z"


def test_a_cluster_alone_does_not_join_racks_to_jobs(site):
    tables = {
        "jobs": "cluster,job,[node],start,end a,1,n1,100,120",
        "air": "time,cluster,rack,temperature 100,a,r1,20 100,a,r2,30",
    }
    refusal = site(**tables).refusal("temperature --by job")
    assert "rack" in refusal
    assert "node" in refusal
    assert site(**tables, layout=LAYOUT).ask("temperature --by job") == "1,20"


def test_the_weather_joins_by_time_but_bridges_nothing(site):
    weather = site(jobs=JOBS, sky="time,temperature 90,0 100,4 110,6", pdu=PDU)
    assert weather.ask("temperature --by job") == "1,5 2,5"
    assert "job" in weather.refusal("power --by job")


def test_application_is_the_job_name_through_patterns(site):
    named = site({"applications": {"lammps": ["lmp*"]}}, jobs=JOBS, bmc=BMC)
    assert named.ask("power --by application") == "lammps,20 vasp,50"


def test_a_site_place_nests_like_a_built_in_one(site):
    more = {"dimensions": {"chassis": {"kind": "place", "within": "rack"}}}
    nested = site(more, bmc=BMC, slots="node,chassis n1,c1 n2,c1 n3,c2")
    assert nested.ask("sum(power) --by chassis") == "c1,40 c2,50"


def test_a_missing_value_says_what_would_supply_it(site):
    assert "temperature" in site(bmc=BMC).refusal("heat")


def test_a_jobs_cluster_does_not_put_it_on_every_node(site):
    tables = {
        "bmc": "time,cluster,node,power 100,a,n1,10 110,a,n1,10 100,a,n2,30 110,a,n2,30",
        "bill": "cluster,job,=account a,1,x a,2,y",
    }
    assert "node" in site(**tables).refusal("energy --by account")
    jobs = "cluster,job,[node],start,end a,1,n1,100,120 a,2,n2,100,120"
    assert site(**tables, jobs=jobs).ask("energy --by account") == "x,100 y,300"
