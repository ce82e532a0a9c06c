// Plates: a shell that cracks as the skin under it moves. After Bayever and others, "Making
// Statues Move". Create it on the rest pose, step it with each pose, and read the result.
#ifndef ENSUE_PLATES_H
#define ENSUE_PLATES_H

#include <ensue/context.h>
#include <ensue/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

// Each field is the `ensue plates` flag of the same name. A width is the square root of a plate's
// area. NaN, where a field allows it, lets the size of the skin decide.
typedef struct ensue_plates_settings {
    size_t struct_size;

    // Read only at creation.
    int count;            // of plates
    int large;            // plates that `count` is dealt among; 0 for none
    double irregular;     // 0 straight cracks, 1 ragged
    double detail;        // the fewest edges across a plate
    double thickness;     // metres, or NaN; 0 gives single sheets
    double crumble;       // 0 never chips, 1 chips at a touch
    double ground;        // the height that chips land at, or NaN
    double life_size;     // metres across that chips fall as if the statue were, or NaN
    double front_from[3]; // where the front starts, in the rest pose, or NaN
    bool encase;          // the shell lies outside the skin, and only where that is frozen

    // Read at every step.
    bool heal;
    bool collide;
    double rigidity;    // 0 elastic, 1 rigid
    double threshold;   // the change of area that parts a plate of rigidity 0.5
    double heal_time;   // seconds
    double bounce;      // 0 to 1
    double slide;       // the farthest that a plate is pushed, in widths, or NaN
    double tilt;        // degrees that a parted plate comes loose by
    double lift;        // widths that it stands off the skin by
    double buckle;      // depth of the waves; 0 for none
    double waves;       // across a plate
    double curl;        // -1 down, 1 up
    double alive;       // 0 a statue, 1 moving; the front lies between
    double front_width; // a share of the front's whole way

    // Read only at creation. The arrays are optional, and are copied.
    uint64_t seed;
    double gravity[3];           // m/s^2, for chips
    const int32_t *face_labels;  // your own pattern: faces that touch and agree are one plate
    const float *point_density;  // how many plates for the area, relatively
    const float *point_rigidity; // multiplies `rigidity`
    const float *point_front;    // the front reaches low values first
} ensue_plates_settings;

// `size` is sizeof *settings, and `preset` is NULL, "bronze", "stone", "clay" or "ice". False for
// any other.
ENSUE_API bool ensue_plates_settings_init(ensue_plates_settings *settings, size_t size,
                                          const char *preset);

typedef struct ensue_plates ensue_plates;

// Cracks `skin`, which is in its rest pose.
ENSUE_API ensue_status ensue_plates_create(ensue_context *context, const ensue_mesh *skin,
                                           const ensue_plates_settings *settings,
                                           ensue_plates **plates);
ENSUE_API void ensue_plates_destroy(ensue_plates *plates);

// Moves the skin to `points` (x, y, z of each) over `seconds`. With 0 seconds the plates settle on
// the pose at once, as at the start of a shot. `settings` replaces the last ones unless NULL.
ENSUE_API ensue_status ensue_plates_step(ensue_plates *plates, const float *points,
                                         size_t point_count, double seconds,
                                         const ensue_plates_settings *settings);

// The plates and then the skin beneath. Its faces never change. This and the arrays below belong
// to `plates`, last as long as it does, and are overwritten by each step.
ENSUE_API ensue_mesh ensue_plates_mesh(const ensue_plates *plates);

typedef enum ensue_plates_field {
    ENSUE_PLATES_SEPARATION = 0, // a point: 0 joined, 1 apart
    ENSUE_PLATES_BUCKLE = 1,     // a point: metres that buckling has moved it
    ENSUE_PLATES_NORMAL = 2,     // three a corner
    ENSUE_PLATES_WEIGHTS = 3,    // three a corner: the weights of its ENSUE_PLATES_SKIN_CORNERS
} ensue_plates_field;

typedef enum ensue_plates_label {
    ENSUE_PLATES_PIECE = 0,        // a face: its plate or fallen chip; -1 for the skin beneath
    ENSUE_PLATES_SIDE = 1,         // a face: 0 outside, 1 a wall or underside, 2 the skin beneath
    ENSUE_PLATES_SKIN_FACE = 2,    // a face: the skin's face that it came from
    ENSUE_PLATES_SKIN_CORNERS = 3, // three a corner: the skin's corners to blend its UVs from
} ensue_plates_label;

// NULL for a field or label that this version of the library does not have.
ENSUE_API const float *ensue_plates_values(const ensue_plates *plates, ensue_plates_field field);
ENSUE_API const int32_t *ensue_plates_labels(const ensue_plates *plates, ensue_plates_label label);

#ifdef __cplusplus
}
#endif

#endif
