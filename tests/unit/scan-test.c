#include <ftw.h>
#include <sys/sdt.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "scan/binary.h"
#include "unit.h"
#include "verify/paths.h"

enum {
    NO = -1,
};

static unsigned below(unsigned limit)
{
    static unsigned short seed[3] = {4, 2, 7};

    return nrand48(seed) % limit;
}

#define PICK(array) ((array)[below(COUNT_OF(array))])

static const struct example {
    enum arch_family family;
    const char *text;
    enum operand_kind kind;
    int base, index;
    int64_t value;
    const char *symbol;
} examples[] = {
    {FAMILY_X86, "%r13d", OPERAND_REGISTER, 13, NO, 0, NULL},
    {FAMILY_X86, "%sil", OPERAND_REGISTER, 6, NO, 0, NULL},
    {FAMILY_X86, "$-7", OPERAND_CONSTANT, NO, NO, -7, NULL},
    {FAMILY_X86, "$18446744073709551615", OPERAND_CONSTANT, NO, NO, -1, NULL},
    {FAMILY_X86, "-24(%rbp)", OPERAND_MEMORY, 5, NO, -24, NULL},
    {FAMILY_X86, "(%rax,%rcx,8)", OPERAND_MEMORY, 0, 1, 0, NULL},
    {FAMILY_X86, "40+stats(%rip)", OPERAND_MEMORY, 0, NO, 40, "stats"},
    {FAMILY_X86, "4+stats@GOTOFF(%ebx)", OPERAND_MEMORY, 3, NO, 4, "stats@GOTOFF"},
    {FAMILY_X86, "DWORD PTR [rbp-4]", OPERAND_UNKNOWN, NO, NO, 0, NULL},
    {FAMILY_X86, "(%rax,%rcx,3)", OPERAND_UNKNOWN, NO, NO, 0, NULL},
    {FAMILY_X86, "%r16", OPERAND_UNKNOWN, NO, NO, 0, NULL},
    {FAMILY_AARCH64, "x5", OPERAND_REGISTER, 5, NO, 0, NULL},
    {FAMILY_AARCH64, "-1", OPERAND_CONSTANT, NO, NO, -1, NULL},
    {FAMILY_AARCH64, "[x19, 16]", OPERAND_MEMORY, 19, NO, 16, NULL},
    {FAMILY_AARCH64, "[x0, x1, lsl 3]", OPERAND_MEMORY, 0, 1, 0, NULL},
    {FAMILY_ARM, "#9", OPERAND_CONSTANT, NO, NO, 9, NULL},
    {FAMILY_ARM, "[sp, #20]", OPERAND_MEMORY, 13, NO, 20, NULL},
    {FAMILY_POWERPC, "28", OPERAND_REGISTER, 28, NO, 0, NULL},
    {FAMILY_POWERPC, "i1", OPERAND_CONSTANT, NO, NO, 1, NULL},
    {FAMILY_POWERPC, "8(7)", OPERAND_MEMORY, 7, NO, 8, NULL},
    {FAMILY_S390, "%r11", OPERAND_REGISTER, 11, NO, 0, NULL},
    {FAMILY_S390, "200(%r15)", OPERAND_MEMORY, 15, NO, 200, NULL},
    {FAMILY_RISCV, "a0", OPERAND_REGISTER, 10, NO, 0, NULL},
    {FAMILY_RISCV, "16(s0)", OPERAND_MEMORY, 8, NO, 16, NULL},
    {FAMILY_MIPS, "$7", OPERAND_REGISTER, 7, NO, 0, NULL},
    {FAMILY_MIPS, "7", OPERAND_CONSTANT, NO, NO, 7, NULL},
    {FAMILY_MIPS, "16($16)", OPERAND_MEMORY, 16, NO, 16, NULL},
};

static int number_of(struct machine_register machine_register)
{
    return machine_register.class == REGISTER_NONE ? NO : (int)machine_register.number;
}

static void any_list_of_operands_parses_into_its_parts(void **state)
{
    (void)state;
    for (int round = 0; round < 5000; round++) {
        static const int widths[] = {1, 2, 4, 8, -1, -2, -4, -8};
        enum arch_family family = PICK(examples).family;
        const struct example *chosen[MAX_PROBE_ARGUMENTS];
        int width[MAX_PROBE_ARGUMENTS];
        size_t count = below(MAX_PROBE_ARGUMENTS + 1);
        struct arena arena = {0};
        struct operand *operands;
        AUTO_BUF text = {0};

        for (size_t i = 0; i < count; i++) {
            do
                chosen[i] = &PICK(examples);
            while (chosen[i]->family != family);
            width[i] = PICK(widths);
            buf_printf(&text, "%d@%s%*s", width[i], chosen[i]->text, 1 + below(2), "");
        }
        assert_int_equal(operands_parse(buf_text(&text), family, &arena, &operands), count);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(operands[i].size, abs(width[i]));
            assert_int_equal(operands[i].is_signed, width[i] < 0);
            assert_int_equal(operands[i].kind, chosen[i]->kind);
            assert_int_equal(number_of(operands[i].base), chosen[i]->base);
            assert_int_equal(number_of(operands[i].index), chosen[i]->index);
            assert_int_equal(operands[i].value, chosen[i]->value);
            assert_true(text_equal(operands[i].symbol, chosen[i]->symbol));
        }
        arena_free(&arena);
    }
}

/* This program is its own subject. */
static void read_self(struct buf *bytes, GElf_Shdr *notes, size_t *size_field)
{
    AUTO_ERROR error = {0};
    AUTO_IMAGE image = {0};
    GElf_Ehdr header;

    DTRACE_PROBE(test, first);
    DTRACE_PROBE2(test, second, bytes, notes);
    DTRACE_PROBE1(test, third, 3);
    assert_true(file_read("/proc/self/exe", SIZE_MAX / 2, bytes, &error));
    assert_true(image_open(&image, bytes->data, bytes->length, &error));

    const struct section *section = image_section(&image, SITE_NOTE_SECTION);
    *notes = section->header;
    gelf_getehdr(image.elf, &header);
    *size_field =
        header.e_shoff + (section - image.sections.items) * header.e_shentsize +
        (sizeof(size_t) == 8 ? offsetof(Elf64_Shdr, sh_size) : offsetof(Elf32_Shdr, sh_size));
}

static struct binary *read_binary(const struct buf *bytes)
{
    AUTO_ERROR error = {0};
    struct binary *binary;

    assert_int_equal(binary_read(bytes->data, bytes->length, &(struct location){.file = "self"},
                                 (struct binary_options){0}, &binary, &error),
                     BINARY_READ);
    return binary;
}

static void notes_cut_inside_a_site_are_always_damaged(void **state)
{
    AUTO_BUF bytes = {0};
    GElf_Shdr notes;
    size_t size_field, last_count = 0, whole_since = 0;

    (void)state;
    read_self(&bytes, &notes, &size_field);
    for (size_t size = 0; size <= notes.sh_size; size++) {
        memcpy(bytes.data + size_field, &size, sizeof size);

        struct binary *binary = read_binary(&bytes);
        if (binary->sites.count != last_count)
            whole_since = size;
        last_count = binary->sites.count;
        /* Only the padding after a note may be lost. */
        assert_int_equal(binary->note_damage != NULL, size > ((whole_since + 3) & ~(size_t)3));
        binary_free(binary);
    }
    assert_true(last_count >= 3);
}

static void a_changed_byte_in_a_note_never_loses_a_site_silently(void **state)
{
    AUTO_BUF bytes = {0};
    GElf_Shdr notes;
    size_t size_field;

    (void)state;
    read_self(&bytes, &notes, &size_field);

    struct binary *whole = read_binary(&bytes);
    for (size_t at = notes.sh_offset; at < notes.sh_offset + notes.sh_size; at++) {
        char saved = bytes.data[at];

        for (unsigned value = 0; value < 256; value++) {
            bytes.data[at] = (char)value;

            struct binary *binary = read_binary(&bytes);
            assert_true(binary->sites.count == whole->sites.count || binary->note_damage);
            binary_free(binary);
        }
        bytes.data[at] = saved;
    }
    binary_free(whole);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void random_path(struct buf *path, const char *top)
{
    static const char *const parts[] = {"a", "b", "f", "x", "y", "."};

    buf_truncate(path, 0);
    buf_puts(path, top);
    for (unsigned i = below(4); i > 0; i--)
        buf_printf(path, "%s/", PICK(parts));
    buf_puts(path, parts[below(5)]);
}

static void make_random_tree(const char *top)
{
    static const char *const directories[] = {"", "a/", "b/", "a/b/"};
    AUTO_ERROR error = {0};
    AUTO_BUF target = {0};

    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        AUTO_FREE char *directory = xasprintf("%s%s", top, directories[i]);
        AUTO_FREE char *file = xasprintf("%sf", directory);

        mkdir(directory, 0700);
        assert_true(file_write(file, "", 0, &error));
        for (int name = 'x'; name <= 'y'; name++) {
            AUTO_FREE char *link = xasprintf("%s%c", directory, name);
            const char *starts[] = {top, "", i > 0 ? "../" : ""};

            random_path(&target, PICK(starts));
            assert_int_equal(symlink(buf_text(&target), link), 0);
        }
    }
}

static void paths_resolve_as_the_kernel_resolves_them(void **state)
{
    size_t found_count = 0;

    (void)state;
    for (int round = 0; round < 100; round++) {
        char name[] = "/tmp/scan-test-XXXXXX";
        AUTO_FREE char *real_name = realpath(mkdtemp(name), NULL);
        AUTO_FREE char *top = xasprintf("%s/", real_name);
        struct findings findings = {0};
        AUTO_SET set = {&findings, .thorough = true};
        AUTO_BUF path = {0};
        struct paths paths = {0};

        make_random_tree(top);
        set_add_path(&set, top);
        /* Else the kernel would be asked when the set has no answer. */
        VEC_EACH (file, &set.files)
            (*file)->on_host = false;
        paths_index(&paths, &set);
        for (int i = 0; i < 300; i++) {
            struct path_result found = {0};

            random_path(&path, top);
            paths_resolve(&paths, buf_text(&path), &found);

            AUTO_FREE char *real = realpath(buf_text(&path), NULL);
            assert_int_equal(found.files.count, real && text_ends_with(real, "/f"));
            VEC_EACH (file, &found.files)
                assert_string_equal((*file)->path, real);
            found_count += found.files.count;
            VEC_FREE(&found.files);
        }
        paths_free(&paths);
        findings_free(&findings);
        nftw(name, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
    assert_true(found_count > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_list_of_operands_parses_into_its_parts),
        cmocka_unit_test(notes_cut_inside_a_site_are_always_damaged),
        cmocka_unit_test(a_changed_byte_in_a_note_never_loses_a_site_silently),
        cmocka_unit_test(paths_resolve_as_the_kernel_resolves_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
