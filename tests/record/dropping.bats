# Root records a command that gives up root without an exec.
# shellcheck disable=SC2086,SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    build_subjects
    build dropping dropping.c
    build dropping-static dropping.c -static 2>/dev/null
    build dropping-stripped dropping.c -static -s 2>/dev/null
}

setup() {
    [ "$(id -u)" = 0 ] || skip_for_lack "root"
    become_ordinary
    need_x86_64
}

# segments LABEL: the shared memory that the subject could write to at its step @LABEL.
segments() {
    sed -n "s/^@$1 //p" <<<"$output" | sort -u
}

# Each has a control block and rings, and neither has the other's.
assert_apart() {
    assert_equal "$(segments "$1" | wc -l) $(segments "$2" | wc -l)" "2 2"
    assert_equal "$(comm -12 <(segments "$1") <(segments "$2"))" ""
}

assert_all_recorded() {
    assert_equal "$(count app:tick) $(count app:text)" "${lines[-1]} ${lines[-1]}"
    assert_contains "$stderr" "0 lost"
    assert_lacks "$stderr" "slower way"
    assert_lacks "$stderr" warning
}

@test "a process that drops root shares no memory with root's, and stays in process" {
    for program in dropping dropping-static dropping-stripped; do
        for call in setuid setreuid setresuid syscall; do
            record $program @root $call @user
            assert_apart root user
            assert_contains "$output" "$(dropping $call | head -n 1)"
            assert_all_recorded
        done
    done
}

@test "threads that fire during the drop lose nothing" {
    for command in 'dropping threads @root setuid' 'dropping threads @root syscall' \
        'dropping-static threads @root setresuid'; do
        record $command @user
        assert_apart root user
        assert_all_recorded
    done
}

@test "each user has its own memory, which forks before and after the drop share" {
    record dropping fork setuid @first fork flood @child exit exit fork setuid @second exit \
        1 fork setuid @other exit @root
    assert_equal "$(segments child) $(segments second)" "$(segments first) $(segments first)"
    assert_apart root first
    assert_apart root other
    assert_apart first other
    assert_all_recorded
}

@test "a process that can take root back, or whose call fails, stays in root's memory" {
    for steps in seteuid keep-saved vfork '4294967295 setuid'; do
        record dropping @before $steps @after
        assert_equal "$(segments after)" "$(segments before)"
        assert_all_recorded
    done

    record setpriv --bounding-set -setuid dropping @before setuid @after
    assert_contains "$output" "setuid: -1, errno 1"
    assert_equal "$(segments after)" "$(segments before)"
    assert_all_recorded
}

@test "root may be dropped in two steps, or under a recorder that cannot read the process" {
    record dropping @root seteuid setresuid @user
    assert_apart root user
    assert_all_recorded

    run -0 --separate-stderr setpriv --bounding-set -sys_ptrace \
        sdtkit record -f -o trace dropping @root setuid flood @user
    assert_apart root user
    assert_all_recorded
}

@test "a process that locks its future memory does not fill its new user's buffers" {
    record dropping filled lock setuid filled peak
    [[ $output != *"lock: -1"* ]] || skip_for_lack "mlockall"
    assert_equal "$(sed -n 's/^filled: \(.\).*/\1/p' <<<"$output" | xargs)" "0 1"
    (($(sed -n 's/^peak: \([0-9]*\).*/\1/p' <<<"$output") < 100))
    assert_all_recorded
}

@test "a drop that a seccomp filter hides from the agent gets the warning" {
    sdtkit record -o trace dropping filter setuid wait >/dev/null 2>log 3>&- &
    wait_until grep -q 'became user nobody' log
    touch stop
    wait $!
}

@test "what is loaded or started after the drop is recorded" {
    record dropping setuid dlopen exec ./app ticks 5
    assert_equal "$(count plugin:loaded) $(count app:tick)" "1 8"
}

@test "other programs of that user's cannot attach the memory" {
    record dropping setuid @user exec /bin/cat /proc/sysvipc/shm
    for id in $(segments user); do
        assert_equal "$(awk -v id=$id 'NF > 2 && $2 == id { print $3 % 1000, $8 }' <<<"$output")" "600 0"
    done
    assert_equal "$(segments user | wc -l)" 2
}

@test "a process that has dropped root goes on when the recorder is killed" {
    sdtkit record -o trace dropping setuid @user wait flood >log 3>&- &
    wait_until grep -q @user log
    kill -KILL "$(pgrep -P $!)" $!
    touch stop
    wait_until grep -qx 300005 log
}

@test "a process that cannot get its user's memory leaves root's all the same, and is named" {
    unshare --ipc true || skip_for_lack "IPC namespaces"
    record dropping unshare setuid flood @user
    assert_equal "$(segments user)" ""
    assert_contains "$stderr" "it dropped root and could not get its new user's shared memory"
    assert_equal "$(count app:tick)" 2
}

@test "a process that drops root after the recording has ended leaves root's memory" {
    (wait_until grep -qs @root log && sleep 0.5 && touch stop) 3>&- &
    sdtkit record -o trace --duration 0.2 dropping @root wait setuid flood @user >log
    assert_lacks "$(cat log)" @user
    assert_equal "$(tail -n 1 log)" 300006
}

@test "sdtkit says at once that a process has dropped root where no hook saw it" {
    for prefix in env 'setpriv --bounding-set -sys_ptrace'; do
        rm -f stop log
        $prefix sdtkit record -f -o trace dropping fork setuid wait exit >/dev/null 2>log 3>&- &
        # Time for a few looks.
        sleep 0.4
        touch stop
        wait $!
        assert_lacks "$(cat log)" warning

        rm stop
        $prefix sdtkit record -f -o trace dropping unhooked wait >/dev/null 2>log 3>&- &
        wait_until grep -q -e '--user, --pid or --breakpoints' log
        touch stop
        wait $!
        assert_equal "$(grep -c 'dropping (process [0-9]*) became user nobody' log)" 1
    done
}
