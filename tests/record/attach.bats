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

@test "uprobes read a string on pages that the process has not touched" {
    need_uprobes
    printf '%s\n' 6.0 "$(uname -r)" | sort -CV || skip_for_lack "Linux 6.0"
    start app wait 1 cold 0 cold 1
    record_until_stopped --pid $subject
    assert_contains "$(cat log)" "by uprobe"
    assert_equal "$(events --event app:text trace | tail -n 2 | xargs)" "app:text(text=cold) app:text(text=cold)"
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
    assert_contains "$(cat log)" "app-short: warning: it was loaded during the recording, so its first hits may be missing"
}

@test "uprobes name a library that a second thread loads and unloads at once" {
    need_uprobes
    start app wait 1 thread-plugins 1
    record_until_stopped --pid $subject
    assert_contains "$(cat log)" "$BIN/plugins/libplugin.so: warning: it was loaded during the recording"
    assert_equal "$(grep -c warning: log)" 1

    start app wait 1 thread-plugins 1
    record_until_stopped --probes 'app:*' --pid $subject
    assert_contains "$(cat log)" "by uprobe"
    assert_lacks "$(cat log)" warning
}

# record_shell [PREFIX]...: records a shell by uprobes. It runs what in_shell gives it.
# $skipped may name probes to leave out.
record_shell() {
    mkfifo commands answers
    exec 5<>commands 6<>answers
    start "$@" sh -c 'app wait 1 & while read -r line <&5; do eval "$line"; echo $? >&6; done'
    sdtkit record -o trace ${skipped:+--skip "$skipped"} --pid $subject 2>log 3>&- &
    recorder=$!
    wait_until has_ticks
}

in_shell() {
    local status
    echo "${1//$'\n'/ }" >&5
    read -r -t 60 status <&6
    assert_equal "$status" 0
}

# behind_its_back COMMAND: the recorder learns what the command has loaded only once that has ended.
behind_its_back() {
    local watcher
    watcher=$(pgrep -P $recorder)
    kill -STOP "$watcher"
    wait_until grep -q '^State:.T' "/proc/$watcher/status"
    in_shell "$1"
    kill -CONT "$watcher"
}

has_more_handlers() {
    [ "$(count app:handler)" -gt "$1" ]
}

# The recorder takes loads and hits by turns, so after two hits it has taken every earlier load.
let_it_catch_up() {
    local handlers
    for _ in 1 2; do
        handlers=$(count app:handler)
        in_shell 'app everything 1'
        wait_until has_more_handlers "$handlers"
    done
}

end_shell() {
    touch stop
    echo 'wait; exit' >&5
    wait $recorder
}

@test "uprobes find the files of a process that has ended, and record their later runs whole" {
    need_uprobes
    record_shell
    behind_its_back 'app-short plugins 1 && cp ready copy'
    let_it_catch_up
    in_shell 'app-short plugins 20 everything 1'
    end_shell
    assert_equal "$(count plugin:loaded) $(count plugin:called)" "20 20"
    assert_equal "$(sdtkit dump --event app:handler trace | grep -c ' app-short ')" 1
    assert_contains "$(cat log)" "$BIN/app-short: warning: it was loaded during the recording"
    assert_contains "$(cat log)" "$BIN/short/libplugin.so: warning: it was loaded during the recording"
    assert_equal "$(grep -c warning: log)" 2
}

@test "uprobes name a file that is gone, unless a process still has it" {
    need_uprobes
    for name in deleted replaced mapped; do
        mkdir $name
        cp "$BIN/plugins/libplugin.so" $name
    done
    cp "$(command -v cp)" other
    record_shell
    behind_its_back 'LD_LIBRARY_PATH=deleted app plugins 1 && LD_LIBRARY_PATH=replaced app plugins 1 &&
        rm -r deleted && mv other replaced/libplugin.so'
    behind_its_back 'rm ready; LD_PRELOAD=mapped/libplugin.so app wait 1 &
        until [ -e ready ]; do sleep 0.01; done; rm -r mapped'
    let_it_catch_up
    end_shell
    assert_contains "$(cat log)" "$PWD/deleted/libplugin.so: warning: it was loaded, but was gone"
    assert_contains "$(cat log)" "$PWD/replaced/libplugin.so: warning: it was loaded, but was gone"
    assert_contains "$(cat log)" "$PWD/mapped/libplugin.so (deleted): warning: it was loaded during"
    assert_equal "$(grep -c warning: log)" 3
}

@test "uprobes do not take a new file for an old one that had its inode and size" {
    need_uprobes
    mkdir reused
    sed 's/plugin\x00called/nobody\x00called/; s/plugin\x00loaded/nobody\x00loaded/' \
        "$BIN/plugins/libplugin.so" >reused/libplugin.so
    skipped='nobody:*' record_shell
    in_shell 'LD_LIBRARY_PATH=reused app plugins 1'
    let_it_catch_up
    cat "$BIN/plugins/libplugin.so" >reused/libplugin.so
    behind_its_back 'LD_LIBRARY_PATH=reused app plugins 1'
    let_it_catch_up
    in_shell 'LD_LIBRARY_PATH=reused app plugins 5'
    end_shell
    assert_equal "$(count plugin:called)" 5
}

@test "uprobes find a library in a container's overlay" {
    need_uprobes
    mkdir layers merged
    mounts="mount -t tmpfs none layers && mkdir layers/upper layers/work &&
        mount -t overlay -o lowerdir=$BIN/plugins,upperdir=layers/upper,workdir=layers/work none merged"
    unshare --mount sh -c "$mounts" || skip_for_lack "permission to mount an overlay"
    record_shell unshare --mount
    in_shell "$mounts"
    behind_its_back 'LD_LIBRARY_PATH=merged app plugins 1'
    let_it_catch_up
    in_shell 'LD_LIBRARY_PATH=merged app plugins 20'
    end_shell
    assert_equal "$(count plugin:loaded) $(count plugin:called)" "20 20"
    assert_contains "$(cat log)" "$PWD/merged/libplugin.so: warning: it was loaded during"
}

@test "uprobes say so if more files are loaded than the kernel can report" {
    need_uprobes
    deep=$(printf '%0250d/' {1..12})
    mkdir -p "$deep"
    cp "$BIN/plugins/libplugin.so" "$deep"
    record_shell
    behind_its_back "LD_LIBRARY_PATH=$deep app plugins 2000"
    end_shell
    assert_contains "$(cat log)" "the kernel may have left out files that were loaded during the recording"
    assert_contains "$(cat log)" "12/libplugin.so: warning: it was loaded during"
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
