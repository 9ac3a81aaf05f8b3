/* What the tracepoints and markers of libsdtkit add to a binary; see doc/libsdtkit.md. */
#pragma once

#include "base/map.h"
#include "scan/image.h"

/* Its descriptor is two strings: "provider:name", and the marker's format as C spells it. */
#define FORMAT_NOTE_OWNER "sdtkit-format"
enum {
    FORMAT_NOTE_TYPE = 1,
};

/*
 * Whether a note points into a gate. That is no site, since it never fires: a breakpoint there
 * sends the program to the site, which is out of line. The offset is within the section.
 */
bool code_is_gate(const struct image *image, const struct section *section, uint64_t offset);

void formats_add_note(struct map *formats, struct arena *arena, const char *descriptor,
                      size_t size);
/* Returns NULL unless all the sites of the marker have one format. */
const char *formats_find(const struct map *formats, const char *full_name);
