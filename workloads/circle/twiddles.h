/* The context's table of twiddles. kernels/circle/twiddles.h has its layout. */
#ifndef QN_CIRCLE_TWIDDLES_H
#define QN_CIRCLE_TWIDDLES_H

#include "quern/circle/types.h"
#include "runtime/work.h"

/* The table, or that of the inverses, for circle domains of up to 2^log_size points and so for lines of half
 * as many. It is on the context of `beside`, which may drop it at its next allocation, so run the work at
 * once. */
quern_status qn_circle_twiddles(const quern_slice *beside, unsigned log_size, bool inverse,
                                quern_slice *table);

struct qn_twiddles {
    uint32_t first_point; /* or QUERN_CANONIC */
    unsigned
        log_size; /* of the circle domain. A coset of 2 points gets the table of 4 that start with those */
    bool inverse;
    quern_slice table;
};

/* Runs a work, one of whose operands is twiddles->table, with the context's table or one made for the coset.
 */
quern_status qn_run_with_twiddles(const struct qn_work *work, struct qn_twiddles *twiddles);

uint32_t qn_y_of_index(uint32_t index);

#endif
