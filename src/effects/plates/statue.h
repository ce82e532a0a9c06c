// What is fixed for the shot: the plates, laid out for the loops that move them.
//
// Each plate has a frame of its own, with the origin at its centre and z along its normal. A plate
// is one or more shards, and each of its shards has a run of points and of corners in the result.
#pragma once

#include "effects/plates/pattern.h"
#include "effects/plates/posed_skin.h"
#include "geometry/combine.h"

enum { ENS_PLATE_GRAIN = 32 }; // plates to a task

typedef struct ens_range {
    uint32_t first, end;
} ens_range;

// A point on the outside of a plate.
typedef struct ens_plate_point {
    ens_v3 rest, normal; // in the plate's frame
    ens_anchor anchor;
    float thickness;
    uint32_t under; // the point of the skin beneath that is nearest at rest
} ens_plate_point;

// Four of a shard's points, laid out to be worked on at once. The last group repeats a point.
typedef struct ens_point_group {
    ens_quartet rest, normal;
    ens_lanes thickness;
} ens_point_group;

// One of the places in a group's four anchors. Most groups need only one or two.
typedef struct ens_group_place {
    uint32_t points[4];
    float weights[4];
} ens_group_place;

// A plate's centre and turn are linear in the skin's points, so it is fitted to those directly.
typedef struct ens_fit_term {
    ens_v3 moment; // the point's share of the plate's area, times where that lies in its frame
    float share;
} ens_fit_term;

typedef struct ens_area_term {
    uint32_t face;
    float share; // of the skin's face that the plate covers
} ens_area_term;

typedef struct ens_plate {
    ens_range shards, points, groups, places, fit_terms, area_terms;
    float area, width;
    float span;      // its width, or less on a thin part: what its sliding and buckling scale with
    ens_v3 facing;   // its area vector over its area
    float spread[3]; // the mean of xx, xy and yy over it
    float gyration;  // the radius that its mass turns at
    float flatness;  // 1, down to 0 for a plate that wraps round a limb and so is caught on it
    float clearance; // the least between its underside and the skin beneath, at rest
    float inset;     // of the skin beneath, at one of its points
    float rigidity;  // the map's share of the setting
    float loose[2];  // the way that it tilts when parted; up to 1 long
    float crest;     // 1 if its middle rises as it buckles, -1 if that stays low
} ens_plate;

typedef struct ens_shard {
    ens_range points, groups, corners;
} ens_shard;

// A point of the skin beneath.
typedef struct ens_under_point {
    ens_anchor anchor;
    float deepest; // that it can be pressed further without passing the middle of the body
} ens_under_point;

typedef enum ens_side { ENS_SIDE_OUTER, ENS_SIDE_INNER, ENS_SIDE_UNDER } ens_side;

// The faces of the result. Its points are the plates' outsides, the same again for their undersides
// if they have thickness, and then the skin beneath.
typedef struct ens_result_faces {
    ens_mesh mesh; // with no positions
    uint32_t first_under_point, first_under_corner;
    int32_t *pieces, *sides; // of each face; a chip counts as its plate
    uint32_t *shards;        // of each face; ENS_NONE beneath
    ens_origins origins;
    // What each plate corner's normal adds to its point's, in the plate's frame. NULL when the
    // points' normals will do.
    ens_v3 *creases;
} ens_result_faces;

typedef struct ens_statue {
    uint32_t plate_count, shard_count, point_count;
    ens_plate *plates;
    ens_frame *rest_frames;
    ens_shard *shards;
    ens_plate_point *points;
    ens_point_group *groups;
    uint8_t *group_widths; // how many places each group has
    ens_group_place *places;
    ens_fit_term *fit_terms;
    uint32_t *fit_points; // of the skin, for each term
    ens_area_term *area_terms;
    float width; // of a plate of average area
    bool is_solid, encases;

    float *insets; // of each skin point, from the plates' outside to the skin beneath
    ens_under_point *under;
    ens_rings under_rings;

    ens_result_faces result;
} ens_statue;

// Also makes the surface that the plates ride, in its rest pose.
ensue_status ens_statue_create(ensue_context *context, ens_arena *arena,
                               const ens_pattern_setup *setup, const ens_pattern *pattern,
                               ens_posed_skin *surface, ens_statue *statue);

// A point of a split sheet as a point of one of the statue's plates.
ens_plate_point ens_statue_point(const ens_statue *statue, const ens_posed_skin *rest,
                                 const ens_sheet *sheet, uint32_t point, uint32_t plate);
