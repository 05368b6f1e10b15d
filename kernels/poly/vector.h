/* Vectors and polynomials: element by element, and the scans. Generic (kernels/generic.h) over QK_FIELD, a
 * field of montgomery.h; kernels/ntt/wide_pack.h comes first. */
#include "kernels/group/copy.h"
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

/* Neighbouring items have neighbouring sums, and take the parts by turns. */
QK_KERNEL(add_scaled, interleave_args, VECTOR_ITEMS) {
    QK_BUFFERS((element, sums)(const u8, parts));
    QK_FOR_EACH (at, args.count) {
        const u64 i = at / args.width, j = at % args.width;
        QK_GLOBAL element *sum = sums + i * args.stride + j;
        if (i < args.lengths[j]) {
            const element term =
                FIELD(mul)(args.factor, ((QK_GLOBAL const element *)(parts + args.offsets[j]))[i]);
            *sum = args.adds ? FIELD(add)(*sum, term) : term;
        } else if (!args.adds) {
            *sum = FIELD(zero)();
        }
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

QK_STATIC_ASSERT(sizeof(element) == sizeof(u256), "SCAN_ITEM_BYTES is for elements of 256 bits");

/* Neighbouring items' runs lie far apart. So a group moves its runs through shared memory, in 16-byte pieces
 * that are neighbours. */
typedef struct __attribute__((aligned(16), may_alias)) {
    u32 words[QK_COPY_BYTES / 4];
} piece;

enum { RUN_PIECES = SCAN_WIDTH * sizeof(element) / sizeof(piece) };

QK_FUNCTION QK_LOCAL element *staged_run(QK_LOCAL u8 *stage, u32 item) {
    return (QK_LOCAL element *)(stage + item * SCAN_ITEM_BYTES);
}

QK_FUNCTION QK_LOCAL piece *staged_piece(QK_LOCAL u8 *stage, u32 k) {
    return (QK_LOCAL piece *)staged_run(stage, k / RUN_PIECES) + k % RUN_PIECES;
}

/* Of a group whose first element is `first`. */
QK_FUNCTION u32 pieces_from(scan_args args, u64 first, u32 items) {
    const u64 left = (args.count - first) * (RUN_PIECES / SCAN_WIDTH);
    return left < items * RUN_PIECES ? (u32)left : items * RUN_PIECES;
}

QK_FUNCTION void stage_runs(QK_LOCAL u8 *stage, scan_args args, QK_GLOBAL const element *lower, u64 first,
                            u32 item, u32 items) {
    for (u32 k = item, end = pieces_from(args, first, items); k < end; k += items)
        qk_copy_start(staged_piece(stage, k), (QK_GLOBAL const piece *)(lower + first) + k);
    qk_copy_commit();
    qk_copy_wait(0);
}

/* Gives a loose number, as `carried` may be. */
QK_FUNCTION element scan_step(scan_args args, element carried, element value) {
    const element product = FIELD(loose_mul)(carried, args.kind == SCAN_DIVISION ? args.x : value);
    return args.kind == SCAN_DIVISION ? FIELD(loose_add)(product, value) : product;
}

QK_KERNEL(scan_up, scan_args, SCAN_ITEMS) {
    QK_BUFFERS((element, upper)(const element, lower));
    const u64 first_run = (u64)QK_GROUP * QK_ITEMS;
    QK_FOR_ITEMS (i)
        stage_runs(QK_SHARED(u8), args, lower, first_run * SCAN_WIDTH, i, QK_ITEMS);
    QK_BARRIER();
    QK_FOR_EACH (run, (args.count + SCAN_WIDTH - 1) / SCAN_WIDTH) {
        QK_LOCAL const element *values = staged_run(QK_SHARED(u8), (u32)(run - first_run));
        u32 k = run_length(args.count, run) - 1;
        element sum = args.kind == SCAN_INVERSE ? unless_zero(values[k]) : values[k];
        QK_NO_UNROLL
        while (k-- > 0)
            sum = scan_step(args, sum, args.kind == SCAN_INVERSE ? unless_zero(values[k]) : values[k]);
        upper[run] = FIELD(tighten)(sum);
    }
}

/* Running products, or synthetic division by X - x, which goes from the last element to the first. */
QK_KERNEL(scan_down, scan_args, SCAN_ITEMS) {
    QK_BUFFERS((element, results)(const element, lower)(const element, upper_results));
    const u64 first_run = (u64)QK_GROUP * QK_ITEMS, first = first_run * SCAN_WIDTH;
    QK_FOR_ITEMS (i)
        stage_runs(QK_SHARED(u8), args, lower, first, i, QK_ITEMS);
    QK_BARRIER();
    QK_FOR_EACH (run, (args.count + SCAN_WIDTH - 1) / SCAN_WIDTH) {
        QK_LOCAL element *values = staged_run(QK_SHARED(u8), (u32)(run - first_run));
        const u32 length = run_length(args.count, run);
        element carried = upper_results[run];
        QK_NO_UNROLL
        for (u32 k = 0; k < length; k++) {
            const u32 at = args.kind == SCAN_DIVISION ? length - 1 - k : k;
            const element value = values[at];
            values[at] = FIELD(tighten)(carried);
            if (k + 1 < length)
                carried = scan_step(args, carried, value);
        }
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 k = i, end = pieces_from(args, first, QK_ITEMS); k < end; k += QK_ITEMS)
            ((QK_GLOBAL piece *)(results + first))[k] = *staged_piece(QK_SHARED(u8), k);
    }
}

/* Batch inversion, by Montgomery's trick. */
QK_KERNEL(invert_down, scan_args, SCAN_ITEMS) {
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
