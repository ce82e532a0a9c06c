// The liquid's checkpoints and cached frames. An input is one without its checksum, which is added
// here so that the fuzzer gets past it.
#include "fuzz/fuzz.h"

#include "base/text.h"
#include "effects/liquid/blob.h"
#include "effects/liquid/liquid.h"
#include "geometry/shapes.h"
#include <string.h>

// Using a liquid is far slower than reading it, so only one in this many is used.
enum { USE_EVERY = 8 };

static ensue_liquid *liquid;

static void put_seed(const char *folder, const char *name, const void *bytes, size_t size) {
    ENS_SCRATCH(scratch);
    if (folder)
        fuzz_put(ens_format(&scratch, "%s/%s", folder, name), bytes, size - sizeof(uint64_t));
}

static void create_liquid(ensue_context *context) {
    ENS_SCRATCH(scratch);
    ens_mesh box;
    ensue_liquid_settings settings;
    FUZZ_CHECK(ens_shape_box(&scratch, d3(1, 1, 1), &box) == ENSUE_OK);
    FUZZ_CHECK(ensue_liquid_settings_init(&settings, sizeof settings, NULL));
    settings.voxel = 0.5;
    settings.max_substeps = 2;
    settings.markers = 1;
    settings.detail = 1;
    const ensue_mesh character = ens_mesh_export(&box);
    FUZZ_CHECK(ensue_liquid_create(context, &character, NULL, &settings, &liquid) == ENSUE_OK);
    FUZZ_CHECK(ensue_liquid_step(liquid, NULL, NULL, 0.04) == ENSUE_OK);
}

static ens_bytes with_checksum(ens_arena *arena, const uint8_t *data, size_t size) {
    ens_blob blob = {.arena = arena};
    FUZZ_CHECK(ens_bytes_append(arena, &blob.written, data, size) == ENSUE_OK);
    FUZZ_CHECK(ens_blob_finish(&blob) == ENSUE_OK);
    return blob.written;
}

static void prepare_checkpoint(ensue_context *context, const char *seeds) {
    create_liquid(context);
    const void *bytes;
    size_t size;
    FUZZ_CHECK(ensue_liquid_save(liquid, &bytes, &size) == ENSUE_OK);
    put_seed(seeds, "box", bytes, size);
}

static void run_checkpoint(ensue_context *context, const uint8_t *data, size_t size) {
    (void)context;
    ENS_SCRATCH(scratch);
    const ens_bytes bytes = with_checksum(&scratch, data, size);
    const ensue_status status = ensue_liquid_load(liquid, bytes.at, bytes.count);
    FUZZ_CHECK(status == ENSUE_OK || status == ENSUE_BAD_INPUT);
    if (status != ENSUE_OK || ens_hash_bytes(0, data, size) % USE_EVERY)
        return;
    ensue_mesh surface;
    if (ensue_liquid_step(liquid, NULL, NULL, 0.01) == ENSUE_OK) // it may diverge, and say so
        FUZZ_CHECK(ensue_liquid_surface(liquid, &surface) == ENSUE_OK);
}

static void prepare_frame(ensue_context *context, const char *seeds) {
    ENS_SCRATCH(scratch);
    create_liquid(context);
    ens_moment moment;
    ens_blob blob;
    FUZZ_CHECK(ens_moment_take(&liquid->sim, &scratch, &moment) == ENSUE_OK);
    FUZZ_CHECK(ens_blob_begin(&scratch, &ens_liquid_format, (ens_blob_label){ENS_BLOB_FRAME},
                              &blob) == ENSUE_OK);
    FUZZ_CHECK(ens_moment_pass(&blob, &scratch, &liquid->stage, &moment) == ENSUE_OK);
    put_seed(seeds, "box", blob.written.at, blob.written.count);
}

static void run_frame(ensue_context *context, const uint8_t *data, size_t size) {
    ENS_SCRATCH(scratch);
    const ens_bytes bytes = with_checksum(&scratch, data, size);
    ens_blob blob;
    ens_blob_label label;
    if (ens_blob_open(&ens_liquid_format, bytes.at, bytes.count, &label, &blob))
        return;
    ens_moment moment = {0};
    const ensue_status status = ens_moment_pass(&blob, &scratch, &liquid->stage, &moment);
    FUZZ_CHECK(status == ENSUE_OK || status == ENSUE_BAD_INPUT);
    if (status != ENSUE_OK || ens_hash_bytes(0, data, size) % USE_EVERY)
        return;
    ens_liquid_result result;
    FUZZ_CHECK(ens_liquid_result_create(context, &scratch, &liquid->stage, &liquid->rules, &moment,
                                        &result) == ENSUE_OK);
    for (uint32_t point = 0; point < result.surface.point_count; point++)
        FUZZ_CHECK(v3_finite(result.surface.points[point]));
}

const fuzz_target fuzz_checkpoint = {"checkpoint", run_checkpoint, fuzz_mutate_word,
                                     prepare_checkpoint};
const fuzz_target fuzz_frame = {"frame", run_frame, fuzz_mutate_word, prepare_frame};
