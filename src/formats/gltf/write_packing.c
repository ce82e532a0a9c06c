// KHR_mesh_quantization's integers stand for -1 to 1. This finds the space in which a recorded
// object's morphs fit into that.
#include "base/simd.h"
#include "formats/gltf/writer.h"
#include "geometry/measure.h"
#include <stdlib.h>
#include <string.h>

static const double POINT_ERROR = 5e-5; // of the diagonal of the object's first pose
enum { HEAVY_POINTS = 100000, VOTERS = 101 };

bool ens_glb_is_heavy(size_t point_count, size_t pose_count) {
    return pose_count > 1 && point_count * pose_count >= HEAVY_POINTS;
}

static bool is_direction(const ens_attribute *attribute) {
    return attribute->role == ENS_ROLE_NORMAL || attribute->role == ENS_ROLE_TANGENT;
}

static int compare_floats(const void *left, const void *right) {
    const float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

// The median, so that whatever merely goes along with most of the object is left at zero.
static ens_v3 common_offset(const ens_offsets *offsets) {
    float median[3] = {0};
    for (size_t axis = 0; offsets->count && !offsets->rows && axis < 3; axis++) {
        float votes[VOTERS];
        for (size_t i = 0; i < VOTERS; i++)
            votes[i] = offsets->values[i * offsets->count / VOTERS * 3 + axis];
        qsort(votes, VOTERS, sizeof *votes, compare_floats);
        median[axis] = votes[VOTERS / 2];
    }
    return v3(median[0], median[1], median[2]);
}

static float farthest_from(ens_v3 centre, const ens_offsets *offsets) {
    const ens_v3 *values = (const ens_v3 *)offsets->values;
    float most = 0;
    for (size_t i = 0; i < offsets->count; i++) {
        const ens_v3 away = v3_sub(values[i], centre);
        most = ens_maxf(most, ens_maxf(fabsf(away.x), ens_maxf(fabsf(away.y), fabsf(away.z))));
    }
    return most;
}

// What must be taken from every morph of a direction to bring them all within -1 to 1. It is zero
// unless the direction swings by over 60 degrees.
static ensue_status find_bias(ens_arena *arena, const ens_attribute_morphs *morphs,
                              uint32_t morph_count, uint32_t width, ens_offsets *bias) {
    ENS_SCRATCH(scratch);
    float *excess = ens_alloc(&scratch, morphs->row_count, width * sizeof(float));
    if (!excess)
        return ENSUE_NO_MEMORY;
    for (uint32_t morph = 0; morph < morph_count; morph++) {
        const ens_offsets *offsets = &morphs->offsets[morph];
        for (size_t i = 0; i < (size_t)offsets->count * width; i++) {
            const float value = offsets->values[i];
            if (!(fabsf(value) > 1))
                continue;
            float *most =
                &excess[offsets->rows ? (size_t)offsets->rows[i / width] * width + i % width : i];
            *most = copysignf(ens_maxf(fabsf(*most), fabsf(value) - 1), value);
        }
    }
    return ens_offsets_from_rows(arena, excess, morphs->row_count, width, bias);
}

// A copy of `count` items, with one of zeros after them.
static void *with_one_more(ens_arena *arena, const void *items, size_t count, size_t size) {
    void *longer = ens_alloc(arena, count + 1, size);
    return longer ? memcpy(longer, items, count * size) : NULL;
}

// Weights above 1 would do instead, but Blender's importer clamps them.
static ensue_status add_bias_morph(ens_arena *arena, ens_rigging *rigging, bool *is_needed) {
    const uint32_t last = rigging->morph_count;
    ens_morph *morphs = with_one_more(arena, rigging->morphs, last, sizeof *morphs);
    ens_attribute_morphs *attributes = ens_copy(
        arena, rigging->morphed_attributes, rigging->morphed_attribute_count, sizeof *attributes);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t i = 0; i < rigging->morphed_attribute_count; i++) {
        ens_offsets *offsets = with_one_more(arena, attributes[i].offsets, last, sizeof *offsets);
        if (!offsets)
            return ENSUE_NO_MEMORY;
        const ens_attribute *attribute = ens_mesh_find(&rigging->mesh, attributes[i].name);
        if (is_direction(attribute))
            ENS_TRY(find_bias(arena, &attributes[i], last, attribute->width, &offsets[last]));
        attributes[i].offsets = offsets;
        *is_needed |= offsets[last].count > 0;
    }
    morphs[last].name = "normals";
    rigging->morphs = morphs;
    rigging->morphed_attributes = attributes;
    rigging->morph_count += *is_needed;
    return ENSUE_OK;
}

ensue_status ens_glb_pack_morphs(ens_arena *arena, ens_rigging *rigging, ens_glb_packing *packing) {
    *packing = ENS_GLB_UNPACKED;
    const ens_mesh *mesh = &rigging->mesh;
    const double error = POINT_ERROR * box_diagonal(ens_mesh_box(mesh));
    if (!ens_glb_is_heavy(mesh->point_count, rigging->morph_count) || !(error > 0))
        return ENSUE_OK;
    ens_v3 *shifts = ENS_NEW(arena, ens_v3, rigging->morph_count + 1);
    if (!shifts)
        return ENSUE_NO_MEMORY;
    double needed = error;
    for (uint32_t morph = 0; morph < rigging->morph_count; morph++) {
        shifts[morph] = common_offset(&rigging->morphs[morph].points);
        needed = fmax(needed, farthest_from(shifts[morph], &rigging->morphs[morph].points));
    }
    // A power of two, so that the first pose stays exact. A morph that reaches further than 16 bits
    // can at this error, as when a chip has fallen far, is left in floats.
    const double axis_error = error / sqrt(3), widest = 2 * axis_error * INT16_MAX;
    const double reach = exp2(fmin(ceil(log2(needed)), floor(log2(widest))));
    *packing = (ens_glb_packing){.leeway = ENS_GLB_ROUND_MORPHS,
                                 .unit = (float)reach,
                                 .shifts = shifts,
                                 .point_tolerance = (float)(axis_error / reach)};
    return add_bias_morph(arena, rigging, &packing->has_bias);
}

ens_glb_rounding ens_glb_rounding_for(const ens_glb_packing *packing,
                                      const ens_attribute *attribute, bool is_morph) {
    const bool rounds = packing->leeway == (is_morph ? ENS_GLB_ROUND_MORPHS : ENS_GLB_ROUND_VALUES);
    if (!rounds || attribute->role == ENS_ROLE_LABEL)
        return (ens_glb_rounding){.allowed = is_morph && packing->leeway == ENS_GLB_LOSSLESS};
    if (!attribute->name)
        return (ens_glb_rounding){is_morph, packing->point_tolerance};
    if (is_direction(attribute))
        return (ens_glb_rounding){true, 0.5f / INT8_MAX};
    if (attribute->role == ENS_ROLE_UV || attribute->role == ENS_ROLE_COLOR)
        return (ens_glb_rounding){true, 0.5f / INT16_MAX,
                                  .is_unsigned = attribute->role == ENS_ROLE_COLOR && !is_morph};
    // A field has no scale of its own in the file, so a faint one needs floats.
    return (ens_glb_rounding){true, 0.5f / INT16_MAX, .least_peak = 1 / 256.0f,
                              .may_be_mask = is_morph};
}
