// Position-based dynamics in small steps (Macklin and others 2019). A spring ties each plate to its
// place. Contacts are far stiffer, so where there is room they win; where there is none they share
// the overlap out evenly instead of blowing up, and what is left of it is the pressure.
#include "effects/plates/collide.h"

#include "base/pool.h"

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

typedef struct solving {
    ens_crowd *crowd;
    float seconds, kept; // of a substep, and of the speed over it
    float bounce;
    int done, substeps;
} solving;

// A run of close meetings.
typedef struct meeting_list {
    const uint32_t *at;
    uint32_t count;
} meeting_list;

static void divide_into_blocks(ens_crowd *crowd) {
    enum { FEWEST_PLATES = 400 }; // that are worth a task
    const ens_contacts *contacts = &crowd->contacts;
    const uint32_t count = contacts->statue->plate_count;
    crowd->block_count = 1;
    while (crowd->block_count < ENS_CROWD_BLOCKS && count / crowd->block_count >= 2 * FEWEST_PLATES)
        crowd->block_count *= 2;
    crowd->block_size = (count + crowd->block_count - 1) / crowd->block_count;
    for (uint32_t block = 0, seam = 0; block < crowd->block_count; block++) {
        while (seam < contacts->seam_count &&
               contacts->seams[seam].plates[0] / crowd->block_size <= block)
            seam++;
        crowd->first_seam[block + 1] = seam;
    }
}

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
    divide_into_blocks(crowd);
    crowd->inner = ENS_NEW(arena, uint32_t, 2 * (size_t)crowd->contacts.seam_count);
    crowd->outer = ENS_NEW(arena, uint32_t, 2 * (size_t)crowd->contacts.seam_count);
    return ens_arena_status(arena);
}

static ens_range plates_of(const ens_crowd *crowd, uint32_t block) {
    const uint32_t end = (block + 1) * crowd->block_size,
                   count = crowd->contacts.statue->plate_count;
    return (ens_range){block * crowd->block_size, end < count ? end : count};
}

static meeting_list inner_meetings(const ens_crowd *crowd, uint32_t block) {
    return (meeting_list){crowd->inner + 2 * (size_t)crowd->first_seam[block],
                          crowd->inner_count[block]};
}

static meeting_list outer_meetings(const ens_crowd *crowd, uint32_t block) {
    return (meeting_list){crowd->outer + 2 * (size_t)crowd->first_seam[block],
                          crowd->outer_count[block]};
}

// A slope counts as whole, so that a wall that faces out of the plane is not shoved hard.
static void set_stiffness(const ens_crowd *crowd, ens_meeting *meeting) {
    ens_lanes mobility = {0};
    for (int side = 0; side < 2; side++)
        mobility += (1 + meeting->slopes[side].z * meeting->slopes[side].z) *
                    crowd->mobility[meeting->plates[side]];
    meeting->stiffness = RELAXATION / mobility;
}

// Lists the close meetings, taking turns from far apart, so that one seldom has to wait for a plate
// that the one before is still moving.
static void list_meetings(ens_crowd *crowd, uint32_t block) {
    enum { STRANDS = 8 };
    const ens_contacts *contacts = &crowd->contacts;
    const ens_range plates = plates_of(crowd, block);
    const uint32_t first = crowd->first_seam[block], seams = crowd->first_seam[block + 1] - first;
    const uint32_t length = (2 * seams + STRANDS - 1) / STRANDS;
    uint32_t inner = 2 * first, outer = 2 * first;
    for (uint32_t place = 0; place < length; place++)
        for (uint32_t i = place; i < 2 * seams; i += length) {
            const uint32_t number = first + (i < seams ? i : contacts->seam_count + i - seams);
            if (!contacts->is_close[number])
                continue;
            ens_meeting *meeting = &contacts->meetings[number];
            set_stiffness(crowd, meeting);
            if (meeting->plates[0] - plates.first < crowd->block_size &&
                meeting->plates[1] - plates.first < crowd->block_size)
                crowd->inner[inner++] = number;
            else
                crowd->outer[outer++] = number;
        }
    crowd->inner_count[block] = inner - 2 * first;
    crowd->outer_count[block] = outer - 2 * first;
}

static void coast(const ens_crowd *shared, ens_range plates, float seconds, float kept) {
    const ens_crowd crowd = *shared;
    for (uint32_t plate = plates.first; plate < plates.end; plate++) {
        const ens_lanes offset = crowd.starts[plate] = crowd.offsets[plate];
        const float reach = crowd.spring_reach[plate];
        const float pull = SPRING_RATE * SPRING_RATE * seconds * reach /
                           sqrtf(reach * reach + lanes_dot(offset, offset));
        crowd.offsets[plate] += (crowd.velocities[plate] * kept - offset * pull) * seconds;
    }
}

// The strands of a list defeat the processor's own look-ahead.
static void prefetch_meeting(const ens_crowd *crowd, meeting_list close, uint32_t present) {
    enum { AHEAD = 16, CACHE_LINE = 64 };
    if (present + AHEAD >= close.count)
        return;
    const char *meeting = (const char *)&crowd->contacts.meetings[close.at[present + AHEAD]];
    for (size_t offset = 0; offset < sizeof(ens_meeting); offset += CACHE_LINE)
        __builtin_prefetch(meeting + offset);
}

ENS_VECTORIZED_WHOLE static void push_apart(const solving *work, meeting_list close) {
    const ens_crowd crowd = *work->crowd;
    // The share of the skin's move that is still ahead.
    const float to_come = 1 - (float)(work->done + 1) / (float)work->substeps,
                bounce = work->bounce;
    const ens_lanes zero = {0};
    const ens_lane_mask is_touch = {-1, -1, -1, 0};
    for (uint32_t i = 0; i < close.count; i++) {
        prefetch_meeting(&crowd, close, i);
        ens_meeting *meeting = &crowd.contacts.meetings[close.at[i]];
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

static void take_speeds(const ens_crowd *shared, ens_range plates, float seconds) {
    const ens_crowd crowd = *shared;
    for (uint32_t plate = plates.first; plate < plates.end; plate++) {
        crowd.offsets[plate] = ens_within_reach(crowd.offsets[plate], crowd.reach[plate]);
        crowd.velocities[plate] = (crowd.offsets[plate] - crowd.starts[plate]) * (1 / seconds);
    }
}

static void clear_presses(const ens_crowd *crowd, ens_range plates) {
    const uint32_t *nodes = crowd->contacts.outlines->first;
    memset(crowd->presses + plates.first, 0, (plates.end - plates.first) * sizeof *crowd->presses);
    memset(crowd->node_depths + nodes[plates.first], 0,
           (nodes[plates.end] - nodes[plates.first]) * sizeof *crowd->node_depths);
}

static void measure_presses(const ens_crowd *crowd, meeting_list close) {
    for (uint32_t i = 0; i < close.count; i++) {
        prefetch_meeting(crowd, close, i);
        ens_meeting *meeting = &crowd->contacts.meetings[close.at[i]];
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
            if (depths[end / 2] > 0) // a row with no touch may name any plate's node
                *depth = most(*depth, depths[end / 2]);
        }
    }
}

// All that a block does alone, from the end of one substep to the end of the next.
static ensue_status advance_blocks(void *user, size_t begin, size_t end) {
    const solving *work = user;
    for (uint32_t block = (uint32_t)begin; block < end; block++) {
        const ens_range plates = plates_of(work->crowd, block);
        if (work->done == 0)
            list_meetings(work->crowd, block);
        else
            take_speeds(work->crowd, plates, work->seconds);
        if (work->done < work->substeps) {
            coast(work->crowd, plates, work->seconds, work->kept);
            push_apart(work, inner_meetings(work->crowd, block));
        } else {
            clear_presses(work->crowd, plates);
            measure_presses(work->crowd, inner_meetings(work->crowd, block));
        }
    }
    return ENSUE_OK;
}

ensue_status ens_crowd_step(ensue_context *context, ens_crowd *crowd, float seconds, float bounce) {
    solving work = {crowd, .bounce = bounce,
                    .substeps = (int)most(roundf(seconds * SUBSTEPS_A_SECOND), 1)};
    work.seconds = seconds / (float)work.substeps;
    work.kept = expf(-work.seconds * (float)ens_lerp(DEAD_DRAG, LIVELY_DRAG, sqrtf(bounce)));
    for (; work.done <= work.substeps; work.done++) {
        ENS_TRY(ens_parallel_for(context, crowd->block_count, 1, advance_blocks, &work));
        for (uint32_t block = 0; block < crowd->block_count; block++)
            if (work.done < work.substeps)
                push_apart(&work, outer_meetings(crowd, block));
            else
                measure_presses(crowd, outer_meetings(crowd, block));
    }
    return ENSUE_OK;
}
