/* The probes that PostgreSQL 16 added or changed. */
provider postgresql {
    probe buffer__read__start(int fork, uint32_t block, uint32_t tablespace, uint32_t database,
                              uint32_t relation, int backend);
    probe buffer__read__done(int fork, uint32_t block, uint32_t tablespace, uint32_t database,
                             uint32_t relation, int backend, bool found);
    probe buffer__extend__start(int fork, uint32_t tablespace, uint32_t database,
                                uint32_t relation, int backend, uint32_t requested);
    probe buffer__extend__done(int fork, uint32_t tablespace, uint32_t database, uint32_t relation,
                               int backend, uint32_t added, uint32_t first_block);
};
