/* The names of system calls, from the headers that sdtkit was built with. */
#pragma once

#include "record/kernel/bpf/records.h"

enum {
    /* One for each number and one for all higher numbers, for 64-bit and for 32-bit code. */
    SYSCALL_SLOTS = 2 * (SYSCALL_NUMBERS + 1),
};

/* Whether the BPF programs know this processor's registers. */
bool syscalls_are_known(void);
/* `call` is as in a record. */
unsigned syscall_slot(uint32_t call);
/* Such as "read"; for a call that the headers lack, "unknown_452". The caller frees it. */
char *syscall_name(uint32_t call);
