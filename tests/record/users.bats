# Root records a command that runs as another user.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    build_subjects
    build impostor impostor.c -I"$SRCDIR/src"
    build truncating.so truncating.c -shared -fPIC
}

setup() {
    [ "$(id -u)" = 0 ] || skip_for_lack "root"
    become_ordinary
    PATH=$PATH:/usr/sbin:/sbin
}

@test "--user runs the command with that user's ids, groups and variables, and no capabilities" {
    identity='id; grep -E "^(Uid|Gid|Cap(Prm|Eff|Amb))" /proc/self/status; echo $HOME $USER $LOGNAME'
    for user in nobody "$(id -u nobody)"; do
        record --user "$user" sh -c "$identity"
        assert_equal "$output" "$(runuser -u nobody -- sh -c "$identity")"
    done
}

@test "--user has probes in process, and the kernel's events" {
    need_x86_64
    need_bpftrace
    record --kernel=syscalls --user nobody sh -c './app ticks 5 fork 2 plugins 1; ./app hide ticks 3'
    assert_equal "$(count app:tick) $(count plugin:called)" "14 1"
    assert_lacks "$stderr" "by breakpoint"
    assert_lacks "$stderr" warning
    [ "$(count kernel:syscall_entry_wait4)" -gt 0 ]
}

@test "runuser, su and setpriv as the command are as fast as --user" {
    need_x86_64
    for prefix in 'runuser -u nobody -- sh' 'su -s /bin/sh nobody' "${as_user[*]} sh" 'setpriv sh'; do
        # shellcheck disable=SC2086
        record $prefix -c './app ticks 5'
        assert_equal "$(count app:tick)" 5
        assert_lacks "$stderr" "by breakpoint"
    done
}

@test "a later change of user shares no memory with root, and sdtkit says at once what to type" {
    need_x86_64
    sdtkit record -o trace sh -c '"$@"; true' sh "${as_user[@]}" ./app wait 1 2>log 3>&- &
    wait_until test -e ready
    assert_contains "$(cat log)" "runs as user nobody, so its probes need breakpoints"
    assert_contains "$(cat log)" "--user nobody -- ./app wait 1"
    assert_lacks "$(cat "/proc/$(sed -n 's/.*(process \([0-9]*\)).*/\1/p' log)/maps")" SYSV
    touch stop
    wait $!
    assert_equal "$(count app:kinds)" 1
}

@test "no warning of kept buffers is given for root, or with --user or --breakpoints" {
    for command in ./app '--user nobody ./app' "--breakpoints ./app become $(id -u nobody)"; do
        # shellcheck disable=SC2086
        sdtkit record -f -o trace $command wait 1 2>log 3>&- &
        wait_until test -e ready
        # Time for a few looks.
        sleep 0.3
        touch stop
        wait $!
        assert_lacks "$(cat log)" "became user"
        rm ready stop ./done
    done
}

@test "a file that is truncated while sdtkit reads it is named, and the recording goes on" {
    cp "$BIN/truncating.so" .
    # A size that no other file has.
    truncate -s 1234567 plugins/libplugin.so
    TRUNCATED=$PWD/plugins/libplugin.so LD_PRELOAD=$PWD/truncating.so \
        ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0 \
        record --user nobody sh -c './app ticks 2 plugins 1; ./app ticks 5'
    assert_contains "$stderr" "libplugin.so: warning: it was truncated while sdtkit read it"
    assert_equal "$(count app:tick)" 7
}

@test "the user cannot read the trace, signal the recorder, or write the agent's code" {
    need_x86_64
    record --user nobody sh -c 'cat trace/metadata; kill -0 $PPID; head -c 1 /proc/$PPID/mem
        awk -v pid=$PPID "\$5 == pid { print \$3 % 1000, \$8 }" /proc/sysvipc/shm | sort'
    assert_equal "$(grep -c -e 'Permission denied' -e 'not permitted' <<<"$stderr")" 3
    assert_equal "$output" "600 $(id -u nobody)"$'\n'"600 $(id -u nobody)"$'\n'"750 0"
}

@test "a set-user-ID or set-group-ID child is recorded, but never in the user's memory" {
    cp app app-user && chmod u+s app-user
    cp app app-group && chmod g+s app-group
    cp "$(command -v id)" other-id && chmod u+s other-id
    [ "$("${as_user[@]}" ./other-id -u)" = 0 ] || skip_for_lack "set-user-ID programs in its temporary directory"
    for program in app-user app-group; do
        rm -f ready stop
        sdtkit record -f -o trace --user nobody sh -c "./$program wait 1 & echo \$! >pid; wait" 2>log 3>&- &
        wait_until test -e ready -a -s pid
        assert_lacks "$(cat "/proc/$(cat pid)/maps")" SYSV
        touch stop
        wait $!
        assert_equal "$(count app:kinds)" 1
        rm pid
    done
}

@test "a request in the name of root's process is not taken for that process's" {
    need_x86_64
    cp "$BIN/impostor" .
    ./app wait 1 3>&- &
    wait_until test -e ready
    record --user nobody ./impostor $!
    assert_equal "$(count app:handler)" 3
    assert_equal "$(sdtkit dump --pid $! trace)" ""
    assert_lacks "$stderr" "process $!"
}

@test "--user is refused for an unknown user, without root, and without a command" {
    run -2 sdtkit record -o trace --user no-such-user true
    assert_contains "$output" "there is no user 'no-such-user'"
    run -2 "${as_user[@]}" sdtkit record -o trace --user root true
    assert_contains "$output" "only root can run a command as 'root'"
    run -2 sdtkit record -o trace --user nobody --pid $$
    assert_contains "$output" "--user needs a command"
    [ ! -e trace ]
    chmod 700 app
    run -126 sdtkit record -o trace --user nobody ./app
    run -0 "${as_user[@]}" sdtkit record -o own --user nobody true
}
