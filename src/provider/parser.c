#include "provider/parser.h"

#include "provider/comments.h"
#include "provider/declaration.h"
#include "provider/lengths.h"
#include "provider/names.h"

struct parsed_probe {
    struct probe *probe;
    struct type *types; /* resolved at the end, since a typedef may follow its use */
    struct tags tags;   /* applied then, since they depend on the types */
};

struct parser {
    struct stream stream;
    struct model *model;
    const struct load_options *options;
    struct arena scratch;
    struct map typedefs;
    struct declaration declaration;
    VEC(struct parsed_probe) probes;
    const char *file; /* the model's copy of the current file's name */
    size_t comments_used;
    bool saw_provider;
};

struct argument_list {
    size_t count;
    struct argument arguments[MAX_PROBE_ARGUMENTS];
    struct type types[MAX_PROBE_ARGUMENTS];
    struct argument_place places[MAX_PROBE_ARGUMENTS];
};

static bool is_number(const struct token *token)
{
    return strspn(token->text, "0123456789") >= token->length;
}

/* A probe's name may start with a digit. One that is all digits was a macro, such as `unix`. */
static const char *read_name(struct parser *parser, const char *what)
{
    struct stream *stream = &parser->stream;
    struct token name = stream->current;
    bool may_start_with_digit = !strcmp(what, "probe");
    bool starts_with_digit = name.kind == TOKEN_NUMBER && !is_number(&name);

    if (name.kind != TOKEN_WORD && !(starts_with_digit && may_start_with_digit))
        stream_expected(stream, "the name of a %s", what);
    else if (name.length > MAX_NAME_LENGTH)
        stream_fail(stream, name.at, "a name past the limit of %d characters", MAX_NAME_LENGTH);
    else if (!parser->options->like_dtrace && memchr(name.text, '$', name.length))
        stream_fail(stream, name.at, "the name of a %s cannot hold '$'", what);
    stream_advance(stream);
    return arena_strndup(&parser->model->arena, name.text, name.length);
}

static bool read_argument(struct parser *parser, const char *probe, struct argument_list *list)
{
    struct stream *stream = &parser->stream;
    struct declaration *declaration = &parser->declaration;
    struct token first = stream->current;

    if (list->count == MAX_PROBE_ARGUMENTS)
        return stream_fail(stream, first.at, "'%s' has more than the limit of %d arguments", probe,
                           MAX_PROBE_ARGUMENTS);
    if (parser->options->like_dtrace ? !declaration_read_anything(declaration, stream)
                                     : !declaration_read_specifiers(declaration, stream) ||
                                           !declaration_read_declarator(declaration, stream))
        return stream_expected(stream, "%s in the arguments of '%s'", declaration->problem, probe);
    if (declaration->type.base == base_type_find("void", 4) && !declaration->type.indirection)
        return stream_fail(stream, first.at, "an argument of '%s' has the type void", probe);

    struct arena *arena = &parser->model->arena;
    list->arguments[list->count] = (struct argument){
        .name = declaration->name ? arena_strdup(arena, declaration->name) : NULL,
        .type = arena_strdup(arena, buf_text(&declaration->spelling)),
        .description = "",
    };
    list->types[list->count] = declaration->type;
    list->places[list->count++] = (struct argument_place){first.comments_before, first.at.line};
    return true;
}

static bool read_arguments(struct parser *parser, const char *probe, struct argument_list *list)
{
    struct stream *stream = &parser->stream;

    list->count = 0;
    if (!stream_accept(stream, "("))
        return stream_expected(stream, "'(' after '%s'", probe);
    if (token_is(&stream->next, ")"))
        stream_accept(stream, "void");
    if (stream_accept(stream, ")"))
        return true;
    do {
        if (!read_argument(parser, probe, list))
            return false;
    } while (stream_accept(stream, ","));
    return stream_accept(stream, ")") ||
           stream_expected(stream, "')' after the arguments of '%s'", probe);
}

static void read_probe(struct parser *parser, const char *provider)
{
    struct stream *stream = &parser->stream;
    struct arena *arena = &parser->model->arena;
    struct token keyword = stream->current;
    size_t earlier_comments = stream->previous.comments_before;
    struct argument_list list, translated;

    stream_advance(stream);
    struct position at = stream->current.at;
    const char *name = read_name(parser, "probe");
    if (!read_arguments(parser, name, &list) ||
        (stream_accept(stream, ":") && !read_arguments(parser, name, &translated)))
        return;
    stream_accept(stream, ";");
    if (stream->failed)
        return;

    if (!parser->file || strcmp(parser->file, at.file) != 0)
        parser->file = arena_strdup(arena, at.file);
    struct probe *probe = probe_new(parser->model, provider, name, list.arguments, list.count);
    probe->file = parser->file;
    probe->line = at.line;
    probe->column = at.column;

    struct tags tags = {0};
    if (!parser->options->like_dtrace) {
        struct probe_place place = {
            .comments = stream->preprocessor.lexer.comments.items,
            .first =
                earlier_comments > parser->comments_used ? earlier_comments : parser->comments_used,
            .keyword = &keyword,
            .arguments = list.places,
            .last = &stream->previous,
            .following = &stream->current,
        };

        parser->comments_used = document_probe(probe, &tags, &place, arena);
        name_remaining_arguments(probe, arena);
    }

    struct type *types = arena_copy(&parser->scratch, list.types, list.count * sizeof *types);
    VEC_PUSH(&parser->probes, (struct parsed_probe){probe, types, tags});
}

static void read_provider(struct parser *parser)
{
    struct stream *stream = &parser->stream;
    const char *name = read_name(parser, "provider");

    parser->saw_provider = true;
    if (!stream_accept(stream, "{"))
        stream_expected(stream, "'{' after 'provider %s'", name);
    while (!stream->failed && !stream_accept(stream, "}")) {
        if (stream_at(stream, "probe"))
            read_probe(parser, name);
        else if (!stream_accept(stream, ";"))
            stream_expected(stream, "'probe' or '}' in provider '%s'", name);
    }
}

/* A typedef that is not understood leaves its name unknown, which is always safe. */
static void read_typedef(struct parser *parser)
{
    struct declaration *declaration = &parser->declaration;

    if (!declaration_read_specifiers(declaration, &parser->stream))
        return;

    struct type specified = declaration->type;
    do {
        declaration->type = specified;
        if (!declaration_read_declarator(declaration, &parser->stream) || !declaration->name)
            return;
        /* An attribute can change a number's width. */
        if (!declaration->has_attribute || declaration->type.indirection)
            type_define(&parser->typedefs, declaration->name,
                        arena_copy(&parser->scratch, &declaration->type, sizeof declaration->type));
    } while (stream_accept(&parser->stream, ","));
}

static bool at_provider(const struct stream *stream)
{
    return stream->depth == 0 && stream_at(stream, "provider") &&
           (stream->next.kind == TOKEN_WORD || token_is(&stream->next, "{"));
}

/* Whether `before`, the previous token and the current one read as "probe NAME(". */
static bool passed_probe(const struct stream *stream, const struct token *before)
{
    if (!token_is(before, "probe"))
        return false;
    if (stream->previous.kind == TOKEN_NUMBER)
        return token_is_one_of(&stream->current, "( ; ");
    return stream->previous.kind == TOKEN_WORD && stream_at(stream, "(");
}

/* Skips a C or D declaration that is not a provider. Fails if that would skip a probe. */
static void skip_declaration(struct stream *stream, struct position start)
{
    while (!at_provider(stream)) {
        if (stream->current.kind == TOKEN_END) {
            stream_fail(stream, start, "this is neither a provider nor a finished declaration");
            return;
        }

        struct token before = stream->previous;
        stream_advance(stream);
        if (passed_probe(stream, &before))
            stream_fail(stream, before.at, "this probe is not inside 'provider NAME { }'");
        if (stream->depth == 0 && token_is_one_of(&stream->previous, "; } "))
            return;
    }
}

static void read_file(struct parser *parser)
{
    struct stream *stream = &parser->stream;

    while (stream->current.kind != TOKEN_END) {
        struct position start = stream->current.at;

        if (stream_accept(stream, "provider")) {
            read_provider(parser);
        } else if (!stream_accept(stream, "__extension__")) {
            if (stream_accept(stream, "typedef"))
                read_typedef(parser);
            skip_declaration(stream, start);
        }
    }
    if (!parser->saw_provider && !parser->options->like_dtrace)
        stream_fail(stream, stream->current.at, "the file ends without declaring a provider");
}

static bool have_same_arguments(const struct probe *a, const struct probe *b)
{
    if (a->argument_count != b->argument_count)
        return false;
    for (size_t i = 0; i < a->argument_count; i++) {
        const struct argument *x = &a->arguments[i], *y = &b->arguments[i];

        if (x->kind != y->kind || x->size != y->size || x->is_signed != y->is_signed)
            return false;
    }
    return true;
}

static bool add_probes(struct parser *parser, struct error *error)
{
    size_t first = parser->model->probes.count;

    VEC_EACH (parsed, &parser->probes) {
        struct probe *probe = parsed->probe;

        for (size_t i = 0; i < probe->argument_count; i++)
            type_resolve(&parser->typedefs, parsed->types[i], &probe->arguments[i]);
        if (!parser->options->like_dtrace && !tags_apply(&parsed->tags, probe, error))
            return false;

        struct probe *earlier = model_add(parser->model, probe);
        if (earlier && parser->options->like_dtrace)
            *earlier = *probe;
        else if (earlier && !have_same_arguments(earlier, probe))
            return error_at(error, probe->file, probe->line, probe->column,
                            "%s is declared with other arguments at %s:%u", probe->full_name,
                            earlier->file, earlier->line);
        else if (earlier && parsed->tags.lengths.length)
            probe_copy_lengths(earlier, probe);
        if (earlier)
            tags_copy_span_tags(earlier, probe);
    }
    return check_generated_names(parser->model, first, error);
}

bool parse_providers(struct model *model, const char *name, const char *text,
                     const struct load_options *options, struct error *error)
{
    struct parser parser = {.model = model, .options = options};

    stream_start(&parser.stream, name, text, options, &parser.scratch, error);
    read_file(&parser);

    bool ok = !parser.stream.failed && add_probes(&parser, error);
    stream_free(&parser.stream);
    map_free(&parser.typedefs);
    buf_free(&parser.declaration.spelling);
    VEC_EACH (parsed, &parser.probes)
        tags_free(&parsed->tags);
    VEC_FREE(&parser.probes);
    arena_free(&parser.scratch);
    return ok;
}
