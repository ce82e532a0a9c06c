// Colliders made from a scene's objects, its ground and its body parts, and placed each frame.
#include "effects/contact/shot/stage.h"

#include "effects/contact/solver.h"
#include "geometry/combine.h"
#include "geometry/measure.h"
#include "scene/select.h"
#include "scene/subdivide.h"
#include <string.h>

// As shares of the skin's size: the spacing of a rendered ground map, and a picture's extents.
static const double GROUND_SPACING = 0.004, GROUND_WIDTH = 4, GROUND_RELIEF = 0.1;

static void destroy_prop(void *thing) {
    ens_contact_prop *prop = thing;
    ensue_collider_destroy(prop->collider);
    ens_arena_free(&prop->drawing);
}

static ensue_status add_prop(ens_contact_stage *stage, ens_contact_prop model,
                             ens_contact_prop **prop) {
    *prop = ens_copy(stage->arena, &model, 1, sizeof model);
    ENS_TRY(ens_arena_status(stage->arena));
    ENS_TRY(ens_arena_defer(stage->arena, destroy_prop, *prop));
    return ENS_PUSH(stage->arena, stage->props, *prop);
}

static bool is_primitive(const ens_contact_prop *prop) {
    return prop->stand_in != ENS_AS_MESH && prop->stand_in != ENS_AS_GROUND;
}

// From the cube between -1 and 1 to the pose's bounding box.
static ens_affine bounding_frame(const ens_pose *pose) {
    const ens_box box = ens_mesh_box(&pose->mesh);
    const double least = 1e-6 * box_diagonal(box);
    const ens_d3 half =
        d3_max(d3_scale(to_d3(v3_sub(box.high, box.low)), 0.5), d3(least, least, least));
    const ens_affine to_box = {
        {half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}, to_d3(box_centre(box))};
    return affine_mul(&pose->to_world, &to_box);
}

// A plane is the broad face of the box that is towards the skin. A cylinder's axis is the side
// that is least like the other two.
static ens_affine primitive_frame(ensue_shape shape, const ens_pose *rest, const ens_flesh *skin) {
    const ens_affine box = bounding_frame(rest);
    const ens_d3 sides[3] = {box.x, box.y, box.z}, units[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    double scores[3];
    int up = 1;
    for (int a = 0; a < 3; a++)
        scores[a] = shape == ENSUE_SHAPE_PLANE
                        ? d3_length(sides[a])
                        : fabs(log(d3_length(sides[(a + 1) % 3]) / d3_length(sides[(a + 2) % 3])));
    for (int a = 0; a < 3; a++)
        up = scores[a] < 0.99 * scores[up] ? a : up;
    ens_affine frame = {units[(up + 2) % 3], units[up], units[(up + 1) % 3]};
    if (shape == ENSUE_SHAPE_PLANE) {
        const double towards = d3_dot(d3_sub(to_d3(box_centre(skin->box)), box.origin), sides[up]);
        frame.origin = frame.y = d3_scale(frame.y, towards < 0 ? -1 : 1);
    }
    return frame;
}

static ensue_status remake(const ens_contact_stage *stage, ens_contact_prop *prop,
                           const ens_mesh *mesh) {
    ensue_collider_destroy(prop->collider);
    prop->collider = NULL;
    const ensue_mesh exported = ens_mesh_export(mesh);
    if (mesh->face_count == 0)
        return ENSUE_OK;
    if (prop->stand_in == ENS_AS_MESH)
        return ensue_collider_create_mesh(stage->context, &exported, &prop->collider);
    const ens_box box = ens_mesh_box(mesh);
    if (box.low.x == box.high.x || box.low.z == box.high.z)
        return ens_fail(
            stage->context, ENSUE_BAD_INPUT,
            "%s covers no area seen from above, so it cannot be a ground; leave out its --shape",
            prop->names.at[0]);
    return ensue_collider_render_ground(stage->context, &exported,
                                        GROUND_SPACING * stage->bodies[0].contact->skin.size,
                                        &prop->collider);
}

static void find_owner(ens_contact_stage *stage, ens_contact_prop *prop) {
    for (ens_contact_body *body = stage->bodies; body < stage->bodies + stage->body_count; body++)
        for (size_t i = 0; i < body->member_count; i++)
            if (body->members[i].source == prop->object) {
                prop->owner = body;
                prop->member = &body->members[i];
            }
}

ensue_status ens_contact_add_object(ens_contact_stage *stage, const ens_object *object,
                                    const char *request, bool is_container) {
    ens_contact_prop model = {ENS_PROP_OBJECT, .request = request, .is_container = is_container,
                              .object = object},
                     *prop;
    find_owner(stage, &model);
    if (model.owner && stage->body_count == 1)
        return ENSUE_OK;
    ENS_TRY(ens_object_names(stage->arena, object, &model.names));
    ENS_TRY(add_prop(stage, model, &prop));
    ENS_SCRATCH(scratch);
    ens_contact_options options;
    ENS_TRY(ens_settings_resolve(stage->settings, 0, &prop->names, &scratch, &options));
    prop->stand_in = options.stand_in;
    if (prop->member)
        prop->object = prop->member->object;
    else
        ENS_TRY(ens_object_subdivide(stage->context, stage->arena, object, options.smoothing,
                                     &prop->object));

    ens_pose rest;
    ENS_TRY(ens_object_pose(stage->context, prop->object, stage->shot->rest, &scratch, &rest));
    if (is_primitive(prop)) {
        const ensue_shape shape = (ensue_shape)(prop->stand_in - ENS_AS_PRIMITIVE);
        prop->frame = primitive_frame(shape, &rest, &stage->bodies[0].contact->skin);
        return ensue_collider_create_shape(stage->context, shape, &prop->collider);
    }
    if (prop->stand_in == ENS_AS_GROUND || prop->object->motion == ENS_CHANGING)
        return ENSUE_OK;
    ens_mesh mesh = prop->object->mesh;
    if (prop->member) // it is placed by its points in the world
        mesh.points = prop->owner->points + prop->member->first;
    return remake(stage, prop, &mesh);
}

static ensue_status read_ground_map(const ens_contact_stage *stage, ens_contact_prop *prop) {
    const ens_contact_options *options = &stage->options;
    const ens_pixels *image = options->ground_map.image;
    if (!image)
        return ens_fail(stage->context, ENSUE_BAD_INPUT,
                        "--ground-map needs a picture file, such as heights.png; for a mesh, use "
                        "--shape NAME=ground");
    ENS_SCRATCH(scratch);
    const size_t count = (size_t)image->width * image->height;
    float *heights = ENS_NEW_RAW(&scratch, float, count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < count; i++)
        heights[i] = (float)(image->rgba[4 * i] + image->rgba[4 * i + 1] + image->rgba[4 * i + 2]) /
                     (3 * UINT16_MAX);
    const double size = stage->bodies[0].contact->skin.size;
    const ens_d3 extent = isnan(options->ground_size.x)
                              ? d3(GROUND_WIDTH * size, GROUND_RELIEF * size,
                                   GROUND_WIDTH * size * image->height / image->width)
                              : options->ground_size;
    prop->frame = (ens_affine){{extent.x / 2, 0, 0}, {0, extent.y, 0}, {0, 0, extent.z / 2}};
    return ensue_collider_create_ground(stage->context, heights, image->width, image->height,
                                        &prop->collider);
}

ensue_status ens_contact_add_ground(ens_contact_stage *stage) {
    ens_contact_prop *prop;
    ENS_TRY(add_prop(
        stage,
        (ens_contact_prop){ENS_PROP_GROUND, .request = "the ground", .frame = affine_identity()},
        &prop));
    ENS_TRY(ENS_PUSH(stage->arena, prop->names, "ground"));
    if (ens_settings_has(stage->settings, "ground-map"))
        return read_ground_map(stage, prop);
    return ensue_collider_create_shape(stage->context, ENSUE_SHAPE_PLANE, &prop->collider);
}

static bool has_part(const ens_contact_stage *stage, const ens_contact_body *body,
                     const char *part) {
    for (size_t i = 0; i < stage->props.count; i++) {
        const ens_contact_prop *prop = stage->props.at[i];
        if (prop->role == ENS_PROP_PART && prop->owner == body &&
            strcmp(prop->names.at[0], part) == 0)
            return true;
    }
    return false;
}

static ensue_status add_part(ens_contact_stage *stage, ens_contact_body *body, const char *part,
                             const char *pattern) {
    ENS_SCRATCH(scratch);
    float *weights = ENS_NEW(&scratch, float, body->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_contact_part_weights(stage->context, body, part, weights));
    ens_contact_prop *prop;
    ENS_TRY(add_prop(stage, (ens_contact_prop){ENS_PROP_PART, .request = pattern, .owner = body},
                     &prop));
    ENS_TRY(ENS_PUSH(stage->arena, prop->names, part));
    for (size_t i = 0; i < body->names.count; i++)
        ENS_TRY(ENS_PUSH(stage->arena, prop->names,
                         ens_format(stage->arena, "%s/%s", body->names.at[i], part)));
    ENS_TRY(ens_arena_status(stage->arena));
    const ensue_status status = ensue_collider_create_part(body->contact, weights, &prop->collider);
    if (status != ENSUE_BAD_INPUT)
        return status;
    if (strcmp(pattern, part) == 0)
        return ens_fail(
            stage->context, status,
            "--part %s: it has too few points to fit an ellipsoid to; weight three or more to it",
            part);
    stage->props.count--; // a glob passes over such parts
    return ENSUE_OK;
}

ensue_status ens_contact_add_parts(ens_contact_stage *stage, ens_contact_body *body,
                                   const char *pattern) {
    ens_names parts = {0};
    ENS_TRY(ens_contact_body_parts(stage->arena, body, pattern, &parts));
    for (size_t i = 0; i < parts.count; i++)
        if (!has_part(stage, body, parts.at[i]))
            ENS_TRY(add_part(stage, body, parts.at[i], pattern));
    return ENSUE_OK;
}

// A ground map is rendered again only when its mesh has moved.
static ensue_status draw_ground(const ens_contact_stage *stage, ens_contact_prop *prop,
                                const ens_pose *pose) {
    const ens_mesh *drawn = &prop->drawn.mesh;
    if (prop->collider && prop->object->motion != ENS_CHANGING &&
        affine_equal(&prop->drawn.to_world, &pose->to_world) &&
        memcmp(drawn->points, pose->mesh.points, drawn->point_count * sizeof(ens_v3)) == 0)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    ens_mesh bare = pose->mesh, placed;
    bare.attribute_count = bare.edge_count = 0;
    ENS_TRY(ens_mesh_transform(&scratch, &bare, &pose->to_world, &placed));
    ensue_collider_destroy(prop->collider);
    prop->collider = NULL;
    ens_arena_free(&prop->drawing);
    prop->drawn.to_world = pose->to_world;
    ENS_TRY(ens_mesh_copy(&prop->drawing, &bare, &prop->drawn.mesh));
    return remake(stage, prop, &placed);
}

static ensue_status place_object(const ens_contact_stage *stage, ens_contact_prop *prop,
                                 double time) {
    const ens_affine identity = affine_identity();
    if (prop->member && prop->stand_in == ENS_AS_MESH)
        return prop->collider ? ens_collider_place(prop->collider, &identity,
                                                   prop->owner->points + prop->member->first)
                              : ENSUE_OK;
    ENS_SCRATCH(scratch);
    ens_pose pose;
    ENS_TRY(ens_object_pose(stage->context, prop->object, time, &scratch, &pose));
    prop->is_present = pose.visible && pose.mesh.face_count > 0;
    if (!prop->is_present)
        return ENSUE_OK;
    if (prop->stand_in == ENS_AS_GROUND)
        return draw_ground(stage, prop, &pose);
    if (is_primitive(prop)) {
        const ens_affine box = bounding_frame(&pose), to_world = affine_mul(&box, &prop->frame);
        return ens_collider_place(prop->collider, &to_world, NULL);
    }
    if (prop->object->motion == ENS_CHANGING)
        ENS_TRY(remake(stage, prop, &pose.mesh));
    return ens_collider_place(prop->collider, &pose.to_world,
                              prop->object->motion == ENS_DEFORMING ? pose.mesh.points : NULL);
}

ensue_status ens_contact_place_prop(ens_contact_stage *stage, ens_contact_prop *prop, double time) {
    ENS_SCRATCH(scratch);
    ens_contact_options options;
    ENS_TRY(ens_settings_resolve(stage->settings, time * stage->shot->fps, &prop->names, &scratch,
                                 &options));
    prop->settings = options.collider;
    prop->settings.struct_size = sizeof prop->settings;
    prop->settings.inside = prop->is_container;
    prop->is_present = true;
    if (prop->role == ENS_PROP_OBJECT)
        ENS_TRY(place_object(stage, prop, time));
    if (prop->role == ENS_PROP_GROUND) {
        prop->frame.origin =
            d3_add(options.ground_centre, d3(0, isnan(options.ground) ? 0 : options.ground, 0));
        ENS_TRY(ens_collider_place(prop->collider, &prop->frame, NULL));
    }
    prop->is_present &= prop->collider != NULL;
    return prop->is_present ? ensue_collider_set(prop->collider, &prop->settings) : ENSUE_OK;
}
