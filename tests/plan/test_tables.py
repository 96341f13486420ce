"""Tables of other shapes than a job log with a list of nodes."""

BMC = "time,node,power 100,n1,10 110,n1,10 120,n1,10 100,n2,30 110,n2,30 120,n2,30"
LAYOUT = "node,rack n1,r1 n2,r1"


def test_a_job_with_a_row_for_each_node(site):
    rows = "job,node,start,end,cores 1,n1,100,120,6 1,n2,100,120,2 2,n1,100,110,2"
    long = site(jobs=rows, bmc=BMC, layout=LAYOUT)
    assert long.ask("elapsed node_time core_time cores --by job") == "1,20,40,160,8 2,10,10,20,2"
    assert long.ask("elapsed count(elapsed) count(job) --by rack") == "r1,30,2,2"
    assert long.ask("energy --by job") == "1,775 2,25"


def test_an_amount_with_no_time_takes_its_jobs_span(site):
    books = site(jobs="job,[node],start,end 1,n[1-2],60,180", bill="job,energy 1,120 9,5")
    assert books.ask("energy --by node --unmatched") == "n1,60 n2,60 ,5"
    assert books.ask("energy --by node,time --every 2m --where node=n1") == (
        "n1,00:00:00Z,30 n1,00:02:00Z,30"
    )


def test_cores_in_a_table_of_their_own_decide_the_shares(site):
    jobs = "job,[node],start,end 1,n[1-2],100,120 2,n1,100,120"
    apart = site(jobs=jobs, sizes="job,cores 1,2 2,3", bmc=BMC)
    assert apart.ask("energy --by job") == "1,650 2,150"
    assert apart.ask("energy --by job --using jobs,bmc") == "1,700 2,100"
    jobs = "job,node,start,end 1,n1,100,120 1,n2,100,120 2,n1,100,120"
    long = site(jobs=jobs, sizes="job,cores 1,2 2,3", bmc=BMC)
    assert long.ask("energy --by job") == "1,650 2,150"


def test_one_name_in_two_clusters(site):
    two = site(
        jobs="cluster,job,[node],start,end a,1,n1,100,120 b,1,n1,100,120",
        bmc="time,cluster,node,power 100,a,n1,10 110,a,n1,10 100,b,n1,30 110,b,n1,30",
    )
    assert two.ask("count(job) count(node)") == "2,2"
    assert two.ask("energy --by cluster,job") == "a,1,100 b,1,300"
    assert two.ask("energy --by job") == "1,400"
    assert "'n1'" in two.notes("power --by node")
    assert "merged" not in two.notes("power --by cluster,node")


def test_a_list_of_labels_divides_an_amount(site):
    shared = site(jobs="job,[node],start,end,=[account] 1,n1,100,120,x;y 2,n1,100,120,x", bmc=BMC)
    assert shared.ask("energy elapsed power --by account") == "x,150,30,10 y,50,10,10"


def test_events_are_counted_and_never_interpolated(site):
    log = site(
        events=["faults"],
        faults="time,node,=device 105,n1,disk 105,n1,disk 110,n2,fan 130,n1,fan",
        jobs="job,[node],start,end 1,n1,100,120 2,n2,100,120",
        bmc=BMC,
    )
    assert log.ask("count(faults) --by job --unmatched") == "1,2 2,1 ,1"
    assert log.ask("count(faults) --by time --every 1m") == "00:01:00Z,3 00:02:00Z,1"
    assert log.ask("count(job) --by device") == "disk,1 fan,1"
    assert log.ask("power --by device") == "fan,30"


def test_samples_that_name_their_job(site):
    tagged = site(
        jobs="job,[node],start,end,=user 1,n1,100,200,ann 2,n1,100,200,bob",
        use="time,node,job,+cpu_energy 100,n1,1,0 110,n1,1,70 100,n1,2,5 110,n1,2,35",
    )
    assert tagged.ask("cpu_energy cpu_power --by user") == "ann,70,7 bob,30,3"


def test_a_nodes_own_cores_are_not_divided_among_its_jobs(site):
    machine = site(nodes="node,cores n1,64", jobs="job,[node],start,end 1,n1,10,20 2,n1,30,40")
    assert machine.ask("cores --by job") == "1,64 2,64"


def test_a_value_with_no_time_holds_at_every_time(site):
    mixed = site(bmc=BMC, chips="node,base_frequency n1,2 n2,3")
    assert mixed.ask("power base_frequency --by node,time --every 2m --where node=n2") == (
        "n2,00:00:00Z,30,3 n2,00:02:00Z,30,3"
    )


def test_names_stay_text(site):
    odd = site(bmc="time,node,power 100,007,1 100,7,2 100,x')DROP--,3 100,n10,4 100,n9,5")
    assert odd.ask("power --by node") == "007,1 7,2 n9,5 n10,4 x')DROP--,3"
    assert odd.ask('''"a\\"b=power" --where "node~x')D*"''') == "3"


def test_a_table_of_jobs_with_no_times_lies_on_their_spans(site):
    books = site(
        jobs="job,[node],start,end 1,n[1-2],60,120 2,n1,60,180",
        bill="job,energy,cores 1,100,8 2,10,12 9,1,1",
    )
    assert books.ask("energy cores --by time --every 1m") == "00:01:00Z,105,20 00:02:00Z,5,12"
    assert books.ask("energy --by job --from 1970-01-01T00:02:00") == "2,5"
    assert "such as '9', is not in jobs" in books.notes("energy --from 1970-01-01T00:02:00")
    assert books.ask("cores core_time --by node") == "n1,16,1680 n2,4,240"


def test_an_amount_that_cannot_be_placed_in_time(site):
    meter = site(bmc=BMC, meter="node,cpu_energy n1,5")
    assert "has no time" in meter.refusal("power cpu_energy --by time --every 1m")
    assert "has no rate" in meter.refusal("'rate(cpu_energy)'")
    assert "leave it whole" in meter.notes("cpu_energy --from 2024-01-01")


def test_a_racks_amount_is_divided_among_nodes_not_their_gpus(site):
    racked = site(pdu="rack,energy r1,600", parts="rack,node,gpu r1,n1,0 r1,n1,1 r1,n2,0")
    assert racked.ask("energy --by node") == "n1,300 n2,300"


def test_a_test_on_one_jobs_samples_passes_only_that_job(site):
    busy = site(
        jobs="job,[node],start,end,=user 1,n1,100,121,ann 2,n1,100,121,bob",
        use="time,job,load_average 100,1,9 120,1,9 100,2,1 120,2,1",
        bmc=BMC,
    )
    assert (
        busy.ask("power 'count(power)' energy --by user --where load_average>5") == "ann,10,3,100"
    )
    assert busy.ask("'count(power)' energy --where load_average>0") == "3,200"
    assert busy.ask("energy --where load_average>5") == "100"


def test_the_rows_of_a_table_with_no_time_are_counted(site):
    machine = site(layout=LAYOUT + " n2,r1 n3,r2")
    assert machine.ask("'count(layout)' --by rack") == "r1,3 r2,1"
    assert "no time column" in machine.refusal("'min(layout.time)'")
