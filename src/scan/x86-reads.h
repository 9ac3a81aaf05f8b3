/*
 * Finds the fixed addresses from which x86 code reads 16 bits, as it does to test a semaphore. It
 * tries every byte as the start of an instruction, so it also finds some addresses that are none.
 */
#pragma once

#include "scan/image.h"

typedef void address_visitor(void *context, uint64_t address);

void x86_find_short_reads(const struct image *image, address_visitor *visit, void *context);
