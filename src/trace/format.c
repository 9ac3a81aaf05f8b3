#include "trace/format.h"

#include <string.h>

static int read_amount(const char **at, int absent)
{
    int amount = 0;

    if (**at == '*') {
        ++*at;
        return FORMAT_ARGUMENT;
    }
    if (**at < '0' || **at > '9')
        return absent;
    for (; **at >= '0' && **at <= '9'; ++*at)
        if (amount <= FORMAT_MAX_WIDTH)
            amount = 10 * amount + (**at - '0');
    return amount;
}

/* Steps over a length modifier, if there is one, and returns the size of such an integer. */
static unsigned read_length(const char **at)
{
    static const struct {
        char text[3];
        unsigned char size;
    } lengths[] = {{"hh", 1},
                   {"h", 2},
                   {"ll", 8},
                   {"l", sizeof(long)},
                   {"q", 8},
                   {"L", 8},
                   {"j", 8},
                   {"z", sizeof(size_t)},
                   {"t", sizeof(ptrdiff_t)}};

    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        size_t length = strlen(lengths[i].text);

        if (!strncmp(*at, lengths[i].text, length)) {
            *at += length;
            return lengths[i].size;
        }
    }
    return sizeof(int);
}

bool format_next(const char *text, struct conversion *conversion)
{
    const char *start = strchr(text, '%');

    if (!start)
        return false;
    *conversion = (struct conversion){start, .flag_count = strspn(start + 1, "-+ #0'I")};

    const char *at = start + 1 + conversion->flag_count;
    conversion->width = read_amount(&at, FORMAT_ABSENT);
    conversion->precision = FORMAT_ABSENT;
    if (*at == '.') {
        at++;
        conversion->precision = read_amount(&at, 0);
    }

    const char *modifier = at;
    unsigned size = read_length(&at);
    bool is_bare = at == modifier;
    bool is_single_l = *modifier == 'l' && at == modifier + 1;
    char letter = *at;

    conversion->is_long = !is_bare && *modifier != 'h';
    conversion->end = letter ? at + 1 : at;
    if (!letter)
        return true;
    if (strchr("diouxXbB", letter))
        conversion->type = trace_integer_type(size, letter == 'd' || letter == 'i');
    else if (strchr("eEfFgGaA", letter) && (is_bare || is_single_l))
        conversion->type = TRACE_DOUBLE;
    else if (is_bare && letter == 's')
        conversion->type = TRACE_STRING;
    else if (is_bare && letter == 'p')
        conversion->type = TRACE_POINTER;
    else if (is_bare && strchr("c%m", letter))
        conversion->type = TRACE_U8;
    else
        return true;
    conversion->letter = letter;
    return true;
}

bool format_uses_errno(const char *format)
{
    for (struct conversion each; format_next(format, &each); format = each.end)
        if (each.letter == 'm')
            return true;
    return false;
}

int format_arguments(const char *format, struct format_argument *arguments, int most)
{
    int count = 0;

    for (struct conversion each; format_next(format, &each); format = each.end) {
        int stars = (each.width == FORMAT_ARGUMENT) + (each.precision == FORMAT_ARGUMENT);

        if (!each.letter || count + stars + conversion_has_value(&each) > most)
            return -1;
        while (stars--)
            arguments[count++] = (struct format_argument){TRACE_S32, FORMAT_ABSENT};
        if (conversion_has_value(&each))
            arguments[count++] = (struct format_argument){each.type, each.precision};
    }
    return count;
}
