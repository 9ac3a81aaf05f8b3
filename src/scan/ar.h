/* Walks an ar archive in memory: a static library or a deb. */
#pragma once

#include "base/error.h"

/* `offset` and `size` locate the member's contents in the archive. Returns false to fail. */
typedef bool ar_visitor(void *context, const char *name, size_t offset, size_t size,
                        struct error *error);

/* Fails if the visitor does, or if the archive is damaged. */
bool ar_each_member(char *bytes, size_t size, ar_visitor *visit, void *context,
                    struct error *error);
