#include "emit/header-arguments.h"

#include <string.h>

#include "emit/template.h"
#include "emit/text.h"

/* C89 has none of these, so the header has typedefs for them. */
static const char *portable_type(const struct argument *argument)
{
    if (argument->kind != ARGUMENT_INTEGER)
        return "";
    if (!strcmp(argument->c_type, "long long"))
        return "sdt2_int64";
    if (!strcmp(argument->c_type, "unsigned long long"))
        return "sdt2_uint64";
    if (!strcmp(argument->c_type, "bool"))
        return "sdt2_bool";
    return argument->c_type;
}

static const char *const declarations[] = {
    [ARGUMENT_INTEGER] = "@TYPE@ sdtkit_@N@;",
    [ARGUMENT_POINTER] = "size_t sdtkit_@N@;",
    [ARGUMENT_STRING] = "const volatile char *sdtkit_@N@;",
    [ARGUMENT_FLOAT] = "sdt2_uint64 sdtkit_@N@; double sdtkit_@N@_real;",
    [ARGUMENT_UNKNOWN] = "@SELECT@(LIKE)(sdtkit_@N@, (arg@N@))",
};

static const char *const assignments[] = {
    [ARGUMENT_INTEGER] = "sdtkit_@N@ = (arg@N@)",
    [ARGUMENT_POINTER] = "sdtkit_@N@ = SDT2_ADDRESS((arg@N@))",
    [ARGUMENT_STRING] = "@SELECT@(STRING)(sdtkit_@N@, (arg@N@))",
    [ARGUMENT_FLOAT] = "@SELECT@(DOUBLE)(sdtkit_@N@, (arg@N@))",
    [ARGUMENT_UNKNOWN] = "@SELECT@(ANY)(sdtkit_@N@, (arg@N@))",
};

static void put_for_each_argument(struct buf *out, const struct probe *probe, const char *select,
                                  const char *const *forms, const char *separator)
{
    for (size_t i = 0; i < probe->argument_count; i++) {
        const struct argument *argument = &probe->arguments[i];

        if (i > 0)
            buf_puts(out, separator);
        if (i > 0 && i % 2 == 0)
            buf_puts(out, "\\\n    ");
        TEMPLATE_FILL(out, forms[argument->kind], {"N", count_text(i + 1)}, {"SELECT", select},
                      {"TYPE", portable_type(argument)});
    }
}

void put_argument_values(struct buf *out, const struct probe *probe, const char *select)
{
    if (probe->argument_count == 0) {
        buf_puts(out, "(void)0");
        return;
    }
    put_for_each_argument(out, probe, select, declarations, " ");
    buf_puts(out, probe->argument_count > 1 ? " \\\n    (" : " (");
    put_for_each_argument(out, probe, select, assignments, ", ");
    buf_putc(out, ')');
}

/*
 * A tracer reads through an address, so the compiler must finish its stores first, and not drop
 * those that only the probe would see. Numbers need no barrier, but C89 has no empty macro
 * argument.
 */
const char *site_clobber(const struct probe *probe)
{
    for (size_t i = 0; i < probe->argument_count; i++) {
        enum argument_kind kind = probe->arguments[i].kind;

        if (kind != ARGUMENT_INTEGER && kind != ARGUMENT_FLOAT)
            return "memory";
    }
    return "cc";
}

void put_argument_signs(struct buf *out, const struct probe *probe)
{
    if (probe->argument_count == 0)
        buf_putc(out, '0');
    for (size_t i = 0; i < probe->argument_count; i++) {
        const struct argument *argument = &probe->arguments[i];

        if (argument->kind == ARGUMENT_UNKNOWN)
            buf_putc(out, 'x');
        else
            buf_putc(out, argument->is_signed ? 's' : 'u');
    }
}

void put_each_macro(struct buf *out, const char *signs)
{
    size_t count = strspn(signs, "sux");

    buf_printf(out, "#define SDT2_EACH_%s(first, next)", signs);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && i % 3 == 0)
            buf_puts(out, " \\\n   ");
        buf_printf(out, " %s(sdtkit_%zu, ", i == 0 ? "first" : "next", i + 1);
        if (signs[i] == 'x')
            buf_printf(out, "SDT2_SIGNED(sdtkit_%zu))", i + 1);
        else
            buf_printf(out, "%d)", signs[i] == 's');
    }
    buf_putc(out, '\n');
}

struct kinds_in_use {
    bool kinds[ARGUMENT_FLOAT + 1];
    bool int64;
    bool boolean;
};

static struct kinds_in_use find_kinds(const struct model *model)
{
    struct kinds_in_use uses = {0};

    VEC_EACH (probe, &model->probes) {
        for (size_t i = 0; i < (*probe)->argument_count; i++) {
            const struct argument *argument = &(*probe)->arguments[i];

            uses.kinds[argument->kind] = true;
            if (strstr(portable_type(argument), "int64"))
                uses.int64 = true;
            if (strstr(portable_type(argument), "bool"))
                uses.boolean = true;
        }
    }
    return uses;
}

struct argument_support argument_support_for(const struct model *model)
{
    struct kinds_in_use uses = find_kinds(model);
    struct argument_support support = {0};

    if (uses.int64 || uses.kinds[ARGUMENT_FLOAT] || uses.kinds[ARGUMENT_UNKNOWN])
        buf_puts(&support.always, template_int64_h);
    if (uses.boolean)
        buf_puts(&support.always, template_bool_h_in);
    if (uses.kinds[ARGUMENT_POINTER])
        buf_puts(&support.always, template_pointer_h_in);
    if (uses.kinds[ARGUMENT_STRING]) {
        buf_puts(&support.probes_off, template_string_off_h_in);
        buf_puts(&support.probes_on, template_string_on_h_in);
    }
    if (uses.kinds[ARGUMENT_FLOAT]) {
        buf_puts(&support.probes_off, template_double_off_h_in);
        buf_puts(&support.probes_on, template_double_on_h_in);
    }
    if (uses.kinds[ARGUMENT_UNKNOWN]) {
        buf_puts(&support.probes_off, template_any_off_h_in);
        buf_puts(&support.probes_on, template_any_type_h);
        buf_puts(&support.probes_on, template_any_on_h_in);
    }
    return support;
}

void argument_support_free(struct argument_support *support)
{
    buf_free(&support->always);
    buf_free(&support->probes_off);
    buf_free(&support->probes_on);
}
