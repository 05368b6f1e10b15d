/* Comparisons. spelling.c takes the relation out of the name, so there is one instruction for each type. */
#include "tests/backends/amd/operands.h"

#include <math.h>

#define HOLDS(a, b)                                                                                          \
    (((a) < (b) ? LESS : (a) == (b) ? EQUAL : (a) > (b) ? GREATER : UNORDERED) & in->relations)

/* The bit for x in v_cmp_class's mask. Two NaNs come first, then the numbers from minus infinity up. */
static unsigned class_bit(int class, bool negative, bool quiet) {
    if (class == FP_NAN)
        return quiet;
    const unsigned size = class == FP_ZERO ? 0 : class == FP_SUBNORMAL ? 1 : class == FP_NORMAL ? 2 : 3;
    return negative ? 5 - size : 6 + size;
}

/* Idle lanes give 0. On RDNA a v_cmpx names no result, and writes only EXEC. */
#define VECTOR_TEST(name, A, B, test)                                                                        \
    OPCODE(name) {                                                                                           \
        A as[LANES];                                                                                         \
        B bs[LANES];                                                                                         \
        u8 flags[LANES];                                                                                     \
        read_##A(wave, in, 1, as);                                                                           \
        read_##B(wave, in, 2, bs);                                                                           \
        EACH_LANE (lane) {                                                                                   \
            const A a = as[lane];                                                                            \
            const B b = bs[lane];                                                                            \
            flags[lane] = (test) != 0;                                                                       \
        }                                                                                                    \
        const u64 mask = active_among(wave, flags);                                                          \
        set_mask(wave, in->operands[0].first, mask);                                                         \
        if (in->writes_exec)                                                                                 \
            set_mask(wave, EXEC, mask);                                                                      \
    }

#define SCALAR_TEST(name, A, B, test)                                                                        \
    OPCODE(name) {                                                                                           \
        const A a = scalar_##A(wave, &in->operands[0]);                                                      \
        const B b = scalar_##B(wave, &in->operands[1]);                                                      \
        wave->scc = (test) != 0;                                                                             \
    }

/* clang-format off */
VECTOR_TEST(v_cmp_u16, u16, u16, HOLDS(a, b))
VECTOR_TEST(v_cmp_i16, i16, i16, HOLDS(a, b))
VECTOR_TEST(v_cmp_u32, u32, u32, HOLDS(a, b))
VECTOR_TEST(v_cmp_i32, i32, i32, HOLDS(a, b))
VECTOR_TEST(v_cmp_f32, f32, f32, HOLDS(a, b))
VECTOR_TEST(v_cmp_u64, u64, u64, HOLDS(a, b))
VECTOR_TEST(v_cmp_i64, i64, i64, HOLDS(a, b))
VECTOR_TEST(v_cmp_f64, f64, f64, HOLDS(a, b))
VECTOR_TEST(v_cmp_class_f32, f32, u32, b >> class_bit(fpclassify(a), signbit(a), BITS_AS(u32, f32, a) >> 22 & 1) & 1)
VECTOR_TEST(v_cmp_class_f64, f64, u32, b >> class_bit(fpclassify(a), signbit(a), BITS_AS(u64, f64, a) >> 51 & 1) & 1)

SCALAR_TEST(s_cmp_u32, u32, u32, HOLDS(a, b))
SCALAR_TEST(s_cmp_i32, i32, i32, HOLDS(a, b))
SCALAR_TEST(s_cmp_f32, f32, f32, HOLDS(a, b))
SCALAR_TEST(s_cmp_u64, u64, u64, HOLDS(a, b))
SCALAR_TEST(s_cmpk_u32, u32, u32, HOLDS(a, (u16)b))
SCALAR_TEST(s_cmpk_i32, i32, i32, HOLDS(a, (i16)b))
SCALAR_TEST(s_bitcmp0_b32, u32, u32, ~a >> (b & 31) & 1)
SCALAR_TEST(s_bitcmp1_b32, u32, u32, a >> (b & 31) & 1)
SCALAR_TEST(s_bitcmp0_b64, u64, u32, ~a >> (b & 63) & 1)
SCALAR_TEST(s_bitcmp1_b64, u64, u32, a >> (b & 63) & 1)
/* clang-format on */
