#include "adopt/build-systems.h"

#include <string.h>

#include "adopt/text.h"

/* All of a line up to the end of one of these words. */
#define RUNS(words) "^(([^#]*[ \t;&|(])?(" words "))([ \t;)\\]|$)"

const struct build_system build_system_autotools = {
    .name = "autotools",
    .top_file = "configure.ac",
    .command = "configure",
    .command_pattern = RUNS("%configure|%\\{_?configure\\}|%_configure|[^ \t#]*/configure\"?"),
    .spec_flags = "--enable-systemtap=%{sdt}",
};

const struct build_system build_system_meson = {
    .name = "meson",
    .top_file = "meson.build",
    .command = "%meson",
    .command_pattern = RUNS("%meson|%\\{meson\\}"),
    .spec_flags = "-Dsystemtap=%[%{sdt} ? \"enabled\" : \"disabled\"]",
};

const struct build_system build_system_cmake = {
    .name = "cmake",
    .top_file = "CMakeLists.txt",
    .command = "%cmake",
    .command_pattern = RUNS("%cmake(3|_kf[56])?|%\\{cmake(3|_kf[56])?\\}"),
    .spec_flags = "-DENABLE_SYSTEMTAP=%{sdt}",
};

const struct build_system *const build_systems[] = {&build_system_autotools, &build_system_meson,
                                                    &build_system_cmake, NULL};

const struct build_system *build_system_named(const char *name)
{
    for (const struct build_system *const *system = build_systems; *system; system++)
        if (!strcmp((*system)->name, name))
            return *system;
    return NULL;
}

bool build_system_is_here(const struct build_system *system)
{
    return path_exists(system->top_file) ||
           (system == &build_system_autotools && path_exists("configure.in"));
}
