#!/bin/sh
# Runs in the guest of protected-code.bats. Each line that it prints starts with the name of a step.
PATH=/opt:$PATH
cd /tmp || exit
site=$(cat /site)

step() {
    name=$1
    shift
    "$@" 2>&1 | sed "s/^/$name: /"
}

# await COMMAND...: gives up after ten seconds, and the step that follows then shows why.
await() {
    for _ in $(seq 100); do
        "$@" && return
        sleep 0.1
    done
}

# start COMMAND...: returns once the subject says that it is ready.
start() {
    rm -f ready stop
    "$@" >out 2>log &
    await test -e ready
}

finish() {
    touch stop
    wait
}

# site_byte OFFSET: of a site in the running app-static, in hexadecimal.
site_byte() {
    dd if="/proc/$(pidof app-static)/mem" bs=1 skip=$((site + $1)) count=1 2>/dev/null | xxd -p
}

site_starts_with() {
    [ "$(site_byte 0)" = "$1" ]
}

step long sdtkit record -f -o trace -- env app ticks 5 plugins 3
step short sdtkit record -f -o trace -- env app-short ticks 5 plugins 3
step static sdtkit record -f -o trace -- app-static ticks 5
step cover sdtkit cover -q -- app everything plugins 2
step sleds sdtkit record -f -o trace -- counted
step uprobe sdtkit record -f -o trace -- \
    uprobed /opt/short/libplugin.so "$(cat /plugin-site)" load attach fire count unload

start sdtkit record -f -o trace -- app plugins 1 wait 1
step tracer sed -n 's/^TracerPid:\s*//p' "/proc/$(pidof app)/status"
finish

# Byte 13 says whether a site's last nop is a jump.
start sdtkit record -f -o trace -- app-static wait 1
step recorded-nop site_byte 13
finish
start sdtkit cover -- app-static wait 1
step covered-nop site_byte 13
finish

start app-static wait 1 enabled
subject=$!
printf '\220' | dd of="/proc/$subject/mem" bs=1 seek="$site" conv=notrunc 2>/dev/null ||
    step stranger echo refused
step attached sdtkit record -f -o trace --breakpoints --duration 0.2 --pid $subject
step left site_byte 0
sdtkit record -f -o trace --breakpoints --pid $subject 2>log &
await site_starts_with cc
step armed site_byte 0
kill -KILL $!
await site_starts_with 90
step killed site_byte 0
finish
step survivor cat out

start counted wait
sdtkit record -f -o trace --breakpoints --duration 1 --pid $! 2>log
finish
sdtkit dump trace | step attached-sleds grep -m 1 cache:open
