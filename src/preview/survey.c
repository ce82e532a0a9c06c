#include "preview/survey.h"

#include "preview/stage.h"
#include <stdlib.h>
#include <string.h>

enum { MAX_MOMENTS = 97, MIN_MOMENTS = 5, POINT_BUDGET = 200000, MAX_SPREAD_POINTS = 400 };

static const ens_d3 DIRECTIONS[] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1}, {1, 1, 1},
                                    {-1, 1, 1}, {1, -1, 1}, {1, 1, -1}};
enum { DIRECTION_COUNT = ENS_COUNT(DIRECTIONS), OUTERMOST = 2 * DIRECTION_COUNT };

int ens_spread_frame(const ens_shot *shot, size_t index, size_t count) {
    const double share = count > 1 ? (double)index / (double)(count - 1) : 0;
    return (int)llround(ens_lerp(shot->first, shot->last, share));
}

double ens_largest_size(const ens_survey *survey, size_t object) {
    double size = 0;
    for (size_t moment = 0; moment < survey->moment_count; moment++) {
        const ens_glimpse *glimpse = ens_glimpse_at(survey, moment, object);
        size = fmax(size, d3_distance(glimpse->low, glimpse->high));
    }
    return size;
}

static void find_outermost(const ens_pose *pose, ens_d3 outermost[OUTERMOST]) {
    double reach[OUTERMOST];
    for (uint32_t i = 0; i < pose->mesh.point_count; i++) {
        const ens_d3 point = affine_point(&pose->to_world, to_d3(pose->mesh.points[i]));
        for (int k = 0; k < OUTERMOST; k++) {
            const double along = d3_dot(point, DIRECTIONS[k / 2]) * (k % 2 ? 1 : -1);
            if (i == 0 || along > reach[k]) {
                reach[k] = along;
                outermost[k] = point;
            }
        }
    }
}

static ensue_status take_glimpse(ens_arena *arena, const ens_pose *pose, size_t spread,
                                 ens_survey *survey, ens_glimpse *glimpse) {
    ens_d3 outermost[OUTERMOST] = {0};
    find_outermost(pose, outermost);
    *glimpse = (ens_glimpse){outermost[0], outermost[0], survey->points.count};
    for (int k = 0; k < OUTERMOST; k++) {
        if (!d3_finite(outermost[k]))
            return ENSUE_OK;
        glimpse->low = d3_min(glimpse->low, outermost[k]);
        glimpse->high = d3_max(glimpse->high, outermost[k]);
        ENS_TRY(ENS_PUSH(arena, survey->points, outermost[k]));
    }
    const size_t count = pose->mesh.point_count;
    spread = spread < count ? spread : count;
    for (size_t i = 0; i < spread; i++) {
        const ens_d3 point =
            affine_point(&pose->to_world, to_d3(pose->mesh.points[i * count / spread]));
        if (d3_finite(point))
            ENS_TRY(ENS_PUSH(arena, survey->points, point));
    }
    glimpse->count = survey->points.count - glimpse->first;
    return ENSUE_OK;
}

static int compare_heights(const void *a, const void *b) {
    const double first = ((const ens_d3 *)a)->y, second = ((const ens_d3 *)b)->y;
    return (first > second) - (first < second);
}

// A liquid's box ends a little under its bulk, however far it drips. Characters are animated on
// y = 0, so it ends there if only strands reach below. A puddle is always kept.
static void leave_out_drips(ens_survey *survey, ens_glimpse *glimpse) {
    const double drip_share = 0.04, strand_share = 0.2; // of the points
    const double room = 0.2, puddle_depth = 0.02;       // of the bulk's height
    const size_t least_points = 100;
    if (glimpse->count < OUTERMOST + least_points)
        return;
    ens_d3 *spread = survey->points.at + glimpse->first + OUTERMOST;
    const size_t count = glimpse->count - OUTERMOST;
    qsort(spread, count, sizeof *spread, compare_heights);
    const double bulk = spread[(size_t)(drip_share * (double)count)].y;
    const double height = glimpse->high.y - bulk;
    if (bulk - glimpse->low.y < puddle_depth * height)
        return;
    const bool is_above_zero = spread[(size_t)(strand_share * (double)count)].y > 0;
    glimpse->low.y =
        fmax(glimpse->low.y, fmax(bulk - room * height, is_above_zero ? 0 : -INFINITY));
}

static bool is_seen(const ens_pose *pose) { return pose->visible && pose->mesh.face_count > 0; }

static ensue_status survey_moment(ens_arena *arena, const ens_scene *scene, const ens_pose *poses,
                                  size_t moment, uint64_t *fingerprints, ens_survey *survey) {
    const size_t count = survey->object_count;
    for (size_t i = 0; i < count; i++) {
        ens_glimpse *glimpse = &survey->glimpses[moment * count + i];
        const size_t share = POINT_BUDGET / (count * survey->moment_count);
        const uint64_t before = fingerprints[i];
        const ens_object *object = scene->objects.at[i];
        fingerprints[i] = ens_pose_fingerprint(object, &poses[i]);
        if (moment > 0 && fingerprints[i] == before) {
            *glimpse = *ens_glimpse_at(survey, moment - 1, i);
        } else if (is_seen(&poses[i])) {
            ENS_TRY(take_glimpse(arena, &poses[i],
                                 share < MAX_SPREAD_POINTS ? share : MAX_SPREAD_POINTS, survey,
                                 glimpse));
            if (object->is_result && object->motion == ENS_CHANGING)
                leave_out_drips(survey, glimpse);
        }
    }
    return ENSUE_OK;
}

static ensue_status note_fields(ens_arena *arena, const ens_scene *scene, const ens_pose *poses,
                                bool *noted, ens_coloring *coloring) {
    for (size_t i = 0; i < scene->objects.count; i++) {
        if (!is_seen(&poses[i]) || noted[i])
            continue;
        ENS_TRY(ens_coloring_note(arena, coloring, &poses[i].mesh));
        noted[i] = ens_keeps_its_mesh(scene->objects.at[i]);
    }
    return ENSUE_OK;
}

static size_t count_moments(const ens_shot *shot, size_t objects) {
    const double affordable = 4.0 * POINT_BUDGET / (OUTERMOST * ((double)objects + 1));
    return (size_t)fmin((double)ens_shot_frame_count(shot),
                        ens_clamp(affordable, MIN_MOMENTS, MAX_MOMENTS));
}

ensue_status ens_survey_shot(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                             const ens_shot *shot, ens_coloring *coloring, ens_survey *survey) {
    const size_t objects = scene->objects.count, frames = ens_shot_frame_count(shot);
    const size_t moments = count_moments(shot, objects);
    *survey = (ens_survey){moments, objects, ENS_NEW(arena, ens_glimpse, moments * objects)};
    uint64_t *fingerprints = ENS_NEW(arena, uint64_t, objects);
    bool *noted = ENS_NEW(arena, bool, objects);
    ENS_TRY(ens_arena_status(arena));

    size_t moment = 0;
    for (size_t step = 0; step < frames; step++) {
        const int frame = shot->first + (int)step;
        const bool is_moment = moment < moments && frame == ens_spread_frame(shot, moment, moments);
        if (!is_moment && !coloring->field)
            continue;
        ENS_TRY(ens_progress(context, "framing", (double)step / (double)frames));
        ENS_SCRATCH(scratch);
        ens_pose *poses;
        ENS_TRY(ens_scene_pose(context, scene, ens_frame_time(shot, frame), &scratch, &poses));
        if (coloring->field)
            ENS_TRY(note_fields(arena, scene, poses, noted, coloring));
        if (is_moment)
            ENS_TRY(survey_moment(arena, scene, poses, moment++, fingerprints, survey));
    }
    return ens_coloring_check(context, coloring);
}

// After it come the glimpses, the points and the field's name.
typedef struct packed_head {
    uint64_t moment_count, object_count, point_count, role;
    double low, high;
} packed_head;

ensue_status ens_survey_pack(ens_arena *arena, const ens_survey *survey,
                             const ens_coloring *coloring, ens_bytes *bytes) {
    const packed_head head = {survey->moment_count, survey->object_count, survey->points.count,
                              coloring->role,       coloring->low,        coloring->high};
    const char *name = coloring->name ? coloring->name : "";
    *bytes = (ens_bytes){0};
    ENS_TRY(ens_bytes_append(arena, bytes, &head, sizeof head));
    ENS_TRY(ens_bytes_append(arena, bytes, survey->glimpses,
                             head.moment_count * head.object_count * sizeof(ens_glimpse)));
    ENS_TRY(ens_bytes_append(arena, bytes, survey->points.at, head.point_count * sizeof(ens_d3)));
    return ens_bytes_append(arena, bytes, name, strlen(name) + 1);
}

bool ens_survey_unpack(const ens_bytes *bytes, const ens_scene *scene, ens_survey *survey,
                       ens_coloring *coloring) {
    const packed_head *head = (const packed_head *)bytes->at;
    if (bytes->count <= sizeof *head || bytes->at[bytes->count - 1] != '\0' ||
        head->moment_count < 1 || head->moment_count > MAX_MOMENTS ||
        head->object_count != scene->objects.count || head->point_count > bytes->count)
        return false;
    const size_t glimpses = head->moment_count * head->object_count, points = head->point_count;
    const size_t points_at = sizeof *head + glimpses * sizeof(ens_glimpse);
    const size_t name_at = points_at + points * sizeof(ens_d3);
    if (name_at >= bytes->count)
        return false;
    *survey = (ens_survey){head->moment_count,
                           head->object_count,
                           (ens_glimpse *)(bytes->at + sizeof *head),
                           {(ens_d3 *)(bytes->at + points_at), points, points}};
    for (const ens_glimpse *seen = survey->glimpses; seen < survey->glimpses + glimpses; seen++)
        if (seen->first > points || seen->count > points - seen->first)
            return false;
    coloring->name = coloring->field ? (const char *)bytes->at + name_at : NULL;
    coloring->role = (ens_role)head->role;
    coloring->low = head->low;
    coloring->high = head->high;
    return true;
}
