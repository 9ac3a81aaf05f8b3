/* Finds the place in a spec file for each block that gives it static probes. */
#pragma once

#include "adopt/project.h"

/* What makes a word, in any case, the name of an option or a switch for static probes. */
bool name_is_about_probes(struct arena *arena, const char *name);

struct spec_editor {
    struct project *project;
    struct document *spec;
    struct error *error;
};

/*
 * Each of these fails if it cannot be sure of the place, and then leaves the lines to the user.
 * The switch is added first, since the requirements go below it.
 */

/* Whether the spec has a switch for probes, under any name. */
bool spec_has_switch(const struct document *spec);
/* Defines %{sdt}: from the spec's own switch if it has one, else with these lines. */
bool spec_add_switch(const struct spec_editor *editor, const char *lines);
bool spec_add_requirements(const struct spec_editor *editor, const char *lines);
bool spec_add_flags(const struct spec_editor *editor, const struct build_system *system,
                    const char *flags);
bool spec_add_to_install(const struct spec_editor *editor, const char *lines);
bool spec_has_check(const struct document *spec);
bool spec_add_check(const struct spec_editor *editor, const char *lines);
/* The lines go to the package that ships the target; if that is NULL, to the main package. */
bool spec_add_files(const struct spec_editor *editor, const struct target *target,
                    const char *lines);
