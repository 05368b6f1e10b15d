/* The variables that a circuit defines as sums of others. An addition's level is one more than that of the
 * additions it reads, so each level is one launch. Narrow levels in a row go to a single item instead. */
#include "modules/fflonk_rows.h"
#include "workloads/fflonk/key.h"

#include <inttypes.h>
#include <stdlib.h>

enum { NARROWEST_LEVEL = 8 };

_Static_assert(sizeof(addition) == sizeof(quern_fflonk_addition), "the kernels read the API's additions");

/* The variable that addition 0 defines. */
static uint32_t first_variable(const quern_fflonk_key *key) {
    return 1 + key->vkey.publics + key->privates;
}

/* Checks the additions, finds the level of each, and counts each level l in sizes[l + 1]. */
static quern_status find_levels(const quern_fflonk_key *key, const char *list, uint32_t *levels,
                                uint32_t *sizes) {
    const uint32_t first = first_variable(key);
    for (uint32_t i = 0; i < key->additions; i++) {
        uint32_t variables[2];
        memcpy(variables, list + i * sizeof(addition), sizeof variables);
        for (int side = 0; side < 2; side++) {
            QN_REQUIRE(variables[side] < first + i,
                       "addition %" PRIu32 " defines variable %" PRIu32 " from variable %" PRIu32
                       ", which is not an earlier one",
                       i, first + i, variables[side]);
            if (variables[side] >= first)
                levels[i] = (uint32_t)qn_max(levels[i], levels[variables[side] - first] + 1);
        }
        sizes[levels[i] + 1]++;
    }
    return QUERN_OK;
}

/* Lists the launches in key->addition_steps, and turns the levels' sizes into the start of each. */
static quern_status list_steps(quern_fflonk_key *key, uint32_t *starts) {
    size_t wide = 0, depth = 0;
    for (; depth < key->additions && starts[depth + 1] != 0; depth++)
        wide += starts[depth + 1] >= NARROWEST_LEVEL;
    addition_args *steps = key->addition_steps = malloc((2 * wide + 1) * sizeof *steps);
    QN_ALLOCATED(steps);
    size_t count = 0;
    for (size_t level = 0; level < depth; level++) {
        const uint32_t size = starts[level + 1];
        if (size >= NARROWEST_LEVEL)
            steps[count++] = (addition_args){starts[level], size, 1, first_variable(key)};
        else if (count > 0 && steps[count - 1].items == 1)
            steps[count - 1].each += size;
        else
            steps[count++] = (addition_args){starts[level], 1, size, first_variable(key)};
        starts[level + 1] += starts[level];
    }
    key->addition_step_count = count;
    return QUERN_OK;
}

/* Sorts the additions by level, and puts them and that order on the device. `words` is zeroed scratch. */
static quern_status plan(quern_fflonk_key *key, const void *list, uint32_t *words) {
    uint32_t *levels = words, *order = levels + key->additions, *starts = order + key->additions;
    QN_TRY(find_levels(key, list, levels, starts));
    QN_TRY(list_steps(key, starts));
    for (uint32_t i = 0; i < key->additions; i++)
        order[starts[levels[i]]++] = i;
    QN_TRY(quern_buffer_write(key->addition_list, 0, list, key->additions * sizeof(addition), NULL));
    return quern_buffer_write(key->addition_list, qn_addition_order_offset(key), order,
                              key->additions * sizeof *order, NULL);
}

quern_status qn_additions_plan(quern_fflonk_key *key, const quern_fflonk_circuit *circuit) {
    uint32_t *words = calloc(3 * (size_t)key->additions + 1, sizeof *words);
    const quern_status status = words ? plan(key, circuit->addition_list, words) : qn_fail_host_memory();
    free(words);
    return status;
}

static quern_status run_steps(const struct qn_run *run) {
    const quern_fflonk_key *key = run->request;
    for (size_t i = 0; i < key->addition_step_count; i++) {
        const addition_args *step = &key->addition_steps[i];
        const struct qn_launch launch = {
            .kernel = &qn_kernel_fflonk_rows_add,
            .count = step->items,
            .items = FFLONK_ITEMS,
            .buffers = {run->operands[0].slab, run->operands[1].slab,
                        qn_span_after(run->operands[1].slab, qn_addition_order_offset(key))},
            .args = step,
            .args_bytes = sizeof *step};
        QN_TRY(qn_launch(run->runner, &launch));
    }
    return QUERN_OK;
}

quern_status qn_additions_run(const quern_fflonk_key *key, quern_slice variables) {
    quern_slice list;
    QN_TRY(qn_feed_fetch(qn_key_feed(key), qn_whole(key->addition_list), &list));
    const quern_status status = qn_run_work(
        key->context, &(struct qn_work){.name = "witness's additions",
                                        .test = qn_fr_known_answers,
                                        .operands = {{QN_UPDATE, &variables, 1, 0}, {QN_READ, &list, 1, 0}},
                                        .run = run_steps,
                                        .request = key});
    qn_feed_close(qn_key_feed(key));
    return status;
}
