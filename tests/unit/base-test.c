#include "unit.h"

#include <string.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/order.h"
#include "base/printable.h"
#include "base/vec.h"

static void containers_keep_everything_as_they_grow(void **state)
{
    struct arena arena = {0};
    struct map map = {0};
    string_list keys = {0};

    (void)state;
    for (int i = 0; i < 20000; i++) {
        char *key = arena_printf(&arena, "%0*d", i % 300, i);

        VEC_PUSH(&keys, key);
        *map_slot(&map, key, strlen(key)) = key;
    }
    assert_int_equal(map.count, 20000);
    VEC_EACH (key, &keys) {
        assert_int_equal(atoi(*key), key - keys.items);
        assert_ptr_equal(map_get(&map, *key, strlen(*key)), *key);
    }
    assert_null(map_get(&map, "absent", 6));
    VEC_FREE(&keys);
    map_free(&map);
    arena_free(&arena);
}

static void insertion_where_a_search_ends_keeps_the_order(void **state)
{
    enum {
        COUNT = 101,
    };
    VEC(size_t) numbers = {0};

    (void)state;
    for (size_t step = 0; step < COUNT; step++) {
        size_t number = step * 37 % COUNT;

        VEC_INSERT(&numbers, BISECT(i, 0, numbers.count, numbers.items[i] >= number), number);
    }
    for (size_t number = 0; number < COUNT; number++)
        assert_int_equal(numbers.items[number], number);
    assert_int_equal(BISECT(i, 10, 20, numbers.items[i] >= 5), 10);
    assert_int_equal(BISECT(i, 10, 20, numbers.items[i] >= 50), 20);
    VEC_FREE(&numbers);
}

static void only_printable_text_reaches_a_terminal(void **state)
{
    AUTO_BUF text = {0};

    (void)state;
    buf_put_printable(&text, "caf\xc3\xa9 \x1b[2J \xe9 \xc2\x9b \xe2\x80\xae \xe2");
    assert_string_equal(buf_text(&text),
                        "caf\xc3\xa9 \\x1b[2J \\xe9 \\xc2\\x9b \\xe2\\x80\\xae \\xe2");
}

static void a_write_keeps_the_link_and_the_mode(void **state)
{
    char directory[] = "/tmp/sdtkit-test.XXXXXX";
    AUTO_ERROR error = {0};
    AUTO_BUF content = {0};
    struct stat status;

    (void)state;
    assert_non_null(mkdtemp(directory));
    assert_int_equal(chdir(directory), 0);
    assert_true(file_write("real", "old", 3, &error));
    assert_int_equal(chmod("real", 0751), 0);
    assert_int_equal(symlink("real", "link"), 0);

    assert_true(file_write("link", "newer", 5, &error));
    assert_true(file_read("real", 5, &content, &error));
    assert_string_equal(buf_text(&content), "newer");
    assert_int_equal(stat("real", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0751);
    assert_false(file_read("real", 4, &content, &error));

    unlink("link");
    unlink("real");
    assert_int_equal(rmdir(directory), 0);
}

static bool write_until_interrupted(void *context, FILE *stream, struct error *error)
{
    (void)context, (void)error;
    fputs("secret", stream);
    fflush(stream);
    raise(SIGINT);
    _exit(0);
}

static void a_long_write_can_be_interrupted_and_leaves_nothing(void **state)
{
    char directory[] = "/tmp/sdtkit-test.XXXXXX";
    int status;

    (void)state;
    assert_non_null(mkdtemp(directory));
    assert_int_equal(chdir(directory), 0);

    pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        file_write_private("page", write_until_interrupted, NULL, &(struct error){0});
        _exit(1);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(rmdir(directory), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(containers_keep_everything_as_they_grow),
        cmocka_unit_test(insertion_where_a_search_ends_keeps_the_order),
        cmocka_unit_test(only_printable_text_reaches_a_terminal),
        cmocka_unit_test(a_write_keeps_the_link_and_the_mode),
        cmocka_unit_test(a_long_write_can_be_interrupted_and_leaves_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
