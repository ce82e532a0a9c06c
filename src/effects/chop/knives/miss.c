// The message for a shot in which nothing is cut.
#include "effects/chop/knives/plan.h"

ensue_status ens_explain_miss(const ens_chop *chop) {
    const ens_knife *first = &chop->knives.at[0];
    const ens_food *missed = &chop->foods.at[0];
    const char *knife = first->mover.object->name, *food = missed->object->name;
    ens_chop_settings settings;
    ENS_TRY(ens_chop_settings_for(chop, first->mover.object, &settings));
    const ens_d3 way = settings.direction;
    if (first->mover.object->motion == ENS_STILL && missed->object->motion == ENS_STILL)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s never meets %s: neither is animated; animate one, choose the --clip "
                        "that does, or cut with --surfaces",
                        knife, food);
    if (!first->blades.count)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s never hits %s; animate it so that it starts clear and runs into it",
                        knife, food);
    if (settings.technique == ENS_TECHNIQUE_PEEL)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s never meets %s: its edge never gets under the skin; animate it deeper",
                        knife, food);
    size_t stroke_count = 0;
    for (size_t k = 0; k < missed->passes.count; k++)
        stroke_count += missed->passes.at[k].blade == first->blades.at;
    if (stroke_count)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s never meets %s: its edge misses in all %zu strokes along %g,%g,%g; "
                        "animate the blade through the food, or check --direction and --edge",
                        knife, food, stroke_count, way.x, way.y, way.z);
    ens_knife_pose pose;
    ENS_TRY(ens_approach_pose(&(ens_approach){&first->mover, &missed->mover},
                              (chop->span.start + chop->span.end) / 2, &pose));
    const ens_d3 facing = d3_unit(affine_vector(&pose.to_food, first->blades.at[0].down));
    return ens_fail(chop->context, ENSUE_BAD_INPUT,
                    "%s never meets %s: it makes no stroke, edge first, along %g,%g,%g, and its "
                    "edge faces %.2f,%.2f,%.2f; set --direction to the way that it cuts, give "
                    "the --edge, lower --jitter, or --start earlier if it cuts before frame %g",
                    knife, food, way.x, way.y, way.z, facing.x, facing.y, facing.z,
                    round(chop->span.start * chop->span.fps));
}
