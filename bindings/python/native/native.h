/* The extension module quern._native: the C API with Python's types. quern/_native.pyi declares its
 * functions, whose callers are the package's own classes. They pass arrays as contiguous buffers of the right
 * size. */
#ifndef QN_PYTHON_NATIVE_H
#define QN_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "quern/device.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A context, and the lock that gives it to one thread at a time. */
struct device {
    quern_context *context;
    bool has_guards;
    pthread_mutex_t lock;
    pid_t process;          /* that made it, or has adopted it after a fork */
    double signals_checked; /* when, last */
    struct handle *dropped; /* while it was in use; whoever leaves it destroys them */
};

/* What a capsule holds: an object that was made from a device, which it keeps alive. */
struct handle {
    void *object;
    void (*destroy)(void *object);
    PyObject *device_capsule;
    struct device *device;
    struct handle *next;
};

/* Converters for "O&". */
int qn_to_device(PyObject *capsule, struct device **device);
int qn_to_handle(PyObject *capsule, struct handle **handle);
int qn_to_u64(PyObject *number, uint64_t *value);
int qn_to_unsigned(PyObject *number, unsigned *value);

/* A capsule whose handle has no object yet; or NULL, with an exception. */
PyObject *qn_new_handle(PyObject *device_capsule, void (*destroy)(void *object), struct handle **handle);

/* Between these two, the thread holds the device, unless that is NULL, and not the GIL. Each gives false,
 * with an exception, on a failure. */
bool qn_enter(struct device *device, PyThreadState **thread);
bool qn_leave(struct device *device, PyThreadState *const *thread, quern_status status);

/* Declares `ok`, which says whether the call of the C API succeeded. */
#define CALL(ok, device, call)                                                                               \
    PyThreadState *ok##_thread = NULL;                                                                       \
    const bool ok = qn_enter(device, &ok##_thread) && qn_leave(device, &ok##_thread, call)

/* The bytes of an array that a DLPack capsule lends, for as long as the capsule lives. False, with an
 * exception, unless they are in C order with no gaps and, if they are to be written, writable. */
bool qn_dlpack_bytes(PyObject *capsule, bool written, void **data, uint64_t *bytes);

/* QUERN_NO_MEMORY unless the host can spare this much for a result. Linux would grant the memory, and kill
 * the process as it is filled. */
quern_status qn_admit_result(uint64_t bytes);

static inline PyObject *qn_none_if(bool ok) {
    return ok ? Py_NewRef(Py_None) : NULL;
}

/* Gives up `result` unless ok. */
static inline PyObject *qn_keep_if(bool ok, PyObject *result) {
    if (ok)
        return result;
    Py_XDECREF(result);
    return NULL;
}

#define FUNCTION(name) static PyObject *name(PyObject *Py_UNUSED(module), PyObject *args)
#define LISTED(name) {#name, name, METH_VARARGS, NULL}

extern PyMethodDef qn_device_functions[], qn_sim_functions[], qn_circuit_functions[], qn_dlpack_functions[],
    qn_memory_functions[], qn_fflonk_functions[], qn_uhash_functions[], qn_buffer_functions[],
    qn_kernel_functions[], qn_noise_functions[], qn_simulate_functions[], qn_ansatz_functions[],
    qn_snarkjs_functions[], qn_groth16_functions[], qn_curve_functions[];

#endif
