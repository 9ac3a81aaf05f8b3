# Other processors, in qemu guests. aarch64.bats has more on that one's agent.

load ../lib/common
load ../lib/debian
load ../lib/cross
load subjects

# make_guest ARCHITECTURE PROCESSOR KERNEL: leaves ./kernel, and ./root with sdtkit and the subjects.
make_guest() {
    local architecture=$1 host=$2-linux-gnu kernel name
    need_dpkg
    mkdir -p kernel root/{lib,proc,dev,sys,opt}
    kernel=$(kernel_package "linux-image-$3" "$architecture") || skip_for_download "a kernel"
    (cd kernel && unpack_packages "$architecture" "$kernel") || skip_for_download "a kernel"
    (cd root && unpack_packages "$architecture" busybox-static) || skip_for_download busybox
    prepare_cross "$architecture" || skip_for_download "libraries"
    cross_build "$2"
    cp -P "$CROSS_LIBRARIES"/* root/lib
    ln -s lib root/lib64
    cp "$CROSS_BUILD/sdtkit-tracing" root/bin/sdtkit

    cp /usr/"$host"/lib/{ld*.so.?,libc.so.6} root/lib
    for name in app plugin; do
        sdtkit gen --header -o "$name.h" "$SUBJECTS/$name.d"
    done
    for name in app sigtrap waits; do
        "$host-gcc" -O2 -pthread -I. -o "root/opt/$name" "$SUBJECTS/$name.c"
    done
    "$host-gcc" -O2 -shared -fPIC -I. -o root/opt/libplugin.so "$SUBJECTS/plugin.c"
    cp "$SUBJECTS/compare-signals" root/opt
}

# boot QEMU [OPTION]...: checks what all processors share, and then runs the commands on its input.
boot() {
    cat >root/init <<'END'
#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/opt:/bin LD_LIBRARY_PATH=/opt NO_COLOR=1
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
sdtkit cover -q sh -c 'app everything plugins 1; true'
sdtkit record -o trace app everything threads 50 fork 10 plugins 2 strings
sdtkit dump trace | cut -d' ' -f4- | cut -c1-100
app wait 1 enabled &
until [ -e ready ]; do sleep 1; done
sdtkit record -o attached --pid $! --duration 1
sdtkit dump attached | grep -m 1 guarded | sed 's/.*app:/attached /'
touch stop
wait
END
    cat >>root/init
    echo 'poweroff -f' >>root/init
    chmod +x root/init
    (cd root && find . | cpio --quiet -o -H newc) >initrd
    run -0 timeout 300 "$@" -smp 2 -m 1024 -accel tcg -nic none -nographic -no-reboot \
        -kernel kernel/boot/vmlinu?-* -initrd initrd -append 'quiet panic=-1' </dev/null
    assert_contains "$output" "passed: 0 errors, 0 warnings; 8 probes, 7 probes fired"
    assert_contains "$output" "150 events in trace, 0 lost"
    assert_contains "$output" "app:kinds(tiny=-5, small=65535, big=-1099511627776, pointer=0xabc0, real=2.500000)"
    assert_contains "$output" "plugin:called(value=1)"
    assert_contains "$output" "app:text(text=xxxx<cut>)"
    assert_contains "$output" "attached text(text=guarded)"
    assert_contains "$output" "enabled 00"
}

# Debian's kernels for these have no BTF, and only SIGTRAP's mask is put back.
boot_plain() {
    grep -e '^block-others' -e '^hurry block-all' "$SUBJECTS/sigtrap.txt" >root/opt/sigtrap.txt
    boot "$@" <<'END'
compare-signals sigtrap sigtrap
sdtkit record -o kernel --kernel app fork 1
sdtkit dump --event kernel:fork kernel
END
    assert_contains "$output" "sigtrap: $(wc -l <root/opt/sigtrap.txt) the same"
    assert_contains "$output" "CONFIG_DEBUG_INFO_BTF"
    assert_contains "$output" "kernel:fork(child_pid="
}

@test "cover and record work on ppc64le" {
    make_guest ppc64el powerpc64le powerpc64le
    boot_plain qemu-system-ppc64 -M pseries -cpu power9 -vga none
}

@test "cover and record work on s390x" {
    make_guest s390x s390x s390x
    boot_plain qemu-system-s390x -M s390-ccw-virtio
}

@test "cover and record work on aarch64" {
    make_guest arm64 aarch64 cloud-arm64
    cp "$SUBJECTS/sigtrap.txt" root/opt
    # Here a wait can be repeated only if its start was seen.
    grep -v -e '^hurried ignored' -e '^hurried endless' "$SUBJECTS/waits.txt" >root/opt/waits.txt
    boot qemu-system-aarch64 -M virt -cpu cortex-a57 <<'END'
rm ready stop
sigtrap handle block wait show &
until [ -e ready ]; do sleep 1; done
sdtkit record -f -o attached --pid $! --duration 1 --breakpoints
touch stop
wait
compare-signals sigtrap sigtrap --breakpoints
ip link set lo up
compare-signals waits waits --breakpoints
sdtkit record -o kernel --kernel=all --caller-in app app fork 1
sdtkit dump kernel | grep -o 'kernel:.*' | sed 's/=0x[0-9a-f]*//' | sort -u
END
    assert_contains "$output" "handled informed blocked, caught 0"
    assert_contains "$output" "sigtrap: $(wc -l <"$SUBJECTS/sigtrap.txt") the same"
    assert_contains "$output" "waits: $(wc -l <root/opt/waits.txt) the same"
    assert_contains "$output" "from the kernel, by bpf"
    assert_lacks "$output" "not recorded: "
    assert_contains "$output" "syscall_entry_wait4(address, caller=app:"
    assert_contains "$output" "syscall_exit_clone(result=0)"
    assert_contains "$output" "page_fault_entry(address, in_kernel=1)"
    assert_contains "$output" "name=arch_timer)"
}
