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
    .spec_requirement = "make",
    .spec_build = "%make_build",
    .spec_install = "%make_install",
    .first_build = "autoreconf -fi && ./configure --enable-systemtap && make",
};

const struct build_system build_system_meson = {
    .name = "meson",
    .top_file = "meson.build",
    .command = "%meson",
    .command_pattern = RUNS("%meson|%\\{meson\\}"),
    .spec_flags = "-Dsystemtap=%[%{sdt} ? \"enabled\" : \"disabled\"]",
    .spec_requirement = "meson",
    .spec_build = "%meson_build",
    .spec_install = "%meson_install",
    .first_build = "meson setup build -Dsystemtap=enabled && meson test -C build",
};

const struct build_system build_system_cmake = {
    .name = "cmake",
    .top_file = "CMakeLists.txt",
    .command = "%cmake",
    .command_pattern =
        RUNS("%cmake(3|_kf[56]|_qt[56]|_kde4)?|%\\{cmake(3|_kf[56]|_qt[56]|_kde4)?\\}"),
    .spec_flags = "-DENABLE_SYSTEMTAP=%{sdt}",
    .spec_requirement = "cmake",
    .spec_build = "%cmake_build",
    .spec_install = "%cmake_install",
    .first_build = "cmake -B build -DENABLE_SYSTEMTAP=ON && cmake --build build",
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
