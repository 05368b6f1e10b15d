/* Chains of Poseidon252, a lane for each segment. */
#include "modules/circle_poseidon252.h"
#include "quern/circle/hash.h"
#include "support/bits.h"
#include "workloads/circle/hasher.h"

#include <inttypes.h>

_Static_assert(sizeof(quern_segment) == sizeof(chain_segment), "the kernel reads the caller's segments");

enum { HASHES, INPUT, SEGMENTS };

struct chains {
    const struct qn_hasher *hasher;
    const quern_segment *segments;
    chain_args args;
};

static quern_status run_chains(const struct qn_run *run) {
    const struct chains *chains = run->request;
    const struct qn_device_facts *facts = &run->runner->facts;
    /* Chains are long and may be few, so small groups spread them over the device. */
    const uint32_t items = (uint32_t)qn_min(qn_hash_items(run->runner), 64);
    const struct qn_launch launch = {
        .kernel = &qn_kernel_circle_poseidon252_chains,
        .groups = (uint32_t)qn_divide_up(chains->args.segments,
                                         items * qn_max(facts->vector_bytes / sizeof(u32), 1)),
        .items = items,
        .buffers = {run->operands[HASHES].slab, run->operands[INPUT].slab, run->operands[SEGMENTS].slab},
        .args = &chains->args,
        .args_bytes = sizeof chains->args,
        .table = chains->hasher->constants,
        .table_bytes = chains->hasher->constant_bytes};
    QN_TRY(qn_run_upload(run, launch.buffers[2], chains->segments,
                         chains->args.segments * sizeof(quern_segment)));
    return qn_launch(run->runner, &launch);
}

quern_status quern_poseidon252_chains(quern_slice hashes, quern_slice input, quern_chain_input kind,
                                      const quern_segment *segments, size_t count, uint64_t chunk) {
    quern_context *context = NULL;
    QN_TRY(qn_context_of(&hashes, &context));
    QN_REQUIRE(kind == QUERN_CHAIN_ELEMENTS || kind == QUERN_CHAIN_M31, "%d is not a quern_chain_input",
               (int)kind);
    QN_REQUIRE(chunk > 0, "a chunk has at least one element");
    QN_REQUIRE(segments || count == 0, "the list of segments is NULL");
    QN_REQUIRE(count <= qn_bit(30), "a call takes at most 2^30 segments, not %zu", count);
    QN_REQUIRE(hashes.bytes == count * sizeof(quern_hash),
               "%" PRIu64 " bytes are not one hash for each of %zu segments", hashes.bytes, count);
    const uint64_t each = kind == QUERN_CHAIN_M31 ? sizeof(u32) : sizeof(quern_hash),
                   length = input.bytes / each;
    QN_REQUIRE(input.bytes % each == 0, "the input has %" PRIu64 " bytes, which is no multiple of %" PRIu64,
               input.bytes, each);
    for (size_t i = 0; i < count; i++)
        QN_REQUIRE(segments[i].first <= length && segments[i].count <= length - segments[i].first,
                   "segment %zu does not lie within the input's %" PRIu64 " entries", i, length);
    struct chains chains = {.segments = segments, .args = {count, chunk, kind == QUERN_CHAIN_M31}};
    QN_TRY(qn_hasher_of(QUERN_POSEIDON252, &chains.hasher));
    const struct qn_work operation = {
        .name = "hash chain",
        .test = chains.hasher->test,
        .operands = {[HASHES] = {QN_WRITE, &hashes, 1, 0},
                     [INPUT] = {QN_READ, &input, 1, 0},
                     [SEGMENTS] = {QN_SCRATCH, .scratch_bytes = count * sizeof *segments}},
        .run = run_chains,
        .request = &chains};
    return qn_run_work(context, &operation);
}
