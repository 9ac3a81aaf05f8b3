#include "library/wishes.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "library/point.h"

struct link {
    struct link *next;
    struct sdtkit_probe_ probe;
    char types[SDTKIT_MAX_FIELDS + 1];
    char name[];
};

struct rule {
    struct rule *next;
    bool is_enabled;
    char pattern[];
};

static struct link *links; /* oldest first */
static struct rule *rules; /* newest first */
static char *recorded;

bool name_matches(const char *pattern, const char *name)
{
    size_t plain = strcspn(pattern, "*?[\\");

    return !strncmp(pattern, name, plain) &&
           (pattern[plain] ? fnmatch(pattern, name, 0) == 0 : !name[plain]);
}

/* Returns where the connection is, or the end of the list. */
static struct link **find_link(const struct connection *wanted)
{
    struct link **at = &links;

    while (*at &&
           ((*at)->probe.function != wanted->probe.function ||
            (*at)->probe.data != wanted->probe.data || strcmp((*at)->name, wanted->name) != 0 ||
            strcmp((*at)->types, wanted->types) != 0))
        at = &(*at)->next;
    return at;
}

int wishes_connect(const struct connection *connection)
{
    struct link **at = find_link(connection);
    size_t size = strlen(connection->name) + 1;

    if (*at)
        return -EEXIST;
    if (!(*at = calloc(1, sizeof **at + size)))
        return -ENOMEM;
    (*at)->probe = connection->probe;
    memcpy((*at)->types, connection->types, strnlen(connection->types, SDTKIT_MAX_FIELDS));
    memcpy((*at)->name, connection->name, size);
    return 0;
}

int wishes_disconnect(const struct connection *connection)
{
    struct link **at = find_link(connection), *link = *at;

    if (!link)
        return -ENOENT;
    *at = link->next;
    free(link);
    return 0;
}

int wishes_switch(const char *pattern, bool is_enabled)
{
    size_t size = strlen(pattern) + 1;
    struct rule *rule = malloc(sizeof *rule + size);

    if (!rule)
        return -ENOMEM;
    *rule = (struct rule){rules, is_enabled};
    memcpy(rule->pattern, pattern, size);
    rules = rule;
    for (struct rule **at = &rule->next, *old; (old = *at);) {
        if (!strcmp(old->pattern, pattern)) {
            *at = old->next;
            free(old);
        } else {
            at = &old->next;
        }
    }
    return 0;
}

int wishes_record(const char *pattern)
{
    free(recorded);
    recorded = pattern ? strdup(pattern) : NULL;
    return pattern && !recorded ? -ENOMEM : 0;
}

static bool is_enabled(const char *name)
{
    for (const struct rule *rule = rules; rule; rule = rule->next)
        if (name_matches(rule->pattern, name))
            return rule->is_enabled;
    return true;
}

bool wishes_would_record(const struct sdtkit_point_ *point)
{
    return recorded && name_matches(recorded, point_name(point)) && is_enabled(point_name(point));
}

size_t wishes_probes(const struct sdtkit_point_ *point, struct sdtkit_probe_ *probes)
{
    const char *name = point_name(point), *types = point_types(point);
    size_t count = 0;

    if (!is_enabled(name))
        return 0;
    for (const struct link *link = links; link; link = link->next) {
        if (strcmp(link->types, types) != 0 || !name_matches(link->name, name))
            continue;
        if (probes)
            probes[count] = link->probe;
        count++;
    }
    return count;
}
