# sdtkit cover
# shellcheck disable=SC2016,SC2154

load ../lib/common
load subjects

setup_file() {
    build_subjects
}

@test "passes when every probe fires, and shows each site with its arguments" {
    run -0 sdtkit cover -- app everything
    assert_contains "$output" "fired: app:tick(first=0, second=0) [fired]"
    assert_contains "$output" "fired: app:text(text=guarded)"
    assert_contains "$output" "app:kinds(tiny=-5, small=65535, big=-1099511627776, pointer=0xabc0, real=2.500000)"
    assert_contains "$output" "fired: app:constructor"
    assert_contains "$output" "never fired: app:text [silent-site]"
    assert_contains "${lines[-1]}" "passed: 0 errors, 0 warnings; 6 probes, 5 probes fired"
}

@test "fails for a probe that never fires, unless it may be missing" {
    run -1 sdtkit cover -q -- app ticks 1
    assert_contains "$output" "error: app:kinds never fired at its 1 site [silent-probe]"
    assert_lacks "$output" app:rare
    assert_lacks "$output" "[fired]"
    run -0 sdtkit cover --allow-missing 'app:[kh]*' --allow-missing app:text -- app ticks 1
    run -0 sdtkit cover --probes app:tick -- app ticks 1
    run -1 sdtkit cover --probes app:tick --probes app:typo -- app ticks 1
    assert_contains "$output" "matches 'app:typo'"
}

@test "fails for a declared probe that nothing has, and when there are no probes" {
    run -1 sdtkit cover --against "$SUBJECTS/plugin.d" -- app everything
    assert_contains "$output" "plugin:called is declared, but nothing that ran has a site for it"
    run -0 sdtkit cover --against "$SUBJECTS/plugin.d" -- app everything plugins 1
    run -1 sdtkit cover -- true
    assert_contains "$output" "[no-probes]"
}

@test "fails for a provider file with the wrong number of arguments" {
    sed 's/probe tick(.*/probe tick(int only);/' "$SUBJECTS/app.d" >old.d
    run -1 sdtkit cover --against old.d -- app everything
    assert_contains "$output" "has 2 arguments, but old.d:"
    assert_contains "$output" "5 probes fired"
}

@test "a hyphen in a site's name matches __ in its declaration" {
    need_x86_64
    echo 'provider app { probe gc__start(); };' >hyphen.d
    printf '#include <sys/sdt.h>\nint main(void) { __asm__(STAP_PROBE_ASM(app, gc-start, )); }\n' >hyphen.c
    gcc -o hyphen hyphen.c
    run -0 sdtkit cover --against hyphen.d -- ./hyphen
    assert_contains "${lines[-1]}" "1 probe, 1 probe fired"
}

@test "fails when the command does, and cannot judge one that does not run" {
    run -1 sdtkit cover -- app everything exit 3
    assert_contains "$output" "app exited with status 3 [command-failed]"
    run -1 sdtkit cover -- app everything die 9
    assert_contains "$output" "killed by signal 9"
    run -2 sdtkit cover -- no-such-program
    assert_contains "$output" "no-such-program: error: cannot run it: No such file"
    echo 'provider {' >bad.d
    run -2 sdtkit cover --against bad.d -- touch ran
    [ ! -e ran ]
    run -2 sdtkit cover
}

@test "adds up what the processes of a make run fire, as an ordinary user" {
    become_ordinary
    printf 'check: a b\na:\n\tenv -i ./app everything\nb:\n\t./app-static exec ./app plugins 1\n' >Makefile
    run -0 "${as_user[@]}" sdtkit cover -- make -j2 check
    assert_contains "$output" "fired: plugin:called(value=0)"
    assert_contains "$output" "app-static: note: 0x"
}

@test "fails if a process was not watched, unless provider files say what must fire" {
    run -1 sdtkit cover -- sh -c 'app everything; strace -o calls app-short ticks 1'
    assert_contains "$output" "another tracer has it [untraced-process]"
    assert_contains "$output" "1 process or file was not watched, so a silent probe may have been missed [incomplete]"
    run -0 sdtkit cover --against "$SUBJECTS/app.d" -- sh -c 'app everything; strace -o calls true'
    assert_contains "$output" "[untraced-process]"
}

@test "a daemon that was watched to the command's end fails nothing" {
    run -0 sdtkit cover -- sh -c 'app everything wait 1 >/dev/null 2>&1 3>&- &
        until [ -e ready ]; do sleep 0.01; done'
    assert_contains "$output" "it outlived the command"
}

@test "a child that is killed while it waits for sdtkit fails nothing" {
    build killer killer.c
    for way in -q --breakpoints; do
        run -0 sdtkit cover $way -- sh -c 'killer 700 app wait 1; app everything'
        assert_lacks "$output" unwatched-site
    done
}

@test "a child whose memory is closed is not taken for one that was killed" {
    need_x86_64
    become_ordinary
    run -1 "${as_user[@]}" sdtkit cover -- app everything hide exec true
    assert_contains "$output" "its parent's memory is closed to other processes"
}

@test "takes in what a cover inside it saw" {
    need_x86_64
    run -0 sdtkit cover --strict -- sh -c "cp $BIN/app gone; sdtkit cover ./gone everything >/dev/null; rm gone"
    assert_contains "$output" "fired: app:text(text=guarded)"
    run -0 sdtkit cover --strict -- sdtkit cover -q sdtkit cover -q app everything
    run -1 sdtkit cover -- sh -c 'sdtkit cover --probes app:tick app ticks 1'
    assert_contains "${lines[-1]}" "6 probes, 1 probe fired"
    run -1 sdtkit cover -- sh -c 'app everything; sdtkit cover strace -o calls true; true'
    assert_contains "${lines[-3]}" "[incomplete]"
    run -1 sdtkit cover -- sh -c 'app everything; sdtkit cover sh -c "kill -9 \$PPID"; true'
    assert_contains "$output" "it did not say what it had seen"
}

@test "sees through a libtool wrapper" {
    libtool --tag=CC --mode=compile gcc -I"$BIN" -c "$SUBJECTS/plugin.c" -o plugin.lo
    libtool --tag=CC --mode=link gcc plugin.lo -o libplugin.la -rpath /nowhere
    echo 'void plugin_call(int); int main(void) { plugin_call(4); return 0; }' >main.c
    libtool --tag=CC --mode=link gcc main.c libplugin.la -o main
    assert_contains "$(head -n 1 main)" '#!'
    run -0 sdtkit cover -- ./main
    assert_contains "$output" "plugin:called(value=4)"
}

@test "a rebuilt program is read again" {
    run -0 sdtkit cover -- sh -c "cp $BIN/app one; ./one everything; cat $BIN/app-short >one; ./one everything"
    assert_equal "$(grep -c 'fired: app:constructor' <<<"$output")" 2
}

# one/ and two/ have a library and a program each, with one probe that fires if there is an argument.
build_twins() {
    for name in one two; do
        printf '#include <sys/sdt.h>\nvoid call(int n) { if (n) DTRACE_PROBE(swap, %s); }\n' $name >$name.c
        mkdir $name
        gcc -shared -fPIC -o $name/libswap.so $name.c
        echo "void call(int); int main(int n, char **v) { call(n - 1); }" >main.c
        gcc -o $name/whole main.c $name.c
    done
    gcc -o user main.c -Lone -lswap
}

@test "a program or library that is replaced is read again, though its size and time are the same" {
    build_twins
    touch -d @1000000000 one/* two/*
    export LD_LIBRARY_PATH=.
    for program in ./whole ./user; do
        run -1 sdtkit cover -- sh -c "cp -p one/* .; $program 1; $program; cp -p two/* .; $program"
        assert_contains "$output" "swap:two never fired"
    done
    run -1 sdtkit cover -- sh -c './user 1; ./user; LD_LIBRARY_PATH=one ./user'
    assert_contains "$output" "swap:one never fired"
    run -0 sdtkit cover -- sh -c 'for i in $(seq 20); do ./user 1 & done; LD_LIBRARY_PATH=one ./user 1; wait'
    assert_contains "$output" "2 probes, 2 probes fired"
}

@test "a library is not taken for the one that gets its name while the program starts" {
    build_twins
    mkfifo pause
    LD_LIBRARY_PATH=./link run -1 sdtkit cover -- sh -c 'ln -s one link; ./user 1; ./user; ln -sfn two link
        LD_PRELOAD="link/libswap.so ./pause" ./user & { ln -sfn one link; echo; } >pause; wait'
    assert_contains "$output" "swap:two never fired"
}

@test "a program that can run no other code is left alone, once it is known to have no probes" {
    need_x86_64
    unset "${!LD_@}"
    run -0 sdtkit cover -q sh -c 'cat /proc/self/maps >first; cat /proc/self/maps >second; app everything'
    assert_contains "$(cat first)" /SYSV
    assert_lacks "$(cat second)" /SYSV
    # Its environment can add a library.
    run -1 sdtkit cover sh -c "cat /dev/null; cat /dev/null; LD_PRELOAD=$BIN/plugins/libplugin.so cat /dev/null"
    assert_contains "$output" "fired: plugin:loaded"
}

@test "a program that needs only the C library is followed if it can start or load another" {
    for call in 'system(v[1])' 'pclose(popen(v[1], "w"))' 'execlp("sh", "sh", "-c", v[1], NULL)' '!dlopen(v[2], 2)'; do
        echo "int main(int n, char **v) { return n > 1 && $call; }" |
            gcc -include stdio.h -include stdlib.h -include unistd.h -include dlfcn.h -xc -o starter -
        run -1 sdtkit cover sh -c "./starter; ./starter; ./starter 'app plugins 1' $BIN/plugins/libplugin.so"
        assert_contains "$output" "fired: plugin:loaded"
    done
}

@test "an exec of such a program with a bad environment fails as it does alone" {
    echo 'int main(void) { char *v[] = {"cat", 0}, *bad[] = {(char *)0x10000, 0};
        return execve("/bin/cat", v, bad) + execve("/bin/cat", v, (char **)0x10000) + 2; }' |
        gcc -include unistd.h -xc -o starter -
    run -0 sdtkit cover -q sh -c '/bin/cat /dev/null; ./starter && app everything'
}

@test "a site is disarmed once seen" {
    for way in "" --breakpoints; do
        # With a breakpoint still there, the ticks would take an hour.
        run -0 timeout 60 sdtkit cover -q $way --probes app:tick -- app ticks 500000000
        run -0 sdtkit cover -q $way --probes app:kinds -- app enabled everything enabled
        assert_equal "${lines[0]} ${lines[1]}" "enabled 01 enabled 00"
    done
}

@test "programs built with sanitizers pass, and still find their own faults" {
    for sanitizer in address,undefined thread; do
        build sanitized app.c -fsanitize=$sanitizer -DSDTKIT_USE_SYS_SDT_H
        sanitized threads 1 || skip_for_lack "a kernel on which -fsanitize=$sanitizer works"
        run -0 sdtkit cover -- sanitized everything threads 100
    done
    build sanitized app.c -fsanitize=address
    for way in "" --breakpoints; do
        run -0 sdtkit cover $way -- sanitized everything threads 100
        run -1 sdtkit cover $way -- sanitized everything leak 99
        assert_contains "$output" "LeakSanitizer: detected memory leaks"
    done
}

@test "probes of system libraries count only when asked for" {
    COMPILER=g++ build throws throws.cc
    readelf -n "$(g++ -print-file-name=libstdc++.so.6)" | grep -q 'Name: rethrow' ||
        skip_for_lack "probes in libstdc++"
    run -0 sdtkit cover --allow-missing 'app:[kc]*' -- throws
    assert_lacks "$output" libstdcxx
    run -1 sdtkit cover --probes 'libstdcxx:*' -- throws
    assert_contains "$output" "fired: libstdcxx:throw("
    assert_contains "$output" "libstdcxx:rethrow never fired"
}

@test "a system interpreter counts only if it is all that has probes" {
    readelf -n /usr/bin/python3 | grep -q 'Name: gc__start' || skip_for_lack "probes in Python"
    run -0 sdtkit cover -- /usr/bin/python3 -c 'import os; os.system("app everything")'
    assert_lacks "$output" python:
    run sdtkit cover -- /usr/bin/python3 -c pass
    assert_contains "$output" "fired: python:function__entry("
}

@test "has verify's report formats, without the command's output in them" {
    run -1 --separate-stderr sdtkit cover --format=json --report junit:r.xml --report sarif:r.sarif -- \
        app ticks 1 enabled
    assert_equal "$stderr" "enabled 11"
    assert_equal "$(jq -r '[.findings[] | select(.severity == "error") | .probe] | sort | join(" ")' <<<"$output")" \
        "app:handler app:kinds app:text"
    assert_equal "$(xmllint --xpath 'count(//testcase/failure)' r.xml)" 3
    assert_equal "$(jq '[.runs[0].results[] | select(.level == "error")] | length' r.sarif)" 3
}
