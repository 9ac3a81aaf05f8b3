/*
 * .eh_frame_hdr lists the functions in order, each with its entry (FDE) in .eh_frame. That leads to
 * a common entry (CIE), whose augmentation string has a 'P' if there is a personality routine.
 */
#include "record/process/handlers.h"

#include <string.h>

#include "base/order.h"

enum {
    /* Version 1, with the encodings that linkers use: every number has four bytes. */
    USUAL_HEADER = 0x3b031b01,
    HEADER_SIZE = 12,
    ROW_SIZE = 8,
    AUGMENTATION_OFFSET = 9,
};

/* Returns 0 if the number is not within the section. */
static int32_t number_at(const struct image *image, const struct section *section, uint64_t offset)
{
    int32_t number = 0;

    if (offset < section->header.sh_size && section->header.sh_size - offset >= sizeof number)
        memcpy(&number, image->bytes + section->header.sh_offset + offset, sizeof number);
    return number;
}

/* Returns the address of the entry of the last function that starts by `address`, or 0. */
static uint64_t find_entry(const struct image *image, const struct section *index, uint64_t address)
{
    uint64_t base = index->header.sh_addr;

    if (number_at(image, index, 0) != USUAL_HEADER)
        return 0;

    size_t count = (uint32_t)number_at(image, index, HEADER_SIZE - 4);
    size_t after =
        BISECT(i, 0, count, base + number_at(image, index, HEADER_SIZE + i * ROW_SIZE) > address);
    return after ? base + number_at(image, index, HEADER_SIZE + after * ROW_SIZE - 4) : 0;
}

static bool has_contents(const struct section *section)
{
    return section && section->header.sh_type != SHT_NOBITS;
}

bool function_has_handlers(const struct image *image, uint64_t address)
{
    const struct section *index = image_section(image, ".eh_frame_hdr");
    const struct section *frames = image_section(image, ".eh_frame");

    if (!image_section(image, ".gcc_except_table"))
        return false;
    if (!has_contents(index) || !has_contents(frames))
        return true;

    uint64_t link = find_entry(image, index, address) - frames->header.sh_addr + 4;
    int32_t distance = number_at(image, frames, link);
    int32_t augmentation = number_at(image, frames, link - distance + AUGMENTATION_OFFSET);
    return distance == 0 || memcmp(&augmentation, "zR", sizeof "zR") != 0;
}
