// A skin as contact sees it: what is worked out once at rest, its maps, and its pose before
// contact.
#pragma once

#include "geometry/geodesic.h"
#include <ensue/contact.h>

enum { ENS_FLESH_PROBES = 63, ENS_FLESH_MAPS = ENSUE_MAP_MAX_DEPTH + 1 };

// A place on one of the skin's triangles. There is none if the first point is ENS_NONE.
typedef struct ens_flesh_link {
    uint32_t points[3];
    float weights[3];
} ens_flesh_link;

// Each point has two links, by which a push reaches it other than along the surface.
enum {
    ENS_LINK_ACROSS, // to the far side of its own shell
    ENS_LINK_GLUE,   // to a shell that its own is attached to, as a belt is to a belly
    ENS_LINKS
};

// A point that takes on the bulge of the largest shell that its own is attached to.
typedef struct ens_flesh_rider {
    uint32_t point;
    float weight;
    ens_flesh_link host;
} ens_flesh_rider;

typedef struct ens_flesh {
    ensue_context *context;
    ens_mesh rest;
    float size;       // the diagonal at rest
    ens_v3 *points;   // posed
    ens_box box;      // posed
    bool is_mirrored; // posed
    ens_v3 *normals;  // posed; NaN until ens_flesh_posed_normal has been asked

    // Points that coincide are welded. Only the first of them is part of the tables below.
    uint32_t *coincident; // at rest
    uint32_t *weld;       // in this pose
    ens_indices copies;   // the points that coincide at rest with an earlier one

    ens_arena tables; // holds all from here to the maps
    ens_rings fans;   // wound outwards
    bool is_closed;
    ens_mesh sample;  // of its triangles, at rest
    ens_groups faces; // round each point
    float *area;      // each point's share, at rest
    float *girth;     // how thick the body is at each point
    uint32_t *shell, shell_count;
    struct ens_flesh_shell {
        float area;
        bool is_sheet; // it has no inside, like a cape
    } * shells;
    float whole_area;
    ens_flesh_link *links;             // ENS_LINKS for each point
    ens_groups followers;              // the links that lead to each point, as 3 * link + corner
    ENS_LIST(ens_flesh_rider) riders;  // those of larger shells first
    uint32_t probes[ENS_FLESH_PROBES]; // points spread evenly by area
    // Small clusters of points let a frame skip most of the skin. A cluster's box also holds its
    // fringe: the other ends of its edges.
    ens_groups clusters, fringes;
    uint32_t *cluster; // of each point
    ens_box *cluster_boxes;
    float *margin; // from each point to another region; NULL until needed

    float *maps[ENS_FLESH_MAPS]; // NULL where there is none
    float deepest_map;           // the largest value of ENSUE_MAP_MAX_DEPTH
} ens_flesh;

// The skin must stay where it is, and is freed with `arena`.
ensue_status ens_flesh_create(ensue_context *context, ens_arena *arena, const ensue_mesh *rest,
                              ens_flesh *skin);
ensue_status ens_flesh_pose(ens_flesh *skin, const ens_v3 *points);
// Fails if the last pose ran out of memory and left it with no tables.
ensue_status ens_flesh_check(const ens_flesh *skin);
// Fills links, followers, riders and girth.
ensue_status ens_flesh_find_links(ens_flesh *skin, uint32_t (*triangles)[3],
                                  uint32_t triangle_count);

// `points` are the skin's own: at rest or posed.
ens_v3 ens_flesh_normal(const ens_flesh *skin, const ens_v3 *points, uint32_t point);
// Kept until the next pose. Threads may ask at once, but not for the same point.
static inline ens_v3 ens_flesh_posed_normal(const ens_flesh *skin, uint32_t point) {
    if (isnan(skin->normals[point].x))
        skin->normals[point] = ens_flesh_normal(skin, skin->points, point);
    return skin->normals[point];
}

// A vector at rest, turned as the skin has turned at a point.
ens_v3 ens_flesh_turn(const ens_flesh *skin, uint32_t point, ens_v3 vector);

static inline float ens_flesh_map(const ens_flesh *skin, ensue_contact_map map, uint32_t point) {
    return skin->maps[map] ? skin->maps[map][point] : 1;
}

static inline bool ens_flesh_same_region(const ens_flesh *skin, uint32_t a, uint32_t b) {
    const float *regions = skin->maps[ENSUE_MAP_REGION];
    return !regions || regions[a] == regions[b];
}

static inline bool ens_flesh_is_sheet(const ens_flesh *skin, uint32_t point) {
    return skin->shells[skin->shell[point]].is_sheet;
}

static inline ens_v3 ens_flesh_link_blend(const ens_flesh_link *link, const ens_v3 *values) {
    ens_v3 sum = {0};
    for (int i = 0; i < 3; i++)
        sum = v3_madd(sum, values[link->points[i]], link->weights[i]);
    return sum;
}

// Loops over the far edges of the triangles round a point. Inside the surface, `edge->a` is each
// neighbour once; on a border, one neighbour is only an `edge->b`.
#define ENS_EACH_FAN_EDGE(edge, skin, point)                                                       \
    for (const ens_edge *(edge) = (skin)->fans.far_edges + (skin)->fans.start[point],              \
                        *last_ = (skin)->fans.far_edges + (skin)->fans.start[(point) + 1];         \
         (edge) < last_; (edge)++)

// The mean of a value over a point's neighbours.
static inline ens_v3 ens_flesh_mean_round(const ens_flesh *skin, const ens_v3 *values,
                                          uint32_t point) {
    ens_v3 sum = {0};
    ENS_EACH_FAN_EDGE(edge, skin, point)
        sum = v3_add(sum, v3_add(values[edge->a], values[edge->b]));
    return v3_scale(sum, 0.5f / (float)(skin->fans.start[point + 1] - skin->fans.start[point]));
}
