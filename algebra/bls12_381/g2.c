/* BLS12-381's G2: its description and its public calls. */
#include "algebra/bls12_381/curve.h"
#include "modules/bls12_381_g2_msm.h"
#include "modules/bls12_381_g2_points.h"

static const uint64_t generator_limbs[4][6] = {{0xF5F28FA202940A10, 0xB3F5FB2687B4961A, 0xA1A893B53E2AE580,
                                                0x9894999D1A3CAEE9, 0x6F67B7631863366B, 0x058191924350BCD7},
                                               {0xA5A9C0759E23F606, 0xAAA0C59DBCCD60C3, 0x3BB17E18E2867806,
                                                0x1B1AB6CC8541B367, 0xC2B6ED0EF2158547, 0x11922A097360EDF3},
                                               {0x4C730AF860494C4A, 0x597CFA1F5E369C5A, 0xE7E6856CAA0A635A,
                                                0xBBEFB5E96E0D495F, 0x07D3A975F0EF25A2, 0x0083FD8E7E80DAE5},
                                               {0xADC0FC92DF64B05D, 0x18AA270A2B1461DC, 0x86ADAC6A3BE4EBA0,
                                                0x79495C4EC93DA33A, 0xE7175850A43CCAED, 0x0B2BC2A163DE1BF2}};

/* This defines the calls whose names start with quern_bls12_381_g2 and quern_bls12_381_msm_g2. */
#define QK_CURVE bls_g2
#define QK_FIELD bls_fq2
#define QN_NAME bls12_381_g2
#define QN_SCALARS qn_bls12_381_fr
#define QN_SCALAR quern_bls12_381_fr
#define QN_POINT quern_bls12_381_g2
#define QN_MSM quern_bls12_381_msm_g2
#include "algebra/curve_instance.h"
