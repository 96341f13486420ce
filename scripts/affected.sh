# shellcheck shell=bash
# For ./run: which of the heavy suites, and which C files, a change can affect.

# suite, the layers that its tests exercise, and what else they use
suites='
spark      engine                        tests/spark/ share/dictionary.yaml share/format_names.yaml
cassandra  database                      tests/cassandra/ python/ share/modules/
nats       agent,ftb,react,record,alarm  tests/event tests/ftb/ src/cli/events/ bench/events/
hadoop     hadoop                        tests/hadoop/ src/cli/hadoop/ src/server/ web/ tests/page/
adios2     adios,train                   tests/relay/ src/cli/stage/ src/verdict/
slurm      collect                       tests/slurm/ share/slurm/ src/import/ src/cli/commands/import.c
threads    server,agent,ftb,react,alarm,depot  tests/threads/ src/cli/
avx512     detect                        tests/detect/
packages   meaning                       tests/install/ packaging/ pyproject.toml share/systemd/ share/settings/ docs/installing.md
'
used_by_all=(scripts/{setup,affected,checks,build,test}.sh cmake/ CMakeLists.txt CMakePresets.json
    tests/conftest.py pytest.ini tests/requirements.txt)

# The folders of those layers, and of all that they use.
folders_of() {
    awk -F '|' -v wanted="$1" '
        function reach(layer,    used, i) {
            if (seen[layer]++) return
            print "src/" layer "/"
            for (i = split(uses[layer], used, " "); i > 0; i--) reach(used[i])
        }
        /^[a-z]/ { sub(/ +$/, "", $1); uses[$1] = $2 }
        END { for (i = split(wanted, layers, ","); i > 0; i--) reach(layers[i]) }
    ' cmake/layers.txt
}

# changed_files COMMIT: fails if git cannot say.
changed_files() {
    git diff --name-only --no-renames "$1" -- 2>/dev/null && git ls-files --others --exclude-standard
}

# affected_suites COMMIT: those that any change since then can affect. All, if git cannot say.
affected_suites() {
    local changed suite layers others path
    changed=$(changed_files "$1") || changed=CMakeLists.txt
    while read -r suite layers others; do
        [[ -n $suite ]] || continue
        for path in "${used_by_all[@]}" $others $(folders_of "$layers"); do
            [[ $'\n'$changed == *$'\n'"$path"* ]] && echo "$suite" && break
        done
    done <<<"$suites"
}

c_folders=(src tests examples python bench)

# sources_for FILE: itself if it is C. For a header, the C beside it, or else the first to include it.
# If it has an #if, then all that do, since each may see another part.
sources_for() {
    local name=${1#*/} last=1 includer
    if [[ -f ${1%.h}.c || $1 == *.c ]]; then
        echo "${1%.[ch]}.c"
        return
    fi
    ! grep -q '^#if ' "$1" || last='$'
    {
        grep -rlE --include='*.[ch]' "^#include [\"<]${name}[\">]" "${c_folders[@]}"
        grep -lsF "#include \"${1##*/}\"" "${1%/*}"/*.[ch]
    } | LC_ALL=C sort -t . -k 2,2 -k 1,1 | sed -n "1,${last}p" | while read -r includer; do
        sources_for "$includer"
    done || true
}

# affected_sources COMMIT: C files that between them hold all that has changed since then. All, if git
# cannot say, or if clang-tidy's settings have changed.
affected_sources() {
    local changed path
    if ! changed=$(changed_files "$1") || [[ $changed == *.clang-tidy* ]]; then
        find "${c_folders[@]}" -name '*.c'
        return
    fi
    while read -r path; do
        [[ $path != *.[ch] || ! -f $path ]] || sources_for "$path"
    done <<<"$changed" | sort -u
}
