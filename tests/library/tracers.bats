# Every site is an SDT probe, though the program has turned none on.
load ../lib/common
load ../lib/trace
load library

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build values "$SUBJECTS/values.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/values" .
    # LeakSanitizer cannot work under ptrace.
    export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0
}

# Ends a subject that is still waiting, and so its tracer.
teardown() {
    exec 8>&-
}

# Leaves `values` waiting, with its sleds disarmed, until release is called.
start_waiting() {
    mkfifo line
    ./values wait <line >said 3>&- &
    waiting=$!
    exec 8>line
    wait_until test -e ready
}

release() {
    echo >&8
    wait "$waiting"
    assert_equal "$(cat said)" "evaluated 1"
}

# Whether the semaphores of all six probes are raised.
is_watched() {
    local base address
    base=$((0x$(grep -m 1 "/values$" "/proc/$waiting/maps" | cut -d- -f1)))
    readelf -h values | grep -q DYN || base=0
    for address in $(nm values | awk '/ app_.*_semaphore$/ { print $1 }'); do
        [ "$(dd if="/proc/$waiting/mem" bs=1 skip=$((base + 0x$address)) count=2 status=none |
            od -An -tu2)" -gt 0 ] || return
    done
}

@test "untraced, the program evaluates nothing, prints nothing and starts nothing" {
    run -0 strace -f -o calls ./values
    assert_equal "$output" "evaluated 0"
    run -1 grep -E '^[0-9]+ +(clone|clone3|v?fork|shmget|socket|socketpair)\(' calls
}

@test "list has each site once with its names, and verify passes" {
    assert_equal "$(sdtkit list --format=json values | jq -r .name | sort | xargs)" "bare note plain raw step widths"
    assert_contains "$(sdtkit list values)" "number=-4@"
    sdtkit verify --strict values
}

@test "cover sees every site fire" {
    run -0 sdtkit cover ./values
    assert_contains "$output" "6 sites, 6 sites fired"
}

@test "record stores each hit once, with formats, even beside the program's own trace" {
    run -0 sdtkit record -o outside ./values trace
    assert_equal "$(events outside)" "$(expected_values)"
    assert_equal "$(events trace)" "$(expected_values)"
    assert_readers_agree outside
}

@test "record attaches to a program whose sites are nops" {
    for option in --breakpoints --force; do
        start_waiting
        sdtkit record $option -o trace --probes 'app:*' --pid "$waiting" 2>log 3>&- 8>&- &
        recorder=$!
        wait_until is_watched
        sleep 0.3
        release
        wait "$recorder" || fail "$(cat log)"
        assert_equal "$(events trace)" "$(expected_values)"
        assert_contains "$(cat log)" "6 sites"
        rm line ready
    done
}

@test "gdb stops once at a probe that it asks for after start-up" {
    # shellcheck disable=SC2016
    run -0 gdb -q -nx -batch -iex 'set debuginfod enabled off' -ex 'break main' -ex run \
        -ex 'break -probe-stap app:step' -ex continue \
        -ex 'printf "seen %d %s\n", $_probe_arg0, (char *)$_probe_arg1' -ex continue ./values
    assert_contains "$output" "seen 1 one"
    assert_contains "$output" "exited normally"
}

@test "bpftrace attaches to a program whose sites are nops" {
    need_bpftrace
    start_waiting
    bpftrace -q -p "$waiting" -e "
        usdt:$PWD/values:app:step { printf(\"%d %s\\n\", arg0, str(arg1)); }
        usdt:$PWD/values:app:* { @hits = count(); }" >seen 2>log 3>&- 8>&- &
    tracer=$!
    wait_until is_watched
    sleep 1
    release
    wait "$tracer"
    assert_equal "$(grep . seen)" $'1 one\n@hits: 6'
}

@test "stap resolves the probes and their arguments" {
    # shellcheck disable=SC2016
    run -0 stap_without_kernel -p2 -e 'probe process("./values").provider("app").mark("step") {
        println($arg1, user_string($arg2)) }'
    run -0 stap_without_kernel -l 'process("./values").mark("*")'
    assert_equal "${#lines[@]}" 6
}
