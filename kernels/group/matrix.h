/* Matrix tiles: a sub-group (kernels/group/exchange.h) multiplies two small matrices that are spread over its
 * items. NVIDIA's tensor cores do that for doubles from sm_80 on, and for bytes from sm_75; any other device
 * exchanges and multiplies.
 *
 *   QK_MATRIX_ROOM;                      in place of QK_EXCHANGE_ROOM, for types of up to 32 bytes
 *   QK_MULTIPLY_DOUBLES(i, d, a, b, c);  D = A B + C, on doubles: A is 16 by 8, and B 8 by 8. Devices may
 *                                        round differently
 *   QK_MULTIPLY_BYTES(i, d, a, b, c);    the same, exactly: A is 16 by 32 unsigned bytes, B 32 by 8, and C
 *                                        and D have u32, modulo 2^32
 *
 * Both stand between phases, and are reached by the whole group. The last four arguments are expressions in
 * the item i, without side effects, for its parts of the matrices; `d` may be a variable that the others
 * read. A part is a struct with an array `at`. In lane 4 g + t:
 *
 *   part   type for doubles, bytes    at[0]       at[1]         at[2]         at[3]
 *   a      qk_doubles4, qk_words4     A[g][t]     A[g+8][t]     A[g][t+4]     A[g+8][t+4]
 *   b      qk_doubles2, qk_words2     B[t][g]     B[t+4][g]
 *   c, d   qk_doubles4, qk_words4     C[g][2t]    C[g][2t+1]    C[g+8][2t]    C[g+8][2t+1]
 *
 * For bytes, an entry of A or B in this table is a word: four bytes of A's row or of B's column, the first
 * lowest. qk_doubles4_of(w, x, y, z) and the like make a part. */
#ifndef QK_GROUP_MATRIX_H
#define QK_GROUP_MATRIX_H

#include "kernels/group/exchange.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define QK_DEFINE_PARTS(parts, T)                                                                            \
    typedef struct {                                                                                         \
        T at[2];                                                                                             \
    } parts##2;                                                                                              \
    typedef struct {                                                                                         \
        T at[4];                                                                                             \
    } parts##4;                                                                                              \
    QK_FUNCTION parts##2 parts##2_of(T x, T y) {                                                             \
        const parts##2 part = {{x, y}};                                                                      \
        return part;                                                                                         \
    }                                                                                                        \
    QK_FUNCTION parts##4 parts##4_of(T w, T x, T y, T z) {                                                   \
        const parts##4 part = {{w, x, y, z}};                                                                \
        return part;                                                                                         \
    }

/* The plain form. In step t an item gets columns t and t + 4 of its two rows of A, and those rows of its two
 * columns of B. */
#define QK_MULTIPLY_PLAINLY(parts, times, i, d, a, b, c)                                                     \
    do {                                                                                                     \
        QK_PRIVATE(parts##4, qk_sum);                                                                        \
        QK_PRIVATE(parts##4, qk_rows);                                                                       \
        QK_PRIVATE(parts##2, qk_column);                                                                     \
        QK_FOR_ITEMS (i) {                                                                                   \
            QK_OWN(qk_sum, i) = c;                                                                           \
        }                                                                                                    \
        QK_NO_UNROLL                                                                                         \
        for (u32 qk_t = 0; qk_t < 4; qk_t++) {                                                               \
            QK_EXCHANGE(parts##4, i, QK_OWN(qk_rows, i), a, (i & ~3U) + qk_t);                               \
            QK_UNROLL                                                                                        \
            for (u32 qk_odd = 0; qk_odd < 2; qk_odd++) {                                                     \
                QK_EXCHANGE(parts##2, i, QK_OWN(qk_column, i), b, 8 * i + 4 * qk_odd + qk_t);                \
                QK_FOR_ITEMS (i) {                                                                           \
                    const parts##4 qk_a = QK_OWN(qk_rows, i);                                                \
                    const parts##2 qk_b = QK_OWN(qk_column, i);                                              \
                    QK_OWN(qk_sum, i).at[qk_odd] +=                                                          \
                        times(qk_a.at[0], qk_b.at[0]) + times(qk_a.at[2], qk_b.at[1]);                       \
                    QK_OWN(qk_sum, i).at[2 + qk_odd] +=                                                      \
                        times(qk_a.at[1], qk_b.at[0]) + times(qk_a.at[3], qk_b.at[1]);                       \
                }                                                                                            \
            }                                                                                                \
        }                                                                                                    \
        QK_FOR_ITEMS (i) {                                                                                   \
            d = QK_OWN(qk_sum, i);                                                                           \
        }                                                                                                    \
    } while (0)

#define QK_MULTIPLY_BY(instruction, i, d, a, b, c)                                                           \
    QK_FOR_ITEMS (i) {                                                                                       \
        d = instruction(a, b, c);                                                                            \
    }                                                                                                        \
    (void)0

/* Older cards take 8 rows and half of the columns of A at a time. */
#define QK_IN_QUARTERS(instruction, type, a, b, c)                                                           \
    QK_UNROLL                                                                                                \
    for (int k = 0; k < 4; k++)                                                                              \
    __asm__(instruction " {%0, %1}, {%2}, {%3}, {%0, %1};"                                                   \
            : "+" type(c.at[k % 2 * 2]), "+" type(c.at[k % 2 * 2 + 1])                                       \
            : type(a.at[k]), type(b.at[k / 2]))

#define QK_AT_ONCE(instruction, type, a, b, c)                                                               \
    __asm__(instruction " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                   \
            : "+" type(c.at[0]), "+" type(c.at[1]), "+" type(c.at[2]), "+" type(c.at[3])                     \
            : type(a.at[0]), type(a.at[1]), type(a.at[2]), type(a.at[3]), type(b.at[0]), type(b.at[1]))
// NOLINTEND(bugprone-macro-parentheses)

#if defined(QK_CUDA) && defined(__CUDA_ARCH__)
#define QK_TENSOR_CORES __CUDA_ARCH__
#else
#define QK_TENSOR_CORES 0
#endif

typedef struct {
    u64 at[4];
} qk_largest_part;
#define QK_MATRIX_ROOM QK_EXCHANGE_ROOM(qk_largest_part)

QK_DEFINE_PARTS(qk_words, u32)

#if QK_TENSOR_CORES >= 750
QK_FUNCTION qk_words4 qk_bytes_instruction(qk_words4 a, qk_words2 b, qk_words4 c) {
#if QK_TENSOR_CORES >= 800
    QK_AT_ONCE("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32", "r", a, b, c);
#else
    QK_IN_QUARTERS("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32", "r", a, b, c);
#endif
    return c;
}
#define QK_MULTIPLY_BYTES(i, d, a, b, c) QK_MULTIPLY_BY(qk_bytes_instruction, i, d, a, b, c)
#else
QK_FUNCTION u32 qk_dot_bytes(u32 x, u32 y) {
    return (x & 255) * (y & 255) + (x >> 8 & 255) * (y >> 8 & 255) + (x >> 16 & 255) * (y >> 16 & 255) +
           (x >> 24) * (y >> 24);
}
#define QK_MULTIPLY_BYTES(i, d, a, b, c) QK_MULTIPLY_PLAINLY(qk_words, qk_dot_bytes, i, d, a, b, c)
#endif

#if !defined(QK_OPENCL) || defined(cl_khr_fp64)
QK_DEFINE_PARTS(qk_doubles, double)
#endif

#if QK_TENSOR_CORES >= 800
QK_FUNCTION qk_doubles4 qk_doubles_instruction(qk_doubles4 a, qk_doubles2 b, qk_doubles4 c) {
#if QK_TENSOR_CORES >= 900
    QK_AT_ONCE("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64", "d", a, b, c);
#else
    QK_IN_QUARTERS("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64", "d", a, b, c);
#endif
    return c;
}
#define QK_MULTIPLY_DOUBLES(i, d, a, b, c) QK_MULTIPLY_BY(qk_doubles_instruction, i, d, a, b, c)
#else
#define QK_TIMES(x, y) ((x) * (y))
#define QK_MULTIPLY_DOUBLES(i, d, a, b, c) QK_MULTIPLY_PLAINLY(qk_doubles, QK_TIMES, i, d, a, b, c)
#endif

#endif
