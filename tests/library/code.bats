# The machine code of a site in a running program.
load ../lib/common
load library

# instructions FILE: the mnemonics of raw code, up to its first return.
instructions() {
    objdump -D -b binary -m i386:x86-64 --no-show-raw-insn "$1" |
        awk '/^ *[0-9a-f]+:/ && $2 != "endbr64" { print $2; if ($2 ~ /^ret/) exit }' | xargs
}

@test "an idle site is only nops, and an active one jumps out of line" {
    need_sleds
    need_no_sanitizers
    build sites "$SUBJECTS/sites.c"
    ./sites code
    assert_equal "$(instructions idle)" "nopl nopl ret"
    assert_equal "$(instructions active)" "nopl nop jmp ret"
    cmp idle idle-again
}

@test "each sled is in the table, though both branches of an if start with the same inlined site" {
    need_sleds
    for compiler in gcc clang; do
        COMPILER=$compiler compile -x c <<'END'
#include "app.h"
void yes(void), no(void);
static inline __attribute__((always_inline)) void note(int n) { sdtkit_tracepoint(app, step, n, ""); }
void choose(int which) { if (which) { note(1); yes(); } else { note(2); no(); } }
END
        assert_equal "$(objdump -d compiled.o | grep -c '0f 1f 90 eb 05')" 2
        assert_equal "$(objdump -r -j sdtkit_table compiled.o | grep -c ' [.]text')" 2
    done
}
