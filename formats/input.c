/* Reads input files and streams. A regular file is read with pread, and after each read its size and time
 * must still be what they were when it was opened. A stream is read in order, with its head kept aside. */
#include "formats/input.h"

#include "runtime/buffer.h"
#include "support/bits.h"
#include "support/copy.h"
#include "support/host.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHARE_BYTES = 256 << 10, CACHED_BYTES = 32 << 10, CUT = -1 };

/* Memory that an input owns, in a list. */
struct qn_loaded {
    void *memory;
    uint64_t bytes;
    struct qn_loaded *next;
};

/* The inputs that have lent something. Callers hand the addresses back in structs of their own, so only the
 * address can lead to the file. */
static LIST_HEAD(, qn_input) mapped;
static pthread_mutex_t mapped_lock = PTHREAD_MUTEX_INITIALIZER;

static quern_status fail_to_read(int number) {
    char cause[128];
    if (number == ENOMEM)
        return qn_fail_host_memory();
    return qn_fail(QUERN_INVALID, "%s", strerror_r(number, cause, sizeof cause));
}

/* One read of a regular file, which threads share. */
struct transfer {
    int descriptor;
    char *to;
    uint64_t offset;
    atomic_int failure; /* an errno, or CUT */
};

static void read_part(struct transfer *transfer, char *to, uint64_t first, uint64_t bytes) {
    for (uint64_t done = 0; done < bytes && !transfer->failure;) {
        const ssize_t more =
            pread(transfer->descriptor, to + done, bytes - done, (off_t)(transfer->offset + first + done));
        if (more > 0)
            done += (uint64_t)more;
        else if (more == 0 || errno != EINTR)
            transfer->failure = more ? errno : CUT;
    }
}

static void read_share(void *user, uint64_t first, uint64_t end, unsigned thread) {
    (void)thread;
    struct transfer *transfer = user;
    read_part(transfer, transfer->to + first, first, end - first);
}

/* The same for a card to read next, which is slow where the kernel has left the bytes in a core's cache. */
static void read_share_uncached(void *user, uint64_t first, uint64_t end, unsigned thread) {
    (void)thread;
    struct transfer *transfer = user;
    _Alignas(64) char cached[CACHED_BYTES];
    for (; first < end; first += sizeof cached) {
        const uint64_t bytes = qn_min(sizeof cached, end - first);
        read_part(transfer, cached, first, bytes);
        if (!transfer->failure)
            qn_copy_uncached(transfer->to + first, cached, bytes);
    }
    explicit_bzero(cached, sizeof cached);
}

/* Reads a range of a regular file, and refuses it if the file has changed since it was opened. */
static quern_status read_shares(const struct qn_input *input, struct qn_threads *threads, qn_loop_body *read,
                                void *to, uint64_t offset, uint64_t bytes) {
    struct transfer transfer = {input->descriptor, to, offset, 0};
    qn_parallel_for(threads, bytes, SHARE_BYTES, read, &transfer);
    struct stat now;
    if (transfer.failure > 0 || fstat(input->descriptor, &now) != 0)
        return fail_to_read(transfer.failure > 0 ? transfer.failure : errno);
    QN_REQUIRE(!transfer.failure && (uint64_t)now.st_size == input->bytes &&
                   now.st_mtim.tv_sec == input->modified.tv_sec &&
                   now.st_mtim.tv_nsec == input->modified.tv_nsec,
               "the file was rewritten or cut while it was in use");
    return QUERN_OK;
}

static quern_status read_file(const struct qn_input *input, struct qn_threads *threads, void *to,
                              uint64_t offset, uint64_t bytes) {
    if (!input->memory)
        return read_shares(input, threads, read_share, to, offset, bytes);
    qn_parallel_copy(threads, to, input->memory + offset, bytes);
    return QUERN_OK;
}

/* The quern_reader of a descriptor that is no regular file. It waits for bytes, even if that is
 * non-blocking. */
static int64_t read_pipe(void *user, void *to, size_t bytes) {
    const struct qn_input *input = user;
    for (;;) {
        const ssize_t more = read(input->descriptor, to, bytes);
        if (more >= 0 || (errno != EINTR && errno != EAGAIN))
            return more;
        poll(&(struct pollfd){.fd = input->descriptor, .events = POLLIN}, 1, -1);
    }
}

/* Reads until *done is `bytes`, or the stream ends. */
static quern_status read_stream(const struct qn_input *input, uint8_t *to, uint64_t bytes, uint64_t *done) {
    for (int64_t more = 1; *done < bytes && more; *done += (uint64_t)more) {
        const size_t most = qn_min(bytes - *done, SHARE_BYTES);
        more = input->stream.read(input->stream.user, to + *done, most);
        if (more < 0 && input->has_descriptor)
            return fail_to_read(errno);
        QN_REQUIRE((uint64_t)more <= most, "the reader failed");
    }
    return QUERN_OK;
}

/* Moves on by what there is of `bytes`, in a regular file. */
static uint64_t advance(struct qn_input *input, uint64_t bytes) {
    const uint64_t there = qn_min(bytes, input->bytes - input->at);
    input->at += there;
    input->overrun |= there < bytes;
    return there;
}

/* Reads the next bytes of either kind of input. */
static quern_status read_on(struct qn_input *input, struct qn_threads *threads, void *to, uint64_t bytes) {
    const uint64_t start = input->at;
    if (!input->stream.read)
        return read_file(input, threads, to, start, advance(input, bytes));
    uint64_t done = start < input->head_bytes ? qn_min(bytes, input->head_bytes - start) : 0;
    if (done)
        memcpy(to, input->head + start, done);
    if (input->head_bytes == QN_HEAD_BYTES && !input->overrun) /* otherwise it has ended */
        QN_TRY(read_stream(input, to, bytes, &done));
    input->at += done;
    input->overrun |= done < bytes;
    return QUERN_OK;
}

static quern_status read_head(struct qn_input *input) {
    uint64_t bytes = qn_min(input->bytes, QN_HEAD_BYTES);
    QN_TRY(input->stream.read ? read_stream(input, input->head, QN_HEAD_BYTES, &bytes)
                              : read_file(input, NULL, input->head, 0, bytes));
    input->head_bytes = bytes;
    QN_REQUIRE(bytes || input->may_be_empty, "the file is empty");
    return QUERN_OK;
}

quern_status qn_input_open(struct qn_input *input, const char *path, enum qn_input_kind kind) {
    input->descriptor = open(path, O_RDONLY | O_CLOEXEC | (kind == QN_REGULAR_FILE ? O_NONBLOCK : 0));
    /* Node.js gives its children sockets, which cannot be opened anew. */
    if (input->descriptor < 0 && errno == ENXIO && strcmp(path, "/dev/stdin") == 0)
        input->descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    input->has_descriptor = input->descriptor >= 0;
    struct stat facts;
    if (!input->has_descriptor || fstat(input->descriptor, &facts) != 0)
        return fail_to_read(errno);
    if (S_ISREG(facts.st_mode)) {
        input->bytes = (uint64_t)facts.st_size;
        input->modified = facts.st_mtim;
    } else {
        QN_REQUIRE(kind == QN_FILE_OR_PIPE, "this is not a regular file");
        input->stream = (quern_reader){read_pipe, input};
    }
    return read_head(input);
}

quern_status qn_input_open_stream(struct qn_input *input, const quern_reader *reader) {
    input->stream = *reader;
    return read_head(input);
}

quern_status qn_input_open_given(struct qn_input *input, quern_input given, enum qn_input_kind kind) {
    QN_REQUIRE(qn_is_given(given), "the input's path and data are both NULL");
    if (!given.data)
        return qn_input_open(input, given.path, kind);
    input->memory = given.data;
    input->bytes = given.bytes;
    return read_head(input);
}

void qn_input_close(struct qn_input *input) {
    if (input->mapping) {
        pthread_mutex_lock(&mapped_lock);
        LIST_REMOVE(input, among_mapped);
        pthread_mutex_unlock(&mapped_lock);
        munmap((void *)input->mapping, input->bytes);
    }
    for (struct qn_loaded *next; input->loaded; input->loaded = next) {
        next = input->loaded->next;
        if (input->is_secret && input->loaded->memory)
            explicit_bzero(input->loaded->memory, input->loaded->bytes);
        free(input->loaded->memory);
        free(input->loaded);
    }
    if (input->has_descriptor)
        close(input->descriptor);
    explicit_bzero(input, sizeof *input);
}

quern_status qn_input_read(struct qn_input *input, void *to, uint64_t bytes) {
    return read_on(input, NULL, to, bytes);
}

quern_status qn_input_skip(struct qn_input *input, uint64_t bytes) {
    if (!input->stream.read) {
        advance(input, bytes);
        return QUERN_OK;
    }
    void *unwanted = malloc(SHARE_BYTES);
    quern_status status = unwanted ? QUERN_OK : qn_fail_host_memory();
    for (uint64_t done = 0; done < bytes && status == QUERN_OK && !input->overrun; done += SHARE_BYTES)
        status = qn_input_read(input, unwanted, qn_min(bytes - done, SHARE_BYTES));
    free(unwanted);
    return status;
}

/* Whether the input is known to have fewer than `bytes` left. Of a stream, only reading tells. */
static bool lacks(const struct qn_input *input, uint64_t bytes) {
    return input->overrun || (!input->stream.read && bytes > input->bytes - input->at);
}

quern_status qn_input_load(struct qn_input *input, struct qn_threads *threads, uint64_t bytes,
                           void **memory) {
    *memory = NULL;
    if (lacks(input, bytes))
        return qn_input_skip(input, bytes);
    struct qn_loaded *loaded = malloc(sizeof *loaded);
    QN_ALLOCATED(loaded);
    *loaded = (struct qn_loaded){.bytes = bytes, .next = input->loaded};
    input->loaded = loaded;
    QN_TRY(qn_host_allocate(threads, qn_max(bytes, 1), &loaded->memory));
    QN_TRY(read_on(input, threads, loaded->memory, bytes));
    *memory = input->overrun ? NULL : loaded->memory;
    return QUERN_OK;
}

/* Maps a regular file, so that it has addresses to lend. */
static quern_status map(struct qn_input *input) {
    const void *mapping = mmap(NULL, input->bytes, PROT_READ, MAP_SHARED, input->descriptor, 0);
    if (mapping == MAP_FAILED)
        return fail_to_read(errno);
    input->mapping = mapping;
    pthread_mutex_lock(&mapped_lock);
    LIST_INSERT_HEAD(&mapped, input, among_mapped);
    pthread_mutex_unlock(&mapped_lock);
    return QUERN_OK;
}

quern_status qn_input_lend(struct qn_input *input, uint64_t bytes, const void **memory) {
    if (input->stream.read || lacks(input, bytes))
        return qn_input_load(input, NULL, bytes, (void **)memory);
    if (!input->mapping && !input->memory)
        QN_TRY(map(input));
    *memory = (input->memory ? input->memory : input->mapping) + input->at;
    return qn_input_skip(input, bytes);
}

/* The open input that lent this address, or NULL for ordinary memory. */
static const struct qn_input *lender_of(const void *memory) {
    pthread_mutex_lock(&mapped_lock);
    const struct qn_input *input = LIST_FIRST(&mapped);
    while (input && (uintptr_t)memory - (uintptr_t)input->mapping >= input->bytes)
        input = LIST_NEXT(input, among_mapped);
    pthread_mutex_unlock(&mapped_lock);
    return input;
}

quern_status qn_lent_copy(struct qn_threads *threads, void *to, const void *from, uint64_t bytes) {
    const struct qn_input *input = lender_of(from);
    if (input)
        return read_file(input, threads, to, (uint64_t)((const uint8_t *)from - input->mapping), bytes);
    memcpy(to, from, bytes);
    return QUERN_OK;
}

quern_status qn_lent_load(struct qn_threads *threads, const void **array, uint64_t bytes, void **copy) {
    if (!bytes || !lender_of(*array))
        return QUERN_OK;
    QN_TRY(qn_host_allocate(threads, bytes, copy));
    QN_TRY(qn_lent_copy(threads, *copy, *array, bytes));
    *array = *copy;
    return QUERN_OK;
}

static quern_status copy_piece(struct qn_threads *threads, void *to, const void *from, uint64_t at,
                               uint64_t bytes) {
    const struct qn_input *input = lender_of(from);
    return read_shares(input, threads, read_share_uncached, to,
                       (uint64_t)((const uint8_t *)from - input->mapping) + at, bytes);
}

quern_status qn_lent_write_slice(quern_slice to, const void *from) {
    return lender_of(from) ? qn_buffer_write_by(to.buffer, to.offset, copy_piece, from, to.bytes)
                           : quern_buffer_write(to.buffer, to.offset, from, to.bytes, NULL);
}
