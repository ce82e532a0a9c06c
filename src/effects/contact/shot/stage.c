// One frame of a shot. When two skins press on each other, the first takes its share of the overlap
// and the second then clears the first's new shape, so that they meet exactly.
#include "effects/contact/shot/stage.h"

#include "effects/contact/solver.h"
#include <string.h>

static ensue_status pose_all(ens_contact_stage *stage, double time, const ens_contact_member *posed,
                             const ens_pose *known) {
    stage->solved_time = NAN;
    for (size_t b = 0; b < stage->body_count; b++)
        ENS_TRY(ens_contact_body_pose(stage->context, &stage->bodies[b], time, posed, known));
    for (size_t i = 0; i < stage->props.count; i++)
        ENS_TRY(ens_contact_place_prop(stage, stage->props.at[i], time));
    return ENSUE_OK;
}

static bool presses_on(const ens_contact_prop *prop, const ens_contact_body *body) {
    return prop->is_present && (prop->role == ENS_PROP_PART || prop->owner != body);
}

// One of the body's own objects that presses on the others, or NULL.
static const ens_contact_prop *counterpart(const ens_contact_stage *stage,
                                           const ens_contact_body *body) {
    for (size_t i = 0; i < stage->props.count; i++)
        if (stage->props.at[i]->member && stage->props.at[i]->owner == body)
            return stage->props.at[i];
    return NULL;
}

static ensue_status follow_result(const ens_contact_prop *prop) {
    ENS_SCRATCH(scratch);
    const uint32_t first = prop->member->first, count = prop->member->rest.mesh.point_count;
    ens_v3 *points = ENS_NEW_RAW(&scratch, ens_v3, count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t p = 0; p < count; p++)
        points[p] = v3_add(prop->owner->points[first + p], prop->owner->contact->offset[first + p]);
    return ens_collider_set_points(prop->collider, points);
}

// Readies another skin's object for pressing on `body`.
static ensue_status share_overlap(const ens_contact_stage *stage, const ens_contact_prop *prop,
                                  const ens_contact_body *body) {
    const ens_contact_prop *own = counterpart(stage, body);
    const bool is_deformed = prop->owner < body && prop->stand_in == ENS_AS_MESH;
    ensue_collider_settings settings = prop->settings;
    settings.share =
        own && !is_deformed ? ens_contact_share(settings.share, own->settings.share) : NAN;
    if (is_deformed)
        ENS_TRY(follow_result(prop));
    return ensue_collider_set(prop->collider, &settings);
}

static ensue_status solve_body(const ens_contact_stage *stage, ens_contact_body *body,
                               double time) {
    ENS_SCRATCH(scratch);
    ENS_LIST(ensue_collider *) colliders = {0};
    ENS_TRY(ens_contact_body_paint(stage->context, body, stage->settings, time * stage->shot->fps));
    for (size_t i = 0; i < stage->props.count; i++) {
        const ens_contact_prop *prop = stage->props.at[i];
        if (!presses_on(prop, body))
            continue;
        if (prop->member)
            ENS_TRY(share_overlap(stage, prop, body));
        ENS_TRY(ENS_PUSH(&scratch, colliders, prop->collider));
    }
    ENS_TRY(ens_contact_solve(body->contact, &stage->options.skin, colliders.at, colliders.count));
    for (size_t i = 0; i < stage->props.count; i++)
        if (presses_on(stage->props.at[i], body) && stage->props.at[i]->collider->has_let_go)
            ens_warn(stage->context,
                     "%s goes so deep into %s that the contact lets go; move it back, raise "
                     "--max-depth, or use --inside if it is a container",
                     stage->props.at[i]->names.at[0], body->name);
    return ENSUE_OK;
}

ensue_status ens_contact_stage_solve(ens_contact_stage *stage, double time,
                                     const ens_contact_member *posed, const ens_pose *known) {
    if (time == stage->solved_time)
        return ENSUE_OK;
    ENS_TRY(pose_all(stage, time, posed, known));
    for (size_t b = 0; b < stage->body_count; b++)
        ENS_TRY(solve_body(stage, &stage->bodies[b], time));
    stage->solved_time = time;
    return ENSUE_OK;
}

// Props that were asked for by one name are in touch if any of them is.
static ensue_status find_touches(ens_contact_stage *stage, bool *touched, size_t *untouched_count) {
    for (size_t i = 0; i < stage->props.count; i++) {
        const ens_contact_prop *prop = stage->props.at[i];
        bool touches = false;
        for (size_t b = 0; !touched[i] && !touches && b < stage->body_count; b++)
            if (presses_on(prop, &stage->bodies[b]))
                ENS_TRY(ens_contact_touches(stage->bodies[b].contact, prop->collider, &touches));
        for (size_t j = 0; touches && j < stage->props.count; j++)
            if (stage->props.at[j]->request == prop->request) {
                touched[j] = true;
                --*untouched_count;
            }
    }
    return ENSUE_OK;
}

ensue_status ens_contact_stage_check(ens_contact_stage *stage) {
    ENS_SCRATCH(scratch);
    const ens_shot *shot = stage->shot;
    const size_t frames = ens_shot_frame_count(shot);
    size_t untouched_count = stage->props.count, tried = 0;
    bool *touched = ENS_NEW(&scratch, bool, stage->props.count);
    ENS_TRY(ens_arena_status(&scratch));
    // Frames far apart come first, so that any contact that lasts is found in a few tries.
    for (size_t step = (size_t)1 << 31; step > 0; step /= 2)
        for (size_t frame = step; frame <= frames && untouched_count; frame += 2 * step) {
            ENS_TRY(
                pose_all(stage, ens_frame_time(shot, shot->first + (double)frame - 1), NULL, NULL));
            ENS_TRY(find_touches(stage, touched, &untouched_count));
            ENS_TRY(ens_progress(stage->context, "setup", (double)++tried / (double)frames));
        }
    for (size_t i = 0; i < stage->props.count; i++) {
        const char *request = stage->props.at[i]->request;
        if (!touched[i])
            ens_warn(stage->context,
                     "%s never touches %s in frames %d to %d; check where they are, or use "
                     "--subdivide if it falls between the skin's points",
                     request ? request : "the rest of the scene",
                     stage->body_count == 1 ? stage->bodies[0].name : "a skin", shot->first,
                     shot->last);
    }
    return ENSUE_OK;
}
