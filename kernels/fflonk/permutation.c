/* Builds the copy permutation: sorts the cells by variable, and links those of each variable in a cycle.
 *
 * The sort is a radix sort, and must keep the cells of a variable in order. So each item takes one run of
 * cells from start to end, with counters of its own. It runs once for a key. */
#include "kernels/fflonk/args.h"

QK_FUNCTION u32 variable_of(permutation_args args, QK_GLOBAL const u32 *wires, u32 cell) {
    return cell / 3 < args.rows ? wires[cell % 3 * args.pitch + cell / 3] : 0;
}

/* With an output, moves the run's cells there; the counters then say where. */
QK_FUNCTION void walk_run(permutation_args args, u32 run, QK_GLOBAL u32 *output, QK_GLOBAL const u32 *wires,
                          QK_GLOBAL const u32 *cells, QK_GLOBAL u32 *counters, bool moving) {
    for (u32 at = run * args.run; at < (run + 1) * args.run && at < args.cells; at++) {
        const u32 cell = args.shift ? cells[at] : at,
                  digit = (variable_of(args, wires, cell) >> args.shift) % RADIX,
                  before = counters[run * RADIX + digit]++;
        if (moving)
            output[counters[args.runs * RADIX + digit] + before] = cell;
    }
}

QK_KERNEL(count, permutation_args, FFLONK_ITEMS) {
    QK_BUFFERS((u32, output)(const u32, wires)(const u32, sorted)(u32, counters));
    QK_FOR_EACH (run, args.runs)
        walk_run(args, (u32)run, output, wires, sorted, counters, false);
}

/* One group, with a word of shared memory for each digit. A run's counter becomes the count of the earlier
 * runs, and one more row of counters gets the start of each digit. */
QK_KERNEL(offsets, permutation_args, FFLONK_ITEMS) {
    QK_BUFFERS((u32, output)(const u32, wires)(const u32, sorted)(u32, counters));
    QK_LOCAL u32 *totals = QK_SHARED(u32);
    QK_FOR_ITEMS (i) {
        for (u32 digit = i; digit < RADIX; digit += QK_ITEMS) {
            u32 total = 0;
            for (u32 run = 0; run < args.runs; run++) {
                const u32 count = counters[run * RADIX + digit];
                counters[run * RADIX + digit] = total;
                total += count;
            }
            totals[digit] = total;
        }
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        for (u32 digit = i; digit < RADIX; digit += QK_ITEMS) {
            u32 start = 0;
            for (u32 smaller = 0; smaller < digit; smaller++)
                start += totals[smaller];
            counters[args.runs * RADIX + digit] = start;
        }
    }
}

QK_KERNEL(move, permutation_args, FFLONK_ITEMS) {
    QK_BUFFERS((u32, output)(const u32, wires)(const u32, sorted)(u32, counters));
    QK_FOR_EACH (run, args.runs)
        walk_run(args, (u32)run, output, wires, sorted, counters, true);
}

/* The output gets the cell that each cell names. */
QK_KERNEL(link, permutation_args, FFLONK_ITEMS) {
    QK_BUFFERS((u32, output)(const u32, wires)(const u32, sorted));
    QK_FOR_EACH (at, args.cells) {
        const u32 cell = sorted[at], variable = variable_of(args, wires, cell);
        u32 next = (u32)at + 1;
        if (variable == 0 && args.zero_is_fixed) {
            next = (u32)at;
        } else if (next == args.cells || variable_of(args, wires, sorted[next]) != variable) {
            next = (u32)at; /* back to the variable's first cell, in steps that grow and then shrink */
            u32 step = 1;
            for (; step <= next && variable_of(args, wires, sorted[next - step]) == variable; step *= 2)
                next -= step;
            for (step /= 2; step > 0; step /= 2)
                if (step <= next && variable_of(args, wires, sorted[next - step]) == variable)
                    next -= step;
        }
        output[args.forwards ? cell : sorted[next]] = args.forwards ? sorted[next] : cell;
    }
}
