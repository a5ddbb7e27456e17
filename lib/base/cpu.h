/* Kernels are written once and chosen at run time.
 *
 * A file named *.simd.c is compiled once for each CPU target. It defines
 *     void NMTI_KERNEL(nmti_scale_row)(float *row, size_t count) { ... }
 * and its header declares
 *     typedef void nmti_scale_row_fn(float *row, size_t count);
 *     NMTI_DECLARE_KERNEL(nmti_scale_row);
 * Callers choose once, outside their loops:
 *     nmti_scale_row_fn *scale_row = NMTI_CHOOSE(nmti_scale_row);
 *
 * Every target must give the same bits: no FMA, no approximate reciprocals. */
#ifndef NMTI_BASE_CPU_H
#define NMTI_BASE_CPU_H

typedef enum nmti_cpu {
    NMTI_CPU_BASELINE,
    NMTI_CPU_SSE4,
    NMTI_CPU_AVX2,
} nmti_cpu;

/* The best target that the machine runs, capped by NMT_CPU=baseline|sse4|avx2. Only x86-64 has
 * several: NEON and Wasm SIMD are the baseline of their builds. */
nmti_cpu nmti_cpu_target(void);

/* Call after ISA-L, which returns with the upper halves of the AVX registers in use. Until they are
 * cleared, SSE instructions wait for them, and run many times slower on some processors. */
void nmti_cpu_leave_avx(void);

#ifndef NMTI_TARGET
#define NMTI_TARGET baseline
#endif
#define NMTI_JOIN(name, target) name##_##target
#define NMTI_FOR_TARGET(name, target) NMTI_JOIN(name, target)
#define NMTI_KERNEL(name) NMTI_FOR_TARGET(name, NMTI_TARGET)

#ifdef __x86_64__
#define NMTI_DECLARE_KERNEL(name) name##_fn name##_baseline, name##_sse4, name##_avx2
#define NMTI_CHOOSE(name) \
    (((name##_fn *const[]){name##_baseline, name##_sse4, name##_avx2})[nmti_cpu_target()])
#else
#define NMTI_DECLARE_KERNEL(name) name##_fn name##_baseline
#define NMTI_CHOOSE(name) name##_baseline
#endif

/* Before a loop: no iteration reads what another writes, so it may be vectorised. */
#ifdef __clang__
#define NMTI_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define NMTI_INDEPENDENT _Pragma("GCC ivdep")
#endif

/* For a kernel body that is specialised by being called with constants. */
#define NMTI_INLINE static inline __attribute__((always_inline))

#endif
