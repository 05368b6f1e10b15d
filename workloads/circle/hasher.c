/* The table of hashes. */
#include "workloads/circle/hasher.h"

#include "modules/circle_blake2s.h"
#include "modules/circle_poseidon252.h"
#include "support/bits.h"

static const u32 round_constants[POSEIDON252_TABLE_WORDS] = {
#include "workloads/circle/poseidon252_constants.inc"
};

#define KERNELS(module)                                                                                      \
    .leaves = &qn_kernel_##module##_leaves, .nodes = &qn_kernel_##module##_nodes,                            \
    .seed = &qn_kernel_##module##_seed, .grind = &qn_kernel_##module##_grind
#define BLAKE2S                                                                                              \
    KERNELS(circle_blake2s), .test = qn_blake2s_known_answers, .state_words = BLAKE2S_STATE_WORDS,           \
        .fused_levels = 2, .nonce_low_bits = 20, .most_work_bits = 32

static const struct qn_hasher hashers[] = {
    [QUERN_BLAKE2S] = {BLAKE2S},
    [QUERN_BLAKE2S_M31] = {BLAKE2S, .reduce = true},
    [QUERN_POSEIDON252] = {KERNELS(circle_poseidon252), .test = qn_poseidon252_known_answers,
                           .constants = round_constants, .constant_bytes = sizeof round_constants,
                           .state_words = POSEIDON252_STATE_WORDS, .ends_with_one = true, .log_cost = 6,
                           .nonce_low_bits = 14, .most_work_bits = 40},
};

quern_status qn_hasher_of(quern_hasher name, const struct qn_hasher **hasher) {
    QN_REQUIRE((unsigned)name < QN_COUNT(hashers), "%d is not a quern_hasher", (int)name);
    *hasher = &hashers[name];
    return QUERN_OK;
}

uint32_t qn_hash_items(const quern_context *runner) {
    return runner->facts.vector_bytes
               ? 1
               : (uint32_t)qn_bit(qn_log2(qn_min(MERKLE_ITEMS, runner->facts.max_items)));
}
