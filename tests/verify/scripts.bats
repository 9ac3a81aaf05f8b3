#!/usr/bin/env bats
# verify checks the usdt: points of bpftrace scripts.
# shellcheck disable=SC2016
load subjects

setup_file() {
    cd "$BATS_FILE_TMPDIR" && stage root
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp -a "$BATS_FILE_TMPDIR/root" .
}

# assert_script STATUS RULES TEXT
assert_script() {
    printf '%s\n' "$3" >script.bt
    assert_finds "$1" "$2" --root root --script script.bt
}

@test "verify passes just the scripts that bpftrace runs" {
    need_bpftrace
    echo 'int main(int n) { DTRACE_PROBE2(app, two, n, n); DTRACE_PROBE(app, none);
        __asm__(STAP_PROBE_ASM(app, with-hyphen, 4@$1)); }' | with_sdt app
    while read -r script; do
        echo "${script//HIT/print(\"hit\")}" >script.bt
        ours=runs theirs=runs
        sdtkit verify --script script.bt app >log || ours=fails
        bpftrace -q script.bt -c ./app 2>>log | grep -qx hit || theirs=fails
        [ $ours = $theirs ] || fail "$script: we say that it $ours, but it $theirs" "$(cat log)"
        echo $ours >>verdicts
    done <<'END'
usdt:./app:app:two { HIT; print(arg1) }
usdt:./app:app:two { HIT; print(arg2) }
usdt:./app:app:two /arg2 != 7/ { HIT }
U:"./app":two /arg1 > 0 || arg0/ { HIT; /* arg5 */ $arg5 = "arg5 }"; @arg5 = 1 }
usdt:./app:app:t* { HIT; print(arg1) }
usdt:./app:app:two,usdt:./app:app:none { HIT; print(arg0) }
usdt:./app:app:none { HIT } uprobe:./app:main { print(arg2) }
usdt:./app:app:three { HIT }
usdt:./app:other:two { HIT }
usdt:./gone:app:two { HIT }
usdt:./app:app:two:more { HIT }
usdt:./app:app:with-hyphen { HIT }
usdt:./app:app:with__hyphen { HIT }
END
    assert_equal "$(sort verdicts | uniq -c | xargs)" "8 fails 5 runs"
}

@test "script-path, script-probe and script-argument name their place" {
    assert_script 1 script-path 'usdt:/usr/local/bin/app:app:start { }'
    assert_contains "$output" "root/usr/bin/app has the probe"
    assert_script 1 script-probe $'// usdt:/gone:a:b\nBEGIN { }\n  usdt:/usr/bin/app:lib:work { }'
    assert_contains "$output" "script.bt:3:3: error: usdt:/usr/bin/app:lib:work names a probe that its binary does not have [script-probe]"
    assert_script 1 script-argument $'\xef\xbb\xbfusdt:$1:app:start\r\n{\r\n  print(arg10);\r\n}'
    assert_contains "$output" "script.bt:3:9: error: the script reads arg10, but app:start has 1 argument [script-argument]"
    assert_script 0 script-empty 'uprobe:/usr/lib/*.so:work { print(arg3) }'
    assert_contains "$output" "has no usdt: point [script-empty]"
}

@test "programs in PATH, libraries, links, globs and fields pass" {
    assert_script 0 '' 'struct s { int arg7; }
        usdt:app:start, usdt:libwork:lib:work, usdt:/lib/libwork.so.1:work, usdt:/usr/bin/*:app:st*, usdt:*:work
        { print(((struct s *)arg0)->arg7); }'
    assert_contains "$output" "1 tapset, 1 script"
}

@test "an absent probe is excused by --allow-missing, by the script's config or by another binary" {
    assert_script 1 script-probe 'usdt:/usr/bin/app:app:gone { }'
    assert_passes --root root --script script.bt --allow-missing 'app:g*'
    assert_script 0 '' 'config = { missing_probes = "warn" } usdt:/usr/bin/app:app:gone { }'
    sdtkit gen --bpftrace --binary /usr/bin/app --binary /usr/lib/libwork.so.1 -o script.bt "$SUBJECTS/app.d"
    assert_passes --root root --script script.bt
}

@test "a package's own scripts are checked, but not those for other programs or in its documentation" {
    mkdir -p root/usr/share/{app,doc/app}
    echo 'usdt:/usr/bin/python3:python:line { }' >root/usr/share/app/python.bt
    echo 'usdt:/opt/app:app:start { }' >root/usr/share/doc/app/example.bt
    make_deb root sound.deb
    assert_passes sound.deb
    assert_finds 1 script-path sound.deb root/usr/share/app/python.bt
    cp root/usr/share/doc/app/example.bt root/usr/share/app
    make_rpm root broken.rpm
    assert_finds 1 script-path broken.rpm
    assert_contains "$output" "broken.rpm:/usr/share/app/example.bt:1:1:"
}

@test "seeded: comments, strings and spacing between tokens change no verdict" {
    local fillers=(' ' $'\n' $'\r\n\t' ' /* usdt:a:b { arg9 " */ ' $' // } arg9 "\n') token
    RANDOM=17
    for round in {1..30}; do
        number=$((round % 3))
        for token in usdt:/usr/bin/app:app:step ',' usdt:app:app:step / pid '>' 1 / '{' if '(' 1 ')' '{' '$s' = '"} \" arg9"' '}' \
            print '(' "arg$number" ')' '}' END '{' print '(' arg8 ')' '}'; do
            printf %s "$token" "${fillers[RANDOM % ${#fillers[@]}]}"
        done >script.bt
        if ((number < 2)); then
            assert_passes --root root --script script.bt
        else
            assert_finds 1 script-argument --root root --script script.bt
        fi
    done
}
