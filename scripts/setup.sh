# shellcheck shell=bash
# For ./run: gets whatever is missing. Nothing here touches the network once all is in place.

# DuckDB's makers publish the library and the header in different npm packages.
duckdb_version=2.0.0-r.1
duckdb_sha256_x64=2f9b6e86ad150db10be37ba9488840ef80d13e5bc19cc9c38a67f0969ef3e556
duckdb_sha256_arm64=7beb1a3497a24a5ae4de0fbd530d369ef32c557e64fef2ccf332ae4e1308a2d5
duckdb_header_version=1.4.4
duckdb_header_sha256=5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed
duckdb_stamp="$duckdb_version $duckdb_header_version $(uname -m)"

# conda-forge's, with MPICH. Debian 12 has only ADIOS 1.
adios2_packages=('libadios2=2.12.1=mpi_mpich_*' mpich=5.0.1)

python=.deps/venv/bin/python
bench_python=.deps/bench-venv/bin/python
spark_python=.deps/spark-venv/bin/python
frames_python=.deps/frames-venv/bin/python
wheel_python=.deps/wheel-venv/bin/python
cassandra_python=.deps/cassandra-venv/bin/python

# purpose, Debian package, and a command that succeeds if it has come from somewhere else
requirements='
build   gcc              has cc
build   libc6-dev        has_header stdio.h
build   cmake            has cmake
build   ninja-build      has ninja
build   pkg-config       has pkg-config
build   zlib1g-dev       pkg-config zlib
build   libzstd-dev      pkg-config libzstd
build   liblz4-dev       pkg-config liblz4
build   libxxhash-dev    pkg-config libxxhash
build   libjansson-dev   pkg-config jansson
build   libyaml-dev      pkg-config yaml-0.1
build   libsqlite3-dev   pkg-config sqlite3
build   libpq-dev        pkg-config libpq
build   libcurl4-openssl-dev  pkg-config libcurl
build   libmicrohttpd-dev  pkg-config libmicrohttpd
build   libnats-dev      has_header nats/nats.h
build   opencl-c-headers  has_header CL/cl.h
build   libsodium-dev    pkg-config libsodium
build   libudunits2-dev  has_header udunits2.h udunits2/udunits2.h
build   tzdata           test -f /usr/share/zoneinfo/America/Chicago
duckdb  npm              has npm
duckdb  ca-certificates  has npm
page    npm              has npm
page    ca-certificates  has npm
test    libcmocka-dev    pkg-config cmocka
test    openssl          has openssl
test    pocl-opencl-icd  has_opencl_driver
test    ocl-icd-libopencl1  has_opencl_loader
bench   openssl          has openssl
bench   pocl-opencl-icd  has_opencl_driver
bench   ocl-icd-libopencl1  has_opencl_loader
test    g++              has c++
test    git              has git
test    curl             has curl
test    mandoc           has mandoc
test    zsh              has zsh
test    libmpich-dev     pkg-config mpich
test    mpich            has mpiexec.mpich
test    chromium         has chromium
test    postgresql       has_postgres
python  python3-venv     python3 -m ensurepip --version
wheel   python3-venv     python3 -m ensurepip --version
package dpkg-dev         has dpkg-shlibdeps
package file             has file
package rpm              has rpmbuild
packages  git            has git
packages  iproute2       has ip
packages  systemd        has systemd-analyze
all     ccache           has ccache
all     iproute2         has ip
lint    clang-format     has clang-format
lint    clang-tidy       has clang-tidy
lint    shellcheck       has shellcheck
lint    libmpich-dev     pkg-config mpich
mpi     libmpich-dev     pkg-config mpich
mpi     mpich            has mpiexec.mpich
fuzz    clang            has clang
fuzz    libclang-rt-dev  has_libfuzzer
spark   openjdk-17-jre-headless  has_java
spark   openssl          has openssl
cassandra  openjdk-17-jre-headless  has_java 17
cassandra  maven         has mvn
cassandra  openssl       has openssl
hadoop  openjdk-17-jre-headless  has_java 17
hadoop  maven            has mvn
hadoop  chromium         has chromium
hadoop  curl             has curl
hadoop  iproute2         has ip
hadoop  openssl          has openssl
hadoop  libss2           has kadmin.local
adios2  iproute2         has ip
slurm   iproute2         has ip
slurm   libhwloc15       has slurmd
slurm   libnuma1         has slurmd
avx512  bochs            has bochs
avx512  bochs-term       false
avx512  bochsbios        false
avx512  vgabios          false
avx512  genisoimage      has genisoimage
fresh   debootstrap      has debootstrap
fresh   git              has git
'

step() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf 'run: %s\n' "$*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

# Whether the compiler finds any of the headers.
has_header() {
    local header
    for header; do
        cc -E - <<<"#include <$header>" &>/dev/null && return
    done
    return 1
}

has_libfuzzer() {
    clang -fsanitize=fuzzer,address -x c -o /dev/null - <<<'int LLVMFuzzerTestOneInput;'
}

# has_java [VERSION]: by default, one of the two that Spark 4 runs on.
has_java() {
    local versions=${1:-17|21}
    [[ $("${JAVA_HOME:+$JAVA_HOME/bin/}java" -version 2>&1) =~ version\ \"($versions)[.\"] ]]
}

has_opencl_loader() {
    [[ $(/sbin/ldconfig -p) == *libOpenCL.so.1* ]]
}

has_opencl_driver() {
    compgen -G '/etc/OpenCL/vendors/*.icd'
}

has_postgres() {
    has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb'
}

# missing_packages PURPOSE...
missing_packages() {
    local purpose package probe
    while read -r purpose package probe; do
        [[ -n $purpose && " $* " == *" $purpose "* ]] || continue
        # shellcheck disable=SC2016 # the dollar sign is for dpkg-query
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            $probe &>/dev/null </dev/null || echo "$package"
    done <<<"$requirements"
}

# Sudo may ask for a password only where someone is there to type it.
can_install() {
    [[ -z ${RACKLENS_NO_APT:-} ]] && has apt-get || return
    ((EUID == 0)) || { has sudo && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; }
}

install_packages() {
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    step "Installing $*"
    "${as_root[@]}" apt-get update -qq >&2 || step "Could not update the package lists; going on"
    # The tests start a PostgreSQL of their own, so Debian is kept from making and starting one.
    local no_cluster=/etc/postgresql-common/createcluster.d/racklens.conf status=0
    if [[ " $* " == *" postgresql "* ]]; then
        "${as_root[@]}" install -D -m 644 /dev/null "$no_cluster"
        "${as_root[@]}" tee "$no_cluster" <<<'create_main_cluster = false' >/dev/null
    fi
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@" >&2 || status=$?
    "${as_root[@]}" rm -f "$no_cluster"
    return "$status"
}

set_up_packages() {
    local missing
    mapfile -t missing < <(missing_packages "$@" | sort -u)
    ((${#missing[@]} > 0)) || return 0
    can_install && install_packages "${missing[@]}" && return
    die "some packages are missing, and could not be installed. On Debian 12, as root:

    apt-get update && apt-get install --no-install-recommends ${missing[*]}
"
}

# unpack_server PACKAGE PROGRAM [PACKAGE]...: installing it would start a service, so it goes in
# .deps/debian, with the other packages.
unpack_server() {
    local package=$1 program=$2 staging=.deps/debian.partial as_root=() archive
    if has "$program" || [[ -x .deps/debian/usr/bin/$program || -x .deps/debian/usr/sbin/$program ]]; then
        return
    fi
    step "Unpacking $package into .deps/debian"
    ((EUID == 0)) || as_root=(sudo)
    if ! apt-cache show "$package" &>/dev/null && can_install; then
        "${as_root[@]}" apt-get update -qq >&2 || true
    fi
    rm -rf "$staging"
    mkdir -p "$staging" .deps/debian
    (cd "$staging" && apt-get download -qq -o APT::Sandbox::User=root "$package" "${@:3}" >&2) ||
        die "could not download Debian's $package; put $program on the PATH"
    for archive in "$staging"/*.deb; do
        dpkg-deb -x "$archive" "$staging/files"
    done
    cp -rlf "$staging/files/." .deps/debian
    rm -rf "$staging"
}

has_duckdb() {
    [[ -n ${DUCKDB_ROOT:-} || $(cat .deps/duckdb/stamp 2>/dev/null) == "$duckdb_stamp" ]] ||
        has_header duckdb.h
}

# unpack FOLDER PACKAGE SHA256 MEMBER...: only downloads, so no package's scripts run.
unpack() {
    local folder=$1 package=$2 sha256=$3 archive
    archive=$folder/$(cd "$folder" && npm pack --loglevel=error --ignore-scripts "$package") ||
        die "npm could not fetch $package; set DUCKDB_ROOT to use a DuckDB of your own"
    sha256sum --check --status <<<"$sha256  $archive" || die "$package has the wrong checksum"
    tar -xzmf "$archive" -C "$folder" --no-same-owner --transform 's|.*/||' "${@:4}"
    rm "$archive"
}

fetch_duckdb() {
    local platform sha256 staging=.deps/duckdb.partial
    case $(uname -sm) in
    "Linux x86_64") platform=linux-x64 sha256=$duckdb_sha256_x64 ;;
    "Linux aarch64") platform=linux-arm64 sha256=$duckdb_sha256_arm64 ;;
    *) die "there is no prebuilt DuckDB for $(uname -sm); build one and set DUCKDB_ROOT" ;;
    esac
    step "Fetching DuckDB $duckdb_version"
    rm -rf "$staging"
    mkdir -p "$staging"/{include,lib}
    unpack "$staging/lib" "@duckdb/node-bindings-$platform@$duckdb_version" "$sha256" \
        package/libduckdb.so package/LICENSE
    unpack "$staging/include" "duckdb@$duckdb_header_version" "$duckdb_header_sha256" \
        package/src/duckdb/src/include/duckdb.h
    mv "$staging/lib/LICENSE" "$staging"
    echo "$duckdb_stamp" >"$staging/stamp"
    rm -rf .deps/duckdb
    mv "$staging" .deps/duckdb
}

# fetch_jars NAME [VERSION]: those of tests/NAME/pom[-VERSION].xml, into .deps/NAME[-VERSION]. Maven
# checks their digests, and its own cache goes.
fetch_jars() {
    local wanted=tests/$1/pom${2:+-$2}.xml folder=.deps/$1${2:+-$2}
    local staging=$PWD/$folder.partial
    [[ -f $wanted ]] || die "there is no $wanted"
    [[ -f $folder/pom.xml && $(<"$folder/pom.xml") == "$(<"$wanted")" ]] && return
    step "Fetching $wanted into $folder"
    rm -rf "$staging"
    mvn --batch-mode --quiet --strict-checksums -f "$wanted" -Dmaven.repo.local="$staging/cache" \
        org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
        -DincludeScope=runtime -DoutputDirectory="$staging" >&2 ||
        die "Maven could not fetch $wanted"
    rm -rf "$staging/cache" "$folder"
    cp "$wanted" "$staging/pom.xml"
    mv "$staging" "$folder"
}

# A conda environment cannot be moved, so it is made in place, and stamped once it is whole.
fetch_adios2() {
    local folder=$PWD/.deps/adios2 stamp="${adios2_packages[*]} $PWD"
    [[ -z ${ADIOS2_ROOT:-} && $(cat "$folder/stamp" 2>/dev/null) != "$stamp" ]] || return 0
    has micromamba || die "ADIOS2 comes from conda-forge, so put micromamba on the PATH; or set
ADIOS2_ROOT to an ADIOS2 of your own, 2.12 or later with MPI"
    step "Fetching ADIOS2 into .deps/adios2"
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
        "${adios2_packages[@]}" >&2 || die "micromamba could not fetch ${adios2_packages[*]}"
    echo "$stamp" >"$folder/stamp"
}

# set_up_venv PYTHON REQUIREMENTS
set_up_venv() {
    local program=$1 wanted=$2 folder=${1%/bin/python}
    local installed=$folder/requirements.txt
    [[ -x $program && -f $installed && $(<"$installed") == "$(<"$wanted")" ]] && return
    step "Installing $wanted into $folder"
    python3 -m venv --clear "$folder"
    "$program" -m pip install --quiet --disable-pip-version-check -r "$wanted" >&2
    cp "$wanted" "$installed"
}

# set_up_page [--omit=dev]: the packages of web/, with its linters or without. Those with will do.
set_up_page() {
    local stamp=web/node_modules/.stamp lock
    lock=$(sha256sum <web/package-lock.json)
    [[ -f $stamp && ($(<"$stamp") == "$lock" || $(<"$stamp") == "$lock$*") ]] && return
    step "Installing the page's packages into web/node_modules"
    (cd web && npm ci --loglevel=error --no-audit --no-fund "${@:---include=dev}" >&2) ||
        die "npm could not fetch the page's packages; plain CMake builds all else without them"
    echo "$lock$*" >"$stamp"
}

# set_up PURPOSE...
set_up() {
    if has_duckdb; then
        set_up_packages "$@"
    else
        set_up_packages "$@" duckdb
        fetch_duckdb
    fi
    [[ " $* " != *" lint "* ]] || set_up_page
    [[ " $* " != *" page "* ]] || set_up_page --omit=dev
    [[ " $* " != *" test "* ]] || unpack_server prometheus-node-exporter prometheus-node-exporter
    [[ " $* " != *" nats "* && " $* " != *" threads "* ]] || unpack_server nats-server nats-server
    [[ " $* " != *" peers "* ]] || unpack_server victoria-metrics victoria-metrics
    [[ " $* " != *" peers "* ]] || unpack_server influxdb influxd
    [[ " $* " != *" python "* ]] || set_up_venv "$python" tests/requirements.txt
    [[ " $* " != *" bench "* ]] || set_up_venv "$bench_python" bench/requirements.txt
    [[ " $* " != *" spark "* ]] || set_up_venv "$spark_python" tests/spark/requirements.txt
    [[ " $* " != *" frames "* ]] || set_up_venv "$frames_python" tests/python/requirements.txt
    [[ " $* " != *" wheel "* ]] || set_up_venv "$wheel_python" python/requirements.txt
    [[ " $* " != *" adios2 "* ]] || fetch_adios2
    if [[ " $* " == *" cassandra "* ]]; then
        set_up_venv "$cassandra_python" tests/cassandra/requirements.txt
        fetch_jars cassandra
    fi
    if [[ " $* " == *" hadoop "* ]]; then
        fetch_jars hadoop "${RACKLENS_TEST_HADOOP_VERSION:-}"
        unpack_server krb5-kdc krb5kdc krb5-admin-server krb5-user libkadm5srv-mit12 libkdb5-10 \
            libgssrpc4 libverto1 libverto-libev1 libev4
    fi
    if [[ " $* " == *" slurm "* ]]; then
        unpack_server slurmdbd slurmdbd slurmctld slurmd slurm-client slurm-wlm-basic-plugins \
            slurm-wlm-mysql-plugin libmariadb3
        unpack_server munge munged libmunge2
        unpack_server mariadb-server-core mariadbd mariadb-client-core libaio1 liburing2
    fi
}
