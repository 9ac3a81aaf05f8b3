/* libdw, which is loaded only if a command asks for debugging information and a file has some. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "scan/library.h"

// clang-format off
#define LIBDW_FUNCTIONS(F)                                                                         \
    F(dwarf_attr_integrate) F(dwarf_begin_elf) F(dwarf_bytesize) F(dwarf_cfi_addrframe)            \
    F(dwarf_cfi_end) F(dwarf_child) F(dwarf_diename) F(dwarf_end) F(dwarf_formref_die)             \
    F(dwarf_formudata) F(dwarf_frame_cfa) F(dwarf_get_units) F(dwarf_getcfi) F(dwarf_getcfi_elf)   \
    F(dwarf_getlocation_addr) F(dwarf_getsrc_die) F(dwarf_haspc) F(dwarf_lineno) F(dwarf_linesrc)  \
    F(dwarf_ranges) F(dwarf_siblingof) F(dwarf_tag)
// clang-format on

struct libdw {
    LIBDW_FUNCTIONS(LAZY_POINTER)
};

/* Usable once libdw_load() has succeeded. */
extern struct libdw libdw;

bool libdw_load(struct error *error);
