/* A job keeps the device layer's promises for a workload, during one call or for the life of a key or a
 * state. It tests the device, holds buffers, places work by the memory policy, streams what does not fit,
 * repeats work on the cross-check's device, and reports fallbacks.
 *
 * A site is the job's presence on one device. There is the main site; another on the cross-check's device, if
 * the context has one; and one on the CPU, once something needs it. A workload that has state keeps it in
 * each site, and changes it only by steps, which the job runs on every site in turn and compares.
 *
 * A call that has no state needs only qn_run_work, in work.h. */
#ifndef QN_RUNTIME_JOB_H
#define QN_RUNTIME_JOB_H

#include "runtime/feed.h"
#include "runtime/work.h"

struct qn_job_kind {
    const char *name; /* a noun, as in "so the NAME ran on the CPU" */
    qn_test *test;
    bool needs_doubles;           /* a site whose device has none is on the CPU, if the policy allows */
    size_t state_bytes;           /* of each site's state */
    void (*release)(void *state); /* optional: frees what a state has, however little that is */
};

enum { QN_FEEDS = 2 };

struct qn_site {
    struct qn_job *job;
    quern_context *context; /* on which to make the site's buffers */
    void *state;            /* zeros at first */
    bool checks;            /* it is the cross-check's */
    struct qn_feed feeds[QN_FEEDS];
    struct qn_held_inputs *inputs; /* see inputs.h */
};

/* The kind is copied. The main device and the cross-check's take its known-answer test now. */
quern_status qn_job_create(quern_context *context, const struct qn_job_kind *kind, struct qn_job **job);
void qn_job_destroy(struct qn_job *job);

/* The main site. */
struct qn_site *qn_job_site(struct qn_job *job);

/* A site on the CPU, for work that is always the host's. It is the main site if that is on the CPU. */
quern_status qn_job_host_site(struct qn_job *job, struct qn_site **site);

/* Whether steps are repeated, so that their results are worth giving in full. */
bool qn_job_is_checked(const struct qn_job *job);

/* The results of one step, from the main site and from the cross-check's. */
struct qn_results {
    const void *request, *ours, *theirs;
    const char *our_device, *their_device;
};

struct qn_step {
    quern_status (*run)(struct qn_site *site, const void *request, void *result);
    const void *request;
    void *result; /* host memory, or NULL. The cross-check's site gets a copy of it as it was before */
    size_t result_bytes;
    /* Gives QUERN_MISMATCH, and says what differs. If it is NULL, the results must be equal byte for byte. */
    quern_status (*compare)(const struct qn_results *results);
    /* The step needs no earlier one, so where a device has no memory for it the CPU's site may take it. */
    bool is_movable;
};

/* Runs a step on the main site and then, unless that fails, on the cross-check's. */
quern_status qn_job_step(struct qn_job *job, const struct qn_step *step);

/* Runs work on one site, on slices of its own buffers, which are not checked. The job gives it its name and
 * its test. */
quern_status qn_site_run(struct qn_site *site, const struct qn_work *work);

/* Whether data that needs so much should be on the site's device. If not, this reports that `what` waits in
 * host memory, and the workload makes its buffers with qn_buffer_create_away. */
quern_status qn_site_fits(struct qn_site *site, uint64_t need, const char *what, bool *fits);

/* Work that reads arrays of one length, and can take them a range at a time. */
struct qn_ranged_work {
    quern_slice inputs[QN_FEEDS];
    uint64_t bytes_each[QN_FEEDS], count;
    uint64_t longest;                      /* of a range, for work that is to report its progress */
    uint64_t scratch_bytes, least_scratch; /* for such a range at full speed, and for it to run at all */
    /* Takes the next range, with up to `room` bytes of scratch memory. No later range is longer. */
    quern_status (*run)(void *user, const quern_slice *ranges, uint64_t room);
    void *user;
};

/* Runs it where the inputs fit. If they wait in host memory and have no room to return, ranges of them stream
 * through the device. */
quern_status qn_job_run_ranges(struct qn_job *job, const struct qn_ranged_work *work);

#endif
