#include "samples/sculpt.h"

#include "base/simd.h"
#include "geometry/combine.h"
#include "geometry/normals.h"
#include "volume/surfacing.h"

static const float BAND = 2;             // cells
static const float WEIGHT_SPREAD = 0.4f; // of the melt: a lump's weight falls by e over this
static const float LEAST_WEIGHT = 0.02f; // of the heaviest joint's

// To the lump itself, on the side of +x.
static float lump_distance(const ens_lump *lump, ens_v3 at) {
    const ens_v3 along = v3_sub(lump->to, lump->from), offset = v3_sub(at, lump->from);
    const float t =
        ens_clampf(v3_dot(offset, along) / ens_maxf(v3_dot(along, along), 1e-12f), 0, 1);
    return v3_length(v3_madd(offset, along, -t)) - lump->from_radius -
           t * (lump->to_radius - lump->from_radius);
}

static ens_v3 mirrored(ens_v3 at) { return v3(-at.x, at.y, at.z); }

static float soft_minimum(float a, float b, float width) {
    const float overlap = ens_maxf(width - fabsf(a - b), 0);
    return ens_minf(a, b) - overlap * overlap / (4 * width);
}

static float clay_distance(const ens_clay *clay, ens_v3 at) {
    float distance = INFINITY;
    for (size_t i = 0; i < clay->count; i++) {
        const ens_lump *lump = &clay->lumps[i];
        const float own = soft_minimum(lump_distance(lump, at), lump_distance(lump, mirrored(at)),
                                       clay->melt / 4);
        distance = lump->carves ? -soft_minimum(-distance, own, clay->melt / 2)
                                : soft_minimum(distance, own, clay->melt);
    }
    return distance;
}

// In cells.
static ens_box clay_box(const ens_clay *clay) {
    ens_box box = box_empty();
    for (size_t i = 0; i < clay->count; i++) {
        const ens_lump *lump = &clay->lumps[i];
        const ens_box ends = box_with((ens_box){lump->from, lump->from}, lump->to);
        box = box_union(
            box, box_padded(ends, ens_maxf(lump->from_radius, lump->to_radius) + clay->melt));
    }
    box.low.x = -box.high.x;
    return box_padded(
        (ens_box){v3_scale(box.low, 1 / clay->cell), v3_scale(box.high, 1 / clay->cell)}, BAND);
}

// Strides over the stretches that are far from the surface.
static ensue_status encode_line(ens_arena *arena, const ens_clay *clay, int y, int z,
                                int half_width, ens_encoder *encoder) {
    for (int x = -half_width, stride; x <= half_width; x += stride) {
        const float level =
            clay_distance(clay, v3_scale(v3((float)x, (float)y, (float)z), clay->cell)) /
            clay->cell;
        stride = (int)ens_maxf(0.7f * (fabsf(level) - BAND), 1);
        if (level <= -BAND)
            ENS_TRY(ens_encode_inside(arena, encoder, x, stride));
        else if (level < BAND)
            ENS_TRY(ens_encode_samples(arena, encoder, BAND, x, &level, 1));
    }
    return ENSUE_OK;
}

static ensue_status mesh_clay(ensue_context *context, ens_arena *arena, const ens_clay *clay,
                              ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const ens_box box = clay_box(clay);
    ens_rle rle = {BAND};
    ens_encoder encoder = {0};
    for (int z = (int)box.low.z; z <= (int)box.high.z; z++)
        for (int y = (int)box.low.y; y <= (int)box.high.y; y++) {
            encoder.runs.count = encoder.values.count = 0;
            ENS_TRY(encode_line(&scratch, clay, y, z, (int)box.high.x, &encoder));
            ENS_TRY(ens_rle_add_lines(&scratch, &rle, &encoder, 1, y, z));
        }
    ens_surface surface;
    ens_rings rings;
    ENS_TRY(ens_surface_of(context, &scratch, &rle, &surface));
    ENS_TRY(ens_surface_rings(&scratch, &surface, &rings));
    ens_v3 *normals = ENS_NEW_RAW(&scratch, ens_v3, surface.point_count);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_surface_normals(context, &rings, surface.points, normals));
    ENS_TRY(ens_surface_relax(context, &rings, normals, surface.points));
    for (uint32_t p = 0; p < surface.point_count; p++)
        surface.points[p] = v3_scale(surface.points[p], clay->cell);
    const ensue_mesh plain = {surface.point_count, (const float *)surface.points,
                              surface.triangle_count, NULL, (const uint32_t *)surface.triangles};
    return ens_mesh_import(context, arena, &plain, "the sculpture", mesh);
}

// One weight for each joint.
static void weigh_point(const ens_clay *clay, const uint32_t *mirrors, uint32_t joint_count,
                        ens_v3 at, float *weights) {
    float heaviest = 0;
    for (size_t i = 0; i < 2 * clay->count; i++) {
        const ens_lump *lump = &clay->lumps[i / 2];
        const uint32_t joint = i % 2 ? mirrors[lump->joint] : lump->joint;
        const float distance = lump_distance(lump, i % 2 ? mirrored(at) : at);
        if (!lump->carves)
            weights[joint] =
                ens_maxf(weights[joint], expf(-distance / (WEIGHT_SPREAD * clay->melt)));
        heaviest = ens_maxf(heaviest, weights[joint]);
    }
    for (uint32_t joint = 0; joint < joint_count; joint++)
        weights[joint] = ens_maxf(weights[joint] / heaviest - LEAST_WEIGHT, 0);
}

static ensue_status bind(ens_arena *arena, const ens_sculpture *sculpture, const ens_mesh *parts,
                         uint32_t point_count, const ens_hierarchy *hierarchy,
                         const uint32_t *mirrors, const ens_skin **skin) {
    ENS_SCRATCH(scratch);
    const uint32_t width = hierarchy->node_count;
    uint32_t *joints = ENS_NEW_RAW(&scratch, uint32_t, (size_t)point_count * width);
    float *weights = ENS_NEW(&scratch, float, (size_t)point_count *width), *next = weights;
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < (size_t)point_count * width; i++)
        joints[i] = (uint32_t)(i % width);
    for (size_t i = 0; i < sculpture->clay_count; i++)
        for (uint32_t p = 0; p < parts[i].point_count; p++, next += width)
            weigh_point(&sculpture->clays[i], mirrors, width, parts[i].points[p], next);
    return ens_skin_create(arena, hierarchy, point_count, width, joints, weights, skin);
}

ensue_status ens_sculpt(ensue_context *context, ens_arena *arena, const ens_sculpture *sculpture,
                        const ens_hierarchy *hierarchy, const uint32_t *mirrors, ens_scene *scene) {
    ENS_SCRATCH(scratch);
    ens_mesh *parts = ENS_NEW(&scratch, ens_mesh, sculpture->clay_count), mesh;
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < sculpture->clay_count; i++)
        ENS_TRY(mesh_clay(context, &scratch, &sculpture->clays[i], &parts[i]));
    ENS_TRY(ens_mesh_merge(arena, parts, sculpture->clay_count, &mesh));
    ENS_TRY(ens_mesh_compute_normals(arena, &mesh, ENS_PI));
    if (sculpture->finish)
        ENS_TRY(sculpture->finish(arena, &mesh));

    ens_rigging rigging = {.hierarchy = hierarchy, .node = ENS_NONE};
    ENS_TRY(bind(arena, sculpture, parts, mesh.point_count, hierarchy, mirrors, &rigging.skin));
    ens_object *object = ens_object_create(arena, sculpture->name, &mesh);
    const ens_material *material = ens_copy(arena, &sculpture->material, 1, sizeof *material);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ENS_PUSH(arena, object->materials, material));
    ENS_TRY(ens_object_rig(context, arena, object, &rigging));
    return ENS_PUSH(arena, scene->objects, object);
}
