#include "record/process/target.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "provider/names.h"
#include "record/process/machine.h"
#include "runtime/protocol.h"
#include "trace/format.h"

static const struct rule argument_count = {
    "argument-count", SEVERITY_ERROR, "A site has another number of arguments than is declared",
    "rebuild the program, or name the provider file that it was built from"};

static bool is_usable(const struct machine_register *reg)
{
    return reg->class == REGISTER_GENERAL || reg->class == REGISTER_ALIAS;
}

static enum capture_source locate(struct capture_argument *argument, const struct operand *operand,
                                  uint64_t site_address, struct symbols *symbols)
{
    const struct image *image = symbols->image;
    uint64_t variable = 0;
    bool has_base = is_usable(&operand->base), has_index = is_usable(&operand->index);

    if (operand->kind == OPERAND_UNKNOWN || operand->base.class == REGISTER_OTHER ||
        (operand->base.class == REGISTER_PC && !operand->symbol) ||
        (operand->index.class != REGISTER_NONE && !has_index) ||
        (operand->symbol &&
         !(variable = symbols_find_operand(symbols, operand->symbol, site_address))))
        return CAPTURE_NOTHING;
    argument->offset = (int64_t)(operand->value + variable);
    argument->base_mask = has_base ? -1 : 0;
    argument->base = has_base ? operand->base.number : 0;
    argument->index = has_index ? operand->index.number : 0;
    argument->scale = has_index ? operand->scale : 0;
    if (operand->kind != OPERAND_MEMORY) {
        if (operand->base.class == REGISTER_ALIAS && image->arch->family == FAMILY_X86)
            argument->shift = 8;
        return CAPTURE_VALUE;
    }

    /* A probe may be given p->member where p is bad: the program itself never reads it. */
    bool is_sure =
        has_base ? machine_is_stack_pointer(image->arch, operand->base.number) : variable;
    return is_sure && !has_index ? CAPTURE_SURE_MEMORY : CAPTURE_MEMORY;
}

/* A declaration may widen an operand, so that sites agree, but never cuts one short. */
static enum trace_type choose_type(const struct operand *operand, unsigned size,
                                   const struct argument *declared, unsigned pointer_size)
{
    enum argument_kind kind = declared ? declared->kind : ARGUMENT_UNKNOWN;

    if (operand->is_float ? size >= 4 : kind == ARGUMENT_FLOAT && size == 8)
        return TRACE_DOUBLE;
    if (kind == ARGUMENT_STRING)
        return TRACE_STRING;
    if (kind == ARGUMENT_POINTER)
        return TRACE_POINTER;

    unsigned width = kind == ARGUMENT_INTEGER ? argument_width(declared, pointer_size) : 0;
    if (width && width >= size && width <= 8 && !(width & (width - 1)))
        return trace_integer_type(width, declared->is_signed);
    return trace_integer_type(size, operand->is_signed);
}

static void describe_argument(struct target *target, unsigned number,
                              const struct argument *declared, struct symbols *symbols)
{
    const struct operand *operand = &target->site->operands[number];
    struct capture_plan *plan = &target->plan;
    struct capture_argument *argument = &plan->arguments[number];
    unsigned size = operand->size ? operand->size : plan->pointer_size;
    enum trace_type type = TRACE_STRING;

    if (size <= 8 && !(size & (size - 1)))
        argument->source = locate(argument, operand, target->code.address, symbols);
    if (argument->source != CAPTURE_NOTHING)
        type = choose_type(operand, size, declared, plan->pointer_size);
    argument->size = size;
    argument->is_signed = operand->is_signed && type != TRACE_STRING && type != TRACE_POINTER;
    argument->is_single = type == TRACE_DOUBLE && size == 4;
    argument->field_size = trace_type_size(type);
    argument->default_length = CAPTURE_ANY_LENGTH;
    if (declared && declared->length_argument && type == TRACE_STRING) {
        /* A negative length gives an empty string, as it does in SystemTap. */
        argument->length_argument = declared->length_argument;
        argument->default_length = 0;
    }

    target->fields[number] =
        (struct trace_field){declared ? declared->name : positional_name(number), type};
    target->moving |= (operand->symbol != NULL) << number;
}

/* Works out what follows from the plan's arguments. */
static void sum_up(struct capture_plan *plan)
{
    plan->max_size = CAPTURE_MAX_PLAIN_SIZE;
    plan->is_plain = true;
    for (unsigned i = 0; i < plan->count; i++) {
        struct capture_argument *argument = &plan->arguments[i];
        bool is_string = !argument->field_size;
        unsigned wanted_size = is_string ? sizeof(uint64_t) : argument->field_size;
        bool is_simple = !argument->scale && !argument->shift && argument->size == wanted_size;

        argument->simple_source = is_simple ? argument->source : CAPTURE_NOTHING;
        if (is_string)
            plan->max_size += CAPTURE_MAX_STRING + 2;
        plan->is_plain &= !is_string && argument->simple_source == CAPTURE_VALUE;
    }
}

/* In a marker, "%.*s" takes its length from the argument before, and "%.4s" has a fixed one. */
static void use_precision(struct capture_argument *argument, unsigned index, int precision)
{
    argument->length_argument = precision == FORMAT_ARGUMENT ? index : 0;
    argument->default_length = CAPTURE_ANY_LENGTH;
    if (precision >= 0 && precision < CAPTURE_ANY_LENGTH)
        argument->default_length = precision;
}

static void find_constants(struct capture_plan *plan, const struct image *image)
{
    const struct section *section = image_section(image, ".rodata");
    const GElf_Phdr *load = section ? image_load_at(image, section->header.sh_addr) : NULL;

    if (load && load->p_flags & PF_R && !(load->p_flags & PF_W)) {
        plan->constants = load->p_vaddr;
        plan->constants_size =
            ((load->p_vaddr + load->p_filesz + AGENT_PAGE - 1) & -AGENT_PAGE) - load->p_vaddr;
    }
}

static bool fits_site(const struct probe *declaration, const struct site *site)
{
    return declaration && declaration->argument_count == site->operand_count;
}

static const struct probe *choose_declaration(struct target *target, const struct probe *given)
{
    const struct site *site = target->site;

    if (fits_site(given, site))
        return given;
    if (!site->is_sled)
        target->wrong_declaration = given;
    return fits_site(site->declaration, site) ? site->declaration : NULL;
}

void target_describe(struct target *target, const struct probe *given, struct shipped *shipped,
                     struct symbols *symbols)
{
    const struct image *image = symbols->image;
    const struct site *site = target->site;
    struct capture_plan *plan = &target->plan;
    const struct probe *declaration = choose_declaration(target, given);

    if (!declaration && !site->format) {
        declaration =
            shipped_find(shipped, target->object->binary, site, image->arch->pointer_size);
        target->is_well_known = declaration != NULL;
    }
    target->declaration = declaration;
    plan->semaphore = site->semaphore ? site->semaphore + site->bias : 0;
    plan->count =
        site->operand_count < CAPTURE_MAX_ARGUMENTS ? site->operand_count : CAPTURE_MAX_ARGUMENTS;
    plan->pointer_size = image->arch->pointer_size;
    find_constants(plan, image);

    struct format_argument uses[CAPTURE_MAX_ARGUMENTS];
    bool has_format =
        site->format && format_arguments(site->format, uses, CAPTURE_MAX_ARGUMENTS) == plan->count;
    for (unsigned i = 0; i < plan->count; i++) {
        struct argument declared = declaration ? declaration->arguments[i] : (struct argument){0};

        /* A marker's format, and not the type, says whether a pointer is to text. */
        if (has_format && (declared.kind == ARGUMENT_STRING || declared.kind == ARGUMENT_POINTER))
            declared.kind = uses[i].type == TRACE_STRING ? ARGUMENT_STRING : ARGUMENT_POINTER;
        describe_argument(target, i, declaration ? &declared : NULL, symbols);
        if (has_format && declared.kind == ARGUMENT_STRING &&
            plan->arguments[i].source != CAPTURE_NOTHING)
            use_precision(&plan->arguments[i], i, uses[i].precision);
    }
    sum_up(plan);
}

void target_omit_strings(struct target *target)
{
    struct capture_plan *plan = &target->plan;
    uint32_t moving = 0;
    unsigned kept = 0;

    for (unsigned i = 0; i < plan->count; i++) {
        if (target->fields[i].type == TRACE_STRING)
            continue;
        plan->arguments[kept] = plan->arguments[i];
        target->fields[kept] = target->fields[i];
        moving |= (target->moving >> i & 1) << kept;
        kept++;
    }
    plan->count = kept;
    target->moving = moving;
    sum_up(plan);
}

struct capture_plan target_plan(const struct target *target, uint64_t bias)
{
    struct capture_plan plan = target->plan;

    plan.constants += bias;
    if (plan.semaphore)
        plan.semaphore += bias;
    if (plan.stack_site)
        plan.stack_site += bias;
    for (unsigned i = 0; i < plan.count; i++)
        if (target->moving >> i & 1)
            plan.arguments[i].offset = (int64_t)(plan.arguments[i].offset + bias);
    return plan;
}

uint32_t target_pointers(const struct target *target)
{
    uint32_t pointers = 0;

    /* A marker's format says how to print its pointers. */
    for (unsigned i = 0; i < target->plan.count && !target->site->format; i++)
        pointers |= (uint32_t)(target->fields[i].type == TRACE_POINTER) << i;
    return pointers;
}

void target_keep_stacks(struct target *target)
{
    target->plan.stack_site = target->code.address;
    target->plan.is_plain = false;
}

void target_fields(const struct target *target, uint32_t unreadable, struct trace_field *fields)
{
    for (unsigned i = 0; i < target->plan.count; i++) {
        fields[i] = target->fields[i];
        if (unreadable >> i & 1)
            fields[i].type = TRACE_STRING;
    }
}

void target_check_declaration(const struct target *target, struct findings *findings)
{
    const struct probe *declaration = target->wrong_declaration;
    const struct site *site = target->site;

    if (declaration)
        findings_add(
            findings, &argument_count, &(struct location){.file = target->object->path},
            site->full_name, "%s at 0x%" PRIx64 " has %zu argument%s, but %s:%u declares %zu",
            site->full_name, site->address, site->operand_count, text_plural(site->operand_count),
            declaration->file, declaration->line, declaration->argument_count);
}
