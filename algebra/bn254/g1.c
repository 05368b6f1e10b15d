/* BN254's G1: its description and its public calls. */
#include "algebra/bn254/scalar.h"
#include "algebra/bn254/vector.h"
#include "modules/bn254_g1_msm.h"
#include "modules/bn254_g1_points.h"

static const uint64_t generator_limbs[2][4] = {
    {0xD35D438DC58F0D9D, 0x0A78EB28F5C70B3D, 0x666EA36F7879462C, 0x0E0A77C19A07DF2F},
    {0xA6BA871B8B1E1B3A, 0x14F1D651EB8E167B, 0xCCDD46DEF0F28C58, 0x1C14EF83340FBE5E}};

/* This defines the calls whose names start with quern_g1 and quern_msm. */
#define QK_CURVE g1
#define QK_FIELD fq
#define QN_NAME bn254_g1
#define QN_SCALARS qn_bn254_fr
#define QN_SCALAR quern_fr
#define QN_POINT quern_g1
#define QN_MSM quern_msm
#include "algebra/curve_instance.h"

bool quern_g1_is_valid(quern_g1 point) {
    return is_on_curve(&point);
}

quern_g1 qn_g1_neg(quern_g1 point) {
    return (quern_g1){point.x, fq_to_api(fq_neg(u256_of_limbs(point.y.limbs)))};
}

quern_g1 qn_g1_combine(const quern_g1 *points, const quern_fr *scalars, size_t count) {
    quern_g1 sum;
    qn_curve_sum(&qn_bn254_g1, &sum, points, scalars, count);
    return sum;
}

unsigned quern_msm_copies(const quern_context *context, uint64_t count) {
    return qn_msm_copies(&qn_bn254_g1, context, count);
}
