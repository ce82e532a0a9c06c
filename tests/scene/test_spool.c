#include "support/mesh_files.h"

#include "geometry/shapes.h"
#include "scene/spool.h"
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A simulation at one frame a second, in which every height is the time squared.
typedef struct simulation {
    double time, fails_at;
    int calls;
    ens_mesh mesh;
} simulation;

static ensue_status simulate(ensue_context *caller, const ens_object *object, double time,
                             ens_arena *memory, ens_pose *pose) {
    simulation *run = object->state;
    CHECK(time >= run->time);
    run->time = time;
    run->calls++;
    if (time >= run->fails_at)
        return ens_fail(caller, ENSUE_FAILED, "it blew up");
    if (object->motion == ENS_RIGID) {
        pose->to_world = affine_rigid(quat_about(d3(0, 1, 0), time), d3(0, time * time, 0));
        pose->visible = time < 3;
        return ENSUE_OK;
    }
    ens_mesh *mesh = &pose->mesh;
    ENS_TRY(ens_mesh_copy(memory, &run->mesh, mesh));
    mesh->points[0].y = (float)(time * time);
    if (object->motion == ENS_DEFORMING) {
        ens_mesh_add_labels(memory, mesh, "frame", ENS_ON_FACES)[0] = (int32_t)time;
        ens_mesh_add_values(memory, mesh, "age", ENS_ON_FACES, ENS_ROLE_VALUE, 1)[0] = (float)time;
        return ENSUE_OK;
    }
    mesh->face_count = (uint32_t)time;
    mesh->corner_count = mesh->face_start[mesh->face_count];
    ens_mesh_add_values(memory, mesh, "vx", ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
    ens_mesh_add_values(memory, mesh, "vy", ENS_ON_POINTS, ENS_ROLE_VALUE, 1)[0] = 2 * (float)time;
    ens_mesh_add_values(memory, mesh, "vz", ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
    return ENSUE_OK;
}

// A rigid, a deforming and a changing object, for frames 0 to 4.
static const ens_object **spooled_objects(simulation *run, int samples) {
    CHECK_OK(ens_shape_sphere(arena, 1, 40, &run->mesh));
    ens_scene scene = {0};
    for (ens_motion motion = ENS_RIGID; motion <= ENS_CHANGING; motion++) {
        ens_object *object =
            ens_object_create(arena, "a", motion < ENS_CHANGING ? &run->mesh : NULL);
        object->motion = motion;
        object->pose = simulate;
        object->state = run;
        object->forward_only = true;
        CHECK_OK(ENS_PUSH(arena, scene.objects, object));
    }
    const ens_shot shot = {.fps = 1, .last = 4, .samples = samples};
    CHECK_OK(ens_scene_spool(arena, &shot, &scene));
    CHECK(run->calls == 0 && !scene.objects.at[0]->forward_only);
    return scene.objects.at;
}

static float height_at(const ens_object *object, double time) {
    return world_pose_at(object, time).mesh.points[0].y;
}

TEST(each_sample_is_simulated_once_whatever_the_order) {
    simulation run = {.fails_at = INFINITY};
    const ens_object **objects = spooled_objects(&run, 2);
    CHECK(height_at(objects[1], 1.5) == 2.25f && run.calls == 3 * 4);
    CHECK(height_at(objects[2], 99) == 16 && height_at(objects[1], ENS_BIND_TIME) == 0);

    simulation again = {.fails_at = INFINITY, .mesh = run.mesh};
    ens_object direct = *objects[1];
    direct.pose = simulate;
    direct.state = &again;
    const ens_mesh got = world_pose_at(objects[1], 3).mesh,
                   expected = world_pose_at(&direct, 3).mesh;
    check_same_mesh(&got, &expected);
    CHECK(run.calls == 3 * 9);
}

TEST(times_between_samples_blend_or_drift) {
    simulation run = {.fails_at = INFINITY};
    const ens_object **objects = spooled_objects(&run, 1);
    ens_pose rigid;
    CHECK_OK(ens_object_pose(context, objects[0], 1.25, arena, &rigid));
    CHECK_NEAR(rigid.to_world.origin.y, 1.75, 1e-9);
    CHECK_NEAR(rigid.to_world.x.x, cos(1.25), 1e-9);
    CHECK(world_pose_at(objects[0], 2.9).visible && !world_pose_at(objects[0], 3).visible);

    const ens_mesh deformed = world_pose_at(objects[1], 1.75).mesh;
    CHECK(deformed.points[0].y == 3.25f && ens_mesh_find(&deformed, "age")->values[0] == 1.75f);
    CHECK(ens_mesh_find(&deformed, "frame")->labels[0] == 1);

    CHECK(height_at(objects[2], 1.25) == 1.5f && height_at(objects[2], 1.75) == 3);
    CHECK(world_pose_at(objects[2], 1.75).mesh.face_count == 2);
}

TEST(samples_before_a_failure_stay_usable) {
    simulation run = {.fails_at = 3};
    const ens_object **objects = spooled_objects(&run, 1);
    for (int attempt = 0; attempt < 2; attempt++) {
        ens_pose pose;
        CHECK_FAILS(ens_object_pose(context, objects[1], 4, arena, &pose), ENSUE_FAILED, "blew up");
        CHECK(height_at(objects[1], 2) == 4 && run.calls == 3 * 3 + 1);
        ens_set_message(context, "something else");
    }
}

// The size of the nameless file that this process has open in `folder`.
static size_t size_of_spool(const char *folder) {
    glob_t open_files;
    CHECK(glob("/proc/self/fd/*", 0, NULL, &open_files) == 0);
    struct stat info = {0};
    for (size_t i = 0; i < open_files.gl_pathc; i++) {
        char target[FILENAME_MAX] = {0};
        if (readlink(open_files.gl_pathv[i], target, sizeof target - 1) > 0 &&
            strstr(target, folder))
            stat(open_files.gl_pathv[i], &info);
    }
    globfree(&open_files);
    CHECK(info.st_nlink == 0);
    return info.st_size;
}

TEST(the_file_is_nameless_in_tmpdir_and_holds_only_changes) {
    const char *before = ens_format(arena, "%s", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    const char *folder = scratch_path("spool-folder");
    setenv("TMPDIR", folder, 1);
    simulation run = {.fails_at = INFINITY};
    ens_pose pose;
    CHECK_FAILS(ens_object_pose(context, spooled_objects(&run, 1)[1], 0, arena, &pose),
                ENSUE_FAILED, "set TMPDIR");

    CHECK(mkdir(folder, 0700) == 0);
    const ens_object **objects = spooled_objects(&run, 1);
    world_pose_at(objects[1], 0);
    setenv("TMPDIR", before, 1);
    const size_t first = size_of_spool("spool-folder");
    world_pose_at(objects[1], 1);
    // Two objects' points, vy, and the two face attributes; no faces or UVs.
    const double changes = run.mesh.point_count * (2 * 12 + 4) + run.mesh.face_count * 8;
    CHECK_BETWEEN(size_of_spool("spool-folder") - first, changes, changes + 4096);
}

RUN_TESTS(CASE(each_sample_is_simulated_once_whatever_the_order),
          CASE(times_between_samples_blend_or_drift), CASE(samples_before_a_failure_stay_usable),
          CASE(the_file_is_nameless_in_tmpdir_and_holds_only_changes))
