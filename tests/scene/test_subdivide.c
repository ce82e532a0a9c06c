#include "support/mesh_files.h"

#include "base/random.h"
#include "geometry/measure.h"
#include "geometry/shapes.h"
#include "geometry/subdivision/subdivision.h"
#include "geometry/subset.h"
#include "scene/subdivide.h"

// From -1 to 1.
static ens_mesh cube(void) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_box(arena, d3(2, 2, 2), &mesh));
    return mesh;
}

static ens_mesh subdivided(ens_mesh from, int levels) {
    ens_mesh mesh;
    CHECK_OK(ens_mesh_subdivide(context, arena, &from, levels, "mesh", &mesh));
    return mesh;
}

static void crease_every_edge(ens_mesh *mesh, float sharpness) {
    mesh->edges = ENS_NEW(arena, ens_edge, mesh->corner_count + 1);
    mesh->edges[mesh->edge_count++] = (ens_edge){0, 0}; // no edge of the mesh, so ignored
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        for (uint32_t c = mesh->face_start[face]; c < mesh->face_start[face + 1]; c++) {
            const ens_edge edge = {mesh->corner_point[c],
                                   mesh->corner_point[ens_next_corner(mesh, face, c)]};
            if (edge.a < edge.b)
                mesh->edges[mesh->edge_count++] = edge;
        }
    }
    float *creases = ens_mesh_add_values(arena, mesh, ENS_CREASE, ENS_ON_EDGES, ENS_ROLE_VALUE, 1);
    for (uint32_t i = 0; i < mesh->edge_count; i++)
        creases[i] = sharpness;
}

TEST(a_cube_follows_catmull_and_clark) {
    const ens_mesh box = cube(), mesh = subdivided(box, 1);
    CHECK(mesh.point_count == 26 && mesh.face_count == 24 && mesh_is_closed(&mesh));
    const ens_v3 *normals = (ens_v3 *)attribute_on(&mesh, ENS_NORMAL, ENS_ON_POINTS, 3)->values;
    for (uint32_t i = 0; i < mesh.point_count; i++) {
        const ens_v3 p = mesh.points[i];
        const double sum = fabsf(p.x) + fabsf(p.y) + fabsf(p.z);
        if (i < 8)
            CHECK_NEAR(v3_distance(p, v3_scale(box.points[i], 5.0f / 9)), 0, 1e-6);
        else // a face's centre, or 3/4 of an edge's
            CHECK_NEAR(fabs(sum - 1.25), 0.25, 1e-6);
        CHECK_NEAR(v3_dot(normals[i], v3_unit(p)), 1, 1e-6);
    }
}

TEST(spot_matches_its_published_subdivision) {
    ens_names paths = {0};
    CHECK_OK(ENS_PUSH(arena, paths, test_data("assets/props/spot/spot_control_mesh.obj")));
    CHECK_OK(ENS_PUSH(arena, paths, test_data("assets/props/spot/spot_quadrangulated.obj")));
    ens_scene scene = {0};
    CHECK_OK(ens_read_scenes(context, arena, &paths, &(ens_read_options){0}, &scene));
    const ens_mesh mesh = subdivided(scene.objects.at[0]->mesh, 2);
    const ens_mesh *published = &scene.objects.at[1]->mesh;
    CHECK(mesh.point_count == published->point_count);
    for (uint32_t i = 0; i < mesh.point_count; i++) {
        uint32_t k = 0;
        while (k < mesh.point_count && v3_distance(mesh.points[k], published->points[i]) > 2e-5)
            k++;
        CHECK(k < mesh.point_count);
    }
}

TEST(triangles_follow_loop) {
    const ens_mesh tetrahedron = object_from("a.obj", "v 1 1 1\nv 1 -1 -1\nv -1 1 -1\nv -1 -1 1\n"
                                                      "f 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n")
                                     ->mesh;
    const ens_mesh mesh = subdivided(tetrahedron, 1);
    CHECK(mesh.face_count == 16 && mesh.corner_count == 48 && mesh_is_closed(&mesh));
    // 7/16 of itself and 3/16 of each neighbour; an edge takes 3/8 of its ends and 1/8 of the rest.
    CHECK_NEAR(mesh.points[0].x, 0.25, 1e-6);
    CHECK_NEAR(v3_length(mesh.points[9]), 0.5, 1e-6);
}

TEST(creases_stay_sharp_or_wear_off) {
    ens_mesh box = cube();
    crease_every_edge(&box, 10);
    const ens_mesh sharp = subdivided(box, 2);
    CHECK_NEAR(ens_mesh_solid(&sharp).volume, 8, 1e-5);
    CHECK(sharp.edge_count == 48 && ens_mesh_find(&sharp, ENS_CREASE)->values[47] == 10);
    for (uint32_t i = 0; i < sharp.edge_count; i++)
        CHECK_NEAR(v3_distance(sharp.points[sharp.edges[i].a], sharp.points[sharp.edges[i].b]), 0.5,
                   1e-6);
    const ens_v3 *normals = (ens_v3 *)attribute_on(&sharp, ENS_NORMAL, ENS_ON_CORNERS, 3)->values;
    for (uint32_t c = 0; c < sharp.corner_count; c++) {
        const uint32_t face = c / 4;
        const ens_d3 facing = d3_unit(ens_face_area_vector(&sharp, face));
        CHECK_NEAR(d3_dot(to_d3(normals[c]), facing), 1, 1e-6);
    }

    box = cube();
    crease_every_edge(&box, 1);
    const ens_mesh once = subdivided(box, 1), twice = subdivided(box, 2);
    CHECK_NEAR(ens_mesh_solid(&once).volume, 8, 1e-5);
    CHECK(ens_mesh_find(&once, ENS_CREASE)->values[0] == 0);
    CHECK_BETWEEN(ens_mesh_solid(&twice).volume, 5, 7.5);
}

TEST(seams_labels_and_fields_are_carried) {
    ens_mesh box = cube();
    int32_t *sides = ens_mesh_add_labels(arena, &box, "side", ENS_ON_FACES);
    int32_t *ids = ens_mesh_add_labels(arena, &box, "id", ENS_ON_POINTS);
    float *heights = ens_mesh_add_values(arena, &box, "rest_y", ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
    float *shades = ens_mesh_add_values(arena, &box, "shade", ENS_ON_CORNERS, ENS_ROLE_VALUE, 1);
    for (int i = 0; i < 24; i++) {
        const int side = i / 4;
        sides[side] = side;
        shades[i] = (float)side;
        ids[i % 8] = i % 8;
        heights[i % 8] = box.points[i % 8].y;
    }
    const ens_mesh mesh = subdivided(box, 2);
    for (uint32_t i = 0; i < mesh.point_count; i++) {
        CHECK_NEAR(ens_mesh_find(&mesh, "rest_y")->values[i], mesh.points[i].y, 1e-6);
        CHECK(i >= 8 || ens_mesh_find(&mesh, "id")->labels[i] == (int32_t)i);
    }
    for (size_t face = 0; face < mesh.face_count; face++) {
        const int32_t side = ens_mesh_find(&mesh, "side")->labels[face];
        CHECK(d3_dot(d3_unit(ens_face_area_vector(&mesh, face)), ens_face_area_vector(&box, side)) >
              2);
        CHECK(ens_mesh_find(&mesh, "shade")->values[4 * face] == side);
        // Each side is a whole UV square, and becomes 4 by 4 equal ones.
        const float *uv = attribute_on(&mesh, ENS_UV, ENS_ON_CORNERS, 2)->values + 8 * face;
        CHECK_NEAR(fabsf(uv[4] - uv[0]) * fabsf(uv[5] - uv[1]), 1.0 / 16, 1e-6);
    }
}

TEST(borders_and_non_manifold_edges_hold) {
    // Three squares on one edge, a face that repeats a point, and a point of no face.
    const ens_mesh fins =
        object_from("a.obj", "v 0 0 0\nv 0 1 0\nv 1 1 0\nv 1 0 0\nv 0 1 1\nv 0 0 1\n"
                             "v -1 1 0\nv -1 0 0\nv 5 5 5\nv 6 5 5\nv 9 9 9\nvt 0 0\n"
                             "f 1/1 2 3 4\nf 1 2 5 6\nf 1 2 7 8\nf 9 10 10\n")
            ->mesh;
    const ens_mesh mesh = subdivided(fins, 2);
    CHECK_NEAR(ens_mesh_area(&mesh), 3, 1e-5);
    CHECK(v3_equal(mesh.points[10], v3(9, 9, 9)));
}

// Faces on a few points picked at random: doubled, flipped, pinched and degenerate.
static ens_mesh tangle(uint64_t seed) {
    enum { POINTS = 6, MOST_FACES = 8, MOST_SIDES = 5 };
    ens_random random = ens_random_stream(seed, 0);
    ens_mesh mesh;
    CHECK_OK(ens_mesh_create(arena, POINTS, 1 + seed % MOST_FACES, MOST_FACES * MOST_SIDES, &mesh));
    for (uint32_t face = 0; face < mesh.face_count; face++)
        mesh.face_start[face + 1] =
            mesh.face_start[face] + 3 + (seed % 3 ? ens_random_bits(&random) % 3 : 0);
    mesh.corner_count = mesh.face_start[mesh.face_count];
    float *shades = ens_mesh_add_values(arena, &mesh, "shade", ENS_ON_CORNERS, ENS_ROLE_VALUE, 1);
    for (uint32_t c = 0; c < mesh.corner_count; c++) {
        mesh.corner_point[c] = ens_random_bits(&random) % POINTS;
        mesh.points[mesh.corner_point[c]].x = (float)ens_random_unit(&random);
        shades[c] = ens_random_bits(&random) % 4 == 0;
    }
    if (seed % 5 == 0)
        crease_every_edge(&mesh, 2.5f);
    return mesh;
}

TEST(any_tangle_stays_within_its_bounds) {
    for (uint64_t seed = 0; seed < 500; seed++) {
        const ens_mesh mesh = subdivided(tangle(seed), 2);
        for (uint32_t c = 0; c < mesh.corner_count; c++) {
            CHECK_BETWEEN(mesh.points[mesh.corner_point[c]].x, -1e-6, 1 + 1e-6);
            CHECK_BETWEEN(ens_mesh_find(&mesh, "shade")->values[c], -1e-6, 1 + 1e-6);
        }
    }
}

// Grows with time, and gains a field that the object's own mesh lacks.
static ensue_status grow(ensue_context *unused, const ens_object *object, double time,
                         ens_arena *memory, ens_pose *pose) {
    (void)unused;
    ENS_TRY(ens_mesh_copy(memory, object->state, &pose->mesh));
    for (uint32_t i = 0; i < pose->mesh.point_count; i++)
        pose->mesh.points[i].x *= (float)time;
    const ens_domain domain = time > 2 ? ENS_ON_CORNERS : ENS_ON_POINTS;
    ens_mesh_add_values(memory, &pose->mesh, "dent", domain, ENS_ROLE_VALUE, 1)[0] = 1;
    return ENSUE_OK;
}

TEST(moving_objects_are_subdivided_after_they_move) {
    ens_mesh ball;
    CHECK_OK(ens_shape_sphere(arena, 1, 20, &ball));
    for (ens_motion motion = ENS_DEFORMING; motion <= ENS_CHANGING; motion++) {
        ens_object *source =
            ens_object_create(arena, "Ball", motion == ENS_DEFORMING ? &ball : NULL);
        source->motion = motion;
        source->pose = grow;
        source->state = &ball;
        const ens_object *object = NULL;
        CHECK_OK(ens_object_subdivide(context, arena, source, 2, &object));
        for (int time = 2; time <= 3; time++) {
            use_threads(1);
            const ens_mesh expected = subdivided(world_pose_at(source, time).mesh, 2);
            use_threads(3);
            const ens_mesh got = world_pose_at(object, time).mesh;
            check_same_mesh(&got, &expected);
        }
    }
}

TEST(repeated_faces_can_be_dropped_first) {
    ens_mesh box = cube();
    box.attribute_count = 0;
    ens_mesh doubled;
    CHECK_OK(ens_mesh_keep_faces(arena, &box, (uint32_t[]){0, 1, 1, 2, 3, 4, 5, 0}, 8, &doubled));
    for (int deforms = 0; deforms < 2; deforms++) {
        ens_object *sources[] = {ens_object_create(arena, "Box", &box),
                                 ens_object_create(arena, "Doubled", &doubled)};
        ens_mesh meshes[2];
        for (int k = 0; k < 2; k++) {
            const ens_object *object = NULL;
            sources[k]->motion = deforms ? ENS_DEFORMING : ENS_STILL;
            sources[k]->pose = deforms ? grow : NULL;
            sources[k]->state = &sources[k]->mesh;
            CHECK_OK((k ? ens_object_subdivide_tidied
                        : ens_object_subdivide)(context, arena, sources[k], 2, &object));
            meshes[k] = world_pose_at(object, 2).mesh;
        }
        check_same_mesh(&meshes[1], &meshes[0]);
    }
}

TEST(skin_weights_are_carried) {
    const ens_mesh box = cube();
    uint32_t start[9] = {0}, joints[8];
    float weights[8];
    for (int i = 0; i < 8; i++)
        start[i + 1] = i + 1, joints[i] = box.points[i].y > 0, weights[i] = 1;
    ens_object *source = ens_object_create(arena, "Box", &box);
    source->skin = &(ens_skin_weights){2, .start = start, .joints = joints, .weights = weights};
    const ens_object *object = NULL;
    CHECK_OK(ens_object_subdivide(context, arena, source, 2, &object));
    const ens_skin_weights *skin = object->skin;
    for (uint32_t i = 0; i < object->mesh.point_count; i++) {
        double by_joint[2] = {0};
        CHECK(skin->start[i + 1] - skin->start[i] <= 2);
        for (uint32_t k = skin->start[i]; k < skin->start[i + 1]; k++)
            by_joint[skin->joints[k]] += skin->weights[k];
        CHECK_NEAR(by_joint[0] + by_joint[1], 1, 1e-6);
        CHECK_NEAR(by_joint[1] - by_joint[0], object->mesh.points[i].y, 1e-6);
    }
}

TEST(a_level_that_cannot_fit_is_refused) {
    const ens_mesh box = cube();
    const ens_object *object = NULL;
    CHECK_FAILS(
        ens_object_subdivide(context, arena, ens_object_create(arena, "Box", &box), 20, &object),
        ENSUE_BAD_SETTING, "Box: 20 levels of subdivision would make 6597069766656 faces");
}

RUN_TESTS(CASE(a_cube_follows_catmull_and_clark), CASE(spot_matches_its_published_subdivision),
          CASE(triangles_follow_loop), CASE(creases_stay_sharp_or_wear_off),
          CASE(seams_labels_and_fields_are_carried), CASE(borders_and_non_manifold_edges_hold),
          CASE(moving_objects_are_subdivided_after_they_move),
          CASE(any_tangle_stays_within_its_bounds), CASE(repeated_faces_can_be_dropped_first),
          CASE(skin_weights_are_carried), CASE(a_level_that_cannot_fit_is_refused))
