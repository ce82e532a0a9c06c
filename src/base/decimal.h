// Numbers as text, fast enough for files that hold millions. Nothing here depends on the locale.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { ENS_LONGEST_FLOAT = 15, ENS_LONGEST_INTEGER = 20 };

// Each writes at most its longest, with no final zero, and gives the place after it.
// A float is spelt in the shortest way that reads back the same.
char *ens_put_float(char *to, float value);
char *ens_put_integer(char *to, int64_t value);

#ifdef __cplusplus
}
#endif
