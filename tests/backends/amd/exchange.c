/* Instructions that move words between the lanes of a wave. */
#include "tests/backends/amd/exchange.h"

#include "tests/backends/amd/operands.h"

static const u32 *vector(const struct wave *wave, const struct instruction *in, unsigned k) {
    return wave->v[in->operands[k].first];
}

static u32 chosen_lane(const struct wave *wave, const struct instruction *in) {
    return scalar_u32(wave, &in->operands[2]) % wave->width;
}

OPCODE(v_readfirstlane_b32) {
    const u64 active = mask_at(wave, EXEC);
    set_scalar(wave, &in->operands[0], vector(wave, in, 1)[active ? __builtin_ctzll(active) : 0]);
}

OPCODE(v_readlane_b32) {
    set_scalar(wave, &in->operands[0], vector(wave, in, 1)[chosen_lane(wave, in)]);
}

OPCODE(v_writelane_b32) {
    wave->v[in->operands[0].first][chosen_lane(wave, in)] = scalar_u32(wave, &in->operands[1]);
}

/* Each lane takes operand k from the lane `source`, or 0 if that is idle. */
#define GATHER(name, k, source)                                                                              \
    OPCODE(name) {                                                                                           \
        u32 results[LANES] = {0};                                                                            \
        EACH_ACTIVE (lane) {                                                                                 \
            const u64 from = (source) % wave->width;                                                         \
            results[lane] = mask_at(wave, EXEC) >> from & 1 ? vector(wave, in, k)[from] : 0;                 \
        }                                                                                                    \
        write_u32(wave, in, results);                                                                        \
    }

/* The pattern either permutes each four lanes, or has masks to and, or and xor with a lane's number. */
static u64 swizzled(u32 pattern, u64 lane) {
    if (pattern >> 14 == 3)
        stop("the interpreter does not know this pattern");
    if (pattern >> 15)
        return lane / 4 * 4 + (pattern >> 2 * (lane % 4) & 3);
    return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

#define ADDRESSED_LANE ((vector(wave, in, 1)[lane] + (u32)in->access.offset) / 4)

/* clang-format off */
GATHER(ds_bpermute_b32, 2, ADDRESSED_LANE)
GATHER(ds_swizzle_b32, 1, swizzled(in->word & 0xFFFF, lane))
/* clang-format on */

OPCODE(ds_permute_b32) {
    u32 results[LANES] = {0};
    EACH_ACTIVE (lane)
        results[ADDRESSED_LANE % wave->width] = vector(wave, in, 2)[lane];
    write_u32(wave, in, results);
}

/* Two scalars have a lane for each of a row's 16, in the same row or with `across` in its neighbour. op_sel
 * says whether idle lanes are read, and if not whether they give 0 or leave the result as it was. */
static void permute_rows(struct wave *wave, const struct instruction *in, unsigned across) {
    const u64 choices = scalar_u32(wave, &in->operands[2]) | (u64)scalar_u32(wave, &in->operands[3]) << 32;
    u32 results[LANES] = {0};
    EACH_ACTIVE (lane) {
        const u64 from = ((lane ^ across) & ~15U) | (choices >> 4 * (lane % 16) & 15);
        if (in->op_sel & 1 || mask_at(wave, EXEC) >> from & 1)
            results[lane] = vector(wave, in, 1)[from];
        else if (!(in->op_sel & 2))
            results[lane] = vector(wave, in, 0)[lane];
    }
    write_u32(wave, in, results);
}

OPCODE(v_permlane16_b32) {
    permute_rows(wave, in, 0);
}

OPCODE(v_permlanex16_b32) {
    permute_rows(wave, in, 16);
}

OPCODE(v_permlane64_b32) {
    u32 results[LANES];
    EACH_LANE (lane)
        results[lane] = vector(wave, in, 1)[lane ^ 32];
    if (wave->width == 64)
        write_u32(wave, in, results);
}

/* X(name, source): the lane that `lane` reads, where n is the control's number or list, and the lane is at
 * `place` in a row of 16 that starts at `row`. */
#define DPP_CONTROLS(X)                                                                                      \
    X("quad_perm", lane / 4 * 4 + list[lane % 4])                                                            \
    X("dpp8", lane / 8 * 8 + list[lane % 8])                                                                 \
    X("row_shl", place + n < 16 ? lane + n : -1)                                                             \
    X("row_shr", place >= n ? lane - n : -1)                                                                 \
    X("row_ror", row + (place + 16 - n) % 16)                                                                \
    X("row_mirror", lane ^ 15)                                                                               \
    X("row_half_mirror", lane ^ 7)                                                                           \
    X("row_share", row + n)                                                                                  \
    X("row_newbcast", row + n)                                                                               \
    X("row_xmask", lane ^ n)                                                                                 \
    X("row_bcast", n == 15 ? row - 1 : lane >= 32 ? 31 : -1)                                                 \
    X("wave_shl", lane < 63 ? lane + 1 : -1)                                                                 \
    X("wave_shr", lane - 1)                                                                                  \
    X("wave_rol", (lane + 1) % 64)                                                                           \
    X("wave_ror", (lane + 63) % 64)

bool set_dpp_control(struct dpp *dpp, const char *name, const int list[8]) {
    const int n = list[0];
#define CONTROL(control, lane_read)                                                                          \
    if (strcmp(name, control) == 0) {                                                                        \
        for (int lane = 0; lane < LANES; lane++) {                                                           \
            __attribute__((unused)) const int place = lane % 16, row = lane - place;                         \
            dpp->source[lane] = (i8)(lane_read);                                                             \
        }                                                                                                    \
        dpp->used = true;                                                                                    \
        return true;                                                                                         \
    }
    DPP_CONTROLS(CONTROL)
    return false;
}

void run_with_dpp(struct wave *wave, const struct instruction *in) {
    const struct dpp *dpp = &in->dpp;
    const u64 active = mask_at(wave, EXEC);
    u64 written = 0;
    EACH_ACTIVE (lane) {
        const i8 from = dpp->source[lane];
        const bool found = from >= 0 && (dpp->reads_idle || active >> from & 1);
        for (unsigned k = 0; k < dpp->from.count; k++)
            wave->v[MOVED + k][lane] = found ? wave->v[dpp->from.first + k][from] : 0;
        if ((found || dpp->zero_if_missing) && dpp->rows >> lane / 16 & dpp->banks >> lane / 4 % 4 & 1)
            written |= 1ULL << lane;
    }
    set_mask(wave, EXEC, written);
    in->run(wave, in);
    if (!in->writes_exec)
        set_mask(wave, EXEC, active);
}
