// Contact: a skin that dents and bulges where colliders touch it. It keeps no history, so a pose
// always gives the same result. Everything is in one space and unit, normally the world's.
//
//     ensue_contact_create(context, &skin_at_rest, &contact);
//     ensue_collider_create_mesh(context, &prop, &collider);
//     for each frame:
//         ensue_contact_pose(contact, posed_points);
//         ensue_collider_place(collider, prop_to_world, NULL);
//         ensue_contact_deform(contact, NULL, &collider, 1, result_points);
#ifndef ENSUE_CONTACT_H
#define ENSUE_CONTACT_H

#include <ensue/context.h>
#include <ensue/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ensue_contact ensue_contact;   // a skin
typedef struct ensue_collider ensue_collider; // may act on any number of skins

// How a skin answers one collider. Most fields are flags of `ensue contact`, which describes them.
typedef struct ensue_collider_settings {
    size_t struct_size;
    double strength;
    double softness, steepness;                     // of the dent
    double bulge, reach, peak, slope_in, slope_out; // of the bulge
    double relax;
    double direction[3]; // zeros: found from both surfaces
    double max_depth;    // NaN: a quarter of the skin's size
    double gap;          // NaN: none, or a little in a clean-up
    // How much of the overlap the collider's own side takes, which this skin then leaves alone.
    // NaN: none, or between two body parts whatever the other leaves.
    double share;
    double roundness; // of a box or cylinder
    bool cleanup;     // lifts cloth out of the collider by the shortest way, with no bulge
    bool inside;      // keeps the skin inside the collider
} ensue_collider_settings;

// What applies to a whole skin.
typedef struct ensue_contact_settings {
    size_t struct_size;
    int lattice; // cells along the skin's longest side; 0 moves the skin's own points
    bool keep_volume;
} ensue_contact_settings;

// Fill in the defaults. `size` is sizeof *settings.
ENSUE_API void ensue_collider_settings_init(ensue_collider_settings *settings, size_t size);
ENSUE_API void ensue_contact_settings_init(ensue_contact_settings *settings, size_t size);

// Skins

// `rest` gives the skin's faces, size and thickness, and is its first pose. Points that are split
// along a seam move as one.
ENSUE_API ensue_status ensue_contact_create(ensue_context *context, const ensue_mesh *rest,
                                            ensue_contact **contact);
ENSUE_API void ensue_contact_destroy(ensue_contact *contact);

typedef enum ensue_contact_map {
    ENSUE_MAP_DENT = 0,      // scales the push, up to 1
    ENSUE_MAP_BULGE = 1,     // scales the bulge's height
    ENSUE_MAP_REGION = 2,    // nothing spreads between points whose values differ
    ENSUE_MAP_DIRECTION = 3, // x, y, z at rest, turning with the skin; its length is its weight
    ENSUE_MAP_MAX_DEPTH = 4, // scales the greatest depth
} ensue_contact_map;

// Copies one value a point, or three for directions. NULL removes the map.
ENSUE_API ensue_status ensue_contact_set_map(ensue_contact *contact, ensue_contact_map map,
                                             const float *values);

// Copies x, y, z of each point, before contact. Pose every skin before deforming any.
ENSUE_API ensue_status ensue_contact_pose(ensue_contact *contact, const float *points);

// Writes x, y, z of each point after contact. `settings` may be NULL for the defaults.
ENSUE_API ensue_status ensue_contact_deform(ensue_contact *contact,
                                            const ensue_contact_settings *settings,
                                            ensue_collider *const *colliders, size_t collider_count,
                                            float *points);

// After a deform: writes each point's depth of contact and height of bulge. Either may be NULL.
ENSUE_API void ensue_contact_read(const ensue_contact *contact, float *depths, float *bulges);
// After a deform with a lattice: moves any points, in place, as the lattice moved.
ENSUE_API void ensue_contact_carry(const ensue_contact *contact, float *points, size_t point_count);

// Colliders

// Any mesh, also open or inside out.
ENSUE_API ensue_status ensue_collider_create_mesh(ensue_context *context, const ensue_mesh *mesh,
                                                  ensue_collider **collider);

// Each spans -1 to 1 until it is placed. The plane is endless, and solid below y = 0.
typedef enum ensue_shape {
    ENSUE_SHAPE_PLANE = 0,
    ENSUE_SHAPE_ELLIPSOID = 1,
    ENSUE_SHAPE_BOX = 2,      // with rounded edges, like a subdivided cube
    ENSUE_SHAPE_CYLINDER = 3, // along y, with rounded rims; a capsule at full roundness
} ensue_shape;

ENSUE_API ensue_status ensue_collider_create_shape(ensue_context *context, ensue_shape shape,
                                                   ensue_collider **collider);

// A ground map: values of y, in rows that run from x = -1 to 1, from the row at z = -1 to the one
// at z = 1. There is no ground beyond them, nor where a height is NaN.
ENSUE_API ensue_status ensue_collider_create_ground(ensue_context *context, const float *heights,
                                                    size_t columns, size_t rows,
                                                    ensue_collider **collider);
// A ground map of a mesh seen from above (+y), with heights about `spacing` apart, already placed.
ENSUE_API ensue_status ensue_collider_render_ground(ensue_context *context, const ensue_mesh *mesh,
                                                    double spacing, ensue_collider **collider);

// An ellipsoid fitted to the points of a skin, by one weight a point from 0 to 1. It follows
// ensue_contact_pose and can touch the rest of that skin, which must outlive it.
ENSUE_API ensue_status ensue_collider_create_part(ensue_contact *owner, const float *weights,
                                                  ensue_collider **collider);
ENSUE_API void ensue_collider_destroy(ensue_collider *collider);

// `transform` is a 4 x 4 matrix by columns, with the position at 12 to 14; NULL is the identity.
// `points` deform a mesh before that; NULL keeps the last. A body part cannot be placed.
ENSUE_API ensue_status ensue_collider_place(ensue_collider *collider, const double *transform,
                                            const float *points);
// Writes the 16 numbers that place it: for a body part, those that make it from a unit sphere.
ENSUE_API void ensue_collider_transform(ensue_collider *collider, double *transform);

ENSUE_API ensue_status ensue_collider_set(ensue_collider *collider,
                                          const ensue_collider_settings *settings);
// Replaces the bell with two or more evenly spaced heights, 1 being the bell's, from the contact
// outwards. Both ends should be 0. NULL restores the bell.
ENSUE_API ensue_status ensue_collider_set_profile(ensue_collider *collider, const float *heights,
                                                  size_t count);

// Its deepest contact in the last deform that it was part of; 0 if it did not touch.
ENSUE_API double ensue_collider_depth(const ensue_collider *collider);

#ifdef __cplusplus
}
#endif

#endif
