/* Finds out what lies at the addresses that a site's note gives for its nop and its semaphore. */
#pragma once

#include "scan/binary-facts.h"
#include "scan/note-section.h"

void site_place_in_object(struct site *site, struct binary *binary, const struct image *image,
                          const struct note_address *address, const struct note_address *semaphore);
/* `base` is the file's BASE_SECTION, or NULL. This may also set binary->has_shifted_code. */
void site_place_in_linked_file(struct site *site, struct binary *binary, const struct image *image,
                               const struct section *base);
