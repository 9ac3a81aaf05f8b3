/* What a loaded file means for following its process, apart from its probes. */
#pragma once

#include "record/process/object.h"
#include "scan/image.h"

/* Whether it is a library of the system that has no traits. The image may be only peeked at. */
bool traits_are_absent(const struct object *object, const struct image *image, int fd);
/* Call it once the object has its binary. */
void traits_read(struct object *object, const struct image *image, int fd);

/* Returns size 0 if the file has no code there. */
struct code code_at(const struct image *image, uint64_t address);
