// Crumbling: pressed edges lose chips, which fall as rigid bodies.
#pragma once

#include "effects/plates/dummy.h"
#include "effects/plates/outline.h"
#include "scene/colliders.h"

typedef struct ens_chip {
    int32_t piece;          // its own number once it is lost, and until then its plate's
    bool is_lost, was_lost; // now, and a step ago
    uint32_t body;
    ens_affine start;       // where its plate's frame was when it broke off
    ens_affine now, before; // where that frame has fallen to with it
    float strength;         // the overlap that breaks it, in metres
    float wear;             // it breaks at 1
} ens_chip;

typedef struct ens_chips {
    ensue_context *context;
    ens_arena *arena;
    const ens_statue *statue;
    ens_outlines *outlines;
    ens_chip *all; // of each shard; NULL when nothing crumbles
    uint32_t *shard_of_node;
    int32_t next_piece;
    uint64_t seed;
    ens_d3 gravity, wind;
    double ground;
    double scale; // the statue's size over the size that it is meant to be
    ens_objects obstacles;
    ens_dummy dummy;
    // Made for the first chip:
    ens_d3 centre;
    ens_world *world;
    ens_collider **colliders; // of the obstacles
    ens_collider *own_body;   // of the dummy
    double time;              // in the shot, of the latest step
} ens_chips;

// The statue, its surface and the outlines are borrowed. The chips must stay where they are.
ensue_status ens_chips_create(ensue_context *context, ens_arena *arena,
                              const ens_pattern_setup *setup, const ens_statue *statue,
                              const ens_posed_skin *surface, ens_outlines *outlines,
                              ens_chips *chips);

// The first chip does this itself. It needs `centre`.
ensue_status ens_chips_create_world(ens_chips *chips);

// `time` is that of the shot at the end of the step.
ensue_status ens_chips_fall(ens_chips *chips, double seconds, double time);

// Wears the plate's chips by how deep their nodes are in other plates, breaks off those that are
// worn through, and draws its outline back. `velocity` is that of the plate's `frame`.
ensue_status ens_chips_break(ens_chips *chips, uint32_t plate, const ens_frame *frame,
                             ens_d3 velocity, const float *node_depths, double seconds,
                             double time);

// Takes the outline of a plate back from the chips that it has lost.
void ens_chips_draw_back(ens_chips *chips, uint32_t plate);

// Whether the shard is lost at this share of the last step, and if so the frame of its points.
bool ens_chip_frame(const ens_chips *chips, uint32_t shard, float share, ens_frame *frame);
