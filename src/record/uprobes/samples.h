/* The hit that a uprobe's sample stands for. */
#pragma once

#include "record/kernel/bpf/records.h"
#include "record/process/hit.h"

/* The hit's fields last until the next call. */
struct hit sample_decode(const struct sample *sample, struct target *target);
