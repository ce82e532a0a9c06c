// From a scene to a .glb: rigged objects are kept as they are, and the others are recorded.
#include "formats/gltf/writer.h"
#include "geometry/normals.h"
#include "scene/bake.h"

// What is recorded of an object that has no rigging.
typedef struct take {
    const ens_object *object;
    size_t count; // of placements: one a sample, or just one if it is still
    ens_glb_placement *placements;
    bool seen;
    // At each sample, or ENS_NONE: a deforming object's morph, or a changing object's mesh.
    uint32_t *shapes;
    ens_arena bake_arena;
    ens_bake *bake;
} take;

typedef struct scene_writer {
    ens_glb_writer writer;
    ens_glb_rigs rigs;
    take *takes;    // one an object
    json_t *groups; // the nodes made for groups, by parent and name
} scene_writer;

// "12" for frame 12, and "12_3" for the third sample after it.
static const char *sample_label(ens_arena *arena, const ens_shot *shot, size_t sample) {
    const int frame = shot->first + (int)(sample / (size_t)shot->samples);
    const size_t after = sample % (size_t)shot->samples;
    return after ? ens_format(arena, "%04d_%zu", frame, after) : ens_format(arena, "%04d", frame);
}

static ensue_status record_deformation(ens_glb_writer *writer, take *recorded, size_t sample,
                                       ens_mesh mesh) {
    ENS_SCRATCH(scratch);
    ENS_TRY(ens_glb_check_points(writer, recorded->object, &mesh));
    if (!ens_mesh_find(&mesh, ENS_NORMAL))
        ENS_TRY(ens_mesh_compute_normals(&scratch, &mesh, ENS_CREASE_ANGLE));
    if (!recorded->bake)
        return ens_bake_create(&recorded->bake_arena, &mesh, &recorded->bake);
    if (!ens_bake_accepts(recorded->bake, &mesh))
        return ens_fail(writer->context, ENSUE_FAILED,
                        "%s: the faces of %s change during the shot, though it should only deform; "
                        "write a sequence such as name.####.ply",
                        writer->path, recorded->object->name);
    const char *name = sample_label(writer->arena, writer->shot, sample);
    return name ? ens_bake_add(recorded->bake, &mesh, name, &recorded->shapes[sample])
                : ENSUE_NO_MEMORY;
}

static ensue_status record_pose(ens_glb_writer *writer, take *recorded, size_t sample,
                                const ens_pose *pose) {
    if (!pose->visible || !pose->mesh.face_count)
        return ENSUE_OK;
    recorded->seen = true;
    recorded->placements[sample] = (ens_glb_placement){true, pose->to_world};
    if (recorded->object->motion == ENS_DEFORMING)
        return record_deformation(writer, recorded, sample, pose->mesh);
    if (recorded->object->motion != ENS_CHANGING)
        return ENSUE_OK;
    ens_glb_packing packing = ENS_GLB_UNPACKED;
    if (ens_glb_is_heavy(pose->mesh.point_count, recorded->count))
        packing.leeway = ENS_GLB_ROUND_VALUES;
    return ens_glb_mesh(writer, recorded->object, &(ens_rigging){.mesh = pose->mesh}, &packing,
                        &recorded->shapes[sample]);
}

static void free_arena(void *arena) { ens_arena_free(arena); }

static ensue_status start_take(ens_glb_writer *writer, const ens_object *object, take *recorded) {
    const size_t count = object->pose ? ens_shot_sample_count(writer->shot) : 1;
    *recorded = (take){object, count, ENS_NEW(writer->arena, ens_glb_placement, count),
                       .shapes = ens_alloc_none(writer->arena, count)};
    if (!recorded->placements || !recorded->shapes)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_arena_defer(writer->arena, free_arena, &recorded->bake_arena));
    return object->pose ? ENSUE_OK
                        : record_pose(writer, recorded, 0,
                                      &(ens_pose){true, object->to_world, object->mesh});
}

static ensue_status record_shot(scene_writer *job, const ens_scene *scene) {
    ens_glb_writer *writer = &job->writer;
    ens_scene moving = {0};
    ENS_LIST(take *) takes = {0};
    for (size_t i = 0; i < scene->objects.count; i++) {
        const ens_object *object = scene->objects.at[i];
        if (object->rigging)
            continue;
        ENS_TRY(start_take(writer, object, &job->takes[i]));
        if (object->pose) {
            ENS_TRY(ENS_PUSH(writer->arena, moving.objects, object));
            ENS_TRY(ENS_PUSH(writer->arena, takes, &job->takes[i]));
        }
    }
    const size_t sample_count = ens_shot_sample_count(writer->shot);
    for (size_t sample = 0; sample < sample_count; sample++) {
        ENS_SCRATCH(scratch);
        ens_pose *poses;
        ENS_TRY(ens_scene_pose(writer->context, &moving, ens_sample_time(writer->shot, sample),
                               &scratch, &poses));
        for (size_t i = 0; i < takes.count; i++)
            ENS_TRY(record_pose(writer, takes.at[i], sample, &poses[i]));
        ENS_TRY(
            ens_progress(writer->context, "writing", (double)(sample + 1) / (double)sample_count));
    }
    return ENSUE_OK;
}

// The node for an object to hang from: one for each of its groups but the file's stem.
static uint32_t group_node(scene_writer *job, const ens_object *object) {
    ENS_SCRATCH(scratch);
    uint32_t parent = ENS_NONE;
    for (size_t i = object->groups.count; i-- > 1;) {
        const char *name = object->groups.at[i - 1];
        const char *key = ens_format(&scratch, "%u/%s", parent, name);
        if (key && !json_object_get(job->groups, key))
            json_object_set_new_nocheck(job->groups, key,
                                        json_integer(ens_glb_add_node(&job->writer, name, parent)));
        parent = ens_gltf_as_index(json_object_get(job->groups, key));
        ens_glb_note(&job->writer, parent == ENS_NONE ? ENSUE_NO_MEMORY : ENSUE_OK);
    }
    return parent;
}

static ensue_status put_mesh(ens_glb_writer *writer, const ens_object *object,
                             const ens_rigging *rigging, const ens_glb_packing *packing,
                             uint32_t node) {
    uint32_t mesh;
    ENS_TRY(ens_glb_mesh(writer, object, rigging, packing, &mesh));
    ens_glb_put(writer, ens_glb_item(writer, "nodes", node), "mesh", json_integer(mesh));
    return ENSUE_OK;
}

static ensue_status put_node(scene_writer *job, const take *recorded, uint32_t *node) {
    const ens_object *object = recorded->object;
    return ens_glb_moving_node(&job->writer, object->name, group_node(job, object), recorded->count,
                               recorded->placements, node);
}

// Has the node undo what packing does to the points.
static void unpack_placements(const ens_glb_packing *packing, take *recorded) {
    for (size_t sample = 0; packing->shifts && sample < recorded->count; sample++) {
        const uint32_t morph = recorded->shapes[sample];
        const ens_d3 shift = morph == ENS_NONE ? d3(0, 0, 0) : to_d3(packing->shifts[morph]);
        const ens_affine undo = affine_from_trs(
            (ens_trs){shift, quat_identity(), d3(packing->unit, packing->unit, packing->unit)});
        ens_affine *to_world = &recorded->placements[sample].to_world;
        *to_world = affine_mul(to_world, &undo);
    }
}

static ensue_status put_morphs(scene_writer *job, take *recorded, uint32_t *node) {
    ENS_SCRATCH(scratch);
    ens_glb_writer *writer = &job->writer;
    ens_rigging rigging = {0};
    ens_glb_packing packing;
    ENS_TRY(ens_bake_finish(recorded->bake, &rigging));
    ENS_TRY(ens_glb_pack_morphs(&scratch, &rigging, &packing));
    unpack_placements(&packing, recorded);
    ENS_TRY(put_node(job, recorded, node));
    ENS_TRY(put_mesh(writer, recorded->object, &rigging, &packing, *node));
    ens_arena_free(&recorded->bake_arena);
    if (!rigging.morph_count)
        return ENSUE_OK;
    ens_glb_keys keys;
    ENS_TRY(ens_glb_sampled_keys(&scratch, recorded->count, ENS_GLB_WEIGHTS, rigging.morph_count,
                                 &keys));
    uint32_t morph = ENS_NONE; // held while the object is hidden
    for (size_t sample = 0; sample < recorded->count; sample++) {
        if (recorded->placements[sample].visible)
            morph = recorded->shapes[sample];
        if (morph != ENS_NONE)
            keys.values[sample * keys.width + morph] = 1;
        if (morph != ENS_NONE && packing.has_bias)
            keys.values[(sample + 1) * keys.width - 1] = 1;
    }
    return ens_glb_animate(writer, *node, keys);
}

static ensue_status put_frames(ens_glb_writer *writer, const take *recorded, uint32_t parent) {
    ens_glb_put(writer, ens_glb_notes(writer, ens_glb_item(writer, "nodes", parent)), "changing",
                json_true());
    for (size_t sample = 0; sample < recorded->count; sample++) {
        ENS_SCRATCH(scratch);
        if (recorded->shapes[sample] == ENS_NONE)
            continue;
        const char *label = sample_label(&scratch, writer->shot, sample);
        const char *name =
            ens_format(&scratch, "%s %s", recorded->object->name, label ? label : "");
        ENS_TRY(ens_arena_status(&scratch));
        const uint32_t node = ens_glb_add_node(writer, name, parent);
        ens_glb_put(writer, ens_glb_item(writer, "nodes", node), "mesh",
                    json_integer(recorded->shapes[sample]));
        if (recorded->count > 1)
            ENS_TRY(ens_glb_show_once(writer, node, sample));
    }
    return ENSUE_OK;
}

static ensue_status put_take(scene_writer *job, take *recorded, uint32_t *node) {
    ens_glb_writer *writer = &job->writer;
    const ens_object *object = recorded->object;
    if (object->motion == ENS_DEFORMING)
        return put_morphs(job, recorded, node);
    ENS_TRY(put_node(job, recorded, node));
    if (object->motion == ENS_CHANGING)
        return put_frames(writer, recorded, *node);
    return put_mesh(writer, object, &(ens_rigging){.mesh = object->mesh}, &ENS_GLB_UNPACKED, *node);
}

static ensue_status put_object(scene_writer *job, const ens_object *object, size_t order) {
    ens_glb_writer *writer = &job->writer;
    uint32_t node;
    if (object->rigging && object->mesh.face_count)
        ENS_TRY(ens_glb_rigged(writer, &job->rigs, object, &node));
    else if (job->takes[order].seen)
        ENS_TRY(put_take(job, &job->takes[order], &node));
    else
        return ENSUE_OK;
    json_t *notes = ens_glb_notes(writer, ens_glb_item(writer, "nodes", node));
    ens_glb_put(writer, notes, "order", json_integer((json_int_t)order));
    ens_glb_put(writer, notes, "groups", json_array());
    for (size_t i = 0; i < object->groups.count; i++)
        ens_glb_append(writer, notes, "groups", ens_json_text(object->groups.at[i]));
    return writer->status;
}

static json_t *describe_lens(ens_glb_writer *writer, const ens_camera *camera) {
    // Ensue's cameras do not clip, and glTF's must. In metres.
    const double nearest = 0.005, farthest = 10000;
    if (camera->field_of_view <= 0) {
        const double half = camera->height / 2, aspect = camera->aspect > 0 ? camera->aspect : 1;
        return json_pack("{s:s, s:{s:o, s:o, s:f, s:f}}", "type", "orthographic", "orthographic",
                         "xmag", ens_glb_number(half * aspect), "ymag", ens_glb_number(half),
                         "znear", nearest, "zfar", farthest);
    }
    json_t *lens = json_pack("{s:o, s:f, s:f}", "yfov", ens_glb_number(camera->field_of_view),
                             "znear", nearest, "zfar", farthest);
    if (camera->aspect > 0)
        ens_glb_put(writer, lens, "aspectRatio", ens_glb_number(camera->aspect));
    return json_pack("{s:s, s:o}", "type", "perspective", "perspective", lens);
}

static ensue_status put_camera(ens_glb_writer *writer, const ens_camera *camera) {
    ENS_SCRATCH(scratch);
    const size_t count = ens_shot_sample_count(writer->shot);
    ens_glb_placement *placements = ENS_NEW(&scratch, ens_glb_placement, count);
    if (!placements)
        return ENSUE_NO_MEMORY;
    for (size_t sample = 0; sample < count; sample++)
        placements[sample] = (ens_glb_placement){
            true, camera->to_world(camera, ens_sample_time(writer->shot, sample))};
    uint32_t node;
    ENS_TRY(ens_glb_moving_node(writer, camera->name, ENS_NONE, count, placements, &node));
    json_t *json = describe_lens(writer, camera);
    ens_glb_put(writer, json, "name", ens_json_text(camera->name));
    ens_glb_put(writer, ens_glb_item(writer, "nodes", node), "camera",
                json_integer(ens_glb_append(writer, writer->root, "cameras", json)));
    return writer->status;
}

ensue_status ens_glb_write(ensue_context *context, const char *path, const ens_scene *scene,
                           const ens_shot *shot) {
    ENS_SCRATCH(arena);
    scene_writer job = {{context, &arena, path, shot, fmax(-ens_sample_time(shot, 0), 0)},
                        .takes = ENS_NEW(&arena, take, scene->objects.count),
                        .groups = json_object()};
    ENS_TRY(ens_json_keep(&arena, job.groups));
    if (!job.takes)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_glb_begin(&job.writer));
    ENS_TRY(record_shot(&job, scene));
    for (size_t i = 0; i < scene->objects.count; i++)
        ENS_TRY(put_object(&job, scene->objects.at[i], i));
    for (size_t i = 0; i < scene->cameras.count; i++)
        ENS_TRY(put_camera(&job.writer, scene->cameras.at[i]));
    if (job.writer.animation && job.writer.delay > 0)
        ens_warn(context, "%s: glTF has no negative times, so other programs play frame %d at 0 s",
                 path, shot->first);
    return ens_glb_save(&job.writer);
}
