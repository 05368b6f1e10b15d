/* The kernels of grinding: the search for a nonce that gives a digest with enough zero bits. A lane tries one
 * nonce at a time. A module includes tree.h first, and defines:
 *
 *   hash_seed(seed, args, constants)              8 words that all attempts share
 *   hash_nonce(digest, block, args, constants)    of the seed, the nonce's two words and zeros */

/* One item writes the seed to the start of the findings. */
QK_KERNEL(seed, grind_args, 1) {
    QK_BUFFERS((u32, findings));
    QK_FOR_ITEMS (i) {
        u32x seed[8];
        hash_seed(seed, args, QK_TABLE(u32));
        store_hashes(findings, 0, 1, seed);
    }
}

/* The first of an item's attempts that succeeds, counted from the start of the launch. */
QK_FUNCTION u32 attempt_nonces(QK_GLOBAL const u32 *seed, u32 first, u32 end, u32 step, const grind_args args,
                               QK_CONSTANT u32 *constants) {
    u32x block[16], best = u32x_splat(GRIND_NONE);
    QK_UNROLL
    for (u32 k = 0; k < 16; k++)
        block[k] = u32x_splat(k < 8 ? seed[k] : 0);
    QK_NO_UNROLL
    for (u32 at = first; at < end; at += step) {
        const u64 attempt = args.first + at;
        u32x digest[8];
        block[8] = u32x_lane_numbers() + ((u32)attempt & ((1U << args.low_bits) - 1));
        block[9] = u32x_splat((u32)(attempt >> args.low_bits));
        hash_nonce(digest, block, args, constants);
        const u32x ones = (digest[0] & args.zeros[0]) | (digest[1] & args.zeros[1]);
        best = u32x_min(best, (u32x_lane_numbers() + at) | (0U - u32x_min(ones, u32x_splat(1))));
    }
    u32 least = GRIND_NONE;
    for (u32 lane = 0; lane < QK_U32_LANES; lane++)
        least = u32x_lane(best, lane) < least ? u32x_lane(best, lane) : least;
    return least;
}

/* Writes each group's first success to the findings, after the seed. Shared memory has a word for each item.
 */
QK_KERNEL(grind, grind_args, MERKLE_ITEMS) {
    QK_BUFFERS((u32, findings));
    QK_LOCAL u32 *found = QK_SHARED(u32);
    const u32 first = QK_GROUP * args.attempts;
    QK_FOR_ITEMS (i) {
        found[i] = attempt_nonces(findings, first + i * QK_U32_LANES, first + args.attempts,
                                  QK_ITEMS * QK_U32_LANES, args, QK_TABLE(u32));
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        if (i == 0) {
            u32 least = GRIND_NONE;
            for (u32 k = 0; k < QK_ITEMS; k++)
                least = found[k] < least ? found[k] : least;
            findings[8 + QK_GROUP] = least;
        }
    }
}
