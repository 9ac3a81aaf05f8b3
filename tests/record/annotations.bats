# What the recorder adds to events: the names of symbols, and stacks.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    sdtkit gen --header -o "$BATS_FILE_TMPDIR/origins.h" "$SUBJECTS/origins.d"
    COMPILER=g++ build origins origins.cc -fomit-frame-pointer
    export PATH=$BATS_FILE_TMPDIR:$PATH BIN=$BATS_FILE_TMPDIR
}

handlers() {
    events --event origins:handle__start trace | sed 's/.*handler=\([^,)]*\).*/\1/' | xargs
}

# stacks EVENT: the functions of each event's stack that are in the subject, up to main.
stacks() {
    sdtkit dump --format=json --event "$1" trace | jq -r '.args | .stack_ // .stack |
        [split(" <- ")[] | capture("^origins:(?<name>.*?)( \\[clone.*|\\.cold)?\\+0x").name] |
        map(select(. != "_start")) | join(" ")'
}

NAMES="on_read on_write on_read table+0x10 zeroed+0xfffff getppid 0x10 0x0"

@test "a pointer to a function or a variable prints as its name, and labels spans" {
    for way in --buffer-size=1M --breakpoints; do
        for mode in child pointers; do
            record "$way" origins "$mode"
            assert_equal "$(handlers)" "$NAMES"
        done
    done
    record sh -c 'origins daemon | cat'
    assert_equal "$(handlers)" "$NAMES"
    assert_readers_agree trace
    sdtkit dump --format=json --event origins:handle__start trace | jq -es '.[0].args |
        (.handler | test("^0x[0-9a-f]+$")) and .handler__symbol == "on_read"'
    sdtkit report --format=json trace | jq -e '.spans[0].groups | map({(.label): .count}) | add |
        .on_read == 2 and .on_write == 1 and .["0x10"] == 1'
    assert_contains "$(sdtkit report --slowest 9 trace)" on_write
    assert_contains "$(sdtkit export trace)" on_write
}

@test "a pointer is named by the library that was loaded at that time" {
    for name in even odd; do
        echo "void $name(void) {}" | gcc -shared -fPIC -xc -o "$name.so" -
    done
    record origins load ./even.so even ./odd.so odd ./even.so even
    assert_equal "$(handlers)" "even odd even"
}

@test "a throw shows its type and its origin" {
    readelf -n "$(g++ -print-file-name=libstdc++.so)" | grep -q stapsdt ||
        skip_for_lack "probes in libstdc++"
    for way in --buffer-size=1M --breakpoints; do
        record "$way" --stack libstdcxx:throw origins throw
        assert_equal "$(events --event libstdcxx:throw trace | sed 's/.*type=\(.*\), stack=.*/\1/')" \
            $'typeinfo for std::runtime_error\ntypeinfo for shop::sold_out'
        assert_equal "$(stacks libstdcxx:throw | uniq -c | xargs)" "2 shop::take(int) shop::order(int) main"
        assert_lacks "$(events --event libstdcxx:catch trace)" stack=
        assert_lacks "$stderr" slow-events
    done
    assert_readers_agree trace
}

@test "a stack has every frame up to a limit, and leaves an argument called stack alone" {
    record --stack 'origins:*' --stack 'other:*' origins descend 3
    assert_equal "$(stacks origins:bottom)" "descend descend descend descend main"
    assert_contains "$(events)" "(stack=mine, stack_=origins:descend+0x"
    assert_contains "$stderr" "no recorded probe matches --stack 'other:*'"
    record --stack origins:bottom origins descend 1000
    assert_equal "$(stacks origins:bottom | wc -w)" 128
    assert_contains "$(events)" "<cut>)"
}

@test "a marker keeps its message beside its stack" {
    printf '#include <sdtkit/marker.h>\nint main(void) { sdtkit_mark(m, n, "%%d of %%p", 1, (void *)0); }\n' >marks.c
    build_with_library marks marks.c
    record --stack m:n marks
    assert_contains "$(events)" "m:n(1 of 0x0, stack=marks:main+0x"
}

@test "a running process has names and stacks too" {
    [ "$(id -u)" = 0 ] || need_to_attach
    origins wait 3>&- &
    subject=$!
    wait_until grep -q libstdc++ "/proc/$subject/maps"
    for stack in --force --stack=origins:handle__start; do
        rm -rf trace
        sdtkit record -o trace "$stack" --pid "$subject" 3>&- &
        recorder=$!
        wait_until has_events
        kill "$recorder" && wait "$recorder"
        assert_equal "$(handlers | tr ' ' '\n' | uniq)" on_read
    done
    assert_equal "$(stacks origins:handle__start | uniq)" main
}
