/*
 * librpm, libarchive and liblzma take longer to load than a binary takes to list, so they are
 * loaded on first use. A user lists the functions that it needs:
 *
 *     #define LZMA_FUNCTIONS(F) F(lzma_code) F(lzma_end)
 *     LAZY_LIBRARY(lzma, LIBLZMA_SONAME, LZMA_FUNCTIONS)
 *
 * and after load_lzma(error) has succeeded, calls lzma.lzma_code(...).
 */
#pragma once

#include "base/error.h"

/* For LAZY_LIBRARY. Fills `table`, which has a function pointer for each name. */
bool library_load(const char *soname, const char *const *names, size_t count, void *table,
                  struct error *error);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators
#define LAZY_POINTER(function) __typeof__(function) *function;
#define LAZY_NAME(function) #function,
#define LAZY_LIBRARY(table, soname, functions)                                                     \
    static struct {                                                                                \
        functions(LAZY_POINTER)                                                                    \
    } table;                                                                                       \
    static bool load_##table(struct error *error)                                                  \
    {                                                                                              \
        static const char *const names[] = {functions(LAZY_NAME)};                                 \
        static bool loaded;                                                                        \
        return loaded || (loaded = library_load(soname, names, COUNT_OF(names), &table, error));   \
    }
// NOLINTEND(bugprone-macro-parentheses)
