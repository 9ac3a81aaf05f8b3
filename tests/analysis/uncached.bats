#!/usr/bin/env bats
# A directory that was not read since the boot, which only a guest can offer.

load ../lib/debian
load ../lib/guest
load analysis

@test "listing an uncached directory waits for I/O, and listing it again does not" {
    need_x86_64
    prepare_guest || skip_for_download "a kernel"
    mkdir -p root/{opt,mnt} files/directory
    cp "$BUILDDIR"/sdtkit{,-tracing} root/opt
    guest_add_libraries "$PWD/root" root/opt/*
    for library in libbpf.so.1 libdw.so.1; do
        guest_add "$PWD/root" "$(realpath -s "$(gcc -print-file-name=$library)")"
    done
    touch files/directory/{1..100}
    PATH=$PATH:/usr/sbin:/sbin mke2fs -q -t ext4 -b 4096 -I 2048 -d files disk 16M

    # The emulated CPU is slow, so the disk must be too. Each block has two inodes.
    guest_run "$PWD/root" -smp 2 -device nvme,serial=1,drive=disk \
        -drive file=disk,format=raw,if=none,id=disk,throttling.iops-read=12 >reports <<'END'
export ASAN_OPTIONS=detect_leaks=0
until [ -e /dev/nvme0n1 ]; do sleep 0.1; done
mount -o ro,inode_readahead_blks=0 /dev/nvme0n1 /mnt
for trace in first second; do
    /opt/sdtkit record -o $trace --kernel -- ls -l /mnt/directory >/dev/null 2>/dev/console
    /opt/sdtkit report --format=json $trace
done
END
    jq -c '.processes[0] | .time, .syscalls[0]' reports
    jq -es 'map(.processes[0]) as [$first, $second] | map(.lost) == [0, 0] and
        $first.time.io_wait > $first.time.scheduled and $first.time.io_wait > 1e9 and
        ($first.syscalls[0].name | test("stat")) and $second.time.io_wait == 0' reports
}
