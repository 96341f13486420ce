# shellcheck shell=bash
# For ./run: which of the heavy suites a change can affect.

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

# affected_suites COMMIT: those that any change since then can affect. All, if git cannot say.
affected_suites() {
    local changed suite layers others path
    changed=$(git diff --name-only --no-renames "$1" -- 2>/dev/null &&
        git ls-files --others --exclude-standard) || changed=CMakeLists.txt
    while read -r suite layers others; do
        [[ -n $suite ]] || continue
        for path in "${used_by_all[@]}" $others $(folders_of "$layers"); do
            [[ $'\n'$changed == *$'\n'"$path"* ]] && echo "$suite" && break
        done
    done <<<"$suites"
}
