provider cache {
    probe get(const char *key, int keylen);
    /* @length item count */
    probe put(unsigned char count, const char *item);
    /* @length name none */
    probe open(const char *name, int len);
    probe wide(const char *data, size_t len, const char *whole);
};
