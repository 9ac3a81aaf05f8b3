provider app {
    probe tick(int first, int second);
    probe text(const char *text);
    probe kinds(signed char tiny, unsigned short small, long long big, void *pointer, double real);
    probe handler(int count);
    probe constructor();
    /* @optional */
    probe rare();
};
