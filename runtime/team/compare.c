/* Makes sure that the ranks of a team were given the same job, by comparing digests of its inputs. */
#include "runtime/team/team.h"
#include "support/digest.h"

#include <stdatomic.h>

enum { BLOCK_BYTES = 1 << 20 };

/* The blocks of a large input are digested side by side, each from its offset, and their digests added. */
struct digesting {
    const char *data;
    _Atomic uint64_t sum;
};

static void digest_block(void *user, uint64_t first, uint64_t end, unsigned thread) {
    (void)thread;
    struct digesting *digesting = user;
    atomic_fetch_add(&digesting->sum,
                     qn_digest(qn_digest(0, &first, sizeof first), digesting->data + first, end - first));
}

static uint64_t digest_of(const quern_context *context, const quern_team_input *input) {
    struct digesting digesting = {input->data, qn_digest(0, input->name, strlen(input->name))};
    qn_parallel_for(context->threads, input->bytes, BLOCK_BYTES, digest_block, &digesting);
    return digesting.sum;
}

static quern_status check_inputs(const quern_team_input *inputs, size_t count) {
    QN_REQUIRE(count <= QUERN_TEAM_MAX_INPUTS, "ranks compare at most %d inputs at once",
               QUERN_TEAM_MAX_INPUTS);
    for (size_t k = 0; k < count; k++)
        QN_REQUIRE(inputs && inputs[k].name && (inputs[k].data || !inputs[k].bytes),
                   "an input to compare has no name or no data");
    return QUERN_OK;
}

/* Leaves in `rank` the lowest whose digest differs from rank 0's, or 0. */
static quern_status find_outlier(quern_context *context, quern_status status, uint64_t digest,
                                 unsigned *rank) {
    const struct qn_team *team = context->team;
    QN_TRY(qn_team_meet(context, status, &(struct qn_offer){.digest = digest}));
    *rank = 0;
    for (unsigned other = team->transport.size; other-- > 1;)
        if (team->greetings[other].offer.digest != team->greetings[0].offer.digest)
            *rank = other;
    return QUERN_OK;
}

/* One message serves where all is well. Only after a difference are the inputs compared one by one. */
quern_status quern_team_compare(quern_context *context, const quern_team_input *inputs, size_t count) {
    QN_OBSERVE(context);
    QN_REQUIRE(context, "quern_team_compare got no context");
    const quern_status status = check_inputs(inputs, count);
    if (quern_team_describe(context).size == 1)
        return status;
    uint64_t digests[QUERN_TEAM_MAX_INPUTS] = {0}, names = 0;
    for (size_t k = 0; k < count && status == QUERN_OK; k++) {
        digests[k] = digest_of(context, &inputs[k]);
        names = qn_digest(names, inputs[k].name, strlen(inputs[k].name));
    }
    unsigned rank;
    QN_TRY(find_outlier(context, status, qn_digest(0, digests, sizeof digests), &rank));
    if (rank == 0)
        return QUERN_OK;
    QN_TRY(find_outlier(context, status, names, &rank));
    for (size_t k = 0; k < count && rank == 0; k++) {
        QN_TRY(find_outlier(context, status, digests[k], &rank));
        QN_REQUIRE(rank == 0, "rank %u differs from rank 0 in %s; give every rank the same", rank,
                   inputs[k].name);
    }
    return qn_fail(QUERN_INVALID, "rank %u is not doing the same job as rank 0", rank);
}
