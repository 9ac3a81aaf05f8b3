#include "adopt/script.h"

#include "base/command.h"

enum {
    MAX_OUTPUT = 64 << 20,
};

bool script_run(const char *script, const struct words *arguments, const char *input,
                struct buf *output, struct error *error)
{
    const char *const shell[] = {"/bin/sh", "-c", script, "sdtkit init"};
    AUTO_COMMAND command = {0};
    AUTO_BUF bytes = {0};

    for (size_t i = 0; i < COUNT_OF(shell); i++)
        command_add(&command, shell[i]);
    VEC_EACH (argument, arguments)
        command_add(&command, *argument);
    buf_puts(&bytes, input);
    return command_run(&command, NULL, &bytes, output, MAX_OUTPUT, error);
}
