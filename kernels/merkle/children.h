/* The kernel for trees whose nodes take columns after their children, as a leaf would after its first block.
 * A module includes tree.h first, and defines:
 *
 *   hash_children(state, block, constants)   takes two digests as block 0 of a longer message */

/* Leaves the states from which `leaves` goes on. */
QK_KERNEL(children, merkle_args, MERKLE_ITEMS) {
    QK_BUFFERS((u32, states)(const u32, children));
    QK_FOR_ITEMS (i) {
        QK_NO_UNROLL
        for (u32 at = i * QK_U32_LANES; at < args.tile; at += QK_ITEMS * QK_U32_LANES) {
            const u32 row = QK_GROUP * args.tile + at;
            u32x block[MERKLE_BLOCK], state[HASH_STATE_WORDS];
            load_children(block, children, row, args.tile);
            hash_start(state);
            hash_children(state, block, QK_TABLE(u32));
            end_rows(states, state, row, args);
        }
    }
}
