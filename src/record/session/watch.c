#include "record/session/watch.h"

bool watch_load_declarations(const struct watch_options *options, struct model *model,
                             struct error *error)
{
    VEC_EACH (path, &options->against)
        if (!model_load(model, *path, &options->load, error))
            return false;
    return true;
}

void watch_options_free(struct watch_options *options)
{
    VEC_FREE(&options->probes);
    VEC_FREE(&options->against);
    load_options_free(&options->load);
}
