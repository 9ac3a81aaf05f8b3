/* PostgreSQL 11 to 15. Later releases differ only in the probes of postgresql-16.d. */
provider postgresql {
    /* @label query */
    probe query__start(const char *query);
    probe query__done(const char *query);
    probe query__parse__start(const char *query);
    probe query__parse__done(const char *query);
    probe query__rewrite__start(const char *query);
    probe query__rewrite__done(const char *query);
    /* It fires between statements, also after an error that aborts no transaction. @aborts. */
    probe statement__status(const char *query);

    probe transaction__start(uint32_t local_id);
    probe transaction__commit(uint32_t local_id);
    /* @aborts */
    probe transaction__abort(uint32_t local_id);

    /* What the four fields of a lock's tag hold depends on its type. */
    probe lock__wait__start(uint32_t field1, uint32_t field2, uint32_t field3, uint16_t field4,
                            uint8_t type, int mode);
    probe lock__wait__done(uint32_t field1, uint32_t field2, uint32_t field3, uint16_t field4,
                           uint8_t type, int mode);

    /* @label lock */
    probe lwlock__wait__start(const char *lock, int mode);
    probe lwlock__wait__done(const char *lock, int mode);
    probe lwlock__acquire(const char *lock, int mode);
    probe lwlock__acquire__or__wait(const char *lock, int mode);
    probe lwlock__acquire__or__wait__fail(const char *lock, int mode);
    probe lwlock__condacquire(const char *lock, int mode);
    probe lwlock__condacquire__fail(const char *lock, int mode);
    probe lwlock__release(const char *lock);

    probe sort__start(int type, bool unique, int keys, int work_mem, bool random_access,
                      int parallel);
    probe sort__done(bool on_disk, long space);

    probe buffer__read__start(int fork, uint32_t block, uint32_t tablespace, uint32_t database,
                              uint32_t relation, int backend, bool extends);
    probe buffer__read__done(int fork, uint32_t block, uint32_t tablespace, uint32_t database,
                             uint32_t relation, int backend, bool extends, bool found);
    probe buffer__flush__start(int fork, uint32_t block, uint32_t tablespace, uint32_t database,
                               uint32_t relation);
    probe buffer__flush__done(int fork, uint32_t block, uint32_t tablespace, uint32_t database,
                              uint32_t relation);
    probe buffer__write__dirty__start(int fork, uint32_t block, uint32_t tablespace,
                                      uint32_t database, uint32_t relation);
    probe buffer__write__dirty__done(int fork, uint32_t block, uint32_t tablespace,
                                     uint32_t database, uint32_t relation);
    probe smgr__md__read__start(int fork, uint32_t block, uint32_t tablespace, uint32_t database,
                                uint32_t relation, int backend);
    probe smgr__md__read__done(int fork, uint32_t block, uint32_t tablespace, uint32_t database,
                               uint32_t relation, int backend, int bytes, int requested);
    probe smgr__md__write__start(int fork, uint32_t block, uint32_t tablespace, uint32_t database,
                                 uint32_t relation, int backend);
    probe smgr__md__write__done(int fork, uint32_t block, uint32_t tablespace, uint32_t database,
                                uint32_t relation, int backend, int bytes, int requested);
    probe wal__insert(uint8_t resource_manager, uint8_t info);

    probe checkpoint__start(int flags);
    probe checkpoint__done(int written, int buffers, int wal_added, int wal_removed,
                           int wal_recycled);
    probe buffer__checkpoint__start(int flags);
    probe buffer__sync__start(int buffers, int dirty);
    probe buffer__sync__written(int buffer);
    probe buffer__sync__done(int buffers, int written, int dirty);
    probe clog__checkpoint__start(bool is_normal);
    probe clog__checkpoint__done(bool is_normal);
    probe subtrans__checkpoint__start(bool is_normal);
    probe subtrans__checkpoint__done(bool is_normal);
    probe multixact__checkpoint__start(bool is_normal);
    probe multixact__checkpoint__done(bool is_normal);
};
