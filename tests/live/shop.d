provider shop {
    /** @label name */
    probe request_start(int id, const char *name);
    probe request_done(int id);
    probe batch_start();
    probe batch_done();
    /** @key id */
    probe job_start(int id);
    probe job_done(int id);
    /* These overlap, and have no tag that says so. */
    probe task_start(int id);
    probe task_done(int id);
    probe error(int code);
};
