// Numbered sequences, point caches, and several files as one scene.
#include "support/mesh_files.h"

#include "formats/system/file.h"
#include "geometry/shapes.h"
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FLOOR "o Floor\nv 0 0 0\nv 0 0 1\nv 1 0 0\nf -3 -2 -1\n"

// The first point's y is the frame's number squared.
static void put_frame(const char *name, int frame, const char *more) {
    put_text(name, ens_format(arena, "o Flag\nv 0 %d 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n%s",
                              frame * frame, more));
}

static float height_at(const ens_object *object, double time) {
    return world_pose_at(object, time).mesh.points[0].y;
}

TEST(one_topology_deforms_and_interpolates) {
    static const char *const names[] = {"a.-002.obj", "a.-0001.obj", "a.0000.obj", "a.1.obj",
                                        "a.0002.OBJ"};
    for (int i = 0; i < 5; i++)
        put_frame(names[i], i - 2, FLOOR);
    put_frame("a.0003.obj.bak", 0, "");
    const ens_scene scene = scene_from("a.####.obj", &(ens_read_options){.fps = 10});
    CHECK(scene.animated && scene.start == -0.2 && scene.end == 0.2 && scene.objects.count == 2);
    const ens_object *flag = scene.objects.at[0];
    CHECK(flag->motion == ENS_DEFORMING && scene.objects.at[1]->motion == ENS_STILL);
    assert_string_equal(flag->groups.at[flag->groups.count - 1], "a");

    const ens_pose kept = world_pose_at(flag, 0.1);
    CHECK_NEAR(height_at(flag, 0.125), 1.75, 1e-6);
    CHECK_NEAR(height_at(flag, -0.15), 2.5, 1e-6);
    CHECK(height_at(flag, 9) == 4 && height_at(flag, ENS_BIND_TIME) == 4 &&
          height_at(flag, 0) == 0);
    CHECK(kept.mesh.points[0].y == 1);
    const ens_scene looping =
        scene_from("a.####.obj", &(ens_read_options){.fps = 10, .loop = true});
    CHECK_NEAR(height_at(looping.objects.at[0], 0.5), 1, 1e-6);
}

TEST(objects_may_change_topology_and_come_and_go) {
    put_frame("a1.obj", 1, "");
    put_frame("a2.obj", 2, "f 3 2 1\n" FLOOR);
    put_text("a3.obj", "# nothing is left\n");
    const ens_scene scene = scene_from("a#.obj", &(ens_read_options){.fps = 1});
    const ens_object *flag = scene.objects.at[0], *floor = scene.objects.at[1];
    CHECK(flag->motion == ENS_CHANGING && floor->motion == ENS_RIGID);
    CHECK(world_pose_at(flag, 1.4).mesh.face_count == 1 && height_at(flag, 1.4) == 1);
    CHECK(world_pose_at(flag, 1.6).mesh.face_count == 2 && !world_pose_at(flag, 3).visible);
    CHECK(!world_pose_at(floor, 1).visible && world_pose_at(floor, 2).visible);
}

TEST(materials_keep_their_meaning_from_frame_to_frame) {
    put_text("a.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
    put_frame("a1.obj", 1, "mtllib a.mtl\nusemtl red\nf 1 2 3\n");
    put_frame("a2.obj", 2, "mtllib a.mtl\nusemtl blue\nf 1 2 3\n");
    const ens_object *flag = scene_from("a#.obj", &(ens_read_options){.fps = 1}).objects.at[0];
    for (int frame = 1; frame <= 2; frame++) {
        const ens_mesh mesh = world_pose_at(flag, frame).mesh;
        const int32_t label = attribute_on(&mesh, ENS_MATERIAL, ENS_ON_FACES, 1)->labels[1];
        CHECK(ens_object_material(flag, label)->color[2] == frame - 1);
    }
}

TEST(a_changing_mesh_moves_by_its_velocities_in_the_files_units) {
    for (int frame = 0; frame < 2; frame++)
        put_text(ens_format(arena, "a%d.ply", frame),
                 ens_format(arena,
                            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n"
                            "property float y\nproperty float z\nproperty float vx\n"
                            "property float vy\nproperty float vz\nelement face 1\n"
                            "property list uchar int vertex_indices\nend_header\n"
                            "100 200 300 0 0 800\n0 0 0 0 0 0\n1 0 0 0 0 0\n3 %s\n",
                            frame ? "0 1 2" : "2 1 0"));
    const ens_read_options options = {.fps = 2, .unit = 0.01, .z_up = true};
    const ens_object *drop = scene_from("a#.ply", &options).objects.at[0];
    CHECK_NEAR(v3_distance(world_pose_at(drop, 0).mesh.points[0], v3(1, 3, -2)), 0, 1e-6);
    CHECK_NEAR(height_at(drop, 0.125), 4, 1e-6);
    CHECK_NEAR(height_at(drop, 0.375), 2, 1e-6);
}

TEST(broken_sequences_name_the_frame) {
    ens_scene scene;
    CHECK_FAILS(try_reading("a.##.obj", NULL, &scene), ENSUE_BAD_INPUT, "no file has this name");
    put_frame("a.07.obj", 7, "");
    put_frame("a.09.obj", 9, "");
    CHECK_FAILS(try_reading("a.##.obj", NULL, &scene), ENSUE_BAD_INPUT, "frame 8 is missing");
    put_frame("a.08.obj", 8, "f 1 2 9\n");
    CHECK_FAILS(try_reading("a.##.obj", NULL, &scene), ENSUE_BAD_INPUT, "a.08.obj: line 6");

    put_frame("a.08.obj", 8, "");
    scene = scene_from("a.##.obj", NULL);
    put_frame("a.08.obj", 8, "v 1 1 1\n");
    ens_pose pose;
    CHECK_FAILS(ens_object_pose(context, scene.objects.at[0], 8 / 24.0, arena, &pose),
                ENSUE_BAD_INPUT, "a.08.obj changed");
    put_frame("a.8.obj", 8, "");
    CHECK_FAILS(try_reading("a.##.obj", NULL, &scene), ENSUE_BAD_INPUT, "both frame 8");
}

TEST(files_that_cannot_be_read_say_why) {
    static const char *const cases[][3] = {
        {"a.fbx", "Kaydara", "does not start as a binary FBX"},
        {"a.xyz", "1 2 3", "unknown extension"},
        {"a.obj", "", "is empty"},
        {"a.glb", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
        {"a.ply", FLOOR, "does not start with 'ply'"},
        {"a.pc2", "POINTCACHE2", "give it after its own mesh file"}};
    ens_scene scene;
    for (size_t i = 0; i < ENS_COUNT(cases); i++) {
        put_text(cases[i][0], cases[i][1]);
        CHECK_FAILS(try_reading(cases[i][0], NULL, &scene), ENSUE_BAD_INPUT, cases[i][2]);
    }
    CHECK(mkdir(scratch_path("b.obj"), 0700) == 0);
    CHECK_FAILS(try_reading("b.obj", NULL, &scene), ENSUE_BAD_INPUT, "is a folder");
    CHECK(object_from("take #2.obj", FLOOR)->motion == ENS_STILL);
}

TEST(a_clip_need_only_be_in_one_file) {
    put_text("set.obj", FLOOR);
    put_frame("wave.1.obj", 1, "");
    ens_scene scene = scene_from("set.obj|wave.#.obj", &(ens_read_options){.clip = "wave"});
    CHECK(scene.objects.count == 2 && scene.start == 1 / 24.0);
    CHECK_OK(try_reading("set.obj|wave.#.obj", &(ens_read_options){.clip = "0"}, &scene));
    CHECK_FAILS(try_reading("set.obj|wave.#.obj", &(ens_read_options){.clip = "1"}, &scene),
                ENSUE_BAD_INPUT, "one of: wave");
    CHECK_FAILS(try_reading("set.obj", &(ens_read_options){.clip = "Run"}, &scene), ENSUE_BAD_INPUT,
                "has no clips");
}

// Rises a metre a frame, and vanishes after frame 3.
static ensue_status rise(ensue_context *unused, const ens_object *object, double time,
                         ens_arena *memory, ens_pose *pose) {
    (void)unused, (void)object, (void)memory;
    pose->to_world.origin.y = time * 24;
    pose->visible = time * 24 < 3.5;
    return ENSUE_OK;
}

static ens_scene rising_box_and_floor(void) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_box(arena, d3(1, 0, 1), &mesh));
    ens_object *box = ens_object_create(arena, "Box", &mesh);
    box->motion = ENS_RIGID;
    box->pose = rise;
    return scene_holding(box, object_from("floor.obj", FLOOR));
}

TEST(sequences_are_written_without_what_is_invisible) {
    const ens_scene scene = rising_box_and_floor();
    const ens_shot shot = ens_shot_default(-1, 4);
    CHECK_FAILS(ens_check_scene_output(context, "a.ply", &shot), ENSUE_BAD_SETTING,
                "-o a.####.ply");
    CHECK_FAILS(ens_check_scene_output(context, "a.fbx", &shot), ENSUE_BAD_SETTING, ".obj, .ply");
    save_scene("a.###.ply", &scene, shot);
    save_scene("a.###.obj", &scene, shot);
    const ens_object *all = scene_from("a.#.ply", NULL).objects.at[0];
    const ens_object *box = scene_from("a.#.obj", NULL).objects.at[0];
    for (int frame = -1; frame <= 3; frame++) {
        CHECK_NEAR(height_at(all, frame / 24.0), frame, 1e-6);
        CHECK_NEAR(height_at(box, frame / 24.0), frame, 1e-6);
    }
    CHECK(world_pose_at(all, 4 / 24.0).mesh.point_count == 3);
    CHECK(!world_pose_at(box, 4 / 24.0).visible);
}

TEST(a_point_cache_holds_samples_and_moves_the_mesh_beside_it) {
    const ens_scene scene = rising_box_and_floor();
    ens_shot shot = ens_shot_default(1, 3);
    shot.samples = 3;
    save_scene("a.obj", &scene, ens_shot_default(0, 0));
    save_scene("a.pc2", &scene, shot);
    ens_bytes file;
    CHECK_OK(ens_read_file(context, arena, scratch_path("a.pc2"), &file));
    CHECK(file.count == 32 + 7 * 11 * 12);
    assert_memory_equal(file.at, "POINTCACHE2\0\1\0\0\0\13\0\0\0\0\0\x80\x3f\xab\xaa\xaa\x3e\7\0\0",
                        32);

    for (int order = 0; order < 2; order++) {
        const ens_scene back = scene_from(order ? "a.pc2|a.obj" : "a.obj|a.pc2", NULL);
        CHECK(back.start == 1 / 24.0 && back.end == 3 / 24.0);
        CHECK_NEAR(height_at(back.objects.at[0], 1.5 / 24), 1.5, 1e-6);
        CHECK_NEAR(height_at(back.objects.at[0], 1), 3, 1e-6);
        CHECK(world_pose_at(back.objects.at[1], 0.1).mesh.points[2].x == 1);
    }
    ens_scene other;
    CHECK_FAILS(try_reading("floor.obj|a.pc2", NULL, &other), ENSUE_BAD_INPUT,
                "has 11 points but the mesh file beside it has 3");
    put_bytes("cut.pc2", file.at, file.count - 1);
    CHECK_FAILS(try_reading("a.obj|cut.pc2", NULL, &other), ENSUE_BAD_INPUT, "claims 7 samples");

    shot = ens_shot_default(1, 4);
    CHECK_FAILS(ens_write_scene(context, scratch_path("b.pc2"), &scene, &shot), ENSUE_BAD_INPUT,
                "from 11 to 3 at frame 4");
    CHECK(access(scratch_path("b.pc2"), F_OK) != 0);
}

TEST(normals_follow_a_point_cache) {
    put_text("tilt.0.obj", "v 0 0 0\nv 0 0 1\nv 1 1 0\nf 1 2 3\n");
    const ens_scene tilted = scene_from("tilt.0.obj", NULL);
    save_scene("a.pc2", &tilted, ens_shot_default(0, 0));
    put_text("a.obj", "s 1\n" FLOOR);
    const ens_mesh mesh = world_pose_at(scene_from("a.obj|a.pc2", NULL).objects.at[0], 0).mesh;
    CHECK_NEAR(attribute_on(&mesh, ENS_NORMAL, ENS_ON_CORNERS, 3)->values[0], -sqrt(0.5), 1e-6);
}

RUN_TESTS(CASE(one_topology_deforms_and_interpolates),
          CASE(objects_may_change_topology_and_come_and_go),
          CASE(materials_keep_their_meaning_from_frame_to_frame),
          CASE(a_changing_mesh_moves_by_its_velocities_in_the_files_units),
          CASE(broken_sequences_name_the_frame), CASE(files_that_cannot_be_read_say_why),
          CASE(a_clip_need_only_be_in_one_file),
          CASE(sequences_are_written_without_what_is_invisible),
          CASE(a_point_cache_holds_samples_and_moves_the_mesh_beside_it),
          CASE(normals_follow_a_point_cache))
