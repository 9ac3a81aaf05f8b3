/*
 * long pass_sites(void *before, enum vectors vectors): loads every register from `before`,
 * passes two sites, and stores every register in `after`. It returns 3 if the first-fault register
 * or the streaming mode was kept too. See aarch64-state.c.
 */
#include <sys/sdt.h>

#define AFTER 16384 /* `before` is at the stack pointer */
#define FLAGS 248
#define VECTORS 256
#define LOW 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define HIGH 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30

    .arch armv8-a+sve

    .macro general operation, place
    .irp n, LOW, HIGH
    \operation x\n, [sp, \place + 8 * \n]
    .endr
    .endm

    .macro vectors operation, place
    add x2, sp, \place
    add x2, x2, VECTORS
    cbnz w1, 1f
    .irp n, LOW, HIGH, 31
    \operation q\n, [x2, 16 * \n]
    .endr
    b 2f
1:  .irp n, LOW
    \operation p\n, [x2, \n, mul vl]
    .endr
    .irp n, LOW, HIGH, 31
    \operation z\n, [x2, 2 + \n, mul vl]
    .endr
2:
    .endm

    .text
    .globl pass_sites
pass_sites:
    sub sp, sp, 256
    general str, 0
    mov x2, sp
    mov sp, x0
    adrp x3, saved
    add x3, x3, :lo12:saved
    stp x1, x2, [x3]
    cmp w1, 1
    b.lo 3f
    b.hi 4f
    ptrue p0.b, vl3
    wrffr p0.b
    b 3f
4:  .inst 0xd503437f /* smstart sm */
3:  vectors ldr, 0
    ldr x0, [sp, FLAGS]
    msr nzcv, x0
    general ldr, 0

    STAP_PROBE6(state, plain, 8@x0, 8@x16, 8@x17, 8@x18, 8@x29, 8@x30)
    /* x1 is no address, so the agent has to make system calls. */
    STAP_PROBE2(state, slow, 8@[x1], 8@[sp])

    general str, AFTER
    mrs x0, nzcv
    str x0, [sp, AFTER + FLAGS]
    adrp x3, saved
    add x3, x3, :lo12:saved
    ldp x1, x4, [x3]
    vectors str, AFTER
    mov x0, 3
    cmp w1, 1
    b.lo 5f
    b.hi 6f
    rdffr p0.b
    cntp x0, p0, p0.b
    b 5f
6:  mrs x0, s3_3_c4_c2_2 /* SVCR */
    add x0, x0, 2
    .inst 0xd503427f /* smstop sm */
5:  mov sp, x4
    str x0, [sp]
    general ldr, 0
    add sp, sp, 256
    ret

    .bss
    .balign 8
saved: .space 16
    .section .note.GNU-stack, "", %progbits
