#include "record/process/leaf.h"

#include <string.h>
#include <unistd.h>

/* The C library's functions that may run other code have one of these in their names. */
static const char *const ways_out[] = {
    /* They start programs. */
    "exec",
    "spawn",
    "system",
    "popen",
    "wordexp",
    "syscall",
    /* They load libraries, or find functions that are not imported. */
    "dlopen",
    "dlmopen",
    "dlsym",
    "dlvsym",
    /* They load libgcc_s. */
    "backtrace",
    "pthread_",
    "thrd_",
    /* They load the modules of the name service. */
    "nss",
    "getpw",
    "getgr",
    "getsp",
    "getsg",
    "gethost",
    "getaddrinfo",
    "getnameinfo",
    "getnet",
    "getproto",
    "getserv",
    "getrpc",
    "getalias",
    "getlogin",
    "cuserid",
    "initgroups",
    "netgr",
    "ether_",
    "glob",
    "rcmd",
    "ruserok",
    "pwent",
    "grent",
    "spent",
    "sgent",
    "hostent",
    "netent",
    "protoent",
    "servent",
    "rpcent",
    "aliasent",
    "clnt",
    "netname",
    "publickey",
    "secretkey",
};

static bool is_way_out(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(ways_out); i++)
        if (strstr(name, ways_out[i]))
            return true;
    return false;
}

static bool imports_way_out(const struct image *image, const struct section *table)
{
    const char *name;
    GElf_Sym symbol;
    size_t index;

    for (size_t i = 1; image_symbol(image, table, i, &symbol, &name, &index); i++)
        if (symbol.st_shndx == SHN_UNDEF && (!name || is_way_out(name)))
            return true;
    return false;
}

static bool needs_only_glibc(const struct image *image, const struct section *dynamic)
{
    Elf_Data *data = elf_getdata(dynamic->handle, NULL);
    bool needs_glibc = false;
    GElf_Dyn entry;

    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH || entry.d_tag == DT_AUDIT ||
            entry.d_tag == DT_DEPAUDIT)
            return false;
        if (entry.d_tag != DT_NEEDED)
            continue;

        const char *name = elf_strptr(image->elf, dynamic->header.sh_link, entry.d_un.d_val);
        if (!name || strcmp(name, "libc.so.6") != 0)
            return false;
        needs_glibc = true;
    }
    return needs_glibc;
}

static bool has_system_loader(const struct image *image, const struct section *loader)
{
    static const char directory[] = "/lib";

    return loader->header.sh_type == SHT_PROGBITS && loader->header.sh_size > strlen(directory) &&
           !memcmp(image->bytes + loader->header.sh_offset, directory, strlen(directory));
}

bool program_is_leaf(const struct image *image)
{
    const struct section *loader = image_section(image, ".interp");
    const struct section *dynamic = image_section(image, ".dynamic");
    const struct section *table = image_section(image, ".dynsym");

    return loader && dynamic && table && has_system_loader(image, loader) &&
           needs_only_glibc(image, dynamic) && !imports_way_out(image, table) &&
           access("/etc/ld.so.preload", F_OK) != 0;
}
