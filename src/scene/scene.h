// Objects over time. Readers and effects make scenes; effects, writers and the preview pose them.
// Everything in a scene lives in the arena that it was made in, and an effect's result refers to
// its input, so both normally share one arena. Units are metres and seconds, with Y up.
#pragma once

#include "base/text.h"
#include "geometry/mesh.h"
#include "scene/material.h"

// The time at which an object has no animation applied: its bind pose.
#define ENS_BIND_TIME (-(double)INFINITY)

typedef enum ens_motion {
    ENS_STILL,     // one mesh, one transform, always visible
    ENS_RIGID,     // one mesh; the transform and visibility change
    ENS_DEFORMING, // one topology; points and attribute values change too
    ENS_CHANGING,  // any mesh at any time
} ens_motion;

typedef struct ens_pose {
    bool visible;
    ens_affine to_world;
    ens_mesh mesh; // in the object's space
} ens_pose;

// Which joints move each point, for effects that work by body part.
typedef struct ens_skin_weights {
    uint32_t joint_count;
    const char *const *joint_names;
    const uint32_t *joint_parents; // ENS_NONE for a root
    const uint32_t *start;         // point p has entries start[p] to start[p + 1] - 1
    const uint32_t *joints;
    const float *weights;
} ens_skin_weights;

typedef struct ens_object ens_object;

// Changes what differs at `time` in `pose`, which arrives visible, with the object's own mesh and
// to_world. New arrays go in `arena`. Called by one thread at a time; it may use the pool.
typedef ensue_status (*ens_pose_fn)(ensue_context *context, const ens_object *object, double time,
                                    ens_arena *arena, ens_pose *pose);

typedef ENS_LIST(const ens_material *) ens_materials;

struct ens_object {
    const char *name; // may repeat within a scene
    ens_names groups; // the other names that select it: its ancestors, then its file's stem
    ens_motion motion;
    ens_mesh mesh;           // before any deformation; empty for a changing object
    ens_affine to_world;     // with no animation applied
    ens_materials materials; // by the faces' "material" label; the default one past the end

    ens_pose_fn pose; // NULL for a still object
    void *state;      // for `pose`
    // It comes from a simulation, so it and the scene's other such objects can only be posed at
    // times that never go back. scene/spool.h lifts that.
    bool forward_only;
    bool is_result; // an effect made or changed it

    double voxel;        // metres, of the level set that its meshes were surfaced from; else 0
    ens_d3 voxel_centre; // of any one of those voxels, in world space
    const ens_skin_weights *skin; // or NULL
    // The nodes, skin and morphs that `pose` plays, for writers that can keep them. NULL once
    // anything else has a say in the pose.
    const struct ens_rigging *rigging;
};

typedef struct ens_camera ens_camera;

// Looks down its own -z with +y up.
struct ens_camera {
    const char *name;
    double field_of_view; // vertical, in radians; 0 for an orthographic camera
    double height;        // of an orthographic view
    double aspect;        // width over height; 0 when the file leaves it open
    ens_affine (*to_world)(const ens_camera *camera, double time);
    const void *state;
};

typedef struct ens_clip {
    const char *name;
    double start, end; // seconds of its first and last key
} ens_clip;

typedef ENS_LIST(const ens_object *) ens_objects;

// All zeros is an empty scene.
typedef struct ens_scene {
    ens_objects objects;
    ENS_LIST(const ens_camera *) cameras;
    ENS_LIST(ens_clip) clips; // all that the files hold, for listing
    bool animated;
    double start, end; // seconds that the playing clips span, if animated
    double fps;        // 0 when no file states it
    // How the first file that states it measures, for writers that can do the same.
    double source_unit; // metres; 0 when none does
    bool source_z_up;
} ens_scene;

// A still object at the origin, to be filled in further; NULL when memory runs out.
// `mesh` may be NULL. The name is copied.
ens_object *ens_object_create(ens_arena *arena, const char *name, const ens_mesh *mesh);
// An effect's result that stands in for `source`, with its name, groups and materials.
ens_object *ens_object_derive(ens_arena *arena, const ens_object *source);
// The material for a face label; never NULL.
const ens_material *ens_object_material(const ens_object *object, int32_t label);

// The pose's arrays last until `arena` is freed, even if the object is posed again meanwhile.
ensue_status ens_object_pose(ensue_context *context, const ens_object *object, double time,
                             ens_arena *arena, ens_pose *pose);
// The same with the mesh in world space, and the identity as to_world.
ensue_status ens_object_world_pose(ensue_context *context, const ens_object *object, double time,
                                   ens_arena *arena, ens_pose *pose);

// One pose an object. For writers and the preview: the report counts its time as "frames".
ensue_status ens_scene_pose(ensue_context *context, const ens_scene *scene, double time,
                            ens_arena *arena, ens_pose **poses);

// Widens the scene's time range to hold a playing clip.
void ens_scene_span(ens_scene *scene, double start, double end);
// Where `time` falls in a clip: held at its ends, or wrapped if it loops.
double ens_clip_time(double start, double end, bool loop, double time);

// Starts an effect's result: everything in `input` but the `replaced` objects (may be NULL).
ensue_status ens_scene_derive(ens_arena *arena, const ens_scene *input, const ens_objects *replaced,
                              ens_scene *result);
