/* BLS12-381's Fr: its description and its public calls. */
#include "algebra/bls12_381/curve.h"
#include "modules/bls12_381_ntt.h"
#include "modules/bls12_381_poly.h"

static qn_test known_answers;

/* This defines the calls whose names start with quern_bls12_381_fr and quern_bls12_381_ntt. */
#define QK_FIELD bls_fr
#define QN_NAME bls12_381
#define QN_TITLE "BLS12-381"
#define QN_ELEMENT quern_bls12_381_fr
#define QN_NTT quern_bls12_381_ntt
#define QN_TEST known_answers
#define QN_BITS 255
#define QN_TWO_ADICITY QUERN_BLS12_381_FR_MAX_LOG_SIZE
#define QN_GENERATOR 5
#include "algebra/field_instance.h"
