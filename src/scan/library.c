#include "scan/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *soname, const char *const *names, size_t count, void *table,
                  struct error *error)
{
    void *library = dlopen(soname, RTLD_LAZY);

    for (size_t i = 0; i < count; i++) {
        void *function = library ? dlsym(library, names[i]) : NULL;

        if (!function) {
            error_set(error, NULL, "cannot load the library that reads this file: %s", dlerror());
            return error_hint(error, "install the package that has %s", soname);
        }
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
    }
    return true;
}
