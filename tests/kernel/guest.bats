# The whole system, a disk and swap, on Debian's kernel in a qemu guest.
# KEEP_TRACES=DIRECTORY keeps what the guest recorded.

load ../lib/common
load ../lib/debian
load ../lib/guest
load ../lib/trace
load kernel

setup_file() {
    need_x86_64 || return 0
    prepare_guest || skip_for_download "a kernel" || return 0
    build_subject
    cd "$BATS_FILE_TMPDIR" || return

    mkdir -p root/opt root/etc files/directory
    cp "$BUILDDIR"/sdtkit{,-tracing} app-subject root/opt
    guest_add "$PWD/root" "$(command -v bzip2)" "$(gcc -print-file-name=libbpf.so.1 | xargs realpath -s)" \
        "$(gcc -print-file-name=libdw.so.1 | xargs realpath -s)"
    guest_add_libraries "$PWD/root" root/opt/*
    echo 'nobody:x:65534:65534::/tmp:/bin/sh' >root/etc/passwd
    (cd files/directory && seq 600 | xargs touch)
    seq 60000 >files/numbers
    PATH=$PATH:/usr/sbin:/sbin mke2fs -q -t ext4 -d files disk0 16M
    truncate -s 64M disk1 disk2
    # Slow disks, or a read may be done before its thread has left the CPU.
    local disks=(-device "nvme,id=nvme,serial=1") n
    for n in 0 1 2; do
        disks+=(-drive "file=disk$n,format=raw,if=none,id=disk$n,throttling.bps-read=200000"
            -device "nvme-ns,drive=disk$n")
    done
    guest_run "$PWD/root" -smp 2 "${disks[@]}" <"$BATS_TEST_DIRNAME/guest.sh" >said
    cat said
    mkdir traces
    tar -xf disk2 -C traces
    [ -z "${KEEP_TRACES-}" ] || cp -r traces/. "$KEEP_TRACES"
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
    skip_if_file_skipped
    cd traces || return
}

@test "--all has a snapshot, the idle thread and processes that it did not start" {
    TRACE=duration
    assert_equal "$(property kernel_scope) $(property kernel_source) $(property cpus)" "all bpf 2"
    assert_events 1 ' 1/1 .*snapshot\(parent_pid=0, .*command=/bin/busybox sh /init'
    assert_events 1 'snapshot\(.*name=kthreadd, command=\)'
    assert_events some ' 0/0 \[0\] kernel:switch_in'
    assert_events some ' 0/0 \[1\] kernel:switch_out'
    assert_events some 'app-subject .*entry_clock_nanosleep.*caller=libc.so.6:clock_nanosleep'
    assert_events 0 sdtkit:lost
    assert_events 1 'snapshot\(.*command=app-subject await 1'
    assert_events_pair_up
    assert_readers_agree $TRACE
}

@test "every group loads" {
    TRACE=everything
    assert_equal "$(property kernel_groups)" \
        syscalls,faults,irqs,softirqs,sched,process,signals,timers,pages,pagewait,swap,net,block
}

@test "reading an uncached file waits for the disk, its interrupt and a page" {
    TRACE=experiment
    assert_events some ' ls .*switch_out\(wait=io'
    assert_events some ' ls .*block_issue\(device=nvme0n1, .*is_write=0'
    assert_events some 'block_complete\(device=nvme0n1'
    assert_events some 'irq_entry\(irq=[0-9]+, name=nvme0q'
    assert_events some ' bzip2 .*page_wait_start'
    assert_events "$(matching page_wait_start)" page_wait_end
    assert_events_pair_up
}

@test "a tree's requests complete, whoever is running" {
    TRACE=everything
    assert_events some 'block_issue\(device=nvme0n2, .*is_write=1'
    assert_events some ' \?/\? .*block_complete\(device=nvme0n2'
}

@test "pages go out to swap and come back" {
    TRACE=everything
    [ "$(matching swap_out)" -ge 64 ]
    assert_events some 'swap_in\(address=0x500'
    assert_events some 'page_fault_exit\(major=1'
}

@test "order, callers and 32-bit calls are right on this kernel too" {
    TRACE=everything
    assert_true_order 200
    assert_events 200 'entry_getppid.*caller=app-subject:probes'
    assert_events 1 entry_getpid
    assert_events 2 'signal_deliver\(signal=SIGALRM'
    assert_events 3 'net_send\(device=lo'
}

@test "the kernel's own threads and tasklets, and migrations" {
    TRACE=kthreads
    assert_events some 'kthread_stop\(stopped_tid=[1-9]'
    assert_events some process_free
    assert_events some 'wait_task\(awaited_tid=[1-9]'
    assert_events some 'tasklet_entry\(function=kbd_bh'
    assert_events some 'tasklet_exit\(function=kbd_bh'
    assert_events some 'migrate\(.*to_cpu=1'
}

@test "--all in a PID namespace names only its own processes" {
    TRACE=namespace
    assert_events 0 'name=kthreadd|\?/\? .*syscall_'
    assert_events 5 'app-subject [2-9]/[2-9] .*entry_getppid'
    assert_events some '\?/\? .*switch_out'
}

@test "an ordinary user gets perf if that is allowed, and never the whole system" {
    TRACE=user
    assert_equal "$(property kernel_source)" perf
    assert_events 20 'page_fault_entry\(address=0x500'
    assert_contains "$(cat refused-all.log)" "cannot record the whole system: BPF needs root"
    assert_contains "$(cat refused-perf.log)" "kernel.perf_event_paranoid"
    [ ! -e refused-all ] && [ ! -e refused-perf ]
}
