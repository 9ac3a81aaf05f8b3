# Uprobes on kernels without uprobe_multi, in a qemu guest: Debian 12's Linux 6.1, and Debian 11's 5.10,
# which has less of BPF than the 5.14 that RHEL 9 began with.

load ../lib/common
load ../lib/debian
load ../lib/guest
load ../lib/trace
load subjects

setup_file() {
    need_x86_64 || return 0
    build_subjects
    build server server.c
}

boot() {
    mkdir -p root/opt
    cp "$BUILDDIR"/sdtkit{,-tracing} "$BIN"/{app,server} root/opt
    cp "$BIN/plugins/libplugin.so" root/opt/plugin.so
    guest_add "$PWD/root" "$(gcc -print-file-name=libbpf.so.1 | xargs realpath -s)" "$library"
    guest_add_libraries "$PWD/root" root/opt/* "$library"
    { echo "library=$library" && cat; } <<'END' | guest_run "$PWD/root" -smp 2 >said
export PATH=/opt:$PATH
cd /tmp
echo "Linux $(uname -r)"
start() {
    rm -f ready stop
    "$@" >>out &
    until [ -e ready ]; do sleep 0.1; done
}
until_stopped() {
    rm -rf trace
    sdtkit record -o trace "$@" &
    until sdtkit dump trace 2>/dev/null | grep -q app:tick; do sleep 0.5; done
    touch stop
    wait
}
start server 2
start server 2
first=$!
start server 2
until_stopped --pid $first --pid $!
echo "fired: $(sdtkit dump trace | awk -F'[ /=)]+' '/app:handler/ && $3 == $6' | wc -l)"
echo "guarded: $(sdtkit dump trace | grep -c guarded)"

: >out
start env LD_PRELOAD=$library server 2
sdtkit record -f -o trace --pid $! --duration 0.2 2>&1 | sed 's/^/library: /'
touch stop
wait
echo "afterwards: $(cat out)"

start app wait 1 strings
until_stopped --pid $!
echo "strings: $(sdtkit dump --event app:text trace | tail -n 9 | sed 's/.*text=//; s/)$//; s/xxxx*/xxx/' | tr '\n' '|')"
sdtkit dump trace | grep -o 'app:kinds.*'

mkdir mounted
mount -t tmpfs none mounted
cp /opt/plugin.so mounted/libplugin.so
cp /opt/app mounted/brief
start env LD_LIBRARY_PATH=mounted sh -c 'app wait 1; app thread-plugins 1; /tmp/mounted/brief; cp ready copy'
until_stopped --probes app:tick --probes 'plugin:*' --pid $! 2>log
grep warning: log | sed 's/^/loaded: /'
END
    cat said
}

# assert_uprobes_work VERSION
assert_uprobes_work() {
    local library said
    library=$(g++ -print-file-name=libstdc++.so.6 | xargs realpath -s)
    boot
    said=$(cat said)
    assert_contains "$said" "Linux $1."
    assert_lacks "$said" "by breakpoint"
    assert_contains "$said" $'by uprobe\nfired: 24\nguarded: 24\n'
    assert_contains "$said" "its probes were not recorded in descendants"
    assert_contains "$said" "afterwards: 12 fired, 0 enabled"
    assert_contains "$said" "strings: plain||<unreadable>|<unreadable>|<unreadable>|<unreadable>|<unreadable>|xxx<cut>|xx|"
    assert_contains "$said" "app:kinds(tiny=-5, small=65535, big=-1099511627776, pointer=0xabc0, real=2.500000)"
    assert_contains "$said" "loaded: /tmp/mounted/libplugin.so: warning: it was loaded during the recording"
    assert_contains "$said" "loaded: /tmp/mounted/brief: warning: it was loaded during the recording"
    assert_equal "$(grep -c ^loaded: said)" 2
}

@test "root attaches to whole servers by uprobes on Linux 6.1" {
    prepare_guest || skip_for_download "a kernel"
    assert_uprobes_work 6.1
}

@test "root attaches to whole servers by uprobes on Linux 5.10" {
    prepare_older_guest || skip_for_download "a kernel"
    assert_uprobes_work 5.10
}
