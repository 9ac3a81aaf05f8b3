/*
 * A program may be built with ThreadSanitizer while this library is not. The sanitizer then misses
 * our atomic operations and would report false races, so these tell it of the ordering.
 */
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
