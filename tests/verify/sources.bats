#!/usr/bin/env bats
# What list reads from DWARF, and provider files as sides of a diff.
load subjects

# implied FILE PROBE: "TYPE NAME" of each argument.
implied() {
    sdtkit list --types --format=json "$1" |
        jq -r --arg name "$2" 'select(.name == $name) | .args | map("\(.implied_type) \(.variable)") | join(", ")'
}

@test "--types names the variable that an operand is, and no variable for an expression" {
    for flags in 'gcc -O0' 'gcc -O2' 'gcc -O2 -flto' 'gcc -O2 -gdwarf-4 -gz' 'clang -O2 -DSTAP_SDT_ARG_CONSTRAINT=nr'; do
        echo "$flags"
        $flags -g "$SUBJECTS/call-sites.c" -o shop
        assert_equal "$(implied shop sale)" "const char * item, size_t count, struct order * order, int till"
        assert_equal "$(implied shop sum)" "int32_t null, int32_t null"
    done
    # clang passes copies on the stack unless the constraint forbids that.
    clang -O2 -g "$SUBJECTS/call-sites.c" -o shop
    assert_equal "$(implied shop sale)" "uint64_t null, uint64_t null, uint64_t null, int32_t null"
}

@test "--lines agrees with the source, also in a package and for an inlined function" {
    mkdir root
    for compiler in clang gcc; do
        $compiler -O2 -g "$SUBJECTS/call-sites.c" -o root/shop
        tar -czf shop.tar.gz -C root shop
        for input in root/shop shop.tar.gz; do
            assert_equal "$(sdtkit list --lines --format=json $input | jq -r '"\(.line):\(.name)"' | sort -u)" \
                "$(grep -n DTRACE_PROBE "$SUBJECTS/call-sites.c" | sed -E 's/:.*shop, ([a-z]+).*/:\1/')"
        done
    done
    run -0 sdtkit list --lines --types root/shop
    assert_contains "$output" "(const char *)item=8@"
    assert_contains "$output" " at $SUBJECTS/call-sites.c:18"
}

@test "without DWARF, types come from the note or the operands, and libdw is not loaded" {
    gcc -O2 "$SUBJECTS/call-sites.c" -o shop
    assert_equal "$(implied shop closed)" "uint16_t null"
    app declared -g
    assert_contains "$(sdtkit list --types declared)" "(long)position="
    assert_lacks "$(LD_DEBUG=files sdtkit list --types --lines shop 2>&1)" libdw
    assert_lacks "$(LD_DEBUG=files sdtkit list declared 2>&1)" libdw
    assert_contains "$(LD_DEBUG=files sdtkit list --lines declared 2>&1)" libdw
    run -2 sdtkit list --lines --format=names shop
}

@test "diff compares two provider files, and names the line" {
    cp "$SUBJECTS/app.d" old.d
    run -0 sdtkit diff --strict old.d old.d
    sed 's/long position/int position/; s/int count/int total/; s/done/finished/' old.d >new.d
    run -1 sdtkit diff old.d new.d
    assert_contains "$output" "new.d:3:11: error: argument 1 of app:step was 'long', and is now 'int'"
    assert_contains "$output" "was named count, and is now total"
    assert_contains "$output" "app:done was removed"
    assert_contains "$output" "new.d:4:11: note: app:finished was added"
    echo 'provider app { probe start(TYPE count); };' >macro.d
    run -0 sdtkit diff -D TYPE=int macro.d old.d
    run -1 sdtkit diff -D TYPE=short macro.d old.d
    echo 'provider app { probe' >broken.d
    run -2 sdtkit diff old.d broken.d
    assert_contains "$output" "broken.d:"
}

@test "diff compares a provider file with a build, on either side and for any width of pointer" {
    app declared
    classic_app classic
    app narrow.o -m32 -c
    for build in declared classic narrow.o; do
        run -0 sdtkit diff --strict "$SUBJECTS/app.d" $build
        run -0 sdtkit diff --strict $build "$SUBJECTS/app.d"
    done
    sed 's/int count/short count/' "$SUBJECTS/app.d" >short.d
    run -1 sdtkit diff short.d classic
    assert_finds 1 changed-arguments --baseline short.d declared

    app fewer -DWITHOUT_DONE
    run -1 sdtkit diff "$SUBJECTS/app.d" fewer
    sed 's|probe done|/* @optional */ &|' "$SUBJECTS/app.d" >optional.d
    run -0 sdtkit diff optional.d fewer
    grep -v 'done' optional.d >fewer.d
    run -1 sdtkit diff optional.d fewer.d
}

@test "diff matches a declaration's two underscores to a site's hyphen" {
    echo 'int main(void) { __asm__(STAP_PROBE_ASM(app, all-done, )); }' | with_sdt app
    echo 'provider app { probe all__done(); };' >app.d
    run -0 sdtkit diff app.d app
    assert_contains "$output" "1 compared, 0 added"
    run -0 sdtkit diff app app.d
}
