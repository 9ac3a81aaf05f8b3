#include "provider/condition.h"

#include <errno.h>
#include <stdint.h>

enum {
    MAX_NESTING = 200,
};

struct value {
    bool known;
    int64_t number;
};

struct evaluator {
    const struct token *next;
    unsigned nesting;
    bool malformed;
    /* Arithmetic here is signed. C's result may differ if there are unsigned and negative numbers.
     */
    bool saw_unsigned;
    bool saw_negative;
};

static const struct value unknown = {0};

static struct value evaluate(struct evaluator *evaluator, unsigned lowest_precedence);

static struct value known(struct evaluator *evaluator, int64_t number)
{
    evaluator->saw_negative |= number < 0;
    return (struct value){true, number};
}

static bool accept(struct evaluator *evaluator, const char *text)
{
    bool found = token_is(evaluator->next, text);

    evaluator->next += found;
    return found;
}

static struct value read_number(struct evaluator *evaluator, const struct token *token)
{
    char *suffix;

    errno = 0;
    int64_t number = strtoll(token->text, &suffix, 0);
    size_t suffix_length = token->text + token->length - suffix;
    if (errno || strspn(suffix, "uUlL") < suffix_length)
        return unknown;
    evaluator->saw_unsigned |= strspn(suffix, "lL") < suffix_length;
    return known(evaluator, number);
}

static void skip_call_arguments(struct evaluator *evaluator)
{
    for (size_t depth = 1; depth > 0; evaluator->next++) {
        if (evaluator->next->kind == TOKEN_END) {
            evaluator->malformed = true;
            return;
        }
        depth += token_is(evaluator->next, "(");
        depth -= token_is(evaluator->next, ")");
    }
}

static int64_t apply_unary(char sign, int64_t number)
{
    switch (sign) {
    case '!':
        return !number;
    case '~':
        return ~number;
    case '-':
        return (int64_t)(0 - (uint64_t)number);
    default:
        return number;
    }
}

static struct value evaluate_operand(struct evaluator *evaluator)
{
    const struct token *token = evaluator->next;

    if (token->kind == TOKEN_END) {
        evaluator->malformed = true;
        return unknown;
    }
    evaluator->next++;
    if (token->kind == TOKEN_NUMBER)
        return read_number(evaluator, token);
    if (token->kind == TOKEN_WORD || token->kind == TOKEN_LITERAL) {
        if (accept(evaluator, "("))
            skip_call_arguments(evaluator);
        return unknown;
    }
    if (token_is(token, "(")) {
        struct value value = evaluate(evaluator, 0);

        evaluator->malformed |= !accept(evaluator, ")");
        return value;
    }
    if (!token_is_one_of(token, "! ~ - + ")) {
        evaluator->malformed = true;
        return unknown;
    }

    struct value value = evaluate(evaluator, UINT32_MAX);
    return value.known ? known(evaluator, apply_unary(*token->text, value.number)) : unknown;
}

/* Returns 0 for a token that is not a binary operator. */
static unsigned precedence_of(const struct token *token)
{
    static const char *const levels[] = {"|| ",    "&& ",        "| ",     "^ ",   "& ",
                                         "== != ", "< > <= >= ", "<< >> ", "+ - ", "* / % "};

    for (unsigned i = 0; i < COUNT_OF(levels); i++)
        if (token_is_one_of(token, levels[i]))
            return i + 1;
    return 0;
}

/* Returns false where C gives no result. */
static bool calculate(const struct token *sign, int64_t a, int64_t b, int64_t *result)
{
    bool or_equal = sign->length == 2 && sign->text[1] == '=';

    if (token_is_one_of(sign, "<< >> ")) {
        if (a < 0 || b < 0 || b > 62)
            return false;
        *result = a >> b;
        return *sign->text == '>' || !__builtin_mul_overflow(a, INT64_C(1) << b, result);
    }
    switch (*sign->text) {
    case '+':
        return !__builtin_add_overflow(a, b, result);
    case '-':
        return !__builtin_sub_overflow(a, b, result);
    case '*':
        return !__builtin_mul_overflow(a, b, result);
    case '/':
    case '%':
        if (b == 0 || a == INT64_MIN)
            return false;
        *result = *sign->text == '/' ? a / b : a % b;
        return true;
    case '&':
        *result = a & b;
        return true;
    case '|':
        *result = a | b;
        return true;
    case '^':
        *result = a ^ b;
        return true;
    case '!':
        *result = a != b;
        return true;
    case '<':
        *result = or_equal ? a <= b : a < b;
        return true;
    case '>':
        *result = or_equal ? a >= b : a > b;
        return true;
    default:
        *result = a == b;
        return true;
    }
}

static struct value combine(struct evaluator *evaluator, const struct token *sign, struct value a,
                            struct value b)
{
    int64_t result;

    if (token_is_one_of(sign, "&& || ")) {
        /* One side with this value decides the result, even if the other is unknown. */
        bool decisive = *sign->text == '|';

        if ((a.known && !!a.number == decisive) || (b.known && !!b.number == decisive))
            return known(evaluator, decisive);
        return a.known && b.known ? known(evaluator, !decisive) : unknown;
    }
    if (a.known && b.known && calculate(sign, a.number, b.number, &result))
        return known(evaluator, result);
    return unknown;
}

static struct value evaluate(struct evaluator *evaluator, unsigned lowest_precedence)
{
    if (evaluator->nesting == MAX_NESTING) {
        evaluator->malformed = true;
        return unknown;
    }
    evaluator->nesting++;

    struct value value = evaluate_operand(evaluator);
    while (!evaluator->malformed && precedence_of(evaluator->next) > lowest_precedence) {
        const struct token *sign = evaluator->next++;

        value = combine(evaluator, sign, value, evaluate(evaluator, precedence_of(sign)));
    }
    if (lowest_precedence == 0 && accept(evaluator, "?")) {
        struct value if_true = evaluate(evaluator, 0);

        evaluator->malformed |= !accept(evaluator, ":");
        struct value if_false = evaluate(evaluator, 0);
        if (value.known)
            value = value.number ? if_true : if_false;
    }
    evaluator->nesting--;
    return value;
}

enum verdict condition_evaluate(const struct token *tokens)
{
    struct evaluator evaluator = {.next = tokens};
    struct value value = evaluate(&evaluator, 0);

    if (evaluator.malformed || evaluator.next->kind != TOKEN_END)
        return VERDICT_MALFORMED;
    if (!value.known || (evaluator.saw_unsigned && evaluator.saw_negative))
        return VERDICT_UNDECIDED;
    return value.number ? VERDICT_TRUE : VERDICT_FALSE;
}
