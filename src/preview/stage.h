// One moment of a scene, ready for shading. Stage space is world space moved and scaled so that
// the action fills about the unit sphere, which makes every tolerance independent of the scene.
#pragma once

#include "geometry/triangulate.h"
#include "preview/coloring.h"
#include "preview/texture.h"
#include "scene/scene.h"

typedef struct ens_stage_space {
    ens_d3 centre;
    double radius;
} ens_stage_space;

static inline ens_v3 ens_to_stage(const ens_stage_space *space, ens_d3 point) {
    return to_v3(d3_scale(d3_sub(point, space->centre), 1 / space->radius));
}

// A material with its pictures decoded.
typedef struct ens_look {
    const ens_material *material;
    const ens_mipmap *maps[ENS_TEXTURE_SLOTS]; // NULL for none
} ens_look;

enum { ENS_UV_SETS = 8 };

// An object as it is now.
typedef struct ens_part {
    const ens_object *object;
    const ens_look *looks; // one for each of the object's materials, then the default
    bool lets_light_through;
    float size; // the diagonal of its box at its largest, for whoever made the stage to set

    bool visible;
    ens_affine to_stage, normals_to_stage;
    bool mirrored;
    ens_mesh mesh; // always has normals
    ens_triangles triangles;
    const ens_attribute *normals, *tangents, *colors, *materials, *uvs[ENS_UV_SETS];
    ens_paint paint;
} ens_part;

typedef struct ens_stage {
    ens_stage_space space;
    float floor;                  // its height
    const ens_coloring *coloring; // NULL shows the materials
    ens_part *parts;              // one an object
    size_t part_count;
} ens_stage;

// Where a ray met a part. The weights of the triangle's second and third corners are u and v.
typedef struct ens_ray_hit {
    uint32_t part; // ENS_NONE for a miss
    uint32_t triangle;
    float u, v, distance;
} ens_ray_hit;

static inline bool ens_keeps_its_mesh(const ens_object *object) {
    return object->motion == ENS_STILL || object->motion == ENS_RIGID;
}

// `floor` is a height in world space.
ensue_status ens_stage_create(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                              ens_stage_space space, double floor, const ens_coloring *coloring,
                              ens_stage *stage);
// Takes one pose an object. They and `arena` must last for as long as this moment is drawn.
ensue_status ens_stage_set(ensue_context *context, ens_arena *arena, ens_stage *stage,
                           const ens_pose *poses);

// The same for two poses of an object that look the same.
uint64_t ens_pose_fingerprint(const ens_object *object, const ens_pose *pose);
uint64_t ens_fingerprint(uint64_t seed, const void *bytes, size_t size);
