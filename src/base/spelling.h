/* Suggestions for a word that was mistyped. */
#pragma once

/* The one of `words`, which end with NULL, that `typed` most likely means; or NULL. */
const char *spelling_suggest(const char *typed, const char *const *words);
