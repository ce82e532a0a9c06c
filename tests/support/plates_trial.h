// Plates on a generated skin, driven and measured through the plain-array API.
#pragma once

#include "support/check.h"
#include <ensue/plates.h>

// Where a point of the rest pose goes; `amount` 0 leaves it.
typedef ens_d3 (*skin_move)(ens_d3 point, double amount);

ens_d3 move_stretch(ens_d3 point, double amount);        // along x; negative squeezes
ens_d3 move_squeeze_middle(ens_d3 point, double amount); // the ends of the sheet only follow
ens_d3 move_bend(ens_d3 point, double amount);           // the x axis, by radians a metre

ens_mesh skin_sheet(uint32_t cells); // a unit square about the origin, facing z
ens_mesh skin_limb(uint32_t rows);   // an ellipsoid 2 long in x and 0.6 across

typedef struct trial {
    ens_mesh skin;
    ensue_plates_settings settings;
    ensue_plates *plates;
    double amount; // of the latest pose
    // The result, which each step overwrites, and its points at rest.
    ens_mesh mesh;
    const ens_v3 *rest;
    const int32_t *pieces, *sides;
    const float *separation, *buckle;
} trial;

// Single sheets that do not buckle.
ensue_plates_settings plain_plates(int count, double rigidity);

trial trial_begin(ens_mesh skin, ensue_plates_settings settings);
// Goes evenly from the latest amount to this one.
void trial_run(trial *t, skin_move move, double amount, double seconds, double fps);

// These look only at the plates' outsides.
uint32_t trial_piece_count(const trial *t);
double trial_mean(const trial *t, const float *point_values);
double trial_edge_strain(const trial *t); // the greatest
double trial_overlap(const trial *t);     // the area that is covered twice, seen along z
// The farthest that a point is from where `move` takes it.
double trial_distance_from_skin(const trial *t, skin_move move);
// The share of faces that the skin beneath is outside of.
double trial_poking(const trial *t);

double farthest_apart(const ens_v3 *a, const ens_v3 *b, size_t count);
