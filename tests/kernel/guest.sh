# shellcheck shell=sh
# Runs in the guest of guest.bats, and leaves its traces on the third disk.
export PATH="/opt:/usr/bin:$PATH"

record() {
    name=$1
    shift
    sdtkit record -o "$name" "$@" 2>"$name.log" >/dev/null
    cat "$name.log"
}

record_as_user() {
    su nobody -c "sdtkit record -o $*" 2>"$1.log"
}

hostname guest
ip link set lo up
mkdir -m 777 /mnt /traces
mount -t cgroup2 none /sys/fs/cgroup
mount -t ext4 /dev/nvme0n1 /mnt
mkswap /dev/nvme0n2 && swapon /dev/nvme0n2
cd /traces || exit

record experiment --all --kernel=default,pagewait --kernel-buffer-size 32M sh -c \
    '/bin/ls -l /mnt/directory; /usr/bin/bzip2 -c /mnt/numbers; app-subject probes 5 threads 3 naps 2'
app-subject await 1 &
until [ -e ready-1 ]; do sleep 0.1; done
record duration --all --duration 0.5
touch go-1
wait
record everything --kernel=all --caller 1 app-subject probes 200 narrow-call 20 alarms 2 datagrams 3 \
    page-out 64 naps 10 await 2 page-in 64 &
until [ -e ready-2 ]; do sleep 0.2; done
# Pages that have been written stay in memory until it is wanted.
echo 32M >/sys/fs/cgroup/memory.reclaim
touch go-2
wait
# A console's lights are set by a tasklet.
record kthreads --kernel=sched,softirqs --all sh -c \
    'umount /mnt; chvt 2; printf "\033[1q" >/dev/tty2; taskset 1 taskset 2 /bin/true; sleep 0.3'
unshare -pf --mount-proc sdtkit record -o namespace --all app-subject calls 5 naps 5
record sample --kernel=all app-subject probes 2 naps 1 alarms 1 datagrams 1

echo 3 >/proc/sys/kernel/perf_event_paranoid
record_as_user refused-perf --kernel true
echo 2 >/proc/sys/kernel/perf_event_paranoid
record_as_user refused-all --all --duration 1
record_as_user user --kernel app-subject faults 20 naps 2
tar -cf /dev/nvme0n3 . && sync
