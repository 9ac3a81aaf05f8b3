/* What the tracepoints and markers of libsdtkit add to a binary; see doc/libsdtkit.md. */
#pragma once

#include "base/map.h"
#include "base/memory.h"
#include "scan/arch.h"

/* Its descriptor is two strings: "provider:name", and the marker's format as C spells it. */
#define FORMAT_NOTE_OWNER "sdtkit-format"
enum {
    FORMAT_NOTE_TYPE = 1,
    GATE_SIZE = 11,
    GATE_LEAD = 2, /* the bytes of a gate before the one that its note points at */
};

/*
 * Whether the code starts with a gate. That is no site, since it never fires: a breakpoint there
 * sends the program to the site, which is out of line.
 */
bool code_is_gate(const struct arch *arch, const unsigned char *code, size_t size);

void formats_add_note(struct map *formats, struct arena *arena, const char *descriptor,
                      size_t size);
/* Returns NULL unless all the sites of the marker have one format. */
const char *formats_find(const struct map *formats, const char *full_name);
