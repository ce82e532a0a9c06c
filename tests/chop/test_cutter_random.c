// Seeded shots of crossing, partial, repeated, grazing and through-a-vertex strokes, at any scale
// and far from the origin. ENSUE_SHOTS=10000 makes a long run, and ENSUE_FIRST_SHOT picks up one.
#include "support/cutting.h"

#include "base/random.h"
#include "formats/formats.h"
#include "geometry/measure.h"
#include "geometry/shapes.h"
#include "geometry/triangulate.h"
#include "scene/select.h"
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t below(ens_random *random, uint32_t count) {
    return (uint32_t)(ens_random_bits(random) % count);
}

static ens_d3 any_vector(ens_random *random) {
    double x = ens_random_range(random, -1, 1), y = ens_random_range(random, -1, 1);
    return d3(x, y, ens_random_range(random, -1, 1));
}

static ens_d3 any_direction(ens_random *random) {
    static const ens_d3 SQUARE[] = {{1, 0, 0}, {0, 1, 0},  {0, 0, 1},
                                    {1, 1, 0}, {0, -1, 1}, {1, 1, 1}};
    return d3_unit(below(random, 2) ? SQUARE[below(random, ENS_COUNT(SQUARE))]
                                    : any_vector(random));
}

static ens_mesh any_shape(ens_random *random) {
    ens_mesh mesh = box_mesh(d3(-1, -0.5, -0.25), d3(1, 0.5, 0.75)), other;
    uint32_t kind = below(random, 5);
    if (kind == 1 || kind == 3)
        CHECK_OK(ens_shape_sphere(arena, 1, 3 + below(random, 10), &mesh));
    if (kind == 2)
        CHECK_OK(ens_shape_torus(arena, 1, 0.4, 4 + below(random, 8), &mesh));
    if (kind >= 3) {
        CHECK_OK(ens_shape_torus(arena, 0.8, 0.3, 6, &other));
        mesh = merged_meshes(
            mesh, moved_mesh(other, (ens_trs){any_vector(random), quat_identity(), {1, 1, 1}}));
    }
    return mesh;
}

static ens_mesh placed_anywhere(ens_random *random, ens_mesh mesh) {
    double scale = pow(10, below(random, 7) - 3.0),
           size = scale * box_diagonal(ens_mesh_box(&mesh));
    ens_d3 away = d3_scale(any_vector(random), below(random, 4) ? 0 : 20 * size);
    ens_quat turn = below(random, 2) ? quat_identity() : quat_about(any_vector(random), 1);
    return moved_mesh(mesh, (ens_trs){away, turn, {scale, scale, scale}});
}

static sheet_shape any_stroke(ens_random *random, const ens_mesh *food,
                              const sheet_shape *earlier) {
    ens_box box = ens_mesh_box(food);
    double size = box_diagonal(box);
    uint32_t kind = below(random, 8), face = below(random, food->face_count);
    if (kind < 2 && earlier) { // again, a little off or deeper
        sheet_shape again = *earlier;
        ens_d3 shift =
            kind ? d3_scale(any_vector(random), size * pow(10, ens_random_range(random, -8, -3)))
                 : d3_scale(again.u, 0.2);
        again.centre = d3_add(again.centre, shift);
        return again;
    }
    ens_d3 normal = any_direction(random),
           centre = d3_madd(to_d3(box_centre(box)), any_vector(random), 0.2 * size);
    if (kind < 5)
        centre = to_d3(food->points[food->corner_point[food->face_start[face]]]);
    if (kind == 2 && d3_length(ens_face_area_vector(food, face)) > 0)
        normal = d3_unit(ens_face_area_vector(food, face));
    ens_d3 u = d3_scale(d3_perpendicular(normal), size);
    sheet_shape shape = {centre, u, d3_cross(normal, u), 0, 1 + below(random, 6)};
    if (below(random, 3) == 0) // it stops at the centre
        shape.centre = d3_sub(centre, u);
    if (kind > 2 && below(random, 3) == 0)
        shape.ripple = 0.05 * size;
    return shape;
}

// Cut faces come in pairs that lie back to back, and add nothing to the outside.
static double outer_area(const ens_mesh *mesh) {
    ens_triangles triangles;
    CHECK_OK(ens_triangulate(arena, mesh, &triangles));
    const int32_t *internal = ens_mesh_find(mesh, "internal")->labels;
    double area = 0;
    for (uint32_t t = 0; t < triangles.count; t++) {
        const uint32_t *p = triangles.points[t];
        ens_d3 a = to_d3(mesh->points[p[0]]), b = to_d3(mesh->points[p[1]]),
               c = to_d3(mesh->points[p[2]]);
        area += !internal[triangles.face[t]] * d3_length(d3_cross(d3_sub(b, a), d3_sub(c, a))) / 2;
    }
    return area;
}

static void chop_at_random(ens_random *random, ens_mesh food) {
    enum { MOST_STROKES = 6 };
    food = placed_anywhere(random, food);
    ens_cutter *cutter = cutter_for(food);
    uint32_t count = 1 + below(random, MOST_STROKES);
    sheet_shape shapes[MOST_STROKES];
    ens_mesh sheets[MOST_STROKES];
    ens_cut cuts[MOST_STROKES];
    for (uint32_t i = 0; i < count; i++) {
        shapes[i] = any_stroke(random, &food, i ? &shapes[below(random, i)] : NULL);
        sheets[i] = make_sheet(shapes[i]);
    }
    uint32_t batch = below(random, 2) ? count : 1;
    for (uint32_t i = 0; i < count; i += batch)
        CHECK_OK(ens_cutter_cut(cutter, sheets + i, batch, cuts));
    piece_list pieces = checked_pieces(cutter);
    double area = 0;
    for (uint32_t i = 0; i < pieces.count; i++)
        area += outer_area(&pieces.meshes[i]);
    CHECK_NEAR(area / outer_area(&ens_cutter_piece(cutter, 0)->mesh), 1, 0.01);
}

static uint64_t setting(const char *name, uint64_t usual) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : usual;
}

static uint64_t current_shot;

static void run_shot(uint64_t shot, const ens_mesh *props, size_t prop_count) {
    ens_arena *lasting = arena, *own = ENS_NEW(lasting, ens_arena, 1);
    CHECK_OK(ens_arena_defer(lasting, (void (*)(void *))ens_arena_free, own));
    arena = own;
    current_shot = shot;
    ens_random random = ens_random_stream(prop_count, shot);
    chop_at_random(&random, prop_count ? props[shot % prop_count] : any_shape(&random));
    ens_arena_free(own);
    arena = lasting;
}

static void run_shots(const ens_mesh *props, size_t prop_count) {
    uint64_t first = setting("ENSUE_FIRST_SHOT", 0);
    for (uint64_t shot = first; shot < first + setting("ENSUE_SHOTS", 100); shot++)
        run_shot(shot, props, prop_count);
}

TEST(shots_that_once_failed) {
    run_shot(3234, NULL, 0);  // splits an edge that is one float long
    run_shot(13565, NULL, 0); // splits one that has a flat triangle's apex at its middle
}

TEST(generated_shapes_cut_into_closed_pieces) { run_shots(NULL, 0); }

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

TEST(every_prop_cuts_into_closed_pieces) {
    glob_t found;
    CHECK(glob(test_data("assets/props/{*,*/*}.{gltf,obj}"), GLOB_BRACE, NULL, &found) == 0);
    size_t count = found.gl_pathc;
    ens_mesh *props = ENS_NEW(arena, ens_mesh, count);
    for (size_t i = 0; i < count; i++)
        props[i] = read_whole(found.gl_pathv[i]);
    globfree(&found);
    run_shots(props, count);
}

static int name_last_shot(void **state) {
    printf("the last shot was %llu\n", (unsigned long long)current_shot);
    return test_end(state);
}

RUN_TESTS(CASE(shots_that_once_failed),
          cmocka_unit_test_setup_teardown(generated_shapes_cut_into_closed_pieces, test_begin,
                                          name_last_shot),
          cmocka_unit_test_setup_teardown(every_prop_cuts_into_closed_pieces, test_begin,
                                          name_last_shot))
