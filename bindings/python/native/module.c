/* The module, and integers that are refused rather than wrapped. */
#include "bindings/python/native/native.h"

#include "support/bits.h"

int qn_to_u64(PyObject *number, uint64_t *value) {
    PyObject *integer = PyNumber_Index(number);
    if (!integer)
        return false;
    *value = PyLong_AsUnsignedLongLong(integer);
    Py_DECREF(integer);
    if (!PyErr_Occurred())
        return true;
    PyErr_Format(PyExc_ValueError, "%R is negative or too large", number);
    return false;
}

int qn_to_unsigned(PyObject *number, unsigned *value) {
    uint64_t wide = 0;
    if (!qn_to_u64(number, &wide))
        return false;
    *value = (unsigned)wide;
    if (*value != wide)
        PyErr_Format(PyExc_ValueError, "%R is too large", number);
    return *value == wide;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "quern._native", .m_size = -1};
    PyMethodDef *const lists[] = {qn_device_functions,  qn_sim_functions,      qn_circuit_functions,
                                  qn_dlpack_functions,  qn_fflonk_functions,   qn_uhash_functions,
                                  qn_memory_functions,  qn_buffer_functions,   qn_kernel_functions,
                                  qn_noise_functions,   qn_simulate_functions, qn_ansatz_functions,
                                  qn_snarkjs_functions, qn_groth16_functions,  qn_curve_functions};
    PyObject *module = PyModule_Create(&definition);
    bool ok = module && PyModule_AddStringConstant(module, "version", quern_version()) == 0;
    for (size_t i = 0; i < QN_COUNT(lists) && ok; i++)
        ok = PyModule_AddFunctions(module, lists[i]) == 0;
    return qn_keep_if(ok, module);
}
