/* The part of buckets.h that only a GPU has: it adds up tasks, first in affine pairs and then as XYZZ.
 *
 * An affine addition takes six products where XYZZ takes ten, if many share an inversion by Montgomery's
 * trick. So an item takes several tasks in a turn, and a round halves them all: going up it multiplies the
 * pairs' denominators together, and after one inversion it adds the pairs going down. The last round's sums
 * go straight into the tasks' XYZZ sums. A round reads its points twice, so only wide fields gain by more
 * than one.
 *
 * Groups stay for the whole launch and claim turns from a queue, since each item needs slots in memory: one
 * for each pair of a turn's first round. Neighbouring items' slots are neighbours. */

/* One item's part of a turn, whose tasks are `stride` apart, as its slots are. */
typedef struct {
    msm_turn turn;
    u32 stride;
    QK_GLOBAL u8 *scratch;
    QK_GLOBAL const affine *bases;
    QK_GLOBAL QK_FIELD *befores; /* the product of the denominators before each pair */
    QK_GLOBAL affine *halves; /* the sums that a round leaves for the next, each in its first pair's slot */
} share;

/* The points that one task has left at the start of a round. */
typedef struct {
    QK_GLOBAL const u32 *entries;
    u32 round, count, first_slot, sum;
} point_list;

QK_FUNCTION point_list list_of(msm_args args, share own, u32 index, u32 round) {
    const u32 at = own.turn.first + index * own.stride;
    task t = {0, 0, 0};
    if (at < args.tasks)
        t = task_at(args, own.scratch, at);
    const point_list list = {(QK_GLOBAL const u32 *)(own.scratch + args.digits) + t.start, round,
                             (t.length + (1U << round) - 1) >> round, index * own.turn.slots_each, t.sum};
    return list;
}

/* Of the pair that starts at an even k. */
QK_FUNCTION u32 slot_of(share own, point_list list, u32 k) {
    return (list.first_slot + (k / 2 << list.round)) * own.stride;
}

QK_FUNCTION QK_GLOBAL const affine *place_of(share own, point_list list, u32 k) {
    if (list.round == 0)
        return own.bases + list.entries[k] / 2;
    return own.halves + (list.first_slot + (k << (list.round - 1))) * own.stride;
}

QK_FUNCTION affine point_of(share own, point_list list, u32 k) {
    return CURVE(negate_if)(list.round == 0 && list.entries[k] % 2, *place_of(own, list, k));
}

/* Whether two points may be equal, opposite or at infinity, from their x alone. */
QK_FUNCTION bool may_be_special(QK_FIELD a, QK_FIELD b, QK_FIELD dx) {
    return FIELD(loose_is_zero)(dx) || FIELD(is_zero)(a) || FIELD(is_zero)(b);
}

/* Whether they are finite and not opposite. */
QK_FUNCTION bool has_slope(affine a, affine b, QK_FIELD dx) {
    return !FIELD(is_zero)(a.y) && !FIELD(is_zero)(b.y) &&
           !(FIELD(loose_is_zero)(dx) && FIELD(loose_is_zero)(FIELD(loose_add)(a.y, b.y)));
}

/* The product of a round's denominators. */
QK_FUNCTION QK_FIELD go_up(msm_args args, share own, u32 round) {
    QK_FIELD product = FIELD(one)();
    QK_NO_UNROLL
    for (u32 index = 0; index < own.turn.tasks_each; index++) {
        const point_list list = list_of(args, own, index, round);
        QK_NO_UNROLL
        for (u32 k = 0; k + 1 < list.count; k += 2) {
            const QK_FIELD ax = place_of(own, list, k)->x, bx = place_of(own, list, k + 1)->x;
            QK_FIELD denominator = FIELD(loose_sub)(bx, ax);
            own.befores[slot_of(own, list, k)] = product;
            if (may_be_special(ax, bx, denominator)) {
                const affine a = point_of(own, list, k);
                if (!has_slope(a, point_of(own, list, k + 1), denominator))
                    denominator = FIELD(one)();
                else if (FIELD(loose_is_zero)(denominator))
                    denominator = FIELD(loose_add)(a.y, a.y);
            }
            product = FIELD(loose_mul)(product, denominator);
        }
    }
    return product;
}

/* a + b, with loose coordinates. `inverse` is that of the denominators up to this pair's, which it loses. */
QK_FUNCTION affine add_pair(affine a, affine b, QK_FIELD before, QK_FIELD *inverse) {
    QK_FIELD run = FIELD(loose_sub)(b.x, a.x), rise = FIELD(loose_sub)(b.y, a.y);
    if (may_be_special(a.x, b.x, run)) {
        const affine infinity = {FIELD(zero)(), FIELD(zero)()};
        if (!has_slope(a, b, run))
            return FIELD(is_zero)(a.y) ? b : FIELD(is_zero)(b.y) ? a : infinity;
        if (FIELD(loose_is_zero)(run)) {
            const QK_FIELD square = FIELD(loose_square)(a.x);
            run = FIELD(loose_add)(a.y, a.y);
            rise = FIELD(loose_add)(FIELD(loose_add)(square, square), square);
        }
    }
    const QK_FIELD both = FIELD(loose_add)(a.x, b.x), reciprocal = FIELD(loose_mul)(*inverse, before);
    *inverse = FIELD(loose_mul)(*inverse, run);
    const QK_FIELD slope = FIELD(loose_mul)(reciprocal, rise),
                   x = FIELD(loose_sub)(FIELD(loose_square)(slope), both);
    const affine sum = {x, FIELD(loose_sub)(FIELD(loose_mul)(slope, FIELD(loose_sub)(a.x, x)), a.y)};
    return sum;
}

/* A turn of no rounds goes down once, and takes its points singly. */
QK_FUNCTION void go_down(msm_args args, share own, u32 round, bool is_last, QK_FIELD inverse) {
    QK_GLOBAL xyzz *sums = (QK_GLOBAL xyzz *)(own.scratch + args.sums);
    QK_NO_UNROLL
    for (u32 index = own.turn.tasks_each; index-- > 0;) {
        const point_list list = list_of(args, own, index, round);
        if (list.count == 0)
            continue;
        xyzz sum = is_last ? sums[list.sum] : CURVE(infinity)();
        QK_NO_UNROLL
        for (u32 k = list.count; k-- > 0;) {
            affine point;
            if (own.turn.rounds != 0 && k % 2 == 1) {
                k--;
                point = add_pair(point_of(own, list, k), point_of(own, list, k + 1),
                                 own.befores[slot_of(own, list, k)], &inverse);
            } else {
                point = point_of(own, list, k);
            }
            if (is_last)
                sum = CURVE(add_affine)(sum, point);
            else
                own.halves[slot_of(own, list, k)] = point;
        }
        if (is_last)
            sums[list.sum] = sum;
    }
}

QK_FUNCTION void take_turn(msm_args args, QK_GLOBAL u8 *scratch, QK_GLOBAL const affine *bases, msm_turn turn,
                           u32 group, u32 item, u32 items) {
    const u64 first_slot = (u64)(args.first_group + group) * items * args.slots + item;
    turn.first += item;
    const share own = {turn,
                       items,
                       scratch,
                       bases,
                       MSM_ARRAY(QK_FIELD, befores) + first_slot,
                       MSM_ARRAY(affine, halves) + first_slot};
    QK_NO_UNROLL
    for (u32 round = 0;; round++) {
        const bool is_last = MSM_MOST_ROUNDS(sizeof(QK_FIELD)) == 1 || round + 1 >= turn.rounds;
        go_down(args, own, round, is_last,
                turn.rounds ? FIELD(inverse)(go_up(args, own, round)) : FIELD(zero)());
        if (is_last)
            return;
    }
}

/* Claims as many tasks as the slots hold, but fewer towards the end, so that all groups finish together.
 * `eighths` makes their first turns unequal: some then gather while others multiply. */
QK_FUNCTION msm_turn claim_turn(msm_args args, QK_GLOBAL u8 *scratch, u32 items, u32 eighths) {
    QK_GLOBAL u32 *claimed = &((QK_GLOBAL msm_counters *)scratch)->claimed;
    msm_turn turn = {qk_atomic_add(claimed, 0), 1, 0, 0};
    if (turn.first >= args.tasks)
        return turn;
    /* No later task is longer. */
    const u32 length = turn.first < args.pieces ? args.longest : task_at(args, scratch, turn.first).length;
    turn.slots_each = (length + 1) / 2;
    const u32 fitting = (args.slots / turn.slots_each * eighths + 7) / 8,
              left = (args.tasks - turn.first) / args.all_items,
              fair = length > args.mean_length ? left * args.mean_length / length : left,
              each = fitting < fair ? fitting
                     : fair         ? fair
                                    : fitting != 0;
    while (turn.rounds < args.rounds && each * (length >> (turn.rounds + 1)) >= args.least_pairs)
        turn.rounds++;
    turn.tasks_each = turn.rounds ? each : 1;
    turn.first = qk_atomic_add(claimed, turn.tasks_each * items);
    return turn;
}

/* Adds the entries of each task to its sum. Shared memory has a turn. */
QK_KERNEL(accumulate, msm_args, SUM_ITEMS) {
    QK_BUFFERS((u8, scratch)(const affine, bases));
    for (u32 eighths = 3 + QK_GROUP / args.units % 6;; eighths = 8) {
        QK_FOR_ITEMS (i) {
            if (i == 0)
                *QK_SHARED(msm_turn) = claim_turn(args, scratch, QK_ITEMS, eighths);
        }
        QK_BARRIER();
        const msm_turn turn = *QK_SHARED(msm_turn);
        if (turn.first >= args.tasks)
            return;
        QK_FOR_ITEMS (i)
            take_turn(args, scratch, bases, turn, QK_GROUP, i, QK_ITEMS);
        QK_BARRIER();
    }
}
