// Reading and writing scenes. A path's extension picks the format, and a run of # in it stands for
// the frame number.
#pragma once

#include "scene/scene.h"
#include "scene/shot.h"

// Readers refuse more than these in one file, and on one mesh.
enum { ENS_MOST_OBJECTS = 1000000, ENS_MOST_ATTRIBUTES = 1024 };

// All zeros reads the first clip as it is.
typedef struct ens_read_options {
    const char *clip; // a name or an index
    bool loop;
    double fps; // places the frames of a sequence; 0 means 24
    // For formats that do not state them:
    double unit; // metres to one of the file's units; 0 means 1
    bool z_up;
} ens_read_options;

// Adds the files' objects, cameras and clips to `scene`.
ensue_status ens_read_scenes(ensue_context *context, ens_arena *arena, const ens_names *paths,
                             const ens_read_options *options, ens_scene *scene);

// Fails if the path is missing, a folder, an empty file or a Git LFS pointer. Else it is noted
// as an input.
ensue_status ens_check_scene_file(ensue_context *context, const char *path);

// Fails, before any work is done, if the shot could not be written under this name.
ensue_status ens_check_scene_output(ensue_context *context, const char *path, const ens_shot *shot);

// Whether the path is a scene's, of a format that holds no pictures.
bool ens_write_lacks_textures(const char *path);
// Whether writing also looks at the frames before and after the shot, for velocities. It does so
// only where no object is `forward_only`.
bool ens_write_needs_neighbours(const char *path, const ens_shot *shot);

// Poses the scene through ens_scene_pose, once through and forwards, and writes it.
ensue_status ens_write_scene(ensue_context *context, const char *path, const ens_scene *scene,
                             const ens_shot *shot);
