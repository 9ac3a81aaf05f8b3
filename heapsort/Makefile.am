bin_PROGRAMS = heapsort
heapsort_SOURCES = heapsort.c

TESTS = sorts.test
EXTRA_DIST = LICENSE $(TESTS)

@SDTKIT_RULES@
