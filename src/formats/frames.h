// What the formats that hold plain world-space meshes share.
#pragma once

#include "formats/formats.h"

#define ENS_DEFAULT_FPS 24

// Colours written as floats with any value above this are taken to run to 255 rather than to 1.
#define ENS_BRIGHTEST_UNIT_COLOR 16

// From a file's unit and up axis to metres with Y up.
ens_affine ens_file_to_world(const ens_read_options *options);
// Takes a mesh to other units and axes, its velocity and rest position fields included.
ensue_status ens_mesh_change_space(ens_arena *arena, const ens_affine *change, ens_mesh *mesh);
// The same for one that was just read.
ensue_status ens_mesh_from_file_space(ens_arena *arena, const ens_read_options *options,
                                      ens_mesh *mesh);

// The objects that are visible at one time, in the scene's order, with their meshes in world space.
typedef struct ens_snapshot {
    size_t count;
    const ens_object **objects;
    ens_mesh *meshes;
} ens_snapshot;

ensue_status ens_snapshot_take(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                               double time, ens_snapshot *snapshot);

// Fills the buffers that make up one frame's file, in order.
typedef ENS_LIST(ens_bytes) ens_chunks;
typedef ensue_status (*ens_frame_encoder)(ensue_context *context, ens_arena *arena,
                                          const ens_snapshot *snapshot, void *user,
                                          ens_chunks *chunks);

// Writes a file for each of the shot's frames.
ensue_status ens_write_frames(ensue_context *context, const char *path, const ens_scene *scene,
                              const ens_shot *shot, ens_frame_encoder encode, void *user);

// The materials of all the scene's objects, each once.
ensue_status ens_scene_materials(ens_arena *arena, const ens_scene *scene,
                                 ens_materials *materials);
// The material's position in the list; the list's length if it is not there.
size_t ens_material_position(const ens_materials *materials, const ens_material *material);
// For each face, its material's position in `materials`. NULL when memory runs out.
int32_t *ens_face_materials(ens_arena *arena, const ens_object *object, const ens_mesh *mesh,
                            const ens_materials *materials);

// One sRGB colour and alpha a point, from a colour attribute on any domain. NULL when memory runs
// out.
float *ens_point_colors_srgb(ens_arena *arena, const ens_mesh *mesh, const ens_attribute *color);
