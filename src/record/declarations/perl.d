/* Perl 5.18 and later, if it was configured with -Dusedtrace. */
provider perl {
    /* @label subroutine */
    probe sub__entry(const char *subroutine, const char *file, int line, const char *package);
    probe sub__return(const char *subroutine, const char *file, int line, const char *package);

    probe phase__change(const char *phase, const char *previous);
    probe op__entry(const char *op);
    probe loading__file(const char *file);
    probe loaded__file(const char *file);
};
