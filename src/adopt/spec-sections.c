#include "adopt/spec-sections.h"

#include <fnmatch.h>
#include <string.h>

#define SECTION                                                                                    \
    "^%(package|description|prep|conf|generate_buildrequires|build|install|check|clean|files|"     \
    "changelog|(pre|post)(un)?(trans)?|(trans)?(file)?trigger[a-z]*|verifyscript|sourcelist|"      \
    "patchlist|ldconfig_(scriptlets|post|postun)|(debug|lang)_package)(\\s|$)"
#define OPENS "^\\s*%if"

size_t spec_next_section(const struct document *spec, size_t index)
{
    return document_find_from(spec, index, SECTION);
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
    int depth = 0;

    for (size_t i = 0; i < index; i++)
        depth += text_matches(document_line(spec, i), OPENS) -
                 text_matches(document_line(spec, i), "^\\s*%endif");
    return depth;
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

    name = strchr(name, '@') ? "*" : name;
    for (size_t i = 0; target && i < spec->lines.count; i++) {
        const char *line = document_line(spec, i);
        const char *entry = text_capture(spec->arena, line, "(\\S+)\\s*$");

        if (text_matches(line, SECTION))
            header = text_starts_with(line, "%files") ? i : spec->lines.count;
        else if (header < i && entry && !text_matches(line, "^\\s*(#|%exclude|%dir|%doc)") &&
                 lists_target(spec, entry, name, target))
            return header;
    }
    header = document_find(spec, "^%files(\\s+-f\\s*\\S+)*\\s*$");
    if (header < spec->lines.count)
        return header;
    header = document_find(spec, "^%files");
    return document_find_from(spec, header + 1, "^%files") < spec->lines.count ? spec->lines.count
                                                                               : header;
}
