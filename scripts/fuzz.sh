# shellcheck shell=bash
# For ./run: the fuzzers.

# fuzz_seeds FOLDER OPTION...: the folder's name is that of a target or of a record format.
fuzz_seeds() {
    local seeds=$PWD/$1 name=${1##*/} work program
    program=$PWD/build-fuzz/${name}_fuzz
    [[ -x $program ]] || program=$PWD/build-fuzz/formats_fuzz
    work=$PWD/build-fuzz/work/$name
    rm -rf "$work"
    mkdir -p "$work/corpus"
    [[ $name != zone ]] || cp /usr/share/zoneinfo/America/Chicago "$work/corpus"
    (cd "$work" && RL_FUZZ_SEEDS=$name "$program" -max_len=16384 -timeout=30 "${@:2}" corpus "$seeds" \
        2>log) || { tail -n 60 "$work/log" && return 1; }
    tail -n 1 "$work/log"
}

# run_fuzzers [SECONDS]
run_fuzzers() {
    local seeds runs
    configure fuzz build-fuzz ON
    compile build-fuzz fuzzers
    export LSAN_OPTIONS="suppressions='$PWD/tests/fuzz/leaks.txt':print_suppressions=0"
    for seeds in tests/fuzz/seeds/*; do
        runs=5000
        [[ $seeds != */catalog ]] || runs=200 # each loads the unit database
        [[ $seeds != */ingest ]] || runs=1000 # most make a store
        if [[ -n ${1:-} ]]; then
            check "Fuzzing ${seeds##*/}" fuzz_seeds "$seeds" -max_total_time="$1"
        else
            check "Fuzzing ${seeds##*/}" fuzz_seeds "$seeds" -seed=1 -runs="$runs"
        fi
    done
}
