#include "scan/location.h"

#include "base/glob.h"

char *location_label(const struct location *location, struct arena *arena)
{
    AUTO_BUF label = {0};

    if (location->package)
        buf_printf(&label, "%s%s", location->package, location->file ? ":" : "");
    if (location->file)
        buf_puts(&label, location->file);
    if (location->member)
        buf_printf(&label, "(%s)", location->member);
    if (location->line)
        buf_printf(&label, ":%u:%u", location->line, location->column);
    return arena_strdup(arena, buf_text(&label));
}

static const char *copy(const char *text, struct arena *arena)
{
    return text ? arena_strdup(arena, text) : NULL;
}

struct location location_copy(const struct location *location, struct arena *arena)
{
    return (struct location){copy(location->package, arena), copy(location->file, arena),
                             copy(location->member, arena), location->line, location->column};
}

bool location_matches_any(const struct location *location, const string_list *globs)
{
    return (location->file && matches_any(globs, location->file)) ||
           (location->package && matches_any(globs, location->package));
}
