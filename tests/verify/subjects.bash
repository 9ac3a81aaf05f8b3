# Builds the subjects of the checker's tests from source, in the current directory.
# shellcheck disable=SC2154  # bats sets $output
load ../lib/common

SUBJECTS=$SRCDIR/tests/verify/subjects

# with_sdt OUTPUT [FLAG]...: compiles standard input, which may use the macros of <sys/sdt.h>.
with_sdt() {
    local output=$1
    shift
    "${COMPILER:-gcc}" -O2 -include sys/sdt.h -idirafter "$(sdt_directory)" -x c - -x none "$@" -o "$output"
}

# A directory with only <sys/sdt.h>, which cross compilers can use too.
sdt_directory() {
    local directory=$BATS_FILE_TMPDIR/sdt header
    if [ ! -d "$directory" ]; then
        mkdir -p "$directory/sys"
        header=$(gcc -M -include sys/sdt.h -x c /dev/null | grep -o '[^ ]*/sys/sdt\.h')
        cp "$header" "${header%.h}-config.h" "$directory/sys"
    fi
    echo "$directory"
}

# with_header GENERATOR OUTPUT FLAG...: builds app.c with the header for app.d, or for $PROVIDER.
with_header() {
    local generator=$1 output=$2 provider=${PROVIDER:-$SUBJECTS/app.d}
    shift 2
    if [ "$generator" = dtrace ]; then
        dtrace -h -s "$provider" -o probes.h && CFLAGS=-fPIC dtrace -G -s "$provider" -o probes.o || return
        [[ " $* " == *" -c "* || -n ${WITHOUT_OBJECT-} ]] || set -- "$@" probes.o
    else
        sdtkit gen --header -o probes.h "$provider" || return
    fi
    "${COMPILER:-gcc}" -O2 -I. "$SUBJECTS/app.c" "$@" -o "$output"
}

# app OUTPUT [FLAG]...: with sdtkit's header. classic_app: with dtrace's header and object.
app() { with_header sdtkit "$@"; }
classic_app() { with_header dtrace "$@"; }

# stage DIRECTORY [FLAG]...: an install of a program, a library behind links, and their tapsets.
stage() {
    local root=$1
    shift
    mkdir -p "$root"/usr/{bin,lib,share/systemtap/tapset}
    app "$root/usr/bin/app" "$@"
    ln "$root/usr/bin/app" "$root/usr/bin/same-app"
    echo 'int work(int n) { DTRACE_PROBE1(lib, work, n); return n; }' |
        with_sdt "$root/usr/lib/libwork.so.1.0" -shared -fPIC -Wl,-soname,libwork.so.1
    ln -s libwork.so.1.0 "$root/usr/lib/libwork.so.1"
    cat >"$root/usr/share/systemtap/tapset/app.stp" <<'END'
probe app_start = process("/usr/bin/app").mark("start") { count = $arg1 }
probe app_done = process("/usr/bin/same-app").provider("app").mark("done") { }
probe lib_work = process("/usr/lib/libwork.so.1").mark("work") { n = $arg1 }
END
}

# [SPEC=FILE] make_rpm DIRECTORY OUTPUT [RPMBUILD-OPTION]...
make_rpm() {
    local root=$PWD/$1 output=$2 top
    shift 2
    top=$(mktemp -d "$PWD/rpm-XXXX")
    "${RPMBUILD:-rpmbuild}" --quiet -bb --nodeps -D "_topdir $top" -D "_tmppath $top" -D "_dbpath $top/db" \
        -D "_rpmdir $top" -D '_rpmfilename out.rpm' -D "staged $root" "$@" "${SPEC:-$SUBJECTS/staged.spec}" \
        >"$top/log" 2>&1 || fail "$(cat "$top/log")"
    mv "$top/out.rpm" "$output"
}

# make_deb DIRECTORY OUTPUT [COMPRESSOR-SUFFIX]
make_deb() {
    local parts
    parts=$(mktemp -d "$PWD/deb-XXXX")
    echo 2.0 >"$parts/debian-binary"
    tar -czf "$parts/control.tar.gz" -T /dev/null
    tar -caf "$parts/data.tar.${3:-xz}" -C "$1" .
    ar rcS "$2" "$parts/debian-binary" "$parts/control.tar.gz" "$parts"/data.tar.*
}

# patch_bytes FILE OFFSET BYTES, which printf interprets.
patch_bytes() {
    # shellcheck disable=SC2059
    printf "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# section_offset FILE SECTION
section_offset() {
    echo $((16#$(objdump -h "$1" | awk -v name="$2" '$2 == name { print $6 }')))
}

# These print "PROVIDER NAME ADDRESS SEMAPHORE ARGUMENTS" for each site, sorted.
sites_by_readelf() {
    readelf -n "$@" 2>/dev/null | awk '
        function trim(hex) { sub(/^0x0*/, "", hex); sub(/,/, "", hex); return hex == "" ? 0 : hex }
        $1 == "Provider:" { provider = $2 }
        $1 == "Name:" { name = $2 }
        $1 == "Location:" { place = trim($2) " " trim($6) }
        $1 == "Arguments:" { sub(/^ *Arguments: ?/, ""); print provider, name, place, $0 }' | sort
}
sites_by_sdtkit() {
    sdtkit list --format=json "$@" | jq -r '
        def hex: (if . >= 16 then . / 16 | floor | hex else "" end) + "0123456789abcdef"[. % 16:. % 16 + 1];
        [.provider, .name, (.address, .semaphore | hex), (.args | map(.operand) | join(" "))] | join(" ")' | sort
}

# assert_finds STATUS "RULE..." ARGUMENT...: `sdtkit verify` exits so, with just these errors and warnings.
assert_finds() {
    local expected_status=$1 rules=$2
    shift 2
    run "-$expected_status" sdtkit verify "$@"
    assert_equal "$(sed -n '/: note: /!s/.* \[\([a-z-]*\)\]$/\1/p' <<<"$output" | sort -u | xargs)" "$rules"
}

assert_passes() {
    assert_finds 0 '' --strict "$@"
}

# assert_warns RULE ARGUMENT...: passes, but not under --strict.
assert_warns() {
    local rule=$1
    shift
    assert_finds 1 "$rule" --strict "$@"
    assert_finds 0 "$rule" "$@"
}
