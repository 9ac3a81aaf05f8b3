#include "provider/compile.h"

#include <ftw.h>
#include <signal.h>

#include "base/command.h"
#include "base/file.h"

enum {
    MAX_OBJECT_SIZE = 1024 * 1024 * 1024,
};

static bool run_compiler(const struct buf *source, const struct load_options *options,
                         const char *place, const char *path, struct error *error)
{
    /* Link-time optimisation would hide the symbols from ar, and put random names in the object. */
    static const char *const flags[] = {"-w", "-fPIC", "-fno-lto", "-c", "-xc", "-", "-o"};
    AUTO_COMMAND cc = {0};
    AUTO_BUF chatter = {0};

    if (!command_add_variable(&cc, "CC", "gcc", error))
        return false;
    command_add_each(&cc, "-D", &options->defines);
    command_add_each(&cc, "-I", &options->include_dirs);
    if (!command_add_variable(&cc, "CFLAGS", NULL, error))
        return false;
    command_add(&cc, "-I.");
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        command_add(&cc, flags[i]);
    command_add_path(&cc, path);
    return command_run(&cc, place, source, &chatter, MAX_OBJECT_SIZE, error);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

/* The compiler gets a directory of its own: flags such as -MD make it write beside its output. */
bool compile_source(const struct buf *source, const struct load_options *options, const char *place,
                    struct buf *object, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    AUTO_FREE char *directory = xasprintf("%s/sdtkit.XXXXXX", parent && *parent ? parent : "/tmp");
    sigset_t all, before;
    bool ok;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    if (mkdtemp(directory)) {
        AUTO_FREE char *path = xasprintf("%s/probes.o", directory);

        ok = run_compiler(source, options, place, path, error) &&
             file_read(path, MAX_OBJECT_SIZE, object, error);
        nftw(directory, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    } else {
        ok = error_errno(error, directory, "create");
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ok;
}
