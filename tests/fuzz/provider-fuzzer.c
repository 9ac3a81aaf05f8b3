/* libFuzzer's entry to the provider parser, the emitters and the note's decoder. */
#include <assert.h>
#include <string.h>

#include "emit/emit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t count_of(const struct buf *text, const char *part)
{
    size_t count = 0;

    for (const char *c = buf_text(text);
         (c = memmem(c, text->data + text->length - c, part, strlen(part))); c++)
        count++;
    return count;
}

static void check_note(const struct model *model)
{
    AUTO_BUF note = {0};
    AUTO_MODEL decoded = {0};
    AUTO_ERROR error = {0};

    VEC_EACH (probe, &model->probes) {
        note_put_record(&note, *probe);
        buf_putc(&note, '\0');
    }
    assert(model_decode_note(&decoded, "note", 1, note.data, note.length, &error) == NOTE_DECODED);
    assert(decoded.probes.count == model->probes.count);
    assert(!note.length ||
           (!memchr(note.data, '"', note.length) && !memchr(note.data, '\\', note.length)));
}

static void check_tagged_note(const struct model *model)
{
    VEC_EACH (probe, &model->probes) {
        AUTO_BUF note = {0};
        AUTO_MODEL decoded = {0};
        AUTO_ERROR error = {0};

        if (!note_put_tagged_record(&note, *probe))
            note_put_record(&note, *probe);
        assert(model_decode_note(&decoded, "note", 2, note.data, note.length + 1, &error) ==
               NOTE_DECODED);
        for (size_t i = 0; i < (*probe)->argument_count; i++)
            assert(decoded.probes.items[0]->arguments[i].length_argument ==
                   (*probe)->arguments[i].length_argument);
    }
}

static void check_outputs(const struct model *model)
{
    const struct emit_options options = {.source = "fuzz.d", .travel = true};
    AUTO_BUF tapset = {0};
    AUTO_BUF others = {0};

    emit_tapset(&tapset, model, &options);
    assert(count_of(&tapset, "*/") == model->probes.count + 1);
    assert(count_of(&tapset, "@SDTKIT_BINARY@") == model->probes.count);
    emit_header(&others, model, &options);
    emit_bpftrace(&others, model, &options);
    emit_markdown(&others, model, &options);
    assert(strlen(others.data) == others.length);
}

static void parse(const char *text, size_t size, bool like_dtrace, bool use_cpp)
{
    const struct load_options options = {.like_dtrace = like_dtrace, .use_cpp = use_cpp};
    AUTO_MODEL model = {0};
    AUTO_ERROR error = {0};
    AUTO_BUF out = {0};

    if (!model_parse(&model, "fuzz.d", text, size, &options, &error)) {
        assert(error.place && strchr(error.place, ':'));
    } else if (like_dtrace) {
        emit_dtrace_header(&out, &model);
        emit_dtrace_source(&out, &model);
    } else {
        check_note(&model);
        check_tagged_note(&model);
        check_outputs(&model);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_MODEL model = {0};
    AUTO_ERROR error = {0};

    parse((const char *)data, size, false, size % 2);
    parse((const char *)data, size, true, size % 2);
    model_decode_note(&model, "note", 1, data, size, &error);
    model_decode_note(&model, "note", 2, data, size, &error);
    return 0;
}
