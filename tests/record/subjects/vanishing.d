provider vanishing {
    probe text(const char *text);
    probe numbers(long big, int middle, short small, unsigned char tiny);
    probe note(const char *text);
};
