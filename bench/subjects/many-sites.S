/* An x86-64 program with COUNT probes, which a C compiler would take minutes over. */
    .macro site n
    .noaltmacro
    .pushsection .probes, "aw"
many_p\n\()_semaphore: .2byte 0
    .popsection
    mov $\n, %edi
1:  nop
    add %edi, %eax
    lea text(%rip), %rsi
    .pushsection .note.stapsdt, "", "note"
    .balign 4
    .4byte 8, 3f - 2f, 3
    .asciz "stapsdt"
2:  .8byte 1b, base, many_p\n\()_semaphore
    .asciz "many", "p\n", "-4@%edi 8@%rsi"
3:  .balign 4
    .popsection
    .altmacro
    .endm

    .section .stapsdt.base, "a"
base: .byte 0
    .section .rodata
text: .asciz "text"
    .section .probes, "aw"
    .balign 4096

    .text
    .globl main
main:
    lea text(%rip), %rsi
    .altmacro
    .set count, 0
    .rept COUNT
    .set count, count + 1
    site %count
    .endr
    .noaltmacro
    xor %eax, %eax
    ret

    .section .note.GNU-stack, "", @progbits
