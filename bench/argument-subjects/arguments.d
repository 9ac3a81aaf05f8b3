provider arguments {
    probe text(int number, const char *text);
    probe work_start(int a, int b, int c, int d);
    probe work_done(int a, int b, int c, int d);
    probe twelve(int a, int b, int c, int d, int e, int f, int g, int h, const char *i,
                 const char *j, const char *k, const char *l);
};
