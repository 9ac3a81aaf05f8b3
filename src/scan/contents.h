/* Knowing a file by its first bytes, and reading the kinds that can hold probes. */
#pragma once

#include "scan/scan.h"

enum {
    SNIFF_SIZE = 24,
    MAX_SCRIPT_SIZE = 16 << 20,
};

enum format {
    FORMAT_OTHER,
    FORMAT_ELF,
    FORMAT_AR,
    FORMAT_THIN_AR,
    FORMAT_DEB,
    FORMAT_RPM,
};

enum format format_sniff(const char *bytes, size_t size);
bool is_script_name(const char *path);
bool is_script(const char *path, const char *start, size_t size);
/* Fails past MAX_PROBE_ENTRIES. */
bool contents_check_entries(size_t count, struct error *error);

struct binary_options contents_options(struct scanned_file *file, bool thorough);
/* Sets the kind and the binaries of an ELF file or a static archive. The error has no place. */
bool contents_read_code(struct scanned_file *file, char *bytes, size_t size,
                        struct binary_options options, struct error *error);

/* Calls `visit` for each member of an ar archive until it returns false, as this then does. */
bool ar_each_member(char *bytes, size_t size,
                    bool (*visit)(void *context, const char *name, size_t offset, size_t size,
                                  struct error *error),
                    void *context, struct error *error);

/* These pass to the scanner's visitors. Delivering a file frees what the visitor leaves. */
void scanner_deliver(struct scanner *scanner, struct scanned_file *file);
void scanner_fail(struct scanner *scanner, const struct location *location,
                  const struct error *error);
void scanned_file_clear(struct scanned_file *file);
