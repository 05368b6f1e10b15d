/* Copies the gates one by one, and looks back from each flip for its partner. Inner pairs go first, so nested
 * ones and Gray codes come apart too, and the terms that they leave mostly cancel. */
#include "workloads/sim/plan/cancel.h"

#include "workloads/sim/plan/matrix.h"

#include <stdlib.h>
#include <string.h>

enum {
    REACH = 64,     /* how many gates back a partner, or an equal term, is looked for */
    MOST_TERMS = 8, /* on the target of a pair: each becomes three */
    MOST_WIRES = 4, /* of such a term; with more, the terms would cost more than the flips */
};

struct entry {
    struct qn_gate gate;
    qn_complex factor; /* of a term */
};

struct copy {
    QN_LIST(struct entry) entries;
    bool cancelled;
};

/* Multiplies a term into an earlier one with the same condition, or else appends it. */
static void put_term(struct copy *copy, uint64_t mask, uint64_t want, qn_complex factor) {
    struct entry *const end = copy->entries.at + copy->entries.count;
    for (size_t back = 1; back <= qn_min(REACH, copy->entries.count); back++) {
        struct entry *earlier = end - back;
        if (earlier->gate.targets & mask)
            break;
        if (earlier->gate.targets || earlier->gate.mask != mask || earlier->gate.want != want ||
            !qn_is_near_unit_circle(earlier->factor * factor))
            continue;
        earlier->factor *= factor;
        if (qn_magnitude(earlier->factor - 1) <= QN_ROUNDING) {
            memmove(earlier, earlier + 1, (back - 1) * sizeof *earlier);
            copy->entries.count--;
        }
        return;
    }
    *end = (struct entry){{.mask = mask, .want = want, .kind = QN_GATE_TERM}, factor};
    copy->entries.count++;
}

/* Whether a term differs with the flip on both sides of it. */
static bool is_changed_by(const struct qn_gate *term, const struct qn_gate *flip) {
    return !term->targets && (term->mask & flip->targets) &&
           !((term->want ^ flip->want) & term->mask & flip->mask);
}

/* How far back the flip's partner is, or 0. Other flips of the same wire commute with both. */
static size_t find_partner(const struct copy *copy, const struct qn_gate *flip) {
    unsigned terms = 0;
    for (size_t back = 1; back <= qn_min(REACH, copy->entries.count); back++) {
        const struct entry *entry = &copy->entries.at[copy->entries.count - back];
        const struct qn_gate *gate = &entry->gate;
        if (gate->kind == QN_GATE_FLIP && gate->targets == flip->targets) {
            if (gate->mask == flip->mask && gate->want == flip->want)
                return back;
        } else if (gate->targets) {
            if ((gate->targets & flip->mask) || ((gate->targets | gate->mask) & flip->targets))
                return 0;
        } else if (is_changed_by(gate, flip) &&
                   (++terms > MOST_TERMS || qn_popcount(gate->mask | flip->mask) > MOST_WIRES ||
                    fabs(cabs(entry->factor) - 1) > 0.25)) {
            return 0;
        }
    }
    return 0;
}

static void put(struct copy *copy, const struct entry *entry) {
    if (entry->gate.targets)
        copy->entries.at[copy->entries.count++] = *entry;
    else
        put_term(copy, entry->gate.mask, entry->gate.want, entry->factor);
}

/* Where the flip's condition holds, a term's factor f moves to the other value of the target: both values
 * gain f, and the term's own 1 / f^2. */
static void cancel(struct copy *copy, const struct qn_gate *flip, size_t back) {
    struct entry between[REACH];
    copy->entries.count -= back;
    memcpy(between, copy->entries.at + copy->entries.count + 1, (back - 1) * sizeof *between);
    for (const struct entry *entry = between; entry < between + back - 1; entry++) {
        put(copy, entry);
        if (!is_changed_by(&entry->gate, flip))
            continue;
        const uint64_t mask = entry->gate.mask | flip->mask, want = entry->gate.want | flip->want;
        put_term(copy, mask & ~flip->targets, want & ~flip->targets, entry->factor);
        put_term(copy, mask, want, 1 / (entry->factor * entry->factor));
    }
    copy->cancelled = true;
}

static quern_status rewrite(struct qn_queue *queue, struct copy *copy) {
    for (size_t g = queue->head; g < queue->gates.count; g++) {
        const struct qn_gate *gate = &queue->gates.at[g];
        QN_TRY(QN_RESERVE(copy->entries, 2 * (size_t)MOST_TERMS));
        const size_t back = gate->kind == QN_GATE_FLIP ? find_partner(copy, gate) : 0;
        if (back)
            cancel(copy, gate, back);
        else
            put(copy, &(struct entry){*gate, gate->targets ? 0 : queue->numbers.at[gate->numbers]});
    }
    if (!copy->cancelled)
        return QUERN_OK;
    QN_TRY(QN_RESERVE(queue->gates, copy->entries.count));
    QN_TRY(QN_RESERVE(queue->numbers, copy->entries.count));
    queue->head = queue->gates.count = 0;
    for (size_t k = 0; k < copy->entries.count; k++) {
        const struct entry *entry = &copy->entries.at[k];
        if (entry->gate.targets)
            queue->gates.at[queue->gates.count++] = entry->gate;
        else
            qn_queue_push(queue, QN_GATE_TERM, 0, (struct qn_condition){entry->gate.mask, entry->gate.want},
                          &entry->factor);
    }
    qn_queue_drop_done(queue, 0);
    return QUERN_OK;
}

quern_status qn_cancel_flips(struct qn_queue *queue) {
    struct copy copy = {0};
    const quern_status status = rewrite(queue, &copy);
    free(copy.entries.at);
    return status;
}
