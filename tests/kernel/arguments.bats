# The descriptors and paths of system calls, and the command lines of execs.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load kernel

setup() {
    need_bpf
    cd "$BATS_TEST_TMPDIR" || return
}

assert_arguments() {
    assert_events 1 'entry_openat\(.*, dirfd=AT_FDCWD, path=never-read\)'
    assert_events 1 'entry_renameat\(.*, dirfd=5, path=from, dirfd2=AT_FDCWD, path2=x+\)'
    assert_equal "$(sdtkit dump --format=json --event '*entry_renameat' trace | jq '.args.path2 | length')" 3999
    assert_events 1 'entry_unlink(at)?\(.*, path=<unreadable>\)'
    assert_events 1 'entry_dup[23]\(.*, fd=2, fd2=77\)'
    assert_events 1 'kernel:exec\(.*, path=/bin/true, command=true two words last\)'
}

@test "paths and descriptors are recorded, even from a page that is not yet in memory" {
    gcc -O2 -w -o subject "$SRCDIR/tests/kernel/arguments.c"
    record --kernel=syscalls ./subject
    assert_arguments
    assert_readers_agree trace
    assert_contains "$(sdtkit export trace)" '"path":"never-read"'
    sdtkit report --format=json trace | jq -e '.processes[0].command == "true two words last"'

    record --kernel=syscalls --caller-in subject ./subject
    assert_arguments
    assert_events 1 'entry_renameat.*caller=subject:main'

    need_x86_64
    i686-linux-gnu-gcc -O2 -w -static -o narrow "$SRCDIR/tests/kernel/arguments.c"
    ./narrow || skip_for_lack "a kernel that runs 32-bit code"
    record --kernel=syscalls env ./narrow
    assert_arguments
}

@test "paths and descriptors are those that strace sees" {
    work=(sh -c 'mkdir d; echo >d/a; ln -s a d/b; ln d/a d/c; mv d/c d/e; chmod 600 d/a; cat d/b; rm -r d')
    calls='openat|mkdir|mkdirat|symlinkat|linkat|renameat2|fchmodat|unlinkat|close|dup2|dup3'
    record --kernel=syscalls "${work[@]}"
    strace -f -qq -e signal=none -e "trace=/^($calls)\$" -s 999 -o seen "${work[@]}"
    # For these calls, the recorded arguments come first.
    sdtkit dump --format=json trace | jq -r --arg calls "$calls" '
        (.event | capture("entry_(?<name>\($calls))$").name) + "(" + (.args | del(.address, .caller) |
        map(if . == -100 then "AT_FDCWD" else tojson end) | join(", "))' >ours
    [ "$(wc -l <ours)" -gt 50 ]
    sed '/ resumed>/d; s/^[0-9]* *//' seen | paste ours - |
        awk -F'\t' '$1 == "" || index($2, $1) != 1 { print; exit 1 }'
}

@test "a long command line is cut, and marked so" {
    record --kernel=process env /bin/true "$(printf '%05000d' 0)"
    assert_events 1 'kernel:exec\(.*command=/bin/true 0+<cut>\)'
}
