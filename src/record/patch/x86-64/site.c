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
 *   copy of it: it is evicted. We choose that jump's bytes so that both jumps lead somewhere free.
 *   A short instruction's jump borrows bytes in its turn, and so may need an eviction of its own.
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
    MAX_EVICTIONS = 3,
    TRIALS = 256,
};

/*
 * What follows a site from our header. libbpf puts its uprobes on the first nop, so the second is
 * ours; its operand spells "sdtk", which no compiler's padding does. Release 0.1.0 had only the
 * first.
 */
static const uint8_t long_nop[] = {0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0};
static const uint8_t our_nop[] = {0x0f, 0x1f, 0x84, 0, 's', 'd', 't', 'k'};

/* Code, the address of the agent's entry, the address of each plan, and the plans. */
static uint64_t add_stub(struct stub_space *space, uint64_t agent, const struct jump_site *site,
                         uint64_t back)
{
    size_t count = site->plan_count, code_size = stub_size(25 * count + JUMP_SIZE);
    size_t first_plan = code_size + 8 * (1 + count), size = first_plan;
    uint64_t entry = agent_entry(agent, offsetof(struct agent_header, probe_entry));
    AUTO_BUF out = {0};

    for (size_t i = 0; i < count; i++)
        size += plan_size(&site->plans[i]);

    uint64_t stub = stub_space_find_near(space, site->code.address, stub_size(size));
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
    put_padding(&out, stub_size(size));
    stub_space_put(space, stub, out.data, out.length);
    return stub;
}

/* How far a search may go to make a site's jump land somewhere free. */
struct tactic {
    size_t evictions;
    bool cuts_heap;
    bool moves_faults;
};

/* In order of preference: leave the heap where it is, and leave code that can fault in place. */
static const struct tactic tactics[] = {
    {0, false, false}, {1, false, false}, {0, true, false}, {1, true, false}, {2, true, false},
    {3, true, false},  {1, true, true},   {2, true, true},  {3, true, true},
};

/* A jump in the rewritten bytes: the site's own, or one that replaces an instruction. */
struct jump {
    struct instruction evicted;
    size_t at;                   /* the offset of its opcode */
    size_t free_start, free_end; /* the bytes of its displacement that may be anything */
};

struct search {
    struct stub_space *space;
    const struct jump_site *site;
    uint64_t stub;
    struct tactic tactic;
    bool serves_previous; /* the site just before must be able to borrow these bytes too */
    struct jump jumps[1 + MAX_EVICTIONS]; /* the site's is the first */
    struct rewrite *rewrite;
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Where a jump of the rewritten bytes leads. */
static uint64_t landing(const struct search *search, size_t index)
{
    size_t at = search->jumps[index].at;

    return jump_target(search->rewrite->bytes + at, search->site->code.address + at);
}

static bool is_free(const struct search *search, uint64_t place, size_t size)
{
    return stub_space_is_free(search->space, place, size, search->tactic.cuts_heap);
}

static bool may_share_page(uint64_t a, uint64_t b)
{
    return a - b + 2 * AGENT_PAGE < 4 * AGENT_PAGE;
}

static bool previous_site_can_land(const struct search *search)
{
    uint8_t jump[JUMP_SIZE] = {JUMP};

    memcpy(jump + 1, search->rewrite->bytes, JUMP_SIZE - 1);
    return is_free(search, jump_target(jump, search->site->code.address - 1), JUMP_SIZE);
}

static bool all_can_land(const struct search *search)
{
    for (size_t i = 0; i <= search->tactic.evictions; i++) {
        if (!is_free(search, landing(search, i), i ? MAX_COPY : JUMP_SIZE))
            return false;
        for (size_t other = 0; other < i; other++)
            if (may_share_page(landing(search, i), landing(search, other)))
                return false;
    }
    return !search->serves_previous || previous_site_can_land(search);
}

/* Puts code where each jump lands, unless some of it could not reach its way back from there. */
static bool land_all(const struct search *search)
{
    struct buf code[1 + MAX_EVICTIONS] = {{0}};
    bool reaches = put_jump(&code[0], landing(search, 0), search->stub);

    for (size_t i = 1; i <= search->tactic.evictions; i++)
        reaches &= put_copy(&code[i], landing(search, i), &search->jumps[i].evicted);
    for (size_t i = 0; i <= search->tactic.evictions; i++) {
        if (reaches)
            stub_space_put(search->space, landing(search, i), code[i].data, code[i].length);
        buf_free(&code[i]);
    }
    return reaches;
}

/* The same trials in every run, since a plan may be made again once its pages are mapped. */
static uint32_t scramble(uint32_t number)
{
    number = (number ^ number >> 15) * 0x2c1b3c6d;
    number = (number ^ number >> 12) * 0x297a2d39;
    return number ^ number >> 15;
}

/* Writes the jumps' opcodes. Returns whether any byte is left to choose. */
static bool start_rewrite(const struct search *search)
{
    const struct code *code = &search->site->code;
    struct rewrite *rewrite = search->rewrite;
    bool has_choice = false;

    *rewrite = (struct rewrite){0};
    memcpy(rewrite->bytes, code->bytes, code->size);
    for (size_t i = 0; i <= search->tactic.evictions; i++) {
        const struct jump *jump = &search->jumps[i];

        rewrite->bytes[jump->evicted.offset] = IDLE_PREFIX;
        rewrite->bytes[jump->at] = i && instruction_is_call(&jump->evicted) ? CALL : JUMP;
        rewrite->end = jump->free_end;
        rewrite->borrowed = jump->at + JUMP_SIZE;
        has_choice |= jump->free_start < jump->free_end;
    }
    return has_choice;
}

/* Tries values for the free bytes, until every jump lands somewhere free. */
static bool choose_bytes(const struct search *search)
{
    uint32_t trials = start_rewrite(search) ? TRIALS : 1;
    uint32_t choice = search->site->plans->site;

    for (uint32_t trial = 0; trial < trials; trial++) {
        for (size_t i = 0; i <= search->tactic.evictions; i++) {
            const struct jump *jump = &search->jumps[i];

            choice = scramble(choice + trial + 1);
            memcpy(search->rewrite->bytes + jump->free_start, &choice,
                   jump->free_end - jump->free_start);
        }
        if (all_can_land(search) && land_all(search))
            return true;
    }
    return false;
}

/* Fills in the jump that would replace its instruction. Returns false if there can be none. */
static bool place_eviction(const struct search *search, struct jump *jump, size_t prefixes)
{
    const struct instruction *evicted = &jump->evicted;
    size_t end = evicted->offset + evicted->decoded.length;

    jump->at = evicted->offset + prefixes;
    jump->free_start = jump->at + 1;
    jump->free_end = smaller(end, jump->at + JUMP_SIZE);
    if (jump->at >= end || end > search->site->movable ||
        jump->at + JUMP_SIZE > search->site->stable)
        return false;
    if (prefixes && instruction_is_call(evicted))
        return false;
    return instruction_can_move(evicted, search->tactic.moves_faults);
}

/* With `count` jumps placed, tries each instruction in the last one's displacement for the next. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_EVICTIONS deep
static bool choose_evictions(struct search *search, size_t count)
{
    if (count > search->tactic.evictions)
        return choose_bytes(search);

    const struct jump *last = &search->jumps[count - 1];
    struct jump *next = &search->jumps[count];
    for (size_t offset = last->evicted.offset + last->evicted.decoded.length;
         offset < last->at + JUMP_SIZE &&
         instruction_decode(&search->site->code, offset, &next->evicted);
         offset += next->evicted.decoded.length)
        for (size_t prefixes = 0; prefixes <= 1; prefixes++)
            if (place_eviction(search, next, prefixes) && choose_evictions(search, count + 1))
                return true;
    return false;
}

/* The free bytes are those of the nop's operand: whatever they are, it is a nop of its size. */
static bool place_site_jump(const struct jump_site *site, struct jump *jump)
{
    const ZydisDecodedInstruction *nop = &jump->evicted.decoded;

    *jump = (struct jump){.free_start = 1, .free_end = 1};
    if (!instruction_decode(&site->code, 0, &jump->evicted))
        return false;

    size_t start = nop->raw.modrm.offset + 1u, end = smaller(nop->length, JUMP_SIZE);
    bool has_operand = nop->raw.modrm.mod == 1 || nop->raw.modrm.mod == 2;
    if (has_operand && start < end && end <= site->movable) {
        jump->free_start = start;
        jump->free_end = end;
    }
    return true;
}

static bool try_tactics(struct search *search)
{
    for (size_t i = 0; i < COUNT_OF(tactics); i++) {
        size_t regions = search->space->new_allowed;
        bool would_run_out = regions && regions <= tactics[i].evictions;

        if (would_run_out || (tactics[i].moves_faults && !search->site->may_move_faults))
            continue;
        search->tactic = tactics[i];
        if (choose_evictions(search, 1))
            return true;
    }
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
    struct search search = {space, site, add_stub(space, agent, site, back),
                            .serves_previous = site->follows_site, .rewrite = rewrite};
    if (!search.stub || !place_site_jump(site, &search.jumps[0]))
        return false;
    if (try_tactics(&search))
        return true;
    search.serves_previous = false;
    return site->follows_site && try_tactics(&search);
}
