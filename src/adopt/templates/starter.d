/*
 * Static probes. To add one, declare it here with a comment, run make, and call it:
 *
 *     probe request_done(const char *path, int status);
 *
 *     @MACRO@_REQUEST_DONE(path, status);
 */

provider @PROVIDER@ {
    /* Work begins. */
    probe start();
};
