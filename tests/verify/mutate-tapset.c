/*
 * mutate-tapset SEED COUNT DIRECTORY FILE...
 *
 * Writes COUNT copies of each SystemTap script into DIRECTORY, each with one token removed,
 * doubled, moved, replaced or added. A seed gives the same files everywhere.
 */
#include <stdint.h>
#include <stdio.h>

#include "verify/tapset-lexer.h"

// clang-format off
/* Tokens that real scripts have too seldom, and text that is no token. */
static const char *const vocabulary[] = {
    "probe", "global", "private", "function", "if", "else", "for", "foreach", "in", "limit",
    "return", "delete", "while", "break", "next", "string", "long", "try", "catch", "(", ")", "[",
    "]", "{", "}", ",", ";", ":", "?", "!", ".", "*", "&", "+", "-", "~", "%", "=", "+=", "<<<",
    "=~", "==", "<", ">>>", "++", "->", "&&", "||", "%(", "%?", "%:", "%)", "%{ %}", "%{", "$",
    "$x", "$x$", "$$parms", "$# ", "@#", "@", "@define", "@cast", "@count", "@hist_log", "@entry",
    "print", "println", "printf", "printd", "x", "0", "1", "\"\"", "\"%q\"", "\"", "/*", "#", "'",
    "\\", "\xc3\xa9"};

// clang-format on

static uint64_t state;

static size_t pick(size_t count)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % count;
}

struct span {
    const char *start, *end;
};

typedef VEC(struct span) span_list;

static span_list find_tokens(const char *text, size_t size)
{
    script_tokens tokens = {0};
    span_list spans = {0};

    script_tokenize(text, size, &tokens);
    VEC_EACH (token, &tokens) {
        int quotes = token->kind == SCRIPT_STRING;

        /* The text of $# is its value, which is not in the script. */
        if (token->kind != SCRIPT_END && (uintptr_t)token->text - (uintptr_t)text < size)
            VEC_PUSH(&spans,
                     (struct span){token->text - quotes, token->text + token->length + quotes});
    }
    VEC_FREE(&tokens);
    return spans;
}

static void put(FILE *out, struct span span)
{
    fwrite(span.start, 1, span.end - span.start, out);
}

static void write_mutant(FILE *out, const char *text, const span_list *tokens)
{
    const struct span *token = &tokens->items[pick(tokens->count - 1)];
    const char *word = vocabulary[pick(COUNT_OF(vocabulary))], *rest = token->end;

    put(out, (struct span){text, token->start});
    switch (pick(6)) {
    case 0:
        break;
    case 1:
        put(out, *token);
        fputc(' ', out);
        rest = token->start;
        break;
    case 2:
        put(out, token[1]);
        put(out, (struct span){token->end, token[1].start});
        put(out, *token);
        rest = token[1].end;
        break;
    case 3:
        put(out, tokens->items[pick(tokens->count)]);
        break;
    case 4:
        fputs(word, out);
        break;
    default:
        fprintf(out, "%s ", word);
        rest = token->start;
    }
    fputs(rest, out);
}

int main(int argc, char **argv)
{
    state = strtoull(argv[1], NULL, 10);
    for (int i = 4; i < argc; i++) {
        FILE *in = fopen(argv[i], "r");
        AUTO_FREE char *text = NULL;
        size_t capacity;

        if (!in || getdelim(&text, &capacity, '\0', in) < 0)
            return 1;
        fclose(in);

        span_list tokens = find_tokens(text, strlen(text));
        for (long n = 0; tokens.count > 1 && n < strtol(argv[2], NULL, 10); n++) {
            AUTO_FREE char *path = xasprintf("%s/%s-%d-%ld.stp", argv[3], argv[1], i, n);
            FILE *out = fopen(path, "w");

            if (!out)
                return 1;
            write_mutant(out, text, &tokens);
            fclose(out);
        }
        VEC_FREE(&tokens);
    }
    return 0;
}
