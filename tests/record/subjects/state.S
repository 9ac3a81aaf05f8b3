/* Exits 0 if a site changes no register, flag, vector or byte of the red zone, 100000 times over. */
#include <sys/sdt.h>

#define REGISTERS rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

    .macro each_register operation, place
    .set n, 0
    .irp r, REGISTERS
    .ifc \operation, load
    mov \place+n(%rip), %\r
    .else
    mov %\r, \place+n(%rip)
    .endif
    .set n, n + 8
    .endr
    .endm

    .text
    .globl main
main:
    .irp r, rbx, rbp, r12, r13, r14, r15
    push %\r
    .endr
again:
    /* New values, and new flags: carry, parity, adjust, zero, sign, direction and overflow. */
    lea before(%rip), %rdi
    mov seed(%rip), %rax
    mov $64, %ecx
1:  imul $1103515245, %rax
    add $12345, %rax
    rol $17, %rax
    mov %rax, -8(%rdi,%rcx,8)
    loop 1b
    mov %rax, seed(%rip)
    andq $0xcd5, before+120(%rip)
    pushq before+120(%rip)
    popf
    .irp v, VECTORS
    mov before+128+8*\v(%rip), %rax
    mov %rax, -128+8*\v(%rsp)
    movdqu before+256+16*\v(%rip), %xmm\v
    .endr
    each_register load, before

    STAP_PROBE2(state, long_nop, 8@%rax, 8@%r15)
    .byte 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0
    STAP_PROBE3(state, short_nop, 8@%rbx, 8@-8(%rsp), 8@seed(%rip))

    each_register store, after
    .irp v, VECTORS
    mov -128+8*\v(%rsp), %rax
    mov %rax, after+128+8*\v(%rip)
    movdqu %xmm\v, after+256+16*\v(%rip)
    .endr
    pushf
    pop %rax
    cld
    and $0xcd5, %eax
    mov %rax, after+120(%rip)
    lea before(%rip), %rsi
    lea after(%rip), %rdi
    mov $512, %ecx
    repe cmpsb
    setne %al
    jne 2f
    decl rounds(%rip)
    jnz again
2:  .irp r, r15, r14, r13, r12, rbp, rbx
    pop %\r
    .endr
    ret

    .data
seed: .quad 1
rounds: .long 100000
before: .space 512
after: .space 512
    .section .note.GNU-stack, "", @progbits
