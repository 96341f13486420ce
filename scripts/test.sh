# shellcheck shell=bash
# For ./run: the tests.

# The commit that a change is from, if only what it can affect is to be tested.
since=
# The command, if any, under which a heavy suite's tests run.
confined=()

check_shared_cases() {
    local cases=../shared/cases folders=() list
    if [[ ! -f $cases/check ]]; then
        step "Skipping the shared cases: there is no $cases"
        return
    fi
    for list in "$cases"/*/cases.txt; do
        folders+=("${list%/*}")
    done
    check "Shared cases" "$python" "$cases/check" "$RACKLENS" "${folders[@]}"
    local cache warmth
    cache=$(mktemp -d)
    for warmth in cold warm; do
        check "Shared cases, with a $warmth cache" env XDG_CACHE_HOME="$cache" \
            "$python" "$cases/check" "$RACKLENS" "${folders[@]}" -- --cache
    done
    rm -rf "$cache"
    check "Shared cases, as plain SQL" "$python" "$cases/check" "$RACKLENS" "${folders[@]}" \
        -- --no-kernels
}

# test_from FOLDER
test_from() {
    export RACKLENS=$PWD/$1/racklens RACKLENS_BUILD=$PWD/$1
    # By default a sanitizer exits with 1, which a test would take for an orderly refusal.
    export ASAN_OPTIONS=exitcode=99${ASAN_OPTIONS:+:$ASAN_OPTIONS}
    export UBSAN_OPTIONS=exitcode=99:print_stacktrace=1${UBSAN_OPTIONS:+:$UBSAN_OPTIONS}
}

# run_tests FOLDER: after test_from.
run_tests() {
    check "Unit tests" ctest --test-dir "$1" --output-on-failure --no-tests=error -j "$(nproc)"
    check "Layering" "$python" -m pytest -q tests/layering
    check "End-to-end tests" "$python" -m pytest -q --ignore tests/layering
    check_shared_cases
}

# run_marked_tests MARK FOLDER [OPTION]...
run_marked_tests() {
    check "Tests marked $1" "${confined[@]}" "$python" -m pytest -q -m "$@"
}

# run_suite SUITE: one of those in scripts/affected.sh.
run_suite() {
    case $1 in
    nats) run_marked_tests nats tests/events ;;
    adios2) run_marked_tests adios2 tests/relay ;;
    packages) run_packages_tests ;;
    avx512) run_avx512_tests ;;
    threads)
        configure threads build-threads ON
        check "ThreadSanitizer" "${confined[@]}" "$python" tests/threads/check.py
        ;;
    *) run_marked_tests "$1" "tests/$1" ;;
    esac
}

# They are made from build/, since a sanitised program cannot be shipped. Installing from git costs a
# whole build, so it is left out if pip's backend is as it was at $since.
run_packages_tests() {
    local chosen=()
    if git diff --quiet "$since" -- pyproject.toml packaging/pip_backend.py 2>/dev/null; then
        chosen=(-k "not from_git")
    fi
    build_packages >&2
    build_wheel >&2
    run_marked_tests packages tests/install "${chosen[@]}"
}

# In a tree of its own, since the emulator is too slow for a sanitised program, and other tests may
# be building in build/ meanwhile.
run_avx512_tests() {
    if [[ $(uname -m) != x86_64 ]]; then
        step "Skipping AVX-512: this is not x86-64"
        return
    fi
    cmake --preset default -B build-avx512 --log-level=WARNING >&2
    compile build-avx512 detect_paths_test
    check "AVX-512, emulated" tests/detect/emulate_avx512.sh build-avx512/tests/detect/paths_test
}

# test_suite SUITE: alone, from build/.
test_suite() {
    case $1 in
    nats)
        set_up build page test python nats
        configure default build ON
        compile build
        ;;
    adios2)
        set_up build page test python adios2
        build_with_adios2 ON adios2_applications
        ;;
    threads)
        set_up build page test python threads
        ;;
    avx512)
        set_up build test avx512
        ;;
    *)
        set_up build python "$1"
        build_product
        ;;
    esac
    test_from build
    run_suite "$1"
}

is_affected() {
    [[ " ${affected[*]} " == *" $1 "* ]]
}

# What only needs a core, and no deadline kept.
fill_idle_time() {
    renice -n 19 -p "$BASHPID" >/dev/null
    check "clang-tidy" tidy "$since"
    run_fuzzers
    ! is_affected avx512 || run_suite avx512
}

# Each has a loopback of its own, so that no other test can take a port while its server is down.
run_service_suites() {
    local suite
    confined=(unshare --net)
    ((EUID == 0)) || confined+=(--map-current-user --keep-caps)
    confined+=(sh -c 'ip link set lo up && exec "$@"' sh)
    for suite in "${affected[@]}"; do
        [[ $suite == avx512 || $suite == packages ]] || run_suite "$suite"
    done
}

# test_all [COMMIT]
test_all() {
    since=${1:-}
    mapfile -t affected < <(affected_suites "$since")
    step "Suites to run: ${affected[*]:-none}"
    set_up build page test python frames wheel bench lint fuzz all "${affected[@]}"
    export CMAKE_C_COMPILER_LAUNCHER=ccache
    configure sanitize build-sanitize ON
    run_linters
    start_aside fill_idle_time
    compile build-sanitize
    test_from build-sanitize
    start_aside run_service_suites
    run_tests build-sanitize
    ! is_affected packages || run_suite packages # not meanwhile: the wheel's tests build in build/ too
    check "The services' suites" finish_aside run_service_suites
    check "What ran in idle time" finish_aside fill_idle_time
}
