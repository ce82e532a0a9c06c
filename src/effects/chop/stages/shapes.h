// The pieces in an earlier stage's files, with one entry for each shape that a piece has had.
#pragma once

#include "effects/chop/stages/notes.h"

typedef struct ens_shape {
    const char *name, *food;
    int32_t number;
    bool is_earlier_shape; // by its name
    const ens_object *source;
    bool shares_source; // with the other pieces, as in a PLY file
    ens_piece_notes notes;

    ens_mesh mesh;      // in the source's space, as it is first seen
    ens_affine to_rest; // from there
    bool deforms;
    double fps;
    int first_frame;
    ENS_LIST(ens_affine) placed; // from that space to the world, at each frame while it is seen
    const ens_mover *uncut;      // carries it up to its first frame; may be NULL
} ens_shape;

typedef struct ens_shapes {
    ENS_LIST(ens_shape) list; // by number, and then by time
    ens_objects sources;
    int first_frame, last_frame; // of the files
} ens_shapes;

static inline int ens_shape_last_frame(const ens_shape *shape) {
    return shape->first_frame + (int)shape->placed.count - 1;
}

// The first frame that shows it once its cut is done, in seconds.
static inline double ens_shape_leaving_time(const ens_shape *shape) {
    const double frame = shape->notes.present ? ceil(shape->notes.born * shape->fps) : -INFINITY;
    return ens_clamp(frame, shape->first_frame, ens_shape_last_frame(shape)) / shape->fps;
}

// Fails, naming it, on a piece that has been renamed or is never seen.
ensue_status ens_shapes_read(const ens_chop *chop, const ens_scene *input, ens_shapes *shapes);
// Fails, naming it, on a piece that is open, inside out, missing or doubled.
ensue_status ens_shapes_check(const ens_chop *chop, const ens_scene *input,
                              const ens_shapes *shapes);

// From rest space to the world. The shape is carried on for one frame beyond those that show it.
ensue_status ens_shape_motion(ensue_context *context, const ens_shape *shape, double time,
                              ens_affine *motion);
