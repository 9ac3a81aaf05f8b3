/* The HotSpot virtual machine of OpenJDK. Its strings have lengths, and need not end in a NUL. */
provider hotspot {
    /* @label method */
    probe method__entry(int64_t thread, const char *class_name, int class_name_length,
                        const char *method, int method_length, const char *signature,
                        int signature_length);
    probe method__return(int64_t thread, const char *class_name, int class_name_length,
                         const char *method, int method_length, const char *signature,
                         int signature_length);
    probe object__alloc(int64_t thread, const char *class_name, int class_name_length, int size);

    /* @label method */
    probe method__compile__begin(const char *compiler, size_t compiler_length,
                                 const char *class_name, int class_name_length, const char *method,
                                 int method_length, const char *signature, int signature_length);
    probe method__compile__end(const char *compiler, size_t compiler_length,
                               const char *class_name, int class_name_length, const char *method,
                               int method_length, const char *signature, int signature_length,
                               bool succeeded);
    probe compiled__method__load(const char *class_name, int class_name_length, const char *method,
                                 int method_length, const char *signature, int signature_length,
                                 void *code, int code_size);
    probe compiled__method__unload(const char *class_name, int class_name_length,
                                   const char *method, int method_length, const char *signature,
                                   int signature_length);

    probe class__loaded(const char *class_name, int class_name_length, void *loader, bool shared);
    probe class__unloaded(const char *class_name, int class_name_length, void *loader, bool shared);
    probe class__initialization__required(const char *class_name, int class_name_length,
                                          void *loader, int thread_type);
    probe class__initialization__recursive(const char *class_name, int class_name_length,
                                           void *loader, int thread_type, bool waited);
    probe class__initialization__concurrent(const char *class_name, int class_name_length,
                                            void *loader, int thread_type, bool waited);
    probe class__initialization__erroneous(const char *class_name, int class_name_length,
                                           void *loader, int thread_type, bool waited);
    probe class__initialization__super__failed(const char *class_name, int class_name_length,
                                               void *loader, int thread_type, bool waited);
    probe class__initialization__clinit(const char *class_name, int class_name_length,
                                        void *loader, int thread_type, bool waited);
    probe class__initialization__error(const char *class_name, int class_name_length, void *loader,
                                       int thread_type, bool waited);
    probe class__initialization__end(const char *class_name, int class_name_length, void *loader,
                                     int thread_type, bool waited);

    probe gc__begin(bool is_full);
    /* @key pool. @label pool. */
    probe mem__pool__gc__begin(const char *manager, size_t manager_length, const char *pool,
                               size_t pool_length, size_t initial, size_t used, size_t committed,
                               size_t maximum);
    probe mem__pool__gc__end(const char *manager, size_t manager_length, const char *pool,
                             size_t pool_length, size_t initial, size_t used, size_t committed,
                             size_t maximum);

    probe vmops__request(const char *operation, size_t operation_length, int mode);
    /* @label operation */
    probe vmops__begin(const char *operation, size_t operation_length, int mode);
    probe vmops__end(const char *operation, size_t operation_length, int mode);

    probe thread__start(const char *name, int name_length, int64_t thread, size_t native_thread,
                        bool is_daemon);
    probe thread__stop(const char *name, int name_length, int64_t thread, size_t native_thread,
                       bool is_daemon);
    probe thread__sleep__begin(int64_t duration);
    probe thread__sleep__end(int interrupted);
    probe thread__park__begin(void *parker, int is_absolute, int64_t time);
    probe thread__park__end(void *parker);
    probe thread__unpark(void *parker);

    /* @label class_name */
    probe monitor__contended__enter(int64_t thread, void *monitor, const char *class_name,
                                    int class_name_length);
    probe monitor__contended__entered(int64_t thread, void *monitor, const char *class_name,
                                      int class_name_length);
    probe monitor__contended__exit(int64_t thread, void *monitor, const char *class_name,
                                   int class_name_length);
    /* @label class_name */
    probe monitor__wait(int64_t thread, void *monitor, const char *class_name,
                        int class_name_length, int64_t timeout);
    probe monitor__waited(int64_t thread, void *monitor, const char *class_name,
                          int class_name_length);
    probe monitor__notify(int64_t thread, void *monitor, const char *class_name,
                          int class_name_length);
    probe monitor__notifyAll(int64_t thread, void *monitor, const char *class_name,
                             int class_name_length);
};
