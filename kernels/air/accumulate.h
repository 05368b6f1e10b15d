/* The kernel that evaluates an AIR's constraints on every row, and adds their weighted sum to a column of
 * extension elements. A module describes its field and domain as columns.h and output.h say. */
#include "kernels/air/output.h"

#include "kernels/air/machine.h"

QK_KERNEL(accumulate, struct air_args, AIR_MAX_ITEMS) {
    QK_BUFFERS(
        (const struct air_instruction, program)(const u8, columns)(u32, slots)(u8, sum)(const u32, domain));
    QK_FOR_ITEMS (item) {
        AIR_FOR_ROWS(place, item, columns, slots, args) {
            u32x sums[4][AIR_VECTORS];
            AIR_RUN(sums, place, item, program, args);
            air_add_to_output(sums, place, sum, domain, args);
        }
    }
}
