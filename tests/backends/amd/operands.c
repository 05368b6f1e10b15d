/* Reads and writes the operands of vector instructions, with their modifiers. */
#include "tests/backends/amd/operands.h"

u32 reversed_bits(u32 x) {
    x = __builtin_bswap32(x);
    x = (x & 0x0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    return (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
}

/* A product gathers the low bits of eight bytes into its top byte. */
u64 active_among(const struct wave *wave, const u8 flags[LANES]) {
    u64 mask = 0;
    for (unsigned lane = 0; lane < LANES; lane += 8) {
        u64 eight;
        memcpy(&eight, flags + lane, sizeof eight);
        mask |= (eight * 0x0102040810204080 >> 56) << lane;
    }
    return mask & mask_at(wave, EXEC);
}

void read_u32(const struct wave *wave, const struct instruction *in, unsigned k, u32 x[LANES]) {
    const struct operand o = in->operands[k];
    if (o.kind == VECTOR) {
        memcpy(x, wave->v[o.first], sizeof wave->v[0]);
    } else {
        const u32 value = scalar_u32(wave, &o);
        EACH_LANE (lane)
            x[lane] = value;
    }
    if (o.field.count)
        EACH_LANE (lane) {
            const u32 part = x[lane] >> o.field.first & (u32)low_bits(o.field.count);
            x[lane] = o.sign_extend ? (u32)sign_extended(part, o.field.count) : part;
        }
    if (o.absolute || o.negate)
        EACH_LANE (lane)
            x[lane] = (x[lane] & ~((u32)o.absolute << 31)) ^ (u32)o.negate << 31;
}

/* A literal has 32 bits, which are an integer's low half and a double's high one. */
static void read_pair(const struct wave *wave, struct operand o, unsigned literal_shift, u64 *restrict x) {
    if (o.kind == VECTOR) {
        const u32 *low = wave->v[o.first], *high = wave->v[o.first + 1];
        EACH_LANE (lane)
            x[lane] = low[lane] | (u64)high[lane] << 32;
    } else {
        const u64 value = scalar_u64(wave, &o) << (o.kind == LITERAL ? literal_shift : 0);
        EACH_LANE (lane)
            x[lane] = value;
    }
    if (o.absolute || o.negate)
        EACH_LANE (lane)
            x[lane] = (x[lane] & ~((u64)o.absolute << 63)) ^ (u64)o.negate << 63;
}

void read_u64(const struct wave *wave, const struct instruction *in, unsigned k, u64 x[LANES]) {
    read_pair(wave, in->operands[k], 0, x);
}

void read_f64(const struct wave *wave, const struct instruction *in, unsigned k, f64 x[LANES]) {
    u64 bits[LANES];
    read_pair(wave, in->operands[k], 32, bits);
    memcpy(x, bits, sizeof bits);
}

void read_f32(const struct wave *wave, const struct instruction *in, unsigned k, f32 x[LANES]) {
    u32 bits[LANES];
    read_u32(wave, in, k, bits);
    memcpy(x, bits, sizeof bits);
}

void read_u16(const struct wave *wave, const struct instruction *in, unsigned k, u16 x[LANES]) {
    u32 words[LANES];
    read_u32(wave, in, k, words);
    const unsigned shift = 16 * (in->op_sel << 1 >> k & 1);
    EACH_LANE (lane)
        x[lane] = (u16)(words[lane] >> shift);
}

void write_register(struct wave *wave, unsigned number, const u32 x[LANES]) {
    if (mask_at(wave, EXEC) == low_bits(wave->width))
        memcpy(wave->v[number], x, sizeof wave->v[0]);
    else
        EACH_ACTIVE (lane)
            wave->v[number][lane] = x[lane];
}

static void write_field(struct wave *wave, unsigned number, struct field field, unsigned remainder,
                        const u32 x[LANES]) {
    const u32 mask = (u32)low_bits(field.count) << field.first;
    EACH_ACTIVE (lane) {
        u32 *word = &wave->v[number][lane];
        const u32 part = (u32)sign_extended(x[lane], field.count) << field.first;
        *word = remainder == EXTEND ? part : (part & mask) | (remainder == PRESERVE ? *word & ~mask : 0);
    }
}

void write_u32(struct wave *wave, const struct instruction *in, const u32 x[LANES]) {
    if (in->field.count)
        write_field(wave, in->operands[0].first, in->field, in->remainder, x);
    else
        write_register(wave, in->operands[0].first, x);
}

/* From gfx10 on, the other half of the register is kept, but for SDWA, which says what becomes of it. */
void write_u16(struct wave *wave, const struct instruction *in, const u16 x[LANES]) {
    u32 words[LANES];
    EACH_LANE (lane)
        words[lane] = x[lane];
    const struct field half = {16 * (in->op_sel >> (in->operand_count - 1) & 1), 16};
    if (!in->field.count && (target_generation() >= 10 || in->op_sel))
        write_field(wave, in->operands[0].first, half, PRESERVE, words);
    else
        write_u32(wave, in, words);
}

void write_u64(struct wave *wave, const struct instruction *in, const u64 x[LANES]) {
    u32 low[LANES], high[LANES];
    EACH_LANE (lane) {
        low[lane] = (u32)x[lane];
        high[lane] = (u32)(x[lane] >> 32);
    }
    write_register(wave, in->operands[0].first, low);
    write_register(wave, in->operands[0].first + 1, high);
}

#define REAL_TYPE(T, Bits)                                                                                   \
    void write_##T(struct wave *wave, const struct instruction *in, const T x[LANES]) {                      \
        Bits bits[LANES];                                                                                    \
        memcpy(bits, x, sizeof bits);                                                                        \
        if (in->clamp || in->scale != 1)                                                                     \
            EACH_LANE (lane) {                                                                               \
                const T scaled = x[lane] * in->scale;                                                        \
                bits[lane] = BITS_AS(Bits, T, in->clamp ? MIN(MAX(scaled, 0), 1) : scaled);                  \
            }                                                                                                \
        write_##Bits(wave, in, bits);                                                                        \
    }
REAL_TYPE(f32, u32)
REAL_TYPE(f64, u64)

#define SIGNED_TYPE(T, Unsigned)                                                                             \
    void read_##T(const struct wave *wave, const struct instruction *in, unsigned k, T x[LANES]) {           \
        read_##Unsigned(wave, in, k, (Unsigned *)x);                                                         \
    }                                                                                                        \
    void write_##T(struct wave *wave, const struct instruction *in, const T x[LANES]) {                      \
        write_##Unsigned(wave, in, (const Unsigned *)x);                                                     \
    }
SIGNED_TYPE(i16, u16)
SIGNED_TYPE(i32, u32)
SIGNED_TYPE(i64, u64)
