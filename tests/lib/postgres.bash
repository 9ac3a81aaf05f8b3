# A PostgreSQL cluster of one's own, for tests and benchmarks. It listens only on a socket in its
# directory. Uprobes are set on a file, so it runs from a copy of the program that nothing else uses.

# postgres_create DIRECTORY: its parents must let every user through. Points the clients at the cluster,
# and sets $postgres to the server's command and $as_postgres to a prefix for running that.
postgres_create() {
    local programs
    programs=$(dirname "$(find /usr/lib/postgresql -name pgbench | sort -V | tail -n 1)")
    mkdir -p "$1$programs" "$1/usr/share" "$1/socket" "$1/data"
    cp "$programs/postgres" "$1$programs"
    ln -s "$programs/../lib" "$1$programs/../lib"
    ln -s /usr/share/postgresql "$1/usr/share"
    chmod -R a+rX "$1"

    as_postgres=(env)
    if [ "$(id -u)" = 0 ]; then
        as_postgres=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
        chown nobody "$1/socket" "$1/data"
    fi
    export PATH=$programs:$PATH PGHOST=$1/socket PGDATA=$1/data PGUSER=bench PGDATABASE=postgres
    postgres=("$1$programs/postgres" -h '' -k "$PGHOST" -c fsync=off -c autovacuum=off)
    (cd "$1" && "${as_postgres[@]}" initdb -N -U bench -A trust >/dev/null)
}

# postgres_start [PREFIX]...: runs the server in the background, by default under $as_postgres, and
# returns once it answers. Sets $postmaster to its process id. Its messages go to ./postgres.log.
postgres_start() {
    [ $# -gt 0 ] || set -- "${as_postgres[@]}"
    "$@" "${postgres[@]}" 2>postgres.log 3>&- &
    postgres_job=$!
    until pg_isready -q; do
        kill -0 "$postgres_job" || { cat postgres.log >&2 && return 1; }
        sleep 0.05
    done
    postmaster=$(head -n 1 "$PGDATA/postmaster.pid")
}

# Returns the status of what postgres_start ran. Does nothing if no server is running.
postgres_stop() {
    [ -n "${postmaster-}" ] || return 0
    kill -INT "$postmaster"
    postmaster=
    wait "$postgres_job"
}
