/* Reads snarkjs's proving key and witness. Both are used where they lie in the mapped file. */
#include "workloads/fflonk/files/zkey.h"

#include "support/bits.h"
#include "workloads/fflonk/protocol.h"
#include "workloads/fflonk/verifier.h"

_Static_assert(sizeof(quern_fflonk_addition) == 72, "a zkey's additions are used as they are");

void qn_zkey_constants(unsigned log_size, quern_fr constants[QN_ZKEY_CONSTANTS]) {
    const struct qn_dialect *dialect;
    qn_dialect_of(QUERN_FFLONK_SNARKJS, log_size, &dialect);
    constants[0] = quern_fr_of(dialect->cosets[1]);
    constants[1] = quern_fr_of(dialect->cosets[2]);
    constants[2] = quern_fr_pow(qn_cube_root_of_unity(), 2);
    constants[3] = quern_fr_root_of_unity(dialect->generator, 2);
    constants[4] = quern_fr_root_of_unity(dialect->generator, 3);
    constants[5] = qn_cube_root_of_omega(quern_fr_root_of_unity(dialect->generator, log_size), log_size);
}

static quern_fflonk_vkey vkey_of(const quern_fflonk_circuit *circuit) {
    return (quern_fflonk_vkey){circuit->dialect, circuit->log_size, circuit->publics, *circuit->c0,
                               circuit->tau_g2};
}

static quern_status check_protocol(struct qn_cursor section) {
    const uint32_t protocol = qn_take_u32(&section);
    QN_REQUIRE(protocol == QN_ZKEY_FFLONK,
               "this is a key for %s, not fflonk; make one with 'quern fflonk setup'",
               protocol == 1   ? "Groth16"
               : protocol == 2 ? "PLONK"
                               : "an unknown protocol");
    return QUERN_OK;
}

static quern_status read_header(quern_fflonk_file *file, quern_fflonk_circuit *circuit) {
    struct qn_cursor header = file->sections[QN_ZKEY_HEADER];
    struct qn_zkey_counts counts;
    quern_fr constants[QN_ZKEY_CONSTANTS], expected[QN_ZKEY_CONSTANTS];
    *circuit = (quern_fflonk_circuit){
        .dialect = QUERN_FFLONK_SNARKJS, .selectors_are_coefficients = true, .c0 = &file->c0};
    QN_TRY(qn_take_field(&header, qn_fq_modulus));
    QN_TRY(qn_take_field(&header, qn_fr_modulus));
    qn_take(&header, &counts, sizeof counts);
    qn_take(&header, constants, sizeof constants);
    qn_take(&header, &circuit->tau_g2, sizeof circuit->tau_g2);
    qn_take(&header, &file->c0, sizeof file->c0);
    QN_REQUIRE(!header.overrun, "the header is cut short");
    QN_REQUIRE(qn_popcount(counts.size) == 1, "the domain's size, %u, is not a power of two", counts.size);
    QN_REQUIRE((uint64_t)counts.publics + counts.additions < counts.variables,
               "the key's %u variables are too few for its %u public signals and %u additions",
               counts.variables, counts.publics, counts.additions);
    QN_REQUIRE(counts.publics <= counts.rows && (uint64_t)counts.rows + 2 <= counts.size,
               "the key's %u rows do not suit its %u public signals and its domain of %u", counts.rows,
               counts.publics, counts.size);
    circuit->log_size = qn_log2(counts.size);
    circuit->rows = counts.rows;
    circuit->publics = counts.publics;
    circuit->additions = counts.additions;
    circuit->privates = counts.variables - counts.additions - counts.publics - 1;
    const quern_fflonk_vkey vkey = vkey_of(circuit);
    QN_TRY(qn_vkey_check(&vkey));
    qn_zkey_constants(circuit->log_size, expected);
    QN_REQUIRE(memcmp(constants, expected, sizeof expected) == 0,
               "the key's cosets or roots of unity are not snarkjs's");
    return QUERN_OK;
}

static quern_status read_zkey(const char *path, quern_fflonk_circuit *circuit, quern_fflonk_file **file) {
    QN_TRY(qn_iden3_map(path, QN_ZKEY, file));
    QN_TRY(check_protocol((*file)->sections[QN_ZKEY_PROTOCOL]));
    QN_TRY(read_header(*file, circuit));
    QN_TRY(qn_section_array(*file, QN_ZKEY_ADDITIONS, circuit->additions, sizeof(quern_fflonk_addition),
                            &circuit->addition_list));
    for (unsigned k = 0; k < 3; k++)
        QN_TRY(
            qn_section_array(*file, QN_ZKEY_WIRES + k, circuit->rows, sizeof(uint32_t), &circuit->wires[k]));
    for (unsigned place = 0; place <= QUERN_FFLONK_S3; place++) {
        const unsigned which = qn_evaluation_at(QUERN_FFLONK_SNARKJS, place);
        QN_TRY(qn_section_array(*file, QN_ZKEY_POLYNOMIALS + place, qn_bit(circuit->log_size),
                                QN_ZKEY_POLYNOMIAL_BYTES,
                                which < QUERN_FFLONK_S1 ? &circuit->selectors[which]
                                                        : &circuit->sigmas[which - QUERN_FFLONK_S1]));
    }
    circuit->power_count = qn_powers_needed(circuit);
    return qn_section_array(*file, QN_ZKEY_POWERS, circuit->power_count, sizeof(quern_g1), &circuit->powers);
}

quern_status quern_fflonk_zkey_open(const char *path, quern_fflonk_circuit *circuit,
                                    quern_fflonk_file **file) {
    return qn_file_opened(read_zkey(path, circuit, file), path, file);
}

quern_status quern_fflonk_zkey_vkey(const char *path, quern_fflonk_vkey *vkey) {
    quern_fflonk_circuit circuit;
    quern_fflonk_file *file;
    QN_TRY(quern_fflonk_zkey_open(path, &circuit, &file));
    *vkey = vkey_of(&circuit);
    quern_fflonk_file_close(file);
    return QUERN_OK;
}

/* Value 0 is the circuit's constant one, which no row reads. */
static quern_status read_values(const uint8_t *values, uint32_t count, quern_fr *publics,
                                uint32_t public_count) {
    uint64_t integer[4];
    uint32_t i = 1;
    for (; i < count; i++) {
        memcpy(integer, values + i * sizeof integer, sizeof integer);
        if (!qn_is_below(integer, qn_fr_modulus))
            break;
        if (publics && i <= public_count)
            publics[i - 1] = qn_fr_reduce(integer);
    }
    explicit_bzero(integer, sizeof integer);
    QN_REQUIRE(i == count, "value %u of the witness is not below the field's prime", i);
    return QUERN_OK;
}

static quern_status read_wtns(const char *path, const quern_fflonk_circuit *circuit,
                              quern_fflonk_witness *witness, quern_fr *publics, quern_fflonk_file **file) {
    QN_TRY(qn_iden3_map(path, QN_WTNS, file));
    struct qn_cursor header = (*file)->sections[1];
    QN_TRY(qn_take_field(&header, qn_fr_modulus));
    const uint32_t count = qn_take_u32(&header);
    const uint64_t needed = (uint64_t)1 + circuit->publics + circuit->privates;
    const void *values;
    QN_REQUIRE(!header.overrun, "the header is cut short");
    QN_TRY(qn_section_array(*file, 2, count, sizeof(quern_fr), &values));
    QN_REQUIRE(count == needed,
               "the witness has %u values, but the key needs %" PRIu64 ": it is of another circuit", count,
               needed);
    const uint8_t *first = (const uint8_t *)values + sizeof(quern_fr);
    *witness = (quern_fflonk_witness){.publics = first,
                                      .privates = first + circuit->publics * sizeof(quern_fr),
                                      .public_count = circuit->publics,
                                      .private_count = circuit->privates,
                                      .are_integers = true};
    return read_values(values, count, publics, circuit->publics);
}

quern_status quern_fflonk_wtns_open(const char *path, const quern_fflonk_circuit *circuit,
                                    quern_fflonk_witness *witness, quern_fr *publics,
                                    quern_fflonk_file **file) {
    return qn_file_opened(read_wtns(path, circuit, witness, publics, file), path, file);
}
