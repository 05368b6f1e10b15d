/* The context's table of twiddles. kernels/circle/twiddles.h has its layout. */
#ifndef QN_CIRCLE_TWIDDLES_H
#define QN_CIRCLE_TWIDDLES_H

#include "quern/circle/types.h"

/* The table, or that of the inverses, for circle domains of up to 2^log_size points and so for lines of half
 * as many. It is on the context of `beside`, which may drop it at its next allocation, so run the work at
 * once. */
quern_status qn_circle_twiddles(const quern_slice *beside, unsigned log_size, bool inverse,
                                quern_slice *table);

#endif
