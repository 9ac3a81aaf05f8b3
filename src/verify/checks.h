/*
 * The checks that verify() runs. Each adds to the findings, and lives in a file named check-*.c.
 * A new rule needs a line in rules.h, an entry in rules.c and in sdtkit-verify(1), and a test.
 */
#pragma once

#include "verify/check.h"

/* Every declared probe is in a binary, and every probe is declared. */
void check_presence(struct check *check);
/* Neither the set nor a file in it is left without any probe. */
void check_bare_files(struct check *check);
/* For --none: there is no probe. */
void check_absence(struct check *check);

/* The notes and sections of each binary are whole. */
void check_binaries(struct check *check);
/* Each site of the probe is where tracers will look for it. */
void check_places(struct check *check, const struct use_list *probe);
void check_semaphores(struct check *check);
/* `uses` are the sites of one probe in one file. */
void check_arguments(struct check *check, struct uses uses);
/* Current tracers read operands on the processor. There is at most one finding for the set. */
void check_processor(struct check *check);

/* Returns how many bpftrace scripts have usdt: points. */
size_t check_bpftrace_scripts(struct check *check);

/* Runs the checks below on every tapset, and returns how many tapsets there are. */
size_t check_tapsets(struct check *check);

struct script;
struct scripts;
/* Each probe point of the script names something that exists. */
void check_points(struct scripts *scripts, const struct script *script);
/* The variables of each alias in the script take the arguments that they are named for. */
void check_variables(struct scripts *scripts, const struct script *script);
/* Generated tapsets have an alias for each declared probe. */
void check_aliases(struct scripts *scripts);
/* A build that was meant to have a tapset ships one, and where stap finds it. */
void check_lost_tapsets(struct scripts *scripts, bool has_broken_tapset);
