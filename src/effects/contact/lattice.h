// A free-form deformation lattice of cubic B-splines (Sederberg and Parry 1986). It is laid round
// the posed skin, takes on the skin's response to the colliders, and moves whatever is in it.
#pragma once

#include "base/vec.h"
#include <ensue/contact.h>

// All zeros moves nothing.
typedef struct ens_lattice {
    ens_v3 origin;
    float spacing;
    int size[3];
    ens_v3 *moves; // of each node
} ens_lattice;

// Fits the contact's lattice to its offsets, and replaces them with the lattice's.
ensue_status ens_lattice_collide(ensue_contact *contact, int cells);
ens_v3 ens_lattice_move(const ens_lattice *lattice, ens_v3 point);
