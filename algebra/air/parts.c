/* Cuts a graph's outputs into parts, and puts each part's steps in an order that keeps few values alive.
 *
 * A part computes again what it shares with earlier ones, so it goes on until that is a small share of it. */
#include "algebra/air/air.h"

#include "support/bits.h"
#include "support/host.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_STEPS = 384,  /* of a part: fewer would not repay starting a group */
    REPEATED_SHARE = 4, /* at most one step in so many is computed again */
};

struct note {
    uint32_t depth;
    uint32_t attempt, step; /* the latest attempt at a part that has it, and its number there */
    bool was_computed;      /* by an earlier part */
};

struct cutter {
    const struct qn_small_field *field;
    const quern_air_step *graph;
    struct note *notes;
    uint32_t attempt;
    QN_LIST(uint32_t) stack, taken; /* of the graph's steps */
    QN_LIST(quern_air_step) steps;
    size_t repeated;
    QN_LIST(struct air_part) headers;
    struct qn_air_parts *parts;
};

static bool is_computed(const quern_air_step *step) {
    return step->kind >= QUERN_AIR_ADD && step->kind <= QUERN_AIR_MULTIPLY;
}

/* Adds what a value needs to the part, depth first, and the deeper operand before the other. */
static quern_status add_value(struct cutter *c, uint32_t value) {
    QN_TRY(QN_APPEND(c->stack, value));
    while (c->stack.count) {
        const uint32_t at = c->stack.at[c->stack.count - 1];
        quern_air_step step = c->graph[at];
        if (c->notes[at].attempt == c->attempt) {
            c->stack.count--;
            continue;
        }
        if (is_computed(&step)) {
            const struct note *a = &c->notes[step.a], *b = &c->notes[step.b];
            const bool has_a = a->attempt == c->attempt, has_b = b->attempt == c->attempt;
            if (!has_a || !has_b) {
                QN_TRY(QN_APPEND(c->stack, has_b || (!has_a && a->depth >= b->depth) ? step.a : step.b));
                continue;
            }
            step = (quern_air_step){step.kind, a->step, b->step};
            c->repeated += c->notes[at].was_computed;
            QN_TRY(QN_APPEND(c->taken, at));
        }
        c->notes[at].attempt = c->attempt;
        c->notes[at].step = (uint32_t)c->steps.count;
        QN_TRY(QN_APPEND(c->steps, step));
    }
    return QUERN_OK;
}

static quern_status add_output(struct cutter *c, quern_air_step step) {
    QN_TRY(add_value(c, step.a));
    step.a = c->notes[step.a].step;
    return QN_APPEND(c->steps, step);
}

/* Lists the steps of a part that has at most `*count` outputs, and gives how many it has. */
static quern_status list_steps(struct cutter *c, const struct qn_air_output *outputs, size_t *count) {
    c->attempt++;
    c->steps.count = c->taken.count = c->repeated = 0;
    for (size_t k = 0;; k++) {
        QN_TRY(add_output(c, outputs[k].step));
        const bool is_long = c->steps.count >= qn_max(LEAST_STEPS, REPEATED_SHARE * c->repeated);
        if (!outputs[k].continues && (k + 1 >= *count || is_long || outputs[k + 1].sum != outputs->sum)) {
            *count = k + 1;
            return QUERN_OK;
        }
    }
}

static quern_status keep(struct cutter *c, const struct qn_air_output *outputs, size_t count,
                         const struct qn_air_program *program) {
    struct qn_air_parts *parts = c->parts;
    QN_REQUIRE(parts->words.count + program->count <= 8 * (size_t)QUERN_AIR_MAX_STEPS,
               "the AIR's program is too long");
    QN_TRY(QN_APPEND(c->headers,
                     ((struct air_part){(uint32_t)parts->words.count, parts->weights, outputs->sum, 0})));
    QN_TRY(QN_RESERVE(parts->words, program->count));
    memcpy(parts->words.at + parts->words.count, program->words, program->count * sizeof *program->words);
    parts->words.count += program->count;
    parts->cells = (unsigned)qn_max(parts->cells, program->cells);
    for (size_t k = 0; k < count; k++)
        parts->weights += outputs[k].step.kind == QN_AIR_STORE ? AIR_STORE_WEIGHTS : 1;
    for (size_t k = 0; k < c->taken.count; k++)
        c->notes[c->taken.at[k]].was_computed = true;
    return QUERN_OK;
}

/* Adds a part of up to `*count` outputs. One with too many values alive gets half as many. */
static quern_status add_part(struct cutter *c, const struct qn_air_output *outputs, size_t *count) {
    for (size_t refused = SIZE_MAX;; refused = *count, *count /= 2) {
        QN_TRY(list_steps(c, outputs, count));
        struct qn_air_program program;
        const quern_air air = {.steps = c->steps.at, .step_count = c->steps.count};
        quern_status status = qn_air_compile(c->field, &air, (struct qn_air_target){0}, &program);
        const bool tries_again = status == QUERN_INVALID && *count < refused;
        if (status == QUERN_OK)
            status = keep(c, outputs, *count, &program);
        free(program.words);
        if (!tries_again)
            return status;
    }
}

static quern_status find_depths(struct cutter *c, size_t steps) {
    QN_TRY(qn_host_admit(steps * sizeof *c->notes));
    c->notes = calloc(steps + 1, sizeof *c->notes);
    QN_ALLOCATED(c->notes);
    for (size_t s = 0; s < steps; s++)
        if (is_computed(&c->graph[s]))
            c->notes[s].depth =
                1 + (uint32_t)qn_max(c->notes[c->graph[s].a].depth, c->notes[c->graph[s].b].depth);
    return QUERN_OK;
}

static void release(const struct cutter *c) {
    free(c->notes);
    free(c->stack.at);
    free(c->taken.at);
    free(c->steps.at);
    free(c->headers.at);
}

static quern_status cut(struct cutter *c, size_t steps, const struct qn_air_output *outputs, size_t count) {
    struct qn_air_parts *parts = c->parts;
    QN_TRY(find_depths(c, steps));
    for (size_t done = 0, taken; done < count; done += taken) {
        taken = count - done;
        QN_TRY(add_part(c, outputs + done, &taken));
    }
    parts->count = (uint32_t)c->headers.count;
    QN_TRY(QN_RESERVE(parts->words, parts->count + 1));
    memmove(parts->words.at + parts->count, parts->words.at, parts->words.count * sizeof *parts->words.at);
    parts->words.count += parts->count;
    for (uint32_t k = 0; k < c->headers.count; k++) {
        parts->words.at[k].part = c->headers.at[k];
        parts->words.at[k].part.instructions += parts->count;
    }
    return QUERN_OK;
}

quern_status qn_air_compile_parts(const struct qn_small_field *field, const quern_air_step *graph,
                                  size_t steps, const struct qn_air_output *outputs, size_t count,
                                  struct qn_air_parts *parts) {
    struct cutter c = {field, graph, .parts = parts};
    const quern_status status = cut(&c, steps, outputs, count);
    release(&c);
    return status;
}

quern_status qn_air_compile_whole(const struct qn_small_field *field, const quern_air_step *graph,
                                  size_t steps, const quern_air_step *outputs, size_t count,
                                  struct qn_air_target target, struct qn_air_program *program) {
    struct cutter c = {field, graph, .attempt = 1};
    *program = (struct qn_air_program){0};
    quern_status status = find_depths(&c, steps);
    for (size_t k = 0; k < count && status == QUERN_OK; k++)
        status = outputs[k].kind >= QUERN_AIR_CONSTRAINT ? add_output(&c, outputs[k]) : QUERN_OK;
    if (status == QUERN_OK)
        status = qn_air_compile(field, &(quern_air){.steps = c.steps.at, .step_count = c.steps.count}, target,
                                program);
    release(&c);
    return status;
}
