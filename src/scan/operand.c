#include "scan/operand.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct cursor {
    const char *next;
    enum arch_family family;
    struct arena *arena;
    struct operand *operand;
};

/* Operands are a few bytes long, so calls to strspn() would cost more than these loops. */
static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static const char *skip_blanks(const char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

static bool accept(struct cursor *cursor, const char *word)
{
    const char *next = skip_blanks(cursor->next);

    for (; *word; word++, next++)
        if (*next != *word)
            return false;
    cursor->next = skip_blanks(next);
    return true;
}

/* Assemblers accept both -1 and 18446744073709551615, and so does this. */
static bool parse_number(struct cursor *cursor, int64_t *value)
{
    char *end;

    if (!isdigit((unsigned char)cursor->next[*cursor->next == '-']))
        return false;
    errno = 0;
    *value = (int64_t)strtoull(cursor->next, &end, 0);
    cursor->next = end;
    return errno == 0;
}

static bool parse_register(struct cursor *cursor, struct machine_register *result)
{
    return register_parse(&cursor->next, cursor->family, result);
}

static bool parse_symbol(struct cursor *cursor)
{
    const char *start = cursor->next;
    bool starts_symbol = isalpha((unsigned char)*start) || *start == '_' || *start == '.';

    if (!starts_symbol || cursor->operand->symbol)
        return false;
    while (isalnum((unsigned char)*cursor->next) ||
           (*cursor->next && strchr("_.$@", *cursor->next)))
        cursor->next++;
    cursor->operand->symbol = arena_strndup(cursor->arena, start, cursor->next - start);
    return true;
}

/* A sum of numbers and at most one symbol: "-8", "4+table", "table-4". */
static bool parse_displacement(struct cursor *cursor)
{
    do {
        int64_t term;

        if (parse_number(cursor, &term))
            cursor->operand->value = (int64_t)((uint64_t)cursor->operand->value + (uint64_t)term);
        else if (!parse_symbol(cursor))
            return false;
    } while (*cursor->next == '-' || accept(cursor, "+"));
    return true;
}

/* DISPLACEMENT(BASE,INDEX,SCALE), where most parts may be left out. */
static bool parse_parenthesised(struct cursor *cursor)
{
    struct operand *operand = cursor->operand;
    int64_t scale = 1;

    if (*cursor->next != '(' && !parse_displacement(cursor))
        return false;
    if (!accept(cursor, "("))
        return cursor->family == FAMILY_X86;

    bool has_base = parse_register(cursor, &operand->base);
    if (!accept(cursor, ","))
        return has_base && accept(cursor, ")");
    if (!parse_register(cursor, &operand->index) ||
        (accept(cursor, ",") && !parse_number(cursor, &scale)))
        return false;
    operand->scale = (unsigned)scale;
    return (scale == 1 || scale == 2 || scale == 4 || scale == 8) && accept(cursor, ")");
}

/* lsl #SHIFT, where the # may be left out */
static bool parse_shift(struct cursor *cursor, int64_t *shift)
{
    if (!accept(cursor, "lsl #") && !accept(cursor, "lsl"))
        return false;
    return parse_number(cursor, shift) && *shift >= 0 && *shift < 32;
}

/* [BASE], [BASE, #OFFSET] or [BASE, INDEX, lsl #SHIFT] */
static bool parse_bracketed(struct cursor *cursor)
{
    struct operand *operand = cursor->operand;
    int64_t shift = 0;

    if (!accept(cursor, "[") || !parse_register(cursor, &operand->base))
        return false;
    if (!accept(cursor, ","))
        return accept(cursor, "]");
    if (!parse_register(cursor, &operand->index)) {
        accept(cursor, "#");
        return parse_number(cursor, &operand->value) && accept(cursor, "]");
    }
    if (accept(cursor, ",") && !parse_shift(cursor, &shift))
        return false;
    operand->scale = 1u << shift;
    return accept(cursor, "]");
}

static bool parse_constant(struct cursor *cursor)
{
    if (cursor->family == FAMILY_X86)
        return accept(cursor, "$") && parse_displacement(cursor);
    if (cursor->family == FAMILY_POWERPC && !accept(cursor, "i"))
        return false;
    if (cursor->family == FAMILY_ARM || cursor->family == FAMILY_AARCH64)
        accept(cursor, "#");
    return parse_number(cursor, &cursor->operand->value);
}

static bool parse_lone_register(struct cursor *cursor)
{
    return parse_register(cursor, &cursor->operand->base);
}

static bool parse_memory(struct cursor *cursor)
{
    bool is_arm = cursor->family == FAMILY_ARM || cursor->family == FAMILY_AARCH64;

    return is_arm ? parse_bracketed(cursor) : parse_parenthesised(cursor);
}

/* BASE,INDEX, which is PowerPC's indexed address */
static bool parse_register_pair(struct cursor *cursor)
{
    cursor->operand->scale = 1;
    return cursor->family == FAMILY_POWERPC && parse_lone_register(cursor) && accept(cursor, ",") &&
           parse_register(cursor, &cursor->operand->index);
}

/* The length of the "-4@" or "8f@" that starts the text, or 0. */
static size_t width_length(const char *text)
{
    size_t sign = *text == '-', digits = 0;

    while (text[sign + digits] >= '0' && text[sign + digits] <= '9')
        digits++;

    size_t length = sign + digits + (text[sign + digits] == 'f');

    return digits > 0 && digits < 6 && text[length] == '@' ? length + 1 : 0;
}

static struct operand parse_operand(const char *text, enum arch_family family, struct arena *arena)
{
    static const struct {
        bool (*parse)(struct cursor *);
        enum operand_kind kind;
    } forms[] = {
        {parse_lone_register, OPERAND_REGISTER},
        {parse_constant, OPERAND_CONSTANT},
        {parse_memory, OPERAND_MEMORY},
        {parse_register_pair, OPERAND_MEMORY},
    };
    struct operand unknown = {.text = text};
    size_t width = width_length(text);

    if (width) {
        unknown.is_signed = *text == '-';
        unknown.is_float = text[width - 2] == 'f';
        unknown.size = strtoul(text + unknown.is_signed, NULL, 10);
    }
    for (size_t i = 0; i < COUNT_OF(forms) && family != FAMILY_UNKNOWN; i++) {
        struct operand operand = unknown;
        struct cursor cursor = {text + width, family, arena, &operand};

        operand.kind = forms[i].kind;
        if (forms[i].parse(&cursor) && !*cursor.next)
            return operand;
    }
    return unknown;
}

/*
 * Operands can hold blanks: "[sp, 8]", "DWORD PTR [rbp-4]". So one with a width runs up to the next
 * width, and one without runs up to a blank outside brackets.
 */
static size_t operand_length(const char *text)
{
    bool has_width = width_length(text) > 0;
    bool in_brackets = false;

    for (size_t length = 0;;) {
        for (; text[length] && !is_blank(text[length]); length++) {
            char c = text[length];

            if (c == '[' || c == '(')
                in_brackets = true;
            else if (c == ']' || c == ')')
                in_brackets = false;
        }

        size_t next = skip_blanks(text + length) - text;
        if (!text[next] || width_length(text + next) || (!has_width && !in_brackets))
            return length;
        length = next;
    }
}

size_t operands_parse(const char *text, enum arch_family family, struct arena *arena,
                      struct operand **operands)
{
    size_t count = 0;

    /* Early versions of <sys/sdt.h> wrote a colon for no arguments. */
    if (!strcmp(text, ":"))
        text = "";
    text = skip_blanks(text);
    for (const char *at = text; *at; at = skip_blanks(at + operand_length(at)))
        count++;
    *operands = arena_alloc(arena, count * sizeof **operands);
    for (size_t i = 0; i < count; i++) {
        size_t length = operand_length(text);

        (*operands)[i] = parse_operand(arena_strndup(arena, text, length), family, arena);
        text = skip_blanks(text + length);
    }
    return count;
}

const char *operand_kind_name(enum operand_kind kind)
{
    static const char *const names[] = {
        [OPERAND_UNKNOWN] = "unknown",
        [OPERAND_CONSTANT] = "constant",
        [OPERAND_REGISTER] = "register",
        [OPERAND_MEMORY] = "memory",
    };

    return names[kind];
}
