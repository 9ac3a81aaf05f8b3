#!/usr/bin/env bats
# Each rule of `sdtkit verify`, on a binary that is broken the way real builds break.
load subjects

@test "a sound program passes, with sdtkit's header on every linker and with dtrace's" {
    for linker in bfd gold lld mold; do
        app sound -fuse-ld=$linker -ffunction-sections -Wl,--gc-sections,--build-id
        assert_passes --ignore shifted-code --against "$SUBJECTS/app.d" sound
    done
    app sound -fuse-ld=mold -Wl,-z,separate-code,--build-id
    assert_passes --against "$SUBJECTS/app.d" sound
    assert_equal "${lines[-1]}" "sdtkit verify: passed: 0 errors, 0 warnings; 3 probes, 3 sites, 1 binary, 0 tapsets"
    classic_app classic
    assert_passes --against="$SUBJECTS/app.d" classic
    strip classic
    assert_passes classic
}

@test "no-probes: a build with probes off, an empty directory, and only the toolchain's probes" {
    app off -DSDTKIT_PROBES=0
    assert_finds 1 no-probes off
    assert_finds 1 "missing-probe no-probes" --against "$SUBJECTS/app.d" off
    assert_finds 1 no-probes --against "$SUBJECTS/app.d" --allow-missing '*' off
    mkdir empty
    assert_finds 1 no-probes empty
    echo 'int main(void) { DTRACE_PROBE(libstdcxx, throw); }' | with_sdt linked-in
    assert_finds 1 no-probes linked-in
    assert_contains "$output" "apart from those that the toolchain links in"
}

@test "toolchain probes count when they are named, or in their own library" {
    echo 'int main(void) { DTRACE_PROBE(libstdcxx, throw); }' >toolchain.c
    with_sdt linked-in -Wl,--build-id=none <toolchain.c
    app sound
    assert_passes --against "$SUBJECTS/app.d" sound linked-in
    assert_passes --none linked-in
    echo 'provider libstdcxx { probe throw(); };' >toolchain.d
    assert_warns no-build-id --against toolchain.d linked-in
    with_sdt renamed -shared -Wl,-soname,libstdc++.so.6 <toolchain.c
    assert_passes renamed
}

@test "no-probes: a package with probes does not hide its twin without" {
    stage on
    stage off -DSDTKIT_PROBES=0
    rm -r off/usr/share
    tar -cf on.tar -C on . && tar -cf off.tar -C off .
    assert_finds 1 no-probes on.tar off.tar
    assert_contains "$output" "off.tar:/usr/bin/"
}

@test "missing-probe: against a provider file, and against the binary's own note" {
    cp "$SUBJECTS/app.d" .
    classic_app classic -DWITHOUT_DONE
    assert_passes classic
    assert_finds 1 missing-probe --against app.d classic
    assert_contains "$output" "classic: error: app:done is declared at app.d:4 but is in no binary"
    assert_contains "$output" "hint: classic has 2 other probes"
    app ours -DWITHOUT_DONE
    assert_finds 1 missing-probe ours
    assert_contains "$output" "app:done is declared in the note of ours"
    assert_finds 1 missing-probe --against app.d ours
    assert_contains "$output" "1 error,"
}

@test "missing-probe: @optional, --allow-missing and another binary excuse it" {
    app part -DWITHOUT_DONE
    assert_passes --allow-missing 'app:d*' part
    assert_finds 1 missing-probe --allow-missing 'app:s*' part
    app whole
    assert_passes part whole
    sed 's|probe done|/* @optional */ &|' "$SUBJECTS/app.d" >optional.d
    PROVIDER=optional.d app optional -DWITHOUT_DONE
    assert_passes optional
    assert_passes --against optional.d optional
}

@test "missing-probe: an object, a static twin or another architecture does not make up for it" {
    app libapp.so.1 -DWITHOUT_DONE -shared -fPIC
    app whole.o -c
    ar rc libapp.a whole.o
    assert_passes libapp.a
    assert_finds 1 missing-probe libapp.so.1 whole.o
    assert_finds 1 missing-probe libapp.so.1 libapp.a
    assert_contains "$output" "libapp.a(whole.o) has it, but it was lost in linking"
    command -v aarch64-linux-gnu-gcc || skip_for_lack "a cross compiler"
    COMPILER=aarch64-linux-gnu-gcc app foreign
    assert_finds 1 missing-probe libapp.so.1 foreign
    assert_contains "$output" "is in no $(uname -m) binary"
}

@test "argument-count: a binary built from an older provider file" {
    sed 's/int count/int count, int limit/' "$SUBJECTS/app.d" >newer.d
    for build in app classic_app; do
        $build stale
        assert_finds 1 argument-count --against newer.d stale
        assert_contains "$output" "but is declared with 2 at newer.d:2"
    done
}

@test "argument-count: a hand-written site disagrees with the binary's own note" {
    echo 'void extra(int n) { DTRACE_PROBE2(app, start, n, n); }' | with_sdt extra.o -c
    app mixed extra.o
    assert_finds 1 argument-count mixed
}

@test "swapped-arguments: a binary, or one of its objects, is from an older provider file" {
    provider() { sed "s/int count/$2/" "$SUBJECTS/app.d" >"$1"; }
    provider old.d 'int from, int to' && provider new.d 'int to, int from'
    PROVIDER=old.d app stale -DSTART_ARGUMENTS=argc,argc
    assert_passes --against old.d stale
    assert_finds 1 swapped-arguments --against new.d stale
    assert_contains "$output" "app:start was built with from as argument 1, but that is argument 2 at new.d:2"
    PROVIDER=old.d app old.o -c -DSTART_ARGUMENTS=argc,argc -Dmain=other
    PROVIDER=new.d app mixed old.o -DSTART_ARGUMENTS=argc,argc
    assert_finds 1 swapped-arguments --against new.d mixed
    PROVIDER=new.d app new.o -c -DSTART_ARGUMENTS=argc,argc
    ar rc mixed.a new.o old.o
    assert_finds 1 swapped-arguments --against new.d mixed.a
    provider old.d 'long, char *' && provider new.d 'char *, long'
    PROVIDER=old.d app unnamed '-DSTART_ARGUMENTS=argc,argv[0]'
    assert_finds 1 swapped-arguments --against new.d unnamed
}

@test "a hyphen in a note's name matches two underscores in the declaration" {
    need_x86_64
    echo 'void f(void) { DTRACE_PROBE(app, other); }' | with_sdt base.o -c
    gcc -O2 '-DNAME="first-run-done"' "$SUBJECTS/by-hand.c" base.o -o subject
    echo 'provider app { probe other(); probe first__run__done(int count); };' >app.d
    assert_passes --against app.d subject
    sed 's/int count//' app.d >fewer.d
    assert_finds 1 argument-count --against fewer.d subject
    sed 's/__/_/g' app.d >single.d
    assert_finds 1 "missing-probe undeclared-probe" --against single.d subject
    sdtkit list --format=json subject >baseline.json
    assert_passes --against app.d --baseline baseline.json subject
}

@test "bad-site: code rewritten after linking, and a probe in data" {
    need_x86_64
    classic_app patched
    address=$(sdtkit list --format=json patched | jq 'select(.name == "start").address')
    patch_bytes patched "$address" '\xcc'
    assert_finds 1 bad-site patched
    assert_contains "$output" "app:start has a site at $(printf %#x "$address"), which is not a nop"
    printf %s '__asm__(".data\n" STAP_PROBE_ASM(app, lost, ) ".text"); int main(void) {}' | with_sdt in-data
    assert_finds 1 bad-site in-data
    assert_contains "$output" "not in executable code"
}

@test "bad-site: every form of the x86 nop passes, and an exchange that looks like one does not" {
    need_x86_64
    local bytes long='\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00'
    echo 'int main(void) { DTRACE_PROBE(app, start); __asm__(".fill 16, 1, 0x90"); }' | with_sdt nops
    address=$(sdtkit list --format=json nops | jq .address)
    for bytes in '\x66\x66\x90' '\x48\x90' '\x48\x0f\x1f\x00' "\\x66\\x66$long" "\\x66\\x66\\x66\\x66\\x66\\x66$long"; do
        patch_bytes nops "$address" "$bytes"
        assert_passes nops
    done
    patch_bytes nops "$address" '\x41\x90'
    assert_finds 1 bad-site nops
}

@test "folded-probes: --icf=all merges functions that differ only in their probes" {
    cat >twins.c <<'END'
__attribute__((noipa)) void one(void) { DTRACE_PROBE(app, one); }
__attribute__((noipa)) void two(void) { DTRACE_PROBE(app, two); }
int main(void) { one(); two(); }
END
    with_sdt apart -ffunction-sections -fuse-ld=lld -Wl,-z,separate-code <twins.c
    assert_passes apart
    with_sdt folded -ffunction-sections -fuse-ld=lld -Wl,-z,separate-code,--icf=all <twins.c
    assert_finds 1 folded-probes folded
    assert_contains "$output" "with app:one"
}

@test "lost-base: --gc-sections drops the section, gdb sees no probe, and the hint cures it" {
    echo 'int main(void) { DTRACE_PROBE(app, start); }' >main.c
    with_sdt lost -fuse-ld=lld -Wl,-z,separate-code,--gc-sections <main.c
    assert_finds 1 lost-base lost
    assert_lacks "$(gdb -batch -ex 'info probes' lost 2>&1)" start
    with_sdt kept -fuse-ld=lld -Wl,-z,separate-code,--gc-sections,--undefined=_.stapsdt.base <main.c
    assert_passes kept
}

@test "lost-base: the hint fits how the section came to be missing" {
    need_x86_64
    gcc -O2 -fuse-ld=bfd '-DBASE="0"' "$SUBJECTS/by-hand.c" -o never
    assert_finds 1 lost-base never
    assert_contains "$output" "--ignore lost-base"
    assert_lacks "$output" --gc-sections
    for linker in gold lld mold; do
        echo 'int main(void) { DTRACE_PROBE(app, start); }' | with_sdt dropped -fuse-ld=$linker -Wl,--gc-sections
        assert_finds 1 lost-base --ignore shifted-code dropped
        assert_contains "$output" --undefined=_.stapsdt.base
    done
    echo 'int main(void) { DTRACE_PROBE(app, start); }' | with_sdt removed
    objcopy -R .stapsdt.base removed
    assert_finds 1 lost-base removed
    assert_contains "$output" "removed after linking"
}

@test "zero-base: a note has no base, other code brings in the section, and gdb misplaces the site" {
    need_x86_64
    echo 'void f(void) { DTRACE_PROBE(libstdcxx, throw); }' | with_sdt toolchain.o -c
    is_placed_right() {
        (($(gdb -batch -ex 'info probes stap app' "$1" | awk '$3 == "start" { print $4 }') ==
            $(sdtkit list --format=json "$1" | jq 'select(.name == "start").address')))
    }
    gcc -O2 "$SUBJECTS/by-hand.c" toolchain.o -o sound
    is_placed_right sound
    assert_passes sound
    gcc -O2 '-DBASE="0"' "$SUBJECTS/by-hand.c" toolchain.o -o zero
    run -1 is_placed_right zero
    assert_finds 1 zero-base zero
    assert_contains "$output" "app:start has 0 for the base in its note"
}

@test "damaged-note: a note section that is cut short" {
    classic_app whole
    objcopy --dump-section .note.stapsdt=notes whole
    truncate -s -12 notes
    objcopy --update-section .note.stapsdt=notes whole cut
    assert_finds 1 damaged-note cut
    assert_finds 1 "damaged-note unexpected-probe" --none cut
    run -2 sdtkit list cut
    assert_contains "$output" "is cut short or malformed"
    run -2 sdtkit diff whole cut
}

@test "damaged-note: a size that counts the padding, for which stap and gdb skip the site" {
    need_x86_64
    echo 'int main(void) { DTRACE_PROBE(app, start); }' | with_sdt subject
    seen_by() {
        { gdb -batch -ex 'info probes stap' subject && stap_without_kernel -l 'process("./subject").mark("*")'; } |
            grep -c start
    }
    assert_equal "$(seen_by)" 2
    patch_bytes subject $(($(section_offset subject .note.stapsdt) + 4)) '\x24'
    assert_equal "$(seen_by)" 0
    assert_finds 1 damaged-note subject
    assert_equal "$(sdtkit list --format=names subject)" app:start
}

@test "damaged-note: the declarations are garbled" {
    app garbled
    patch_bytes garbled $(($(section_offset garbled .note.sdtkit) + 22)) '\x01'
    assert_finds 1 damaged-note garbled
}

@test "stripped-notes: a stripped binary fails, even beside a sound one" {
    app sound
    for build in app classic_app; do
        $build stripped
        strip -R '.note*' stripped
        assert_finds 1 "no-probes stripped-notes" stripped
        assert_finds 1 stripped-notes sound stripped
    done
    app half-stripped
    strip -R .note.stapsdt half-stripped
    assert_finds 1 stripped-notes sound half-stripped
    classic_app by-llvm && llvm-strip by-llvm
    assert_finds 1 stripped-notes sound by-llvm
    app by-gnu && strip by-gnu && app by-elfutils && eu-strip by-elfutils
    assert_passes by-gnu by-elfutils
}

@test "a program that includes the header but fires no probe is no fault" {
    app sound
    echo 'int main(void) { return 0; }' | gcc -include probes.h -x c - -o bystander
    assert_passes sound bystander
}

@test "orphaned-base: probes without semaphores were stripped" {
    app sound
    echo 'int main(void) { DTRACE_PROBE(other, start); }' | with_sdt stripped
    strip -R .note.stapsdt stripped
    assert_warns orphaned-base sound stripped
}

@test "semaphore-missing: <sys/sdt.h> came before dtrace's header" {
    need_x86_64
    for flags in "" "-shared -fPIC" "-no-pie -fno-pie" -O0; do
        # shellcheck disable=SC2086
        classic_app early -include sys/sdt.h $flags
        assert_finds 1 semaphore-missing early
        assert_contains "$output" "app:step has no semaphore in its note, but the code tests app_step_semaphore"
        assert_contains "$output" "1 error,"
        strip early
        assert_finds 1 semaphore-missing early
    done
}

@test "semaphores that no code tests are no fault, as in GLib" {
    need_x86_64
    dtrace -G -s "$SUBJECTS/app.d" -o probes.o
    echo 'int main(void) { DTRACE_PROBE(app, done); }' | with_sdt untested probes.o
    assert_passes untested
}

@test "semaphore-unused: where the code cannot be searched, it is only a warning" {
    command -v aarch64-linux-gnu-gcc || skip_for_lack "a cross compiler"
    COMPILER=aarch64-linux-gnu-gcc with_sdt early <<'END'
volatile unsigned short app_done_semaphore __attribute__((section(".probes")));
int main(void) { if (app_done_semaphore) DTRACE_PROBE(app, done); }
END
    assert_warns semaphore-unused early
    aarch64-linux-gnu-strip early
    assert_warns semaphore-unused early
}

@test "a guard with no site, beside a probe with no semaphore, is no fault" {
    sed 's|probe|/* @optional */ &|' "$SUBJECTS/app.d" >optional.d
    sdtkit gen --header -o probes.h optional.d
    for prefix in "" aarch64-linux-gnu-; do
        command -v ${prefix}gcc || skip_for_lack "a cross compiler"
        echo 'int main(void) { DTRACE_PROBE(other, plain); return APP_STEP_ENABLED(); }' |
            COMPILER=${prefix}gcc with_sdt mixed -include probes.h
        assert_passes mixed
        ${prefix}strip mixed
        assert_passes mixed
    done
}

@test "semaphore-missing: dtrace's object is left out of a library" {
    WITHOUT_OBJECT=1 classic_app second.so -shared -fPIC
    assert_finds 1 semaphore-missing second.so
    classic_app app.o -c
    assert_passes app.o
    ar rc partial.a app.o
    assert_finds 1 semaphore-missing partial.a
    assert_contains "$output" "partial.a(app.o): error: app:start needs app_start_semaphore"
    ar rc whole.a app.o probes.o
    assert_passes whole.a
    assert_finds 1 semaphore-missing partial.a whole.a
}

@test "semaphore-duplicated: each source file has its own" {
    for name in main other; do
        with_sdt $name.o -c -D_SDT_HAS_SEMAPHORES <<END
static volatile unsigned short app_done_semaphore __attribute__((used, section(".probes")));
int $name(void) { if (app_done_semaphore) DTRACE_PROBE(app, done); return 0; }
END
    done
    gcc main.o other.o -o twice
    assert_finds 1 semaphore-duplicated twice
}

@test "semaphore-read-only: it is const, or in .bss" {
    for definition in 'const unsigned short app_done_semaphore = 0' 'unsigned short app_done_semaphore'; do
        echo "$definition; int main(void) { DTRACE_PROBE(app, done); }" | with_sdt misplaced -D_SDT_HAS_SEMAPHORES
        assert_finds 1 semaphore-read-only misplaced
    done
}

@test "semaphore-shared-page: plain lld and mold, and the hint cures it" {
    for linker in lld mold; do
        classic_app shared -fuse-ld=$linker
        assert_finds 1 "semaphore-shared-page shifted-code" shared
        classic_app cured -fuse-ld=$linker -Wl,-z,separate-loadable-segments
        assert_passes cured
    done
}

@test "undeclared-probe: against a provider file, and against the binary's own note" {
    echo 'void extra(void) { DTRACE_PROBE(app, extra); }' | with_sdt extra.o -c
    classic_app classic extra.o
    assert_passes classic
    assert_warns undeclared-probe --against "$SUBJECTS/app.d" classic
    app ours extra.o
    assert_warns undeclared-probe ours
    assert_contains "$output" "app:extra is not declared"
}

@test "argument-width: against the declaration and between sites; constants are exempt" {
    classic_app narrow '-DSTEP_ARGUMENTS=(short)argc, argv[0]'
    assert_warns argument-width --against "$SUBJECTS/app.d" narrow
    assert_contains "$output" "app:step has 2 bytes for argument 1"
    classic_app literal '-DSTEP_ARGUMENTS=0, 0'
    assert_passes --against "$SUBJECTS/app.d" literal
    echo 'int main(int n) { DTRACE_PROBE1(app, a, n); DTRACE_PROBE1(app, a, SECOND); }' >two.c
    with_sdt differ '-DSECOND=(char)n' <two.c
    assert_warns argument-width differ
    with_sdt agree -DSECOND=0LL <two.c
    assert_passes agree
}

@test "stale-declaration: the provider file has changed a type since the build" {
    app stale
    sed 's/const char/void/' "$SUBJECTS/app.d" >newer.d
    assert_warns stale-declaration --against newer.d stale
    assert_contains "$output" "app:step was built with 'const char *' for argument 2"
    sed 's/int count/int32_t total/' "$SUBJECTS/app.d" >respelt.d
    assert_passes --against respelt.d stale
}

@test "uneven-sites: the sites of a probe have different arguments" {
    echo 'int main(int n) { DTRACE_PROBE1(app, a, n); DTRACE_PROBE2(app, a, n, n); }' | with_sdt uneven
    assert_warns uneven-sites uneven
}

@test "unreadable-operand: a global and a float, and the hint cures the first" {
    need_x86_64
    echo 'int global; int main(void) { DTRACE_PROBE1(app, a, global); }' >global.c
    with_sdt global <global.c
    assert_warns unreadable-operand global
    assert_contains "$output" "'-4@global(%rip)' for argument 1"
    with_sdt cured -DSTAP_SDT_ARG_CONSTRAINT=nr <global.c
    assert_passes cured
    echo 'int main(int n) { DTRACE_PROBE1(app, a, n * 0.5); }' | with_sdt float
    assert_warns unreadable-operand float
    assert_contains "$output" "which libbpf, bpftrace and gdb cannot read"
}

@test "no-build-id, and --ignore" {
    app anonymous -Wl,--build-id=none
    assert_warns no-build-id anonymous
    assert_passes --ignore no-build-id anonymous
    assert_contains "$output" "1 ignored"
    run -2 sdtkit verify --ignore no-such-rule anonymous
}

@test "dead-site: a warning while the probe lives elsewhere, and an error when it does not" {
    cat >unused.c <<'END'
int unused(int n) { DTRACE_PROBE1(app, DEAD, n); return n + 1; }
int main(int n) { DTRACE_PROBE1(app, live, n); }
END
    for linker in lld mold; do
        flags=(-ffunction-sections "-fuse-ld=$linker" "-Wl,-z,separate-code,--gc-sections,--undefined=_.stapsdt.base")
        with_sdt twice -DDEAD=live "${flags[@]}" <unused.c
        assert_warns dead-site twice
        with_sdt once -DDEAD=gone "${flags[@]}" <unused.c
        assert_finds 1 bad-site once
        assert_equal "$(sdtkit list --format=names once)" app:live
    done
    echo 'provider app { probe live(int); probe gone(int); };' >both.d
    assert_finds 1 missing-probe --against both.d once
    assert_contains "$output" "the linker discarded its function"
}

@test "shifted-code warns just when stap would probe another byte of the file than the nop" {
    need_x86_64
    for flags in -fuse-ld=bfd "-fuse-ld=bfd -no-pie" -fuse-ld={lld,mold}{," -Wl,-z,separate-code"}; do
        # shellcheck disable=SC2086
        app subject $flags
        offset=$(stap_without_kernel -w -p3 -e 'probe process("./subject").mark("done") { exit() }' 2>/dev/null |
            grep -oP '\.offset=\(loff_t\)\K0x[0-9a-f]+')
        echo "probe done = process(\"$PWD/subject\").mark(\"done\") { }" >app.stp
        if [ "$(od -An -tx1 -j $((offset)) -N3 subject | xargs)" = "90 66 2e" ]; then
            assert_passes --tapset app.stp subject
        else
            assert_warns shifted-code subject
            assert_finds 1 "shifted-code tapset-shifted" --tapset app.stp subject
            noted=$flags
        fi
    done
    assert_equal "$noted" -fuse-ld=mold
}

@test "--none: unexpected-probe, unexpected-tapset and no-binaries" {
    stage root
    assert_finds 1 "unexpected-probe unexpected-tapset" --none --root root
    rm -r root/usr/lib root/usr/bin/*
    assert_finds 1 "no-binaries unexpected-tapset" --none --root root
    app root/usr/bin/app -DSDTKIT_PROBES=0
    assert_finds 1 unexpected-tapset --none --root root
    rm root/usr/share/systemtap/tapset/app.stp
    assert_passes --none --root root
    rm root/usr/bin/app
    assert_warns no-binaries --none --root root
}

@test "every rule has an entry in the manual, and a test" {
    run -0 sdtkit verify --list-rules
    [ "${#lines[@]}" -gt 20 ]
    for line in "${lines[@]}"; do
        rule=${line%% *}
        grep -qx "\*$rule\*" "$SRCDIR/doc/sdtkit-verify.1.scd" || fail "$rule is not in the manual"
        grep -qE "assert_(finds|warns|judged|contains) .*$rule" "$BATS_TEST_DIRNAME"/*.bats || fail "$rule has no test"
    done
}

@test "usage errors exit with 2" {
    app sound
    run -2 sdtkit verify
    run -2 sdtkit verify --format=yaml sound
    assert_contains "$output" "--format takes text, json, junit or sarif, not 'yaml'"
    run -2 sdtkit verify --no-such-option sound
    run -2 sdtkit list
    run -2 sdtkit diff sound
    for command in list verify diff; do
        run -0 sdtkit $command --help
        assert_contains "$output" "usage: sdtkit $command"
    done
}
