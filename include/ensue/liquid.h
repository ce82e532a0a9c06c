// Liquid: a character that flows. After Wiebe and Houston, "The Tar Monster". Create it on the
// character's first pose, step it with each later one, and ask for its surface when you want one.
#ifndef ENSUE_LIQUID_H
#define ENSUE_LIQUID_H

#include <ensue/context.h>
#include <ensue/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

// Each field is the `ensue liquid` flag of the same name. Y is up. NaN, where a field allows it,
// lets the size of the character decide. Physical values are those of a character of `true_size`.
typedef struct ensue_liquid_settings {
    size_t struct_size;

    // Read only at creation.
    double voxel;      // metres, or NaN
    double ground;     // its height, or NaN for none
    double true_size;  // metres, or NaN
    double cross_fade; // seconds between resets of each set of coordinates; 0 keeps one set
    double memory;     // gigabytes that it may plan on, or NaN for the machine's

    // Read at every step.
    double viscosity;       // Pa s
    double density;         // kg/m^3
    double surface_tension; // N/m
    double coat;            // metres, or NaN
    double emission;        // m/s
    double lumps;           // 0 emits evenly, 1 in wandering spots
    double half_life;       // seconds
    double blend_inside;    // metres, or NaN
    double blend_outside;   // metres, or NaN
    double morph_rate;      // 1/s
    double morph_reach;     // metres, or NaN
    double fall;            // metres, or NaN
    double range;           // metres, or NaN
    double stride;          // the most voxels that anything moves in a substep
    int max_substeps;       // in a step
    int markers;            // in each cell at the surface

    // Read for every surface.
    int detail;      // the surface's resolution over the simulation's
    double grain;    // 0 smooth, 1 rough
    double simplify; // degrees by which leaving out a point may turn the normal; 0 keeps them all

    // These have no flag of the liquid's own. The seed is read at creation, the rest at every step.
    uint64_t seed;
    double gravity[3]; // m/s^2
    double wind[3];    // m/s
    double time_scale;
    // Optional, with a value for each of the character's points. They are copied.
    const float *point_coat;      // multiplies `coat`
    const float *point_emission;  // multiplies `emission`
    const float *point_viscosity; // multiplies `viscosity`
    const float *point_morph;     // 0 flows freely, 1 keeps the character's shape
    // Optional, and read only at creation: x, y, z of each point in the pose that the texture is
    // baked from, if that is not the first.
    const float *rest_points;
} ensue_liquid_settings;

// `size` is sizeof *settings, and `preset` is NULL, "tar", "honey", "slime", "mud" or "water".
// False for any other.
ENSUE_API bool ensue_liquid_settings_init(ensue_liquid_settings *settings, size_t size,
                                          const char *preset);

typedef struct ensue_liquid ensue_liquid;

// Coats `character`. Either mesh may be NULL; with no character, `voxel` must be set. Both may be
// open, in many parts and overlapping. A voxel that cannot fit in memory is refused.
ENSUE_API ensue_status ensue_liquid_create(ensue_context *context, const ensue_mesh *character,
                                           const ensue_mesh *collider,
                                           const ensue_liquid_settings *settings,
                                           ensue_liquid **liquid);
ENSUE_API void ensue_liquid_destroy(ensue_liquid *liquid);

// Replaces the settings. If they are refused, the old ones stay.
ENSUE_API ensue_status ensue_liquid_set(ensue_liquid *liquid,
                                        const ensue_liquid_settings *settings);

// Fills a closed shape with liquid that moves at `velocity`, in m/s.
ENSUE_API ensue_status ensue_liquid_pour(ensue_liquid *liquid, const ensue_mesh *shape,
                                         const double velocity[3]);

// Moves both meshes in straight lines to these points (x, y, z of each) over `seconds`, in as many
// substeps as that takes. NULL leaves a mesh where it is, which is how to pre-roll. Faces with a
// NaN point are absent. A character that teleports, or whose whole body leaps as at a cut, is
// coated anew where it lands and pushes nothing. After a step that failed or was cancelled, only
// ensue_liquid_load helps.
ENSUE_API ensue_status ensue_liquid_step(ensue_liquid *liquid, const float *character_points,
                                         const float *collider_points, double seconds);

// The closed surface, in triangles. It and its fields belong to `liquid`, and last until the next
// call of this function.
ENSUE_API ensue_status ensue_liquid_surface(ensue_liquid *liquid, ensue_mesh *surface);

// Each has one value for each of the surface's points, or three.
typedef enum ensue_liquid_field {
    ENSUE_LIQUID_NORMAL = 0,     // three
    ENSUE_LIQUID_VELOCITY = 1,   // three, in m/s
    ENSUE_LIQUID_REST = 2,       // three: the flowing texture coordinates
    ENSUE_LIQUID_THICKNESS = 3,  // metres of liquid under the point
    ENSUE_LIQUID_MORPH = 4,      // 0 free, 1 matched to the character
    ENSUE_LIQUID_REST2 = 5,      // three: the second set, with a cross-fade
    ENSUE_LIQUID_REST_BLEND = 6, // the second set's weight, with a cross-fade
} ensue_liquid_field;

// NULL for a field that the last surface does not have.
ENSUE_API const float *ensue_liquid_values(const ensue_liquid *liquid, ensue_liquid_field field);

// A checkpoint. The bytes belong to `liquid`, and last until the next call of this function.
ENSUE_API ensue_status ensue_liquid_save(ensue_liquid *liquid, const void **bytes, size_t *size);
// Goes on from a checkpoint of a liquid that was created alike, to the same bytes as that one did.
ENSUE_API ensue_status ensue_liquid_load(ensue_liquid *liquid, const void *bytes, size_t size);

#ifdef __cplusplus
}
#endif

#endif
