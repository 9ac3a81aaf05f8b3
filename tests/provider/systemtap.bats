#!/usr/bin/env bats
# A generated tapset under real SystemTap.

load provider
load ../lib/debian
load ../lib/guest

@test "the aliases give every value, and a string that cannot be read does not end the script" {
    need_x86_64
    prepare_guest || skip_for_download "Debian's kernel"
    make_values
    sed -i 's/DEMO_NONE();/DEMO_TEXT((char *)1); &/' values.c
    # SystemTap takes a site's address for its offset in the file; separate-code makes that so.
    for linker in bfd lld mold; do
        gcc -O2 -fuse-ld=$linker -Wl,--gc-sections,--build-id=sha1,-z,separate-code values.c -o $linker
    done
    # Its operands are in memory, as on i386.
    gcc -O0 -DSDTKIT_USE_SYS_SDT_H values.c -o plain
    for _ in bfd lld mold plain; do
        echo 'text(text=<unreadable>)' && sed 's/0x3ff80*/1.500000/' "$DATA/values.txt"
    done >expected
    mkdir root tapsets
    cp "$SRCDIR"/tests/record/subjects/counted.* .
    sdtkit gen --header -o counted.h counted.d
    gcc -O2 -Wl,--build-id=sha1 counted.c -o counted
    sdtkit gen --tapset --binary counted -o tapsets/cache.stp counted.d
    sdtkit gen --tapset --binary={bfd,lld,mold,plain} -o tapsets/demo.stp values.d
    guest_add "$PWD/root" "$PWD"/{bfd,lld,mold,plain,counted}
    guest_module "$PWD/root" demo -I "$PWD/tapsets" -e 'probe demo_*, cache_* { println(probestr) }'
    guest_run "$PWD/root" <<<"with_module demo 'cd $PWD && ./bfd && ./lld && ./mold && ./plain && ./counted'" >seen
    head -n -15 seen | hide_addresses | diff expected -
    # SystemTap has its own limit for a string.
    diff <(sed -n '/=[0-9]*x/!s/^cache://p' counted.txt | sort) <(tail -n 15 seen | grep -v xxx | sort -u)
}
