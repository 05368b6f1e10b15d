/* Circle STARK operations over M31, with the conventions and the results of Stwo 2.3.
 *
 * Data is slices (quern/device.h) of 32-bit words. An M31 word is below p = 2^31 - 1; results for other words
 * are unspecified, but touch no other memory. Sizes come from the slices. */
#ifndef QUERN_CIRCLE_H
#define QUERN_CIRCLE_H

#include "quern/circle/air.h"
#include "quern/circle/fft.h"
#include "quern/circle/field.h"
#include "quern/circle/fri.h"
#include "quern/circle/hash.h"
#include "quern/circle/logup.h"
#include "quern/circle/merkle.h"
#include "quern/circle/mle.h"
#include "quern/circle/point.h"
#include "quern/circle/quotient.h"
#include "quern/circle/types.h"

#endif
