#include "cli/cli.h"

#include <string.h>

#include "base/diagnostic.h"
#include "base/terminal.h"

int cli_fail(const struct error *error)
{
    error_print(error, stderr);
    return EXIT_TROUBLE;
}

int cli_try_help(const char *command)
{
    AUTO_FREE char *hint = xasprintf("see '%s --help'", command);
    AUTO_BUF text = {0};

    diagnostic_put_hint(&text, terminal_has_colour(stderr), hint);
    fputs(text.data, stderr);
    return EXIT_TROUBLE;
}

int cli_usage_error(const char *command, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    AUTO_FREE char *message = xvasprintf(format, arguments);
    va_end(arguments);
    diagnostic_print(stderr, command, SEVERITY_ERROR, message, NULL);
    return cli_try_help(command);
}

int cli_help(const char *usage)
{
    fputs(usage, stdout);
    return EXIT_FINE;
}

int cli_choose(const char *command, const char *option, const char *value,
               const char *const *choices)
{
    AUTO_BUF list = {0};

    for (int i = 0; choices[i]; i++) {
        if (!strcmp(value, choices[i]))
            return i;
        if (i > 0)
            buf_puts(&list, choices[i + 1] ? ", " : " or ");
        buf_puts(&list, choices[i]);
    }
    cli_usage_error(command, "%s takes %s, not '%s'", option, buf_text(&list), value);
    return -1;
}
