/* The probe's test for qn_trust. */
#ifndef QN_PROBE_KNOWN_ANSWERS_H
#define QN_PROBE_KNOWN_ANSWERS_H

#include "runtime/context.h"

qn_test qn_probe_known_answers;

#endif
