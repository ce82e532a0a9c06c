// The scene readers. What one accepts must pose as sound meshes, and survive a trip through each
// writer.
#include "fuzz/fuzz.h"

#include "formats/formats.h"
#include "scene/codec.h"
#include <stdio.h>
#include <string.h>

// Larger scenes are only read, which keeps the fuzzer quick.
enum { MOST_POSED_CORNERS = 5000 };

static void check_mesh(ensue_context *context, const ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    ens_mesh copy;
    FUZZ_CHECK(ens_mesh_copy(&scratch, mesh, &copy) == ENSUE_OK); // reads every array through
    for (uint32_t edge = 0; edge < mesh->edge_count; edge++)
        FUZZ_CHECK(mesh->edges[edge].a < mesh->point_count &&
                   mesh->edges[edge].b < mesh->point_count);
    const ensue_mesh plain = ens_mesh_export(mesh);
    if (mesh->face_count)
        FUZZ_CHECK(ens_mesh_import(context, &scratch, &plain, "posed", &copy) == ENSUE_OK);
}

static void check_skin(const ens_skin_weights *skin, uint32_t point_count) {
    for (uint32_t point = 0; point < point_count; point++)
        for (uint32_t entry = skin->start[point]; entry < skin->start[point + 1]; entry++)
            FUZZ_CHECK(skin->joints[entry] < skin->joint_count && isfinite(skin->weights[entry]));
}

static ensue_status check_poses(ensue_context *context, const ens_scene *scene) {
    const double times[] = {ENS_BIND_TIME, scene->start, ens_lerp(scene->start, scene->end, 0.4),
                            scene->end + 1};
    for (size_t i = 0; i < scene->objects.count; i++) {
        const ens_object *object = scene->objects.at[i];
        if (object->skin)
            check_skin(object->skin, object->mesh.point_count);
        for (size_t t = 0; t < (object->pose ? ENS_COUNT(times) : 1); t++) {
            ENS_SCRATCH(scratch);
            ens_pose pose;
            ENS_TRY(ens_object_world_pose(context, object, times[t], &scratch, &pose));
            if (pose.visible)
                check_mesh(context, &pose.mesh);
        }
    }
    for (size_t i = 0; i < scene->cameras.count; i++)
        scene->cameras.at[i]->to_world(scene->cameras.at[i], times[2]);
    return ENSUE_OK;
}

static size_t faces_at_start(ensue_context *context, const ens_scene *scene) {
    ENS_SCRATCH(scratch);
    ens_pose *poses;
    if (ens_scene_pose(context, scene, 0, &scratch, &poses) != ENSUE_OK)
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < scene->objects.count; i++)
        count += poses[i].visible ? poses[i].mesh.face_count : 0;
    return count;
}

// A name that broke out of its place would make the file unreadable, or change what is in it.
static ensue_status check_round_trip(ensue_context *context, const ens_scene *scene,
                                     const char *path, int last_frame) {
    ENS_SCRATCH(scratch);
    const ens_shot shot = ens_shot_default(0, last_frame);
    remove(path);
    ENS_TRY(ens_write_scene(context, path, scene, &shot));
    const size_t faces = faces_at_start(context, scene);
    if (!faces)
        return ENSUE_OK;
    ens_scene back = {0};
    const ensue_status status =
        ens_read_scenes(context, &scratch, &(ens_names){&path, 1}, &(ens_read_options){0}, &back);
    if (status != ENSUE_OK)
        fuzz_fail(ensue_context_message(context, status), __FILE__, __LINE__);
    FUZZ_CHECK(faces_at_start(context, &back) == faces);
    return ENSUE_OK;
}

// `choice` picks the options and the writer.
static ensue_status try_scene(ensue_context *context, const ens_names *paths, size_t choice) {
    static const struct {
        const char *path;
        int last_frame;
    } outputs[] = {{"out.glb", 2}, {"out.obj", 0}, {"out.ply", 0}, {"out.ensue", 2}};
    ENS_SCRATCH(scratch);
    const ens_read_options options = {.clip = choice % 5 ? NULL : "all", .loop = choice % 7 == 0};
    ens_scene scene = {0};
    ENS_TRY(ens_read_scenes(context, &scratch, paths, &options, &scene));
    size_t corners = 0;
    for (size_t i = 0; i < scene.objects.count; i++)
        corners += scene.objects.at[i]->mesh.corner_count + scene.objects.at[i]->mesh.point_count;
    if (corners > MOST_POSED_CORNERS)
        return ENSUE_OK;
    ENS_TRY(check_poses(context, &scene));
    choice %= ENS_COUNT(outputs);
    return check_round_trip(context, &scene, outputs[choice].path, outputs[choice].last_frame);
}

static void check_scene(ensue_context *context, const char *path, const char *beside,
                        size_t choice) {
    const char *paths[] = {path, beside};
    const ensue_status status = try_scene(context, &(ens_names){paths, beside ? 2 : 1}, choice);
    if (status != ENSUE_OK &&
        (status != ENSUE_BAD_INPUT || !*ensue_context_message(context, status)))
        fuzz_fail(ensue_context_message(context, status), __FILE__, __LINE__);
}

static void put_text(const char *path, const char *text) { fuzz_put(path, text, strlen(text)); }

// The files that the seeds refer to.
static void put_side_files(ensue_context *context, const char *seeds) {
    (void)context, (void)seeds;
    ENS_SCRATCH(scratch);
    static const uint8_t pixels[] = {255, 0, 0, 255, 0, 99, 200, 128};
    ens_image image;
    FUZZ_CHECK(ens_image_encode(&scratch, "a", pixels, 2, 1, 4, &image) == ENSUE_OK);
    fuzz_put("a.png", image.bytes, image.size);
    FUZZ_CHECK(ens_image_encode(&scratch, "b", pixels, 1, 2, 3, &image) == ENSUE_OK);
    fuzz_put("b.png", image.bytes, image.size);
    put_text("a.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nmap_Kd a.png\n");
    put_text("a.obj", "mtllib in.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\ns 1\n"
                      "usemtl a\nf 1/1 3/1 2/1\nusemtl b\nf 1 2 4\n");
}

// A .glb or .gltf as it is; or JSON, a zero and the buffer, which the JSON may call in.bin.
static void run_gltf(ensue_context *context, const uint8_t *data, size_t size) {
    const size_t length = size && *data == '{' ? strnlen((const char *)data, size) : size;
    const size_t buffer = length + (length < size);
    fuzz_put("in.gltf", data, length);
    fuzz_put("in.bin", data + buffer, size - buffer);
    check_scene(context, "in.gltf", NULL, size);
}

static void run_obj(ensue_context *context, const uint8_t *data, size_t size) {
    fuzz_put("in.obj", data, size);
    check_scene(context, "in.obj", NULL, size);
}

static void run_mtl(ensue_context *context, const uint8_t *data, size_t size) {
    fuzz_put("in.mtl", data, size);
    check_scene(context, "a.obj", NULL, size);
}

static void run_ply(ensue_context *context, const uint8_t *data, size_t size) {
    fuzz_put("in.ply", data, size);
    check_scene(context, "in.ply", NULL, size);
}

static void run_pc2(ensue_context *context, const uint8_t *data, size_t size) {
    fuzz_put("in.pc2", data, size);
    check_scene(context, "a.obj", "in.pc2", size / sizeof(float));
}

// A scene cache as it is; or its index, a zero, and all that comes before the index.
static void run_cache(ensue_context *context, const uint8_t *data, size_t size) {
    ENS_SCRATCH(scratch);
    const size_t length = size && *data == '{' ? strnlen((const char *)data, size) : 0;
    const size_t blocks = length && length < size ? length + 1 : length;
    const uint64_t index[] = {size - blocks, length};
    ens_bytes file = {0};
    FUZZ_CHECK(ens_bytes_append(&scratch, &file, data + blocks, size - blocks) == ENSUE_OK &&
               ens_bytes_append(&scratch, &file, data, length) == ENSUE_OK &&
               ens_bytes_append(&scratch, &file, index, length ? sizeof index : 0) == ENSUE_OK);
    fuzz_put("in.ensue", file.at, file.count);
    check_scene(context, "in.ensue", NULL, size);
}

const fuzz_target fuzz_cache = {"cache", run_cache, fuzz_mutate_json};
const fuzz_target fuzz_gltf = {"gltf", run_gltf, fuzz_mutate_json, put_side_files};
const fuzz_target fuzz_obj = {"obj", run_obj, NULL, put_side_files};
const fuzz_target fuzz_mtl = {"mtl", run_mtl, NULL, put_side_files};
const fuzz_target fuzz_ply = {"ply", run_ply, NULL, put_side_files};
const fuzz_target fuzz_pc2 = {"pc2", run_pc2, fuzz_mutate_word, put_side_files};
