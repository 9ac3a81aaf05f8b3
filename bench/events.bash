# For benchmarks that time events beside LTTng-UST. Load it after lib.bash.

subjects=$SRCDIR/bench/recording-subjects
events=${EVENTS:-5000000}

gcc -O2 -pthread -I"$subjects" -DWITH_LTTNG -D_LGPL_SOURCE -o loop-lttng "$subjects/loop.c" -llttng-ust -llttng-ust-common

# expect WHO COUNT EXPECTED
expect() {
    [ "$2" = "$3" ] || { echo "$1 wrote $2 events, not $3" >&2 && exit 1; }
}

# with_sdtkit THREADS [PROGRAM [EVENTS-OF-A-STEP]]: prints nanoseconds.
with_sdtkit() {
    sdtkit record -f -o trace "${2:-./loop}" "$1" "$events" 2>/dev/null
    expect sdtkit "$(sdtkit report --format=json trace | jq .count)" $(($1 * events * ${3:-1}))
}

# with_lttng THREADS [PROGRAM EVENT]: prints nanoseconds.
# LTTng gets a /run and a /dev/shm of its own, so that it meets no other daemon or program.
with_lttng() {
    rm -rf lttng-trace
    # shellcheck disable=SC2016
    LTTNG_HOME=$PWD LTTNG_UST_ALLOW_BLOCKING=1 unshare -rmpf --mount-proc sh -ec '
        mount -t tmpfs tmpfs /run && mount -t tmpfs tmpfs /dev/shm
        {
            lttng-sessiond --no-kernel --group=root --daemonize
            lttng create bench --output="$PWD/lttng-trace"
            lttng enable-channel -u --subbuf-size=4M --num-subbuf=8 --blocking-timeout=inf big
            lttng enable-event -u -c big "$4"
            lttng start
        } >/dev/null
        "$3" "$1" "$2"
        lttng destroy >/dev/null' sh "$1" "$events" "${2:-./loop-lttng}" "${3:-loop:step}"
    [ -z "${PEER_MAY_DROP-}" ] || return 0
    expect LTTng "$(babeltrace2 lttng-trace -c sink.utils.counter -p step=+0 | awk '/Event messages/ { print $1 }')" \
        $(($1 * events))
}
