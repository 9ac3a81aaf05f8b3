/* Prints one hit of a probe for `sdtkit cover`: "heapsort:heap_place(position=1, value=3)". */
#pragma once

#include "record/process/hit.h"

void sample_put(struct buf *out, const struct hit *hit);
