/* A job's insides, for the files of runtime/. */
#ifndef QN_RUNTIME_SITES_H
#define QN_RUNTIME_SITES_H

#include "runtime/job.h"
#include "runtime/memory.h"

enum { QN_MAIN_SITE, QN_CHECK_SITE, QN_HOST_SITE, QN_SITES };

struct qn_job {
    struct qn_job_kind kind;
    quern_context *context;
    struct qn_site sites[QN_SITES]; /* one that is not in use has no context */
};

/* job.c */

/* A job in the caller's memory. Close it whatever this returns. */
quern_status qn_job_open(struct qn_job *job, quern_context *context, const struct qn_job_kind *kind);
void qn_job_close(struct qn_job *job);

/* "CAUSE, so the NAME ran on the CPU" */
void qn_report_cpu_run(const struct qn_site *site, const char *cause);

/* slices.c */

enum { QN_FEW_SLICES = 32 }; /* are listed on the stack, as allocating would show in a small call */

/* The size of an operand whose slices are packed into one buffer. */
uint64_t qn_packed_bytes(const struct qn_operand *operand);

/* Lists the buffers of the operands' slices, each once, and gives their number. */
size_t qn_list_buffers(const struct qn_operand *operands, size_t count, quern_buffer **buffers);

/* cross_check.c */

/* Packs an operand into a new buffer of another context, leaving out contents that are only to be written.
 * The caller destroys the buffer and frees the slices, whatever this returns. */
quern_status qn_copy_operand(quern_context *to, const struct qn_operand *operand, quern_buffer **buffer,
                             quern_slice **copies);

/* compare.c */

enum { QN_PIECE_BYTES = 4 << 20 }; /* of a slice, that is in host memory at once */

/* The words of a message: "in the WORK, word 7 of WHAT is 1 HOW OURS and 2 HOW THEIRS". */
struct qn_sides {
    const char *work, *what, *how, *ours, *theirs;
};

static inline struct qn_sides qn_sides_of(const struct qn_job *job, const char *what) {
    return (struct qn_sides){job->kind.name, what, "on", job->context->facts.info.id,
                             job->context->twin->facts.info.id};
}

/* QUERN_MISMATCH, naming the first word that differs. `start` is where these bytes lie in `what`. */
quern_status qn_compare_bytes(struct qn_sides sides, uint64_t start, const void *ours, const void *theirs,
                              size_t bytes);

/* The same for two slices of one size, in the way that the work's operand asks for. */
quern_status qn_compare_slices(struct qn_sides sides, const struct qn_work *work, int operand,
                               quern_slice ours, quern_slice theirs);

/* inputs.c */

void qn_release_inputs(struct qn_site *site);

#endif
