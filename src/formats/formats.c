#include "formats/formats.h"

#include "formats/cache/cache.h"
#include "formats/companions/blender.h"
#include "formats/companions/usd.h"
#include "formats/companions/vdb.h"
#include "formats/extent.h"
#include "formats/gltf/gltf.h"
#include "formats/obj/obj.h"
#include "formats/pc2/pc2.h"
#include "formats/ply/ply.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include "formats/text/lines.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct format {
    const char *extension;
    // Adds the file's contents to an empty scene; or, for a cache, to that of the file beside it.
    ensue_status (*read)(ensue_context *context, ens_arena *arena, const char *path,
                         const ens_read_options *options, ens_scene *scene);
    ensue_status (*write)(ensue_context *context, const char *path, const ens_scene *scene,
                          const ens_shot *shot);
    bool one_frame; // a file holds no time, so `read` and `write` take numbered sequences
    bool is_cache;  // it holds only the motion of another file's points
    bool lacks_textures;
    bool takes_neighbours;          // a lone frame's velocities come from the frames on either side
    const ens_converter *converter; // the program that it needs, or NULL
} format;

static const format formats[] = {
    {".glb", ens_gltf_read, ens_glb_write},
    {".gltf", ens_gltf_read},
    {".obj", ens_obj_read, ens_obj_write, .one_frame = true},
    {".ply", ens_ply_read, ens_ply_write, .one_frame = true, .lacks_textures = true},
    {".pc2", ens_pc2_read, ens_pc2_write, .is_cache = true, .lacks_textures = true},
    {".ensue", ens_cache_read, ens_cache_write},
    {".fbx", ens_blender_read},
    {".abc", ens_blender_read},
    {".usd", ens_usd_read, ens_usd_write, .takes_neighbours = true,
     .converter = &ens_usd_converter},
    {".usda", ens_usd_read, ens_usd_write, .takes_neighbours = true,
     .converter = &ens_usd_converter},
    {".usdc", ens_usd_read, ens_usd_write, .takes_neighbours = true,
     .converter = &ens_usd_converter},
    {".usdz", ens_usd_read, ens_usd_write, .takes_neighbours = true,
     .converter = &ens_usd_converter},
    {".vdb", ens_vdb_read, ens_vdb_write, .one_frame = true, .lacks_textures = true,
     .converter = &ens_vdb_converter},
    {".blend", ens_blender_read},
};

// NULL for an unknown extension.
static const format *format_of(const char *path) {
    for (size_t i = 0; i < ENS_COUNT(formats); i++)
        if (ens_path_has_extension(path, formats[i].extension))
            return &formats[i];
    return NULL;
}

static ensue_status fail_unsupported(ensue_context *context, const char *path, bool writing) {
    ENS_SCRATCH(scratch);
    ens_names usable = {0};
    for (size_t i = 0; i < ENS_COUNT(formats); i++)
        if (writing ? formats[i].write != NULL : formats[i].read != NULL)
            ENS_TRY(ENS_PUSH(&scratch, usable, formats[i].extension));
    const char *list = ens_join_names(&scratch, &usable);
    if (writing)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "%s: Ensue cannot write a scene with this extension; use one of %s, or for "
                        "pictures .png, .gif or .mp4",
                        path, list);
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "%s: unknown extension; Ensue reads %s, so export the scene as glTF (.glb)",
                    path, list);
}

// Reading

ensue_status ens_check_scene_file(ensue_context *context, const char *path) {
    struct stat info;
    if (stat(path, &info) != 0)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s: %s; check the path", path, strerror(errno));
    if (S_ISDIR(info.st_mode))
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s is a folder; name a file in it, or a sequence such as name.####.obj",
                        path);
    if (S_ISREG(info.st_mode) && info.st_size == 0)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s is empty; export or copy it again", path);
    if (!S_ISREG(info.st_mode)) // a pipe or device may never end
        return ens_fail(context, ENSUE_BAD_INPUT, "%s is not a plain file; save it as one", path);
    if (ens_file_starts_with(path, ENS_LFS_POINTER))
        return ens_fail_lfs_pointer(context, path);
    return ens_note_input(context, path);
}

static ensue_status check_input(ensue_context *context, const char *path) {
    const format *kind = format_of(path);
    struct stat info;
    const bool is_pattern = ens_path_is_sequence(path) && stat(path, &info) != 0;
    if (!is_pattern)
        ENS_TRY(ens_check_scene_file(context, path));
    if (!kind || !kind->read)
        return fail_unsupported(context, path, false);
    if (is_pattern && !kind->one_frame)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s: only OBJ, PLY and VDB files are read as sequences; name one file",
                        path);
    return ENSUE_OK;
}

static bool has_clip(const ens_scene *scene, const char *clip) {
    for (size_t i = 0; i < scene->clips.count; i++)
        if (strcmp(scene->clips.at[i].name, clip) == 0)
            return true;
    const bool is_index = *clip && clip[strspn(clip, "0123456789")] == '\0';
    return is_index && strtoull(clip, NULL, 10) < scene->clips.count;
}

static ensue_status fail_missing_clip(ensue_context *context, const ens_scene *scene,
                                      const char *clip) {
    ENS_SCRATCH(scratch);
    if (!scene->clips.count)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "--clip %s: the scene has no clips; leave the flag out", clip);
    ens_names names = {0};
    for (size_t i = 0; i < scene->clips.count; i++)
        ENS_TRY(ENS_PUSH(&scratch, names, scene->clips.at[i].name));
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "--clip %s: there is no such clip; give an index from 0, or one of: %s", clip,
                    ens_join_names(&scratch, &names));
}

static ensue_status add_to_group(ens_arena *arena, ens_object *object, const char *group) {
    const ens_names old = object->groups;
    if (old.count && strcmp(old.at[old.count - 1], group) == 0)
        return ENSUE_OK;
    object->groups = (ens_names){0}; // a reader may have given several objects one list
    for (size_t i = 0; i < old.count; i++)
        ENS_TRY(ENS_PUSH(arena, object->groups, old.at[i]));
    return ENS_PUSH(arena, object->groups, group);
}

// `cache` is the file that moves its points, or NULL.
static ensue_status merge_file(ensue_context *context, ens_arena *arena, const char *path,
                               const char *cache, const ens_scene *file, ens_scene *scene) {
    const char *stem = ens_path_stem(arena, path);
    if (!stem)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < file->objects.count; i++) {
        // Nothing else has seen the object yet, so it may still be changed.
        ens_object *object = (ens_object *)file->objects.at[i];
        ENS_TRY(ens_limit_extent(context, arena, cache ? cache : path, object));
        ENS_TRY(add_to_group(arena, object, stem));
        ENS_TRY(ENS_PUSH(arena, scene->objects, object));
    }
    for (size_t i = 0; i < file->cameras.count; i++)
        ENS_TRY(ENS_PUSH(arena, scene->cameras, file->cameras.at[i]));
    for (size_t i = 0; i < file->clips.count; i++)
        ENS_TRY(ENS_PUSH(arena, scene->clips, file->clips.at[i]));
    if (file->animated)
        ens_scene_span(scene, file->start, file->end);
    if (scene->fps == 0)
        scene->fps = file->fps;
    if (scene->source_unit == 0) {
        scene->source_unit = file->source_unit;
        scene->source_z_up = file->source_z_up;
    }
    return ENSUE_OK;
}

// Puts each cache after its mesh file. If the list starts with a cache, all are taken to come
// before their mesh files.
static ensue_status order_paths(ensue_context *context, ens_arena *arena, const ens_names *paths,
                                ens_names *ordered) {
    const bool caches_lead = paths->count && format_of(paths->at[0])->is_cache;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->at[i];
        if (format_of(path)->is_cache) {
            const size_t beside = caches_lead ? i + 1 : i - 1;
            if (beside >= paths->count || format_of(paths->at[beside])->is_cache)
                return ens_fail(context, ENSUE_BAD_INPUT,
                                "%s holds only the motion of points; give it after its own mesh "
                                "file, as in `mesh.obj %s`",
                                path, ens_path_name(path));
            if (caches_lead)
                ENS_TRY(ENS_PUSH(arena, *ordered, paths->at[++i]));
        }
        ENS_TRY(ENS_PUSH(arena, *ordered, path));
    }
    return ENSUE_OK;
}

// Files that count in seconds go first, since one may state the frame rate that places the frames
// of the others. A cache goes into the scene of the file before it, and leaves its own empty.
static ensue_status read_files(ensue_context *context, ens_arena *arena, const ens_names *paths,
                               ens_read_options options, ens_scene *files) {
    for (int in_frames = 0; in_frames < 2; in_frames++) {
        for (size_t i = 0; i < paths->count; i++) {
            const format *kind = format_of(paths->at[i]);
            if ((kind->one_frame || kind->is_cache) == in_frames)
                ENS_TRY(
                    kind->read(context, arena, paths->at[i], &options, &files[i - kind->is_cache]));
        }
        for (size_t i = 0; i < paths->count && options.fps == 0; i++)
            options.fps = files[i].fps;
    }
    return ENSUE_OK;
}

ensue_status ens_read_scenes(ensue_context *context, ens_arena *arena, const ens_names *paths,
                             const ens_read_options *options, ens_scene *scene) {
    ENS_SCRATCH(scratch);
    for (size_t i = 0; i < paths->count; i++)
        ENS_TRY(check_input(context, paths->at[i]));
    ens_names ordered = {0};
    ENS_TRY(order_paths(context, &scratch, paths, &ordered));

    ens_scene *files = ENS_NEW(&scratch, ens_scene, ordered.count);
    if (!files)
        return ENSUE_NO_MEMORY;
    ENS_TRY(read_files(context, arena, &ordered, *options, files));

    // A file that lacks the chosen clip plays its first.
    bool clip_found = !options->clip || strcmp(options->clip, "all") == 0;
    for (size_t i = 0; i < ordered.count; i++) {
        clip_found = clip_found || has_clip(&files[i], options->clip);
        const bool has_cache = i + 1 < ordered.count && format_of(ordered.at[i + 1])->is_cache;
        ENS_TRY(merge_file(context, arena, ordered.at[i], has_cache ? ordered.at[i + 1] : NULL,
                           &files[i], scene));
    }
    return clip_found ? ENSUE_OK : fail_missing_clip(context, scene, options->clip);
}

// Writing

ensue_status ens_check_scene_output(ensue_context *context, const char *path,
                                    const ens_shot *shot) {
    const format *kind = format_of(path);
    if (!kind || !kind->write)
        return fail_unsupported(context, path, true);
    struct stat info;
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        return ens_fail(context, ENSUE_BAD_SETTING, "%s is a folder; name a file to write", path);
    if (kind->one_frame && shot->last > shot->first && !ens_path_is_sequence(path)) {
        const int stem = (int)(strlen(path) - strlen(kind->extension));
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "%s can hold one frame, and the shot has %zu; write a sequence with -o "
                        "%.*s.####%s, or choose one frame with --frames %d",
                        path, ens_shot_frame_count(shot), stem, path, path + stem, shot->first);
    }
    return kind->converter ? ens_converter_check(context, kind->converter, path) : ENSUE_OK;
}

bool ens_write_lacks_textures(const char *path) {
    const format *kind = format_of(path);
    return kind && kind->lacks_textures;
}

bool ens_write_needs_neighbours(const char *path, const ens_shot *shot) {
    const format *kind = format_of(path);
    return kind && kind->takes_neighbours &&
           (shot->first == shot->last || ens_path_is_sequence(path));
}

ensue_status ens_write_scene(ensue_context *context, const char *path, const ens_scene *scene,
                             const ens_shot *shot) {
    ENS_TRY(ens_check_scene_output(context, path, shot));
    const format *kind = format_of(path);
    if (kind->one_frame || !ens_path_is_sequence(path))
        return kind->write(context, path, scene, shot);

    for (size_t i = 0; i < ens_shot_frame_count(shot); i++) {
        ENS_SCRATCH(scratch);
        ens_shot frame = *shot;
        frame.first = frame.last = shot->first + (int)i;
        const char *numbered = ens_path_for_frame(&scratch, path, frame.first);
        ENS_TRY(numbered ? kind->write(context, numbered, scene, &frame) : ENSUE_NO_MEMORY);
    }
    return ENSUE_OK;
}
