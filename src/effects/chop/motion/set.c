#include "effects/chop/motion/set.h"

#include "geometry/measure.h"
#include <stdlib.h>

#define KNIFE_FRICTION 0.02 // 0.1 against the food

// Food outside these lengths, in metres, was modelled in some other unit.
#define LEAST_LIFE_SIZE 0.01
#define MOST_LIFE_SIZE 4.0
#define USUAL_LIFE_SIZE 0.2

// Shares of the food's length.
#define SMALLEST_BODY 0.03 // finer crumbs do not shorten the step further
#define MINCED_BODY 0.5    // pieces yet to be cut are this wide, or as wide as the food

#define LEAST_STEP_RATE 480.0 // a second of the shot, to keep up with the animation

ens_finish ens_chop_finish(const ens_chop_settings *settings, double usual_friction) {
    return (ens_finish){isnan(settings->friction) ? usual_friction : settings->friction,
                        settings->bounce};
}

// The middle one of its box's three sides.
static double mesh_width(const ens_mesh *mesh) {
    const ens_box box = ens_mesh_box(mesh);
    const ens_v3 size = v3_sub(box.high, box.low);
    return fmaxf(fminf(size.x, size.y), fminf(fmaxf(size.x, size.y), size.z));
}

static double food_length(const ens_chop *chop) {
    double length = 0;
    for (size_t f = 0; f < chop->foods.count; f++)
        length = fmax(length, ens_mesh_length(&chop->foods.at[f].mover.rest));
    return length;
}

ens_d3 ens_chop_gravity(const ens_chop *chop) {
    const double length = food_length(chop);
    double life_size = chop->settings.life_size;
    if (isnan(life_size) && length >= LEAST_LIFE_SIZE && length <= MOST_LIFE_SIZE)
        return chop->shot->gravity;
    if (isnan(life_size)) {
        life_size = USUAL_LIFE_SIZE;
        ens_warn(chop->context,
                 "the food is %.3g m long, so its pieces fall as if it were %g m; set --life-size "
                 "or --unit to change that",
                 length, life_size);
    }
    return d3_scale(chop->shot->gravity, length / life_size);
}

static ensue_status lower_to(const ens_chop *chop, const ens_object *object, double *height) {
    const ens_span span = chop->span;
    const int frames = object->motion == ENS_STILL ? 0 : (int)((span.end - span.start) * span.fps);
    for (int frame = 0; frame <= frames; frame++) {
        ENS_SCRATCH(scratch);
        ens_pose pose;
        ENS_TRY(
            ens_object_pose(chop->context, object, span.start + frame / span.fps, &scratch, &pose));
        for (uint32_t p = 0; p < pose.mesh.point_count && pose.visible; p++)
            *height = fmin(*height, affine_point(&pose.to_world, to_d3(pose.mesh.points[p])).y);
    }
    return ENSUE_OK;
}

ensue_status ens_chop_floor(const ens_chop *chop, double *height) {
    *height = chop->settings.floor ? chop->settings.ground : INFINITY;
    if (!isnan(*height))
        return ENSUE_OK;
    *height = INFINITY;
    for (size_t f = 0; f < chop->foods.count; f++) {
        const ens_food *food = &chop->foods.at[f];
        const bool is_staged = chop->settings.stage == ENS_STAGE_SIMULATE;
        if (!is_staged)
            ENS_TRY(lower_to(chop, food->mover.object, height));
        for (size_t k = 0; k < food->pieces.count && is_staged; k++)
            ENS_TRY(lower_to(chop, food->pieces.at[k].carrier->object, height));
    }
    for (size_t c = 0; c < chop->colliders.count; c++)
        ENS_TRY(lower_to(chop, chop->colliders.at[c], height));
    return ENSUE_OK;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// When a piece may first leave the food's own path; INFINITY if never.
static double earliest_move(const ens_chop *chop, const ens_food *food, const ens_piece *piece) {
    const bool directed = chop->guides.count || food->settings.recut;
    return directed || ens_piece_comes_free(piece) ? fmax(piece->born, chop->shot->start)
                                                   : INFINITY;
}

// Finds when the first piece moves and where, how many there may be, and the median size of those
// that come free.
static ensue_status survey_pieces(const ens_chop *chop, ens_chop_world *made,
                                  ens_world_setup *setup) {
    ENS_SCRATCH(scratch);
    ens_numbers sizes = {0};
    for (const ens_food *food = chop->foods.at; food < chop->foods.at + chop->foods.count; food++)
        for (size_t k = 0; k < food->pieces.count; k++) {
            const ens_piece *piece = &food->pieces.at[k];
            setup->max_bodies++;
            if (ens_piece_comes_free(piece))
                ENS_TRY(ENS_PUSH(&scratch, sizes, ens_mesh_length(&piece->mesh)));
            if (earliest_move(chop, food, piece) >= made->start)
                continue;
            made->start = earliest_move(chop, food, piece);
            ens_affine motion;
            ENS_TRY(ens_piece_motion(food, piece, made->start, &motion));
            setup->centre = affine_point(&motion, piece->centroid);
        }
    setup->body_size =
        ens_clamp(mesh_width(&chop->foods.at[0].mover.rest), SMALLEST_BODY * made->food_length,
                  MINCED_BODY * made->food_length);
    if (sizes.count) {
        qsort(sizes.at, sizes.count, sizeof *sizes.at, compare_numbers);
        setup->body_size = fmax(sizes.at[sizes.count / 2], SMALLEST_BODY * made->food_length);
    }
    // The last cut may go well past the limit.
    setup->max_bodies += chop->settings.recut ? 2 * (uint32_t)chop->settings.max_pieces + 256 : 0;
    return ENSUE_OK;
}

static ensue_status add_colliders(const ens_chop *chop, ens_arena *arena, ens_world *world,
                                  const ens_objects *objects, ens_body_kind kind,
                                  ens_collider_list *colliders) {
    const double usual_friction = kind == ENS_BODY_GENTLE ? KNIFE_FRICTION : ENS_FOOD_FRICTION;
    for (size_t k = 0; k < objects->count; k++) {
        ens_chop_settings settings;
        ens_collider *collider;
        ENS_TRY(ens_chop_settings_for(chop, objects->at[k], &settings));
        ENS_TRY(ens_collider_create(chop->context, arena, world, objects->at[k], kind,
                                    ens_chop_finish(&settings, usual_friction), &collider));
        ENS_TRY(ENS_PUSH(arena, *colliders, collider));
    }
    return ENSUE_OK;
}

ensue_status ens_chop_world_create(const ens_chop *chop, ens_arena *arena, ens_chop_world *made) {
    const ens_shot *shot = chop->shot;
    *made = (ens_chop_world){.food_length = food_length(chop), .start = INFINITY};
    ens_world_setup setup = {.wind = shot->wind};
    ENS_TRY(survey_pieces(chop, made, &setup));
    if (made->start > ens_frame_time(shot, shot->last) || shot->time_scale <= 0)
        return ENSUE_OK;
    setup.gravity = made->gravity = ens_chop_gravity(chop);
    setup.max_bodies += ENS_COLLIDER_BODIES * (chop->colliders.count + chop->knife_parts.count);
    ENS_TRY(ens_world_create(chop->context, arena, &setup, &made->world));
    const double rate =
        fmax(shot->time_scale / ens_world_longest_step(made->world), LEAST_STEP_RATE);
    made->steps_per_frame = (int)ceil(rate / shot->fps);

    double height;
    ENS_TRY(ens_chop_floor(chop, &height));
    if (isfinite(height))
        ENS_TRY(ens_world_add_ground(made->world, height,
                                     ens_chop_finish(&chop->settings, ENS_FOOD_FRICTION)));
    if (chop->settings.knife_action != ENS_KNIFE_PUSHES)
        ENS_TRY(add_colliders(chop, arena, made->world, &chop->knife_parts, ENS_BODY_GENTLE,
                              &made->knives));
    return add_colliders(chop, arena, made->world, &chop->colliders, ENS_BODY_DRIVEN,
                         &made->obstacles);
}
