#include "effects/plates/subject.h"

#include "effects/plates/labels.h"
#include "geometry/combine.h"
#include "geometry/measure.h"
#include "geometry/normals.h"
#include "scene/map.h"
#include "scene/select.h"
#include "scene/spool.h"
#include "scene/subdivide.h"
#include "scene/succession.h"
#include <string.h>

enum { MOTION_SAMPLES = 24 };

typedef struct reading {
    ensue_context *context;
    ens_arena *arena;
    const ens_scene *scene;
    const ens_shot *shot;
    ens_plates_flags flags;
    ens_plates_subject *subject;
} reading;

static bool same_indices(const uint32_t *a, const uint32_t *b, size_t count) {
    return a == b || count == 0 || memcmp(a, b, count * sizeof *a) == 0;
}

ensue_status ens_plates_subject_pose(ensue_context *context, const ens_plates_subject *subject,
                                     double time, ens_arena *arena, const ens_v3 **points) {
    *points = NULL;
    ens_pose pose;
    ens_object bare = *subject->skin;
    if (bare.rigging) // turning the normals would take longer than moving the points
        bare.mesh.attribute_count = 0;
    ENS_TRY(ens_object_pose(context, &bare, time, arena, &pose));
    if (!pose.visible)
        return ENSUE_OK;
    const ens_mesh *rest = &subject->faces, *now = &pose.mesh;
    if (now->point_count != rest->point_count || now->face_count != rest->face_count ||
        now->corner_count != rest->corner_count ||
        (subject->skin->motion == ENS_CHANGING &&
         !same_indices(now->corner_point, rest->corner_point, rest->corner_count)))
        return ens_fail(
            context, ENSUE_BAD_INPUT,
            "%s changes its topology at %g s (%u points and %u faces at rest; %u and %u "
            "then); plates need the same faces on the same points in every frame",
            subject->skin->name, time, rest->point_count, rest->face_count, now->point_count,
            now->face_count);
    ens_mesh cloud = {.point_count = now->point_count, .points = now->points};
    ENS_TRY(ens_mesh_transform(arena, &cloud, &pose.to_world, &cloud));
    *points = cloud.points;
    return ENSUE_OK;
}

static bool is_source(const ens_map *map) { return map->attribute || map->image; }

static ensue_status check_one_pattern(const reading *r) {
    const ens_plates_flags *flags = &r->flags;
    if (!is_source(&flags->regions) && !isnan(flags->regions.value))
        return ens_fail(r->context, ENSUE_BAD_SETTING,
                        "--regions takes an attribute or an image, not a number");
    if (!is_source(&flags->lines) && !isnan(flags->lines.value))
        return ens_fail(r->context, ENSUE_BAD_SETTING,
                        "--lines takes an attribute or an image, not a number");
    if ((flags->pattern > ENS_PATTERN_MOTION) + is_source(&flags->regions) +
            is_source(&flags->lines) + (flags->curves.count > 0) + (flags->pieces.count > 0) >
        1)
        return ens_fail(r->context, ENSUE_BAD_SETTING,
                        "there is more than one crack pattern; give one of --pattern, --regions, "
                        "--lines, --curves and --pieces");
    return ENSUE_OK;
}

static ensue_status use(const reading *r, const ens_objects *objects) {
    for (size_t i = 0; i < objects->count; i++)
        ENS_TRY(ENS_PUSH(r->arena, r->subject->used, objects->at[i]));
    return ENSUE_OK;
}

// Curves or pieces, which lie on the skin's rest pose and do not appear in the result.
static ensue_status read_guide(const reading *r, const char *flag, const ens_names *names,
                               const ens_mesh **mesh) {
    if (!names->count)
        return ENSUE_OK;
    ens_objects objects;
    const ens_object *joined;
    ens_pose *pose = ENS_NEW(r->arena, ens_pose, 1);
    ENS_TRY(ens_arena_status(r->arena));
    ENS_TRY(ens_select(r->context, r->arena, r->scene, flag, names, NULL, &objects));
    ENS_TRY(use(r, &objects));
    ENS_TRY(ens_objects_join(r->context, r->arena, &objects, objects.at[0]->name, &joined));
    ENS_TRY(ens_object_world_pose(r->context, joined, r->shot->rest, r->arena, pose));
    if (!pose->mesh.face_count)
        return ens_fail(r->context, ENSUE_BAD_INPUT, "--%s %s has no faces; export it as a mesh",
                        flag, names->at[0]);
    *mesh = &pose->mesh;
    r->subject->drawing.name = names->at[0];
    return ENSUE_OK;
}

// The simulation looks a step ahead, which another simulation's result does not allow.
static ensue_status allow_any_time(const reading *r, const ens_object **skin) {
    if (!(*skin)->forward_only)
        return ENSUE_OK;
    ens_shot *shot = ens_copy(r->arena, r->shot, 1, sizeof *shot);
    ens_scene *alone = ENS_NEW(r->arena, ens_scene, 1);
    ENS_TRY(ens_arena_status(r->arena));
    shot->first = (int)fmin(shot->first, floor(shot->start * shot->fps));
    ENS_TRY(ENS_PUSH(r->arena, alone->objects, *skin));
    ENS_TRY(ens_scene_spool(r->arena, shot, alone));
    *skin = alone->objects.at[0];
    return ENSUE_OK;
}

static ensue_status read_skin(const reading *r) {
    ens_plates_subject *subject = r->subject;
    ens_objects parts, lasting;
    ens_objects taken = {0};
    for (size_t i = 0; i < r->scene->objects.count; i++) {
        const ens_object *object = r->scene->objects.at[i];
        if (ens_objects_contain(&subject->used, object) ||
            ens_objects_contain(&subject->obstacles, object))
            ENS_TRY(ENS_PUSH(r->arena, taken, object));
    }
    ENS_TRY(ens_select_character(r->context, r->arena, r->scene, "skin", &r->flags.skin, &taken,
                                 &parts));
    ENS_TRY(use(r, &parts));
    ENS_TRY(ens_lasting_parts(r->context, r->arena, r->scene, r->shot, &parts, &lasting));
    ENS_TRY(ens_objects_join(r->context, r->arena, &lasting, lasting.at[0]->name, &subject->skin));
    ENS_TRY(allow_any_time(r, &subject->skin));
    ENS_TRY(ens_object_subdivide_tidied(r->context, r->arena, subject->skin, r->shot->subdivide,
                                        &subject->skin));
    ens_pose pose;
    ENS_TRY(ens_object_pose(r->context, subject->skin, r->shot->rest, r->arena, &pose));
    ENS_TRY(ens_mesh_transform(r->arena, &pose.mesh, &pose.to_world, &subject->rest));
    // A character that is yet to appear rests in its bind pose.
    if (subject->skin->motion != ENS_CHANGING &&
        (!pose.visible || !(ens_mesh_area(&subject->rest) > 0))) {
        ENS_TRY(ens_object_pose(r->context, subject->skin, ENS_BIND_TIME, r->arena, &pose));
        ENS_TRY(ens_mesh_transform(r->arena, &pose.mesh, &pose.to_world, &subject->rest));
    }
    subject->faces = pose.mesh;
    return ENSUE_OK;
}

// One of MOTION_SAMPLES through the clip, whichever frames are written.
static double sample_time(const reading *r, int sample) {
    return ens_lerp(r->scene->start, r->scene->end, sample / (MOTION_SAMPLES - 1.0));
}

static ensue_status find_ground(const reading *r) {
    ens_plates_subject *subject = r->subject;
    if (!isnan(subject->settings.ground) || subject->settings.crumble == 0)
        return ENSUE_OK;
    ens_box box = ens_mesh_box(&subject->rest);
    for (int sample = 0; sample < MOTION_SAMPLES; sample++) { // a gallop may rest in mid-air
        ENS_SCRATCH(scratch);
        const ens_v3 *points;
        ENS_TRY(ens_plates_subject_pose(r->context, subject, sample_time(r, sample), &scratch,
                                        &points));
        for (uint32_t c = 0; points && c < subject->rest.corner_count; c++)
            box = box_with(box, points[subject->rest.corner_point[c]]);
    }
    for (size_t i = 0; i < subject->obstacles.count; i++) {
        ENS_SCRATCH(scratch);
        ens_pose pose;
        ENS_TRY(ens_object_world_pose(r->context, subject->obstacles.at[i], r->shot->rest, &scratch,
                                      &pose));
        box = box_union(box, ens_mesh_box(&pose.mesh));
    }
    subject->settings.ground = box.low.y;
    return ENSUE_OK;
}

// NULL unless the map varies.
static ensue_status read_map(const reading *r, const ens_map *map, const char *flag,
                             const float **values) {
    float *read = NULL;
    if (is_source(map))
        ENS_TRY(ens_map_at_points(r->context, r->arena, map, &r->subject->rest, flag,
                                  r->subject->skin->name, &read));
    *values = read;
    return ENSUE_OK;
}

static ensue_status read_seams(const reading *r) {
    const ens_mesh *rest = &r->subject->rest;
    const ens_attribute *seams = ens_mesh_find(rest, "seam");
    if (!seams || seams->domain != ENS_ON_EDGES || seams->role != ENS_ROLE_LABEL)
        return ens_fail(r->context, ENSUE_BAD_INPUT,
                        "%s has no seams; mark some in Blender, or choose another --pattern",
                        r->subject->skin->name);
    r->subject->settings.face_labels = ens_label_faces_by_seams(r->arena, rest, seams);
    return ens_arena_status(r->arena);
}

static ensue_status read_face_labels(const reading *r) {
    const ens_plates_flags *flags = &r->flags;
    const ens_mesh *rest = &r->subject->rest;
    const int32_t **labels = &r->subject->settings.face_labels;
    const char *wanted = flags->pattern == ENS_PATTERN_MATERIALS    ? ENS_MATERIAL
                         : flags->pattern == ENS_PATTERN_UV_ISLANDS ? ENS_UV
                                                                    : flags->regions.attribute;
    const ens_attribute *attribute = wanted ? ens_mesh_find_spelled(rest, wanted) : NULL;
    if (flags->regions.attribute) { // for its message, which lists what there is
        const float *unused;
        ENS_TRY(read_map(r, &flags->regions, "regions", &unused));
    }
    if (wanted && !attribute)
        return ens_fail(r->context, ENSUE_BAD_INPUT,
                        "the pattern does not fit %s, which has %s; choose another --pattern",
                        r->subject->skin->name,
                        flags->pattern == ENS_PATTERN_MATERIALS ? "only one material" : "no UVs");
    if (flags->pattern == ENS_PATTERN_PARTS || flags->pattern == ENS_PATTERN_UV_ISLANDS)
        *labels = ens_label_faces_by_part(r->arena, rest, attribute);
    else if (attribute)
        *labels = ens_label_faces_by_value(r->arena, rest, attribute);
    return ens_arena_status(r->arena);
}

// Raises each point's strain to that of its edges in this pose: their stretch, and the angle that
// a plate of this width would have to bend by.
static ensue_status note_strain(const ens_mesh *rest, const ens_v3 *rest_normals,
                                const ens_v3 *points, float width, float *strain) {
    ENS_SCRATCH(scratch);
    ens_v3 *normals = ENS_NEW_RAW(&scratch, ens_v3, rest->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    ens_mesh posed = *rest;
    posed.points = (ens_v3 *)points;
    ens_point_normals(&posed, normals);
    for (uint32_t f = 0; f < rest->face_count; f++)
        for (uint32_t c = rest->face_start[f]; c < rest->face_start[f + 1]; c++) {
            const uint32_t a = rest->corner_point[c],
                           b = rest->corner_point[ens_next_corner(rest, f, c)];
            const float length = v3_distance(rest->points[a], rest->points[b]);
            const float stretch = fabsf(v3_distance(points[a], points[b]) - length);
            const float bend = fabsf(v3_distance(normals[a], normals[b]) -
                                     v3_distance(rest_normals[a], rest_normals[b]));
            if (length > 0) // a wrinkle in one short edge should not stand for the whole plate
                strain[a] = fmaxf(strain[a], fminf((stretch + bend * width / 2) / length, 1));
        }
    return ENSUE_OK;
}

// Multiplies the density by how much the skin deforms anywhere in the clip.
static ensue_status crowd_where_it_bends(const reading *r) {
    ENS_SCRATCH(scratch);
    const ens_mesh *rest = &r->subject->rest;
    float *density = ENS_NEW(r->arena, float, rest->point_count);
    ens_v3 *normals = ENS_NEW_RAW(&scratch, ens_v3, rest->point_count);
    if (!density || !normals)
        return ENSUE_NO_MEMORY;
    ens_point_normals(rest, normals);
    const float width = (float)sqrt(ens_mesh_area(rest) / r->subject->settings.count);
    for (int sample = 0; sample < MOTION_SAMPLES; sample++) {
        ENS_SCRATCH(posed);
        const ens_v3 *points;
        ENS_TRY(ens_plates_subject_pose(r->context, r->subject, sample_time(r, sample), &posed,
                                        &points));
        if (points)
            ENS_TRY(note_strain(rest, normals, points, width, density));
    }
    double mean = 1e-3; // so that a skin that only rounding moves stays even
    for (uint32_t p = 0; p < rest->point_count; p++)
        mean += density[p] / (double)rest->point_count;
    const float *given = r->subject->settings.point_density;
    for (uint32_t p = 0; p < rest->point_count; p++)
        density[p] = (float)fmin(0.25 + pow(density[p] / mean, 1.5), 5) * (given ? given[p] : 1);
    r->subject->settings.point_density = density;
    return ENSUE_OK;
}

ensue_status ens_plates_subject_read(ensue_context *context, ens_arena *arena,
                                     const ens_scene *scene, const ens_settings *settings,
                                     const ens_shot *shot, ens_plates_subject *subject) {
    reading r = {context, arena, scene, shot, .subject = subject};
    const ens_plates_flags *flags = &r.flags;
    ENS_TRY(ens_plates_flags_at(settings, shot->start * shot->fps, arena, &r.flags));
    ENS_TRY(check_one_pattern(&r));
    *subject = (ens_plates_subject){.settings = flags->shared};
    subject->settings.seed = shot->seed;
    memcpy(subject->settings.gravity, &shot->gravity, sizeof shot->gravity);

    ens_drawing *drawing = &subject->drawing;
    ENS_TRY(read_guide(&r, "curves", &flags->curves, &drawing->curves));
    ENS_TRY(read_guide(&r, "pieces", &flags->pieces, &drawing->pieces));
    if (flags->colliders.count)
        ENS_TRY(ens_select(context, arena, scene, "collider", &flags->colliders, NULL,
                           &subject->obstacles));
    ENS_TRY(read_skin(&r));
    ENS_TRY(find_ground(&r));
    drawing->has_regions = flags->regions.image != NULL;
    drawing->image = drawing->has_regions ? flags->regions.image : flags->lines.image;
    if (flags->lines.attribute)
        ENS_TRY(read_map(&r, &flags->lines, "lines", &drawing->shades));
    ENS_TRY(flags->pattern == ENS_PATTERN_SEAMS ? read_seams(&r) : read_face_labels(&r));
    ENS_TRY(read_map(&r, &flags->density, "density", &subject->settings.point_density));
    ENS_TRY(read_map(&r, &flags->rigidity, "rigidity", &subject->settings.point_rigidity));
    ENS_TRY(read_map(&r, &flags->front, "front", &subject->settings.point_front));
    if (flags->pattern == ENS_PATTERN_MOTION)
        ENS_TRY(crowd_where_it_bends(&r));

    const bool is_drawn = drawing->image || drawing->shades || drawing->curves || drawing->pieces;
    subject->setup = (ens_pattern_setup){.name = subject->skin->name,
                                         .skin = &subject->rest,
                                         .settings = &subject->settings,
                                         .drawing = is_drawn ? drawing : NULL,
                                         .break_further = ens_settings_has(settings, "count")};
    const double off_beat = 0.382; // a cycle's middle and ends often repeat its rest pose
    return ens_plates_subject_pose(context, subject, ens_lerp(scene->start, scene->end, off_beat),
                                   arena, &subject->setup.moved);
}
