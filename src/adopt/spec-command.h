/* Finds the commands of a spec file that configure the build, and gives them options. */
#pragma once

#include "adopt/build-systems.h"
#include "adopt/document.h"

/* The build system that the spec configures: `preferred` if there are several, NULL if none. */
const struct build_system *spec_command_system(const struct document *spec,
                                               const struct build_system *preferred);
/* A build system that the spec configures besides `known`, as under a condition; or NULL. */
const struct build_system *spec_command_other_system(const struct document *spec,
                                                     const struct build_system *known);
/* Gives the flags to each of that system's commands. Returns false if the spec has none. */
bool spec_command_add_flags(struct document *spec, const struct build_system *system,
                            const char *flags);
/* The value of rpm 4.20's BuildSystem tag, or NULL. */
const char *spec_declared_system(const struct document *spec);
