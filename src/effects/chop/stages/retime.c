// Files without notes show only the frame in which each piece appears. If the scene still holds the
// uncut food, the knife is followed through that again, to find the moment within the frame.
#include "effects/chop/knives/plan.h"
#include "effects/chop/stages/stage.h"
#include <string.h>

static const ens_object *find_uncut(const ens_scene *input, const ens_food *food) {
    for (size_t k = 0; k < input->objects.count; k++) {
        const ens_object *object = input->objects.at[k];
        if (strcmp(object->name, food->object->name) == 0 && object->motion != ENS_CHANGING &&
            object != ens_piece_shape(food->pieces.at)->source)
            return object;
    }
    return NULL;
}

// Leaves none if the knife or the food is of no use for cutting, which this stage need not mind.
static ensue_status replay(const ens_chop *chop, ens_arena *arena, const ens_object *uncut,
                           ens_food *whole) {
    ens_chop again = *chop;
    again.arena = arena;
    again.foods.at = whole;
    again.foods.count = 1;
    again.knives.at = ens_copy(arena, chop->knives.at, chop->knives.count, sizeof(ens_knife));
    ENS_TRY(ens_arena_status(arena));
    ensue_status status = ens_mover_create(chop->context, chop->arena, uncut, chop->shot->rest,
                                           chop->span, &whole->mover);
    if (status == ENSUE_OK)
        status = ENS_PUSH(arena, whole->pieces, (ens_piece){.mesh = whole->mover.rest});
    if (status == ENSUE_OK)
        status = ens_plan_passes(&again);
    if (status != ENSUE_BAD_INPUT)
        return status;
    whole->passes.count = 0;
    return ENSUE_OK;
}

// The last pass that ends within the frame before `shown`, or NULL.
static const ens_pass *pass_before(const ens_passes *passes, double shown, double fps) {
    const ens_pass *found = NULL;
    for (size_t k = 0; k < passes->count; k++)
        if (ens_pass_meets(&passes->at[k]) && passes->at[k].time <= shown &&
            passes->at[k].time > shown - 1 / fps)
            found = &passes->at[k];
    return found;
}

static ensue_status retime_food(const ens_chop *chop, const ens_scene *input, ens_food *food) {
    ENS_SCRATCH(scratch);
    const ens_object *uncut = find_uncut(input, food);
    ens_food whole = {uncut, food->settings};
    if (uncut)
        ENS_TRY(replay(chop, &scratch, uncut, &whole));
    const ens_mover *mover = ens_copy(chop->arena, &whole.mover, 1, sizeof *mover);
    ENS_TRY(ens_arena_status(chop->arena));
    for (ens_piece *piece = food->pieces.at; piece < food->pieces.at + food->pieces.count;
         piece++) {
        const ens_pass *maker = pass_before(&whole.passes, piece->born, chop->shot->fps);
        const ens_pass *next = pass_before(&whole.passes, piece->replaced, chop->shot->fps);
        if (!maker && piece->born > -INFINITY)
            ens_warn(chop->context,
                     "%s's pieces lack the groups that --stage cut writes in a .glb, so each comes "
                     "free at the first frame that shows it; give the uncut shot too, with the "
                     "flags that cut it",
                     food->object->name);
        ((ens_shape *)piece->carrier->object->state)->uncut = maker ? mover : NULL;
        piece->born = maker ? maker->time : piece->born;
        piece->replaced = next ? next->time : piece->replaced;
    }
    return ENSUE_OK;
}

static bool lacks_times(const ens_food *food) {
    bool has_notes = false, is_cut_midway = false;
    for (size_t k = 0; k < food->pieces.count; k++) {
        has_notes |= ens_piece_shape(&food->pieces.at[k])->notes.present;
        is_cut_midway |= food->pieces.at[k].born > -INFINITY;
    }
    return is_cut_midway && !has_notes;
}

ensue_status ens_stage_retime(ens_chop *chop, const ens_scene *input) {
    for (ens_food *food = chop->foods.at; food < chop->foods.at + chop->foods.count; food++)
        if (lacks_times(food))
            ENS_TRY(retime_food(chop, input, food));
    return ENSUE_OK;
}
