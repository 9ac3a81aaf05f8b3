provider app {
    probe start(int count);
    probe step(long position, const char *text);
    probe done();
};
