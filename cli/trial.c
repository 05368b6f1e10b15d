/* Keeps the results of one case on one device, and compares them with another device's. */
#include "cli/operation.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How far two doubles may differ, relative to the largest result of their kind. */
static const double bounds[] = {[QUERN_COMPLEX128] = 1e-12, [QUERN_COMPLEX64] = 2e-5};

struct trial_block {
    const char *name; /* NULL unless it holds results */
    void *data;
    size_t count, bytes_each;
    bool reals;
    size_t spare;
    double scale;
    struct trial_block *next;
};

uint64_t trial_below(struct trial *trial, uint64_t bound) {
    return qn_random_next(&trial->random) % bound;
}

static void *add_block(struct trial *trial, struct trial_block block) {
    struct trial_block **end = &trial->blocks;
    while (*end)
        end = &(*end)->next;
    block.data = cli_allocate(block.count, block.bytes_each);
    *end = cli_allocate(1, sizeof block);
    **end = block;
    return block.data;
}

void *trial_memory(struct trial *trial, size_t count, size_t bytes_each) {
    return add_block(trial, (struct trial_block){.count = count, .bytes_each = bytes_each});
}

void *trial_bytes(struct trial *trial, size_t count) {
    const size_t word_count = count / sizeof(uint64_t) + 1;
    uint64_t *words = trial_memory(trial, word_count, sizeof *words);
    for (size_t i = 0; i < word_count; i++)
        words[i] = qn_random_next(&trial->random);
    return words;
}

void *trial_integers(struct trial *trial, const char *name, size_t count, size_t bytes_each, size_t spare) {
    return add_block(
        trial, (struct trial_block){.name = name, .count = count, .bytes_each = bytes_each, .spare = spare});
}

double *trial_reals(struct trial *trial, const char *name, size_t count, unsigned parts, double scale) {
    return add_block(trial, (struct trial_block){.name = name,
                                                 .count = count,
                                                 .bytes_each = parts * sizeof(double),
                                                 .reals = true,
                                                 .scale = scale});
}

void trial_release(struct trial *trial) {
    while (trial->blocks) {
        struct trial_block *block = trial->blocks;
        trial->blocks = block->next;
        free(block->data);
        free(block);
    }
}

static uint64_t integer_at(const struct trial_block *block, size_t index) {
    if (block->bytes_each == sizeof(uint64_t))
        return ((const uint64_t *)block->data)[index];
    if (block->bytes_each == sizeof(uint32_t))
        return ((const uint32_t *)block->data)[index];
    return ((const uint8_t *)block->data)[index];
}

static bool integers_match(const struct trial_block *block, const struct trial_block *reference,
                           struct difference *difference) {
    if (memcmp(block->data, reference->data, block->count * block->bytes_each) == 0)
        return true;
    size_t first = 0, differing = 0;
    for (size_t i = 0; i < block->count; i++)
        if (integer_at(block, i) != integer_at(reference, i) && differing++ == 0)
            first = i;
    if (differing <= block->spare)
        return true;
    snprintf(difference->text, sizeof difference->text,
             "%s[%zu] is 0x%" PRIx64 ", not 0x%" PRIx64 "; %zu of %zu differ", block->name, first,
             integer_at(block, first), integer_at(reference, first), differing, block->count);
    return false;
}

static bool reals_match(const struct trial_block *block, const struct trial_block *reference, double bound,
                        struct difference *difference) {
    const double *got = block->data, *expected = reference->data;
    const size_t parts = block->bytes_each / sizeof(double), count = block->count * parts;
    double scale = reference->scale;
    for (size_t i = 0; i < count; i++)
        if (fabs(expected[i]) > scale && isfinite(expected[i]))
            scale = fabs(expected[i]);

    size_t first = 0, differing = 0;
    for (size_t i = 0; i < count; i++) {
        const bool close = fabs(got[i] - expected[i]) <= bound * scale; /* false for a NaN */
        if (!close && differing++ == 0)
            first = i;
    }
    if (differing == 0)
        return true;
    const char *part = first % parts ? ".im" : ".re";
    snprintf(difference->text, sizeof difference->text,
             "%s[%zu]%s is %.17g, not %.17g within %.1e; %zu of %zu differ", block->name, first / parts,
             parts == 2 ? part : "", got[first], expected[first], bound * scale, differing, count);
    return false;
}

bool trial_matches(const struct trial *trial, const struct trial *reference, struct difference *difference) {
    const struct trial_block *ours = trial->blocks, *theirs = reference->blocks;
    for (; ours && theirs && ours->count == theirs->count && ours->bytes_each == theirs->bytes_each;
         ours = ours->next, theirs = theirs->next) {
        if (ours->name && !(ours->reals ? reals_match(ours, theirs, bounds[trial->precision], difference)
                                        : integers_match(ours, theirs, difference)))
            return false;
    }
    snprintf(difference->text, sizeof difference->text, "the number of results differs");
    return !ours && !theirs;
}
