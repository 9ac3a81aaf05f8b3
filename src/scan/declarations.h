/* Compares two declarations of one probe, such as those in a binary and in a provider file. */
#pragma once

#include "provider/model.h"

/* Whether it is a name like "arg2", which an argument gets when its declaration gives it none. */
bool argument_is_unnamed(const struct argument *argument);
/* Whether tracers would read the two differently. An unknown type differs from no other. */
bool argument_types_differ(const struct argument *left, const struct argument *right);

/*
 * Returns the index in `new` of the argument that `old` has at `index`. That is `index` itself
 * unless the argument has moved. An argument is recognised by its name or, if it has none, by
 * having exchanged types with another.
 */
size_t argument_position(const struct probe *old, size_t index, const struct probe *new);
