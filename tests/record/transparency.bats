# A traced program behaves as it does alone.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    build_subjects
}

# assert_same COMMAND...: it prints the same alone and recorded.
assert_same() {
    local alone way
    alone=$(timeout 60 "$@")
    for way in "" --breakpoints; do
        record $way "$@"
        assert_equal "$output" "$alone"
    done
}

@test "registers, flags, vectors and the red zone are kept" {
    need_x86_64
    build state state.S
    state
    record state
    assert_contains "$stderr" "200000 events in trace, 0 lost; 2 sites: 2 in process"
    run -0 sdtkit cover state
}

@test "code after a one-byte site works from every instruction, whatever it is" {
    need_x86_64
    for seed in ${SEEDS:-1 2 3 4}; do
        awk -v seed="$seed" -v count=150 -f "$SUBJECTS/shapes.awk" >shapes.S
        for kind in -pie -no-pie; do
            gcc $kind -o shapes shapes.S
            alone=$(./shapes)
            record ./shapes
            assert_equal "$seed $kind $output" "$seed $kind $alone"
            assert_contains "$stderr" "record: ${alone#* } events"
            fast=$(sed -n 's/.*: \([0-9]*\) in process.*/\1/p' <<<"$stderr")
            [ "$fast" -gt $((${alone#* } * 9 / 10)) ] || fail "$stderr"
            run -0 sdtkit cover -q ./shapes
            assert_equal "${lines[0]}" "$alone"
        done
    done
}

@test "environment, descriptors, signal state and limits are untouched" {
    assert_same sh -c 'env | grep -v -e ^_= -e ^BATS -e ^output= | sort'
    assert_same sh -c 'ls /proc/self/fd; ulimit -a; umask'
    assert_same grep -E '^(Sig(Blk|Ign|Cgt)|NoNewPrivs|Seccomp|Threads)' /proc/self/status
    trap '' USR1 PIPE
    assert_same grep ^SigIgn /proc/self/status
    assert_equal "$(echo through | sdtkit record -f -o trace cat 2>/dev/null)" through
}

@test "no code is left writable, or is needed to be" {
    record sh -c 'cat /dev/null; cat /proc/self/maps'
    assert_lacks "$output" " rwx"
    app strict 2>/dev/null || skip_for_lack "PR_SET_MDWE"
    record sh -c 'app strict exec sh -c "env true; env app ticks 2"'
    assert_equal "$(count app:tick)" 2
    assert_lacks "$stderr" warning
}

@test "on the fast path a program is not under ptrace" {
    need_x86_64
    record app ticks 1 exec grep TracerPid /proc/self/status
    assert_equal "$output" $'TracerPid:\t0'
}

@test "a failed exec fails in the same way, and the program is still recorded" {
    touch plain
    for target in ./plain ./absent; do
        assert_same app exec $target
        assert_equal "$(count app:tick)" 1
    done
    record bash -c 'shopt -s execfail; exec ./plain; grep TracerPid /proc/$$/status; true'
    [ "$(uname -m)" != x86_64 ] || assert_equal "$output" $'TracerPid:\t0'
}

@test "the exit status is the command's" {
    for way in "" --breakpoints; do
        run -7 sdtkit record -f -o trace $way app exit 7
        run -143 sdtkit record -f -o trace $way app die 15
        run -133 sdtkit record -f -o trace $way app trap
    done
    run -127 sdtkit record -f -o trace no-such-program
    run -126 sdtkit record -f -o trace "$SUBJECTS/app.d"
    assert_equal "$(count app:tick)" 1
}

@test "a signal to the recorder reaches the command" {
    sdtkit record -o trace sh -c 'trap "exit 9" TERM; touch ready; while :; do sleep 0.02; done' 3>&- &
    wait_until test -e ready
    kill -TERM $!
    wait $! || status=$?
    assert_equal "$status" 9
}

@test "a command that signals its process group gets the signal once" {
    run -0 --separate-stderr setsid -w sdtkit record -o trace \
        sh -c 'trap "echo caught" USR1; kill -USR1 0; sleep 0.3; sleep 0.1'
    assert_equal "$output" caught
}

@test "a signal from outside reaches the command once, whether sent to the group, to sdtkit or by name" {
    setsid sh -c 'echo $$ >pid; exec sdtkit record -o trace app count' >caught 2>log 3>&- &
    wait_until test -e ready
    group=$(cat pid)
    sent=0
    for way in "kill -USR1 -- -$group" "kill -USR1 $group" "kill -USR1 -- -$group" \
        "kill -USR1 $(pgrep -g "$group" sdtkit)" "kill -USR1 $(pgrep -g "$group" -f sdtkit)"; do
        $way
        wait_until grep -qx $((++sent)) caught
        sleep 0.1
    done
    touch stop
    wait $!
    assert_equal "$(tail -n 1 caught)" $sent
}

@test "a stopped program stays stopped" {
    for way in "" --breakpoints; do
        record $way sh -c 'app die 19 ticks 3 & sleep 0.3; cut -d" " -f3 /proc/$!/stat; kill -CONT $!; wait'
        assert_equal "${output,,} $(count app:tick)" "t 3"
    done
}

@test "probes in signal handlers that interrupt probes are all recorded" {
    for command in app app-short "--breakpoints app"; do
        # shellcheck disable=SC2086
        record $command signals 100
        assert_equal "$(count app:tick) $(count app:handler)" "$output"
        assert_ticks_in_order
    done
}

@test "a handler may jump out of a probe" {
    record app jumps 500
    assert_equal "$(count app:handler) $(count app:text)" "$output 1"
}

@test "a program survives stack overflows in hits, at whatever depth" {
    need_x86_64
    build interrupted interrupted.c
    record interrupted overflow
    assert_equal "$output" "survived 100"
    assert_equal "$(count app:handler)" 100
    # The first hit of a thread takes another path.
    record interrupted first-overflow
    assert_equal "$output" "survived 100"
}

@test "hits make no system call after a handler has jumped out of others" {
    need_x86_64
    build interrupted interrupted.c
    record interrupted jump
    assert_equal "$output" "no system call"
    assert_equal "$(count app:kinds)" 1001
    assert_lacks "$stderr" warning
}

@test "a hit that a handler's fork makes return twice leaves the parent's events whole" {
    need_x86_64
    build interrupted interrupted.c
    build interrupted-static interrupted.c -static
    for command in "interrupted fork" "interrupted raw-fork" "interrupted-static fork"; do
        # shellcheck disable=SC2086
        record --buffer-size 128K $command
        read -r parent ticks <<<"$output"
        assert_equal "$(sdtkit dump --pid "$parent" --event app:tick trace | wc -l)" "$ticks"
        assert_equal "$(count app:handler)" 40
        assert_lacks "$stderr" warning
    done
}

@test "a child that shares its parent's memory and thread pointer has its own events" {
    need_x86_64
    build memory memory.c
    record memory clone
    assert_equal "$(sdtkit dump --format=json --event app:tick trace |
        jq -sc 'group_by(.pid) | map(length) | sort')" "[20000,20001]"
}

@test "a program can lower its limit on address space, and is still recorded at full speed" {
    need_x86_64
    build memory memory.c
    record memory limit
    assert_equal "$output $(count app:tick)" "allocated 200"
    assert_lacks "$stderr" "slower way"
}

@test "an ordinary user's program can lock all its memory" {
    need_x86_64
    build app-memory memory.c
    become_ordinary
    ulimit -Sl 6144 || skip_for_lack "6 MB of locked memory for each process"
    run -0 --separate-stderr "${as_user[@]}" sdtkit record -o trace app-memory lock
    assert_equal "$output $(count app:tick)" "locked 200"
    assert_lacks "$stderr" "slower way"
}

@test "a thread gets its buffer after the process has changed its user, or confined itself" {
    need_x86_64
    build memory memory.c
    record memory confine
    assert_equal "$(count app:tick)" 100
    assert_lacks "$stderr" "slower way"
    [ "$(id -u)" = 0 ] || skip_for_lack "root"
    record memory user
    assert_equal "$(count app:tick)" 100
    assert_lacks "$stderr" "slower way"
}

@test "code that the program discards keeps its probes, and the rest is discarded" {
    need_x86_64
    build memory memory.c
    for action in discard raw-discard; do
        record memory $action
        assert_equal "$output" "0 o -1 Invalid argument"
        assert_equal "$(count app:tick)" 200
    done
}

@test "a library without probes can grow the heap past where a site's jump lands" {
    need_x86_64
    build libgrow.so grow.c -shared -fPIC -DLIBRARY
    for kind in -pie -no-pie; do
        build grow grow.c $kind
        record grow "$BIN/libgrow.so"
        assert_equal "$output" "grown"
        assert_contains "$stderr" "1 event in trace, 0 lost; 1 site: 1 in process"
    done
}

@test "a thread that is cancelled in a hit runs its destructors" {
    for flags in -O2 -DSDTKIT_USE_SYS_SDT_H -static; do
        COMPILER=g++ build cancelled cancelled.cc $flags
        record cancelled
        assert_equal "$flags $output" "$flags 30 destructors"
    done
}

@test "a backtrace gets through every instruction of a hit" {
    need_x86_64
    build stepped stepped.c
    record stepped
    assert_equal "$output" "0 failed"
    assert_contains "$stderr" "5 sites: 5 in process"
}

@test "threads throw through probed frames" {
    for flags in -O2 -DSDTKIT_USE_SYS_SDT_H; do
        COMPILER=g++ build throws throws.cc $flags
        assert_same throws
        record throws
        assert_equal "$(count app:tick) $(count app:handler) $(count app:text)" "4000 4000 1000"
        assert_readers_agree trace
    done
}

@test "counts and values are what bpftrace sees" {
    need_bpftrace
    for program in app app-short; do
        record --probes app:tick --probes app:text $program ticks 300 everything
        bpftrace -q -c "$BIN/$program ticks 300 everything" -e "
            usdt:$BIN/$program:app:tick { printf(\"app:tick(first=%d, second=%d)\n\", arg0, arg1); }
            usdt:$BIN/$program:app:text { printf(\"app:text(text=%s)\n\", str(arg0)); }" >theirs
        assert_equal "$(events | sort)" "$(grep . theirs | sort)"
    done
}

@test "bpftrace and record can watch one of our sites together" {
    need_x86_64
    need_bpftrace
    sdtkit record -o trace sh -c 'echo $$ >pid; exec app wait 1' 2>log 3>&- &
    recorder=$!
    wait_until test -e ready
    bpftrace -q -p "$(cat pid)" -e "usdt:$BIN/app:app:kinds { printf(\"saw %d\n\", arg1); }
        interval:ms:100 { printf(\"attached\n\"); }" >theirs 3>&- &
    wait_until grep -q attached theirs
    touch stop
    wait "$recorder" $!
    assert_equal "$(count app:kinds) $(grep saw theirs)" "1 saw 65535"
}

@test "a crowd that waits for the recorder sleeps, and so leaves it a CPU" {
    mkfifo never
    # shellcheck disable=SC2016 # The inner shell expands these.
    run -0 --separate-stderr sdtkit record -o trace -- bash -c '
        kill -STOP $PPID
        until [[ $(</proc/$PPID/stat) == *") T "* ]]; do :; done
        for ((i = 0; i < 100; i++)); do /bin/true & crowd+=($!); done
        read -rt 1 <>never
        for pid in "${crowd[@]}"; do
            # In one read, since the text moves as the process changes its state.
            [[ $(<"/proc/$pid/status") =~ [[:space:]]voluntary_ctxt_switches:.([0-9]+) ]] && echo "${BASH_REMATCH[1]}"
        done
        kill -CONT $PPID
        echo "$SECONDS" >seconds
        wait'
    assert_equal "${#lines[@]}" 100
    # A wait for an answer lasts 50 ms at a time.
    (($(sort -n <<<"$output" | tail -n 1) < 40 * ($(<seconds) + 1)))
}

@test "a program's own seccomp filter never kills it for a call of ours" {
    need_x86_64
    build confined confined.c
    build confined-static confined.c -static 2>/dev/null
    for program in "confined prctl" "confined seccomp" "confined-static prctl" "confined-static seccomp"; do
        # shellcheck disable=SC2086
        record $program lenient fire
        assert_equal "$output" "done"
        assert_equal "$(events)" $'app:text(text=on the heap)\napp:text(text=<unreadable>)'
        assert_lacks "$stderr" warning
    done
    record confined prctl lenient exec
    assert_lacks "$stderr" warning
    PLUGIN=$BIN/plugins/libplugin.so record --probes 'plugin:*' confined prctl lenient load
    assert_lacks "$stderr" warning
    assert_equal "$(events | wc -l)" 1
}

@test "a program that gives up the processor's counter is not made to read it" {
    need_x86_64
    build confining confining.c
    record confining counter
    assert_equal "$(count app:tick)" 6
    assert_ticks_in_order
    if confining strict; then
        record confining strict
        assert_contains "$stderr" "its seccomp filter forbids"
    fi
}

@test "any number of threads can install the same seccomp filter" {
    need_x86_64
    build confining confining.c
    record confining each
    assert_lacks "$stderr" warning
    assert_equal "$(count app:text)" 200
}

@test "one thread's harsh seccomp filter leaves no other with its signals blocked" {
    need_x86_64
    build confining confining.c
    for _ in $(seq 10); do
        record confining other
    done
}

@test "a seccomp filter for all threads kills none that is in a hit" {
    need_x86_64
    build confining confining.c
    for _ in $(seq 5); do
        record confining all
    done
    assert_equal "$(events | uniq)" "app:text(text=on the heap)"
}

@test "what a harsh seccomp filter hides is named, and breakpoints see it" {
    need_x86_64
    build confined confined.c
    export PLUGIN=$BIN/plugins/libplugin.so
    for arguments in "prctl harsh fire" "seccomp harsh exec" "seccomp harsh load"; do
        # shellcheck disable=SC2086
        record confined $arguments
        assert_equal "$output" "done"
        assert_contains "$stderr" "confined (process"
        assert_contains "$stderr" "its seccomp filter forbids"
    done
    record confined prctl harsh idle
    assert_lacks "$stderr" warning
    record --breakpoints confined prctl harsh fire
    assert_equal "$(count app:text)" 2
    # A container's own filter rules this mode out.
    if confined strict - idle; then
        record confined strict - fire
        assert_contains "$stderr" "its seccomp filter forbids"
    fi
}
