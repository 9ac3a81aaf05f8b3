#include "library/table.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "library/point.h"
#include "library/probes.h"
#include "library/readers.h"
#include "library/sleds.h"
#include "library/subscriptions.h"

/* A loaded program or shared library that has sites. */
struct module {
    struct module *next;
    const struct sdtkit_entry_ *start, *end;
    size_t users; /* each of its source files has a constructor that loads it */
};

/* Skips the empty entry that each source file adds so that the section exists. */
#define EACH_ENTRY(entry, module)                                                                  \
    for (const struct sdtkit_entry_ *(entry) = (module)->start; (entry) < (module)->end;           \
         (entry)++)                                                                                \
        if ((entry)->point)

/* No thread waits for readers while it holds this lock, so a probe function may take it too. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct module *modules;

static void take_mutex(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void enter_child(void)
{
    readers_forget_others();
    unlock();
}

static void prepare_for_forks(void)
{
    pthread_atfork(take_mutex, unlock, enter_child);
}

static void lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, prepare_for_forks);
    take_mutex();
}

/* Brings a site into line with the subscriptions. */
static int update_site(const struct sdtkit_entry_ *entry, struct sleds *sleds)
{
    struct sdtkit_point_ *point = offset_target(&entry->point);
    int result = probes_update(point);
    uint32_t activity = 0;

    if (sdtkit_probes_(point))
        activity |= SDTKIT_CALLS_;
    if (subscriptions_would_record(point))
        activity |= SDTKIT_RECORDS_;
    if (activity)
        readers_prepare();
    __atomic_store_n(&point->activity, activity, __ATOMIC_RELEASE);
    if (!entry->sled)
        return result;

    int patched =
        sleds_set(sleds, offset_target(&entry->sled), activity || point_is_watched(point));

    /* Failing to disarm a sled is no error: the site then tests its flag, which costs only time. */
    if (result == 0 && activity)
        return patched;
    return result;
}

/* A NULL pattern matches every site. Goes on after a failure, and returns the first one. */
static int update_modules(const struct module *first, const char *pattern)
{
    struct sleds sleds = {0};
    int failure = 0;

    for (const struct module *module = first; module; module = module->next) {
        EACH_ENTRY (entry, module) {
            if (pattern && !point_matches(offset_target(&entry->point), pattern))
                continue;

            int result = update_site(entry, &sleds);
            if (failure == 0)
                failure = result;
        }
    }
    sleds_finish(&sleds);
    probes_collect();
    return failure;
}

static int update(const char *pattern)
{
    return update_modules(modules, pattern);
}

static struct module **find_module(const struct sdtkit_entry_ *start)
{
    struct module **at = &modules;

    while (*at && (*at)->start != start)
        at = &(*at)->next;
    return at;
}

void sdtkit_load_(const struct sdtkit_entry_ *start, const struct sdtkit_entry_ *end)
{
    int saved = errno;

    lock();

    struct module **at = find_module(start);
    if (*at) {
        (*at)->users++;
    } else if ((*at = malloc(sizeof **at))) {
        **at = (struct module){NULL, start, end, 1};
        update_modules(*at, NULL);
    }
    unlock();
    errno = saved;
}

/* Recording stays on, because at exit other threads may still be firing these sites. */
void sdtkit_unload_(const struct sdtkit_entry_ *start)
{
    lock();

    struct module **at = find_module(start), *module = *at;
    if (module && --module->users == 0) {
        EACH_ENTRY (entry, module) {
            struct sdtkit_point_ *point = offset_target(&entry->point);

            __atomic_fetch_and(&point->activity, ~(uint32_t)SDTKIT_CALLS_, __ATOMIC_RELAXED);
            probes_clear(point);
        }
        *at = module->next;
        free(module);
        probes_collect();
    }
    unlock();
}

/* Whether a binary was built with another prototype for the tracepoint. */
static bool has_other_types(const char *name, const char *types)
{
    for (const struct module *module = modules; module; module = module->next) {
        EACH_ENTRY (entry, module) {
            const struct sdtkit_point_ *point = offset_target(&entry->point);

            if (!strcmp(point_name(point), name) && !types_are_of_marker(point_types(point)) &&
                strcmp(point_types(point), types) != 0)
                return true;
        }
    }
    return false;
}

int sdtkit_connect_(const char *name, const char *types, void (*function)(void), void *data)
{
    struct connection connection = {name, types, {function, data}};

    if (!name || !function)
        return -EINVAL;
    lock();

    int result = !types_are_of_marker(types) && has_other_types(name, types)
                     ? -EPROTOTYPE
                     : subscriptions_connect(&connection);
    if (result == 0 && (result = update(name)) != 0) {
        subscriptions_disconnect(&connection);
        update(name);
    }
    unlock();
    return result;
}

int sdtkit_disconnect_(const char *name, const char *types, void (*function)(void), void *data)
{
    if (!name)
        return -EINVAL;
    lock();

    int result = subscriptions_disconnect(&(struct connection){name, types, {function, data}});
    if (result == 0)
        result = update(name);
    unlock();
    return result;
}

static int set_enabled(const char *pattern, bool is_enabled)
{
    if (!pattern)
        return -EINVAL;
    lock();

    int result = subscriptions_set_enabled(pattern, is_enabled);
    if (result == 0)
        result = update(pattern);
    unlock();
    return result;
}

int sdtkit_enable(const char *pattern)
{
    return set_enabled(pattern, true);
}

int sdtkit_disable(const char *pattern)
{
    return set_enabled(pattern, false);
}

int table_record(const char *pattern)
{
    lock();

    int subscribed = subscriptions_set_recorded(pattern);
    int updated = update(NULL);
    unlock();
    return subscribed ? subscribed : updated;
}

static struct sdtkit_site describe(const struct sdtkit_entry_ *entry)
{
    const struct sdtkit_point_ *point = offset_target(&entry->point);

    return (struct sdtkit_site){
        .name = point_name(point),
        .file = (const char *)&entry->file + entry->file,
        .line = entry->line,
        .is_marker = types_are_of_marker(point_types(point)),
        .is_active = sdtkit_activity_(point),
        .is_nop =
            entry->sled && !sled_is_armed(offset_target(&entry->sled)) && !point_is_watched(point),
    };
}

static const char *keep_text(char **room, const char *text)
{
    const char *copy = *room;

    *room = stpcpy(*room, text) + 1;
    return copy;
}

/*
 * Counts the sites, and returns the size of their strings. Unless `sites` is NULL, it also copies
 * the sites there and the strings to `room`.
 */
static size_t copy_sites(struct sdtkit_site *sites, char *room, size_t *count)
{
    size_t size = 0;

    *count = 0;
    for (const struct module *module = modules; module; module = module->next) {
        EACH_ENTRY (entry, module) {
            struct sdtkit_site site = describe(entry);

            if (!site.line)
                continue;
            size += strlen(site.name) + strlen(site.file) + 2;
            if (sites) {
                site.name = keep_text(&room, site.name);
                site.file = keep_text(&room, site.file);
                sites[*count] = site;
            }
            ++*count;
        }
    }
    return size;
}

struct sdtkit_site *sdtkit_sites(size_t *count)
{
    lock();

    size_t text_size = copy_sites(NULL, NULL, count);
    struct sdtkit_site *sites = malloc(*count * sizeof *sites + text_size + 1);
    if (sites)
        copy_sites(sites, (char *)(sites + *count), count);
    else
        *count = 0;
    unlock();
    return sites;
}
