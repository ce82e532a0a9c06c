// One libFuzzer program holds every target: `ensue-fuzz --target=NAME CORPUS`. See run.sh.
#pragma once

#include "base/context.h"
#include "base/random.h"

typedef struct fuzz_target {
    const char *name;
    // Reads the bytes as a user's file. It may refuse them, and must not crash, leak or hang.
    void (*run)(ensue_context *context, const uint8_t *data, size_t size);
    // Optional. Changes the bytes in a way that suits their format, and gives their new size; 0
    // leaves it to libFuzzer.
    size_t (*mutate)(uint8_t *data, size_t size, size_t most, ens_random *random);
    // Optional. Runs once, and adds to `seeds` what seeds.py cannot make. That may be NULL.
    void (*prepare)(ensue_context *context, const char *seeds);
} fuzz_target;

extern const fuzz_target fuzz_gltf, fuzz_obj, fuzz_mtl, fuzz_ply, fuzz_pc2, fuzz_cache,
    fuzz_checkpoint, fuzz_frame, fuzz_chop, fuzz_plates, fuzz_shot;

_Noreturn void fuzz_fail(const char *what, const char *file, int line);
#define FUZZ_CHECK(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))

// Writes a file in the working folder, which is the fuzzer's own.
void fuzz_put(const char *path, const void *bytes, size_t size);

// Changes one value in the JSON text that runs up to the first zero byte.
size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t most, ens_random *random);
// Replaces one 32-bit word with a troublesome integer or float.
size_t fuzz_mutate_word(uint8_t *data, size_t size, size_t most, ens_random *random);
