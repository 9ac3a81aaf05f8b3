#include "scan/deb.h"

#include <sys/mman.h>

#include "base/text.h"
#include "scan/ar.h"
#include "scan/tar.h"

struct extent {
    size_t offset;
    size_t size;
};

static bool find_data(void *context, const char *name, size_t offset, size_t size,
                      struct error *error)
{
    (void)error;
    if (text_starts_with(name, "data.tar"))
        *(struct extent *)context = (struct extent){offset, size};
    return true;
}

bool deb_scan(struct package *package)
{
    char *bytes = mmap(NULL, package->size, PROT_READ, MAP_PRIVATE, package->fd, 0);
    struct extent data = {0};

    if (bytes == MAP_FAILED)
        return error_errno(&package->error, NULL, "map the file");

    bool ok = ar_each_member(bytes, package->size, find_data, &data, &package->error);
    munmap(bytes, package->size);
    if (ok && !data.size)
        return error_set(&package->error, NULL, "truncated or corrupt deb: it has no data.tar");
    return ok && tar_scan(package, data.offset, data.size);
}
