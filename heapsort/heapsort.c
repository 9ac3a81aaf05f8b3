/* Reads integers from standard input, and prints them in ascending order, one a line. */
#define _POSIX_C_SOURCE 200809L

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "probes.h"

/* The numbers are at[1] to at[count], so that the children of n are 2n and 2n + 1. */
struct heap {
    int *at;
    size_t count, capacity;
};

static unsigned long long line = 1;

static void fail_on_line(const char *reason)
{
    fprintf(stderr, "heapsort: line %llu: %s\n", line, reason);
    exit(EXIT_FAILURE);
}

static void fail_to(const char *action)
{
    fprintf(stderr, "heapsort: cannot %s: %s\n", action, strerror(errno));
    exit(EXIT_FAILURE);
}

/* Some editors begin a file with the bytes of a UTF-8 byte order mark. */
static void skip_byte_order_mark(void)
{
    int c = getchar();

    if (c != 0xef)
        ungetc(c, stdin);
    else if (getchar() != 0xbb || getchar() != 0xbf)
        fail_on_line("not an integer");
}

/* Returns false at the end of the input. */
static bool read_number(int *number)
{
    int c = getchar_unlocked();

    for (; isspace(c); c = getchar_unlocked())
        line += c == '\n';
    if (c == EOF)
        return false;

    bool negative = c == '-', has_digits = false;
    long long magnitude = 0;

    if (c == '-' || c == '+')
        c = getchar_unlocked();
    for (; c >= '0' && c <= '9'; c = getchar_unlocked()) {
        magnitude = magnitude * 10 + (c - '0');
        if (magnitude - negative > INT_MAX)
            fail_on_line("number out of range (-2147483648 to 2147483647)");
        has_digits = true;
    }
    if (!has_digits || (c != EOF && !isspace(c)))
        fail_on_line("not an integer");
    line += c == '\n';
    *number = (int)(negative ? -magnitude : magnitude);
    return true;
}

static void grow(struct heap *heap)
{
    HEAPSORT_BUFFER_RESIZE_START();
    heap->capacity = heap->capacity * 2 + 1023;
    heap->at = realloc(heap->at, (heap->capacity + 1) * sizeof *heap->at);
    if (!heap->at)
        fail_to("hold the numbers");
    HEAPSORT_BUFFER_RESIZE_DONE();
}

static void read_input(struct heap *heap)
{
    int number;

    HEAPSORT_INPUT_START();
    skip_byte_order_mark();
    while (read_number(&number)) {
        if (heap->count == INT_MAX)
            fail_on_line("more than 2147483647 numbers");
        if (heap->count == heap->capacity)
            grow(heap);
        heap->at[++heap->count] = number;
    }
    if (ferror(stdin))
        fail_to("read the input");
    HEAPSORT_INPUT_DONE((int)heap->count);
}

/*
 * Puts `value` in the subtree at `root`, and returns its position. Most values belong near the
 * bottom, so the hole goes all the way down, with no branch to mispredict, and then climbs back.
 */
static size_t sink(int *at, size_t count, size_t root, int value)
{
    size_t hole = root;

    for (size_t child = 2 * hole; child <= count; child = 2 * hole) {
        if (child <= count / 16)
            __builtin_prefetch(&at[16 * child]);
        if (child < count)
            child += at[child + 1] > at[child];
        at[hole] = at[child];
        hole = child;
    }
    for (; hole > root && at[hole / 2] < value; hole /= 2)
        at[hole] = at[hole / 2];
    at[hole] = value;
    return hole;
}

static void build_heap(struct heap *heap)
{
    HEAPSORT_HEAP_BUILD_START();
    for (size_t root = heap->count / 2; root >= 1; root--) {
        size_t position = sink(heap->at, heap->count, root, heap->at[root]);

        /* A probe's arguments are always computed, unless a guard skips them while none listens. */
        if (HEAPSORT_HEAP_PLACE_ENABLED())
            HEAPSORT_HEAP_PLACE((int)position, heap->at[position]);
    }
    HEAPSORT_HEAP_BUILD_DONE();
}

/* printf() would take as long as the sorting. */
static void print_number(int number)
{
    char digits[10];
    int length = 0;
    unsigned magnitude = number < 0 ? 0U - (unsigned)number : (unsigned)number;

    do
        digits[length++] = (char)('0' + magnitude % 10);
    while ((magnitude /= 10) > 0);
    if (number < 0)
        putchar_unlocked('-');
    while (length > 0)
        putchar_unlocked(digits[--length]);
    putchar_unlocked('\n');
}

static void write_output(struct heap *heap)
{
    HEAPSORT_OUTPUT_START((int)heap->count);
    for (size_t last = heap->count; last > 1; last--) {
        int largest = heap->at[1];

        sink(heap->at, last - 1, 1, heap->at[last]);
        heap->at[last] = largest;
    }
    for (size_t i = 1; i <= heap->count; i++)
        print_number(heap->at[i]);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail_to("write the output");
    HEAPSORT_OUTPUT_DONE();
}

int main(int argc, char **argv)
{
    struct heap heap = {NULL, 0, 0};

    if (argc > 1) {
        fprintf(stderr, "usage: %s <INTEGERS\n", argv[0]);
        return 2;
    }
    read_input(&heap);
    build_heap(&heap);
    write_output(&heap);
    free(heap.at);
    return EXIT_SUCCESS;
}
