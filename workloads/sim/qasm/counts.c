/* The keys of results, the public counts, and a sequence of shots drawn from them. */
#include "workloads/sim/qasm/counts.h"

#include "support/bits.h"
#include "support/host.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

uint64_t qn_counts_open_qubits(const struct qasm_machine *machine) {
    const quern_circuit_info *info = &machine->circuit->info;
    return info->register_count ? machine->shot.measured
                                : qn_low_bits(machine->keeps_numbers ? info->qubits : info->used_qubits);
}

/* Returns the key's length. */
static size_t write_key(char *key, const struct qasm_machine *machine, uint64_t sample) {
    const quern_circuit *circuit = machine->circuit;
    char *end = key;
    for (unsigned qubit = circuit->registers.count ? 0 : circuit->info.qubits; qubit--;) {
        const unsigned place = qn_machine_place(machine, qubit);
        *end++ = (char)('0' + (place < QUERN_SIM_MAX_QUBITS && (sample >> place & 1)));
    }
    for (size_t i = circuit->registers.count; i--;) {
        const uint8_t *bits = machine->bits + circuit->registers.at[i].first;
        for (uint32_t k = circuit->registers.at[i].bits; k--;)
            *end++ =
                (char)('0' + (bits[k] < QASM_WAITING ? bits[k] : sample >> (bits[k] - QASM_WAITING) & 1));
        if (i)
            *end++ = ' ';
    }
    return (size_t)(end - key);
}

quern_status qn_counts_add(struct qasm_table *keys, const struct qasm_machine *machine,
                           const struct qasm_table *samples) {
    const quern_circuit *circuit = machine->circuit;
    char *key = malloc(circuit->bits + circuit->registers.count + circuit->info.qubits + 1);
    QN_ALLOCATED(key);
    quern_status status = QUERN_OK;
    for (size_t i = 0; i < samples->entries.count && status == QUERN_OK; i++) {
        uint64_t sample;
        uint32_t number;
        memcpy(&sample, qn_table_key(samples, i), sizeof sample);
        status = qn_table_enter(keys, key, write_key(key, machine, sample), &number);
        if (status == QUERN_OK)
            keys->entries.at[number].tally += samples->entries.at[i].tally;
    }
    free(key);
    return status;
}

static int by_key(const void *a, const void *b) {
    return strcmp(((const quern_outcome *)a)->key, ((const quern_outcome *)b)->key);
}

struct owned_counts {
    quern_counts counts;
    char *keys;
    quern_outcome outcomes[];
};

quern_status qn_counts_create(struct qasm_table *keys, uint64_t seed, quern_counts **counts) {
    const size_t count = keys->entries.count, bytes = count * sizeof(quern_outcome);
    QN_TRY(qn_host_admit(2 * bytes)); /* qsort may take a copy */
    struct owned_counts *owned = malloc(sizeof *owned + bytes);
    QN_ALLOCATED(owned);
    quern_counts *result = &owned->counts;
    quern_outcome *outcomes = owned->outcomes;
    const char *text = owned->keys = keys->text.at;
    keys->text.at = NULL;
    *result = (quern_counts){.seed = seed, .outcomes = outcomes, .outcome_count = count};
    for (size_t i = 0; i < count; i++) {
        outcomes[i] = (quern_outcome){text + keys->entries.at[i].offset, keys->entries.at[i].tally};
        result->shots += outcomes[i].count;
    }
    qsort(outcomes, count, sizeof *outcomes, by_key);
    *counts = result;
    return QUERN_OK;
}

void quern_counts_destroy(quern_counts *counts) {
    if (counts)
        free(((struct owned_counts *)counts)->keys);
    free(counts);
}

/* Independent shots are as likely in one order as in any other, so a Fisher-Yates shuffle recovers one. */
void quern_counts_sequence(const quern_counts *counts, size_t *sequence) {
    if (!counts || !sequence)
        return;
    const uint64_t own_stream = 0x53485546464C4521; /* keeps these draws apart from the run's */
    struct qn_random random = qn_random_from(counts->seed ^ own_stream);
    size_t filled = 0;
    for (size_t outcome = 0; outcome < counts->outcome_count; outcome++)
        for (uint64_t k = 0; k < counts->outcomes[outcome].count; k++) {
            const size_t place = qn_random_next(&random) % (filled + 1);
            sequence[filled] = outcome;
            sequence[filled] = sequence[place];
            sequence[place] = outcome;
            filled++;
        }
}
