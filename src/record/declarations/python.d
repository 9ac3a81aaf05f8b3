/* CPython 3.6 and later. */
provider python {
    /* @label function */
    probe function__entry(const char *file, const char *function, int line);
    probe function__return(const char *file, const char *function, int line);
    probe line(const char *file, const char *function, int line);

    /* @label generation */
    probe gc__start(int generation);
    probe gc__done(long collected);

    /* @label module */
    probe import__find__load__start(const char *module);
    probe import__find__load__done(const char *module, int found);

    probe audit(const char *event, void *arguments);
};
