/* Buffers that stay on the device. */
#include "bindings/python/native/native.h"

static void destroy(void *buffer) {
    quern_buffer_destroy(buffer);
}

FUNCTION(buffer_create) {
    PyObject *device = NULL;
    uint64_t bytes = 0;
    struct handle *buffer = NULL;
    PyObject *capsule = PyArg_ParseTuple(args, "OO&", &device, qn_to_u64, &bytes)
                            ? qn_new_handle(device, destroy, &buffer)
                            : NULL;
    if (!capsule)
        return NULL;
    quern_buffer *made = NULL;
    CALL(ok, buffer->device, quern_buffer_create(buffer->device->context, bytes, &made));
    buffer->object = made;
    return qn_keep_if(ok, capsule);
}

static PyObject *transfer(PyObject *args, bool to_host) {
    struct handle *buffer = NULL;
    uint64_t offset = 0;
    Py_buffer host;
    if (!PyArg_ParseTuple(args, to_host ? "O&O&w*" : "O&O&y*", qn_to_handle, &buffer, qn_to_u64, &offset,
                          &host))
        return NULL;
    CALL(ok, buffer->device,
         to_host ? quern_buffer_read(buffer->object, offset, host.buf, (uint64_t)host.len, NULL)
                 : quern_buffer_write(buffer->object, offset, host.buf, (uint64_t)host.len, NULL));
    PyBuffer_Release(&host);
    return qn_none_if(ok);
}

FUNCTION(buffer_write) {
    return transfer(args, false);
}

FUNCTION(buffer_read) {
    return transfer(args, true);
}

FUNCTION(buffer_clear) {
    struct handle *buffer = NULL;
    uint64_t offset = 0, bytes = 0;
    if (!PyArg_ParseTuple(args, "O&O&O&", qn_to_handle, &buffer, qn_to_u64, &offset, qn_to_u64, &bytes))
        return NULL;
    CALL(ok, buffer->device, quern_buffer_fill(buffer->object, offset, 0, bytes, NULL));
    return qn_none_if(ok);
}

/* Fills all of the first buffer. */
FUNCTION(buffer_copy) {
    struct handle *to = NULL, *from = NULL;
    uint64_t offset = 0;
    if (!PyArg_ParseTuple(args, "O&O&O&", qn_to_handle, &to, qn_to_handle, &from, qn_to_u64, &offset))
        return NULL;
    CALL(ok, to->device,
         quern_buffer_copy(to->object, 0, from->object, offset, quern_buffer_bytes(to->object), NULL));
    return qn_none_if(ok);
}

FUNCTION(buffer_pointer) {
    struct handle *buffer = NULL;
    void *pointer = NULL;
    if (!PyArg_ParseTuple(args, "O&", qn_to_handle, &buffer))
        return NULL;
    CALL(ok, buffer->device, quern_buffer_pointer(buffer->object, &pointer));
    return ok ? PyLong_FromVoidPtr(pointer) : NULL;
}

PyMethodDef qn_buffer_functions[] = {LISTED(buffer_create),
                                     LISTED(buffer_write),
                                     LISTED(buffer_read),
                                     LISTED(buffer_clear),
                                     LISTED(buffer_copy),
                                     LISTED(buffer_pointer),
                                     {0}};
