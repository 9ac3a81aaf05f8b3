#include "scan/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/printable.h"
#include "base/terminal.h"

enum {
    FIRST_DELAY_MS = 500,
    INTERVAL_MS = 100,
    USUAL_COLUMNS = 80,
};

#define ERASE_LINE "\r\033[K"

static void show(const struct progress *progress, const char *activity)
{
    AUTO_BUF line = {0};
    struct winsize window = {0};

    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    buf_printf(&line, "%zu files read; now ", progress->files);
    buf_put_printable(&line, activity);

    /* A line that wrapped could not be erased. */
    size_t length = (window.ws_col ? window.ws_col : USUAL_COLUMNS) - 1;
    while (length < line.length && (line.data[length] & 0xc0) == 0x80)
        length--;
    buf_truncate(&line, length);
    fprintf(stderr, ERASE_LINE "%s", buf_text(&line));
}

void progress_update(struct progress *progress, const char *activity)
{
    struct timespec clock;

    clock_gettime(CLOCK_MONOTONIC_COARSE, &clock);

    int64_t now = (int64_t)clock.tv_sec * 1000 + clock.tv_nsec / 1000000;
    if (!progress->due)
        progress->due = now + FIRST_DELAY_MS;
    if (now < progress->due)
        return;

    progress->shown = terminal_is_smart(stderr);
    progress->due = progress->shown ? now + INTERVAL_MS : INT64_MAX;
    if (progress->shown)
        show(progress, activity);
}

void progress_hide(struct progress *progress)
{
    if (progress->shown)
        fputs(ERASE_LINE, stderr);
    progress->shown = false;
}
