// Flicker is change that motion does not explain. Each point of a frame is followed along its
// velocity into the frames before and after, and compared with the mean of what it finds there.
#include "support/liquids.h"
#include <stdlib.h>

static const double RADIUS = 0.5, VOXEL = 0.04, FRAME = 1.0 / 24;
enum { FRAMES = 6 };

typedef struct frame {
    ens_mesh mesh;
    ens_bvh tree;
    const ens_v3 *normals, *velocities, *rest;
} frame;

static const ens_v3 *kept(const ensue_liquid *liquid, ensue_liquid_field field, uint32_t count) {
    const ens_v3 *values =
        ens_copy(arena, ensue_liquid_values(liquid, field), count, sizeof *values);
    CHECK(values);
    return values;
}

static frame take_frame(ensue_liquid *liquid) {
    const ens_mesh mesh = surface_of(liquid);
    return (frame){mesh, tree_of(&mesh), kept(liquid, ENSUE_LIQUID_NORMAL, mesh.point_count),
                   kept(liquid, ENSUE_LIQUID_VELOCITY, mesh.point_count),
                   kept(liquid, ENSUE_LIQUID_REST, mesh.point_count)};
}

// The place and the texture are in voxels, and the normal in degrees.
enum { PLACE, NORMAL, TEXTURE, MEASURES };

static void measure_point(const frame *now, uint32_t p, float errors[MEASURES]) {
    ens_v3 place = {0}, normal = {0}, rest = {0};
    for (int way = -1; way <= 1; way += 2) {
        const frame *other = now + way;
        const ens_v3 due = v3_madd(now->mesh.points[p], now->velocities[p], (float)(way * FRAME));
        ens_hit hit;
        CHECK(ens_bvh_closest(&other->tree, due, INFINITY, &hit));
        const ens_anchor found = {other->tree.triangles[hit.triangle],
                                  {hit.weight[0], hit.weight[1], hit.weight[2]}};
        place = v3_madd(place, hit.point, 0.5f);
        normal = v3_add(normal, v3_unit(ens_anchor_vector(&found, other->normals)));
        rest = v3_madd(rest, ens_anchor_vector(&found, other->rest), 0.5f);
    }
    errors[PLACE] =
        fabsf(v3_dot(v3_sub(place, now->mesh.points[p]), now->normals[p])) / (float)VOXEL;
    errors[NORMAL] = v3_distance(v3_unit(normal), now->normals[p]) * (float)(180 / ENS_PI);
    errors[TEXTURE] = v3_distance(rest, now->rest[p]) / (float)VOXEL;
}

static int ascending(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

typedef struct flicker {
    float median[MEASURES], high[MEASURES]; // 95 points in 100 are under the second
} flicker;

static flicker measure(const char *name, const frame frames[FRAMES]) {
    ENS_LIST(float) errors[MEASURES] = {0};
    for (int f = 1; f + 1 < FRAMES; f++)
        for (uint32_t p = 0; p < frames[f].mesh.point_count; p += 3) {
            if (frames[f].mesh.points[p].y == 0)
                continue; // the underside of a puddle
            float own[MEASURES];
            measure_point(&frames[f], p, own);
            for (int m = 0; m < MEASURES; m++)
                CHECK_OK(ENS_PUSH(arena, errors[m], own[m]));
        }
    flicker found;
    for (int m = 0; m < MEASURES; m++) {
        CHECK(errors[m].count > 100);
        qsort(errors[m].at, errors[m].count, sizeof(float), ascending);
        found.median[m] = errors[m].at[errors[m].count / 2];
        found.high[m] = errors[m].at[errors[m].count * 95 / 100];
    }
    print_message("%s: place %.3f, %.3f; normal %.2f, %.2f; texture %.3f, %.3f\n", name,
                  found.median[PLACE], found.high[PLACE], found.median[NORMAL], found.high[NORMAL],
                  found.median[TEXTURE], found.high[TEXTURE]);
    return found;
}

// Where a voxel is five pixels wide, that is a quarter of a pixel.
static bool is_steady(flicker found) {
    return found.high[PLACE] < 0.05 && found.high[NORMAL] < 1.5 && found.high[TEXTURE] < 0.05;
}

static ensue_liquid_settings usual(const char *preset) {
    ensue_liquid_settings settings;
    CHECK(ensue_liquid_settings_init(&settings, sizeof settings, preset));
    settings.voxel = VOXEL;
    return settings;
}

// It crosses the grid at no whole number of voxels a frame. `shake` varies the grain, on purpose.
static flicker gliding(const char *name, double simplify, double shake) {
    ensue_liquid_settings settings = usual("tar");
    settings.gravity[1] = settings.emission = 0;
    settings.simplify = simplify;
    const ens_d3 step = d3_scale(d3(0.37, 0.21, -0.59), VOXEL);
    const ens_mesh ball = ball_at(d3(0, 0, 0), RADIUS);
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    frame frames[FRAMES];
    for (int f = -2; f < FRAMES; f++) {
        const ens_mesh moved = ball_at(d3_scale(step, f + 3), RADIUS);
        settings.grain = 0.3 + (f & 1) * shake;
        CHECK_OK(ensue_liquid_set(liquid, &settings));
        CHECK_OK(ensue_liquid_step(liquid, (const float *)moved.points, NULL, FRAME));
        if (f >= 0)
            frames[f] = take_frame(liquid);
    }
    return measure(name, frames);
}

static flicker running(const char *name, ensue_liquid *liquid) {
    frame frames[FRAMES];
    for (int f = 0; f < FRAMES; f++) {
        run_for(liquid, FRAME, 1);
        frames[f] = take_frame(liquid);
    }
    return measure(name, frames);
}

TEST(a_coat_that_glides_through_the_grid_is_steady) {
    CHECK(is_steady(gliding("Gliding, every point", 0, 0)));
    CHECK(is_steady(gliding("Gliding", usual("tar").simplify, 0)));
    CHECK(!is_steady(gliding("Gliding, made to flicker", 0, 0.7)));
}

TEST(running_tar_is_steady) {
    const ensue_liquid_settings settings = usual("tar");
    const ens_mesh ball = ball_at(d3(0, 0, 0), RADIUS);
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    run_for(liquid, 0.5, 12);
    CHECK(is_steady(running("Running", liquid)));
}

TEST(a_puddle_is_steady) {
    ensue_liquid_settings settings = usual("water");
    settings.ground = 0;
    ensue_liquid *liquid = liquid_on(NULL, NULL, &settings);
    pour(liquid, ball_at(d3(0, 7 * VOXEL, 0), 6 * VOXEL), d3(0, 0, 0));
    run_for(liquid, 3, 72);
    CHECK(is_steady(running("Puddle", liquid)));
}

RUN_TESTS(CASE(a_coat_that_glides_through_the_grid_is_steady), CASE(running_tar_is_steady),
          CASE(a_puddle_is_steady))
