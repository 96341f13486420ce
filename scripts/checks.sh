# shellcheck shell=bash
# For ./run: running many checks, some of them meanwhile, and reporting all that failed.

# check TITLE COMMAND...: a failure is remembered, so that one run shows all that is wrong.
failures=()
check() {
    local began=$SECONDS
    step "$1"
    "${@:2}" || failures+=("$1")
    ((SECONDS - began < 60)) || step "$1: $((SECONDS - began)) s"
}

conclude() {
    ((${#failures[@]} == 0)) || die "$(printf '\n  failed: %s' "${failures[@]}")"
    step "All passed"
}

# start_aside COMMAND: it runs meanwhile, in a process group by which to end it, and reports later.
declare -A aside_jobs=()
start_aside() {
    set -m
    (
        failures=()
        "$1"
        conclude
    ) </dev/null >"build-sanitize/$1.log" 2>&1 &
    aside_jobs[$1]=$!
    set +m
    trap 'kill -- "${aside_jobs[@]/#/-}" 2>/dev/null || true' EXIT
}

# finish_aside COMMAND
finish_aside() {
    local status=0
    wait "${aside_jobs[$1]}" || status=$?
    unset "aside_jobs[$1]"
    cat "build-sanitize/$1.log"
    return "$status"
}
