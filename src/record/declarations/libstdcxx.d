/* GCC's C++ library. The type is the address of a std::type_info. */
provider libstdcxx {
    probe throw(void *exception, void *type);
    probe rethrow(void *exception, void *type);
    probe catch(void *exception, void *type);
};

/* Its unwinder, as it goes to a handler or a cleanup. */
provider libgcc {
    probe unwind(void *frame, void *handler);
};
