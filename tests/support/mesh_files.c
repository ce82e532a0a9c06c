#include "support/mesh_files.h"

#include "formats/system/file.h"
#include <string.h>

const char *put_bytes(const char *name, const void *bytes, size_t size) {
    const char *path = scratch_path(name);
    CHECK_OK(ens_write_file(context, path, bytes, size));
    return path;
}

const char *put_text(const char *name, const char *text) {
    return put_bytes(name, text, strlen(text));
}

ensue_status try_reading(const char *names, const ens_read_options *options, ens_scene *scene) {
    ens_names paths = {0};
    for (char *rest = ens_format(arena, "%s", names); rest;)
        CHECK_OK(ENS_PUSH(arena, paths, scratch_path(strsep(&rest, "|"))));
    *scene = (ens_scene){0};
    return ens_read_scenes(context, arena, &paths, options ? options : &(ens_read_options){0},
                           scene);
}

ens_scene scene_from(const char *names, const ens_read_options *options) {
    ens_scene scene;
    CHECK_OK(try_reading(names, options, &scene));
    return scene;
}

const ens_object *object_from(const char *name, const char *text) {
    put_text(name, text);
    const ens_scene scene = scene_from(name, NULL);
    CHECK(scene.objects.count == 1);
    return scene.objects.at[0];
}

void save_scene(const char *name, const ens_scene *scene, ens_shot shot) {
    CHECK_OK(ens_write_scene(context, scratch_path(name), scene, &shot));
}

ens_scene scene_holding(const ens_object *first, const ens_object *second) {
    ens_scene scene = {0};
    CHECK_OK(ENS_PUSH(arena, scene.objects, first));
    if (second)
        CHECK_OK(ENS_PUSH(arena, scene.objects, second));
    return scene;
}

ens_pose world_pose_at(const ens_object *object, double time) {
    ens_pose pose;
    CHECK_OK(ens_object_world_pose(context, object, time, arena, &pose));
    return pose;
}

const ens_attribute *attribute_on(const ens_mesh *mesh, const char *name, ens_domain domain,
                                  uint32_t width) {
    const ens_attribute *attribute = ens_mesh_find(mesh, name);
    if (!attribute || attribute->domain != domain || attribute->width != width)
        test_fail(__FILE__, __LINE__, "no %s on domain %d, %u wide", name, domain, width);
    return attribute;
}

void check_same_mesh(const ens_mesh *got, const ens_mesh *expected) {
    assert_int_equal(got->point_count, expected->point_count);
    assert_int_equal(got->face_count, expected->face_count);
    assert_int_equal(got->edge_count, expected->edge_count);
    assert_int_equal(got->attribute_count, expected->attribute_count);
    assert_memory_equal(got->points, expected->points, got->point_count * sizeof(ens_v3));
    assert_memory_equal(got->face_start, expected->face_start, (got->face_count + 1) * 4);
    assert_memory_equal(got->corner_point, expected->corner_point, got->corner_count * 4);
    assert_memory_equal(got->edges, expected->edges, got->edge_count * sizeof(ens_edge));
    for (uint32_t i = 0; i < expected->attribute_count; i++) {
        const ens_attribute *wanted = &expected->attributes[i];
        const ens_attribute *found = attribute_on(got, wanted->name, wanted->domain, wanted->width);
        assert_int_equal(found->role, wanted->role);
        assert_memory_equal(found->values, wanted->values,
                            sizeof(float) * ens_domain_size(got, found->domain) * found->width);
    }
}
