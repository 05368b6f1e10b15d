/* Reads snarkjs's proving key and witness. The key's arrays are lent (input.h), and the witness is loaded. */
#include "workloads/fflonk/files/zkey.h"

#include "algebra/bn254/scalar.h"
#include "formats/powers.h"
#include "formats/wtns.h"
#include "runtime/observe.h"
#include "support/bits.h"
#include "workloads/fflonk/protocol.h"
#include "workloads/fflonk/verifier.h"

_Static_assert(sizeof(quern_fflonk_addition) == 72, "a zkey's additions are used as they are");

void qn_zkey_constants(unsigned log_size, quern_fr constants[QN_ZKEY_CONSTANTS]) {
    const struct qn_dialect *dialect = &qn_dialects[QUERN_FFLONK_SNARKJS];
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

/* Refuses the zkey of another proof system. */
static quern_status check_protocol(const struct qn_iden3 *zkey) {
    return qn_zkey_expect(zkey, QN_ZKEY_FFLONK,
                          "make one with 'quern fflonk setup', or give a Groth16 key to 'quern groth16'");
}

quern_status qn_zkey_test(struct qn_input *old, const char *name) {
    (void)name;
    struct qn_iden3 zkey;
    const quern_status status = qn_iden3_scan(&zkey, old, QN_ZKEY);
    old->overrun = false;
    return zkey.sections[QN_ZKEY_PROTOCOL].offset ? check_protocol(&zkey) : status;
}

/* Reads and checks the circuit's counts, tau in G2 and C0. */
static quern_status read_header(const struct qn_iden3 *zkey, quern_fflonk_file *file,
                                quern_fflonk_circuit *circuit) {
    struct qn_cursor header;
    struct qn_zkey_counts counts;
    const struct qn_pairing_curve *curve = &qn_bn254;
    quern_fr constants[QN_ZKEY_CONSTANTS], expected[QN_ZKEY_CONSTANTS];
    *circuit = (quern_fflonk_circuit){
        .dialect = QUERN_FFLONK_SNARKJS, .selectors_are_coefficients = true, .c0 = &file->c0};
    QN_TRY(qn_section_load(zkey, NULL, QN_ZKEY_HEADER, QN_HEADER_BYTES, &header));
    QN_TRY(qn_take_field(&header, QN_FQ, &curve));
    QN_TRY(qn_take_field(&header, QN_FR, &curve));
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

static quern_status read_zkey(quern_input input, quern_fflonk_circuit *circuit, quern_fflonk_file *file) {
    struct qn_iden3 zkey;
    QN_TRY(qn_input_open_given(&file->input, input, QN_REGULAR_FILE));
    QN_TRY(qn_iden3_scan(&zkey, &file->input, QN_ZKEY));
    QN_TRY(check_protocol(&zkey));
    QN_TRY(read_header(&zkey, file, circuit));
    QN_TRY(qn_section_lend(&zkey, QN_ZKEY_ADDITIONS, circuit->additions, sizeof(quern_fflonk_addition),
                           &circuit->addition_list));
    for (unsigned k = 0; k < 3; k++)
        QN_TRY(
            qn_section_lend(&zkey, QN_ZKEY_WIRES + k, circuit->rows, sizeof(uint32_t), &circuit->wires[k]));
    for (unsigned place = 0; place <= QUERN_FFLONK_S3; place++) {
        const unsigned which = qn_evaluation_at(QUERN_FFLONK_SNARKJS, place);
        QN_TRY(qn_section_lend(&zkey, QN_ZKEY_POLYNOMIALS + place, qn_bit(circuit->log_size),
                               QN_ZKEY_POLYNOMIAL_BYTES,
                               which < QUERN_FFLONK_S1 ? &circuit->selectors[which]
                                                       : &circuit->sigmas[which - QUERN_FFLONK_S1]));
    }
    circuit->power_count = qn_powers_needed(circuit);
    QN_TRY(qn_section_lend(&zkey, QN_ZKEY_POWERS, circuit->power_count, sizeof(quern_g1), &circuit->powers));
    QN_TRY(qn_refuse_guessable_g2(circuit->tau_g2));
    return qn_refuse_guessable_powers(circuit->powers, circuit->power_count, qn_bit(circuit->log_size));
}

quern_status quern_fflonk_zkey_open_from(quern_input input, quern_fflonk_circuit *circuit,
                                         quern_fflonk_file **file) {
    QN_OBSERVE_AS(NULL, "quern_fflonk_zkey_open");
    const struct qn_source source = {.input = input};
    QN_TRY(qn_file_new(source, circuit, file));
    return qn_file_opened(read_zkey(input, circuit, *file), source, file);
}

quern_status quern_fflonk_zkey_open(const char *path, quern_fflonk_circuit *circuit,
                                    quern_fflonk_file **file) {
    return quern_fflonk_zkey_open_from((quern_input){.path = path}, circuit, file);
}

quern_status quern_fflonk_zkey_vkey_from(quern_input input, quern_fflonk_vkey *vkey) {
    QN_REQUIRE(vkey, "quern_fflonk_zkey_vkey got a NULL argument");
    quern_fflonk_circuit circuit;
    quern_fflonk_file *file;
    QN_TRY(quern_fflonk_zkey_open_from(input, &circuit, &file));
    *vkey = vkey_of(&circuit);
    quern_fflonk_file_close(file);
    return QUERN_OK;
}

quern_status quern_fflonk_zkey_vkey(const char *path, quern_fflonk_vkey *vkey) {
    return quern_fflonk_zkey_vkey_from((quern_input){.path = path}, vkey);
}

/* Loads a witness, and points `witness` at it. Value 0 is the circuit's constant one, which no row reads. */
static quern_status read_wtns(quern_input input, const quern_fflonk_circuit *circuit,
                              quern_fflonk_witness *witness, quern_fr *publics, quern_fflonk_file *file) {
    struct qn_wtns wtns;
    const void *values = NULL;
    QN_TRY(qn_wtns_open(&wtns, &file->input, input, &qn_bn254,
                        (uint64_t)1 + circuit->publics + circuit->privates, "the key"));
    QN_TRY(qn_wtns_load(&wtns, &values));
    const char *first = (const char *)values + sizeof(quern_fr);
    *witness = (quern_fflonk_witness){.publics = first,
                                      .privates = first + circuit->publics * sizeof(quern_fr),
                                      .public_count = circuit->publics,
                                      .private_count = circuit->privates,
                                      .are_integers = true};
    for (uint32_t i = 0; publics && i < circuit->publics; i++)
        publics[i] = fr_to_api(fr_from_integer(qn_integer_at(first, i)));
    return QUERN_OK;
}

quern_status quern_fflonk_wtns_open_from(quern_input input, const quern_fflonk_circuit *circuit,
                                         quern_fflonk_witness *witness, quern_fr *publics,
                                         quern_fflonk_file **file) {
    QN_OBSERVE_AS(NULL, "quern_fflonk_wtns_open");
    const struct qn_source source = {.input = input};
    QN_TRY(qn_file_new(source, circuit && witness, file));
    return qn_file_opened(read_wtns(input, circuit, witness, publics, *file), source, file);
}

quern_status quern_fflonk_wtns_open(const char *path, const quern_fflonk_circuit *circuit,
                                    quern_fflonk_witness *witness, quern_fr *publics,
                                    quern_fflonk_file **file) {
    return quern_fflonk_wtns_open_from((quern_input){.path = path}, circuit, witness, publics, file);
}
