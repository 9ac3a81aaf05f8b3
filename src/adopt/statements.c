#include "adopt/statements.h"

#include <string.h>

#include "base/buf.h"

struct lexer {
    struct arena *arena;
    bool is_meson;
    int depth;          /* of brackets */
    const char *closer; /* what ends the string or comment that is open, or NULL */
    bool is_comment;
    struct buf text;
};

/* Takes note of a string or a long comment that opens here. Returns the length of its opener. */
static size_t open_quote(struct lexer *lexer, const char *at)
{
    if (lexer->is_meson) {
        if (*at != '\'')
            return 0;
        lexer->closer = text_starts_with(at, "'''") ? "'''" : "'";
        return strlen(lexer->closer);
    }
    if (*at == '"') {
        lexer->closer = "\"";
        return 1;
    }

    /* CMake's [=[ ... ]=] is a string or, after #, a comment. */
    const char *bracket = at + (*at == '#');
    size_t level = *bracket == '[' ? strspn(bracket + 1, "=") : 0;
    if (*bracket != '[' || bracket[level + 1] != '[')
        return 0;
    lexer->closer = arena_printf(lexer->arena, "]%.*s]", (int)level, bracket + 1);
    lexer->is_comment = *at == '#';
    return bracket + level + 2 - at;
}

static void read_line(struct lexer *lexer, const char *at)
{
    const char *openers = lexer->is_meson ? "([{" : "(", *closers = lexer->is_meson ? ")]}" : ")";

    for (size_t length; *at; at += length) {
        bool was_comment = lexer->is_comment;

        if (*at == '\\' && at[1] && (!lexer->closer || strlen(lexer->closer) == 1)) {
            length = 2;
        } else if (lexer->closer && text_starts_with(at, lexer->closer)) {
            length = strlen(lexer->closer);
            lexer->closer = NULL;
            lexer->is_comment = false;
        } else if (lexer->closer) {
            length = 1;
        } else if ((length = open_quote(lexer, at)) == 0) {
            if (*at == '#')
                break;
            lexer->depth += (strchr(openers, *at) != NULL) - (strchr(closers, *at) != NULL);
            length = 1;
        }
        if (!was_comment && !lexer->is_comment)
            buf_printf(&lexer->text, "%.*s", (int)length, at);
    }
    buf_putc(&lexer->text, ' ');
}

statement_list statements_of(const struct document *document, const struct build_system *system)
{
    struct lexer lexer = {.arena = document->arena, .is_meson = system == &build_system_meson};
    statement_list statements = {0};

    for (size_t i = 0, first = 0; i < document->lines.count; i++) {
        read_line(&lexer, document_line(document, i));
        if (lexer.depth > 0 || lexer.closer || text_ends_with(buf_text(&lexer.text), "\\ "))
            continue;

        const char *text = buf_text(&lexer.text);
        struct statement statement = {first, i + 1,
                                      arena_strdup(lexer.arena, text + strspn(text, " \t"))};
        if (*statement.text)
            VEC_PUSH(&statements, statement);
        buf_free(&lexer.text);
        first = i + 1;
    }
    buf_free(&lexer.text);
    return statements;
}
