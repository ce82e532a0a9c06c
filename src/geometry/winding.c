#include "geometry/winding.h"

// A node counts as far beyond this many of its radii.
static const float FAR = 2;

typedef struct ens_dipole {
    ens_v3 centre, area_vector;
    float area, squared_far;
} dipole;

static dipole combine(dipole a, dipole b) {
    float area = a.area + b.area;
    return (dipole){.centre = v3_lerp(a.centre, b.centre, area > 0 ? b.area / area : 1),
                    .area_vector = v3_add(a.area_vector, b.area_vector),
                    .area = area};
}

static dipole triangle_dipole(const ens_bvh *bvh, uint32_t triangle) {
    const uint32_t *corners = bvh->triangles[triangle];
    ens_v3 a = bvh->points[corners[0]];
    ens_v3 ab = v3_sub(bvh->points[corners[1]], a), ac = v3_sub(bvh->points[corners[2]], a);
    ens_v3 area_vector = v3_scale(v3_cross(ab, ac), 0.5f);
    return (dipole){v3_madd(a, v3_add(ab, ac), 1 / 3.0f), area_vector, v3_length(area_vector)};
}

void ens_winding_refit(ens_winding *winding) {
    const ens_bvh *bvh = winding->bvh;
    for (uint32_t n = bvh->node_count; n-- > 0;) {
        const ens_bvh_node *node = &bvh->nodes[n];
        dipole sum = {0};
        if (node->count == 0)
            sum = combine(winding->dipoles[node->first], winding->dipoles[node->first + 1]);
        for (uint32_t i = 0; i < node->count; i++)
            sum = combine(sum, triangle_dipole(bvh, bvh->items[node->first + i]));
        ens_v3 reach =
            v3_max(v3_sub(node->box.high, sum.centre), v3_sub(sum.centre, node->box.low));
        sum.squared_far = FAR * FAR * v3_dot(reach, reach);
        winding->dipoles[n] = sum;
    }
}

ensue_status ens_winding_build(ens_arena *arena, const ens_bvh *bvh, ens_winding *winding) {
    *winding = (ens_winding){bvh, ENS_NEW_RAW(arena, dipole, bvh->node_count)};
    if (!winding->dipoles)
        return ENSUE_NO_MEMORY;
    ens_winding_refit(winding);
    return ENSUE_OK;
}

// Van Oosterom and Strackee's formula.
static double solid_angle(const ens_bvh *bvh, uint32_t triangle, ens_v3 point) {
    const uint32_t *corners = bvh->triangles[triangle];
    ens_d3 a = d3_sub(to_d3(bvh->points[corners[0]]), to_d3(point));
    ens_d3 b = d3_sub(to_d3(bvh->points[corners[1]]), to_d3(point));
    ens_d3 c = d3_sub(to_d3(bvh->points[corners[2]]), to_d3(point));
    double to_a = d3_length(a), to_b = d3_length(b), to_c = d3_length(c);
    return 2 * atan2(d3_dot(a, d3_cross(b, c)), to_a * to_b * to_c + d3_dot(a, b) * to_c +
                                                    d3_dot(b, c) * to_a + d3_dot(c, a) * to_b);
}

float ens_winding_at(const ens_winding *winding, ens_v3 point) {
    const ens_bvh *bvh = winding->bvh;
    double angle = 0;
    uint32_t stack[ENS_BVH_MAX_DEPTH];
    stack[0] = 0;
    for (int top = bvh->node_count > 0; top > 0;) {
        uint32_t n = stack[--top];
        const dipole *far = &winding->dipoles[n];
        ens_v3 offset = v3_sub(far->centre, point);
        float squared = v3_dot(offset, offset);
        if (squared > far->squared_far) {
            angle += v3_dot(offset, far->area_vector) / (squared * sqrtf(squared));
            continue;
        }
        const ens_bvh_node *node = &bvh->nodes[n];
        if (node->count == 0) {
            stack[top++] = node->first;
            stack[top++] = node->first + 1;
        }
        for (uint32_t i = 0; i < node->count; i++)
            angle += solid_angle(bvh, bvh->items[node->first + i], point);
    }
    return (float)(angle / (4 * ENS_PI));
}

ensue_status ens_winding_of_mesh(ens_arena *arena, const ens_mesh *mesh, ens_winding *winding) {
    ens_triangles triangles;
    ens_bvh *bvh = ENS_NEW(arena, ens_bvh, 1);
    if (!bvh)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_bvh_build_mesh(arena, mesh, &triangles, bvh));
    return ens_winding_build(arena, bvh, winding);
}
