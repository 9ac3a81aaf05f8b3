#include "provider/preprocessor.h"

#include "provider/condition.h"

enum {
    MAX_MACRO_NESTING = 200,
    MAX_EXPANSION = 100 * 1000,            /* tokens from one macro or on one directive */
    MAX_EXPANSION_WORK = 50 * 1000 * 1000, /* tokens from all macros */
};

/* A name that has no entry is unknown, not undefined: a header or cpp itself might define it. */
struct macro {
    bool defined; /* false after #undef */
    bool function_like;
    bool expanding;
    size_t token_count;
    struct token tokens[];
};

struct conditional {
    struct position at;
    bool active;
    bool finished; /* no later branch can be taken */
    bool saw_else;
};

static bool needs_cpp(struct error *error)
{
    return error_hint(error, "pass -C to run the C preprocessor on this file");
}

static bool is_active(const struct preprocessor *pp)
{
    return !pp->conditionals.count || pp->conditionals.items[pp->conditionals.count - 1].active;
}

static struct macro *find_macro(const struct preprocessor *pp, const struct token *name)
{
    return name->kind == TOKEN_WORD ? map_get(&pp->macros, name->text, name->length) : NULL;
}

static struct macro *set_macro(struct preprocessor *pp, const struct token *name,
                               size_t token_count)
{
    struct macro *macro =
        arena_alloc(pp->arena, sizeof *macro + token_count * sizeof *macro->tokens);

    macro->token_count = token_count;
    *map_slot(&pp->macros, name->text, name->length) = macro;
    return macro;
}

/* Appends what the token stands for to pp->expansion. The new tokens get the position of `use`. */
static bool expand(struct preprocessor *pp, const struct token *token, const struct token *use,
                   unsigned nesting, struct error *error)
{
    struct macro *macro = find_macro(pp, token);

    if (nesting > MAX_MACRO_NESTING)
        return error_at_position(error, use->at, "macros nest deeper than the limit of %d",
                                 MAX_MACRO_NESTING);
    if (pp->expansion.count > MAX_EXPANSION || ++pp->expansion_work > MAX_EXPANSION_WORK)
        return error_at_position(error, use->at,
                                 "macros expand past the limit of %d tokens, or %d in a file",
                                 MAX_EXPANSION, MAX_EXPANSION_WORK);
    if (!macro || !macro->defined || macro->function_like || macro->expanding) {
        struct token placed = *token;

        placed.at = use->at;
        placed.comments_before = use->comments_before;
        VEC_PUSH(&pp->expansion, placed);
        return true;
    }

    bool ok = true;
    macro->expanding = true;
    for (size_t i = 0; ok && i < macro->token_count; i++)
        ok = expand(pp, &macro->tokens[i], use, nesting + 1, error);
    macro->expanding = false;
    return ok;
}

/* Reads the rest of the line into pp->line, which then ends with END. */
static bool read_line(struct preprocessor *pp, struct lexer *lexer, struct error *error)
{
    struct token token;

    pp->line.count = 0;
    lexer->in_directive = true;
    do {
        if (!lexer_next(lexer, &token, error))
            return false;
        if (pp->line.count > MAX_EXPANSION)
            return error_at_position(error, token.at, "a directive past the limit of %d tokens",
                                     MAX_EXPANSION);
        VEC_PUSH(&pp->line, token);
    } while (token.kind != TOKEN_END);
    lexer->in_directive = false;
    return true;
}

static bool expect_macro_name(const struct token *name, struct error *error)
{
    return name->kind == TOKEN_WORD || error_at_position(error, name->at, "expected a macro name");
}

static bool define(struct preprocessor *pp, struct error *error)
{
    const struct token *name = pp->line.items;

    if (!expect_macro_name(name, error))
        return false;

    struct macro *macro = set_macro(pp, name, pp->line.count - 2);
    macro->defined = true;
    macro->function_like = name->text[name->length] == '(';
    memcpy(macro->tokens, name + 1, macro->token_count * sizeof *name);
    return true;
}

/* The token for `defined NAME`: 1, 0, or the name itself if that is not known. */
static struct token definedness(const struct preprocessor *pp, const struct token *name)
{
    const struct macro *macro = find_macro(pp, name);

    if (!macro)
        return *name;
    return (struct token){.text = macro->defined ? "1" : "0", .length = 1, .kind = TOKEN_NUMBER};
}

static bool is_bracketed_name(const struct token *tokens)
{
    return token_is(tokens, "(") && tokens[1].kind == TOKEN_WORD && token_is(tokens + 2, ")");
}

static bool evaluate_line(struct preprocessor *pp, enum verdict *verdict, struct error *error)
{
    bool ok = true;

    pp->expansion.count = 0;
    for (size_t i = 0; ok && i < pp->line.count; i++) {
        const struct token *token = &pp->line.items[i];
        bool is_defined = token_is(token, "defined");

        if (is_defined && token[1].kind == TOKEN_WORD) {
            VEC_PUSH(&pp->expansion, definedness(pp, token + 1));
            i += 1;
        } else if (is_defined && is_bracketed_name(token + 1)) {
            VEC_PUSH(&pp->expansion, definedness(pp, token + 2));
            i += 3;
        } else {
            ok = expand(pp, token, token, 0, error);
        }
    }
    if (ok)
        *verdict = condition_evaluate(pp->expansion.items);
    pp->expansion.count = pp->expansion_read = 0;
    return ok;
}

/* An #ifndef that goes on to define its name is an include guard or a default. */
static bool is_defined_next(const struct preprocessor *pp, const struct token *name)
{
    struct lexer ahead = {.cursor = pp->lexer.cursor};
    AUTO_ERROR ignored = {0};
    struct token hash, directive, next;
    bool found = lexer_next(&ahead, &hash, &ignored) && token_is(&hash, "#") &&
                 lexer_next(&ahead, &directive, &ignored) && token_is(&directive, "define") &&
                 lexer_next(&ahead, &next, &ignored) && next.length == name->length &&
                 !memcmp(next.text, name->text, name->length);

    lexer_free(&ahead);
    return found;
}

static bool decide(struct preprocessor *pp, const struct token *directive, enum verdict *verdict,
                   struct error *error)
{
    if (token_is_one_of(directive, "if elif "))
        return evaluate_line(pp, verdict, error);

    const struct token *name = pp->line.items;
    const struct macro *macro = find_macro(pp, name);
    bool negated = token_is_one_of(directive, "ifndef elifndef ");
    if (name->kind != TOKEN_WORD)
        *verdict = VERDICT_MALFORMED;
    else if (macro)
        *verdict = macro->defined != negated ? VERDICT_TRUE : VERDICT_FALSE;
    else
        *verdict = negated && is_defined_next(pp, name) ? VERDICT_TRUE : VERDICT_UNDECIDED;
    return true;
}

static bool enter_branch(struct preprocessor *pp, const struct token *directive,
                         struct error *error)
{
    if (token_is_one_of(directive, "if ifdef ifndef "))
        VEC_PUSH(&pp->conditionals,
                 (struct conditional){.at = directive->at, .finished = !is_active(pp)});

    struct conditional *conditional = &pp->conditionals.items[pp->conditionals.count - 1];
    enum verdict verdict = conditional->finished ? VERDICT_FALSE : VERDICT_TRUE;
    if (conditional->saw_else)
        return error_at_position(error, directive->at, "#%.*s after #else", (int)directive->length,
                                 directive->text);
    conditional->saw_else = token_is(directive, "else");
    if (!conditional->finished && !conditional->saw_else && !decide(pp, directive, &verdict, error))
        return false;

    bool is_decided = verdict == VERDICT_TRUE || verdict == VERDICT_FALSE;
    if (!is_decided && !pp->options->like_dtrace) {
        error_at_position(error, directive->at, "%s",
                          verdict == VERDICT_MALFORMED
                              ? "this condition is malformed or nested too deeply"
                              : "this condition cannot be decided from the file alone");
        return needs_cpp(error);
    }
    conditional->active = verdict != VERDICT_FALSE;
    conditional->finished |= verdict == VERDICT_TRUE;
    return true;
}

/* A C header only names types, which may stay unknown. Any other file might declare probes. */
static bool skip_include(const struct preprocessor *pp, const struct token *directive,
                         struct error *error)
{
    const struct token *file = pp->line.items;
    bool is_header = token_is(file, "<") ||
                     (file->length > 3 && !memcmp(file->text + file->length - 3, ".h\"", 3));

    if (pp->options->like_dtrace || (is_header && pp->brace_depth == 0))
        return true;
    error_at_position(error, directive->at, "the included file may declare probes");
    return needs_cpp(error);
}

/* `# LINE "FILE"`, in which cpp has put a backslash before any backslash or quote. */
static void follow_line_marker(struct preprocessor *pp, const struct token *number)
{
    const struct token *file = pp->line.items;

    pp->lexer.cursor.line = strtoul(number->text, NULL, 10) - 1;
    if (file->kind == TOKEN_LITERAL) {
        char *name = arena_alloc(pp->arena, file->length);

        pp->lexer.cursor.file = name;
        for (size_t i = 1; i + 1 < file->length; i++) {
            i += file->text[i] == '\\';
            *name++ = file->text[i];
        }
    }
}

static bool run_directive(struct preprocessor *pp, const struct token *directive,
                          struct error *error)
{
    if (!pp->conditionals.count && token_is_one_of(directive, "elif elifdef elifndef else endif "))
        return error_at_position(error, directive->at, "#%.*s without #if", (int)directive->length,
                                 directive->text);
    if (token_is_one_of(directive, "if ifdef ifndef elif elifdef elifndef else "))
        return enter_branch(pp, directive, error);
    if (token_is(directive, "endif")) {
        pp->conditionals.count--;
    } else if (!is_active(pp)) {
        return true;
    } else if (directive->kind == TOKEN_NUMBER) {
        follow_line_marker(pp, directive);
    } else if (token_is(directive, "define")) {
        return define(pp, error);
    } else if (token_is(directive, "undef")) {
        if (!expect_macro_name(pp->line.items, error))
            return false;
        set_macro(pp, pp->line.items, 0);
    } else if (token_is_one_of(directive, "include include_next ")) {
        return skip_include(pp, directive, error);
    } else if (token_is(directive, "error") && !pp->options->like_dtrace) {
        return error_at_position(error, directive->at, "#%.*s", (int)strcspn(directive->text, "\n"),
                                 directive->text);
    }
    return true;
}

/* Two words in a row make a line prose. Macros are not expanded first, since a comment may name
 * one. */
static bool reads_as_prose(const struct token *token)
{
    for (; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_WORD && token[1].kind == TOKEN_WORD && !token_is(token, "defined"))
            return true;
    return false;
}

/* Tells `# if DEBUG` from `# if the till is open`, once the line is read. */
static bool is_spaced_directive(const struct preprocessor *pp, const struct token *directive)
{
    const struct token *first = pp->line.items;

    if (directive->kind == TOKEN_NUMBER)
        return pp->options->use_cpp && first->kind == TOKEN_LITERAL;
    if (token_is_one_of(directive, "if elif "))
        return !reads_as_prose(first);
    if (token_is_one_of(directive, "else endif "))
        return pp->conditionals.count && pp->line.count <= 2;
    if (token_is(directive, "include"))
        return token_is(first, "<") || *first->text == '"';
    if (token_is(directive, "error"))
        return pp->conditionals.count;
    return first->kind == TOKEN_WORD;
}

/* Looks at a copy of the line, since prose may hold the start of a comment that never ends. */
static bool starts_spaced_directive(struct preprocessor *pp, const char *word)
{
    AUTO_FREE char *line = xstrndup(word, strcspn(word, "\n"));
    char *comment = strstr(line, "/*");
    AUTO_ERROR too_long = {0};
    struct lexer lexer;
    struct token directive;

    if (comment && !is_digit(*line))
        *comment = '\0';
    lexer_start(&lexer, "", line);
    return !lexer_next(&lexer, &directive, &too_long) || !read_line(pp, &lexer, &too_long) ||
           is_spaced_directive(pp, &directive);
}

static bool read_hash_line(struct preprocessor *pp, const struct token *hash, struct error *error)
{
    static const char directives[] = "if ifdef ifndef elif elifdef elifndef else endif define "
                                     "undef include include_next error pragma ";
    const char *word = hash->text + 1 + strspn(hash->text + 1, " \t");
    bool spaced = word > hash->text + 1;
    bool may_be_directive = is_one_of(word, word_length(word), directives) ||
                            (spaced && is_digit(*word) && pp->options->use_cpp);
    struct token directive;

    if (may_be_directive && (!spaced || starts_spaced_directive(pp, word)))
        return lexer_next(&pp->lexer, &directive, error) && read_line(pp, &pp->lexer, error) &&
               run_directive(pp, &directive, error);
    lexer_read_hash_comment(&pp->lexer, hash);
    return true;
}

/* The next token that is neither in a directive nor in a branch that is not taken. */
static bool next_active(struct preprocessor *pp, struct token *token, struct error *error)
{
    for (;;) {
        size_t comment_count = pp->lexer.comments.count;
        bool active = is_active(pp);

        if (!lexer_next(&pp->lexer, token, error))
            return false;
        if (token->kind == TOKEN_END && pp->conditionals.count)
            return error_at_position(error, pp->conditionals.items[pp->conditionals.count - 1].at,
                                     "this condition has no #endif");
        if (!token_is(token, "#")) {
            if (active)
                return true;
        } else if (!token->starts_line) {
            lexer_read_hash_comment(&pp->lexer, token);
            pp->lexer.comments.items[pp->lexer.comments.count - 1].starts_line = false;
        } else if (!read_hash_line(pp, token, error)) {
            return false;
        }
        if (!active)
            pp->lexer.comments.count = comment_count;
    }
}

/* Only cpp expands a macro with parameters. Its name alone, with no bracket after it, is no call.
 */
static bool refuse_macro_calls(const struct preprocessor *pp, struct position at,
                               struct error *error)
{
    VEC_EACH (token, &pp->expansion) {
        const struct macro *macro = find_macro(pp, token);
        const char *after = pp->lexer.cursor.next;
        bool is_last = token == pp->expansion.items + pp->expansion.count - 1;

        if (!macro || !macro->function_like)
            continue;
        if (!is_last || after[strspn(after, " \t\n")] == '(') {
            error_at_position(error, at, "'%.*s' is a macro with parameters", (int)token->length,
                              token->text);
            return needs_cpp(error);
        }
    }
    return true;
}

static bool next_expanded(struct preprocessor *pp, struct token *token, struct error *error)
{
    /* dtrace expands macros only when it runs cpp. */
    bool expands_macros = !pp->options->like_dtrace || pp->options->use_cpp;

    while (pp->expansion_read == pp->expansion.count) {
        if (!next_active(pp, token, error))
            return false;
        if (!expands_macros || !find_macro(pp, token))
            return true;
        pp->expansion.count = pp->expansion_read = 0;
        if (!expand(pp, token, token, 0, error) || !refuse_macro_calls(pp, token->at, error))
            return false;
    }
    *token = pp->expansion.items[pp->expansion_read++];
    return true;
}

bool preprocessor_next(struct preprocessor *pp, struct token *token, struct error *error)
{
    if (!next_expanded(pp, token, error))
        return false;
    pp->brace_depth += token_is(token, "{");
    pp->brace_depth -= token_is(token, "}");
    return true;
}

static bool define_from_option(struct preprocessor *pp, const char *option, struct error *error)
{
    const char *equals = strchrnul(option, '=');
    struct lexer lexer;

    lexer_start(&lexer, "<command line>",
                arena_printf(pp->arena, "%.*s %s", (int)(equals - option), option,
                             *equals ? equals + 1 : "1"));
    return read_line(pp, &lexer, error) && define(pp, error);
}

bool preprocessor_start(struct preprocessor *pp, const char *name, const char *text,
                        const struct load_options *options, struct arena *arena,
                        struct error *error)
{
    *pp = (struct preprocessor){.options = options, .arena = arena};
    lexer_start(&pp->lexer, name, text);
    VEC_EACH (option, &options->defines)
        if (!options->use_cpp && !define_from_option(pp, *option, error))
            return false;
    return true;
}

void preprocessor_free(struct preprocessor *pp)
{
    lexer_free(&pp->lexer);
    map_free(&pp->macros);
    VEC_FREE(&pp->conditionals);
    VEC_FREE(&pp->line);
    VEC_FREE(&pp->expansion);
}
