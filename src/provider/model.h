/* Probe declarations, whether they come from a provider file or from the note in a binary. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"

enum {
    MAX_PROBE_ARGUMENTS = 12,
};

enum argument_kind {
    ARGUMENT_UNKNOWN, /* a type name that the provider file does not define */
    ARGUMENT_INTEGER,
    ARGUMENT_STRING,
    ARGUMENT_POINTER,
    ARGUMENT_FLOAT, /* reaches a tracer as the 64 bits of a double, in an integer operand */
};

struct argument {
    const char *name; /* an identifier, unique in its probe; "argN" if nothing names it */
    const char *type; /* as declared, without the name: "const char *" */
    enum argument_kind kind;
    unsigned size; /* of an integer, in bytes; 0 if it is as wide as a pointer */
    bool is_signed;
    /* Of a string: the argument that holds its length, counted from 1; or 0 if it has none. */
    unsigned length_argument;

    /* These are not known for a probe that was read from a note. */
    const char *c_type;      /* of an integer or float: the type with typedefs resolved */
    const char *description; /* one line, or "" */
};

struct probe {
    const char *provider;
    const char *name;      /* as in a site's note, with any "__" */
    const char *full_name; /* "provider:name" */
    const char *file;      /* for a note, the name given to the decoder; line and column are 0 */
    unsigned line;
    unsigned column;
    bool optional;           /* @optional: it may be absent or silent */
    const char *description; /* from its comments, lines separated by \n; or "" */
    size_t argument_count;
    struct argument *arguments;
    /* The arguments that @key and @label name, counted from 1; or 0 without the tag. */
    unsigned key_argument;
    unsigned label_argument;
    bool aborts; /* @aborts: an error may have skipped the ends of its thread's open spans */

    /* These differ from a plain declaration's only if the probe was inferred from binaries. */
    const char *site_provider, *site_name; /* as sites spell them, which may be with hyphens */
    string_list binaries;                  /* the installed paths of those that have the probe */
    bool lacks_macro;                      /* no generated header declares it */
};

/* A zeroed model is empty. It owns its probes and their text. */
struct model {
    VEC(struct probe *) probes; /* in the order of declaration */
    struct map by_full_name;
    struct arena arena;

    /* What `tr -d '\r' <FILE | cksum` prints for the file that was loaded last. */
    uint32_t source_crc;
    size_t source_size;
    string_list included; /* the package's own files that it includes; see inputs.h */
};

#define AUTO_MODEL __attribute__((cleanup(model_free))) struct model

enum {
    MAX_PROVIDER_FILE_SIZE = 64 * 1024 * 1024,
};

/* A zeroed value means none of the options. */
struct load_options {
    bool use_cpp;             /* -C: run $CPP, or cpp */
    string_list include_dirs; /* -I DIR */
    string_list defines;      /* -D NAME[=VALUE] */
    /*
     * For sdtkit-dtrace: count arguments, but read neither types nor comments, and keep each branch
     * of an #if that might be taken.
     */
    bool like_dtrace;
    const char *keep_cpp_output; /* a file to save cpp's output in, or NULL */

    /* A file may have options of its own. Those form a list, with the latest first. */
    const char *only_for; /* in that list: the file */
    struct load_options *other;
};

/* Options that are added after this call apply only to `path`, and earlier ones do not apply to it.
 */
void load_options_start_file(struct load_options *options, const char *path);
/* Takes -C, -I or -D from getopt(). Returns false for any other option. */
bool load_options_add(struct load_options *options, int letter, const char *argument);
void load_options_free(struct load_options *options);

/*
 * These add to the model, so that it can hold several files. A probe that the model already has
 * with the same arguments is kept once; with other arguments it is an error. `options` may be NULL.
 */
bool model_load(struct model *model, const char *path, const struct load_options *options,
                struct error *error);
/* As model_load(), for text in memory. It never runs cpp. */
bool model_parse(struct model *model, const char *name, const char *text, size_t size,
                 const struct load_options *options, struct error *error);

/* A site's name as a provider file has it, with two underscores for each hyphen. */
void put_declared_spelling(struct buf *out, const char *name);
/* Returns NULL if there is no such probe. */
const struct probe *model_find(const struct model *model, const char *provider, const char *name);
/* Returns NULL if the probe has no argument of that name. */
struct argument *probe_find_argument(const struct probe *probe, const char *name, size_t length);
void model_free(struct model *model);

/* For the parser and the decoder of notes. The names must be in the model's arena; the arguments
 * are copied there. */
NEVER_NULL struct probe *probe_new(struct model *model, const char *provider, const char *name,
                                   const struct argument *arguments, size_t argument_count);
/* Adds the probe and returns NULL, or returns the one that already has its name. */
struct probe *model_add(struct model *model, struct probe *probe);

/*
 * The bytes that a site's operand has where pointers (and longs) have `pointer_size` bytes,
 * or 0 if the argument is exempt from width checks.
 */
unsigned argument_width(const struct argument *argument, unsigned pointer_size);

/*
 * The note in which a generated header records its declarations; doc/header.md has the format.
 * A binary has one for each header that it includes, and may have identical copies. The note's
 * type is the version of the format.
 */
#define MODEL_NOTE_SECTION ".note.sdtkit"
#define MODEL_NOTE_OWNER "sdtkit"

enum note_result {
    NOTE_DECODED,
    NOTE_UNKNOWN_VERSION, /* from a later release: not a fault, and the model is unchanged */
    NOTE_MALFORMED,       /* the error says why */
};

/*
 * Adds the note's probes to the model. Where the model already has a probe, the earlier
 * declaration stands, but takes the tags of this one. `name` names the binary; the model keeps no
 * pointer into the inputs.
 */
enum note_result model_decode_note(struct model *model, const char *name, uint32_t type,
                                   const void *descriptor, size_t size, struct error *error);
/* Appends the probe's record in version 1. It is printable ASCII without quotes or backslashes. */
void note_put_record(struct buf *out, const struct probe *probe);
/* The same for version 2. Returns false, and appends nothing, if the probe needs no tag. */
bool note_put_tagged_record(struct buf *out, const struct probe *probe);
