// Memory for the C++ shims. Running out ends the program, since their libraries cannot be trusted
// to go on.
#pragma once

#include <new>

extern "C" {
#include "converter.h"
}

inline void end_when_new_fails() { std::set_new_handler(converter_out_of_memory); }

template <class T> T *allocate(ens_arena *arena, size_t count) {
    void *memory = ens_alloc(arena, count, sizeof(T));
    if (!memory)
        converter_out_of_memory();
    return static_cast<T *>(memory);
}
