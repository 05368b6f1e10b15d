/* Makes a key: decides what stays on the device, and derives what the circuit leaves out. */
#include "workloads/fflonk/key.h"

#include "formats/input.h"
#include "runtime/team/team.h"
#include "workloads/fflonk/circuit.h"

#include <stdlib.h>

/* Device memory, in polynomials of n coefficients. */
enum {
    PROOF_BLOCKS = 24, /* a proof's ten, the nine of what it commits to, and scratch */
    POWER_BLOCKS = 2 * QN_POWERS_PER_ROW,
    VALUE_BLOCKS = 27 + 9, /* the values of the key's polynomials, and of the wires from round to round */
};

static uint64_t block_bytes(uint64_t n) {
    return n * sizeof(quern_fr);
}

uint64_t quern_fflonk_need(unsigned log_size) {
    enum { SMALL_SCRATCH_BYTES = 1 << 20 };
    const uint64_t n = qn_bit(log_size);
    return block_bytes(n) * (PROOF_BLOCKS + POWER_BLOCKS + QN_KEY_POLYNOMIALS) + 3 * n * sizeof(uint32_t) +
           SMALL_SCRATCH_BYTES;
}

/* Creates a buffer on the device if it fits there, and otherwise in host memory. */
static quern_status create(const quern_fflonk_key *key, bool fits, uint64_t bytes, quern_buffer **buffer) {
    return (fits ? quern_buffer_create : qn_buffer_create_away)(key->context, bytes, buffer);
}

/* Creates the key's buffers, and decides which wait on the host. The powers are the first to wait on the
 * host: a stretch of them crosses in less time than its MSM takes. */
static quern_status make_buffers(quern_fflonk_key *key) {
    quern_context *context = key->context;
    const uint64_t block = block_bytes(key->n), wires = 3 * qn_wire_pitch(key) * sizeof(uint32_t),
                   additions = qn_addition_order_offset(key) + key->additions * sizeof(uint32_t),
                   without_powers = (PROOF_BLOCKS + QN_KEY_POLYNOMIALS) * block + wires + additions,
                   whole = without_powers + POWER_BLOCKS * block;
    quern_memory_stats stats;
    QN_TRY(quern_context_memory(context, &stats));
    bool powers_fit, circuit_fits = true;
    QN_TRY(qn_site_fits(qn_job_site(key->job), whole, "its powers of tau", &powers_fit));
    if (!powers_fit)
        QN_TRY(qn_site_fits(qn_job_site(key->job), without_powers, "its whole key", &circuit_fits));
    key->roomy = stats.available / 2 >=
                 whole + VALUE_BLOCKS * block + quern_msm_need(context, QN_POWERS_PER_ROW * key->n, 1);
    QN_TRY(create(key, powers_fit, POWER_BLOCKS * block, &key->powers));
    for (int k = 0; k < QN_KEY_POLYNOMIALS; k++)
        QN_TRY(create(key, circuit_fits, block, &key->polynomials[k]));
    QN_TRY(create(key, circuit_fits, wires, &key->wires));
    return create(key, circuit_fits, additions, &key->addition_list);
}

/* The buffers that making a key needs for a while. */
struct work {
    quern_buffer *values, *cells, *points, *c0;
};

/* Makes one of the key's polynomials from its values on the rows, in work->values. */
static quern_status interpolate(quern_fflonk_key *key, const struct work *work, unsigned which) {
    const quern_slice values = qn_whole(work->values);
    QN_TRY(quern_ntt_inverse(key->domain, &values, &values, 1, NULL, QUERN_NTT_NATURAL));
    return quern_buffer_copy(key->polynomials[which], 0, work->values, 0, values.bytes, NULL);
}

/* Loads the five selectors, given as coefficients or as values. */
static quern_status load_selectors(quern_fflonk_key *key, const quern_fflonk_circuit *circuit,
                                   struct work *work) {
    const uint64_t bytes = block_bytes(key->n), given = block_bytes(key->rows);
    for (unsigned k = 0; k < QN_SELECTORS; k++) {
        if (circuit->selectors_are_coefficients) {
            QN_TRY(qn_lent_write(key->polynomials[k], circuit->selectors[k], bytes));
            continue;
        }
        QN_TRY(qn_lent_write(work->values, circuit->selectors[k], given));
        QN_TRY(quern_buffer_fill(work->values, given, 0, bytes - given, NULL));
        QN_TRY(interpolate(key, work, k));
    }
    return QUERN_OK;
}

/* Loads the permutation's three polynomials, or derives them from the wires. */
static quern_status load_sigmas(quern_fflonk_key *key, const quern_fflonk_circuit *circuit,
                                struct work *work) {
    if (circuit->sigmas[0]) {
        for (unsigned k = 0; k < 3; k++)
            QN_TRY(qn_lent_write(key->polynomials[QUERN_FFLONK_S1 + k], circuit->sigmas[k],
                                 block_bytes(key->n)));
        return QUERN_OK;
    }
    QN_TRY(qn_permutation_create(key, &work->cells));
    QN_TRY(qn_vector_create(key, key->n, &work->points));
    QN_TRY(quern_fr_powers(qn_whole(work->points), quern_fr_of(1), key->omega));
    for (unsigned k = 0; k < 3; k++) {
        QN_TRY(qn_permutation_label(key, qn_whole(work->values), k, qn_whole(work->cells),
                                    qn_whole(work->points)));
        QN_TRY(interpolate(key, work, QUERN_FFLONK_S1 + k));
    }
    return QUERN_OK;
}

/* Commits to C0, which interleaves the eight polynomials. */
static quern_status commit(quern_fflonk_key *key, struct work *work) {
    const uint64_t length = QN_KEY_POLYNOMIALS * key->n;
    QN_TRY(qn_vector_create(key, length, &work->c0));
    QN_TRY(quern_buffer_fill(work->c0, 0, 0, quern_buffer_bytes(work->c0), NULL));
    for (unsigned k = 0; k < QN_KEY_POLYNOMIALS; k++) {
        quern_slice part;
        QN_TRY(qn_feed_fetch(qn_key_feed(key), qn_whole(key->polynomials[k]), &part));
        QN_TRY(quern_fr_add_scaled(qn_elements(qn_whole(work->c0), k, length - k), QN_KEY_POLYNOMIALS, part,
                                   quern_fr_of(1)));
    }
    qn_feed_close(qn_key_feed(key));
    return quern_msm(&key->vkey.c0, qn_whole(key->powers), 1, qn_whole(work->c0), QUERN_SCALARS_FR);
}

/* Fills in the key of a rank that proves. */
static quern_status load(quern_fflonk_key *key, const quern_fflonk_circuit *circuit, struct work *work) {
    static const char stage[] = "loading the key";
    QN_TRY(qn_progress(key->context, stage, 0));
    QN_TRY(quern_ntt_domain_create(key->context, circuit->log_size, key->omega, &key->domain));
    QN_TRY(make_buffers(key));
    QN_TRY(qn_additions_plan(key, circuit));
    QN_TRY(quern_buffer_fill(key->wires, 0, 0, quern_buffer_bytes(key->wires), NULL));
    for (uint64_t k = 0; k < 3; k++)
        QN_TRY(quern_buffer_write(key->wires, k * qn_wire_pitch(key) * sizeof(uint32_t), circuit->wires[k],
                                  key->rows * sizeof(uint32_t), NULL));
    QN_TRY(qn_vector_create(key, key->n, &work->values));
    QN_TRY(load_selectors(key, circuit, work));
    QN_TRY(qn_progress(key->context, stage, 0.2));
    QN_TRY(load_sigmas(key, circuit, work));
    QN_TRY(qn_progress(key->context, stage, 0.4));
    QN_TRY(qn_lent_write(key->powers, circuit->powers, quern_buffer_bytes(key->powers)));
    if (!circuit->c0)
        return commit(key, work);
    key->vkey.c0 = *circuit->c0;
    return QUERN_OK;
}

/* Makes the key of a checked circuit. `rates` is NULL for a key of one device. The caller destroys *made
 * after a failure. */
static quern_status create_key(quern_context *context, const quern_fflonk_circuit *circuit,
                               const double *rates, quern_fflonk_key **made) {
    const struct qn_dialect *dialect = &qn_dialects[circuit->dialect];
    quern_fflonk_key *key = *made = malloc(sizeof *key);
    QN_ALLOCATED(key);
    *key = (quern_fflonk_key){.context = context,
                              .dialect = dialect,
                              .vkey = {.dialect = circuit->dialect,
                                       .log_size = circuit->log_size,
                                       .publics = circuit->publics,
                                       .tau_g2 = circuit->tau_g2},
                              .n = qn_bit(circuit->log_size),
                              .rows = circuit->rows,
                              .privates = circuit->privates,
                              .additions = circuit->additions,
                              .omega = quern_fr_root_of_unity(dialect->generator, circuit->log_size),
                              .rates = rates};
    struct work work = {0};
    const quern_team_info team = quern_team_describe(context);
    for (unsigned rank = 1; rates && rank < team.size; rank++)
        key->proving_rank = rates[rank] > rates[key->proving_rank] ? rank : key->proving_rank;
    QN_TRY(qn_job_create(context, &(struct qn_job_kind){.name = "fflonk prover", .test = qn_fr_known_answers},
                         &key->job));
    const quern_status status = rates && team.rank != key->proving_rank
                                    ? qn_load_share_of_powers(key, circuit->powers)
                                    : load(key, circuit, &work);
    quern_buffer *const temporary[] = {work.values, work.cells, work.points, work.c0};
    for (size_t i = 0; i < QN_COUNT(temporary); i++)
        quern_buffer_destroy(temporary[i]);
    return status;
}

struct request {
    const quern_fflonk_circuit *given;
    bool is_shared;
    struct qn_circuit circuit;
    quern_fflonk_key *key;
};

/* One rank's part in making a key; without a team, all of it. */
static quern_status take_part(quern_context *context, void *user) {
    struct request *request = user;
    QN_REQUIRE(context && request->given, "making a key got a NULL argument");
    QN_TRY(qn_circuit_check(&request->circuit, context, request->given, request->is_shared));
    if (!request->is_shared)
        return create_key(context, &request->circuit.checked, NULL, &request->key);
    const double *rates;
    QN_TRY(qn_circuit_compare(&request->circuit, context));
    QN_TRY(qn_team_rates(context, qn_msm_probe, &rates));
    QN_TRY(create_key(context, &request->circuit.checked, rates, &request->key));
    return quern_team_broadcast(context, request->key->proving_rank, &request->key->vkey.c0,
                                sizeof(quern_g1));
}

/* Makes a key, alone or with the team. A NULL is refused within the team's job, which tells the other ranks.
 */
static quern_status make_key(quern_context *context, const quern_fflonk_circuit *circuit, bool is_shared,
                             quern_fflonk_key **key) {
    struct request request = {.given = key ? circuit : NULL, .is_shared = is_shared};
    const quern_status status =
        is_shared ? quern_team_run(context, take_part, &request) : take_part(context, &request);
    qn_circuit_release(&request.circuit);
    if (status != QUERN_OK)
        quern_fflonk_key_destroy(request.key);
    if (key)
        *key = status == QUERN_OK ? request.key : NULL;
    return status;
}

quern_status quern_fflonk_key_create(quern_context *context, const quern_fflonk_circuit *circuit,
                                     quern_fflonk_key **key) {
    QN_OBSERVE(context);
    return make_key(context, circuit, false, key);
}

quern_status quern_fflonk_key_create_shared(quern_context *context, const quern_fflonk_circuit *circuit,
                                            quern_fflonk_key **key) {
    QN_OBSERVE(context);
    return make_key(context, circuit, context && quern_team_describe(context).size > 1, key);
}

void quern_fflonk_key_destroy(quern_fflonk_key *key) {
    if (!key)
        return;
    qn_job_destroy(key->job);
    for (int k = 0; k < QN_KEY_POLYNOMIALS; k++) {
        quern_buffer_destroy(key->polynomials[k]);
        for (int domain = 0; domain < QN_DOMAINS; domain++)
            quern_buffer_destroy(key->values[domain][k]);
    }
    quern_buffer_destroy(key->c2_bases);
    quern_buffer_destroy(key->powers);
    quern_buffer_destroy(key->wires);
    quern_buffer_destroy(key->addition_list);
    quern_ntt_domain_destroy(key->domain);
    free(key->addition_steps);
    free(key);
}

const quern_fflonk_vkey *quern_fflonk_key_vkey(const quern_fflonk_key *key) {
    return key ? &key->vkey : NULL;
}

quern_status quern_fflonk_key_polynomial(quern_fflonk_key *key, unsigned which, quern_fr *coefficients) {
    QN_OBSERVE_OF(key);
    QN_REQUIRE(key && coefficients, "quern_fflonk_key_polynomial got a NULL argument");
    QN_REQUIRE(which < QN_KEY_POLYNOMIALS, "a key has polynomials 0 to %d", QN_KEY_POLYNOMIALS - 1);
    QN_REQUIRE(key->polynomials[which], "of a shared key, only rank %u holds the polynomials",
               key->proving_rank);
    return quern_buffer_read(key->polynomials[which], 0, coefficients, block_bytes(key->n), NULL);
}
