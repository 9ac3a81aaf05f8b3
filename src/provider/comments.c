#include "provider/comments.h"

#include "base/text.h"
#include "provider/argument-docs.h"

static void add_comments(struct prose *prose, struct tags *tags, const struct probe_place *place,
                         size_t first, size_t end)
{
    size_t start = prose->text.length;

    for (size_t i = first; i < end; i++)
        prose_add_comment(prose, &place->comments[i]);
    tags_take(tags, &prose->text, start);
}

/* A probe that has been commented out keeps its tags to itself. */
static bool have_stray_length(const struct probe_place *place, size_t end)
{
    struct prose prose = {0};
    struct tags tags = {0};

    add_comments(&prose, &tags, place, place->first, end);

    bool is_stray = tags.lengths.length && !prose.has_disabled_probe;
    buf_free(&prose.text);
    tags_free(&tags);
    return is_stray;
}

/* A comment among the arguments describes the one before it, unless it starts a line. */
static void read_inner_comment(struct prose *prose, struct tags *tags,
                               const struct probe_place *place, size_t index)
{
    const struct comment *comment = &place->comments[index];
    size_t count = prose->probe->argument_count, which = 0;
    size_t start = prose->text.length;

    add_comments(prose, tags, place, index, index + 1);
    if (count == 0)
        return;
    while (which + 1 < count && place->arguments[which + 1].comments_before <= index)
        which++;
    if (comment->starts_line && which + 1 < count && place->arguments[0].comments_before <= index)
        which++;
    prose_take_for_argument(prose, start, &prose->probe->arguments[which]);
}

/*
 * Returns the first of the comments that reach down to the probe with no blank line between them. A
 * comment that follows code on an earlier line belongs to that code.
 */
static size_t first_leading(const struct probe_place *place)
{
    size_t first = place->keyword->comments_before;
    unsigned line = place->keyword->at.line;

    for (; first > place->first; first--) {
        const struct comment *comment = &place->comments[first - 1];
        bool is_beside = comment->last_line == line;
        bool is_above = comment->last_line + 1 == line && comment->starts_line;

        if (comment->at.file != place->keyword->at.file || !(is_beside || is_above))
            break;
        line = comment->at.line;
    }
    return first;
}

/* Between two probes on one line, only a list of names in brackets is about the first. */
static bool leads_next_probe(const struct comment *comment, const struct token *following)
{
    return token_is(following, "probe") && following->at.line == comment->last_line &&
           *text_skip(comment->text, "/* ") != '(';
}

/* Returns the end of the comments on the probe's last line, and of those aligned below them. */
static size_t end_of_trailing(const struct probe_place *place)
{
    size_t first = place->last->comments_before, end = first;

    for (; end < place->following->comments_before; end++) {
        const struct comment *comment = &place->comments[end];
        bool continues = end > first && comment->at.line == comment[-1].last_line + 1 &&
                         comment->at.column == comment[-1].at.column;

        if ((comment->at.line != place->last->at.line && !continues) ||
            leads_next_probe(comment, place->following))
            break;
    }
    return end;
}

/* Whether the arguments go over several lines, and a comment stands before the last one. */
static bool has_comment_for_each_line(const struct probe *probe, const struct probe_place *place)
{
    if (probe->argument_count < 2)
        return false;

    const struct argument_place *last = &place->arguments[probe->argument_count - 1];
    return last->line > place->keyword->at.line && last->comments_before > last[-1].comments_before;
}

size_t document_probe(struct probe *probe, struct tags *tags, const struct probe_place *place,
                      struct arena *arena)
{
    struct prose prose = {.probe = probe, .arena = arena};
    size_t trailing = place->last->comments_before;
    size_t end = end_of_trailing(place);
    size_t leading = first_leading(place);

    tags->has_stray_length = have_stray_length(place, leading);
    if (leading == end)
        return end;
    for (size_t i = place->keyword->comments_before; i < trailing; i++)
        read_inner_comment(&prose, tags, place, i);
    /* Between the brackets, @optional would be about an argument, not about the probe. */
    tags->is_optional = false;

    /* With an argument and a comment on each line, the last comment is the last argument's. */
    if (trailing < end && has_comment_for_each_line(probe, place))
        read_inner_comment(&prose, tags, place, trailing++);

    struct buf inner = prose.text;
    prose.text = (struct buf){0};
    add_comments(&prose, tags, place, trailing, end);
    AUTO_FREE char *trailing_text = buf_take(&prose.text);
    prose.text = inner;
    add_comments(&prose, tags, place, leading, place->keyword->comments_before);

    const char *rest = prose_take_name_list(&prose, trailing_text);
    buf_puts(&prose.text, rest);
    prose_take_items(&prose);
    buf_trim_end(&prose.text, 0, "\n");
    probe->description = arena_strdup(arena, text_skip(buf_text(&prose.text), "\n"));
    buf_free(&prose.text);
    return end;
}
