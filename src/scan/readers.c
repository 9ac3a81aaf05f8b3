#include "scan/readers.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "scan/threads.h"

enum {
    BATCH_SIZE = 64,
    LOOK_AHEAD = 3,    /* in files; see read_file() */
    MAX_BATCHES = 128, /* enough to keep threads busy while one reads many large archives */
};

struct batch {
    struct disk_file files[BATCH_SIZE];
    size_t count;
    struct arena text;
    bool is_read;
};

/* Opening a file by its whole path costs as much as reading it, so its directory is kept open. */
struct open_directory {
    int fd;
    struct buf path;
};

struct readers {
    bool thorough;
    void (*deliver)(void *context, struct disk_file *disk);
    void *context;
    struct open_directory directory; /* of the caller's thread, which reads files too */
    pthread_t threads[MAX_THREADS];
    size_t thread_count, thread_limit;

    /* A ring buffer. The counts say how many batches have ever reached each stage. */
    struct batch *batches[MAX_BATCHES];
    size_t filled, claimed, delivered;
    bool is_ending;
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_read;
};

/* Makes the path relative to the open directory if it can. Returns the descriptor for openat(). */
static int make_relative(const struct open_directory *directory, const char **path)
{
    if (directory->fd < 0 || strncmp(*path, directory->path.data, directory->path.length) != 0)
        return AT_FDCWD;
    *path += directory->path.length;
    return directory->fd;
}

static void close_directory(struct open_directory *directory)
{
    if (directory->fd >= 0)
        close(directory->fd);
    buf_free(&directory->path);
}

static void open_directory(struct open_directory *directory, const char *path, size_t length)
{
    struct open_directory next = {0};

    buf_append(&next.path, path, length);
    path = buf_text(&next.path);

    int start = make_relative(directory, &path);
    next.fd = openat(start, path, O_PATH | O_CLOEXEC);
    close_directory(directory);
    *directory = next;
}

/* A directory is worth opening only if a later file is in it too. */
static void read_file(struct disk_file *disk, const struct disk_file *later,
                      struct open_directory *directory, bool thorough)
{
    const char *path = disk->file.location.file;
    size_t length = basename(path) - path;
    bool is_open =
        length == directory->path.length && !memcmp(path, buf_text(&directory->path), length);

    if (!is_open && !strncmp(path, later->file.location.file, length))
        open_directory(directory, path, length);

    int start = make_relative(directory, &path);
    disk_file_read(disk, start, path, thorough);
}

/* The caller holds the lock, which is released during the reading. False if no batch waits. */
static bool read_batch(struct readers *readers, struct open_directory *directory)
{
    if (readers->claimed == readers->filled)
        return false;

    struct batch *batch = readers->batches[readers->claimed++ % MAX_BATCHES];
    struct disk_file *last = &batch->files[batch->count - 1];

    pthread_mutex_unlock(&readers->lock);
    for (struct disk_file *disk = batch->files; disk <= last; disk++)
        if (disk->file.kind != FILE_LINK && !disk->error.message)
            read_file(disk, last - disk > LOOK_AHEAD ? disk + LOOK_AHEAD : last, directory,
                      readers->thorough);
    pthread_mutex_lock(&readers->lock);
    batch->is_read = true;
    pthread_cond_signal(&readers->has_read);
    return true;
}

static void *run_reader(void *context)
{
    struct readers *readers = context;
    struct open_directory directory = {.fd = -1};

    /*
     * Threads that share a table of descriptors wait for its lock at each open and close, so this
     * thread takes its own table. It closes what it inherits, which may include a package's pipe.
     */
    syscall(SYS_close_range, STDERR_FILENO + 1, ~0u, CLOSE_RANGE_UNSHARE);
    /* Each open also updates a reference count in the credentials, which threads share. Setting
     * this flag, even to its present value, gives the thread its own copy of them. */
    prctl(PR_SET_KEEPCAPS, (long)prctl(PR_GET_KEEPCAPS));
    pthread_mutex_lock(&readers->lock);
    while (!readers->is_ending)
        if (!read_batch(readers, &directory))
            pthread_cond_wait(&readers->has_work, &readers->lock);
    pthread_mutex_unlock(&readers->lock);
    close_directory(&directory);
    return NULL;
}

/* Returns how many batches are waiting for a thread. */
static size_t submit_batch(struct readers *readers)
{
    pthread_mutex_lock(&readers->lock);

    size_t waiting = ++readers->filled - readers->claimed;
    pthread_mutex_unlock(&readers->lock);
    pthread_cond_signal(&readers->has_work);
    return waiting;
}

static void add_thread(struct readers *readers)
{
    if (readers->thread_count < readers->thread_limit &&
        !pthread_create(&readers->threads[readers->thread_count], NULL, run_reader, readers))
        readers->thread_count++;
}

static void deliver_batch(struct readers *readers)
{
    struct batch **oldest = &readers->batches[readers->delivered++ % MAX_BATCHES], *batch = *oldest;

    pthread_mutex_lock(&readers->lock);
    while (!batch->is_read)
        if (!read_batch(readers, &readers->directory))
            pthread_cond_wait(&readers->has_read, &readers->lock);
    pthread_mutex_unlock(&readers->lock);
    for (size_t i = 0; i < batch->count; i++)
        readers->deliver(readers->context, &batch->files[i]);
    arena_free(&batch->text);
    free(batch);
    *oldest = NULL;
}

struct readers *readers_new(bool thorough, void (*deliver)(void *context, struct disk_file *disk),
                            void *context)
{
    struct readers *readers = xcalloc(1, sizeof *readers);

    *readers = (struct readers){
        thorough,
        deliver,
        context,
        .directory.fd = -1,
        .thread_limit = thread_count() - 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_work = PTHREAD_COND_INITIALIZER,
        .has_read = PTHREAD_COND_INITIALIZER,
    };
    return readers;
}

static struct batch **filling(struct readers *readers)
{
    return &readers->batches[readers->filled % MAX_BATCHES];
}

struct disk_file *readers_add(struct readers *readers, struct arena **text)
{
    if (*filling(readers) && (*filling(readers))->count == BATCH_SIZE) {
        if (submit_batch(readers) > readers->thread_count)
            add_thread(readers);
        if (readers->filled - readers->delivered == MAX_BATCHES)
            deliver_batch(readers);
    }
    if (!*filling(readers))
        *filling(readers) = xcalloc(1, sizeof(struct batch));

    struct batch *batch = *filling(readers);
    *text = &batch->text;
    return &batch->files[batch->count++];
}

void readers_finish(struct readers *readers)
{
    if (*filling(readers))
        submit_batch(readers);
    while (readers->delivered < readers->filled)
        deliver_batch(readers);
    pthread_mutex_lock(&readers->lock);
    readers->is_ending = true;
    pthread_mutex_unlock(&readers->lock);
    pthread_cond_broadcast(&readers->has_work);
    while (readers->thread_count > 0)
        pthread_join(readers->threads[--readers->thread_count], NULL);
    close_directory(&readers->directory);
    free(readers);
}
