#include "effects/plates/contacts.h"

static const float MARGIN = 0.12f; // in widths: a wider gap will not close within one step
static const float MOST_ASIDE = 0.3f; // in widths: plates farther apart in height pass each other
enum { LONGEST_WALK = 12 };        // edges

// A node against an edge of another plate.
typedef struct touch {
    uint32_t edge;
    float along; // 0 to 1
    float gap;
    ens_lanes normal;
} touch;

void ens_contacts_begin_step(ens_contacts *contacts) {
    ens_placed_edge *spare = contacts->edges_before;
    contacts->edges_before = contacts->edges;
    contacts->edges = spare;
}

static ens_placed_plate placed_plate(const ens_plate *plate, const ens_plate_fit *fit, const ens_frame *frame, ens_lanes offset) {
    // The axes that it turns about for each part of its offset: it rolls as it slides.
    const ens_lanes roll_x = frame->y * fit->curve[0][0] - frame->x * fit->curve[0][1];
    const ens_lanes roll_y = frame->y * fit->curve[1][0] - frame->x * fit->curve[1][1];
    const ens_lanes spin = frame->z * (plate->flatness / plate->gyration);
    ens_placed_plate placed = {*frame, offset};
    for (int axis = 0; axis < 3; axis++) {
        placed.by_push[axis] = (ens_lanes){frame->x[axis], frame->y[axis]};
        placed.by_moment[axis] = (ens_lanes){roll_x[axis], roll_y[axis], spin[axis]};
    }
    return placed;
}

void ens_contacts_place(ens_contacts *contacts, uint32_t plate, const ens_plate_fit *fit,
                        const ens_plate_state *state) {
    const ens_outlines *outlines = contacts->outlines;
    const ens_placing placing = ens_place_plate(&contacts->statue->plates[plate], fit, state, 0);
    const uint32_t first = outlines->first[plate], end = outlines->first[plate + 1];
    ens_placed_edge *edges = contacts->edges;
    contacts->plates[plate] = placed_plate(&contacts->statue->plates[plate], fit, &placing.moved, state->offset);
    for (uint32_t node = first; node < end; node++) {
        const ens_spot spot =
            ens_place_point(&placing, &outlines->points[node], outlines->on_skin[node]);
        edges[node].at = spot.at;
        edges[node].outward = spot.normal;
    }
    for (uint32_t node = first; node < end; node++) {
        ens_placed_edge *edge = &edges[node];
        edge->along = edges[outlines->links[node].next].at - edge->at;
        edge->outward = lanes_unit(lanes_cross(edge->along, edge->outward), (ens_lanes){0});
        const float length_squared = lanes_dot(edge->along, edge->along);
        edge->per_length_squared = length_squared > 0 ? 1 / length_squared : 0;
    }
}

// Where the point lies along the edge's line. An edge with no length is passed in either direction.
static float place_along(const ens_placed_edge *edge, ens_lanes point, float otherwise) {
    return edge->per_length_squared > 0
               ? lanes_dot(point - edge->at, edge->along) * edge->per_length_squared
               : otherwise;
}

// Walks along an outline from `edge` until the point is abreast of an edge or a corner.
static touch walk_to(const ens_contacts *contacts, ens_lanes point, uint32_t edge) {
    const ens_placed_edge *edges = contacts->edges;
    float along = place_along(&edges[edge], point, 2);
    const bool forwards = along > 1;
    ens_lanes normal = edges[edge].outward;
    for (int walked = 0; along < 0 || along > 1; walked++) {
        if (walked == LONGEST_WALK)
            return (touch){edge, 0, INFINITY};
        const ens_outline_links *links = &contacts->outlines->links[edge];
        const uint32_t beyond = forwards ? links->next : links->previous;
        along = place_along(&edges[beyond], point, forwards ? 2 : -1);
        if (forwards ? along < 0 : along > 1) {
            normal = lanes_unit(normal + edges[beyond].outward, normal);
            along = forwards ? 1 : 0;
        } else {
            edge = beyond;
            normal = edges[edge].outward;
        }
    }
    return (touch){edge, along,
                   lanes_dot(point - (edges[edge].at + edges[edge].along * along), normal), normal};
}

// A point that has come at a plate from the side may be behind one edge and yet outside the next.
static touch walk_round_to(const ens_contacts *contacts, ens_lanes point, uint32_t edge) {
    touch best = walk_to(contacts, point, edge);
    const ens_outline_links *links = &contacts->outlines->links[best.edge];
    for (int side = 0; side < 2 && best.gap < 0; side++) {
        const touch other = walk_to(contacts, point, side ? links->next : links->previous);
        if (fabsf(other.gap) < -best.gap)
            best = other;
    }
    return best;
}

static uint32_t plate_of(const ens_outlines *outlines, uint32_t node) {
    return node == ENS_NONE ? ENS_NONE : outlines->links[node].plate;
}

// The plates beside the node's two edges, and one more if it has slid past the end of its seam.
static int find_touches(const ens_contacts *contacts, uint32_t node,
                        touch touches[ENS_NODE_CONTACTS]) {
    const ens_outlines *outlines = contacts->outlines;
    const ens_outline_links *links = &outlines->links[node];
    const ens_lanes point = contacts->edges[node].at;
    const uint32_t ahead = links->across, behind = outlines->links[links->previous].across;
    const uint32_t plate_ahead = plate_of(outlines, ahead),
                   plate_behind = plate_of(outlines, behind);
    int count = 0;
    if (ahead != ENS_NONE)
        touches[count++] = walk_to(contacts, point, ahead);
    if (behind != ENS_NONE && plate_behind != plate_ahead)
        touches[count++] = walk_to(contacts, point, behind);
    for (int i = 0; i < count; i++) {
        const uint32_t beyond = outlines->links[touches[i].edge].across,
                       plate = plate_of(outlines, beyond);
        if (beyond != ENS_NONE && plate != links->plate && plate != plate_ahead &&
            plate != plate_behind) {
            touches[count] = walk_round_to(contacts, point, beyond);
            return count + 1;
        }
    }
    return count;
}

// How a gap along `normal` at `point` changes with a plate's offset.
static ens_lanes gap_slope(const ens_contacts *contacts, uint32_t plate, ens_lanes point,
                           ens_lanes normal) {
    const ens_placed_plate *placed = &contacts->plates[plate];
    const ens_lanes moment = lanes_cross(point - placed->frame.origin, normal);
    return placed->by_push[0] * normal[0] + placed->by_push[1] * normal[1] + placed->by_push[2] * normal[2] +
           placed->by_moment[0] * moment[0] + placed->by_moment[1] * moment[1] + placed->by_moment[2] * moment[2];
}

static float gap_across(const ens_placed_edge *edges, uint32_t node, const touch *t) {
    const ens_placed_edge *edge = &edges[t->edge];
    return lanes_dot(edges[node].at - (edge->at + edge->along * t->along), edge->outward);
}

// Round a thin limb or in a fold, a node can be behind an edge's line and yet nowhere near the plate.
static bool meets(const ens_contacts *contacts, uint32_t node, const touch *t) {
    const ens_outline_links *links = &contacts->outlines->links[node];
    const ens_placed_edge *edges = contacts->edges, *edge = &edges[t->edge];
    const ens_lanes aside = edges[node].at - (edge->at + edge->along * t->along) - t->normal * t->gap;
    const float most_aside = MOST_ASIDE * contacts->statue->plates[links->plate].width;
    return lanes_dot(aside, aside) < most_aside * most_aside &&
           lanes_dot(edges[node].outward + edges[links->previous].outward, t->normal) < 0;
}

void ens_contacts_find(ens_contacts *contacts, uint32_t plate, const float *mobility) {
    const ens_outlines *outlines = contacts->outlines;
    const float margin = MARGIN * contacts->statue->plates[plate].width;
    ens_plate_contact *found = ens_contacts_of(contacts, plate);
    uint32_t count = 0;
    for (uint32_t node = outlines->first[plate]; node < outlines->first[plate + 1]; node++) {
        touch touches[ENS_NODE_CONTACTS];
        const int touch_count = find_touches(contacts, node, touches);
        for (const touch *t = touches; t < touches + touch_count; t++) {
            const uint32_t other = outlines->links[t->edge].plate;
            if (!(t->gap < margin) || mobility[plate] + mobility[other] == 0 || !meets(contacts, node, t))
                continue;
            const ens_lanes point = contacts->edges[node].at;
            const ens_lanes own_slope = gap_slope(contacts, plate, point, t->normal);
            const ens_lanes other_slope = -gap_slope(contacts, other, point, t->normal);
            found[count++] =
                (ens_plate_contact){.own_slope = own_slope,
                                    .other_slope = other_slope,
                                    .gap = t->gap - contacts->rest_gaps[node] -
                                           lanes_dot(own_slope, contacts->plates[plate].offset) -
                                           lanes_dot(other_slope, contacts->plates[other].offset),
                                    .closing = gap_across(contacts->edges_before, node, t) -
                                               gap_across(contacts->edges, node, t),
                                    .other = other,
                                    .node = node};
        }
    }
    contacts->counts[plate] = count;
}

ensue_status ens_contacts_create(ens_arena *arena, const ens_statue *statue,
                                 const ens_outlines *outlines, ens_contacts *contacts) {
    *contacts = (ens_contacts){
        .statue = statue,
        .outlines = outlines,
        .plates = ENS_NEW(arena, ens_placed_plate, statue->plate_count),
        .edges = ENS_NEW(arena, ens_placed_edge, outlines->count),
        .edges_before = ENS_NEW(arena, ens_placed_edge, outlines->count),
        .rest_gaps = ENS_NEW(arena, float, outlines->count),
        .all = ENS_NEW_RAW(arena, ens_plate_contact, ENS_NODE_CONTACTS * (size_t)outlines->count),
        .counts = ENS_NEW(arena, uint32_t, statue->plate_count)};
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t plate = 0; plate < statue->plate_count; plate++)
        ens_contacts_place(contacts, plate, &(ens_plate_fit){.frame = statue->rest_frames[plate]},
                           &(ens_plate_state){0});
    for (uint32_t node = 0; node < outlines->count; node++) {
        touch touches[ENS_NODE_CONTACTS];
        float gap = MARGIN * statue->plates[outlines->links[node].plate].width / 4;
        for (int i = find_touches(contacts, node, touches); i-- > 0;)
            gap = least(gap, touches[i].gap);
        contacts->rest_gaps[node] = gap;
    }
    return ENSUE_OK;
}
