/* Whether scripts written for one release's probes still work with the next. */
#pragma once

#include "findings/findings.h"

/* Each side is anything that a set can hold, or a baseline. `allow_missing` has globs. */
void diff(const char *old_path, const char *new_path, const string_list *allow_missing,
          struct findings *findings);
