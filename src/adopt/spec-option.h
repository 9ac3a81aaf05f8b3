/* Ties upstream's own option for probes to a spec file's switch. */
#pragma once

#include "adopt/spec-edit.h"

/* The two forms of an option, each a word of a command. Both are NULL if it is not known. */
struct spec_option {
    const char *on;
    const char *off;
};

/*
 * Has the build take the macro %{sdt_option}, which the caller then defines from `option`. `name`
 * is the user's word for the option, or NULL to look for one in the spec. `option` stays unknown if
 * the spec's own switch already decides.
 */
bool spec_option_tie(const struct spec_editor *editor, const char *name,
                     struct spec_option *option);
