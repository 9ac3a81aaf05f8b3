/* Lets a provider file be one side of a diff, by giving each probe a site as a build would. */
#pragma once

#include "verify/set.h"

/*
 * Adds one file to the set. It has sites for each processor of `other`, since the widths of longs
 * and pointers depend on that. The model must outlive the set.
 */
void provider_side_add(struct set *set, const char *path, const struct model *model,
                       const struct set *other);
