// Stops with a message on a processor that the linked Jolt would crash on. Jolt's own initialisers
// already use AVX2, so the check has to run before any library's.
#include <stdio.h>
#include <unistd.h>

#ifdef ENSUE_NEEDS_AVX2
static void require_avx2(void) {
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2"))
        return;
    fputs("ensue: this build uses a Jolt library that needs AVX2, which this processor lacks; "
          "build Ensue on this machine, in a new build folder\n",
          stderr);
    _exit(1);
}

__attribute__((section(".preinit_array"), used)) static void (*const check)(void) = require_avx2;
#endif
