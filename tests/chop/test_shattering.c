// Food that breaks where it is hit.
#include "formats/formats.h"
#include "support/bar_shots.h"

static ens_affine flying(double t) { return test_shift(-0.56 + 0.5 * t, SIDE / 2, 0); }
static ens_mesh stone(void) { return test_box(d3(0.02, 0.01, 0.01), d3(0, 0, 0)); }

TEST(a_hit_shatters_finest_where_it_lands) {
    const ens_scene scene = shot_of(bar(), NULL, stone(), flying);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY, "technique", "shatter", "shards", "30"));
    CHECK_BETWEEN(pieces.count, 30, 33);
    const ens_event *first = ens_context_record(context)->events.at;
    CHECK_NEAR(first->time, 1, 1e-4);
    size_t near = 0;
    for (size_t k = 0; k < pieces.count; k++)
        near += ens_mesh_solid(&pieces.at[k]).centroid.x < 0;
    CHECK(near > 2 * (pieces.count - near));

    ens_shot reseeded = ens_shot_default(0, 48);
    reseeded.seed = 1;
    for (int k = 0; k < 2; k++) {
        ens_scene result;
        CHECK_OK(test_chop(&scene, k ? &reseeded : NULL,
                           FLAGS(CUT_ONLY, "technique", "shatter", "shards", "30"), &result));
        CHECK((volume(test_pieces_at(&result, 2).at) == volume(pieces.at)) == (k == 0));
    }
}

TEST(cracks_are_rough_unless_told_not_to_be) {
    const ens_scene scene = shot_of(bar(), NULL, stone(), flying);
    const char *const roughness[] = {"0", "1"};
    for (int k = 0; k < 2; k++) {
        const ens_mesh shard = cut(&scene, FLAGS(CUT_ONLY, "technique", "shatter", "shards", "2",
                                                 "shard-roughness", roughness[k]))
                                   .at[0];
        const ens_attribute *internal = ens_mesh_find(&shard, "internal");
        ens_d3 sum = {0};
        double area = 0;
        for (uint32_t f = 0; f < shard.face_count; f++) {
            const ens_d3 face = d3_scale(ens_face_area_vector(&shard, f), internal->labels[f]);
            sum = d3_add(sum, face);
            area += d3_length(face);
        }
        CHECK_BETWEEN(area / d3_length(sum), k ? 1.03 : 1, k ? 2 : 1.0001);
    }
}

TEST(shards_leave_with_a_share_of_the_blow) {
    const ens_scene scene = shot_of(bar(), NULL, stone(), flying);
    ens_shot weightless = ens_shot_default(0, 26);
    weightless.gravity = d3(0, 0, 0);
    ens_scene result;
    CHECK_OK(test_chop(&scene, &weightless,
                       FLAGS("knife", "Knife", "technique", "shatter", "shards", "8",
                             "knife-action", "impulse", "floor", "false"),
                       &result));
    const test_pieces before = test_pieces_at(&result, 25 / 24.0),
                      after = test_pieces_at(&result, 26 / 24.0);
    double momentum = 0;
    for (size_t k = 0; k < after.count; k++) {
        const ens_d3 move =
            d3_sub(ens_mesh_solid(&after.at[k]).centroid, ens_mesh_solid(&before.at[k]).centroid);
        CHECK_BETWEEN(24 * d3_length(move), 0.01, 0.5);
        momentum += 24 * move.x * volume(&after.at[k]);
    }
    CHECK_BETWEEN(momentum / (0.1 * SECTION), 0.1 * 0.5, 0.6 * 0.5);
}

static ens_affine falling(double t) { return test_shift(0, 0.5 - 0.5 * fmin(t, 1.001), 0); }

TEST(an_open_prop_shatters_when_it_falls_on_a_still_floor) {
    ens_scene read = {0}, result;
    const char *path = test_data("assets/props/kaykit/pot_A.gltf");
    CHECK_OK(
        ens_read_scenes(context, arena, &(ens_names){&path, 1}, &(ens_read_options){0}, &read));
    const ens_scene scene =
        shot_of(read.objects.at[0]->mesh, falling, test_box(d3(9, 1, 9), d3(0, -0.49, 0)), NULL);
    CHECK_OK(
        test_chop(&scene, NULL, FLAGS(CUT_ONLY, "technique", "shatter", "shards", "12"), &result));
    const test_pieces pieces = test_pieces_at(&result, 2);
    double total = 0;
    for (size_t k = 0; k < pieces.count; k++) {
        CHECK(mesh_is_closed(&pieces.at[k]));
        total += volume(&pieces.at[k]);
    }
    CHECK_BETWEEN(pieces.count, 12, 15);
    CHECK_NEAR(total / volume(test_pieces_at(&result, 0).at), 1, 1e-4);
}

TEST(cutting_with_the_simulation_shatters_alike) {
    const ens_scene scene = shot_of(bar(), NULL, stone(), flying);
    const ens_shot shot = ens_shot_default(0, 25);
    ens_scene result;
    CHECK_OK(test_chop(&scene, &shot,
                       FLAGS("knife", "Knife", "technique", "shatter", "shards", "6", "inside",
                             "plain", "recut", "true", "max-pieces", "10"),
                       &result));
    CHECK(test_pieces_at(&result, 25 / 24.0).count == 6);
}

static ens_affine flying_past(double t) { return test_shift(t - 1, 0.1, 0); }

TEST(a_hit_that_misses_is_explained) {
    ens_scene scene = shot_of(bar(), NULL, stone(), flying_past), result;
    CHECK_FAILS(test_chop(&scene, NULL, FLAGS(CUT_ONLY, "technique", "shatter"), &result),
                ENSUE_BAD_INPUT, "Knife never hits Food");
}

RUN_TESTS(CASE(a_hit_shatters_finest_where_it_lands), CASE(cracks_are_rough_unless_told_not_to_be),
          CASE(shards_leave_with_a_share_of_the_blow),
          CASE(an_open_prop_shatters_when_it_falls_on_a_still_floor),
          CASE(cutting_with_the_simulation_shatters_alike), CASE(a_hit_that_misses_is_explained))
