# The declarations that sdtkit carries, on Debian's own programs where those have probes.
# shellcheck disable=SC2016,SC2154

load ../lib/common
load ../lib/trace
load subjects

PYTHON=(/usr/bin/python3 -S -I)

need_debian() {
    need_dpkg
}

# sites NAME STATEMENTS: builds a program with one-byte sites and no note of declarations.
sites() {
    printf '#include <sys/sdt.h>\nint main(int count, char **words) { %s return 0; }\n' "$2" |
        gcc -O2 -xc -o "$1" -
}

# groups SPAN FILTER
groups() {
    sdtkit report --format=json trace | jq -r --arg name "$1" ".spans[] | select(.name == \$name) | .groups | $2"
}

write_python_program() {
    cat >work.py <<'END'
import time
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
def nap():
    time.sleep(0.2)
def numbers():
    yield 1
    raise KeyError
fib(12)
nap()
try:
    list(numbers())
except KeyError:
    pass
END
}

@test "each shipped declaration parses, and is in the table" {
    for file in "$SRCDIR"/src/record/declarations/*.d; do
        sdtkit gen --header -o probes.h "$file"
        grep -qF "\"${file##*/}\"" "$SRCDIR/src/record/declarations/shipped.c"
    done
}

@test "Python's calls are labelled by function, and its lines have only their numbers" {
    need_debian
    write_python_program
    record "${PYTHON[@]}" work.py
    assert_equal "${#stderr_lines[@]}" "$((1 + $(grep -c slow-site <<<"$stderr" || true)))"
    assert_equal "$(groups python:function 'map({(.label): .}) | add |
        "\(.fib.count) \(.nap.count) \(.numbers.count) \(.nap.self >= 2e8)"')" "465 1 2 true"
    assert_equal "$(events --event python:line trace | tail -n 1)" "python:line(line=14)"
    assert_readers_agree trace
    record --probes python:line "${PYTHON[@]}" -c pass
    assert_contains "$(events)" "python:line(file=<string>, function=<module>, line=1)"
}

@test "Ruby's calls are labelled by method, and cmethod__return is off unless it is named" {
    need_debian
    record --probes 'ruby:*' ruby --disable-gems -e \
        'TracePoint.new {}.enable; def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2); fib(10)'
    assert_equal "$(label_count ruby:method fib)" 177
    assert_contains "$stderr" "ruby:cmethod__return can crash Ruby 3.1"
    assert_lacks "$stderr" undeclared-probe
    assert_equal "$(count ruby:cmethod__return)" 0

    sites fake 'STAP_PROBE4(ruby, cmethod__return, *words, *words, *words, count);'
    record --probes '*' --probes ruby:cmethod__return ./fake
    assert_lacks "$stderr" crash
    assert_equal "$(events)" "ruby:cmethod__return(class_name=./fake, method=./fake, file=./fake, line=1)"
}

@test "every probe of Debian's PostgreSQL has a declaration" {
    need_debian
    record "$(find /usr/lib/postgresql -name postgres -type f | sort -V | tail -n 1)" --version
    assert_contains "$(cat trace/metadata)" postgresql:lock__wait__start
    assert_lacks "$(cat trace/metadata)" _arg1
}

@test "a shipped declaration must fit every site, and yields to --against and to the note" {
    sites fits 'STAP_PROBE1(perl, op__entry, *words); STAP_PROBE1(python, gc__done, 7);'
    record ./fits
    assert_equal "$(events)" $'perl:op__entry(op=./fits)\npython:gc__done(collected=7)'
    assert_lacks "$stderr" undeclared-probe

    echo 'provider perl { probe op__entry(const char *mine); };' >perl.d
    record --against perl.d --probes 'perl:*' ./fits
    assert_equal "$(events)" 'perl:op__entry(mine=./fits)'
    sdtkit gen --header -o perl.h perl.d
    printf '#include "perl.h"\nint main(void) { PERL_OP_ENTRY("own"); }\n' | gcc -I. -xc -o noted -
    record ./noted
    assert_equal "$(events)" 'perl:op__entry(mine=own)'

    sites differs 'STAP_PROBE2(perl, loaded__file, 1L, 2); STAP_PROBE1(python, gc__start, count);
        STAP_PROBE1(python, gc__start, count + 1L);'
    record ./differs
    assert_equal "$(events)" 'perl:loaded__file(arg1=1, arg2=2)
python:gc__start(arg1=1)
python:gc__start(arg1=2)'
    assert_equal "$(grep -c undeclared-probe <<<"$stderr")" 1
    assert_contains "$stderr" "sdtkit gen --declarations"
}

@test "--skip wins over --probes, and must match something" {
    sites three 'STAP_PROBE(a, one); STAP_PROBE(a, two); STAP_PROBE(b, three);'
    record --skip 'a:t*' ./three
    assert_equal "$(events | xargs)" "a:one b:three"
    record --probes 'a:*' --skip a:one --skip 'c:*' ./three
    assert_equal "$(events)" a:two
    assert_contains "$stderr" "no probe matches --skip 'c:*'"

    need_debian
    record --skip python:line "${PYTHON[@]}" -c pass
    assert_contains "$stderr" "reliably only while python:line is on [missed-calls]"
}

@test "Python's calls are all there when only they are asked for" {
    need_debian
    write_python_program
    record --probes 'python:function__*' "${PYTHON[@]}" work.py
    assert_equal "$(label_count python:function fib)" 465
    assert_equal "$(count python:line)" 0
    assert_lacks "$stderr" missed-calls
    assert_equal "$(groups python:function '.[] | select(.label == "nap") | .self >= 2e8')" true
    assert_readers_agree trace
}

@test "PostgreSQL's queries are labelled by their text, and its lock waits as in its log" {
    need_debian
    BIN=$BATS_FILE_TMPDIR
    mkdir -p "$BIN/app" "$BIN/plugins"
    become_ordinary
    PATH=$(dirname "$(find /usr/lib/postgresql -name initdb | sort -V | tail -n 1)"):$PATH
    cat >work <<'END'
set -e
export PGHOST=$PWD PGDATABASE=postgres PGUSER=test
pg_ctl -s -w -D data -l log start \
    -o "-h '' -k $PWD -c fsync=off -c log_lock_waits=on -c deadlock_timeout=1 -c autovacuum=off"
trap 'pg_ctl -s -w -D data stop' EXIT
psql -qc 'create table a as select 1 as n' -c 'create table b ()'
cat >hold.sql <<'SQL'
begin;
update a set n = 2;
lock b;
select pg_advisory_xact_lock(7, 8);
\! psql -qc 'update a set n = 3' & psql -qc 'select * from b' & psql -qc 'select pg_advisory_xact_lock_shared(7, 8)' &
\! until [ "$(grep -c 'still waiting' log)" -ge 3 ]; do sleep 0.02; done
commit;
SQL
psql -qf hold.sql | cat >/dev/null
END
    "${as_user[@]}" initdb -N -U test -A trust --no-locale data >/dev/null
    run -0 "${as_user[@]}" timeout 120 sdtkit record -o trace sh work 3>&-
    assert_equal "$(groups postgresql:lock__wait '.[].label' | sort)" \
        "$(sed -n 's/.* acquired \(.*\) after .*/\1/p' log | sort)"
    assert_equal "$(groups postgresql:lock__wait length)" 3
    assert_contains "$(groups postgresql:query '.[].label')" "update a set n = 3"
    assert_readers_agree trace
}
