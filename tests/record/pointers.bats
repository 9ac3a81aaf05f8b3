# Strings and numbers behind pointers are read with no system call, and a bad pointer crashes nothing.
# shellcheck disable=SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    sdtkit gen --header -o "$BATS_FILE_TMPDIR/vanishing.h" "$SUBJECTS/vanishing.d"
    [ "$(uname -m)" = x86_64 ] || return 0
    build vanishing vanishing.c -w -fno-stack-protector
    build vanishing-static vanishing.c -w -fno-stack-protector -static 2>/dev/null
    gcc -shared -fPIC -xc -o "$BATS_FILE_TMPDIR/libvariable.so" - <<<'char variable[100];'
    export PATH=$BATS_FILE_TMPDIR:$PATH BIN=$BATS_FILE_TMPDIR
}

need_rseq() {
    need_x86_64
    grep -q __rseq_offset "$(gcc -print-file-name=libc.a)" || skip_for_lack "glibc 2.35"
    printf '5.10\n%s\n' "$(uname -r)" | sort -CV || skip_for_lack "Linux 5.10"
}

# Prints the strings that each way's process recorded, after the way's name.
texts_of_ways() {
    sdtkit dump --format=json trace | jq -r '
        if .event == "vanishing:note" then "\n" elif .event == "vanishing:text" then " \(.args.text)" else empty end' |
        awk 'NF { printf "%s", $0 } !NF && last { print "" } { last = NF } END { print "" }'
}

@test "memory that was just unmapped, protected, truncated, freed or unloaded crashes nothing" {
    need_x86_64
    cp "$BIN/libvariable.so" .
    record vanishing ways
    assert_lacks "$output" died
    [ "$(grep -c survived <<<"$output")" -ge 22 ]
    # The kernel reads for a tracer whatever the protection key says.
    assert_equal "$(texts_of_ways | grep ' .* ' | grep -v key)" "$(grep -v key <<<"$output" | sed -n 's/\(.*\) survived/ \1 null/p')"
}

@test "only memory that the C library or the loader manages is read with no system call" {
    need_rseq
    cp "$BIN/libvariable.so" .
    for program in vanishing vanishing-static; do
        record $program ways blind
        assert_lacks "$output" died
        assert_equal "$(texts_of_ways | grep ' .* ')" \
            "$(sed -n 's/^slow-.* survived/ null null/p; s/\(.*\) survived/ \1 null/p' <<<"$output")"
        rm -f libvariable.so # a static program's loader keeps no list that the agent can find
    done
}

@test "a file that can unmap memory without the C library makes every read a system call" {
    need_x86_64
    cat >main.c <<'EOF'
#include <string.h>
#include <sys/mman.h>
#include "vanishing.h"
void unmap(long number, char *page);
int main(void) {
    char *page = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    strcpy(page, "here");
    VANISHING_TEXT(page);
    unmap(11, page);
    VANISHING_TEXT(page);
}
EOF
    echo 'void unmap(long number, char *page) { long call = NUMBER;
        __asm__ volatile("syscall" : "+a"(call) : "D"(page), "S"(4096) : "rcx", "r11", "memory"); }' >unmap.c
    gcc -O2 -I"$BIN" -c main.c
    for number in 11 number; do
        gcc -O2 -DNUMBER=$number -fPIC -c unmap.c
        gcc -shared -o libunmap.so unmap.o
        gcc -o inside main.o unmap.o
        gcc -o static main.o unmap.o -static
        gcc -o beside main.o ./libunmap.so
        # At the second start, the library has been seen before.
        record sh -ec './inside; ./static; ./beside; ./beside'
        assert_equal "$(events | paste - - | uniq -c | xargs)" "4 vanishing:text(text=here) vanishing:text(text=<unreadable>)"
    done
}

@test "constants that look like a system call are not patched" {
    need_x86_64
    echo 'const unsigned char bytes[] = {[0 ... 299] = 0x90, 0xb8, 59, 0, 0, 0, 0x0f, 0x05};
        int main(void) { return ((const volatile unsigned char *)bytes)[300] != 0xb8; }' >constants.c
    for linkage in -pie -static; do
        gcc -O2 $linkage -Wl,-z,noseparate-code -o constants constants.c
        record ./constants
    done
}

@test "reads are direct in a program whose libraries were seen before, and after a hit in the loader" {
    need_rseq
    record env vanishing early
    assert_equal "$(events | xargs)" "vanishing:text(text=early) vanishing:text(text=late) vanishing:text(text=late)"
}

@test "with no restartable sequences, every read is a system call" {
    need_x86_64
    GLIBC_TUNABLES=glibc.pthread.rseq=0 record vanishing ways blind
    assert_lacks "$output" died
    assert_equal "$(texts_of_ways | grep ' .* ' | sort -u)" " null null"
}

@test "strings and numbers at the end of a page are what a breakpoint reads" {
    need_rseq
    record --breakpoints vanishing edges
    expected=$(events)
    assert_equal "$(grep -c 'big=-72623859790382856, middle=287454020, small=-4660, tiny=254' <<<"$expected")" 35
    record vanishing edges blind
    assert_equal "$(events)" "$expected"
    assert_readers_agree trace
}

@test "another thread may unmap, protect or free what a hit is reading" {
    need_x86_64
    cpus=$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
    for each in "$cpus" "${cpus%%[-,]*}"; do
        record taskset -c "$each" vanishing race
        assert_contains "$stderr" " 0 lost"
        sdtkit dump trace | grep -q 'text=x\{1000\}'
    done
}

@test "a signal handler may protect what a hit is in the middle of reading" {
    need_x86_64
    record vanishing step
    assert_equal "$(count vanishing:text)" 80
}
