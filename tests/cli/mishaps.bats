#!/usr/bin/env bats
# Every command meets a full disk, a closed pipe, Ctrl-C, a read-only directory, odd names and locales.
# shellcheck disable=SC2011,SC2016,SC2030,SC2031

load ../lib/common

# Shell commands. They read from the directory $in, and the writers write the file $out.
PRINTERS=(
    'sdtkit --help'
    'sdtkit init --dry-run "$in/project"'
    'sdtkit gen --header "$in/probes.d"'
    'sdtkit gen --doc "$in/probes.d"'
    'sdtkit list "$in/app"'
    'sdtkit list --format=json "$in/app"'
    'sdtkit verify --against "$in/probes.d" "$in/app"'
    'sdtkit diff "$in/app" "$in/app"'
)
WRITERS=(
    'sdtkit gen --header -o "$out" "$in/probes.d"'
    'sdtkit-dtrace -h -s "$in/probes.d" -o "$out"'
    'sdtkit-dtrace -G -s "$in/probes.d" -o "$out"'
    'sdtkit verify --report "junit:$out" "$in/app"'
    'sdtkit diff --report "sarif:$out" "$in/app" "$in/app"'
)
if sdtkit dump --help >/dev/null 2>&1; then
    PRINTERS+=(
        'sdtkit cover --against "$in/probes.d" -- "$in/app"'
        'sdtkit dump "$in/trace"'
        'sdtkit report "$in/trace"'
        'sdtkit report --format=json "$in/trace"'
    )
    WRITERS+=(
        'sdtkit cover --report "json:$out" -- "$in/app"'
        'sdtkit view -o "$out" "$in/trace"'
        'sdtkit export -o "$out" "$in/trace"'
    )
fi

setup_file() {
    export in=$BATS_FILE_TMPDIR/in
    mkdir -p "$in/project" && cd "$in" || return
    printf '%s\n' 'AC_INIT([tiny], [1])' 'AM_INIT_AUTOMAKE([foreign])' AC_PROG_CC \
        'AC_CONFIG_FILES([Makefile])' AC_OUTPUT >project/configure.ac
    echo 'bin_PROGRAMS = tiny' >project/Makefile.am
    echo 'int main(void) { return 0; }' >project/tiny.c
    echo 'provider tiny { probe item_start(int id, double size); probe item_done(); };' >probes.d
    sdtkit gen --header -o probes.h probes.d
    echo 'int main(void) { TINY_ITEM_START(1234567, 1.5); TINY_ITEM_DONE(); return 0; }' |
        cc -include probes.h -xc - -o app
    ! sdtkit dump --help >/dev/null 2>&1 || sdtkit record -o trace -- ./app
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir disk tmp
    export out=disk/result TMPDIR=$PWD/tmp
    unset DISPLAY WAYLAND_DISPLAY
}

# assert_refusal COMMAND CAUSE: of the last `run`.
assert_refusal() {
    local expected=2
    [[ $1 != sdtkit-dtrace* ]] || expected=1
    [[ $status == "$expected" && $output == *"error: "*"$2"* ]] || fail "$1: status $status" "$output"
}

# on_disk SCRIPT: runs it with a file system of its own at disk/, and then lists what is there.
on_disk() {
    unshare -rm bash -c 'mount -t tmpfs -o size=64k none disk && cp -r "$in/project" disk &&
        echo old >"$out" && eval "$1"; status=$?
        ls -A disk tmp >listing; cat "$out" >content; diff -r "$in/project" disk/project >changes
        exit $status' bash "$1"
}

# check_disk PREPARATION CAUSE
check_disk() {
    unshare -rm mount -t tmpfs none disk || skip_for_lack "permission to mount a tmpfs in a namespace"
    local writers=("${WRITERS[@]}" 'sdtkit init disk/project') command
    [ ! -d "$in/trace" ] || writers+=('sdtkit record -o disk/trace -- "$in/app"')
    for command in "${writers[@]}"; do
        run on_disk "$1; $command"
        assert_refusal "$command" "$2"
        [[ $output == disk/* || $output == Makefile.am:* ]] || fail "$command named no file" "$output"
        assert_equal "$command: $(grep -vx filler listing | xargs) $(cat content changes)" \
            "$command: disk: project result tmp: old"
    done
}

@test "a full disk is an error that names the file, and what was there is kept" {
    check_disk 'cat /dev/zero >disk/filler 2>/dev/null' "No space left on device"
}

@test "so is a read-only directory" {
    check_disk 'mount -o remount,bind,ro disk' "Read-only file system"
}

@test "output that cannot be written is never a success" {
    for command in "${PRINTERS[@]}"; do
        run bash -c "$command >/dev/full"
        assert_refusal "$command" "No space left on device"
        run bash -c "$command >&-"
        assert_refusal "$command" "Bad file descriptor"
    done
}

@test "an output that names a descriptor is added to what is there" {
    for command in "${WRITERS[@]}"; do
        eval "$command" >printed
        cat - "$out" printed <<<old >expected
        for name in - /dev/stdout /dev/fd/1; do
            echo old >log
            out=$name bash -c "$command" >>log
            cmp expected log || fail "$command, to $name"
        done
    done
    [ ! -e ./- ]
}

@test "a report never replaces an input" {
    cp "$in/app" "$in/probes.d" .
    sdtkit list --format=json app >probes.json
    sdtkit gen --tapset --binary "$PWD/app" -o probes.stp probes.d
    cksum app probes.* >before
    local commands=(
        'diff --report json:probes.json probes.json app'
        'diff --report json:./app probes.json app'
        'verify --report json:app app'
        'verify --report text:probes.d --against probes.d app'
        'verify --report text:probes.stp --tapset probes.stp app'
    )
    [ ! -d "$in/trace" ] || commands+=('cover --report text:probes.d --against probes.d -- ./app')
    for command in "${commands[@]}"; do
        run bash -c "sdtkit $command"
        assert_refusal "$command" "the output would replace the input"
    done
    assert_equal "$(cksum app probes.*)" "$(cat before)"
}

@test "a closed pipe ends a command quietly" {
    mkfifo pipe
    for command in "${PRINTERS[@]}"; do
        run bash -c "exec 5<>pipe 6>pipe 5<&-; env --default-signal=PIPE $command >&6"
        assert_equal "$command: $status $output" "$command: 141 "
    done
}

@test "Ctrl-C while a file is written leaves the old one or the new one, and nothing else" {
    strace -o /dev/null true || skip_for_lack "permission to ptrace"
    local command call
    for command in "${WRITERS[@]}"; do
        # strace cannot follow cover, whose own tests interrupt it.
        [[ $command != 'sdtkit cover'* ]] || continue
        eval "$command" >/dev/null
        mv "$out" whole
        for call in write chmod,fchmod,fchmodat rename,renameat,renameat2,linkat; do
            echo old >"$out"
            run bash -c "ASAN_OPTIONS=detect_leaks=0 env --default-signal=INT \
                strace -o /dev/null -e 'inject=?${call//,/,?}:signal=INT' $command"
            [[ $call != write ]] || assert_equal "$command: $status" "$command: 130"
            [ "$(cat "$out")" = old ] || cmp whole "$out"
            assert_equal "$command, $call: $(ls -A disk tmp | xargs)" "$command, $call: disk: result tmp:"
        done
    done
}

@test "a command that is started with SIGCHLD ignored still runs others" {
    for command in "${PRINTERS[@]}" "${WRITERS[@]}"; do
        bash -c "env --ignore-signal=CHLD $command" >/dev/null || fail "$command"
    done
}

@test "without threads a tree is still read, and a sound package is not called corrupt" {
    mkdir copies
    for i in $(seq 200); do cp "$in/app" "copies/$i"; done
    tar -cf - copies | xz -0 -T2 >sound.tar.xz
    strace -o /dev/null true || skip_for_lack "permission to ptrace"
    without_threads() {
        ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e inject=clone,clone3:error=EAGAIN "$@"
    }
    assert_equal "$(without_threads sdtkit list copies)" "$(sdtkit list copies)"
    run without_threads sdtkit list sound.tar.xz
    # liblzma before 5.4 needs no thread.
    [ "$status" = 0 ] || assert_refusal list "the memory or the threads"
}

@test "odd file names work, and stay text" {
    local name=$'-é \'"$(touch ran)`touch ran`;\\%s*\t\e[1m\xff\n<&' command
    cp -r "$in" "./$name"
    in=./$name out=disk/$name
    for command in "${PRINTERS[@]}" "${WRITERS[@]}" 'sdtkit init "$in/project"'; do
        run -0 bash -c "$command"
        [[ $command == *--dry-run* ]] || assert_lacks "$output" $'\e'
        [[ $command != *=json* ]] || jq -e . <<<"$output" >/dev/null
        [[ $command != *junit:* ]] || xmllint --noout - <"$out"
        [[ $command != *json:* && $command != *sarif:* && $command != *export* ]] || jq -e . <"$out" >/dev/null
    done
    [ ! -d "$in/trace" ] || {
        sdtkit record -o "$out.trace" -- "$in/app"
        assert_contains "$(sdtkit dump "$out.trace")" 'item_start(id=1234567, size=1.5'
    }
    assert_equal "$(find . -name ran)" ""
}

@test "a locale with a decimal comma and a dotless i changes nothing" {
    localedef -i tr_TR -f ISO-8859-9 "$PWD/tr_TR.ISO-8859-9"
    turkish() {
        LOCPATH=$BATS_TEST_TMPDIR LC_ALL=tr_TR.ISO-8859-9 bash -c "$1"
    }
    assert_equal "$(turkish 'printf %.1f 2')" 2,0
    for command in "${PRINTERS[@]}" "${WRITERS[@]/%/' && cksum "$out"'}"; do
        assert_equal "$(turkish "$command")" "$(eval "$command")"
    done

    cp -r "$in/project" . && cd project
    turkish 'sdtkit init --spec && sed -i "1i #include \"probes.h\"
        s/return/TINY_START(); &/" tiny.c && autoreconf -i && ./configure -q && make -s dist &&
        rpmbuild -bb --nodeps -D "_topdir $PWD/rpm" -D "_sourcedir $PWD" tiny.spec'
    sdtkit verify --strict --against probes.d rpm/RPMS/*/*.rpm
}
