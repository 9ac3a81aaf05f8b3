#include <inttypes.h>
#include <string.h>

#include "base/diagnostic.h"
#include "base/printable.h"
#include "cli/cli.h"
#include "cli/reading.h"
#include "viewer/desktop.h"
#include "viewer/page.h"

enum {
    DEFAULT_MAX_EVENTS = 2000000,
    GREATEST_MAX_EVENTS = 20000000,
};

static const char usage[] =
    "usage: sdtkit view [OPTION]... [TRACE]\n"
    "\n"
    "Writes a trace as one HTML page that works offline, with an event graph, a process analysis,\n"
    "the raw events and a flame graph. Opens it if there is a display.\n"
    "\n"
    "  -o, --output=FILE  where to write the page (TRACE.html)\n"
    "  --no-open          only write it\n"
    "  --max-events=N     how many events it holds (2000000); it offers a window on any "
    "more\n" FILTER_USAGE PAIR_USAGE BY_USAGE "\n"
    "Examples:\n"
    "  sdtkit view trace\n"
    "  sdtkit view --from=2s --to=2.5s --no-open -o slow.html trace\n";

struct view {
    const char *output;
    bool opens;
    struct page_options options;
    struct page page;
    struct arena arena;
};

static void view_free(struct view *view)
{
    VEC_FREE(&view->options.arguments);
    buf_free(&view->page.html);
    arena_free(&view->arena);
}

static bool take_max_events(const char *command, const char *value, uint64_t *max_events)
{
    const char *rest = parse_decimal(value, max_events);

    if (rest && !*rest && *max_events >= 1 && *max_events <= GREATEST_MAX_EVENTS)
        return true;
    cli_usage_error(command, "--max-events takes a number from 1 to %d, not '%s'",
                    GREATEST_MAX_EVENTS, value);
    return false;
}

/* Returns TRACE.html, which is beside the trace even if the trace is named as "trace/" or ".". */
static const char *default_output(struct arena *arena, const char *trace)
{
    size_t length = strlen(trace);

    while (length > 1 && trace[length - 1] == '/')
        length--;

    AUTO_FREE char *whole = trace[length - 1] == '.' ? realpath(trace, NULL) : NULL;
    return arena_printf(arena, "%s.html", whole ?: arena_strndup(arena, trace, length));
}

static void warn_of_cut(struct view *view, const char *trace)
{
    const struct page *page = &view->page;

    diagnostic_print(
        stderr, trace, SEVERITY_WARNING,
        arena_printf(&view->arena,
                     "the graph and the raw trace hold only the first %" PRIu64 " events",
                     page->event_count),
        arena_printf(&view->arena,
                     "the rest starts at --from=%" PRIu64 ".%09" PRIu64
                     "; the page's overview offers any window",
                     page->cut / NANOSECONDS_PER_SECOND, page->cut % NANOSECONDS_PER_SECOND));
}

/* Never fails itself: the caller checks the stream for a failed write. */
static bool write_html(void *context, FILE *stream, struct error *error)
{
    const struct buf *html = context;

    (void)error;
    fwrite(html->data, 1, html->length, stream);
    return true;
}

static int show(struct view *view, struct reading *reading)
{
    const char *trace = reading->selection.path;
    const char *output = view->output ?: default_output(&view->arena, trace);
    AUTO_ERROR error = {0};

    VEC_PUSH(&view->options.arguments,
             arena_printf(&view->arena, "%s%s", *trace == '-' ? "./" : "", trace));
    if (!page_make(&view->page, &reading->selection, &view->options, &error) ||
        !reading_write(reading, output, write_html, &view->page.html, &error))
        return cli_fail(&error);
    if (!view->output) {
        AUTO_BUF name = {0};

        buf_put_printable(&name, output);
        puts(name.data);
    }
    if (view->page.is_cut)
        warn_of_cut(view, trace);
    if (view->opens && file_descriptor_named(output) < 0 && !desktop_open(output, &error))
        diagnostic_print(stderr, output, SEVERITY_WARNING, error.message,
                         "open the page in a web browser");
    return reading_finish(reading);
}

/*
 * Takes an option that decides what the page holds. The page offers commands for other windows of
 * the trace, which repeat every such option but --from and --to.
 */
static bool take_content_option(struct view *view, struct reading *reading, int option,
                                const char *name, char *value)
{
    if (option != '?' && option != 'F' && option != 'T')
        VEC_PUSH(&view->options.arguments, arena_printf(&view->arena, "--%s=%s", name, value));
    if (option == 'm')
        return take_max_events(reading->command, value, &view->options.max_events);
    return reading_take_option(reading, option, value);
}

int cli_view(int argc, char **argv)
{
    static const struct option options[] = {FILTER_OPTIONS,
                                            PAIR_OPTIONS,
                                            BY_OPTION,
                                            {"output", required_argument, NULL, 'o'},
                                            {"no-open", no_argument, NULL, 'n'},
                                            {"max-events", required_argument, NULL, 'm'},
                                            {0}};
    AUTO_READING reading = {
        .command = argv[0], .filter = FILTER_NONE, .spans = REPORT_SPAN_OPTIONS};
    __attribute__((cleanup(view_free))) struct view view = {
        .opens = true,
        .options = {.spans = &reading.spans, .max_events = DEFAULT_MAX_EVENTS},
    };

    for (int option, index = 0; (option = getopt_long(argc, argv, "ho:", options, &index)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (option == 'o')
            view.output = optarg;
        else if (option == 'n')
            view.opens = false;
        else if (!take_content_option(&view, &reading, option, options[index].name, optarg))
            return EXIT_TROUBLE;
    }
    if (!reading_start(&reading, argc - optind, argv + optind))
        return EXIT_TROUBLE;
    return show(&view, &reading);
}
