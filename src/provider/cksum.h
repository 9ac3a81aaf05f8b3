/* The POSIX checksum, with which make can tell without sdtkit that a generated file is stale. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* What `tr -d '\r' | cksum` prints: returns the CRC, and sets the count of bytes. */
uint32_t cksum_without_returns(const char *text, size_t size, size_t *counted);
