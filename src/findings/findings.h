/* The errors, warnings and notes of one run of verify, diff, cover or record. */
#pragma once

#include "base/diagnostic.h"
#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"
#include "provider/model.h"
#include "scan/location.h"

struct rule {
    const char *name; /* stable: people filter reports by it */
    enum severity severity;
    const char *summary;
    const char *hint; /* what to do about it, or NULL */
};

/* Whether one of the rules has this name. */
bool rules_have(const struct rule *rules, size_t count, const char *name);

struct finding {
    const struct rule *rule;
    enum severity severity;
    struct location location;
    struct location source; /* the probe's declaration; its file may be NULL */
    const char *label;      /* the location as text, or the command if there is none */
    const char *probe;      /* or NULL */
    const char *message;
    const char *hint;
    struct finding *next_of_subject;
};

/* A probe or a file that was checked, with its findings. In JUnit it becomes a test case. */
struct subject {
    const char *name;
    struct finding *first, *last;
};

/* A count for the summary. */
struct tally {
    const char *singular;
    const char *plural;
    size_t count;
};

/* Set the members down to `main_input`, and zero the rest. The text of findings is copied. */
struct findings {
    const char *command; /* "sdtkit verify" */
    bool strict;         /* warnings become errors */
    string_list ignored; /* names of rules */
    /* SARIF needs a file for every finding. This one, if not NULL, serves for those without. */
    const char *main_input;

    VEC(struct finding *) list;
    VEC(struct subject *) subjects;
    VEC(struct tally) tallies;
    size_t counts[SEVERITY_TROUBLE + 1];
    size_t ignored_count;
    struct map subjects_by_name;
    struct arena arena;
};

/*
 * `location` and `probe` may be NULL. The subject is the probe, or else the file. This returns the
 * finding even if its rule is ignored.
 */
PRINTF_LIKE(5)
struct finding *findings_add(struct findings *findings, const struct rule *rule,
                             const struct location *location, const char *probe, const char *format,
                             ...);
/* Replaces the rule's hint for this finding. */
PRINTF_LIKE(3)
void findings_hint(struct findings *findings, struct finding *finding, const char *format, ...);
/* Ties a finding to a declaration in a provider file. Does nothing for NULL or one from a note. */
void findings_set_source(struct findings *findings, struct finding *finding,
                         const struct probe *declaration);
/* Records that an input could not be read. `location` may be NULL if the error has a place. */
void findings_add_failure(struct findings *findings, const struct location *location,
                          const struct error *error);

/* Records that something was checked, so that reports show it even if it passed. */
struct subject *findings_subject(struct findings *findings, const char *name);
/* Adds a count to the summary. The nouns are not copied. */
void findings_tally(struct findings *findings, size_t count, const char *singular,
                    const char *plural);

/* Errors, including inputs that could not be read. */
size_t findings_error_count(const struct findings *findings);
/* The exit status: 2 if the check could not be made, 1 if there is an error, or 0. */
int findings_status(const struct findings *findings);
void findings_free(struct findings *findings);
