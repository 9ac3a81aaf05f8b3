#include "record/kernel/code-map.h"

#include <fnmatch.h>

#include "base/order.h"
#include "base/text.h"
#include "record/patch/jump.h"
#include "record/process/proc.h"

enum {
    LOOK_INTERVAL = 20 * 1000 * 1000,
    MAX_FRAMES = 256,
};

static const char *intern(struct code_index *code, const char *path)
{
    size_t length = strlen(path);
    char *known = map_get(&code->paths, path, length);

    if (!known) {
        known = arena_strdup(&code->files.arena, path);
        *map_slot(&code->paths, known, length) = known;
    }
    return known;
}

/* The index of the first range that ends above the address. */
static size_t search(const struct code_map *map, uint64_t address)
{
    return BISECT(i, 0, map->ranges.count, map->ranges.items[i].end > address);
}

/* Puts the range in place of those from `first` to before `last`. */
static void splice(struct code_map *map, size_t first, size_t last, struct code_range range)
{
    size_t after = map->ranges.count - last;

    VEC_PUSH(&map->ranges, range);
    memmove(&map->ranges.items[first + 1], &map->ranges.items[last], after * sizeof range);
    map->ranges.items[first] = range;
    map->ranges.count = first + 1 + after;
}

/* Makes the address a boundary. Returns the index of the first range above it. */
static size_t split(struct code_map *map, uint64_t address)
{
    size_t at = search(map, address);

    if (at == map->ranges.count || map->ranges.items[at].start >= address)
        return at;

    struct code_range upper = map->ranges.items[at];
    upper.offset += address - upper.start;
    upper.start = map->ranges.items[at].end = address;
    splice(map, at + 1, at + 1, upper);
    return at + 1;
}

void code_map_add(struct code_index *code, struct code_map *map, struct code_range range)
{
    size_t first = split(map, range.start);

    range.path = intern(code, range.path);
    range.agent_start = range.end;
    if (text_starts_with(range.path, "/SYSV") && range.inode == (uint64_t)code->agent_segment)
        range.agent_start = range.start;
    if (!strcmp(range.path, "[vdso]") && code->agent_segment >= 0)
        range.agent_start = range.end - JUMP_BOOT_ROOM;
    if (!range.inode)
        range.offset = 0;
    splice(map, first, split(map, range.end), range);
}

void code_map_copy(struct code_map *to, const struct code_map *from)
{
    code_map_clear(to);
    VEC_EACH (range, &from->ranges)
        VEC_PUSH(&to->ranges, *range);
}

void code_map_clear(struct code_map *map)
{
    VEC_FREE(&map->ranges);
    map->next_look = 0;
}

static struct code_range *range_at(const struct code_map *map, uint64_t address)
{
    size_t at = search(map, address);

    return at < map->ranges.count && map->ranges.items[at].start <= address ? &map->ranges.items[at]
                                                                            : NULL;
}

/* perf tells nothing of what was mapped before the start, or of a set-user-ID program. */
static struct code_range *find(struct code_index *code, struct code_map *map, uint64_t address)
{
    struct code_range *range = range_at(map, address);

    if (range || code->now < map->next_look)
        return range;

    AUTO_MAPS maps = {0};
    map->next_look = code->now + LOOK_INTERVAL;
    if (!maps_read(&maps, map->pid))
        return NULL;
    VEC_EACH (each, &maps.list)
        if (each->is_code && !range_at(map, each->start))
            code_map_add(code, map,
                         (struct code_range){each->start, each->end, each->offset, each->inode,
                                             .path = each->path});
    return range_at(map, address);
}

bool code_map_is_agent(struct code_index *code, struct code_map *map, uint64_t address)
{
    const struct code_range *range = code->agent_segment >= 0 ? find(code, map, address) : NULL;

    return range && address >= range->agent_start;
}

static bool is_in_range(const struct caller_options *options, const struct code_range *range,
                        uint64_t address)
{
    if (options->file)
        return range &&
               !fnmatch(options->file,
                        strchr(options->file, '/') ? range->path : basename(range->path), 0);
    return !options->end || (address >= options->start && address < options->end);
}

static struct code_file *file_of(struct code_index *code, const struct code_map *map,
                                 struct code_range *range)
{
    if (!range->file)
        range->file = code_files_find(&code->files, map->pid, range->path, range->inode);
    return range->file;
}

/* Code that a program has generated has no file, and so no name. */
static const struct code_place *place_in(struct code_index *code, const struct code_map *map,
                                         struct code_range *range, uint64_t address)
{
    if (!range || !(range->inode || *range->path == '['))
        return NULL;
    return code_file_place(&code->files, file_of(code, map, range),
                           address - range->start + range->offset);
}

/* Only code is in the map, but a file's constants lie just before or after its code. */
const char *code_map_constant(struct code_index *code, struct code_map *map, uint64_t address)
{
    size_t above = search(map, address);

    for (size_t i = above ? above - 1 : 0; i <= above && i < map->ranges.count; i++) {
        struct code_range *range = &map->ranges.items[i];

        if (!range->inode)
            continue;

        struct code_file *file = file_of(code, map, range);
        uint64_t linked = address - range->start + code_file_address(file, range->offset);
        const char *text = code_file_constant(&code->files, file, linked);
        if (text)
            return text;
    }
    return NULL;
}

struct caller code_map_caller(struct code_index *code, struct code_map *map, uint64_t address,
                              const struct record_stack *stack, size_t size)
{
    struct frame frame = {.address = address};
    unsigned depth = 0;

    if (size >= sizeof *stack)
        frame =
            (struct frame){frame.address, stack->stack_pointer, stack->frame_pointer, stack->link};
    for (int i = 0; i < MAX_FRAMES; i++) {
        struct code_range *range = find(code, map, frame.address - 1);
        const struct code_place *place = place_in(code, map, range, frame.address);

        if (is_in_range(&code->caller, range, frame.address) && depth++ == code->caller.depth)
            return (struct caller){frame.address, place ? place->name : NULL};
        if (!place || size < sizeof *stack ||
            !frame_step(&frame, &place->rule, stack, size - sizeof *stack))
            break;
    }
    return (struct caller){0};
}

void code_free(struct code_index *code)
{
    map_free(&code->paths);
    code_files_free(&code->files);
}
