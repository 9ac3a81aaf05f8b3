#include <ctype.h>
#include <getopt.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "emit/emit.h"
#include "provider/inputs.h"
#include "provider/names.h"
#include "scan/format.h"
#include "templates.h"
#include "verify/implied-model.h"

static const char usage[] =
    "usage: sdtkit gen OUTPUT [OPTION]... INPUT\n"
    "\n"
    "INPUT is a provider file, or a binary, directory or package that has probes. OUTPUT is one "
    "of:\n"
    "\n"
    "  --header       a C header with a macro for each probe\n"
    "  --tapset       SystemTap aliases with named variables\n"
    "  --bpftrace     a bpftrace script that prints each probe; --bpftrace=0.24 prints more than\n"
    "                 six arguments, and needs that release\n"
    "  --doc          a probe reference in Markdown\n"
    "  --man          the same as a manual page\n"
    "  --declarations the provider file that a binary implies\n"
    "  --tracepoints  a C header that makes each probe a tracepoint of libsdtkit\n"
    "  --all          the header and the tapset template that travel with a project\n"
    "  --script       sdtkit.sh, which the Autoconf macros run; it takes no INPUT\n"
    "\n"
    "  -o FILE        write FILE, not standard output\n"
    "  --binary PATH  the program or library that carries the probes; may be repeated\n"
    "  --travel       a header or tapset to commit, which configure switches on and fills in\n"
    "  --inputs FLAGS end the header with a checksum of FLAGS and included files, for make\n"
    "  -C             run the C preprocessor ($CPP) on a provider file\n"
    "  -I DIR         with -C, look for included files in DIR\n"
    "  -D NAME[=VAL]  define a macro\n"
    "\n"
    "Examples:\n"
    "  sdtkit gen --header -o probes.h probes.d\n"
    "  sdtkit gen --tapset --binary /usr/bin/shop -o shop.stp probes.d\n"
    "  sdtkit gen --doc probes.d\n"
    "  sdtkit gen --declarations -o probes.d ./shop\n";

enum {
    OPTION_HEADER = 256,
    OPTION_TAPSET,
    OPTION_BPFTRACE,
    OPTION_DOC,
    OPTION_TRACEPOINTS,
    OPTION_MAN,
    OPTION_DECLARATIONS,
    OPTION_ALL,
    OPTION_SCRIPT,
    OPTION_BINARY,
    OPTION_TRAVEL,
    OPTION_INPUTS,
};

struct request {
    int kind; /* one of OPTION_HEADER to OPTION_SCRIPT, or 0 */
    const char *input;
    const char *output;
    const char *flags; /* as configure.ac spells them */
    struct load_options load;
    struct emit_options options;
    struct arena arena;
};

static void request_free(struct request *request)
{
    load_options_free(&request->load);
    VEC_FREE(&request->options.binaries);
    arena_free(&request->arena);
}

/* A tracer would look for a relative path wherever it happens to run. */
static bool add_binary(struct request *request, const char *path, struct error *error)
{
    if (has_control_character(path))
        return error_set(error, path, "a tracer cannot name a path with a control character");
    if (*path != '/') {
        AUTO_FREE char *absolute = realpath(path, NULL);

        if (!absolute) {
            error_errno(error, path, "find the binary");
            return error_hint(error, "give the absolute path that it will have when installed");
        }
        return add_binary(request, arena_strdup(&request->arena, absolute), error);
    }
    VEC_PUSH(&request->options.binaries, path);
    return true;
}

static bool put_output(const char *path, const char *text, size_t length, struct error *error)
{
    if (path && strcmp(path, "-") != 0)
        return file_write(path, text, length, error);
    fwrite(text, 1, length, stdout);
    return true;
}

static bool write_file(const struct request *request, const struct model *model, emitter *emit,
                       const char *path, struct error *error)
{
    AUTO_BUF text = {0};

    if (path && !file_refuse_same(path, request->input, error))
        return false;
    emit(&text, model, &request->options);
    if (emit == emit_header)
        inputs_put(&text, model, request->flags);
    return put_output(path, text.data, text.length, error);
}

/* The template of FILE.d is FILE.stp.in. */
static char *template_path(const char *input)
{
    const char *extension = strrchr(basename(input), '.');
    size_t stem_length = extension ? (size_t)(extension - input) : strlen(input);

    return xasprintf("%.*s.stp.in", (int)stem_length, input);
}

static bool load_input(struct model *model, const struct request *request, struct error *error)
{
    if (is_for_scanner(request->input))
        return model_load_implied(model, request->input, error);
    return model_load(model, request->input, &request->load, error);
}

/* `version` is the oldest release that must run the script, or NULL for the default. */
static bool set_bpftrace_version(struct emit_options *options, const char *version)
{
    if (!version)
        return true;
    if (!isdigit((unsigned char)*version) || *text_skip(version, "0123456789."))
        return false;
    options->for_recent_bpftrace = strverscmp(version, "0.24") >= 0;
    return true;
}

/* The last part of the path, also if a slash ends it. */
static const char *base_name(const char *path, struct arena *arena)
{
    size_t length = strlen(path);

    while (length > 1 && path[length - 1] == '/')
        length--;
    return basename(arena_strndup(arena, path, length));
}

static bool generate(const struct request *request, struct error *error)
{
    static emitter *const emitters[] = {emit_header,      emit_tapset,      emit_bpftrace,
                                        emit_markdown,    emit_tracepoints, emit_manual,
                                        emit_declarations};
    AUTO_MODEL model = {0};

    if (!load_input(&model, request, error))
        return false;
    if (request->kind != OPTION_ALL)
        return write_file(request, &model, emitters[request->kind - OPTION_HEADER], request->output,
                          error);

    AUTO_FREE char *template = template_path(request->input);
    return write_file(request, &model, emit_header, request->output, error) &&
           write_file(request, &model, emit_tapset, template, error);
}

int cli_gen(int argc, char **argv)
{
    static const struct option long_options[] = {
        {"header", no_argument, NULL, OPTION_HEADER},
        {"tapset", no_argument, NULL, OPTION_TAPSET},
        {"bpftrace", optional_argument, NULL, OPTION_BPFTRACE},
        {"doc", no_argument, NULL, OPTION_DOC},
        {"tracepoints", no_argument, NULL, OPTION_TRACEPOINTS},
        {"man", no_argument, NULL, OPTION_MAN},
        {"declarations", no_argument, NULL, OPTION_DECLARATIONS},
        {"all", no_argument, NULL, OPTION_ALL},
        {"script", no_argument, NULL, OPTION_SCRIPT},
        {"binary", required_argument, NULL, OPTION_BINARY},
        {"travel", no_argument, NULL, OPTION_TRAVEL},
        {"inputs", required_argument, NULL, OPTION_INPUTS},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    __attribute__((cleanup(request_free))) struct request request = {0};
    AUTO_ERROR error = {0};

    for (int option; (option = getopt_long(argc, argv, "o:CI:D:h", long_options, NULL)) != -1;) {
        switch (option) {
        case OPTION_HEADER ... OPTION_SCRIPT:
            if (request.kind && request.kind != option)
                return cli_usage_error(argv[0], "one run writes one kind of output");
            request.kind = option;
            if (option == OPTION_BPFTRACE && !set_bpftrace_version(&request.options, optarg))
                return cli_usage_error(argv[0], "--bpftrace takes a version such as 0.24, not '%s'",
                                       optarg);
            break;
        case OPTION_BINARY:
            if (!add_binary(&request, optarg, &error))
                return cli_fail(&error);
            break;
        case OPTION_TRAVEL:
            request.options.travel = true;
            break;
        case OPTION_INPUTS:
            request.flags = optarg;
            break;
        case 'o':
            request.output = optarg;
            break;
        case 'h':
            return cli_help(usage);
        default:
            if (!load_options_add(&request.load, option, optarg))
                return cli_try_help(argv[0]);
        }
    }
    if (!request.kind)
        return cli_usage_error(
            argv[0],
            "choose --header, --tapset, --bpftrace, --doc, --man, --declarations or --tracepoints");
    if (request.kind == OPTION_SCRIPT) {
        if (optind < argc)
            return cli_usage_error(argv[0], "--script takes no provider file");
        bool ok =
            put_output(request.output, template_sdtkit_sh, strlen(template_sdtkit_sh), &error);
        return ok ? EXIT_FINE : cli_fail(&error);
    }
    if (request.kind == OPTION_ALL)
        request.options.travel = true;
    if (argc - optind != 1)
        return cli_usage_error(argv[0], "expected one provider file or binary, not %d",
                               argc - optind);
    request.input = argv[optind];
    request.options.source = base_name(request.input, &request.arena);
    return generate(&request, &error) ? EXIT_FINE : cli_fail(&error);
}
