#include "provider/inputs.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "provider/cksum.h"

#define PLAIN_IN_PATH "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+-,.@/"

/* A FILE that has a FILE.in is not: configure writes it, so it differs between builds. */
static bool is_distributed(const char *path)
{
    AUTO_FREE char *template = xasprintf("%s.in", path);

    return *path != '/' && !text_starts_with(path, "../") && access(template, F_OK) != 0;
}

static void add(struct model *model, const char *path)
{
    while (text_starts_with(path, "./"))
        path += 2;
    VEC_EACH (known, &model->included)
        if (text_equal(*known, path))
            return;
    if (is_distributed(path))
        VEC_PUSH(&model->included, path);
}

/* cpp marks the start of an included file with the line: # 1 "PATH" 1 */
void inputs_find(struct model *model, const char *cpp_output)
{
    static const char marker[] = "\n# 1 \"";

    for (const char *at = cpp_output; (at = strstr(at, marker));) {
        at += strlen(marker);

        size_t length = strspn(at, PLAIN_IN_PATH);
        if (length && text_starts_with(at + length, "\" 1\n"))
            add(model, arena_strndup(&model->arena, at, length));
    }
}

void inputs_put(struct buf *out, const struct model *model, const char *flags)
{
    AUTO_BUF contents = {0};
    AUTO_BUF names = {0};
    AUTO_ERROR unreadable = {0};
    size_t size;

    if (!flags || !*flags)
        return;
    buf_printf(&contents, "%s\n", flags);
    VEC_EACH (path, &model->included)
        if (file_read(*path, MAX_PROVIDER_FILE_SIZE, &contents, &unreadable))
            buf_printf(&names, "%s ", *path);

    uint32_t crc = cksum_without_returns(contents.data, contents.length, &size);
    buf_printf(out, "/* sdtkit-inputs: %" PRIu32 " %zu: %s*/\n", crc, size, buf_text(&names));
}
