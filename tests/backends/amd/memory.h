/* The blocks of the host's memory that kernels may touch. The caller holds the runtime's lock. */
#ifndef AMD_MEMORY_H
#define AMD_MEMORY_H

#include "tests/backends/amd/machine.h"

/* False if the block overlaps another. Up to the next multiple of 16, its bytes must be readable. */
bool memory_add(const void *start, size_t bytes);

/* Gives the block's size, or 0 if none starts there. */
size_t memory_remove(const void *start);

/* Stops the run unless the bytes lie within one block. */
u8 *memory_at(u64 address, size_t bytes);

/* Zeroed memory for the interpreter itself. It stops the run if there is none. */
void *allocate(size_t bytes);

#endif
