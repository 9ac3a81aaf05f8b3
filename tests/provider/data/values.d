typedef unsigned short port_t;

provider demo {
    probe none();
    probe signed__ints(int8_t a, short b, int c, long long d);
    probe unsigned_ints(uint8_t a, port_t b, unsigned c, uint64_t d);
    probe constants(int a, unsigned b, long long c);
    probe global(int value);
    probe guarded(long value);
    probe text(const char *text);
    probe pointers(void *none, struct pair *pair, void (*function)(void));
    probe real(double value);
    probe foreign(small_t a, wide_t b, colour_t c);
    probe flag(bool flag, size_t size);
    probe twelve(int, int, int, int, int, int, int, int, int, int, int, int);
};
