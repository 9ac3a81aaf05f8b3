/* What the scripts of tests/trace cannot reach: damaged buffers, and the formatting of numbers. */
#include "unit.h"

#include <inttypes.h>
#include <string.h>

#include "trace/reader.h"
#include "trace/shapes.h"
#include "trace/text/numbers.h"
#include "trace/writer.h"

struct fixture {
    char *path;
    struct trace_writer *writer;
    uint32_t number_class;
    uint32_t string_class;
    uint64_t time;
    struct error error;
};

static uint32_t add_class(struct fixture *fixture, enum trace_type type)
{
    struct trace_class class = {"a:b", &(struct trace_field){"x", type}, .field_count = 1};
    uint32_t id;

    assert_true(trace_writer_add_class(fixture->writer, &class, &id, &fixture->error));
    return id;
}

/* A clock that has run for a month before the trace starts. */
static const struct trace_clock month_old = {"tsc", 3000000000, UINT64_C(7776000000000000),
                                             UINT64_C(1700000000123456789)};

static int set_up(void **state)
{
    struct fixture *fixture = *state = xcalloc(1, sizeof *fixture);

    fixture->path = xasprintf("%s/trace-test.XXXXXX", getenv("TMPDIR") ?: "/tmp");
    assert_non_null(mkdtemp(fixture->path));
    fixture->writer = trace_writer_create(fixture->path, false, &month_old, &fixture->error);
    assert_non_null(fixture->writer);
    fixture->number_class = add_class(fixture, TRACE_U32);
    fixture->string_class = add_class(fixture, TRACE_STRING);
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;

    trace_writer_discard(fixture->writer);

    int status = remove(fixture->path);
    error_free(&fixture->error);
    free(fixture->path);
    free(fixture);
    return status;
}

static enum trace_write_result write_bytes(struct fixture *fixture, const uint8_t *start,
                                           const uint8_t *end)
{
    return trace_write_events(fixture->writer, &(struct trace_origin){1, 1, TRACE_NO_CPU, "app"},
                              &fixture->time, start, end - start, &fixture->error);
}

static uint8_t *put_number_event(const struct fixture *fixture, uint8_t *at, uint64_t ticks)
{
    return trace_put_integer(trace_put_header(at, fixture->number_class, ticks, 0), 7, 4);
}

static size_t count_events(struct fixture *fixture)
{
    struct trace_reader *reader = trace_reader_open(fixture->path, &fixture->error);
    size_t count = 0;

    assert_non_null(reader);
    for (struct trace_event event; trace_read_event(reader, &event);)
        count++;
    assert_true(trace_reader_check(reader, &fixture->error));
    trace_reader_close(reader);
    return count;
}

static void equal_classes_share_an_id(void **state)
{
    struct fixture *fixture = *state;

    assert_int_equal(add_class(fixture, TRACE_U32), 1);
    assert_int_equal(add_class(fixture, TRACE_STRING), 2);
    assert_int_equal(add_class(fixture, TRACE_S32), 3);
}

static void a_damaged_buffer_keeps_the_events_before_the_damage(void **state)
{
    static const struct {
        const char *bytes;
        size_t size;
    } tails[] = {
        {"\4\0", 2},                                /* a short header */
        {"\4\0\0\1\1", 5},                          /* a short field */
        {"\xfc\0\0\1\1\1\1", 7},                    /* no such class */
        {"\0\0\0\0\0\0\0\0\0\0\0", 11},             /* zeroed memory is not a loss */
        {"\10\0\0\0abc", 7},                        /* a string without its NUL */
        {"\10\0\0\4a\0", 6},                        /* no such state */
        {"\7\0\0\0\0\0\0\0\0\0\0\xff\1\1\1\1", 16}, /* a time that no reader can show */
    };
    struct fixture *fixture = *state;

    for (size_t i = 0; i < COUNT_OF(tails); i++) {
        uint8_t bytes[64];
        uint8_t *end = put_number_event(fixture, bytes, month_old.start_ticks + i);

        end = mempcpy(end, tails[i].bytes, tails[i].size);
        assert_int_equal(write_bytes(fixture, bytes, end), TRACE_MALFORMED);
        assert_int_equal(count_events(fixture), i + 1);
        assert_int_equal(trace_writer_totals(fixture->writer).events, i + 1);
    }
}

static void only_a_cpus_buffer_may_name_a_thread(void **state)
{
    struct fixture *fixture = *state;
    const struct trace_class class = {"kernel:idle", .names_thread = true};
    const struct trace_origin cpu = {.cpu = 0};
    uint8_t bytes[64];
    uint32_t id;

    assert_true(trace_writer_add_class(fixture->writer, &class, &id, &fixture->error));

    /* It follows another event closely, so that its header is one that is stepped over by shape. */
    uint8_t *end = put_number_event(fixture, bytes, month_old.start_ticks);
    end = trace_put_header(end, id, month_old.start_ticks, month_old.start_ticks);
    end = trace_put_integer(end, 1, TRACE_THREAD_SIZE);
    assert_int_equal(write_bytes(fixture, bytes, end), TRACE_MALFORMED);
    assert_int_equal(count_events(fixture), 1);
    assert_int_equal(trace_write_events(fixture->writer, &cpu, &(uint64_t){0}, bytes, end - bytes,
                                        &fixture->error),
                     TRACE_WRITTEN);
    assert_int_equal(count_events(fixture), 3);
}

static void an_event_may_fill_a_packet_but_no_more(void **state)
{
    struct fixture *fixture = *state;
    AUTO_FREE uint8_t *bytes = xcalloc(2, TRACE_MAX_EVENT_SIZE);

    for (size_t excess = 0; excess < 2; excess++) {
        uint8_t *at = put_number_event(fixture, bytes, month_old.start_ticks);
        size_t length = TRACE_MAX_EVENT_SIZE - TRACE_MAX_HEADER_SIZE - 2 + excess;

        at = trace_put_header(at, fixture->string_class, month_old.start_ticks, 0);
        memset(at + 1, 'x', length);
        assert_int_equal(write_bytes(fixture, bytes, trace_finish_string(at, length, true)),
                         excess ? TRACE_MALFORMED : TRACE_WRITTEN);
    }
    assert_int_equal(count_events(fixture), 3);
}

static void an_early_event_moves_the_start_back(void **state)
{
    struct fixture *fixture = *state;
    struct trace_event event;
    uint8_t bytes[64];
    uint8_t *end = put_number_event(fixture, bytes, month_old.start_ticks - 3000);

    end = put_number_event(fixture, end, month_old.start_ticks + 3600 * month_old.frequency);
    assert_int_equal(write_bytes(fixture, bytes, end), TRACE_WRITTEN);

    struct trace_reader *reader = trace_reader_open(fixture->path, &fixture->error);
    assert_int_equal(trace_reader_start(reader), month_old.start_time - 1000);
    assert_true(trace_read_event(reader, &event));
    assert_int_equal(event.time, 0);
    assert_true(trace_read_event(reader, &event));
    assert_int_equal(event.time, 3600 * NANOSECONDS_PER_SECOND + 1000);
    trace_reader_close(reader);
}

/* The same numbers below `limit` in every run. */
static unsigned pick(unsigned limit)
{
    static unsigned short seed[3] = {1, 2, 3};

    return (unsigned)nrand48(seed) % limit;
}

static const struct trace_class *add_random_class(struct trace_schema *schema)
{
    struct trace_field fields[7];
    struct trace_class class = {"a:b", fields, .field_count = pick(COUNT_OF(fields) + 1),
                                .names_thread = pick(2)};

    for (size_t i = 0; i < class.field_count; i++)
        fields[i] = (struct trace_field){"x", pick(2) ? TRACE_STRING : pick(TRACE_STRING)};
    return trace_schema_add(schema, &class);
}

static void put_random_bytes(struct buf *out, size_t size)
{
    while (size--)
        buf_putc(out, (char)(1 + pick(255)));
}

static void put_random_event(struct buf *out, const struct trace_class *class)
{
    buf_putc(out, (char)(TRACE_HEADER_TINY | class->id << 2));
    put_random_bytes(out, 2 + (class->names_thread ? TRACE_THREAD_SIZE : 0));
    for (size_t i = 0; i < class->field_count; i++) {
        unsigned state = pick(TRACE_STRING_EMPTY + 1);

        put_random_bytes(out, trace_type_size(class->fields[i].type));
        if (class->fields[i].type != TRACE_STRING)
            continue;
        buf_putc(out, (char)state);
        if (state <= TRACE_STRING_CUT) {
            put_random_bytes(out, pick(40));
            buf_putc(out, 0);
        }
    }
}

/* Returns the number of events before the first that is damaged, or has a longer header. */
static size_t check_skipping(const struct trace_schema *schema, const struct event_shapes *shapes,
                             const char *events, size_t size)
{
    /* A copy of the exact size lets ASan see a read past the end. */
    uint8_t *bytes = memcpy(xcalloc(size, 1), events, size);
    struct event_cursor skipped = {bytes, bytes + size, .time = 0}, stepped = skipped;
    size_t count = 0;

    while (stepped.next < stepped.end && (*stepped.next & 3) == TRACE_HEADER_TINY &&
           !event_cursor_step(&stepped, schema))
        count++;
    assert_int_equal(event_shapes_skip(shapes, &skipped, skipped.end), count);
    assert_ptr_equal(skipped.next, stepped.next);
    assert_int_equal(skipped.time, stepped.time);
    free(bytes);
    return count;
}

static void skipping_events_by_shape_agrees_with_stepping(void **state)
{
    enum {
        CLASSES = 4,
        EVENTS = 20
    };

    (void)state;
    for (int round = 0; round < 5000; round++) {
        struct trace_schema schema = {0};
        struct event_shapes shapes = {0};
        AUTO_BUF events = {0};

        for (int i = 0; i < CLASSES; i++)
            event_shapes_set(&shapes, add_random_class(&schema), true);
        for (int i = 0; i < EVENTS; i++)
            put_random_event(&events, schema.classes.items[pick(CLASSES)]);
        assert_int_equal(check_skipping(&schema, &shapes, events.data, events.length), EVENTS);
        check_skipping(&schema, &shapes, events.data, 1 + pick(events.length));
        for (int i = 0; i < 5; i++) {
            events.data[pick(events.length)] = (char)pick(i % 2 ? 256 : 6);
            check_skipping(&schema, &shapes, events.data, events.length);
        }
        trace_schema_free(&schema);
    }
}

static void check_number(uint64_t value)
{
    AUTO_BUF ours = {0};
    AUTO_FREE char *theirs =
        xasprintf("%" PRIu64 "%" PRId64 "%" PRIu64 ".%09" PRIu64, value, (int64_t)value,
                  value / NANOSECONDS_PER_SECOND, value % NANOSECONDS_PER_SECOND);

    buf_put_unsigned(&ours, value);
    buf_put_signed(&ours, (int64_t)value);
    buf_put_fixed_point(&ours, value, 9);
    assert_string_equal(ours.data, theirs);
}

static void numbers_are_those_of_printf(void **state)
{
    uint64_t noise = 1;

    (void)state;
    for (uint64_t i = 0; i < 100000; i++) {
        noise = noise * 6364136223846793005 + 1442695040888963407;
        check_number(i);
        check_number(i * 10001);
        check_number(noise >> i % 64);
    }
    for (uint64_t i = 0, power = 1; i < 20; i++, power *= 10) {
        check_number(power);
        check_number(power - 1);
        check_number(-power);
    }
    check_number(UINT64_C(1) << 63);
}

static void durations_round_into_the_next_unit(void **state)
{
    static const double durations[] = {0, 999, 999.6, 9996, 99960, 999499, 999500, 7.2e12};
    AUTO_BUF text = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(durations); i++) {
        buf_put_duration(&text, durations[i]);
        buf_putc(&text, ',');
    }
    assert_string_equal(text.data, "0 ns,999 ns,1.00 us,10.0 us,100 us,999 us,1.00 ms,7200 s,");
}

#define WITH_TRACE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_TRACE(equal_classes_share_an_id),
        WITH_TRACE(a_damaged_buffer_keeps_the_events_before_the_damage),
        WITH_TRACE(only_a_cpus_buffer_may_name_a_thread),
        WITH_TRACE(an_event_may_fill_a_packet_but_no_more),
        WITH_TRACE(an_early_event_moves_the_start_back),
        cmocka_unit_test(skipping_events_by_shape_agrees_with_stepping),
        cmocka_unit_test(numbers_are_those_of_printf),
        cmocka_unit_test(durations_round_into_the_next_unit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
