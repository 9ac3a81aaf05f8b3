bin_PROGRAMS = heapsort
heapsort_SOURCES = heapsort.c

TESTS = sorts.test
if ENABLE_SYSTEMTAP
TESTS += fires.test
endif
EXTRA_DIST = LICENSE sorts.test fires.test

@SDTKIT_RULES@
