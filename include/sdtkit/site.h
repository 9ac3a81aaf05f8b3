/* How a site is laid out; doc/libsdtkit.md explains it. Include tracepoint.h or marker.h. */
#ifndef SDTKIT_SITE_H
#define SDTKIT_SITE_H

#include <sdtkit/abi.h>
#include <sdtkit/sdt.h>
#include <sdtkit/values.h>

/* Every source file registers its binary's whole table of sites, before the program's constructors.
 */
extern const struct sdtkit_entry_ __start_sdtkit_table[] __attribute__((__visibility__("hidden")));
extern const struct sdtkit_entry_ __stop_sdtkit_table[] __attribute__((__visibility__("hidden")));
__asm__(".pushsection sdtkit_table,\"a" SDT2_RETAIN "\",\"progbits\"\n"
        ".balign 4\n.zero 16\n.popsection");

__attribute__((__constructor__(101))) static void sdtkit_construct_(void)
{
    sdtkit_load_(__start_sdtkit_table, __stop_sdtkit_table);
}

__attribute__((__destructor__(101))) static void sdtkit_destruct_(void)
{
    sdtkit_unload_(__start_sdtkit_table);
}

/* clang-format off */
#define SDTKIT_ASM_ __asm__ __volatile__ SDT2_INLINE

/* Points and semaphores are defined in assembly, since a site in an inline function or template
   cannot define a variable that all sites share. */
#define SDTKIT_POINT_NAME_(kind, provider, name) "sdtkit_" #kind "." #provider "." #name
#define SDTKIT_SEMAPHORE_NAME_(provider, name) #provider "_" #name "_semaphore"

#if defined __x86_64__ && defined __LP64__
#define SDTKIT_FIND_(type, id, symbol) __extension__({ \
    type *sdtkit_at; \
    __asm__("lea {" symbol "(%%rip), %0|%0, [rip + " symbol "]}" : "=r"(sdtkit_at)); sdtkit_at; })
#elif defined __aarch64__
#define SDTKIT_FIND_(type, id, symbol) __extension__({ \
    type *sdtkit_at; \
    __asm__("adrp %0, " symbol "\nadd %0, %0, :lo12:" symbol : "=r"(sdtkit_at)); sdtkit_at; })
#else
#define SDTKIT_FIND_(type, id, symbol) __extension__({ \
    extern type id __asm__(symbol) __attribute__((__visibility__("hidden"))); &id; })
#endif

#define SDTKIT_POINT_(kind, provider, name) SDTKIT_FIND_(struct sdtkit_point_, \
    sdtkit_##kind##_of_##provider##_##name, SDTKIT_POINT_NAME_(kind, provider, name))
#define SDTKIT_IS_WANTED_(kind, provider, name) \
    (sdtkit_activity_(SDTKIT_POINT_(kind, provider, name)) || \
     SDT2_ON_ENABLED(*SDTKIT_FIND_(volatile unsigned short, \
         sdtkit_semaphore_of_##provider##_##name, SDTKIT_SEMAPHORE_NAME_(provider, name))))

/* These take the operand [typeN], which is the sdtkit_type of argument N. */
#define SDTKIT_TYPE_OPERAND_(n, x) , [type##n] "n"(SDTKIT_TYPE_(sdtkit_value##n))
#define SDTKIT_TYPE_LETTER_(n, x) ".byte 97 + %c[type" #n "]\n"
#define SDTKIT_TYPE_SUM_(n, x) " + (%c[type" #n "] + 1) * (" #n " * " #n " * 97 + 1)"
#define SDTKIT_TYPE_CODE_(n) \
    ".if %c[type" #n "] == 10\n.ascii \";s \"\n" \
    ".elseif %c[type" #n "] == 9\n.ascii \";f \"\n" \
    ".elseif %c[type" #n "] == 8\n.ascii \";p \"\n" \
    ".else\n.byte 59, 117 - 12 * (%c[type" #n "] / 4), 48 + (1 << (%c[type" #n "] & 3)), 32\n" \
    ".endif\n"

/* The point, its semaphore, and the note that gives sdtkit the names and types of its arguments. */
#define SDTKIT_DEFINE_(kind, provider, name, types, names, record, ...) \
    SDTKIT_DEFINE_AS_(SDTKIT_POINT_NAME_(kind, provider, name), \
        SDTKIT_SEMAPHORE_NAME_(provider, name), #provider ":" #name, types, names, record, \
        __VA_ARGS__)
#define SDTKIT_DEFINE_AS_(point, semaphore, label, types, names, record, ...) \
    __extension__({ SDTKIT_ASM_( \
    SDTKIT_FIRST_PAGE_ \
    SDT2_SEMAPHORES(point, "2", "hidden", "," semaphore) \
    ".ifndef .L" point "\n.set .L" point ", 0" SDTKIT_MAP_(SDTKIT_TYPE_SUM_, __VA_ARGS__) "\n" \
    ".pushsection .data." point ",\"awG\",\"progbits\"," point ",comdat\n" \
    ".balign 8\n.weak " point "\n.hidden " point "\n" \
    point ": .zero 2 * %c[word]\n.4byte " semaphore " - ., 0\n" \
    ".asciz \"" label "\"\n" types ".byte 0\n.asciz \"" names "\"\n.popsection\n" \
    ".pushsection .note.sdtkit,\"G" SDT2_RETAIN "\",\"note\"," point ",comdat\n" \
    ".balign 4\n.4byte 7, 992f-991f, 1\n.asciz \"sdtkit\"\n.balign 4\n" \
    "991: .ascii \"" label "\"\n" record ".byte 0\n992: .balign 4\n.popsection\n" \
    ".elseif .L" point " != 0" SDTKIT_MAP_(SDTKIT_TYPE_SUM_, __VA_ARGS__) "\n" \
    ".error \"the sites of " label " differ in the types of their arguments\"\n.endif\n" \
    : : [word] "n"(sizeof(void *)) SDTKIT_MAP_(SDTKIT_TYPE_OPERAND_, __VA_ARGS__)); })

/* Adds one page-aligned member to the section of semaphores, so that the section starts a page. */
#define SDTKIT_FIRST_PAGE_ \
    ".pushsection .probes,\"awG" SDT2_RETAIN "\",\"progbits\",sdtkit_library,comdat\n" \
    ".balign " SDT2_PAGE "\n.popsection\n"

/* This asm has no operands, because in one with operands a '%' in the file's name would be special. */
#define SDTKIT_FILE_ __asm__(".pushsection .rodata.sdtkit,\"aMS\",\"progbits\",1\n" \
    "994: .asciz " SDTKIT_TEXT_(__FILE__) "\n.popsection")
#define SDTKIT_ENTRY_(sled, kind, provider, name, line) \
    ".pushsection sdtkit_table,\"a?" SDT2_RETAIN "\",\"progbits\"\n.balign 4\n" \
    ".4byte " sled "\n.4byte " SDTKIT_POINT_NAME_(kind, provider, name) " - .\n" \
    ".4byte 994b - .\n.4byte " SDTKIT_TEXT_(line) "\n.popsection\n"
#define SDTKIT_WITHOUT_SLED_(kind, provider, name, line) __extension__({ \
    SDTKIT_FILE_; SDTKIT_ASM_(SDTKIT_ENTRY_("0", kind, provider, name, line) : :); true; })

/* Before release 14, clang takes no nomerge on an asm. */
#if defined __x86_64__ && defined __LP64__ && defined SDT2_CPU && \
    !defined SDTKIT_NO_PATCHING && !(defined __clang__ && __clang_major__ < 14)
/*
 * An idle site is a sled of two long nops. Changing the third byte of either nop shortens it, and
 * uncovers a jump to the site's code. This arms the sled.
 *
 * The first nop is for tracers. Its third byte is 0x90 and has an SDT note, so a tracer takes it
 * for a one-byte nop and writes a breakpoint there. The second nop is for the library. It is armed
 * in the file, so that the site still works if the library cannot write to code.
 */
#define SDTKIT_SLED_CODE_ \
    ".byte 0x0f, 0x1f\n990: .byte 0x90, 0xeb, 5, 0, 0\n" \
    ".byte 0x0f, 0x1f\n993: .byte 0xc0, 0xe9\n.4byte %l[sdtkit_armed] - . - 4\n"
/* The sled's entry in the table, and its SDT note. Operand 0 is the number of arguments. */
#define SDTKIT_SLED_RECORDS_(kind, provider, name) \
    SDTKIT_ENTRY_("993b - .", kind, provider, name, __LINE__) \
    ".pushsection .note.stapsdt,\"?\",\"note\"\n" \
    ".balign 4\n.4byte 8, 992f-991f, 3\n.asciz \"stapsdt\"\n" \
    "991: .8byte 990b, _.stapsdt.base, " SDTKIT_SEMAPHORE_NAME_(provider, name) "\n" \
    ".asciz \"" #provider "\", \"" #name "\"\n" \
    ".if %c0\n.rept %c0 - 1\n.byte 56, 64, 36, 48, 32\n.endr\n.byte 56, 64, 36, 48\n.endif\n" \
    ".byte 0\n992: .balign 4\n.popsection\n"
#if defined __clang__ && __clang_major__ < 17
/*
 * Before release 17, clang assumes that an asm goto may reach the label of any other in the same
 * function, and refuses to jump past a destructor or a variable-length array. So the sled is in an
 * inline function of its own, and the site passes its records to that in an assembler macro. A copy
 * of the function that was not inlined is never called, and gets no records. Without nomerge, two
 * branches that start with the same inlined site would share one macro.
 */
SDTKIT_INLINE_ bool sdtkit_sled_(void)
{
    SDTKIT_ASM_ goto(SDTKIT_SLED_CODE_ ".ifndef .Lsdtkit_due\n.elseif .Lsdtkit_due\n"
                     "sdtkit_records\n.purgem sdtkit_records\n.set .Lsdtkit_due, 0\n.endif\n"
                     : : : : sdtkit_armed);
    return false;
sdtkit_armed:
    return true;
}
#define SDTKIT_SLED_(kind, provider, name, count) __extension__({ \
    __attribute__((__nomerge__)) { \
        SDTKIT_FILE_; \
        SDTKIT_ASM_(".set .Lsdtkit_due, 1\n.macro sdtkit_records\n" \
                    SDTKIT_SLED_RECORDS_(kind, provider, name) ".endm\n" : : "n"(count)); \
    } \
    sdtkit_sled_(); })
#else
#ifdef __clang__
#define SDTKIT_COLD_
#else
#define SDTKIT_COLD_ __attribute__((__cold__))
#endif
#define SDTKIT_SLED_(kind, provider, name, count) __extension__({ \
    __label__ sdtkit_armed; \
    bool sdtkit_is_armed = false; \
    SDTKIT_FILE_; \
    SDTKIT_ASM_ goto(SDTKIT_SLED_CODE_ SDTKIT_SLED_RECORDS_(kind, provider, name) \
                     : : "n"(count) : : sdtkit_armed); \
    if (0) { sdtkit_armed: SDTKIT_COLD_; sdtkit_is_armed = true; } \
    sdtkit_is_armed; })
#endif
#else
#define SDTKIT_SLED_(kind, provider, name, count) \
    SDTKIT_WITHOUT_SLED_(kind, provider, name, __LINE__)
#endif

#define SDTKIT_IS_HIT_(kind, provider, name, count) \
    (__builtin_expect(SDTKIT_SLED_(kind, provider, name, count), 0) && \
     __builtin_expect(SDTKIT_IS_WANTED_(kind, provider, name), 0))

/* The SDT probe, whose operands come from sdtkit_value1 and so on. */
#define SDTKIT_OPERAND_(n, x) \
    SDTKIT_OPERAND_TYPE_(sdtkit_value##n) sdtkit_##n = \
        SDTKIT_CAST_(SDTKIT_OPERAND_TYPE_(sdtkit_value##n), SDTKIT_BITS_(sdtkit_value##n)); \
    __attribute__((__unused__)) int sdtkit_touched##n = \
        sdtkit_touch_(SDTKIT_STRING_(sdtkit_value##n));
#define SDTKIT_PROBE_(provider, name, count, ...) \
    SDT2_ON_PROBE(provider, name, count, any##count, "memory", \
                     SDTKIT_MAP_(SDTKIT_OPERAND_, __VA_ARGS__) (void)0)
/* clang-format on */

#endif
