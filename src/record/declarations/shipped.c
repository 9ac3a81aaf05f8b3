#include "record/declarations/shipped.h"

#include "base/glob.h"
#include "base/text.h"
#include "templates.h"

/* If a probe is in several files, the first declaration that fits is used. */
static const struct shipped_file {
    const char *name;
    const char *providers; /* an extended pattern, as for fnmatch() */
    const char *text;
} files[] = {
    {"glib.d", "@(glib|gobject|gio)", template_glib_d},
    {"glibc.d", "@(libc|rtld)", template_glibc_d},
    {"hotspot.d", "hotspot", template_hotspot_d},
    {"libstdcxx.d", "@(libstdcxx|libgcc)", template_libstdcxx_d},
    {"perl.d", "perl", template_perl_d},
    {"postgresql.d", "postgresql", template_postgresql_d},
    {"postgresql-16.d", "postgresql", template_postgresql_16_d},
    {"python.d", "python", template_python_d},
    {"ruby.d", "ruby", template_ruby_d},
};

_Static_assert(COUNT_OF(files) <= MAX_SHIPPED_FILES, "each file needs a model");

static bool fits_operand(const struct argument *argument, const struct operand *operand,
                         unsigned pointer_size)
{
    unsigned width = argument_width(argument, pointer_size);

    if (operand->is_float != (argument->kind == ARGUMENT_FLOAT))
        return false;
    if (!width || !operand->size || operand->size == width)
        return true;
    if (argument->kind != ARGUMENT_INTEGER)
        return false;
    /* A literal is an int whatever the declaration says, and C widens a narrower type to one. */
    return operand->size == 4 && (operand->kind == OPERAND_CONSTANT || width < 4);
}

static bool fits_site(const struct probe *probe, const struct site *site, unsigned pointer_size)
{
    if (probe->argument_count != site->operand_count)
        return false;
    for (size_t i = 0; i < site->operand_count; i++)
        if (!fits_operand(&probe->arguments[i], &site->operands[i], pointer_size))
            return false;
    return true;
}

static bool fits_sites(const struct probe *probe, const struct binary *binary,
                       const char *full_name, unsigned pointer_size)
{
    VEC_EACH (site, &binary->sites)
        if (text_equal(site->full_name, full_name) && !fits_site(probe, site, pointer_size))
            return false;
    return true;
}

const struct probe *shipped_find(struct shipped *shipped, const struct binary *binary,
                                 const struct site *site, unsigned pointer_size)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct model *model = &shipped->models[i];
        AUTO_ERROR error = {0};

        if (fnmatch(files[i].providers, site->provider, FNM_EXTMATCH) != 0)
            continue;
        if (!model->probes.count)
            model_parse(model, files[i].name, files[i].text, strlen(files[i].text), NULL, &error);

        const struct probe *probe = model_find(model, site->provider, site->name);
        if (probe && fits_sites(probe, binary, site->full_name, pointer_size))
            return probe;
    }
    return NULL;
}

void shipped_free(struct shipped *shipped)
{
    for (size_t i = 0; i < COUNT_OF(files); i++)
        model_free(&shipped->models[i]);
}
