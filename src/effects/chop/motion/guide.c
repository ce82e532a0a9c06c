#include "effects/chop/motion/guide.h"

#include "effects/chop/motion/names.h"
#include "scene/select.h"
#include <string.h>

static bool is_flag(const ens_assignment *assignment, const char *name) {
    return strcmp(assignment->parameter->name, name) == 0;
}

static ensue_status select_guide(const ens_chop *chop, ens_arena *arena, const ens_scene *among,
                                 const char *name, const ens_object **guide) {
    ens_objects chosen;
    ENS_TRY(
        ens_select(chop->context, arena, among, "guide", &(ens_names){&name, 1}, NULL, &chosen));
    if (chosen.count != 1)
        return ens_fail(chop->context, ENSUE_BAD_SETTING,
                        "--guide: \"%s\" matches %zu objects; name just one", name, chosen.count);
    *guide = chosen.at[0];
    return ENSUE_OK;
}

ensue_status ens_guides_cast(ens_chop *chop, const ens_scene *input, ens_objects *taken) {
    for (size_t k = 0; k < chop->given->assignments.count; k++) {
        const ens_assignment *given = &chop->given->assignments.at[k];
        const ens_object *guide;
        if (!is_flag(given, "guide"))
            continue;
        ENS_TRY(select_guide(chop, chop->arena, input, given->text, &guide));
        if (ens_objects_contain(&chop->guides, guide))
            continue;
        ENS_TRY(ENS_PUSH(chop->arena, chop->guides, guide));
        ENS_TRY(ENS_PUSH(chop->arena, *taken, guide));
    }
    return ENSUE_OK;
}

// The weight is read at every step, so it gets a table to itself.
static const ens_parameter WEIGHT = {"blend", ENS_NUMBER, 0, .flags = ENS_KEYABLE};
static const ens_parameter_table WEIGHT_TABLE = {&WEIGHT, 1, sizeof(double)};

ensue_status ens_guide_find(const ens_chop *chop, ens_arena *arena, const ens_names *names,
                            const ens_chop_settings *settings, ens_guide *guide) {
    *guide = (ens_guide){.weight.table = &WEIGHT_TABLE};
    if (settings->guide)
        ENS_TRY(select_guide(chop, arena, &(ens_scene){.objects = chop->guides}, settings->guide,
                             &guide->object));
    const ens_assignment *chosen = NULL;
    for (size_t k = 0; k < chop->given->assignments.count; k++) {
        const ens_assignment *given = &chop->given->assignments.at[k];
        const char *target = given->target;
        if (is_flag(given, "blend") && (target ? ens_names_match(&(ens_names){&target, 1}, names)
                                               : !chosen || !chosen->target))
            chosen = given;
    }
    if (!chosen)
        return ENSUE_OK;
    ens_assignment own = *chosen;
    own.parameter = &WEIGHT;
    own.target = NULL;
    return ENS_PUSH(arena, guide->weight.assignments, own);
}

double ens_guide_weight(const ens_guide *guide, double frame) {
    ENS_SCRATCH(unused);
    double weight;
    if (guide->weight.assignments.count &&
        ens_settings_resolve(&guide->weight, frame, NULL, &unused, &weight) == ENSUE_OK)
        return weight;
    return guide->object ? 1 : 0;
}

// Turns the piece as the guide is turned, and puts its centroid at the guide's origin.
static ensue_status follow_object(const ens_object *guide, const ens_food *food,
                                  const ens_piece *piece, double time, ens_affine *motion) {
    ENS_SCRATCH(scratch);
    ens_pose pose;
    ENS_TRY(ens_object_pose(food->mover.context, guide, time, &scratch, &pose));
    const ens_trs placed = affine_to_trs(&pose.to_world);
    *motion = affine_rigid(
        placed.rotation, d3_sub(placed.translation, quat_rotate(placed.rotation, piece->centroid)));
    return ENSUE_OK;
}

ensue_status ens_guide_blend(const ens_guide *guide, const ens_food *food, const ens_piece *piece,
                             double time, double weight, ens_affine *motion) {
    if (weight <= 0)
        return ENSUE_OK;
    ens_affine keyed;
    ENS_TRY(guide->object ? follow_object(guide->object, food, piece, time, &keyed)
                          : ens_piece_motion(food, piece, time, &keyed));
    // The centroid goes in a straight line, wherever rest space has its origin.
    const ens_d3 centre = d3_lerp(affine_point(motion, piece->centroid),
                                  affine_point(&keyed, piece->centroid), weight);
    *motion = weight < 1 ? affine_blend(motion, &keyed, weight) : keyed;
    motion->origin = d3_sub(centre, affine_vector(motion, piece->centroid));
    return ENSUE_OK;
}
