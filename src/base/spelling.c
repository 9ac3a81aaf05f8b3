#include "base/spelling.h"

#include <ctype.h>

#include "base/text.h"

enum {
    MAX_SLIPS = 2,
    MIN_PREFIX = 3,
};

/* Whether so many added, dropped, changed or swapped letters turn one into the other. */
static bool is_within(const char *typed, const char *word, int slips)
{
    while (*typed && tolower((unsigned char)*typed) == *word)
        typed++, word++;
    if (!*typed || !*word)
        return strlen(typed) + strlen(word) <= (size_t)slips;
    return slips-- > 0 &&
           (is_within(typed + 1, word, slips) || is_within(typed, word + 1, slips) ||
            is_within(typed + 1, word + 1, slips) ||
            (typed[0] == word[1] && typed[1] == word[0] && is_within(typed + 2, word + 2, slips)));
}

const char *spelling_suggest(const char *typed, const char *const *words)
{
    size_t length = strlen(typed);

    /* A short word gets fewer slips, since two would turn it into any other. */
    for (int slips = 0; slips <= MAX_SLIPS && 2 * (size_t)slips < length; slips++)
        for (const char *const *word = words; *word; word++)
            if (is_within(typed, *word, slips) ||
                (length >= MIN_PREFIX && text_starts_with(*word, typed)))
                return *word;
    return NULL;
}
