// Colliders. Each kind answers the same few questions, in world space and from any thread.
#pragma once

#include "base/context.h"
#include "base/transform.h"
#include <ensue/contact.h>

struct ens_flesh;

// A place on a collider's surface, and how far it is from where the query began.
typedef struct ens_collider_hit {
    ens_v3 point;
    ens_v3 normal; // unit; outwards, as far as the mesh can be trusted
    float distance;
} ens_collider_hit;

// Where a box lies.
typedef enum ens_collider_side { ENS_CLEAR, ENS_ASTRIDE, ENS_SUNK } ens_collider_side;

typedef struct ens_collider_kind {
    // Brings the geometry and the fields below up to date, for meeting this skin.
    void (*prepare)(ensue_collider *collider, const struct ens_flesh *skin);
    bool (*contains)(const ensue_collider *collider, ens_v3 point);
    bool (*nearest)(const ensue_collider *collider, ens_v3 point, float limit,
                    ens_collider_hit *hit);
    // The first crossing of the surface between two distances along a unit direction.
    bool (*cast)(const ensue_collider *collider, ens_v3 origin, ens_v3 direction, float from,
                 float to, ens_collider_hit *hit);
    // ENS_ASTRIDE is always a safe answer.
    ens_collider_side (*side)(const ensue_collider *collider, ens_box box);
} ens_collider_kind;

enum { ENS_PROFILE_STEPS = 256 };

// Past the greatest depth a contact fades, and at this many times it is gone.
#define ENS_LET_GO_DEPTH 2.0f

struct ensue_collider {
    ensue_context *context;
    ens_arena arena; // holds the collider itself
    const ens_collider_kind *kind;
    void *geometry;
    struct ens_contact_part *part; // or NULL
    ens_affine to_world;
    bool moved; // since it was last prepared

    ensue_collider_settings settings;
    float profile[ENS_PROFILE_STEPS + 1]; // the bulge's height from the contact outwards
    bool has_own_profile;

    // Set for each skin that it meets:
    float max_depth, gap;
    float range;      // the depth beyond which it has certainly let go
    float tolerance;  // a length that rounding cannot reach
    bool is_void;     // it is scaled to nothing
    bool inverted;    // the solid is what the kind calls outside
    bool is_compound; // its surface may run on inside it
    bool is_costly;   // a short cast is much cheaper than `contains`
    bool is_endless;  // the solid has no far side
    bool is_flat;     // a face cannot be deeper in it than its corners
    float bulk;       // its typical thickness
    float breadth;    // the middle one of its three extents
    ens_v3 up;        // the only way that it pushes, or zeros

    // What the last deform found:
    float depth;
    bool has_let_go;
};

// A collider with the default settings and `geometry_size` bytes of zeros; NULL without memory.
ensue_collider *ens_collider_new(ensue_context *context, const ens_collider_kind *kind,
                                 size_t geometry_size);
// Gives `made` to the host, or destroys it if `status` is a failure. Returns `status`.
ensue_status ens_collider_deliver(ensue_collider *made, ensue_status status,
                                  ensue_collider **collider);
ensue_status ens_collider_place(ensue_collider *collider, const ens_affine *to_world,
                                const ens_v3 *points);
// Fails unless it is a mesh and the points are finite.
ensue_status ens_collider_set_points(ensue_collider *collider, const ens_v3 *points);
void ens_collider_prepare(ensue_collider *collider, const struct ens_flesh *skin);

// The share of an overlap that one side takes, when either or both may be NaN.
double ens_contact_share(double own, double other);

static inline float ens_middle_of(ens_v3 a) {
    return fmaxf(fminf(a.x, a.y), fminf(fmaxf(a.x, a.y), a.z));
}

// These allow for an inverted collider.

static inline bool ens_collider_contains(const ensue_collider *collider, ens_v3 point) {
    return collider->kind->contains(collider, point) != collider->inverted;
}

static inline bool ens_collider_cast(const ensue_collider *collider, ens_v3 origin,
                                     ens_v3 direction, float from, float to,
                                     ens_collider_hit *hit) {
    return collider->kind->cast(collider, origin, direction, from, to, hit);
}

// The first crossing on the way from one point to another.
bool ens_collider_between(const ensue_collider *collider, ens_v3 from, ens_v3 to,
                          ens_collider_hit *hit);
ens_collider_side ens_collider_side_of(const ensue_collider *collider, ens_box box);
// The nearest place, with `normal` along the line to it and leading out of the collider.
bool ens_collider_way_out(const ensue_collider *collider, ens_v3 point, bool is_inside, float limit,
                          ens_collider_hit *hit);
// How far a point inside must go to be outside; INFINITY if that is beyond `limit`.
float ens_collider_exit(const ensue_collider *collider, ens_v3 point, ens_v3 direction,
                        float limit);
