#include "formats/sequence.h"

#include "formats/frames.h"
#include "formats/system/file.h"
#include "formats/system/numbered.h"
#include "geometry/compare.h"
#include "scene/between.h"
#include <string.h>
#include <unistd.h>

// One object through the sequence: in each frame, the same occurrence of the same name.
typedef struct track {
    ens_object *object;
    struct sequence *files;
    size_t index;
    size_t frames_seen;
} track;

typedef struct loaded_frame {
    ens_arena arena;
    size_t index;
    ens_object **of_track; // NULL while no frame is held; an entry is NULL where one is absent
} loaded_frame;

typedef struct sequence {
    const char *stem;
    ens_frame_reader read;
    ens_read_options options;
    ens_library library;
    ens_numbered_files files;
    ENS_LIST(track *) tracks;
    loaded_frame held[2]; // the most recently used first; a time between frames needs both
} sequence;

static void close_sequence(void *thing) {
    sequence *files = thing;
    for (size_t i = 0; i < ENS_COUNT(files->held); i++)
        ens_arena_free(&files->held[i].arena);
    ens_arena_free(&files->library.arena);
}

static ensue_status read_objects(ensue_context *context, ens_arena *arena, sequence *files,
                                 const char *path, ens_frame_objects *objects) {
    ENS_TRY(files->read(context, arena, path, files->stem, &files->library, objects));
    for (size_t i = 0; i < objects->count; i++)
        ENS_TRY(ens_mesh_from_file_space(arena, &files->options, &objects->at[i]->mesh));
    return ENSUE_OK;
}

// The first track of this name that is not taken; the number of tracks if there is none. All before
// `first_free` are taken, which makes it quick when objects keep their order.
static size_t free_track(const sequence *files, ens_object *const *taken, size_t *first_free,
                         const char *name) {
    while (*first_free < files->tracks.count && taken[*first_free])
        ++*first_free;
    size_t i = *first_free;
    while (i < files->tracks.count &&
           (taken[i] || strcmp(files->tracks.at[i]->object->name, name) != 0))
        i++;
    return i;
}

// Makes a frame's material labels count in `materials`, which gains any that it lacks.
static ensue_status relabel(ens_arena *frame_arena, ens_object *object, ens_arena *arena,
                            ens_materials *materials) {
    bool same = true;
    for (size_t i = 0; i < object->materials.count; i++) {
        const size_t position = ens_material_position(materials, object->materials.at[i]);
        if (position == materials->count)
            ENS_TRY(ENS_PUSH(arena, *materials, object->materials.at[i]));
        same &= position == i;
    }
    if (same)
        return ENSUE_OK;
    int32_t *labels = ens_face_materials(frame_arena, object, &object->mesh, materials);
    if (!labels)
        return ENSUE_NO_MEMORY;
    return ens_mesh_set(
        frame_arena, &object->mesh,
        (ens_attribute){ENS_MATERIAL, ENS_ON_FACES, ENS_ROLE_LABEL, 1, .labels = labels});
}

// Comparing frames

static bool same_array(const void *a, const void *b, size_t count, size_t size) {
    return count == 0 || memcmp(a, b, count * size) == 0;
}

static bool same_values(const ens_mesh *mesh, const ens_attribute *a, const ens_attribute *b) {
    return same_array(a->values, b->values, ens_domain_size(mesh, a->domain),
                      a->width * sizeof(float));
}

static bool same_topology(const ens_mesh *a, const ens_mesh *b) {
    return ens_same_faces(a, b) && a->edge_count == b->edge_count &&
           same_array(a->edges, b->edges, a->edge_count, sizeof(ens_edge));
}

// The least motion that takes one mesh to the other.
static ens_motion motion_between(const ens_mesh *first, const ens_mesh *mesh) {
    if (!same_topology(first, mesh) || first->attribute_count != mesh->attribute_count)
        return ENS_CHANGING;
    bool same = same_array(first->points, mesh->points, mesh->point_count, sizeof(ens_v3));
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const ens_attribute *now = &mesh->attributes[i], *was = ens_mesh_find(first, now->name);
        if (!was || was->domain != now->domain || was->role != now->role ||
            was->width != now->width)
            return ENS_CHANGING;
        if (strcmp(now->name, ENS_MATERIAL) == 0 && !same_values(mesh, was, now))
            return ENS_CHANGING;
        same = same && same_values(mesh, was, now);
    }
    return same ? ENS_STILL : ENS_DEFORMING;
}

// Posing

static ensue_status load_frame(ensue_context *context, sequence *files, size_t index) {
    loaded_frame *frame = &files->held[0];
    if (frame->of_track && frame->index == index)
        return ENSUE_OK;
    const loaded_frame older = files->held[1];
    files->held[1] = *frame;
    *frame = older;
    if (frame->of_track && frame->index == index)
        return ENSUE_OK;

    ens_arena_free(&frame->arena);
    frame->of_track = NULL;
    const char *path = files->files.at[index].path;
    ens_frame_objects objects = {0};
    ENS_TRY(read_objects(context, &frame->arena, files, path, &objects));
    ens_object **of_track = ENS_NEW(&frame->arena, ens_object *, files->tracks.count);
    if (!of_track)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0, first_free = 0; i < objects.count; i++) {
        ens_object *object = objects.at[i];
        const size_t found = free_track(files, of_track, &first_free, object->name);
        const ens_object *known =
            found < files->tracks.count ? files->tracks.at[found]->object : NULL;
        if (known) {
            ens_materials materials = {ens_copy(&frame->arena, known->materials.at,
                                                known->materials.count, sizeof(void *)),
                                       known->materials.count, known->materials.count};
            ENS_TRY(materials.at ? relabel(&frame->arena, object, &frame->arena, &materials)
                                 : ENSUE_NO_MEMORY);
        }
        if (!known || motion_between(&known->mesh, &object->mesh) > known->motion)
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "%s changed while it was in use; run the command again", path);
        of_track[found] = object;
    }
    frame->index = index;
    frame->of_track = of_track;
    return ENSUE_OK;
}

// Gives `mesh` its own copy of what differs in `frame`, which has the same topology.
static ensue_status copy_changes(ens_arena *arena, const ens_mesh *frame, ens_mesh *mesh) {
    mesh->points = ens_copy(arena, frame->points, frame->point_count, sizeof(ens_v3));
    if (!mesh->points)
        return ENSUE_NO_MEMORY;
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        ens_attribute attribute = mesh->attributes[i];
        const ens_attribute *now = ens_mesh_find(frame, attribute.name);
        if (same_values(mesh, &attribute, now))
            continue;
        attribute.values = ens_copy(arena, now->values, ens_domain_size(mesh, now->domain),
                                    now->width * sizeof(float));
        ENS_TRY(attribute.values ? ens_mesh_set(arena, mesh, attribute) : ENSUE_NO_MEMORY);
    }
    return ENSUE_OK;
}

static ensue_status pose_at_frame(ensue_context *context, const ens_object *object, size_t index,
                                  ens_arena *arena, ens_pose *pose) {
    const track *followed = object->state;
    ENS_TRY(load_frame(context, followed->files, index));
    const ens_object *found = followed->files->held[0].of_track[followed->index];
    pose->visible = found != NULL;
    if (!found || followed->object->motion == ENS_RIGID)
        return ENSUE_OK;
    return followed->object->motion == ENS_CHANGING
               ? ens_mesh_copy(arena, &found->mesh, &pose->mesh)
               : copy_changes(arena, &found->mesh, &pose->mesh);
}

static ensue_status pose_track(ensue_context *context, const ens_object *object, double time,
                               ens_arena *arena, ens_pose *pose) {
    const track *followed = object->state;
    const sequence *files = followed->files;
    const size_t count = files->files.count;
    const double fps = files->options.fps, first = files->files.at[0].frame;
    if (time != ENS_BIND_TIME)
        time = ens_clip_time(first / fps, (first + (double)count - 1) / fps, files->options.loop,
                             time);
    const ens_interval at = ens_interval_at(time * fps - first, count);
    const ens_sample_pair pair = {at.sample, at.sample + 1, at.share, 1 / fps};
    return ens_pose_between(context, object, pose_at_frame, pair, arena, pose);
}

// The first reading

static ensue_status add_track(ens_arena *arena, sequence *files, const ens_object *first) {
    ens_mesh mesh;
    ENS_TRY(ens_mesh_copy(arena, &first->mesh, &mesh));
    ens_object *object = ens_object_create(arena, first->name, &mesh);
    track *added = ENS_NEW(arena, track, 1);
    if (!object || !added)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < first->groups.count; i++) {
        const char *group = ens_format(arena, "%s", first->groups.at[i]);
        ENS_TRY(group ? ENS_PUSH(arena, object->groups, group) : ENSUE_NO_MEMORY);
    }
    *added = (track){object, files, files->tracks.count};
    return ENS_PUSH(arena, files->tracks, added);
}

static ensue_status survey_frame(ensue_context *context, ens_arena *arena, sequence *files,
                                 const char *path) {
    ENS_SCRATCH(scratch);
    ens_frame_objects objects = {0};
    ENS_TRY(ens_check_scene_file(context, path));
    ENS_TRY(read_objects(context, &scratch, files, path, &objects));
    ens_object **taken = ENS_NEW(&scratch, ens_object *, files->tracks.count + objects.count);
    if (!taken)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0, first_free = 0; i < objects.count; i++) {
        const size_t found = free_track(files, taken, &first_free, objects.at[i]->name);
        if (found == files->tracks.count)
            ENS_TRY(add_track(arena, files, objects.at[i]));
        taken[found] = objects.at[i];
        files->tracks.at[found]->frames_seen++;
        ens_object *object = files->tracks.at[found]->object;
        ENS_TRY(relabel(&scratch, objects.at[i], arena, &object->materials));
        const ens_motion motion = motion_between(&object->mesh, &objects.at[i]->mesh);
        object->motion = motion > object->motion ? motion : object->motion;
    }
    return ENSUE_OK;
}

static ensue_status read_sequence(ensue_context *context, ens_arena *arena, sequence *files,
                                  const char *pattern, ens_scene *scene) {
    ENS_TRY(ens_numbered_files_find(context, arena, pattern, &files->files));
    const size_t count = files->files.count;
    for (size_t i = 0; i < count; i++) {
        ENS_TRY(ens_progress(context, "reading", (double)i / (double)count));
        ENS_TRY(survey_frame(context, arena, files, files->files.at[i].path));
    }
    for (size_t i = 0; i < files->tracks.count; i++) {
        track *followed = files->tracks.at[i];
        ens_object *object = followed->object;
        if (object->motion == ENS_STILL && followed->frames_seen < count)
            object->motion = ENS_RIGID;
        if (object->motion == ENS_CHANGING)
            object->mesh = (ens_mesh){0};
        object->pose = object->motion == ENS_STILL ? NULL : pose_track;
        object->state = followed;
        ENS_TRY(ENS_PUSH(arena, scene->objects, object));
    }
    const ens_clip clip = {files->stem, files->files.at[0].frame / files->options.fps,
                           files->files.at[count - 1].frame / files->options.fps};
    ens_scene_span(scene, clip.start, clip.end);
    return ENS_PUSH(arena, scene->clips, clip);
}

static bool has_faces(const ens_scene *scene) {
    for (size_t i = 0; i < scene->objects.count; i++)
        if (scene->objects.at[i]->mesh.face_count || scene->objects.at[i]->motion == ENS_CHANGING)
            return true;
    return false;
}

ensue_status ens_read_frames(ensue_context *context, ens_arena *arena, const char *path,
                             const ens_read_options *options, ens_frame_reader read,
                             ens_scene *scene) {
    sequence *files = ENS_NEW(arena, sequence, 1);
    const char *stem = ens_path_stem(arena, path);
    if (!files || !stem)
        return ENSUE_NO_MEMORY;
    *files = (sequence){.stem = stem, .read = read, .options = *options};
    files->options.fps = options->fps > 0 ? options->fps : ENS_DEFAULT_FPS;
    ENS_TRY(ens_arena_defer(arena, close_sequence, files));
    if (options->z_up || (options->unit > 0 && options->unit != 1)) {
        scene->source_unit = options->unit > 0 ? options->unit : 1;
        scene->source_z_up = options->z_up;
    }

    if (ens_path_is_sequence(path) && access(path, F_OK) != 0) {
        ENS_TRY(read_sequence(context, arena, files, path, scene));
    } else {
        ens_frame_objects objects = {0};
        ENS_TRY(read_objects(context, arena, files, path, &objects));
        for (size_t i = 0; i < objects.count; i++)
            ENS_TRY(ENS_PUSH(arena, scene->objects, objects.at[i]));
    }
    if (!has_faces(scene))
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s holds no faces; export a polygon mesh, not points or curves", path);
    return ENSUE_OK;
}
