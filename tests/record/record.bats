# sdtkit record: what reaches the trace.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    build_subjects
}

@test "records names, types and order, the same in every way" {
    for command in "app" "app-short" "app-static" "--breakpoints app" "--breakpoints app-static"; do
        # shellcheck disable=SC2086
        record $command everything
        assert_equal "$(events)" "app:constructor
app:tick(first=0, second=0)
app:text(text=guarded)
app:kinds(tiny=-5, small=65535, big=-1099511627776, pointer=0xabc0, real=2.500000)
app:handler(count=7)"
        assert_readers_agree trace
    done
}

@test "the summary says which way each site took" {
    need_x86_64
    sites=$(sdtkit list --format=json "$BIN/app" | wc -l)
    record app ticks 2
    assert_equal "$stderr" "sdtkit record: 3 events in trace, 0 lost; $sites sites: $sites in process"
    record --breakpoints app ticks 2
    assert_contains "$stderr" "app: note: $sites of $sites sites took the slower way, by breakpoint: app:"
    assert_contains "$stderr" "$sites sites: $sites by breakpoint"
}

@test "records as an ordinary user, into a private directory" {
    become_ordinary
    umask 0
    run -0 "${as_user[@]}" sdtkit record -o trace -- sh -c './app threads 1000; ./app-static ticks 10'
    assert_equal "$(count app:tick)" 2010
    assert_equal "$(find trace -perm /077)" ""
}

@test "without a note, arguments are numbers unless --against names them" {
    objcopy -R .note.sdtkit "$BIN/app" bare
    record --probes app:tick --probes app:text ./bare everything
    [[ $(events | tr '\n' ' ') =~ ^app:tick\(arg1=0,\ arg2=0\)\ app:text\(arg1=[0-9]+\)\ $ ]]
    record --probes app:text --against "$SUBJECTS/app.d" ./bare everything
    assert_equal "$(events)" "app:text(text=guarded)"
}

# Writes a long run of x as its length, such as 4096x.
count_long_runs() {
    awk '{ while (match($0, /xxxxxxxxxx+/)) $0 = substr($0, 1, RSTART - 1) RLENGTH "x" substr($0, RSTART + RLENGTH) } 1'
}

@test "bad, empty and long strings" {
    for command in app "app sandbox" "app sandbox exec app" "--breakpoints app"; do
        # shellcheck disable=SC2086
        record --probes app:text $command strings
        assert_equal "$(events | count_long_runs | sed 's/^app:text(text=//; s/)$//' | tr '\n' '|')" \
            "plain||<unreadable>|<unreadable>|<unreadable>|<unreadable>|xxxx<cut>|4096x<cut>|xx|"
        assert_readers_agree trace
    done
}

@test "a string whose page comes and goes crashes nothing" {
    record app vanishing 50000
    assert_equal "$(count app:text)" 50000
}

@test "operands of every form" {
    need_x86_64
    build operands operands.c
    for way in "" --breakpoints; do
        record $way operands
        assert_equal "$(events)" "raw:variable(arg1=20)
raw:parts(arg1=-2, arg2=128, arg3=-384, arg4=130688)
raw:indexed(arg1=30)
raw:stack(arg1=-9, arg2=-7)
raw:real(arg1=1.500000)
raw:fault(arg1=<unreadable>, arg2=5)
raw:unknown(arg1=<unreadable>, arg2=6)"
        assert_contains "$stderr" "arg1 of raw:unknown cannot be read from '8f@%xmm0'"
        assert_readers_agree trace
    done
}

# record_attached OPTION COMMAND...: records a subject that fires until there is a file named "stop",
# and then lets it check its own state.
record_attached() {
    local option=$1 subject
    shift
    rm -f ready stop
    "$@" 3>&- &
    subject=$!
    wait_until test -e ready
    # shellcheck disable=SC2086
    record $option --pid $subject --duration 0.3
    touch stop
    wait $subject
}

# Prints each distinct event once.
distinct_events() {
    events | sort -u
}

all_nops() {
    seq -f 'nop:any(arg1=%g)' 22 | sort
}

@test "a site may be any nop, and one that is no nop is left alone" {
    need_x86_64
    for flags in -pie -no-pie; do
        build nops nops.c $flags
        for way in --breakpoints ""; do
            record $way nops
            assert_equal "$(events | sort)" "$( (all_nops && all_nops) | sort)"
            assert_equal "$(grep -c 'nop:none at .* does not point at a nop' <<<"$stderr")" 4
            run -0 sdtkit cover $way --probes nop:any -- nops
            assert_contains "$output" "22 sites, 22 sites fired"
        done
    done
    build nops nops.c -DONLY_LONG_NOPS
    record nops
    assert_contains "$stderr" "14 sites: 14 in process"
}

@test "a running program survives attaching to any nop, and detaching" {
    need_x86_64
    need_to_attach
    build nops nops.c
    for way in "" --breakpoints; do
        record_attached "$way --probes nop:any" nops wait
        assert_equal "$(distinct_events)" "$(all_nops)"
    done
}

@test "a program survives another tracer's uprobe on a nop that has become a jump" {
    need_x86_64
    need_bpftrace
    build nops nops.c -DONLY_LONG_NOPS -DWITHOUT_PREFIXES
    sdtkit record -o trace nops wait 3>&- &
    recorder=$!
    wait_until test -s ready
    bpftrace -p "$(cat ready)" -e "usdt:$BIN/nops:nop:any { @hits = count() } interval:ms:100 { exit() }"
    touch stop
    wait $recorder
}

@test "a variable is not read from another of its name" {
    need_x86_64
    build namesake namesake.c "$SUBJECTS/namesake-exported.c" -rdynamic
    strip -o stripped "$BIN/namesake"
    strip -x -o without-statics "$BIN/namesake"
    for program in namesake ./stripped ./without-statics; do
        record $program
        assert_equal "$program $(events)" "$program tank:own(arg1=<unreadable>)
tank:exported(arg1=7)
tank:nearby(arg1=8)"
        assert_contains "$stderr" "arg1 of tank:own cannot be read"
    done
}

counted_events() {
    events | sort -u | count_long_runs | sort
}

@test "a string that comes with its length is cut there, in every way" {
    sdtkit gen --header -o "$BIN/counted.h" "$SUBJECTS/counted.d"
    build counted counted.c
    for way in "" --breakpoints; do
        record $way counted
        assert_equal "$(counted_events)" "$(sort "$SUBJECTS/counted.txt")"
        run -1 grep -r SECRET trace
        assert_readers_agree trace
        run -0 sdtkit cover $way -- counted
        assert_contains "$output" "fired: cache:put(count=3, item=key)"
        assert_lacks "$output" SECRET
    done
    need_to_attach
    record_attached --breakpoints counted wait
    assert_equal "$(counted_events)" "$(sort "$SUBJECTS/counted.txt")"
}

@test "uprobes cut strings at their length too, and sit on long nops" {
    need_x86_64
    need_bpftrace
    printf '6.10\n%s\n' "$(uname -r)" | sort -C -V || skip_for_lack "a kernel with uprobe_multi"
    sdtkit gen --header -o "$BIN/counted.h" "$SUBJECTS/counted.d"
    build counted counted.c
    record_attached "" counted wait
    assert_contains "$stderr" "15 sites: 15 by uprobe"
    assert_equal "$(counted_events)" "$(sort "$SUBJECTS/counted.txt")"
    build nops nops.c -DONLY_LONG_NOPS -DWITHOUT_PREFIXES
    record_attached "" nops wait
    assert_contains "$stderr" "5 sites: 5 by uprobe"
    assert_equal "$(distinct_events)" "$(seq -f 'nop:any(arg1=%g)' 5)"
}

@test "lengths come from --against, from a stripped binary's note, and from a header of tracepoints" {
    sdtkit gen --header -o "$BIN/counted.h" "$SUBJECTS/counted.d"
    for linker in bfd lld mold; do
        build counted counted.c -fuse-ld=$linker -Wl,--gc-sections -s
        record counted
        assert_equal "$(counted_events)" "$(sort "$SUBJECTS/counted.txt")"
    done
    objcopy -R .note.sdtkit "$BIN/counted" bare
    record --against "$SUBJECTS/counted.d" ./bare
    assert_equal "$(counted_events)" "$(sort "$SUBJECTS/counted.txt")"
    sdtkit gen --tracepoints -o "$BIN/counted.h" "$SUBJECTS/counted.d"
    build_with_library counted "$SUBJECTS/counted.c"
    record counted
    assert_equal "$(counted_events)" "$(sort "$SUBJECTS/counted.txt")"
}

@test "a marker's string is cut at its precision" {
    cat >marks.c <<'END'
#include <sdtkit/marker.h>
int main(void)
{
    static char line[] = "keySECRET";
    sdtkit_mark(app, text, "%.*s %.2s %.*s", 3, line, line, -1, "whole");
}
END
    build_with_library marks marks.c
    record marks
    assert_contains "$(events)" "key ke whole"
    run -1 grep -r SECRET trace
}

@test "a provider file with the wrong number of arguments is an error, and the note is used" {
    echo 'provider app { probe tick(int only); };' >old.d
    run -1 --separate-stderr sdtkit record -o trace --against old.d app ticks 1
    assert_contains "$stderr" "has 2 arguments, but old.d:1 declares 1 [argument-count]"
    assert_contains "$(events)" "app:tick(first=0, second=0)"
    record --against old.d --probes app:text app everything
}

@test "threads that outrun a small buffer lose nothing, at under 12 bytes an event" {
    need_x86_64
    record --buffer-size 128K app threads 500000
    assert_equal "$(count app:tick)" 1000000
    assert_ticks_in_order
    [ "$(cat trace/* | wc -c)" -le 12000000 ]
}

@test "each event has its own process and thread" {
    for way in "" --breakpoints; do
        record $way app fork 100 serial 600
        assert_ticks_in_order
        assert_equal "$(sdtkit dump --format=json --event app:tick trace |
            jq -sc '[(map(.pid) | unique | length), (group_by(.tid) | map(length) | group_by(.) | map([.[0], length]))]')" \
            "[2,[[3,600],[100,1],[200,1]]]"
        assert_readers_agree trace
    done
}

@test "the child of a vfork has its own process" {
    for command in app app-short app-static "--breakpoints app"; do
        # shellcheck disable=SC2086
        record $command vfork 10
        assert_equal "$command $(sdtkit dump --format=json --event app:tick trace |
            jq -sc 'group_by(.pid) | map(length) | sort')" "$command [20,40]"
    done
}

@test "more threads than buffers, or no room for any, is slower but loses nothing" {
    need_x86_64
    record app crowd 300
    assert_equal "$(count app:tick)" 3000
    assert_contains "$stderr" "events took the slower way"
    assert_readers_agree trace
    record sh -c 'ulimit -v 100000 && app ticks 100'
    assert_equal "$(count app:tick)" 100
}

@test "times agree with the clock" {
    record sh -c 'date +%s.%N; app; date +%s.%N; sleep 0.3; date +%s.%N; app; date +%s.%N'
    mapfile -t times < <(babeltrace2 --clock-seconds trace | sed 's/^\[\([0-9.]*\)\].*/\1/')
    printf '%s\n' "${lines[0]}" "${times[0]}" "${lines[1]}" "${lines[2]}" "${times[1]}" "${lines[3]}" | sort -c -n
}

@test "follows every kind of exec" {
    for program in app app-static; do
        for how in exec exec-raw exec-fd exec-thread exec-spawn; do
            record $program ticks 1 $how "$BIN/app" ticks 2
            assert_equal "$program $how $(count app:tick)" "$program $how 3"
            assert_lacks "$stderr" warning
        done
    done
    record env -i "$BIN/app" ticks 2
    assert_equal "$(count app:tick)" 2
    record "$(readelf -l "$BIN/app" | sed -n 's/.*interpreter: \(.*\)]/\1/p')" "$BIN/app" plugins 1
    assert_equal "$(count app:constructor) $(count plugin:called)" "1 1"
}

@test "follows an exec that a program makes with its own instruction" {
    need_x86_64
    for flags in -O0 -O2; do
        build own-exec app.c -DOWN_EXEC $flags
        record sh -c "own-exec exec-inline $BIN/app ticks 2; own-exec exec-inline $BIN/app ticks 3"
        assert_equal "$flags $(count app:tick)" "$flags 5"
        assert_lacks "$stderr" warning
    done
}

@test "names a stripped static program that loads a library with probes" {
    echo 'void *dlopen(const char *, int); int main(int n, char **v) { return n > 1 && !dlopen(v[1], 2); }' |
        gcc -static -s -xc -o loader - 2>/dev/null
    ./loader "$BIN/plugins/libplugin.so" || skip_for_lack "dlopen in static programs"
    for way in "" --breakpoints; do
        run -2 --separate-stderr sdtkit record -f -o trace $way ./loader "$BIN/plugins/libplugin.so"
        assert_contains "$stderr" "it is static and stripped, so the libraries that it loaded were not seen"
        record $way ./loader
        assert_lacks "$stderr" "not fully traced"
    done
    strip -o stripped "$BIN/app-static"
    record ./stripped threads 10 exec-thread "$BIN/app" ticks 2
    assert_equal "$(count app:tick)" 22
}

@test "names a program that valgrind or qemu runs" {
    valgrind -q true || skip_for_lack "a working valgrind"
    run -2 --separate-stderr sdtkit record -o trace valgrind -q --tool=none app ticks 1
    assert_contains "$stderr" "the program could not be traced [not-traced]"
    assert_contains "$stderr" "was not fully traced: valgrind runs a copy of its program's code"
    record sh -c "app ticks 1; exec qemu-$(uname -m) $BIN/app ticks 1"
    assert_contains "$stderr" "was not fully traced: qemu runs a copy of its program's code"
}

@test "a program that was seen to have no probes is still followed into execs and plugins" {
    echo '#define APP_TEXT_ENABLED() 0
#define APP_KINDS_ENABLED() 0' >app.h
    printf '#define APP_%s(...) (void)0\n' CONSTRUCTOR TICK HANDLER TEXT KINDS >>app.h
    gcc -I. -pthread -o plain "$SUBJECTS/app.c" -Wl,-rpath,"$BIN/plugins"
    for how in exec exec-raw exec-fd exec-thread exec-spawn; do
        record sh -c "./plain; ./plain plugins 3 $how $BIN/app ticks 2; ./plain $how ./plain $how $BIN/app ticks 5"
        assert_equal "$how $(count plugin:called) $(count app:tick)" "$how 3 7"
        assert_lacks "$stderr" warning
    done
}

@test "a library that gains probes between two runs of a program is seen" {
    echo 'void plugin_call(int n) {}' | gcc -shared -fPIC -xc -o libplugin.so -
    echo 'void plugin_call(int); int main(void) { plugin_call(4); }' | gcc -xc -o main - -L. -lplugin
    record sh -c "export LD_LIBRARY_PATH=:; ./main; ./main; LD_PRELOAD=$BIN/plugins/libplugin.so ./main
        cat $BIN/plugins/libplugin.so >libplugin.so; ./main"
    assert_equal "$(count plugin:loaded) $(count plugin:called)" "2 2"
}

@test "follows plugins found by RUNPATH, with their constructors, as they come and go" {
    for command in app app-short "--breakpoints app"; do
        # shellcheck disable=SC2086
        record $command plugins 200
        assert_equal "$(count plugin:loaded) $(count plugin:called)" "200 200"
        assert_readers_agree trace
    done
}

@test "follows children into new namespaces" {
    unshare -rpfi true || skip_for_lack "permission to make namespaces"
    become_ordinary
    for options in -rpf -ri; do
        run -0 --separate-stderr "${as_user[@]}" sdtkit record -f -o trace unshare $options \
            sh -c 'app threads 50; exec app plugins 1'
        assert_lacks "$(sdtkit dump trace)" " 1/1 "
        assert_equal "$(count app:tick) $(count plugin:called)" "100 1"
        assert_lacks "$stderr" warning
    done
}

@test "32-bit programs take the slower way" {
    need_x86_64
    COMPILER=i686-linux-gnu-gcc build app-32 app.c -static 2>/dev/null
    app-32 || skip_for_lack "a kernel that runs 32-bit code"
    record sh -c 'app-32 everything threads 10'
    assert_contains "$(events)" "app:kinds(tiny=-5, small=65535, big=-1099511627776, pointer=0xabc0, real=2.500000)"
    assert_equal "$(count app:tick) $(count app:text)" "21 1"
}

@test "names the children that it cannot trace, and lets them work" {
    record sh -c "app ticks 1; strace -o calls app ticks 5"
    assert_contains "$stderr" "was not fully traced: a debugger or another tracer has it"
    assert_contains "$(sdtkit report trace 2>&1)" "warning: while recording: "
    assert_contains "$(cat calls)" "exited with 0"
    record sh -c 'app wait 1 >/dev/null 2>&1 3>&- & until [ -e ready ]; do sleep 0.01; done'
    assert_contains "$stderr" "warning: app (process"
    assert_contains "$stderr" "it outlived the command"
    touch stop
    wait_until test -e "done"
}

@test "a set-user-ID child keeps its privileges, and is named" {
    [ "$(id -u)" = 0 ] || skip_for_lack "root"
    become_ordinary
    install -o 65533 -m 4755 "$(command -v id)" whose
    [ "$("${as_user[@]}" ./whose -u)" = 65533 ] || skip_for_lack "a directory that honours set-user-ID"
    for command in ./whose "env ./whose"; do
        # shellcheck disable=SC2086
        run -2 --separate-stderr "${as_user[@]}" sdtkit record -f -o trace $command -u
        assert_equal "$output" 65533
        assert_contains "$stderr" "whose (process"
        assert_contains "$stderr" "[not-traced]"
    done
}

@test "a process that closes its memory is still recorded, and what is missed is named" {
    need_x86_64
    become_ordinary
    run -0 --separate-stderr "${as_user[@]}" sdtkit record -o trace ./app hide threads 1000 plugins 1
    assert_equal "$(count app:tick)" 2000
    assert_lacks "$stderr" "slower way"
    assert_contains "$stderr" "its memory is closed to other processes"
}

@test "warns when there is nothing to record" {
    record --probes 'app:typo' app ticks 1
    assert_contains "$stderr" "warning: no probe matches 'app:typo'"
    assert_readers_agree trace
}

@test "refuses bad options" {
    for options in "" "-o t" "-o t --pid 1 app" "-o t --pid x" "-o t --duration 0 app" \
        "-o t --duration nan app" "-o t --buffer-size 3M app" "-o t --buffer-size 4K app" "-o t --bogus app" "-o - app"; do
        # shellcheck disable=SC2086
        run -2 sdtkit record $options
        assert_contains "$output" "see 'sdtkit record --help'"
    done
    [ ! -e t ]
    [ ! -e - ]
}
