// Public models against the poses that three.js gives them.
#include "formats/gltf/gltf.h"
#include "geometry/measure.h"
#include "support/check.h"
#include <jansson.h>

typedef struct extent {
    ens_box box;
    double area;
    size_t triangles;
} extent;

static extent measure(const ens_scene *scene, double time) {
    ENS_SCRATCH(scratch);
    extent total = {box_empty()};
    for (size_t i = 0; i < scene->objects.count; i++) {
        ens_pose pose;
        CHECK_OK(ens_object_world_pose(context, scene->objects.at[i], time, &scratch, &pose));
        total.triangles += pose.mesh.face_count;
        if (pose.visible) {
            total.box = box_union(total.box, ens_mesh_box(&pose.mesh));
            total.area += ens_mesh_area(&pose.mesh);
        }
    }
    return total;
}

static double number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static ens_v3 corner(const json_t *pose, const char *key) {
    double x, y, z;
    CHECK(json_unpack(json_object_get(pose, key), "[FFF]", &x, &y, &z) == 0);
    return to_v3(d3(x, y, z));
}

static void check_pose(const char *file, const ens_scene *scene, const json_t *pose) {
    const ens_box box = {corner(pose, "min"), corner(pose, "max")};
    const extent got = measure(scene, number(pose, "time"));
    const float miss =
        fmaxf(v3_distance(got.box.low, box.low), v3_distance(got.box.high, box.high));
    if (!(miss <= 1e-3 * box_diagonal(box) && fabs(got.area / number(pose, "area") - 1) <= 1e-3))
        test_fail(__FILE__, __LINE__, "%s at %g s: the box is off by %g of %g; area %g for %g",
                  file, number(pose, "time"), miss, box_diagonal(box), got.area,
                  number(pose, "area"));
}

TEST(every_reference_pose_matches) {
    json_t *reference = json_load_file(test_data("assets/poses.json"), 0, NULL), *entry, *clip;
    const char *file;
    size_t checked = 0, index;
    json_object_foreach(json_object_get(reference, "files"), file, entry) {
        json_array_foreach(json_object_get(entry, "clips"), index, clip) {
            ENS_SCRATCH(scratch);
            ens_scene scene = {0};
            const ens_read_options options = {ens_format(arena, "%g", number(clip, "index"))};
            CHECK_OK(ens_gltf_read(context, &scratch,
                                   test_data(ens_format(arena, "assets/%s", file)), &options,
                                   &scene));
            CHECK_NEAR(scene.end, number(clip, "duration"), 1e-5);
            CHECK(measure(&scene, 0).triangles == number(entry, "triangles"));
            const json_t *poses = json_object_get(clip, "poses");
            for (size_t i = 0; i < json_array_size(poses); i++, checked++)
                check_pose(file, &scene, json_array_get(poses, i));
        }
    }
    json_decref(reference);
    CHECK(checked > 300);
}

RUN_TESTS(CASE(every_reference_pose_matches))
