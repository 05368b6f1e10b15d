/* Scalar instructions: the wave's own arithmetic, and its flow of control. */
#include "tests/backends/amd/operands.h"

#include <math.h>

/* The result is an expression of the sources a, b and c, and of its old value d. */
#define SCALAR_OF(name, A, B, sets_scc, expression)                                                          \
    OPCODE(name) {                                                                                           \
        __attribute__((unused)) const A d = scalar_##A(wave, &in->operands[0]),                              \
                                        a = scalar_##A(wave, &in->operands[1]);                              \
        __attribute__((unused)) const B b = scalar_##B(wave, &in->operands[2]),                              \
                                        c = scalar_##B(wave, &in->operands[3]);                              \
        const u64 result = (u64)(expression) & low_bits(32 * in->operands[0].count);                         \
        set_scalar(wave, &in->operands[0], result);                                                          \
        if (sets_scc)                                                                                        \
            wave->scc = result != 0;                                                                         \
    }

/* A TESTED instruction sets SCC to whether its result is not 0. */
#define PLAIN(name, T, expression) SCALAR_OF(name, T, T, false, expression)
#define TESTED(name, T, expression) SCALAR_OF(name, T, T, true, expression)
#define FLOAT(name, expression) PLAIN(name, f32, BITS_AS(u32, f32, expression))

/* For words and pairs, and as s_NAME_saveexec, which works on EXEC as b and gives its old value. */
#define LOGICAL(name, expression)                                                                            \
    TESTED(s_##name##_b32, u32, expression)                                                                  \
    TESTED(s_##name##_b64, u64, expression)                                                                  \
    OPCODE(s_##name##_saveexec) {                                                                            \
        const u64 a = scalar_mask(wave, &in->operands[1]), b = mask_at(wave, EXEC);                          \
        set_mask(wave, EXEC, expression);                                                                    \
        set_mask(wave, in->operands[0].first, b);                                                            \
        wave->scc = mask_at(wave, EXEC) != 0;                                                                \
    }

static u64 with_carry(struct wave *wave, u64 sum) {
    wave->scc = sum >> 32 != 0;
    return sum;
}

static i64 with_overflow(struct wave *wave, i64 sum) {
    wave->scc = sum != (i32)sum;
    return sum;
}

#define CHOSEN(condition) ((wave->scc = (condition)) ? a : b)
#define FIELD_BITS (b >> 16 & 127)

/* clang-format off */
PLAIN(s_mov_b32, u32, a)
PLAIN(s_mov_b64, u64, a)
PLAIN(s_movk_i32, u32, (i16)a)
PLAIN(s_cmov_b32, u32, wave->scc ? a : d)
PLAIN(s_cmov_b64, u64, wave->scc ? a : d)
PLAIN(s_cselect_b32, u32, wave->scc ? a : b)
PLAIN(s_cselect_b64, u64, wave->scc ? a : b)
TESTED(s_not_b32, u32, ~a)
TESTED(s_not_b64, u64, ~a)
LOGICAL(and, a & b)
LOGICAL(or, a | b)
LOGICAL(xor, a ^ b)
LOGICAL(andn2, a & ~b)
LOGICAL(orn2, a | ~b)
LOGICAL(nand, ~(a & b))
LOGICAL(nor, ~(a | b))
LOGICAL(xnor, ~(a ^ b))

PLAIN(s_add_u32, u32, with_carry(wave, (u64)a + b))
PLAIN(s_addc_u32, u32, with_carry(wave, (u64)a + b + wave->scc))
PLAIN(s_sub_u32, u32, with_carry(wave, (u64)a - b))
PLAIN(s_subb_u32, u32, with_carry(wave, (u64)a - b - wave->scc))
PLAIN(s_lshl1_add_u32, u32, with_carry(wave, ((u64)a << 1) + b))
PLAIN(s_lshl2_add_u32, u32, with_carry(wave, ((u64)a << 2) + b))
PLAIN(s_lshl3_add_u32, u32, with_carry(wave, ((u64)a << 3) + b))
PLAIN(s_lshl4_add_u32, u32, with_carry(wave, ((u64)a << 4) + b))
PLAIN(s_add_i32, i32, with_overflow(wave, (i64)a + b))
PLAIN(s_sub_i32, i32, with_overflow(wave, (i64)a - b))
PLAIN(s_addk_i32, i32, with_overflow(wave, (i64)d + (i16)a))
PLAIN(s_add_u64, u64, a + b)
PLAIN(s_sub_u64, u64, a - b)
PLAIN(s_mul_i32, u32, a * b)
PLAIN(s_mulk_i32, i32, (i64)d * (i16)a)
PLAIN(s_mul_u64, u64, a * b)
PLAIN(s_mul_hi_u32, u32, (u64)a * b >> 32)
PLAIN(s_mul_hi_i32, i32, (i64)a * b >> 32)
TESTED(s_abs_i32, i32, a < 0 ? -(i64)a : a)
PLAIN(s_min_u32, u32, CHOSEN(a < b))
PLAIN(s_min_i32, i32, CHOSEN(a < b))
PLAIN(s_max_u32, u32, CHOSEN(a > b))
PLAIN(s_max_i32, i32, CHOSEN(a > b))

TESTED(s_lshl_b32, u32, a << (b & 31))
TESTED(s_lshr_b32, u32, a >> (b & 31))
TESTED(s_ashr_i32, i32, a >> (b & 31))
SCALAR_OF(s_lshl_b64, u64, u32, true, a << (b & 63))
SCALAR_OF(s_lshr_b64, u64, u32, true, a >> (b & 63))
SCALAR_OF(s_ashr_i64, i64, u32, true, a >> (b & 63))
TESTED(s_bfe_u32, u32, a >> (b & 31) & low_bits(FIELD_BITS))
TESTED(s_bfe_i32, i32, sign_extended((u64)(a >> (b & 31)), FIELD_BITS))
SCALAR_OF(s_bfe_u64, u64, u32, true, a >> (b & 63) & low_bits(FIELD_BITS))
SCALAR_OF(s_bfe_i64, i64, u32, true, sign_extended((u64)(a >> (b & 63)), FIELD_BITS))
PLAIN(s_bfm_b32, u32, low_bits(a & 31) << (b & 31))
PLAIN(s_bfm_b64, u32, low_bits(a & 63) << (b & 63))
PLAIN(s_bitset0_b32, u32, d & ~(1U << (a & 31)))
PLAIN(s_bitset1_b32, u32, d | 1U << (a & 31))
PLAIN(s_bitset0_b64, u64, d & ~(1ULL << (a & 63)))
PLAIN(s_bitset1_b64, u64, d | 1ULL << (a & 63))
PLAIN(s_sext_i32_i8, u32, sign_extended(a, 8))
PLAIN(s_sext_i32_i16, u32, sign_extended(a, 16))
PLAIN(s_pack_ll_b32_b16, u32, (a & 0xFFFF) | b << 16)
PLAIN(s_pack_lh_b32_b16, u32, (a & 0xFFFF) | b >> 16 << 16)
PLAIN(s_pack_hl_b32_b16, u32, a >> 16 | b << 16)
PLAIN(s_pack_hh_b32_b16, u32, a >> 16 | b >> 16 << 16)
PLAIN(s_brev_b32, u32, reversed_bits(a))
PLAIN(s_brev_b64, u64, (u64)reversed_bits((u32)a) << 32 | reversed_bits((u32)(a >> 32)))
TESTED(s_bcnt0_i32_b32, u32, __builtin_popcount(~a))
TESTED(s_bcnt1_i32_b32, u32, __builtin_popcount(a))
TESTED(s_bcnt1_i32_b64, u64, __builtin_popcountll(a))
PLAIN(s_ff1_i32_b32, i32, __builtin_ffs(a) - 1)
PLAIN(s_ff1_i32_b64, i64, __builtin_ffsll(a) - 1)
PLAIN(s_flbit_i32_b32, u32, a ? __builtin_clz(a) : -1)
PLAIN(s_flbit_i32_b64, u64, a ? __builtin_clzll(a) : -1)
PLAIN(s_flbit_i32, i32, a != 0 && a != -1 ? __builtin_clrsb(a) + 1 : -1)
PLAIN(s_flbit_i32_i64, i64, a != 0 && a != -1 ? __builtin_clrsbll(a) + 1 : -1)

FLOAT(s_add_f32, a + b)
FLOAT(s_sub_f32, a - b)
FLOAT(s_mul_f32, a * b)
FLOAT(s_fmac_f32, fmaf(a, b, d))
FLOAT(s_fmamk_f32, fmaf(a, b, c))
FLOAT(s_fmaak_f32, fmaf(a, b, c))
FLOAT(s_min_f32, fminf(a, b))
FLOAT(s_max_f32, fmaxf(a, b))
FLOAT(s_trunc_f32, truncf(a))
FLOAT(s_floor_f32, floorf(a))
FLOAT(s_ceil_f32, ceilf(a))
FLOAT(s_rndne_f32, nearbyintf(a))
FLOAT(v_s_rcp_f32, 1 / a)
FLOAT(v_s_rsq_f32, 1 / sqrtf(a))
FLOAT(v_s_sqrt_f32, sqrtf(a))
FLOAT(v_s_exp_f32, exp2f(a))
FLOAT(v_s_log_f32, log2f(a))
PLAIN(s_cvt_f32_u32, u32, BITS_AS(u32, f32, (f32)a))
PLAIN(s_cvt_f32_i32, i32, BITS_AS(u32, f32, (f32)a))
PLAIN(s_cvt_u32_f32, f32, saturated(a, 0, UINT32_MAX))
PLAIN(s_cvt_i32_f32, f32, saturated(a, INT32_MIN, INT32_MAX))
/* clang-format on */

/* The first of `count` registers, M0 places past the operand's. */
static u32 *indexed(struct wave *wave, const struct operand *o) {
    if ((u64)o->first + wave->s[M0] + o->count > VCC)
        stop("an index is past the last register");
    return wave->s + o->first + wave->s[M0];
}

OPCODE(s_movrels) {
    memmove(wave->s + in->operands[0].first, indexed(wave, &in->operands[1]), 4 * in->operands[0].count);
}

OPCODE(s_movreld) {
    const u64 x = scalar_u64(wave, &in->operands[1]);
    memcpy(indexed(wave, &in->operands[0]), &x, 4 * in->operands[0].count);
}

OPCODE(s_set_gpr_idx_on) {
    wave->indexed = in->word >> 8 & 15;
    wave->s[M0] = (scalar_u32(wave, &in->operands[0]) & 255) | wave->indexed << 12;
}

OPCODE(s_set_gpr_idx_off) {
    wave->indexed = 0;
}

#define BRANCH(name, condition)                                                                              \
    OPCODE(name) {                                                                                           \
        if (condition)                                                                                       \
            wave->pc += (u64)(4 * sign_extended(in->word, 16));                                              \
    }

/* clang-format off */
BRANCH(s_branch, true)
BRANCH(s_cbranch_scc0, !wave->scc)
BRANCH(s_cbranch_scc1, wave->scc)
BRANCH(s_cbranch_vccz, !mask_at(wave, VCC))
BRANCH(s_cbranch_vccnz, mask_at(wave, VCC))
BRANCH(s_cbranch_execz, !mask_at(wave, EXEC))
BRANCH(s_cbranch_execnz, mask_at(wave, EXEC))
PLAIN(s_getpc_b64, u64, wave->pc)
/* clang-format on */

OPCODE(s_setpc_b64) {
    wave->pc = scalar_u64(wave, &in->operands[0]);
}

OPCODE(s_swappc_b64) {
    const u64 callee = scalar_u64(wave, &in->operands[1]);
    set_scalar(wave, &in->operands[0], wave->pc);
    wave->pc = callee;
}

OPCODE(s_nop) {}

OPCODE(s_barrier) {
    wave->state = AT_BARRIER;
}

OPCODE(s_endpgm) {
    wave->state = ENDED;
}

OPCODE(s_trap) {
    stop("the kernel has trapped");
}
