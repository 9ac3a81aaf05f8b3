/* libFuzzer's entry. FUZZ_TARGET picks the parser; FUZZ_ROOT names an install to check against. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/printable.h"
#include "findings/report.h"
#include "scan/contents.h"
#include "verify/diff.h"
#include "verify/verify.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void fuzz_operands(const char *text)
{
    for (enum arch_family family = FAMILY_UNKNOWN; family <= FAMILY_MIPS; family++) {
        struct arena arena = {0};
        struct operand *operands;
        size_t count = operands_parse(text, family, &arena, &operands);

        for (size_t i = 0; i < count; i++)
            if (!*operands[i].text || !strstr(text, operands[i].text))
                abort();
        arena_free(&arena);
    }
}

/* On the heap, unlike in a mapped file, the sanitizer sees a read past the end. */
static void read_from_heap(const uint8_t *data, size_t size)
{
    AUTO_FREE char *copy = memcpy(xcalloc(size, 1), data, size);
    AUTO_ERROR error = {0};
    struct scanned_file file = {.location.file = "input", .inner_path = "input"};
    enum format format = format_sniff(copy, size);

    if (format == FORMAT_ELF || format == FORMAT_AR)
        contents_read_code(&file, copy, size, (struct binary_options){.thorough = true}, &error);
    scanned_file_clear(&file);
}

static void check_file(const char *target, const char *path)
{
    struct findings findings = {.command = "fuzz"};
    struct verify_options options = {0};

    if (!strcmp(target, "baseline")) {
        diff(path, getenv("FUZZ_ROOT"), NULL, &options.allow_missing, &findings);
    } else if (!strcmp(target, "tapset")) {
        VEC_PUSH(&options.roots, getenv("FUZZ_ROOT"));
        VEC_PUSH(&options.tapsets, path);
        verify(&options, &findings);
    } else if (!strcmp(target, "script")) {
        VEC_PUSH(&options.roots, getenv("FUZZ_ROOT"));
        VEC_PUSH(&options.scripts, path);
        verify(&options, &findings);
    } else {
        VEC_PUSH(&options.paths, path);
        verify(&options, &findings);
    }
    for (enum report_format format = REPORT_TEXT; format <= REPORT_SARIF; format++) {
        AUTO_BUF report = {0};

        report_put(&report, &findings, format);
        for (const char *next = buf_text(&report); *next;
             next += *next == '\n' ? 1 : printable_length(next))
            if (*next != '\n' && !printable_length(next))
                abort();
    }
    verify_options_free(&options);
    findings_free(&findings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *target = getenv("FUZZ_TARGET");

    if (!strcmp(target, "operands")) {
        AUTO_FREE char *text = xstrndup((const char *)data, strnlen((const char *)data, size));

        fuzz_operands(text);
        return 0;
    }

    int fd = memfd_create("input", 0);
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
    if (write(fd, data, size) != (ssize_t)size)
        abort();
    read_from_heap(data, size);
    check_file(target, path);
    close(fd);
    return 0;
}
