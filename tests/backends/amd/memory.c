/* Keeps the blocks that kernels may touch in a search tree. */
#include "tests/backends/amd/memory.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

struct block {
    u64 start, end;
};

static void *tree;
static struct block latest; /* most accesses are to the block of the one before */

/* Blocks that overlap are equal. */
static int compare(const void *x, const void *y) {
    const struct block *a = x, *b = y;
    return a->end <= b->start ? -1 : b->end <= a->start;
}

static struct block *block_at(u64 address) {
    struct block *const *found = tfind(&(struct block){address, address + 1}, &tree, compare);
    return found ? *found : NULL;
}

bool memory_add(const void *start, size_t bytes) {
    struct block *block = allocate(sizeof *block);
    *block = (struct block){(u64)start, (u64)start + bytes};
    struct block *const *found = tsearch(block, &tree, compare);
    if (found && *found == block)
        return true;
    free(block);
    return false;
}

size_t memory_remove(const void *start) {
    struct block *block = block_at((u64)start);
    if (!block || block->start != (u64)start)
        return 0;
    const size_t bytes = block->end - block->start;
    tdelete(block, &tree, compare);
    free(block);
    latest = (struct block){0};
    return bytes;
}

u8 *memory_at(u64 address, size_t bytes) {
    if (address < latest.start || address >= latest.end) {
        const struct block *block = block_at(address);
        if (!block)
            stop("out of bounds: %zu bytes at %#" PRIx64 ", which is in no allocation", bytes, address);
        latest = *block;
    }
    if (bytes > latest.end - address)
        stop("out of bounds: %zu bytes at %" PRIu64 ", in an allocation of %" PRIu64, bytes,
             address - latest.start, latest.end - latest.start);
    return (u8 *)address;
}

void *allocate(size_t bytes) {
    void *memory = NULL;
    if (posix_memalign(&memory, bytes < 4096 ? 16 : 4096, bytes + 16) != 0)
        stop("the host has no memory for %zu bytes", bytes);
    return memset(memory, 0, bytes + 16);
}
