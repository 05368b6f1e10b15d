/* A vector of complex numbers as a DLPack capsule, of version 1.0 or of the form before it. */
#include "bindings/python/native/native.h"

enum { DLPACK_COMPLEX = 5, DLPACK_IS_COPIED = 1 << 1 };

/* These three are laid out as DLTensor, DLManagedTensor and DLManagedTensorVersioned. */
struct tensor {
    void *data;
    int32_t device_type, device_number, dimensions;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
};

struct unversioned {
    struct tensor tensor;
    void *owner;
    void (*deleter)(void *self);
};

struct versioned {
    uint32_t major, minor;
    void *owner;
    void (*deleter)(void *self);
    uint64_t flags;
    struct tensor tensor;
};

struct loan {
    union {
        struct unversioned unversioned;
        struct versioned versioned;
    };
    int64_t length, stride;
    PyObject *owner;
};

/* A consumer may call this on any thread, and even after Python has ended. */
static void end_loan(void *self) {
    struct loan *loan = self;
    if (Py_IsInitialized()) {
        const PyGILState_STATE gil = PyGILState_Ensure();
        Py_DECREF(loan->owner);
        PyGILState_Release(gil);
    }
    free(loan);
}

/* A consumer renames the capsule, to "used_...", when it takes the loan over. */
static void drop_capsule(PyObject *capsule) {
    const char *name = PyCapsule_GetName(capsule);
    if (name && strncmp(name, "dltensor", strlen("dltensor")) == 0)
        end_loan(PyCapsule_GetPointer(capsule, name));
}

FUNCTION(dlpack) {
    PyObject *owner = NULL, *address = NULL;
    struct tensor tensor = {.dimensions = 1, .code = DLPACK_COMPLEX, .lanes = 1};
    long long length = 0;
    int versioned = false, copied = false;
    if (!PyArg_ParseTuple(args, "OOLb(ii)pp", &owner, &address, &length, &tensor.bits, &tensor.device_type,
                          &tensor.device_number, &versioned, &copied) ||
        !(tensor.data = PyLong_AsVoidPtr(address)))
        return NULL;
    struct loan *loan = malloc(sizeof *loan);
    if (!loan)
        return PyErr_NoMemory();
    *loan = (struct loan){.length = length, .stride = 1, .owner = Py_NewRef(owner)};
    tensor.shape = &loan->length;
    tensor.strides = &loan->stride;
    if (versioned)
        loan->versioned = (struct versioned){.major = 1,
                                             .owner = owner,
                                             .deleter = end_loan,
                                             .flags = copied ? DLPACK_IS_COPIED : 0,
                                             .tensor = tensor};
    else
        loan->unversioned = (struct unversioned){tensor, owner, end_loan};
    PyObject *capsule = PyCapsule_New(loan, versioned ? "dltensor_versioned" : "dltensor", drop_capsule);
    if (!capsule)
        end_loan(loan);
    return capsule;
}

PyMethodDef qn_dlpack_functions[] = {LISTED(dlpack), {0}};
