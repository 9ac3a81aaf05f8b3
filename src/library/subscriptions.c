#include "library/subscriptions.h"

#include <errno.h>
#include <stdlib.h>

#include "library/point.h"

/* A connection, with copies of its strings. */
struct link {
    struct link *next;
    struct sdtkit_probe_ probe;
    char types[SDTKIT_MAX_FIELDS + 1];
    char name[];
};

/* One call of sdtkit_enable() or sdtkit_disable(). */
struct rule {
    struct rule *next;
    bool is_enabled;
    char pattern[];
};

static struct link *links; /* oldest first */
static struct rule *rules; /* newest first */
static char *recorded;     /* a glob, or NULL */

static bool is_same(const struct link *link, const struct connection *connection)
{
    if (link->probe.function != connection->probe.function ||
        link->probe.data != connection->probe.data)
        return false;
    return !strcmp(link->name, connection->name) && !strcmp(link->types, connection->types);
}

/* Returns the pointer that leads to the connection, or else the NULL that ends the list. */
static struct link **find_link(const struct connection *connection)
{
    struct link **at = &links;

    while (*at && !is_same(*at, connection))
        at = &(*at)->next;
    return at;
}

int subscriptions_connect(const struct connection *connection)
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

int subscriptions_disconnect(const struct connection *connection)
{
    struct link **at = find_link(connection), *link = *at;

    if (!link)
        return -ENOENT;
    *at = link->next;
    free(link);
    return 0;
}

int subscriptions_set_enabled(const char *pattern, bool is_enabled)
{
    size_t size = strlen(pattern) + 1;
    struct rule *rule = malloc(sizeof *rule + size);

    if (!rule)
        return -ENOMEM;
    *rule = (struct rule){rules, is_enabled};
    memcpy(rule->pattern, pattern, size);
    rules = rule;

    /* An older rule with the same pattern can never decide again. */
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

int subscriptions_set_recorded(const char *pattern)
{
    free(recorded);
    recorded = pattern ? strdup(pattern) : NULL;
    return pattern && !recorded ? -ENOMEM : 0;
}

static bool is_enabled(const struct sdtkit_point_ *point)
{
    for (const struct rule *rule = rules; rule; rule = rule->next)
        if (point_matches(point, rule->pattern))
            return rule->is_enabled;
    return true;
}

bool subscriptions_would_record(const struct sdtkit_point_ *point)
{
    return recorded && point_matches(point, recorded) && is_enabled(point);
}

size_t subscriptions_list_probes(const struct sdtkit_point_ *point, struct sdtkit_probe_ *probes)
{
    const char *types = point_types(point);
    size_t count = 0;

    if (!is_enabled(point))
        return 0;
    for (const struct link *link = links; link; link = link->next) {
        if (strcmp(link->types, types) != 0 || !point_matches(point, link->name))
            continue;
        if (probes)
            probes[count] = link->probe;
        count++;
    }
    return count;
}
