// From the shapes in a stage's files to foods and pieces.
#include "effects/chop/stages/stage.h"
#include "geometry/combine.h"
#include "geometry/measure.h"
#include "scene/select.h"
#include <limits.h>
#include <string.h>

#define FACING 0.7 // the cosine within which a face looks towards the rest of the food

static ensue_status pose_carrier(ensue_context *context, const ens_object *object, double time,
                                 ens_arena *arena, ens_pose *pose) {
    (void)arena;
    const ens_shape *shape = object->state;
    // Only a piece that is about to appear, or has just been cut, is carried on out of sight.
    if (!shape->is_earlier_shape)
        time = fmin(time, ens_shape_last_frame(shape) / shape->fps);
    const double first = shape->first_frame / shape->fps;
    if (!shape->uncut || time >= first)
        return ens_shape_motion(context, shape, time, &pose->to_world);
    ens_affine seen, food_then, food_now, undo;
    ENS_TRY(ens_shape_motion(context, shape, first, &seen));
    ENS_TRY(ens_mover_motion(shape->uncut, first, &food_then));
    ENS_TRY(ens_mover_motion(shape->uncut, time, &food_now));
    affine_invert(&food_then, &undo);
    seen = affine_mul(&undo, &seen);
    pose->to_world = affine_mul(&food_now, &seen);
    return ENSUE_OK;
}

static ensue_status make_carrier(const ens_chop *chop, ens_shape *shape, ens_piece *piece) {
    ens_object *object = ens_object_create(chop->arena, shape->name, &piece->mesh);
    ens_mover *mover = ENS_NEW(chop->arena, ens_mover, 1);
    if (!object || !mover)
        return ENSUE_NO_MEMORY;
    object->motion = ENS_RIGID;
    object->pose = pose_carrier;
    object->state = shape;
    *mover = (ens_mover){.context = chop->context,
                         .object = object,
                         .rest = piece->mesh,
                         .rest_to_world = affine_identity(),
                         .world_to_rest = affine_identity()};
    piece->carrier = mover;
    return ENSUE_OK;
}

static double birth_of(const ens_shapes *shapes, const ens_shape *shape) {
    if (shape->notes.present)
        return shape->notes.born;
    return shape->first_frame > shapes->first_frame ? shape->first_frame / shape->fps : -INFINITY;
}

// A piece that bends is simulated in the shape that it leaves with.
static ensue_status rest_mesh(const ens_chop *chop, const ens_shape *shape, ens_mesh *mesh) {
    ens_pose pose = {.mesh = shape->mesh};
    if (shape->deforms && shape->notes.present && chop->settings.stage == ENS_STAGE_SIMULATE) {
        ENS_TRY(ens_object_pose(chop->context, shape->source, ens_shape_leaving_time(shape),
                                chop->arena, &pose));
    }
    return ens_mesh_transform(chop->arena, &pose.mesh, &shape->to_rest, mesh);
}

// As much of a blow or a grater's pass as the simulation reads.
static ensue_status recall_pass(ens_arena *arena, const ens_piece_notes *notes, ens_piece *piece) {
    const bool is_shard = d3_length(notes->blow) > 0;
    if (!is_shard && d3_length(notes->shred) == 0)
        return ENSUE_OK;
    const ens_pass pass = {is_shard ? ENS_PASS_BLOW : ENS_PASS_SHRED,
                           .stroke.direction = notes->shred};
    piece->pass = ens_copy(arena, &pass, 1, sizeof pass);
    return ens_arena_status(arena);
}

static ensue_status add_piece(ens_chop *chop, const ens_shapes *shapes, ens_shape *shape,
                              ens_food *food) {
    const ens_shape *next = shape + 1;
    const bool has_next =
        next < shapes->list.at + shapes->list.count && next->number == shape->number;
    const double after_the_files = (shapes->last_frame + 1) / shape->fps;
    ens_piece piece = {.number = shape->number,
                       .born = birth_of(shapes, shape),
                       .replaced = has_next                  ? birth_of(shapes, next)
                                   : shape->is_earlier_shape ? after_the_files
                                                             : INFINITY,
                       .held = shape->notes.held,
                       .limp = shape->notes.limp,
                       .away = shape->notes.away,
                       .blow = shape->notes.blow,
                       .blow_spin = shape->notes.blow_spin};
    ENS_TRY(rest_mesh(chop, shape, &piece.mesh));
    const ens_solid solid = ens_mesh_solid(&piece.mesh);
    piece.volume = solid.volume;
    piece.centroid = solid.centroid;
    ENS_TRY(recall_pass(chop->arena, &shape->notes, &piece));
    ENS_TRY(make_carrier(chop, shape, &piece));
    chop->next_number = shape->number + 1;
    return ENS_PUSH(chop->arena, food->pieces, piece);
}

// The object that a food stands for has its name and the groups above its pieces' notes.
static ensue_status start_food(ens_chop *chop, const ens_shape *shape) {
    ens_object *object = ens_object_create(chop->arena, shape->food, NULL);
    if (!object)
        return ENSUE_NO_MEMORY;
    const ens_names *groups = &shape->source->groups;
    for (size_t g = 0; g < groups->count; g++)
        if (!ens_is_note(groups->at[g]) && strcmp(groups->at[g], shape->food) != 0)
            ENS_TRY(ENS_PUSH(chop->arena, object->groups, groups->at[g]));
    ens_food food = {.object = object, .mover = {.context = chop->context, .object = object}};
    ENS_TRY(ens_chop_settings_for(chop, object, &food.settings));
    return ENS_PUSH(chop->arena, chop->foods, food);
}

static ens_food *find_food(const ens_chop *chop, const char *name) {
    for (ens_food *food = chop->foods.at; food < chop->foods.at + chop->foods.count; food++)
        if (strcmp(food->object->name, name) == 0)
            return food;
    return NULL;
}

ensue_status ens_stage_assemble(ens_arena *arena, ens_food *food) {
    ENS_SCRATCH(scratch);
    ENS_LIST(ens_mesh) parts = {0};
    int first = INT_MAX;
    for (size_t k = 0; k < food->pieces.count; k++)
        if (ens_piece_shape(&food->pieces.at[k])->first_frame < first)
            first = ens_piece_shape(&food->pieces.at[k])->first_frame;
    for (size_t k = 0; k < food->pieces.count; k++)
        if (ens_piece_shape(&food->pieces.at[k])->first_frame == first)
            ENS_TRY(ENS_PUSH(&scratch, parts, food->pieces.at[k].mesh));
    return ens_mesh_merge(arena, parts.at, parts.count, &food->mover.rest);
}

// With no notes, the blade is taken to have lain along the faces that look towards the pieces that
// appeared at the same moment.
static ens_d3 guess_away(const ens_food *food, const ens_piece *piece) {
    ens_d3 towards = {0}, wall = {0};
    for (const ens_piece *p = food->pieces.at; p < food->pieces.at + food->pieces.count; p++)
        if (p->born == piece->born && p->born > -INFINITY)
            towards = d3_madd(towards, d3_sub(p->centroid, piece->centroid), p->volume);
    for (uint32_t f = 0; f < piece->mesh.face_count; f++) {
        const ens_d3 area = ens_face_area_vector(&piece->mesh, f);
        if (d3_dot(d3_unit(area), d3_unit(towards)) > FACING)
            wall = d3_add(wall, area);
    }
    return d3_unit(d3_neg(wall));
}

static double claim_to_hand(const ens_food *food, const ens_piece *piece) {
    const ens_d3 hand = food->settings.hold_at;
    if (!d3_finite(hand))
        return piece->volume;
    const ens_box box = ens_mesh_box(&piece->mesh);
    const ens_v3 nearest = v3_min(v3_max(to_v3(hand), box.low), box.high);
    return -d3_distance(hand, to_d3(nearest)) - 0.01 * d3_distance(hand, piece->centroid);
}

// The hand keeps what it held when the food was cut, unless the flags say otherwise now.
static void choose_held(const ens_chop *chop, ens_food *food, bool has_notes) {
    if (has_notes && !ens_settings_has(chop->given, "hold") &&
        !ens_settings_has(chop->given, "hold-at"))
        return;
    ens_piece *best = NULL;
    size_t count = 0;
    for (ens_piece *piece = food->pieces.at; piece < food->pieces.at + food->pieces.count;
         piece++) {
        piece->held = false;
        if (piece->replaced < INFINITY)
            continue;
        count++;
        if (!best || claim_to_hand(food, piece) > claim_to_hand(food, best))
            best = piece;
    }
    if (best)
        best->held = food->settings.hold != ENS_HOLD_NONE || count == 1;
}

static ensue_status prepare_simulation(const ens_chop *chop, ens_food *food) {
    bool has_notes = true;
    for (ens_piece *piece = food->pieces.at; piece < food->pieces.at + food->pieces.count;
         piece++) {
        const ens_shape *shape = ens_piece_shape(piece);
        if (shape->notes.simulated)
            return ens_fail(chop->context, ENSUE_BAD_INPUT,
                            "%s has been simulated already; start again from the file that "
                            "--stage cut wrote",
                            shape->name);
        has_notes &= shape->notes.present;
        if (!shape->notes.present)
            piece->away = guess_away(food, piece);
    }
    choose_held(chop, food, has_notes);
    return ENSUE_OK;
}

ensue_status ens_stage_read(ens_chop *chop, const ens_scene *input, ens_objects *replaced) {
    ens_shapes shapes;
    ENS_TRY(ens_shapes_read(chop, input, &shapes));
    ENS_TRY(ens_shapes_check(chop, input, &shapes));
    for (ens_shape *shape = shapes.list.at; shape < shapes.list.at + shapes.list.count; shape++) {
        if (!find_food(chop, shape->food))
            ENS_TRY(start_food(chop, shape));
        ENS_TRY(add_piece(chop, &shapes, shape, find_food(chop, shape->food)));
    }
    for (ens_food *food = chop->foods.at; food < chop->foods.at + chop->foods.count; food++) {
        ENS_TRY(ens_stage_assemble(chop->arena, food));
        if (chop->settings.stage == ENS_STAGE_SIMULATE)
            ENS_TRY(prepare_simulation(chop, food));
    }
    for (size_t k = 0; k < input->objects.count; k++) {
        const ens_object *object = input->objects.at[k];
        if (ens_objects_contain(&shapes.sources, object) || find_food(chop, object->name))
            ENS_TRY(ENS_PUSH(chop->arena, *replaced, object));
    }
    return ENSUE_OK;
}

bool ens_stage_needs_knife(const ens_chop *chop) {
    for (const ens_food *food = chop->foods.at; food < chop->foods.at + chop->foods.count; food++)
        for (size_t k = 0; k < food->pieces.count; k++)
            if (food->pieces.at[k].born > -INFINITY)
                return chop->settings.stage == ENS_STAGE_SIMULATE;
    return false;
}
