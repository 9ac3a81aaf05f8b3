/*
 * What libsdtkit and `sdtkit collect` say to each other. They share the recorder's control block,
 * rings and requests (runtime/protocol.h); every request here uses the member `hit`.
 *
 * The collector's standard output and error are a socket to the program. It writes one line there:
 * the id of the control block's shared memory, or why it failed. It then waits until the program
 * has attached that memory and shut the socket. It ends on request, or when no other process has
 * the control block attached.
 */
#pragma once

#include "runtime/protocol.h"

/* Raise it when a member that either side uses moves or changes. Pointer size matters too. */
#define COLLECTION_VERSION (sizeof(void *) == 8 ? "3-64" : "3-32")

enum collection_request {
    /*
     * Adds a class. `fields` has four strings: the name; a letter for each field's type; the
     * fields' names, each followed by a comma; and '+' and the format, or nothing. The answer is
     * the class's id in `site`, or 0.
     */
    COLLECT_CLASS = 64,
    COLLECT_EVENT, /* `fields` has an event with its header; `ring` is as for REQUEST_HIT */
    COLLECT_LOSS,  /* counts an event that could not be recorded */
    COLLECT_STOP,  /* ends the trace; the answer in `fields` says why it is incomplete, or is "" */
    COLLECT_LEAVE, /* as COLLECT_STOP if no other process has the trace, and otherwise nothing */
};

enum {
    FIRST_TYPE_LETTER = 'a',
    MAX_CLASS_TEXT = 16 * 1024,
};
