/* From a path to a model: reading, the checksum, and cpp. */
#include "provider/model.h"

#include "base/command.h"
#include "base/file.h"
#include "base/text.h"
#include "provider/cksum.h"
#include "provider/inputs.h"
#include "provider/lexer.h"
#include "provider/parser.h"

static const struct load_options no_options;

void load_options_start_file(struct load_options *options, const char *path)
{
    struct load_options *own = xcalloc(1, sizeof *own);

    *own = (struct load_options){.only_for = path, .other = options->other};
    options->other = own;
}

static const struct load_options *options_for(const struct load_options *options, const char *path)
{
    for (const struct load_options *own = options->other; own; own = own->other)
        if (text_equal(own->only_for, path))
            return own;
    return options;
}

bool load_options_add(struct load_options *options, int letter, const char *argument)
{
    if (options->other)
        options = options->other;
    if (letter == 'C')
        options->use_cpp = true;
    else if (letter == 'I')
        VEC_PUSH(&options->include_dirs, argument);
    else if (letter == 'D')
        VEC_PUSH(&options->defines, argument);
    else
        return false;
    return true;
}

void load_options_free(struct load_options *options)
{
    VEC_FREE(&options->include_dirs);
    VEC_FREE(&options->defines);
    if (options->other)
        load_options_free(options->other);
    free(options->other);
    options->other = NULL;
}

static bool parse_text(struct model *model, const char *name, const char *text, size_t size,
                       const struct load_options *options, struct error *error)
{
    AUTO_BUF clean = {0};

    return lexer_normalize(&clean, name, text, size, error) &&
           parse_providers(model, name, buf_text(&clean), options, error);
}

bool model_parse(struct model *model, const char *name, const char *text, size_t size,
                 const struct load_options *options, struct error *error)
{
    options = options ? options : &no_options;
    if (!options->like_dtrace)
        model->source_crc = cksum_without_returns(text, size, &model->source_size);
    return parse_text(model, name, text, size, options, error);
}

static bool run_cpp(const char *path, const struct load_options *options, struct buf *output,
                    struct error *error)
{
    AUTO_COMMAND cpp = {0};

    if (!command_add_variable(&cpp, "CPP", "cpp", error))
        return false;
    /* dtrace drops comments; gen needs them. A compiler would take a .d file for the D language. */
    if (!options->like_dtrace)
        command_add(&cpp, "-C");
    command_add(&cpp, "-xc");
    command_add_each(&cpp, "-I", &options->include_dirs);
    command_add_each(&cpp, "-D", &options->defines);
    command_add_path(&cpp, path);
    if (!command_run(&cpp, path, NULL, output, MAX_PROVIDER_FILE_SIZE, error))
        return false;
    if (output->length == 0)
        return error_set(error, path, "'%s' printed nothing", cpp.words.items[0]);
    return !options->keep_cpp_output ||
           file_write(options->keep_cpp_output, output->data, output->length, error);
}

static bool is_plain_directive(const char *line)
{
    if (!text_starts_with(line, "#define "))
        return text_starts_with(line, "#pragma D ");

    const char *name = line + strlen("#define ");
    return word_length(name) && name[word_length(name)] != '(';
}

/*
 * Starting cpp takes ten times as long as all the rest. It is needless where the file holds nothing
 * that our own preprocessor might read otherwise: only #pragma and #define without parameters, no
 * spliced line, and no name that a compiler reserves for its macros.
 */
static bool needs_cpp(const char *text, size_t size, const struct load_options *options)
{
    if (getenv("CPP") || options->defines.count || options->keep_cpp_output || strlen(text) != size)
        return true;
    for (const char *c = text; *(c += strcspn(c, "#\\_")); c++) {
        const char *before = c > text ? c - 1 : "\n";

        /* A compiler's own macros start with an underscore. */
        if (*c == '_' && !is_word_character(*before))
            return true;
        if (*c != '_' && !(*before == '\n' && is_plain_directive(c)))
            return true;
    }
    return false;
}

bool model_load(struct model *model, const char *path, const struct load_options *options,
                struct error *error)
{
    AUTO_BUF text = {0};

    if (!file_read(path, MAX_PROVIDER_FILE_SIZE, &text, error))
        return false;
    options = options ? options_for(options, path) : &no_options;
    if (!options->use_cpp || !needs_cpp(buf_text(&text), text.length, options))
        return model_parse(model, path, buf_text(&text), text.length, options, error);
    model->source_crc = cksum_without_returns(buf_text(&text), text.length, &model->source_size);
    buf_truncate(&text, 0);
    if (!run_cpp(path, options, &text, error))
        return false;
    inputs_find(model, buf_text(&text));
    return parse_text(model, path, buf_text(&text), text.length, options, error);
}
