# shellcheck shell=bash
# For ./run: running many checks, some of them meanwhile, and reporting all that failed.

# check TITLE COMMAND...: a failure is remembered, so that one run shows all that is wrong.
failures=()
check() {
    step "$1"
    "${@:2}" || failures+=("$1")
}

conclude() {
    ((${#failures[@]} == 0)) || die "$(printf '\n  failed: %s' "${failures[@]}")"
    step "All passed"
}

# start_aside COMMAND: for slow work, since most tests leave a core idle. It gets a process group,
# by which to end it.
start_aside() {
    set -m
    (
        failures=()
        renice -n 19 -p "$BASHPID" >/dev/null
        "$1"
    ) </dev/null >build-sanitize/aside.log 2>&1 &
    aside_job=$!
    set +m
    trap 'kill -- "-$aside_job" 2>/dev/null || true' EXIT
}

finish_aside() {
    local status=0
    wait "$aside_job" || status=$?
    trap - EXIT
    cat build-sanitize/aside.log
    return "$status"
}
