#include "adopt/text.h"

#include <regex.h>
#include <string.h>
#include <sys/stat.h>

#include "base/buf.h"
#include "base/map.h"

#define WHITE_SPACE " \t\r\n\f\v"

/* Patterns are few and are tried on every line, so each is compiled once and kept. */
static bool search(const char *text, const char *pattern, size_t count, regmatch_t *groups)
{
    static struct map compiled;
    regex_t *regex = map_get(&compiled, pattern, strlen(pattern));

    if (!regex) {
        regex = xcalloc(1, sizeof *regex);
        if (regcomp(regex, pattern, REG_EXTENDED) != 0)
            abort();
        *map_slot(&compiled, pattern, strlen(pattern)) = regex;
    }
    return regexec(regex, text, count, groups, 0) == 0;
}

bool text_matches(const char *text, const char *pattern)
{
    return search(text, pattern, 0, NULL);
}

char *text_capture(struct arena *arena, const char *text, const char *pattern)
{
    regmatch_t groups[2];

    if (!search(text, pattern, COUNT_OF(groups), groups) || groups[1].rm_so < 0)
        return NULL;
    return arena_strndup(arena, text + groups[1].rm_so, groups[1].rm_eo - groups[1].rm_so);
}

bool text_is_blank(const char *text)
{
    return !text[strspn(text, WHITE_SPACE)];
}

char *text_replace(struct arena *arena, const char *text, const char *old, const char *replacement)
{
    AUTO_BUF result = {0};

    for (const char *found; (found = strstr(text, old)); text = found + strlen(old)) {
        buf_append(&result, text, found - text);
        buf_puts(&result, replacement);
    }
    buf_puts(&result, text);
    return arena_strdup(arena, buf_text(&result));
}

void words_push(struct arena *arena, struct words *words, const char *word)
{
    if (words->count == words->capacity) {
        words->capacity = 2 * words->capacity + 4;

        const char **items = arena_alloc(arena, words->capacity * sizeof *items);
        for (size_t i = 0; i < words->count; i++)
            items[i] = words->items[i];
        words->items = items;
    }
    words->items[words->count++] = word;
}

void words_add(struct arena *arena, struct words *words, const char *word)
{
    if (!words_contain(words, word))
        words_push(arena, words, word);
}

bool words_contain(const struct words *words, const char *word)
{
    VEC_EACH (item, words)
        if (!strcmp(*item, word))
            return true;
    return false;
}

struct words words_split(struct arena *arena, const char *text)
{
    struct words words = {0};

    while (*(text += strspn(text, WHITE_SPACE))) {
        size_t length = strcspn(text, WHITE_SPACE);

        words_push(arena, &words, arena_strndup(arena, text, length));
        text += length;
    }
    return words;
}

char *words_join(struct arena *arena, const struct words *words, const char *separator)
{
    AUTO_BUF text = {0};

    VEC_EACH (word, words)
        buf_printf(&text, "%s%s", word == words->items ? "" : separator, *word);
    return arena_strdup(arena, buf_text(&text));
}

char *path_join(struct arena *arena, const char *directory, const char *name)
{
    AUTO_FREE char *whole = xasprintf("%s/%s", directory, name);
    struct words parts = {0};

    if (*name == '/')
        return NULL;
    for (char *rest = whole, *part; (part = strsep(&rest, "/"));) {
        if (!strcmp(part, "..")) {
            if (parts.count == 0)
                return NULL;
            parts.count--;
        } else if (*part && strcmp(part, ".") != 0) {
            words_push(arena, &parts, part);
        }
    }
    return words_join(arena, &parts, "/");
}

char *path_directory(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');

    return arena_strndup(arena, path, slash ? slash - path : 0);
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

char *path_stem(struct arena *arena, const char *path)
{
    const char *dot = strrchr(path_base(path), '.');

    return arena_strndup(arena, path, dot ? (size_t)(dot - path) : strlen(path));
}

bool path_exists(const char *path)
{
    struct stat status;

    return lstat(*path ? path : ".", &status) == 0;
}

bool path_is_in_submodule(struct arena *arena, const char *path)
{
    for (; *path; path = path_directory(arena, path))
        if (path_exists(path_join(arena, path, ".git")))
            return true;
    return false;
}

bool path_is_plain(const char *path)
{
    return text_matches(path, "^[A-Za-z0-9_.+][A-Za-z0-9_.+@/-]*$");
}
