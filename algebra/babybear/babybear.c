/* BabyBear's description, its single elements, and the NTT as its instance. */
#include "quern/babybear.h"

#include "algebra/known_answers.h"
#include "kernels/field/babybear.h"
#include "kernels/ntt/args.h"
#include "modules/babybear_ntt.h"

enum { GENERATOR = 31 };

uint32_t quern_babybear_from_integer(uint64_t x) {
    return BB_OF(x % BB_P);
}

uint32_t quern_babybear_to_integer(uint32_t element) {
    return bb_reduce(element, 0);
}

static u256 modulus(void) {
    return u256_small(BB_P);
}

/* Of one below 2^64. */
static u256 from_integer(u256 integer) {
    return u256_small(quern_babybear_from_integer(integer.at[0]));
}

static u256 mul(u256 a, u256 b) {
    return u256_small(bb_mul((u32)a.at[0], (u32)b.at[0]));
}

static qn_test known_answers;

static const struct qn_field field = {.name = "BabyBear",
                                      .prime_name = "p",
                                      .bytes = sizeof(uint32_t),
                                      .bits = 31,
                                      .two_adicity = QUERN_BABYBEAR_MAX_LOG_SIZE,
                                      .generator = GENERATOR,
                                      .log_pack = NTT_LOG_WORD_PACK,
                                      .modulus = modulus,
                                      .from_integer = from_integer,
                                      .mul = mul,
                                      .test = known_answers,
                                      QN_KERNEL_OF(babybear_ntt, powers),
                                      QN_NTT_KERNELS(babybear_ntt)};

static quern_status known_answers(quern_context *context) {
    return qn_field_known_answers(&field, context);
}

uint32_t quern_babybear_root_of_unity(unsigned log_size) {
    return (uint32_t)qn_field_root(&field, GENERATOR, log_size).at[0];
}

/* This defines the calls whose names start with quern_babybear_ntt. */
#define QN_FIELD field
#define QN_ELEMENT uint32_t
#define QN_NTT quern_babybear_ntt
#include "algebra/ntt/instance.h"
