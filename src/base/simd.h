// Vector instructions. Hot loops are plain C that the compiler vectorises lane by lane, so every
// version of them gives the same bytes.
#pragma once

// Compiles a function for AVX2 as well, and lets the loader pick. ThreadSanitizer cannot start a
// program that does so.
#if defined(__x86_64__) && defined(__linux__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__) && !defined(ENSUE_PORTABLE)
#define ENS_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define ENS_VECTORIZED
#endif

// The same for one whose work is in the functions that it calls, which become part of each version.
#define ENS_VECTORIZED_WHOLE ENS_VECTORIZED __attribute__((flatten))

// The next loop's iterations are independent.
#define ENS_EACH_LANE _Pragma("omp simd")

// For helpers of vectorised loops, which must become part of each version.
#define ENS_INLINE static inline __attribute__((always_inline))

// Unlike fminf and fmaxf, these are single instructions.
ENS_INLINE float ens_minf(float a, float b) { return a < b ? a : b; }
ENS_INLINE float ens_maxf(float a, float b) { return a > b ? a : b; }
// NaN becomes `low`.
ENS_INLINE float ens_clampf(float x, float low, float high) {
    return ens_minf(ens_maxf(x, low), high);
}
