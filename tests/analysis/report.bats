#!/usr/bin/env bats
# Scripted kernel events, with exact answers.

load analysis

phase() {
    cat <<'END'
0 1 snapshot 0 cpu app app%20-v
1000000 1 probe load_start
3000000 1 call read
4000000 1 out io
30000000 0 wakes 1
33000000 1@1 in
34000000 1 return read 4096
35000000 1 call openat
36000000 1 return openat -2
41000000 1 probe load_done
end 50000000
END
}

@test "the text says where a span's time went" {
    phase | kernel_trace trace
    assert_readers_agree trace
    run -0 sdtkit report trace
    assert_equal "$output" "\
start     2023-11-14T22:13:20.000000Z
end       2023-11-14T22:13:20.050000Z
duration  50.0 ms
events    10 from 1 thread in 1 process; 0 lost
idle      unknown without record --all
kernel    6.1.0 on 2 CPUs
groups    syscalls,faults,irqs,softirqs,sched,process

SPAN    COUNT    TOTAL      MIN     MEAN      P50      P90      P99      MAX
p:load      1  40.0 ms  40.0 ms  40.0 ms  40.0 ms  40.0 ms  40.0 ms  40.0 ms

TIME IN SPAN            TIME  SHARE
p:load               40.0 ms
  waiting for I/O    26.0 ms  65.0%  ####################
  in its own code    8.00 ms  20.0%  ######
  in system calls    3.00 ms   7.5%  ##
  waiting for a CPU  3.00 ms   7.5%  ##

SYSTEM CALL BY SPAN  COUNT  ERRORS    TOTAL  SCHEDULED     MEAN
p:load
  read                   1       0  31.0 ms    2.00 ms  31.0 ms
  openat                 1       1  1.00 ms    1.00 ms  1.00 ms

TIME IN THREAD          TIME  SHARE
app 1/1              50.0 ms
  waiting for I/O    26.0 ms  52.0%  ################
  in its own code    18.0 ms  36.0%  ###########
  in system calls    3.00 ms   6.0%  ##
  waiting for a CPU  3.00 ms   6.0%  ##

PROCESS    TOTAL  SCHEDULED  OWN CODE   KERNEL  CPU WAIT  I/O WAIT  ASLEEP
app 1    50.0 ms    21.0 ms   18.0 ms  3.00 ms   3.00 ms   26.0 ms       0

SYSTEM CALL  COUNT  ERRORS    TOTAL  SCHEDULED     MEAN
read             1       0  31.0 ms    2.00 ms  31.0 ms
openat           1       1  1.00 ms    1.00 ms  1.00 ms

(--full shows every table)"
    assert_contains "$(sdtkit report --full trace | tr -s ' ')" $'\nkernel:syscall_entry_* 2 '

    assert_contains "$(sdtkit report --calls=1 trace | tr -s ' ')" $'\n(1 more; see --calls) 1 1 1.00 ms'
}

@test "a window knows what came before it, and --event changes no time" {
    phase | kernel_trace trace
    assert_equal "$(analysed '[.count, (.processes[] | .name, (.time | states), calls)]' --from=10ms --to=31ms trace)" \
        '[1,app,{cpu_wait:1000000,io_wait:20000000},[[read,1,0,21000000,0]]]'
    assert_equal "$(analysed '[.count, .kernel.time, .spans]' --event='p:*' trace)" \
        "$(analysed '[2, .kernel.time, .spans]' trace)"
    assert_equal "$(analysed '[.count, .duration, .processes]' --from=1 trace)" '[0,0,[]]'
}

@test "recursion counts its time once, and the longest span has a split of its own" {
    kernel_trace trace <<'END'
0 1 probe f_entry
10 1 probe f_entry
20 1 call getpid
25 1 return getpid
30 1 probe f_return
40 1 probe f_return
100 1 probe f_entry
110 1 out cpu
200 1 in
210 1 probe f_return
300 1 probe f_entry
310 1 call getpid
320 1 return getpid
END
    assert_equal "$(analysed '.spans[] | [(.time | states), calls, .max_start, (.max_time | states)]' trace)" \
        '[{own_code:55,syscall:5,cpu_wait:90},[[getpid,1,0,5,5]],100,{own_code:20,cpu_wait:90}]'
    assert_contains "$(sdtkit report --full trace)" 'p:f, the longest, at 0.000000'
}

@test "interrupts nest in each other, in softirqs, in faults and in calls" {
    kernel_trace trace <<'END'
0 1 call read
1 1 fault kernel
3 1 softirq
7 1 irq
15 1 irq
31 1 irq-done
63 1 irq-done
127 1 softirq-done
255 1 faulted major
511 1 return read
END
    assert_equal "$(analysed '[.spans, (.threads[] | (.time | states, .kernel), .faults, .major_faults)]' trace)" \
        '[[],{syscall:257,fault:130,irq:56,softirq:68},511,1,1]'
}

@test "a fault without an exit does not swallow the time after it" {
    kernel_trace trace <<'END'
0 1 probe a
10 1 fault
500 1 irq
510 1 irq-done
1000 1 call write
1010 1 fault kernel
1030 1 return write -14
1040 1 fault
1045 1 faulted
END
    assert_equal "$(analysed '.kernel.time | states' trace)" '{own_code:20,syscall:30,fault:5,irq:10,running:980}'
}

@test "threads that were there at the start, and are alive at the end" {
    kernel_trace trace <<'END'
0 2 snapshot 1 asleep sleeper sleeper
0 1 snapshot 7 cpu spinner spinner
0 3 snapshot 1 cpu queued queued
0 4 snapshot 2 cpu silent silent
0 5 snapshot 2 stopped halted halted
10 1 irq
11 1 irq-done
20 1 call write
30 1 wakes 2
35 3@1 in
40 3 return poll
45 3 out cpu
50 2@1 in
60 2 return read
end 100
END
    assert_equal "$(analysed '.processes[] | [.name, .depth, (.time | states), calls]' trace)" "\
[spinner,0,{own_code:19,syscall:80,irq:1},[[write,1,0,80,80]]]
[sleeper,1,{own_code:40,syscall:10,cpu_wait:20,asleep:30},[[read,1,0,60,10]]]
[silent,2,{unknown:100},[]]
[halted,2,{stopped:100},[]]
[queued,1,{own_code:5,syscall:5,cpu_wait:90},[[poll,1,0,40,5]]]"
}

family() {
    cat <<'END'
0 1 exec sh
10 1 call clone
20 1 forks 2
30 2@1 in
35 2 return clone
40 2 call execve
50 2 exec first
60 2 return execve
70 2 call exit_group
80 2 exit 256
90 2 out dead
100 1 forks 2
110 2@1 in
115 2 return clone
120 2 exec second
150 2 exit 11
160 2 out dead
end 200
END
}

@test "a pid that is used again is another process" {
    family | kernel_trace trace
    assert_equal "$(analysed '.processes[] | [.pid, .parent, .command, .start, .end, .status, calls]' trace)" "\
[1,null,/bin/sh,0,200,null,[[clone,1,0,190,190]]]
[2,0,/bin/first,20,90,256,[[execve,1,0,20,20],[exit_group,1,0,20,20]]]
[2,0,/bin/second,100,160,11,[]]"
    run -0 sdtkit report trace
    assert_contains "$output" $'\n  first 2, exit 1 '
    assert_contains "$output" $'\n  second 2, SIGSEGV '
    assert_contains "$(sdtkit report --processes=1 trace | tr -s ' ')" $'\n(2 more; see --processes) 130 ns'
    grep -v 'forks\|exec \|exit ' <(family) | kernel_trace plain syscalls,sched
    assert_equal "$(analysed '[.processes[] | [.pid, .start, .end]]' plain)" '[[1,10,200],[2,30,90],[2,110,160]]'
}

@test "--process selects the time in which a process had the name" {
    family | kernel_trace trace
    assert_equal "$(analysed '.processes[] | [.name, .parent, .start, .end, (.time | states)]' --process=first trace)" \
        '[first,null,50,90,{own_code:10,syscall:30}]'
    assert_equal "$(analysed '[.processes[] | .time.total]' --process=sh trace)" '[200,30,20]'
    assert_equal "$(analysed '[.processes[] | [.name, .status]]' --to=45ns trace)" '[[sh,null],[sh,null]]'
    assert_equal "$(sdtkit dump --process=first --from=75ns trace)" "\
0.000000080 first 2/2 [1] kernel:exit(status=exit 1)
0.000000090 first 2/2 [1] kernel:switch_out(wait=dead, next_tid=0)"
}

@test "a thread that calls exec stays itself, whichever id the leader dies with" {
    for death in '50 1@0 out dead' '50 1/2@0 out dead'; do
        rm -rf trace
        kernel_trace trace <<END
0 1 exec old
5 1 probe a
10 1 forks 1/2
20 1/2@1 in
30 1/2 call execve
40 1 exit
$death
60 1@1 fault kernel
65 1 faulted
70 1 exec new 2
80 1 return execve
end 100
END
        assert_equal "$(analysed '[.processes[] | .name, .status], (.threads[] | [.tid, .name, (.time | states), calls])' trace)" "\
[new,null]
[2,new,{own_code:30,syscall:45,fault:5,cpu_wait:10},[[execve,1,0,50,50]]]
[1,old,{own_code:40,other_kernel:10},[]]"
    done
}

@test "a wake-up may come before the switch, from a stranger, or not at all" {
    kernel_trace trace <<'END'
0 1 call read
5 77@1 wakes 1
10 1 out asleep
20 1 in
25 1 wakes 88
30 1 return read
40 1 call read
50 1 out asleep
90 1 in
END
    assert_equal "$(analysed '[.threads[] | .tid, (.time | states)]' trace)" \
        '[1,{own_code:10,syscall:30,cpu_wait:10,waiting:40}]'
}

@test "after a loss, time is unknown until it is known again, and every report says so" {
    kernel_trace trace <<'END'
0 1@0 probe a_start
0 1@0 call read
0 2@1 call write
0 3 snapshot 1 asleep app app
10 1 return read
20 lost 0 7
40 1 probe middle
60 1 call read
70 1 return read
80 1 probe a_done
end 100
END
    assert_equal "$(analysed '.lost, (.threads[], .spans[] | .time | states)' trace)" "\
7
{syscall:100}
{own_code:30,syscall:20,unknown:50}
{asleep:10,unknown:90}
{own_code:10,syscall:20,unknown:50}"
    for filter in --tid=2 --process=app --event=p:middle; do
        run -0 sdtkit report "$filter" trace
        assert_contains "$output" "; 7 lost"
        assert_contains "$output" "note      Events were lost"
    done
    assert_contains "$(sdtkit report --from=30ns trace)" "Events were lost before"
    assert_contains "$(analysed .kernel.notes --from=30ns trace)" "Events were lost before"
}

@test "a wait without its wake-up has an unknown cause, and a note says why" {
    kernel_trace whole <<<$'0 1 call read\n10 1 out asleep\n20 2@1 wakes 1\n30 1 in\n40 1 return read'
    assert_equal "$(analysed .kernel.notes whole)" '[]'
    kernel_trace trace <<<$'0 1 call read\n10 1 out asleep\n30 1 in\n40 1 return read'
    assert_equal "$(analysed '.kernel.time | states' trace)" '{syscall:20,waiting:20}'
    assert_contains "$(sdtkit report trace)" "note      A wait whose wake-up"
    assert_contains "$(analysed .kernel.notes trace)" "A wait whose wake-up"
}

@test "a thread stays stopped through the probe of its breakpoint" {
    kernel_trace trace <<'END'
0 1 in
10 1 out recorder
20 1 probe a_start
30 2@1 wakes 1
35 1 in
60 1 out stopped
70 1 probe a_done
80 2 wakes 1
85 1 in
end 100
END
    assert_equal "$(analysed '.threads[], .spans[] | .time | states' trace)" "\
{own_code:50,cpu_wait:10,stopped:20,recorder:20}
{own_code:25,cpu_wait:5,stopped:10,recorder:10}"
    assert_contains "$(sdtkit report trace | tr -s ' ')" $'\n held by the recorder 10 ns 20.0%'
    kernel_trace perf sched tree perf <<<$'0 1 in\n10 1 out other\n20 1 probe a\n35 1 in\nend 50'
    assert_equal "$(analysed '.kernel.time | states' perf)" '{running:25,waiting:25}'
}

@test "a slow span names the thread that ended its longest wait, but not an interrupt's host" {
    kernel_trace trace <<'END'
0 2@1 exec holder
0 1 probe query_start
1 1 out asleep
5 2 wakes 1
6 1 in
10 1 probe lock_start
20 1 out asleep
80 2 wakes 1
85 1 in
90 1 probe lock_done
100 1 probe query_done
200 1 probe query_start
210 1 out asleep
240 2 irq
250 2 wakes 1
255 1 in
260 1 probe query_done
END
    assert_equal "$(analysed '.spans[0].slowest | map(.longest_wait)' trace)" \
        '[{duration:60,state:asleep,waker_pid:2,waker_tid:2,waker_name:holder},null]'
    assert_contains "$(sdtkit report trace)" '
    spent 80 ns in p:lock()
    woken by holder 2/2, after 60 ns asleep
'
    # A timer ends most of this wait, as PostgreSQL's check for deadlocks does.
    printf '%s\n' '0 2@1 exec holder' '0 1 probe query_start' '10 1 probe lock_start' '20 1 out asleep' \
        '900 0 wakes 1' '910 1 in' '920 1 out asleep' '950 2 wakes 1' '960 1 in' '970 1 probe lock_done' \
        '1000 1 probe query_done' '1001 1 probe query_start' '1002 1 probe query_done' | kernel_trace timer
    assert_contains "$(sdtkit report timer)" 'woken by holder 2/2, after 30 ns asleep'
    assert_equal "$(analysed '.spans[0].slowest[0].inside.longest_wait.waker_pid' timer)" 2
}

@test "the cost of probes is estimated from how they were recorded, and is not called own code" {
    # dense SLOW-PROBES
    dense() {
        rm -rf trace
        printf '%s\n' "property slow_probes $1" '0 1 probe a_start' '10 1 probe tick' '100 1 probe a_done' \
            '1000 1 probe b_start' '3000 1 probe b_done' | kernel_trace trace
    }
    dense %00
    assert_equal "$(analysed '[.spans[].probe_share]' trace)" '[0.01,0.3]'
    assert_equal "$(analysed '[.spans[].probe_share]' --event='p:a*' trace)" '[0.3]'
    run -0 sdtkit report trace
    assert_contains "$output" '(recording the probes may have taken 30% of p:a;'
    assert_equal "$(grep -o '^  in its own code[a-z ]*[a-z]\|^  in its own code' <<<"$output" | head -n 2)" \
        $'  in its own code\n  in its own code and probes'
    dense p:tick=breakpoint%20p:b_start=uprobe
    assert_equal "$(analysed '[.spans[].probe_share]' trace)" '[0.5,1]'
    phase | kernel_trace older
    assert_equal "$(analysed '[.spans[].probe_share]' older)" '[null]'
}

@test "a thread whose exit was lost ends when the kernel frees it" {
    kernel_trace trace <<'END'
0 1@1 call wait4
0 2@0 call read
10 2 return read
10 lost 0 5
40 1 frees 2
50 1 frees 1
60 1 frees 9
end 100
END
    assert_equal "$(analysed '.threads[] | [.tid, .end, (.time | states)]' trace)" "\
[1,100,{syscall:100}]
[2,40,{syscall:10,unknown:30}]"
}

@test "a call whose entry was lost does not get the time of the loss" {
    local script=$'0 1 call write\n10 1 return write\n10 lost 0 9\n900 1 return read'
    kernel_trace trace <<<"$script"
    assert_equal "$(analysed '.kernel | calls' trace)" '[[write,1,0,10,10],[read,1,0,0,0]]'
    kernel_trace calls syscalls <<<"$script"
    assert_equal "$(analysed '[.kernel.syscalls[].total]' calls)" '[10,0]'
}

@test "what the recorded groups cannot say is unknown, not 0" {
    phase | grep -v ' call \| return ' | kernel_trace sched sched
    assert_equal "$(analysed '.kernel | [(.time | .own_code, .kernel, .irq, .scheduled, .io_wait), .syscalls, .faults]' sched)" \
        '[null,null,null,21000000,26000000,null,null]'
    assert_contains "$(sdtkit report sched | tr -s ' ')" 'app 1 50.0 ms 21.0 ms ? ? 3.00 ms 26.0 ms 0'
    assert_contains "$(sdtkit report sched)" "waits for the recorder count as asleep"
    phase | grep -v ' in$\| out \| wakes ' | kernel_trace calls syscalls
    assert_equal "$(analysed '.kernel | [(.time | states, .scheduled, .asleep), calls[0]]' calls)" \
        '[{unknown:50000000},null,null,[read,1,0,31000000,null]]'
    assert_contains "$(sdtkit report calls)" "note      Without the group sched"
}

@test "a trace made without root tells running from waiting" {
    kernel_trace trace sched,faults,process tree perf <<'END'
property kernel_missing System%20calls%20need%20root.
0 1 exec app
10 1 fault
13 1 faulted
20 1 out other
50 1 in
60 1 out cpu
65 1 in
70 1 exit -1
end 100
END
    assert_equal "$(analysed '.processes[] | [(.time | states, .asleep, .kernel), .faults, .major_faults, .status]' trace)" \
        '[{fault:3,running:32,cpu_wait:5,waiting:30},null,null,1,0,null]'
    run -0 sdtkit report trace
    assert_contains "$output" "missing   System calls need root."
    assert_contains "$(tr -s ' ' <<<"$output")" 'app 1 70 ns 35 ns ? ? 5 ns ? ? 30 ns'
}

@test "with all threads, there is idle time, and a kernel thread has no code of its own" {
    kernel_trace trace "$ALL_GROUPS" all <<'END'
0 2 snapshot 0 asleep kthreadd
0 0@1 irq
5 0@1 wakes 2
10 0@1 irq-done
20 0@0 out cpu 2
20 2@0 in 0
50 2 out asleep 4294967295
50 4294967295@0 in 2
60 4294967295 out asleep 0
60 0@0 in 4294967295
end 100
END
    assert_equal "$(analysed '[.kernel.idle, .kernel.busy, (.processes[] | .name, (.time | states))]' trace)" \
        '[160,40,kthreadd,{other_kernel:30,cpu_wait:15,asleep:55}]'
    assert_equal "$(analysed .kernel.idle --from=30ns --to=70ns trace)" 50
    assert_contains "$(sdtkit report trace)" "idle      160 ns, 80.0% of the CPUs' time"
    assert_contains "$(sdtkit dump trace)" "- ?/? [0] kernel:switch_in(previous_tid=2)"
}

@test "a long chain of forks, and a snapshot with a cycle, make a tree" {
    {
        printf '%s\n' '0 1 snapshot 2 asleep a a' '0 2 snapshot 1 asleep b b'
        seq 2 30000 | awk '{ print $1, $1, "forks", $1 + 1 }'
        echo end 40000
    } | kernel_trace trace process
    ulimit -s 512
    assert_contains "$(sdtkit report trace)" "in 30001 processes"
    assert_equal "$(sdtkit report --format=json trace | grep '"depth"' | tail -n 1 | tr -dc 0-9)" 29999
}

@test "dump names errors, waits and processes" {
    phase | kernel_trace trace
    assert_equal "$(sdtkit dump --from=3ms --to=36ms --event='kernel:*' trace)" "\
0.003000000 app 1/1 [0] kernel:syscall_entry_read(address=0x1000, caller=main+0x10)
0.004000000 app 1/1 [0] kernel:switch_out(wait=io, next_tid=0)
0.030000000 idle 0/0 [0] kernel:wakeup(woken_pid=1, woken_tid=1)
0.033000000 app 1/1 [1] kernel:switch_in(previous_tid=0)
0.034000000 app 1/1 [1] kernel:syscall_exit_read(result=4096)
0.035000000 app 1/1 [1] kernel:syscall_entry_openat(address=0x1000, caller=main+0x10)
0.036000000 app 1/1 [1] kernel:syscall_exit_openat(result=-ENOENT)"
    assert_equal "$(sdtkit dump --format=json --event='*exit_*' trace | jq -c '[.args, .meanings]')" \
        '[{"result":4096},null]
[{"result":-2},{"result":"-ENOENT"}]'
}

@test "memory does not grow with the number of kernel events" {
    printf 'kernel %s tree bpf\nload-kernel 4 %s\n' "$ALL_GROUPS" 100000 | make-trace small
    printf 'kernel %s tree bpf\nload-kernel 4 %s\n' "$ALL_GROUPS" 1000000 | make-trace large
    export ASAN_OPTIONS=quarantine_size_mb=0
    for command in dump report export; do
        env time -f %M -o small.kb sdtkit $command small >/dev/null
        env time -f %M -o large.kb sdtkit $command large >/dev/null
        [ "$(<large.kb)" -lt $(($(<small.kb) + 3000)) ]
    done
}

@test "a long list of processes leaves out those that never ran" {
    printf '%s\n' '0 1 snapshot 0 cpu busy busy' '0 '{2,3,4}' snapshot 0 asleep idler idler' \
        '10 1 in' '20 1 call read' '30 1 return read' 'end 40' | kernel_trace trace
    run -0 sdtkit report --processes=3 trace
    assert_contains "$output" "(3 more; see --processes)"
    assert_contains "$(sdtkit report --processes=4 trace)" "idler 4"
}
