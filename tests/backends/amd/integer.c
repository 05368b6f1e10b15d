/* Vector instructions on integers and bits. */
#include "tests/backends/amd/operands.h"

#define MIN3(a, b, c) MIN(MIN(a, b), c)
#define MAX3(a, b, c) MAX(MAX(a, b), c)
#define MEDIAN(a, b, c) MAX(MIN(a, b), MIN(MAX(a, b), c))

/* Each byte of `choice` picks a byte of x, the sign of one, or a constant. */
static u32 permuted_bytes(u64 x, u32 choice) {
    u32 result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        const u32 k = choice >> shift & 255;
        const u64 byte = k > 12    ? 255
                         : k == 12 ? 0
                         : k > 7   ? (x >> (16 * (k - 8) + 15) & 1) * 255
                                   : x >> 8 * k;
        result |= (u32)(byte & 255) << shift;
    }
    return result;
}

static u32 leading_zeros(u32 x) {
    return x ? (u32)__builtin_clz(x) : ~0U;
}

/* The sum of the products of the parts of a and b, of `bits` bits each. */
static u32 dot(u32 a, u32 b, unsigned bits, bool a_signed, bool b_signed) {
    i64 sum = 0;
    for (unsigned shift = 0; shift < 32; shift += bits)
        sum += (a_signed ? sign_extended(a >> shift, bits) : (i64)(a >> shift & low_bits(bits))) *
               (b_signed ? sign_extended(b >> shift, bits) : (i64)(b >> shift & low_bits(bits)));
    return (u32)sum;
}

#define U24(x) ((u64)(x) & 0xFFFFFF)
#define I24(x) sign_extended(x, 24)

/* A sum or difference that wraps, or with `clamp` stops at the type's bounds. */
#define HELD(x, least, most) (in->clamp ? MIN(MAX(x, least), most) : (x))
#define SATURATING(name, T, least, most, expression)                                                         \
    LANEWISE(name, true, 2, 3, T, T, T, T, HELD(expression, least, most))

/* clang-format off */
UNARY(v_mov_b64, u64, a)
UNARY(v_not_b32, u32, ~a)
UNARY(v_bfrev_b32, u32, reversed_bits(a))
UNARY(v_ffbh_u32, u32, leading_zeros(a))
UNARY(v_ffbh_i32, i32, leading_zeros((u32)(a < 0 ? ~a : a)))
UNARY(v_ffbl_b32, i32, __builtin_ffs(a) - 1)
BINARY(v_bcnt_u32_b32, u32, (u32)__builtin_popcount(a) + b)
BINARY(v_mbcnt_lo_u32_b32, u32, (u32)__builtin_popcountll(a & low_bits(lane)) + b)
BINARY(v_mbcnt_hi_u32_b32, u32, (u32)__builtin_popcountll(a & low_bits(lane) >> 32) + b)

BINARY(v_and_b32, u32, a & b)
BINARY(v_or_b32, u32, a | b)
BINARY(v_xor_b32, u32, a ^ b)
BINARY(v_xnor_b32, u32, ~(a ^ b))
TERNARY(v_or3_b32, u32, a | b | c)
TERNARY(v_xor3_b32, u32, a ^ b ^ c)
TERNARY(v_and_or_b32, u32, (a & b) | c)
TERNARY(v_bfi_b32, u32, (a & b) | (~a & c))
BINARY(v_bfm_b32, u32, low_bits(a & 31) << (b & 31))
TERNARY(v_bfe_u32, u32, a >> (b & 31) & low_bits(c & 31))
TERNARY(v_bfe_i32, i32, sign_extended((u64)(a >> (b & 31)), c & 31))
TERNARY(v_perm_b32, u32, permuted_bytes((u64)a << 32 | b, c))
TERNARY(v_alignbit_b32, u32, ((u64)a << 32 | b) >> (c & 31))
TERNARY(v_alignbyte_b32, u32, ((u64)a << 32 | b) >> 8 * (c & 3))

BINARY(v_lshlrev_b32, u32, b << (a & 31))
BINARY(v_lshrrev_b32, u32, b >> (a & 31))
BINARY(v_ashrrev_i32, i32, b >> (a & 31))
MIXED(v_lshlrev_b64, u64, u32, u64, b << (a & 63))
MIXED(v_lshrrev_b64, u64, u32, u64, b >> (a & 63))
MIXED(v_ashrrev_i64, i64, u32, i64, b >> (a & 63))
TERNARY(v_lshl_or_b32, u32, a << (b & 31) | c)
TERNARY(v_lshl_add_u32, u32, (a << (b & 31)) + c)
TERNARY(v_add_lshl_u32, u32, (a + b) << (c & 31))
/* The card takes a shift of more than 4 as none. */
LANEWISE(v_lshl_add_u64, false, 3, 3, u64, u64, u32, u64, (a << ((b & 7) > 4 ? 0 : b & 7)) + c)

BINARY(v_min_u32, u32, MIN(a, b))
BINARY(v_min_i32, i32, MIN(a, b))
BINARY(v_max_u32, u32, MAX(a, b))
BINARY(v_max_i32, i32, MAX(a, b))
TERNARY(v_min3_u32, u32, MIN3(a, b, c))
TERNARY(v_min3_i32, i32, MIN3(a, b, c))
TERNARY(v_max3_u32, u32, MAX3(a, b, c))
TERNARY(v_max3_i32, i32, MAX3(a, b, c))
TERNARY(v_med3_u32, u32, MEDIAN(a, b, c))
TERNARY(v_med3_i32, i32, MEDIAN(a, b, c))
TERNARY(v_minmax_u32, u32, MAX(MIN(a, b), c))
TERNARY(v_minmax_i32, i32, MAX(MIN(a, b), c))
TERNARY(v_maxmin_u32, u32, MIN(MAX(a, b), c))
TERNARY(v_maxmin_i32, i32, MIN(MAX(a, b), c))

LANEWISE(v_add_u32, true, 2, 3, u32, u32, u32, u32, in->clamp && a + b < a ? ~0U : a + b)
LANEWISE(v_sub_u32, true, 2, 3, u32, u32, u32, u32, in->clamp && b > a ? 0 : a - b)
LANEWISE(v_subrev_u32, true, 2, 3, u32, u32, u32, u32, in->clamp && a > b ? 0 : b - a)
SATURATING(v_add_i32, i32, INT32_MIN, INT32_MAX, (i64)a + b)
SATURATING(v_sub_i32, i32, INT32_MIN, INT32_MAX, (i64)a - b)
TERNARY(v_add3_u32, u32, a + b + c)
TERNARY(v_xad_u32, u32, (a ^ b) + c)
TERNARY(v_sad_u32, u32, MAX(a, b) - MIN(a, b) + c)
BINARY(v_mul_lo_u32, u32, a * b)
BINARY(v_mul_hi_u32, u32, (u64)a * b >> 32)
BINARY(v_mul_hi_i32, i32, (i64)a * b >> 32)
BINARY(v_mul_u32_u24, u32, U24(a) * U24(b))
BINARY(v_mul_i32_i24, u32, I24(a) * I24(b))
BINARY(v_mul_hi_u32_u24, u32, U24(a) * U24(b) >> 32)
BINARY(v_mul_hi_i32_i24, u32, I24(a) * I24(b) >> 32)
TERNARY(v_mad_u32_u24, u32, U24(a) * U24(b) + c)
TERNARY(v_mad_i32_i24, u32, I24(a) * I24(b) + c)
LANEWISE(v_mad_u32_u16, false, 3, 3, u32, u16, u16, u32, (u32)a * b + c)
LANEWISE(v_mad_i32_i16, false, 3, 3, i32, i16, i16, i32, (i64)a * b + c)
TERNARY(v_dot4_u32_u8, u32, dot(a, b, 8, false, false) + c)
TERNARY(v_dot4_i32_i8, u32, dot(a, b, 8, true, true) + c)
TERNARY(v_dot4_i32_iu8, u32, dot(a, b, 8, in->neg_lo & 1, in->neg_lo & 2) + c)
ACCUMULATE(v_dot4c_i32_i8, u32, dot(a, b, 8, true, true) + c)
TERNARY(v_dot2_u32_u16, u32, dot(a, b, 16, false, false) + c)
TERNARY(v_dot2_i32_i16, u32, dot(a, b, 16, true, true) + c)
ACCUMULATE(v_dot2c_i32_i16, u32, dot(a, b, 16, true, true) + c)
BINARY(v_cvt_pk_u16_u32, u32, MIN(a, 0xFFFF) | MIN(b, 0xFFFF) << 16)
CONVERT(v_cvt_u32_u16, u32, u16, a)
CONVERT(v_cvt_i32_i16, i32, i16, a)

UNARY(v_mov_b16, u16, a)
UNARY(v_not_b16, u16, ~a)
BINARY(v_and_b16, u16, a & b)
BINARY(v_or_b16, u16, a | b)
BINARY(v_xor_b16, u16, a ^ b)
SATURATING(v_subrev_u16, u16, 0, UINT16_MAX, b - a)
TERNARY(v_mad_legacy_u16, u16, (u32)a * b + c)
TERNARY(v_min3_u16, u16, MIN3(a, b, c))
TERNARY(v_min3_i16, i16, MIN3(a, b, c))
TERNARY(v_max3_u16, u16, MAX3(a, b, c))
TERNARY(v_max3_i16, i16, MAX3(a, b, c))
TERNARY(v_med3_u16, u16, MEDIAN(a, b, c))
TERNARY(v_med3_i16, i16, MEDIAN(a, b, c))
/* clang-format on */

/* v_NAME on 16 bits, and v_pk_NAME on both halves of a register. Each half takes the halves of the sources
 * that op_sel or op_sel_hi names. */
#define SHORT(name, T, clamps, expression)                                                                   \
    LANEWISE(v_##name, clamps, 3, 3, T, T, T, T, expression)                                                 \
    OPCODE_THAT(v_pk_##name, clamps) {                                                                       \
        u32 x[3][LANES], results[LANES] = {0};                                                               \
        for (unsigned k = 0; k < 3; k++)                                                                     \
            read_u32(wave, in, k + 1, x[k]);                                                                 \
        for (unsigned half = 0; half < 2; half++)                                                            \
            EACH_ACTIVE (lane) {                                                                             \
                const unsigned high = half ? in->op_sel_hi : in->op_sel;                                     \
                __attribute__((unused)) const T a = (T)(x[0][lane] >> 16 * (high & 1)),                      \
                                                b = (T)(x[1][lane] >> 8 * (high & 2)),                       \
                                                c = (T)(x[2][lane] >> 4 * (high & 4));                       \
                results[lane] |= (u32)(u16)(expression) << 16 * half;                                        \
            }                                                                                                \
        write_u32(wave, in, results);                                                                        \
    }

/* clang-format off */
SHORT(add_u16, u16, true, HELD(a + b, 0, UINT16_MAX))
SHORT(sub_u16, u16, true, HELD(a - b, 0, UINT16_MAX))
SHORT(add_i16, i16, true, HELD(a + b, INT16_MIN, INT16_MAX))
SHORT(sub_i16, i16, true, HELD(a - b, INT16_MIN, INT16_MAX))
SHORT(mul_lo_u16, u16, false, (u32)a * b)
SHORT(mad_u16, u16, false, (u32)a * b + c)
SHORT(mad_i16, i16, false, a * b + c)
SHORT(lshlrev_b16, u16, false, b << (a & 15))
SHORT(lshrrev_b16, u16, false, b >> (a & 15))
SHORT(ashrrev_i16, i16, false, b >> (a & 15))
SHORT(min_u16, u16, false, MIN(a, b))
SHORT(min_i16, i16, false, MIN(a, b))
SHORT(max_u16, u16, false, MAX(a, b))
SHORT(max_i16, i16, false, MAX(a, b))
/* clang-format on */

/* The operands are the result, the mask of carries out, a, b, and perhaps the mask of carries in, c. */
#define CARRYING(name, expression)                                                                           \
    OPCODE(name) {                                                                                           \
        u32 as[LANES], bs[LANES];                                                                            \
        u8 carries[LANES];                                                                                   \
        read_u32(wave, in, 2, as);                                                                           \
        read_u32(wave, in, 3, bs);                                                                           \
        const u64 carries_in = scalar_mask(wave, &in->operands[4]);                                          \
        EACH_LANE (lane) {                                                                                   \
            const u64 a = as[lane], b = bs[lane], c = carries_in >> lane & 1, result = (expression);         \
            as[lane] = (u32)result;                                                                          \
            carries[lane] = result >> 32 & 1;                                                                \
        }                                                                                                    \
        write_u32(wave, in, as);                                                                             \
        set_mask(wave, in->operands[1].first, active_among(wave, carries));                                  \
    }

/* The operands are the result, the mask of the sums' 65th bits, a, b and c. */
#define WIDE_PRODUCT(name, Narrow, Wide, bit_64)                                                             \
    OPCODE(name) {                                                                                           \
        Narrow as[LANES], bs[LANES];                                                                         \
        Wide cs[LANES];                                                                                      \
        u8 carries[LANES];                                                                                   \
        read_##Narrow(wave, in, 2, as);                                                                      \
        read_##Narrow(wave, in, 3, bs);                                                                      \
        read_##Wide(wave, in, 4, cs);                                                                        \
        EACH_LANE (lane) {                                                                                   \
            Wide sum;                                                                                        \
            const bool overflow = __builtin_add_overflow((Wide)as[lane] * bs[lane], cs[lane], &sum);         \
            carries[lane] = (bit_64);                                                                        \
            cs[lane] = sum;                                                                                  \
        }                                                                                                    \
        write_##Wide(wave, in, cs);                                                                          \
        set_mask(wave, in->operands[1].first, active_among(wave, carries));                                  \
    }

/* clang-format off */
CARRYING(v_add_co_u32, a + b + c)
CARRYING(v_addc_co_u32, a + b + c)
CARRYING(v_sub_co_u32, a - b - c)
CARRYING(v_subb_co_u32, a - b - c)
CARRYING(v_subrev_co_u32, b - a - c)
CARRYING(v_subbrev_co_u32, b - a - c)
WIDE_PRODUCT(v_mad_u64_u32, u32, u64, overflow)
WIDE_PRODUCT(v_mad_i64_i32, i32, i64, overflow != (sum < 0))
/* clang-format on */

/* In a v_dual the mask is not named, and is VCC. */
OPCODE(v_cndmask_b32) {
    u32 as[LANES], bs[LANES];
    read_u32(wave, in, 1, as);
    read_u32(wave, in, 2, bs);
    const u64 mask = in->operand_count > 3 ? scalar_mask(wave, &in->operands[3]) : mask_at(wave, VCC);
    EACH_LANE (lane)
        as[lane] = mask >> lane & 1 ? bs[lane] : as[lane];
    write_u32(wave, in, as);
}

/* Moves between registers whose numbers have been raised: this is how an array in registers is indexed. */
static void move_indexed(struct wave *wave, const struct instruction *in, u32 to_index, u32 from_index) {
    const u64 to = (u64)in->operands[0].first + to_index, from = (u64)in->operands[1].first + from_index;
    if (MAX(to, from) >= ACCUMULATORS)
        stop("an index is past the last register");
    u32 x[LANES];
    read_u32(wave, in, 1, x);
    if (in->operands[1].kind == VECTOR)
        memcpy(x, wave->v[from], sizeof x);
    write_register(wave, (unsigned)to, x);
}

OPCODE(v_movrels_b32) {
    move_indexed(wave, in, 0, wave->s[M0]);
}

OPCODE(v_movreld_b32) {
    move_indexed(wave, in, wave->s[M0], 0);
}

/* clang puts no other vector instruction between s_set_gpr_idx_on and s_set_gpr_idx_off. */
OPCODE(v_mov_b32) {
    enum { FIRST_SOURCE = 1, DESTINATION = 8 };
    if (wave->indexed) {
        const u32 index = wave->s[M0] & 255;
        move_indexed(wave, in, wave->indexed & DESTINATION ? index : 0,
                     wave->indexed & FIRST_SOURCE ? index : 0);
        return;
    }
    u32 x[LANES];
    read_u32(wave, in, 1, x);
    write_u32(wave, in, x);
}

OPCODE(v_swap_b32) {
    u32 x[LANES], y[LANES];
    read_u32(wave, in, 0, x);
    read_u32(wave, in, 1, y);
    write_register(wave, in->operands[0].first, y);
    write_register(wave, in->operands[1].first, x);
}
