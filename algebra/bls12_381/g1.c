/* BLS12-381's G1: its description and its public calls. */
#include "algebra/bls12_381/curve.h"
#include "modules/bls12_381_g1_msm.h"
#include "modules/bls12_381_g1_points.h"

static const uint64_t generator_limbs[2][6] = {{0x5CB38790FD530C16, 0x7817FC679976FFF5, 0x154F95C7143BA1C1,
                                                0xF0AE6ACDF3D0E747, 0xEDCE6ECC21DBF440, 0x120177419E0BFB75},
                                               {0xBAAC93D50CE72271, 0x8C22631A7918FD8E, 0xDD595F13570725CE,
                                                0x51AC582950405194, 0x0E1C8C3FAD0059C0, 0x0BBC3EFC5008A26A}};

/* This defines the calls whose names start with quern_bls12_381_g1 and quern_bls12_381_msm. */
#define QK_CURVE bls_g1
#define QK_FIELD bls_fq
#define QN_NAME bls12_381_g1
#define QN_SCALARS qn_bls12_381_fr
#define QN_SCALAR quern_bls12_381_fr
#define QN_POINT quern_bls12_381_g1
#define QN_MSM quern_bls12_381_msm
#include "algebra/curve_instance.h"

bool quern_bls12_381_g1_is_valid(quern_bls12_381_g1 point) {
    if (!is_on_curve(&point))
        return false;
    const qn_point multiple = qn_curve_multiple(&qn_bls12_381_g1, &point, bls_fr_modulus());
    return bls_fq_is_zero(((const bls_g1_xyzz *)&multiple)->zz);
}

unsigned quern_bls12_381_msm_copies(const quern_context *context, uint64_t count) {
    return qn_msm_copies(&qn_bls12_381_g1, context, count);
}
