/* Allocation that does not fail: without memory the program exits with status 2. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/* Frees a local pointer when it leaves scope. */
#define AUTO_FREE __attribute__((cleanup(free_pointee)))
void free_pointee(void *pointer);

/* Call this when another library reports that it is out of memory. */
_Noreturn void exit_without_memory(void);

NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *memory, size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t length);
NEVER_NULL PRINTF_LIKE(1) char *xasprintf(const char *format, ...);
NEVER_NULL __attribute__((format(printf, 1, 0))) char *xvasprintf(const char *format,
                                                                  va_list arguments);

/* Many small objects that are freed together. A zeroed arena is ready for use. */
struct arena {
    struct arena_block *blocks;
    size_t used;
};

/* The memory is zeroed and aligned for any type. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t size);
NEVER_NULL void *arena_copy(struct arena *arena, const void *bytes, size_t size);
NEVER_NULL char *arena_strndup(struct arena *arena, const char *text, size_t length);
NEVER_NULL char *arena_strdup(struct arena *arena, const char *text);
NEVER_NULL PRINTF_LIKE(2) char *arena_printf(struct arena *arena, const char *format, ...);
NEVER_NULL __attribute__((format(printf, 2, 0))) char *
arena_vprintf(struct arena *arena, const char *format, va_list arguments);
void arena_free(struct arena *arena);
