/* The kernel that opens a tree of any hash: it gathers nodes or rows, so that one transfer fetches them all.
 */
#include "kernels/language.h"
#include "kernels/merkle/args.h"

/* `found` gets, column after column, the element at each index of the list. */
QK_KERNEL(gather, gather_args, MERKLE_ITEMS) {
    QK_BUFFERS((u32, found)(const merkle_column, columns)(const u8, source));
    QK_GLOBAL const u64 *indices = (QK_GLOBAL const u64 *)(columns + args.columns);
    QK_FOR_EACH (at, args.columns * args.indices << args.log_words) {
        const u64 element = at >> args.log_words, index = indices[element % args.indices];
        const merkle_column column = columns[element / args.indices];
        if (index < args.low || index >= args.high)
            continue;
        const u64 row =
            column.shift ? MERKLE_LIFT((u32)index, column.shift, args.kept_mask) : index - args.low;
        QK_GLOBAL const u32 *from = (QK_GLOBAL const u32 *)(source + column.offset);
        found[at] = from[at + ((row - element) << args.log_words)];
    }
}
