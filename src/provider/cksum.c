#include "provider/cksum.h"

enum {
    POLYNOMIAL = 0x04c11db7,
};

uint32_t cksum_without_returns(const char *text, size_t size, size_t *counted)
{
    uint32_t table[256] = {0};
    uint32_t crc = 0;
    size_t count = 0;

    for (unsigned byte = 1; byte < 256; byte++) {
        uint32_t half = table[byte / 2];

        table[byte] = half << 1 ^ ((half >> 31 ^ byte) & 1 ? POLYNOMIAL : 0);
    }
    for (size_t i = 0; i < size; i++) {
        if (text[i] != '\r') {
            crc = crc << 8 ^ table[crc >> 24 ^ (unsigned char)text[i]];
            count++;
        }
    }
    *counted = count;
    for (; count; count >>= 8)
        crc = crc << 8 ^ table[crc >> 24 ^ (count & 0xff)];
    return ~crc;
}
