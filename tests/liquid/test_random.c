// What must hold for any character, on seeded shots. ENSUE_SHOTS=1000 makes a long run.
#include "geometry/combine.h"
#include "geometry/measure.h"
#include "geometry/winding.h"
#include "support/liquids.h"
#include "support/random_shots.h"
#include <string.h>

static const char *const PRESETS[] = {"tar", "honey", "slime", "mud", "water"};
enum { FRAMES = 3 };

static ens_mesh placed(const ens_mesh *mesh, ens_trs place) {
    const ens_affine transform = affine_from_trs(place);
    ens_mesh moved = *mesh;
    moved.points = ENS_NEW(arena, ens_v3, mesh->point_count);
    CHECK(moved.points);
    for (uint32_t p = 0; p < mesh->point_count; p++) // a mirror leaves it inside out
        moved.points[p] = to_v3(affine_point(&transform, to_d3(mesh->points[p])));
    return moved;
}

static ens_mesh plain_triangles(const ens_mesh *mesh, const ens_indices *corners) {
    const ensue_mesh plain = {mesh->point_count, (const float *)mesh->points,
                              (uint32_t)corners->count / 3, NULL, corners->at};
    ens_mesh made;
    CHECK_OK(ens_mesh_import(context, arena, &plain, "the character", &made));
    return made;
}

// The same solid with flipped, repeated and empty faces.
static ens_mesh spoilt(ens_random *random, const ens_mesh *mesh) {
    const ens_soup soup = soup_of(mesh);
    ens_indices corners = {0};
    for (uint32_t t = 0; t < soup.count; t++) {
        const uint32_t *own = soup.triangles[t];
        for (uint32_t copies = random_below(random, 4) ? 1 : 2; copies; copies--) {
            const uint32_t flip = random_below(random, 2);
            const uint32_t face[] = {own[0], own[1 + flip], own[2 - flip], own[0], own[1], own[1]};
            for (uint32_t i = 0, count = random_below(random, 8) ? 3 : 6; i < count; i++)
                CHECK_OK(ENS_PUSH(arena, corners, face[i]));
        }
    }
    return plain_triangles(mesh, &corners);
}

// Now and then it has a smaller copy within it, or is mirrored, or is flatter than a voxel.
static ens_mesh random_character(ens_random *random, ens_mesh shape, ens_trs *place) {
    if (random_below(random, 3) == 0) {
        const ens_mesh both[] = {shape,
                                 placed(&shape, (ens_trs){{0}, quat_identity(), {0.6, 0.6, -0.6}})};
        shape = meshes_merged(both, 2);
    }
    *place = random_placement(random, &shape);
    static const double STRETCHES[] = {1, 1, -1, 0.4, -2, 0.01, 0};
    place->scale.z *= STRETCHES[random_below(random, ENS_COUNT(STRETCHES))];
    return shape;
}

static ensue_liquid_settings random_settings(ens_random *random, const ens_mesh *skin) {
    ensue_liquid_settings settings;
    CHECK(ensue_liquid_settings_init(&settings, sizeof settings,
                                     PRESETS[random_below(random, ENS_COUNT(PRESETS))]));
    settings.voxel = ens_mesh_length(skin) / ens_random_range(random, 6, 18);
    settings.detail = 1 + (int)random_below(random, 3);
    settings.simplify = random_below(random, 4) * 3;
    settings.cross_fade = random_below(random, 2) * 0.1;
    settings.max_substeps = 6;
    settings.seed = ens_random_bits(random);
    if (random_below(random, 2))
        settings.ground =
            ens_mesh_box(skin).low.y - ens_random_range(random, -2, 3) * settings.voxel;
    return settings;
}

static void check_fields(const ensue_liquid *liquid, const ens_mesh *surface, ens_box first_pose) {
    const ens_v3 *normals = (const ens_v3 *)ensue_liquid_values(liquid, ENSUE_LIQUID_NORMAL);
    const ens_v3 *velocities = (const ens_v3 *)ensue_liquid_values(liquid, ENSUE_LIQUID_VELOCITY);
    const ens_v3 *rest = (const ens_v3 *)ensue_liquid_values(liquid, ENSUE_LIQUID_REST);
    const float *thickness = ensue_liquid_values(liquid, ENSUE_LIQUID_THICKNESS);
    // A cross-fade bakes new coordinates, for liquid that may be far from the skin.
    const float room = liquid->stage.cross_fade > 0 ? INFINITY : 8 * (float)liquid->stage.voxel;
    for (uint32_t p = 0; p < surface->point_count; p++) {
        CHECK(v3_finite(surface->points[p]) && v3_finite(velocities[p]) && v3_finite(rest[p]));
        CHECK_NEAR(v3_length(normals[p]), 1, 1e-4);
        CHECK_BETWEEN(thickness[p] / liquid->stage.voxel, 0, 12);
        CHECK_BETWEEN(
            v3_distance(rest[p], v3_max(first_pose.low, v3_min(first_pose.high, rest[p]))), 0,
            room);
        CHECK(!(surface->points[p].y < liquid->settings.ground - 0.01 * liquid->stage.voxel));
    }
}

static void check_covered(const ensue_liquid *liquid, const ens_mesh *surface,
                          const ens_mesh *skin) {
    ens_winding winding;
    CHECK_OK(ens_winding_of_mesh(arena, surface, &winding));
    for (uint32_t p = 0; p < skin->point_count; p++)
        if (!(skin->points[p].y < liquid->settings.ground + 0.5 * liquid->stage.voxel))
            CHECK_NEAR(ens_winding_at(&winding, skin->points[p]), 1, 0.3);
}

// It turns and moves by up to a few voxels, or else jumps far away.
static ens_trs moved_on(ens_random *random, ens_trs place, double voxel) {
    const double stride = random_below(random, 8) ? 3 : 200;
    place.translation = d3_madd(place.translation, random_vector(random), stride * voxel);
    place.rotation = quat_mul(quat_about(random_vector(random), 0.2), place.rotation);
    return place;
}

static void coat_and_move(ens_random *random, ens_mesh shape) {
    ens_trs place;
    shape = random_character(random, shape, &place);
    shape = random_below(random, 2) ? spoilt(random, &shape) : shape;
    const ens_mesh first = placed(&shape, place);
    const ensue_liquid_settings settings = random_settings(random, &first);
    ensue_liquid *liquid = liquid_on(&first, NULL, &settings);
    ensue_liquid *resumed = liquid_on(&first, NULL, &settings);
    const void *bytes[2];
    size_t sizes[2];
    for (int frame = 1; frame <= FRAMES; frame++) {
        place = moved_on(random, place, settings.voxel);
        const ens_mesh skin = placed(&shape, place);
        if (frame == FRAMES) {
            CHECK_OK(ensue_liquid_save(liquid, &bytes[0], &sizes[0]));
            CHECK_OK(ensue_liquid_load(resumed, bytes[0], sizes[0]));
            CHECK_OK(ensue_liquid_step(resumed, (const float *)skin.points, NULL, 1.0 / 24));
        }
        CHECK_OK(ensue_liquid_step(liquid, (const float *)skin.points, NULL, 1.0 / 24));
        const ens_mesh surface = surface_of(liquid);
        check_fields(liquid, &surface, ens_mesh_box(&first));
        check_covered(liquid, &surface, &skin);
    }
    CHECK_OK(ensue_liquid_save(liquid, &bytes[0], &sizes[0]));
    CHECK_OK(ensue_liquid_save(resumed, &bytes[1], &sizes[1]));
    CHECK(sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0);
}

TEST(the_surface_is_closed_covers_the_skin_and_resumes_to_the_same_bytes) {
    run_generated_shots(coat_and_move, 12);
}

static void compare_with_clean(ens_random *random, ens_mesh shape) {
    const ens_mesh clean = placed(&shape, random_placement(random, &shape));
    const ens_mesh skins[] = {clean, spoilt(random, &clean)};
    ensue_liquid_settings settings = random_settings(random, &clean);
    settings.voxel /= 2;
    const double volume = liquid_volume(liquid_on(&skins[0], NULL, &settings));
    CHECK_NEAR(liquid_volume(liquid_on(&skins[1], NULL, &settings)) / volume, 1, 0.005);
}

TEST(flipped_repeated_and_empty_faces_change_nothing) {
    run_generated_shots(compare_with_clean, 12);
}

RUN_TESTS(SHOTS_CASE(the_surface_is_closed_covers_the_skin_and_resumes_to_the_same_bytes),
          SHOTS_CASE(flipped_repeated_and_empty_faces_change_nothing))
