#include "scene/succession.h"

#include "geometry/measure.h"

// The first and the last frame that an object shows in. They cross if it never does.
typedef struct life {
    int first, last;
} life;

// A part that is scaled to nothing counts as showing: it hides itself under any effect.
static ensue_status shows(ensue_context *context, const ens_object *object, double time,
                          bool *visible) {
    ENS_SCRATCH(scratch);
    ens_pose pose;
    ENS_TRY(ens_object_pose(context, object, time, &scratch, &pose));
    *visible = pose.visible || affine_determinant(&pose.to_world) == 0 ||
               (object->skin && !(ens_mesh_area(&pose.mesh) > 0));
    return ENSUE_OK;
}

static ensue_status find_life(ensue_context *context, const ens_object *object,
                              const ens_shot *shot, life whole, life *found) {
    bool visible = false;
    for (*found = whole; found->first <= whole.last; found->first++) {
        ENS_TRY(shows(context, object, ens_frame_time(shot, found->first), &visible));
        if (visible)
            break;
    }
    for (; found->last > found->first; found->last--) {
        ENS_TRY(shows(context, object, ens_frame_time(shot, found->last), &visible));
        if (visible)
            break;
    }
    return ENSUE_OK;
}

// The position of a part that appears as part `old` vanishes, or `count`.
static size_t find_heir(const life *lives, size_t count, size_t old) {
    size_t i = 0;
    while (i < count && (lives[i].first != lives[old].last + 1 || lives[i].first > lives[i].last))
        i++;
    return i;
}

static bool is_an_heir(const life *lives, size_t count, size_t part) {
    for (size_t i = 0; i < count; i++)
        if (lives[i].first <= lives[i].last && lives[i].last + 1 == lives[part].first)
            return true;
    return false;
}

static ensue_status pose_shown(ensue_context *context, const ens_object *object, double time,
                               ens_arena *arena, ens_pose *pose) {
    ENS_TRY(ens_object_pose(context, object->state, time, arena, pose));
    pose->visible = true;
    return ENSUE_OK;
}

static ensue_status always_show(ens_arena *arena, const ens_object **part) {
    ens_object *shown = ens_copy(arena, *part, 1, sizeof *shown);
    if (!shown)
        return ENSUE_NO_MEMORY;
    shown->rigging = NULL;
    shown->pose = pose_shown;
    shown->state = (void *)*part;
    *part = shown;
    return ENSUE_OK;
}

// A simulation cannot be looked ahead in.
static bool can_be_surveyed(const ens_objects *parts) {
    for (size_t i = 0; i < parts->count; i++)
        if (parts->at[i]->forward_only)
            return false;
    return parts->count > 1;
}

ensue_status ens_lasting_parts(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                               const ens_shot *shot, const ens_objects *parts,
                               ens_objects *lasting) {
    ENS_SCRATCH(scratch);
    const size_t count = parts->count;
    *lasting = *parts;
    if (!can_be_surveyed(parts))
        return ENSUE_OK;
    const life whole = {(int)fmin(round(scene->start * shot->fps), shot->first),
                        (int)fmax(round(scene->end * shot->fps), shot->last)};
    life *lives = ENS_NEW(&scratch, life, count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < count; i++)
        ENS_TRY(find_life(context, parts->at[i], shot, whole, &lives[i]));
    ens_objects kept = {0};
    for (size_t i = 0, warnings = 0; i < count; i++) {
        const ens_object *part = parts->at[i];
        if (lives[i].first > lives[i].last)
            continue;
        const size_t heir = find_heir(lives, count, i);
        if (heir < count && !part->is_result && !warnings++)
            ens_warn(context,
                     "%s vanishes as %s appears, at frame %d; of such parts only the last are "
                     "used, and all through the shot",
                     part->name, parts->at[heir]->name, lives[heir].first);
        if (heir < count)
            continue;
        if (is_an_heir(lives, count, i))
            ENS_TRY(always_show(arena, &part));
        ENS_TRY(ENS_PUSH(arena, kept, part));
    }
    *lasting = kept.count ? kept : *parts;
    return ENSUE_OK;
}
