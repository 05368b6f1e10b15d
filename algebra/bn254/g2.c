/* BN254's G2: its description and its public calls. */
#include "algebra/bn254/scalar.h"
#include "algebra/bn254/vector.h"
#include "modules/bn254_g2_msm.h"
#include "modules/bn254_g2_points.h"

static const uint64_t generator_limbs[4][4] = {
    {0x8E83B5D102BC2026, 0xDCEB1935497B0172, 0xFBB8264797811ADF, 0x19573841AF96503B},
    {0xAFB4737DA84C6140, 0x6043DD5A5802D8C4, 0x09E950FC52A02F86, 0x14FEF0833AEA7B6B},
    {0x619DFA9D886BE9F6, 0xFE7FD297F59E9B78, 0xFF9E1A62231B7DFE, 0x28FD7EEBAE9E4206},
    {0x64095B56C71856EE, 0xDC57F922327D3CBB, 0x55F935BE33351076, 0x0DA4A0E693FD6482}};

/* This defines the calls whose names start with quern_g2 and quern_msm_g2. */
#define QK_CURVE g2
#define QK_FIELD fq2
#define QN_NAME bn254_g2
#define QN_SCALARS qn_bn254_fr
#define QN_SCALAR quern_fr
#define QN_POINT quern_g2
#define QN_MSM quern_msm_g2
#include "algebra/curve_instance.h"
