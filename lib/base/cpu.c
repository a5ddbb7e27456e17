#include "base/cpu.h"

#include "platform/system.h"

#include <string.h>

static nmti_cpu best_target(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt"))
        return NMTI_CPU_BASELINE;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return NMTI_CPU_SSE4;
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
    if (cap && strcmp(cap, "sse4") == 0 && best > NMTI_CPU_SSE4)
        return NMTI_CPU_SSE4;
    return best;
}

void nmti_cpu_leave_avx(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroupper");
#endif
}
