# The trace that a program makes of itself.
load ../lib/common
load ../lib/trace
load library

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build writers "$SUBJECTS/writers.c"
    build values "$SUBJECTS/values.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" && ln -s "$BATS_FILE_TMPDIR"/{writers,values} .
}

run_with_collector() {
    run timeout 60 ./writers "$1"
    [ "$status" != 77 ] || skip_for_lack "/proc/PID/task/TID/children"
}

@test "every type is recorded, dump applies formats, and the trace is whole at exit" {
    ./values trace
    assert_equal "$(events trace 2>&1)" "$(expected_values)"
    assert_equal "$(sdtkit dump --format=json --event app:raw trace | jq -c '[.message, .format, .args]')" \
        '["abc 0x30","%s %p",{"arg1":"abc","arg2":"0x30"}]'
    assert_equal "$(cat trace/* | grep -ac '% plain')" 1
    assert_readers_agree trace
}

@test "dump prints what printf does, for random values, widths and precisions" {
    ./writers formats >printed
    assert_equal "$(wc -l <printed)" 1200
    events trace | diff printed -
}

@test "a probe function writes by format, and by reserve and commit" {
    ./writers two_ways
    assert_equal "$(events trace)" "own:format(-2 is two)
own:fields(small=-2, text=two, real=0.250000)
app:passed(abc)"
    assert_readers_agree trace
}

@test "an event that cannot be written is counted as lost, and long text is cut" {
    ./writers mistakes
    assert_equal "$(counts trace)" $'2 good:long\n4 sdtkit:lost'
    assert_equal "$(events trace | grep -cE '^good:long\(x{4096}<cut>\)$')" 2
    assert_readers_agree trace
}

@test "%m is the text of errno, which a recorder outside cannot read" {
    build failing -Wno-pedantic -x c - <<'END'
#include <errno.h>
#include <sdtkit/marker.h>
int main(void)
{
    sdtkit_trace_start("trace", "*", 0);
    errno = ENOENT;
    sdtkit_mark(app, failed, "%s: %m (%d%%m)", "a", 7);
    errno = EPIPE;
    sdtkit_write("own:failed", "%-12m|%.6m");
    return errno != EPIPE;
}
END
    sdtkit record -o outside ./failing
    assert_equal "$(events trace)" "app:failed(a: No such file or directory (7%m))
own:failed(Broken pipe |Broken)"
    assert_equal "$(events outside)" "app:failed(a: <unreadable> (7%m))"
    assert_contains "$(babeltrace2 trace)" "arg2 = 7, errno = 2"
}

@test "a marker whose format cannot be recorded keeps its arguments" {
    build odd -Wno-pedantic -x c - <<'END'
#include <sdtkit/marker.h>
int main(void)
{
    sdtkit_trace_start("trace", "*", 0);
    for (int i = 0; i < 2; i++)
        sdtkit_mark(app, turned, "%3$ld %2$f %1$hd", (short)-i, 0.5f, 7L);
    sdtkit_mark(app, wide, "%lc %p", 65u, (char *)16);
}
END
    ./odd
    assert_equal "$(events trace)" "app:turned(arg1=0, arg2=0.500000, arg3=7)
app:turned(arg1=-1, arg2=0.500000, arg3=7)
app:wide(arg1=65, arg2=0x10)"
}

@test "events that interrupt others, in signal handlers or at any depth, are all kept" {
    count=$(./writers signals)
    assert_equal "$(counts trace)" "$count app:step
$count own:fields
$count own:format
12 own:nested"
}

@test "a fork in a signal handler leaves the parent's events whole" {
    run -0 ./writers handler_forks
    read -r parent count <<<"$output"
    assert_equal "$(sdtkit dump --pid "$parent" trace | wc -l)" "$count"
}

@test "the collector refuses a library that shares memory with it in another way" {
    run -2 sdtkit collect 2-64 create wait trace
    assert_contains "$output" "only the libsdtkit of sdtkit"
    [ ! -e trace ]
}

@test "the child of a fork writes to the same trace, and stopping there ends only its part" {
    ./writers forks
    assert_equal "$(counts trace)" $'6000 app:step\n6000 own:fields\n6000 own:format'
    assert_equal "$(sdtkit dump trace | cut -d' ' -f3 | sort | uniq -c | awk '{ print $1 }' | sort -n | xargs)" "6000 12000"
    assert_readers_agree trace
}

@test "the trace is whole at exit after the program has given up root" {
    [ "$(id -u)" = 0 ] || skip_for_lack "root"
    # LeakSanitizer cannot inspect a process that has changed its user.
    ASAN_OPTIONS=detect_leaks=0 ./writers unprivileged && cp trace/metadata at-exit
    assert_equal "$(counts trace 2>&1)" "1000 app:step"
    grep -q end_ticks at-exit
}

@test "more threads than buffers lose nothing" {
    ./writers threads
    assert_equal "$(counts trace)" "3000 app:step"
}

@test "a trace can be started again, and has only the enabled sites that match" {
    ./writers again
    assert_equal "$(counts trace)" "3 app:step"
}

@test "a full buffer waits by default, and otherwise counts what it drops" {
    ./writers many
    assert_equal "$(counts trace)" "300000 app:step"
    rm -r trace
    run_with_collector discard
    assert_equal "$status" 0
    kept=$(events trace | grep -c app:step)
    lost=$(events trace | awk -F'[=)]' '/sdtkit:lost/ { n += $2 } END { print n }')
    [ "$lost" -gt 0 ]
    assert_equal $((kept + lost)) 300000
}

@test "the events of a program that is killed are in a complete trace" {
    run -137 ./writers killed
    for _ in $(seq 300); do
        ! grep -q sdtkit_packets trace/metadata || break
        sleep 0.1
    done
    assert_equal "$(counts trace 2>&1)" "1000 app:step"
}

@test "if the collector is killed, the program goes on and is told when it stops" {
    run_with_collector orphaned
    assert_equal "$status: $output" "4: the collector ended before the trace did"
}

@test "a failure to start is returned with its reason, and nothing is printed or replaced" {
    mkdir trace && echo mine >trace/file
    run -3 --separate-stderr ./writers many
    assert_contains "$output" "trace: error: "
    # shellcheck disable=SC2154
    assert_equal "$stderr$(ls trace)" file
    SDTKIT=./absent run -3 ./writers many
    assert_equal "$output" "cannot run ./absent: No such file or directory"
}

@test "dump prints the fields where they do not suit the format" {
    ./values trace
    for format in '%s' '%s %s' '%s %n' '%s %p %d' '%*s %' "%2\$p %1\$s"; do
        sed -i -E "s/(sdtkit_printf_6 = ).*/\1\"$format\";/" trace/metadata
        assert_equal "$(events trace | tail -n 1)" "app:raw(arg1=abc, arg2=0x30)"
    done
}
