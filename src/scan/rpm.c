/*
 * librpm reads the header and the payload's archive. It has to, since the archive of format 6 names
 * files only by their index in the header. Two threads work beside it. One computes the payload's
 * digest, because zstd payloads have no checksum of their own. The other decodes an xz payload and
 * pipes the result to librpm.
 */
#include "scan/rpm.h"

#include <fcntl.h>
#include <pthread.h>
#include <rpm/rpmfi.h>
#include <rpm/rpmlib.h>
#include <rpm/rpmlog.h>
#include <rpm/rpmpgp.h>
#include <rpm/rpmts.h>
#include <rpm/rpmarchive.h> /* it needs the others first */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "scan/format.h"
#include "scan/library.h"
#include "scan/stream.h"

// clang-format off
#define RPM_FUNCTIONS(F) \
    F(rpmInitCrypto) F(rpmlogSetCallback) F(rpmlogRecMessage) \
    F(rpmtsCreate) F(rpmtsSetVSFlags) F(rpmtsFree) \
    F(rpmReadPackageFile) F(headerGet) F(headerGetString) \
    F(headerIsSource) F(headerFree) F(rpmtdGetString) \
    F(rpmtdFreeData) F(fdDup) F(Fdopen) \
    F(Fclose) F(rpmDigestInit) F(rpmDigestUpdate) \
    F(rpmDigestFinal) F(rpmfilesNew) F(rpmfilesFN) \
    F(rpmfilesFree) F(rpmfiNewArchiveReader) F(rpmfiNext) \
    F(rpmfiFN) F(rpmfiFMode) F(rpmfiFSize) \
    F(rpmfiFLink) F(rpmfiFLinks) F(rpmfiArchiveHasContent) \
    F(rpmfilesFC) F(rpmfilesFFlags) F(rpmtdNextString) \
    F(rpmfiArchiveRead) F(rpmfiArchiveClose) F(rpmfiFree)
// clang-format on
LAZY_LIBRARY(lib, LIBRPM_SONAME, RPM_FUNCTIONS)

enum {
    /* These tags have different names in different releases of rpm. */
    TAG_PAYLOAD_SHA256 = 5092,
    TAG_PLAIN_PAYLOAD_SHA256 = 5097,
    PIPE_SIZE = 1 << 20,
    MAX_SCRIPTLET_SIZE = 64 << 10, /* it is searched once for each %ghost */
    DIGEST_STEP = 64 << 10,
};

static const char wrong_digest[] =
    "truncated or corrupt RPM: its payload does not match its digest";

struct rpm_reader {
    struct package *package;
    Header header;
    uint64_t payload_offset;
    char *digest;             /* of the payload as it is stored: computed, in hexadecimal */
    const char *plain_digest; /* of the decoded payload: as stated since rpm 4.16, or NULL */

    struct stream *xz;
    int pipe[2];
    struct error xz_error;
};

static int keep_message(rpmlogRec record, rpmlogCallbackData message)
{
    const char *text = lib.rpmlogRecMessage(record);

    if (message && ((struct buf *)message)->length == 0)
        buf_append(message, text, strcspn(text, "\n"));
    return 0;
}

static bool read_header(struct rpm_reader *reader)
{
    struct package *package = reader->package;
    AUTO_BUF message = {0};
    rpmts transaction = lib.rpmtsCreate();
    FD_t file = lib.fdDup(package->fd);

    lib.rpmlogSetCallback(keep_message, &message);
    lib.rpmtsSetVSFlags(transaction, RPMVSF_MASK_NOSIGNATURES | RPMVSF_NEEDPAYLOAD);

    rpmRC result = lib.rpmReadPackageFile(transaction, file, "header", &reader->header);
    lib.rpmlogSetCallback(keep_message, NULL);
    lib.Fclose(file);
    lib.rpmtsFree(transaction);
    reader->payload_offset = lseek(package->fd, 0, SEEK_CUR);
    return result == RPMRC_OK ||
           error_set(&package->error, NULL, "truncated or corrupt RPM: %s",
                     message.length ? buf_text(&message) : "its header is not valid");
}

static void *compute_digest(void *context)
{
    struct rpm_reader *reader = context;
    DIGEST_CTX digest = lib.rpmDigestInit(PGPHASHALGO_SHA256, RPMDIGEST_NONE);
    char block[DIGEST_STEP];
    ssize_t size;

    for (off_t at = (off_t)reader->payload_offset;
         (size = pread(reader->package->fd, block, sizeof block, at)) > 0; at += size)
        lib.rpmDigestUpdate(digest, block, size);
    lib.rpmDigestFinal(digest, (void **)&reader->digest, NULL, 1);
    return NULL;
}

/* Returns NULL if the header has none. The text lives as long as the header. */
static const char *stated_digest(const struct rpm_reader *reader, rpmTagVal tag)
{
    struct rpmtd_s value;

    if (!lib.headerGet(reader->header, tag, &value, HEADERGET_MINMEM))
        return NULL;

    const char *text = lib.rpmtdGetString(&value);
    lib.rpmtdFreeData(&value);
    return text ? text : "";
}

static bool digests_match(const char *stated, const char *computed)
{
    return stated && computed && !strcmp(stated, computed);
}

/* Packages from before rpm 4.14 state no digest; their compressors have checksums. */
static bool digest_is_right(const struct rpm_reader *reader)
{
    const char *packed = stated_digest(reader, TAG_PAYLOAD_SHA256), *plain = reader->plain_digest;

    return (!packed && !plain) || digests_match(packed, reader->digest) ||
           digests_match(plain, reader->digest);
}

static void *pump_xz(void *context)
{
    struct rpm_reader *reader = context;
    DIGEST_CTX digest =
        reader->plain_digest ? lib.rpmDigestInit(PGPHASHALGO_SHA256, RPMDIGEST_NONE) : NULL;
    AUTO_FREE char *computed = NULL;
    const void *block;
    sigset_t all;
    ssize_t size;

    /* If librpm stops reading, write() must fail and not raise SIGPIPE. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while ((size = stream_next(reader->xz, &block, &reader->xz_error)) > 0) {
        if (write(reader->pipe[1], block, size) != size)
            break;
        if (digest)
            lib.rpmDigestUpdate(digest, block, size);
    }
    if (digest)
        lib.rpmDigestFinal(digest, (void **)&computed, NULL, 1);
    if (size == 0 && reader->plain_digest && !digests_match(reader->plain_digest, computed))
        error_set(&reader->xz_error, NULL, "%s", wrong_digest);
    close(reader->pipe[1]);
    return NULL;
}

/* The digest is checked only at the end of the decoded bytes, which may be past the archive. */
static bool drain_pipe(struct rpm_reader *reader)
{
    char block[DIGEST_STEP];

    for (size_t total = 0; total <= MAX_TRAILING_BYTES;) {
        ssize_t size = read(reader->pipe[0], block, sizeof block);

        if (size <= 0)
            return size == 0 || error_errno(&reader->package->error, NULL, "read");
        total += size;
    }
    return error_set(&reader->package->error, NULL,
                     "more than the limit of %d MiB follows the end of its payload",
                     MAX_TRAILING_BYTES >> 20);
}

static ssize_t read_member(void *iterator, void *buffer, size_t size)
{
    return lib.rpmfiArchiveRead(iterator, buffer, size);
}

/* The payload has the contents of hard-linked files once. We deliver them under the first name. */
static bool add_file(struct package *package, rpmfiles files, rpmfi iterator)
{
    rpm_mode_t mode = lib.rpmfiFMode(iterator);
    struct member member = {
        .name = lib.rpmfiFN(iterator),
        .symlink = S_ISLNK(mode) ? lib.rpmfiFLink(iterator) : NULL,
        .size = lib.rpmfiFSize(iterator),
        .read = read_member,
        .source = iterator,
    };

    if (!package_count_member(package, &member))
        return false;
    if (member.symlink)
        return package_add(package, &member);
    if (S_ISDIR(mode))
        package_add_directory(package, member.name);
    if (!S_ISREG(mode) || !lib.rpmfiArchiveHasContent(iterator))
        return true;

    const int *links;
    uint32_t link_count = lib.rpmfiFLinks(iterator, &links);
    AUTO_FREE char *first = link_count > 1 ? lib.rpmfilesFN(files, links[0]) : NULL;
    if (first)
        member.name = first;

    bool ok = package_count_expansion(package, member.size) && package_add(package, &member);
    for (uint32_t i = 1; ok && i < link_count; i++) {
        AUTO_FREE char *name = lib.rpmfilesFN(files, links[i]);

        ok = package_add(package, &(struct member){.name = name, .hard_link = first});
    }
    return ok;
}

/* Whether a scriptlet makes the file a link that update-alternatives manages. */
static bool is_alternative(const struct rpm_reader *reader, const char *path)
{
    static const rpmTagVal scriptlets[] = {RPMTAG_POSTIN, RPMTAG_POSTTRANS};

    for (size_t i = 0; i < COUNT_OF(scriptlets); i++) {
        const char *text = lib.headerGetString(reader->header, scriptlets[i]);

        if (!text || strnlen(text, MAX_SCRIPTLET_SIZE) == MAX_SCRIPTLET_SIZE)
            continue;
        if (strstr(text, "alternatives") && strstr(text, path))
            return true;
    }
    return false;
}

/* A %ghost is listed in the header, but is not in the payload. */
static bool add_ghost(struct rpm_reader *reader, const char *path)
{
    struct package *package = reader->package;
    struct member member = {.name = path};

    if (!package_count_member(package, &member))
        return false;
    if (is_alternative(reader, path)) {
        AUTO_FREE char *target = xasprintf(ALTERNATIVES_DIRECTORY "%s", basename(path));

        member.symlink = target;
        return package_add(package, &member);
    }
    if (is_script_name(path)) {
        struct scanned_file file = {
            .kind = FILE_GHOST_SCRIPT,
            .location = {.package = package->name, .file = path},
            .path = path,
        };
        scanner_deliver(package->scanner, &file);
    }
    return true;
}

static bool add_ghosts(struct rpm_reader *reader, rpmfiles files)
{
    for (int i = 0; i < (int)lib.rpmfilesFC(files); i++) {
        if (!(lib.rpmfilesFFlags(files, i) & RPMFILE_GHOST))
            continue;

        AUTO_FREE char *path = lib.rpmfilesFN(files, i);
        if (path && !add_ghost(reader, path))
            return false;
    }
    return true;
}

/* sdtkit's spec template has "Provides: sdt-tapset(NAME)" when probes are on. */
static void add_tapset_promises(struct rpm_reader *reader)
{
    struct package *package = reader->package;
    struct rpmtd_s provides;

    if (!lib.headerGet(reader->header, RPMTAG_PROVIDENAME, &provides, HEADERGET_MINMEM))
        return;
    for (const char *name; (name = lib.rpmtdNextString(&provides));) {
        struct scanned_file promise = {
            .kind = FILE_TAPSET_PROMISE, .location.package = package->name, .path = name};

        if (text_starts_with(name, "sdt-tapset("))
            scanner_deliver(package->scanner, &promise);
    }
    lib.rpmtdFreeData(&provides);
}

static bool read_archive(struct rpm_reader *reader, int fd, const char *compressor)
{
    struct package *package = reader->package;
    AUTO_FREE char *mode = xasprintf("r.%s", compressor);
    FD_t raw = lib.fdDup(fd), payload = lib.Fdopen(raw, mode);
    rpmfiles files = lib.rpmfilesNew(NULL, reader->header, RPMTAG_BASENAMES, RPMFI_KEEPHEADER);
    rpmfi iterator = payload && files
                         ? lib.rpmfiNewArchiveReader(payload, files, RPMFI_ITER_READ_ARCHIVE)
                         : NULL;
    int status = RPMERR_INTERNAL;
    bool ok = true;

    while (ok && iterator && (status = lib.rpmfiNext(iterator)) >= 0)
        ok = add_file(package, files, iterator);
    if (ok && status != RPMERR_ITER_END)
        ok = error_set(&package->error, NULL, "truncated or corrupt RPM: cannot read its payload");
    if (ok && package->scanner->thorough) {
        add_tapset_promises(reader);
        ok = add_ghosts(reader, files);
    }
    lib.rpmfiArchiveClose(iterator);
    lib.rpmfiFree(iterator);
    lib.rpmfilesFree(files);
    lib.Fclose(payload ? payload : raw);
    return ok;
}

static bool start_thread(struct rpm_reader *reader, pthread_t *thread, void *(*run)(void *))
{
    int failure = pthread_create(thread, NULL, run, reader);

    return !failure ||
           error_set(&reader->package->error, NULL, "cannot start a thread: %s", strerror(failure));
}

static bool read_xz_archive(struct rpm_reader *reader)
{
    struct package *package = reader->package;
    pthread_t pump;

    /* xz's own check and the RPM's digest cover the same bytes, and librpm's SHA-256 is several
     * times as fast as liblzma's. */
    reader->xz =
        stream_open(package->fd, reader->payload_offset, package->size - reader->payload_offset,
                    reader->plain_digest ? XZ_CHECK_BY_CALLER : XZ_CHECK_OWN, &package->error);
    if (!reader->xz)
        return false;
    if (pipe2(reader->pipe, O_CLOEXEC) != 0)
        return error_errno(&package->error, NULL, "make a pipe");
    fcntl(reader->pipe[1], F_SETPIPE_SZ, PIPE_SIZE);

    /* librpm would take a short read from the pipe for the end of the payload. Its gzip reader
     * retries short reads, and passes data that is not compressed through. */
    bool started = start_thread(reader, &pump, pump_xz);
    bool ok = started && read_archive(reader, reader->pipe[0], "gzip") && drain_pipe(reader);
    close(reader->pipe[0]);
    if (started)
        pthread_join(pump, NULL);
    else
        close(reader->pipe[1]);
    if (reader->xz_error.message)
        return error_set(&package->error, NULL, "%s", reader->xz_error.message);
    return ok;
}

static bool read_files(struct rpm_reader *reader)
{
    const char *compressor = lib.headerGetString(reader->header, RPMTAG_PAYLOADCOMPRESSOR);
    int fd = reader->package->fd;

    /* A source package installs nothing, and may hold a tapset's template. */
    if (lib.headerIsSource(reader->header))
        return true;
    if (compression_at(fd, reader->payload_offset) == COMPRESSION_XZ)
        return read_xz_archive(reader);
    return read_archive(reader, fd, compressor ? compressor : "gzip");
}

static bool read_payload(struct rpm_reader *reader)
{
    struct package *package = reader->package;
    pthread_t digester;

    reader->plain_digest = stated_digest(reader, TAG_PLAIN_PAYLOAD_SHA256);
    if (!start_thread(reader, &digester, compute_digest))
        return false;

    bool ok = read_files(reader);
    pthread_join(digester, NULL);
    if (!digest_is_right(reader))
        return error_set(&package->error, NULL, "%s", wrong_digest);
    return ok;
}

bool rpm_scan(struct package *package)
{
    struct rpm_reader reader = {.package = package};

    if (!load_lib(&package->error))
        return false;
    lib.rpmInitCrypto();

    bool ok = read_header(&reader) && read_payload(&reader);
    lib.headerFree(reader.header);
    stream_close(reader.xz);
    error_free(&reader.xz_error);
    free(reader.digest);
    return ok;
}
