/* Operands by their types, and the macros that define an arithmetic instruction in a line. */
#ifndef AMD_OPERANDS_H
#define AMD_OPERANDS_H

#include "tests/backends/amd/machine.h"

/* The same bits as another type of that size. */
#define BITS_AS(To, From, x)                                                                                 \
    ((union {                                                                                                \
        From from;                                                                                           \
        To to;                                                                                               \
    }){x})                                                                                                   \
        .to

/* The low `bits` bits of x, as a signed number. */
static inline i64 sign_extended(u64 x, unsigned bits) {
    return bits == 0 ? 0 : bits >= 64 ? (i64)x : (i64)(x << (64 - bits)) >> (64 - bits);
}

static inline u64 low_bits(unsigned count) {
    return count >= 64 ? ~0ULL : (1ULL << count) - 1;
}

u32 reversed_bits(u32 x);

/* x rounded towards zero and held within the bounds; 0 for a NaN. */
static inline i64 saturated(f64 x, f64 least, f64 most) {
    return x != x ? 0 : (i64)MIN(MAX(x, least), most);
}

/* A scalar register or a constant. */
static inline u32 scalar_u32(const struct wave *wave, const struct operand *o) {
    return o->kind == SCALAR ? wave->s[o->first]
           : o->kind == REAL ? BITS_AS(u32, f32, (f32)o->real)
                             : (u32)o->integer;
}

static inline u64 scalar_u64(const struct wave *wave, const struct operand *o) {
    return o->kind == SCALAR ? wave->s[o->first] | (u64)wave->s[o->first + 1] << 32
           : o->kind == REAL ? BITS_AS(u64, f64, o->real)
                             : o->integer;
}

#define scalar_i32(wave, o) ((i32)scalar_u32(wave, o))
#define scalar_i64(wave, o) ((i64)scalar_u64(wave, o))
#define scalar_f32(wave, o) BITS_AS(f32, u32, scalar_u32(wave, o))

static inline void set_scalar(struct wave *wave, const struct operand *o, u64 x) {
    if (o->first < NOWHERE)
        memcpy(wave->s + o->first, &x, o->count == 2 ? 8 : 4);
}

/* A scalar operand with a bit for each lane. */
static inline u64 scalar_mask(const struct wave *wave, const struct operand *o) {
    return wave->width == 64 ? scalar_u64(wave, o) : scalar_u32(wave, o);
}

/* The mask of the active lanes whose flag is 1. */
u64 active_among(const struct wave *wave, const u8 flags[LANES]);

/* read_T gives operand k in every lane, or zeros if there is none. write_T sets the result in active lanes.
 */
#define DECLARE_TYPE(T)                                                                                      \
    void read_##T(const struct wave *wave, const struct instruction *in, unsigned k, T x[LANES]);            \
    void write_##T(struct wave *wave, const struct instruction *in, const T x[LANES]);
DECLARE_TYPE(u16)
DECLARE_TYPE(i16)
DECLARE_TYPE(u32)
DECLARE_TYPE(i32)
DECLARE_TYPE(f32)
DECLARE_TYPE(u64)
DECLARE_TYPE(i64)
DECLARE_TYPE(f64)

/* Sets the active lanes of a register, with no modifier. */
void write_register(struct wave *wave, unsigned number, const u32 x[LANES]);

#define IS_REAL(T) _Generic((T)0, f32: true, f64: true, default: false)

/* The most general vector instruction. Its result has type D, and is an expression of `lane` and of a, b and
 * c, which are operands 1, 2 and `third` where there are that many `sources`. */
#define LANEWISE(name, clamps, sources, third, D, A, B, C, expression)                                       \
    OPCODE_THAT(name, clamps) {                                                                              \
        A as[LANES];                                                                                         \
        B bs[LANES];                                                                                         \
        C cs[LANES];                                                                                         \
        D results[LANES];                                                                                    \
        read_##A(wave, in, 1, as);                                                                           \
        if (sources > 1)                                                                                     \
            read_##B(wave, in, 2, bs);                                                                       \
        if (sources > 2)                                                                                     \
            read_##C(wave, in, third, cs);                                                                   \
        EACH_LANE (lane) {                                                                                   \
            __attribute__((unused)) const A a = as[lane];                                                    \
            __attribute__((unused)) const B b = sources > 1 ? bs[lane] : 0;                                  \
            __attribute__((unused)) const C c = sources > 2 ? cs[lane] : 0;                                  \
            results[lane] = (D)(expression);                                                                 \
        }                                                                                                    \
        write_##D(wave, in, results);                                                                        \
    }

#define CONVERT(name, D, A, expression) LANEWISE(name, IS_REAL(D), 1, 3, D, A, A, A, expression)
#define UNARY(name, T, expression) CONVERT(name, T, T, expression)
#define MIXED(name, D, A, B, expression) LANEWISE(name, IS_REAL(D), 2, 3, D, A, B, B, expression)
#define BINARY(name, T, expression) MIXED(name, T, T, T, expression)
#define TERNARY(name, T, expression) LANEWISE(name, IS_REAL(T), 3, 3, T, T, T, T, expression)
/* Here c is the result's old value. */
#define ACCUMULATE(name, T, expression) LANEWISE(name, IS_REAL(T), 3, 0, T, T, T, T, expression)

#endif
