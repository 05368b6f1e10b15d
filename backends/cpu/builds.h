/* The builds of the kernels, one for each instruction set. */
#ifndef QN_CPU_BUILDS_H
#define QN_CPU_BUILDS_H

#include "backends/backend.h"
#include "backends/cpu/group.h"

struct qn_cpu_build {
    const char *name;
    const char *instructions; /* for people */
    unsigned vector_bytes;
    bool (*runs_here)(void);
};

/* From the plainest, which runs anywhere, to the widest. */
extern const struct qn_cpu_build qn_cpu_builds[];
extern const unsigned qn_cpu_build_count;

/* Adds the processor's AES and SHA-256 instructions to the facts. They come and go apart from the vector
 * width, so each build has code with and without them. */
void qn_cpu_find_crypto(struct qn_device_facts *facts);

/* Likewise for IFMA. A module that uses it has the image "avx512ifma" in place of "avx512". Without IFMA its
 * arithmetic is scalar, so other processors with AVX-512 lose nothing by taking its image for AVX2. */
void qn_cpu_find_ifma(struct qn_device_facts *facts);

#endif
