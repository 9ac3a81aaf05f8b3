# A qemu guest that stays up and runs single commands, in directories that it shares with this
# machine. It is as unlike x86-64 as Debian can make it: 16 KB pages, SVE, and a C library with BTI
# and pointer authentication. Needs debian.bash and cross.bash.

AARCH64_TOOLS=$(dirname "${BASH_SOURCE[0]}")/aarch64-tool

unpack_aarch64_guest() {
    local kernel module
    kernel=$(kernel_package linux-image-6.12-arm64-16k arm64) &&
        kernel=$(debian_package "$kernel" arm64) || return
    dpkg-deb --fsys-tarfile "$kernel" | tar -x --wildcards './boot/vmlinuz*' '*/9p*.ko*' '*/netfs.ko*'
    mv boot/vmlinuz* vmlinuz
    mkdir -p root/{dev,proc,sys,tmp,usr/bin}
    for module in netfs 9pnet 9pnet_virtio 9p; do
        find lib -name "$module.ko.xz" -exec xz -dc {} + >"root/$module.ko"
    done
    rm -r boot lib
    cd root || return
    SUITE=trixie unpack_packages arm64 libc6 libgcc-s1 libstdc++6 busybox || return
    rm -r usr/share usr/lib/*/gconv
    ln -s usr/bin usr/lib .
}

# Fails if a download does.
prepare_aarch64_guest() {
    AARCH64_FILES=$SDTKIT_CACHE/aarch64-guest
    prepare_cross arm64 && cached "$AARCH64_FILES" unpack_aarch64_guest
}

# aarch64_guest_start DIRECTORY: the guest sees that directory and the sources, at the same paths.
# $AARCH64_GUEST/bin can then stand in for a build directory; see aarch64-tool.
aarch64_guest_start() {
    export AARCH64_GUEST=$1/guest AARCH64_HOST_PATH=$PATH
    local guest=$AARCH64_GUEST tool
    cross_build aarch64 || return
    mkdir -p "$guest"/{bin,jobs,include/sys}
    for tool in in-guest sdtkit gcc g++ strip objcopy timeout; do
        ln -s "$AARCH64_TOOLS" "$guest/bin/$tool"
    done
    ln -s "$CROSS_BUILD/libsdtkit.a" "$guest/bin"
    ln -s "$(dirname "$(gcc -M -include sys/sdt.h -xc /dev/null | grep -o '/[^ ]*/sys/sdt.h')")"/sdt*.h \
        "$guest/include/sys"

    cp -a "$AARCH64_FILES/root" "$guest"
    cp -P "$CROSS_LIBRARIES"/* "$guest/root/usr/lib"
    cp "$CROSS_BUILD/sdtkit-tracing" "$guest/root/usr/bin/sdtkit"
    cat >"$guest/root/init" <<END
#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
for module in netfs 9pnet 9pnet_virtio 9p; do insmod /\$module.ko; done
mkdir -p '$SRCDIR' && mount -t 9p -o trans=virtio,ro sources '$SRCDIR'
mkdir -p '$1' && mount -t 9p -o trans=virtio,msize=262144,cache=mmap shared '$1'
touch '$guest/up'
while read -r job; do
    { sh \$job/command >\$job/out 2>\$job/err; echo \$? >\$job/status; } &
done
END
    chmod +x "$guest/root/init"
    (cd "$guest/root" && find . | cpio --quiet -o -H newc -R 0:0) >"$guest/initrd"

    mkfifo "$guest"/{input,never}
    timeout 3600 qemu-system-aarch64 -M virt -cpu max,pauth-impdef=on,lpa2=off -smp 2 -m 2048 \
        -accel tcg -nic none -display none -serial stdio -no-reboot \
        -virtfs "local,path=$1,mount_tag=shared,security_model=none,multidevs=remap" \
        -virtfs "local,path=$SRCDIR,mount_tag=sources,security_model=none,multidevs=remap,readonly=on" \
        -kernel "$AARCH64_FILES/vmlinuz" -initrd "$guest/initrd" -append 'quiet panic=-1' \
        <>"$guest/input" >"$guest/console" 2>&1 3>&- &
    echo $! >"$guest/pid"
    until [ -e "$guest/up" ]; do
        kill -0 $! || { cat "$guest/console" >&2 && return 1; }
        sleep 0.1
    done
}

aarch64_guest_stop() {
    [ ! -e "${AARCH64_GUEST-}/pid" ] || kill "$(cat "$AARCH64_GUEST/pid")"
}
