/* Instructions that read and write memory. Every access is checked. spelling.c takes the space and the width
 * out of a vector instruction's name, so one load and one store serve them all. */
#include "tests/backends/amd/memory.h"
#include "tests/backends/amd/operands.h"

#include <inttypes.h>
#include <math.h>

static u8 *within(const char *space, u8 *start, u32 size, u32 address, unsigned bytes) {
    if ((u64)address + bytes > size)
        stop("out of bounds: %u bytes at %u, in %u bytes of %s memory", bytes, address, size, space);
    return start + address;
}

static u8 *shared_at(const struct wave *wave, u32 address, unsigned bytes) {
    return within("shared", wave->shared, wave->shared_bytes, address, bytes);
}

static u8 *private_at(const struct wave *wave, u64 lane, u32 address, unsigned bytes) {
    return within("private", wave->scratch + lane * wave->scratch_bytes, wave->scratch_bytes, address, bytes);
}

/* One or two registers of a lane, or 0 for an operand that is `off`. */
static u64 lane_value(const struct wave *wave, const struct operand *o, u64 lane, unsigned words) {
    if (o->kind != VECTOR)
        return 0;
    return wave->v[o->first][lane] | (words == 2 ? (u64)wave->v[o->first + 1][lane] << 32 : 0);
}

static u8 *place_of(const struct wave *wave, const struct instruction *in, u64 lane) {
    const struct operand *base = &in->operands[BASE];
    const unsigned bytes = in->access.bytes;
    const u64 address =
        lane_value(wave, &in->operands[ADDRESS], lane, in->operands[ADDRESS].count) + (u64)in->access.offset;
    switch (in->access.space) {
    case SHARED:
        return shared_at(wave, (u32)address, bytes);
    case SCRATCH:
        return private_at(wave, lane, (u32)address + scalar_u32(wave, base), bytes);
    case BUFFER: /* only ever the stack, whose scalar offset counts the bytes of all lanes */
        return private_at(wave, lane, (u32)address + scalar_u32(wave, base) / wave->width, bytes);
    case FLAT:
        if (address >> 32 == SHARED_APERTURE)
            return shared_at(wave, (u32)address, bytes);
        if (address >> 32 == PRIVATE_APERTURE)
            return private_at(wave, lane, (u32)address, bytes);
        break;
    case GLOBAL:
        break;
    }
    return memory_at(address + scalar_u64(wave, base), bytes);
}

static void load_words(struct wave *wave, u64 lane, unsigned first, const u8 *from, unsigned bytes) {
    for (unsigned k = 0; k < bytes / 4; k++)
        memcpy(&wave->v[first + k][lane], from + 4 * k, 4);
}

static void store_words(const struct wave *wave, u64 lane, unsigned first, u8 *to, unsigned bytes) {
    for (unsigned k = 0; k < bytes / 4; k++)
        memcpy(to + 4 * k, &wave->v[first + k][lane], 4);
}

OPCODE(load) {
    const struct access *access = &in->access;
    EACH_ACTIVE (lane) {
        const u8 *from = place_of(wave, in, lane);
        if (access->bytes >= 4) {
            load_words(wave, lane, in->operands[RESULT].first, from, access->bytes);
            continue;
        }
        u32 x = 0, *to = &wave->v[in->operands[RESULT].first][lane];
        memcpy(&x, from, access->bytes);
        if (access->is_signed)
            x = (u32)sign_extended(x, 8 * access->bytes);
        *to = access->half.count
                  ? (*to & 0xFFFF0000 >> access->half.first) | (x & 0xFFFF) << access->half.first
                  : x;
    }
}

OPCODE(store) {
    EACH_ACTIVE (lane) {
        u8 *to = place_of(wave, in, lane);
        const u32 x = wave->v[in->operands[DATA].first][lane] >> in->access.half.first;
        if (in->access.bytes >= 4)
            store_words(wave, lane, in->operands[DATA].first, to, in->access.bytes);
        else
            memcpy(to, &x, in->access.bytes);
    }
}

/* Shared memory has loads and stores of two places, whose offsets count elements, or 64 of them. */
static void access_two(struct wave *wave, const struct instruction *in, unsigned stride) {
    const unsigned bytes = in->access.bytes;
    EACH_ACTIVE (lane) {
        const u32 address = wave->v[in->operands[ADDRESS].first][lane];
        for (unsigned k = 0; k < 2; k++) {
            u8 *place = shared_at(wave, address + (u32)in->access.offsets[k] * stride * bytes, bytes);
            if (in->operands[RESULT].kind == VECTOR)
                load_words(wave, lane, in->operands[RESULT].first + k * bytes / 4, place, bytes);
            else
                store_words(wave, lane, in->operands[k ? SECOND_DATA : DATA].first, place, bytes);
        }
    }
}

#define TWO_PLACES(name, stride)                                                                             \
    OPCODE(name) {                                                                                           \
        access_two(wave, in, stride);                                                                        \
    }

/* Replaces m in memory by an expression of it and of the data, a and b, and may give m. Outside shared
 * memory, b is in the registers after a's. */
#define ATOMIC_OF(name, T, expression)                                                                       \
    OPCODE(atomic_##name) {                                                                                  \
        struct operand second = in->operands[SECOND_DATA];                                                   \
        if (in->operands[DATA].count == sizeof(T) / 2) {                                                     \
            second = in->operands[DATA];                                                                     \
            second.first += sizeof(T) / 4;                                                                   \
        }                                                                                                    \
        EACH_ACTIVE (lane) {                                                                                 \
            u8 *place = place_of(wave, in, lane);                                                            \
            const u64 data[] = {lane_value(wave, &in->operands[DATA], lane, sizeof(T) / 4),                  \
                                lane_value(wave, &second, lane, sizeof(T) / 4)};                             \
            T m, a, b;                                                                                       \
            memcpy(&m, place, sizeof m);                                                                     \
            memcpy(&a, &data[0], sizeof a);                                                                  \
            memcpy(&b, &data[1], sizeof b);                                                                  \
            const T result = (expression);                                                                   \
            memcpy(place, &result, sizeof result);                                                           \
            if (in->operands[RESULT].kind == VECTOR)                                                         \
                load_words(wave, lane, in->operands[RESULT].first, (const u8 *)&m, sizeof m);                \
        }                                                                                                    \
    }

/* For 32 and 64 bits. `letter` is that of the name's type, and `type` that of the arithmetic. */
#define ATOMIC(name, letter, type, expression)                                                               \
    ATOMIC_OF(name##_##letter##32, type##32, expression)                                                     \
    ATOMIC_OF(name##_##letter##64, type##64, expression)

/* clang-format off */
TWO_PLACES(load2, 1)
TWO_PLACES(store2, 1)
TWO_PLACES(load2st64, 64)
TWO_PLACES(store2st64, 64)
ATOMIC(add, u, u, m + a)
ATOMIC(add, f, f, m + a)
ATOMIC(sub, u, u, m - a)
ATOMIC(inc, u, u, m >= a ? 0 : m + 1)
ATOMIC(dec, u, u, m == 0 || m > a ? a : m - 1)
ATOMIC(min, u, u, MIN(m, a))
ATOMIC(min, i, i, MIN(m, a))
ATOMIC(min, f, f, isnan(a) ? m : MIN(m, a))
ATOMIC(max, u, u, MAX(m, a))
ATOMIC(max, i, i, MAX(m, a))
ATOMIC(max, f, f, isnan(a) ? m : MAX(m, a))
ATOMIC(and, b, u, m & a)
ATOMIC(or, b, u, m | a)
ATOMIC(xor, b, u, m ^ a)
ATOMIC(swap, b, u, a)
ATOMIC(cmpswap, b, u, m == b ? a : m)
ATOMIC(cmpst, b, u, m == a ? b : m)
/* clang-format on */

/* A copy from global to shared memory, at M0 and a word further for each lane. */
OPCODE(load_lds) {
    EACH_ACTIVE (lane) {
        u32 x = 0;
        memcpy(&x, place_of(wave, in, lane), in->access.bytes);
        memcpy(shared_at(wave, wave->s[M0] + (u32)in->access.offset + 4 * (u32)lane, sizeof x), &x, sizeof x);
    }
}

OPCODE(s_load) {
    const struct operand *offset = &in->operands[2];
    const unsigned bytes = in->access.bytes;
    const u64 address = scalar_u64(wave, &in->operands[1]) + (u64)in->access.offset +
                        (offset->kind == SCALAR ? scalar_u32(wave, offset) : (u64)scalar_i32(wave, offset));
    if (address % MIN(bytes, 4) != 0)
        stop("the address %#" PRIx64 " is not aligned", address);
    /* clang may read four words for three, where they are aligned, and memory.c leaves room for that. */
    const u8 *from = memory_at(address, bytes == 16 && address % 16 == 0 ? 12 : bytes);
    u32 *to = wave->s + in->operands[0].first;
    *to = 0;
    memcpy(to, from, bytes);
    if (in->access.is_signed)
        *to = (u32)sign_extended(*to, 8 * bytes);
}
