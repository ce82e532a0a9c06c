#include "support/random_shots.h"

#include "formats/formats.h"
#include "geometry/measure.h"
#include "geometry/shapes.h"
#include "scene/select.h"
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

// No expression draws twice: C leaves the order open, and a shot would differ between compilers.

uint32_t random_below(ens_random *random, uint32_t count) {
    return (uint32_t)(ens_random_bits(random) % count);
}

ens_d3 random_vector(ens_random *random) {
    double x = ens_random_range(random, -1, 1), y = ens_random_range(random, -1, 1);
    return d3(x, y, ens_random_range(random, -1, 1));
}

ens_mesh random_shape(ens_random *random) {
    ens_mesh mesh = box_mesh(d3(-1, -0.5, -0.25), d3(1, 0.5, 0.75)), other;
    uint32_t kind = random_below(random, 5);
    if (kind == 1 || kind == 3)
        CHECK_OK(ens_shape_sphere(arena, 1, 3 + random_below(random, 10), &mesh));
    if (kind == 2)
        mesh = torus_mesh(1, 0.4, 4 + random_below(random, 8));
    if (kind >= 3) {
        other = torus_mesh(0.8, 0.3, 6);
        const ens_trs aside = {random_vector(random), quat_identity(), {1, 1, 1}};
        mesh = merged_meshes(mesh, moved_mesh(other, aside));
    }
    return mesh;
}

ens_trs random_placement(ens_random *random, const ens_mesh *mesh) {
    const double scale = pow(10, random_below(random, 7) - 3.0);
    const double far =
        random_below(random, 4) ? 0 : 20 * (scale * box_diagonal(ens_mesh_box(mesh)));
    const ens_d3 away = d3_scale(random_vector(random), far);
    const ens_quat turn =
        random_below(random, 2) ? quat_identity() : quat_about(random_vector(random), 1);
    return (ens_trs){away, turn, {scale, scale, scale}};
}

static uint64_t setting(const char *name, uint64_t usual) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : usual;
}

static uint64_t current_shot;

static void run_shot(shot_test test, uint64_t shot, const ens_mesh *props, size_t prop_count) {
    ens_arena *lasting = arena, *own = ENS_NEW(lasting, ens_arena, 1);
    CHECK_OK(ens_arena_defer(lasting, (void (*)(void *))ens_arena_free, own));
    arena = own;
    current_shot = shot;
    ens_random random = ens_random_stream(prop_count, shot);
    test(&random, prop_count ? props[shot % prop_count] : random_shape(&random));
    ens_arena_free(own);
    arena = lasting;
}

static void run_shots(shot_test test, uint64_t usual_count, const ens_mesh *props,
                      size_t prop_count) {
    const uint64_t first = setting("ENSUE_FIRST_SHOT", 0);
    for (uint64_t shot = first; shot < first + setting("ENSUE_SHOTS", usual_count); shot++)
        run_shot(test, shot, props, prop_count);
}

void run_generated_shot(shot_test test, uint64_t shot) { run_shot(test, shot, NULL, 0); }

void run_generated_shots(shot_test test, uint64_t usual_count) {
    run_shots(test, usual_count, NULL, 0);
}

static ens_mesh read_whole(const char *path) {
    ens_scene scene = {0};
    CHECK_OK(
        ens_read_scenes(context, arena, &(ens_names){&path, 1}, &(ens_read_options){0}, &scene));
    const ens_object *whole;
    ens_pose pose;
    CHECK_OK(ens_objects_join(context, arena, &scene.objects, path, &whole));
    CHECK_OK(ens_object_world_pose(context, whole, 0, arena, &pose));
    return pose.mesh;
}

void run_prop_shots(shot_test test, uint64_t usual_count) {
    glob_t found;
    CHECK(glob(test_data("assets/props/{*,*/*}.{gltf,obj}"), GLOB_BRACE, NULL, &found) == 0);
    size_t count = found.gl_pathc;
    ens_mesh *props = ENS_NEW(arena, ens_mesh, count);
    for (size_t i = 0; i < count; i++)
        props[i] = read_whole(found.gl_pathv[i]);
    globfree(&found);
    run_shots(test, usual_count, props, count);
}

int name_last_shot(void **state) {
    printf("the last shot was %llu\n", (unsigned long long)current_shot);
    return test_end(state);
}
