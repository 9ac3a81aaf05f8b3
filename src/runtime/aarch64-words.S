/* machine_copy_words(); see pages.h. */
    .text
    .globl machine_copy_words, copy_start, copy_end, copy_abandoned
    .hidden machine_copy_words, copy_start, copy_end, copy_abandoned
    .p2align 6
machine_copy_words:
    .cfi_startproc
    adrp x5, copy_sequence
    add x5, x5, :lo12:copy_sequence
    str x5, [x4]
copy_start:
    ldarh w3, [x3]
    tbz w3, 0, copy_abandoned /* PAGE_READABLE */
    mov x3, x0
    mov x4, x1
    mov x0, 0
    mov x5, 0x0101010101010101
1:  ldr x1, [x4, x0]
    str x1, [x3, x0]
    add x0, x0, 8
    sub x6, x1, x5
    bic x6, x6, x1
    tst x6, 0x8080808080808080
    ccmp x0, x2, 2, eq /* a NUL counts as having enough */
    b.lo 1b
copy_end:
    ret
    .inst 0xd428bc00 /* a brk, which is the signature that the C library gave the kernel */
copy_abandoned:
    mov x0, 0
    ret
    .cfi_endproc

    .section .note.GNU-stack, "", %progbits
