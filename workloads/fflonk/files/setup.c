/* Setup: an r1cs and a ptau become a zkey. A key on the device gives the eight polynomials and their
 * commitment; each section then streams to the file. */
#include "quern/bn254.h"
#include "runtime/context.h"
#include "support/bits.h"
#include "support/host.h"
#include "workloads/fflonk/files/r1cs_rows.h"
#include "workloads/fflonk/files/zkey.h"
#include "workloads/fflonk/protocol.h"

#include <stdlib.h>

enum { POLYNOMIALS = QUERN_FFLONK_S3 + 1, CHUNK_BYTES = 8 << 20 };

struct setup {
    quern_context *context;
    struct qn_output output;
    void *rows;
    quern_fflonk_file *ptau;
    quern_fflonk_circuit circuit;
    uint64_t n, lagrange_count;
    quern_fflonk_key *key;
    quern_fflonk_vkey vkey;
    quern_fr *polynomials; /* n coefficients each */
    quern_fr *chunk;
    quern_ntt_domain *domain;
    quern_slice coefficients, values;
};

/* Writes a number. Failures to write stay with the output, so only the long writes look at them. */
static void put_u32(struct setup *s, uint32_t value) {
    qn_output_write(&s->output, &value, sizeof value);
}

static void start_section(struct setup *s, uint32_t id, uint64_t bytes) {
    put_u32(s, id);
    qn_output_write(&s->output, &bytes, sizeof bytes);
}

/* Writes many bytes, and reports progress. */
static quern_status put(struct setup *s, const void *data, uint64_t bytes) {
    const uint64_t about = s->n * ((POLYNOMIALS + s->lagrange_count) * QN_ZKEY_POLYNOMIAL_BYTES +
                                   9 * sizeof(quern_g1) + POLYNOMIALS * sizeof(quern_fr));
    for (uint64_t done = 0; done < bytes; done += CHUNK_BYTES) {
        QN_TRY(qn_progress(s->context, "writing the zkey",
                           (double)qn_min(s->output.written, about) / (double)about));
        QN_TRY(qn_output_write(&s->output, (const char *)data + done, qn_min(bytes - done, CHUNK_BYTES)));
    }
    return QUERN_OK;
}

static quern_status put_section(struct setup *s, uint32_t id, const void *data, uint64_t bytes) {
    start_section(s, id, bytes);
    return put(s, data, bytes);
}

/* Writes from the device, a chunk at a time. */
static quern_status put_slice(struct setup *s, quern_slice slice) {
    for (uint64_t done = 0; done < slice.bytes; done += CHUNK_BYTES) {
        const uint64_t bytes = qn_min(slice.bytes - done, CHUNK_BYTES);
        QN_TRY(quern_buffer_read(slice.buffer, done, s->chunk, bytes, NULL));
        QN_TRY(put(s, s->chunk, bytes));
    }
    return QUERN_OK;
}

/* Writes s->coefficients, then their values. */
static quern_status put_polynomial(struct setup *s) {
    QN_TRY(quern_ntt_forward(s->domain, &s->values, &s->coefficients, 1, NULL, QUERN_NTT_NATURAL));
    QN_TRY(put_slice(s, s->coefficients));
    return put_slice(s, s->values);
}

/* Writes the sections of the key's eight polynomials, and that of the public signals' Lagrange
 * polynomials. */
static quern_status put_polynomials(struct setup *s) {
    const unsigned log_size = s->circuit.log_size;
    const quern_fr root = quern_fr_root_of_unity(qn_dialects[QUERN_FFLONK_SNARKJS].generator, log_size + 2);
    s->coefficients.bytes = s->n * sizeof(quern_fr);
    s->values.bytes = 4 * s->coefficients.bytes;
    QN_TRY(quern_ntt_domain_create(s->context, log_size + 2, root, &s->domain));
    QN_TRY(quern_buffer_create(s->context, s->coefficients.bytes, &s->coefficients.buffer));
    QN_TRY(quern_buffer_create(s->context, s->values.bytes, &s->values.buffer));
    for (unsigned place = 0; place < POLYNOMIALS; place++) {
        const quern_fr *polynomial = s->polynomials + qn_evaluation_at(QUERN_FFLONK_SNARKJS, place) * s->n;
        start_section(s, QN_ZKEY_POLYNOMIALS + place, s->n * QN_ZKEY_POLYNOMIAL_BYTES);
        QN_TRY(quern_buffer_write(s->coefficients.buffer, 0, polynomial, s->coefficients.bytes, NULL));
        QN_TRY(put_polynomial(s));
    }
    /* Coefficient j of the Lagrange polynomial i is omega^-ij / n. */
    const quern_fr scale = quern_fr_inverse(quern_fr_of(s->n)),
                   back = quern_fr_inverse(quern_fr_pow(root, 4));
    start_section(s, QN_ZKEY_LAGRANGE, s->lagrange_count * s->n * QN_ZKEY_POLYNOMIAL_BYTES);
    for (uint64_t i = 0; i < s->lagrange_count; i++) {
        QN_TRY(quern_fr_powers(s->coefficients, scale, quern_fr_pow(back, i)));
        QN_TRY(put_polynomial(s));
    }
    return QUERN_OK;
}

/* Writes C0. C0's coefficients are those of the eight, interleaved. */
static quern_status put_c0(struct setup *s) {
    const uint64_t count = POLYNOMIALS * s->n, step = qn_min(count, CHUNK_BYTES / sizeof(quern_fr));
    start_section(s, QN_ZKEY_C0, count * sizeof(quern_fr));
    for (uint64_t first = 0; first < count; first += step) {
        for (uint64_t i = 0; i < step; i++)
            s->chunk[i] = s->polynomials[i % POLYNOMIALS * s->n + (first + i) / POLYNOMIALS];
        QN_TRY(put(s, s->chunk, step * sizeof(quern_fr)));
    }
    return QUERN_OK;
}

static void put_header(struct setup *s) {
    const quern_fflonk_circuit *c = &s->circuit;
    const struct qn_zkey_counts counts = {1 + c->publics + c->privates + c->additions, c->publics,
                                          (uint32_t)s->n, c->additions, c->rows};
    quern_fr constants[QN_ZKEY_CONSTANTS];
    qn_zkey_constants(c->log_size, constants);
    start_section(s, QN_ZKEY_HEADER,
                  2 * (sizeof(uint32_t) + sizeof(quern_fr)) + sizeof counts + sizeof constants +
                      sizeof c->tau_g2 + sizeof s->vkey.c0);
    for (unsigned field = 0; field < 2; field++) {
        put_u32(s, sizeof(quern_fr));
        qn_output_write(&s->output, field ? qn_fr_modulus : qn_fq_modulus, sizeof(quern_fr));
    }
    qn_output_write(&s->output, &counts, sizeof counts);
    qn_output_write(&s->output, constants, sizeof constants);
    qn_output_write(&s->output, &c->tau_g2, sizeof c->tau_g2);
    qn_output_write(&s->output, &s->vkey.c0, sizeof s->vkey.c0);
}

/* Writes the sections in the order that snarkjs has them, and commits the file. */
static quern_status put_zkey(struct setup *s) {
    const quern_fflonk_circuit *c = &s->circuit;
    const uint32_t version = 1, sections = QN_ZKEY_C0, protocol = QN_ZKEY_FFLONK;
    QN_TRY(qn_host_allocate(s->context->threads, qn_min(CHUNK_BYTES, POLYNOMIALS * s->n * sizeof(quern_fr)),
                            (void **)&s->chunk));
    qn_output_write(&s->output, "zkey", 4);
    put_u32(s, version);
    put_u32(s, sections);
    QN_TRY(put_section(s, QN_ZKEY_PROTOCOL, &protocol, sizeof protocol));
    QN_TRY(put_section(s, QN_ZKEY_ADDITIONS, c->addition_list, c->additions * sizeof(quern_fflonk_addition)));
    for (unsigned k = 0; k < 3; k++)
        QN_TRY(put_section(s, QN_ZKEY_WIRES + k, c->wires[k], c->rows * sizeof(uint32_t)));
    QN_TRY(put_polynomials(s));
    QN_TRY(put_section(s, QN_ZKEY_POWERS, c->powers, c->power_count * sizeof(quern_g1)));
    QN_TRY(put_c0(s));
    put_header(s);
    return qn_output_commit(&s->output, 1);
}

/* Gets the eight polynomials and the verification key, by making a proving key for a while. */
static quern_status preprocess(struct setup *s) {
    QN_TRY(qn_host_allocate(s->context->threads, POLYNOMIALS * s->n * sizeof(quern_fr),
                            (void **)&s->polynomials));
    QN_TRY(quern_fflonk_key_create(s->context, &s->circuit, &s->key));
    for (unsigned which = 0; which < POLYNOMIALS; which++)
        QN_TRY(quern_fflonk_key_polynomial(s->key, which, s->polynomials + which * s->n));
    s->vkey = *quern_fflonk_key_vkey(s->key);
    quern_fflonk_key_destroy(s->key);
    s->key = NULL;
    return QUERN_OK;
}

static quern_status run(struct setup *s, const char *r1cs_path, const char *ptau_path,
                        const char *zkey_path) {
    QN_TRY(qn_file_create(&s->output, zkey_path, "one of fflonk's proving keys", qn_zkey_test));
    QN_TRY(qn_r1cs_rows(s->context, r1cs_path, &s->circuit, &s->rows));
    QN_TRY(quern_fflonk_ptau_open(s->context, ptau_path, &s->circuit, &s->ptau));
    s->n = qn_bit(s->circuit.log_size);
    s->lagrange_count = qn_max(1, s->circuit.publics);
    QN_TRY(preprocess(s));
    return put_zkey(s);
}

quern_status quern_fflonk_setup_described(quern_context *context, const char *r1cs_path,
                                          const char *ptau_path, const char *zkey_path,
                                          quern_fflonk_setup_info *info) {
    QN_OBSERVE(context);
    QN_REQUIRE(context && r1cs_path && ptau_path && zkey_path && info, "setup got a NULL argument");
    struct setup s = {.context = context};
    const quern_status status = run(&s, r1cs_path, ptau_path, zkey_path);
    if (status == QUERN_OK)
        *info = (quern_fflonk_setup_info){s.vkey, s.circuit.rows, s.circuit.additions};
    qn_output_discard(&s.output);
    quern_buffer_destroy(s.values.buffer);
    quern_buffer_destroy(s.coefficients.buffer);
    quern_ntt_domain_destroy(s.domain);
    quern_fflonk_key_destroy(s.key);
    free(s.chunk);
    free(s.polynomials);
    quern_fflonk_file_close(s.ptau);
    free(s.rows);
    return status;
}

quern_status quern_fflonk_setup(quern_context *context, const char *r1cs_path, const char *ptau_path,
                                const char *zkey_path, quern_fflonk_vkey *vkey) {
    QN_OBSERVE(context);
    quern_fflonk_setup_info info;
    QN_TRY(quern_fflonk_setup_described(context, r1cs_path, ptau_path, zkey_path, &info));
    if (vkey)
        *vkey = info.vkey;
    return QUERN_OK;
}
