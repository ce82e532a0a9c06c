#include "geometry/measure.h"
#include "geometry/normals.h"
#include "geometry/shapes.h"
#include "scene/rigging.h"
#include "support/check.h"

#define CHECK_AT(point, ...) CHECK_NEAR(d3_distance(to_d3(point), d3(__VA_ARGS__)), 0, 1e-5)

static const float second[] = {0, 1};
static const float quarter_turn[] = {0, 0, 0, 1, 0, 0, 0.70710678f, 0.70710678f}; // about z

static double sample(const ens_track *track, double time) {
    double value = NAN;
    ens_track_sample(track, 1, time, &value);
    return value;
}

TEST(tracks_interpolate_and_hold) {
    const float times[] = {1, 3};
    const ens_track line = {2, times, (const float[]){10, 20}};
    CHECK(sample(&line, 0) == 10 && sample(&line, 1.5) == 12.5 && sample(&line, 9) == 20);
    // The values and slopes of t cubed give it back exactly.
    const ens_track cubic = {2, times, (const float[]){0, 1, 3, 27, 27, 0}, ENS_KEYS_CUBIC};
    CHECK_NEAR(sample(&cubic, 2.5), 2.5 * 2.5 * 2.5, 1e-12);
    CHECK(ens_track_moves(&(ens_track){2, times, (const float[]){0, 1, 3, 0, 1, 0}, ENS_KEYS_CUBIC},
                          1));
    CHECK(!ens_track_moves(&(ens_track){2, times, (const float[]){4, 4}}, 1));
}

TEST(a_step_takes_effect_on_its_frame) {
    for (int frame = 1; frame < 200; frame++) {
        const ens_track step = {2, (const float[]){0, (float)(frame / 24.0)}, second,
                                ENS_KEYS_STEP};
        CHECK(sample(&step, frame / 24.0) == 1 && sample(&step, (frame - 0.01) / 24) == 0);
    }
}

// A unit sphere on a root of this scale, whose top half turns about the centre.
static ens_object *bending_ball(uint32_t rows, ens_d3 scale) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_sphere(arena, 1, rows, &mesh));
    CHECK_OK(ens_mesh_compute_normals(arena, &mesh, ENS_PI));
    ens_node *nodes = ENS_NEW(arena, ens_node, 2);
    ens_hierarchy *hierarchy = ENS_NEW(arena, ens_hierarchy, 1);
    nodes[0] = ens_node_at("root", ENS_NONE, d3(0, 0, 0));
    nodes[1] = ens_node_at("top", 0, d3(0, 0, 0));
    nodes[1].rotation = (ens_track){2, second, quarter_turn};
    *hierarchy = (ens_hierarchy){2, nodes, .end = 1};
    uint32_t *joints = ENS_NEW(arena, uint32_t, mesh.point_count);
    for (uint32_t point = 0; point < mesh.point_count; point++)
        joints[point] = mesh.points[point].y > 0;
    const ens_skin *skin;
    CHECK_OK(ens_skin_create(arena, hierarchy, mesh.point_count, 1, joints,
                             ENS_NEW(arena, float, mesh.point_count), &skin));
    nodes[0].rest.scale = scale;
    ens_object *ball = ens_object_create(arena, "Ball", &mesh);
    CHECK_OK(ens_object_rig(context, arena, ball, &(ens_rigging){hierarchy, ENS_NONE, skin}));
    return ball;
}

TEST(a_skin_moves_points_and_normals) {
    const ens_object *ball = bending_ball(8, d3(1, 1, 1));
    CHECK(ball->motion == ENS_DEFORMING && ball->skin->joint_parents[1] == 0);
    assert_string_equal(ball->skin->joint_names[1], "top");
    ens_pose pose, bind;
    CHECK_OK(ens_object_world_pose(context, ball, 1.0 / 3, arena, &pose));
    CHECK_OK(ens_object_world_pose(context, ball, ENS_BIND_TIME, arena, &bind));
    const ens_v3 *normals = (const ens_v3 *)ens_mesh_find(&pose.mesh, ENS_NORMAL)->values;
    const ens_v3 *bound = (const ens_v3 *)ens_mesh_find(&bind.mesh, ENS_NORMAL)->values;
    for (uint32_t corner = 0; corner < pose.mesh.corner_count; corner++) {
        const uint32_t point = pose.mesh.corner_point[corner];
        const ens_v3 p = bind.mesh.points[point], n = bound[corner];
        const double angle = p.y > 0 ? ENS_PI / 6 : 0, c = cos(angle), s = sin(angle);
        CHECK(v3_equal(p, ball->mesh.points[point]));
        CHECK_AT(pose.mesh.points[point], c * p.x - s * p.y, s * p.x + c * p.y, p.z);
        CHECK_AT(normals[corner], c * n.x - s * n.y, s * n.x + c * n.y, n.z);
    }
}

TEST(a_mirrored_character_still_faces_outwards) {
    ens_pose plain, mirrored;
    CHECK_OK(ens_object_world_pose(context, bending_ball(8, d3(1, 1, 1)), 0.1, arena, &plain));
    CHECK_OK(ens_object_world_pose(context, bending_ball(8, d3(-2, 1, 1)), 0.1, arena, &mirrored));
    CHECK_NEAR(ens_mesh_solid(&mirrored.mesh).volume / ens_mesh_solid(&plain.mesh).volume, 2, 0.01);
}

TEST(threads_do_not_change_a_pose) {
    const ens_object *ball = bending_ball(100, d3(1, 1, 1));
    ens_pose poses[2];
    for (int i = 0; i < 2; i++) {
        use_threads(1 + 6 * i);
        CHECK_OK(ens_object_pose(context, ball, 0.7, arena, &poses[i]));
    }
    assert_memory_equal(poses[0].mesh.points, poses[1].mesh.points,
                        ball->mesh.point_count * sizeof(ens_v3));
}

TEST(weights_are_sorted_merged_and_normalised) {
    ens_skin skin;
    CHECK_OK(ens_skin_set_weights(arena, 1, 5, (const uint32_t[]){7, 2, 7, 9, 4},
                                  (const float[]){1, 2, 4, 0, 1}, &skin));
    CHECK(skin.start[1] == 3 && skin.joints[0] == 2 && skin.joints[1] == 4 && skin.joints[2] == 7);
    CHECK(skin.weights[0] == 0.25f && skin.weights[1] == 0.125f && skin.weights[2] == 0.625f);
}

TEST(the_motion_follows_what_has_keys) {
    ens_mesh box;
    CHECK_OK(ens_shape_box(arena, d3(2, 2, 2), &box));
    const ens_v3 corner = box.points[3];
    ens_node node = ens_node_at("Box", ENS_NONE, d3(5, 0, 0));
    const ens_hierarchy hierarchy = {1, &node, .end = 1, .loop = true};
    const ens_morph lift = {"lift", 0.5, {1, (const uint32_t[]){3}, (const float[]){0, 4, 0}}};
    ens_rigging rigging = {&hierarchy, 0, .morph_count = 1, .morphs = &lift};
    const ens_track vanishing = {2, (const float[]){0, 0.5f}, (const float[]){1, 1, 1, 0, 0, 0},
                                 ENS_KEYS_STEP};
    const ens_motion expected[] = {ENS_STILL, ENS_RIGID, ENS_DEFORMING};
    const double lifts[] = {2, 2, 1};
    for (int i = 0; i < 3; i++) {
        if (i == 1)
            node.scale = vanishing;
        if (i == 2)
            rigging.morph_weights = (ens_track){2, second, second};
        ens_object *object = ens_object_create(arena, "Box", &box);
        CHECK_OK(ens_object_rig(context, arena, object, &rigging));
        CHECK(object->motion == expected[i]);
        ens_pose pose;
        CHECK_OK(ens_object_world_pose(context, object, 3.25, arena, &pose));
        CHECK(pose.visible);
        CHECK_AT(pose.mesh.points[3], corner.x + 5, corner.y + lifts[i], corner.z);
        CHECK_OK(ens_object_pose(context, object, 0.75, arena, &pose));
        CHECK(pose.visible == (i == 0));
    }
}

RUN_TESTS(CASE(tracks_interpolate_and_hold), CASE(a_step_takes_effect_on_its_frame),
          CASE(a_skin_moves_points_and_normals), CASE(a_mirrored_character_still_faces_outwards),
          CASE(threads_do_not_change_a_pose), CASE(weights_are_sorted_merged_and_normalised),
          CASE(the_motion_follows_what_has_keys))
