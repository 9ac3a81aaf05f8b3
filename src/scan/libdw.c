#include "scan/libdw.h"

struct libdw libdw;

bool libdw_load(struct error *error)
{
    static const char *const names[] = {LIBDW_FUNCTIONS(LAZY_NAME)};
    static bool loaded;

    if (!loaded)
        loaded = library_load(LIBDW_SONAME, names, COUNT_OF(names), &libdw, error);
    return loaded;
}
