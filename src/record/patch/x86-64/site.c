/*
 * A jump takes five bytes, and a site from <sys/sdt.h> has one. Other code may jump to any
 * instruction after it, and there is no telling which, so every one of them must still work from
 * its own address. In order of preference:
 *
 * - A nop of eight bytes or more becomes a shorter nop and a jump. It is the site's own, or the
 *   last of those that our header puts after the site.
 * - The site's first byte becomes a jump's opcode, and the next four bytes are its displacement. We
 *   map a page wherever that happens to lead. Those bytes stay as they are, except for any that are
 *   the operand of the site's own nop: we choose these so that the jump leads somewhere free.
 * - If that place is taken, an instruction among those four bytes is itself replaced by a jump to a
 *   copy of it. We choose that jump's bytes so that both jumps lead somewhere free.
 *
 * Putting back one byte always undoes the patch. So it can be disarmed while threads run, and the
 * program survives if the kernel restores the site's first byte after another tracer's uprobe.
 */
#include "record/patch/jump.h"

#include <string.h>

#include "record/patch/x86-64/code.h"

enum {
    IDLE_PREFIX = 0x48,      /* means nothing before a jump, and moves it on by a byte */
    LONG_OPERAND = 0x84,     /* the ModRM byte of a nop that has five more bytes */
    REGISTER_OPERAND = 0xc0, /* and of one that has no more */
    MAX_COPY = 32,
    TRIALS = 256,
};

/*
 * What follows a site from our header. libbpf puts its uprobes on the first nop, so the second is
 * ours; its operand spells "sdtk", which no compiler's padding does. Release 0.1.0 had only the
 * first.
 */
static const uint8_t long_nop[] = {0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0};
static const uint8_t our_nop[] = {0x0f, 0x1f, 0x84, 0, 's', 'd', 't', 'k'};

static size_t round_up(size_t size)
{
    return (size + 15) & -16;
}

static size_t plan_size(const struct capture_plan *plan)
{
    return offsetof(struct capture_plan, arguments) + plan->count * sizeof *plan->arguments;
}

/* Code, the address of the agent's entry, the address of each plan, and the plans. */
static uint64_t add_stub(struct stub_space *space, uint64_t agent, const struct jump_site *site,
                         uint64_t back)
{
    size_t count = site->plan_count, code_size = round_up(25 * count + JUMP_SIZE);
    size_t first_plan = code_size + 8 * (1 + count), size = first_plan;
    uint64_t entry = agent_entry(agent, offsetof(struct agent_header, probe_entry));
    AUTO_BUF out = {0};

    for (size_t i = 0; i < count; i++)
        size += plan_size(&site->plans[i]);

    uint64_t stub = stub_space_find_near(space, site->code.address, round_up(size));
    if (!stub)
        return 0;
    for (size_t i = 0; i < count; i++) {
        PUT(&out, 0x48, 0x8d, 0x64, 0x24, 0x80); /* lea -128(%rsp), %rsp */
        PUT(&out, 0xff, 0x35);                   /* push plan(%rip) */
        put_displacement(&out, stub, stub + code_size + 8 * (1 + i));
        PUT(&out, 0xff, 0x15); /* call *entry(%rip) */
        put_displacement(&out, stub, stub + code_size);
        PUT(&out, 0x48, 0x8d, 0xa4, 0x24, 0x88, 0, 0, 0); /* lea 136(%rsp), %rsp */
    }
    put_jump(&out, stub, back);
    put_padding(&out, code_size);
    buf_append(&out, &entry, sizeof entry);
    for (uint64_t i = 0, plan = stub + first_plan; i < count; plan += plan_size(&site->plans[i++]))
        buf_append(&out, &plan, sizeof plan);
    for (size_t i = 0; i < count; i++)
        buf_append(&out, &site->plans[i], plan_size(&site->plans[i]));
    put_padding(&out, round_up(size));
    stub_space_put(space, stub, out.data, out.length);
    return stub;
}

struct attempt {
    struct stub_space *space;
    const struct jump_site *site;
    uint64_t stub;
    bool cutting_heap;
    struct rewrite *rewrite;
};

/* Where a jump at this offset of the rewritten bytes leads. */
static uint64_t landing(const struct attempt *attempt, size_t offset)
{
    return jump_target(attempt->rewrite->bytes + offset, attempt->site->code.address + offset);
}

/* Takes the place where the site's jump lands, unless it could share a page with `avoid`. */
static bool land(const struct attempt *attempt, uint64_t avoid)
{
    uint64_t place = landing(attempt, 0);
    uint8_t hop[JUMP_SIZE] = {JUMP};

    if (place - avoid + 2 * AGENT_PAGE < 4 * AGENT_PAGE ||
        !set_displacement(hop + 1, place + JUMP_SIZE, attempt->stub) ||
        !stub_space_is_free(attempt->space, place, JUMP_SIZE, attempt->cutting_heap))
        return false;
    stub_space_put(attempt->space, place, hop, JUMP_SIZE);
    return true;
}

static void start_rewrite(struct rewrite *rewrite, const struct code *code)
{
    *rewrite = (struct rewrite){.end = 1, .borrowed = JUMP_SIZE};
    memcpy(rewrite->bytes, code->bytes, code->size);
    rewrite->bytes[0] = JUMP;
}

/* The same trials in every run, since a plan may be made again once its pages are mapped. */
static uint32_t scramble(uint32_t number)
{
    number = (number ^ number >> 15) * 0x2c1b3c6d;
    number = (number ^ number >> 12) * 0x297a2d39;
    return number ^ number >> 15;
}

/* The offset from which a jump's bytes may be anything, and the site is still a nop of its size. */
static size_t first_free_byte(const struct code *code)
{
    struct instruction nop;

    if (code->nop_size < JUMP_SIZE - 1 || !instruction_decode(code, 0, &nop))
        return JUMP_SIZE;

    unsigned mode = nop.decoded.raw.modrm.mod;
    return mode == 1 || mode == 2 ? nop.decoded.raw.modrm.offset + 1u : JUMP_SIZE;
}

static bool borrow(const struct attempt *attempt)
{
    const struct code *code = &attempt->site->code;
    struct rewrite *rewrite = attempt->rewrite;
    size_t first = first_free_byte(code);
    size_t end = code->nop_size < JUMP_SIZE ? code->nop_size : JUMP_SIZE;

    start_rewrite(rewrite, code);
    if (first >= end || end > attempt->site->movable)
        return land(attempt, 0);
    rewrite->end = end;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        uint32_t choice = scramble(attempt->site->plans->site * TRIALS + trial);

        memcpy(rewrite->bytes + first, &choice, end - first);
        if (land(attempt, 0))
            return true;
    }
    return false;
}

static bool evict(const struct attempt *attempt, const struct instruction *instruction,
                  size_t prefixes)
{
    struct rewrite *rewrite = attempt->rewrite;
    size_t at = instruction->offset + prefixes,
           end = instruction->offset + instruction->decoded.length;
    size_t free_bytes = end - at - 1 < 4 ? end - at - 1 : 4;
    AUTO_BUF copy = {0};

    if (end > attempt->site->movable || at + JUMP_SIZE > attempt->site->stable || at + 2 > end ||
        (prefixes && instruction_is_call(instruction)))
        return false;
    start_rewrite(rewrite, &attempt->site->code);
    rewrite->bytes[instruction->offset] = IDLE_PREFIX;
    rewrite->bytes[at] = instruction_is_call(instruction) ? CALL : JUMP;
    rewrite->end = at + 1 + free_bytes;
    rewrite->borrowed = at + JUMP_SIZE;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        uint32_t choice = scramble(attempt->site->plans->site * TRIALS + trial);

        memcpy(rewrite->bytes + at + 1, &choice, free_bytes);

        if (!stub_space_is_free(attempt->space, landing(attempt, 0), JUMP_SIZE,
                                attempt->cutting_heap))
            continue;

        uint64_t place = landing(attempt, at);
        buf_truncate(&copy, 0);
        if (attempt->space->new_allowed != 1 &&
            stub_space_is_free(attempt->space, place, MAX_COPY, attempt->cutting_heap) &&
            put_copy(&copy, place, instruction) && land(attempt, place)) {
            stub_space_put(attempt->space, place, copy.data, copy.length);
            return true;
        }
    }
    return false;
}

static bool evict_any(const struct attempt *attempt, bool faults_too)
{
    struct instruction instruction;

    for (size_t offset = attempt->site->code.nop_size;
         offset < JUMP_SIZE && offset < attempt->site->movable &&
         instruction_decode(&attempt->site->code, offset, &instruction);
         offset += instruction.decoded.length)
        if (instruction_can_move(&instruction, faults_too) &&
            (evict(attempt, &instruction, 0) || evict(attempt, &instruction, 1)))
            return true;
    return false;
}

/* Offsets in a site's code. */
struct nop_range {
    size_t start, end;
};

static bool has_bytes_at(const struct code *code, size_t offset, const uint8_t *bytes, size_t size)
{
    return offset + size <= code->size && !memcmp(code->bytes + offset, bytes, size);
}

/* Finds the nop with LONG_OPERAND that can become the jump. Its end is 0 if the site has none. */
static struct nop_range find_long_nop(const struct code *code)
{
    struct nop_range nop = {0, code->nop_size};

    if (nop.end == 1 && has_bytes_at(code, nop.end, long_nop, sizeof long_nop)) {
        nop = (struct nop_range){nop.end, nop.end + sizeof long_nop};
        if (has_bytes_at(code, nop.end, our_nop, sizeof our_nop))
            nop = (struct nop_range){nop.end, nop.end + sizeof our_nop};
    }
    if (nop.end < 3 + JUMP_SIZE)
        return (struct nop_range){0};

    const uint8_t *operand = code->bytes + nop.end - JUMP_SIZE - 1;
    if (operand[-1] != 0x1f || operand[0] != LONG_OPERAND)
        return (struct nop_range){0};
    return nop;
}

/*
 * The nop's last five bytes become the jump. Its ModRM byte then decides whether they are executed
 * or are still part of the nop. The nops before it are left to other tracers. The rewrite
 * takes in the whole long nop, because a uprobe on its first byte would skip the jump.
 */
static bool use_long_nop(struct stub_space *space, uint64_t agent, const struct jump_site *site,
                         struct nop_range nop, struct rewrite *rewrite)
{
    uint64_t back = site->code.address + nop.end;
    uint64_t stub = add_stub(space, agent, site, back);
    size_t jump = nop.end - JUMP_SIZE;

    *rewrite = (struct rewrite){.start = nop.start, .end = nop.end, .switch_at = jump - 1};
    memcpy(rewrite->bytes, site->code.bytes, nop.end);
    rewrite->bytes[jump - 1] = REGISTER_OPERAND;
    rewrite->bytes[jump] = JUMP;
    return stub && set_displacement(rewrite->bytes + jump + 1, back, stub);
}

bool jump_from_site(struct stub_space *space, uint64_t agent, const struct jump_site *site,
                    struct rewrite *rewrite)
{
    struct nop_range nop = find_long_nop(&site->code);

    if (nop.end && nop.end <= site->movable)
        return use_long_nop(space, agent, site, nop, rewrite);
    if (site->stable < JUMP_SIZE)
        return false;

    uint64_t back = site->code.address + site->code.nop_size;
    struct attempt clear = {space, site, add_stub(space, agent, site, back), false, rewrite};
    struct attempt cutting = clear;
    cutting.cutting_heap = true;
    if (!clear.stub)
        return false;

    /* First try to leave the heap where it is. Moving code that can fault is the last resort. */
    if (borrow(&clear) || evict_any(&clear, false))
        return true;
    if (borrow(&cutting) || evict_any(&cutting, false))
        return true;
    return site->may_move_faults && (evict_any(&clear, true) || evict_any(&cutting, true));
}
