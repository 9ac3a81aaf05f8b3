#include "scan/toolchain.h"

#include <fnmatch.h>
#include <string.h>

static const struct toolchain_library {
    const char *provider;
    const char *files; /* a pattern, with fnmatch's extensions */
} toolchain[] = {
    {"libstdcxx", "lib@(std|sup)c++.@(a|so*)"},
    {"libgcc", "libgcc@(_s.so*|_eh.a)"},
    {"libc", "libc@(.a|.so*|-2*.so)"},
    {"libm", "libm@(.a|.so*|-2*)"},
    {"libpthread", "libpthread@(.a|.so*|-2*.so)"},
    {"rtld", "ld@(|64|-*).so*"},
};

static const struct toolchain_library *find_toolchain_library(const char *provider)
{
    for (size_t i = 0; i < COUNT_OF(toolchain); i++)
        if (!strcmp(provider, toolchain[i].provider))
            return &toolchain[i];
    return NULL;
}

bool provider_is_toolchain(const char *provider)
{
    return find_toolchain_library(provider) != NULL;
}

bool binary_defines_provider(const struct binary *binary, const char *provider)
{
    const struct toolchain_library *library = find_toolchain_library(provider);
    const char *name = binary->soname ? binary->soname : basename(binary->location.file);

    return library && fnmatch(library->files, name, FNM_EXTMATCH) == 0;
}
