/* Where a pass's tiles start. */
#ifndef QK_SIM_GAPS_H
#define QK_SIM_GAPS_H

#include "kernels/language.h"
#include "kernels/sim/program.h"

/* In amplitudes. */
QK_FUNCTION u64 tile_start(QK_CONSTANT struct sim_gaps *gaps, u64 group) {
    QK_NO_UNROLL
    for (u32 k = 0; k < gaps->count; k++)
        group = (group & ~gaps->above[k]) | (group & gaps->above[k]) << gaps->width[k];
    return group;
}

#endif
