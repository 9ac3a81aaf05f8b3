#include "cli/flight-options.h"

#include <string.h>

#include "base/text.h"
#include "cli/cli.h"
#include "cli/reading.h"

enum {
    LEAST_SIZE = 128 << 10,
    DEFAULT_RING_SIZE = 8 << 20,
    DEFAULT_AFTER = 500 * 1000 * 1000,
};

static const uint64_t greatest_size = UINT64_C(1) << 50;
static const uint64_t greatest_after = NANOSECONDS_PER_SECOND * 24 * 60 * 60;

static bool take_size(const char *command, const char *option, const char *value, uint64_t *size)
{
    static const char *const units[] = {"", "K", "M", "G", "T"};
    uint64_t number;
    const char *unit = parse_decimal(value, &number);

    for (unsigned i = 0; unit && i < COUNT_OF(units); i++) {
        if (strcasecmp(unit, units[i]) != 0 || number > greatest_size >> (10 * i))
            continue;
        *size = number << (10 * i);
        if (*size >= LEAST_SIZE)
            return true;
    }
    cli_usage_error(command, "%s takes a size of at least 128K, such as 8M or 2G, not '%s'", option,
                    value);
    return false;
}

/* A time needs its unit here: "app:request > 100" would otherwise mean seconds, and never fire. */
static bool parse_time_with_unit(const char *text, uint64_t *time)
{
    return text_ends_with(text, "s") && parse_time(text, time);
}

static bool take_trigger(struct flight_options *flight, const char *command, const char *text)
{
    size_t length = strcspn(text, " <>=");
    const char *rest = text_skip(text + length, " ");
    struct trigger_condition condition = {text, .is_on_span = *rest == '>'};
    bool is_valid = !*rest;

    if (condition.is_on_span)
        is_valid = parse_time_with_unit(text_skip(rest + 1, " "), &condition.limit);
    if (!is_valid || !memchr(text, ':', length)) {
        cli_usage_error(command,
                        "--trigger takes a condition such as 'app:request > 100ms', or a probe "
                        "such as app:error, not '%s'",
                        text);
        return false;
    }
    condition.name = xstrndup(text, length);
    VEC_PUSH(&flight->conditions, condition);
    return true;
}

bool flight_take_option(struct flight_options *flight, const char *command, int option, char *value)
{
    switch (option) {
    case OPTION_RING:
        return take_size(command, "--ring", value, &flight->ring_size);
    case OPTION_MAX_SIZE:
        return take_size(command, "--max-size", value, &flight->max_size);
    case OPTION_TRIGGER:
        return take_trigger(flight, command, value);
    case OPTION_PAIR:
        return reading_take_pair(command, value, &flight->spans.pairs);
    case OPTION_KEY:
        return reading_take_argument(command, "--key", value, &flight->spans.keys);
    default:
        if (parse_time(value, &flight->after) && flight->after <= greatest_after)
            return true;
        cli_usage_error(command, "--after takes a time of up to a day, such as 200ms, not '%s'",
                        value);
        return false;
    }
}

const char *flight_settle(struct flight_options *flight)
{
    bool has_after = flight->after != FLIGHT_DEFAULTS.after;

    if (flight->conditions.count && !flight->ring_size)
        flight->ring_size = DEFAULT_RING_SIZE;
    if (!has_after)
        flight->after = DEFAULT_AFTER;
    if (has_after && !flight->ring_size)
        return "--after needs --ring or --trigger";
    if ((flight->spans.pairs.count || flight->spans.keys.count) && !flight->conditions.count)
        return "--pair and --key need --trigger; to read a trace with them, give them to report";
    return NULL;
}

void flight_options_free(struct flight_options *flight)
{
    VEC_EACH (condition, &flight->conditions)
        free(condition->name);
    VEC_FREE(&flight->conditions);
    span_options_free(&flight->spans);
}
