/* For each processor: a site's code, its empty relocation, and operands that all tracers read. */
#if defined SDTKIT_USE_SYS_SDT_H
#elif defined __x86_64__
#define SDT2_CPU(m) m("nop\n.byte 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0\n" \
    ".byte 0x0f, 0x1f, 0x84, 0, 0x73, 0x64, 0x74, 0x6b", "X86_64", "nr")
#elif defined __i386__
#define SDT2_CPU(m) m("nop", "386", "m")
#elif defined __aarch64__
#define SDT2_CPU(m) m("nop", "AARCH64", "r")
#elif defined __powerpc64__
#define SDT2_CPU(m) m("nop", "PPC64", "r")
#elif defined __s390x__ && !defined __clang__
#define SDT2_CPU(m) m("nop 0", "390", "r")
#endif

#ifdef SDT2_CPU
#define SDT2_NOP(nop, cpu, place) nop
#define SDT2_LINK(nop, cpu, place) "\n.reloc ., R_" cpu "_NONE, "
#define SDT2_PLACE(nop, cpu, place) place
/* Name whole registers, with the $ or % that -masm=intel leaves out. */
#if defined __x86_64__
#define SDT2_WHOLE(v) "{|\";.ifc %k" v ",%q" v ";.byte 36;.else;.byte 37;.endif;.ascii \"}%q" v
#elif defined __aarch64__
#define SDT2_WHOLE(v) "%x" v
#else
#define SDT2_WHOLE(v) "%" v
#endif
#define SDT2_TEXT(v, sign) "%n[" #v "_size]@" SDT2_WHOLE("[" #v "]")
#define SDT2_NEXT_TEXT(v, sign) " " SDT2_TEXT(v, sign)
#define SDT2_INPUT(v, sign) \
    [v##_size] "n"(sign ? sizeof v : 0 - sizeof v), [v] SDT2_CPU(SDT2_PLACE)(v)
#define SDT2_NEXT_INPUT(v, sign) , SDT2_INPUT(v, sign)

/* A site is a nop and a note. A byte of data links them, so that no linker drops or folds one. */
#define SDT2_ON_ENABLED(semaphore) (__builtin_expect(semaphore, 0) != 0)
#define SDT2_ON_PROBE(provider, name, count, signs, clobber, values) do { values, __extension__({ \
    __asm__ __volatile__ SDT2_INLINE(SDT2_CPU(SDT2_LINK) "993f\n" \
    "990: " SDT2_CPU(SDT2_NOP) "\n.pushsection .note.stapsdt,\"?\",\"note\"\n" \
    ".balign 4\n.4byte 8, 992f-991f, 3\n.asciz \"stapsdt\"\n" \
    "991: .dc.a 990b, _.stapsdt.base, " #provider "_" #name "_semaphore\n" \
    ".asciz \"" #provider "\", \"" #name "\"\n" \
    ".ascii \"" SDT2_EACH_##signs(SDT2_TEXT, SDT2_NEXT_TEXT) "\\0\"\n" \
    "992: .balign 4\n.popsection\n.pushsection .data.sdtkit,\"aw?" SDT2_RETAIN "\",\"progbits\"\n" \
    ".irp to, 990b, _.stapsdt.base, " #provider "_" #name "_semaphore" \
    SDT2_CPU(SDT2_LINK) "\\to\n.endr\n993: .byte 0\n.popsection\n" SDT2_BASE \
    : : SDT2_EACH_##signs(SDT2_INPUT, SDT2_NEXT_INPUT) : clobber); }); } while (0)
#else
/* These sites have no semaphore, so guarded probes always run. */
#include <sys/sdt.h>
#define STAP_PROBE0 STAP_PROBE
#define SDT2_PASS(v, sign) , v
#define SDT2_CALL(macro, arguments) __extension__({ macro arguments; })
#define SDT2_ON_ENABLED(semaphore) (1)
#define SDT2_ON_PROBE(provider, name, count, signs, clobber, values) do { values, SDT2_CALL( \
    STAP_PROBE##count, (provider, name SDT2_EACH_##signs(SDT2_PASS, SDT2_PASS))); } while (0)
#endif
