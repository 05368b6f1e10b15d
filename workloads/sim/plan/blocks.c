/* Chooses blocks one after another, each on the three wires where the most gates can run. Terms are held back
 * until a gate mixes one of their wires, unless a block can take them for nothing. */
#include "workloads/sim/plan/blocks.h"

#include "support/bits.h"

#include <string.h>

enum {
    MOST_HELD = 512, /* terms, in one block */
    PATIENCE = 96,   /* past this many gates in a row that cannot join a block, hardly any can */
    RIVALS = 6,    /* of a thorough search: the best targets, each of which is judged by what can follow it */
    LOOKAHEAD = 3, /* blocks */
};

/* The gates that can run on the tile and are in no block yet, by their numbers in the window. */
struct waiting {
    size_t count;
    uint16_t at[QN_WINDOW];
};

/* A block while gates are offered to it. */
struct draft {
    const struct qn_block_program *program;
    uint64_t targets, mixed; /* the latter by its gates so far */
    struct qn_block_needs needs;
    bool may_phase;
    unsigned gain;                   /* the gates that it has, other than terms */
    struct qn_block_member *members; /* where they are listed, or NULL */
    size_t count;
};

static const struct qn_gate *gate_at(const struct qn_block_program *program, uint16_t number) {
    return &program->gates[number];
}

static bool add_by_place(const struct draft *draft, struct qn_block_needs *needs, uint64_t wires) {
    const uint64_t tile = draft->program->tile, by_place = needs->by_place | (wires & tile);
    if (by_place != needs->by_place && qn_popcount(by_place) > qn_popcount(tile) - SIM_BLOCK_LEAST_TILE_BITS)
        return false;
    needs->by_place = by_place;
    return true;
}

/* Whether the selectors already decide a gate's condition. */
static bool is_selected(const struct draft *draft, const struct qn_block_needs *needs,
                        const struct qn_gate *gate) {
    const uint64_t rest = gate->mask & ~draft->targets;
    for (unsigned k = 0; k < needs->compound_count; k++)
        if (needs->compound[k].mask == rest && needs->compound[k].want == (gate->want & rest))
            return true;
    return !(rest & ~needs->single);
}

/* Makes them decide it, or gives false and changes nothing. */
static bool select_for(const struct draft *draft, struct qn_block_needs *needs, const struct qn_gate *gate) {
    if (is_selected(draft, needs, gate))
        return true;
    const uint64_t rest = gate->mask & ~draft->targets;
    if (needs->selector_count == SIM_BLOCK_SELECTORS || !add_by_place(draft, needs, rest))
        return false;
    const unsigned count = needs->selector_count + qn_popcount(rest & ~needs->single);
    if (count <= SIM_BLOCK_SELECTORS) {
        needs->single |= rest;
        needs->selector_count = count;
    } else {
        needs->compound[needs->compound_count++] = (struct qn_condition){rest, gate->want & rest};
        needs->selector_count++;
    }
    return true;
}

/* The same for making a term a phase. A condition on one other wire suits whichever part that wire gets. */
static bool phase_for(const struct draft *draft, struct qn_block_needs *needs, const struct qn_gate *term) {
    const uint64_t rest = term->mask & ~draft->targets;
    if (!draft->may_phase || (term->mask & draft->mixed) ||
        ((rest & (rest - 1)) && !add_by_place(draft, needs, rest)))
        return false;
    return needs->phased = true;
}

static void add_member(struct draft *draft, uint16_t gate, bool is_phase) {
    if (draft->members)
        draft->members[draft->count] = (struct qn_block_member){gate, is_phase};
    draft->count++;
}

struct held {
    size_t count;
    uint64_t wires;
    uint16_t at[MOST_HELD];
};

/* Adds a gate after the held terms on its targets, or gives false and changes nothing. */
static bool add_gate(struct draft *draft, struct held *held, uint16_t number) {
    const struct qn_gate *gate = gate_at(draft->program, number);
    struct qn_block_needs needs = draft->needs;
    if (!select_for(draft, &needs, gate))
        return false;
    if (held->wires & gate->targets) {
        const size_t count = draft->count;
        for (size_t h = 0; h < held->count; h++) {
            const struct qn_gate *term = gate_at(draft->program, held->at[h]);
            if (!(term->mask & gate->targets))
                continue;
            const bool is_phase = !is_selected(draft, &needs, term) && phase_for(draft, &needs, term);
            if (!is_phase && !select_for(draft, &needs, term)) {
                draft->count = count;
                return false;
            }
            add_member(draft, held->at[h], is_phase);
        }
        size_t kept = 0;
        for (size_t h = 0; h < held->count; h++)
            if (!(gate_at(draft->program, held->at[h])->mask & gate->targets))
                held->at[kept++] = held->at[h];
        held->count = kept;
        held->wires &= ~gate->targets;
    }
    add_member(draft, number, false);
    draft->needs = needs;
    draft->mixed |= gate->targets;
    draft->gain++;
    return true;
}

/* Offers the draft the first `count` waiting gates. */
static void add_gates(struct draft *draft, const struct waiting *waiting, size_t count) {
    struct qn_blockage blockage = {0};
    struct held held;
    held.count = held.wires = 0;
    for (size_t k = 0, misses = 0; k < count && misses < PATIENCE; k++) {
        const struct qn_gate *gate = gate_at(draft->program, waiting->at[k]);
        if (qn_can_run(&blockage, gate, draft->targets)) {
            if (!gate->targets && !(gate->mask & draft->targets))
                continue;
            if (!gate->targets && held.count < MOST_HELD) {
                held.at[held.count++] = waiting->at[k];
                held.wires |= gate->mask;
                continue;
            }
            if (gate->targets && add_gate(draft, &held, waiting->at[k])) {
                misses = 0;
                continue;
            }
            qn_pass_over(&blockage, gate);
        }
        if (!(draft->targets & ~(blockage.mixed | blockage.read)))
            return;
        misses += gate->targets != 0;
    }
}

static struct draft draft_on(const struct qn_block_program *program, uint64_t targets) {
    return (struct draft){.program = program,
                          .targets = targets,
                          .may_phase = program->phased_count < SIM_BLOCK_MOST_PHASED &&
                                       qn_popcount(targets) == SIM_BLOCK_TARGETS};
}

static void remove_members(struct waiting *waiting, const struct qn_block_member *members, size_t count) {
    uint64_t taken[QN_WINDOW / 64] = {0};
    for (size_t m = 0; m < count; m++)
        taken[members[m].gate / 64] |= qn_bit(members[m].gate);
    size_t kept = 0;
    for (size_t k = 0; k < waiting->count; k++)
        if (!(taken[waiting->at[k] / 64] & qn_bit(waiting->at[k])))
            waiting->at[kept++] = waiting->at[k];
    waiting->count = kept;
}

/* The best targets so far, best first. */
struct ranking {
    unsigned count, most;
    struct {
        uint64_t targets;
        unsigned gain;
    } at[RIVALS];
};

static void rank(struct ranking *ranking, uint64_t targets, unsigned gain) {
    if (!gain || (ranking->count == ranking->most && gain <= ranking->at[ranking->most - 1].gain))
        return;
    unsigned k = ranking->count < ranking->most ? ranking->count++ : ranking->most - 1;
    for (; k > 0 && ranking->at[k - 1].gain < gain; k--)
        ranking->at[k] = ranking->at[k - 1];
    ranking->at[k].targets = targets;
    ranking->at[k].gain = gain;
}

/* What a look at the waiting gates shows. */
struct survey {
    uint64_t first;                      /* the targets of the first gate that has any */
    uint64_t wires;                      /* that are mixed early on, with others of the tile to make three */
    uint16_t ends[QUERN_SIM_MAX_QUBITS]; /* after the last gate that mixes each */
};

static struct survey survey_of(const struct qn_block_program *program, const struct waiting *waiting) {
    struct survey survey = {0};
    uint64_t read = 0;
    for (size_t k = 0, seen = 0; k < waiting->count; k++) {
        const struct qn_gate *gate = gate_at(program, waiting->at[k]);
        read |= survey.first ? 0 : gate->mask & program->tile & -(uint64_t)(gate->targets != 0);
        survey.first = survey.first ? survey.first : gate->targets;
        survey.wires |= seen < PATIENCE ? gate->targets : 0;
        seen += gate->targets != 0;
        for (uint64_t rest = gate->targets; rest; rest &= rest - 1)
            survey.ends[qn_lowest(rest)] = (uint16_t)(k + 1);
    }
    /* A gate with many controls in the tile fits only if some of them are targets. */
    survey.wires |= read;
    survey.wires |=
        qn_lowest_of(program->tile & ~survey.wires,
                     SIM_BLOCK_TARGETS - (unsigned)qn_min(qn_popcount(survey.wires), SIM_BLOCK_TARGETS));
    return survey;
}

/* Ranks the sets of three wires; unless `all`, only those on which the first gate can run. If that is wide,
 * its wires are the only choice. */
static struct ranking rank_targets(const struct qn_block_program *program, const struct waiting *waiting,
                                   bool all, unsigned most) {
    const struct survey survey = survey_of(program, waiting);
    struct ranking ranking = {.most = most};
    if (qn_popcount(survey.first) > SIM_BLOCK_TARGETS) {
        struct draft draft = draft_on(program, survey.first);
        add_gates(&draft, waiting, waiting->count);
        rank(&ranking, draft.targets, draft.gain);
        return ranking;
    }
    for (uint64_t a = survey.first ? survey.wires : 0; a; a &= a - 1)
        for (uint64_t b = a & (a - 1); b; b &= b - 1)
            for (uint64_t c = b & (b - 1); c; c &= c - 1) {
                struct draft draft = draft_on(program, (a & -a) | (b & -b) | (c & -c));
                if (!all && (survey.first & ~draft.targets))
                    continue;
                add_gates(&draft, waiting,
                          qn_max(survey.ends[qn_lowest(a)],
                                 qn_max(survey.ends[qn_lowest(b)], survey.ends[qn_lowest(c)])));
                rank(&ranking, draft.targets, draft.gain);
            }
    return ranking;
}

/* The gates in a block on these targets and in the next few of a quick search; ending sooner counts too. */
static unsigned gain_ahead(const struct qn_block_program *program, const struct waiting *start,
                           uint64_t targets) {
    struct waiting waiting;
    struct qn_block_member members[QN_WINDOW];
    waiting.count = start->count;
    memcpy(waiting.at, start->at, start->count * sizeof *start->at);
    for (unsigned left = LOOKAHEAD, gain = 0;; left--) {
        struct draft draft = draft_on(program, targets);
        draft.members = members;
        add_gates(&draft, &waiting, waiting.count);
        gain += draft.gain;
        if (left == 0)
            return gain;
        remove_members(&waiting, members, draft.count);
        const struct ranking next = rank_targets(program, &waiting, false, 1);
        if (next.count == 0)
            return gain + left;
        targets = next.at[0].targets;
    }
}

/* None if no gate but terms can join a block. */
static uint64_t targets_for_gates(const struct qn_block_program *program, const struct waiting *waiting,
                                  bool thorough) {
    const struct ranking rivals = rank_targets(program, waiting, thorough, thorough ? RIVALS : 1);
    struct ranking best = {.most = 1};
    for (unsigned k = 0; k < rivals.count; k++)
        rank(&best, rivals.at[k].targets,
             rivals.count > 1 ? gain_ahead(program, waiting, rivals.at[k].targets) : 1);
    return best.count ? best.at[0].targets : 0;
}

/* For a block of terms alone: the tile's wires of the first, so that it fits, and then of the next ones. */
static uint64_t targets_for_terms(const struct qn_block_program *program, const struct waiting *waiting) {
    uint64_t targets = 0;
    for (size_t k = 0; k <= waiting->count; k++) {
        if (k < waiting->count && gate_at(program, waiting->at[k])->targets)
            continue;
        const uint64_t wires = k < waiting->count ? gate_at(program, waiting->at[k])->mask : program->tile;
        const uint64_t rest = wires & ~targets;
        if (k == waiting->count || (rest & (rest - 1)))
            targets |= qn_lowest_of(rest & program->tile, SIM_BLOCK_TARGETS - qn_popcount(targets));
    }
    return targets;
}

/* Selectors cost the device nothing, so phases become part of the matrices if they all can. */
static void drop_phases_if_few(struct draft *draft) {
    struct qn_block_needs needs = draft->needs;
    for (size_t m = 0; m < draft->count; m++)
        if (draft->members[m].is_phase &&
            !select_for(draft, &needs, gate_at(draft->program, draft->members[m].gate)))
            return;
    for (size_t m = 0; m < draft->count; m++)
        draft->members[m].is_phase = false;
    draft->needs = needs;
    draft->needs.phased = false;
}

/* Adds the waiting terms that can run and cost the block nothing; or if `eager`, all that fit. */
static void add_terms(struct draft *draft, const struct waiting *waiting, bool eager) {
    struct qn_blockage blockage = {0};
    for (size_t k = 0; k < waiting->count; k++) {
        const struct qn_gate *term = gate_at(draft->program, waiting->at[k]);
        struct qn_block_needs needs = draft->needs;
        if (!qn_can_run(&blockage, term, 0))
            continue;
        const bool is_phase = !is_selected(draft, &needs, term) && (eager || needs.phased) &&
                              phase_for(draft, &needs, term) &&
                              (eager || needs.by_place == draft->needs.by_place);
        if (is_phase)
            draft->needs = needs;
        if (is_phase ||
            (eager ? select_for(draft, &draft->needs, term) : is_selected(draft, &draft->needs, term)))
            add_member(draft, waiting->at[k], is_phase);
    }
}

/* The runs that the phases with wires outside the tile make, or more than a pass can have. */
static unsigned count_runs(const struct draft *draft) {
    const uint64_t tile = draft->program->tile;
    struct {
        uint64_t mask, want;
        unsigned terms;
    } runs[SIM_BLOCK_MOST_RUNS + 1];
    unsigned count = 0;
    for (size_t m = 0; m < draft->count && count <= SIM_BLOCK_MOST_RUNS; m++) {
        const struct qn_gate *term = gate_at(draft->program, draft->members[m].gate);
        if (!draft->members[m].is_phase || !(term->mask & ~tile))
            continue;
        runs[count].mask = term->mask & tile;
        runs[count].want = term->want & tile;
        runs[count].terms = 0;
        unsigned k = 0;
        while (runs[k].mask != runs[count].mask || runs[k].want != runs[count].want ||
               runs[k].terms == SIM_BLOCK_RUN_TERMS)
            k++;
        runs[k].terms++;
        count += k == count;
    }
    return count;
}

/* Adds a block, unless it would be empty or the pass has no room for it. When the window has no gates left
 * but terms, or the others cannot run before some of them, the block takes all that it can of those. */
static bool add_block(struct qn_block_program *program, struct waiting *waiting, uint64_t targets,
                      bool for_gates, size_t *mixers_left) {
    struct draft draft = draft_on(program, targets);
    draft.members = program->members + program->member_count;
    if (for_gates)
        add_gates(&draft, waiting, waiting->count);
    *mixers_left -= draft.gain;
    drop_phases_if_few(&draft);
    remove_members(waiting, draft.members, draft.count);
    const size_t before = draft.count;
    add_terms(&draft, waiting, *mixers_left == 0 || draft.gain == 0);
    remove_members(waiting, draft.members + before, draft.count - before);
    drop_phases_if_few(&draft);
    const unsigned runs = count_runs(&draft);
    program->data_bytes += qn_block_bytes(targets, &draft.needs, qn_popcount(program->tile), runs);
    if (draft.count == 0 || program->data_bytes > program->room ||
        program->run_count + runs > SIM_BLOCK_MOST_RUNS)
        return false;
    program->blocks[program->block_count++] =
        (struct qn_planned_block){targets, draft.needs, program->member_count, draft.count};
    program->member_count += draft.count;
    program->run_count += runs;
    program->is_wide |= qn_popcount(targets) > SIM_BLOCK_TARGETS;
    program->phased_count += draft.needs.phased;
    return true;
}

void qn_choose_blocks(struct qn_block_program *program, bool thorough) {
    struct waiting waiting = {0};
    struct qn_blockage blockage = {0};
    size_t mixers_left = 0;
    for (size_t g = 0; g < program->gate_count; g++) {
        mixers_left += program->gates[g].targets != 0;
        if (qn_can_run(&blockage, &program->gates[g], program->tile))
            waiting.at[waiting.count++] = (uint16_t)g;
    }
    program->block_count = program->phased_count = program->run_count = 0;
    program->member_count = 0;
    program->is_wide = false;
    program->data_bytes = sizeof(struct sim_block_item) << (qn_popcount(program->tile) - SIM_SLOT_BITS);
    while (waiting.count && program->block_count < SIM_BLOCK_MOST_STAGES) {
        const uint64_t targets = targets_for_gates(program, &waiting, thorough);
        if (!targets && mixers_left && !survey_of(program, &waiting).first)
            return;
        if (!add_block(program, &waiting, targets ? targets : targets_for_terms(program, &waiting),
                       targets != 0, &mixers_left))
            return;
    }
}
