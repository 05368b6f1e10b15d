/* The kernels of trees that hash nothing: batched reads, and the packing of FRI leaves. */
#include "kernels/circle/merkle_args.h"
#include "kernels/circle/merkle_lift.h"
#include "kernels/lanes/quad.h"

/* Buffer 0 gets, column after column, the element at each index. Buffer 2 is the columns. */
QK_KERNEL(gather, gather_args, MERKLE_ITEMS) {
    QK_GLOBAL const merkle_column *columns = QK_BUFFER(1, const merkle_column);
    QK_GLOBAL const u64 *indices = (QK_GLOBAL const u64 *)(columns + args.columns);
    const u64 first = (u64)QK_GROUP * args.tile, words = args.columns * args.indices << args.log_words;
    QK_FOR_ITEMS (i) {
        for (u64 at = first + i; at < first + args.tile && at < words; at += QK_ITEMS) {
            const u64 element = at >> args.log_words, index = indices[element % args.indices];
            const merkle_column column = columns[element / args.indices];
            if (index < args.low || index >= args.high)
                continue;
            const u64 row = column.shift ? u32x_lane(merkle_lift(u32x_splat((u32)index), column.shift), 0)
                                         : index - args.low;
            QK_GLOBAL const u32 *from = (QK_GLOBAL const u32 *)(QK_BUFFER(2, const u8) + column.offset);
            QK_BUFFER(0, u32)[at] = from[at + ((row - element) << args.log_words)];
        }
    }
}

/* Buffer 0 is the 16 packed columns, and buffer 1 the 4 coordinates. */
QK_KERNEL(pack, pack_args, MERKLE_ITEMS) {
    const u64 first = QK_GROUP * args.tile,
              end = first + args.tile < args.rows ? first + args.tile : args.rows;
    QK_FOR_ITEMS (i) {
        QK_UNROLL
        for (u32 c = 0; c < 4; c++) {
            QK_GLOBAL const u32 *from = (QK_GLOBAL const u32 *)(QK_BUFFER(1, const u8) + args.from[c]);
            for (u64 row = first + i * QK_U32_LANES; row < end; row += QK_ITEMS * QK_U32_LANES) {
                u32x values[4];
                u32x_load_quads(values, from + 4 * row, 4 * (end - row));
                QK_UNROLL
                for (u32 k = 0; k < 4; k++)
                    u32x_store((QK_GLOBAL u32 *)(QK_BUFFER(0, u8) + args.to[4 * k + c]) + row, end - row,
                               values[k]);
            }
        }
    }
}
