/* The lines that give a spec file static probes. template.spec has them all in place. */
#pragma once

#include "adopt/project.h"

/* Each block is whole lines. With --system they use sdtkit's RPM macros. */
struct spec_blocks {
    const char *sdt_switch;
    const char *requirements;
    const char *command;         /* the name of what takes the flags, for messages */
    const char *command_pattern; /* as in struct build_system */
    const char *configure_flags; /* words, not lines */
    const char *check;
    const char *files;
};

/* The text of template.spec, whose placeholders are not filled in. */
struct spec_blocks spec_template_blocks(struct arena *arena);
/* The blocks for this project and its provider files. */
struct spec_blocks spec_blocks_for(struct project *project);

/* The line of %check that tests one provider file with sdtkit.sh. */
const char *spec_check_line(struct project *project, const struct wiring *wiring);
/* The words, led by a space, with which %sdt_check tests one provider file. */
const char *spec_check_options(struct project *project, const struct wiring *wiring);
