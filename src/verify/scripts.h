/* Finds and parses the tapsets among a set's SystemTap scripts, and resolves their probe points. */
#pragma once

#include "verify/check.h"
#include "verify/points.h"

struct script {
    const struct set_file *file;
    const struct set_file *link; /* a link to it in a tapset directory, or NULL */
    const char *arch;            /* the value of `arch` in its conditions */
    bool is_generated;           /* by sdtkit, as its banner says */
    bool is_parsed;
    struct tapset tapset;
    struct script_error error; /* if it is not parsed */
};

typedef VEC(struct script) script_list;

struct scripts {
    struct check *check;
    script_list tapsets;
    /* Generated tapsets that are shipped as documentation. They define no alias for others. */
    script_list examples;
    struct macros library; /* from the .stpm files */
    struct resolver resolver;
    const struct script *over_limit; /* the script in which the resolver reached its limit */
};

void scripts_read(struct scripts *scripts, struct check *check);
/* As resolver_resolve(), for a point of `script`. Once `over_limit` is set, results are void. */
struct resolution scripts_resolve(struct scripts *scripts, const struct script *script,
                                  const struct point *point);
void scripts_free(struct scripts *scripts);

/* A line of 0 stands for the file as a whole. */
struct location script_location(const struct script *script, unsigned line, unsigned column);
/* "the alias NAME", or "a probe" */
const char *describe_tapset_probe(struct check *check, const struct tapset_probe *probe);
/* Whether it is shipped as documentation or as source, and was not named itself. */
bool script_is_example(const struct set_file *file);
/* Whether a directory in the path is called tapset or tapsets. */
bool in_tapset_directory(const char *path);
