#include "fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// libFuzzer's interface.
int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

static const fuzz_target *const TARGETS[] = {
    &fuzz_gltf,       &fuzz_obj,   &fuzz_mtl,  &fuzz_ply,    &fuzz_pc2, &fuzz_cache,
    &fuzz_checkpoint, &fuzz_frame, &fuzz_chop, &fuzz_plates, &fuzz_shot};
static const fuzz_target *target;

void fuzz_fail(const char *what, const char *file, int line) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    abort();
}

void fuzz_put(const char *path, const void *bytes, size_t size) {
    remove(path); // replacing a file would wait for the disk
    FILE *file = fopen(path, "wbe");
    FUZZ_CHECK(file && (!size || fwrite(bytes, 1, size, file) == size) && fclose(file) == 0);
}

// libFuzzer passes over flags that start with two dashes.
static const char *flag_value(char **words, const char *flag) {
    for (; *words; words++)
        if (strncmp(*words, flag, strlen(flag)) == 0)
            return *words + strlen(flag);
    return NULL;
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    (void)argc;
    const char *name = flag_value(*argv, "--target=");
    for (size_t i = 0; i < ENS_COUNT(TARGETS); i++)
        if (!name)
            puts(TARGETS[i]->name);
        else if (strcmp(TARGETS[i]->name, name) == 0)
            target = TARGETS[i];
    if (!name)
        exit(0);
    FUZZ_CHECK(target);
    static ensue_context *lasting;
    if (target->prepare) {
        lasting = ensue_context_create(1);
        target->prepare(lasting, flag_value(*argv, "--seeds="));
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ensue_context *context = ensue_context_create(1);
    target->run(context, data, size);
    ensue_context_destroy(context);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    ens_random random = ens_random_stream(seed, 0);
    const bool by_format = target->mutate && ens_random_bits(&random) % 4;
    const size_t changed = by_format ? target->mutate(data, size, most, &random) : 0;
    return changed ? changed : LLVMFuzzerMutate(data, size, most);
}
