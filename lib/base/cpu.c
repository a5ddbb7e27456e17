#include "base/cpu.h"

#include "platform/system.h"

#include <string.h>

static nmti_cpu best_target(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return NMTI_CPU_BASELINE;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return NMTI_CPU_AVX512;
    return NMTI_CPU_AVX2;
#else
    return NMTI_CPU_BASELINE;
#endif
}

nmti_cpu nmti_cpu_target(void)
{
    nmti_cpu best = best_target();
    const char *cap = nmti_os_environment("NMT_CPU");
    if (cap && strcmp(cap, "baseline") == 0)
        return NMTI_CPU_BASELINE;
    if (cap && strcmp(cap, "avx2") == 0 && best > NMTI_CPU_AVX2)
        return NMTI_CPU_AVX2;
    return best;
}
