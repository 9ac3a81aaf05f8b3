#include "verify/points.h"

#include <fnmatch.h>

#include "verify/systemtap-names.h"

enum {
    MAX_ALIAS_DEPTH = 16,
    STEPS_PER_POINT = 20,
};

struct alias {
    const struct tapset_probe *probe;
    const struct alias *next; /* another definition of the name */
};

/* The aliases that are being expanded, from the innermost outwards. */
struct expansion {
    const struct alias *alias;
    const struct expansion *outer;
    unsigned depth;
};

void resolver_start(struct resolver *resolver, const struct set *set, const struct paths *paths)
{
    resolver->targets = (struct targets){.set = set, .paths = paths, .limit = &resolver->limit};
    VEC_EACH (file, &set->files)
        VEC_EACH (binary, &(*file)->binaries)
            VEC_EACH (site, &(*binary)->sites)
                if (site->place != SITE_DEAD)
                    use_index_add(&resolver->marks, site->name, (struct use){*file, *binary, site});
}

void resolver_add_aliases(struct resolver *resolver, const struct tapset_probe *probe)
{
    VEC_EACH (name, &probe->names) {
        struct alias *alias = arena_alloc(&resolver->arena, sizeof *alias);
        void **slot = name_slot(&resolver->aliases, *name);

        *alias = (struct alias){probe, *slot};
        *slot = alias;
        VEC_PUSH(&resolver->alias_names, *name);
    }
}

bool resolver_is_over_limit(const struct resolver *resolver)
{
    return work_is_over_limit(&resolver->limit);
}

void resolver_free(struct resolver *resolver)
{
    targets_free(&resolver->targets);
    use_index_free(&resolver->marks);
    map_free(&resolver->aliases);
    VEC_FREE(&resolver->alias_names);
    VEC_FREE(&resolver->matches);
    arena_free(&resolver->arena);
}

/* `provider` is a glob, or NULL for any. */
static bool has_provider(const struct site *site, const char *provider)
{
    return !provider || fnmatch(provider, site->provider, 0) == 0;
}

/* Without a target, the point is for whichever process is traced. */
static void add_matches(struct resolver *resolver, const struct use_list *list,
                        const struct target *target, const char *provider)
{
    if (!list || !work_spend(&resolver->limit, list->uses.count))
        return;
    VEC_EACH (use, &list->uses)
        if (has_provider(use->site, provider) && (!target || target_has_file(target, use->file)))
            VEC_PUSH(&resolver->matches, use);
}

static bool lacks_provider(struct resolver *resolver, const struct target *target,
                           const char *provider)
{
    for (size_t i = 0; i < target->count; i++)
        VEC_EACH (binary, &target->files[i]->binaries)
            VEC_EACH (site, &(*binary)->sites)
                if (!work_spend(&resolver->limit, 1) || has_provider(site, provider))
                    return false;
    return true;
}

/* stap turns each hyphen in a mark into "__". It does not do so for the names in notes. */
static void put_mark_pattern(struct buf *out, const char *mark)
{
    bool may_have_range = strchr(mark, '[') != NULL;

    for (; *mark; mark++) {
        if (*mark == '-' && !may_have_range)
            buf_puts(out, "__");
        else
            buf_putc(out, *mark);
    }
}

static enum point_state find_mark(struct resolver *resolver, const struct target *target,
                                  const struct point *point)
{
    size_t earlier_matches = resolver->matches.count;
    AUTO_BUF buffer = {0};

    put_mark_pattern(&buffer, point->mark);

    const char *mark = buf_text(&buffer);
    if (!is_glob(mark))
        add_matches(resolver, use_index_find(&resolver->marks, mark), target, point->provider);
    else if (work_spend(&resolver->limit, resolver->marks.lists.count))
        VEC_EACH (list, &resolver->marks.lists)
            if (fnmatch(mark, (*list)->name, 0) == 0)
                add_matches(resolver, *list, target, point->provider);

    if (resolver->matches.count > earlier_matches)
        return POINT_LIVE;
    if (point->provider && target && lacks_provider(resolver, target, point->provider))
        return POINT_NO_PROVIDER;
    return POINT_NO_MARK;
}

static struct resolution resolve_process(struct resolver *resolver, const struct point *point)
{
    struct resolution result = {POINT_FOREIGN, .point = *point};
    const struct target *target = NULL;

    if (point->process && *point->process) {
        result.path = point->process;
        target = targets_find(&resolver->targets, point->process, false);
    }
    if (point->library && *point->library && (!target || target->state == POINT_LIVE)) {
        result.path = point->library;
        target = targets_find(&resolver->targets, point->library, true);
    }
    if (target)
        result.state = target->state;
    if (point->mark && !point_is_faulty(result.state))
        result.state = find_mark(resolver, target, point);
    return result;
}

/* For a name that is not exactly that of an alias in the set. */
static bool stap_may_know(struct resolver *resolver, const char *name)
{
    size_t first_length = strcspn(name, ".");

    if (!*name || is_systemtap_name(name, first_length))
        return true;
    /* An alias may have a suffix, as in ALIAS.return. */
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
        if (map_get(&resolver->aliases, name, dot - name))
            return true;
    if (!is_glob(name))
        return false;
    if (strcspn(name, "*?[") < first_length ||
        !work_spend(&resolver->limit, resolver->alias_names.count))
        return true;
    VEC_EACH (alias, &resolver->alias_names)
        if (fnmatch(name, *alias, 0) == 0)
            return true;
    return false;
}

static bool is_being_expanded(const struct expansion *expansion, const struct alias *alias)
{
    for (; expansion; expansion = expansion->outer)
        if (expansion->alias == alias)
            return true;
    return false;
}

/* A suffix, as in ALIAS.mark("done"), is added to each of the alias's points. */
static struct point add_suffix(struct point base, const struct point *suffix)
{
    if (suffix->library)
        base.library = suffix->library;
    if (suffix->provider)
        base.provider = suffix->provider;
    if (suffix->mark)
        base.mark = suffix->mark;
    return base;
}

static struct resolution resolve(struct resolver *resolver, const struct point *point,
                                 const struct expansion *outer);

/* Returns the best result of all the points in all the definitions of an alias. */
static struct resolution resolve_alias(struct resolver *resolver, const struct point *point,
                                       const struct alias *first, const struct expansion *outer)
{
    struct resolution best = {POINT_ALIAS_LOOP, .point = *point};
    bool has_result = false;

    for (const struct alias *alias = first; alias && work_spend(&resolver->limit, 1);
         alias = alias->next) {
        struct expansion expansion = {alias, outer, outer ? outer->depth + 1 : 1};

        if (is_being_expanded(outer, alias))
            continue;
        VEC_EACH (base, &alias->probe->points) {
            struct point joined = add_suffix(*base, point);
            struct resolution result = resolve(resolver, &joined, &expansion);

            if (!has_result || result.state < best.state)
                best = result;
            has_result = true;
            if (base->is_sufficient && result.state == POINT_LIVE)
                break;
        }
    }
    return best;
}

static struct resolution resolve(struct resolver *resolver, const struct point *point,
                                 const struct expansion *outer)
{
    bool is_too_deep = outer && outer->depth > MAX_ALIAS_DEPTH;

    if (point->unknown_macro)
        return (struct resolution){POINT_UNKNOWN_MACRO, .point = *point};
    if (is_too_deep || !work_spend(&resolver->limit, STEPS_PER_POINT))
        return (struct resolution){POINT_FOREIGN, .point = *point};
    if (point->is_process)
        return resolve_process(resolver, point);

    const struct alias *alias = name_get(&resolver->aliases, point->name);
    if (alias)
        return resolve_alias(resolver, point, alias, outer);
    if (stap_may_know(resolver, point->name))
        return (struct resolution){POINT_FOREIGN, .point = *point};
    return (struct resolution){POINT_NO_ALIAS, .point = *point};
}

struct resolution resolver_resolve(struct resolver *resolver, const struct point *point)
{
    resolver->matches.count = 0;

    struct resolution result = resolve(resolver, point, NULL);
    result.matches.items = resolver->matches.items;
    result.matches.count = resolver->matches.count;
    VEC_EACH (use, &result.matches) {
        const struct use *fewest = result.fewest_arguments;

        if (!fewest || (*use)->site->operand_count < fewest->site->operand_count)
            result.fewest_arguments = *use;
    }
    return result;
}
