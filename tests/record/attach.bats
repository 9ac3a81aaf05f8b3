# sdtkit record --pid
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    build_subjects
    build server server.c
}

# start COMMAND...: sets $subject once it is ticking.
start() {
    rm -f ready stop "done"
    "$@" >out 3>&- &
    subject=$!
    wait_until test -e ready
}

# code_of PID [FILE]: a checksum of its first code, or that of a file that it has loaded.
code_of() {
    local range
    range=$(awk -v file="${2-}" '$2 == "r-xp" && $6 ~ file { print $1; exit }' "/proc/$1/maps")
    dd if="/proc/$1/mem" bs=4096 skip=$((0x${range%-*} / 4096)) count=$(((0x${range#*-} - 0x${range%-*}) / 4096)) \
        status=none | cksum
}

# Its code, mappings, descriptors and tracer. The kernel never unmaps its page for uprobes.
state_of() {
    code_of "$1"
    grep -v uprobes "/proc/$1/maps"
    ls "/proc/$1/fd"
    grep -E '^(TracerPid|SigBlk|SigIgn|SigCgt)' "/proc/$1/status"
}

need_uprobes() {
    need_bpftrace
    [ -e /sys/kernel/btf/vmlinux ] || skip_for_lack "a kernel with BTF"
}

is_as_before() {
    [ "$(state_of "$subject")" = "$before" ]
}

finish() {
    touch stop
    wait "$subject"
    assert_equal "$(cat out)" "enabled 00"
}

# record_until_stopped OPTION...: lets the subject go on to its end once the recorder has attached.
record_until_stopped() {
    rm -rf trace
    sdtkit record -o trace "$@" 2>log 3>&- &
    wait_until has_ticks
    touch stop
    wait $!
}

has_ticks() {
    [ -n "$(sdtkit dump --event app:tick trace 2>/dev/null | head -n 1)" ]
}

# assert_all_fired COUNT: that many processes of `server` fired once each, under their own ids.
assert_all_fired() {
    sdtkit dump --event app:handler trace | awk -F'[ /=)]+' '$2 == "server" && $3 == $6 { print $3 }' >pids
    assert_equal "$(sort -u pids | wc -l) $(count app:handler) $(count app:text)" "$1 $1 $1"
    assert_lacks "$(cat log)" warning
}

@test "an ordinary user attaches, and leaves the process as it was" {
    need_to_attach
    become_ordinary
    start "${as_user[@]}" ./app wait 10 enabled
    before=$(state_of $subject)
    for _ in 1 2; do
        run -0 "${as_user[@]}" sdtkit record -f -o trace --pid $subject --duration 0.3
        assert_contains "$output" "by breakpoint"
        assert_contains "$(events)" "app:tick(first=9, second=-9)"
        assert_contains "$(events)" "app:text(text=guarded)"
        assert_equal "$(state_of $subject)" "$before"
    done
    assert_readers_agree trace
    finish
}

@test "root uses uprobes, which see what the other ways see" {
    need_uprobes
    start app wait 1 strings threads 1000 enabled
    before=$(state_of $subject)
    record --pid $subject --duration 0.1
    assert_contains "$stderr" "by uprobe"
    assert_equal "$(state_of $subject)" "$before"

    rm -r trace
    sdtkit record -o trace --pid $subject 2>log 3>&- &
    wait_until has_events
    assert_equal "$(grep TracerPid /proc/$subject/status)" $'TracerPid:\t0'
    touch stop
    wait $!
    assert_contains "$(events)" "app:kinds(tiny=-5, small=65535, big=-1099511627776, pointer=0xabc0, real=2.500000)"
    assert_equal "$(events --event app:text trace | tail -n 9 | sed 's/^app:text(text=//; s/)$//; s/x\{4096\}/4096x/' | tr '\n' '|')" \
        "plain||<unreadable>|<unreadable>|<unreadable>|<unreadable>|<unreadable>|4096x<cut>|xx|"
    assert_equal "$(sdtkit dump trace | awk '/first=999,/ { print $3 }' | sort -u | wc -l)" 2
    assert_lacks "$(cat log)" warning
    assert_readers_agree trace
}

@test "a server is recorded whole: workers that it has, is starting, and starts later" {
    need_to_attach
    for way in "" --breakpoints --kernel=process; do
        start server 60
        record_until_stopped $way --pid $subject
        wait $subject
        read -r fired _ <out
        assert_equal "$(cat out)" "$fired fired, $fired enabled"
        assert_all_fired "$fired"
    done
    assert_readers_agree trace
}

@test "each --pid is recorded once, and another process of the same program is not" {
    need_to_attach
    for way in "" --breakpoints --kernel=process; do
        servers=()
        for _ in 1 2 3; do
            start server 2
            servers+=("$subject")
        done
        worker=$(pgrep -P "${servers[0]}" | head -n 1)
        record_until_stopped $way --pid "$worker" --pid "${servers[0]}" --pid "${servers[1]}" -p "${servers[1]}"
        wait "${servers[@]}"
        assert_all_fired 24
        assert_equal "$(sdtkit dump --pid "${servers[2]}" trace)" ""
        [ "$way" != --kernel=process ] || assert_equal "$(count kernel:snapshot)" 6
    done
}

@test "every process of a server is left as it was" {
    need_to_attach
    for way in "" --breakpoints; do
        start server 2
        family=$(echo $subject && pgrep -P $subject)
        before=$(for pid in $family; do state_of "$pid"; done)
        record $way --pid $subject --duration 0.05
        assert_equal "$(for pid in $family; do state_of "$pid"; done)" "$before"
        touch stop
        wait $subject
        assert_equal "$(cat out)" "12 fired, 0 enabled"
    done
}

@test "under uprobes, a server in another PID namespace has the recorder's ids" {
    need_uprobes
    unshare --pid --fork true || skip_for_lack "permission to make namespaces"
    start unshare --pid --fork server 2
    inner=$(pgrep -P $subject)
    worker=$(pgrep -P "$inner" | head -n 1)
    record_until_stopped --pid $subject
    assert_contains "$(cat log)" "by uprobe"
    assert_contains "$(sdtkit dump --event app:tick trace | head -n 1)" " server $inner/$inner "
    assert_equal "$(events --pid "$worker" trace)" $'app:handler(count=2)\napp:text(text=guarded)'
}

@test "uprobes find a program that a descendant starts, and say what may be missing" {
    need_uprobes
    start sh -c 'app wait 1; rm stop; app-short wait 1; true'
    sdtkit record -o trace --pid $subject 2>log 3>&- &
    wait_until has_ticks
    touch stop
    has_new_program() { sdtkit dump trace 2>/dev/null | grep -q ' app-short .*app:tick'; }
    wait_until has_new_program
    touch stop
    wait $!
    assert_equal "$(count app:kinds)" 2
    assert_contains "$(cat log)" "its file was loaded later, so its first hits may be missing"
}

@test "uprobes find a library that a descendant loads later" {
    need_uprobes
    mkfifo go
    start sh -c 'app wait 1 plugins 2000000000 & echo $! >pid; exec cat go'
    sdtkit record -o trace --pid $subject 2>log 3>&- &
    wait_until has_ticks
    touch stop
    has_calls() { [ "$(count plugin:called)" -gt 0 ]; }
    found=0
    wait_until has_calls || found=$?
    kill "$(cat pid)"
    echo >go
    wait $!
    assert_equal $found 0
    assert_contains "$(cat log)" "its file was loaded later"
}

@test "a system library's uprobes are only in the named process, and the trace says so" {
    need_uprobes
    library=$(g++ -print-file-name=libstdc++.so.6)
    readelf -n "$library" | grep -q stapsdt || skip_for_lack "a libstdc++ with probes"
    start env LD_PRELOAD="$library" app wait 1
    stranger=$subject
    start env LD_PRELOAD="$library" server 2
    before=$(code_of $stranger libstdc)
    sdtkit record -o trace --pid $subject 2>log 3>&- &
    wait_until has_ticks
    [ "$(code_of $subject libstdc)" != "$before" ]
    assert_equal "$(code_of $stranger libstdc)" "$before"
    touch stop
    wait $!
    assert_contains "$(sdtkit report trace 2>&1)" "its probes were not recorded in descendants"
}

@test "a file that is touched under uprobes does not get them twice" {
    need_uprobes
    cp "$BIN/app" .
    start ./app wait 1
    sdtkit record -o trace --pid $subject 2>log 3>&- &
    wait_until has_events
    touch app
    sleep 1
    touch stop
    wait $!
    assert_equal "$(count app:kinds)" 1
}

@test "operands of every form, in a process that is attached to" {
    need_x86_64
    need_to_attach
    build operands operands.c
    record operands
    expected=$(events)
    for way in "" --breakpoints; do
        rm -rf trace
        start operands wait
        sdtkit record -o trace $way --pid $subject 2>log 3>&- &
        wait_until has_events
        touch stop
        wait $!
        assert_equal "$(events | tail -n 7)" "$expected"
    done
}

@test "attaching and leaving again and again never harms busy threads" {
    need_to_attach
    for way in "" --breakpoints; do
        start app busy 3 enabled
        for _ in $(seq 8); do
            record $way --pid $subject --duration 0.02
        done
        [ "$(count app:tick)" -gt 0 ]
        finish
    done
}

@test "recording ends with a signal, the recorder's death or the process's" {
    need_to_attach
    for way in "" --breakpoints; do
        start app wait 10 enabled
        before=$(state_of $subject)
        for signal in TERM KILL; do
            rm -rf trace
            sdtkit record -o trace $way --pid $subject 2>log 3>&- &
            wait_until has_events
            kill -$signal $!
            wait $! || [ $signal = KILL ]
            wait_until grep -q "events in trace" log
            wait_until is_as_before
        done
        rm -rf trace
        sdtkit record -o trace $way --pid $subject 2>log 3>&- &
        wait_until has_events
        touch stop
        wait $!
        assert_equal "$(count app:kinds)" 1
    done
}

@test "says why it cannot attach" {
    run -2 sdtkit record -o trace --pid 2147483647
    assert_contains "$output" "process 2147483647: error: there is no such process"
    [ ! -e trace ]
}

@test "one --pid that cannot be attached to leaves the others untouched" {
    need_to_attach
    start app wait 1 enabled
    run -2 sdtkit record -o trace --pid $subject --pid 2147483647
    assert_contains "$output" "process 2147483647: error: there is no such process"
    [ ! -e trace ]
    finish
}

@test "a descendant that another tracer has is named" {
    need_to_attach
    start sh -c 'strace -o /dev/null app wait 1; true'
    run -2 sdtkit record -o trace --breakpoints --pid $subject --duration 0.05
    assert_contains "$(sdtkit report trace 2>&1)" \
        "app (process $(pgrep -P "$(pgrep -P $subject)")) was not fully traced"
}
