#!/usr/bin/env bats
# ci/check-layers, on small trees of sources.

load ../lib/common

# source_file PATH [HEADER]...: a file under src/ that includes these.
source_file() {
    mkdir -p "$(dirname "src/$1")"
    {
        echo '/* A source. */'
        [ $# = 1 ] || printf '#include "%s"\n' "${@:2}"
    } >"src/$1"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    source_file low/a.h
    source_file low/a.c low/a.h low/b.h generated.h
    source_file low/b.h
    source_file high/inner/c.h low/a.h low/b.h
    source_file high/d.h high/inner/c.h low/b.h
    printf '%s\n' '# Lowest first.' '' 'low  the base' high/inner 'high  the top' >src/layers.txt
}

check_layers() {
    "$SRCDIR/ci/check-layers" src
}

@test "includes that follow the order pass, also where two lead to one header" {
    echo '/* #include "high/d.h" */' >>src/low/b.h
    run -0 check_layers
    assert_equal "$output" ""
}

@test "a circle fails, although it needs a module's source to close it" {
    source_file low/b.c low/b.h low/e.h
    source_file low/e.h low/a.h
    run -1 check_layers
    assert_equal "$output" "src/low/e.h:2: error: include circle: low/a -> low/b -> low/e -> low/a"
}

@test "a circle fails when its includes name no folder" {
    source_file low/b.h a.h
    run -1 check_layers
    assert_equal "$output" "src/low/b.h:2: error: include circle: low/a -> low/b -> low/a"
}

@test "an include against the order fails, however it is spelt" {
    for line in '#include "high/d.h"' '#  include <high/d.h>' $'#include "../high/./d.h"\r'; do
        echo "$line" >src/low/f.c
        run -1 check_layers
        assert_equal "$output" \
            "src/low/f.c:1: error: low may not include high/d.h, since high comes later in layers.txt"
    done
}

@test "a subfolder has its own place in the order" {
    source_file high/inner/f.c high/d.h
    run -1 check_layers
    assert_contains "$output" "high/inner may not include high/d.h"
}

@test "a folder that the table lacks fails, once" {
    source_file low/new/f.c low/new/f.h
    source_file low/new/f.h
    run -1 check_layers
    assert_equal "$output" "src/low/new: error: this folder is not in layers.txt"
}

@test "a folder that is listed twice fails" {
    echo low >>src/layers.txt
    run -1 check_layers
    assert_equal "$output" "src/layers.txt:6: error: the folder low is listed twice"
}

@test "a tree without sources, or without the table, does not pass" {
    rm -r src/low src/high
    run -1 check_layers
    assert_contains "$output" "there are no sources"
    rm src/layers.txt
    run -2 check_layers
    assert_contains "$output" "cannot read the table"
}
