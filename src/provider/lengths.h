/* Which strings come with their length, so that nothing reads past it. */
#pragma once

#include "provider/model.h"

/* Whether the argument's type allows it to be a length. */
bool argument_may_be_length(const struct argument *argument);

/*
 * The `length_argument` that a string has when no @length tag says otherwise: the next argument,
 * if its name plainly says that it is the string's length. Notes of declarations leave this rule to
 * their reader, so a change to it changes what binaries that are already built mean.
 */
unsigned default_length_argument(const struct probe *probe, size_t index);
/* Applies that rule to all the arguments. Their names and kinds must be known. */
void probe_set_default_lengths(struct probe *probe);
/* Whether a tag has changed what that rule gives. */
bool probe_has_tagged_lengths(const struct probe *probe);
/* Between two declarations of one probe. Does nothing if they differ in their kinds of argument. */
void probe_copy_lengths(struct probe *to, const struct probe *from);
