/* The system calls that matter to a tracer, by their numbers on each processor. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct call {
    uint16_t elf_machine;
    uint64_t number;
    uint64_t arguments[6];
};

/* Returns a call without arguments. */
struct call call_sigaction(uint16_t elf_machine);

#define CALL_ENDLESS UINT64_MAX

struct call_timeout {
    uint64_t nanoseconds; /* or CALL_ENDLESS */
    int result;           /* of the call, when they have passed */
};

/* Returns false unless the call is a wait that is safe to repeat after EINTR. */
bool call_get_timeout(const struct call *call, pid_t tid, struct call_timeout *timeout);
