/* Every processor that has an agent is little-endian, as the trace is. */
#include "runtime/direct.h"

enum {
    WORD = 8,
    NO_PAGE = 1,
};

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

struct direct_memory {
    struct ring *ring;
    const struct capture_plan *plan;
    const uint64_t *registers;
    uint64_t page;         /* the address of the last page that was looked up, */
    const uint16_t *state; /* and where its state is */
    uint64_t *sequence;
    bool has_failed; /* a string could not be read */
};

TRACE_INLINE const uint16_t *find_state(const struct direct_memory *memory, uint64_t address,
                                        bool is_restartable)
{
    static const uint16_t readable = PAGE_READABLE, unknown = 0;

    if (direct_is_sure(memory->plan, memory->registers, address))
        return &readable;
    return LIKELY(is_restartable && address < PAGES_END) ? pages_find(address) : &unknown;
}

/* As machine_copy_words(), whose words must all lie in one page. */
TRACE_INLINE struct copied_words copy(struct direct_memory *memory, void *to, uint64_t from,
                                      size_t size)
{
    uint64_t page = from & -(uint64_t)SMALLEST_PAGE;

    if (page != memory->page) {
        uint64_t *sequence = memory->ring->sequence;

        memory->sequence = sequence ? sequence : &memory->ring->no_sequence;
        memory->page = page;
        memory->state = find_state(memory, from, sequence);
        __atomic_store_n(&memory->ring->reading, page, __ATOMIC_RELEASE);
    }
    return machine_copy_words(to, from, size, memory->state, memory->sequence);
}

TRACE_INLINE size_t left_in_page(uint64_t address)
{
    return SMALLEST_PAGE - address % SMALLEST_PAGE;
}

/* Reads the word at an address, or as much of it as its page has. */
static bool read_word(struct direct_memory *memory, uint64_t address, uint64_t *word)
{
    size_t missing = left_in_page(address) < WORD ? WORD - left_in_page(address) : 0;
    struct copied_words words = copy(memory, word, address - missing, WORD);

    *word = words.last >> 8 * missing;
    return words.size;
}

static bool read_number(void *memory, const struct capture_argument *argument, uint64_t address,
                        uint64_t *value)
{
    size_t left = left_in_page(address);
    uint64_t rest;

    if (argument->source == CAPTURE_SURE_MEMORY) {
        *value = 0;
        memory_copy(value, address, argument->size);
        return true;
    }
    if (!read_word(memory, address, value))
        return false;
    if (argument->size <= left)
        return true;
    if (!read_word(memory, address + left, &rest))
        return false;
    *value |= rest << 8 * left;
    return true;
}

/* Returns WORD if none of its bytes is a NUL. */
TRACE_INLINE size_t bytes_before_nul(uint64_t word)
{
    uint64_t nuls = (word - UINT64_C(0x0101010101010101)) & ~word & UINT64_C(0x8080808080808080);

    return nuls ? (size_t)__builtin_ctzll(nuls) / 8 : WORD;
}

TRACE_INLINE struct capture_text read_text(void *context, uint8_t *to, uint64_t from, size_t size)
{
    struct direct_memory *memory = context;
    size_t in_whole_words = left_in_page(from) & -(size_t)WORD;
    struct copied_words words;

    if (LIKELY(in_whole_words)) {
        size = size < in_whole_words ? size : in_whole_words;
        words = copy(memory, to, from, size);
    } else {
        uint64_t word;

        words.size = read_word(memory, from, &word) ? WORD : 0;
        words.last = word;
        trace_put_integer(to, word, WORD);
    }
    if (!LIKELY(words.size)) {
        memory->has_failed = true;
        return (struct capture_text){0, false};
    }

    size_t length = words.size - WORD + bytes_before_nul(words.last);
    if (length < size)
        return (struct capture_text){length, true};
    return (struct capture_text){size, false};
}

TRACE_INLINE struct direct_memory direct_memory(struct ring *ring, const struct capture_plan *plan,
                                                const uint64_t *registers)
{
    return (struct direct_memory){ring, plan, registers, .page = NO_PAGE};
}

struct number {
    uint64_t value;
    bool is_read;
};

/* It has a direct_memory of its own, so that the compiler can keep the caller's in registers. */
static __attribute__((noinline)) struct number get_any(struct ring *ring,
                                                       const struct capture_plan *plan,
                                                       const uint64_t *registers,
                                                       const struct capture_argument *argument)
{
    struct direct_memory memory = direct_memory(ring, plan, registers);
    struct number number = {0};

    number.is_read = capture_value(argument, registers, read_number, &memory, &number.value);
    return number;
}

/* The bits above the operand's size may be anything. */
TRACE_INLINE struct number get(struct direct_memory *memory,
                               const struct capture_argument *argument)
{
    uint64_t place = capture_simple_place(argument, memory->registers), word;

    if (argument->simple_source == CAPTURE_VALUE)
        return (struct number){place, true};
    if (LIKELY(left_in_page(place) >= WORD)) {
        if (argument->simple_source == CAPTURE_MEMORY) {
            struct copied_words words = copy(memory, &word, place, WORD);

            return (struct number){words.last, words.size};
        }
        if (argument->simple_source == CAPTURE_SURE_MEMORY) {
            __builtin_memcpy(&word, (const void *)place, WORD); // NOLINT(performance-*)
            return (struct number){word, true};
        }
    }
    memory->page = NO_PAGE;
    return get_any(memory->ring, memory->plan, memory->registers, argument);
}

/* Returns the field's end, or NULL. */
TRACE_INLINE uint8_t *put_string(uint8_t *at, struct direct_memory *memory,
                                 const struct capture_argument *argument, uint64_t address)
{
    uint64_t limit = argument->default_length;

    if (argument->length_argument) {
        const struct capture_argument *counter =
            &memory->plan->arguments[argument->length_argument - 1];
        struct number length = get(memory, counter);

        if (!length.is_read)
            return NULL;
        limit = capture_limit(argument,
                              capture_extend(length.value, counter->size, counter->is_signed));
    }

    at = capture_put_string(at, address, limit, read_text, memory);
    return memory->has_failed ? NULL : at;
}

uint8_t *direct_put_fields(uint8_t *at, const struct capture_plan *plan, const uint64_t *registers,
                           struct ring *ring)
{
    const struct capture_argument *argument = plan->arguments, *end = argument + plan->count;
    struct direct_memory memory = direct_memory(ring, plan, registers);

    for (; argument < end && at; argument++) {
        struct number number = get(&memory, argument);

        if (!LIKELY(number.is_read))
            at = argument->source == CAPTURE_NOTHING ? trace_finish_string(at, 0, false) : NULL;
        else if (argument->field_size)
            at = trace_put_integer(at, number.value, argument->field_size);
        else
            at = put_string(at, &memory, argument, number.value);
    }
    __atomic_store_n(&ring->reading, 0, __ATOMIC_RELEASE);
    return at;
}

size_t direct_read(struct ring *ring, const struct capture_plan *plan, const uint64_t *registers,
                   void *to, uint64_t from, size_t size)
{
    struct direct_memory memory = direct_memory(ring, plan, registers);
    size_t in_whole_words = left_in_page(from) & -(size_t)WORD;

    if (size > in_whole_words)
        return 0;

    size_t done = copy(&memory, to, from, size).size;
    __atomic_store_n(&ring->reading, 0, __ATOMIC_RELEASE);
    return done < size ? done : size;
}
