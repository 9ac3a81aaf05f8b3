#include "verify/rules.h"

#define KEEP_NOTES                                                                                 \
    "llvm-strip and strip -R '.note*' remove probes; use GNU strip or eu-strip, or pass "          \
    "--keep-section=.note.stapsdt"

#define SEPARATE_CODE "lld and mold lay code out this way; link with -Wl,-z,separate-code"

const struct rule verify_rules[RULE_COUNT] = {
    [RULE_NO_PROBES] = {"no-probes", SEVERITY_ERROR, "There is no probe at all",
                        "was it configured with --enable-systemtap, and did stripping keep "
                        ".note.stapsdt? For a build without probes, pass --none"},
    [RULE_MISSING_PROBE] = {"missing-probe", SEVERITY_ERROR, "A declared probe is in no binary",
                            "check all the packages of the build together; mark a probe that may "
                            "be absent @optional, or pass --allow-missing"},
    [RULE_ARGUMENT_COUNT] = {"argument-count", SEVERITY_ERROR,
                             "A site has more or fewer arguments than its declaration",
                             "regenerate the header from the provider file, and rebuild every "
                             "object that uses it"},
    [RULE_SWAPPED_ARGUMENTS] =
        {"swapped-arguments", SEVERITY_ERROR,
         "A binary or a tapset has a probe's arguments in another order",
         "regenerate the header from the provider file, and rebuild every object that uses it"},
    [RULE_BAD_SITE] = {"bad-site", SEVERITY_ERROR, "A site is not on a nop in executable code",
                       "a tracer would miss the probe or corrupt the program; did a tool move or "
                       "rewrite the code after it was compiled?"},
    [RULE_FOLDED_PROBES] = {"folded-probes", SEVERITY_ERROR,
                            "Different probes share an address, and fire for each other",
                            "the linker merged functions that differ only in their probes; link "
                            "without --icf"},
    [RULE_LOST_BASE] = {"lost-base", SEVERITY_ERROR,
                        "The section .stapsdt.base is missing, so gdb sees no probe",
                        "gold, lld and mold drop it under --gc-sections; use sdtkit's header, or "
                        "link with -Wl,--undefined=_.stapsdt.base. Macros such as folly's never "
                        "write it; with those, pass --ignore lost-base if gdb does not matter"},
    [RULE_ZERO_BASE] =
        {"zero-base", SEVERITY_ERROR, "A note's base is 0, so gdb and SystemTap misplace its site",
         "macros such as folly's write 0, which works only while nothing else, such as "
         "-static-libstdc++, brings in .stapsdt.base; use <sys/sdt.h> or sdtkit's header"},
    [RULE_DAMAGED_NOTE] = {"damaged-note", SEVERITY_ERROR, "A note is truncated or malformed",
                           "tracers lose the probes from there on; look at whatever edits the "
                           "file after it is linked"},
    [RULE_STRIPPED_NOTES] = {"stripped-notes", SEVERITY_ERROR,
                             "A binary was built with probes, and their notes were removed",
                             KEEP_NOTES},
    [RULE_SEMAPHORE_MISSING] = {"semaphore-missing", SEVERITY_ERROR,
                                "Tracers cannot find the semaphore that guards a probe",
                                "include the generated header before <sys/sdt.h>, link the object "
                                "from dtrace -G into each library, and keep .probes from "
                                "--gc-sections; sdtkit's header needs none of this"},
    [RULE_SEMAPHORE_DUPLICATED] = {"semaphore-duplicated", SEVERITY_ERROR,
                                   "A probe has several semaphores in one binary",
                                   "some tracers raise only the first; define each semaphore "
                                   "once, and not as static"},
    [RULE_SEMAPHORE_READ_ONLY] = {"semaphore-read-only", SEVERITY_ERROR,
                                  "A semaphore is not in writable data that the file backs",
                                  "define it without const, in the section .probes"},
    [RULE_SEMAPHORE_SHARED_PAGE] = {"semaphore-shared-page", SEVERITY_ERROR,
                                    "A semaphore is on a page that two writable segments map",
                                    "the kernel raises the wrong copy, so guarded probes never "
                                    "fire under bpftrace or libbpf; use sdtkit's header, or link "
                                    "with -Wl,-z,separate-loadable-segments"},
    [RULE_TAPSET_PATH] = {"tapset-path", SEVERITY_ERROR,
                          "A tapset names a binary that is not among the files",
                          "correct the path, or also name the package that ships it; give a "
                          "staged install with --root"},
    [RULE_TAPSET_VARIABLE] = {"tapset-variable", SEVERITY_ERROR,
                              "A path in a tapset has an unexpanded variable",
                              "configure leaves ${prefix} in directory variables; fill paths in "
                              "from make, as SDTKIT_PROVIDER does"},
    [RULE_TAPSET_PROVIDER] = {"tapset-provider", SEVERITY_ERROR,
                              "A tapset names a provider that its binary lacks",
                              "'sdtkit list' shows the providers of the binary"},
    [RULE_TAPSET_MARK] = {"tapset-mark", SEVERITY_ERROR,
                          "A tapset names a mark that its binary lacks",
                          "remove or correct the alias; 'sdtkit list' shows the binary's probes"},
    [RULE_TAPSET_ALIAS] =
        {"tapset-alias", SEVERITY_ERROR, "A tapset builds on an alias that does not exist",
         "correct the name, or also name the package or the --tapset that defines it"},
    [RULE_TAPSET_ARGUMENT] = {"tapset-argument", SEVERITY_ERROR,
                              "A tapset reads an argument that the probe does not have",
                              "correct the alias, or guard the use with @defined()"},
    [RULE_TAPSET_SHIFTED] = {"tapset-shifted", SEVERITY_ERROR,
                             "A tapset names a binary in which SystemTap fires no probe",
                             SEPARATE_CODE},
    [RULE_TAPSET_SYNTAX] = {"tapset-syntax", SEVERITY_ERROR, "A tapset cannot be parsed",
                            "stap skips such a file with all its aliases; 'stap -p1 FILE' says "
                            "more"},
    [RULE_MISSING_ALIAS] = {"missing-alias", SEVERITY_ERROR,
                            "A tapset from sdtkit has no alias for a declared probe",
                            "generate the tapset again from the provider file"},
    [RULE_LOST_TAPSET] = {"lost-tapset", SEVERITY_ERROR,
                          "A build was meant to have a tapset, and stap will find none",
                          "look for %exclude, %ghost or a wrong directory in %files; if another "
                          "package has the tapset, name that too"},
    [RULE_SCRIPT_PATH] = {"script-path", SEVERITY_ERROR,
                          "A bpftrace script names a binary that is not among the files",
                          "correct the path, or also name the package that ships it; give a "
                          "staged install with --root"},
    [RULE_SCRIPT_PROBE] = {"script-probe", SEVERITY_ERROR,
                           "A bpftrace script names a probe that its binary lacks",
                           "'sdtkit list' shows the binary's probes as bpftrace spells them"},
    [RULE_SCRIPT_ARGUMENT] = {"script-argument", SEVERITY_ERROR,
                              "A bpftrace script reads an argument that the probe does not have",
                              "bpftrace counts from arg0"},
    [RULE_UNEXPECTED_PROBE] = {"unexpected-probe", SEVERITY_ERROR, "With --none, there is a probe",
                               "configure with --disable-systemtap, and rebuild every object"},
    [RULE_UNEXPECTED_TAPSET] = {"unexpected-tapset", SEVERITY_ERROR,
                                "With --none, there is a tapset",
                                "install tapsets only when probes are on"},

    [RULE_UNDECLARED_PROBE] = {"undeclared-probe", SEVERITY_WARNING,
                               "A probe is in a binary, but is not declared",
                               "declare it, or name its provider file with another --against"},
    [RULE_BARE_COPY] = {"bare-copy", SEVERITY_WARNING,
                        "A binary has no probes, although another build of its code has",
                        "was it built with probes off? If it is old or is meant to have none, "
                        "leave it out with --exclude"},
    [RULE_ARGUMENT_WIDTH] = {"argument-width", SEVERITY_WARNING,
                             "An argument's width disagrees with its declaration or another site",
                             "dtrace's header passes each argument as the type that the caller "
                             "has; convert it at the call, or use sdtkit's header"},
    [RULE_STALE_DECLARATION] =
        {"stale-declaration", SEVERITY_WARNING,
         "A binary or a tapset was made from other arguments than are declared",
         "regenerate the header from the provider file, and rebuild"},
    [RULE_UNEVEN_SITES] = {"uneven-sites", SEVERITY_WARNING,
                           "The sites of an undeclared probe differ in their number of arguments",
                           "scripts can use only the arguments that every site has; pass the same "
                           "ones everywhere"},
    [RULE_UNREADABLE_OPERAND] = {"unreadable-operand", SEVERITY_WARNING,
                                 "libbpf, bpftrace or gdb cannot read an argument",
                                 "use sdtkit's header, or compile with "
                                 "-DSTAP_SDT_ARG_CONSTRAINT=nr and pass floats as integers"},
    [RULE_UNREADABLE_PROCESSOR] = {"unreadable-processor", SEVERITY_WARNING,
                                   "libbpf and bpftrace read no argument on this processor",
                                   "no change to the build helps; if SystemTap and gdb are "
                                   "enough, pass --ignore unreadable-processor"},
    [RULE_NO_BUILD_ID] = {"no-build-id", SEVERITY_WARNING, "A binary with probes has no build-id",
                          "perf needs one, and stap uses it to know that it has the right file; "
                          "link with -Wl,--build-id"},
    [RULE_DEAD_SITE] = {"dead-site", SEVERITY_WARNING,
                        "The linker discarded a site, and left its note",
                        "some tracers then refuse the whole probe; remove the unused function, or "
                        "link with GNU ld"},
    [RULE_ORPHANED_BASE] = {"orphaned-base", SEVERITY_WARNING,
                            "A binary has lost probes, which may have been only the toolchain's",
                            KEEP_NOTES},
    [RULE_SEMAPHORE_UNUSED] = {"semaphore-unused", SEVERITY_WARNING,
                               "A binary has a semaphore that no note names, and may test it",
                               "this is harmless unless the code uses _ENABLED(); if it does, "
                               "include the generated header before <sys/sdt.h>"},
    [RULE_TAPSET_OPTIONAL] = {"tapset-optional", SEVERITY_WARNING,
                              "All the points of an alias are optional, and none exists",
                              "the alias can never fire; if this build may lack the probe, pass "
                              "--allow-missing"},
    [RULE_BARE_TARGET] =
        {"bare-target", SEVERITY_WARNING,
         "A binary in a tapset from sdtkit has none of the provider's probes",
         "was it built with probes off? If it calls none, take it out of SDTKIT_PROVIDER"},
    [RULE_TAPSET_UNCHECKED] = {"tapset-unchecked", SEVERITY_WARNING,
                               "A tapset depends on a macro or a link that is not among the files",
                               "name the .stpm file that defines it with --tapset"},
    [RULE_TAPSET_EMPTY] = {"tapset-empty", SEVERITY_WARNING, "A tapset is an empty file",
                           "did the command that generates it fail?"},
    [RULE_TAPSET_DIRECTORY] =
        {"tapset-directory", SEVERITY_WARNING,
         "A tapset from sdtkit is staged where stap does not search",
         "install it in /usr/share/systemtap/tapset itself, or users must run stap with -I"},
    [RULE_SCRIPT_EMPTY] = {"script-empty", SEVERITY_WARNING,
                           "A script that was named has no usdt: point, so nothing was checked",
                           "is it the right file?"},
    [RULE_NO_BINARIES] = {"no-binaries", SEVERITY_WARNING,
                          "With --none, there was no binary to check",
                          "is this the right package or directory?"},
    [RULE_SHIFTED_CODE] = {"shifted-code", SEVERITY_WARNING,
                           "SystemTap would put its probes at the wrong offsets in the file",
                           SEPARATE_CODE ". gdb and bpftrace are not affected"},

    [RULE_RECENT_OPERAND] = {"recent-operand", SEVERITY_NOTE,
                             "Only recent releases of libbpf or bpftrace read an argument",
                             "bpftrace 0.25 and later read what the libbpf in them reads. For "
                             "older tracers, use sdtkit's header or -DSTAP_SDT_ARG_CONSTRAINT=nr"},
};

const struct rule diff_rules[DIFF_RULE_COUNT] = {
    [DIFF_RULE_REMOVED_PROBE] = {"removed-probe", SEVERITY_ERROR,
                                 "A probe of the old release is gone",
                                 "scripts that use it will fail; if that is meant, renew the "
                                 "baseline or pass --allow-missing"},
    [DIFF_RULE_CHANGED_ARGUMENTS] =
        {"changed-arguments", SEVERITY_ERROR, "An argument is gone, has moved or has another type",
         "scripts would read wrong values; give the new form a new name, or renew the baseline"},
    [DIFF_RULE_NOTHING_TO_COMPARE] = {"nothing-to-compare", SEVERITY_ERROR,
                                      "The old side has no probes, so nothing could fail",
                                      "is it the right file, and built with probes? For the first "
                                      "release with probes, pass --ignore nothing-to-compare"},
    [DIFF_RULE_RENAMED_ARGUMENT] = {"renamed-argument", SEVERITY_WARNING,
                                    "An argument has another name",
                                    "scripts that use the tapset's variable will fail"},
    [DIFF_RULE_ADDED_PROBE] = {"added-probe", SEVERITY_NOTE, "A probe is new", NULL},
    [DIFF_RULE_ADDED_ARGUMENT] = {"added-argument", SEVERITY_NOTE,
                                  "A probe has new arguments after its old ones", NULL},
};
