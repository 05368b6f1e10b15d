/* The context's table of twiddles. kernels/circle/twiddles.h has its layout. */
#ifndef QN_CIRCLE_TWIDDLES_H
#define QN_CIRCLE_TWIDDLES_H

#include "quern/circle/types.h"

/* The table, or that of the inverses, for circle domains of up to 2^log_size points and so for lines of half
 * as many. The context may drop it at its next allocation, so pass it straight to qn_run_work. */
quern_status qn_circle_twiddles(quern_context *context, unsigned log_size, bool inverse, quern_slice *table);

#endif
