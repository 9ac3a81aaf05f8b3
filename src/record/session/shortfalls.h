/* Turns every process, file and site that could not be watched into a warning. */
#pragma once

#include "findings/findings.h"
#include "record/process/objects.h"
#include "record/process/untraced.h"

void shortfalls_add(const struct objects *objects, const untraced_list *untraced,
                    struct findings *findings);
