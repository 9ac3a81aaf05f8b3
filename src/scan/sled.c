#include "scan/sled.h"

#include <string.h>

bool code_is_sled(const struct arch *arch, const unsigned char *code, size_t size)
{
    static const unsigned char sled[SLED_SIZE] = {0x0f, 0x1f, 0x90, 0xeb, 5,   0,
                                                  0,    0x0f, 0x1f, 0xc0, 0xe9};

    return arch->family == FAMILY_X86 && size >= sizeof sled && !memcmp(code, sled, sizeof sled);
}
