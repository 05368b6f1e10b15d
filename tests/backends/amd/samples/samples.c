/* Expressions such as users' kernels have. test_interpreter.py builds this file for the host and for AMD's
 * targets, and compares the results. Each sample is a function of two random words, x and y. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;

enum { ITEMS = 128 }; /* in a group */

#ifdef __AMDGCN__
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define KERNEL(name) extern "C" __attribute__((global)) void name(const u64 *in, u64 *out)
#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define INDEX (GROUP * ITEMS + ITEM)
/* In the second kernel all lanes have the same arguments, which gives scalar instructions. */
#define ENTRIES(name)                                                                                        \
    KERNEL(vector_##name) {                                                                                  \
        out[INDEX] = name(in[2 * INDEX], in[2 * INDEX + 1]);                                                 \
    }                                                                                                        \
    KERNEL(scalar_##name) {                                                                                  \
        out[GROUP] = name(in[2 * GROUP], in[2 * GROUP + 1]);                                                 \
    }
#else
#define DEVICE
#define ENTRIES(name)                                                                                        \
    u64 host_##name(u64 x, u64 y);                                                                           \
    u64 host_##name(u64 x, u64 y) {                                                                          \
        return name(x, y);                                                                                   \
    }
#endif

#define FUNCTION static inline DEVICE __attribute__((always_inline))
#define CALLED static DEVICE __attribute__((noinline))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* a, b and c are numbers of type T, made from the words by `of`. */
#define SAMPLE(name, T, of, expression)                                                                      \
    FUNCTION u64 name(u64 x, u64 y) {                                                                        \
        __attribute__((unused)) const T a = (T)of(x), b = (T)of(y), c = (T)of(x >> 32 ^ y << 8);             \
        return (u64)(expression);                                                                            \
    }                                                                                                        \
    ENTRIES(name)

#define INTEGER(T)                                                                                           \
    SAMPLE(sums_##T, T, , (T)((T)(a * b + c) ^ (T)(a - b) ^ (T)(c + 77)))                                    \
    SAMPLE(quotient_##T, T, , (T)(a / (T)((b & 0xFFFFFFFFFEUL) | 2)) ^ (T)(c % (T)((b & 126) | 4)))          \
    SAMPLE(by_constant_##T, T, , (T)(a / 7 + b % 10))                                                        \
    SAMPLE(shifts_##T, T, , (T)((a >> (b & 7)) ^ (T)((u64)c << (b & 7)) ^ (a >> 3 & 5)))                     \
    SAMPLE(extremes_##T, T, , (T)(MIN(MIN(a, b), c) ^ MAX(MAX(a, b), c) * 3 ^ MAX(MIN(a, (T)100), (T)9)))    \
    SAMPLE(clamped_##T, T, , (T)(MAX(MIN(a, b), c) ^ MIN(MAX(a, c), b) * 5))                                 \
    SAMPLE(orders_##T, T, , (a < b) + 2 * (a >= c) + 4 * (b != c) + 8 * (a == (T)1) + 16 * (b > 1000 / 9))   \
    SAMPLE(logic_##T, T, , (T)((a & ~b) | (c & b)) + (T) ~(a ^ c) + (T)(a < b ? -a : c))                     \
    SAMPLE(to_real_##T, T, , bits_float((float)a) ^ bits_double((double)b))                                  \
    SAMPLE(array_##T, T, , in_array_##T(x, y))

#define IN_ARRAY(name, T, length)                                                                            \
    FUNCTION u64 name(u64 x, u64 y) {                                                                        \
        T array[length];                                                                                     \
        for (u32 k = 0; k < length; k++)                                                                     \
            array[k] = (T)(x >> k % 61);                                                                     \
        array[y % length] = (T)y;                                                                            \
        return (u64)array[x % length] + (u64)array[(y >> 8) % length];                                       \
    }

#define REAL(T, f)                                                                                           \
    SAMPLE(arithmetic_##T, T, real, bits_##T(a *b - c + __builtin_fma##f(a, -b, (T)0.3) * 2))                \
    SAMPLE(quotient_##T, T, real, bits_##T(a / b + 1 / c))                                                   \
    SAMPLE(root_##T, T, real, bits_##T(__builtin_sqrt##f(__builtin_fabs##f(a))))                             \
    SAMPLE(extremes_##T, T, real, bits_##T(__builtin_fmin##f(__builtin_fmax##f(a, b), c) + MIN(a, c)))       \
    SAMPLE(unit_##T, T, real, bits_##T(__builtin_fmin##f(__builtin_fmax##f(a + b, 0), 1)))                   \
    SAMPLE(rounded_##T, T, real,                                                                             \
           bits_##T(__builtin_floor##f(a) + __builtin_ceil##f(b) * __builtin_rint##f(c)))                    \
    SAMPLE(nearest_##T, T, real, bits_##T(__builtin_round##f(a) - __builtin_trunc##f(b)))                    \
    SAMPLE(signs_##T, T, real, bits_##T(__builtin_copysign##f(a, b) * -__builtin_fabs##f(c)))                \
    SAMPLE(scaled_##T, T, real, bits_##T(__builtin_ldexp##f(a, (int)(y % 40) - 20)))                         \
    SAMPLE(orders_##T, T, real, (a < b) + 2 * !(a >= c) + 4 * (b != c) + 8 * !!__builtin_isnormal(a / b))    \
    SAMPLE(to_integer_##T, T, real, (i32)a ^ (i64)(b * 1000000) ^ (u32)(c * c / 999) ^ (u64)(a * a))         \
    SAMPLE(widths_##T, T, real, bits_float((float)(a / 3)) ^ bits_double((double)b))

/* From 2^-16 to 2^16, of either sign. */
FUNCTION double real(u64 x) {
    return (double)((i32)x | 1) / 32768 / (double)(1 << (x >> 40 & 15));
}

FUNCTION u64 bits_float(float x) {
    u32 bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    return bits;
}

FUNCTION u64 bits_double(double x) {
    u64 bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    return bits;
}

static DEVICE const u16 primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31};
static DEVICE const char *const words[] = {"mill", "stone", "grain"};

CALLED u64 collatz_steps(u64 n) {
    u64 steps = 0;
    for (; n > 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

CALLED void fill(u32 *array, u32 count, u32 seed) {
    for (u32 k = 0; k < count; k++)
        array[k] = seed * k + (u32)collatz_steps(k);
}

CALLED u64 through_the_stack(u64 x, u64 y) {
    u32 array[20];
    fill(array, 20, (u32)x);
    return array[y % 20];
}

CALLED u64 fibonacci(u64 n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

/* Loads and stores of every width, through pointers that the compiler cannot see into. */
typedef struct {
    u8 byte;
    i8 signed_byte;
    u16 halves[2];
    i16 signed_half;
    u32 words[3];
} record;

CALLED void shuffle_record(record *to, const record *from) {
    *to = (record){(u8)(from->halves[0] >> 8),
                   (i8)(from->words[0] >> 16),
                   {from->byte, (u16)from->signed_byte},
                   (i16)(from->words[1] >> 16),
                   {(u32)from->signed_half, from->halves[1] | (u32)from->byte << 16, from->words[2] + 1}};
}

FUNCTION u64 through_records(u64 x, u64 y) {
    record r[2] = {{(u8)x, (i8)y, {(u16)(x >> 8), (u16)(y >> 8)}, (i16)(x >> 24), {(u32)x, (u32)y, 7}}};
    shuffle_record(r + 1, r);
    shuffle_record(r, r + 1);
    return (u64)(r[y & 1].byte + r[x & 1].signed_byte * 3 + r->halves[y & 1] * 5 + r[1].signed_half) ^
           (u64)r[x & 1].words[y % 3] << 32;
}

typedef u16 u16x4 __attribute__((vector_size(8)));
typedef float floatx2 __attribute__((vector_size(8)));

FUNCTION u64 packed_shorts(u64 x, u64 y) {
    const u16x4 a = (u16x4)x, b = (u16x4)y;
    return (u64)((a * b + a) ^ (a - b) >> 3 ^ b << (a & 15));
}

FUNCTION u64 packed_floats(float a, float b, float c) {
    const floatx2 x = {a, b}, y = {c, a};
    return (u64)(x * y - x * 2 + y);
}

// NOLINTBEGIN(bugprone-narrowing-conversions,bugprone-signed-char-misuse,cert-str34-c,bugprone-misplaced-widening-cast)
/* clang-format off */
IN_ARRAY(in_array_u8, u8, 200)
IN_ARRAY(in_array_i8, i8, 200)
IN_ARRAY(in_array_u16, u16, 100)
IN_ARRAY(in_array_i16, i16, 100)
IN_ARRAY(in_array_u32, u32, 16)
IN_ARRAY(in_array_i32, i32, 70)
IN_ARRAY(in_array_u64, u64, 8)
IN_ARRAY(in_array_i64, i64, 40)
INTEGER(u8)
INTEGER(i8)
INTEGER(u16)
INTEGER(i16)
INTEGER(u32)
INTEGER(i32)
INTEGER(u64)
INTEGER(i64)
REAL(float, f)
REAL(double, )
SAMPLE(counts, u32, , __builtin_clz(a | 1) + 64 * __builtin_ctz(b | 1024) + 4096 * __builtin_popcount(c))
SAMPLE(long_counts, u64, , __builtin_clzl(a | 1) + 64 * __builtin_ffsl((i64)b) + 4096 * __builtin_popcountl(c))
SAMPLE(turns, u32, , __builtin_bswap32(a) ^ __builtin_bitreverse32(b) ^ __builtin_rotateleft32(c, a))
SAMPLE(long_turns, u64, , __builtin_bswap64(a) ^ __builtin_bitreverse64(b) ^ __builtin_rotateleft64(c, a))
SAMPLE(wide_products, i32, , (i64)a * b + c + (i64)((u64)(u32)a * (u32)c >> 32))
SAMPLE(high_product, u64, , (unsigned __int128)a * b >> 64)
SAMPLE(short_products, i32, , (a >> 8) * (b >> 9) + (a & 0xFFFF) * (c & 0xFFF))
SAMPLE(dot, u32, , (a & 255) * (b & 255) + (a >> 8 & 255) * (b >> 8 & 255) + (a >> 16 & 255) * (b >> 16 & 255) + (a >> 24) * (b >> 24))
SAMPLE(saturating, u32, , (a + b < a ? ~0U : a + b) ^ (a > c ? a - c : 0) ^ (u32)__builtin_abs((i32)b / 2))
SAMPLE(tables, u32, , primes[a % 11] + words[b % 3][c % 4])
SAMPLE(calls, u32, , a % 3 ? collatz_steps(b % 1000) : through_the_stack(x, y))
SAMPLE(recursion, u32, , fibonacci(a % 7))
SAMPLE(records, u64, , through_records(a, b))
SAMPLE(shorts, u64, , packed_shorts(a, b))
SAMPLE(floats, float, real, packed_floats(a, b, c))
/* clang-format on */
// NOLINTEND(bugprone-narrowing-conversions,bugprone-signed-char-misuse,cert-str34-c,bugprone-misplaced-widening-cast)

/* What the host cannot run. The test says what each must give. */
#ifdef __AMDGCN__

FUNCTION void barrier(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define ATOMICS(T, to)                                                                                       \
    do {                                                                                                     \
        const T x = (T)in[ITEM];                                                                             \
        __atomic_fetch_add((T *)(to), x, __ATOMIC_RELAXED);                                                  \
        __atomic_fetch_sub((T *)(to + 1), x, __ATOMIC_RELAXED);                                              \
        __atomic_fetch_xor((T *)(to + 2), x, __ATOMIC_RELAXED);                                              \
        __atomic_fetch_or((T *)(to + 3), x, __ATOMIC_RELAXED);                                               \
        __atomic_fetch_max((T *)(to + 4), x, __ATOMIC_RELAXED);                                              \
        for (T old = 0; !__atomic_compare_exchange_n((T *)(to + 5), &old, old + x, false, 0, 0);)            \
            ;                                                                                                \
    } while (0)

#define ATOMIC_KERNELS(T)                                                                                    \
    KERNEL(global_atomics_##T) {                                                                             \
        ATOMICS(T, out);                                                                                     \
    }                                                                                                        \
    KERNEL(shared_atomics_##T) {                                                                             \
        static SHARED u64 totals[ITEMS];                                                                     \
        totals[ITEM] = 0;                                                                                    \
        barrier();                                                                                           \
        ATOMICS(T, totals);                                                                                  \
        barrier();                                                                                           \
        out[ITEM] = totals[ITEM];                                                                            \
    }
ATOMIC_KERNELS(u32)
ATOMIC_KERNELS(u64)

/* Lane k of each 32 gets the word of the lane in the kernel's name. */
#define EXCHANGE(name, expression)                                                                           \
    KERNEL(name) {                                                                                           \
        const int x = (int)in[ITEM];                                                                         \
        out[ITEM] = (u32)(expression);                                                                       \
    }
EXCHANGE(lane_xor_1, __builtin_amdgcn_update_dpp(0, x, 0xB1, 15, 15, false))
EXCHANGE(lane_xor_15, __builtin_amdgcn_update_dpp(0, x, 0x140, 15, 15, false))
EXCHANGE(lane_xor_4, __builtin_amdgcn_ds_swizzle(x, 0x101F))
EXCHANGE(lane_xor_21, __builtin_amdgcn_ds_bpermute(4 * (ITEM ^ 21), x))
EXCHANGE(lane_xor_9, __builtin_amdgcn_ds_permute(4 * (ITEM ^ 9), x))
#ifdef __GFX9__
EXCHANGE(lane_xor_16, __builtin_amdgcn_ds_swizzle(x, 0x401F))
#else
EXCHANGE(lane_xor_16, __builtin_amdgcn_permlanex16(0, x, 0x76543210, 0xFEDCBA98, false, false))
#endif

KERNEL(past_an_allocation) {
    out[ITEM + 1] = 1;
}

KERNEL(past_shared_memory) {
    static SHARED u64 tile[ITEMS];
    tile[ITEM + 1] = in[ITEM];
    barrier();
    out[ITEM] = tile[ITEM ^ 1];
}

KERNEL(past_private_memory) {
    u32 array[20];
    fill(array, 20 + ITEM, 1);
    out[ITEM] = array[ITEM % 20];
}

KERNEL(unknown_instruction) {
    __asm__ volatile("s_sethalt 1");
}

#endif
