/* Contexts, and what every call shares: the lock, the GIL, Ctrl-C, exceptions, and destruction in any order,
 * on any thread and after a fork. The GIL guards the fields of a device and of its handles. */
#include "bindings/python/native/native.h"

#include "support/bits.h"
#include "support/clock.h"

#include <errno.h>

static const char device_name[] = "quern.device", handle_name[] = "quern.handle";

enum { MOST_DEVICES = 256, SIGNAL_MILLISECONDS = 50 };

static PyObject *latest_error(void) {
    return PyUnicode_DecodeFSDefault(quern_error());
}

/* Unless a callback has raised its own exception, which is why the call ended. */
static bool succeeded(quern_status status) {
    if (PyErr_Occurred())
        return false;
    if (status == QUERN_OK)
        return true;
    PyObject *errors = PyImport_ImportModule("quern.errors");
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors, "raise_status", "iN", status, latest_error()));
    Py_XDECREF(errors);
    return false;
}

/* A fork leaves behind a driver's threads, and any thread that was in the middle of a call. */
static bool is_ours(struct device *device) {
    if (device->process == getpid())
        return true;
    if (strncmp(quern_context_device(device->context)->id, "cpu", strlen("cpu")) != 0 ||
        pthread_mutex_trylock(&device->lock) != 0)
        return false;
    device->process = getpid();
    pthread_mutex_unlock(&device->lock);
    return true;
}

static bool lock(struct device *device) {
    if (!is_ours(device)) {
        PyErr_SetString(PyExc_RuntimeError,
                        "this context did not survive the fork; make one in this process");
        return false;
    }
    int error = pthread_mutex_trylock(&device->lock);
    while (error && error != EDEADLK && PyErr_CheckSignals() == 0) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        const long nanoseconds = until.tv_nsec + SIGNAL_MILLISECONDS * 1000000L;
        until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
        PyThreadState *thread = PyEval_SaveThread();
        error = pthread_mutex_timedlock(&device->lock, &until);
        PyEval_RestoreThread(thread);
    }
    if (error == EDEADLK)
        PyErr_SetString(PyExc_RuntimeError, "a handler cannot use the context whose call it has interrupted");
    return !error;
}

/* The caller has its own reference to the device. */
static void unlock(struct device *device) {
    while (device->dropped) {
        struct handle *handle = device->dropped;
        device->dropped = handle->next;
        handle->destroy(handle->object);
        Py_DECREF(handle->device_capsule);
        free(handle);
    }
    pthread_mutex_unlock(&device->lock);
}

bool qn_enter(struct device *device, PyThreadState **thread) {
    if (device && !lock(device))
        return false;
    *thread = PyEval_SaveThread();
    return true;
}

bool qn_leave(struct device *device, PyThreadState *const *thread, quern_status status) {
    PyEval_RestoreThread(*thread);
    const bool ok = succeeded(status);
    if (device)
        unlock(device);
    return ok;
}

/* The collector may run at any time, so this never waits. */
static void drop_handle(PyObject *capsule) {
    struct handle *handle = PyCapsule_GetPointer(capsule, handle_name);
    struct device *device = handle->device;
    PyObject *reference = Py_NewRef(handle->device_capsule);
    handle->next = device->dropped;
    device->dropped = handle;
    if (is_ours(device) && pthread_mutex_trylock(&device->lock) == 0)
        unlock(device);
    Py_DECREF(reference);
}

PyObject *qn_new_handle(PyObject *device_capsule, void (*destroy)(void *object), struct handle **handle) {
    struct device *device = NULL;
    if (!qn_to_device(device_capsule, &device))
        return NULL;
    *handle = malloc(sizeof **handle);
    if (!*handle)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(*handle, handle_name, drop_handle);
    if (capsule)
        **handle = (struct handle){
            .destroy = destroy, .device_capsule = Py_NewRef(device_capsule), .device = device};
    else
        free(*handle);
    return capsule;
}

int qn_to_device(PyObject *capsule, struct device **device) {
    return (*device = PyCapsule_GetPointer(capsule, device_name)) != NULL;
}

int qn_to_handle(PyObject *capsule, struct handle **handle) {
    return (*handle = PyCapsule_GetPointer(capsule, handle_name)) != NULL;
}

/* Runs Python's signal handlers; seldom, as another thread may keep the GIL for milliseconds. */
static bool keep_going(void *user, const char *stage, double done) {
    (void)stage, (void)done;
    struct device *device = user;
    if (qn_seconds() < device->signals_checked + SIGNAL_MILLISECONDS * 1e-3)
        return true;
    const PyGILState_STATE gil = PyGILState_Ensure();
    const bool going = !PyErr_Occurred() && PyErr_CheckSignals() == 0;
    PyGILState_Release(gil);
    if (going)
        device->signals_checked = qn_seconds();
    return going;
}

static void warn(void *user, quern_log_level level, const char *message) {
    (void)user;
    const PyGILState_STATE gil = PyGILState_Ensure();
    if (level == QUERN_LOG_WARNING && !PyErr_Occurred())
        PyErr_WarnFormat(PyExc_RuntimeWarning, 2, "%s", message);
    PyGILState_Release(gil);
}

static void drop_device(PyObject *capsule) {
    struct device *device = PyCapsule_GetPointer(capsule, device_name);
    if (device->context && is_ours(device))
        quern_context_destroy(device->context);
    free(device);
}

static PyObject *describe(const quern_device_info *info, const quern_device_details *details) {
    return Py_BuildValue(
        "sNNNNIKKzzIIINz", info->id, PyUnicode_DecodeFSDefault(info->name),
        PyUnicode_DecodeFSDefault(info->detail), PyBool_FromLong(info->is_gpu),
        PyBool_FromLong(info->has_doubles), info->compute_units, info->memory, info->largest_buffer,
        details->uuid[0] ? details->uuid : NULL, details->pci_address[0] ? details->pci_address : NULL,
        details->wave_width, details->largest_group, details->shared_bytes,
        PyUnicode_DecodeFSDefault(details->vendor), details->architecture[0] ? details->architecture : NULL);
}

FUNCTION(device_for) {
    const char *device = NULL;
    quern_estimate job;
    int gpu_is_started = false;
    if (!PyArg_ParseTuple(args, "s(dd)p", &device, &job.cpu_seconds, &job.gpu_seconds, &gpu_is_started))
        return NULL;
    return PyUnicode_FromString(quern_device_for(device, job, gpu_is_started));
}

FUNCTION(backend_name) {
    unsigned index = 0;
    return PyArg_ParseTuple(args, "I", &index) ? Py_BuildValue("z", quern_backend_name(index)) : NULL;
}

FUNCTION(devices) {
    const char *backend = NULL;
    if (!PyArg_ParseTuple(args, "s", &backend))
        return NULL;
    quern_device_info *infos = calloc(MOST_DEVICES, sizeof *infos);
    if (!infos)
        return PyErr_NoMemory();
    size_t count = 0;
    CALL(ok, NULL, quern_devices(backend, infos, MOST_DEVICES, &count));
    count = qn_min(count, MOST_DEVICES);
    PyObject *list = ok ? PyList_New((Py_ssize_t)count) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        quern_device_details details = {0};
        quern_device_describe(infos[i].id, &details);
        PyObject *item = describe(&infos[i], &details);
        list = qn_keep_if(item && PyList_SetItem(list, (Py_ssize_t)i, item) == 0, list);
    }
    free(infos);
    return list;
}

FUNCTION(context_create) {
    quern_options options = {.log = warn, .progress = keep_going};
    int guards = false;
    if (!PyArg_ParseTuple(args, "sO&idO&zp", &options.device, qn_to_u64, &options.memory_limit,
                          &options.on_pressure, &options.wait_seconds, qn_to_unsigned, &options.threads,
                          &options.cross_check, &guards))
        return NULL;
    options.guard_buffers = guards;
    struct device *device = options.user = calloc(1, sizeof *device);
    if (!device)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(device, device_name, drop_device);
    if (!capsule) {
        free(device);
        return NULL;
    }
    device->lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    device->process = getpid();
    device->has_guards = guards;
    CALL(ok, NULL, quern_context_create(&options, &device->context));
    capsule = qn_keep_if(ok, capsule);
    return capsule ? Py_BuildValue("NN", capsule,
                                   describe(quern_context_device(device->context),
                                            quern_context_details(device->context)))
                   : NULL;
}

FUNCTION(context_fallback) {
    struct device *device = NULL;
    if (!PyArg_ParseTuple(args, "O&", qn_to_device, &device) || !lock(device))
        return NULL;
    PyObject *reason = Py_BuildValue("z", quern_context_fallback(device->context));
    unlock(device);
    return reason;
}

FUNCTION(context_trim) {
    struct device *device = NULL;
    if (!PyArg_ParseTuple(args, "O&", qn_to_device, &device))
        return NULL;
    CALL(ok, device, (quern_context_trim(device->context), QUERN_OK));
    return qn_none_if(ok);
}

FUNCTION(context_wait) {
    struct device *device = NULL;
    if (!PyArg_ParseTuple(args, "O&", qn_to_device, &device))
        return NULL;
    CALL(ok, device, quern_context_wait(device->context));
    return qn_none_if(ok);
}

FUNCTION(context_stream) {
    struct device *device = NULL;
    void *stream = NULL;
    if (!PyArg_ParseTuple(args, "O&", qn_to_device, &device))
        return NULL;
    CALL(ok, device, quern_stream_native(device->context, NULL, &stream));
    return ok ? PyLong_FromVoidPtr(stream) : NULL;
}

PyMethodDef qn_device_functions[] = {LISTED(backend_name),     LISTED(devices),      LISTED(context_create),
                                     LISTED(context_fallback), LISTED(context_trim), LISTED(context_wait),
                                     LISTED(context_stream),   LISTED(device_for),   {0}};
