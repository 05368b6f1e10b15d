/* Arrays into and out of DLPack capsules, of version 1 or of the form before it. */
#include "bindings/python/native/native.h"

enum { DLPACK_READ_ONLY = 1 << 0, DLPACK_IS_COPIED = 1 << 1 };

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
    PyObject *owner;
    int64_t shape_and_strides[];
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

/* The shape is an array of int64, and the type is DLPack's code and bits. */
FUNCTION(dlpack) {
    PyObject *owner = NULL;
    uint64_t address = 0;
    const char *shape = NULL;
    Py_ssize_t shape_bytes = 0;
    struct tensor tensor = {.lanes = 1};
    int versioned = false, copied = false;
    if (!PyArg_ParseTuple(args, "OO&y#(bb)(ii)pp", &owner, qn_to_u64, &address, &shape, &shape_bytes,
                          &tensor.code, &tensor.bits, &tensor.device_type, &tensor.device_number, &versioned,
                          &copied))
        return NULL;
    struct loan *loan = malloc(sizeof *loan + 2 * (size_t)shape_bytes);
    if (!loan)
        return PyErr_NoMemory();
    loan->owner = Py_NewRef(owner);
    tensor.data = (void *)address; // NOLINT(performance-no-int-to-ptr): Python holds it as a number
    tensor.dimensions = (int32_t)((size_t)shape_bytes / sizeof(int64_t));
    tensor.shape = memcpy(loan->shape_and_strides, shape, (size_t)shape_bytes);
    tensor.strides = tensor.shape + tensor.dimensions;
    for (int64_t k = tensor.dimensions - 1, stride = 1; k >= 0; stride *= tensor.shape[k--])
        tensor.strides[k] = stride;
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

static bool refuse(const char *cause) {
    PyErr_Format(PyExc_BufferError, "a kernel cannot use this array in place: %s", cause);
    return false;
}

/* The capsule keeps its name, so it is the one to end the loan. */
bool qn_dlpack_bytes(PyObject *capsule, bool written, void **data, uint64_t *bytes) {
    const bool is_versioned = PyCapsule_IsValid(capsule, "dltensor_versioned");
    const void *lent = PyCapsule_GetPointer(capsule, is_versioned ? "dltensor_versioned" : "dltensor");
    if (!lent)
        return false;
    const struct versioned *versioned = is_versioned ? lent : NULL;
    if (versioned && versioned->major != 1)
        return refuse("its DLPack is not of version 1");
    if (versioned && written && versioned->flags & (DLPACK_READ_ONLY | DLPACK_IS_COPIED))
        return refuse("it is read-only, or lends only a copy");
    const struct tensor *tensor = versioned ? &versioned->tensor : lent;
    int64_t count = 1;
    bool is_dense = true;
    for (int k = tensor->dimensions - 1; k >= 0; count *= tensor->shape[k--])
        is_dense &= !tensor->strides || tensor->shape[k] == 1 || tensor->strides[k] == count;
    if (count && !is_dense)
        return refuse("it is not contiguous, in C order");
    *bytes = ((uint64_t)count * tensor->bits * tensor->lanes + 7) / 8;
    *data = count ? (char *)tensor->data + tensor->byte_offset : NULL;
    return true;
}

PyMethodDef qn_dlpack_functions[] = {LISTED(dlpack), {0}};
