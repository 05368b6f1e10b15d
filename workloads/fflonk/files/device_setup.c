/* Reads and writes fflonk-cuda's setup file: five selectors' coefficients, three columns of variables, C0,
 * and two G2 points. Counts are big-endian, of 32 bits before a selector and 64 elsewhere. The arrays are as
 * in memory. */
#include "formats/powers.h"
#include "runtime/observe.h"
#include "support/bits.h"
#include "support/host.h"
#include "workloads/fflonk/dialect.h"
#include "workloads/fflonk/files/bellman.h"
#include "workloads/fflonk/verifier.h"

#include <endian.h>
#include <stdlib.h>

enum { SELECTORS = 5, WIRES = 3 };

static const char kind[] = "fflonk-cuda's setup file";

/* Refuses a file unless it starts with five selectors whose length is a power of two. */
static quern_status check_kind(struct qn_input *input, const char *name) {
    uint64_t selectors;
    uint32_t length;
    memcpy(&selectors, input->head, sizeof selectors);
    memcpy(&length, input->head + sizeof selectors, sizeof length);
    return be64toh(selectors) == SELECTORS && qn_popcount(length) == 1 ? QUERN_OK
                                                                       : qn_refuse_kind(input, name);
}

static quern_status read_selectors(struct qn_input *input, quern_fflonk_circuit *circuit) {
    QN_TRY(qn_input_skip(input, sizeof(uint64_t)));
    for (unsigned k = 0; k < SELECTORS; k++) {
        uint64_t count;
        QN_TRY(qn_bellman_read_count(input, sizeof(uint32_t), &count));
        if (k == 0) {
            circuit->log_size = qn_log2(count | 1);
            QN_TRY(qn_dialect_check(circuit->dialect, circuit->log_size));
        }
        QN_REQUIRE(count == qn_bit(circuit->log_size) || input->overrun, "the selectors differ in length");
        QN_TRY(qn_input_lend(input, count * sizeof(quern_fr), &circuit->selectors[k]));
        QN_REQUIRE(!input->overrun, "the file is cut short: it ends in selector %u", k);
    }
    return QUERN_OK;
}

static quern_status read_wires(struct qn_input *input, quern_fflonk_circuit *circuit) {
    const uint64_t n = qn_bit(circuit->log_size);
    uint64_t columns, rows;
    QN_TRY(qn_bellman_read_count(input, sizeof columns, &columns));
    for (unsigned k = 0; k < WIRES; k++) {
        QN_TRY(qn_bellman_read_count(input, sizeof rows, &rows));
        QN_REQUIRE((columns == WIRES && rows < n && (k == 0 || rows == circuit->rows)) || input->overrun,
                   "the variables are not three columns of one length below %" PRIu64, n);
        circuit->rows = (uint32_t)rows;
        QN_TRY(qn_input_load(input, NULL, rows * sizeof(uint32_t), (void **)&circuit->wires[k]));
        QN_REQUIRE(!input->overrun, "the file is cut short: it ends in column %u", k);
    }
    return QUERN_OK;
}

static uint32_t variable_at(const quern_fflonk_circuit *circuit, unsigned wire, uint32_t row) {
    return ((const uint32_t *)circuit->wires[wire])[row];
}

/* Works out the number of private variables, which the file leaves out, and checks the public inputs'
 * rows. */
static quern_status count_variables(quern_fflonk_circuit *circuit) {
    for (uint32_t row = 0; row < circuit->publics; row++)
        QN_REQUIRE(row < circuit->rows && variable_at(circuit, 0, row) == row + 1 &&
                       !variable_at(circuit, 1, row) && !variable_at(circuit, 2, row),
                   "the setup has fewer than %u public inputs", circuit->publics);
    uint64_t last = circuit->publics;
    for (unsigned k = 0; k < WIRES; k++)
        for (uint32_t row = 0; row < circuit->rows; row++)
            last = qn_max(last, variable_at(circuit, k, row));
    circuit->privates = (uint32_t)(last - circuit->publics);
    return QUERN_OK;
}

static quern_status read_setup(struct qn_source source, uint32_t publics, quern_fflonk_circuit *circuit,
                               quern_fflonk_file *file) {
    struct qn_input *input = &file->input;
    uint8_t c0[sizeof(quern_g1)];
    *circuit = (quern_fflonk_circuit){.dialect = QUERN_FFLONK_ZKSYNC,
                                      .publics = publics,
                                      .selectors_are_coefficients = true,
                                      .c0 = &file->c0};
    QN_TRY(qn_file_open(file, source));
    QN_TRY(check_kind(input, kind));
    QN_TRY(read_selectors(input, circuit));
    QN_TRY(read_wires(input, circuit));
    QN_TRY(qn_input_read(input, c0, sizeof c0));
    QN_REQUIRE(!input->overrun, "the file is cut short: it ends in the commitment C0");
    QN_REQUIRE(qn_bellman_read_g1(&file->c0, c0), "the commitment C0 is not on the curve");
    QN_TRY(qn_bellman_read_g2s(input, true, &circuit->tau_g2));
    QN_TRY(qn_vkey_check(
        &(quern_fflonk_vkey){circuit->dialect, circuit->log_size, publics, *circuit->c0, circuit->tau_g2}));
    QN_TRY(qn_refuse_guessable_g2(circuit->tau_g2));
    return count_variables(circuit);
}

static quern_status open_setup(struct qn_source source, uint32_t publics, quern_fflonk_circuit *circuit,
                               quern_fflonk_file **file) {
    QN_TRY(qn_file_new(source, circuit, file));
    return qn_file_opened(read_setup(source, publics, circuit, *file), source, file);
}

quern_status quern_fflonk_device_setup_open(const char *path, uint32_t publics, quern_fflonk_circuit *circuit,
                                            quern_fflonk_file **file) {
    QN_OBSERVE(NULL);
    return open_setup((struct qn_source){.input.path = path}, publics, circuit, file);
}

quern_status quern_fflonk_device_setup_read(const quern_reader *reader, uint32_t publics,
                                            quern_fflonk_circuit *circuit, quern_fflonk_file **file) {
    QN_OBSERVE(NULL);
    return open_setup((struct qn_source){.reader = reader}, publics, circuit, file);
}

static void put_count(struct qn_output *output, uint64_t count, size_t bytes) {
    count = htobe64(count);
    qn_output_write(output, (const char *)&count + sizeof count - bytes, bytes);
}

/* Writes the file. `selector` is room for one polynomial. */
static quern_status write_setup(struct qn_output *output, quern_fflonk_key *key, const void *const wires[3],
                                uint32_t rows, quern_fr *selector) {
    const quern_fflonk_vkey *vkey = quern_fflonk_key_vkey(key);
    const uint64_t n = qn_bit(vkey->log_size);
    put_count(output, SELECTORS, sizeof(uint64_t));
    for (unsigned k = 0; k < SELECTORS; k++) {
        QN_TRY(quern_fflonk_key_polynomial(key, k, selector));
        put_count(output, n, sizeof(uint32_t));
        QN_TRY(qn_output_write(output, selector, n * sizeof *selector));
    }
    put_count(output, WIRES, sizeof(uint64_t));
    for (unsigned k = 0; k < WIRES; k++) {
        put_count(output, rows, sizeof(uint64_t));
        qn_output_write(output, wires[k], rows * sizeof(uint32_t));
    }
    qn_bellman_put_g1(output, vkey->c0);
    qn_bellman_put_g2s(output, vkey->tau_g2);
    return qn_output_commit(output, 1);
}

quern_status quern_fflonk_device_setup_save(const char *path, quern_fflonk_key *key,
                                            const void *const wires[3], uint32_t rows) {
    QN_OBSERVE(NULL);
    QN_REQUIRE(path && key && wires && (!rows || (wires[0] && wires[1] && wires[2])),
               "quern_fflonk_device_setup_save got a NULL argument");
    const quern_fflonk_vkey *vkey = quern_fflonk_key_vkey(key);
    QN_REQUIRE(vkey->dialect == QUERN_FFLONK_ZKSYNC, "only a key of the ZKsync dialect makes %s", kind);
    QN_REQUIRE(rows < qn_bit(vkey->log_size), "%u rows do not fit the key's domain", rows);
    void *selector;
    QN_TRY(qn_host_allocate(NULL, sizeof(quern_fr) << vkey->log_size, &selector));
    struct qn_output output;
    quern_status status = qn_file_create(&output, path, kind, check_kind);
    if (status == QUERN_OK)
        status = write_setup(&output, key, wires, rows, selector);
    qn_output_discard(&output);
    free(selector);
    return status;
}
