#include "effects/chop/stages/shapes.h"

#include "geometry/compare.h"
#include "geometry/fit.h"
#include "geometry/measure.h"
#include "geometry/subset.h"
#include "geometry/topology.h"
#include <stdlib.h>
#include <string.h>

#define RIGID 1e-4 // of a piece's size: how far its points may stray before it counts as deforming
enum { TRIMMINGS = 4 };

// ---- Rest space

// An artist may have moved some of the points, so those that fit worst are left out, again and
// again.
static ensue_status fit_most(const ens_mesh *mesh, ens_v3 *targets, ens_affine *fit) {
    ENS_SCRATCH(scratch);
    size_t count = mesh->point_count;
    ens_v3 *points = ens_copy(&scratch, mesh->points, count, sizeof *points);
    if (!points)
        return ENSUE_NO_MEMORY;
    const double close_enough = RIGID * box_diagonal(ens_mesh_box(mesh));
    *fit = ens_fit_rigid(points, targets, count);
    for (int round = 0; round < TRIMMINGS; round++) {
        double mean = 0;
        for (size_t p = 0; p < count; p++)
            mean += d3_distance(affine_point(fit, to_d3(points[p])), to_d3(targets[p])) / count;
        size_t kept = 0;
        for (size_t p = 0; p < count; p++)
            if (d3_distance(affine_point(fit, to_d3(points[p])), to_d3(targets[p])) <= mean) {
                points[kept] = points[p];
                targets[kept++] = targets[p];
            }
        if (mean < close_enough || kept < mesh->point_count / 8 + 4)
            break;
        count = kept;
        *fit = ens_fit_rigid(points, targets, count);
    }
    return ENSUE_OK;
}

// By the notes, else by the rest positions, else where the piece is first seen.
static ensue_status find_rest_space(ens_shape *shape) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = &shape->mesh;
    const ens_attribute *rest[] = {ens_mesh_find(mesh, "rest_x"), ens_mesh_find(mesh, "rest_y"),
                                   ens_mesh_find(mesh, "rest_z")};
    shape->to_rest = shape->notes.present ? affine_rigid(quat_identity(), shape->notes.origin)
                                          : shape->placed.at[0];
    for (size_t k = 0; k < ENS_COUNT(rest); k++)
        if (shape->notes.present || !rest[k] || rest[k]->domain != ENS_ON_POINTS ||
            rest[k]->role != ENS_ROLE_VALUE || rest[k]->width != 1)
            return ENSUE_OK;
    ens_v3 *targets = ENS_NEW_RAW(&scratch, ens_v3, mesh->point_count);
    if (!targets)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        targets[p] = v3(rest[0]->values[p], rest[1]->values[p], rest[2]->values[p]);
    return fit_most(mesh, targets, &shape->to_rest);
}

// ---- Following a shape from frame to frame

// A file in world space moves a piece by its points.
static ens_affine placing(ens_shape *shape, const ens_pose *pose) {
    const size_t count = shape->mesh.point_count;
    const ens_v3 *first = shape->mesh.points, *now = pose->mesh.points;
    if (shape->source->motion <= ENS_RIGID || memcmp(first, now, count * sizeof *now) == 0)
        return pose->to_world;
    const ens_affine fit =
        shape->notes.present ? affine_identity() : ens_fit_rigid(first, now, count);
    const double tolerance = RIGID * box_diagonal(ens_mesh_box(&shape->mesh));
    for (size_t p = 0; p < count && !shape->deforms && !shape->shares_source; p++)
        shape->deforms =
            d3_distance(affine_point(&fit, to_d3(first[p])), to_d3(now[p])) > tolerance;
    return affine_mul(&pose->to_world, &fit);
}

static ensue_status see_shape(const ens_chop *chop, ens_shape *shape, int frame,
                              const ens_pose *pose) {
    if (!shape->placed.count) {
        shape->first_frame = frame;
        shape->fps = chop->shot->fps;
        ENS_TRY(ens_mesh_copy(chop->arena, &pose->mesh, &shape->mesh));
    } else if (frame != ens_shape_last_frame(shape) + 1) {
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s is missing from frame %d to %d; show it there too", shape->name,
                        ens_shape_last_frame(shape) + 1, frame - 1);
    } else if (shape->source->motion == ENS_CHANGING &&
               !ens_same_faces(&shape->mesh, &pose->mesh)) {
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s has other faces at frame %d than before; edit it alike in every frame",
                        shape->name, frame);
    }
    const ens_affine placed = placing(shape, pose);
    return ENS_PUSH(chop->arena, shape->placed, placed);
}

// ---- Files that hold all pieces in one mesh

static const ens_attribute *piece_labels(const ens_mesh *mesh) {
    const ens_attribute *labels = ens_mesh_find(mesh, "piece");
    return labels && labels->domain == ENS_ON_FACES && labels->role == ENS_ROLE_LABEL ? labels
                                                                                      : NULL;
}

// A piece whose faces have changed has been cut, and starts a new shape.
static ensue_status see_part(const ens_chop *chop, const ens_object *source, int32_t number,
                             int frame, const ens_pose *pose, ens_shapes *shapes) {
    for (size_t k = shapes->list.count; k-- > 0;) {
        ens_shape *known = &shapes->list.at[k];
        if (known->source != source || known->number != number)
            continue;
        if (ens_same_faces(&known->mesh, &pose->mesh))
            return see_shape(chop, known, frame, pose);
        known->is_earlier_shape = true;
        known->name = ens_format(chop->arena, "%s_was%zu", known->name, k);
        break;
    }
    const ens_names *foods = &chop->settings.food;
    ens_shape shape = {.food = foods->count == 1 ? foods->at[0] : source->name,
                       .number = number,
                       .source = source,
                       .shares_source = true};
    shape.name = ens_format(chop->arena, "%s_piece%d", shape.food, number);
    ENS_TRY(ens_arena_status(chop->arena));
    ENS_TRY(see_shape(chop, &shape, frame, pose));
    return ENS_PUSH(chop->arena, shapes->list, shape);
}

static ensue_status see_parts(const ens_chop *chop, const ens_object *source, int frame,
                              const ens_pose *whole, ens_shapes *shapes) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = &whole->mesh;
    const ens_attribute *labels = piece_labels(mesh);
    uint32_t count = 0;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        if (!labels || labels->labels[f] < 0 || (uint32_t)labels->labels[f] >= mesh->face_count)
            return ens_fail(chop->context, ENSUE_BAD_INPUT,
                            "%s holds faces of no piece at frame %d; write it with --result-only, "
                            "and add the first scene for the knife and the colliders",
                            source->name, frame);
        count = (uint32_t)labels->labels[f] < count ? count : (uint32_t)labels->labels[f] + 1;
    }
    ens_groups faces = {0};
    if (labels)
        ENS_TRY(ens_group_by(&scratch, (const uint32_t *)labels->labels, mesh->face_count, count,
                             &faces));
    for (uint32_t number = 0; number < faces.count; number++) {
        const uint32_t first = faces.start[number], size = faces.start[number + 1] - first;
        ens_pose part = *whole;
        if (!size)
            continue;
        ENS_TRY(ens_mesh_take_dressed_faces(&scratch, mesh, &faces.items[first], size, &part.mesh));
        ENS_TRY(see_part(chop, source, (int32_t)number, frame, &part, shapes));
    }
    return ENSUE_OK;
}

// Chop's fields tell its pieces from those of another effect.
static ensue_status holds_pieces(const ens_chop *chop, const ens_object *object, bool *holds) {
    ENS_SCRATCH(scratch);
    ens_pose pose;
    ENS_TRY(ens_object_pose(chop->context, object, chop->shot->start, &scratch, &pose));
    *holds = piece_labels(&pose.mesh) && ens_mesh_find(&pose.mesh, "internal");
    return ENSUE_OK;
}

// ---- All of them

static ensue_status enrol(const ens_chop *chop, const ens_object *object, ens_objects *wholes,
                          ens_shapes *shapes) {
    const ens_piece_notes notes = ens_notes_read(object);
    ens_piece_name name;
    if (!ens_piece_name_read(object->name, &name)) {
        bool holds;
        if (notes.present)
            return ens_fail(chop->context, ENSUE_BAD_INPUT,
                            "%s is among the pieces, but is not named like one; give it back its "
                            "name, FOOD_pieceN, or take it out of their group",
                            object->name);
        ENS_TRY(holds_pieces(chop, object, &holds));
        if (holds)
            ENS_TRY(ENS_PUSH(chop->arena, *wholes, object));
        return holds ? ENS_PUSH(chop->arena, shapes->sources, object) : ENSUE_OK;
    }
    const char *food = ens_text_copy(chop->arena, object->name, name.food_length);
    if (!food)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ENS_PUSH(chop->arena, shapes->sources, object));
    return ENS_PUSH(chop->arena, shapes->list,
                    (ens_shape){object->name, food, name.number, name.is_earlier_shape, object,
                                .notes = notes});
}

// Frame by frame, since a sequence holds only two of its files at a time.
static ensue_status see_frame(const ens_chop *chop, const ens_objects *wholes, int frame,
                              ens_shapes *shapes) {
    ENS_SCRATCH(scratch);
    const double time = ens_frame_time(chop->shot, frame);
    ens_pose pose;
    ens_affine undo;
    for (ens_shape *shape = shapes->list.at; shape < shapes->list.at + shapes->list.count;
         shape++) {
        if (shape->shares_source)
            continue;
        ENS_TRY(ens_object_pose(chop->context, shape->source, time, &scratch, &pose));
        if (pose.visible && pose.mesh.face_count && affine_invert(&pose.to_world, &undo))
            ENS_TRY(see_shape(chop, shape, frame, &pose));
    }
    for (size_t k = 0; k < wholes->count; k++) {
        ENS_TRY(ens_object_pose(chop->context, wholes->at[k], time, &scratch, &pose));
        if (pose.visible)
            ENS_TRY(see_parts(chop, wholes->at[k], frame, &pose, shapes));
    }
    return ENSUE_OK;
}

static int compare_shapes(const void *left, const void *right) {
    const ens_shape *a = left, *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    if (a->first_frame != b->first_frame)
        return a->first_frame < b->first_frame ? -1 : 1;
    return strcmp(a->name, b->name);
}

ensue_status ens_shapes_read(const ens_chop *chop, const ens_scene *input, ens_shapes *shapes) {
    const ens_shot *shot = chop->shot;
    *shapes = (ens_shapes){
        .first_frame = (int)lround((input->animated ? input->start : shot->start) * shot->fps),
        .last_frame = (int)lround((input->animated ? input->end : shot->start) * shot->fps)};
    ens_objects wholes = {0};
    for (size_t k = 0; k < input->objects.count; k++)
        ENS_TRY(enrol(chop, input->objects.at[k], &wholes, shapes));
    for (int frame = shapes->first_frame; frame <= shapes->last_frame; frame++) {
        ENS_TRY(ens_progress(chop->context, "reading pieces",
                             (frame - shapes->first_frame) /
                                 (shapes->last_frame - shapes->first_frame + 1.0)));
        ENS_TRY(see_frame(chop, &wholes, frame, shapes));
    }
    if (!shapes->list.count)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "no object is a piece, named like Carrot_piece3; give --stage the file "
                        "that the stage before it wrote");
    for (ens_shape *shape = shapes->list.at; shape < shapes->list.at + shapes->list.count;
         shape++) {
        if (!shape->placed.count)
            return ens_fail(chop->context, ENSUE_BAD_INPUT,
                            "%s is never seen: it has no faces or no size in any frame; %s",
                            shape->name,
                            input->clips.count > 1 ? "try --clip all" : "restore its scale keys");
        ENS_TRY(find_rest_space(shape));
    }
    qsort(shapes->list.at, shapes->list.count, sizeof *shapes->list.at, compare_shapes);
    return ENSUE_OK;
}

// Up to the frame after its cut, the origin goes as the notes say, and bends to meet that frame.
static void follow_departure(const ens_shape *shape, double time, ens_d3 *origin) {
    const ens_piece_notes *notes = &shape->notes;
    const double frame = ceil(notes->born * shape->fps), since = time - notes->born;
    const double whole = frame / shape->fps - notes->born;
    if (d3_length(notes->speed) + d3_length(notes->lead) == 0 || frame < shape->first_frame ||
        frame > ens_shape_last_frame(shape) || since >= whole || since * shape->fps < -0.5)
        return;
    const ens_d3 met = shape->placed.at[(int)frame - shape->first_frame].origin;
    const double share = since > 0 ? since / whole : 0;
    *origin = d3_madd(d3_madd(d3_add(met, notes->lead), notes->speed, since),
                      d3_madd(notes->lead, notes->speed, whole), -share * share);
}

ensue_status ens_shape_motion(ensue_context *context, const ens_shape *shape, double time,
                              ens_affine *motion) {
    const double last = (double)shape->placed.count - 1;
    const double place = ens_clamp(time * shape->fps - shape->first_frame, -1, last + 1);
    const size_t before = (size_t)ens_clamp(floor(place), 0, fmax(last - 1, 0));
    const ens_affine *from = &shape->placed.at[before], *to = last > 0 ? from + 1 : from;
    ens_affine placed =
        affine_equal(from, to) ? *from : affine_blend(from, to, place - (double)before);
    if (shape->source->motion == ENS_RIGID && place >= 0 && place <= last) { // keys between frames
        ENS_SCRATCH(scratch);
        ens_pose pose;
        ENS_TRY(ens_object_pose(context, shape->source, time, &scratch, &pose));
        placed = pose.visible ? pose.to_world : placed;
    }
    follow_departure(shape, time, &placed.origin);
    ens_affine from_rest;
    affine_invert(&shape->to_rest, &from_rest);
    *motion = affine_mul(&placed, &from_rest);
    return ENSUE_OK;
}
