# A qemu guest with Debian's kernel, for SystemTap modules and for record --all: a build machine may
# not load modules, and must not be traced as a whole. Needs debian.bash.

# unpack_guest_image METAPACKAGE: leaves ./vmlinuz, a link to boot/vmlinuz-RELEASE.
unpack_guest_image() {
    local image
    image=$(dpkg-deb -f "$(debian_package "$1" amd64)" Depends) || return
    image=${image%% *}
    dpkg-deb -x "$(debian_package "$image" amd64)" . || return
    ln -s "boot/vmlinuz-${image#linux-image-}" vmlinuz
}

unpack_guest_kernel() {
    local release series package
    unpack_guest_image linux-image-cloud-amd64 || return
    release=$(readlink vmlinuz) release=${release#boot/vmlinuz-}
    series=$(cut -d. -f1,2 <<<"$release")
    for package in "linux-headers-$release" "linux-headers-${release%-cloud-amd64}-common" \
        "linux-kbuild-$series"; do
        dpkg-deb -x "$(debian_package "$package" amd64)" . || return
    done
    ln -s "usr/src/linux-headers-$release" build
    sed -i "s|/usr/src|$GUEST_KERNEL/usr/src|" build/Makefile
    ln -s "../linux-headers-${release%-cloud-amd64}-common" build/source

    # Linux 6.1's stable series renamed a function that SystemTap 4.8 calls.
    cp -r /usr/share/systemtap/runtime runtime
    grep -q task_work_cancel_func runtime/stp_task_work.c ||
        sed -i 's/\btask_work_cancel\b/task_work_cancel_func/g' runtime/stp_task_work.c
}

# Fails if the kernel cannot be downloaded.
prepare_guest() {
    export GUEST_KERNEL=$SDTKIT_CACHE/guest-kernel
    cached "$GUEST_KERNEL" unpack_guest_kernel
}

# The same for Linux 6.12, without what guest_module needs.
prepare_newer_guest() {
    export GUEST_KERNEL=$SDTKIT_CACHE/guest-kernel-6.12
    cached "$GUEST_KERNEL" unpack_guest_image linux-image-6.12-cloud-amd64
}

# The same for Linux 5.10. Debian 11's package has the name of Debian 12's, so it is cached apart.
prepare_older_guest() {
    export GUEST_KERNEL=$SDTKIT_CACHE/guest-kernel-5.10
    SUITE=bullseye SDTKIT_CACHE=$SDTKIT_CACHE/bullseye \
        cached "$GUEST_KERNEL" unpack_guest_image linux-image-cloud-amd64
}

# guest_add_libraries ROOT PROGRAM...: copies what they load to the same paths under ROOT.
guest_add_libraries() {
    local root=$1
    shift
    ldd "$@" | sed -n 's|^\s[^/]*\(/[^ ]*\).*|\1|p' | sort -u | xargs -r cp -L --parents -t "$root"
}

# guest_add ROOT PROGRAM...: copies programs and their libraries to the same paths under ROOT.
guest_add() {
    local root=$1
    shift
    cp -L --parents -t "$root" "$@" && guest_add_libraries "$root" "$@"
}

# guest_module ROOT NAME STAP-ARGUMENT...: compiles ROOT/NAME.ko.
guest_module() {
    local root=$1 name=$2
    shift 2
    guest_add "$root" "$(command -v staprun)" "$(find /usr/lib* -name stapio -print -quit)"
    (cd "$root" && SYSTEMTAP_DIR=$BATS_FILE_TMPDIR/systemtap \
        stap -w -r "$GUEST_KERNEL/build" -R "$GUEST_KERNEL/runtime" -p4 -m "$name" "$@" >&2)
}

# guest_run ROOT [QEMU-OPTION]... <SCRIPT: boots ROOT, runs the shell script and prints its output.
# The script may call `with_module NAME COMMAND`, which prints what NAME.ko printed during the command.
# GUEST_PARAMETERS adds to the kernel's command line.
guest_run() {
    local root=$1
    shift
    mkdir -p "$root"/{bin,dev,proc,sys,tmp}
    cp "$(command -v busybox)" "$root/bin/busybox"
    # SystemTap 4.8's staprun drops what it has not read when its command ends (its bug 31597).
    cat /dev/fd/4 - >"$root/script" 4<<'END'
with_module() {
    echo "{ $2; } || touch /tmp/failed; sleep 1" >/tmp/command
    staprun -o /tmp/printed "/$1.ko" -c 'sh /tmp/command' >/dev/null && cat /tmp/printed
    [ ! -e /tmp/failed ] || echo "failed: $2"
}
END
    cat >"$root/init" <<'END'
#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin:/usr/bin
mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t debugfs debug /sys/kernel/debug
sh /script >/tmp/output 2>&1
cat /tmp/output >/dev/ttyS1
poweroff -f
END
    chmod +x "$root/init"
    (cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$root.cpio"
    # With a thread for each CPU, qemu 7.2 can go on running an int3 that the kernel has patched away.
    timeout 300 qemu-system-x86_64 -accel tcg,thread=single -nic none -m 512 -display none -no-reboot \
        -kernel "$GUEST_KERNEL/vmlinuz" -initrd "$root.cpio" \
        -append "console=ttyS0 panic=-1 quiet ${GUEST_PARAMETERS-}" \
        -serial "file:$root.console" -serial "file:$root.output" "$@" </dev/null
    cat "$root.console" >&2
    tr -d '\r' <"$root.output"
}
