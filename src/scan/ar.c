#include "scan/ar.h"

#include <ar.h>
#include <libelf.h>
#include <stdlib.h>
#include <string.h>

/* libelf shortens a member that is cut off, so its size is taken from the header itself. */
static size_t stated_size(const char *member)
{
    const struct ar_hdr *header = (const struct ar_hdr *)member - 1;
    char digits[sizeof header->ar_size + 1] = {0};

    return strtoull(memcpy(digits, header->ar_size, sizeof header->ar_size), NULL, 10);
}

/* `previous_end` is where the member before it ended. */
static bool lies_within(const char *bytes, size_t size, size_t offset, size_t previous_end)
{
    return offset > previous_end && offset <= size && stated_size(bytes + offset) <= size - offset;
}

/* The last member may be followed by one byte that pads it to an even size. */
static bool is_end(size_t offset, size_t size)
{
    return offset + 1 >= size;
}

bool ar_each_member(char *bytes, size_t size, ar_visitor *visit, void *context, struct error *error)
{
    Elf_Cmd command = ELF_C_READ_MMAP;
    size_t end = SARMAG;
    bool ok = true;

    elf_version(EV_CURRENT);

    Elf *archive = elf_memory(bytes, size);
    while (ok && archive && !is_end(end, size)) {
        Elf *member = elf_begin(-1, command, archive);

        if (!member)
            break;

        const Elf_Arhdr *header = elf_getarhdr(member);
        size_t offset = elf_getbase(member);
        if (header && lies_within(bytes, size, offset, end)) {
            end = offset + stated_size(bytes + offset);
            ok = visit(context, header->ar_name, offset, end - offset, error);
            command = elf_next(member);
        } else {
            command = ELF_C_NULL;
        }
        elf_end(member);
    }
    elf_end(archive);
    /* libelf stops at damage just as it does at the end, so only the offset tells them apart. */
    if (ok && !is_end(end, size))
        return error_set(error, NULL, "truncated or corrupt archive after byte %zu", end);
    return ok;
}
