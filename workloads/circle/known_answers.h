/* The known-answer tests of the circle's calls, one for each module. */
#ifndef QN_CIRCLE_KNOWN_ANSWERS_H
#define QN_CIRCLE_KNOWN_ANSWERS_H

#include "runtime/context.h"

qn_test qn_circle_fft_known_answers; /* for its twiddles and bit reversal too */
qn_test qn_circle_field_known_answers, qn_circle_fri_known_answers, qn_circle_point_known_answers,
    qn_circle_quotient_known_answers, qn_circle_mle_known_answers, qn_circle_air_known_answers,
    qn_circle_logup_known_answers, qn_blake2s_known_answers, qn_poseidon252_known_answers;

#endif
