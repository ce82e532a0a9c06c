#include "effects/plates/contacts.h"

#include <stdlib.h>

// In plate widths:
static const float MARGIN = 0.15f;    // a wider gap will not close within one step
static const float SHALLOW = 0.1f;    // an overlap that needs no second look
static const float MOST_ASIDE = 0.3f; // plates farther apart in height pass each other

enum { LONGEST_WALK = 12 }; // edges

// A node against an edge of another plate.
typedef struct touch {
    ens_lanes normal;
    float gap;
    float along; // the edge, 0 to 1
    uint32_t edge, node;
} touch;

ENS_VECTORIZED_WHOLE void ens_contacts_place(ens_contacts *contacts, uint32_t number,
                                             const ens_plate_fit *fit,
                                             const ens_plate_state *state) {
    const ens_outlines outlines = *contacts->outlines;
    const ens_plate *plate = &contacts->statue->plates[number];
    const ens_placing placing = ens_place_plate(plate, fit, state, 0);
    const ens_frame *frame = &placing.moved;
    contacts->plates[number] =
        (ens_placed_plate){*frame,
                           state->offset,
                           {frame->y * fit->curve[0][0] - frame->x * fit->curve[0][1],
                            frame->y * fit->curve[1][0] - frame->x * fit->curve[1][1],
                            frame->z * (plate->flatness / plate->gyration)}};
    const uint32_t first = outlines.first[number], end = outlines.first[number + 1];
    ens_placed_edge *edges = contacts->edges;
    for (uint32_t node = first; node < end; node++) {
        ens_prefetch_ahead(&outlines.points[node]);
        ens_prefetch_ahead(&outlines.on_skin[node]);
        ens_prefetch_ahead(&edges[node]);
        const ens_spot spot =
            ens_place_point(&placing, &outlines.points[node], outlines.on_skin[node]);
        edges[node].at = spot.at;
        edges[node].outward = spot.normal;
    }
    for (uint32_t node = first; node < end; node++) {
        ens_placed_edge *edge = &edges[node];
        edge->along = edges[outlines.links[node].next].at - edge->at;
        edge->outward = lanes_unit(lanes_cross(edge->along, edge->outward), (ens_lanes){0});
        // An edge with no length puts every point at NaN along it, which a walk passes over.
        edge->per_along = edge->along / lanes_dot(edge->along, edge->along);
    }
}

static float place_along(const ens_placed_edge *edge, ens_lanes point) {
    return lanes_dot(point - edge->at, edge->per_along);
}

static ens_lanes from_edge(const ens_contacts *contacts, const touch *t) {
    const ens_placed_edge *edge = &contacts->edges[t->edge];
    return contacts->edges[t->node].at - edge->at - edge->along * t->along;
}

// Walks along an outline from `edge` until the node is abreast of an edge or a corner.
static inline touch walk_to(const ens_contacts *contacts, uint32_t node, uint32_t edge) {
    const ens_placed_edge *edges = contacts->edges;
    const ens_lanes point = edges[node].at;
    touch t = {edges[edge].outward, INFINITY, place_along(&edges[edge], point), edge, node};
    const bool forwards = !(t.along < 0);
    for (int walked = 0; !(t.along >= 0 && t.along <= 1); walked++) {
        if (walked == LONGEST_WALK)
            return t;
        const ens_outline_links *links = &contacts->outlines->links[t.edge];
        const uint32_t beyond = forwards ? links->next : links->previous;
        t.along = place_along(&edges[beyond], point);
        t.edge = beyond;
        if (forwards ? t.along < 0 : t.along > 1) {
            t.normal = lanes_unit(t.normal + edges[beyond].outward, t.normal);
            t.along = !forwards;
        } else {
            t.normal = edges[beyond].outward;
        }
    }
    t.gap = lanes_dot(from_edge(contacts, &t), t.normal);
    return t;
}

// A node that seems deep behind one edge may have come in by another, or be outside altogether.
static touch look_again(const ens_contacts *contacts, touch walked) {
    const uint32_t plate = contacts->outlines->links[walked.edge].plate,
                   *first = contacts->outlines->first;
    const ens_lanes point = contacts->edges[walked.node].at;
    uint32_t nearest = walked.edge;
    float least_squared = walked.gap * walked.gap;
    for (uint32_t i = first[plate]; i < first[plate + 1]; i++) {
        const ens_placed_edge *edge = &contacts->edges[i];
        const ens_lanes away =
            point - edge->at - edge->along * least(most(place_along(edge, point), 0), 1);
        const float squared = lanes_dot(away, away);
        nearest = squared < least_squared ? i : nearest;
        least_squared = least(squared, least_squared);
    }
    return nearest == walked.edge ? walked : walk_to(contacts, walked.node, nearest);
}

// Round a thin limb or in a fold, a node can be behind an edge's line and nowhere near its plate.
static touch confirmed(const ens_contacts *contacts, touch t, float width) {
    if (t.gap < -SHALLOW * width)
        t = look_again(contacts, t);
    const ens_placed_edge *edges = contacts->edges;
    const ens_lanes aside = from_edge(contacts, &t) - t.normal * t.gap;
    const ens_lanes facing =
        edges[t.node].outward + edges[contacts->outlines->links[t.node].previous].outward;
    if (!(lanes_dot(aside, aside) < MOST_ASIDE * MOST_ASIDE * width * width &&
          lanes_dot(facing, t.normal) < 0))
        t.gap = INFINITY;
    return t;
}

static uint32_t plate_across(const ens_outlines *outlines, uint32_t edge) {
    const uint32_t across = outlines->links[edge].across;
    return across == ENS_NONE ? ENS_NONE : outlines->links[across].plate;
}

// Whether the node has slid past the end of its seam, to a plate that no other probe of its tests.
static bool has_slid_on(const ens_outlines *outlines, const touch *t) {
    const ens_outline_links *own = &outlines->links[t->node];
    const uint32_t plate = plate_across(outlines, t->edge);
    return plate != own->plate && plate != ENS_NONE && plate != plate_across(outlines, t->node) &&
           plate != plate_across(outlines, own->previous);
}

// Fills a meeting, which has its plates, from its rows. A gap beyond `far` counts as that.
static void fill_meeting(const ens_contacts *contacts, const touch rows[4], float far,
                         ens_meeting *meeting) {
    ens_lanes points[4], normals[4], gaps;
    for (int i = 0; i < 4; i++) {
        const bool is_first_plates =
            contacts->outlines->links[rows[i].node].plate == meeting->plates[0];
        points[i] = contacts->edges[rows[i].node].at;
        normals[i] = rows[i].normal * (rows[i].gap < far ? is_first_plates ? 1.0f : -1.0f : 0);
        gaps[i] = least(rows[i].gap, far);
    }
    for (int i = 0; i < ENS_TOUCH_ROWS; i++) {
        meeting->nodes[i][0] = rows[i].node;
        meeting->nodes[i][1] =
            rows[i].along < 0.5f ? rows[i].edge : contacts->outlines->links[rows[i].edge].next;
    }
    const ens_quartet at = quartet(points[0], points[1], points[2], points[3]);
    ens_quartet normal = quartet(normals[0], normals[1], normals[2], normals[3]);
    meeting->closing = meeting->last_gaps - gaps;
    for (int side = 0; side < 2; side++) {
        const ens_placed_plate *plate = &contacts->plates[meeting->plates[side]];
        const ens_quartet moment =
            quartet_cross(quartet_sub(at, quartet_all(plate->frame.origin)), normal);
        meeting->slopes[side] = (ens_quartet){quartet_dot(normal, quartet_all(plate->frame.x)) +
                                                  quartet_dot(moment, quartet_all(plate->turns[0])),
                                              quartet_dot(normal, quartet_all(plate->frame.y)) +
                                                  quartet_dot(moment, quartet_all(plate->turns[1])),
                                              quartet_dot(moment, quartet_all(plate->turns[2]))};
        gaps -= quartet_dot(meeting->slopes[side], quartet_all(plate->offset));
        normal = quartet_scale(normal, lanes_all(-1));
    }
    meeting->gaps = gaps;
}

static touch slip_of(const ens_contacts *contacts, const ens_seam *seam) {
    touch slip = {lanes_unit(contacts->edges[seam->grip.edge].along, (ens_lanes){0}), 0,
                  seam->grip_along, seam->grip.edge, seam->grip.node};
    slip.gap = lanes_dot(from_edge(contacts, &slip), slip.normal);
    return slip;
}

static void meet_third_plate(ens_contacts *contacts, uint32_t seam, touch t, float width,
                             const float *mobility) {
    const uint32_t number = contacts->seam_count + seam;
    const bool was_close = contacts->is_close[number];
    contacts->is_close[number] = false;
    if (!(t.gap < MARGIN * width))
        return;
    const touch none = {.gap = INFINITY, .node = t.node};
    const touch rows[4] = {confirmed(contacts, t, width), none, none, none};
    ens_meeting *meeting = &contacts->meetings[number];
    meeting->plates[0] = contacts->outlines->links[t.node].plate;
    meeting->plates[1] = contacts->outlines->links[t.edge].plate;
    if (!was_close) // an overlap that is new comes on over the step
        meeting->last_gaps = (ens_lanes){most(t.gap, 0), width, width, width};
    fill_meeting(contacts, rows, width, meeting);
    contacts->is_close[number] = rows[0].gap < MARGIN * width &&
                                 mobility[meeting->plates[0]] + mobility[meeting->plates[1]] > 0;
}

void ens_contacts_prefetch(const ens_contacts *contacts, uint32_t number) {
    const ens_range probes = contacts->seams[number].probes;
    for (uint32_t i = probes.first; i < probes.end; i++) {
        const uint32_t node = contacts->probes[i].node;
        ens_prefetch_ahead(&contacts->probes[i]);
        __builtin_prefetch(&contacts->edges[node].at);
        __builtin_prefetch(&contacts->edges[node].per_along);
        __builtin_prefetch(&contacts->outlines->links[node]);
    }
    __builtin_prefetch(&contacts->meetings[number].last_gaps);
}

ENS_VECTORIZED_WHOLE void ens_contacts_find(ens_contacts *contacts, uint32_t number,
                                            const float *mobility) {
    const ens_seam *seam = &contacts->seams[number];
    ens_meeting *meeting = &contacts->meetings[number];
    if (!mobility || mobility[seam->plates[0]] + mobility[seam->plates[1]] == 0) {
        contacts->is_close[number] = contacts->is_close[contacts->seam_count + number] = false;
        meeting->last_gaps = (ens_lanes){0};
        return;
    }
    const ens_plate *plates = contacts->statue->plates;
    const float width = least(plates[seam->plates[0]].width, plates[seam->plates[1]].width);
    const touch none = {.gap = INFINITY, .node = seam->grip.node};
    touch rows[4] = {none, none, none, slip_of(contacts, seam)}, third = none;
    float rest_gaps[ENS_TOUCH_ROWS] = {0};
    for (const ens_probe *probe = &contacts->probes[seam->probes.first];
         probe < &contacts->probes[seam->probes.end]; probe++) {
        const touch t = walk_to(contacts, probe->node, probe->edge);
        if (t.gap - probe->rest_gap < rows[probe->row].gap - rest_gaps[probe->row]) {
            rows[probe->row] = t;
            rest_gaps[probe->row] = probe->rest_gap;
        }
        if (t.edge != probe->edge && t.gap < MARGIN * width &&
            has_slid_on(contacts->outlines, &t)) {
            touch on = walk_to(contacts, t.node, contacts->outlines->links[t.edge].across);
            on.gap -= probe->rest_gap;
            third = on.gap < third.gap ? on : third;
        }
    }
    bool is_close = false;
    for (int row = 0; row < ENS_TOUCH_ROWS; row++) {
        if (rows[row].gap < width)
            rows[row] = confirmed(contacts, rows[row], width);
        rows[row].gap -= rest_gaps[row];
        is_close |= rows[row].gap < MARGIN * width;
    }
    fill_meeting(contacts, rows, width, meeting);
    contacts->is_close[number] = is_close;
    if (!is_close)
        meeting->last_gaps -= meeting->closing;
    meet_third_plate(contacts, number, third, width, mobility);
}

typedef struct listed_probe {
    uint32_t plates[2]; // the lower number first
    ens_probe probe;
} listed_probe;

static int by_seam(const void *a, const void *b) {
    const listed_probe *p = a, *q = b;
    const uint32_t first[] = {p->plates[0], p->plates[1], p->probe.node};
    const uint32_t second[] = {q->plates[0], q->plates[1], q->probe.node};
    for (int i = 0; i < 3; i++)
        if (first[i] != second[i])
            return first[i] < second[i] ? -1 : 1;
    return 0;
}

// Each node is tested against the plates beside its two edges. Gives the number of probes.
static uint32_t list_probes(const ens_contacts *contacts, listed_probe *listed) {
    const ens_outlines *outlines = contacts->outlines;
    uint32_t count = 0;
    for (uint32_t node = 0; node < outlines->count; node++)
        for (int behind = 0; behind < 2; behind++) {
            const uint32_t own = outlines->links[node].plate,
                           edge = behind ? outlines->links[node].previous : node;
            const uint32_t other = plate_across(outlines, edge);
            if (other == ENS_NONE || (behind && other == plate_across(outlines, node)))
                continue;
            const touch t = walk_to(contacts, node, outlines->links[edge].across);
            if (isfinite(t.gap))
                listed[count++] =
                    (listed_probe){{own < other ? own : other, own < other ? other : own},
                                   {node, outlines->links[edge].across, 0, t.gap}};
        }
    qsort(listed, count, sizeof *listed, by_seam);
    return count;
}

static ens_lanes farthest_probe(const ens_contacts *contacts, ens_range probes, ens_lanes from) {
    ens_lanes farthest = from;
    for (uint32_t i = probes.first; i < probes.end; i++) {
        const ens_lanes at = contacts->edges[contacts->probes[i].node].at;
        farthest = lanes_length(at - from) > lanes_length(farthest - from) ? at : farthest;
    }
    return farthest;
}

// Deals the probes into rows by their places between the seam's ends, and grips it in the middle.
static void divide_seam(ens_contacts *contacts, ens_seam *seam) {
    const ens_lanes start = farthest_probe(
        contacts, seam->probes, contacts->edges[contacts->probes[seam->probes.first].node].at);
    const ens_lanes way = farthest_probe(contacts, seam->probes, start) - start;
    float off_middle = INFINITY;
    for (ens_probe *probe = &contacts->probes[seam->probes.first];
         probe < &contacts->probes[seam->probes.end]; probe++) {
        const float share =
            most(lanes_dot(contacts->edges[probe->node].at - start, way) / lanes_dot(way, way), 0);
        probe->row = (uint32_t)least(share * ENS_TOUCH_ROWS, ENS_TOUCH_ROWS - 1);
        if (fabsf(share - 0.5f) < off_middle) {
            off_middle = fabsf(share - 0.5f);
            seam->grip = *probe;
        }
    }
    const float along =
        place_along(&contacts->edges[seam->grip.edge], contacts->edges[seam->grip.node].at);
    seam->grip_along = isfinite(along) ? along : 0;
}

ensue_status ens_contacts_create(ens_arena *arena, const ens_statue *statue,
                                 const ens_outlines *outlines, ens_contacts *contacts) {
    ENS_SCRATCH(scratch);
    *contacts = (ens_contacts){.statue = statue,
                               .outlines = outlines,
                               .probes = ENS_NEW(arena, ens_probe, 2 * (size_t)outlines->count),
                               .plates = ENS_NEW(arena, ens_placed_plate, statue->plate_count),
                               .edges = ENS_NEW(arena, ens_placed_edge, outlines->count)};
    listed_probe *listed = ENS_NEW_RAW(&scratch, listed_probe, 2 * (size_t)outlines->count);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t plate = 0; plate < statue->plate_count; plate++)
        ens_contacts_place(contacts, plate, &(ens_plate_fit){.frame = statue->rest_frames[plate]},
                           &(ens_plate_state){0});

    const uint32_t count = list_probes(contacts, listed);
    ENS_LIST(ens_seam) seams = {0};
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const uint32_t *plates = listed[first].plates;
        for (; end < count && listed[end].plates[0] == plates[0] &&
               listed[end].plates[1] == plates[1];
             end++)
            contacts->probes[end] = listed[end].probe;
        ens_seam seam = {{plates[0], plates[1]}, {first, end}};
        divide_seam(contacts, &seam);
        ENS_TRY(ENS_PUSH(arena, seams, seam));
    }
    contacts->seams = seams.at;
    contacts->seam_count = (uint32_t)seams.count;
    contacts->meetings = ENS_NEW(arena, ens_meeting, 2 * seams.count);
    contacts->is_close = ENS_NEW(arena, bool, 2 * seams.count);
    ENS_TRY(ens_arena_status(arena));
    for (size_t i = 0; i < seams.count; i++)
        memcpy(contacts->meetings[i].plates, seams.at[i].plates, sizeof seams.at[i].plates);
    return ENSUE_OK;
}
