# shellcheck shell=bash
# For ./run: the benchmarks.

# build_for_benchmark PART...
build_for_benchmark() {
    set_up build python bench
    [[ " $* " != *" spark "* ]] || set_up spark
    [[ " $* " != *" store "* ]] || set_up peers
    [[ " $* " != *" hadoop "* ]] || set_up hadoop
    [[ -n ${RACKLENS:-} ]] || build_product
}

# Configures afresh, since MPICH may only just have come.
build_events_benchmark() {
    set_up build page test python bench nats mpi
    configure default build ON
    cmake -S . -B build --log-level=WARNING >&2
    compile build racklens racklens-agent events_benchmark
}

build_stage_benchmark() {
    set_up build page test python bench
    configure default build ON
    cmake -S . -B build --log-level=WARNING >&2
    compile build racklens benchmarks stage_benchmark
}

run_c_benchmarks() {
    local source
    set_up build test
    configure default build ON
    compile build benchmarks
    for source in tests/*/*_bench.c; do
        [[ -f $source ]] || die "there are no benchmarks"
        step "${source%.c}"
        "build/${source%.c}"
    done
}

# build_benchmark NAME: for one that is a module of bench/.
build_benchmark() {
    case $1 in
    events) build_events_benchmark ;;
    stage) build_stage_benchmark ;;
    *) build_for_benchmark "$1" ;;
    esac
}

run_all_benchmarks() {
    local name
    build_for_benchmark spark
    check "Whole questions" "$bench_python" -m bench matrix memory month cache spark agent
    for name in store events hadoop stage why; do
        build_benchmark "$name"
        check "Benchmark of $name" "$bench_python" -m "bench.$name"
    done
    run_c_benchmarks
    conclude
}

# run_benchmarks [ARGUMENT]...
run_benchmarks() {
    case ${1:-} in
    "") run_all_benchmarks ;;
    c) run_c_benchmarks ;;
    store | events | hadoop | stage | why)
        build_benchmark "$1"
        exec "$bench_python" -m "bench.$1" "${@:2}"
        ;;
    *)
        build_for_benchmark "$@"
        exec "$bench_python" -m bench "$@"
        ;;
    esac
}
