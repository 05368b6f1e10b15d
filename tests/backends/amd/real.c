/* Vector instructions on floats and doubles. Those that a card approximates, such as reciprocals and roots,
 * are rounded correctly here. This file must be compiled without contraction. */
#include "tests/backends/amd/operands.h"

#include <tgmath.h>

#define TURN 6.283185307179586

/* The lesser and the greater, where -0 is below 0 and a NaN gives way. */
#define LEAST(a, b) ((a) == (b) ? (signbit(a) ? (a) : (b)) : isnan(b) ? (a) : MIN(a, b))
#define MOST(a, b) ((a) == (b) ? (signbit(a) ? (b) : (a)) : isnan(b) ? (a) : MAX(a, b))

static f32 least(f32 a, f32 b) {
    return LEAST(a, b);
}

static f32 most(f32 a, f32 b) {
    return MOST(a, b);
}

static f32 median(f32 a, f32 b, f32 c) {
    return isnan(a) || isnan(b) || isnan(c) ? least(least(a, b), c) : most(least(a, b), least(most(a, b), c));
}

static f64 significand_of(f64 x) {
    int exponent;
    return frexp(x, &exponent);
}

static int exponent_of(f64 x) {
    return isfinite(x) && x != 0 ? ilogb(x) + 1 : 0;
}

/* What both precisions have. A division is v_div_scale, Newton's steps, v_div_fmas and v_div_fixup. Scaling
 * is left out here, and the last of them gives the quotient that the whole sequence is defined to give. */
#define PRECISION(T, below_one)                                                                              \
    BINARY(v_add_##T, T, a + b)                                                                              \
    BINARY(v_mul_##T, T, (a) * (b))                                                                          \
    TERNARY(v_fma_##T, T, fma(a, b, c))                                                                      \
    ACCUMULATE(v_fmac_##T, T, fma(a, b, c))                                                                  \
    BINARY(v_min_##T, T, LEAST(a, b))                                                                        \
    BINARY(v_max_##T, T, MOST(a, b))                                                                         \
    UNARY(v_trunc_##T, T, trunc(a))                                                                          \
    UNARY(v_floor_##T, T, floor(a))                                                                          \
    UNARY(v_ceil_##T, T, ceil(a))                                                                            \
    UNARY(v_rndne_##T, T, nearbyint(a))                                                                      \
    UNARY(v_fract_##T, T, MIN(below_one, a - floor(a)))                                                      \
    UNARY(v_rcp_##T, T, 1 / a)                                                                               \
    UNARY(v_sqrt_##T, T, sqrt(a))                                                                            \
    UNARY(v_rsq_##T, T, 1 / sqrt((f64)a))                                                                    \
    MIXED(v_ldexp_##T, T, T, i32, ldexp(a, b))                                                               \
    UNARY(v_frexp_mant_##T, T, significand_of(a))                                                            \
    CONVERT(v_frexp_exp_i32_##T, i32, T, exponent_of(a))                                                     \
    CONVERT(v_cvt_##T##_u32, T, u32, a)                                                                      \
    CONVERT(v_cvt_##T##_i32, T, i32, a)                                                                      \
    CONVERT(v_cvt_u32_##T, u32, T, saturated(a, 0, UINT32_MAX))                                              \
    CONVERT(v_cvt_i32_##T, i32, T, saturated(a, INT32_MIN, INT32_MAX))                                       \
    TERNARY(v_div_fmas_##T, T, fma(a, b, c))                                                                 \
    TERNARY(v_div_fixup_##T, T, c / b)                                                                       \
    OPCODE(v_div_scale_##T) {                                                                                \
        T x[LANES];                                                                                          \
        read_##T(wave, in, 2, x);                                                                            \
        write_##T(wave, in, x);                                                                              \
        set_mask(wave, in->operands[1].first, 0);                                                            \
    }

/* clang-format off */
PRECISION(f32, 0x1.FFFFFEp-1F)
PRECISION(f64, 0x1.FFFFFFFFFFFFFp-1)
BINARY(v_sub_f32, f32, a - b)
BINARY(v_subrev_f32, f32, b - a)
TERNARY(v_fmamk_f32, f32, fma(a, b, c))
TERNARY(v_fmaak_f32, f32, fma(a, b, c))
TERNARY(v_mad_f32, f32, a * b + c)
TERNARY(v_madmk_f32, f32, a * b + c)
TERNARY(v_madak_f32, f32, a * b + c)
ACCUMULATE(v_mac_f32, f32, a * b + c)
TERNARY(v_min3_f32, f32, least(least(a, b), c))
TERNARY(v_max3_f32, f32, most(most(a, b), c))
TERNARY(v_minmax_f32, f32, most(least(a, b), c))
TERNARY(v_maxmin_f32, f32, least(most(a, b), c))
TERNARY(v_med3_f32, f32, median(a, b, c))
UNARY(v_rcp_iflag_f32, f32, 1 / a)
UNARY(v_exp_f32, f32, exp2(a))
UNARY(v_log_f32, f32, log2(a))
UNARY(v_sin_f32, f32, sin(TURN * a))
UNARY(v_cos_f32, f32, cos(TURN * a))
CONVERT(v_cvt_f32_f64, f32, f64, a)
CONVERT(v_cvt_f64_f32, f64, f32, a)
CONVERT(v_cvt_f32_ubyte0, f32, u32, a & 255)
CONVERT(v_cvt_f32_ubyte1, f32, u32, a >> 8 & 255)
CONVERT(v_cvt_f32_ubyte2, f32, u32, a >> 16 & 255)
CONVERT(v_cvt_f32_ubyte3, f32, u32, a >> 24)
/* clang-format on */

/* One half of source k of an instruction on pairs of registers. A constant has only a low half. */
static void read_half(const struct wave *wave, const struct instruction *in, unsigned k, bool high,
                      bool negate, f32 x[LANES]) {
    const struct operand *o = &in->operands[k + 1];
    const u32 constant = o->kind == SCALAR ? wave->s[o->first + high]
                         : !high           ? scalar_u32(wave, o)
                                           : (u32)(o->integer >> 32);
    EACH_LANE (lane)
        x[lane] = BITS_AS(
            f32, u32, (o->kind == VECTOR ? wave->v[o->first + high][lane] : constant) ^ (u32)negate << 31);
}

static void write_halves(struct wave *wave, const struct instruction *in, f32 halves[2][LANES]) {
    u32 bits[2][LANES];
    memcpy(bits, halves, sizeof bits);
    write_register(wave, in->operands[0].first, bits[0]);
    write_register(wave, in->operands[0].first + 1, bits[1]);
}

#define PAIRED(name, expression)                                                                             \
    OPCODE(name) {                                                                                           \
        f32 x[3][LANES], results[2][LANES];                                                                  \
        for (unsigned half = 0; half < 2; half++) {                                                          \
            for (unsigned k = 0; k < 3; k++)                                                                 \
                read_half(wave, in, k, (half ? in->op_sel_hi : in->op_sel) >> k & 1,                         \
                          (half ? in->neg_hi : in->neg_lo) >> k & 1, x[k]);                                  \
            EACH_LANE (lane) {                                                                               \
                __attribute__((unused)) const f32 a = x[0][lane], b = x[1][lane], c = x[2][lane];            \
                results[half][lane] = (expression);                                                          \
            }                                                                                                \
        }                                                                                                    \
        write_halves(wave, in, results);                                                                     \
    }

/* clang-format off */
PAIRED(v_pk_add_f32, a + b)
PAIRED(v_pk_mul_f32, a * b)
PAIRED(v_pk_fma_f32, fma(a, b, c))
/* clang-format on */

OPCODE(v_pk_mov_b32) {
    f32 halves[2][LANES];
    for (unsigned k = 0; k < 2; k++)
        read_half(wave, in, k, in->op_sel >> k & 1, false, halves[k]);
    write_halves(wave, in, halves);
}
