# Debian's PostgreSQL under pgbench: attached to, and started as its own user.
# shellcheck disable=SC2154

load ../lib/common
load ../lib/postgres
load ../lib/trace
load subjects

setup() {
    [ "$(id -u)" = 0 ] || skip_for_lack "root"
    cluster=$(mktemp -d)
    cd "$cluster" || return
    postgres_create "$cluster"
}

teardown() {
    postgres_stop
    rm -rf "$cluster"
}

# answers QUERY RESULT
answers() {
    [ "$(psql -XAtc "$1")" = "$2" ]
}

has_queries() {
    psql -Xqc 'SELECT' >/dev/null && sdtkit dump trace 2>/dev/null | grep -q query__start
}

inserts() {
    events --event postgresql:query__start trace | grep -c 'query=INSERT INTO pgbench_history'
}

# Prints the first words of the queries that ended, and how many were aborted, unended and unbegun.
query_figures() {
    sdtkit report --format=json trace | jq -c '.spans[] | select(.name == "postgresql:query") |
        [(.groups | map(.label | split(" ")[0]) | sort), .aborted, .unended, .unbegun]'
}

# code_and_semaphores PID
code_and_semaphores() {
    local range start address size
    range=$(awk '$2 == "r-xp" { print $1; exit }' "/proc/$1/maps")
    dd if="/proc/$1/mem" bs=4096 skip=$((0x${range%-*} / 4096)) count=$(((0x${range#*-} - 0x${range%-*}) / 4096)) \
        status=none | cksum
    start=$(head -n 1 "/proc/$1/maps" | cut -d- -f1)
    read -r address size < <(readelf -SW "/proc/$1/exe" | sed -n 's/.* \.probes *PROGBITS *\([0-9a-f]*\) [0-9a-f]* \([0-9a-f]*\).*/\1 \2/p')
    dd if="/proc/$1/mem" iflag=skip_bytes,count_bytes skip=$((0x$start + 0x$address)) count=$((0x$size)) status=none | od -An -tu2
}

@test "attaching to the postmaster records each query of old and new backends, and leaves all as it was" {
    postgres_start
    pgbench -q -i 2>/dev/null
    before=$(code_and_semaphores "$postmaster")
    for way in uprobe breakpoint; do
        options=(--kernel=sched)
        [ $way = uprobe ] || options=(--breakpoints)

        # Four backends are there before sdtkit, and wait for a lock.
        exec {holder}> >(exec psql -Xq 3>&-)
        echo 'BEGIN; LOCK pgbench_accounts;' >&"$holder"
        wait_until answers "SELECT count(*) FROM pg_locks WHERE mode = 'AccessExclusiveLock'" 1
        pgbench -n -c 4 -t 25 >/dev/null 3>&- &
        load=$!
        wait_until answers 'SELECT count(*) FROM pg_locks WHERE NOT granted' 4

        rm -rf trace
        sdtkit record -o trace "${options[@]}" --probes 'postgresql:*' --pid "$postmaster" 2>log 3>&- &
        recorder=$!
        wait_until has_queries
        echo 'COMMIT;' >&"$holder"
        wait $load
        pgbench -n -C -t 10 >/dev/null
        kill -TERM $recorder
        wait $recorder

        assert_contains "$(cat log)" "by $way"
        assert_lacks "$(cat log)" warning
        assert_equal "$(inserts)" 110
        for pid in "$postmaster" $(psql -XAtc "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND application_name <> 'pgbench'"); do
            assert_equal "$(code_and_semaphores "$pid")" "$before"
        done
        exec {holder}>&-
    done
    assert_lacks "$(cat postgres.log)" "terminated by signal"
}

@test "under --user, PostgreSQL's probes are in process and its system calls are recorded" {
    postgres_start sdtkit record -o trace --kernel=syscalls --user nobody --
    pgbench -q -i 2>/dev/null
    pgbench -n -c 4 -t 25 >/dev/null
    postgres_stop
    assert_contains "$(cat postgres.log)" "in process"
    assert_lacks "$(cat postgres.log)" "sdtkit record: warning"
    assert_equal "$(inserts)" 100
    [ "$(count kernel:syscall_entry_recvfrom)" -ge 700 ]
}

# Each -c is a query of its own, and the session is idle during \!.
@test "a query that fails is aborted, so it fires no trigger when its session then idles" {
    postgres_start sdtkit record -o trace --trigger 'postgresql:query > 1s' --ring 64M \
        --probes 'postgresql:query__[sd]*' --user nobody --
    psql -Xq -c 'SELECT 1 / 0' -c '\! sleep 1.4' -c 'BEGIN' -c 'ROLLBACK' \
        -c "SET statement_timeout = '1100ms'" -c 'SELECT pg_sleep(60)' -c 'SELEKT' 2>errors || true
    postgres_stop
    assert_contains "$(cat errors)" "division by zero"
    triggers=$(events --event sdtkit:trigger trace)
    assert_lacks "$triggers" "1 / 0"
    assert_contains "$triggers" "aborted after "
    assert_equal "$(query_figures)" '[["BEGIN","ROLLBACK","SET"],3,0,0]'
}

@test "with statement__status, so is a query that fails without aborting its transaction" {
    postgres_start sdtkit record -o trace --user nobody --
    psql -Xq -c 'BEGIN' -c 'SAVEPOINT a' -c 'SELECT 1 / 0' -c 'SELECT 2' -c 'COMMIT' 2>/dev/null
    postgres_stop
    assert_equal "$(query_figures)" '[["BEGIN","COMMIT","SAVEPOINT"],2,0,0]'
}
