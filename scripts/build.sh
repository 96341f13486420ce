# shellcheck shell=bash
# For ./run: configuring and building.

# If ccache is used, a clone in another folder finds what was compiled in this one.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1

# configure PRESET FOLDER TESTS: leaves alone a folder that is already set up, by whatever means.
configure() {
    local preset=$1 folder=$2 tests=$3 cache=$2/CMakeCache.txt
    if [[ -f $cache && ! $(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' "$cache") -ef . ]]; then
        rm -rf "$cache" "$folder/CMakeFiles" # made for a tree that has since moved
    fi
    if [[ ! -f $cache ]]; then
        cmake --preset "$preset" --log-level=WARNING -DBUILD_TESTING="$tests" >&2
    elif [[ ! -f $folder/cmake_install.cmake ]] ||
        { [[ $tests == ON ]] && ! grep -qx 'BUILD_TESTING:BOOL=ON' "$cache"; }; then
        cmake -S . -B "$folder" --log-level=WARNING -DBUILD_TESTING="$tests" >&2
    fi
}

# compile FOLDER [TARGET]...
compile() {
    local folder=$1
    shift
    step "Building in $folder/"
    cmake --build "$folder" --parallel "$(nproc)" ${1:+--target "$@"} >&2
}

build_product() {
    set_up build page
    configure default build OFF
    compile build racklens racklens-agent libracklens libftb libracklens-stage manual \
        python_package
}

# build_with_adios2 TESTS [TARGET]...: configures afresh, since ADIOS2 may only just have come.
build_with_adios2() {
    configure default build "$1"
    cmake -S . -B build --log-level=WARNING >&2
    grep -q src/adios/ build/compile_commands.json ||
        die "ADIOS2_ROOT has no ADIOS2 2.12 or later with MPI, or that MPI was not found"
    compile build racklens racklens-agent racklens-adios2 "${@:2}"
}

build_wheel() {
    set_up build wheel
    configure default build OFF
    compile build python_package
    step "Packing the wheel"
    "$wheel_python" packaging/make_wheel.py build
}

build_packages() {
    set_up build page wheel package
    build_product
    step "Packing build/packages/"
    rm -rf build/packages
    cpack --config build/CPackConfig.cmake >&2
    rm -rf build/packages/_CPack_Packages
    "$wheel_python" packaging/make_tarball.py build
    printf '%s\n' "$PWD"/build/packages/*
}
