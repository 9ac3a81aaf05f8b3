#include "cli/cli.h"

int cli_fail(const struct error *error)
{
    error_print(error, stderr);
    return EXIT_TROUBLE;
}

int cli_try_help(const char *command)
{
    fprintf(stderr, "  hint: see '%s --help'\n", command);
    return EXIT_TROUBLE;
}

int cli_usage_error(const char *command, const char *format, ...)
{
    AUTO_BUF message = {0};
    AUTO_ERROR error = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&message, format, arguments);
    va_end(arguments);
    error_set(&error, command, "%s", buf_text(&message));
    error_print(&error, stderr);
    return cli_try_help(command);
}
