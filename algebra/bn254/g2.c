/* G2's description, and the calls on its points as its instances. */
#include "algebra/bn254/scalar.h"
#include "algebra/bn254/vector.h"
#include "algebra/msm/msm.h"
#include "modules/bn254_g2_msm.h"
#include "modules/bn254_g2_points.h"

#define QK_CURVE g2
#define QK_FIELD fq2
#define QN_NAME bn254_g2
#define QN_SCALARS qn_bn254_fr
#define QN_GENERATOR quern_g2_generator
#include "algebra/curve_instance.h"

static const struct qn_curve *const curve = &qn_bn254_g2;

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
    const qn_point multiple = qn_curve_multiple(curve, &point, fr_modulus());
    return fq2_is_zero(((const g2_xyzz *)&multiple)->zz);
}

quern_g2 quern_g2_add(quern_g2 a, quern_g2 b) {
    qn_curve_sum(curve, &a, (const quern_g2[]){a, b}, NULL, 2);
    return a;
}

quern_g2 quern_g2_mul(quern_g2 point, quern_fr scalar) {
    qn_curve_sum(curve, &point, &point, &scalar, 1);
    return point;
}

quern_status quern_g2_multiples(quern_slice multiples, quern_g2 point, quern_slice scalars) {
    return qn_msm_multiples(curve, multiples, &point, scalars);
}

quern_status quern_msm_g2(quern_g2 *sum, quern_slice bases, unsigned copies, quern_slice scalars,
                          quern_scalar_form form) {
    return qn_msm(sum, &(struct qn_msm_input){curve, bases, copies, scalars, form});
}

quern_status quern_msm_g2_shared(quern_context *context, quern_g2 *sum, quern_slice bases, unsigned copies,
                                 quern_slice scalars, quern_scalar_form form) {
    return qn_msm_shared(context, sum, &(struct qn_msm_input){curve, bases, copies, scalars, form});
}

uint64_t quern_msm_g2_need(const quern_context *context, uint64_t count, unsigned copies) {
    return qn_msm_need(curve, context, count, copies);
}

quern_status quern_msm_g2_precompute(quern_slice table, unsigned copies, quern_slice points) {
    return qn_msm_precompute(curve, table, copies, points);
}
