/* A use is a site together with the binary and the file that it is in. */
#pragma once

#include "verify/set-file.h"

struct use {
    const struct set_file *file;
    const struct binary *binary;
    const struct site *site;
};

/* The uses of one name. Those of a file are adjacent, and within them those of a binary. */
struct use_list {
    const char *name;
    VEC(struct use) uses;
};

/* A part of a use_list. */
struct uses {
    const struct use *items;
    size_t count;
};

/* A zeroed index is empty. */
struct use_index {
    VEC(struct use_list *) lists; /* in the order in which the names were first added */
    struct map by_name;
};

/* `name` must outlive the index. */
void use_index_add(struct use_index *index, const char *name, struct use use);
/* Returns NULL if the name has no use. */
const struct use_list *use_index_find(const struct use_index *index, const char *name);
void use_index_free(struct use_index *index);

/* The binary, or the line of the provider file if the site only stands for a declaration. */
struct location use_location(const struct use *use);

/* Whether the site shows that its probe is shipped: it is neither dead nor in a spare file. */
bool use_is_live(const struct use *use);
/* The same for one processor, or for any if `arch` is NULL. */
bool use_is_live_on(const struct use *use, const struct arch *arch);

/* `list` may be NULL, which gives no uses. */
struct uses uses_of(const struct use_list *list);
/* The uses from index `start` on that are in the same file, or in the same binary. */
struct uses uses_in_file(const struct use_list *list, size_t start);
struct uses uses_in_binary(const struct use_list *list, size_t start);
