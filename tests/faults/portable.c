// Stands in for the compiler's record of the processor, and leaves it empty. So in ensue-portable
// each ENS_VECTORIZED function takes the path that it would on a processor without AVX2.
#include <stdlib.h>

#ifdef __x86_64__
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
struct {
    unsigned vendor, type, subtype, features;
} __cpu_model;
unsigned __cpu_features2[8];

int __cpu_indicator_init(void);
int __cpu_indicator_init(void) { return 0; }
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

// A compiler that keeps its record elsewhere would make the comparison an empty one.
__attribute__((constructor)) static void check_deceived(void) {
    if (__builtin_cpu_supports("avx2"))
        abort();
}
#endif
