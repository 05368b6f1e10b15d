/* The matrices A and B, which stay the list of terms that the zkey has. The device checks the list, so the
 * host reads it only if something is wrong or out of order. */
#include "support/host.h"
#include "workloads/groth16/key.h"

#include <stdlib.h>

/* A part starts at a multiple of 16 bytes. */
enum { LONGEST_PART = 1 << 24, SHORTEST_PART = 1 << 8 };

uint64_t qn_matrix_part_bytes(unsigned log_size, bool stay) {
    const uint64_t streamed = qn_min(qn_max(qn_bit(log_size) / 4, SHORTEST_PART), LONGEST_PART);
    return (stay ? LONGEST_PART : streamed) * sizeof(groth16_term);
}

uint64_t qn_matrix_need(uint64_t terms) {
    return qn_rows_carry_bytes(qn_min(terms, LONGEST_PART));
}

static quern_slice part_at(const quern_groth16_key *key, uint64_t offset) {
    return (quern_slice){key->terms, offset,
                         qn_min(key->part_bytes, quern_buffer_bytes(key->terms) - offset)};
}

static quern_status check_term(const quern_groth16_vkey *vkey, const groth16_term *term, uint64_t index) {
    QN_REQUIRE(term->matrix <= 1 && !(term->row >> vkey->info.log_size) &&
                   term->variable < vkey->info.variables,
               "the key is damaged: its coefficient %" PRIu64
               " names matrix %u, row %u and variable %u, of 2, 2^%u and %u",
               index, term->matrix, term->row, term->variable, vkey->info.log_size, vkey->info.variables);
    QN_REQUIRE(u256_less(qn_integer_at(term->coefficient, 0), vkey->curve->fr->modulus()),
               "the key is damaged: its coefficient %" PRIu64 " is not below the field's prime", index);
    return QUERN_OK;
}

static int compare_terms(const void *a, const void *b) {
    const u32 first = GROTH16_SUM_OF(*(const groth16_term *)a),
              second = GROTH16_SUM_OF(*(const groth16_term *)b);
    return (first > second) - (first < second);
}

/* Refuses a part with a term out of range, and otherwise sorts it. */
static quern_status mend_part(const quern_groth16_key *key, quern_slice part, groth16_term *terms) {
    const uint64_t count = part.bytes / sizeof *terms;
    QN_TRY(quern_buffer_read(part.buffer, part.offset, terms, part.bytes, NULL));
    for (uint64_t i = 0; i < count; i++)
        QN_TRY(check_term(key->vkey, &terms[i], part.offset / sizeof *terms + i));
    qsort(terms, count, sizeof *terms, compare_terms);
    return quern_buffer_write(part.buffer, part.offset, terms, part.bytes, NULL);
}

static quern_status inspect_part(const quern_groth16_key *key, quern_slice part) {
    quern_slice fetched;
    bool has_faults;
    QN_TRY(qn_feed_fetch(qn_job_site(key->job)->feeds, part, &fetched));
    QN_TRY(qn_rows_inspect(key->rows, fetched, key->vkey->info.log_size, key->vkey->info.variables,
                           &has_faults));
    if (!has_faults)
        return QUERN_OK;
    void *terms;
    QN_TRY(qn_host_allocate(key->context->threads, part.bytes, &terms));
    const quern_status status = mend_part(key, part, terms);
    free(terms);
    return status;
}

quern_status qn_matrix_load(quern_groth16_key *key, const quern_groth16_zkey *zkey) {
    const uint64_t bytes = quern_buffer_bytes(key->terms);
    QN_TRY(qn_lent_write(key->terms, zkey->terms, bytes));
    for (uint64_t offset = 0; offset < bytes; offset += key->part_bytes)
        QN_TRY(inspect_part(key, part_at(key, offset)));
    qn_feed_close(qn_job_site(key->job)->feeds);
    return QUERN_OK;
}

static quern_status add_parts(const quern_groth16_key *key, struct qn_feed *feed, quern_slice vectors,
                              quern_slice witness) {
    const uint64_t bytes = quern_buffer_bytes(key->terms);
    if (bytes)
        QN_TRY(qn_feed_request(feed, part_at(key, 0)));
    for (uint64_t offset = 0; offset < bytes; offset += key->part_bytes) {
        quern_slice part;
        QN_TRY(qn_feed_take(feed, &part));
        if (offset + key->part_bytes < bytes)
            QN_TRY(qn_feed_request(feed, part_at(key, offset + key->part_bytes)));
        QN_TRY(qn_rows_add_terms(key->rows, vectors, part, witness, offset > 0));
    }
    return QUERN_OK;
}

quern_status qn_matrix_apply(const quern_groth16_key *key, quern_slice vectors, quern_slice witness) {
    struct qn_feed *feed = qn_job_site(key->job)->feeds;
    QN_TRY(quern_buffer_fill(vectors.buffer, vectors.offset, 0, vectors.bytes / 3 * 2, NULL));
    const quern_status status = add_parts(key, feed, vectors, witness);
    qn_feed_close(feed);
    return status;
}
