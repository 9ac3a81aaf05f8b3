# record --kernel with BPF, on processes that the tests start.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load kernel

setup_file() {
    build_subject
}

setup() {
    need_bpf
    cd "$BATS_TEST_TMPDIR" || return
}

@test "a command's events are whole, described, and read by babeltrace2" {
    record --kernel app-subject probes 3 threads 2 forks 2 naps 1 faults 5 alarms 1
    assert_contains "$stderr" "0 lost"
    assert_equal "$(property kernel_source) $(property kernel_scope)" "bpf tree"
    assert_equal "$(property kernel_groups)" syscalls,faults,irqs,softirqs,sched,process,signals,block
    assert_equal "$(property kernel_release) $(property cpus)" "$(uname -r) $(getconf _NPROCESSORS_ONLN)"
    assert_events 1 'kernel:snapshot.*name=app-subject, command=app-subject probes 3'
    assert_events_pair_up
    assert_readers_agree trace
}

@test "system calls are those that strace sees, without the recorder's own" {
    work=(sh -c 'app-subject probes 3 only-probes 300000 forks 1; ls / >/dev/null; exec true')
    record --kernel=syscalls --buffer-size 128K "${work[@]}"
    # As for record, timeout resets ignored signals, which the shell would treat differently.
    timeout 120 strace -f -qq -e signal=none -o seen "${work[@]}"
    # SIGCHLD may interrupt a wait or not. The first execve has begun before the trace does.
    assert_equal "$(events | sed -n 's/.*syscall_entry_\([a-z_0-9]*\).*/\1/p' | grep -v 'wait4\|sigreturn' | sort | uniq -c)" \
        "$(sed -n '1d; s/^[0-9]* *\([a-z_0-9]*\)(.*/\1/p' seen | grep -v 'wait4\|sigreturn' | sort | uniq -c)"
}

@test "so are those of a stripped static program, whose own instructions are hooked" {
    gcc -O2 -static -s -o unlinked "$SRCDIR/tests/record/subjects/unlinked.c"
    record --kernel=syscalls ./unlinked seccomp execv /bin/true
    assert_events 1 syscall_entry_seccomp
    assert_events 1 syscall_entry_prctl
    assert_events 1 syscall_entry_execve
}

@test "waiting for the recorder is named as that, and a stop by a signal is not" {
    record --kernel --buffer-size 128K app-subject only-probes 2000000
    assert_events some 'switch_out\(wait=recorder'
    assert_events 0 'wait=asleep|wait=stopped|futex'
    record --kernel --breakpoints app-subject only-probes 200
    assert_events 0 wait=stopped
    run -0 sdtkit report trace
    assert_contains "$output" 'held by the recorder'
    # Under ptrace, a signal's stop is a stop for the tracer too.
    rm -r trace
    sdtkit record -o trace --kernel --breakpoints app-subject only-probes 1 await 1 3>&- &
    wait_until test -e ready-1
    wait_until has_events
    subject=$(sdtkit report --format=json trace 2>/dev/null | jq '.processes[0].pid')
    kill -STOP "$subject"
    wait_until sh -c 'sdtkit dump trace 2>/dev/null | grep -q wait=stopped' || unseen=1
    kill -CONT "$subject"
    touch go-1
    wait $!
    [ -z "${unseen-}" ]
}

@test "probes and system calls are in true order" {
    record --kernel=syscalls --kernel-buffer-size 32M app-subject probes 100000
    assert_true_order 100000
    record --kernel --breakpoints app-subject probes 100
    assert_true_order 100
    assert_events 0 'kernel:(trap|signal)'
}

@test "calls of 32-bit code, and calls without a name, are not mistaken for others" {
    need_x86_64
    app-subject narrow-call 20 || skip_for_lack "a kernel that runs 32-bit code"
    record --kernel=syscalls app-subject narrow-call 20 strange-call 1000 strange-call 5000 alarms 1
    assert_events 2 'syscall_(entry|exit)_getpid'
    assert_events 0 writev
    assert_events 1 'syscall_exit_unknown_1000\(result=-ENOSYS'
    assert_events 1 'syscall_exit_unknown\(result=-ENOSYS'
    assert_events 1 syscall_exit_rt_sigreturn

    i686-linux-gnu-gcc -static -o narrow -xc - <<<'int getppid(void); int main(void) { return !getppid(); }'
    record --kernel=syscalls env ./narrow
    assert_events 1 'narrow .*entry_getppid'
    assert_events 2 'exit_execve\(result=0'
}

caller() {
    events | sed -n "s/.*syscall_entry_$1(.*caller=\([^+)]*\).*/\1/p" | sort | uniq -c | xargs
}

@test "a caller is found at any depth without frame pointers" {
    depth=0
    for expected in libc.so.6:getppid app-subject:{inner,middle,outer,main}; do
        record --kernel=syscalls --caller $((depth++)) app-subject nest 3000
        assert_equal "$(caller getppid)" "1 $expected"
    done
    record --kernel=syscalls --caller 64 app-subject nest 1
    assert_events 1 'entry_getppid\(address=(0x0|NULL|\(nil\)), caller=<unreadable>'
}

@test "a caller is found within a file or a range of addresses" {
    record --kernel=syscalls --caller-in 'app-*' app-subject nest 1
    assert_equal "$(caller write)" "1 app-subject:outer"
    record --kernel=syscalls --caller-in "$BIN/app-subject" --caller 1 app-subject nest 1
    assert_equal "$(caller getppid), $(caller write)" "1 app-subject:middle, 1 app-subject:main"

    gcc -O2 -no-pie -I"$BIN" -o fixed "$BATS_TEST_DIRNAME/subject.c"
    read -r start size _ < <(nm -S fixed | grep ' outer$')
    record --kernel=syscalls --caller-in "$(printf '%#x-%#x' "0x$start" $((0x$start + 0x$size)))" ./fixed nest 1
    assert_equal "$(caller getppid)" "1 fixed:outer"
}

@test "a caller that no system call has is named as missing" {
    record --kernel=syscalls --caller-in 'app-*' app-subject nest 1
    [[ $(property kernel_missing) != *--caller* ]]
    record --kernel=syscalls --caller-in mistyped app-subject nest 1
    assert_contains "$(property kernel_missing)" "no system call had the frame"
}

@test "a gap in the record of mappings is named as missing" {
    gcc -o mapper -xc - <<'END'
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
int main(int count, char **words)
{
    int self = open(words[0], O_RDONLY);

    kill(getppid(), SIGSTOP);
    for (int i = 0; i < 50000; i++)
        munmap(mmap(0, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, self, 0), 1);
    return kill(getppid(), SIGCONT);
}
END
    sdtkit record -o trace --kernel=syscalls -- ./mapper
    assert_contains "$(property kernel_missing)" "the record of where code lies has gaps"
}

@test "callers have names in short-lived processes, and in libraries that share an address" {
    for name in even odd; do
        gcc -shared -fPIC -o $name.so -xc - <<<"int getpgrp(void); void $name(void) { getpgrp(); }"
    done
    record --kernel=syscalls --caller 1 sh -c 'for i in 1 2 3 4 5; do app-subject forks 4 libraries 3; done'
    assert_contains "$(caller getppid)" "20 app-subject:inner"
    assert_equal "$(caller getpgrp)" "10 even.so:even 5 odd.so:odd"
}

@test "a stripped file's callers are named from its debug file, or else by their place" {
    strip -o bare "$BIN/app-subject"
    record --kernel=syscalls --caller 1 ./bare nest 1
    place=$(events | sed -n 's/.*entry_getppid.*caller=bare+\(0x[0-9a-f]*\).*/\1/p')
    assert_equal "$(addr2line -f -e "$BIN/app-subject" "$place" | head -n 1)" inner

    id=$(readelf -n "$(gcc -print-file-name=libc.so.6)" | sed -n 's/.*Build ID: \(..\)/\1\//p')
    [ -e "/usr/lib/debug/.build-id/$id.debug" ] || skip_for_lack "the C library's debug file"
    assert_events 1 'entry_exit_group.*caller=libc.so.6:__run_exit_handlers'
}

@test "faults, traps and pages" {
    run -139 sdtkit record -o trace --kernel=faults,pages app-subject faults 200 crash 8
    assert_events 200 'page_fault_entry\(address=0x500[0-9a-f]{2}000, in_kernel=0'
    assert_equal "$(events | grep page_fault | grep -A1 'address=0x500.....,' | grep -c 'exit(major=0')" 200
    assert_events 1 'trap\(signal=SIGSEGV, code=1'
    [ "$(matching 'page_alloc\(.*order=0')" -ge 200 ]
    [ "$(matching 'page_free\(.*order=0')" -ge 200 ]
    assert_events 0 'syscall_|switch_|irq_'
}

@test "the life of processes and threads" {
    run -3 sdtkit record -o trace --kernel=process,sched app-subject forks 4 threads 5 exit 3
    assert_events 9 kernel:fork
    assert_events 4 'exit\(status=exit 7'
    assert_events 1 'exit\(status=exit 3'
    assert_events 5 'rename\(.*name=worker'
    assert_events 4 'process_wait\(awaited_pid=[1-9]'
    assert_events 1 "exec\(.*name=app-subject, path=$BIN/app-subject"

    record --kernel app-subject exec-in-thread 0
    assert_events 1 "exec\(old_tid=$(events | sed -n 's/.*child_tid=\([0-9]*\).*/\1/p'), name=sleep"
    assert_events 2 'exit_execve\(result=0'
}

@test "sleeps, wake-ups and interrupts" {
    record --kernel app-subject naps 5 spin 100
    pid=$(sdtkit dump --format=json trace | jq -s '.[0].pid')
    [ "$(matching 'switch_out\(wait=asleep')" -ge 3 ]
    [ "$(matching "wakeup\(woken_pid=$pid,")" -ge 3 ]
    assert_events some 'irq_entry\(.*(timer|reschedule)'
    assert_events_pair_up
}

# Some kernels run no tracepoint in certain threads, so what an interrupt does may be missed.
@test "signals, timers and the network" {
    record --kernel=signals,timers,net,softirqs app-subject alarms 3 datagrams 4
    assert_events some 'signal_send\(signal=SIGALRM'
    assert_events 3 'signal_deliver\(signal=SIGALRM'
    assert_events 3 'itimer_set\(which=0, value_ns=5000000, interval_ns=0'
    assert_events some 'itimer_expire\(which=0'
    assert_events 3 'hrtimer_set\(.*function=it_real_fn'
    assert_events some 'hrtimer_expire\(.*function=it_real_fn'
    assert_events some ':timer_set\(.*function=process_timeout'
    assert_events some ':timer_expire\(.*function=process_timeout'
    assert_events 4 'net_send\(device=lo, bytes=142'
    assert_events some 'net_receive\(device=lo, bytes=128'
    for event in raise entry exit; do
        assert_events some "softirq_$event\(name=net_rx"
    done
}

@test "an event or a type that the kernel lacks is named and skipped" {
    cp "$BUILDDIR/sdtkit" .
    LC_ALL=C sed 's/netif_receive_skb/no_such_tracepoin/; s/__data_len/__no_field/g' \
        "$BUILDDIR/sdtkit-tracing" >sdtkit-tracing
    chmod +x sdtkit-tracing
    PATH=$PWD:$PATH record --kernel=net,block,syscalls app-subject datagrams 2
    assert_equal "$(property kernel_missing)" \
        "not recorded: block (not possible with this kernel and processor); this kernel lacks no_such_tracepoin"
    assert_contains "$stderr" "note: $(property kernel_missing)"
    assert_equal "$(property kernel_groups)" syscalls,process,net
    assert_events 2 net_send
    assert_events 2 entry_sendto
}

@test "threads that compete for a CPU have every switch" {
    record --kernel=sched taskset -c "$(awk '{ print $39 }' /proc/self/stat)" \
        sh -c 'app-subject spin 200 & app-subject spin 200; wait'
    [ "$(matching wait=cpu)" -ge 10 ]
    assert_events_pair_up
}

@test "nothing of a process outside the tree is recorded but its wake-ups of ours" {
    app-subject await 1 calls 1000 forks 3 await 2 3>&- &
    wait_until test -e ready-1
    record --kernel=all sh -c 'touch go-1; until [ -e ready-2 ]; do sleep 0.01; done'
    assert_equal "$(sdtkit dump --format=json trace | jq -sc '
        ([.[0].pid, null, 4294967295] + map(.args.child_pid)) as $tree |
        map(select(.event != "kernel:wakeup") | .pid) - $tree')" "[]"
}

@test "every event is either recorded or counted as lost" {
    record --kernel=syscalls app-subject signal-recorder 0 calls 50000 signal-recorder 0 naps 5
    whole=$(matching 'kernel:[^p]')
    record --kernel=syscalls --kernel-buffer-size 128K app-subject signal-recorder "$(kill -l STOP)" \
        calls 50000 signal-recorder "$(kill -l CONT)" naps 5
    [ "$(lost)" -gt 50000 ]
    assert_equal $(($(matching 'kernel:[^p]') + $(lost))) "$whole"
    assert_contains "$stderr" "$(lost) kernel events were dropped"
    assert_readers_agree trace

    # No event follows these losses to tell of them.
    record_starved --kernel=syscalls app-subject await 1 calls 50000 await 2
    assert_events some 'sdtkit:lost\(count=0'
    [ $(($(matching _getppid) + $(lost))) -ge 100000 ]
}

@test "--pid follows a process and its descendants, from a snapshot" {
    sh -c 'app-subject await 1 calls 7 threads 2; /bin/true; touch done; exec app-subject await 2' 3>&- &
    shell=$!
    wait_until test -e ready-1
    sdtkit record -o trace --kernel --pid $shell 3>&- &
    wait_until has_events
    touch go-1 go-2
    wait $!
    assert_events 1 " $shell/$shell .*snapshot\(.*wait=asleep, name=sh, command=sh -c app-subject"
    assert_events 1 "snapshot\(parent_pid=$shell, .*name=app-subject"
    assert_events 2 snapshot
    assert_events 27 'entry_getppid\(.*caller=libc.so.6:getppid'
    assert_events 1 'exec\(.*path=/bin/true'
    assert_events 0 'wait=stopped|wait=recorder'
    assert_events_pair_up
}

@test "--pid has probes in true order too, and --duration leaves the process running" {
    app-subject await 1 probes 500 await 2 3>&- &
    subject=$!
    wait_until test -e ready-1
    sdtkit record -o trace --kernel --pid $subject 3>&- &
    wait_until has_events
    touch go-1
    wait_until test -e ready-2
    kill -TERM $!
    wait $!
    assert_true_order 500
    record --kernel --pid $subject --duration 0.1
    touch go-2
    wait $subject
}

@test "with --pid, probes and the kernel's events end together" {
    rounds=()
    for _ in {1..1000}; do rounds+=(probes 1 naps 1); done
    app-subject await 1 "${rounds[@]}" 3>&- &
    subject=$!
    wait_until test -e ready-1
    touch go-1
    record --kernel --pid $subject --duration 0.3
    kill $subject
    sdtkit dump trace | grep -Eo 'subject:before|entry_getppid' | tail -n 3 | uniq >last
    assert_equal "$(wc -l <last)" 3
}

@test "in a PID and time namespace, ids and times are the recorder's" {
    inside=(unshare --pid --time --monotonic 100000 --fork --mount-proc)
    "${inside[@]}" true || skip_for_lack "permission to make namespaces"
    "${inside[@]}" sdtkit record -o trace --kernel sh -c 'echo $$ >pid; exec app-subject probes 1000 naps 1'
    assert_true_order 1000
    assert_events 2000 "app-subject $(cat pid)/$(cat pid) .*syscall_.*_getppid"
    assert_events some 'entry_getppid.*caller=libc.so.6:getppid'

    "${inside[@]}" sdtkit record -f -o trace --kernel app-subject threads 20 naps 5
    assert_equal "$(sdtkit dump trace | grep -c ' [0-9]\{1,2\}/[0-9]\{1,2\} .*wait=dead')" "$(matching wait=dead)"
    [ "$(matching wait=dead)" -ge 20 ]
    assert_events_pair_up

    "${inside[@]}" sh -c 'app-subject await 1 & sdtkit record -f -o trace --kernel --duration 0.2 --pid $!'
    assert_events some ' 2/2 .*syscall_'
}

@test "a namespace that the command makes has the recorder's ids" {
    unshare --pid --fork true || skip_for_lack "permission to make namespaces"
    record --kernel unshare --pid --fork app-subject calls 5
    child=$(events | sed -n 's/.*child_pid=\([0-9]*\).*/\1/p')
    assert_events 5 " $child/$child .*entry_getppid.*libc.so.6:getppid"
}

@test "a set-user-ID child keeps its privileges and its events" {
    become_ordinary
    cp "$(command -v id)" other-id
    chown 65534 other-id
    chmod u+s other-id
    [ "$(./other-id -u)" = 65534 ] || skip_for_lack "a directory that honours set-user-ID"
    record --kernel sh -c './other-id -u; true'
    assert_equal "$output" 65534
    assert_events 1 'other-id .*syscall_entry_write'
}

@test "the command gets the same descriptors, limits, signals and environment" {
    # The shell changes its signal mask whenever it starts a child.
    for show in 'exec grep "^Sig[BIC]" /proc/self/status' 'ls /proc/$$/fd; cat /proc/$$/limits; env | grep -v ^_='; do
        record sh -c "$show"
        without=$output
        record --kernel=all sh -c "$show"
        assert_equal "$output" "$without"
        assert_lacks "$stderr" "nothing to record"
    done
}

programs_of() {
    sed -n 's/^prog_id:\s*//p' "/proc/$1"/fdinfo/* | sort -u
}

is_unloaded() {
    ! bpftool prog show id "$1" >/dev/null 2>&1
}

@test "SIGKILL leaves no program loaded, the command running and a trace that reads" {
    for victim in guardian worker; do
        rm -rf ready-* go-* trace
        sdtkit record -o trace --kernel app-subject await 1 await 2 3>&- &
        guardian=$!
        wait_until has_events
        worker=$(pgrep -P $guardian)
        programs=$(programs_of "$worker")
        run ! is_unloaded "${programs%%$'\n'*}"
        kill -KILL "${!victim}"
        for program in $programs; do
            wait_until is_unloaded "$program"
        done
        touch go-1 go-2
        wait_until test -e ready-2
        assert_events 1 kernel:exec
    done
}
