/* Arithmetic on each element of a slice: see quern/circle/field.h. A lane takes a quad of words, which are
 * four M31, two CM31 or one QM31, so that every access of a GPU has 16 bytes. */
#include "kernels/circle/field_args.h"
#include "kernels/circle/rows.h"

/* left + right, or in the variant left - right. */
QK_KERNEL(add, field_args, 256) {
    QK_BUFFERS((u32, out)(const u32, left)(const u32, right));
    FOR_EACH_RUN (at, QK_QUAD_WORDS, args.words) {
        qm31 a, b;
        u32x_load_run(a.c, left + at, args.words - at);
        u32x_load_run(b.c, right + at, args.words - at);
        a = args.variant ? qm31_sub(a, b) : qm31_add(a, b);
        u32x_store_run(out + at, args.words - at, a.c);
    }
}

QK_FUNCTION qm31 multiply_quad(qm31 a, qm31 b, u32 element_words) {
    if (element_words == 4)
        return qm31_mul(a, b);
    if (element_words == 2)
        return qm31_of_cm31(cm31_mul(qm31_low(a), qm31_low(b)), cm31_mul(qm31_high(a), qm31_high(b)));
    return qm31_of(m31_mul(a.c[0], b.c[0]), m31_mul(a.c[1], b.c[1]), m31_mul(a.c[2], b.c[2]),
                   m31_mul(a.c[3], b.c[3]));
}

/* left * right, or in the variant left * args.value. */
QK_KERNEL(multiply, field_args, 256) {
    QK_BUFFERS((u32, out)(const u32, left)(const u32, right));
    FOR_EACH_RUN (at, QK_QUAD_WORDS, args.words) {
        qm31 a, b = qm31_splat(args.value);
        u32x_load_quads(a.c, left + at, args.words - at);
        if (!args.variant)
            u32x_load_quads(b.c, right + at, args.words - at);
        a = multiply_quad(b, a, args.element_words);
        u32x_store_quads(out + at, args.words - at, a.c);
    }
}

QK_FUNCTION void invert_as_cm31(u32x *x) {
    cm31 z[2 * FIELD_INVERT_QUADS];
    QK_UNROLL
    for (u64 k = 0; k < (u64)2 * FIELD_INVERT_QUADS; k++)
        z[k] = cm31_of(x[2 * k], x[2 * k + 1]);
    cm31_invert_each(z, 2 * FIELD_INVERT_QUADS);
    QK_UNROLL
    for (u64 k = 0; k < (u64)2 * FIELD_INVERT_QUADS; k++)
        x[2 * k] = z[k].re, x[2 * k + 1] = z[k].im;
}

QK_FUNCTION void invert_as_qm31(u32x *x) {
    cm31 norms[FIELD_INVERT_QUADS];
    QK_UNROLL
    for (u64 k = 0; k < FIELD_INVERT_QUADS; k++)
        norms[k] = qm31_norm(qm31_of(x[4 * k], x[4 * k + 1], x[4 * k + 2], x[4 * k + 3]));
    cm31_invert_each(norms, FIELD_INVERT_QUADS);
    QK_UNROLL
    for (u64 k = 0; k < FIELD_INVERT_QUADS; k++) {
        u32x *c = x + 4 * k;
        const qm31 inverse = qm31_mul_cm31(qm31_conjugate(qm31_of(c[0], c[1], c[2], c[3])), norms[k]);
        c[0] = inverse.c[0], c[1] = inverse.c[1], c[2] = inverse.c[2], c[3] = inverse.c[3];
    }
}

/* Inverts each element by Montgomery's trick. An item takes several quads, a group's width apart, and inverts
 * only the product of their norms. */
QK_KERNEL(invert, field_args, 256) {
    QK_BUFFERS((u32, out)(const u32, in));
    const u64 stride = QK_ITEMS * QK_QUAD_WORDS;
    QK_FOR_ITEMS (i) {
        const u64 first = QK_GROUP * stride * FIELD_INVERT_QUADS + i * QK_QUAD_WORDS;
        u32x x[4 * FIELD_INVERT_QUADS];
        QK_UNROLL
        for (u64 k = 0; k < FIELD_INVERT_QUADS; k++) {
            const u64 at = first + k * stride;
            x[4 * k] = x[4 * k + 1] = x[4 * k + 2] = x[4 * k + 3] = u32x_splat(0);
            if (at < args.words)
                u32x_load_quads(x + 4 * k, in + at, args.words - at);
        }
        if (args.element_words == 4)
            invert_as_qm31(x);
        else if (args.element_words == 2)
            invert_as_cm31(x);
        else
            m31_invert_each(x, 4 * FIELD_INVERT_QUADS);
        QK_UNROLL
        for (u64 k = 0; k < FIELD_INVERT_QUADS; k++) {
            const u64 at = first + k * stride;
            if (at < args.words)
                u32x_store_quads(out + at, args.words - at, x + 4 * k);
        }
    }
}

/* Powers of args.value. An item reaches its first by squaring, and the others by steps of a group's width,
 * which is a power of two. */
QK_KERNEL(powers, field_args, 256) {
    QK_BUFFERS((u32, out));
    const u64 count = args.words / 4, stride = (u64)QK_ITEMS * QK_U32_LANES;
    QK_FOR_ITEMS (i) {
        u64 at = QK_GROUP * stride * FIELD_POWERS_STEPS + (u64)i * QK_U32_LANES;
        qm31 power = qm31_one(), square = qm31_splat(args.value), step = square;
        u32x lane = u32x_lane_numbers();
        for (u64 bit = 1; bit <= (at | stride); bit *= 2, lane >>= 1) {
            power = qm31_mul_if(power, square, (lane & 1) | (u32)((at & bit) != 0));
            if (bit == stride)
                step = square;
            square = qm31_mul(square, square);
        }
        for (u32 k = 0; k < FIELD_POWERS_STEPS && at < count; k++, at += stride) {
            qm31_store(out, at, count, power);
            power = qm31_mul(step, power);
        }
    }
}

QK_KERNEL(to_columns, field_layout_args, 256) {
    QK_BUFFERS((const u32, interleaved)(u8, columns));
    FOR_EACH_RUN (at, QK_U32_LANES, args.count) {
        qm31_store_columns(columns, args.columns, at, args.count, qm31_load(interleaved, at, args.count));
    }
}

QK_KERNEL(from_columns, field_layout_args, 256) {
    QK_BUFFERS((u32, interleaved)(u8, columns));
    FOR_EACH_RUN (at, QK_U32_LANES, args.count) {
        qm31_store(interleaved, at, args.count, qm31_load_columns(columns, args.columns, at, args.count));
    }
}
