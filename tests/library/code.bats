# The machine code of a site in a running program.
load ../lib/common
load library

# instructions FILE: the mnemonics of raw code, up to its first return.
instructions() {
    objdump -D -b binary -m i386:x86-64 --no-show-raw-insn "$1" |
        awk '/^ *[0-9a-f]+:/ && $2 != "endbr64" { print $2; if ($2 ~ /^ret/) exit }' | xargs
}

@test "an idle site is only nops, and an active one jumps out of line" {
    need_gates
    need_no_sanitizers
    build sites "$SUBJECTS/sites.c"
    ./sites code
    assert_equal "$(instructions idle)" "nopl nopl ret"
    assert_equal "$(instructions active)" "nopl nop jmp ret"
    cmp idle idle-again
}
