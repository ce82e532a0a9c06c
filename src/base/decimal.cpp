#include "base/decimal.h"

#include <charconv>

char *ens_put_float(char *to, float value) {
    return std::to_chars(to, to + ENS_LONGEST_FLOAT, value).ptr;
}

char *ens_put_integer(char *to, int64_t value) {
    return std::to_chars(to, to + ENS_LONGEST_INTEGER, value).ptr;
}
