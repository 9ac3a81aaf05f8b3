#include "scan/scanner.h"

#include "scan/debug-info.h"

void scanner_deliver(struct scanner *scanner, struct scanned_file *file)
{
    const char *host_path = file->on_host ? file->path : NULL;

    if (file->binaries.count)
        progress_hide(&scanner->progress);
    VEC_EACH (binary, &file->binaries) {
        AUTO_ERROR error = {0};

        if (scanner->reads_debug_info &&
            !debug_info_read(*binary, host_path, file->bytes, file->size, &error))
            scanner_fail(scanner, &file->location, &error);
        if ((*binary)->note_damage && !scanner->thorough) {
            error_set(&error, NULL, "%s", (*binary)->note_damage);
            scanner_fail(scanner, &(*binary)->location, &error);
        }
    }
    scanner->visit(scanner->context, file);
    scanned_file_clear(file);
    scanner->progress.files++;
}

void scanner_fail(struct scanner *scanner, const struct location *location,
                  const struct error *error)
{
    progress_hide(&scanner->progress);
    scanner->fail(scanner->context, location, error);
}

void scanned_file_clear(struct scanned_file *file)
{
    VEC_EACH (binary, &file->binaries)
        binary_free(*binary);
    VEC_FREE(&file->binaries);
    buf_free(&file->script);
}
