# Debian's own programs, doing real work alone and recorded.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    need_dpkg || return 0
    build_subjects
    POSTGRES=$(dirname "$(find /usr/lib/postgresql -name pgbench | sort -V | tail -n 1)")
    export POSTGRES
}

# assert_in_process SITES COMMAND...: it has at least so many sites, and none needs a breakpoint.
assert_in_process() {
    local sites fast
    record "${@:2}"
    read -r sites fast < <(sed -n 's/.*; \([0-9]*\) sites: \([0-9]*\) in process.*/\1 \2/p' <<<"$stderr")
    ((sites >= $1 && fast == sites)) || fail "$stderr"
}

@test "the sites of gcc, PostgreSQL, Python, Ruby and PHP are all recorded in process" {
    need_x86_64
    # Where a jump can land depends on where things are loaded, which changes with each run.
    for _ in 1 2 3 4 5; do
        assert_in_process 6 gcc -c -xc /dev/null
        assert_in_process 50 "$POSTGRES/postgres" --version
        assert_in_process 8 /usr/bin/python3 -c pass
        assert_in_process 20 ruby --disable-gems -e nil
        assert_in_process 10 php -n -r ';'
    done
}

@test "Ruby and PHP compute the same, and each call is recorded" {
    echo 'provider ruby { probe method__entry(const char *class_name, const char *method, const char *file, int line); };' >ruby.d
    record --against ruby.d --probes 'ruby:*' ruby --disable-gems -e \
        'TracePoint.new {}.enable; def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2); begin; raise "x"; rescue; p fib(15); end'
    assert_equal "$output $(events --event ruby:method__entry trace | grep -c 'class_name=Object, method=fib, file=-e, line=1')" "610 1973"
    assert_readers_agree trace
    USE_ZEND_DTRACE=1 record php -n -r \
        'function fib($n) { return $n < 2 ? $n : fib($n - 1) + fib($n - 2); } try { throw new Error; } catch (Error) { echo fib(15); }'
    assert_equal "$output $(count php:function__entry) $(count php:exception__caught)" "610 1973 1"
    assert_readers_agree trace
}

@test "Python's own tests give the same results" {
    suite=(/usr/bin/python3 -m unittest -v test.test_{gc,generators,exceptions,thread,threadsignals,fork1,fcntl,mmap,resource,select,epoll,popen}
        test.test_posix.TestPosixSpawn test.test_signal.{PosixTests,PendingSignalsTests,RaiseSignalTest})
    results() { grep -E ' \.\.\. |^(OK|FAILED)' | sed 's/0x[0-9a-f]*//g'; }
    # Both under timeout, which resets an inherited ignored SIGINT.
    alone=$(timeout 600 "${suite[@]}" 2>&1 | results)
    [ "$(grep -c 'ok$' <<<"$alone")" -gt 300 ]
    run timeout 600 sdtkit record -o trace "${suite[@]}"
    assert_equal "$(results <<<"$output")" "$alone"
    assert_contains "${lines[-1]}" " 0 lost"
    assert_lacks "$output" "[untraced-process]"
    [ "$(count python:line)" -gt 1000000 ]
    babeltrace2 -o dummy trace
}

@test "Python's counts and values are what bpftrace sees" {
    need_bpftrace
    python=$PWD/python
    cp /usr/bin/python3 "$python"
    echo 'provider python { probe line(const char *file, const char *function, int line); };' >python.d
    printf 'def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\nfib(12)\n' >fib.py
    export PYTHONHASHSEED=0 PYTHONHOME=/usr
    record --against python.d --probes python:line "$python" -S fib.py
    bpftrace -q -c "$python -S fib.py" -e "usdt:$python:python:line { @[str(arg1), arg2] = count(); }" >theirs
    assert_equal "$(sdtkit dump --format=json trace | jq -r '"@[\(.args.function), \(.args.line)]:"' | sort | uniq -c |
        sed 's/^ *\([0-9]*\) \(.*\)/\2 \1/' | sort)" "$(grep '^@' theirs | sort)"
    assert_contains "$(cat theirs)" "@[fib, 2]: 465"
}

@test "pgbench against PostgreSQL ends with the same data, and each query is recorded" {
    become_ordinary
    echo 'provider postgresql { probe query__start(const char *query); };' >postgresql.d
    cat >work <<'END'
set -e
export PGHOST=127.0.0.1 PGPORT=$1 PGDATABASE=postgres PGUSER=bench PATH=$POSTGRES:$PATH
pg_ctl -s -w -D data -l log -o "-h 127.0.0.1 -p $1 -k '' -c fsync=off" start
trap 'pg_ctl -s -w -D data stop' EXIT
pgbench -q -i 2>/dev/null
pgbench -c 4 -j 2 -t 100 --random-seed=7 2>&1 | grep 'actually processed'
psql -Atc 'select sum(abalance), (select count(*) from pgbench_history) from pgbench_accounts'
END
    port=$(/usr/bin/python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    "${as_user[@]}" "$POSTGRES/initdb" -N -U bench -A trust data >/dev/null
    alone=$("${as_user[@]}" sh work "$port" 3>&-)
    assert_contains "$alone" 400/400
    run -0 --separate-stderr "${as_user[@]}" sdtkit record -o trace --against postgresql.d sh work "$port" 3>&-
    assert_equal "$output" "$alone"
    assert_equal "$(events --event postgresql:query__start trace | grep -c 'query=INSERT INTO pgbench_history')" 400
    assert_equal "$(count postgresql:query__start)" "$(count postgresql:query__done)"
    assert_lacks "$(cat log)" "terminated by signal"
    babeltrace2 -o dummy trace
}

@test "a Go program is not under ptrace, and what its goroutines start is recorded" {
    need_x86_64
    GOCACHE=$PWD/cache CGO_ENABLED=0 go build -ldflags=-s -o spawner "$SUBJECTS/spawner.go"
    record ./spawner 40 "$BIN/app" ticks 2
    assert_equal "$output" $'permission denied\nTracerPid:\t0'
    assert_equal "$(count app:tick)" 82
    assert_lacks "$stderr" warning

    # The agent can do without faccessat, but not without sigaltstack.
    FORBID=269 record ./spawner 0 "$BIN/app" ticks 2
    assert_equal "$(count app:tick)" 2
    FORBID=131 record sh -c "app ticks 1; ./spawner 0 $BIN/app ticks 2"
    assert_contains "$stderr" "its seccomp filter forbids"
}

@test "a Free Pascal program is not under ptrace, and what it starts is recorded" {
    need_x86_64
    for linkage in -dSTATIC -dTHREADS; do
        fpc -v0 -B -FE. $linkage "$SUBJECTS/starter.pas"
        record ./starter "$BIN/app" ticks 2
        assert_equal "$linkage $output $(count app:tick)" "$linkage "$'13\nTracerPid:\t0 4'
        assert_lacks "$stderr" warning
    done
}

@test "two commands name PostgreSQL's slowest query and its lock, as the server's log does" {
    become_ordinary
    cat >server <<'END'
set -e
export PGHOST=$PWD PGDATABASE=postgres PGUSER=bench PATH=$POSTGRES:$PATH
pg_ctl -s -w -D data -l log start
trap 'pg_ctl -s -w -D data stop' EXIT
eval "$1"
END
    # A session holds a table until the server has logged a wait for it, which it does after a second.
    cat >work <<'END'
psql -q -c begin -c 'lock pgbench_tellers' \
    -c '\! touch locked; timeout 60 sh -c "until grep -q still.waiting log; do sleep 0.05; done"' -c commit &
timeout 60 sh -c 'until [ -e locked ]; do sleep 0.05; done'
pgbench -n -c 4 -t 50 >/dev/null
END
    "${as_user[@]}" "$POSTGRES/initdb" -N -U bench -A trust data >/dev/null
    printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$PWD'" 'fsync = off' \
        'log_lock_waits = on' 'log_min_duration_statement = 500' "log_line_prefix = '%p '" >>data/postgresql.conf
    "${as_user[@]}" sh server 'pgbench -q -i 2>/dev/null' 3>&-
    rm log
    run -0 "${as_user[@]}" sdtkit record -- sh server 'sh work' 3>&-
    run -0 sdtkit report
    [ "$(wc -l <<<"$output")" -le 100 ]
    answer=$(head -n 10 <<<"$output")
    echo "$answer" && cat log

    read -r pid duration < <(sdtkit report --format=json |
        jq -r '.spans[] | select(.name == "postgresql:query").slowest[0] | "\(.pid) \(.duration / 1e6 | floor)"')
    read -r logged statement < <(sed -n "s/^$pid LOG:  duration: \([0-9]*\).*  statement:/\1/p" log | sort -nr)
    lock=$(sed -n "s/^$pid LOG:  process $pid acquired \(.* on relation [0-9]* of database [0-9]*\) after .*/\1/p" log)
    assert_contains "$statement $lock" 'UPDATE pgbench_tellers SET'
    assert_contains "$lock" 'RowExclusiveLock on relation'
    [[ $answer == *$'\nSLOWEST postgresql:query\n'*" in postgres $pid/$pid"$'\n'"    began query=$statement"$'\n    spent '*" in postgresql:lock__wait $lock" ]]
    # The clients that waited together differ only in when they next had a CPU.
    longest=$(sed -n 's/.* LOG:  duration: \([0-9]*\).*/\1/p' log | sort -n | tail -n 1)
    ((duration <= logged + 10 && 5 * duration >= 4 * longest))
}

@test "two commands name a Python program's slowest function" {
    cat >work.py <<'END'
import time
def parse(n):
    return str(n)
def fetch():
    time.sleep(0.25)
def handle(n):
    for i in range(100):
        parse(i)
    fetch()
def main():
    for n in range(4):
        handle(n)
main()
END
    run -0 sdtkit record -- /usr/bin/python3 -S -I work.py
    run -0 sdtkit report
    assert_contains "${lines[5]}" 'python:function BY function, most self time first'
    [[ ${lines[6]} =~ ^\ +4\ .*\ fetch$ ]] || fail "$output"
    assert_contains "$(sdtkit export --format=folded)" \
        'python3;python:function <module>;python:function main;python:function handle;python:function fetch '
}
