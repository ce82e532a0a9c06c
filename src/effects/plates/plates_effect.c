// `ensue plates`: replaces a skin with its plates.
#include "effects/effect.h"
#include "effects/plates/looks.h"
#include "effects/plates/playback.h"
#include "effects/plates/shape.h"
#include "geometry/combine.h"

static ensue_status set_values(ens_arena *arena, ens_mesh *mesh, const char *name, float *values) {
    return ens_mesh_set(arena, mesh,
                        (ens_attribute){name, ENS_ON_POINTS, ENS_ROLE_VALUE, 1, .values = values});
}

// Gives the mesh, which has the result's faces, all that changes.
static ensue_status shape_mesh(ens_plates *plates, float share, ens_arena *arena, ens_mesh *mesh) {
    const bool has_creases = plates->statue.result.creases != NULL;
    const ens_plates_shape shape = {
        .points = ENS_NEW_RAW(arena, ens_v3, mesh->point_count),
        .point_normals = ENS_NEW_RAW(arena, ens_v3, mesh->point_count),
        .corner_normals = has_creases ? ENS_NEW_RAW(arena, ens_v3, mesh->corner_count) : NULL,
        .separation = ENS_NEW_RAW(arena, float, mesh->point_count),
        .buckle = ENS_NEW_RAW(arena, float, mesh->point_count),
        .pieces = plates->chips.all ? ENS_NEW_RAW(arena, int32_t, mesh->face_count) : NULL};
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_shape_plates(plates, share, &shape));
    mesh->points = shape.points;
    ENS_TRY(ens_mesh_set(arena, mesh,
                         (ens_attribute){ENS_NORMAL, has_creases ? ENS_ON_CORNERS : ENS_ON_POINTS,
                                         ENS_ROLE_NORMAL, 3,
                                         .values = (float *)(has_creases ? shape.corner_normals
                                                                         : shape.point_normals)}));
    ENS_TRY(set_values(arena, mesh, "separation", shape.separation));
    ENS_TRY(set_values(arena, mesh, "buckle", shape.buckle));
    return ens_mesh_set(
        arena, mesh,
        (ens_attribute){"piece", ENS_ON_FACES, ENS_ROLE_LABEL, 1,
                        .labels = shape.pieces ? shape.pieces : plates->statue.result.pieces});
}

static ensue_status pose_plates(ensue_context *context, const ens_object *object, double time,
                                ens_arena *arena, ens_pose *pose) {
    if (time == ENS_BIND_TIME)
        return ENSUE_OK;
    ens_playback *play = object->state;
    float share;
    ENS_TRY(ens_playback_seek(context, play, time, &share));
    pose->visible = !play->is_hidden;
    if (play->is_mirrored)
        pose->to_world = ens_plates_mirror;
    const double began = ens_now();
    ENS_TRY(shape_mesh(play->plates, share, arena, &pose->mesh));
    ens_record_time(context, "shape", began);
    return ENSUE_OK;
}

// The result at rest, with the skin's attributes. Tangents would not follow the plates.
static ensue_status make_mesh(ens_arena *arena, const ens_playback *play, ens_mesh *mesh) {
    const ens_result_faces *result = &play->plates->statue.result;
    ens_mesh skin = play->subject.rest;
    ENS_TRY(ens_mesh_remove(arena, &skin, ENS_NORMAL));
    ENS_TRY(ens_mesh_remove(arena, &skin, ENS_TANGENT));
    *mesh = result->mesh;
    ENS_TRY(ens_mesh_carry(arena, &skin, &result->origins, mesh));
    return shape_mesh(play->plates, 1, arena, mesh);
}

// The plates' outsides come first in the result, so a saved pattern is the start of each array.
static ensue_status keep_only_pattern(ens_arena *arena, const ens_statue *statue, ens_mesh *mesh) {
    mesh->point_count = statue->result.first_under_point;
    mesh->corner_count = statue->result.first_under_corner;
    while (mesh->face_start[mesh->face_count] > mesh->corner_count)
        mesh->face_count--;
    ENS_TRY(ens_mesh_remove(arena, mesh, "separation"));
    return ens_mesh_remove(arena, mesh, "buckle");
}

static ensue_status apply(ensue_context *context, ens_arena *arena, const ens_scene *input,
                          const ens_settings *settings, const ens_shot *shot, ens_scene *result) {
    ens_plates_flags flags;
    ENS_TRY(ens_plates_flags_at(settings, shot->start * shot->fps, arena, &flags));
    ens_playback *play = ENS_NEW(arena, ens_playback, 1);
    ENS_TRY(ens_arena_status(arena));
    *play = (ens_playback){.settings = settings, .shot = shot, .rate = flags.rate};
    ens_plates_subject *subject = &play->subject;
    ENS_TRY(ens_plates_subject_read(context, arena, input, settings, shot, subject));
    const bool only_pattern = flags.until == ENS_UNTIL_PATTERN;
    if (only_pattern) {
        subject->settings.detail = ens_edges_across_plate(&subject->settings);
        subject->settings.thickness = subject->settings.crumble = 0;
        subject->settings.encase = false;
    } else if (flags.shared.encase && !ens_settings_has(settings, "alive")) {
        ens_warn(context,
                 "--encase grows a shell only where the creature freezes; key --alive from 1 to 0");
    }
    ENS_TRY(ens_plates_create(context, arena, &subject->setup, &play->plates));
    play->plates->chips.wind = shot->wind;
    play->plates->chips.obstacles = subject->obstacles;

    ens_object *object = ens_object_derive(arena, subject->skin);
    ENS_TRY(ens_arena_status(arena));
    object->to_world = affine_identity();
    ENS_TRY(make_mesh(arena, play, &object->mesh));
    if (only_pattern) {
        object->motion = ENS_STILL;
        ENS_TRY(keep_only_pattern(arena, &play->plates->statue, &object->mesh));
    } else {
        ENS_TRY(ens_dress_plates(arena, &play->plates->statue, flags.look, shot->seed, object));
        ENS_TRY(ens_playback_begin(context, arena, play));
        object->motion = ENS_DEFORMING;
        object->pose = pose_plates;
        object->state = play;
        object->forward_only = true;
    }
    ENS_TRY(ens_scene_derive(arena, input, &subject->used, result));
    return ENS_PUSH(arena, result->objects, object);
}

const ens_effect ens_plates_effect = {
    .name = "plates",
    .summary = "Turn a character into a statue that cracks as it moves",
    .parameters = &ens_plates_parameters,
    .has_history = true,
    .apply = apply,
    .journal = ENS_JOURNAL_AS_POSED,
};
