#include "adopt/changes.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/order.h"
#include "adopt/script.h"
#include "base/file.h"
#include "templates.h"

/* The path with its links resolved, or NULL if it then lies outside the project. */
static const char *real_path(struct arena *arena, const char *path)
{
    if (!path_exists(path)) {
        const char *directory = real_path(arena, path_directory(arena, path));

        return directory ? path_join(arena, directory, path_base(path)) : NULL;
    }

    AUTO_FREE char *top = realpath(".", NULL);
    AUTO_FREE char *real = realpath(*path ? path : ".", NULL);
    if (!top || !real || !text_starts_with(real, top))
        return NULL;

    const char *rest = real + strlen(top);
    return *rest && *rest != '/' ? NULL : arena_strdup(arena, rest + (*rest == '/'));
}

struct document *changes_open(struct changes *changes, const char *path, struct error *error)
{
    /* Neither patch nor git follows links. */
    const char *real = real_path(changes->arena, path);
    path = real ? real : path;

    struct document *document = map_get(&changes->by_path, path, strlen(path));
    if (document)
        return document;
    document = arena_alloc(changes->arena, sizeof *document);
    if (!document_read(document, changes->arena, path, error))
        return NULL;
    document->is_outside = !real;
    *map_slot(&changes->by_path, path, strlen(path)) = document;
    VEC_PUSH(&changes->documents, document);
    return document;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp((*(struct document *const *)left)->path,
                  (*(struct document *const *)right)->path);
}

bool changes_finish(struct changes *changes, struct error *error)
{
    VEC_SORT(&changes->documents, compare_paths);
    VEC_EACH (document, &changes->documents)
        if (document_is_changed(*document) && (*document)->is_outside)
            return error_set(error, (*document)->path,
                             "it needs a change, but a link puts it outside the project");
    return true;
}

bool changes_diff(const struct changes *changes, struct buf *diff, struct error *error)
{
    VEC_EACH (document, &changes->documents) {
        struct words arguments = {0};

        words_push(changes->arena, &arguments, (*document)->path);
        if (document_is_changed(*document) &&
            !script_run(template_diff_sh, &arguments, document_text(*document), diff, error))
            return error_set(error, (*document)->path, "cannot compare it with its new text");
    }
    return true;
}

struct transaction {
    struct words new_directories;
    VEC(struct staged_file) staged;
    VEC(const struct document *) documents; /* one for each staged file */
    size_t committed;
};

static bool make_parents(struct arena *arena, const char *path, struct words *made,
                         struct error *error)
{
    const char *parent = path_directory(arena, path);

    if (path_exists(parent))
        return true;
    if (!make_parents(arena, parent, made, error))
        return false;
    if (mkdir(parent, 0777) != 0)
        return error_errno(error, parent, "create");
    words_push(arena, made, parent);
    return true;
}

static bool stage_and_commit(const struct changes *changes, struct transaction *transaction,
                             struct error *error)
{
    VEC_EACH (document, &changes->documents) {
        if (!document_is_changed(*document))
            continue;

        const char *path = (*document)->path, *text = document_text(*document);
        struct staged_file staged;
        if (!make_parents(changes->arena, path, &transaction->new_directories, error) ||
            !file_stage(&staged, path, text, strlen(text), error))
            return false;
        VEC_PUSH(&transaction->staged, staged);
        VEC_PUSH(&transaction->documents, *document);
    }
    VEC_EACH (staged, &transaction->staged) {
        if (!file_commit(staged, error))
            return false;
        transaction->committed++;
    }
    return true;
}

static void roll_back(struct transaction *transaction, struct error *error)
{
    VEC_EACH (staged, &transaction->staged)
        file_discard(staged);
    for (size_t i = 0; i < transaction->committed; i++) {
        const struct document *document = transaction->documents.items[i];
        AUTO_ERROR ignored = {0};

        if (document->original ? !file_write(document->path, document->original,
                                             strlen(document->original), &ignored)
                               : unlink(document->path) != 0)
            error_hint(error, "the change to %s could not be undone", document->path);
    }
    for (size_t i = transaction->new_directories.count; i-- > 0;)
        rmdir(transaction->new_directories.items[i]);
}

bool changes_commit(const struct changes *changes, struct error *error)
{
    struct transaction transaction = {0};
    sigset_t all, before;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool ok = stage_and_commit(changes, &transaction, error);
    if (!ok)
        roll_back(&transaction, error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    VEC_FREE(&transaction.staged);
    VEC_FREE(&transaction.documents);
    return ok;
}

void changes_free(struct changes *changes)
{
    VEC_EACH (document, &changes->documents)
        document_free(*document);
    VEC_FREE(&changes->documents);
    map_free(&changes->by_path);
}
