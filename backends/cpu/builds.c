/* Which builds there are, and what each needs of the processor. The flags are in CMakeLists.txt. */
#include "backends/cpu/builds.h"

#include "support/bits.h"

#include <stdio.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

static bool always(void) {
    return true;
}

#ifdef __x86_64__

static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
}

const struct qn_cpu_build qn_cpu_builds[] = {
    {"baseline", "SSE2", 16, always},
    {"avx2", "AVX2", 32, has_avx2},
    {"avx512", "AVX-512", 64, has_avx512},
};

#elif defined(__aarch64__)
const struct qn_cpu_build qn_cpu_builds[] = {{"baseline", "NEON", 16, always}};
#else
const struct qn_cpu_build qn_cpu_builds[] = {{"baseline", "portable C", 16, always}};
#endif

const unsigned qn_cpu_build_count = QN_COUNT(qn_cpu_builds);

void qn_cpu_find_crypto(struct qn_device_facts *facts) {
#if defined(__x86_64__)
    unsigned a = 0, b = 0, c = 0, d = 0;
    facts->has_aes = __builtin_cpu_supports("aes");
    facts->has_sha = __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_SHA);
#elif defined(__aarch64__)
    facts->has_aes = getauxval(AT_HWCAP) & HWCAP_AES;
    facts->has_sha = getauxval(AT_HWCAP) & HWCAP_SHA2;
#endif
    const size_t length = strlen(facts->info.detail);
    snprintf(facts->info.detail + length, sizeof facts->info.detail - length, "%s%s",
             facts->has_aes ? ", AES" : "", facts->has_sha ? ", SHA" : "");
}

void qn_cpu_find_ifma(struct qn_device_facts *facts) {
    if (strcmp(facts->target, "avx512") != 0)
        return;
#ifdef __x86_64__
    facts->has_ifma = __builtin_cpu_supports("avx512ifma");
#endif
    snprintf(facts->second_target, sizeof facts->second_target, "%s",
             facts->has_ifma ? "avx512ifma" : "avx2");
    const size_t length = strlen(facts->info.detail);
    snprintf(facts->info.detail + length, sizeof facts->info.detail - length, "%s",
             facts->has_ifma ? ", IFMA" : "");
}
