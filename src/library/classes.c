#include "library/classes.h"

#include "library/collection.h"
#include "library/pages.h"
#include "library/point.h"

enum {
    BUCKET_COUNT = 1024,
    CHUNK_SIZE = 4 * MAX_CLASS_TEXT,
    MAX_NAMES_SIZE = 1024,
};

_Static_assert((int)SDTKIT_S8 == TRACE_S8 && (int)SDTKIT_POINTER == TRACE_POINTER &&
                   (int)SDTKIT_DOUBLE == TRACE_DOUBLE && (int)SDTKIT_STRING == TRACE_STRING &&
                   (int)SDTKIT_MAX_FIELDS == CAPTURE_MAX_ARGUMENTS,
               "the public types are those of the trace");

/* If there is a format, the fields come from it, and `types` and `field_names` are empty. */
struct key {
    const char *name, *types, *field_names, *format;
};

struct chunk {
    size_t used;
    _Alignas(8) char bytes[CHUNK_SIZE];
};

static struct sdtkit_class *buckets[BUCKET_COUNT];

/* malloc() is not safe in a signal handler. */
static void *allocate(size_t size)
{
    static struct chunk *current;
    struct chunk *chunk = __atomic_load_n(&current, __ATOMIC_ACQUIRE);

    size = (size + 7) & ~(size_t)7;
    if (chunk) {
        sanitizer_acquire(chunk);

        size_t start = __atomic_fetch_add(&chunk->used, size, __ATOMIC_RELAXED);

        if (start <= CHUNK_SIZE - size)
            return chunk->bytes + start;
    }
    if (!(chunk = pages_map(sizeof *chunk)))
        return NULL;
    chunk->used = size;
    sanitizer_release(chunk);
    __atomic_store_n(&current, chunk, __ATOMIC_RELEASE);
    return chunk->bytes;
}

static uint32_t hash(uint32_t sum, const char *text)
{
    for (; *text; text++)
        sum = sum * 33 + (unsigned char)*text;
    return sum;
}

static bool has_key(const struct sdtkit_class *class, const struct key *key)
{
    sanitizer_acquire(class);
    if (!class->format != !key->format || strcmp(class->text, key->name) != 0)
        return false;
    if (key->format)
        return !strcmp(class->format, key->format);

    const char *types = next_string(class->text);
    return !strcmp(types, key->types) && !strcmp(next_string(types), key->field_names);
}

static int read_fields(const struct key *key, struct format_argument *fields)
{
    int count = 0;

    if (key->format)
        return format_arguments(key->format, fields, SDTKIT_MAX_FIELDS);
    for (; key->types[count]; count++)
        fields[count] =
            (struct format_argument){key->types[count] - FIRST_TYPE_LETTER, FORMAT_ABSENT};
    return count;
}

/* Names the last field "errno". The others get empty names, which the collector numbers. */
static const char *errno_field_names(int argument_count)
{
    static const char names[] = ",,,,,,,,,,,," FORMAT_ERRNO_FIELD;

    _Static_assert(sizeof names - sizeof FORMAT_ERRNO_FIELD == SDTKIT_MAX_FIELDS,
                   "a comma for each field");
    return names + SDTKIT_MAX_FIELDS - argument_count;
}

static struct sdtkit_class *make_class(const struct key *key)
{
    struct format_argument fields[SDTKIT_MAX_FIELDS];
    int count = read_fields(key, fields);

    if (count < 0 || !*key->name)
        return NULL;

    bool has_errno = key->format && count < SDTKIT_MAX_FIELDS && format_uses_errno(key->format);
    const char *names = has_errno ? errno_field_names(count) : key->field_names;
    /* Each of the four strings ends with a NUL, and a format has a '+' before it. */
    size_t size = strlen(key->name) + count + has_errno + strlen(names) + 4;

    if (key->format)
        size += 1 + strlen(key->format);
    if (size > MAX_CLASS_TEXT)
        return NULL;

    struct sdtkit_class *class = allocate(sizeof *class + size);
    if (!class)
        return NULL;
    class->count = count;
    class->has_errno = has_errno;
    class->text_size = size;
    class->max_size = CAPTURE_MAX_PLAIN_SIZE;

    char *at = stpcpy(class->text, key->name) + 1;
    for (int i = 0; i < count; i++) {
        class->fields[i] = fields[i];
        class->sizes[i] = trace_type_size(fields[i].type);
        class->max_size += class->sizes[i] ? 0 : CAPTURE_MAX_STRING + 2;
        *at++ = (char)(FIRST_TYPE_LETTER + fields[i].type);
    }
    if (has_errno)
        *at++ = FIRST_TYPE_LETTER + TRACE_S32;
    at = stpcpy(at + 1, names) + 1;
    if (key->format) {
        *at++ = '+';
        class->format = memcpy(at, key->format, strlen(key->format) + 1);
    }
    return class;
}

/* Threads that race may each add the class, which does no harm. */
static const struct sdtkit_class *find_or_add(const struct key *key)
{
    uint32_t sum = hash(hash(0, key->name), key->format ? key->format : key->field_names);
    struct sdtkit_class **bucket = &buckets[sum % BUCKET_COUNT];
    struct sdtkit_class *first = __atomic_load_n(bucket, __ATOMIC_ACQUIRE), *class;

    for (class = first; class; class = class->next)
        if (has_key(class, key))
            return class;
    if (!(class = make_class(key)))
        return NULL;
    sanitizer_release(class);
    class->next = first;
    while (!__atomic_compare_exchange_n(bucket, &class->next, class, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
        continue;
    return class;
}

const struct sdtkit_class *class_with_fields(const char *name, const char *types,
                                             const char *field_names)
{
    return find_or_add(&(struct key){name, types, field_names, NULL});
}

const struct sdtkit_class *class_with_format(const char *name, const char *format)
{
    return find_or_add(&(struct key){name, "", "", format});
}

/* The name must be an identifier that no earlier field has. */
static bool is_valid(const struct sdtkit_field *fields, size_t index)
{
    static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *name = fields[index].name;

    if (!name || *name <= '9' || name[strspn(name, letters)] ||
        (unsigned)fields[index].type > SDTKIT_STRING)
        return false;
    for (size_t i = 0; i < index; i++)
        if (!strcmp(fields[i].name, name))
            return false;
    return true;
}

const struct sdtkit_class *sdtkit_define(const char *name, const struct sdtkit_field *fields,
                                         size_t count)
{
    char types[SDTKIT_MAX_FIELDS + 1] = "", names[MAX_NAMES_SIZE] = "", *end = names;

    if (!name || count > SDTKIT_MAX_FIELDS)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (!is_valid(fields, i) || strlen(fields[i].name) + 2 > sizeof names - (end - names))
            return NULL;
        types[i] = (char)(FIRST_TYPE_LETTER + fields[i].type);
        end = stpcpy(stpcpy(end, fields[i].name), ",");
    }
    return class_with_fields(name, types, names);
}
