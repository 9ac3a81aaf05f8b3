/* Properties of the provider parser, on files that are generated from a fixed seed. */
#include <string.h>

#include "provider/model.h"
#include "unit.h"

enum {
    ROUNDS = 2000,
    MAX_PROBES = 6,
};

#define PICK(array) ((array)[below(COUNT_OF(array))])

static const struct sample {
    const char *before_name;
    const char *after_name;
    enum argument_kind kind;
    unsigned width; /* where pointers have 4 bytes */
    bool is_signed;
} samples[] = {
    {"int", "", ARGUMENT_INTEGER, 4, true},
    {"long unsigned const long int", "", ARGUMENT_INTEGER, 8, false},
    {"signed short", "", ARGUMENT_INTEGER, 2, true},
    {"size_t", "", ARGUMENT_INTEGER, 4, false},
    {"late_t", "", ARGUMENT_INTEGER, 1, false},
    {"Money", "", ARGUMENT_INTEGER, 8, true},
    {"enum colour", "", ARGUMENT_INTEGER, 4, true},
    {"char const * const", "", ARGUMENT_STRING, 4, false},
    {"char", "[ 16 ]", ARGUMENT_STRING, 4, false},
    {"string", "", ARGUMENT_STRING, 4, false},
    {"char * *", "", ARGUMENT_POINTER, 4, false},
    {"char ( *", ") ( int , void ( * ) ( int , int ) )", ARGUMENT_POINTER, 4, false},
    {"struct probe *", "", ARGUMENT_POINTER, 4, false},
    {"float", "", ARGUMENT_FLOAT, 8, false},
    {"Undeclared", "", ARGUMENT_UNKNOWN, 0, false},
};

struct file {
    struct buf text;
    size_t probe_count;
    size_t argument_counts[MAX_PROBES];
    const struct sample *arguments[MAX_PROBES][MAX_PROBE_ARGUMENTS];
    size_t provider_start;
    size_t provider_end;
};

static unsigned short seed[3] = {1, 2, 3};

static size_t below(size_t limit)
{
    return nrand48(seed) % limit;
}

/* Appends the words, with some kind of nothing after each. */
static void put_spaced(struct buf *text, const char *words)
{
    static const char *const gaps[] = {
        " ",
        " ",
        " ",
        "\t",
        "\n",
        "\r\n",
        " \\\n",
        "/* probe decoy(); } caf\xe9 */",
        "// probe decoy(int);\n",
        "\n# don't probe(this)\n",
        "\n#if 0\nprobe decoy(); }\n#endif\n",
    };

    while (*words) {
        size_t length = strcspn(words, " ");

        buf_append(text, words, length);
        buf_puts(text, PICK(gaps));
        words += length + (words[length] == ' ');
    }
}

static void generate(struct file *file)
{
    struct buf *text = &file->text;

    *file = (struct file){.probe_count = 1 + below(MAX_PROBES)};
    buf_puts(text, "#define Money long long\n");
    put_spaced(text, "struct s { int provider ; } ; provider");
    file->provider_start = text->length;
    put_spaced(text, "shop {");
    for (size_t p = 0; p < file->probe_count; p++) {
        buf_printf(text, "probe p__%zu(", p);
        file->argument_counts[p] = below(MAX_PROBE_ARGUMENTS + 1);
        for (size_t i = 0; i < file->argument_counts[p]; i++) {
            const struct sample *sample = file->arguments[p][i] = &PICK(samples);

            put_spaced(text, i ? "," : "");
            put_spaced(text, sample->before_name);
            buf_printf(text, "a%zu ", i);
            put_spaced(text, sample->after_name);
        }
        put_spaced(text, below(4) ? ") ;" : ")");
    }
    file->provider_end = text->length;
    put_spaced(text, "} ; typedef uint8_t late_t ;");
}

static void assert_matches(const struct model *model, const struct file *file)
{
    assert_int_equal(model->probes.count, file->probe_count);
    for (size_t p = 0; p < file->probe_count; p++) {
        AUTO_FREE char *name = xasprintf("p__%zu", p);
        const struct probe *probe = model_find(model, "shop", name);

        assert_ptr_equal(probe, model->probes.items[p]);
        assert_int_equal(probe->argument_count, file->argument_counts[p]);
        for (size_t i = 0; i < probe->argument_count; i++) {
            const struct argument *argument = &probe->arguments[i];
            AUTO_FREE char *argument_name = xasprintf("a%zu", i);

            assert_string_equal(argument->name, argument_name);
            assert_int_equal(argument->kind, file->arguments[p][i]->kind);
            assert_int_equal(argument_width(argument, 4), file->arguments[p][i]->width);
            assert_int_equal(argument->is_signed, file->arguments[p][i]->is_signed);
        }
    }
}

static void parse(struct model *model, const struct file *file, bool like_dtrace)
{
    const struct load_options options = {.like_dtrace = like_dtrace};
    AUTO_ERROR error = {0};

    if (!model_parse(model, "p.d", file->text.data, file->text.length, &options, &error))
        fail_msg("%s: %s in:\n%s", error.place, error.message, file->text.data);
}

static void for_each_file(void (*check)(const struct file *file))
{
    for (int round = 0; round < ROUNDS; round++) {
        struct file file;

        generate(&file);
        check(&file);
        buf_free(&file.text);
    }
}

static void check_parse(const struct file *file)
{
    AUTO_MODEL model = {0};
    AUTO_MODEL lax = {0};

    parse(&model, file, false);
    assert_matches(&model, file);
    parse(&lax, file, true);
    assert_int_equal(lax.probes.count, file->probe_count);
    for (size_t p = 0; p < file->probe_count; p++)
        assert_int_equal(lax.probes.items[p]->argument_count, file->argument_counts[p]);
}

static void check_note(const struct file *file)
{
    AUTO_MODEL model = {0};
    AUTO_MODEL decoded = {0};
    AUTO_ERROR error = {0};
    AUTO_BUF note = {0};

    parse(&model, file, false);
    VEC_EACH (probe, &model.probes) {
        note_put_record(&note, *probe);
        buf_putc(&note, '\0');
    }
    assert_int_equal(model_decode_note(&decoded, "a.out", 3, note.data, note.length, &error),
                     NOTE_UNKNOWN_VERSION);
    assert_int_equal(model_decode_note(&decoded, "a.out", 1, note.data, note.length, &error),
                     NOTE_DECODED);
    assert_matches(&decoded, file);
    assert_int_equal(model_decode_note(&decoded, "a.out", 1, note.data, note.length - 1, &error),
                     NOTE_MALFORMED);
}

/* Tags the last string of each probe, in notes of both versions that are read in either order. */
static void check_tagged_note(const struct file *file)
{
    AUTO_MODEL model = {0};
    AUTO_MODEL decoded = {0};
    AUTO_ERROR error = {0};
    struct buf notes[2] = {{0}};
    size_t first = below(2);

    parse(&model, file, false);
    VEC_EACH (each, &model.probes) {
        struct probe *probe = *each;
        struct argument *string = NULL;
        unsigned number = 0;

        for (unsigned i = 0; i < probe->argument_count; i++) {
            if (probe->arguments[i].kind == ARGUMENT_STRING)
                string = &probe->arguments[i];
            else if (probe->arguments[i].kind == ARGUMENT_INTEGER)
                number = i + 1;
        }
        if (string)
            string->length_argument = number;
        note_put_record(&notes[0], probe);
        buf_putc(&notes[0], '\0');
        assert_int_equal(note_put_tagged_record(&notes[1], probe), string && number);
        if (string && number)
            buf_append(&notes[1], ";@later tag", sizeof ";@later tag");
    }
    for (size_t i = first; i < first + 2; i++) {
        struct buf *note = &notes[i % 2];

        assert_int_equal(
            model_decode_note(&decoded, "a.out", 1 + i % 2, note->data, note->length, &error),
            NOTE_DECODED);
        buf_free(note);
    }
    VEC_EACH (probe, &model.probes) {
        const struct probe *copy = model_find(&decoded, "shop", (*probe)->name);

        for (size_t i = 0; i < copy->argument_count; i++)
            assert_int_equal(copy->arguments[i].length_argument,
                             (*probe)->arguments[i].length_argument);
    }
}

static void check_cut(const struct file *file)
{
    size_t length = file->provider_start + below(file->provider_end - file->provider_start + 1);

    for (int like_dtrace = 0; like_dtrace <= 1; like_dtrace++) {
        const struct load_options options = {.like_dtrace = like_dtrace};
        AUTO_MODEL model = {0};
        AUTO_ERROR error = {0};

        assert_false(model_parse(&model, "p.d", file->text.data, length, &options, &error));
        assert_memory_equal(error.place, "p.d:", 4);
    }
}

/* One wrong byte may rename a probe or be an error, but only a comment mark may hide a probe. */
static void check_typo(const struct file *file)
{
    static const char typos[] = "(){}[];,*:x1 \"'";
    AUTO_FREE char *text = xstrdup(file->text.data);
    AUTO_MODEL model = {0};
    AUTO_ERROR error = {0};
    size_t at = below(file->text.length);

    if (strchr("/*#\n", text[at]) || (at && text[at - 1] == '/') || text[at + 1] == '/')
        return;
    text[at] = typos[below(strlen(typos))];
    if (model_parse(&model, "p.d", text, file->text.length, NULL, &error) &&
        model.probes.count < file->probe_count)
        fail_msg("a probe was lost from:\n%s", text);
}

#define PROPERTY(name, check)                                                                      \
    static void name(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        for_each_file(check);                                                                      \
    }

PROPERTY(layout_and_comments_never_change_the_probes, check_parse)
PROPERTY(the_note_gives_back_the_declarations, check_note)
PROPERTY(the_notes_give_back_the_lengths, check_tagged_note)
PROPERTY(a_file_that_is_cut_short_is_a_located_error, check_cut)
PROPERTY(a_typo_never_loses_a_probe_silently, check_typo)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layout_and_comments_never_change_the_probes),
        cmocka_unit_test(the_note_gives_back_the_declarations),
        cmocka_unit_test(the_notes_give_back_the_lengths),
        cmocka_unit_test(a_file_that_is_cut_short_is_a_located_error),
        cmocka_unit_test(a_typo_never_loses_a_probe_silently),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
