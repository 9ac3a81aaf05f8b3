/* sdtkit-dtrace: a program of its own, with the command line of SystemTap's dtrace(1). */
#include <getopt.h>
#include <string.h>

#include "base/file.h"
#include "cli/cli.h"
#include "emit/emit.h"
#include "provider/compile.h"

static const char program[] = "sdtkit-dtrace";
static const char usage[] =
    "usage: sdtkit-dtrace -h|-G [-C] [-IDIR]... [-DNAME[=VALUE]]... [-k] -s FILE.d [-o FILE]\n"
    "\n"
    "  -h       write a header, by default FILE.h\n"
    "  -G       write an object with the semaphores, by default FILE.o, using $CC and $CFLAGS\n"
    "  -C       run the C preprocessor ($CPP) on FILE.d\n"
    "  -I, -D   go to the preprocessor and the compiler\n"
    "  -k       keep the intermediate files\n"
    "\n"
    "Examples:\n"
    "  sdtkit-dtrace -h -s probes.d -o probes.h\n"
    "  sdtkit-dtrace -G -s probes.d -o probes.o\n"
    "  ./configure --enable-dtrace DTRACE=\"$(command -v sdtkit-dtrace)\"\n";

enum {
    OPTION_HELP = 256,
    OPTION_VERSION,
    OPTION_IGNORED,
};

struct request {
    bool header;
    bool object;
    bool keep;
    const char *input;
    const char *output;
    struct load_options load;
    struct arena arena;
};

static void request_free(struct request *request)
{
    load_options_free(&request->load);
    arena_free(&request->arena);
}

/* The input's base name with another suffix. */
static const char *name_after_input(struct request *request, const char *prefix, const char *suffix)
{
    const char *base = basename(request->input);
    const char *dot = strrchr(base + strspn(base, "."), '.');
    size_t stem_length = dot ? (size_t)(dot - base) : strlen(base);

    return arena_printf(&request->arena, "%s%.*s%s", prefix, (int)stem_length, base, suffix);
}

static bool build_object(struct request *request, const struct model *model, struct buf *object,
                         struct error *error)
{
    AUTO_BUF source = {0};

    emit_dtrace_source(&source, model);
    if (request->keep) {
        const char *path = name_after_input(request, ".dtrace-temp.", ".c");

        if (!file_write(path, source.data, source.length, error))
            return false;
        printf("source: %s\n", path);
    }
    return compile_source(&source, &request->load, request->input, object, error);
}

static bool build(struct request *request, struct error *error)
{
    AUTO_MODEL model = {0};
    AUTO_BUF content = {0};

    if (!request->output)
        request->output = name_after_input(request, "", request->header ? ".h" : ".o");
    if (request->keep && request->load.use_cpp)
        request->load.keep_cpp_output = name_after_input(request, ".dtrace-temp.", ".d");
    if (!file_refuse_same(request->output, request->input, error) ||
        !model_load(&model, request->input, &request->load, error))
        return false;
    if (request->load.keep_cpp_output)
        printf("cpp: %s\n", request->load.keep_cpp_output);
    if (request->header)
        emit_dtrace_header(&content, &model);
    else if (!build_object(request, &model, &content, error))
        return false;
    return file_write(request->output, content.data, content.length, error);
}

/* -32, -64, -fpic and -fPIC reach getopt as a letter and an argument. */
static bool is_ignored_flag(int letter, const char *rest)
{
    if (letter == 'f')
        return !strcmp(rest, "pic") || !strcmp(rest, "PIC");
    return !strcmp(rest, letter == '3' ? "2" : "4");
}

static int run(int argc, char **argv)
{
    static const struct option long_options[] = {
        {"help", no_argument, NULL, OPTION_HELP},
        {"version", no_argument, NULL, OPTION_VERSION},
        {"no-pyparsing", no_argument, NULL, OPTION_IGNORED},
        {"types", no_argument, NULL, OPTION_IGNORED},
        {0},
    };
    __attribute__((cleanup(request_free))) struct request request = {.load.like_dtrace = true};
    AUTO_ERROR error = {0};

    /* With the leading '-', getopt returns each object file as option 1, which is ignored. */
    for (int option;
         (option = getopt_long(argc, argv, "-hGks:o:CI:D:x:3:6:f:", long_options, NULL)) != -1;) {
        switch (option) {
        case 'h':
            request.header = true;
            break;
        case 'G':
            request.object = true;
            break;
        case 'k':
            request.keep = true;
            break;
        case 's':
            request.input = optarg;
            break;
        case 'o':
            request.output = optarg;
            break;
        case '3':
        case '6':
        case 'f':
            if (!is_ignored_flag(option, optarg))
                return cli_usage_error(program, "invalid option '-%c%s'", option, optarg);
            break;
        case OPTION_HELP:
            return cli_help(usage);
        case OPTION_VERSION:
            return cli_help(PACKAGE_STRING "\n");
        case '?':
            return cli_try_help(program);
        default:
            load_options_add(&request.load, option, optarg);
        }
    }
    if (!request.header && !request.object)
        return cli_usage_error(program, "choose -h or -G");
    if (!request.input)
        return cli_usage_error(program, "name the provider file with -s");
    return build(&request, &error) ? EXIT_FINE : cli_fail(&error);
}

int main(int argc, char **argv)
{
    return run(argc, argv) == EXIT_FINE ? EXIT_SUCCESS : EXIT_FAILURE;
}
