/* machine_copy_words(); see pages.h. */
    .text
    .globl machine_copy_words, copy_start, copy_end, copy_abandoned
    .hidden machine_copy_words, copy_start, copy_end, copy_abandoned
    .p2align 6
machine_copy_words:
    .cfi_startproc
    lea copy_sequence(%rip), %rax
    mov %rax, (%r8)
copy_start:
    testb $1, (%rcx) /* PAGE_READABLE */
    jz copy_abandoned
    mov %rdx, %rcx
    mov (%rsi), %rdx
    mov %rdx, (%rdi)
    mov $8, %eax
    cmp %rcx, %rax
    jae copy_end
    movabs $-0x0101010101010101, %r9
    movabs $0x8080808080808080, %r10
1:  lea (%rdx, %r9), %r8
    mov %rdx, %r11
    not %r11
    and %r10, %r8
    test %r11, %r8
    jnz copy_end
    mov (%rsi, %rax), %rdx
    mov %rdx, (%rdi, %rax)
    add $8, %rax
    cmp %rcx, %rax
    jb 1b
copy_end:
    ret
    .byte 0x0f, 0xb9, 0x3d /* ud1, with the signature that the C library gave the kernel */
    .long 0x53053053
copy_abandoned:
    xor %eax, %eax
    ret
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
