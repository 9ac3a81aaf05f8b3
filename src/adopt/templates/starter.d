/*
 * Static probes. To add some, declare them here with a comment, run make, and call them:
 *
 *     probe request_start(uint64_t id, const char *path);
 *     probe request_done(uint64_t id, int status);
 *
 *     @MACRO@_REQUEST_START(id, path);
 */

provider @PROVIDER@ {
    /* Work begins. */
    probe start();
};
