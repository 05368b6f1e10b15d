/* What the files of UniversalHash's host code share. */
#ifndef QN_UHASH_UHASH_H
#define QN_UHASH_UHASH_H

#include "kernels/uhash/args.h"
#include "quern/uhash.h"
#include "runtime/tune.h"

enum { QN_UHASH_MOST_BATCHES = 4, QN_UHASH_REDUCED_BLOCKS = 32, QN_UHASH_REDUCED_ROUNDS = 48 };

/* The launch shape's values, as the tuner names them. */
enum { QN_UHASH_ITEMS, QN_UHASH_BATCHES, QN_UHASH_USE_SHA };

/* Hashes that are launched together, on a stream and in memory of their own. */
struct qn_uhash_batch {
    quern_stream *stream;
    quern_buffer *pads;
    uint32_t capacity, hashes; /* that it can have, and that it has in flight */
};

/* What a device holds for hashing: batches that take turns, so that it works while the host reads results. */
struct qn_uhash_pipeline {
    quern_context *context;
    quern_uhash_revision revision;
    uint32_t blocks, rounds; /* of a chain */
    struct qn_shape shape;
    uint64_t asked, capacity; /* hashes at once */
    unsigned batch_count;
    struct qn_uhash_batch batches[QN_UHASH_MOST_BATCHES];
    uhash_winner *winners; /* on the host: room for any batch's */
};

/* A list or a range of nonces, and what to do with their hashes. */
struct qn_uhash_request {
    uhash_prefix prefix;
    const uint64_t *nonces; /* with these, first and last are indices */
    uint64_t first, last;
    quern_uhash_digest *hashes; /* gets them all; or NULL, to search */
    unsigned difficulty;
    quern_uhash_proofs *proofs;    /* of a search, which launches nothing more once it has one */
    const quern_context *observer; /* whose progress callback is called; or NULL */
    quern_uhash_result *result;
};

struct quern_uhasher {
    quern_context *context;
    quern_uhash_function function;
    struct qn_job *job;                     /* from the first call that needs the device */
    const struct qn_uhash_pipeline *latest; /* the job's, that did the latest call's work; or NULL */
};

/* header.c */

quern_status qn_uhash_check_header(const void *header, size_t bytes);
quern_status qn_uhash_prefix(const void *header, size_t bytes, uhash_prefix *prefix);

/* pipeline.c */

/* One that holds nothing. */
struct qn_uhash_pipeline qn_uhash_pipeline_on(quern_context *context, quern_uhash_function function);

/* How many hashes at once the context has room for now. */
quern_status qn_uhash_room(const struct qn_uhash_pipeline *pipeline, uint64_t *hashes);

/* Gives an empty pipeline memory for as many of these hashes as fit. The memory policy applies only if none
 * does; what it would leave to the CPU gives QUERN_NO_MEMORY too. */
quern_status qn_uhash_allocate(struct qn_uhash_pipeline *pipeline, struct qn_shape shape, uint64_t hashes);
void qn_uhash_release(struct qn_uhash_pipeline *pipeline);

/* shape.c */

/* Makes a pipeline ready for a request of about so many hashes, keeping what it holds if that will do. */
quern_status qn_uhash_ready(struct qn_uhash_pipeline *pipeline, uint64_t hashes,
                            const quern_context *observer);

/* The rate at which the tuner saw the pipeline's shape run, or 0. */
double qn_uhash_tuned_rate(const struct qn_uhash_pipeline *pipeline);

/* run.c */

/* The hashes that a request will probably take, at most; at least 1. */
uint64_t qn_uhash_expected(const struct qn_uhash_request *request);

/* Adds a proof to a search's, and says if that has filled the list. */
bool qn_uhash_keep(const struct qn_uhash_request *search, quern_uhash_proof proof);

/* Drops the proofs of a search that has failed, and leaves in its result where to resume. */
void qn_uhash_forget(const struct qn_uhash_request *search, quern_status failure);

/* Tells the request's observer how far its result has come. */
quern_status qn_uhash_report(const struct qn_uhash_request *request);

/* Runs a request on a pipeline that has memory, and leaves nothing in flight. */
quern_status qn_uhash_run(struct qn_uhash_pipeline *pipeline, const struct qn_uhash_request *request);

/* known_answers.c */

enum {
    QN_UHASH_KNOWN_HASHES = 9,          /* more chains than a bundle has */
    QN_UHASH_KNOWN_HEADER_BYTES = 1020, /* the nonce lies in two chunks */
};

/* For each revision, the sum of each word of the reduced function's hashes, as digits in base 3. The header
 * is the bytes 0, 1, 2 and so on, and the nonces are the last ones. */
extern const uint64_t qn_uhash_known_sums[][4];

/* The test of each revision. */
extern qn_test *const qn_uhash_known_answers[];

#endif
