// What Ensue writes as .glb, it reads back.
#include "formats/gltf/gltf.h"
#include "formats/system/file.h"
#include "geometry/normals.h"
#include "geometry/shapes.h"
#include "scene/rigging.h"
#include "support/mesh_files.h"
#include <string.h>
#include <unistd.h>

static ens_scene read_file(const char *path) {
    ens_scene scene = {0};
    CHECK_OK(ens_gltf_read(context, arena, path, &(ens_read_options){0}, &scene));
    return scene;
}

static ens_scene round_trip(ens_scene scene, ens_shot shot) {
    CHECK_OK(ens_glb_write(context, scratch_path("shot.glb"), &scene, &shot));
    return read_file(scratch_path("shot.glb"));
}

static size_t written_size(void) {
    ens_bytes bytes;
    CHECK_OK(ens_read_file(context, arena, scratch_path("shot.glb"), &bytes));
    return bytes.count;
}

static void check_near_mesh(const ens_mesh *got, const ens_mesh *meant, double tolerance) {
    CHECK(got->point_count == meant->point_count && got->face_count == meant->face_count);
    assert_memory_equal(got->face_start, meant->face_start, 4 * (meant->face_count + 1));
    assert_memory_equal(got->corner_point, meant->corner_point, 4 * meant->corner_count);
    for (uint32_t point = 0; point < meant->point_count; point++)
        CHECK_NEAR(v3_distance(got->points[point], meant->points[point]), 0, tolerance);
    for (uint32_t i = 0; i < meant->attribute_count; i++) {
        const ens_attribute *a = &meant->attributes[i], *b = ens_mesh_find(got, a->name);
        CHECK(b && b->domain == a->domain && b->role == a->role && b->width == a->width);
        for (size_t k = 0; k < (size_t)ens_domain_size(meant, a->domain) * a->width; k++)
            if (a->role == ENS_ROLE_LABEL)
                CHECK(b->labels[k] == a->labels[k]);
            else
                CHECK_NEAR(b->values[k], a->values[k], tolerance + 1e-7);
    }
}

static void check_same_poses(const ens_object *got, const ens_object *meant, ens_shot shot) {
    assert_string_equal(got->name, meant->name);
    for (size_t sample = 0; sample < ens_shot_sample_count(&shot); sample++) {
        ENS_SCRATCH(scratch);
        ens_pose a, b;
        CHECK_OK(ens_object_world_pose(context, got, ens_sample_time(&shot, sample), &scratch, &a));
        CHECK_OK(
            ens_object_world_pose(context, meant, ens_sample_time(&shot, sample), &scratch, &b));
        CHECK(a.visible == b.visible);
        if (b.visible)
            check_near_mesh(&a.mesh, &b.mesh, 2e-5);
    }
}

static void add_field(ens_mesh *mesh, const char *name, ens_domain domain, ens_role role,
                      uint32_t width) {
    float *values = ens_mesh_add_values(arena, mesh, name, domain, role, width);
    for (uint32_t i = 0; i < ens_domain_size(mesh, domain) * width; i++)
        values[i] = (float)(i % 7) / 8;
}

static ens_object *ball(uint32_t rows, ens_motion motion, ens_pose_fn pose) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_sphere(arena, 1, rows, &mesh));
    ens_object *object = ens_object_create(arena, "Ball", &mesh);
    object->motion = motion;
    object->pose = pose;
    return object;
}

TEST(polygons_points_and_fields_survive) {
    // The larger has more vertices than 16 bits can count.
    for (uint32_t rows = 4; rows <= 100; rows += 96) {
        ens_object *object = ball(rows, ENS_STILL, NULL);
        ens_mesh *mesh = &object->mesh;
        mesh->points[5] = mesh->points[20]; // as the walls of a slit are
        mesh->edges = (ens_edge[]){{1, 2}, {2, 3}};
        mesh->edge_count = 2;
        add_field(mesh, "surface_distance", ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
        add_field(mesh, "uv1", ENS_ON_CORNERS, ENS_ROLE_UV, 2);
        add_field(mesh, ENS_COLOR, ENS_ON_FACES, ENS_ROLE_COLOR, 4);
        add_field(mesh, "Flow", ENS_ON_POINTS, ENS_ROLE_VECTOR, 3);
        add_field(mesh, ENS_CREASE, ENS_ON_EDGES, ENS_ROLE_VALUE, 1);
        int32_t *pieces = ens_mesh_add_labels(arena, mesh, "piece", ENS_ON_FACES);
        int32_t *labels = ens_mesh_add_labels(arena, mesh, ENS_MATERIAL, ENS_ON_FACES);
        for (int32_t face = 0; face < (int32_t)mesh->face_count; face++) {
            pieces[face] = face - 1;
            labels[face] = face % 2 ? 0 : 2;
        }
        const ens_material materials[] = {ens_material_default("skin"),
                                          ens_material_default("spare"),
                                          ens_material_default("caf\xe9")};
        for (size_t i = 0; i < ENS_COUNT(materials); i++)
            CHECK_OK(ENS_PUSH(arena, object->materials, &materials[i]));
        CHECK_OK(ENS_PUSH(arena, object->groups, "Toys"));
        CHECK_OK(ENS_PUSH(arena, object->groups, "attic"));

        const ens_object *got =
            round_trip(scene_holding(object, NULL), ens_shot_default(1, 5)).objects.at[0];
        check_near_mesh(&got->mesh, mesh, 0);
        CHECK(got->motion == ENS_STILL && got->mesh.edge_count == 2 && got->mesh.edges[1].b == 3);
        assert_string_equal(ens_object_material(got, 2)->name, "caf\xc3\xa9");
        assert_string_equal(ens_join_names(arena, &got->groups), "Toys, attic, shot");
    }
}

static ensue_status tumble(ensue_context *unused, const ens_object *object, double time,
                           ens_arena *memory, ens_pose *pose) {
    (void)unused, (void)memory;
    const ens_affine turn = affine_rigid(quat_about(d3(0.6, 0, 0.8), 20 * time), d3(time, 0, 0));
    pose->to_world = affine_mul(&object->to_world, &turn);
    pose->visible = lround(time * 24) % 5 != 0;
    return ENSUE_OK;
}

TEST(rigid_objects_shear_mirror_and_hide) {
    const ens_d3 scales[] = {{1, 1, 1}, {-1, 1, 1}, {1, 3, -0.5}};
    ens_scene scene = {0};
    for (size_t i = 0; i < ENS_COUNT(scales); i++) {
        ens_object *object = ball(3, ENS_RIGID, tumble);
        object->to_world = affine_from_trs((ens_trs){d3(1, 2, 3), quat_identity(), scales[i]});
        CHECK_OK(ENS_PUSH(arena, scene.objects, object));
    }
    ens_shot shot = ens_shot_default(-5, 20);
    shot.fps = 24000 / 1001.0;
    shot.samples = 3;
    const ens_scene got = round_trip(scene, shot);
    CHECK(warned_of("negative times") && got.objects.count == scene.objects.count);
    CHECK_NEAR(got.fps, shot.fps, 1e-12);
    CHECK_NEAR(got.start * got.fps, -5, 1e-4);
    CHECK_NEAR(got.end * got.fps, 20, 1e-4);
    for (size_t i = 0; i < scene.objects.count; i++) {
        CHECK(got.objects.at[i]->motion == ENS_RIGID);
        check_same_poses(got.objects.at[i], scene.objects.at[i], shot);
    }
}

// One point rises, holds and returns; the shading creases round it on the way.
static ensue_status dent(ensue_context *unused, const ens_object *object, double time,
                         ens_arena *memory, ens_pose *pose) {
    (void)unused, (void)object;
    const float heights[] = {0, 0.001f, 0.3f, 0.3f, 0, 1};
    const float height = heights[lround(time * 24) % ENS_COUNT(heights)];
    ens_mesh *mesh = &pose->mesh;
    mesh->points = ens_copy(memory, mesh->points, mesh->point_count, sizeof(ens_v3));
    mesh->points[900] = v3_scale(mesh->points[900], 1 + height);
    ens_mesh_add_values(memory, mesh, "bulge", ENS_ON_POINTS, ENS_ROLE_VALUE, 1)[900] = height;
    return ens_mesh_compute_normals(memory, mesh, ENS_CREASE_ANGLE);
}

TEST(deforming_objects_become_sparse_morphs) {
    const ens_object *object = ball(30, ENS_DEFORMING, dent);
    round_trip(scene_holding(object, NULL), ens_shot_default(0, 0));
    const size_t one_frame = written_size();
    const ens_object *got =
        round_trip(scene_holding(object, NULL), ens_shot_default(0, 11)).objects.at[0];
    CHECK(got->motion == ENS_DEFORMING && got->rigging->morph_count == 6);
    CHECK(written_size() < 1.1 * (double)one_frame);
    check_same_poses(got, object, ens_shot_default(0, 11));
    // And once more, now as a rig that is kept.
    check_same_poses(round_trip(scene_holding(got, NULL), ens_shot_default(2, 9)).objects.at[0],
                     object, ens_shot_default(2, 9));
}

static ensue_status grow(ensue_context *unused, const ens_object *object, double time,
                         ens_arena *memory, ens_pose *pose) {
    (void)unused, (void)object;
    const long frame = lround(time * 24);
    pose->visible = frame != 4;
    pose->to_world.origin.y = time;
    return ens_shape_sphere(memory, 1, 2 + (uint32_t)frame, &pose->mesh);
}

TEST(changing_objects_come_back_as_one) {
    const ens_object *object = ball(3, ENS_CHANGING, grow);
    const ens_scene got = round_trip(scene_holding(object, NULL), ens_shot_default(1, 6));
    CHECK(got.objects.count == 1 && got.objects.at[0]->motion == ENS_CHANGING);
    check_same_poses(got.objects.at[0], object, ens_shot_default(1, 6));
}

TEST(a_rig_made_by_hand_is_kept) {
    enum { JOINTS = 6 }; // all roots, and all on every point
    ens_object *object = ball(4, ENS_STILL, NULL);
    const uint32_t count = object->mesh.point_count * JOINTS;
    uint32_t *joints = ENS_NEW(arena, uint32_t, count);
    float *weights = ENS_NEW(arena, float, count);
    for (uint32_t i = 0; i < count; i++) {
        joints[i] = i % JOINTS;
        weights[i] = (float)(1 + i % 5);
    }
    const float times[] = {0, 0.3f},
                places[] = {0, 0, 0, 1, 2, 3, 0, 1, 0, 4, 0, 0, 0, 0, 2, 0, 0, 0};
    ens_node nodes[JOINTS];
    for (int joint = 0; joint < JOINTS; joint++) {
        nodes[joint] = ens_node_at("joint", ENS_NONE, d3(joint, 0, 0));
        nodes[joint].translation = (ens_track){2, times, places, joint % 3};
    }
    const ens_hierarchy hierarchy = {JOINTS, nodes, .end = times[1], .loop = true};
    const ens_skin *skin;
    CHECK_OK(ens_skin_create(arena, &hierarchy, object->mesh.point_count, JOINTS, joints, weights,
                             &skin));
    CHECK_OK(ens_object_rig(context, arena, object, &(ens_rigging){&hierarchy, ENS_NONE, skin}));
    ens_shot shot = ens_shot_default(3, 30);
    shot.samples = 2;
    const ens_object *got = round_trip(scene_holding(object, NULL), shot).objects.at[0];
    CHECK(got->skin->joint_count == JOINTS && got->skin->start[1] == JOINTS);
    check_same_poses(got, object, shot);
}

TEST(a_character_keeps_its_poses_between_frames_and_its_bind_pose) {
    const ens_scene scene = read_file(test_data("assets/characters/CesiumMan.glb"));
    ens_shot shot = ens_shot_default(1, 4);
    const ens_object *got = round_trip(scene, shot).objects.at[0], *meant = scene.objects.at[0];
    shot.samples = 3;
    check_same_poses(got, meant, shot);
    ens_pose a, b;
    CHECK_OK(ens_object_world_pose(context, got, ENS_BIND_TIME, arena, &a));
    CHECK_OK(ens_object_world_pose(context, meant, ENS_BIND_TIME, arena, &b));
    check_near_mesh(&a.mesh, &b.mesh, 1e-5);
}

static ens_affine orbit(const ens_camera *camera, double time) {
    (void)camera;
    return affine_rigid(quat_about(d3(0, 1, 0), time), d3(sin(time), 1, cos(time)));
}

TEST(cameras_survive) {
    const ens_camera cameras[] = {{"Lens", 0.5, 0, 1.5, orbit}, {"Plan", 0, 4, 2, orbit}};
    ens_scene scene = {0};
    for (size_t i = 0; i < ENS_COUNT(cameras); i++)
        CHECK_OK(ENS_PUSH(arena, scene.cameras, &cameras[i]));
    const ens_scene got = round_trip(scene, ens_shot_default(0, 24));
    CHECK(got.cameras.count == 2);
    for (size_t i = 0; i < ENS_COUNT(cameras); i++) {
        const ens_camera *a = got.cameras.at[i], *b = &cameras[i];
        assert_string_equal(a->name, b->name);
        CHECK(a->field_of_view == b->field_of_view && a->height == b->height &&
              a->aspect == b->aspect);
        CHECK_NEAR(d3_distance(a->to_world(a, 0.5).z, orbit(b, 0.5).z), 0, 1e-6);
        CHECK_NEAR(d3_distance(a->to_world(a, 0.5).origin, orbit(b, 0.5).origin), 0, 1e-6);
    }
}

TEST(a_nan_is_not_written) {
    ens_object *object = ball(3, ENS_STILL, NULL);
    const ens_scene scene = scene_holding(object, NULL);
    const ens_shot shot = ens_shot_default(0, 0);
    const char *path = scratch_path("bad.glb");
    object->mesh.points[2].y = NAN;
    CHECK_FAILS(ens_glb_write(context, path, &scene, &shot), ENSUE_FAILED, "point 2 of Ball");
    object->to_world.origin.x = INFINITY;
    CHECK_FAILS(ens_glb_write(context, path, &scene, &shot), ENSUE_FAILED, "translation of Ball");
    CHECK(access(path, F_OK) != 0);
}

RUN_TESTS(CASE(polygons_points_and_fields_survive), CASE(rigid_objects_shear_mirror_and_hide),
          CASE(deforming_objects_become_sparse_morphs), CASE(changing_objects_come_back_as_one),
          CASE(a_rig_made_by_hand_is_kept),
          CASE(a_character_keeps_its_poses_between_frames_and_its_bind_pose), CASE(cameras_survive),
          CASE(a_nan_is_not_written))
