/* Groth16. A verification key is a capsule. */
#include "bindings/python/native/snarkjs.h"

#include "quern/groth16.h"

static const char vkey_name[] = "quern.groth16.vkey";

static int to_vkey(PyObject *capsule, quern_groth16_vkey **vkey) {
    return (*vkey = PyCapsule_GetPointer(capsule, vkey_name)) != NULL;
}

static void drop_vkey(PyObject *capsule) {
    quern_groth16_vkey_destroy(PyCapsule_GetPointer(capsule, vkey_name));
}

static PyObject *from_vkey(bool ok, quern_groth16_vkey *vkey) {
    PyObject *capsule = ok ? PyCapsule_New(vkey, vkey_name, drop_vkey) : NULL;
    if (!capsule) {
        quern_groth16_vkey_destroy(vkey);
        return NULL;
    }
    const quern_groth16_info *info = quern_groth16_vkey_info(vkey);
    return Py_BuildValue("NiI", capsule, info->curve, info->publics);
}

/* A proof, with as many public signals as its key takes. Free those. */
struct statement {
    const quern_groth16_vkey *vkey;
    quern_groth16_proof proof;
    quern_groth16_signal *publics;
    size_t count;
};

static bool begin_statement(struct statement *it, const quern_groth16_vkey *vkey) {
    *it = (struct statement){vkey, .count = quern_groth16_vkey_info(vkey)->publics};
    return (it->publics = qn_allocate_elements(it->count)) != NULL;
}

/* From a tuple of the key, the proof and the signals. It is a function's last argument, so nothing fails
 * after it. */
static int to_statement(PyObject *tuple, struct statement *it) {
    quern_groth16_vkey *vkey = NULL;
    PyObject *proof = NULL, *publics = NULL;
    if (!PyArg_ParseTuple(tuple, "O&SS", to_vkey, &vkey, &proof, &publics) || !begin_statement(it, vkey))
        return false;
    if (qn_unpack(proof, &it->proof, sizeof it->proof) &&
        qn_unpack(publics, it->publics, it->count * QN_ELEMENT_BYTES))
        return true;
    free(it->publics);
    return false;
}

static quern_status read_zkey(quern_input input, quern_estimate *estimate, quern_groth16_vkey **vkey) {
    quern_groth16_zkey *zkey = NULL;
    quern_status status = quern_groth16_zkey_open(input, &zkey);
    if (status == QUERN_OK) {
        *estimate = quern_groth16_prove_estimate(zkey, 0);
        status = quern_groth16_vkey_copy(quern_groth16_zkey_vkey(zkey), vkey);
    }
    quern_groth16_zkey_close(zkey);
    return status;
}

FUNCTION(groth16_zkey_read) {
    quern_input zkey;
    quern_estimate job = {0};
    quern_groth16_vkey *vkey = NULL;
    if (!PyArg_ParseTuple(args, "O&", qn_to_input, &zkey))
        return NULL;
    CALL(ok, NULL, read_zkey(zkey, &job, &vkey));
    PyObject *described = from_vkey(ok, vkey);
    return described ? Py_BuildValue("N(dd)", described, job.cpu_seconds, job.gpu_seconds) : NULL;
}

static void destroy(void *key) {
    quern_groth16_key_destroy(key);
}

static quern_status load_key(struct handle *handle, quern_input input, quern_groth16_use use) {
    quern_groth16_zkey *zkey = NULL;
    quern_groth16_key *key = NULL;
    quern_status status = quern_groth16_zkey_open(input, &zkey);
    if (status == QUERN_OK)
        status = quern_groth16_key_create(handle->device->context, zkey, use, &key);
    quern_groth16_zkey_close(zkey);
    handle->object = key;
    return status;
}

FUNCTION(groth16_key_create) {
    PyObject *device = NULL, *capsule = NULL;
    quern_input zkey;
    int one_proof = false;
    struct handle *handle = NULL;
    if (!PyArg_ParseTuple(args, "OO&p", &device, qn_to_input, &zkey, &one_proof) ||
        !(capsule = qn_new_handle(device, destroy, &handle)))
        return NULL;
    CALL(ok, handle->device,
         load_key(handle, zkey, one_proof ? QUERN_GROTH16_ONE_PROOF : QUERN_GROTH16_MANY_PROOFS));
    return qn_keep_if(ok, capsule);
}

/* The input is a wtns file, or only the values. */
static quern_status prove(quern_groth16_key *key, quern_input input, bool is_file, struct statement *it) {
    quern_groth16_wtns *file = NULL;
    quern_groth16_witness witness = {input.data, input.bytes / QN_ELEMENT_BYTES, .are_integers = true};
    quern_status status = is_file ? quern_groth16_wtns_open(input, it->vkey, &witness, &file) : QUERN_OK;
    if (status == QUERN_OK)
        status = quern_groth16_prove(key, &witness, it->publics, &it->proof);
    quern_groth16_wtns_close(file);
    return status;
}

FUNCTION(groth16_prove) {
    struct handle *handle = NULL;
    quern_input witness;
    int is_file = false;
    struct statement it;
    if (!PyArg_ParseTuple(args, "O&O&p", qn_to_handle, &handle, qn_to_input, &witness, &is_file) ||
        !begin_statement(&it, quern_groth16_key_vkey(handle->object)))
        return NULL;
    CALL(ok, handle->device, prove(handle->object, witness, is_file, &it));
    return qn_from_proof(ok, AS_BYTES(it.proof), it.publics, it.count);
}

FUNCTION(groth16_verify) {
    struct statement it;
    if (!PyArg_ParseTuple(args, "O&", to_statement, &it))
        return NULL;
    CALL(ok, NULL, quern_groth16_verify(it.vkey, it.publics, it.count, &it.proof));
    free(it.publics);
    return qn_none_if(ok);
}

FUNCTION(groth16_calldata) {
    struct statement it;
    if (!PyArg_ParseTuple(args, "O&", to_statement, &it))
        return NULL;
    void *words = qn_allocate_elements(QUERN_GROTH16_WORDS + it.count);
    CALL(ok, NULL,
         words ? quern_groth16_calldata(it.vkey, it.publics, it.count, &it.proof, words) : QUERN_OK);
    free(it.publics);
    return qn_from_elements(ok, words, QUERN_GROTH16_WORDS + it.count);
}

FUNCTION(groth16_vkey_load) {
    quern_input json;
    quern_groth16_vkey *vkey = NULL;
    if (!PyArg_ParseTuple(args, "O&", qn_to_input, &json))
        return NULL;
    CALL(ok, NULL, quern_groth16_vkey_load(json, &vkey));
    return from_vkey(ok, vkey);
}

FUNCTION(groth16_vkey_write) {
    quern_groth16_vkey *vkey = NULL;
    quern_input to;
    char *text = NULL;
    if (!PyArg_ParseTuple(args, "O&O&", qn_to_input, &to, to_vkey, &vkey))
        return NULL;
    CALL(ok, NULL, to.path ? quern_groth16_vkey_save(to.path, vkey) : quern_groth16_vkey_json(vkey, &text));
    return qn_from_texts(ok, text, NULL);
}

FUNCTION(groth16_proof_load) {
    quern_groth16_vkey *vkey = NULL;
    quern_input proof, publics;
    struct statement it;
    if (!PyArg_ParseTuple(args, "O&O&O&", qn_to_input, &proof, qn_to_input, &publics, to_vkey, &vkey) ||
        !begin_statement(&it, vkey))
        return NULL;
    CALL(ok, NULL, quern_groth16_proof_load(proof, publics, vkey, it.publics, &it.proof));
    return qn_from_proof(ok, AS_BYTES(it.proof), it.publics, it.count);
}

FUNCTION(groth16_proof_write) {
    quern_input to, public_to;
    struct statement it;
    char *text = NULL, *public_text = NULL;
    if (!PyArg_ParseTuple(args, "O&O&O&", qn_to_input, &to, qn_to_input, &public_to, to_statement, &it))
        return NULL;
    CALL(ok, NULL,
         to.path ? quern_groth16_proof_save(to.path, public_to.path, it.vkey, it.publics, &it.proof)
                 : quern_groth16_proof_json(it.vkey, it.publics, &it.proof, &text, &public_text));
    free(it.publics);
    return qn_from_texts(ok, text, public_text);
}

PyMethodDef qn_groth16_functions[] = {LISTED(groth16_zkey_read),   LISTED(groth16_key_create),
                                      LISTED(groth16_prove),       LISTED(groth16_verify),
                                      LISTED(groth16_calldata),    LISTED(groth16_vkey_load),
                                      LISTED(groth16_vkey_write),  LISTED(groth16_proof_load),
                                      LISTED(groth16_proof_write), {0}};
