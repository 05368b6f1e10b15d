/* Vectors and polynomials: element by element, and the scans. Generic (kernels/generic.h) over QK_FIELD, a
 * field of montgomery.h; kernels/ntt/wide_pack.h comes first. */
#include "kernels/lanes/field.h"
#include "kernels/poly/args.h"

/* The values may be any integers, if the factor is as FIELD(loose_mul) asks. */
QK_KERNEL(scale, vector_args, VECTOR_ITEMS) {
    QK_BUFFERS((element, products)(const element, values));
    FIELDX_FOR_EACH (at, left, args.count)
        fieldx_store(products + at, left,
                     fieldx_mul(fieldx_splat(args.factor), fieldx_load(values + at, left)));
}

QK_KERNEL(multiply, vector_args, VECTOR_ITEMS) {
    QK_BUFFERS((element, products)(const element, a)(const element, b));
    FIELDX_FOR_EACH (at, left, args.count)
        fieldx_store(products + at, left, fieldx_mul(fieldx_load(a + at, left), fieldx_load(b + at, left)));
}

QK_KERNEL(add_scaled, vector_args, VECTOR_ITEMS) {
    QK_BUFFERS((element, sums)(const element, terms));
    QK_FOR_EACH (at, args.count) {
        QK_GLOBAL element *sum = sums + at * args.stride;
        *sum = FIELD(add)(*sum, FIELD(mul)(args.factor, terms[at]));
    }
}

/* A scan is a tree. On the way up an item sums up a run of neighbours: as their product, or as their
 * polynomial's value. On the way down it gets what the rest of the vector means for that run, and passes it
 * on. */

QK_FUNCTION u32 run_length(u64 count, u64 run) {
    const u64 left = count - run * SCAN_WIDTH;
    return left < SCAN_WIDTH ? (u32)left : SCAN_WIDTH;
}

QK_FUNCTION element unless_zero(element x) {
    return FIELD(is_zero)(x) ? FIELD(one)() : x;
}

QK_KERNEL(scan_up, scan_args, VECTOR_ITEMS) {
    QK_BUFFERS((element, upper)(const element, lower));
    QK_FOR_EACH (run, (args.count + SCAN_WIDTH - 1) / SCAN_WIDTH) {
        QK_GLOBAL const element *values = lower + run * SCAN_WIDTH;
        u32 k = run_length(args.count, run) - 1;
        element sum = args.kind == SCAN_INVERSE ? unless_zero(values[k]) : values[k];
        QK_NO_UNROLL
        while (k-- > 0) {
            const element value = args.kind == SCAN_INVERSE ? unless_zero(values[k]) : values[k];
            sum = FIELD(mul)(sum, args.kind == SCAN_DIVISION ? args.x : value);
            if (args.kind == SCAN_DIVISION)
                sum = FIELD(add)(sum, value);
        }
        upper[run] = sum;
    }
}

/* Running products, or synthetic division by X - x. */
QK_KERNEL(scan_down, scan_args, VECTOR_ITEMS) {
    QK_BUFFERS((element, results)(const element, lower)(const element, upper_results));
    QK_FOR_EACH (run, (args.count + SCAN_WIDTH - 1) / SCAN_WIDTH) {
        const u32 length = run_length(args.count, run);
        element carried = upper_results[run];
        QK_NO_UNROLL
        for (u32 k = 0; k < length; k++) {
            const u64 at = run * SCAN_WIDTH + (args.kind == SCAN_DIVISION ? length - 1 - k : k);
            const element value = lower[at];
            results[at] = carried;
            carried = FIELD(mul)(carried, args.kind == SCAN_DIVISION ? args.x : value);
            if (args.kind == SCAN_DIVISION)
                carried = FIELD(add)(carried, value);
        }
    }
}

/* Batch inversion, by Montgomery's trick. */
QK_KERNEL(invert_down, scan_args, VECTOR_ITEMS) {
    QK_BUFFERS((element, results)(const element, lower)(const element, upper_results));
    QK_FOR_EACH (run, (args.count + SCAN_WIDTH - 1) / SCAN_WIDTH) {
        QK_GLOBAL const element *values = lower + run * SCAN_WIDTH;
        QK_GLOBAL element *inverses = results + run * SCAN_WIDTH;
        const u32 length = run_length(args.count, run);
        element before[SCAN_WIDTH];
        before[0] = FIELD(one)();
        QK_NO_UNROLL
        for (u32 k = 1; k < length; k++)
            before[k] = FIELD(loose_mul)(before[k - 1], unless_zero(values[k - 1]));
        element inverse = upper_results[run];
        QK_NO_UNROLL
        for (u32 k = length; k-- > 0;) {
            const element value = values[k];
            inverses[k] = FIELD(is_zero)(value) ? value : FIELD(mul)(inverse, before[k]);
            inverse = FIELD(loose_mul)(inverse, unless_zero(value));
        }
    }
}
