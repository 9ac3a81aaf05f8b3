#!/usr/bin/env bats
# heapsort as a program, and as gdb and bpftrace see it.

load ../lib/common
load ../lib/heapsort

setup_file() {
    install_heapsort "$BATS_FILE_TMPDIR/usr"
    export HEAPSORT=$BATS_FILE_TMPDIR/usr/bin/heapsort
}

# The scripts name /usr/bin/heapsort. This aims one at the copy that only this file runs.
our_script() {
    sed "s|/usr/bin/heapsort|$HEAPSORT|" "$SRCDIR/analysis-scripts/$1" >"$1"
}

@test "sorts as sort -n does, at every small size and a large one" {
    for count in {0..17} 1022 1023 1024 50000; do
        awk -v count="$count" 'BEGIN { srand(count)
            for (i = 0; i < count; i++) printf "%d\n", (rand() - 0.5) * (i % 2 ? 4e9 : 9) }' |
            sed 's/^-0$/0/' >input
        "$HEAPSORT" <input >output
        sort -n input | cmp - output
    done
}

@test "takes any white space, CRLF, a byte order mark, signs and the extremes" {
    run -0 "$HEAPSORT" < <(printf '\xef\xbb\xbf +7\t2147483647\r\n\r\n\v-2147483648\f007 -0')
    assert_equal "$output" "$(printf '%s\n' -2147483648 0 7 7 2147483647)"
}

@test "a word is an error that names its line, and nothing is printed" {
    for word in three 3x - 1.5 1-2 $'\xc2\xa0'; do
        run -1 "$HEAPSORT" < <(printf '1 2\r\n\n4 %s\n5\n' "$word")
        assert_equal "$output" "heapsort: line 3: not an integer"
    done
}

@test "a number out of range is an error that names its line" {
    for number in 2147483648 -2147483649 99999999999999999999999; do
        run -1 "$HEAPSORT" < <(printf '1\n%s\n' "$number")
        assert_contains "$output" "line 2: number out of range"
    done
}

@test "a failed read or write is an error" {
    run -1 bash -c "echo 1 | '$HEAPSORT' >/dev/full"
    assert_contains "$output" "cannot write the output: No space left"
    run -1 "$HEAPSORT" <.
    assert_contains "$output" "cannot read the input"
}

@test "it installs the program and its tapset, and nothing else" {
    cd "$BATS_FILE_TMPDIR/usr"
    assert_equal "$(find bin share -type f)" $'bin/heapsort\nshare/systemtap/tapset/heapsort.stp'
}

@test "the committed generated files are current (make update-heapsort)" {
    cd "$SRCDIR"
    cmp m4/sdtkit.m4 heapsort/m4/sdtkit.m4
    cmp m4/sdtkit.sh heapsort/sdtkit.sh
    sdtkit gen --header --travel heapsort/probes.d | diff - heapsort/probes.h
    sdtkit gen --tapset --travel heapsort/probes.d | diff - heapsort/probes.stp.in
    sdtkit gen --tapset --binary /usr/bin/heapsort heapsort/probes.d | diff - tapset/heapsort.stp
}

@test "gdb sees all nine probes, with their values" {
    echo 3 2 1 >input
    while read -r event; do
        name=${event%%(*} format=${event//=[0-9]/=%d}
        values=$(grep -o %d <<<"$format" | awk '{ printf ", $_probe_arg%d", NR - 1 }')
        printf '%s\n' "break -probe-stap heapsort:$name" commands silent \
            "printf \"event $format\\n\"$values" continue end
    done <<<"$HEAPSORT_EVENTS" >script
    run -0 gdb -q -nx -batch -x script -ex 'run <input >sorted' "$HEAPSORT"
    assert_equal "$(sed -n 's/^event //p' <<<"$output")" "$HEAPSORT_EVENTS"
}

@test "heap_tap_all.bt prints all nine probes, with their values" {
    need_bpftrace
    our_script heap_tap_all.bt
    # Each CPU has a buffer of its own, so only one CPU keeps the order.
    cpu=$(taskset -cp $$ | grep -o '[0-9]*$')
    echo 3 2 1 | taskset -c "$cpu" bpftrace -q -o events heap_tap_all.bt -c "$HEAPSORT"
    assert_equal "$(grep . events)" "$HEAPSORT_EVENTS"
}

@test "heap_time_phases.bt times each phase of concurrent runs" {
    need_bpftrace
    our_script heap_time_phases.bt
    # The two short runs start and end while the long one waits for its input.
    cat >runs <<END
{ sleep 2; echo 1; } | $HEAPSORT &
sleep 0.5; $HEAPSORT <<<'2 1'; $HEAPSORT <<<'3 1'; wait
END
    # With -c, bpftrace would watch only that process.
    mkfifo report
    bpftrace -q -f json -e "$(cat heap_time_phases.bt) interval:ms:100 { printf(\"attached\"); }" >report 3>&- &
    exec 5<report
    read -r _ <&5
    bash runs
    kill -INT $!
    jq -s 'map(select(.type != "printf") | .data) | add' <&5 >figures
    cat figures
    jq -e '."@count" == { input: 3, heap_build: 3, output: 3 }' figures
    jq -e '[."@us"[] | map(.count) | add] == [3, 3, 3]' figures
    jq -e '."@max_us".input > 1e6 and ."@min_us".input < 1e6 and ."@max_us".output < 1e6' figures
    jq -e '."@mean_us".input > ."@min_us".input and ."@mean_us".input < ."@max_us".input' figures
}
