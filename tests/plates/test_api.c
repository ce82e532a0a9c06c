// The plain-array API's settings, errors and arrays.
#include "geometry/measure.h"
#include "support/plates_trial.h"
#include <string.h>

TEST(settings_come_from_presets_and_may_grow) {
    struct {
        ensue_plates_settings known;
        double later;
    } newer;
    CHECK(ensue_plates_settings_init(&newer.known, sizeof newer, "stone"));
    CHECK(newer.known.struct_size == sizeof newer && newer.later == 0);
    CHECK(newer.known.rigidity == 1 && !newer.known.heal && isnan(newer.known.thickness));
    CHECK(!ensue_plates_settings_init(&newer.known, sizeof newer, "jelly"));
    CHECK(!ensue_plates_settings_init(&newer.known, 8, NULL));

    const ens_mesh sheet = skin_sheet(2);
    const ensue_mesh skin = ens_mesh_export(&sheet);
    ensue_plates *plates;
    CHECK_OK(ensue_plates_create(context, &skin, &newer.known, &plates));
    CHECK(!ensue_plates_values(plates, 99) && !ensue_plates_labels(plates, 99));
    ensue_plates_destroy(plates);
}

TEST(bad_settings_and_skins_are_refused) {
    ens_mesh sheet = skin_sheet(2);
    const ensue_mesh skin = ens_mesh_export(&sheet);
    ensue_plates *plates;
    ensue_plates_settings settings = {0};
    CHECK_FAILS(ensue_plates_create(context, &skin, &settings, &plates), ENSUE_BAD_SETTING,
                "settings_init");
    settings = plain_plates(0, 1);
    CHECK_FAILS(ensue_plates_create(context, &skin, &settings, &plates), ENSUE_BAD_SETTING,
                "count");
    settings = plain_plates(4, NAN);
    CHECK_FAILS(ensue_plates_create(context, &skin, &settings, &plates), ENSUE_BAD_SETTING,
                "rigidity");
    settings = plain_plates(4, 1);
    settings.point_density = (const float[9]){1, INFINITY};
    CHECK_FAILS(ensue_plates_create(context, &skin, &settings, &plates), ENSUE_BAD_INPUT,
                "point_density[1]");
    settings.point_density = NULL;
    memset(sheet.points, 0, sheet.point_count * sizeof *sheet.points);
    CHECK_FAILS(ensue_plates_create(context, &skin, &settings, &plates), ENSUE_BAD_INPUT,
                "no surface");
    CHECK(!plates);
}

TEST(a_bad_step_changes_nothing) {
    trial t = trial_begin(skin_sheet(2), plain_plates(4, 1));
    float points[27] = {0};
    CHECK_FAILS(ensue_plates_step(t.plates, points, 8, 0.1, NULL), ENSUE_BAD_INPUT, "topology");
    CHECK_FAILS(ensue_plates_step(t.plates, points, 9, -1, NULL), ENSUE_BAD_SETTING, "seconds");
    points[5] = NAN;
    CHECK_FAILS(ensue_plates_step(t.plates, points, 9, 0.1, NULL), ENSUE_BAD_INPUT, "points[5]");
    trial_run(&t, move_stretch, 0, 0.25, 24);
    CHECK(farthest_apart(t.mesh.points, t.rest, t.mesh.point_count) == 0);
}

static ens_d3 move_collapse(ens_d3 p, double amount) { return d3_scale(p, 1 - amount); }

TEST(a_skin_that_collapses_to_a_point_comes_back_whole) {
    ensue_plates_settings settings = plain_plates(40, 0.9);
    settings.buckle = 1;
    trial t = trial_begin(skin_limb(8), settings);
    trial_run(&t, move_collapse, 1, 1 / 24.0, 24);
    trial_run(&t, move_collapse, 1, 0.25, 24);
    CHECK(farthest_apart(t.mesh.points, t.rest, t.mesh.point_count) > 0.5);
    trial_run(&t, move_collapse, 0, 1 / 24.0, 24);
    trial_run(&t, move_collapse, 0, 1, 24);
    CHECK_BETWEEN(farthest_apart(t.mesh.points, t.rest, t.mesh.point_count), 0, 1e-6);
}

TEST(corners_say_where_on_the_skin_they_came_from) {
    ensue_plates_settings settings = plain_plates(9, 1);
    settings.thickness = 0.05;
    const trial t = trial_begin(skin_sheet(3), settings);
    const int32_t *faces = ensue_plates_labels(t.plates, ENSUE_PLATES_SKIN_FACE);
    const int32_t *corners = ensue_plates_labels(t.plates, ENSUE_PLATES_SKIN_CORNERS);
    const float *weights = ensue_plates_values(t.plates, ENSUE_PLATES_WEIGHTS);
    for (uint32_t f = 0; f < t.mesh.face_count; f++)
        for (uint32_t c = t.mesh.face_start[f]; c < t.mesh.face_start[f + 1]; c++) {
            ens_v3 miss = t.rest[t.mesh.corner_point[c]];
            for (uint32_t i = 3 * c; i < 3 * c + 3; i++) {
                CHECK(corners[i] / 4 == faces[f]);
                miss = v3_madd(miss, t.skin.points[t.skin.corner_point[corners[i]]], -weights[i]);
            }
            CHECK_BETWEEN(hypotf(miss.x, miss.y), 0, 1e-6);
        }
}

TEST(normals_follow_the_faces_through_bends_and_buckles) {
    ensue_plates_settings settings = plain_plates(30, 0.85);
    settings.thickness = NAN;
    settings.buckle = 1;
    settings.detail = 12;
    trial t = trial_begin(skin_limb(24), settings);
    trial_run(&t, move_bend, 1, 0.5, 24);
    CHECK(trial_mean(&t, t.buckle) > 1e-3);
    const ens_v3 *normals = (const ens_v3 *)ensue_plates_values(t.plates, ENSUE_PLATES_NORMAL);
    double agreement[3] = {0}, area[3] = {0};
    for (uint32_t f = 0; f < t.mesh.face_count; f++) {
        const ens_d3 facing = ens_face_area_vector(&t.mesh, f);
        const ens_v3 normal = normals[t.mesh.face_start[f]];
        CHECK_NEAR(v3_length(normal), 1, 1e-4);
        agreement[t.sides[f]] += d3_dot(facing, to_d3(normal));
        area[t.sides[f]] += d3_length(facing);
    }
    for (int side = 0; side < 3; side++)
        CHECK_BETWEEN(agreement[side] / area[side], 0.985, 1);
}

RUN_TESTS(CASE(settings_come_from_presets_and_may_grow), CASE(bad_settings_and_skins_are_refused),
          CASE(a_bad_step_changes_nothing), CASE(a_skin_that_collapses_to_a_point_comes_back_whole),
          CASE(corners_say_where_on_the_skin_they_came_from),
          CASE(normals_follow_the_faces_through_bends_and_buckles))
