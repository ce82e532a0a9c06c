// The steps of one deform, after Cameron, Russ and Woodbury, "Acting with Contact in Ratatouille".
// Each works only on the points near a contact, and puts back the shared tables that it marks.
#pragma once

#include "effects/contact/collider.h"
#include "effects/contact/lattice.h"
#include "effects/contact/march.h"

typedef enum ens_tag {
    ENS_FREE,
    ENS_NEAR, // outside the collider, but within its gap
    ENS_INSIDE,
    ENS_THROUGH, // out on the far side of a thin collider
} ens_tag;

// What one collider asks of one point. Depths are lengths along `direction`; a negative one is
// room to spare.
typedef struct ens_push {
    uint32_t point;
    uint8_t tag;
    bool on_rim; // it is tagged and a neighbour is not
    ens_v3 direction;
    ens_v3 exit;       // for a tagged point, where it would just be clear
    float overlap;     // how far it is from there
    float own;         // its depth, after any limit, share and fade
    float depth;       // the same, or more where its neighbours take it along
    float facing;      // 1 where the skin faces the collider, and 0 or less side-on
    float patch_depth; // the deepest of its patch
    float local_depth; // the deepest that reaches it along the surface
    float spread;      // how much of the ramp applies: 0 at a region's border
    float firmness;    // 1 where the collider must be cleared, and 0 where it has let go
    float looseness;   // 1 if it has only just come in by a side or the back of the collider
    float slack;       // how far inside it is meant to stay
} ens_push;

// One collider's part in a deform.
typedef struct ens_dent {
    ensue_collider *collider;
    uint8_t *sides; // an ens_collider_side for each cluster
    ens_indices tagged;
    ens_groups patches;        // of positions in `tagged`
    ENS_LIST(ens_push) pushes; // each point once
} ens_dent;

struct ensue_contact {
    ens_arena arena; // holds the contact itself
    ens_flesh skin;

    // One entry a point, for any step to use.
    ens_march front;
    uint8_t *tags;   // ENS_FREE between colliders
    uint32_t *slot;  // a position in some list; ENS_NONE between steps
    ens_v3 *nudge;   // zeros between steps
    ens_push *patch; // room for one patch's pushes

    // The deform under way, or the last.
    ens_arena frame;
    ens_dent *dents;
    size_t dent_count;
    uint32_t *moved, moved_count; // the only points whose entries below may not be zero
    bool *is_moved;
    ens_v3 *swell;  // the bulge, before it meets any collider
    ens_v3 *offset; // the whole move
    struct ens_response {
        float depth, bulge;
        float passes; // of relaxation
    } * response;
    ens_lattice lattice;
};

static inline void ens_contact_mark_moved(ensue_contact *contact, uint32_t point) {
    if (!contact->is_moved[point])
        contact->moved[contact->moved_count++] = point;
    contact->is_moved[point] = true;
}

// How far along the surface a contact of this depth bulges, at a reach of 1. Like the width of the
// patch itself, it goes by the root of the depth.
static inline float ens_contact_reach(const ens_flesh *skin, float depth) {
    return 0.45f * sqrtf(depth * skin->size);
}

// 0 at the border of a region, rising to 1 well inside it.
static inline float ens_contact_spread(const ens_flesh *skin, uint32_t point, float depth) {
    return skin->margin ? (float)ens_smoothstep(0, 0.4f * ens_contact_reach(skin, depth),
                                                skin->margin[point])
                        : 1;
}

// contact.c: all the steps below. The result is left in `moved`, `offset` and `response`.
ensue_status ens_contact_solve(ensue_contact *contact, const ensue_contact_settings *settings,
                               ensue_collider *const *colliders, size_t count);
// Whether any point is in contact, which is quicker to tell than a whole deform.
ensue_status ens_contact_touches(ensue_contact *contact, ensue_collider *collider, bool *touches);
// touch.c: sets `tags`, and fills the dent's sides, tagged points and patches.
ensue_status ens_contact_tag(ensue_contact *contact, ens_dent *dent);
// through.c: tags what has passed through a thin collider.
ensue_status ens_contact_tag_through(ensue_contact *contact, ens_dent *dent);
// dent.c: fills the dent's pushes.
ensue_status ens_contact_dent(ensue_contact *contact, ens_dent *dent);
// bulge.c: adds one dent's bulges to the responses, and then turns them all into `swell`.
ensue_status ens_contact_bulge(ensue_contact *contact, ens_dent *dent);
ensue_status ens_contact_swell(ensue_contact *contact);
// settle.c: fills `offset`.
ensue_status ens_contact_settle(ensue_contact *contact, bool keep_volume);
// clear.c: moves whatever is still inside a collider out of it.
ensue_status ens_contact_clear(ensue_contact *contact, const ens_dent *dent);

// Points `slot` at the dent's pushes, or back at nothing.
static inline void ens_contact_index(ensue_contact *contact, const ens_dent *dent, bool on) {
    for (uint32_t i = 0; i < dent->pushes.count; i++)
        contact->slot[dent->pushes.at[i].point] = on ? i : ENS_NONE;
}

// part.c: how much of an overlap with this collider a point takes: less where the other side takes
// a share, and none on the body part that the collider stands for.
float ens_contact_yield(const ensue_contact *contact, const ensue_collider *collider,
                        uint32_t point);
