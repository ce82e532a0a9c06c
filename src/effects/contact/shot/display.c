// Objects that show the colliders that the scene itself has no meshes for.
#include "effects/contact/shot/stage.h"

#include "effects/contact/solver.h"
#include "geometry/combine.h"
#include "geometry/shapes.h"

enum { ELLIPSOID_ROWS = 16, GROUND_ROWS = 160 };

typedef struct display {
    ens_contact_stage *stage;
    const ens_contact_prop *prop;
} display;

// The points move and not the object, because an ellipsoid may shear.
static ensue_status pose_display(ensue_context *context, const ens_object *object, double time,
                                 ens_arena *arena, ens_pose *pose) {
    (void)context;
    const display *shown = object->state;
    ENS_TRY(ens_contact_stage_solve(
        shown->stage,
        isfinite(time) ? time : ens_frame_time(shown->stage->shot, shown->stage->shot->first), NULL,
        NULL));
    if (shown->prop->role == ENS_PROP_PART)
        return ens_mesh_transform(arena, &object->mesh, &shown->prop->collider->to_world,
                                  &pose->mesh);
    pose->to_world.origin = shown->prop->frame.origin;
    return ENSUE_OK;
}

static ens_d3 ground_at(const void *user, double u, double v) {
    const display *shown = user;
    const ens_pixels *image = shown->stage->options.ground_map.image;
    const ens_d3 across = d3(2 * u - 1, 0, 1 - 2 * v);
    if (!image) {
        const ens_flesh *skin = &shown->stage->bodies[0].contact->skin;
        const ens_v3 centre = box_centre(skin->box);
        return d3_madd(d3(centre.x, 0, centre.z), across, skin->size);
    }
    float rgba[4]; // the map's corners are the centres of its corner pixels
    ens_pixels_sample(image, (0.5 + u * (image->width - 1)) / image->width,
                      (0.5 + v * (image->height - 1)) / image->height, rgba);
    return affine_vector(&shown->prop->frame,
                         d3(across.x, (rgba[0] + rgba[1] + rgba[2]) / 3, across.z));
}

static ensue_status show(ens_contact_stage *stage, const ens_contact_prop *prop, ens_scene *scene) {
    ens_arena *arena = stage->arena;
    const bool is_part = prop->role == ENS_PROP_PART;
    display *shown = ens_copy(arena, &(display){stage, prop}, 1, sizeof *shown);
    ens_material *material = ENS_NEW(arena, ens_material, 1);
    const char *name = is_part ? ens_format(arena, "%s collider", prop->names.at[0]) : "ground";
    ens_object *object = name ? ens_object_create(arena, name, NULL) : NULL;
    if (!shown || !material || !object)
        return ENSUE_NO_MEMORY;
    const uint32_t rows = stage->options.ground_map.image ? GROUND_ROWS : 1;
    ENS_TRY(is_part ? ens_shape_sphere(arena, 1, ELLIPSOID_ROWS, &object->mesh)
                    : ens_shape_surface(arena, ground_at, shown, ENS_WRAP_SHEET, rows, rows,
                                        &object->mesh));
    *material = ens_material_default(is_part ? "collider" : "ground");
    if (is_part) {
        material->color[0] = 0.05f, material->color[1] = 0.45f, material->color[2] = 0.9f;
        material->color[3] = 0.5f;
        material->alpha_mode = ENS_BLEND;
    }
    object->motion = is_part ? ENS_DEFORMING : ENS_RIGID;
    object->pose = pose_display;
    object->state = shown;
    object->is_result = true;
    ENS_TRY(ENS_PUSH(arena, object->materials, material));
    return ENS_PUSH(arena, scene->objects, object);
}

ensue_status ens_contact_show_props(ens_contact_stage *stage, ens_scene *scene) {
    for (size_t i = 0; i < stage->props.count; i++)
        if (stage->props.at[i]->role != ENS_PROP_OBJECT)
            ENS_TRY(show(stage, stage->props.at[i], scene));
    return ENSUE_OK;
}
