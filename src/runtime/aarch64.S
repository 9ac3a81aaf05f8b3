/*
 * The ways into the agent. Its C code uses no vector or floating-point register, and neither x18
 * nor x28, in which Go's signal handler expects the current goroutine.
 *
 * Neither the agent nor the stubs are in pages that BTI guards, so they need no landing pads. The
 * program's code may be, so it is only ever reached by a direct branch or a return.
 */
#include <asm/unistd.h>

#define OFFSET(symbol) .long symbol - agent_image
#define LARGEST_PAGE 0x10000

    .arch armv8-a+sve

    .section .header, "ax"
    .globl agent_image
    .hidden agent_image
agent_image: /* a struct agent_header */
    OFFSET(start_entry)
    OFFSET(probe_entry)
    OFFSET(hook_entry)
    OFFSET(boot)
    OFFSET(boot_end)
    OFFSET(agent_fast_start_table)
    .long 0 /* there is no fast start, and so no hook that the agent sets itself */
    OFFSET(agent_address_space)
    OFFSET(agent_pool)
    OFFSET(syscall_entry)

/*
 * Runs from a copy, before a new program's first instruction. It needs nothing more from the
 * recorder, and starts the program whatever fails.
 */
    .balign 8
boot:
    mov x0, 0
    ldr w1, 3f
    add x1, x1, LARGEST_PAGE
    mov x2, 3      /* PROT_READ | PROT_WRITE */
    mov x3, 0x4022 /* MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE */
    mov x4, -1
    mov x5, 0
    mov x8, __NR_mmap
    svc 0
    add x1, x0, LARGEST_PAGE
    and x1, x1, -LARGEST_PAGE /* an error becomes 0, which SHM_REMAP refuses */
    ldr w0, 4f+8
    mov x2, 0150000 /* SHM_RDONLY | SHM_REMAP | SHM_EXEC */
    mov x8, __NR_shmat
    svc 0
    tbnz x0, 63, 2f
    ldr w3, [x0]
    add x3, x0, x3
    ldr w0, 4f+12
    mov x1, sp
    ldr x2, 4f+16
    blr x3
2:  mov x0, 0 /* the program has no function to register with atexit() */
    mov x30, 0
    ldr x16, 4f
    ret x16
3:  OFFSET(agent_end)
    .balign 8
4:  .space 24 /* a struct agent_boot */
boot_end:

#define HAS_SVE 0x0f
#define HAS_SME 0xf0

    .bss
vector_features: .space 1

/* The kernel answers these two reads with the features that it supports. */
    .text
    .balign 4
start_entry:
    mrs x9, id_aa64pfr0_el1
    mrs x10, id_aa64pfr1_el1
    ubfx x9, x9, 32, 4
    ubfx x10, x10, 24, 4
    orr w9, w9, w10, lsl 4
    adrp x10, vector_features
    strb w9, [x10, :lo12:vector_features]
    b agent_start

/* Stores or loads registers, each at the place of its number in an array at `base`. */
    .macro pairs operation, base, first, second, rest:vararg
    \operation x\first, x\second, [sp, \base + 8 * \first]
    .ifnb \rest
    pairs \operation, \base, \rest
    .endif
    .endm

/*
 * Any register may be live at a site. A stub has pushed x16 and x30, put its plan in x16 and called
 * this. Registers are saved in the order of their numbers, and then the flags and the way back.
 */
    .p2align 6
probe_entry:
    .cfi_startproc
    sub sp, sp, 272
    .cfi_adjust_cfa_offset 272
    pairs stp, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    pairs stp, 0, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
    mrs x0, nzcv
    stp x0, x30, [sp, 256]
    .cfi_rel_offset x30, 264
    ldp x0, x1, [sp, 272]
    add x2, sp, 272 + 16
    stp x0, x17, [sp, 8 * 16]
    stp x1, x2, [sp, 8 * 30]
    mov x0, x16
    mov x1, sp
    bl agent_hit
    ldp x0, x30, [sp, 256]
    .cfi_restore x30
    msr nzcv, x0
    pairs ldp, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
    add sp, sp, 272
    .cfi_adjust_cfa_offset -272
    ret
    .cfi_endproc

/*
 * A stub has jumped here from the start of a function, with the hook's number in x15 and the
 * function's own code at x17. This makes a struct hook_call on the stack.
 */
hook_entry:
    .cfi_startproc
    sub sp, sp, 96
    .cfi_adjust_cfa_offset 96
    pairs stp, 0, 0, 1, 2, 3, 4, 5
    stp x6, x30, [sp, 80]
    .cfi_rel_offset x30, 88
    add x0, sp, 80
    stp x0, x17, [sp, 48]
    str x15, [sp, 64]
    mov x0, sp
    bl agent_hook
    tst w0, 0xff
    pairs ldp, 0, 0, 1, 2, 3, 4, 5
    ldr x17, [sp, 56]
    ldr x16, [sp, 72]
    ldp x6, x30, [sp, 80]
    .cfi_restore x30
    add sp, sp, 96
    .cfi_adjust_cfa_offset -96
    b.eq 1f
    mov x0, x16
    ret
1:  br x17
    .cfi_endproc

/*
 * A stub has pushed x16 and x30, and calls this before a system call instruction, with x16 set in a
 * Go program. It sets x16 if it has made the call, with the result in x0. The frame starts with the
 * number and the arguments.
 */
syscall_entry:
    .cfi_startproc
    sub sp, sp, 176
    .cfi_adjust_cfa_offset 176
    str x8, [sp]
    pairs stp, 8, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
    mrs x0, nzcv
    stp x0, x30, [sp, 160]
    .cfi_rel_offset x30, 168
    mov x0, sp
    mov x1, x16
    bl agent_own_syscall
    ands x16, x0, 0xff
    str x16, [sp, 136]
    ldp x0, x1, [sp]
    csel x0, x0, x1, ne
    str x0, [sp, 8]
    ldp x1, x30, [sp, 160]
    .cfi_restore x30
    msr nzcv, x1
    pairs ldp, 8, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
    add sp, sp, 176
    .cfi_adjust_cfa_offset -176
    ret
    .cfi_endproc

/* Calls the function in x2 with x0 and x1, on the stack whose top is in x3. */
    .globl call_on_stack
    .hidden call_on_stack
call_on_stack:
    .cfi_startproc
    stp x29, x30, [sp, -16]!
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    .cfi_def_cfa_register x29
    and sp, x3, -16
    blr x2
    mov sp, x29
    ldp x29, x30, [sp], 16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
    .cfi_endproc

/* Without vector registers, gcc calls this to clear even a small array. */
    .globl memset
    .hidden memset
memset:
    .cfi_startproc
    cbz x2, 2f
1:  subs x2, x2, 1
    strb w1, [x0, x2]
    b.ne 1b
2:  ret
    .cfi_endproc

    .macro scalable_registers operation
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \operation p\n, [sp, \n, mul vl]
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, \
        24, 25, 26, 27, 28, 29, 30, 31
    \operation z\n, [sp, 3 + \n, mul vl]
    .endr
    .endm

/*
 * A system call keeps only the low 128 bits of each vector, clears the predicates and the
 * first-fault register, and ends SME's streaming mode. x10 says whether that mode is on.
 */
    .globl machine_syscall
    .hidden machine_syscall
machine_syscall:
    .cfi_startproc
    mov x8, x0
    mov x0, x1
    mov x1, x2
    mov x2, x3
    mov x3, x4
    mov x4, x5
    mov x5, x6
    adrp x9, vector_features
    ldrb w9, [x9, :lo12:vector_features]
    ands w10, w9, HAS_SME
    b.eq 1f
    mrs x10, s3_3_c4_c2_2 /* SVCR */
    and w10, w10, 1
1:  and w9, w9, HAS_SVE
    cmn w9, w10
    b.ne 2f
    svc 0
    ret

2:  str x29, [sp, -16]!
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset x29, 0
    mov x29, sp
    .cfi_def_cfa_register x29
    addvl sp, sp, -32
    addvl sp, sp, -3
    scalable_registers str
    cbnz w10, 3f
    rdffr p0.b
    str p0, [sp, 16, mul vl]
    svc 0
    ldr p0, [sp, 16, mul vl]
    wrffr p0.b
    b 4f
3:  mrs x11, fpsr
    svc 0
    .inst 0xd503437f /* smstart sm */
    msr fpsr, x11
4:  scalable_registers ldr
    mov sp, x29
    .cfi_def_cfa_register sp
    ldr x29, [sp], 16
    .cfi_restore x29
    .cfi_adjust_cfa_offset -16
    ret
    .cfi_endproc

/*
 * The unwinding rules for stubs; see aarch64-unwind.c. x30 is live at a site, so the address to go
 * on at is in the column that libgcc keeps for signals' frames. DW_OP_GNU_encoded_addr adds a base
 * only to a number that is not 0.
 */
#define PC_COLUMN 96
#define TEXT_BASE 0xf1, 0x22, 1, 0, 0x31, 0x1c /* 1 from the base; DW_OP_lit1; DW_OP_minus */

    .macro stub_frame name, rules:vararg
    .globl \name
    .hidden \name
\name:
    .long 2f - \name - 4, \name + 4 - stub_common, 0, 0
    .byte 0
    .byte 0x16, PC_COLUMN, 6, TEXT_BASE /* DW_CFA_val_expression */
    .byte \rules
    .balign 8, 0
2:
    .endm

    .section .rodata
    .balign 8
stub_common: /* a CIE */
    .long stub_frame_bare - stub_common - 4, 0
    .byte 1
    .asciz "zRS"             /* S: the caller was interrupted, and made no call */
    .byte 4, 0x78, PC_COLUMN /* the factors 4 and -8 */
    .byte 1, 0x03            /* addresses have four bytes */
    .balign 8, 0
    /* DW_CFA_def_cfa from sp, and then DW_CFA_offset for x16 and x30. */
    stub_frame stub_frame_bare, 0x0c, 31, 0
    stub_frame stub_frame_pushed, 0x0c, 31, 16, 0x80 + 16, 2, 0x80 + 30, 1

    .section .note.GNU-stack, "", %progbits
