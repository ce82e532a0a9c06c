// Position-based dynamics in small steps (Macklin and others 2019). A spring ties each plate to its
// place. Contacts are far stiffer, so where there is room they win; where there is none they share
// the overlap out evenly instead of blowing up, and what is left of it is the pressure.
#include "effects/plates/collide.h"

static const float SUBSTEPS_A_SECOND = 240;
static const float SPRING_RATE = 22;    // radians a second
static const float SPRING_REACH = 0.1f; // in widths; beyond it the pull grows no stronger
// The share of an overlap that one contact undoes in a substep. Several share each seam.
static const float RELAXATION = 0.6f;
// Of the speed, each second, with no bounce and with the most. Even that settles within a second.
static const float DEAD_DRAG = 44, LIVELY_DRAG = 12;

ensue_status ens_crowd_create(ens_arena *arena, const ens_statue *statue,
                              const ens_outlines *outlines, ens_crowd *crowd) {
    const uint32_t count = statue->plate_count;
    *crowd = (ens_crowd){.mobility = ENS_NEW(arena, float, count),
                         .reach = ENS_NEW(arena, float, count), .causes = ENS_NEW(arena, float, count),
                         .offsets = ENS_NEW(arena, ens_lanes, count),
                         .velocities = ENS_NEW(arena, ens_lanes, count),
                         .starts = ENS_NEW(arena, ens_lanes, count),
                         .presses = ENS_NEW(arena, ens_press, count),
                         .node_depths = ENS_NEW(arena, float, outlines->count)};
    return ens_contacts_create(arena, statue, outlines, &crowd->contacts);
}

static float gap_now(const ens_plate_contact *contact, ens_lanes own, ens_lanes other) {
    const ens_lanes moved = contact->own_slope * own + contact->other_slope * other;
    return contact->gap + (moved[0] + moved[1] + moved[2]);
}

static void prepare(const ens_crowd *crowd, uint32_t plate) {
    ens_plate_contact *contact = ens_contacts_of(&crowd->contacts, plate);
    for (uint32_t i = 0; i < crowd->contacts.counts[plate]; i++, contact++) {
        // The slope is taken as whole, so that a wall which faces out of the plane is not shoved
        // hard.
        const float own = 1 + contact->own_slope[2] * contact->own_slope[2];
        const float other = 1 + contact->other_slope[2] * contact->other_slope[2];
        contact->stiffness =
            RELAXATION / (crowd->mobility[plate] * own + crowd->mobility[contact->other] * other);
        contact->last_gap =
            gap_now(contact, crowd->offsets[plate], crowd->offsets[contact->other]) +
            contact->closing;
    }
}

static void coast(const ens_crowd *crowd, uint32_t plate, float seconds, float kept) {
    const ens_lanes offset = crowd->offsets[plate];
    const float reach = SPRING_REACH * crowd->contacts.statue->plates[plate].width;
    const float pull =
        SPRING_RATE * SPRING_RATE * reach / sqrtf(reach * reach + lanes_dot(offset, offset));
    crowd->starts[plate] = offset;
    crowd->offsets[plate] +=
        (crowd->velocities[plate] * kept - offset * (pull * seconds)) * seconds;
}

// `to_come` is the share of the skin's move that is still ahead.
static void push_apart(const ens_crowd *crowd, uint32_t plate, float to_come, float bounce) {
    ens_plate_contact *contact = ens_contacts_of(&crowd->contacts, plate);
    const ens_plate_contact *end = contact + crowd->contacts.counts[plate];
    ens_lanes *offsets = crowd->offsets, own = offsets[plate];
    const float mobility = crowd->mobility[plate];
    for (; contact < end; contact++) {
        const float gap =
            gap_now(contact, own, offsets[contact->other]) + contact->closing * to_come;
        if (gap < 0) {
            const float rebound = contact->last_gap > 0 ? bounce * (contact->last_gap - gap) : 0;
            const float push = (rebound - gap) * contact->stiffness;
            own += contact->own_slope * (push * mobility);
            offsets[contact->other] +=
                contact->other_slope * (push * crowd->mobility[contact->other]);
        }
        contact->last_gap = gap;
    }
    offsets[plate] = own;
}

static void add_press(ens_press *press, ens_lanes slope, float depth, float cause) {
    press->cause = most(press->cause, cause);
    press->sum += depth;
    press->sum_of_squares += depth * depth;
    press->deepest = most(press->deepest, depth);
    press->axis[0] += depth * (slope[0] * slope[0] - slope[1] * slope[1]);
    press->axis[1] += depth * 2 * slope[0] * slope[1];
}

static void measure_presses(const ens_crowd *crowd) {
    const ens_contacts *contacts = &crowd->contacts;
    memset(crowd->presses, 0, contacts->statue->plate_count * sizeof *crowd->presses);
    memset(crowd->node_depths, 0, contacts->outlines->count * sizeof *crowd->node_depths);
    for (uint32_t plate = 0; plate < contacts->statue->plate_count; plate++) {
        const ens_plate_contact *contact = ens_contacts_of(contacts, plate);
        for (uint32_t i = 0; i < contacts->counts[plate]; i++, contact++) {
            const float depth =
                -gap_now(contact, crowd->offsets[plate], crowd->offsets[contact->other]);
            if (depth <= 0)
                continue;
            add_press(&crowd->presses[plate], contact->own_slope, depth, crowd->causes[contact->other]);
            add_press(&crowd->presses[contact->other], contact->other_slope, depth, crowd->causes[plate]);
            crowd->node_depths[contact->node] = most(crowd->node_depths[contact->node], depth);
        }
    }
}

void ens_crowd_step(ens_crowd *crowd, float seconds, float bounce) {
    const uint32_t count = crowd->contacts.statue->plate_count;
    const int substeps = (int)most(roundf(seconds * SUBSTEPS_A_SECOND), 1);
    const float substep = seconds / (float)substeps;
    const float kept = expf(-substep * (float)ens_lerp(DEAD_DRAG, LIVELY_DRAG, sqrtf(bounce)));
    for (uint32_t plate = 0; plate < count; plate++)
        prepare(crowd, plate);
    for (int done = 1; done <= substeps; done++) {
        for (uint32_t plate = 0; plate < count; plate++)
            coast(crowd, plate, substep, kept);
        for (uint32_t plate = 0; plate < count; plate++)
            push_apart(crowd, plate, 1 - (float)done / (float)substeps, bounce);
        for (uint32_t plate = 0; plate < count; plate++) {
            crowd->offsets[plate] = ens_within_reach(crowd->offsets[plate], crowd->reach[plate]);
            crowd->velocities[plate] = (crowd->offsets[plate] - crowd->starts[plate]) / substep;
        }
    }
    measure_presses(crowd);
}
