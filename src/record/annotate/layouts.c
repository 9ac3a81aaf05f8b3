#include "record/annotate/layouts.h"

#include <errno.h>
#include <signal.h>

#include "base/order.h"
#include "record/process/proc.h"

/* A file as one process has loaded it, from its first byte to the end of its zeroed data. */
struct loaded_file {
    uint64_t start, end;
    uint64_t code_start, code_offset; /* of its first executable mapping, or 0 */
    uint64_t inode;
    char *path;
    struct code_file *file; /* NULL until it is needed */
};

struct layout {
    struct code_files *files;
    pid_t pid;
    VEC(struct loaded_file) loaded; /* by address */
    uint32_t address_space;         /* or 0, if it is not known */
    bool is_loader;                 /* its process loaded these files, and is no mere fork */
    bool was_read;
    bool is_fresh;
    bool has_ended;
};

static void clear(struct layout *layout)
{
    VEC_EACH (loaded, &layout->loaded)
        free(loaded->path);
    VEC_FREE(&layout->loaded);
}

static void layout_free(struct layout *layout)
{
    if (layout)
        clear(layout);
    free(layout);
}

/* Gathers the mappings of the file that starts at `mapping`. Returns the one after them. */
static const struct mapping *gather(struct loaded_file *loaded, const struct mapping *mapping,
                                    const struct mapping *end)
{
    *loaded = (struct loaded_file){mapping->start, .inode = mapping->inode};
    for (; mapping < end && mapping->inode == loaded->inode; mapping++) {
        loaded->end = mapping->end;
        if (mapping->is_code && !loaded->code_start) {
            loaded->code_start = mapping->start;
            loaded->code_offset = mapping->offset;
        }
    }
    return mapping;
}

static void layout_read(struct layout *layout, pid_t tid)
{
    AUTO_MAPS maps = {0};

    layout->was_read = layout->is_fresh = true;
    if (!maps_read(&maps, tid) || !maps.list.count)
        return;
    clear(layout);

    const struct mapping *end = maps.list.items + maps.list.count;
    for (const struct mapping *first = maps.list.items, *next; first < end; first = next) {
        struct loaded_file loaded;

        next = gather(&loaded, first, end);
        if (!loaded.inode || !loaded.code_start)
            continue;

        bool has_zeroed_data = next < end && !next->inode && next->start == loaded.end;
        if (has_zeroed_data)
            loaded.end = next->end;
        loaded.path = xstrdup(first->path);
        VEC_PUSH(&layout->loaded, loaded);
    }
}

void layout_refresh(struct layout *layout, pid_t tid)
{
    if (!layout->is_fresh)
        layout_read(layout, tid);
}

static struct layout *find_or_add(struct layouts *layouts, pid_t pid)
{
    size_t at = BISECT(i, 0, layouts->all.count, layouts->all.items[i]->pid >= pid);

    if (at < layouts->all.count && layouts->all.items[at]->pid == pid)
        return layouts->all.items[at];

    struct layout *layout = xcalloc(1, sizeof *layout);
    *layout = (struct layout){&layouts->files, .pid = pid};
    layouts->files.demangles = true;
    VEC_INSERT(&layouts->all, at, layout);
    return layout;
}

struct layout *layouts_find(struct layouts *layouts, pid_t pid, pid_t tid)
{
    struct layout *layout = find_or_add(layouts, pid);

    if (!layout->was_read)
        layout_read(layout, tid);
    return layout;
}

void layouts_reload(struct layouts *layouts, pid_t pid, pid_t tid, uint32_t address_space)
{
    struct layout *layout = find_or_add(layouts, pid);

    layout_read(layout, tid);
    layout->address_space = address_space;
    layout->is_loader = true;
}

static const struct layout *find_sharer(const struct layouts *layouts, uint32_t address_space)
{
    VEC_EACH (layout, &layouts->all)
        if ((*layout)->address_space == address_space)
            return *layout;
    for (size_t i = 0; i < KEPT_LAYOUTS; i++)
        if (layouts->ended[i] && layouts->ended[i]->address_space == address_space)
            return layouts->ended[i];
    return NULL;
}

void layouts_inherit(struct layouts *layouts, pid_t pid, uint32_t address_space)
{
    struct layout *layout = find_or_add(layouts, pid);

    if (layout->was_read || !address_space)
        return;

    const struct layout *sharer = find_sharer(layouts, address_space);
    if (!sharer)
        return;
    VEC_EACH (loaded, &sharer->loaded) {
        struct loaded_file copy = *loaded;

        copy.path = xstrdup(loaded->path);
        VEC_PUSH(&layout->loaded, copy);
    }
    layout->address_space = address_space;
    layout->was_read = true;
}

static void retire(struct layouts *layouts, struct layout *layout)
{
    if (!layout->is_loader) {
        layout_free(layout);
        return;
    }

    struct layout **slot = &layouts->ended[layouts->ended_count++ % KEPT_LAYOUTS];
    layout_free(*slot);
    *slot = layout;
}

void layouts_tidy(struct layouts *layouts)
{
    size_t kept = 0;

    VEC_EACH (each, &layouts->all) {
        struct layout *layout = *each;

        if (layout->has_ended) {
            retire(layouts, layout);
            continue;
        }
        layout->has_ended = kill(layout->pid, 0) != 0 && errno == ESRCH;
        layout->is_fresh = false;
        layouts->all.items[kept++] = layout;
    }
    layouts->all.count = kept;
}

void layouts_free(struct layouts *layouts)
{
    VEC_EACH (layout, &layouts->all)
        layout_free(*layout);
    for (size_t i = 0; i < KEPT_LAYOUTS; i++)
        layout_free(layouts->ended[i]);
    VEC_FREE(&layouts->all);
    code_files_free(&layouts->files);
}

static const struct loaded_file *open_file_at(struct layout *layout, uint64_t address)
{
    struct loaded_file *all = layout->loaded.items;
    size_t at = BISECT(i, 0, layout->loaded.count, all[i].end > address);

    if (at == layout->loaded.count || all[at].start > address)
        return NULL;
    if (!all[at].file)
        all[at].file = code_files_find(layout->files, layout->pid, all[at].path, all[at].inode);
    return &all[at];
}

const char *layout_symbol(struct layout *layout, uint64_t address, uint64_t *offset)
{
    const struct loaded_file *loaded = open_file_at(layout, address);

    if (!loaded)
        return NULL;

    uint64_t linked = code_file_address(loaded->file, loaded->code_offset);
    return code_file_symbol(layout->files, loaded->file, address - loaded->code_start + linked,
                            offset);
}

const struct code_place *layout_place(struct layout *layout, uint64_t address)
{
    const struct loaded_file *loaded = open_file_at(layout, address - 1);

    if (!loaded)
        return NULL;
    return code_file_place(layout->files, loaded->file,
                           address - loaded->code_start + loaded->code_offset);
}
