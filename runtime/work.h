/* A piece of work on slices: what a workload hands to its job, which brings them to one device and calls it
 * back to launch its kernels there. The workload checks only its own sizes.
 *
 * An operand is a list of slices, which a kernel reaches as one buffer, the slab, and an offset for each.
 * Where memory handles are pointers, an offset leads anywhere. Elsewhere an operand that is spread over
 * several buffers is copied into one, and back. */
#ifndef QN_RUNTIME_WORK_H
#define QN_RUNTIME_WORK_H

#include "quern/kernel.h"
#include "runtime/buffer.h"

enum qn_access {
    QN_UNUSED,
    QN_READ,
    QN_WRITE, /* every byte, without reading any */
    QN_UPDATE,
    QN_SCRATCH,   /* no slices, but scratch_bytes of junk for the length of the call */
    QN_WORKSPACE, /* likewise, by qn_workspace_create: for the last buffer that a work makes */
};

enum { QN_OPERANDS = QK_MAX_BUFFERS };

struct qn_operand {
    enum qn_access access;
    const quern_slice *slices;
    size_t count;
    uint64_t scratch_bytes;
};

/* An operand where it is being worked on. */
struct qn_placed {
    struct qn_span slab; /* the first slice, so offsets[0] is 0; no memory for an operand without slices */
    const i64 *offsets;  /* in bytes from there; slices keep their alignment */
};

struct qn_run {
    quern_context *runner; /* launch on this, and choose shapes by its facts */
    quern_stream *stream;  /* NULL, the working stream, unless the workload has its own */
    struct qn_placed operands[QN_OPERANDS];
    const void *request;
    void *result;
    struct qn_site *site;       /* see job.h */
    const struct qn_hold *hold; /* the runtime's */
};

struct qn_work {
    const char *name; /* as in "the FFT ran on the CPU" */
    qn_test *test;
    struct qn_operand operands[QN_OPERANDS];
    bool in_place; /* a slice that is read may be the very slice at the same index of a written operand */
    /* Where the slices do not fit the device, `run` may stream them through it. If it uses the runner, which
     * is then the CPU, it first calls qn_run_on_runner. */
    bool may_stream;
    /* May be called twice, on different runners; it changes nothing but operands and run->result. */
    quern_status (*run)(const struct qn_run *run);
    const void *request;
    void *result; /* host memory that `run` fills, or NULL */
    size_t result_bytes;
    /* For a user's kernel, whose operands have one slice each. Ours are compared as bytes. */
    bool is_users;
    quern_comparison comparisons[QN_OPERANDS];
    double tolerance; /* 0: the default for the type */
};

/* A job for one call, with all that job.h promises. */
quern_status qn_run_work(quern_context *context, const struct qn_work *work);

/* Reports a fallback if the runner is not the site's device. */
void qn_run_on_runner(const struct qn_run *run);

/* The context of a slice, which is refused if it has no buffer. */
quern_status qn_context_of(const quern_slice *slice, quern_context **context);

/* Whether a kernel that is given one span can reach the other, and how many bytes further on that is. */
bool qn_distance(const quern_context *runner, struct qn_span from, struct qn_span to, i64 *bytes);

/* Slice `index` of an operand, `bytes` further on. */
static inline struct qn_span qn_span_of(const struct qn_placed *operand, size_t index, uint64_t bytes) {
    return qn_span_after(operand->slab, (uint64_t)operand->offsets[index] + bytes);
}

/* Transfers for `run`, on its stream. The first two wait; the memory of the third must last until something
 * does. */
quern_status qn_run_upload(const struct qn_run *run, struct qn_span to, const void *from, uint64_t bytes);
quern_status qn_run_download(const struct qn_run *run, void *to, struct qn_span from, uint64_t bytes);
quern_status qn_run_start_upload(const struct qn_run *run, struct qn_span to, const void *from,
                                 uint64_t bytes);
quern_status qn_run_copy(const struct qn_run *run, struct qn_span to, struct qn_span from, uint64_t bytes);
quern_status qn_run_fill(const struct qn_run *run, struct qn_span to, uint8_t value, uint64_t bytes);

/* Bytes that the runner makes a piece at a time, for the host's memory. */
struct qn_download {
    uint64_t bytes;
    uint64_t
        piece_bytes; /* the most that `make` can do at once. A shorter piece is the last, or a power of two */
    /* Starts work on the working stream that leaves a piece in a span, which the next piece may use again. */
    quern_status (*make)(const void *user, uint64_t at, uint64_t bytes, struct qn_span *piece);
    bool makes_in_place; /* where the runner can reach `to`, `make` is given all of it as the span to use */
    const void *user;
    void *to;
    uint64_t to_bytes;
    /* Converts a piece into its part of `to`. If this is NULL, the piece is copied. */
    void (*take)(const struct qn_download *download, struct qn_threads *threads, uint64_t at,
                 const void *piece, uint64_t bytes);
    void *spare; /* with `take`: host memory for one piece */
};

/* Waits. Where that pays, pieces are made, cross the bus and are taken at the same time. */
quern_status qn_run_download_pieces(const struct qn_run *run, const struct qn_download *download);

/* What qn_run_work checks of the slices: their context, bounds, alignment and overlaps. */
quern_status qn_check_slices(const quern_context *context, const struct qn_work *work);

#endif
