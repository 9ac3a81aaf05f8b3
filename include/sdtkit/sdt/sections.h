#ifndef __ELF__
#error "static probes need ELF and GCC or Clang"
#endif
#if __GNUC__ >= 11 || (defined __clang__ && __clang_major__ >= 13)
#define SDT2_RETAIN "R"
#define SDT2_INLINE __inline__
#else
#define SDT2_RETAIN
#define SDT2_INLINE
#endif
#if defined __aarch64__ || defined __powerpc64__
#define SDT2_PAGE "65536"
#else
#define SDT2_PAGE "4096"
#endif

/* Tracers work out from this symbol where the binary was loaded. */
#define SDT2_BASE ".ifndef _.stapsdt.base\n" \
    ".pushsection .stapsdt.base,\"aG\",\"progbits\",.stapsdt.base,comdat\n" \
    ".weak _.stapsdt.base\n.hidden _.stapsdt.base\n" \
    "_.stapsdt.base: .space 1\n.size _.stapsdt.base, 1\n.popsection\n.endif\n"

/* Semaphores start a page, since the kernel cannot raise one in a page that is mapped twice. */
#define SDT2_SEMAPHORES(group, align, visibility, names) \
    ".pushsection .probes,\"awG" SDT2_RETAIN "\",\"progbits\"," group ",comdat\n" \
    ".ifndef .L" group "\n.balign " align "\n.endif\n.irp s" names "\n.ifndef \\s\n.weak \\s\n." \
    visibility " \\s\n.type \\s, \"object\"\n.size \\s, 2\n\\s: .2byte 0\n.endif\n.endr\n.popsection\n"
