/* The probes of libstdc++, libgcc and glibc, which static linking puts into other programs. */
#pragma once

#include "scan/binary-facts.h"

bool provider_is_toolchain(const char *provider);
/* Whether the binary is the library that a toolchain provider comes from. */
bool binary_defines_provider(const struct binary *binary, const char *provider);
