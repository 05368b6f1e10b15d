/* Inputs, field elements and texts, for the proof systems. */
#include "bindings/python/native/snarkjs.h"

int qn_to_input(PyObject *file, quern_input *input) {
    *input = (quern_input){0};
    if (!PyMemoryView_Check(file))
        return file == Py_None || PyBytes_AsStringAndSize(file, (char **)&input->path, NULL) == 0;
    Py_buffer view;
    if (PyObject_GetBuffer(file, &view, PyBUF_SIMPLE) != 0)
        return false;
    *input = (quern_input){.data = view.len ? view.buf : "", .bytes = (uint64_t)view.len};
    PyBuffer_Release(&view); /* the memoryview itself keeps the memory */
    return true;
}

int qn_unpack(PyObject *bytes, void *to, size_t size) {
    if (PyBytes_Size(bytes) != (Py_ssize_t)size) {
        PyErr_SetString(PyExc_ValueError, "the key, the proof and its public values do not belong together");
        return false;
    }
    memcpy(to, PyBytes_AsString(bytes), size);
    return true;
}

void *qn_allocate_elements(size_t count) {
    void *elements = calloc(count + 1, QN_ELEMENT_BYTES);
    if (!elements)
        PyErr_NoMemory();
    return elements;
}

PyObject *qn_from_elements(bool ok, void *elements, size_t count) {
    PyObject *bytes =
        ok && elements ? PyBytes_FromStringAndSize(elements, (Py_ssize_t)count * QN_ELEMENT_BYTES) : NULL;
    free(elements);
    return bytes;
}

PyObject *qn_from_proof(bool ok, const char *proof, Py_ssize_t bytes, void *publics, size_t count) {
    PyObject *elements = qn_from_elements(ok, publics, count);
    return elements ? Py_BuildValue("y#N", proof, bytes, elements) : NULL;
}

PyObject *qn_from_texts(bool ok, char *text, char *public_text) {
    PyObject *texts = ok ? Py_BuildValue("ss", text ? text : "", public_text ? public_text : "") : NULL;
    quern_text_free(text);
    quern_text_free(public_text);
    return texts;
}

FUNCTION(allow_insecure_setup) {
    int allow = false;
    return PyArg_ParseTuple(args, "p", &allow) ? PyBool_FromLong(quern_allow_insecure_setup(allow)) : NULL;
}

PyMethodDef qn_snarkjs_functions[] = {LISTED(allow_insecure_setup), {0}};
