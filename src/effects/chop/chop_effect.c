// Chop: an animated knife cuts food, and the pieces fall. After Coleman and Froemling, "Chop It Up!
// Animation-Driven Modeling, Simulation, and Shading in the Kitchen", 2007.
#include "base/rewind.h"
#include "effects/chop/assemble.h"
#include "effects/chop/deform/flex.h"
#include "effects/chop/display.h"
#include "effects/chop/motion/guide.h"
#include "effects/chop/motion/names.h"
#include "effects/chop/stages/stage.h"
#include "effects/effect.h"
#include "scene/select.h"
#include "scene/subdivide.h"
#include "scene/succession.h"

ensue_status ens_chop_settings_for(const ens_chop *chop, const ens_object *object,
                                   ens_chop_settings *settings) {
    ens_names names = {0};
    if (object)
        ENS_TRY(ens_object_names(chop->arena, object, &names));
    return ens_settings_resolve(chop->given, chop->shot->first, &names, chop->arena, settings);
}

// The whole performance counts, whichever frames get written, so that any range of frames shows
// the same pieces. Past the clip's end it may be looping, and a stroke may be under way.
static ens_span choose_span(const ens_scene *input, const ens_shot *shot) {
    const double last = ens_frame_time(shot, shot->last);
    double end = input->animated ? input->end : last;
    if (last > end + 0.5 / shot->fps)
        end = last + (input->end - input->start);
    return (ens_span){shot->start, fmax(end, shot->start + 1 / shot->fps), shot->fps};
}

// Fills a role from the objects that have none yet.
static ensue_status cast_role(ens_chop *chop, const ens_scene *input, const char *flag,
                              const ens_names *patterns, ens_objects *taken, ens_objects *role) {
    ENS_TRY(ens_select_required(chop->context, chop->arena, input, flag, patterns, taken, role));
    for (size_t k = 0; k < role->count; k++)
        ENS_TRY(ENS_PUSH(chop->arena, *taken, role->at[k]));
    return ENSUE_OK;
}

// `foods` is empty, unless a stage has read their pieces already.
static ensue_status cast_roles(ens_chop *chop, const ens_scene *input, ens_objects *foods) {
    const ens_chop_settings *settings = &chop->settings;
    const bool is_staged = foods->count > 0;
    ens_objects taken = {0};
    for (size_t k = 0; k < foods->count; k++)
        ENS_TRY(ENS_PUSH(chop->arena, taken, foods->at[k]));
    ENS_TRY(ens_guides_cast(chop, input, &taken));
    if (settings->surfaces.count)
        ENS_TRY(cast_role(chop, input, "surfaces", &settings->surfaces, &taken, &chop->surfaces));
    if (settings->knife.count)
        ENS_TRY(cast_role(chop, input, "knife", &settings->knife, &taken, &chop->knife_parts));
    if (settings->colliders.count)
        ENS_TRY(cast_role(chop, input, "collider", &settings->colliders, &taken, &chop->colliders));
    if (!is_staged)
        ENS_TRY(cast_role(chop, input, "food", &settings->food, &taken, foods));
    const bool needs_knife = is_staged
                                 ? ens_stage_needs_knife(chop) && taken.count < input->objects.count
                                 : !settings->surfaces.count;
    if (!settings->knife.count && needs_knife)
        ENS_TRY(cast_role(chop, input, "knife", &settings->knife, &taken, &chop->knife_parts));

    ens_names names = {0};
    for (size_t k = 0; k < input->objects.count; k++) {
        const ens_object *object = input->objects.at[k];
        const bool spare = !ens_objects_contain(&taken, object);
        if (spare && !settings->colliders.count)
            ENS_TRY(ENS_PUSH(chop->arena, chop->colliders, object));
        if (!spare || !settings->colliders.count)
            ENS_TRY(ens_object_names(chop->arena, object, &names));
    }
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(ens_object_names(chop->arena, chop->foods.at[f].object, &names));
    return ens_check_object_targets(chop, &names);
}

// The food's materials for every label that it uses, and a place for the inside's after them.
static ensue_status list_materials(ens_arena *arena, ens_food *food) {
    const ens_mesh *mesh = &food->mover.rest;
    const ens_attribute *labels = ens_mesh_find(mesh, ENS_MATERIAL);
    int32_t last = food->object->materials.count ? (int32_t)food->object->materials.count - 1 : 0;
    for (uint32_t f = 0; labels && f < mesh->face_count; f++)
        last = labels->labels[f] > last ? labels->labels[f] : last;
    for (int32_t label = 0; label <= last; label++)
        ENS_TRY(ENS_PUSH(arena, food->materials, ens_object_material(food->object, label)));
    return ENS_PUSH(arena, food->materials, &ens_plain_material);
}

static ensue_status add_food(ens_chop *chop, const ens_object *object) {
    ens_food food = {.object = object};
    const ens_object *smooth;
    ENS_TRY(ens_chop_settings_for(chop, object, &food.settings));
    ENS_TRY(ens_object_subdivide_tidied(chop->context, chop->arena, object, chop->shot->subdivide,
                                        &smooth));
    ENS_TRY(ens_mover_create(chop->context, chop->arena, smooth, chop->shot->rest, chop->span,
                             &food.mover));
    ENS_TRY(ens_chop_soften(chop, &food));
    ENS_TRY(list_materials(chop->arena, &food));
    return ENS_PUSH(chop->arena, chop->foods, food);
}

// A part joins the first knife that it moves with, or else is a knife of its own.
static ensue_status add_knife_part(ens_chop *chop, const ens_object *part) {
    for (size_t k = 0; k < chop->knives.count; k++) {
        bool attached;
        ENS_TRY(
            ens_mover_attach(chop->arena, &chop->knives.at[k].mover, part, chop->span, &attached));
        if (attached)
            return ENSUE_OK;
    }
    ens_knife knife = {0};
    ENS_TRY(ens_mover_create(chop->context, chop->arena, part, chop->shot->start, chop->span,
                             &knife.mover));
    return ENS_PUSH(chop->arena, chop->knives, knife);
}

static ensue_status dress_pieces(ens_chop *chop) {
    ENS_TRY(ens_chop_shade(chop));
    return ens_chop_deform(chop);
}

static ensue_status simulate(ens_chop *chop) {
    const double since = ens_now();
    ENS_TRY(ens_chop_simulate(chop));
    ens_record_time(chop->context, "simulate", since);
    ens_record_time(chop->context, "frames", since);
    return ENSUE_OK;
}

static ensue_status run_from_food(ens_chop *chop) {
    chop->cuts_later = chop->settings.recut;
    ENS_TRY(ens_chop_cut(chop));
    if (!chop->cuts_later)
        ENS_TRY(dress_pieces(chop));
    if (chop->settings.stage == ENS_STAGE_ALL)
        ENS_TRY(simulate(chop));
    return chop->cuts_later ? dress_pieces(chop) : ENSUE_OK;
}

static ensue_status run_from_pieces(ens_chop *chop, const ens_scene *input) {
    if (chop->settings.stage == ENS_STAGE_SIMULATE) {
        ENS_TRY(ens_stage_retime(chop, input));
        return simulate(chop);
    }
    ENS_TRY(ens_stage_prepare_shading(chop));
    return ens_chop_shade(chop);
}

static ensue_status check_settings(ens_chop *chop) {
    ens_chop_settings *settings = &chop->settings;
    if (!(d3_length(settings->direction) > 0))
        return ens_fail(chop->context, ENSUE_BAD_SETTING,
                        "--direction has no length; give the way that the knife cuts, such as "
                        "0,-1,0");
    if (settings->until == ENS_CHOP_UNTIL_CUT && settings->stage > ENS_STAGE_CUT)
        return ens_fail(chop->context, ENSUE_BAD_SETTING,
                        "--until cut stops before the --stage that is asked for; leave one out");
    if (settings->until == ENS_CHOP_UNTIL_CUT)
        settings->stage = ENS_STAGE_CUT;
    if (settings->stage == ENS_STAGE_CUT)
        settings->until = ENS_CHOP_UNTIL_CUT;
    if (settings->recut && (settings->stage != ENS_STAGE_ALL || chop->shot->time_scale <= 0))
        return ens_fail(chop->context, ENSUE_BAD_SETTING,
                        "--recut cuts and simulates together; leave out either it, or --until cut, "
                        "--stage and --time-scale 0");
    return ENSUE_OK;
}

static ensue_status make_result(const ens_chop *chop, const ens_scene *input, ens_objects *replaced,
                                ens_scene *result) {
    for (size_t k = 0; k < chop->surfaces.count; k++)
        ENS_TRY(ENS_PUSH(chop->arena, *replaced, chop->surfaces.at[k]));
    // Guides are kept until the stage that uses them.
    const ens_chop_stage stage = chop->settings.stage;
    for (size_t k = 0;
         k < chop->guides.count && (stage == ENS_STAGE_ALL || stage == ENS_STAGE_SIMULATE); k++)
        ENS_TRY(ENS_PUSH(chop->arena, *replaced, chop->guides.at[k]));
    ENS_TRY(ens_scene_derive(chop->arena, input, replaced, result));
    const size_t first_piece = result->objects.count;
    ENS_TRY(stage > ENS_STAGE_CUT ? ens_stage_add_objects(chop, result)
                                  : ens_chop_add_objects(chop, result));
    if (stage == ENS_STAGE_CUT)
        ENS_TRY(ens_notes_add_to_result(chop, first_piece, result));
    for (size_t k = first_piece; k < result->objects.count; k++)
        ENS_TRY(ens_object_subdivide(chop->context, chop->arena, result->objects.at[k],
                                     chop->settings.subdivide_pieces, &result->objects.at[k]));
    return chop->settings.show_cuts ? ens_chop_show_cuts(chop, result) : ENSUE_OK;
}

static ensue_status run(ens_chop *chop, const ens_scene *input, ens_scene *result) {
    ensue_context *context = chop->context;
    ens_arena *arena = chop->arena;
    const ens_shot *shot = chop->shot;
    ENS_TRY(ens_chop_settings_for(chop, NULL, &chop->settings));
    ENS_TRY(check_settings(chop));
    const bool is_staged = chop->settings.stage > ENS_STAGE_CUT;
    ens_objects replaced = {0};
    if (is_staged)
        ENS_TRY(ens_stage_read(chop, input, &replaced));
    ENS_TRY(cast_roles(chop, input, &replaced));
    ens_objects parts, foods = {0};
    if (!is_staged) {
        ENS_TRY(ens_lasting_parts(context, arena, input, shot, &replaced, &parts));
        ENS_TRY(ens_assemble_foods(context, arena, &parts, shot->rest, chop->span, &foods));
    }
    for (size_t k = 0; k < foods.count; k++)
        ENS_TRY(add_food(chop, foods.at[k]));
    for (size_t k = 0; k < chop->knife_parts.count; k++)
        ENS_TRY(add_knife_part(chop, chop->knife_parts.at[k]));

    ENS_TRY(is_staged ? run_from_pieces(chop, input) : run_from_food(chop));
    ENS_TRY(ens_check_piece_targets(chop));
    return make_result(chop, input, &replaced, result);
}

static ensue_status apply(ensue_context *context, ens_arena *arena, const ens_scene *input,
                          const ens_settings *settings, const ens_shot *shot, ens_scene *result) {
    const ens_chop blank = {context, arena, settings, .shot = shot,
                            .span = choose_span(input, shot)};
    const ens_record before = *ens_context_record(context);
    ens_chop chop = blank;
    const ensue_status status = run(&chop, input, result);
    if (!chop.starts_afresh)
        return status;
    ens_record_rewind(context, &before);
    chop = blank;
    chop.starts_afresh = true;
    return run(&chop, input, result);
}

const ens_effect ens_chop_effect = {
    .name = "chop",
    .summary = "Cut food with an animated knife, and let the pieces fall",
    .parameters = &ens_chop_parameters,
    .has_history = true,
    .apply = apply,
    .journal = ENS_JOURNAL_AT_SETUP,
};
