# shellcheck shell=bash
# For ./run: the linters.

# Those but clang-tidy.
run_linters() {
    local files
    mapfile -t files < <(find src include tests examples python bench -name '*.[ch]')
    cmake --preset sanitize --log-level=WARNING >&2 # afresh, so that it knows every file
    check "clang-format" clang-format --dry-run --Werror "${files[@]}"
    check "ruff check" "$python" -m ruff check .
    check "ruff format" "$python" -m ruff format --check .
    check "mypy" "$bench_python" -m mypy
    check "mypy on python/" env MYPYPATH=python:packaging "$frames_python" -m mypy \
        python/racklens python/racklens_worker share/modules packaging
    check "Biome" env -C web node_modules/.bin/biome ci --error-on-warnings .
    check "tsc" web/node_modules/.bin/tsc --project web
    check "shellcheck" shellcheck -x -a run .ci/run scripts/fresh_debian.sh tests/*/*.sh \
        share/slurm/* share/completion/*.bash packaging/hooks/*
}

# tidy [COMMIT]: all the C, or what has changed since. It uses the sanitised tree's flags, under which
# assertions are compiled in. What needs ADIOS2 is left out if that tree found none.
tidy() {
    local unbuilt='^$'
    grep -q src/adios/ build-sanitize/compile_commands.json || unbuilt='^(src/adios|tests/relay)/'
    affected_sources "${1:-}" | sed -E "\#$unbuilt#d" | "$python" scripts/tidy.py
}
