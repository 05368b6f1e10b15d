/* fflonk. Python holds a verification key and a proof as the bytes of their structs, and field elements as
 * integers of 32 bytes, the lowest first. */
#include "bindings/python/native/native.h"

#include "quern/fflonk.h"

#define AS_BYTES(value) (const char *)&(value), (Py_ssize_t)sizeof(value)

/* Copies a struct, or an array of them, out of bytes. */
static int unpack(PyObject *bytes, void *to, size_t size) {
    if (PyBytes_Size(bytes) != (Py_ssize_t)size) {
        PyErr_SetString(PyExc_ValueError, "the key, the proof and its public values do not belong together");
        return false;
    }
    memcpy(to, PyBytes_AsString(bytes), size);
    return true;
}

static int to_vkey(PyObject *bytes, quern_fflonk_vkey *vkey) {
    return unpack(bytes, vkey, sizeof *vkey);
}

static int to_proof(PyObject *bytes, quern_fflonk_proof *proof) {
    return unpack(bytes, proof, sizeof *proof);
}

static PyObject *from_vkey(const quern_fflonk_vkey *vkey) {
    return Py_BuildValue("y#iII", AS_BYTES(*vkey), vkey->dialect, vkey->log_size, vkey->publics);
}

static quern_fr *allocate_publics(size_t count) {
    quern_fr *publics = calloc(count + 1, sizeof *publics);
    if (!publics)
        PyErr_NoMemory();
    return publics;
}

/* As quern_fr; or NULL, with an exception. Free them. */
static quern_fr *read_publics(PyObject *bytes, size_t count) {
    quern_fr *publics = allocate_publics(count);
    bool ok = publics && unpack(bytes, publics, count * sizeof *publics);
    for (size_t i = 0; i < count && ok; i++) {
        const quern_fr integer = publics[i];
        ok = quern_fr_from_integer(&publics[i], integer.limbs) == QUERN_OK;
        if (!ok)
            PyErr_Format(PyExc_ValueError, "public value %zu is not in the field", i);
    }
    if (ok)
        return publics;
    free(publics);
    return NULL;
}

/* Frees the publics. */
static PyObject *from_proof(bool ok, const quern_fflonk_proof *proof, quern_fr *publics, size_t count) {
    for (size_t i = 0; i < count && ok; i++)
        quern_fr_to_integer(publics[i].limbs, publics[i]);
    PyObject *result =
        ok ? Py_BuildValue("y#y#", AS_BYTES(*proof), publics, (Py_ssize_t)(count * sizeof *publics)) : NULL;
    free(publics);
    return result;
}

FUNCTION(allow_insecure_setup) {
    int allow = false;
    return PyArg_ParseTuple(args, "p", &allow) ? PyBool_FromLong(quern_allow_insecure_setup(allow)) : NULL;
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

static quern_status load_key(quern_context *context, const char *zkey, struct prover *prover) {
    quern_fflonk_file *file = NULL;
    quern_status status = quern_fflonk_zkey_open(zkey, &prover->circuit, &file);
    if (status == QUERN_OK)
        status = quern_fflonk_key_create(context, &prover->circuit, &prover->key);
    quern_fflonk_file_close(file);
    return status;
}

FUNCTION(fflonk_key_create) {
    PyObject *device = NULL;
    const char *zkey = NULL;
    struct handle *handle = NULL;
    PyObject *capsule =
        PyArg_ParseTuple(args, "Oy", &device, &zkey) ? qn_new_handle(device, destroy, &handle) : NULL;
    if (!capsule)
        return NULL;
    struct prover *prover = handle->object = calloc(1, sizeof *prover);
    if (!prover)
        return qn_keep_if(PyErr_NoMemory(), capsule);
    CALL(ok, handle->device, load_key(handle->device->context, zkey, prover));
    capsule = qn_keep_if(ok, capsule);
    return capsule ? Py_BuildValue("NN", capsule, from_vkey(quern_fflonk_key_vkey(prover->key))) : NULL;
}

static quern_status prove_file(const struct prover *prover, const char *wtns, quern_fr *publics,
                               quern_fflonk_proof *proof) {
    quern_fflonk_file *file = NULL;
    quern_fflonk_witness witness;
    quern_status status = quern_fflonk_wtns_open(wtns, &prover->circuit, &witness, publics, &file);
    if (status == QUERN_OK)
        status = quern_fflonk_prove(prover->key, &witness, NULL, proof);
    quern_fflonk_file_close(file);
    return status;
}

FUNCTION(fflonk_prove_file) {
    struct handle *handle = NULL;
    const char *wtns = NULL;
    if (!PyArg_ParseTuple(args, "O&y", qn_to_handle, &handle, &wtns))
        return NULL;
    const struct prover *prover = handle->object;
    quern_fflonk_proof proof = {0};
    quern_fr *publics = allocate_publics(prover->circuit.publics);
    if (!publics)
        return NULL;
    CALL(ok, handle->device, prove_file(prover, wtns, publics, &proof));
    return from_proof(ok, &proof, publics, prover->circuit.publics);
}

FUNCTION(fflonk_prove) {
    struct handle *handle = NULL;
    quern_fflonk_witness witness = {.are_integers = true};
    Py_ssize_t public_bytes = 0, private_bytes = 0;
    if (!PyArg_ParseTuple(args, "O&y#y#", qn_to_handle, &handle, &witness.publics, &public_bytes,
                          &witness.privates, &private_bytes))
        return NULL;
    witness.public_count = (size_t)public_bytes / sizeof(quern_fr);
    witness.private_count = (size_t)private_bytes / sizeof(quern_fr);
    const struct prover *prover = handle->object;
    quern_fflonk_proof proof = {0};
    CALL(ok, handle->device, quern_fflonk_prove(prover->key, &witness, NULL, &proof));
    return ok ? PyBytes_FromStringAndSize(AS_BYTES(proof)) : NULL;
}

FUNCTION(fflonk_verify) {
    quern_fflonk_vkey vkey;
    quern_fflonk_proof proof;
    PyObject *bytes = NULL;
    if (!PyArg_ParseTuple(args, "O&O&S", to_vkey, &vkey, to_proof, &proof, &bytes))
        return NULL;
    quern_fr *publics = read_publics(bytes, vkey.publics);
    if (!publics)
        return NULL;
    CALL(ok, NULL, quern_fflonk_verify(&vkey, publics, vkey.publics, &proof, NULL));
    free(publics);
    return qn_none_if(ok);
}

FUNCTION(fflonk_vkey_load) {
    const char *path = NULL;
    quern_fflonk_dialect dialect = QUERN_FFLONK_SNARKJS;
    quern_fflonk_vkey vkey = {0};
    if (!PyArg_ParseTuple(args, "yi", &path, &dialect))
        return NULL;
    CALL(ok, NULL, quern_fflonk_vkey_load(path, dialect, &vkey));
    return ok ? from_vkey(&vkey) : NULL;
}

FUNCTION(fflonk_vkey_save) {
    const char *path = NULL;
    quern_fflonk_vkey vkey;
    if (!PyArg_ParseTuple(args, "O&y", to_vkey, &vkey, &path))
        return NULL;
    CALL(ok, NULL, quern_fflonk_vkey_save(path, &vkey));
    return qn_none_if(ok);
}

/* An empty path is none. */
static const char *optional(const char *path) {
    return *path ? path : NULL;
}

FUNCTION(fflonk_proof_load) {
    const char *proof_path = NULL, *public_path = NULL;
    quern_fflonk_vkey vkey;
    quern_fflonk_proof proof = {0};
    if (!PyArg_ParseTuple(args, "O&yy", to_vkey, &vkey, &proof_path, &public_path))
        return NULL;
    quern_fr *publics = allocate_publics(vkey.publics);
    if (!publics)
        return NULL;
    CALL(ok, NULL, quern_fflonk_proof_load(proof_path, optional(public_path), &vkey, publics, &proof));
    return from_proof(ok, &proof, publics, vkey.publics);
}

FUNCTION(fflonk_proof_save) {
    const char *proof_path = NULL, *public_path = NULL;
    quern_fflonk_vkey vkey;
    quern_fflonk_proof proof;
    PyObject *bytes = NULL;
    if (!PyArg_ParseTuple(args, "O&O&Syy", to_vkey, &vkey, to_proof, &proof, &bytes, &proof_path,
                          &public_path))
        return NULL;
    quern_fr *publics = read_publics(bytes, vkey.publics);
    if (!publics)
        return NULL;
    CALL(ok, NULL, quern_fflonk_proof_save(proof_path, optional(public_path), &vkey, publics, &proof));
    free(publics);
    return qn_none_if(ok);
}

PyMethodDef qn_fflonk_functions[] = {
    LISTED(fflonk_estimate),   LISTED(fflonk_setup),         LISTED(fflonk_key_create),
    LISTED(fflonk_prove_file), LISTED(fflonk_prove),         LISTED(fflonk_verify),
    LISTED(fflonk_vkey_load),  LISTED(fflonk_vkey_save),     LISTED(fflonk_proof_load),
    LISTED(fflonk_proof_save), LISTED(allow_insecure_setup), {0}};
