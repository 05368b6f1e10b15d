/* BN254's Fr: its description and its public calls. */
#include "algebra/bn254/scalar.h"
#include "algebra/bn254/vector.h"
#include "modules/bn254_ntt.h"
#include "modules/bn254_poly.h"

/* This defines the calls whose names start with quern_fr and quern_ntt. */
#define QK_FIELD fr
#define QN_NAME bn254
#define QN_TITLE "BN254"
#define QN_ELEMENT quern_fr
#define QN_NTT quern_ntt
#define QN_TEST qn_fr_known_answers
#define QN_BITS 254
#define QN_TWO_ADICITY QUERN_FR_MAX_LOG_SIZE
#define QN_GENERATOR 5
#include "algebra/field_instance.h"

quern_status qn_reversed_powers(quern_slice powers, quern_fr first, quern_fr root) {
    return qn_poly_powers(&qn_bn254_fr, powers, &first, &root, qn_log2(powers.bytes / sizeof root));
}
