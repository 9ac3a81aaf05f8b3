#!/usr/bin/env bats
# What list and verify read, and how they refuse what they cannot.
load subjects

setup_file() {
    cd "$BATS_FILE_TMPDIR" && stage root
    head -c 200000 /dev/urandom >root/usr/share/noise
    for payload in gzdio xzdio zstdio ufdio; do
        make_rpm root $payload.rpm -D "_binary_payload w.$payload"
    done
    for suffix in gz xz zst bz2; do
        tar -caf root.tar.$suffix -C root .
        make_deb root $suffix.deb $suffix
    done
    tar -cf root.tar -C root usr
    tar -czf top-directory.tgz root
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    BUILT=$BATS_FILE_TMPDIR
    PACKAGES=("$BUILT"/*.{rpm,deb,tar,tar.*,tgz})
}

many_probes() {
    { echo 'int main(int n) {' && seq -f 'DTRACE_PROBE2(app, probe%g, n, n);' 400 && echo '}'; } | with_sdt "$1"
}

assert_refused() {
    run -2 timeout 20 sdtkit list "$1"
    assert_contains "$output" "$1"
    assert_contains "$output" "${2-error: }"
    run -2 timeout 20 sdtkit verify "$1"
    assert_lacks "$output" passed
}

@test "every kind of package, known by content, gives the sites that readelf finds in its files" {
    expected=$(sites_by_readelf "$BUILT"/root/usr/{bin/app,lib/libwork.so.1})
    assert_equal "$(wc -l <<<"$expected")" 4
    assert_equal "$(sites_by_sdtkit "$BUILT/root")" "$expected"
    for package in "${PACKAGES[@]}"; do
        cp "$package" nameless
        assert_equal "$(sites_by_sdtkit nameless)" "$expected"
        assert_passes --against "$SUBJECTS/app.d" --ignore undeclared-probe nameless
        assert_contains "$output" "4 probes, 4 sites, 2 binaries, 1 tapset"
    done
}

@test "ELF of either class and byte order, linked or not, on eight architectures" {
    echo 'long work(int n, long *p) { DTRACE_PROBE3(app, work, n, p[2], 7); return n; }' >work.c
    for target in x86_64 i386 aarch64 armv7 thumbv7 powerpc64le powerpc64 powerpc s390x riscv64 mips64el mips; do
        # clang 14 cannot compile a memory operand for RISC-V.
        flags=(--target="$target-linux-gnu" -w -ffreestanding -fPIC)
        [ $target != riscv64 ] || flags+=(-DSTAP_SDT_ARG_CONSTRAINT=nr -mno-relax)
        COMPILER=clang with_sdt $target.o "${flags[@]}" -c <work.c
        assert_passes --ignore=unreadable-{operand,processor} $target.o
        assert_equal "$(sdtkit list --format=json $target.o | jq -c '.args | map(.kind != "unknown")')" "[true,true,true]"
        linker=ld.lld
        [ $target != s390x ] || linker=mold
        $linker -shared -z separate-code --build-id $target.o -o $target.so
        assert_passes --ignore=unreadable-{operand,processor} $target.so
        assert_equal "$(sites_by_sdtkit $target.so)" "$(sites_by_readelf $target.so)"
    done
}

@test "objects and static archives, with long names and other members" {
    app a-member-with-a-long-name.o -c
    echo text >odd
    ar rc libapp.a odd a-member-with-a-long-name.o
    assert_passes --against "$SUBJECTS/app.d" libapp.a
    assert_equal "$(sdtkit list --format=json libapp.a | jq -r .member | uniq)" a-member-with-a-long-name.o
    ar rcT thin.a a-member-with-a-long-name.o
    assert_refused thin.a "thin archive"
}

@test "a separate debug file is not taken for the shipped binary" {
    mkdir -p root/usr/{bin,lib/debug/usr/bin}
    app root/usr/bin/app -g
    objcopy --only-keep-debug root/usr/bin/app root/usr/bin/by-objcopy
    cp root/usr/bin/app root/usr/lib/debug/usr/bin/app.debug
    eu-strip -f root/usr/bin/by-elfutils root/usr/bin/app
    assert_passes --root root
    assert_contains "$output" "3 sites, 1 binary"
    rm root/usr/bin/app
    assert_finds 1 no-probes --root root
    assert_finds 1 no-probes root/usr/bin/by-objcopy
    assert_contains "$output" "separate debug files do not count"
}

@test "packages in a directory are read, and a file named twice counts once" {
    mkdir packages && cp "$BUILT/xzdio.rpm" packages
    assert_passes packages
    assert_passes "$BUILT"/root/usr/lib/libwork.so.* "$BUILT/root/usr/lib"
    assert_contains "$output" "1 site, 1 binary"
}

@test "list: the table, the names, and nothing for a binary without probes" {
    run -0 sdtkit list "$BUILT/gzdio.rpm"
    assert_contains "$output" "gzdio.rpm:/usr/bin/app ("
    [[ $output =~ app:step\ +0x[0-9a-f]{8}\ +0x[0-9a-f]{8}\ +position=[^\ ]+\ text= ]]
    assert_equal "$(sdtkit list --format=names -- "$BUILT"/*.rpm | xargs)" "app:done app:start app:step lib:work"
    app off -DSDTKIT_PROBES=0
    run -0 --separate-stderr sdtkit list off
    assert_equal "$output" ""
}

@test "list --format=stap prints what stap -L prints" {
    with_sdt real <<'END'
int main(int n, char **v) {
    DTRACE_PROBE(zed, none); DTRACE_PROBE2(app, b__two, n, v); DTRACE_PROBE1(zed, b__two, n);
    DTRACE_PROBE12(app, Many, n, n, n, n, n, n, n, n, n, n, n, n); DTRACE_PROBE1(app, b, n * 0.5);
    DTRACE_PROBE(app, b_); DTRACE_PROBE(app, b2);
}
END
    ln -s real link
    for file in ./link "$BUILT/root/usr/bin/app" "$(g++ -print-file-name=libstdc++.so)"; do
        assert_equal "$(sdtkit list --format=stap "$file")" "$(stap_without_kernel -L "process(\"$file\").mark(\"*\")")"
    done
}

@test "list --format=json: parallel runs into one pipe join into what one run prints" {
    many_probes many
    for i in $(seq 40); do ln many "copy$i"; done
    printf '%s\n' copy* | xargs -P 4 -n 3 sdtkit list --format=json | sort >joined
    sdtkit list --format=json copy* | sort | cmp - joined
    assert_equal "$(jq -s length joined)" 16000
}

@test "list goes on after a bad input, and exits with 2" {
    run -2 --separate-stderr sdtkit list --format=names absent "$BUILT/root/usr/lib"
    assert_equal "$output" lib:work
    run -2 sh -c "sdtkit list '$BUILT/root' >/dev/full"
}

@test "listing an ELF file loads no package or JSON library" {
    loaded=$(LD_DEBUG=files sdtkit list --format=json "$BUILT/root/usr/bin/app" 2>&1)
    assert_contains "$loaded" libelf
    for library in librpm libarchive libjson-c; do assert_lacks "$loaded" $library; done
}

@test "what cannot be read is exit 2, even beside a sound input or with --none" {
    touch empty && echo text >text && mkfifo fifo && ln -s loop loop && truncate -s 20K zeros
    for input in absent empty zeros text fifo loop /dev/zero; do
        assert_refused $input
        assert_finds 2 unreadable-input "$BUILT/root" $input
        assert_finds 2 unreadable-input --none $input
    done
    assert_finds 2 unreadable-input --root absent
    assert_finds 2 unreadable-input --root text
    assert_finds 2 unreadable-input --tapset absent "$BUILT/root"
    assert_finds 2 unreadable-input --against absent "$BUILT/root"
    echo 'provider app { probe start(int' >broken.d
    assert_finds 2 unreadable-input --against broken.d "$BUILT/root"
    assert_contains "$output" "broken.d:"
}

@test "a file or directory that may not be read is exit 2" {
    cp -a "$BUILT/root" .
    as_user=()
    [ "$(id -u)" != 0 ] || as_user=(setpriv "--bounding-set=-dac_override,-dac_read_search")
    for path in root/usr/share/noise root/usr/share; do
        chmod 0 $path
        run -2 "${as_user[@]}" sdtkit verify root
        chmod 755 $path
        assert_contains "$output" "Permission denied"
    done
}

@test "a truncated file is refused, wherever it is cut" {
    app app.o -c && ar rc libapp.a app.o
    for whole in "${PACKAGES[@]}" "$BUILT/root/usr/bin/app" libapp.a; do
        size=$(stat -c %s "$whole") last=2
        [[ $whole != *.tar ]] || last=10240
        for length in 30 700 $((size / 2)) $((size - last)); do
            head -c $length "$whole" >short
            run sdtkit verify short
            [ "$status" = 2 ] || fail "$whole, cut to $length of $size bytes: exit $status"
        done
    done
}

@test "a changed byte in compressed data is refused" {
    for whole in "${PACKAGES[@]}"; do
        [[ $whole != *.tar ]] || continue
        cp "$whole" changed
        patch_bytes changed $(($(stat -c %s changed) / 2)) 'changed'
        run sdtkit verify changed
        [ "$status" = 2 ] || fail "$whole: exit $status"
    done
}

@test "an xz RPM that is stored intact, but decodes to other bytes than were packed, is refused" {
    cp "$BUILT/xzdio.rpm" changed
    offsets() { LC_ALL=C grep -boaP "$1" changed | cut -d: -f1; }
    replace() { patch_bytes changed "$(offsets "$1")" "$2"; }
    start=$(offsets '\x8e\xad\xe8\x01' | sed -n 2p) end=$(offsets '\xfd7zXZ\x00' | sed q)
    header_sum() { head -c "$end" "$1" | tail -c +$((start + 1)) | "$2" | cut -d' ' -f1; }
    replace "$(tail -c +$((end + 1)) changed | xz -d | sha256sum | cut -d' ' -f1)" 0123456789
    for sum in sha1sum sha256sum; do
        replace "$(header_sum "$BUILT/xzdio.rpm" $sum)" "$(header_sum changed $sum)"
    done
    assert_refused changed "its payload does not match its digest"
}

@test "a corrupt binary inside a package or tree is named" {
    cp -a "$BUILT/root" . && truncate -s 5000 root/usr/lib/libwork.so.1.0
    assert_refused root "root/usr/lib/libwork.so.1.0: error: truncated or corrupt ELF file"
    tar -czf bad.tgz -C root .
    assert_refused bad.tgz "bad.tgz:/usr/lib/libwork.so.1.0: error: truncated"
    rm root/usr/share/systemtap/tapset/app.stp
    assert_passes --exclude '*/usr/lib/*' root
    assert_finds 1 tapset-path --exclude '*/usr/lib/*' bad.tgz
}

@test "a source RPM among the packages adds nothing" {
    echo 'probe a = process("@LIBRARY@").mark("a") { }' >template.stp
    sed 's/^Release:.*/&\nSource0: template.stp/' "$SUBJECTS/staged.spec" >source.spec
    rpmbuild --quiet -bs -D "_topdir $PWD" -D "_sourcedir $PWD" source.spec
    assert_passes "$BUILT/gzdio.rpm" SRPMS/*.rpm
}

@test "a link loop in a tree is not followed" {
    cp -a "$BUILT/root" . && ln -s .. root/usr/up && ln -s self root/self
    assert_passes root
}

@test "decompression bombs are refused at once" {
    truncate -s 1T huge
    tar -cf - huge | head -c 50M | zstd -q >huge.tar.zst
    assert_refused huge.tar.zst "decompression bomb"
    cp "$BUILT/root/usr/bin/app" padded && truncate -s 300M padded
    tar -cf - padded | zstd -q1 >padded.tar.zst
    assert_refused padded.tar.zst "larger than the limit"
    truncate -s 15M {1..9}.stp && tar -cf - ./*.stp | zstd -q1 >scripts.tar.zst
    assert_finds 2 unreadable-input scripts.tar.zst
    assert_contains "$output" "128 MiB of scripts"
    printf '%s\n' '.section .note.stapsdt,"","note"' '.rept 3000' '.4byte 8, 2028, 3' '.asciz "stapsdt"' \
        '.fill 24' '.asciz "a", "b"' '.fill 999, 2, 0x2031' '.fill 2' .endr >notes.s
    gcc -c notes.s
    assert_refused notes.o "more sites and arguments than the limit"
}

@test "memory follows the largest binary, and nothing is written to disk" {
    cp -a "$BUILT/root" . && truncate -s 600M root/usr/share/data
    tar -cf - -C root . | zstd -q1 >large.tar.zst
    command time -f '%M %O' -o usage sdtkit verify large.tar.zst >/dev/null
    read -r kilobytes blocks_written <usage
    [ "$kilobytes" -lt 100000 ]
    assert_equal "$blocks_written" 0
}

@test "a long run shows progress on a terminal, and nowhere else" {
    many_probes many
    # A full pipe holds the run up, as a slow disk would.
    slow="sdtkit list --format=json many many many | { sleep 1; cat >/dev/null; }"
    assert_contains "$(TERM=xterm script -qec "$slow" /dev/null)" "files read"
    assert_equal "$(TERM=xterm sh -c "$slow" 2>&1)" ""
}

@test "a tree of more files than are read at once comes out whole and in order" {
    mkdir tree && cd tree && mkdir {10..29}
    for directory in *; do
        (cd "$directory" && seq 1000 | xargs touch && cp "$BUILT/root/usr/bin/app" 500 && cp "$BUILT/xzdio.rpm" 700)
    done
    assert_equal "$(timeout 60 sdtkit list --format=json . | jq -r '.package // .file' | uniq | xargs)" \
        "$(echo ./{10..29}/{500,700})"
}
