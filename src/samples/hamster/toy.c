#include "samples/hamster/toy.h"

#include "geometry/combine.h"
#include "geometry/normals.h"
#include <string.h>

enum { BLOB_ROWS = 24, FPS = 24 };

static ensue_status add_mesh(ens_toy *toy, ens_mesh mesh, uint32_t joint, ens_toy_paint paint,
                             ens_d3 colour) {
    ENS_TRY(ens_mesh_remove(toy->arena, &mesh, ENS_UV));
    float *colours =
        ens_mesh_add_values(toy->arena, &mesh, ENS_COLOR, ENS_ON_POINTS, ENS_ROLE_COLOR, 4);
    float *normals =
        ens_mesh_add_values(toy->arena, &mesh, ENS_NORMAL, ENS_ON_POINTS, ENS_ROLE_NORMAL, 3);
    ENS_TRY(ens_arena_status(toy->arena));
    ens_point_normals(&mesh, (ens_v3 *)normals);
    for (uint32_t p = 0; p < mesh.point_count; p++) {
        const ens_v3 rgb = to_v3(paint ? paint(to_d3(mesh.points[p])) : colour);
        memcpy(colours + 4 * (size_t)p, (const float[]){rgb.x, rgb.y, rgb.z, 1}, 4 * sizeof(float));
        ENS_TRY(ENS_PUSH(toy->arena, toy->joints, joint));
    }
    return ENS_PUSH(toy->arena, toy->meshes, mesh);
}

ensue_status ens_toy_add_surface(ens_toy *toy, ens_surface_fn surface, ens_wrap wrap, uint32_t rows,
                                 ens_toy_paint paint) {
    ens_mesh mesh;
    ENS_TRY(ens_shape_surface(toy->arena, surface, NULL, wrap, 3 * rows / 2, rows, &mesh));
    return add_mesh(toy, mesh, 0, paint, d3(1, 1, 1));
}

// The rows are evenly spaced from one tip to the other.
static ens_d3 blob_at(const void *user, double u, double v) {
    const ens_toy_blob *blob = user;
    const double length = d3_distance(blob->from, blob->to);
    const ens_d3 axis = length > 0 ? d3_unit(d3_sub(blob->to, blob->from)) : d3(0, 1, 0);
    const ens_d3 right = d3_perpendicular(axis), ahead = d3_cross(axis, right);
    const double first_cap = blob->from_radius * ENS_PI / 2,
                 last_cap = blob->to_radius * ENS_PI / 2;
    const double along = v * (first_cap + length + last_cap) - first_cap;
    const double share = length > 0 ? ens_clamp(along / length, 0, 1) : 0;
    const double radius = ens_lerp(blob->from_radius, blob->to_radius, share);
    const double latitude = (along - share * length) / radius;
    const ens_d3 round = d3_madd(d3_scale(right, cos(2 * ENS_PI * u)), ahead, sin(2 * ENS_PI * u));
    const ens_d3 out = d3_madd(d3_scale(round, cos(latitude)), axis, sin(latitude));
    return d3_madd(d3_lerp(blob->from, blob->to, share), d3_mul(out, d3(1, 1, 1 - blob->flatness)),
                   radius);
}

ensue_status ens_toy_add_blob(ens_toy *toy, ens_toy_blob blob, uint32_t mirrored_joint) {
    ens_mesh mesh;
    ENS_TRY(ens_shape_surface(toy->arena, blob_at, &blob, ENS_WRAP_SPHERE, BLOB_ROWS, BLOB_ROWS,
                              &mesh));
    ENS_TRY(add_mesh(toy, mesh, blob.joint, NULL, blob.colour));
    if (mirrored_joint == ENS_NONE)
        return ENSUE_OK;
    blob.from.x *= -1;
    blob.to.x *= -1;
    blob.joint = mirrored_joint;
    return ens_toy_add_blob(toy, blob, ENS_NONE);
}

ensue_status ens_toy_finish(ensue_context *context, const ens_toy *toy, const char *name,
                            ens_material material, const ens_hierarchy *hierarchy,
                            ens_scene *scene) {
    ens_arena *arena = toy->arena;
    ens_mesh mesh;
    ENS_TRY(ens_mesh_merge(arena, toy->meshes.at, toy->meshes.count, &mesh));
    ens_object *object = ens_object_create(arena, name, &mesh);
    const ens_material *kept = ens_copy(arena, &material, 1, sizeof material);
    float *weights = ENS_NEW(arena, float, mesh.point_count); // zeros follow their joint
    ens_rigging rigging = {.hierarchy = ens_copy(arena, hierarchy, 1, sizeof *hierarchy)};
    ENS_TRY(ens_arena_status(arena));
    if (hierarchy->node_count > 1) {
        rigging.node = ENS_NONE;
        ENS_TRY(ens_skin_create(arena, rigging.hierarchy, mesh.point_count, 1, toy->joints.at,
                                weights, &rigging.skin));
    }
    ENS_TRY(ENS_PUSH(arena, object->materials, kept));
    ENS_TRY(ens_object_rig(context, arena, object, &rigging));
    ens_scene_span(scene, hierarchy->start, hierarchy->end);
    return ENS_PUSH(arena, scene->objects, object);
}

static double ease(const ens_toy_key *from, const ens_toy_key *to, int frame) {
    const double t = (double)(frame - from->frame) / (to->frame - from->frame);
    if (from->at_speed == to->at_speed)
        return from->at_speed ? t : ens_smoothstep(0, 1, t);
    return to->at_speed ? t * t : t * (2 - t);
}

ensue_status ens_toy_animate(ens_arena *arena, const ens_toy_key *keys, size_t count,
                             ens_node *node) {
    const uint32_t frames = (uint32_t)(keys[count - 1].frame - keys[0].frame + 1);
    float *times = ENS_NEW(arena, float, frames),
          *turns = ENS_NEW(arena, float, 4 * (size_t)frames);
    ens_v3 *places = ENS_NEW(arena, ens_v3, frames);
    ENS_TRY(ens_arena_status(arena));
    const ens_toy_key *from = keys;
    for (uint32_t i = 0; i < frames; i++) {
        const int frame = keys[0].frame + (int)i;
        from += frame > from[1].frame;
        const double t = ease(from, from + 1, frame);
        const ens_d3 turn = d3_lerp(from->turn, from[1].turn, t);
        const ens_quat q =
            d3_length(turn) > 0 ? quat_about(d3_unit(turn), d3_length(turn)) : quat_identity();
        times[i] = (float)frame / FPS;
        places[i] = to_v3(d3_add(node->rest.translation, d3_lerp(from->place, from[1].place, t)));
        memcpy(turns + 4 * (size_t)i,
               (const float[]){(float)q.x, (float)q.y, (float)q.z, (float)q.w}, 4 * sizeof(float));
    }
    node->translation = (ens_track){frames, times, &places->x};
    node->rotation = (ens_track){frames, times, turns};
    return ENSUE_OK;
}
