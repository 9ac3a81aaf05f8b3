/*
 * GLib, GObject and GIO, if they were built with -Ddtrace. A timeout has a type that is not
 * defined, and so any width, because newer releases count it in 64 bits.
 */
provider glib {
    /* @label callback */
    probe main__before_dispatch(const char *name, void *source, void *dispatch, void *callback,
                                void *data);
    probe main__after_dispatch(const char *name, void *source, void *dispatch, int is_finished);
    probe main__after_prepare(void *source, void *prepare, timeout_t timeout);
    probe main__after_check(void *source, void *check, int is_ready);
    probe main__source_attach(const char *name, void *source, void *context, unsigned id);
    probe main__source_destroy(const char *name, void *source, void *context);

    probe main__context_new(void *context);
    probe main__context_default(void *context);
    probe main__context_free(void *context);
    probe main__context_acquire(void *context, int succeeded);
    probe main__context_release(void *context);
    probe main__context_push_thread_default(void *context);
    probe main__context_pop_thread_default(void *context);
    probe main__context_before_prepare(void *context);
    probe main__context_after_prepare(void *context, int priority, int ready);
    probe main__context_before_query(void *context, int priority);
    probe main__context_after_query(void *context, timeout_t timeout, void *fds, int fd_count);
    probe main__context_before_check(void *context, int priority, void *fds, int fd_count);
    probe main__context_after_check(void *context, int ready);
    probe main__context_before_dispatch(void *context);
    probe main__context_after_dispatch(void *context);
    probe main__context_wakeup(void *context);
    probe main__context_wakeup_acknowledge(void *context);
    probe main__loop_new(void *loop, void *context);
    probe main__loop_quit(void *loop);

    probe idle__add(void *source, void *context, unsigned id, int priority, void *callback,
                    void *data);
    probe idle__dispatch(void *source, void *context, void *callback, void *data, int repeats);
    probe timeout__add(void *source, void *context, unsigned id, int priority, unsigned interval,
                       void *callback, void *data);
    probe timeout__dispatch(void *source, void *context, void *callback, void *data, int repeats);

    probe source__new(void *source, void *prepare, void *check, void *dispatch, void *finalize,
                      unsigned size);
    probe source__set_callback(void *source, void *callback, void *data, void *notify);
    probe source__set_callback_indirect(void *source, void *data, void *ref, void *unref,
                                        void *get);
    probe source__set_ready_time(void *source, int64_t time);
    probe source__set_priority(void *source, void *context, int priority);
    probe source__set_name(void *source, const char *name);
    probe source__add_child_source(void *source, void *child);
    probe source__before_free(void *source, void *context, void *finalize);

    probe thread__spawned(void *function, void *data, const char *name);
    probe quark__new(const char *text, unsigned quark);

    probe mem__alloc(void *memory, unsigned size, int is_zeroed, int may_fail);
    probe mem__realloc(void *memory, void *previous, unsigned size, int may_fail);
    probe mem__free(void *memory);
    probe slice__alloc(void *memory, size_t size);
    probe slice__free(void *memory, size_t size);
    probe rcbox__alloc(void *memory, size_t size, int is_atomic, int is_zeroed);
    probe rcbox__acquire(void *memory, int is_atomic);
    probe rcbox__release(void *memory, int is_atomic);
    probe rcbox__free(void *memory);
};

provider gobject {
    probe type__new(const char *name, size_t parent, size_t type);
    probe object__new(void *object, size_t type);
    probe object__ref(void *object, size_t type, int previous_count);
    probe object__unref(void *object, size_t type, int previous_count);
    probe object__dispose(void *object, size_t type, int is_last_unref);
    probe object__dispose__end(void *object, size_t type, int is_last_unref);
    probe object__finalize(void *object, size_t type);
    probe object__finalize__end(void *object, size_t type);
    probe signal__new(unsigned signal, const char *name, size_t type);
    /* @label signal */
    probe signal__emit(unsigned signal, unsigned detail, void *object, size_t type);
    probe signal__emit__end(unsigned signal, unsigned detail, void *object, size_t type);
};

provider gio {
    /* @key task. @label callback. */
    probe task__new(void *task, void *object, void *cancellable, void *callback, void *data);
    probe task__before_return(void *task, void *object, void *callback, void *data);
    probe task__set_task_data(void *task, void *data, void *destroy);
    probe task__set_priority(void *task, int priority);
    probe task__set_source_tag(void *task, void *tag);
    probe task__propagate(void *task, int failed);
    /* @key task. @label function. */
    probe task__before_run_in_thread(void *task, void *function);
    probe task__after_run_in_thread(void *task, int was_cancelled);
};
