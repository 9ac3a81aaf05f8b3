#include "verify/twins.h"

struct search {
    const struct arch *arch;
    enum twin_filter filter;
    struct map with_site; /* files that have a site of the probe */
    struct map visited;   /* files whose ring has been searched */
};

static bool should_have_site(const struct search *search, const struct set_file *twin,
                             const struct use *use)
{
    if (!twin->binaries.count) {
        /* A package may well have probes for only some processors. */
        bool is_other_arch = search->arch && twin->arch && twin->arch != search->arch;

        return search->filter == ANY_TWIN && !is_other_arch;
    }

    const struct binary *binary = twin->binaries.items[0];
    if (binary->arch != use->binary->arch)
        return false;
    if (search->filter == ANY_TWIN)
        return true;

    const struct probe *declared =
        model_find(&binary->declared, use->site->provider, use->site->name);
    return declared && !declared->optional;
}

static const struct set_file *search_ring(struct search *search, const struct use *use)
{
    const struct set_file *found = NULL;

    for (const struct set_file *twin = use->file->twin; twin && twin != use->file;
         twin = twin->twin) {
        file_map_add(&search->visited, twin);
        if (!file_map_has(&search->with_site, twin) && should_have_site(search, twin, use))
            found = twin;
    }
    return found;
}

const struct set_file *twin_without(const struct use_list *probe, const struct arch *arch,
                                    enum twin_filter filter)
{
    struct search search = {.arch = arch, .filter = filter};
    const struct set_file *found = NULL;

    VEC_EACH (use, &probe->uses)
        if (use->file->twin && use->site->place != SITE_DEAD)
            file_map_add(&search.with_site, use->file);
    VEC_EACH (use, &probe->uses) {
        if (!use_is_live_on(use, arch) || !file_map_add(&search.visited, use->file))
            continue;
        found = search_ring(&search, use);
        if (!found)
            break;
    }
    map_free(&search.with_site);
    map_free(&search.visited);
    return found;
}
