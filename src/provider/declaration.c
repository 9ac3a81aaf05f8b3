#include "provider/declaration.h"

#define QUALIFIERS                                                                                 \
    "const volatile restrict __const __volatile__ __restrict __restrict__ register _Atomic "       \
    "_Nullable _Nonnull __extension__ userland "
#define BASIC_WORDS "int char long unsigned void short signed double float _Bool _Complex __int128 "
#define TAG_WORDS "struct union enum "

/* How often each of BASIC_WORDS occurs in one type. */
struct basic_words {
    unsigned longs;
    unsigned shorts;
    unsigned signs;
    unsigned nouns;
    bool is_unsigned;
    bool is_complex;
    struct token noun;
};

bool is_type_keyword(const char *word, size_t length)
{
    return is_one_of(word, length, BASIC_WORDS TAG_WORDS QUALIFIERS);
}

static bool expected(struct declaration *declaration, const char *what)
{
    declaration->problem = what;
    return false;
}

static void spell(struct buf *spelling, const struct token *token)
{
    bool is_word = token->kind == TOKEN_WORD || token->kind == TOKEN_NUMBER;

    if (!is_word && (token->kind != TOKEN_PUNCTUATION || !strchr("*()[],.+-", *token->text)))
        return;
    if (spelling->length) {
        char last = spelling->data[spelling->length - 1];

        if (last == ',' || (is_word_character(last) && (is_word || strchr("*(", *token->text))))
            buf_putc(spelling, ' ');
    }
    buf_append(spelling, token->text, token->length);
}

static void take(struct declaration *declaration, struct stream *stream)
{
    spell(&declaration->spelling, &stream->current);
    stream_advance(stream);
}

/* A bracket that is never closed must not swallow the declarations after it. */
static bool must_stop(const struct stream *stream, bool in_body)
{
    return stream->current.kind == TOKEN_END || (!in_body && stream_at(stream, ";")) ||
           (stream_at(stream, "probe") && stream->next.kind == TOKEN_WORD);
}

/* Reads from a bracket to the one that closes it. `spelled` adds all that to the spelling. */
static bool pass_brackets(struct declaration *declaration, struct stream *stream, bool spelled)
{
    bool in_body = stream_at(stream, "{");
    const char *partner = stream_at(stream, "(") ? "')'" : "']'";
    unsigned depth = stream->depth;

    if (in_body)
        partner = "'}'";
    do {
        if (must_stop(stream, in_body))
            return expected(declaration, partner);
        if (spelled)
            spell(&declaration->spelling, &stream->current);
        stream_advance(stream);
    } while (stream->depth > depth);
    return true;
}

static bool read_qualifiers(struct declaration *declaration, struct stream *stream)
{
    while (stream->current.kind == TOKEN_WORD) {
        bool is_called = token_is(&stream->next, "(");

        if (is_called && stream_accept(stream, "__attribute__")) {
            declaration->has_attribute = true;
            if (!pass_brackets(declaration, stream, false))
                return false;
        } else if (token_is_one_of(&stream->current, QUALIFIERS) &&
                   !(is_called && stream_at(stream, "_Atomic"))) {
            take(declaration, stream);
        } else {
            break;
        }
    }
    return true;
}

static bool read_tagged_type(struct declaration *declaration, struct stream *stream)
{
    if (stream_at(stream, "enum"))
        declaration->type.base = base_type_find("int", 3);
    take(declaration, stream);
    if (!read_qualifiers(declaration, stream))
        return false;
    if (stream->current.kind == TOKEN_WORD)
        take(declaration, stream);
    else if (!stream_at(stream, "{"))
        return expected(declaration, "a tag");
    return !stream_at(stream, "{") || pass_brackets(declaration, stream, false);
}

/* Returns false if the word cannot join those before it. */
static bool count_basic_word(struct basic_words *words, const struct token *word)
{
    if (token_is(word, "long")) {
        words->longs++;
    } else if (token_is(word, "short")) {
        words->shorts++;
    } else if (token_is(word, "_Complex")) {
        words->is_complex = true;
    } else if (token_is(word, "signed") || token_is(word, "unsigned")) {
        words->signs++;
        words->is_unsigned = *word->text == 'u';
    } else {
        words->nouns++;
        words->noun = *word;
    }

    /* An int takes "short", "long" or "long long", and a double takes one "long". */
    unsigned most_longs = 0;
    if (token_is(&words->noun, "int"))
        most_longs = 2;
    else if (token_is(&words->noun, "double"))
        most_longs = 1;

    bool size_is_valid = words->longs + 2 * words->shorts <= most_longs;
    unsigned most_signs = token_is_one_of(&words->noun, "int char __int128 ") ? 1 : 0;
    return words->nouns <= 1 && size_is_valid && words->signs <= most_signs;
}

static const char *integer_noun(const struct basic_words *words)
{
    if (words->shorts)
        return "short";
    if (words->longs)
        return words->longs == 2 ? "long long" : "long";
    return token_is(&words->noun, "char") ? "char" : "int";
}

static const struct base_type *basic_type(const struct basic_words *words)
{
    char name[sizeof "unsigned long long"];
    bool is_char = token_is(&words->noun, "char");
    const char *sign = "";

    if (words->is_complex)
        return NULL;
    if (!is_char && !token_is(&words->noun, "int"))
        return base_type_find(words->noun.text, words->noun.length);
    if (words->is_unsigned)
        sign = "unsigned ";
    else if (words->signs && is_char)
        sign = "signed ";
    return base_type_find(name, stpcpy(stpcpy(name, sign), integer_noun(words)) - name);
}

static bool read_basic_type(struct declaration *declaration, struct stream *stream)
{
    struct basic_words words = {.noun = {.text = "int", .length = 3}};

    do {
        if (!count_basic_word(&words, &stream->current))
            return expected(declaration, "a name or ','");
        take(declaration, stream);
        if (!read_qualifiers(declaration, stream))
            return false;
    } while (token_is_one_of(&stream->current, BASIC_WORDS));
    declaration->type.base = basic_type(&words);
    return true;
}

static const char *copy_current(struct stream *stream)
{
    return arena_strndup(stream->preprocessor.arena, stream->current.text, stream->current.length);
}

bool declaration_read_specifiers(struct declaration *declaration, struct stream *stream)
{
    declaration->type = (struct type){0};
    declaration->has_attribute = false;
    buf_truncate(&declaration->spelling, 0);
    if (!read_qualifiers(declaration, stream))
        return false;
    if (stream->current.kind != TOKEN_WORD || must_stop(stream, false))
        return expected(declaration, "a type");
    if (token_is_one_of(&stream->current, BASIC_WORDS))
        return read_basic_type(declaration, stream);
    if (token_is_one_of(&stream->current, TAG_WORDS))
        return read_tagged_type(declaration, stream);
    if (token_is_one_of(&stream->current, "typeof __typeof __typeof__ _Atomic ")) {
        take(declaration, stream);
        return stream_at(stream, "(") ? pass_brackets(declaration, stream, true)
                                      : expected(declaration, "'('");
    }
    declaration->type.name = copy_current(stream);
    take(declaration, stream);
    return true;
}

/* Tells the bracket in `int (*f)` or `int (f)` from the one in `int (void)`. */
static bool opens_group(const struct stream *stream)
{
    const struct token *inner = &stream->next;

    if (!stream_at(stream, "("))
        return false;
    if (inner->kind != TOKEN_WORD)
        return token_is_one_of(inner, "* ( ");
    return !is_type_keyword(inner->text, inner->length) &&
           !base_type_find(inner->text, inner->length);
}

bool declaration_read_declarator(struct declaration *declaration, struct stream *stream)
{
    size_t open_groups = 0;

    declaration->name = NULL;
    for (;; take(declaration, stream)) {
        if (!read_qualifiers(declaration, stream))
            return false;
        if (stream_at(stream, "*"))
            declaration->type.indirection++;
        else if (opens_group(stream))
            open_groups++;
        else
            break;
    }
    if (stream->current.kind == TOKEN_WORD) {
        if (is_type_keyword(stream->current.text, stream->current.length))
            return expected(declaration, "a name or ','");
        declaration->name = copy_current(stream);
        stream_advance(stream);
    }
    for (;;) {
        if (stream_at(stream, "[") || stream_at(stream, "(")) {
            declaration->type.indirection += stream_at(stream, "(") ? 2 : 1;
            if (!pass_brackets(declaration, stream, true))
                return false;
        } else if (open_groups == 0) {
            return read_qualifiers(declaration, stream);
        } else if (stream_at(stream, ")")) {
            open_groups--;
            take(declaration, stream);
        } else {
            return expected(declaration, "')'");
        }
    }
}

bool declaration_read_anything(struct declaration *declaration, struct stream *stream)
{
    unsigned depth = stream->depth;

    declaration->type = (struct type){0};
    declaration->name = NULL;
    buf_truncate(&declaration->spelling, 0);
    if (token_is_one_of(&stream->current, ", ) "))
        return expected(declaration, "a type");
    while (!must_stop(stream, false) &&
           (stream->depth > depth || !token_is_one_of(&stream->current, ", ) ] } ")))
        take(declaration, stream);
    return true;
}
