/* Finds programs that call exec without the C library, where the agent would not see it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the machine code seems to have a system call instruction of its own for exec. */
bool code_has_own_exec(const uint8_t *code, size_t size);
