/* The text of sdtkit_trace_error(). Each thread has its own, as with errno. */
#pragma once

/* Keeps a copy of the text, and returns `result`. */
int failure_set(int result, const char *text);
