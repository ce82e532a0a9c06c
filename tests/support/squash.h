// What the contact tests share: shapes, a skin under test, and measures of its result.
#pragma once

#include "support/check.h"
#include <ensue/contact.h>

// A sphere of even quads, `cells` along each edge of the cube that it is blown up from.
ens_mesh quad_ball(uint32_t cells, ens_d3 radii, ens_d3 centre);
ens_mesh merged(ens_mesh a, ens_mesh b);
ens_mesh turned_inside_out(ens_mesh mesh);

// These are destroyed when the test ends.
ensue_collider *own_collider(ensue_collider *collider);
ensue_collider *mesh_collider(ens_mesh mesh);
ensue_collider *shape_collider(ensue_shape shape, ens_d3 radii, ens_d3 centre);
void place_collider(ensue_collider *collider, ens_d3 scale, ens_d3 centre);

ensue_collider_settings default_response(void);
// Applies the defaults with some fields changed: RESPOND(ball, s.bulge = 2, s.reach = 3).
#define RESPOND(collider, ...)                                                                     \
    do {                                                                                           \
        ensue_collider_settings s = default_response();                                            \
        (void)(__VA_ARGS__);                                                                       \
        CHECK_OK(ensue_collider_set(collider, &s));                                                \
    } while (0)

typedef struct squashed {
    ensue_contact *contact;
    ensue_contact_settings settings;
    ens_mesh rest, result; // each squash gives the result new points
    float *depths, *bulges;
} squashed;

squashed make_skin(ens_mesh rest);
void squash(squashed *skin, ensue_collider *first, ensue_collider *second /* or NULL */);

ens_v3 move_of(const squashed *skin, uint32_t point);
uint32_t point_near(const ens_mesh *mesh, ens_d3 place);
double greatest_move(const ens_mesh *a, const ens_mesh *b);
double worst_stretch(const squashed *skin);
// The deepest that a point or a face's centre is in an ellipsoid, as a share of its radii.
double deepest_in(const ens_mesh *mesh, ens_d3 radii, ens_d3 centre);
// The greatest of one value a point, over the points on one side of a plane through the origin.
double greatest_towards(const squashed *skin, const float *values, ens_d3 side);

static inline ens_d3 all3(double x) { return d3(x, x, x); }
