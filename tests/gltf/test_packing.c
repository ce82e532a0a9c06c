// Heavy objects are written small, and read back within the bounds that docs/gltf.md states.
#include "formats/gltf/gltf.h"
#include "formats/system/file.h"
#include "geometry/measure.h"
#include "geometry/normals.h"
#include "geometry/shapes.h"
#include "support/mesh_files.h"
#include <string.h>

enum { FRAMES = 24, ROWS = 52, CHIP = 900 }; // some 5,300 points

static const double POINT_ERROR = 5e-5, FIELD_ERROR = 0.004;

typedef struct dance {
    float size;
    float stride;    // in sizes a frame
    float chip_fall; // the same, for one point
} dance;

static void add_fields(ens_arena *memory, ens_mesh *mesh, float frame) {
    static const char *const names[] = {"mask", "faint", "large"};
    static const float peaks[] = {1, 1e-4f, 30};
    for (size_t i = 0; i < ENS_COUNT(names); i++) {
        float *values =
            ens_mesh_add_values(memory, mesh, names[i], ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
        // Only the mask changes everywhere.
        for (uint32_t p = 0; p < (i ? 50 : mesh->point_count); p++)
            values[p] = peaks[i] * (float)ens_clamp(frame * sinf((float)p + frame), 0, 1);
    }
}

// It turns right round, ripples and walks.
static ensue_status pose_dancer(ensue_context *unused, const ens_object *object, double time,
                                ens_arena *memory, ens_pose *pose) {
    (void)unused;
    const dance *how = object->state;
    const float frame = (float)lround(time * 24);
    const ens_affine turn = affine_rigid(quat_about(d3(0.6, 0, 0.8), 0.26 * frame), d3(0, 0, 0));
    ens_mesh *mesh = &pose->mesh;
    ENS_TRY(ens_shape_sphere(memory, how->size, ROWS, mesh));
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        const float swell = 1 + 0.05f * sinf(3 * mesh->points[p].y / how->size + frame);
        mesh->points[p] = v3_scale(to_v3(affine_point(&turn, to_d3(mesh->points[p]))), swell);
        mesh->points[p].x += how->stride * how->size * frame;
    }
    add_fields(memory, mesh, frame);
    ENS_TRY(ens_mesh_compute_normals(memory, mesh, ENS_CREASE_ANGLE));
    mesh->points[CHIP].y -= how->chip_fall * how->size * frame;
    pose->visible = frame != 7;
    return ENSUE_OK;
}

static const ens_object *dancer(ens_motion motion, dance how) {
    ens_object *object = ens_object_create(arena, "Dancer", NULL);
    object->motion = motion;
    object->pose = pose_dancer;
    object->state = ens_copy(arena, &how, 1, sizeof how);
    return object;
}

static const ens_object *round_trip(const ens_object *object, int frames, size_t *size) {
    const ens_scene scene = scene_holding(object, NULL);
    const ens_shot shot = ens_shot_default(0, frames - 1);
    const char *path = scratch_path("shot.glb");
    CHECK_OK(ens_glb_write(context, path, &scene, &shot));
    ens_bytes bytes;
    CHECK_OK(ens_read_file(context, arena, path, &bytes));
    *size = bytes.count;
    ens_scene got = {0};
    CHECK_OK(ens_gltf_read(context, arena, path, &(ens_read_options){0}, &got));
    return got.objects.at[0];
}

typedef struct errors {
    double point;   // in diagonals of the first pose
    double degrees; // of a normal
    double field;   // as a share of its greatest value
} errors;

static void compare_attributes(const ens_mesh *got, const ens_mesh *meant, errors *worst) {
    for (uint32_t i = 0; i < meant->attribute_count; i++) {
        const ens_attribute *a = &meant->attributes[i], *b = ens_mesh_find(got, a->name);
        CHECK(b && b->domain == a->domain && b->width == a->width);
        const size_t count = ens_domain_size(meant, a->domain);
        double peak = 0, miss = 0;
        for (size_t k = 0; a->role != ENS_ROLE_NORMAL && k < count * a->width; k++) {
            peak = fmax(peak, fabsf(a->values[k]));
            miss = fmax(miss, fabsf(a->values[k] - b->values[k]));
        }
        worst->field = fmax(worst->field, peak > 0 ? miss / peak : miss);
        for (size_t k = 0; a->role == ENS_ROLE_NORMAL && k < count; k++) {
            const float chord = v3_distance(((ens_v3 *)a->values)[k], ((ens_v3 *)b->values)[k]);
            worst->degrees = fmax(worst->degrees, chord * 180 / M_PI);
        }
    }
}

static errors compare(const ens_object *got, const ens_object *meant, int frames) {
    errors worst = {0};
    double diagonal = 0;
    for (int frame = 0; frame < frames; frame++) {
        ENS_SCRATCH(scratch);
        ens_pose a, b;
        CHECK_OK(ens_object_world_pose(context, got, frame / 24.0, &scratch, &a));
        CHECK_OK(ens_object_world_pose(context, meant, frame / 24.0, &scratch, &b));
        CHECK(a.visible == b.visible);
        if (!b.visible)
            continue;
        CHECK(a.mesh.point_count == b.mesh.point_count && a.mesh.face_count == b.mesh.face_count);
        assert_memory_equal(a.mesh.corner_point, b.mesh.corner_point, 4 * b.mesh.corner_count);
        diagonal = frame ? diagonal : box_diagonal(ens_mesh_box(&b.mesh));
        for (uint32_t p = 0; p < b.mesh.point_count; p++)
            worst.point =
                fmax(worst.point, v3_distance(a.mesh.points[p], b.mesh.points[p]) / diagonal);
        compare_attributes(&a.mesh, &b.mesh, &worst);
    }
    return worst;
}

// Bytes for each point in each frame after the first.
static double cost_of(const ens_object *object, size_t size) {
    size_t first;
    const uint32_t points = round_trip(object, 1, &first)->mesh.point_count;
    return (double)(size - first) / points / (FRAMES - 2);
}

TEST(morphs_are_small_at_any_size_however_far_it_walks) {
    const dance dances[] = {{0.02f}, {150}, {1, .stride = 2}};
    for (size_t i = 0; i < ENS_COUNT(dances); i++) {
        const ens_object *object = dancer(ENS_DEFORMING, dances[i]);
        size_t size;
        const ens_object *got = round_trip(object, FRAMES, &size);
        const errors worst = compare(got, object, FRAMES);
        CHECK(worst.point < POINT_ERROR && worst.degrees < 0.4 && worst.field < FIELD_ERROR);
        CHECK(compare(got, object, 1).point == 0);
        // 6 for a point, 3 for a normal and 1 for the mask, where floats take 28; and the seams.
        CHECK(cost_of(object, size) < 12);
    }
}

TEST(a_point_that_falls_far_costs_room_and_no_accuracy) {
    const ens_object *object = dancer(ENS_DEFORMING, (dance){1, .chip_fall = 3});
    size_t size;
    CHECK(compare(round_trip(object, FRAMES, &size), object, FRAMES).point < POINT_ERROR);
}

TEST(writing_a_packed_file_again_loses_nothing_more_and_stays_small) {
    size_t size, again_size;
    const ens_object *once = round_trip(dancer(ENS_DEFORMING, (dance){1, 2}), FRAMES, &size);
    const errors worst = compare(round_trip(once, FRAMES, &again_size), once, FRAMES);
    CHECK(worst.point < 1e-6 && worst.degrees < 1e-3 && worst.field < 1e-6);
    CHECK((double)again_size < 1.05 * (double)size);
}

TEST(a_changing_object_keeps_its_points_exactly) {
    const ens_object *object = dancer(ENS_CHANGING, (dance){1, 2});
    size_t size, one_frame;
    const errors worst = compare(round_trip(object, FRAMES, &size), object, FRAMES);
    CHECK(worst.point == 0 && worst.degrees < 0.4 && worst.field < FIELD_ERROR);
    CHECK(compare(round_trip(object, 1, &one_frame), object, 1).field < 1e-6);
    CHECK((double)size < 0.8 * (FRAMES - 1) * (double)one_frame);
}

RUN_TESTS(CASE(morphs_are_small_at_any_size_however_far_it_walks),
          CASE(a_point_that_falls_far_costs_room_and_no_accuracy),
          CASE(writing_a_packed_file_again_loses_nothing_more_and_stays_small),
          CASE(a_changing_object_keeps_its_points_exactly))
