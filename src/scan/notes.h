/* Reads the notes of a binary: its sites, declarations, marker formats and build-id. */
#pragma once

#include "scan/binary-facts.h"
#include "scan/image.h"

/* A note that cannot be read is described in binary->note_damage. */
void notes_read(struct binary *binary, const struct image *image);
