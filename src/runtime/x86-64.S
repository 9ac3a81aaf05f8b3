/* The ways into the agent. Its C code uses no vector or floating-point register. */
#include <asm/unistd.h>

#define OFFSET(symbol) .long symbol - agent_image

    .section .header, "ax"
    .globl agent_image
    .hidden agent_image
agent_image: /* a struct agent_header */
    OFFSET(agent_start)
    OFFSET(probe_entry)
    OFFSET(hook_entry)
    OFFSET(boot)
    OFFSET(boot_end)
    OFFSET(agent_fast_start_table)
    OFFSET(agent_hook_backs)
    OFFSET(agent_address_space)
    OFFSET(agent_pool)
    OFFSET(syscall_entry)

/*
 * Runs from a copy, before a new program's first instruction. It needs nothing more from the
 * recorder, and starts the program whatever fails.
 */
boot:
    mov $__NR_mmap, %eax
    xor %edi, %edi
    mov 3f(%rip), %esi
    mov $3, %edx       /* PROT_READ | PROT_WRITE */
    mov $0x4022, %r10d /* MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE */
    or $-1, %r8
    xor %r9d, %r9d
    syscall
    mov %rax, %rsi
    mov $__NR_shmat, %eax
    mov 4f+8(%rip), %edi
    mov $0150000, %edx /* SHM_RDONLY | SHM_REMAP | SHM_EXEC */
    syscall
    test %rax, %rax
    js 2f
    mov (%rax), %ecx
    add %rcx, %rax
    mov 4f+12(%rip), %edi
    mov %rsp, %rsi
    mov 4f+16(%rip), %rdx
    call *%rax
2:  .irp r, eax, ecx, edx, esi, edi, r8d, r9d, r10d, r11d
    xor %\r, %\r
    .endr
    jmp *4f(%rip)
3:  OFFSET(agent_end)
4:  .space 24 /* a struct agent_boot */
boot_end:

/*
 * A stub has stepped over the red zone, pushed its plan and called this. Registers are saved in the
 * order of their numbers. Saving only the arithmetic flags is many times faster than popf, and the
 * agent's code neither reads nor changes the others.
 */
    .text
    .p2align 6
probe_entry:
    .cfi_startproc
    lea -128(%rsp), %rsp
    .cfi_adjust_cfa_offset 128
    .set place, 0
    .irp r, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    .ifnc \r, rsp
    mov %\r, place(%rsp)
    .cfi_rel_offset %\r, place
    .endif
    .set place, place + 8
    .endr
    lahf
    seto %al
    mov %eax, %ebx
    lea 128+16+128(%rsp), %rcx
    mov %rcx, 32(%rsp)
    mov 128+8(%rsp), %rdi
    mov %rsp, %rsi
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    and $-16, %rsp
    call agent_hit
    mov %rbp, %rsp
    .cfi_def_cfa_register %rsp
    mov %ebx, %eax
    add $0x7f, %al
    sahf
    .set place, 0
    .irp r, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11
    .ifnc \r, rsp
    mov place(%rsp), %\r
    .endif
    .set place, place + 8
    .endr
    lea 128(%rsp), %rsp
    .cfi_endproc
    .cfi_startproc
    ret
    .cfi_endproc

/*
 * A stub has jumped here from the start of a function, with the hook's number in %r10 and the
 * function's own code at %r11. This makes a struct hook_call on the stack.
 */
hook_entry:
    .cfi_startproc
    sub $88, %rsp
    .cfi_adjust_cfa_offset 88
    lea 88+8(%rsp), %rax
    .set place, 0
    .irp r, rdi, rsi, rdx, rcx, r8, r9, rax, r11, r10
    mov %\r, place(%rsp)
    .set place, place + 8
    .endr
    mov %rsp, %rdi
    call agent_hook
    test %al, %al
    .set place, 0
    .irp r, rdi, rsi, rdx, rcx, r8, r9, rax, r11, r10, rax
    mov place(%rsp), %\r
    .set place, place + 8
    .endr
    lea 88(%rsp), %rsp
    .cfi_adjust_cfa_offset -88
    jz 1f
    ret
1:  jmp *%r11
    .cfi_endproc

/*
 * A stub calls this before a system call instruction, with %cl set in a Go program. Like the
 * instruction, it changes only %rax, %rcx and %r11. It sets %cl if it has made the call.
 */
syscall_entry:
    .cfi_startproc
    .irp r, r9, r8, r10, rdx, rsi, rdi, rax
    push %\r
    .cfi_adjust_cfa_offset 8
    .endr
    mov %rsp, %rdi
    movzbl %cl, %esi
    lea agent_own_syscall(%rip), %rdx
    lea -16(%rsp), %rcx
    call call_on_stack
    mov %eax, %ecx
    .irp r, rax, rdi, rsi, rdx, r10, r8, r9
    pop %\r
    .cfi_adjust_cfa_offset -8
    .endr
    ret
    .cfi_endproc

    .globl call_on_stack
    .hidden call_on_stack
call_on_stack:
    .cfi_startproc
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    and $-16, %rcx
    mov %rcx, %rsp
    call *%rdx
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
    .cfi_endproc

/*
 * The unwinding rule for every stub; see x86-64-unwind.c. DW_OP_GNU_encoded_addr adds a base only
 * to a number that is not 0.
 */
#define TEXT_BASE 0xf1, 0x22, 1, 0, 0x31, 0x1c /* 1 from the base; DW_OP_lit1; DW_OP_minus */
#define DATA_BASE 0xf1, 0x32, 1, 0, 0x31, 0x1c

    .section .rodata
    .balign 8
1:  .long stub_frame - 1b - 4, 0 /* a CIE */
    .byte 1
    .asciz "zRS"         /* S: the caller was interrupted, and made no call */
    .byte 1, 0x78, 16    /* the factors 1 and -8, and the column of %rip */
    .byte 1, 0x03        /* addresses have four bytes */
    .balign 8, 0
    .globl stub_frame
    .hidden stub_frame
stub_frame:
    .long 2f - stub_frame - 4, stub_frame + 4 - 1b, 0, 0
    .byte 0
    .byte 0x0f, 9, 0x77, 0, DATA_BASE, 0x22 /* DW_CFA_def_cfa_expression: %rsp plus that */
    .byte 0x16, 16, 6, TEXT_BASE            /* DW_CFA_val_expression for %rip */
    .balign 8, 0
2:

    .section .note.GNU-stack, "", @progbits
