#include "cli/reading.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "trace/directory.h"

const char *parse_decimal(const char *text, uint64_t *number)
{
    char *end;

    if (!isdigit((unsigned char)*text))
        return NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return errno ? NULL : end;
}

/* Uses no floating point, so that a time that dump printed selects exactly that event. */
bool parse_time(const char *text, uint64_t *time)
{
    static const struct {
        const char *name;
        uint64_t length;
    } units[] = {{"", NANOSECONDS_PER_SECOND},
                 {"s", NANOSECONDS_PER_SECOND},
                 {"ms", 1000000},
                 {"us", 1000},
                 {"ns", 1}};
    uint64_t whole = 0;
    bool starts_with_point = text[0] == '.' && isdigit((unsigned char)text[1]);
    const char *fraction = starts_with_point ? text : parse_decimal(text, &whole);

    if (!fraction)
        return false;
    fraction += *fraction == '.';

    const char *unit = fraction + strspn(fraction, "0123456789");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        uint64_t part = 0;

        if (strcmp(unit + (*unit == ' '), units[i].name) != 0)
            continue;
        for (uint64_t place = units[i].length / 10; fraction < unit; place /= 10)
            part += place * (*fraction++ - '0');
        return !__builtin_mul_overflow(whole, units[i].length, time) &&
               !__builtin_add_overflow(*time, part, time);
    }
    return false;
}

static bool take_time(const char *command, const char *option, const char *value, uint64_t *time)
{
    if (parse_time(value, time))
        return true;
    cli_usage_error(command, "%s takes a time such as 1.5, 20ms, 300us or 40ns, not '%s'", option,
                    value);
    return false;
}

static bool take_ids(const char *command, const char *option, const char *value, id_list *ids)
{
    uint64_t id;

    for (const char *at = value; (at = parse_decimal(at, &id)) && id <= UINT32_MAX; at++) {
        VEC_PUSH(ids, id);
        if (!*at)
            return true;
        if (*at != ',')
            break;
    }
    cli_usage_error(command, "%s takes numbers with commas between them, not '%s'", option, value);
    return false;
}

bool reading_take_pair(const char *command, char *value, pair_requests *pairs)
{
    char *comma = strchr(value, ',');

    if (!comma) {
        cli_usage_error(command, "--pair takes BEGIN,END, not '%s'", value);
        return false;
    }
    *comma = '\0';
    VEC_PUSH(pairs, (struct pair_request){value, comma + 1});
    return true;
}

/* A key may be two names with a comma between them: the beginning's, and the end's. */
bool reading_take_argument(const char *command, const char *option, char *value,
                           argument_requests *requests)
{
    char *equals = strrchr(value, '=');

    if (!equals) {
        cli_usage_error(command, "%s takes SPAN=ARGUMENT, not '%s'", option, value);
        return false;
    }
    *equals = '\0';

    char *end = equals + 1;
    const char *begin = strsep(&end, strcmp(option, "--key") ? "" : ",");
    VEC_PUSH(requests, (struct argument_request){value, {begin, end ?: begin}});
    return true;
}

bool reading_take_option(struct reading *reading, int option, char *value)
{
    static const char *const formats[] = {"text", "json", NULL};
    const char *command = reading->command;
    struct filter *filter = &reading->filter;

    switch (option) {
    case 'F':
        return take_time(command, "--from", value, &filter->from);
    case 'T':
        return take_time(command, "--to", value, &filter->to);
    case 'P':
        return take_ids(command, "--pid", value, &filter->pids);
    case 'I':
        return take_ids(command, "--tid", value, &filter->tids);
    case 'N':
        VEC_PUSH(&filter->processes, value);
        return true;
    case 'E':
        VEC_PUSH(&filter->events, value);
        return true;
    case 'p':
        return reading_take_pair(command, value, &reading->spans.pairs);
    case 'k':
        return reading_take_argument(command, "--key", value, &reading->spans.keys);
    case 'b':
        return reading_take_argument(command, "--by", value, &reading->spans.labels);
    case 'f': {
        int format = cli_choose(command, "--format", value, formats);

        reading->as_json = format == 1;
        return format >= 0;
    }
    default:
        cli_try_help(command);
        return false;
    }
}

bool reading_start(struct reading *reading, int operand_count, char **operands)
{
    AUTO_ERROR error = {0};
    const char *path = operand_count > 0 ? operands[0] : DEFAULT_TRACE;

    if (operand_count > 1)
        cli_usage_error(reading->command, "name one trace");
    else if (operand_count == 0 && access(path, F_OK) != 0)
        cli_usage_error(reading->command, "name a trace, since there is no %s here", path);
    else if (reading->filter.from > reading->filter.to)
        cli_usage_error(reading->command, "--from is later than --to");
    else if (selection_open(&reading->selection, path, &reading->filter, &error))
        return true;
    else
        cli_fail(&error);
    return false;
}

bool reading_write(const struct reading *reading, const char *path, file_writer *writer,
                   void *context, struct error *error)
{
    AUTO_FREE char *output = realpath(path, NULL);
    const char *name = output ? basename(output) : "";

    if (is_data_file(name) || !strcmp(name, METADATA_FILE)) {
        AUTO_FREE char *input = xasprintf("%s/%s", reading->selection.path, name);

        if (!file_refuse_same(path, input, error))
            return false;
    }
    return file_write_private(path, writer, context, error);
}

int reading_finish(const struct reading *reading)
{
    AUTO_ERROR error = {0};

    fflush(stdout);
    selection_print_warnings(&reading->selection, stderr);
    return trace_reader_check(reading->selection.reader, &error) ? EXIT_FINE : cli_fail(&error);
}

void reading_free(struct reading *reading)
{
    selection_close(&reading->selection);
    span_options_free(&reading->spans);
    filter_free(&reading->filter);
}
