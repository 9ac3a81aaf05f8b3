#include "scan/x86-reads.h"

enum {
    PREFIX_16_BITS = 0x66,
    PREFIX_REX = 0x40, /* in the high four bits */
    ESCAPE = 0x0f,     /* comes before the two opcodes below */
    MOVZX_16 = 0xb7,
    MOVSX_16 = 0xbf,
    CMP_WITH_REGISTER = 0x39,
    CMP_WITH_MEMORY = 0x3b,
    GROUP_1_BYTE = 0x83, /* cmp if the register field is 7 */
    TEST = 0x85,
    MOV = 0x8b,
    LEA = 0x8d,
    GROUP_3 = 0xf7, /* test if the register field is 0 */
};

enum {
    MAX_PREFIXES = 2,
    INSTRUCTION_SIZE = 6, /* an opcode, a ModRM byte and a 32-bit displacement */
    LOOK_AHEAD = 48,
    NOT_A_READ = -1,
};

struct search {
    const struct image *image;
    uint64_t got; /* the address of the global offset table */
    address_visitor *visit;
    void *context;
};

static unsigned register_field(unsigned modrm)
{
    return modrm >> 3 & 7;
}

static bool has_16_bit_prefix(const unsigned char *opcode)
{
    bool has_rex = (opcode[-1] & 0xf0) == PREFIX_REX;

    return opcode[has_rex ? -2 : -1] == PREFIX_16_BITS;
}

/* For a 16-bit load or comparison, returns the size of the immediate that ends it. */
static int immediate_size(const unsigned char *opcode)
{
    if (opcode[-1] == ESCAPE && (*opcode == MOVZX_16 || *opcode == MOVSX_16))
        return 0;
    if (!has_16_bit_prefix(opcode))
        return NOT_A_READ;
    switch (*opcode) {
    case GROUP_1_BYTE:
        return register_field(opcode[1]) == 7 ? 1 : NOT_A_READ;
    case GROUP_3:
        return register_field(opcode[1]) == 0 ? 2 : NOT_A_READ;
    case MOV:
    case CMP_WITH_REGISTER:
    case CMP_WITH_MEMORY:
    case TEST:
        return 0;
    default:
        return NOT_A_READ;
    }
}

/*
 * Linkers turn a load from the GOT into lea. A lea alone proves nothing, because the address of the
 * first semaphore is also the end of the section before it. So a read through the register must
 * follow.
 */
static bool is_lea_then_read(const unsigned char *opcode, size_t size)
{
    if (*opcode != LEA)
        return false;
    for (size_t at = INSTRUCTION_SIZE + 1; at + 1 < size && at < LOOK_AHEAD; at++) {
        /* The mask keeps the base register, and the bit that says "with a long displacement". */
        bool uses_register = (opcode[at + 1] & 0x87) == register_field(opcode[1]);

        if (uses_register && immediate_size(opcode + at) != NOT_A_READ)
            return true;
    }
    return false;
}

static void search_section(const struct search *search, const GElf_Shdr *code)
{
    const unsigned char *bytes = search->image->bytes + code->sh_offset;

    for (size_t at = MAX_PREFIXES; at + INSTRUCTION_SIZE <= code->sh_size; at++) {
        const unsigned char *opcode = bytes + at;
        bool is_direct = (opcode[1] & 0xc7) == 0x05; /* absolute on i386, and else from %rip */
        bool is_from_register = (opcode[1] & 0xc0) == 0x80;

        if (!is_direct && !is_from_register)
            continue;

        int immediate = is_lea_then_read(opcode, code->sh_size - at) ? 0 : immediate_size(opcode);
        if (immediate == NOT_A_READ)
            continue;

        uint64_t address = (uint64_t)(int32_t)read_integer(opcode + 2, 4, false);
        if (search->image->arch->machine == EM_386) {
            /* Position-independent i386 code reaches its data from a register that has the GOT. */
            if (is_from_register)
                address += search->got;
            search->visit(search->context, (uint32_t)address);
        } else if (is_direct) {
            uint64_t next_instruction = code->sh_addr + at + INSTRUCTION_SIZE + immediate;

            search->visit(search->context, next_instruction + address);
        }
    }
}

void x86_find_short_reads(const struct image *image, address_visitor *visit, void *context)
{
    const struct section *got = image_section(image, ".got.plt");
    uint64_t total = 0; /* sections that overlap could make us search the same bytes many times */

    if (!got)
        got = image_section(image, ".got");

    struct search search = {image, got ? got->header.sh_addr : 0, visit, context};
    VEC_EACH (section, &image->sections) {
        if (!section_has_code(section))
            continue;
        total += section->header.sh_size;
        if (total <= image->size)
            search_section(&search, &section->header);
    }
}
