/* Puts seeded mixtures of real lines through the checks of init's fuzzer. */
#include "../fuzz/init-fuzzer.c"

#include "unit.h"

static const char *const lines[] = {
    "",
    "# a comment",
    "%if 0%{?x}\n%check\nmake check\n%endif",
    "%if 1",
    "%else",
    "%endif",
    "%package libs",
    "%build\n%configure \\\n  --x",
    "A=b ../configure; make",
    "%install",
    "%check",
    "%post",
    "%files",
    "%files libs\n%{_libdir}/lib%{name}.so.*",
    "%{_bindir}/*",
    "bin_PROGRAMS = a $(more) \\",
    "more += b$(EXEEXT) $(more:.c=)",
    "noinst_LTLIBRARIES = liba.la\nliba_la_LIBADD = liba.la",
    "a_LDADD = $(top_builddir)/absent/liba.la",
    "a_SOURCES = ../../x.c %D%/y.c",
    "AC_CONFIG_FILES([Makefile],\n  [x)])",
    "AC_OUTPUT",
    "SDTKIT_PROVIDER([probes.d], [a",
    "])",
};

static void edits_keep_every_line_and_are_made_once(void **state)
{
    unsigned seed = 1;

    (void)state;
    for (int round = 0; round < 1000; round++) {
        AUTO_BUF text = {0};

        buf_puts(&text, "Name: a\n%description\n%build\n%configure\n");
        for (int count = rand_r(&seed) % 20; count > 0; count--)
            buf_printf(&text, "%s\n", lines[rand_r(&seed) % COUNT_OF(lines)]);
        LLVMFuzzerTestOneInput((const uint8_t *)text.data, text.length);
    }
    assert_true(edited_specs > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(edits_keep_every_line_and_are_made_once)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
