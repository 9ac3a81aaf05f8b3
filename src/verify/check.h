/* What the parts of verify() share. Each check adds to the findings. */
#pragma once

#include "verify/paths.h"
#include "verify/rules.h"
#include "verify/verify.h"

struct check {
    const struct verify_options *options;
    struct findings *findings;
    struct model against;
    struct model in_notes; /* refers to the probes that the binaries declare */
    struct set set;
    struct paths paths;
    /* All inputs were read. If not, what seems absent may only be unread, and is not reported. */
    bool is_complete;
    struct arena arena;
};

/* Some sites of one probe. */
struct uses {
    const struct use *items;
    size_t count;
};

/* Whether the probe is @optional, or --allow-missing names it. */
bool check_may_be_absent(const struct check *check, const char *full_name);
/* From --against or else the binary's own note; or NULL. */
const struct probe *check_declaration(const struct check *check, const struct use *use);
/* "at probes.d:8" or "in the note of BINARY" */
const char *check_describe_declaration(struct check *check, const struct probe *probe);
/* Adds a finding about a site. The message follows the probe's name. */
PRINTF_LIKE(4)
struct finding *check_report(struct check *check, const struct rule *rule, const struct use *use,
                             const char *format, ...);
void finding_set_source(struct check *check, struct finding *finding, const struct probe *probe);

void check_presence(struct check *check);
void check_absence(struct check *check);
void check_binaries(struct check *check);
void check_places(struct check *check, const struct use_list *probe);
void check_semaphores(struct check *check);
/* The sites are those of one file. */
void check_arguments(struct check *check, struct uses uses);
/* Returns how many tapsets there are. */
size_t check_tapsets(struct check *check);

/* The run of sites from `start` that are in the same file, or in the same binary. */
struct uses uses_in_file(const struct use_list *list, size_t start);
struct uses uses_in_binary(const struct use_list *list, size_t start);
