/*
 * What libsdtkit and `sdtkit collect` say to each other. They share the recorder's control block,
 * rings and requests (runtime/protocol.h); every request here uses the member `hit`.
 *
 * The collector's standard output and error are a socket. It writes the id of the control block
 * on a line, or why it failed, and waits for the socket to be shut. It ends when it is told to, or
 * when no other process has the control block.
 */
#pragma once

#include "runtime/protocol.h"

/* Raise it when a member that either side uses moves or changes. Pointer size matters too. */
#define COLLECTION_VERSION (sizeof(void *) == 8 ? "3-64" : "3-32")

enum collection_request {
    /*
     * `fields` has four strings: the name, a letter for each type, the names of the fields, each
     * before a comma, and '+' and the format if there is one. `site` answers the id, or 0.
     */
    COLLECT_CLASS = 64,
    COLLECT_EVENT, /* `fields` has an event with its header; `ring` is as for REQUEST_HIT */
    COLLECT_LOSS,  /* an event could not be recorded */
    COLLECT_STOP,  /* `fields` answers why the trace is not whole, or "" */
    COLLECT_LEAVE, /* the same, but only if no other process has the trace */
};

enum {
    FIRST_TYPE_LETTER = 'a',
    MAX_CLASS_TEXT = 16 * 1024,
};
