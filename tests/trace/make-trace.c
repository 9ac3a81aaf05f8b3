/*
 * usage: make-trace [--replace] TRACE <SCRIPT
 *
 * Writes a trace whose content is known, through the recorder's own writer. Recording starts at
 * 2023-11-14T22:13:20Z, which is tick $START_TICKS or 0, and a tick is a nanosecond. A script has
 * these lines, in whose words %XX is a byte:
 *
 *   class NAME [shared] [format=TEXT] TYPE:FIELD...   "shared": its events name their thread
 *                                                     @key or @label may follow a field
 *   thread PID TID NAME [CPU]                         whose buffer the next lines use
 *   TICKS NAME VALUE...                               an event of the latest class of that name;
 *                                                     a string is =whole, ~cut or ?
 *   kernel GROUPS SCOPE SOURCE                        sets these properties, and declares the
 *                                                     kernel's classes (a call's at its first use)
 *   cpu N                                             whose buffer the next lines use
 *   lost TICKS COUNT
 *   flush                                             writes the buffer
 *   frequency N
 *   property NAME VALUE
 *   end TICKS
 *   load THREADS EVENTS                               many events, in nested spans
 *   load-kernel THREADS EVENTS                        after "kernel": many events, on two CPUs
 *   load-requests THREADS EVENTS LABELS               many events, with keys and labels
 *   abandon                                           exits as a killed recorder would
 */
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/text.h"
#include "trace/kernel.h"
#include "trace/metadata.h"
#include "trace/writer.h"

struct buffer {
    struct trace_origin origin;
    struct buf bytes;
    uint64_t last_put;
    uint64_t last_written;
};

static struct trace_writer *writer;
static struct error failure;
static struct trace_schema declared; /* a class's id is the writer's */
static VEC(struct buffer *) buffers;
static struct buffer *current;
static uint64_t end_ticks;

static void check(bool ok)
{
    if (ok)
        return;
    error_print(&failure, stderr);
    if (writer)
        trace_writer_finish(writer, end_ticks, &failure);
    _exit(2);
}

static char *next_word(void)
{
    char *word = strtok(NULL, " \n"), *out = word;

    for (const char *at = word; at && *at;) {
        char byte = *at++;

        if (byte == '%') {
            byte = (char)strtol((char[]){at[0], at[1], 0}, NULL, 16);
            at += 2;
        }
        *out++ = byte;
    }
    if (out)
        *out = '\0';
    return word;
}

static char *need_word(void)
{
    char *word = next_word();

    if (!word)
        errx(3, "a line of the script is too short");
    return word;
}

static uint64_t need_number(void)
{
    return strtoull(need_word(), NULL, 0);
}

static uint32_t declare(const struct trace_class *class)
{
    uint32_t id;

    check(trace_writer_add_class(writer, class, &id, &failure));
    trace_schema_add(&declared, class)->id = id;
    return id;
}

static void read_class(void)
{
    struct trace_field fields[TRACE_MAX_FIELDS];
    struct trace_class class = {.name = need_word(), .fields = fields};

    for (char *word; (word = next_word());) {
        if (!strcmp(word, "shared")) {
            class.names_thread = true;
        } else if (text_starts_with(word, "format=")) {
            class.format = word + strlen("format=");
        } else if (!strcmp(word, "@aborts")) {
            class.aborts = true;
        } else if (!strcmp(word, "@key")) {
            class.key_field = class.field_count;
        } else if (!strcmp(word, "@label")) {
            class.label_field = class.field_count;
        } else {
            const char *type_name = strsep(&word, ":");
            enum trace_type type = 0;

            while (strcmp(type_name, metadata_type_names[type]) != 0)
                type++;
            fields[class.field_count++] = (struct trace_field){word, type};
        }
    }
    declare(&class);
}

static void use_buffer(struct trace_origin origin)
{
    VEC_EACH (buffer, &buffers) {
        if (!memcmp(&(*buffer)->origin, &origin, sizeof origin)) {
            current = *buffer;
            return;
        }
    }
    current = xcalloc(1, sizeof *current);
    current->origin = origin;
    VEC_PUSH(&buffers, current);
}

static void read_thread(void)
{
    struct trace_origin origin = {.pid = need_number()};

    origin.tid = need_number();
    snprintf(origin.name, sizeof origin.name, "%s", need_word());

    const char *cpu = next_word();
    origin.cpu = cpu ? atoi(cpu) : TRACE_NO_CPU;
    use_buffer(origin);
}

static void use_cpu(int32_t cpu)
{
    use_buffer((struct trace_origin){.cpu = cpu});
}

static void read_kernel(void)
{
    trace_writer_set_property(writer, "kernel_groups", need_word());
    trace_writer_set_property(writer, "kernel_scope", need_word());
    trace_writer_set_property(writer, "kernel_source", need_word());
    trace_writer_set_property(writer, "kernel_release", "6.1.0");
    trace_writer_set_property(writer, "cpus", "2");
    for (enum kernel_event kind = KERNEL_SNAPSHOT; kind < KERNEL_EVENT_COUNT; kind++)
        if (kernel_classes[kind].name && !text_ends_with(kernel_classes[kind].name, "_"))
            declare(&kernel_classes[kind]);
}

static const struct trace_class *find_class(const char *name)
{
    for (size_t i = declared.classes.count; i-- > 0;)
        if (!strcmp(declared.classes.items[i]->name, name))
            return declared.classes.items[i];
    for (enum kernel_event kind = KERNEL_SYSCALL_ENTRY; kind <= KERNEL_SYSCALL_EXIT; kind++) {
        struct trace_class class = kernel_classes[kind];

        if (text_starts_with(name, class.name)) {
            class.name = name;
            declare(&class);
            return find_class(name);
        }
    }
    errx(3, "no class is named %s", name);
}

static void flush(struct buffer *buffer)
{
    check(trace_write_events(writer, &buffer->origin, &buffer->last_written,
                             buf_text(&buffer->bytes), buffer->bytes.length,
                             &failure) == TRACE_WRITTEN);
    buf_truncate(&buffer->bytes, 0);
}

static void put_header(uint32_t id, uint64_t ticks)
{
    uint8_t *at = (uint8_t *)buf_reserve(&current->bytes, TRACE_MAX_HEADER_SIZE);

    buf_commit(&current->bytes, trace_put_header(at, id, ticks, current->last_put) - at);
    current->last_put = ticks;
    end_ticks = ticks > end_ticks ? ticks : end_ticks;
}

static void put_integer(uint64_t value, size_t size)
{
    trace_put_integer((uint8_t *)buf_reserve(&current->bytes, sizeof value), value, size);
    buf_commit(&current->bytes, size);
}

static void put_value(enum trace_type type, const char *word)
{
    union {
        double real;
        uint64_t bits;
    } value = {strtod(word, NULL)};

    if (type != TRACE_STRING) {
        put_integer(type == TRACE_DOUBLE ? value.bits : strtoull(word, NULL, 0),
                    trace_type_size(type));
        return;
    }

    size_t length = strlen(word + 1);
    uint8_t *at = (uint8_t *)buf_reserve(&current->bytes, length + 2);
    memcpy(at + 1, word + 1, length);
    buf_commit(&current->bytes, trace_finish_string(at, length, *word == '=') - at);
}

static void read_event(uint64_t ticks)
{
    const struct trace_class *class = find_class(need_word());

    put_header(class->id, ticks);
    for (int id = 0; class->names_thread && id < 2; id++)
        put_integer(need_number(), 4);
    for (size_t field = 0; field < class->field_count; field++)
        put_value(class->fields[field].type, need_word());
}

static void read_loss(void)
{
    uint64_t ticks = need_number();

    flush(current);
    check(trace_write_loss(writer, &current->origin, ticks, need_number(), &failure));
}

/* Each thread repeats these five events, whose first field counts its events from 0. */
static void read_load(void)
{
    static const char *const names[] = {"load:request_start", "load:query_start", "load:row",
                                        "load:query_done", "load:request_done"};
    static const struct trace_field fields[] = {{"serial", TRACE_S32}, {"value", TRACE_S32}};
    const uint64_t batch = 20000, threads = need_number(), count = need_number() / threads;
    uint32_t ids[COUNT_OF(names)], noise = 1;

    for (size_t i = 0; i < COUNT_OF(names); i++)
        ids[i] = declare(&(struct trace_class){names[i], fields, .field_count = 2});
    for (uint64_t first = 0; first < count; first += batch) {
        for (uint32_t thread = 0; thread < threads; thread++) {
            use_buffer((struct trace_origin){100, 100 + thread, TRACE_NO_CPU, "load"});
            for (uint64_t i = first; i < first + batch && i < count; i++) {
                noise = noise * 1664525 + 1013904223;
                put_header(ids[i % COUNT_OF(names)], current->last_put + 20 + (noise >> 24));
                put_integer(i, 4);
                put_integer(noise >> 12, 4);
            }
            flush(current);
        }
    }
}

static void put_label(const char *prefix, uint32_t number)
{
    char word[64];

    snprintf(word, sizeof word, "=%s%" PRIu32, prefix, number);
    put_value(TRACE_STRING, word);
}

/*
 * Each thread is an event loop with 32 requests open, which end in random order. Between an end and
 * the next beginning it runs a query. Requests have 100 labels, and queries have LABELS.
 */
static void read_request_load(void)
{
    enum {
        OPEN_REQUESTS = 32,
        BATCH = 2000
    };
    static const struct trace_field request[] = {{"id", TRACE_U64}, {"path", TRACE_STRING}};
    static const struct trace_field query[] = {{"sql", TRACE_STRING}};
    const uint64_t threads = need_number(), turns = need_number() / threads / 4;
    const uint64_t labels = need_number();
    const uint32_t request_start = declare(&(struct trace_class){
        "load:request_start", request, .field_count = 2, .key_field = 1, .label_field = 2});
    const uint32_t request_done =
        declare(&(struct trace_class){"load:request_done", request, .field_count = 1});
    const uint32_t query_start = declare(
        &(struct trace_class){"load:query_start", query, .field_count = 1, .label_field = 1});
    const uint32_t query_done =
        declare(&(struct trace_class){"load:query_done", query, .field_count = 0});
    AUTO_FREE uint64_t *open_ids = xcalloc(threads * OPEN_REQUESTS, sizeof *open_ids);
    uint64_t last_id = 0;

    for (uint64_t first = 0; first < turns; first += BATCH) {
        for (uint32_t thread = 0; thread < threads; thread++) {
            use_buffer((struct trace_origin){100, 100 + thread, TRACE_NO_CPU, "load"});
            for (uint64_t i = first; i < first + BATCH && i < turns; i++) {
                uint64_t *id = &open_ids[thread * OPEN_REQUESTS + random() % OPEN_REQUESTS];

                put_header(request_done, current->last_put + 20 + random() % 256);
                put_integer(*id, 8);
                put_header(query_start, current->last_put + 20 + random() % 256);
                put_label("SELECT name FROM customers WHERE id = ", random() % labels);
                put_header(query_done, current->last_put + 20 + random() % 256);
                put_header(request_start, current->last_put + 20 + random() % 256);
                put_integer(*id = ++last_id, 8);
                put_label("/api/orders/", random() % 100);
            }
            flush(current);
        }
    }
}

static void run_command(const char *command);

PRINTF_LIKE(1) static void run_line(const char *format, ...)
{
    AUTO_BUF line = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&line, format, arguments);
    va_end(arguments);
    run_command(strtok(line.data, " "));
}

/* The threads take turns. A turn has 20 events: it makes four calls, and sleeps in the last. */
static void read_kernel_load(void)
{
    const unsigned threads = need_number(), turns = need_number() / 20;
    uint64_t now = 0;

    for (unsigned turn = 0; turn < turns; turn++) {
        unsigned id = 100 + turn % threads;

        use_cpu((int32_t)(id % 2));
#define STEP(name, ...)                                                                            \
    run_line("%" PRIu64 " kernel:" name, now += 200 + turn * 7919 % 300, id, ##__VA_ARGS__)
        STEP("wakeup 0 0 100 %u");
        STEP("switch_in 100 %u 0");
        STEP("syscall_exit_read 100 %u %u", turn % 4096);
        for (int i = 0; i < 3; i++) {
            STEP("syscall_entry_openat 100 %u 0x7f1234567890 =open_file+0x2c");
            STEP("syscall_exit_openat 100 %u %d", i ? 3 : -2);
            STEP("page_fault_entry 100 %u %u 0", turn << 12);
            STEP("page_fault_exit 100 %u 0");
        }
        STEP("syscall_entry_read 100 %u 0x7f1234567000 =fill_buffer+0x11");
        STEP("irq_entry 100 %u 24 =virtio0");
        STEP("irq_exit 100 %u 24");
        STEP("rename 100 %u %u =load", id);
        STEP("switch_out 100 %u %u 0", 1 + turn % 2);
        if (current->bytes.length > 100000)
            flush(current);
    }
}

static void run_command(const char *command)
{
    if (!strcmp(command, "class")) {
        read_class();
    } else if (!strcmp(command, "thread")) {
        read_thread();
    } else if (!strcmp(command, "kernel")) {
        read_kernel();
    } else if (!strcmp(command, "cpu")) {
        use_cpu((int32_t)need_number());
    } else if (!strcmp(command, "load-kernel")) {
        read_kernel_load();
    } else if (!strcmp(command, "lost")) {
        read_loss();
    } else if (!strcmp(command, "flush")) {
        flush(current);
    } else if (!strcmp(command, "frequency")) {
        trace_writer_set_frequency(writer, need_number());
    } else if (!strcmp(command, "property")) {
        const char *name = need_word();

        trace_writer_set_property(writer, name, need_word());
    } else if (!strcmp(command, "end")) {
        end_ticks = need_number();
    } else if (!strcmp(command, "load")) {
        read_load();
    } else if (!strcmp(command, "load-requests")) {
        read_request_load();
    } else if (!strcmp(command, "abandon")) {
        _exit(0);
    } else {
        read_event(strtoull(command, NULL, 0));
    }
}

int main(int argc, char **argv)
{
    const struct trace_clock clock = {"script", NANOSECONDS_PER_SECOND,
                                      strtoull(getenv("START_TICKS") ?: "0", NULL, 0),
                                      1700000000 * NANOSECONDS_PER_SECOND};
    AUTO_FREE char *line = NULL;

    signal(SIGXFSZ, SIG_IGN);
    check((writer = trace_writer_create(argv[argc - 1], argc > 2, &clock, &failure)));
    use_buffer((struct trace_origin){1, 1, TRACE_NO_CPU, "app"});
    for (size_t size = 0; getline(&line, &size, stdin) >= 0;) {
        const char *command = strtok(line, " \n");

        if (command)
            run_command(command);
    }
    VEC_EACH (buffer, &buffers)
        flush(*buffer);

    bool is_finished = trace_writer_finish(writer, end_ticks, &failure);
    writer = NULL;
    check(is_finished);
    return 0;
}
