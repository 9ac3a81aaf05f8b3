/* The one reader of notes: sites, declarations and the build-id. */
#pragma once

#include "scan/binary.h"
#include "scan/image.h"

#define SITE_NOTE_SECTION ".note.stapsdt"
#define BASE_SECTION ".stapsdt.base"

/* Notes that cannot be read are recorded in the binary's note_damage. */
void notes_read(struct binary *binary, const struct image *image);
