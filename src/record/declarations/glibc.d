/* The GNU C library 2.34 and later, if it was configured with --enable-systemtap. */
provider libc {
    probe pthread_create(void *thread, void *attributes, void *function, void *argument);
    probe pthread_start(void *thread, void *function, void *argument);
    probe pthread_join(void *thread);
    probe pthread_join_ret(void *thread, int error, void *result);

    probe mutex_init(void *mutex);
    probe mutex_destroy(void *mutex);
    /* @label mutex */
    probe mutex_entry(void *mutex);
    probe mutex_acquired(void *mutex);
    probe mutex_release(void *mutex);
    /* @label mutex */
    probe mutex_timedlock_entry(void *mutex, void *deadline);
    probe mutex_clocklock_entry(void *mutex, int clock, void *deadline);
    probe mutex_timedlock_acquired(void *mutex);
    probe cond_init(void *condition, void *attributes);
    probe cond_destroy(void *condition);
    probe cond_wait(void *condition, void *mutex);
    probe cond_signal(void *condition);
    probe cond_broadcast(void *condition);
    /* @label lock */
    probe rdlock_entry(void *lock);
    probe rdlock_acquire_read(void *lock);
    /* @label lock */
    probe wrlock_entry(void *lock);
    probe wrlock_acquire_write(void *lock);
    probe rwlock_unlock(void *lock);
    probe rwlock_destroy(void *lock);
    probe lll_lock_wait(void *futex);
    probe lll_lock_wait_private(void *futex);

    probe setjmp(void *buffer, int saves_mask, void *target);
    probe longjmp(void *buffer, int value, void *target);
    probe longjmp_target(void *buffer, int value, void *target);

    probe memory_sbrk_more(void *brk, long size);
    probe memory_sbrk_less(void *brk, long size);
    probe memory_heap_new(void *heap, size_t size);
    probe memory_heap_more(void *heap, size_t size);
    probe memory_heap_less(void *heap, size_t size);
    probe memory_heap_free(void *heap, size_t size);
    probe memory_arena_new(void *arena, size_t size);
    probe memory_arena_retry(size_t size, void *arena);
    probe memory_arena_reuse(void *arena, void *avoided);
    probe memory_arena_reuse_free_list(void *arena);
    probe memory_arena_reuse_wait(void *mutex, void *arena, void *avoided);
    probe memory_malloc_retry(size_t size);
    probe memory_calloc_retry(size_t size);
    probe memory_realloc_retry(size_t size, void *memory);
    probe memory_memalign_retry(size_t size, size_t alignment);
    probe memory_tcache_double_free(void *memory, size_t bin);

    probe memory_mallopt(int parameter, int value);
    probe memory_mallopt_arena_max(size_t value, size_t previous);
    probe memory_mallopt_arena_test(size_t value, size_t previous);
    probe memory_mallopt_free_dyn_thresholds(size_t mmap_threshold, size_t trim_threshold);
    probe memory_mallopt_mmap_max(int value, int previous, int was_fixed);
    probe memory_mallopt_mmap_threshold(size_t value, size_t previous, int was_fixed);
    probe memory_mallopt_mxfast(size_t value, size_t previous);
    probe memory_mallopt_perturb(int value, int previous);
    probe memory_mallopt_top_pad(size_t value, size_t previous, int was_fixed);
    probe memory_mallopt_trim_threshold(size_t value, size_t previous, int was_fixed);
    probe memory_tunable_tcache_count(size_t value, size_t previous);
    probe memory_tunable_tcache_max_bytes(size_t value, size_t previous);
    probe memory_tunable_tcache_unsorted_limit(size_t value, size_t previous);
};

/* The dynamic loader, which has its own copy of some of the library's code. */
provider rtld {
    probe init_start(long name_space, void *debug);
    probe init_complete(long name_space, void *debug);
    probe map_start(long name_space, void *debug);
    probe map_complete(long name_space, void *debug, void *link_map);
    probe map_failed(long name_space, void *debug);
    probe reloc_start(long name_space, void *debug);
    probe reloc_complete(long name_space, void *debug, void *link_map);
    probe unmap_start(long name_space, void *debug);
    probe unmap_complete(long name_space, void *debug);

    probe lll_lock_wait(void *futex);
    probe lll_lock_wait_private(void *futex);
    probe setjmp(void *buffer, int saves_mask, void *target);
    probe longjmp(void *buffer, int value, void *target);
    probe longjmp_target(void *buffer, int value, void *target);
};
