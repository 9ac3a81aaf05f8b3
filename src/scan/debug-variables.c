#include "scan/debug-variables.h"

#include <elf.h>

#include "base/text.h"
#include "scan/debug-types.h"

enum {
    MAX_SCOPE_DEPTH = 200,
};

/* A register, or the memory at an offset from one. Registers have DWARF's numbers. */
struct storage {
    enum operand_kind kind;
    uint64_t number;
    int64_t offset;
};

struct search {
    struct debug_unit *unit;
    uint64_t address;
    Dwarf_Die function; /* the real function that has the address; it has the frame */
    bool has_function;
    VEC(Dwarf_Die) scopes; /* from the innermost function, which may be inlined, inwards */
};

static bool may_hold_functions(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_structure_type ||
           tag == DW_TAG_class_type;
}

/* Returns whether a scope below `parent` has the address. */
static bool find_scopes(struct search *search, Dwarf_Die *parent, unsigned depth)
{
    Dwarf_Die die;

    if (depth > MAX_SCOPE_DEPTH || libdw.dwarf_child(parent, &die) != 0)
        return false;
    do {
        int tag = libdw.dwarf_tag(&die);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;

        if (may_hold_functions(tag) && find_scopes(search, &die, depth + 1))
            return true;
        if (!is_function && tag != DW_TAG_lexical_block)
            continue;
        if (libdw.dwarf_haspc(&die, search->address) <= 0)
            continue;
        if (tag == DW_TAG_subprogram) {
            search->function = die;
            search->has_function = true;
        }
        if (is_function)
            search->scopes.count = 0;
        VEC_PUSH(&search->scopes, die);
        find_scopes(search, &die, depth + 1);
        return true;
    } while (libdw.dwarf_siblingof(&die, &die) == 0);
    return false;
}

static struct storage storage_of_operation(const Dwarf_Op *op)
{
    if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31)
        return (struct storage){OPERAND_REGISTER, op->atom - DW_OP_reg0, 0};
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return (struct storage){OPERAND_MEMORY, op->atom - DW_OP_breg0, (int64_t)op->number};
    if (op->atom == DW_OP_bregx)
        return (struct storage){OPERAND_MEMORY, op->number, (int64_t)op->number2};
    return (struct storage){.kind = OPERAND_UNKNOWN};
}

/* Returns the location at the address if it is a single operation, or else NULL. */
static const Dwarf_Op *find_location(const struct search *search, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;

    if (!libdw.dwarf_attr_integrate(die, name, &attribute) ||
        libdw.dwarf_getlocation_addr(&attribute, search->address, &operations, &count, 1) != 1)
        return NULL;
    return count == 1 ? operations : NULL;
}

static struct storage find_canonical_frame_address(const struct search *search)
{
    struct storage storage = {.kind = OPERAND_UNKNOWN};

    for (size_t i = 0; i < COUNT_OF(search->unit->frames); i++) {
        Dwarf_CFI *table = search->unit->frames[i];
        Dwarf_Frame *frame;
        Dwarf_Op *operations;
        size_t count;

        if (!table || libdw.dwarf_cfi_addrframe(table, search->address, &frame) != 0)
            continue;
        if (libdw.dwarf_frame_cfa(frame, &operations, &count) == 0 && count == 1)
            storage = storage_of_operation(operations);
        free(frame);
        break;
    }
    return storage;
}

/* The memory that DW_OP_fbreg counts from. */
static struct storage find_frame_base(struct search *search)
{
    const Dwarf_Op *op =
        search->has_function ? find_location(search, &search->function, DW_AT_frame_base) : NULL;

    if (!op)
        return (struct storage){.kind = OPERAND_UNKNOWN};
    if (op->atom == DW_OP_call_frame_cfa)
        return find_canonical_frame_address(search);

    struct storage storage = storage_of_operation(op);
    if (storage.kind == OPERAND_REGISTER)
        storage.kind = OPERAND_MEMORY;
    return storage;
}

static struct storage storage_of_variable(struct search *search, Dwarf_Die *variable)
{
    const Dwarf_Op *op = find_location(search, variable, DW_AT_location);

    if (!op)
        return (struct storage){.kind = OPERAND_UNKNOWN};
    if (op->atom != DW_OP_fbreg)
        return storage_of_operation(op);

    struct storage storage = find_frame_base(search);
    storage.offset = (int64_t)(storage.offset + op->number);
    return storage;
}

static bool operand_is_in(const struct operand *operand, struct storage storage,
                          const struct arch *arch)
{
    /* Only on x86-64 does DWARF number the general registers otherwise than instructions do. */
    static const unsigned x86_64_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5};
    unsigned number = operand->base.number;

    if (operand->kind != storage.kind || operand->base.class != REGISTER_GENERAL ||
        operand->index.class != REGISTER_NONE || operand->symbol)
        return false;
    if (arch->machine == EM_X86_64 && number < COUNT_OF(x86_64_numbers))
        number = x86_64_numbers[number];
    if (operand->kind == OPERAND_REGISTER)
        return number == storage.number;
    return operand->kind == OPERAND_MEMORY && number == storage.number &&
           operand->value == storage.offset;
}

/* Variables with equal values may share a register. Then only what they have in common is known. */
static void add_candidate(struct argument *known, bool is_first, const struct argument *candidate)
{
    if (is_first)
        *known = *candidate;
    if (!text_equal(known->name, candidate->name))
        known->name = NULL;
    if (!text_equal(known->type, candidate->type))
        known->type = NULL;
}

static void match_variable(struct search *search, Dwarf_Die *die, struct site *site, bool *is_seen)
{
    struct binary *binary = search->unit->binary;
    struct storage storage = storage_of_variable(search, die);

    for (size_t i = 0; i < site->operand_count && i < MAX_PROBE_ARGUMENTS; i++) {
        const struct operand *operand = &site->operands[i];
        struct argument candidate = {0};

        if (!operand_is_in(operand, storage, binary->arch) ||
            !debug_type_read(die, operand, binary, &candidate))
            continue;

        const char *name = libdw.dwarf_diename(die);
        candidate.name = name ? arena_strdup(&binary->arena, name) : NULL;
        add_candidate(&site->variables[i], !is_seen[i], &candidate);
        is_seen[i] = true;
    }
}

void debug_variables_read(struct debug_unit *unit, struct site *site, uint64_t address)
{
    struct search search = {.unit = unit, .address = address};
    bool is_seen[MAX_PROBE_ARGUMENTS] = {0};

    if (!site->operand_count || site->declaration)
        return;
    site->variables =
        arena_alloc(&unit->binary->arena, site->operand_count * sizeof *site->variables);
    find_scopes(&search, &unit->die, 0);
    VEC_EACH (scope, &search.scopes) {
        Dwarf_Die die;

        for (int status = libdw.dwarf_child(scope, &die); status == 0;
             status = libdw.dwarf_siblingof(&die, &die)) {
            int tag = libdw.dwarf_tag(&die);

            if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
                match_variable(&search, &die, site, is_seen);
        }
    }
    VEC_FREE(&search.scopes);
}
