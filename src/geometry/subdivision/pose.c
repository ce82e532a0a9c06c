// Taking a pose's points and attributes through the tables.
#include "geometry/subdivision/plan.h"
#include "geometry/subdivision/stencils.h"
#include <string.h>

enum { FULLY_SHARP = 10 };

// Each level uses up one of a crease's or corner's sharpness.
static float sharpness_after(float sharpness, int levels) {
    return sharpness < FULLY_SHARP ? fmaxf(sharpness - (float)levels, 0) : sharpness;
}

static bool same_floats(const float *a, const float *b, size_t count) {
    return a == b || (a && b && memcmp((const void *)a, (const void *)b, count * sizeof *a) == 0);
}

// Replaces the attribute's values with `count` others: element i takes that of picks[i >> shift].
static ensue_status gather(ens_arena *arena, const uint32_t *picks, size_t count, int shift,
                           ens_attribute *attribute) {
    const size_t width = attribute->width;
    float *values = ENS_NEW_RAW(arena, float, (count * width));
    if (!values)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        memcpy(values + i * width, attribute->values + picks[i >> shift] * width,
               width * sizeof *values);
    attribute->values = values;
    return ENSUE_OK;
}

static size_t wedge_set(const ens_subdivision *plan, const char *name) {
    size_t set = 0;
    while (set < plan->wedge_names.count && strcmp(plan->wedge_names.at[set], name) != 0)
        set++;
    return set;
}

static ensue_status refine_corners(ensue_context *context, ens_arena *arena,
                                   const ens_subdivision *plan, ens_attribute *attribute) {
    ENS_SCRATCH(scratch);
    const size_t set = wedge_set(plan, attribute->name);
    const ens_channel *channel = &plan->refinement.wedges[set];
    ENS_TRY(
        gather(&scratch, plan->wedges[set].first_corner, plan->wedges[set].count, 0, attribute));
    ENS_TRY(ens_stencils_apply(context, &scratch, channel->levels, plan->levels, attribute));
    return gather(arena, channel->of_corner, plan->fine.corner_count, 0, attribute);
}

static ensue_status refine_edges(ens_arena *arena, const ens_subdivision *plan, bool is_crease,
                                 ens_attribute *attribute) {
    ENS_TRY(gather(arena, plan->edges.at, plan->fine.edge_count, plan->levels, attribute));
    for (uint32_t i = 0; is_crease && i < plan->fine.edge_count; i++)
        attribute->values[i] = sharpness_after(attribute->values[i], plan->levels);
    return ENSUE_OK;
}

// A corner's sharpness stays with its own point.
static ensue_status refine_sharp_points(ens_arena *arena, const ens_subdivision *plan,
                                        ens_attribute *attribute) {
    float *values = ENS_NEW(arena, float, plan->fine.point_count);
    if (!values)
        return ENSUE_NO_MEMORY;
    for (uint32_t point = 0; point < plan->coarse.point_count; point++)
        values[point] = sharpness_after(attribute->values[point], plan->levels);
    attribute->values = values;
    return ENSUE_OK;
}

static ensue_status refine_attribute(ensue_context *context, ens_arena *arena,
                                     const ens_subdivision *plan, const ens_mesh *pose,
                                     ens_attribute *attribute) {
    switch (attribute->domain) {
    case ENS_ON_POINTS:
        if (ens_sharp_points_of(pose) && !strcmp(attribute->name, ENS_CORNER))
            return refine_sharp_points(arena, plan, attribute);
        return ens_stencils_apply(context, arena, plan->refinement.points.levels, plan->levels,
                                  attribute);
    case ENS_ON_CORNERS:
        return refine_corners(context, arena, plan, attribute);
    case ENS_ON_EDGES:
        return refine_edges(
            arena, plan, ens_creases_of(pose) && !strcmp(attribute->name, ENS_CREASE), attribute);
    default:
        return gather(arena, plan->refinement.face_from, plan->fine.face_count, 0, attribute);
    }
}

static bool is_unchanged(const ens_subdivision *plan, const ens_attribute *attribute) {
    const ens_attribute *first = ens_mesh_find(&plan->coarse, attribute->name);
    return first && first->domain == attribute->domain && first->role == attribute->role &&
           first->width == attribute->width &&
           same_floats(first->values, attribute->values,
                       (size_t)ens_domain_size(&plan->coarse, first->domain) * first->width);
}

ensue_status ens_refine_pose(ensue_context *context, ens_arena *arena, const ens_subdivision *plan,
                             const ens_mesh *pose, ens_mesh *mesh) {
    ens_attribute points = {.width = 3, .values = (float *)pose->points};
    ENS_TRY(
        ens_stencils_apply(context, arena, plan->refinement.points.levels, plan->levels, &points));
    ens_mesh fine = plan->fine;
    fine.points = (ens_v3 *)points.values;
    fine.attribute_count = 0;
    fine.attributes = NULL;
    for (uint32_t i = 0; i < pose->attribute_count; i++) {
        ens_attribute attribute = pose->attributes[i];
        if (!ens_is_carried(pose, &attribute))
            continue;
        const ens_attribute *done = ens_mesh_find(&plan->fine, attribute.name);
        if (done && is_unchanged(plan, &attribute))
            attribute = *done;
        else
            ENS_TRY(refine_attribute(context, arena, plan, pose, &attribute));
        ENS_TRY(ens_mesh_set(arena, &fine, attribute));
    }
    *mesh = fine;
    return ENSUE_OK;
}

static bool keeps_seams(const ens_subdivision *plan, const ens_attribute *attribute) {
    const size_t set = wedge_set(plan, attribute->name), width = attribute->width;
    if (set == plan->wedge_names.count)
        return false;
    if (is_unchanged(plan, attribute))
        return true;
    const ens_wedges *wedges = &plan->wedges[set];
    for (uint32_t corner = 0; corner < plan->coarse.corner_count; corner++) {
        const uint32_t first = wedges->first_corner[wedges->of_corner[corner]];
        if (!same_floats(attribute->values + corner * width, attribute->values + first * width,
                         width))
            return false;
    }
    return true;
}

// False when the pose has other creases, or a seam that the tables know nothing of.
static bool tables_fit(const ens_subdivision *plan, const ens_mesh *pose) {
    if (pose->edge_count != plan->coarse.edge_count ||
        ens_keeps_normals(pose) != ens_keeps_normals(&plan->coarse) ||
        !same_floats(ens_creases_of(pose), ens_creases_of(&plan->coarse), pose->edge_count) ||
        !same_floats(ens_sharp_points_of(pose), ens_sharp_points_of(&plan->coarse),
                     pose->point_count))
        return false;
    for (uint32_t i = 0; i < pose->attribute_count; i++)
        if (ens_has_wedges(pose, &pose->attributes[i]) && !keeps_seams(plan, &pose->attributes[i]))
            return false;
    return true;
}

ensue_status ens_subdivision_apply(ensue_context *context, ens_arena *arena,
                                   const ens_subdivision *subdivision, const ens_mesh *pose,
                                   ens_mesh *mesh) {
    if (!tables_fit(subdivision, pose))
        return ens_mesh_subdivide(context, arena, pose, subdivision->levels, subdivision->name,
                                  mesh);
    ENS_TRY(ens_refine_pose(context, arena, subdivision, pose, mesh));
    return ens_keeps_normals(pose)
               ? ENSUE_OK
               : ens_smoothing_apply(context, arena, &subdivision->smoothing, mesh);
}
