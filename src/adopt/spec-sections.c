#include "adopt/spec-sections.h"

#include <fnmatch.h>
#include <string.h>

#define SECTION                                                                                    \
    "^\\s*%%?(package|description|prep|conf|generate_buildrequires|build|install|check|clean|"     \
    "files|"                                                                                       \
    "changelog|(pre|post)(un)?(trans)?|(trans)?(file)?trigger[a-z]*|verifyscript|sourcelist|"      \
    "patchlist|ldconfig_(scriptlets|post|postun)|(debug|lang)_package)(\\s|$)"
#define OPENS "^\\s*(%if|%\\{[!?]+\\w+:\\s*$)"

/* What is still open after some lines of a spec. */
struct nesting {
    int conditions;   /* %if */
    int braces;       /* of a macro that spans lines, such as %{?with_tests: */
    bool is_defining; /* the body of a %define or %global goes on */
};

static void pass_line(struct nesting *nesting, const char *line)
{
    const char *text = line + strspn(line, " \t");

    if (*text == '#' && nesting->braces == 0 && !nesting->is_defining)
        return;
    if (!nesting->is_defining && nesting->braces == 0) {
        nesting->conditions += text_starts_with(text, "%if") - text_starts_with(text, "%endif");
        nesting->is_defining =
            text_starts_with(text, "%define") || text_starts_with(text, "%global");
    }
    for (const char *c = text; *c; c++) {
        if (c[0] == '%' && c[1] == '%')
            c++;
        else if (*c == '{' && (nesting->braces > 0 || (c > text && c[-1] == '%')))
            nesting->braces++;
        else if (*c == '}' && nesting->braces > 0)
            nesting->braces--;
    }
    if (nesting->braces == 0 && !text_ends_with(text, "\\"))
        nesting->is_defining = false;
}

static int depth_of(const struct nesting *nesting)
{
    return nesting->conditions + (nesting->braces > 0 || nesting->is_defining);
}

static struct nesting nesting_before(const struct document *spec, size_t index)
{
    struct nesting nesting = {0};

    for (size_t i = 0; i < index; i++)
        pass_line(&nesting, document_line(spec, i));
    return nesting;
}

bool spec_starts_section(const char *line)
{
    return line[strspn(line, " \t")] == '%' && text_matches(line, SECTION);
}

size_t spec_next_section(const struct document *spec, size_t index)
{
    struct nesting nesting = nesting_before(spec, index);

    for (; index < spec->lines.count; index++) {
        if (!nesting.is_defining && spec_starts_section(document_line(spec, index)))
            return index;
        pass_line(&nesting, document_line(spec, index));
    }
    return spec->lines.count;
}

size_t spec_section_end(const struct document *spec, size_t index)
{
    size_t end = spec_next_section(spec, index + 1);

    while (end > index + 1 && text_matches(document_line(spec, end - 1), "^\\s*(#|$)|" OPENS))
        end--;

    /* Comments that touch this section's last line, and not the next section, are part of it. */
    size_t after_comments = document_find_from(spec, end, "^\\s*([^# \t]|$)");
    return text_is_blank(document_line(spec, after_comments)) ? after_comments : end;
}

int spec_depth(const struct document *spec, size_t index)
{
    struct nesting nesting = nesting_before(spec, index);

    return depth_of(&nesting);
}

size_t spec_condition_end(const struct document *spec, size_t index)
{
    struct nesting nesting = nesting_before(spec, index);

    while (index < spec->lines.count) {
        pass_line(&nesting, document_line(spec, index++));
        if (depth_of(&nesting) <= 0)
            return index;
    }
    return spec->lines.count;
}

bool spec_condition_holds_one_section(const struct document *spec, size_t index)
{
    struct nesting nesting = {0};
    size_t sections = 0;

    for (size_t end = spec_condition_end(spec, index); index < end; index++) {
        const char *line = document_line(spec, index);

        if (depth_of(&nesting) == 1 && text_matches(line, "^\\s*%el(se|if)"))
            return false;
        sections += spec_starts_section(line);
        pass_line(&nesting, line);
    }
    return sections == 1;
}

/* The last part of a listed path, as a glob in which any macro but the name matches anything. */
static char *file_glob(const struct document *spec, const char *entry, const char *name)
{
    char *glob = text_replace(spec->arena, path_base(entry), "%{name}", name);

    for (const char *macro; (macro = text_capture(spec->arena, glob, "(%\\{[^}]*\\}|%\\w*)"));)
        glob = text_replace(spec->arena, glob, macro, "*");
    return glob;
}

static bool lists_target(const struct document *spec, const char *entry, const char *name,
                         const struct target *target)
{
    const char *base = path_base(target->path);
    char *glob = file_glob(spec, entry, name);

    if (target->kind == TARGET_PROGRAM)
        return text_matches(entry, "(bin|libexec).*/") && !fnmatch(glob, base, 0);

    /* Of a library's files, the one with a version is what programs load. */
    char *extension = strstr(glob, ".so");
    if (!text_matches(entry, "lib.*/") || !text_matches(glob, "\\.so[.*]|^[^.]*\\.?\\*$"))
        return false;
    if (extension)
        *extension = '\0';
    else
        glob = text_replace(spec->arena, glob, ".*", "*");
    return !fnmatch(glob, path_stem(spec->arena, base), 0) &&
           (extension || !text_matches(entry, "lib[^/]*/.*/"));
}

size_t spec_files_for(const struct document *spec, const struct target *target)
{
    const char *name = text_capture(
        spec->arena, document_line(spec, document_find(spec, "^[Nn][Aa][Mm][Ee]\\s*:")),
        ":\\s*(\\S*)");
    size_t header = spec->lines.count;

    if (!name || strchr(name, '@'))
        name = "*";
    for (size_t i = 0; target && i < spec->lines.count; i++) {
        const char *line = document_line(spec, i);
        const char *entry = text_capture(spec->arena, line, "(\\S+)\\s*$");

        if (spec_starts_section(line))
            header = text_starts_with(line, "%files") ? i : spec->lines.count;
        else if (header < i && entry && !text_matches(line, "^\\s*(#|%exclude|%dir|%doc)") &&
                 lists_target(spec, entry, name, target))
            return header;
    }
    header = document_find(spec, "^%files(\\s+-f\\s*\\S+)*\\s*$");
    if (header == spec->lines.count) {
        header = document_find(spec, "^%files");
        if (document_find_from(spec, header + 1, "^%files") < spec->lines.count)
            return spec->lines.count;
    }
    /* A package that only some builds make is no safe guess. */
    return spec_depth(spec, header) == 0 ? header : spec->lines.count;
}
