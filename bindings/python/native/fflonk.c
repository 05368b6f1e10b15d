/* fflonk. Python holds a verification key as the bytes of its struct. */
#include "bindings/python/native/snarkjs.h"

#include "quern/fflonk.h"
#include "support/bits.h"

static int to_vkey(PyObject *bytes, quern_fflonk_vkey *vkey) {
    return qn_unpack(bytes, vkey, sizeof *vkey);
}

static PyObject *from_vkey(const quern_fflonk_vkey *vkey) {
    return Py_BuildValue("y#iII", AS_BYTES(*vkey), vkey->dialect, vkey->log_size, vkey->publics);
}

/* Free its publics. */
struct statement {
    quern_fflonk_vkey vkey;
    quern_fflonk_proof proof;
    quern_fr *publics;
};

/* One that is not in the field raises RejectedError. */
static bool read_publics(PyObject *bytes, quern_fr *publics, size_t count) {
    if (!qn_unpack(bytes, publics, count * sizeof *publics))
        return false;
    quern_status status = QUERN_OK;
    for (size_t i = 0; i < count && status == QUERN_OK; i++) {
        const quern_fr integer = publics[i];
        status = quern_fr_from_integer(&publics[i], integer.limbs);
    }
    CALL(ok, NULL, status == QUERN_OK ? QUERN_OK : QUERN_REJECTED);
    return ok;
}

/* As in groth16.c. */
static int to_statement(PyObject *tuple, struct statement *it) {
    PyObject *proof = NULL, *publics = NULL;
    if (!PyArg_ParseTuple(tuple, "O&SS", to_vkey, &it->vkey, &proof, &publics) ||
        !qn_unpack(proof, &it->proof, sizeof it->proof) ||
        !(it->publics = qn_allocate_elements(it->vkey.publics)))
        return false;
    if (read_publics(publics, it->publics, it->vkey.publics))
        return true;
    free(it->publics);
    return false;
}

FUNCTION(fflonk_estimate) {
    const char *path = NULL;
    int is_setup = false;
    if (!PyArg_ParseTuple(args, "yp", &path, &is_setup))
        return NULL;
    const quern_estimate job =
        (is_setup ? quern_fflonk_setup_estimate : quern_fflonk_prove_estimate)(path, 0);
    return Py_BuildValue("dd", job.cpu_seconds, job.gpu_seconds);
}

FUNCTION(fflonk_setup) {
    struct device *device = NULL;
    const char *r1cs = NULL, *ptau = NULL, *zkey = NULL;
    quern_fflonk_vkey vkey = {0};
    if (!PyArg_ParseTuple(args, "O&yyy", qn_to_device, &device, &r1cs, &ptau, &zkey))
        return NULL;
    CALL(ok, device, quern_fflonk_setup(device->context, r1cs, ptau, zkey, &vkey));
    return ok ? from_vkey(&vkey) : NULL;
}

struct prover {
    quern_fflonk_key *key;
    quern_fflonk_circuit circuit; /* for its counts: the zkey is closed */
};

static void destroy(void *prover) {
    if (prover)
        quern_fflonk_key_destroy(((struct prover *)prover)->key);
    free(prover);
}

static quern_status load_key(quern_context *context, quern_input zkey, struct prover *prover) {
    quern_fflonk_file *file = NULL;
    quern_status status = quern_fflonk_zkey_open_from(zkey, &prover->circuit, &file);
    if (status == QUERN_OK)
        status = quern_fflonk_key_create(context, &prover->circuit, &prover->key);
    quern_fflonk_file_close(file);
    return status;
}

FUNCTION(fflonk_key_create) {
    PyObject *device = NULL;
    quern_input zkey;
    struct handle *handle = NULL;
    PyObject *capsule = PyArg_ParseTuple(args, "OO&", &device, qn_to_input, &zkey)
                            ? qn_new_handle(device, destroy, &handle)
                            : NULL;
    if (!capsule)
        return NULL;
    struct prover *prover = handle->object = calloc(1, sizeof *prover);
    if (!prover)
        return qn_keep_if(PyErr_NoMemory(), capsule);
    CALL(ok, handle->device, load_key(handle->device->context, zkey, prover));
    capsule = qn_keep_if(ok, capsule);
    return capsule ? Py_BuildValue("NN", capsule, from_vkey(quern_fflonk_key_vkey(prover->key))) : NULL;
}

/* The input is a wtns file, or only the values, of which there is at least one. The statement gets its
 * publics as integers. */
static quern_status prove(const struct prover *prover, quern_input input, bool is_file,
                          struct statement *it) {
    quern_fflonk_file *file = NULL;
    quern_fflonk_witness witness = {.are_integers = true};
    quern_status status = QUERN_OK;
    if (is_file) {
        status = quern_fflonk_wtns_open_from(input, &prover->circuit, &witness, NULL, &file);
    } else {
        const uint64_t count = input.bytes / QN_ELEMENT_BYTES - 1;
        witness.public_count = qn_min(count, it->vkey.publics);
        witness.private_count = count - witness.public_count;
        witness.publics = (const char *)input.data + QN_ELEMENT_BYTES;
        witness.privates = (const char *)witness.publics + witness.public_count * QN_ELEMENT_BYTES;
    }
    if (status == QUERN_OK)
        status = quern_fflonk_prove(prover->key, &witness, NULL, &it->proof);
    if (status == QUERN_OK)
        memcpy(it->publics, witness.publics, witness.public_count * QN_ELEMENT_BYTES);
    quern_fflonk_file_close(file);
    return status;
}

FUNCTION(fflonk_prove) {
    struct handle *handle = NULL;
    quern_input witness;
    int is_file = false;
    if (!PyArg_ParseTuple(args, "O&O&p", qn_to_handle, &handle, qn_to_input, &witness, &is_file))
        return NULL;
    const struct prover *prover = handle->object;
    struct statement it = {*quern_fflonk_key_vkey(prover->key),
                           .publics = qn_allocate_elements(prover->circuit.publics)};
    if (!it.publics)
        return NULL;
    CALL(ok, handle->device, prove(prover, witness, is_file, &it));
    return qn_from_proof(ok, AS_BYTES(it.proof), it.publics, it.vkey.publics);
}

FUNCTION(fflonk_verify) {
    struct statement it;
    if (!PyArg_ParseTuple(args, "O&", to_statement, &it))
        return NULL;
    CALL(ok, NULL, quern_fflonk_verify(&it.vkey, it.publics, it.vkey.publics, &it.proof, NULL));
    free(it.publics);
    return qn_none_if(ok);
}

FUNCTION(fflonk_calldata) {
    struct statement it;
    if (!PyArg_ParseTuple(args, "O&", to_statement, &it))
        return NULL;
    const size_t count = QUERN_FFLONK_WORDS + (size_t)it.vkey.publics;
    void *words = qn_allocate_elements(count);
    CALL(ok, NULL,
         words ? quern_fflonk_calldata(&it.vkey, it.publics, it.vkey.publics, &it.proof, words) : QUERN_OK);
    free(it.publics);
    return qn_from_elements(ok, words, count);
}

FUNCTION(fflonk_vkey_load) {
    quern_input input;
    int dialect = -1; /* for a zkey */
    quern_fflonk_vkey vkey = {0};
    if (!PyArg_ParseTuple(args, "O&|i", qn_to_input, &input, &dialect))
        return NULL;
    CALL(ok, NULL,
         dialect < 0 ? quern_fflonk_zkey_vkey_from(input, &vkey)
                     : quern_fflonk_vkey_load_from(input, (quern_fflonk_dialect)dialect, &vkey));
    return ok ? from_vkey(&vkey) : NULL;
}

FUNCTION(fflonk_vkey_write) {
    quern_fflonk_vkey vkey;
    quern_input to;
    char *text = NULL;
    if (!PyArg_ParseTuple(args, "O&O&", qn_to_input, &to, to_vkey, &vkey))
        return NULL;
    CALL(ok, NULL, to.path ? quern_fflonk_vkey_save(to.path, &vkey) : quern_fflonk_vkey_json(&vkey, &text));
    return qn_from_texts(ok, text, NULL);
}

FUNCTION(fflonk_proof_load) {
    quern_input proof, publics;
    struct statement it = {0};
    if (!PyArg_ParseTuple(args, "O&O&O&", qn_to_input, &proof, qn_to_input, &publics, to_vkey, &it.vkey) ||
        !(it.publics = qn_allocate_elements(it.vkey.publics)))
        return NULL;
    CALL(ok, NULL, quern_fflonk_proof_load_from(proof, publics, &it.vkey, it.publics, &it.proof));
    for (size_t i = 0; i < it.vkey.publics && ok; i++)
        quern_fr_to_integer(it.publics[i].limbs, it.publics[i]);
    return qn_from_proof(ok, AS_BYTES(it.proof), it.publics, it.vkey.publics);
}

FUNCTION(fflonk_proof_write) {
    quern_input to, public_to;
    struct statement it;
    char *text = NULL, *public_text = NULL;
    if (!PyArg_ParseTuple(args, "O&O&O&", qn_to_input, &to, qn_to_input, &public_to, to_statement, &it))
        return NULL;
    CALL(ok, NULL,
         to.path ? quern_fflonk_proof_save(to.path, public_to.path, &it.vkey, it.publics, &it.proof)
                 : quern_fflonk_proof_json(&it.vkey, it.publics, &it.proof, &text, &public_text));
    free(it.publics);
    return qn_from_texts(ok, text, public_text);
}

PyMethodDef qn_fflonk_functions[] = {LISTED(fflonk_estimate),
                                     LISTED(fflonk_setup),
                                     LISTED(fflonk_key_create),
                                     LISTED(fflonk_prove),
                                     LISTED(fflonk_verify),
                                     LISTED(fflonk_calldata),
                                     LISTED(fflonk_vkey_load),
                                     LISTED(fflonk_vkey_write),
                                     LISTED(fflonk_proof_load),
                                     LISTED(fflonk_proof_write),
                                     {0}};
