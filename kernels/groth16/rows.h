/* Groth16's arithmetic on rows. Generic (kernels/generic.h) over QK_FIELD, a field of montgomery.h with 256
 * bits.
 *
 * `vectors` holds a, b and c, one after another, each in the reversed order that the NTT reads and writes.
 *
 * a = A w and b = B w are a segmented reduction (Blelloch, "Vector Models for Data-Parallel Computing") of
 * the zkey's own list of terms. Each item takes a run of equal length, so a row of a million terms is no
 * slower than a million rows. An item stores each sum that begins in its run. If the run starts in the middle
 * of a sum, it hands that part on as a carry. The carries are a shorter list of the same kind, down to one
 * run. */
#include "kernels/groth16/args.h"
#include "kernels/lanes/reversed.h"

#define NO_SUM 0xFFFFFFFFU

QK_FUNCTION u256 coefficient_of(QK_GLOBAL const groth16_term *term) {
    u64 words[4];
    QK_UNROLL
    for (int k = 0; k < 4; k++)
        words[3 - k] = term->coefficient[2 * k] | (u64)term->coefficient[2 * k + 1] << 32;
    return u256_of_words(words);
}

/* Counts the terms that are out of range or out of order. The other kernels trust that there are none. */
QK_KERNEL(count_faults, groth16_args, GROTH16_ITEMS) {
    QK_BUFFERS((u32, faults)(const groth16_term, terms));
    QK_FOR_EACH (at, args.count) {
        QK_GLOBAL const groth16_term *term = terms + at;
        if (term->matrix > 1 || term->row >> args.log_size || term->variable >= args.variables ||
            !FIELD(is_reduced)(coefficient_of(term)) ||
            (at > 0 && GROTH16_SUM_OF(term[-1]) > GROTH16_SUM_OF(*term)))
            qk_atomic_add(faults, 1);
    }
}

/* An item's progress through its run. */
typedef struct {
    groth16_carry carry, open; /* the latter is the sum so far */
    bool continues;            /* that sum began in an earlier run */
} summing;

QK_FUNCTION summing start_run(u32 sum, u32 sum_before) {
    summing s;
    s.carry.value = u256_zero();
    s.carry.sum = sum;
    s.open = s.carry;
    s.continues = sum == sum_before;
    return s;
}

/* Adds a value to the open sum, and ends that unless the next value belongs to it too. */
QK_FUNCTION summing add_value(summing s, u256 value, u32 next_sum, groth16_args args,
                              QK_GLOBAL u256 *vectors) {
    s.open.value = FIELD(add)(s.open.value, value);
    if (next_sum == s.open.sum)
        return s;
    QK_GLOBAL u256 *place =
        vectors + ((u64)(s.open.sum % 2) << args.log_size) + reversed(s.open.sum / 2, args.log_size);
    if (s.continues)
        s.carry.value = s.open.value;
    else if (!u256_is_zero(s.open.value))
        *place = args.accumulates ? FIELD(add)(*place, s.open.value) : s.open.value;
    s.open.value = u256_zero();
    s.open.sum = next_sum;
    s.continues = false;
    return s;
}

QK_KERNEL(sum_terms, groth16_args, GROTH16_ITEMS) {
    QK_BUFFERS((u256, vectors)(groth16_carry, carries)(const groth16_term, terms)(const u256, witness));
    QK_FOR_EACH (run, (args.count + GROTH16_TERM_RUN - 1) / GROTH16_TERM_RUN) {
        const u32 first = (u32)run * GROTH16_TERM_RUN,
                  end = args.count - first < GROTH16_TERM_RUN ? args.count : first + GROTH16_TERM_RUN;
        summing s =
            start_run(GROTH16_SUM_OF(terms[first]), first ? GROTH16_SUM_OF(terms[first - 1]) : NO_SUM);
        QK_NO_UNROLL
        for (u32 at = first; at < end; at++)
            s = add_value(s, FIELD(mul)(coefficient_of(terms + at), witness[terms[at].variable]),
                          at + 1 < end ? GROTH16_SUM_OF(terms[at + 1]) : NO_SUM, args, vectors);
        carries[run] = s.carry;
    }
}

QK_KERNEL(sum_carries, groth16_args, GROTH16_ITEMS) {
    QK_BUFFERS((u256, vectors)(groth16_carry, carries)(const groth16_carry, lower));
    QK_FOR_EACH (run, (args.count + GROTH16_CARRY_RUN - 1) / GROTH16_CARRY_RUN) {
        const u32 first = (u32)run * GROTH16_CARRY_RUN,
                  end = args.count - first < GROTH16_CARRY_RUN ? args.count : first + GROTH16_CARRY_RUN;
        summing s = start_run(lower[first].sum, first ? lower[first - 1].sum : NO_SUM);
        QK_NO_UNROLL
        for (u32 at = first; at < end; at++)
            s = add_value(s, lower[at].value, at + 1 < end ? lower[at + 1].sum : NO_SUM, args, vectors);
        carries[run] = s.carry;
    }
}

/* c = a b */
QK_KERNEL(multiply, groth16_args, GROTH16_ITEMS) {
    QK_BUFFERS((u256, vectors));
    QK_FOR_EACH (at, args.count)
        vectors[at + 2 * (u64)args.count] = FIELD(mul)(vectors[at], vectors[at + args.count]);
}

/* h = factor (a b - c), in natural order. */
QK_KERNEL(subtract, groth16_args, GROTH16_ITEMS) {
    QK_BUFFERS((u256, h)(const u256, vectors));
    QK_FOR_EACH (at, args.count) {
        const u256 product = FIELD(mul)(vectors[at], vectors[at + args.count]);
        h[reversed((u32)at, args.log_size)] =
            FIELD(mul)(args.factor, FIELD(sub)(product, vectors[at + 2 * (u64)args.count]));
    }
}
