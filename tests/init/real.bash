# Takes a project from Debian's sources through adoption, as its maintainer would.

load ../lib/debian
load project

# A test may set these, to get the project to build as Debian ships it.
configure_flags=()
prepare_project() { :; }

# fetch_project PACKAGE [SUBDIRECTORY]: sets `pristine`.
fetch_project() {
    pristine=$(debian_source "$1") || skip_for_download "the source of $1"
    pristine=$pristine/${2:-.}
}

# Enters a fresh copy of the project, called $1.
enter_copy() {
    cp -a "$pristine" "$BATS_TEST_TMPDIR/$1"
    cd "$BATS_TEST_TMPDIR/$1" || return
    prepare_project
}

# build_in DIRECTORY SOURCE-DIRECTORY CONFIGURE-FLAG...: builds, and installs into DIRECTORY/root.
build_in() {
    local directory=$1 source=$2
    shift 2
    mkdir "$directory"
    quietly env -C "$directory" "$source/configure" --prefix=/usr CFLAGS=-O0 CXXFLAGS=-O0 \
        "${configure_flags[@]}" "$@" &&
        quietly make -C "$directory" -j2 &&
        quietly make -C "$directory" install DESTDIR="$(realpath "$directory")/root"
}

# passing_tests BUILD-DIRECTORY: prints a line for each test that passes, and one if all do.
passing_tests() {
    { make -k -j2 -C "$1" check 2>&1 </dev/null && echo 'PASS: all'; } | grep -a '^PASS: ' | sort -u
}

# Leaves in the current directory what the project could do before init: the list `tests`, and the
# files `dist` and `tarball` if it made a tarball and that built.
record_baseline() {
    local results=$PWD
    enter_copy baseline && quietly autoreconf -fi && build_in ../before "$PWD" || return
    passing_tests ../before >"$results/tests"
    if quietly make -C ../before dist; then
        touch "$results/dist"
        if build_tarball ../before ../before-tarball; then touch "$results/tarball"; fi
    fi
}

# build_tarball BUILD-DIRECTORY NEW-DIRECTORY CONFIGURE-FLAG...
build_tarball() {
    local tarballs=("$1"/*.tar.*)
    mkdir "$2-source" && tar -xf "${tarballs[0]}" -C "$2-source" --strip-components=1 &&
        build_in "$2" "$(realpath "$2-source")" "${@:3}"
}

# add_probe_call SOURCE FUNCTION-PATTERN CALL: the call goes at the start of the function.
add_probe_call() {
    awk -v start="$2" -v call="$3" 'NR == 1 { print "#include \"probes.h\"" }
        !done && $0 ~ start && !/;/ { inside = 1 }
        inside && sub(/[{]/, "{ " call ";") { inside = 0; done = 1 }
        { print } END { exit !done }' "$1" >"$1.new"
    mv "$1.new" "$1"
}

# adopt PROVIDER SOURCE FUNCTION-PATTERN [INIT-OPTION]...: ends in the project's directory.
adopt() {
    provider=$1
    enter_copy project
    sdtkit init "${@:4}" >../init.out
    provider_file=$PWD/$(sed -n 's/^SDTKIT_PROVIDER(\[\([^]]*\).*/\1/p' configure.ac)
    git init -q --bare ../git
    run -1 git --git-dir=../git --work-tree=. check-ignore "${provider_file%.d}".{d,h,stp.in} \
        "$(find . -name sdtkit.m4)" "$(find . -name sdtkit.sh)"
    add_probe_call "$2" "$3" "${provider^^}_START()"
    quietly autoreconf -fi
}

assert_probes_installed() {
    sdtkit verify --root "$1/root" --against "$provider_file"
    grep -q "^probe ${provider}_start" "$1/root/usr/share/systemtap/tapset/$provider"*.stp
}

# Builds the adopted project every way, and expects what passed before to pass still.
check_adopted_project() {
    local baseline recipe
    recipe=$({ declare -f prepare_project record_baseline; echo "${configure_flags[*]}"; } | cksum)
    baseline=$SDTKIT_CACHE/baselines/$(basename "$(dirname "$pristine")")-${recipe% *}
    cached "$baseline" record_baseline || fail "the project does not build even without probes"
    echo "# before init: $(wc -l <"$baseline/tests") passes; $(cd "$baseline" && echo *)" >&3

    build_in ../off "$PWD"
    sdtkit verify --root ../off/root --none
    build_in ../on "$PWD" --enable-systemtap
    assert_probes_installed ../on

    assert_equal "$(passing_tests ../on | comm -13 - "$baseline/tests")" ''
    if [ -e "$baseline/dist" ]; then quietly make -C ../off dist; fi
    if [ -e "$baseline/tarball" ]; then
        without_sdtkit build_tarball ../off ../tarball --enable-systemtap
        assert_probes_installed ../tarball
    fi
}
