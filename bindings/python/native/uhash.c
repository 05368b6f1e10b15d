/* UniversalHash. */
#include "bindings/python/native/native.h"

#include "quern/uhash.h"

static void destroy(void *hasher) {
    quern_uhasher_destroy(hasher);
}

/* A converter for PyArg_ParseTuple, from a revision's name to a quern_uhash_function. */
static int to_function(PyObject *object, void *target) {
    quern_uhash_function *function = target;
    const char *name = NULL;
    if (!PyArg_Parse(object, "s", &name))
        return 0;
    CALL(ok, NULL, quern_uhash_revision_named(name, &function->revision));
    return ok;
}

FUNCTION(uhasher_create) {
    quern_uhash_function function = {0};
    PyObject *device = NULL;
    struct handle *hasher = NULL;
    PyObject *capsule = PyArg_ParseTuple(args, "OO&", &device, to_function, &function)
                            ? qn_new_handle(device, destroy, &hasher)
                            : NULL;
    if (!capsule)
        return NULL;
    quern_uhasher *made = NULL;
    CALL(ok, hasher->device, quern_uhasher_create_with(hasher->device->context, function, &made));
    hasher->object = made;
    return qn_keep_if(ok, capsule);
}

FUNCTION(uhash_header) {
    const char *seed = NULL, *address = NULL;
    Py_ssize_t seed_bytes = 0;
    uint64_t timestamp = 0;
    if (!PyArg_ParseTuple(args, "y#sO&", &seed, &seed_bytes, &address, qn_to_u64, &timestamp))
        return NULL;
    if (seed_bytes != QUERN_UHASH_SEED_BYTES)
        return PyErr_Format(PyExc_ValueError, "a seed has %d bytes, not %zd", QUERN_UHASH_SEED_BYTES,
                            seed_bytes);
    size_t bytes = QUERN_UHASH_SEED_BYTES + strlen(address) + sizeof timestamp;
    PyObject *header = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)bytes);
    if (!header)
        return NULL;
    char *out = PyBytes_AsString(header);
    CALL(ok, NULL, quern_uhash_header((const uint8_t *)seed, address, timestamp, out, bytes, &bytes));
    return qn_keep_if(ok, header);
}

FUNCTION(uhash) {
    Py_buffer header;
    uint64_t nonce = 0;
    quern_uhash_function function = {0};
    quern_uhash_digest hash;
    if (!PyArg_ParseTuple(args, "y*O&O&", &header, qn_to_u64, &nonce, to_function, &function))
        return NULL;
    CALL(ok, NULL, quern_uhash_with(NULL, function, header.buf, (size_t)header.len, nonce, &hash));
    PyBuffer_Release(&header);
    return ok ? PyBytes_FromStringAndSize((const char *)hash.bytes, sizeof hash.bytes) : NULL;
}

FUNCTION(uhash_batch) {
    struct handle *hasher = NULL;
    Py_buffer header, nonces, out;
    if (!PyArg_ParseTuple(args, "O&y*y*w*", qn_to_handle, &hasher, &header, &nonces, &out))
        return NULL;
    CALL(ok, hasher->device,
         quern_uhash_batch(hasher->object, header.buf, (size_t)header.len, nonces.buf,
                           (size_t)nonces.len / sizeof(uint64_t), out.buf));
    PyBuffer_Release(&header);
    PyBuffer_Release(&nonces);
    PyBuffer_Release(&out);
    return qn_none_if(ok);
}

/* Fills an array of quern_uhash_proof, and gives their number and the last nonce that is settled. */
FUNCTION(uhash_mine) {
    struct handle *hasher = NULL;
    Py_buffer header, out;
    uint64_t first = 0, last = 0;
    unsigned difficulty = 0;
    quern_uhash_result result = {0};
    if (!PyArg_ParseTuple(args, "O&y*O&O&O&w*", qn_to_handle, &hasher, &header, qn_to_u64, &first, qn_to_u64,
                          &last, qn_to_unsigned, &difficulty, &out))
        return NULL;
    quern_uhash_proofs proofs = {out.buf, (size_t)out.len / sizeof *proofs.list, 0};
    CALL(ok, hasher->device,
         quern_uhash_mine(hasher->object, header.buf, (size_t)header.len, first, last, difficulty, &proofs,
                          &result));
    PyBuffer_Release(&header);
    PyBuffer_Release(&out);
    return ok ? Py_BuildValue("nK", (Py_ssize_t)proofs.count, result.nonce) : NULL;
}

PyMethodDef qn_uhash_functions[] = {LISTED(uhasher_create), LISTED(uhash_header), LISTED(uhash),
                                    LISTED(uhash_batch),    LISTED(uhash_mine),   {0}};
