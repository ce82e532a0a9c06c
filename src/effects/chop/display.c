#include "effects/chop/display.h"

#include "geometry/combine.h"
#include "geometry/measure.h"
#include "geometry/shapes.h"
#include <string.h>

enum { WIRE_SIDES = 6 };
static const double WIRE_RADIUS = 0.003; // in diagonals of the knife's box
static const float EDGE_COLOR[4] = {1, 0.15f, 0.02f, 1}, CUTS_COLOR[4] = {0.05f, 0.45f, 0.9f, 0.4f};

typedef ENS_LIST(ens_mesh) meshes;

typedef struct wire {
    const ens_blade *blade;
    uint32_t segments;
    double radius;
} wire;

static ens_d3 wire_at(const void *user, double u, double v) {
    const wire *shown = user;
    const ens_blade *blade = shown->blade;
    const uint32_t step = (uint32_t)lround(v * shown->segments), at = step % blade->count;
    const uint32_t from = step < shown->segments ? step : step - 1;
    const ens_d3 along = d3_unit(d3_sub(blade->edge[(from + 1) % blade->count], blade->edge[from]));
    const ens_d3 across = d3_cross(along, blade->down);
    const ens_d3 x = d3_length(across) > 1e-3 ? d3_unit(across) : d3_perpendicular(along);
    const ens_d3 out =
        d3_madd(d3_scale(x, cos(2 * M_PI * u)), d3_cross(along, x), sin(2 * M_PI * u));
    return d3_madd(blade->edge[at], out, shown->radius);
}

static ensue_status follow_mover(ensue_context *context, const ens_object *object, double time,
                                 ens_arena *arena, ens_pose *pose) {
    (void)context, (void)arena;
    ens_affine motion;
    ENS_TRY(ens_mover_motion(object->state, time, &motion));
    pose->to_world = affine_mul(&motion, &object->to_world);
    return ENSUE_OK;
}

// `parts` are in the mover's rest pose. The new object shares its origin, to turn as it does.
static ensue_status show(ens_arena *arena, ens_mover *mover, const char *kind, const float color[4],
                         const meshes *parts, ens_scene *result) {
    if (!parts->count)
        return ENSUE_OK;
    const char *name = ens_format(arena, "%s_%s", mover->object->name, kind);
    ens_object *object = name ? ens_object_create(arena, name, NULL) : NULL;
    ens_material *material = ENS_NEW(arena, ens_material, 1);
    if (!object || !material)
        return ENSUE_NO_MEMORY;
    const ens_d3 origin = mover->rest_to_world.origin;
    const ens_affine to_object = affine_rigid(quat_identity(), d3_neg(origin));
    ENS_TRY(ens_mesh_merge(arena, parts->at, parts->count, &object->mesh));
    ENS_TRY(ens_mesh_transform(arena, &object->mesh, &to_object, &object->mesh));
    *material = ens_material_default(kind);
    memcpy(material->color, color, sizeof material->color);
    material->alpha_mode = color[3] < 1 ? ENS_BLEND : ENS_OPAQUE;
    material->double_sided = true;
    object->to_world = affine_rigid(quat_identity(), origin);
    object->motion = ENS_RIGID;
    object->pose = follow_mover;
    object->state = mover;
    object->is_result = true;
    ENS_TRY(ENS_PUSH(arena, object->groups, "cuts"));
    ENS_TRY(ENS_PUSH(arena, object->materials, material));
    return ENS_PUSH(arena, result->objects, object);
}

static ensue_status show_edges(ens_arena *arena, ens_knife *knife, ens_scene *result) {
    const double radius = WIRE_RADIUS * box_diagonal(ens_mesh_box(&knife->mover.rest));
    meshes wires = {0};
    for (size_t k = 0; k < knife->blades.count; k++) {
        const ens_blade *blade = &knife->blades.at[k];
        const wire shown = {blade, blade->count - (blade->shape != ENS_BLADE_CLOSED), radius};
        ens_mesh mesh;
        ENS_TRY(ens_shape_surface(arena, wire_at, &shown, ENS_WRAP_TUBE, WIRE_SIDES, shown.segments,
                                  &mesh));
        ENS_TRY(ENS_PUSH(arena, wires, mesh));
    }
    return show(arena, &knife->mover, "edge", EDGE_COLOR, &wires, result);
}

static ensue_status show_sheets(ens_arena *arena, ens_food *food, ens_scene *result) {
    meshes sheets = {0};
    for (size_t k = 0; k < food->passes.count; k++)
        for (size_t s = 0; s < food->passes.at[k].sheets.count; s++)
            ENS_TRY(ENS_PUSH(arena, sheets, food->passes.at[k].sheets.at[s]));
    return show(arena, &food->mover, "cuts", CUTS_COLOR, &sheets, result);
}

ensue_status ens_chop_show_cuts(const ens_chop *chop, ens_scene *result) {
    for (size_t k = 0; k < chop->knives.count; k++)
        ENS_TRY(show_edges(chop->arena, &chop->knives.at[k], result));
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(show_sheets(chop->arena, &chop->foods.at[f], result));
    return ENSUE_OK;
}
