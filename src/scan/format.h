/* Tells a file's format from its first bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    SNIFF_SIZE = 24, /* how many bytes that takes */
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
/* Whether it is named as a script in SystemTap's language: *.stp or *.stpm. */
bool is_script_name(const char *path);
/* Whether it is such a script, or one for bpftrace. */
bool is_script(const char *path, const char *start, size_t size);

/* Where a provider file may stand too: whether this is a directory, or a file that is not text. */
bool is_for_scanner(const char *path);
