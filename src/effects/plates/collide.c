// Position-based dynamics in small steps (Macklin and others 2019). A spring ties each plate to its
// place. Contacts are far stiffer, so where there is room they win; where there is none they share
// the overlap out evenly instead of blowing up, and what is left of it is the pressure.
#include "effects/plates/collide.h"

static const float SUBSTEPS_A_SECOND = 240;
static const float SPRING_RATE = 22;    // radians a second
static const float SPRING_REACH = 0.1f; // in widths; beyond it the pull grows no stronger
// The share of its gap that each row undoes in a substep. The three touches push together, and if
// they pushed harder than friction holds, the way that a jam gives would be left to chance.
static const ens_lanes RELAXATION = {0.2f, 0.2f, 0.2f, 0.7f};
// Pressed plates stay mated as they were at rest. Without that, a jam would shoot its plates out
// sideways like pips.
static const float FRICTION = 2;
// Of the speed, each second, with no bounce and with the most. Even that settles within a second.
static const float DEAD_DRAG = 44, LIVELY_DRAG = 12;

ensue_status ens_crowd_create(ens_arena *arena, const ens_statue *statue,
                              const ens_outlines *outlines, ens_crowd *crowd) {
    const uint32_t count = statue->plate_count;
    *crowd = (ens_crowd){.mobility = ENS_NEW(arena, float, count),
                         .reach = ENS_NEW(arena, float, count),
                         .causes = ENS_NEW(arena, float, count),
                         .offsets = ENS_NEW(arena, ens_lanes, count),
                         .velocities = ENS_NEW(arena, ens_lanes, count),
                         .starts = ENS_NEW(arena, ens_lanes, count),
                         .spring_reach = ENS_NEW(arena, float, count),
                         .presses = ENS_NEW(arena, ens_press, count),
                         .node_depths = ENS_NEW(arena, float, outlines->count)};
    ENS_TRY(ens_contacts_create(arena, statue, outlines, &crowd->contacts));
    for (uint32_t plate = 0; plate < count; plate++)
        crowd->spring_reach[plate] = SPRING_REACH * statue->plates[plate].width;
    crowd->close = ENS_NEW(arena, uint32_t, 2 * (size_t)crowd->contacts.seam_count);
    return ens_arena_status(arena);
}

// Lists the close meetings, taking turns from far apart, so that one seldom has to wait for a plate
// that the one before is still moving.
static void list_meetings(ens_crowd *crowd) {
    enum { STRANDS = 8 };
    const ens_contacts *contacts = &crowd->contacts;
    const uint32_t count = 2 * contacts->seam_count, length = (count + STRANDS - 1) / STRANDS;
    crowd->close_count = 0;
    for (uint32_t place = 0; place < length; place++)
        for (uint32_t number = place; number < count; number += length) {
            if (!contacts->is_close[number])
                continue;
            crowd->close[crowd->close_count++] = number;
            ens_meeting *meeting = &contacts->meetings[number];
            // A slope counts as whole, so that a wall that faces out of the plane is not shoved
            // hard.
            ens_lanes mobility = {0};
            for (int side = 0; side < 2; side++)
                mobility += (1 + meeting->slopes[side].z * meeting->slopes[side].z) *
                            crowd->mobility[meeting->plates[side]];
            meeting->stiffness = RELAXATION / mobility;
        }
}

static void coast(const ens_crowd *shared, float seconds, float kept) {
    const ens_crowd crowd = *shared;
    for (uint32_t plate = 0, count = crowd.contacts.statue->plate_count; plate < count; plate++) {
        const ens_lanes offset = crowd.starts[plate] = crowd.offsets[plate];
        const float reach = crowd.spring_reach[plate];
        const float pull = SPRING_RATE * SPRING_RATE * seconds * reach /
                           sqrtf(reach * reach + lanes_dot(offset, offset));
        crowd.offsets[plate] += (crowd.velocities[plate] * kept - offset * pull) * seconds;
    }
}

// `to_come` is the share of the skin's move that is still ahead.
static void push_apart(const ens_crowd *shared, float to_come, float bounce) {
    const ens_crowd crowd = *shared;
    const ens_lanes zero = {0};
    const ens_lane_mask is_touch = {-1, -1, -1, 0};
    for (uint32_t i = 0; i < crowd.close_count; i++) {
        ens_meeting *meeting = &crowd.contacts.meetings[crowd.close[i]];
        const uint32_t a = meeting->plates[0], b = meeting->plates[1];
        const ens_lanes gaps = ens_meeting_gaps(meeting, crowd.offsets[a], crowd.offsets[b]) +
                               meeting->closing * to_come;
        const ens_lanes rebound = lanes_choose((gaps < 0) & (meeting->last_gaps > 0) & is_touch,
                                               (meeting->last_gaps - gaps) * bounce, zero);
        const ens_lanes wanted = (rebound - gaps) * meeting->stiffness,
                        apart = lanes_most(wanted, zero);
        const ens_lanes hold = lanes_all(FRICTION * (apart[0] + apart[1] + apart[2]));
        const ens_lanes pushes =
            lanes_choose(is_touch, apart, lanes_least(lanes_most(wanted, -hold), hold));
        meeting->last_gaps = gaps;
        crowd.offsets[a] +=
            quartet_sum(quartet_scale(meeting->slopes[0], pushes)) * crowd.mobility[a];
        crowd.offsets[b] +=
            quartet_sum(quartet_scale(meeting->slopes[1], pushes)) * crowd.mobility[b];
    }
}

static void take_speeds(const ens_crowd *shared, float seconds) {
    const ens_crowd crowd = *shared;
    for (uint32_t plate = 0, count = crowd.contacts.statue->plate_count; plate < count; plate++) {
        crowd.offsets[plate] = ens_within_reach(crowd.offsets[plate], crowd.reach[plate]);
        crowd.velocities[plate] = (crowd.offsets[plate] - crowd.starts[plate]) * (1 / seconds);
    }
}

static void measure_presses(const ens_crowd *crowd) {
    const ens_contacts *contacts = &crowd->contacts;
    memset(crowd->presses, 0, contacts->statue->plate_count * sizeof *crowd->presses);
    memset(crowd->node_depths, 0, contacts->outlines->count * sizeof *crowd->node_depths);
    for (uint32_t i = 0; i < crowd->close_count; i++) {
        ens_meeting *meeting = &contacts->meetings[crowd->close[i]];
        meeting->last_gaps = ens_meeting_gaps(meeting, crowd->offsets[meeting->plates[0]],
                                              crowd->offsets[meeting->plates[1]]);
        ens_lanes depths = lanes_most(-meeting->last_gaps, (ens_lanes){0});
        depths[ENS_SLIP_ROW] = 0;
        const float deepest = lanes_greatest(depths);
        if (deepest == 0)
            continue;
        for (int side = 0; side < 2; side++) {
            const ens_quartet *slope = &meeting->slopes[side];
            ens_press *press = &crowd->presses[meeting->plates[side]];
            press->sum += lanes_dot(depths, lanes_all(1));
            press->sum_of_squares += lanes_dot(depths, depths);
            press->deepest = most(press->deepest, deepest);
            press->axis[0] += lanes_dot(depths, slope->x * slope->x - slope->y * slope->y);
            press->axis[1] += lanes_dot(depths, 2 * slope->x * slope->y);
            press->cause = most(press->cause, crowd->causes[meeting->plates[!side]]);
        }
        for (int end = 0; end < 2 * ENS_TOUCH_ROWS; end++) {
            float *depth = &crowd->node_depths[meeting->nodes[end / 2][end % 2]];
            *depth = most(*depth, depths[end / 2]);
        }
    }
}

void ens_crowd_step(ens_crowd *crowd, float seconds, float bounce) {
    const int substeps = (int)most(roundf(seconds * SUBSTEPS_A_SECOND), 1);
    const float substep = seconds / (float)substeps;
    const float kept = expf(-substep * (float)ens_lerp(DEAD_DRAG, LIVELY_DRAG, sqrtf(bounce)));
    list_meetings(crowd);
    for (int done = 1; done <= substeps; done++) {
        coast(crowd, substep, kept);
        push_apart(crowd, 1 - (float)done / (float)substeps, bounce);
        take_speeds(crowd, substep);
    }
    measure_presses(crowd);
}
