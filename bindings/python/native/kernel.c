/* Users' kernels. A launch brings the caller's arrays to the device, runs and brings them back, in one call
 * without the GIL. */
#include "bindings/python/native/native.h" // Python.h must come first

#include "quern/kernel.h"
#include "quern/team.h"

static void destroy(void *module) {
    quern_module_destroy(module);
}

static PyObject *compile(PyObject *device, const quern_source *sources, size_t count) {
    struct handle *module = NULL;
    PyObject *capsule = qn_new_handle(device, destroy, &module);
    if (!capsule)
        return NULL;
    quern_module *made = NULL;
    CALL(ok, module->device, quern_module_compile(module->device->context, sources, count, &made));
    module->object = made;
    return qn_keep_if(ok, capsule);
}

FUNCTION(module_compile) {
    PyObject *device = NULL, *pairs = NULL;
    if (!PyArg_ParseTuple(args, "OO!", &device, &PyTuple_Type, &pairs))
        return NULL;
    const Py_ssize_t count = PyTuple_Size(pairs);
    quern_source *sources = calloc((size_t)count + 1, sizeof *sources);
    if (!sources)
        return PyErr_NoMemory();
    bool ok = true;
    for (Py_ssize_t k = 0; k < count && ok; k++)
        ok = PyArg_ParseTuple(PyTuple_GetItem(pairs, k), "yy", &sources[k].name, &sources[k].text);
    PyObject *module = ok ? compile(device, sources, (size_t)count) : NULL;
    free(sources);
    return module;
}

static const char kernel_name[] = "quern.kernel";

/* The caller keeps the module for as long as the kernel. */
FUNCTION(module_kernel) {
    struct handle *module = NULL;
    const char *name = NULL;
    const quern_kernel *kernel = NULL;
    if (!PyArg_ParseTuple(args, "O&s", qn_to_handle, &module, &name))
        return NULL;
    CALL(ok, NULL, quern_module_kernel(module->object, name, &kernel));
    return ok ? PyCapsule_New((void *)kernel, kernel_name, NULL) : NULL;
}

/* Where an operand's bytes are; or that kernel.py, which has the same numbers, must first copy or borrow
 * them. */
enum place { IN_BUFFER, IN_NUMPY, IN_DLPACK_ON_HOST, IN_DLPACK_ON_DEVICE, TO_GATHER };

/* An operand in the caller's memory, for the length of a call. */
struct array {
    quern_operand *operand;
    Py_buffer view; /* of NumPy's */
    char *data;
    bool on_host;
    quern_buffer
        *wrapped; /* the memory itself, from the last multiple of 16 bytes, if the device can reach it */
    quern_buffer *copy; /* what the kernel gets, if it cannot get that */
};

/* One launch, or those that the tuner chooses among. */
struct call {
    struct device *device;
    quern_launch *launches;
    struct array *arrays; /* room for all the operands */
    size_t launch_count, array_count;
    bool is_incomplete; /* an operand is yet to be gathered */
};

static bool is_written(const struct array *array) {
    return array->operand->access != QUERN_READ;
}

static bool overlap(const struct array *a, const struct array *b) {
    const uint64_t a_bytes = a->operand->slice.bytes, b_bytes = b->operand->slice.bytes;
    return a_bytes && b_bytes && a->on_host == b->on_host &&
           (uintptr_t)a->data < (uintptr_t)b->data + b_bytes &&
           (uintptr_t)b->data < (uintptr_t)a->data + a_bytes;
}

static bool refuse(PyObject *kind, const char *message) {
    PyErr_SetString(kind, message);
    return false;
}

static bool refuse_as_invalid(const char *message) {
    CALL(ok, NULL, quern_team_fail(QUERN_INVALID, message));
    return ok;
}

/* (access, comparison, place, the handle or array or capsule, offset, bytes); the last two are a buffer's. */
static bool read_operand(struct call *call, PyObject *tuple, quern_operand *operand) {
    int place = 0;
    PyObject *holder = NULL;
    quern_slice *slice = &operand->slice;
    if (!PyTuple_Check(tuple))
        return refuse(PyExc_TypeError, "mark each array of a launch with read(), write() or update()");
    if (!PyArg_ParseTuple(tuple, "iiiOKK", &operand->access, &operand->comparison, &place, &holder,
                          &slice->offset, &slice->bytes))
        return false;
    if (place == IN_BUFFER) {
        struct handle *buffer = NULL;
        if (!qn_to_handle(holder, &buffer))
            return false;
        slice->buffer = buffer->object;
        return buffer->device == call->device ||
               refuse_as_invalid("a buffer belongs to another context than the kernel's");
    }
    call->is_incomplete |= place == TO_GATHER;
    if (place == TO_GATHER)
        return true;
    struct array *array = &call->arrays[call->array_count++];
    *array = (struct array){.operand = operand, .on_host = place != IN_DLPACK_ON_DEVICE};
    if (place != IN_NUMPY)
        return qn_dlpack_bytes(holder, is_written(array), (void **)&array->data, &slice->bytes);
    if (PyObject_GetBuffer(holder, &array->view, is_written(array) ? PyBUF_WRITABLE : PyBUF_SIMPLE) != 0)
        return false;
    array->data = array->view.buf;
    slice->bytes = (uint64_t)array->view.len;
    return true;
}

/* (kernel, args, count, groups, items, shared_bytes, table, tolerance, operands) */
static bool read_launch(struct call *call, PyObject *tuple) {
    quern_launch *launch = &call->launches[call->launch_count++];
    PyObject *kernel = NULL, *operands = NULL;
    *launch = (quern_launch){0};
    if (!PyArg_ParseTuple(tuple, "Oy#O&O&O&O&y#dO!", &kernel, &launch->args, &launch->args_bytes, qn_to_u64,
                          &launch->count, qn_to_unsigned, &launch->groups, qn_to_unsigned, &launch->items,
                          qn_to_unsigned, &launch->shared_bytes, &launch->table, &launch->table_bytes,
                          &launch->tolerance, &PyTuple_Type, &operands))
        return false;
    if (PyTuple_Size(operands) > QUERN_MAX_OPERANDS)
        return refuse_as_invalid("a launch has at most 8 operands");
    launch->kernel = PyCapsule_GetPointer(kernel, kernel_name);
    bool ok = launch->kernel != NULL;
    for (Py_ssize_t k = 0; k < PyTuple_Size(operands) && ok; k++)
        ok = read_operand(call, PyTuple_GetItem(operands, k), &launch->operands[k]);
    return ok;
}

/* quern cannot see this, as each array gets a buffer of its own. */
static quern_status check_overlaps(const struct call *call) {
    for (const struct array *a = call->arrays; a < call->arrays + call->array_count; a++)
        for (const struct array *b = call->arrays; b < a; b++)
            if ((is_written(a) || is_written(b)) && overlap(a, b))
                return quern_team_fail(QUERN_INVALID,
                                       "an array that is written overlaps another of the launch; to work in "
                                       "place, pass it once, to be updated");
    return QUERN_OK;
}

/* Only a buffer of quern's has guard words. The tuner reads even an array that a kernel only writes. */
static quern_status bring(const struct call *call, struct array *array) {
    quern_context *context = call->device->context;
    quern_slice *slice = &array->operand->slice;
    const uint64_t skew = (uintptr_t)array->data % 16;
    const bool is_reachable =
        !array->on_host || strncmp(quern_context_device(context)->id, "cpu", strlen("cpu")) == 0;
    const bool in_place = is_reachable && slice->bytes && skew == 0 && !call->device->has_guards;
    quern_status status = QUERN_OK;
    if (in_place || (!array->on_host && slice->bytes))
        status = quern_buffer_wrap(context, array->data - skew, skew + slice->bytes, &array->wrapped);
    if (status == QUERN_OK && !in_place)
        status = quern_buffer_create(context, slice->bytes, &array->copy);
    slice->buffer = in_place ? array->wrapped : array->copy;
    if (status != QUERN_OK || in_place || (array->operand->access == QUERN_WRITE && call->launch_count == 1))
        return status;
    return array->wrapped ? quern_buffer_copy(array->copy, 0, array->wrapped, skew, slice->bytes, NULL)
                          : quern_buffer_write(array->copy, 0, array->data, slice->bytes, NULL);
}

static quern_status bring_back(const struct array *array) {
    const uint64_t bytes = array->operand->slice.bytes;
    if (!array->copy || !is_written(array))
        return QUERN_OK;
    return array->wrapped
               ? quern_buffer_copy(array->wrapped, (uintptr_t)array->data % 16, array->copy, 0, bytes, NULL)
               : quern_buffer_read(array->copy, 0, array->data, bytes, NULL);
}

/* An array that is named again is the same slice, which is how the tuner knows what to compare. */
static quern_status bring_all(const struct call *call) {
    quern_status status = QUERN_OK;
    for (struct array *array = call->arrays; array < call->arrays + call->array_count && status == QUERN_OK;
         array++) {
        quern_slice *slice = &array->operand->slice;
        const struct array *first = call->arrays;
        while (first < array && (first->data != array->data || first->operand->slice.bytes != slice->bytes))
            first++;
        if (first == array)
            status = bring(call, array);
        else
            slice->buffer = first->operand->slice.buffer;
    }
    return status;
}

static quern_status destroy_buffers(const struct call *call, quern_status status) {
    for (size_t k = 0; k < call->array_count; k++) {
        quern_buffer_destroy(call->arrays[k].copy);
        quern_buffer_destroy(call->arrays[k].wrapped);
    }
    return status;
}

static void release_views(const struct call *call) {
    for (size_t k = 0; k < call->array_count; k++)
        PyBuffer_Release(&call->arrays[k].view);
}

/* DLPack cannot tell an array's owner of work that is pending on it, so there must be none. */
static quern_status run(const struct call *call, bool waits) {
    quern_status status = check_overlaps(call);
    if (status == QUERN_OK)
        status = bring_all(call);
    if (status == QUERN_OK)
        status = quern_kernel_launch(call->device->context, call->launches);
    for (size_t k = 0; k < call->array_count && status == QUERN_OK; k++) {
        status = bring_back(&call->arrays[k]);
        waits |= call->arrays[k].wrapped != NULL;
    }
    return status == QUERN_OK && waits ? quern_context_wait(call->device->context) : status;
}

/* Gives False, having done nothing, if an operand is yet to be gathered. */
FUNCTION(kernel_launch) {
    quern_launch launch;
    struct array arrays[QUERN_MAX_OPERANDS];
    struct call call = {.launches = &launch, .arrays = arrays};
    PyObject *tuple = NULL;
    int waits = false;
    bool done = PyArg_ParseTuple(args, "O&Op", qn_to_device, &call.device, &tuple, &waits) &&
                read_launch(&call, tuple);
    if (done && !call.is_incomplete) {
        CALL(ok, call.device, destroy_buffers(&call, run(&call, waits)));
        done = ok;
    }
    release_views(&call);
    return done ? PyBool_FromLong(!call.is_incomplete) : NULL;
}

static quern_status tune(const struct call *call, size_t *best) {
    const quern_status status = bring_all(call);
    return status == QUERN_OK
               ? quern_kernel_tune(call->device->context, call->launches, call->launch_count, best)
               : status;
}

FUNCTION(kernel_tune) {
    struct device *device = NULL;
    PyObject *tuples = NULL;
    if (!PyArg_ParseTuple(args, "O&O!", qn_to_device, &device, &PyTuple_Type, &tuples))
        return NULL;
    size_t count = (size_t)PyTuple_Size(tuples), best = 0;
    struct call call = {.device = device,
                        .launches = calloc(count + 1, sizeof *call.launches),
                        .arrays = calloc(count + 1, QUERN_MAX_OPERANDS * sizeof *call.arrays)};
    bool done = call.launches && call.arrays;
    if (!done)
        PyErr_NoMemory();
    for (size_t k = 0; k < count && done; k++)
        done = read_launch(&call, PyTuple_GetItem(tuples, (Py_ssize_t)k));
    if (done) {
        CALL(ok, call.device, destroy_buffers(&call, tune(&call, &best)));
        done = ok;
    }
    release_views(&call);
    free(call.launches);
    free(call.arrays);
    return done ? PyLong_FromSize_t(best) : NULL;
}

PyMethodDef qn_kernel_functions[] = {
    LISTED(module_compile), LISTED(module_kernel), LISTED(kernel_launch), LISTED(kernel_tune), {0}};
