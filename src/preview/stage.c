#include "preview/stage.h"

#include "base/pool.h"
#include "base/random.h"
#include "geometry/normals.h"
#include "scene/codec.h"
#include <string.h>

typedef struct decoded_image {
    const ens_image *image;
    bool is_srgb;
    const ens_mipmap *mipmap; // NULL if it could not be decoded
} decoded_image;

typedef ENS_LIST(decoded_image) decoded_images;

static bool same_image(const ens_image *a, const ens_image *b) {
    return a == b || (a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0);
}

static ensue_status find_mipmap(ensue_context *context, ens_arena *arena, decoded_images *known,
                                const ens_image *image, bool is_srgb, const ens_mipmap **found) {
    for (size_t i = 0; i < known->count; i++)
        if (known->at[i].is_srgb == is_srgb && same_image(known->at[i].image, image)) {
            *found = known->at[i].mipmap;
            return ENSUE_OK;
        }
    ens_pixels pixels;
    ens_mipmap *mipmap = NULL;
    const ensue_status status = ens_image_decode(context, arena, image, &pixels);
    if (status == ENSUE_BAD_INPUT) {
        ens_warn(context, "the preview leaves out a texture: %s",
                 ensue_context_message(context, status));
    } else {
        ENS_TRY(status);
        mipmap = ENS_NEW(arena, ens_mipmap, 1);
        ENS_TRY(mipmap ? ens_mipmap_create(arena, pixels, is_srgb, mipmap) : ENSUE_NO_MEMORY);
    }
    *found = mipmap;
    return ENS_PUSH(arena, *known, (decoded_image){image, is_srgb, mipmap});
}

static ensue_status load_looks(ensue_context *context, ens_arena *arena, decoded_images *known,
                               ens_part *part) {
    const size_t count = part->object->materials.count + 1;
    ens_look *looks = ENS_NEW(arena, ens_look, count);
    if (!looks)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const ens_material *material = ens_object_material(part->object, (int32_t)i);
        looks[i].material = material;
        part->lets_light_through |=
            material->alpha_mode != ENS_OPAQUE || material->transmission > 0;
        for (int slot = 0; slot < ENS_TEXTURE_SLOTS; slot++) {
            const bool is_srgb = slot == ENS_TEXTURE_COLOR || slot == ENS_TEXTURE_EMISSION;
            if (material->textures[slot].image)
                ENS_TRY(find_mipmap(context, arena, known, material->textures[slot].image, is_srgb,
                                    &looks[i].maps[slot]));
        }
    }
    part->looks = looks;
    return ENSUE_OK;
}

static const ens_attribute *find_as(const ens_mesh *mesh, const char *name, ens_role role) {
    const ens_attribute *found = ens_mesh_find(mesh, name);
    return found && found->role == role && found->domain != ENS_ON_EDGES ? found : NULL;
}

static ensue_status take_mesh(ens_arena *arena, const ens_stage *stage, const ens_mesh *from,
                              ens_part *part) {
    static const char *const uv_names[ENS_UV_SETS] = {ENS_UV, "uv1", "uv2", "uv3",
                                                      "uv4",  "uv5", "uv6", "uv7"};
    ens_mesh *mesh = &part->mesh;
    *mesh = *from;
    if (!find_as(mesh, ENS_NORMAL, ENS_ROLE_NORMAL))
        ENS_TRY(ens_mesh_compute_normals(arena, mesh, ENS_CREASE_ANGLE));
    part->normals = find_as(mesh, ENS_NORMAL, ENS_ROLE_NORMAL);
    part->tangents = find_as(mesh, ENS_TANGENT, ENS_ROLE_TANGENT);
    part->colors = find_as(mesh, ENS_COLOR, ENS_ROLE_COLOR);
    part->materials = find_as(mesh, ENS_MATERIAL, ENS_ROLE_LABEL);
    for (int set = 0; set < ENS_UV_SETS; set++)
        part->uvs[set] = find_as(mesh, uv_names[set], ENS_ROLE_UV);
    if (stage->coloring)
        part->paint = ens_coloring_paint(stage->coloring, mesh);
    return ENSUE_OK;
}

ensue_status ens_stage_create(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                              ens_stage_space space, double floor, const ens_coloring *coloring,
                              ens_stage *stage) {
    *stage = (ens_stage){space, ens_to_stage(&space, d3(0, floor, 0)).y, coloring,
                         ENS_NEW(arena, ens_part, scene->objects.count), scene->objects.count};
    ENS_TRY(ens_arena_status(arena));
    decoded_images known = {0};
    for (size_t i = 0; i < stage->part_count; i++) {
        ens_part *part = &stage->parts[i];
        const ens_object *object = part->object = scene->objects.at[i];
        if (!coloring)
            ENS_TRY(load_looks(context, arena, &known, part));
        if (object->mesh.face_count == 0)
            continue;
        // A deforming mesh is split once, or its quads' diagonals would flip as it moves.
        if (object->motion != ENS_CHANGING)
            ENS_TRY(ens_triangulate(arena, &object->mesh, &part->triangles));
        if (ens_keeps_its_mesh(object))
            ENS_TRY(take_mesh(arena, stage, &object->mesh, part));
    }
    return ENSUE_OK;
}

static void place_part(const ens_stage_space *space, const ens_affine *to_world, ens_part *part) {
    const double scale = 1 / space->radius;
    part->to_stage = (ens_affine){d3_scale(to_world->x, scale), d3_scale(to_world->y, scale),
                                  d3_scale(to_world->z, scale),
                                  d3_scale(d3_sub(to_world->origin, space->centre), scale)};
    part->normals_to_stage = affine_for_normals(&part->to_stage);
    part->mirrored = affine_determinant(&part->to_stage) < 0;
}

typedef struct setting_job {
    ens_stage *stage;
    const ens_pose *poses;
    ens_arena *arenas; // one a part
} setting_job;

static ensue_status set_parts(void *user, size_t begin, size_t end) {
    const setting_job *job = user;
    for (size_t i = begin; i < end; i++) {
        ens_part *part = &job->stage->parts[i];
        const ens_pose *pose = &job->poses[i];
        part->visible = pose->visible && pose->mesh.face_count > 0;
        if (!part->visible)
            continue;
        place_part(&job->stage->space, &pose->to_world, part);
        if (part->object->motion == ENS_CHANGING)
            ENS_TRY(ens_triangulate(&job->arenas[i], &pose->mesh, &part->triangles));
        if (!ens_keeps_its_mesh(part->object))
            ENS_TRY(take_mesh(&job->arenas[i], job->stage, &pose->mesh, part));
    }
    return ENSUE_OK;
}

ensue_status ens_stage_set(ensue_context *context, ens_arena *arena, ens_stage *stage,
                           const ens_pose *poses) {
    setting_job job = {stage, poses, ENS_NEW(arena, ens_arena, stage->part_count)};
    ENS_TRY(ens_arena_status(arena));
    const ensue_status status = ens_parallel_for(context, stage->part_count, 1, set_parts, &job);
    for (size_t i = 0; i < stage->part_count; i++)
        ens_arena_adopt(arena, &job.arenas[i]);
    return status;
}

uint64_t ens_fingerprint(uint64_t seed, const void *bytes, size_t size) {
    const uint8_t *from = bytes;
    uint64_t word = 0;
    size_t at = 0;
    for (; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, from + at, sizeof word);
        seed = ens_hash(seed + 1) ^ word;
    }
    for (; at < size; at++)
        seed = ens_hash(seed + 1) ^ from[at];
    return ens_hash(seed + size);
}

uint64_t ens_pose_fingerprint(const ens_object *object, const ens_pose *pose) {
    const ens_mesh *mesh = &pose->mesh;
    if (!pose->visible || mesh->face_count == 0)
        return 0;
    uint64_t print = ens_fingerprint(0, &pose->to_world, sizeof pose->to_world);
    if (ens_keeps_its_mesh(object))
        return print;
    print = ens_fingerprint(print, mesh->points, mesh->point_count * sizeof(ens_v3));
    if (object->motion == ENS_CHANGING) {
        print = ens_fingerprint(print, mesh->face_start, mesh->face_count * sizeof(uint32_t));
        print = ens_fingerprint(print, mesh->corner_point, mesh->corner_count * sizeof(uint32_t));
    }
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const ens_attribute *attribute = &mesh->attributes[i];
        const size_t count = (size_t)ens_domain_size(mesh, attribute->domain) * attribute->width;
        print = ens_fingerprint(print, attribute->values, count * sizeof(float));
    }
    return print;
}
