/* The MSM and the NTT on host arrays, whose shapes quern/curves.py has checked. */
#include "bindings/python/native/snarkjs.h"

#include "quern/bls12_381.h"
#include "quern/bn254.h"

union point {
    quern_g1 g1;
    quern_g2 g2;
    quern_bls12_381_g1 bls_g1;
    quern_bls12_381_g2 bls_g2;
};

union element {
    quern_fr bn254;
    quern_bls12_381_fr bls;
};

/* A point's size tells its group. */
static quern_status sum_of(quern_context *context, union point *sum, size_t point_bytes, const void *bases,
                           quern_input scalars, quern_scalar_form form) {
    const size_t count = scalars.bytes / QN_ELEMENT_BYTES;
    switch (point_bytes) {
    case sizeof sum->g1:
        return quern_msm_host(context, &sum->g1, bases, scalars.data, count, form);
    case sizeof sum->g2:
        return quern_msm_g2_host(context, &sum->g2, bases, scalars.data, count, form);
    case sizeof sum->bls_g1:
        return quern_bls12_381_msm_host(context, &sum->bls_g1, bases, scalars.data, count, form);
    default:
        return quern_bls12_381_msm_g2_host(context, &sum->bls_g2, bases, scalars.data, count, form);
    }
}

FUNCTION(msm) {
    struct device *device = NULL;
    Py_ssize_t point_bytes = 0;
    quern_input bases, scalars;
    int is_montgomery = false;
    union point sum = {0};
    if (!PyArg_ParseTuple(args, "O&nO&O&p", qn_to_device, &device, &point_bytes, qn_to_input, &bases,
                          qn_to_input, &scalars, &is_montgomery))
        return NULL;
    CALL(ok, device,
         sum_of(device->context, &sum, (size_t)point_bytes, bases.data, scalars,
                is_montgomery ? QUERN_SCALARS_FR : QUERN_SCALARS_INTEGERS));
    return ok ? PyBytes_FromStringAndSize((const char *)&sum, point_bytes) : NULL;
}

static int to_element(PyObject *bytes, union element *element) {
    return qn_unpack(bytes, element, sizeof *element);
}

static int to_shift(PyObject *bytes, union element **shift) {
    if (bytes == Py_None)
        *shift = NULL;
    return !*shift || to_element(bytes, *shift);
}

FUNCTION(ntt) {
    struct device *device = NULL;
    int is_bls = false, inverts = false, is_reversed = false;
    unsigned log_size = 0;
    union element root, given, *shift = &given;
    Py_buffer array;
    if (!PyArg_ParseTuple(args, "O&pppIO&O&w*", qn_to_device, &device, &is_bls, &inverts, &is_reversed,
                          &log_size, to_element, &root, to_shift, &shift, &array))
        return NULL;
    const quern_ntt_order order = is_reversed ? QUERN_NTT_REVERSED : QUERN_NTT_NATURAL;
    CALL(ok, device,
         is_bls ? (inverts ? quern_bls12_381_ntt_inverse_host : quern_bls12_381_ntt_forward_host)(
                      device->context, array.buf, log_size, root.bls, (const void *)shift, order)
                : (inverts ? quern_ntt_inverse_host : quern_ntt_forward_host)(
                      device->context, array.buf, log_size, root.bn254, (const void *)shift, order));
    PyBuffer_Release(&array);
    return qn_none_if(ok);
}

PyMethodDef qn_curve_functions[] = {LISTED(msm), LISTED(ntt), {0}};
