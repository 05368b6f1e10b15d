/* A draft lies in its file's folder. Where the file system allows, it has no name until it is complete, so
 * that a killed process leaves nothing behind. */
#include "support/output.h"

#include "support/bits.h"
#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LEAST_EARLY_BYTES = 1 << 20 };

/* Records errno as the failure unless `done`. */
static quern_status expect(struct qn_output *output, bool done) {
    char cause[128];
    if (!done)
        output->status = qn_fail(QUERN_INVALID, "%s: cannot write the file: %s", output->path,
                                 strerror_r(errno, cause, sizeof cause));
    return output->status;
}

/* The descriptor by which the process already writes the file: standard output, standard error, or the one
 * in a path /dev/fd/N. Opening the path anew would lose its position, and cannot be done for a socket. */
static int find_writer(const char *path, const struct stat *file) {
    static const char folder[] = "/dev/fd/";
    const bool numbered = strncmp(path, folder, strlen(folder)) == 0;
    const int candidates[] = {numbered ? (int)strtol(path + strlen(folder), NULL, 10) : -1, STDOUT_FILENO,
                              STDERR_FILENO};
    for (size_t i = 0; i < QN_COUNT(candidates); i++) {
        struct stat facts;
        if (candidates[i] >= 0 && fstat(candidates[i], &facts) == 0 && facts.st_dev == file->st_dev &&
            facts.st_ino == file->st_ino && (fcntl(candidates[i], F_GETFL) & O_ACCMODE) != O_RDONLY)
            return candidates[i];
    }
    return -1;
}

/* The length of a path up to and with its last slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Follows links to where nothing is yet, as opening the path would. */
static bool follow_dangling_links(char path[PATH_MAX]) {
    enum { MOST_LINKS = 40 };
    char link[PATH_MAX];
    for (unsigned followed = 0; followed <= MOST_LINKS; followed++) {
        const ssize_t length = readlink(path, link, sizeof link);
        if (length < 0)
            return errno == ENOENT;
        const size_t kept = link[0] == '/' ? 0 : (size_t)folder_length(path);
        errno = ENAMETOOLONG;
        if (kept + (size_t)length >= PATH_MAX)
            return false;
        memcpy(path + kept, link, (size_t)length);
        path[kept + (size_t)length] = '\0';
    }
    errno = ELOOP;
    return false;
}

/* The real path of the file, or for a new one that of its folder and its name. */
static bool find_target(struct qn_output *output) {
    if (realpath(output->path, output->target))
        return true;
    char path[PATH_MAX], folder[PATH_MAX], real[PATH_MAX];
    if (errno != ENOENT || snprintf(path, sizeof path, "%s", output->path) >= PATH_MAX ||
        !follow_dangling_links(path))
        return false;
    const char *name = path + folder_length(path);
    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    if (!*name || !realpath(folder, real))
        return false;
    errno = ENAMETOOLONG;
    return snprintf(output->target, PATH_MAX, "%s/%s", real, name) < PATH_MAX;
}

static bool name_draft(struct qn_output *output) {
    uint64_t token;
    if (getentropy(&token, sizeof token) != 0)
        return false;
    snprintf(output->draft, PATH_MAX, "%.*squern-%016" PRIx64 ".part", folder_length(output->target),
             output->target, token);
    return true;
}

static bool open_draft(struct qn_output *output, unsigned mode) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", folder_length(output->target), output->target);
    output->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (output->descriptor < 0 && name_draft(output))
        output->descriptor = open(output->draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    return output->descriptor >= 0;
}

quern_status qn_output_open(struct qn_output *output, const char *path, unsigned mode) {
    *output = (struct qn_output){.path = path, .descriptor = -1};
    struct stat old;
    output->replaces = stat(path, &old) == 0;
    if (!output->replaces) /* another error may be the kernel's refusal to follow a stranger's link */
        return expect(output, errno == ENOENT && find_target(output) && open_draft(output, mode));
    const int writer = find_writer(path, &old);
    output->is_stream = writer >= 0 || !S_ISREG(old.st_mode);
    if (writer >= 0) {
        output->descriptor = fcntl(writer, F_DUPFD_CLOEXEC, 0);
        return expect(output, output->descriptor >= 0);
    }
    errno = EISDIR;
    QN_TRY(expect(output, !S_ISDIR(old.st_mode) && access(path, W_OK) == 0));
    if (output->is_stream)
        return QUERN_OK;
    QN_TRY(expect(output, find_target(output) && open_draft(output, old.st_mode & 0777)));
    fchmod(output->descriptor, old.st_mode & 0777); /* some file systems have no modes */
    return QUERN_OK;
}

quern_status qn_output_write(struct qn_output *output, const void *data, uint64_t bytes) {
    QN_TRY(output->status);
    if (output->descriptor < 0) { /* not earlier: a pipe's reader would take a discard for the end */
        output->descriptor = open(output->path, O_WRONLY | O_APPEND | O_CLOEXEC);
        QN_TRY(expect(output, output->descriptor >= 0));
    }
    for (uint64_t done = 0; done < bytes;) {
        const ssize_t more = write(output->descriptor, (const char *)data + done, bytes - done);
        if (more < 0 && errno == EAGAIN) /* an inherited descriptor may be non-blocking */
            poll(&(struct pollfd){.fd = output->descriptor, .events = POLLOUT}, 1, -1);
        else
            QN_TRY(expect(output, more >= 0 || errno == EINTR));
        done += more > 0 ? (uint64_t)more : 0;
    }
    output->written += bytes;
    /* The disk starts on what `complete` will wait for. That reports any failure. */
    if (output->replaces && !output->is_stream && bytes >= LEAST_EARLY_BYTES)
        sync_file_range(output->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    return QUERN_OK;
}

/* A draft that replaces a file reaches the disk first, so that a power cut cannot take both. */
static quern_status complete(struct qn_output *output) {
    if (output->status != QUERN_OK || output->is_stream)
        return output->status;
    QN_TRY(expect(output, !output->replaces || fsync(output->descriptor) == 0));
    if (!output->draft[0]) {
        char link[32];
        snprintf(link, sizeof link, "/proc/self/fd/%d", output->descriptor);
        QN_TRY(expect(output, name_draft(output) &&
                                  linkat(AT_FDCWD, link, AT_FDCWD, output->draft, AT_SYMLINK_FOLLOW) == 0));
    }
    const int closed = close(output->descriptor);
    output->descriptor = -1;
    return expect(output, closed == 0);
}

quern_status qn_output_commit(struct qn_output *outputs, size_t count) {
    quern_status status = QUERN_OK;
    for (size_t i = 0; i < count && status == QUERN_OK; i++)
        status = complete(&outputs[i]);
    for (size_t i = 0; i < count; i++) {
        if (status == QUERN_OK && !outputs[i].is_stream)
            status = expect(&outputs[i], rename(outputs[i].draft, outputs[i].target) == 0);
        qn_output_discard(&outputs[i]);
    }
    return status;
}

void qn_output_discard(struct qn_output *output) {
    if (output->descriptor >= 0)
        close(output->descriptor);
    if (output->draft[0])
        unlink(output->draft);
    output->descriptor = -1;
    output->draft[0] = '\0';
}
