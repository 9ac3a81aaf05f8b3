/* Files that sdtkit installs for its own use. */
#pragma once

/*
 * Looks beside the running program, as in the build tree, and then in pkglibexecdir, wherever the
 * installed tree has been moved. Returns an absolute path, which the caller frees, or NULL.
 */
char *libexec_find(const char *name);
