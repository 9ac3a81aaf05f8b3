/* Finds a file's traits: whether it is a loader, C library, emulator, static program and so on. */
#pragma once

#include "record/process/object.h"
#include "scan/image.h"

/* Fills in the object's traits and hooks. Call it after `object->binary` has been set. */
void traits_read(struct object *object, const struct image *image, int fd);

/* Returns size 0 if the file has no code there. */
struct code code_at(const struct image *image, uint64_t address);
