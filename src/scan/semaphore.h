/* A semaphore is a 16-bit counter that tracers raise, and that PROVIDER_PROBE_ENABLED() tests. */
#pragma once

#include "scan/binary-facts.h"
#include "scan/image.h"

#define SEMAPHORE_SECTION ".probes"
#define SEMAPHORE_SUFFIX "_semaphore"

/* For an address in a linked file. */
enum semaphore_place semaphore_locate(const struct image *image, uint64_t address);

/* Fills in the binary's semaphore symbols and unnamed semaphores, after its notes are read. */
void semaphores_survey(struct binary *binary, const struct image *image);
