#!/usr/bin/env bats
# The provider files of real projects, and one project's whole build.

load provider
load ../lib/debian

macros() {
    grep -oE '^#define [A-Z][A-Z0-9_]*\([^)]*\)' "$1" | grep -vE '^#define (SDTKIT|SDT2_)' | sort -u
}

# check_file FILE.d PROBES: dtrace's macros from both commands, and outputs that their tools accept.
check_file() {
    for preprocess in '' -C; do
        dtrace $preprocess -h -s "$1" -o theirs.h
        sdtkit-dtrace $preprocess -h -s "$1" -o ours.h
        sdtkit gen $preprocess --header -o gen.h "$1"
        diff <(macros theirs.h) <(macros ours.h)
        diff <(macros theirs.h) <(macros gen.h)
    done
    assert_equal "$(macros gen.h | grep -vc _ENABLED)" "$2"

    {
        printf '#include "gen.h"\nint main(void) {\n'
        macros gen.h | sed -E 's/^#define //; s/arg[0-9]+/0/g; s/.*/&;/; /_ENABLED/d'
        echo '}'
    } >all.c
    gcc "${STRICT[@]}" all.c
    mkdir -p tapsets
    sdtkit gen --tapset --binary a.out -o tapsets/all.stp "$1"
    sdtkit verify --strict --against "$1" --tapset tapsets/all.stp a.out
    sed -n 's/^probe \([^ ]*\) =.*/probe \1 { println(probestr) }/p' tapsets/all.stp >all.stp
    stap_without_kernel -p2 -I tapsets all.stp >/dev/null
}

# check_source PACKAGE FILE.d PROBES
check_source() {
    local source
    source=$(debian_source "$1") || skip_for_download "the source of $1"
    check_file "$source/$2" "$3"
}

@test "PostgreSQL's provider" { check_source postgresql-15 src/backend/utils/probes.d 57; }
@test "Python's provider" { check_source python3.11 Include/pydtrace.d 12; }
@test "Perl's provider" { check_source perl perldtrace.d 6; }
@test "PHP's provider" { check_source php8.2 Zend/zend_dtrace.d 11; }
@test "memcached's provider" { check_source memcached memcached_dtrace.d 31; }
@test "Erlang's provider" { check_source erlang erts/emulator/beam/erlang_dtrace.d 1010; }

@test "GLib's providers" {
    check_source glib2.0 glib/glib_probes.d 48
    check_source glib2.0 gobject/gobject_probes.d 11
    check_source glib2.0 gio/gio_probes.d 8
}

@test "memcached has the same probes as when built with dtrace" {
    copy_source memcached
    autoreconf -i
    for tool in dtrace sdtkit-dtrace; do
        ./configure -q --enable-dtrace --disable-docs DTRACE="$(command -v $tool)" CFLAGS='-O1 -w'
        make -s memcached_dtrace.h
        make -s -j2 memcached
        keep_build $tool memcached memcached_dtrace.h
        make -s clean
    done
    assert_same_builds 30
}
