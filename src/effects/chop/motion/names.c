#include "effects/chop/motion/names.h"

#include "scene/select.h"
#include <string.h>

// The settings that are read for each piece.
static const char *const OF_PIECES[] = {"blend",    "guide",      "push",      "spin",
                                        "friction", "bounce",     "density",   "variation",
                                        "stick",    "stick-time", "stick-size"};

ensue_status ens_piece_names(ens_arena *arena, const ens_food *food, const ens_piece *piece,
                             ens_names *names) {
    *names = (ens_names){0};
    ENS_TRY(ENS_PUSH(arena, *names,
                     ens_format(arena, "%s_piece%d", food->object->name, piece->number)));
    ENS_TRY(ens_object_names(arena, food->object, names));
    return ens_arena_status(arena);
}

static bool matches_any(const char *pattern, const ens_names *names) {
    for (size_t k = 0; k < names->count; k++)
        if (ens_glob_match(pattern, names->at[k]))
            return true;
    return false;
}

bool ens_names_match(const ens_names *patterns, const ens_names *names) {
    for (size_t k = 0; k < patterns->count; k++)
        if (matches_any(patterns->at[k], names))
            return true;
    return false;
}

static bool aims_at_piece(const ens_assignment *assignment) {
    if (!assignment->target || !strstr(assignment->target, "piece"))
        return false;
    for (size_t k = 0; k < ENS_COUNT(OF_PIECES); k++)
        if (strcmp(assignment->parameter->name, OF_PIECES[k]) == 0)
            return true;
    return false;
}

ensue_status ens_check_object_targets(const ens_chop *chop, const ens_names *names) {
    ENS_SCRATCH(scratch);
    ens_settings of_objects = {.table = chop->given->table};
    for (size_t k = 0; k < chop->given->assignments.count; k++)
        if (!aims_at_piece(&chop->given->assignments.at[k]))
            ENS_TRY(ENS_PUSH(&scratch, of_objects.assignments, chop->given->assignments.at[k]));
    return ens_settings_check_targets(chop->context, &of_objects, names);
}

static ensue_status list_pieces(const ens_chop *chop, ens_arena *arena, ens_names *names) {
    for (const ens_food *food = chop->foods.at; food < chop->foods.at + chop->foods.count; food++) {
        for (size_t k = 0; k < food->pieces.count; k++) {
            ens_names own;
            ENS_TRY(ens_piece_names(arena, food, &food->pieces.at[k], &own));
            ENS_TRY(ENS_PUSH(arena, *names, own.at[0]));
        }
        ENS_TRY(ens_object_names(arena, food->object, names));
    }
    for (size_t k = 0; k < chop->colliders.count; k++) // such as a centrepiece
        ENS_TRY(ens_object_names(arena, chop->colliders.at[k], names));
    return ENSUE_OK;
}

ensue_status ens_check_piece_targets(const ens_chop *chop) {
    ENS_SCRATCH(scratch);
    ens_names names = {0};
    ENS_TRY(list_pieces(chop, &scratch, &names));
    for (size_t k = 0; k < chop->given->assignments.count; k++) {
        const ens_assignment *given = &chop->given->assignments.at[k];
        const char *flag = given->parameter->name;
        const bool pins = strcmp(flag, "pin") == 0;
        const char *pattern = pins ? given->text : given->target;
        if (!(pins || aims_at_piece(given)) || matches_any(pattern, &names))
            continue;
        // Pieces are made as the simulation goes, and that stops at the last frame asked for.
        if (!chop->settings.recut)
            return ens_fail(chop->context, ENSUE_BAD_INPUT,
                            "--%s: no piece is called \"%s\"; choose from %s", flag, pattern,
                            ens_join_names(&scratch, &names));
        ens_warn(chop->context, "--%s: no piece is called \"%s\" by frame %d", flag, pattern,
                 chop->shot->last);
    }
    return ENSUE_OK;
}
