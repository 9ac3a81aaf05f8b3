provider origins {
    /* @label handler */
    probe handle__start(void *handler);
    probe handle__done();
    probe bottom(const char *stack);
};
