/* Tells ThreadSanitizer of orders that it cannot see, when the program has it and we do not. */
#pragma once

__attribute__((weak, visibility("default"))) void __tsan_acquire(void *address);
__attribute__((weak, visibility("default"))) void __tsan_release(void *address);

static inline void sanitizer_acquire(const void *address)
{
    if (__builtin_expect(!!__tsan_acquire, 0) && address)
        __tsan_acquire((void *)address);
}

static inline void sanitizer_release(const void *address)
{
    if (__builtin_expect(!!__tsan_release, 0))
        __tsan_release((void *)address);
}
