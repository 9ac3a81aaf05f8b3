# Breakpoints and ptrace leave a program's signals as they were. The cases are in subjects/*.txt.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    build_subjects
    build sigtrap sigtrap.c -Wl,-rpath,\$ORIGIN/plugins
    build waits waits.c
}

# assert_cases_agree SUBJECT PROGRAM [OPTION]...
assert_cases_agree() {
    ulimit -c 0
    run -0 "$SUBJECTS/compare-signals" "$@"
    assert_contains "$output" " 0 not"
}

build_32() {
    need_x86_64
    COMPILER=i686-linux-gnu-gcc build "$1-32" "$1.c" -static 2>/dev/null
    "$1-32" ignored || [ $? = 2 ] || skip_for_lack "a kernel that runs 32-bit code"
}

# attach_once ACTION...: records `sigtrap` for a moment as an ordinary user, while it is at "wait".
attach_once() {
    rm -f ready stop
    "${as_user[@]}" ./sigtrap "$@" >out 3>&- &
    wait_until test -e ready
    "${as_user[@]}" sdtkit record -f -o trace --pid $! --duration 0.2 2>log
    assert_contains "$(cat log)" "by breakpoint"
    [ "$(count app:tick)" -gt 0 ]
    touch stop
    wait $!
}

@test "a program keeps its mask and its action for SIGTRAP" {
    assert_cases_agree sigtrap sigtrap --breakpoints
}

@test "so does a 32-bit one" {
    build_32 sigtrap
    assert_cases_agree sigtrap sigtrap-32
}

@test "so does one whose only breakpoint is in its loader" {
    for actions in "block ignore exec show load show" "handle workers block-all load show"; do
        # shellcheck disable=SC2086
        record --breakpoints --probes 'plugin:*' sigtrap $actions
        # shellcheck disable=SC2086
        assert_equal "$output" "$(sigtrap $actions)"
    done
}

@test "so does one that loads a library with both jumps and breakpoints" {
    need_x86_64
    build crowded crowded.c
    build libcrowded.so crowded.c -shared -fPIC
    for _ in 1 2 3; do
        record --probes app:rare --probes app:tick crowded "$BIN/libcrowded.so"
        assert_equal "$output" caught
        assert_contains "$stderr" "2 in process, 2 by breakpoint"
    done
}

@test "only a process with breakpoints on sites is stopped at system calls, and not at all of them" {
    record --breakpoints --probes 'plugin:*' sigtrap hurry stops load
    ((output < 500))
    record --breakpoints sigtrap hurry hurry hurry hurry hurry stops
    ((output > 1000 && output < 10000))
}

@test "putting the action back loses no hit, and counts none twice" {
    for action in handle ignore; do
        record --breakpoints sigtrap $action workers raise-many join
        assert_equal "$(count app:text)" 900
    done
}

@test "a process that is attached to keeps them, after the recorder has left too" {
    need_to_attach
    become_ordinary
    cp "$BIN/sigtrap" .
    attach_once handle block wait show unblock raise show
    assert_equal "$(cat out)" $'handled informed blocked, caught 0\nhandled informed, caught 1'
    attach_once handle workers wait join raise show
    assert_equal "$(cat out)" "handled informed, caught 1"
    attach_once ignore workers wait join raise show
    assert_equal "$(cat out)" "ignored, caught 0"
}

@test "attaching in the middle of a vfork does not wait for its end, and follows the child" {
    need_to_attach
    sigtrap handle vfork raise show >out 3>&- &
    wait_until test -e ready
    subject=$!
    run -0 timeout -s KILL 30 sdtkit record -o first --breakpoints --pid $subject --duration 0.05
    sdtkit record -o trace --breakpoints --pid $subject 2>log 3>&- &
    wait_until grep -q 'TracerPid:.[1-9]' /proc/$subject/status
    sleep 0.3
    touch stop
    wait $! $subject
    assert_equal "$(cat out)" "handled informed, caught 1"
    assert_contains "$(events)" "app:tick(first=7, second=7)"
}

@test "attaching to threads that vfork all the time succeeds, and kills no child" {
    need_to_attach
    sigtrap vforks >out 3>&- &
    wait_until test -e ready
    thread=$(find /proc/$!/task -mindepth 1 -maxdepth 1 ! -name $! -printf '%f\n' -quit)
    for _ in $(seq 20); do
        record --breakpoints --pid "$thread" --duration 0.02
    done
    touch stop
    wait $!
    assert_equal "$(cat out)" ""
}

@test "attaching and leaving again and again lets no SIGTRAP find the default action" {
    need_to_attach
    for action in handle ignore; do
        rm -f ready stop
        sigtrap $action workers churn join >out 3>&- &
        wait_until test -e ready
        for _ in $(seq 15); do
            record --breakpoints --pid $! --duration 0.02
        done
        touch stop
        wait $!
        assert_equal "$(cat out)" ""
    done
}

@test "it keeps them if the recorder is killed" {
    for action in handle ignore; do
        rm -rf ready stop trace
        sdtkit record -o trace --breakpoints sigtrap $action workers wait join raise show >out 2>log 3>&- &
        wait_until has_events
        kill -KILL $!
        wait_until grep -q "events in trace" log
        touch stop
        wait_until grep -q caught out
        assert_equal "$(cat out)" "$(sigtrap $action raise show)"
    done
}

@test "ignored signals neither end a wait nor keep it from ending, and others end it" {
    assert_cases_agree waits waits --breakpoints
}

@test "so too in a 32-bit program" {
    build_32 waits
    assert_cases_agree waits waits-32
}

@test "so too in a packed program, which stays under ptrace but has no breakpoints" {
    build waits-static waits.c -static
    objcopy --rename-section .text=.packed "$BIN/waits-static"
    assert_cases_agree waits waits-static
}

@test "a signal for the process ends the main thread's wait, however busy the others are" {
    build served served.c
    served
    record --breakpoints served
}

@test "a timeout counts from the start of the wait, not from the signal" {
    record --breakpoints waits late sigtimedwait
    assert_equal "$output" "sigtimedwait -1 EAGAIN"
}

@test "attaching and leaving do not end a wait" {
    need_to_attach
    waits ready sigtimedwait >out 3>&- &
    subject=$!
    wait_until test -e ready
    sdtkit record -o trace --breakpoints --pid $subject 2>log 3>&- &
    wait_until grep -q 'TracerPid:.[1-9]' /proc/$subject/status
    kill -WINCH $subject
    kill $!
    wait $! $subject
    assert_equal "$(cat out)" "sigtimedwait -1 EAGAIN"
}
