/* BN254's G2: its description and its public calls. */
#include "algebra/bn254/scalar.h"
#include "algebra/bn254/vector.h"
#include "modules/bn254_g2_msm.h"
#include "modules/bn254_g2_points.h"

/* This defines quern_g2_add, quern_g2_mul, quern_g2_multiples, quern_msm_g2, quern_msm_g2_shared,
 * quern_msm_g2_need and quern_msm_g2_precompute. */
#define QK_CURVE g2
#define QK_FIELD fq2
#define QN_NAME bn254_g2
#define QN_SCALARS qn_bn254_fr
#define QN_SCALAR quern_fr
#define QN_POINT quern_g2
#define QN_MSM quern_msm_g2
#include "algebra/curve_instance.h"

quern_g2 quern_g2_generator(void) {
    static const uint64_t integers[4][4] = {
        {0x46DEBD5CD992F6ED, 0x674322D4F75EDADD, 0x426A00665E5C4479, 0x1800DEEF121F1E76},
        {0x97E485B7AEF312C2, 0xF1AA493335A9E712, 0x7260BFB731FB5D25, 0x198E9393920D483A},
        {0x4CE6CC0166FA7DAA, 0xE3D1E7690C43D37B, 0x4AAB71808DCB408F, 0x12C85EA5DB8C6DEB},
        {0x55ACDADCD122975B, 0xBC4B313370B38EF3, 0xEC9E99AD690C3395, 0x090689D0585FF075}};
    quern_g2 point;
    for (int part = 0; part < 2; part++) {
        qn_fq_from_integer(&point.x[part], integers[part]);
        qn_fq_from_integer(&point.y[part], integers[2 + part]);
    }
    return point;
}

bool quern_g2_is_valid(quern_g2 point) {
    if (!is_on_curve(&point))
        return false;
    const qn_point multiple = qn_curve_multiple(&qn_bn254_g2, &point, fr_modulus());
    return fq2_is_zero(((const g2_xyzz *)&multiple)->zz);
}
