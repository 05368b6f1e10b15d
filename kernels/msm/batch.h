/* The part of buckets.h that only a CPU has: affine additions in batches that share one inversion, by
 * Montgomery's trick. That is six products each, where XYZZ takes ten or fourteen. A CPU keeps a batch of
 * thousands in its cache. A GPU would wait on memory instead.
 *
 * A batch adds a list of points to each of its sums, one point of every list in each step. Sums stay in lanes
 * (kernels/lanes/field.h) from the first step to the last. One sweep ends a step's additions and begins the
 * next one's, so sweeps run up and down by turns, and the wait for points is spread over all the arithmetic.
 */
#include "kernels/lanes/field.h"

/* The sums that share a fieldx. A list has entries as args.h describes them. */
typedef struct {
    fieldx x, y;
    /* Of the additions that have begun: the slope is rise / run, once rise is divided by the product of the
     * earlier runs. */
    fieldx other_x, run, rise;
    QK_FIELD *homes[FIELDX_LANES];
    const u32 *lists[FIELDX_LANES];
    const QK_FIELD *others[FIELDX_LANES]; /* the next step's points */
    u32 lengths[FIELDX_LANES], short_lists[FIELDX_LANES];
    u32 steps;
    u16 negative, begun; /* masks */
} bundle;

QK_STATIC_ASSERT(sizeof(bundle) <= FIELDX_LANES * MSM_CPU_ITEM_BYTES(sizeof(QK_FIELD)) &&
                     MSM_CPU_LANES % FIELDX_LANES == 0,
                 "shared memory has room for the items' bundles");

typedef struct {
    bundle *bundles;
    const affine *points;
    u32 count;    /* of lists */
    affine spare; /* at infinity: the point, and the sum, of a lane that has none */
} batch;

/* The lists of a batch have different sums, and no entry is one of those. `entries` may be a single one in
 * passing. */
QK_FUNCTION void batch_append(batch *b, affine *sum, const u32 *entries, u32 length) {
    bundle *own = b->bundles + b->count / FIELDX_LANES;
    const u32 lane = b->count++ % FIELDX_LANES;
    own->homes[lane] = &sum->x;
    own->short_lists[lane] = length == 1 ? entries[0] : 0;
    own->lists[lane] = length > 1 ? entries : own->short_lists + lane;
    own->lengths[lane] = length;
    own->steps = lane > 0 && own->steps > length ? own->steps : length;
    own->begun = 0;
    __builtin_prefetch(entries, 0, 2);
}

QK_CALLED_FUNCTION QK_FIELD power_of_scale(u32 exponent) {
    QK_FIELD power = FIELD(one)();
    QK_NO_UNROLL
    for (u32 left = exponent * FIELDX_SCALE_BITS; left > 0; left--)
        power = FIELD(add)(power, power);
    return power;
}

QK_FUNCTION void prefetch_point(const QK_FIELD *point) {
    QK_UNROLL
    for (u64 at = 0; at < sizeof(affine); at += 64)
        __builtin_prefetch((const u8 *)point + at);
    __builtin_prefetch((const u8 *)point + sizeof(affine) - 1);
}

/* Finds a bundle's points for a step, and has them fetched. */
QK_FUNCTION void look_ahead(const batch *b, bundle *own, u32 step) {
    enum { LINE_ENTRIES = 16 };
    if (step >= own->steps)
        return;
    u32 negative = 0;
    QK_UNROLL
    for (u32 lane = 0; lane < FIELDX_LANES; lane++) {
        const bool has_more = step < own->lengths[lane];
        const u32 entry = own->lists[lane][has_more ? step : 0];
        own->others[lane] = has_more ? &b->points[entry / 2].x : &b->spare.x;
        negative |= entry % 2 << lane;
        prefetch_point(own->others[lane]);
    }
    own->negative = (u16)negative;
    for (u32 lane = 0; step % LINE_ENTRIES == 0 && lane < FIELDX_LANES; lane++) {
        if (step == 0)
            prefetch_point(own->homes[lane]);
        if (step + 1 < own->lengths[lane])
            __builtin_prefetch(own->lists[lane] + step + LINE_ENTRIES, 0, 2);
    }
}

/* Deals with the lanes whose sum is at infinity, or whose two points have the same x. */
QK_CALLED_FUNCTION void begin_without_chord(bundle *own, u32 empty, u32 same_x) {
    const fieldx zero = fieldx_splat(FIELD(zero)()), given = fieldx_gather(own->others, 1),
                 y = fieldx_select(own->negative, fieldx_sub(zero, given), given);
    const u32 equal = same_x & fieldx_equal(y, own->y), opposite = same_x & ~equal;
    own->x = fieldx_select(empty, own->other_x, fieldx_select(opposite, zero, own->x));
    own->y = fieldx_select(empty, y, fieldx_select(opposite, zero, own->y));
    own->begun &= (u16) ~(empty | opposite);
    if (equal) {
        const fieldx square =
            fieldx_scaled_mul_sub(fieldx_scaled_mul(own->x, own->x), fieldx_splat(power_of_scale(4)), zero);
        own->rise = fieldx_select(equal, fieldx_add(fieldx_add(square, square), square), own->rise);
        own->run = fieldx_select(equal, fieldx_add(y, y), own->run);
    }
}

QK_FUNCTION void begin_additions(bundle *own, fieldx *product) {
    const fieldx zero = fieldx_splat(FIELD(zero)()), x = fieldx_gather(own->others, 0),
                 y = fieldx_gather(own->others, 1);
    const u32 finite = FIELDX_ALL & ~fieldx_equal(y, zero), empty = finite & fieldx_equal(own->y, zero),
              same_x = finite & ~empty & fieldx_equal(x, own->x);
    own->other_x = x;
    own->run = fieldx_difference(0, x, own->x);
    own->rise = fieldx_difference(own->negative, y, own->y);
    own->begun = (u16)finite;
    if (empty | same_x)
        begin_without_chord(own, empty, same_x);
    if (!own->begun)
        return;
    if (own->begun != FIELDX_ALL)
        own->run = fieldx_select(own->begun, own->run, fieldx_splat(FIELD(one)()));
    own->rise = fieldx_scaled_mul(*product, own->rise);
    *product = fieldx_scaled_mul(*product, own->run);
}

/* `inverse` is s^3 over the product up to this bundle's run, so that the slope comes out times s. */
QK_FUNCTION void end_additions(bundle *own, fieldx *inverse) {
    const fieldx slope = fieldx_scaled_mul(*inverse, own->rise);
    *inverse = fieldx_scaled_mul(*inverse, own->run);
    const fieldx x = fieldx_scaled_square_sub(slope, own->x, own->other_x),
                 y = fieldx_scaled_mul_sub(fieldx_scaled_up(slope), fieldx_difference(0, own->x, x), own->y);
    own->x = FIELDX_LANES > 1 ? fieldx_select(own->begun, x, own->x) : x;
    own->y = FIELDX_LANES > 1 ? fieldx_select(own->begun, y, own->y) : y;
    own->begun = 0;
}

/* s^3 over each lane, with one inversion between them. */
QK_CALLED_FUNCTION fieldx invert_lanes(fieldx product) {
    QK_FIELD lanes[FIELDX_LANES], before[FIELDX_LANES], all = FIELD(one)();
    fieldx_store(lanes, FIELDX_LANES, fieldx_tighten(product));
    QK_NO_UNROLL
    for (u32 lane = 0; lane < FIELDX_LANES; lane++) {
        before[lane] = all;
        all = FIELD(loose_mul)(all, lanes[lane]);
    }
    all = FIELD(loose_mul)(FIELD(inverse)(all), power_of_scale(3));
    QK_NO_UNROLL
    for (u32 lane = FIELDX_LANES; lane-- > 0;) {
        before[lane] = FIELD(mul)(all, before[lane]);
        all = FIELD(loose_mul)(all, lanes[lane]);
    }
    return fieldx_load(before, FIELDX_LANES);
}

/* Gives the product of the runs, and whether there are any. */
QK_FUNCTION bool sweep(batch *b, i64 count, u32 step, fieldx inverse, fieldx *product) {
    enum { AHEAD = 2 + 8 / FIELDX_LANES };
    const i64 stride = step % 2 ? -1 : 1;
    bundle *first = b->bundles + (step % 2 ? count - 1 : 0);
    bool any = false;
    for (i64 k = -AHEAD; k < count; k++) {
        if (k + AHEAD < count)
            look_ahead(b, first + (k + AHEAD) * stride, step);
        if (k < 0)
            continue;
        bundle *own = first + k * stride;
        if (step == 0) {
            own->x = fieldx_gather((const QK_FIELD *const *)own->homes, 0);
            own->y = fieldx_gather((const QK_FIELD *const *)own->homes, 1);
        }
        if (own->begun)
            end_additions(own, &inverse);
        if (step < own->steps) {
            begin_additions(own, product);
            any |= own->begun != 0;
        } else if (step == own->steps) {
            fieldx_scatter(own->homes, 0, own->x);
            fieldx_scatter(own->homes, 1, own->y);
        }
    }
    return any;
}

QK_CALLED_FUNCTION void batch_run(batch *b) {
    while (b->count % FIELDX_LANES != 0)
        batch_append(b, &b->spare, &b->count, 0);
    fieldx inverse = fieldx_splat(FIELD(one)());
    for (u32 step = 0, count = b->count / FIELDX_LANES; count > 0; step++) {
        fieldx product = fieldx_splat(FIELD(one)());
        if (sweep(b, count, step, inverse, &product))
            inverse = invert_lanes(product);
        while (count > 0 && b->bundles[count - 1].steps <= step)
            count--;
    }
}
