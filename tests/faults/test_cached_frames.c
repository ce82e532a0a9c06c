// A cached frame whose checksum is right may still hold nonsense.
#include "effects/liquid/liquid.h"
#include "support/liquids.h"

static ensue_status read_back(const ensue_liquid *liquid, ens_moment moment) {
    ens_blob written, read;
    ens_blob_label label = {ENS_BLOB_FRAME};
    CHECK_OK(ens_blob_begin(arena, &ens_liquid_format, label, &written));
    CHECK_OK(ens_moment_pass(&written, arena, &liquid->stage, &moment));
    CHECK(!ens_blob_open(&ens_liquid_format, written.written.at, written.written.count, &label,
                         &read));
    return ens_moment_pass(&read, arena, &liquid->stage, &(ens_moment){0});
}

TEST(values_that_would_spoil_the_surface_are_refused) {
    const ens_mesh ball = ball_at(d3(0, 0, 0), 0.5);
    ensue_liquid_settings settings = plain_settings("tar", 0.2);
    const ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    ens_moment moment;
    CHECK_OK(ens_moment_take(&liquid->sim, arena, &moment));
    float *const values[] = {&moment.fade, moment.phi, moment.velocity[0] + ENS_TILE_CELLS,
                             (float *)moment.skin};
    for (size_t i = 0; i < ENS_COUNT(values); i++) {
        CHECK_OK(read_back(liquid, moment));
        const float sound = *values[i];
        *values[i] = -1e30f;
        CHECK(read_back(liquid, moment) == ENSUE_BAD_INPUT);
        *values[i] = sound;
    }
}

RUN_TESTS(CASE(values_that_would_spoil_the_surface_are_refused))
