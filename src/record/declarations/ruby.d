/* Ruby 2.0 and later. The file and the line are those of the code that is running. */
provider ruby {
    /* @label method */
    probe method__entry(const char *class_name, const char *method, const char *file, int line);
    probe method__return(const char *class_name, const char *method, const char *file, int line);
    /* @label method */
    probe cmethod__entry(const char *class_name, const char *method, const char *file, int line);
    probe cmethod__return(const char *class_name, const char *method, const char *file, int line);

    /* @label feature */
    probe require__entry(const char *feature, const char *file, int line);
    probe require__return(const char *feature, const char *file, int line);
    /* @label feature */
    probe find__require__entry(const char *feature, const char *file, int line);
    probe find__require__return(const char *feature, const char *file, int line);
    /* @label loaded */
    probe load__entry(const char *loaded, const char *file, int line);
    probe load__return(const char *loaded, const char *file, int line);
    /* @label file */
    probe parse__begin(const char *file, int line);
    probe parse__end(const char *file, int line);

    probe raise(const char *class_name, const char *file, int line);
    probe object__create(const char *class_name, const char *file, int line);
    probe array__create(long length, const char *file, int line);
    probe hash__create(long length, const char *file, int line);
    probe string__create(long length, const char *file, int line);
    probe symbol__create(const char *symbol, const char *file, int line);
};
