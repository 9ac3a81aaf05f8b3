provider vanishing {
    probe text(const char *text);
    probe numbers(long big, int middle, short small, unsigned char tiny);
    probe both(const char *slow, const char *quick, int number);
    probe note(const char *text);
};
