/* The names that generated files give to probes and arguments. */
#pragma once

#include "provider/model.h"

enum {
    MAX_NAME_LENGTH = 255,
};

/* PROVIDER_PROBE, as dtrace spells it. */
void put_macro_name(struct buf *out, const struct probe *probe);
/* provider_probe: the tapset's alias, and the semaphore's name before "_semaphore". */
void put_symbol_name(struct buf *out, const struct probe *probe);

/* Tracers cannot name such a path. */
bool has_control_character(const char *path);
bool is_identifier(const char *text, size_t length);

/* "arg1" for index 0. */
const char *positional_name(size_t index);
/* Gives "argN" to an argument that has no name, an invalid one, or an earlier argument's. */
void name_remaining_arguments(struct probe *probe, struct arena *arena);

/* Fails if two probes, from index `first` on, would share a macro or a symbol. */
bool check_generated_names(const struct model *model, size_t first, struct error *error);
