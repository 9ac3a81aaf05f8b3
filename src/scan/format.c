#include "scan/format.h"

#include <ar.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

enum format format_sniff(const char *bytes, size_t size)
{
    static const struct {
        const char *magic;
        enum format format;
    } formats[] = {
        {ELFMAG, FORMAT_ELF},          {ARMAG "debian-binary", FORMAT_DEB}, {ARMAG, FORMAT_AR},
        {"!<thin>\n", FORMAT_THIN_AR}, {"\xed\xab\xee\xdb", FORMAT_RPM},
    };

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        size_t length = strlen(formats[i].magic);

        if (size >= length && !memcmp(bytes, formats[i].magic, length))
            return formats[i].format;
    }
    return FORMAT_OTHER;
}

bool is_script_name(const char *path)
{
    return text_ends_with(path, ".stp") || text_ends_with(path, ".stpm");
}

/* CAD models are named *.stp too. */
bool is_script(const char *path, const char *start, size_t size)
{
    static const char model[] = "ISO-10303";

    if (text_ends_with(path, ".bt"))
        return true;
    return is_script_name(path) && !(size >= strlen(model) && !memcmp(start, model, strlen(model)));
}

bool is_for_scanner(const char *path)
{
    char start[4096];
    struct stat status;

    if (stat(path, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode);
    if (text_ends_with(path, ".d"))
        return false;

    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;

    ssize_t size = read(fd, start, sizeof start);
    close(fd);
    return size > 0 && (format_sniff(start, size) != FORMAT_OTHER || memchr(start, '\0', size));
}
