#!/usr/bin/env bats
# Real SystemTap, in a qemu guest, on sites that the program has left as nops.
load ../lib/common
load ../lib/debian
load ../lib/guest
load library

@test "stap gets one hit for each tracepoint and marker, with its values" {
    [ "$(dpkg --print-architecture)" = amd64 ] || skip_for_lack "Debian on amd64"
    prepare_guest || skip_for_download "a kernel for the guest"
    build values "$SUBJECTS/values.c"
    mkdir root
    guest_add "$PWD/root" "$PWD/values"
    guest_module "$PWD/root" sites -e "
        probe process(\"$PWD/values\").mark(\"*\") { println(\$\$name) }
        probe process(\"$PWD/values\").mark(\"step\") { println(\"number=\", \$arg1) }"
    guest_run "$PWD/root" >seen <<<"with_module sites $PWD/values"
    assert_equal "$(sort seen | xargs)" "bare note number=1 plain raw step widths"
}
