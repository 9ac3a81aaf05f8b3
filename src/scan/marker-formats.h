/* The printf formats of libsdtkit's markers, which a binary keeps in notes. */
#pragma once

#include "base/map.h"
#include "base/memory.h"

/* The note holds two strings: "provider:name", and the format as it is spelt in C source. */
#define FORMAT_NOTE_OWNER "sdtkit-format"
enum {
    FORMAT_NOTE_TYPE = 1,
};

/* `formats` is by full name. A malformed note is skipped. */
void formats_add_note(struct map *formats, struct arena *arena, const char *descriptor,
                      size_t size);
/* Returns NULL unless all the sites of the marker have the same format. */
const char *formats_find(const struct map *formats, const char *full_name);
