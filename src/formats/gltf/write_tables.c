// Tables of floats as accessors, in the smallest type and layout that they allow.
#include "base/simd.h"
#include "formats/gltf/writer.h"
#include <float.h>
#include <string.h>

enum { VERTEX_ALIGNMENT = 4 }; // bytes

typedef struct table {
    const uint8_t *bytes; // with nothing between the rows
    size_t count, row_size;
} table;

ENS_VECTORIZED static float largest_magnitude(const float *values, size_t count) {
    float most = 0;
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < count; i++)
        most = ens_maxf(most, fabsf(values[i]));
    return most;
}

// The integer that stands for 1.
static float one_of(ens_gltf_component component) {
    return component == ENS_GLTF_I8 ? INT8_MAX : component == ENS_GLTF_I16 ? INT16_MAX : UINT16_MAX;
}

ENS_INLINE int32_t nearest(float value, float one) {
    return (int32_t)(value * one + copysignf(0.5f, value));
}

static bool holds_exactly(ens_gltf_component component, const float *values, size_t count) {
    const float one = one_of(component);
    for (size_t i = 0; i < count; i++)
        if ((float)nearest(values[i], one) / one != values[i])
            return false;
    return true;
}

static ens_gltf_component choose_component(const float *values, size_t count,
                                           ens_glb_rounding rounding) {
    const float peak = rounding.allowed ? largest_magnitude(values, count) : 0;
    if (peak == 0 || peak > 1 + 16 * FLT_EPSILON) // so little still rounds to 1
        return ENS_GLTF_F32;
    if (rounding.may_be_mask && peak == 1)
        return ENS_GLTF_I8;
    if (rounding.is_unsigned)
        return ENS_GLTF_U16;
    const ens_gltf_component candidates[] = {ENS_GLTF_I8, ENS_GLTF_I16};
    for (size_t i = 0; i < ENS_COUNT(candidates); i++) {
        const bool is_near = 0.5f / one_of(candidates[i]) <= rounding.tolerance;
        if ((is_near && peak >= rounding.least_peak) || holds_exactly(candidates[i], values, count))
            return candidates[i];
    }
    return ENS_GLTF_F32;
}

ENS_VECTORIZED static void round_values(const float *values, size_t count,
                                        ens_gltf_component component, void *rounded) {
    const float one = one_of(component);
    if (component == ENS_GLTF_I8) {
        ENS_EACH_LANE
        for (size_t i = 0; i < count; i++)
            ((int8_t *)rounded)[i] = (int8_t)nearest(values[i], one);
        return;
    }
    ENS_EACH_LANE
    for (size_t i = 0; i < count; i++)
        ((uint16_t *)rounded)[i] = (uint16_t)nearest(values[i], one);
}

// glTF wants the bounds of integers as they are stored.
static void put_bounds(ens_glb_writer *writer, json_t *json, const float *values, size_t count,
                       uint32_t width, ens_gltf_component component) {
    for (size_t k = 0; k < width; k++) {
        float low = values[k], high = low;
#pragma omp simd reduction(min : low) reduction(max : high)
        for (size_t i = 0; i < count; i++) {
            low = ens_minf(values[i * width + k], low);
            high = ens_maxf(values[i * width + k], high);
        }
        const bool is_float = component == ENS_GLTF_F32;
        ens_glb_append(writer, json, "min",
                       is_float ? ens_glb_number(low)
                                : json_integer(nearest(low, one_of(component))));
        ens_glb_append(writer, json, "max",
                       is_float ? ens_glb_number(high)
                                : json_integer(nearest(high, one_of(component))));
    }
}

// Lists the rows that are not stored as zeros, and gives their number.
static size_t list_used_rows(const float *values, size_t count, size_t width,
                             ens_gltf_component component, uint32_t *used) {
    const bool is_float = component == ENS_GLTF_F32;
    const float one = one_of(component);
    size_t found = 0;
    for (size_t row = 0; row < count; row++) {
        float most = 0;
        for (size_t k = 0; k < width; k++)
            most = ens_maxf(most, fabsf(values[row * width + k]));
        used[found] = (uint32_t)row;
        found += is_float ? most != 0 : nearest(most, one) != 0;
    }
    return found;
}

static size_t aligned(size_t size) { return size + -size % VERTEX_ALIGNMENT; }

static void put_dense(ens_glb_writer *writer, json_t *json, const table *rows, unsigned use) {
    ENS_SCRATCH(scratch);
    const size_t stride = aligned(rows->row_size);
    const uint8_t *bytes = rows->bytes;
    if (stride != rows->row_size) {
        uint8_t *padded = ens_alloc(&scratch, rows->count, stride);
        if (!ens_glb_note(writer, ens_arena_status(&scratch)))
            return;
        for (size_t row = 0; row < rows->count; row++)
            memcpy(padded + row * stride, bytes + row * rows->row_size, rows->row_size);
        bytes = padded;
    }
    const uint32_t view = ens_glb_view(writer, bytes, rows->count * stride, use);
    if (stride != rows->row_size)
        ens_glb_put(writer, ens_glb_item(writer, "bufferViews", view), "byteStride",
                    json_integer((json_int_t)stride));
    ens_glb_put(writer, json, "bufferView", json_integer(view));
}

static void put_sparse(ens_glb_writer *writer, json_t *json, json_t *indices, const void *values,
                       size_t count, size_t row_size) {
    const uint32_t view = ens_glb_view(writer, values, count * row_size, ENS_GLB_PLAIN);
    ens_glb_put(writer, json, "sparse",
                json_pack("{s:I, s:o, s:{s:i}}", "count", (json_int_t)count, "indices", indices,
                          "values", "bufferView", view));
}

static void put_listed(ens_glb_writer *writer, json_t *json, const table *rows,
                       const uint32_t *used, size_t count) {
    ENS_SCRATCH(scratch);
    uint8_t *kept = ens_alloc_raw(&scratch, count, rows->row_size);
    if (!ens_glb_note(writer, ens_arena_status(&scratch)))
        return;
    for (size_t i = 0; i < count; i++)
        memcpy(kept + i * rows->row_size, rows->bytes + used[i] * rows->row_size, rows->row_size);
    put_sparse(writer, json, ens_glb_sparse_indices(writer, used, count), kept, count,
               rows->row_size);
}

// A vertex's values are padded to four bytes, but a sparse accessor's are not. So it pays to list
// even every row, by a run of one list of all numbers that the whole file shares.
static void put_smallest(ens_glb_writer *writer, json_t *json, const table *rows,
                         const uint32_t *used, size_t count, unsigned use) {
    if (!count)
        return;
    const size_t first = used[0], run = used[count - 1] + 1 - first;
    const size_t index_size = first + run <= UINT16_MAX ? sizeof(uint16_t) : sizeof(uint32_t);
    const size_t listed_size = count * (rows->row_size + index_size);
    const bool is_padded = aligned(rows->row_size) != rows->row_size;
    if (is_padded && run * rows->row_size <= listed_size)
        put_sparse(writer, json, ens_glb_sparse_run(writer, first, run),
                   rows->bytes + first * rows->row_size, run, rows->row_size);
    else if (listed_size < rows->count * aligned(rows->row_size))
        put_listed(writer, json, rows, used, count);
    else
        put_dense(writer, json, rows, use);
}

uint32_t ens_glb_rounded(ens_glb_writer *writer, const float *values, size_t count, uint32_t width,
                         unsigned use, ens_glb_rounding rounding) {
    ENS_SCRATCH(scratch);
    const ens_gltf_component component = choose_component(values, count * width, rounding);
    table rows = {(const uint8_t *)values, count, width * ens_gltf_component_size(component)};
    uint32_t index;
    json_t *json = ens_glb_add_accessor(writer, component, count, width, &index);
    uint8_t *rounded =
        component == ENS_GLTF_F32 ? NULL : ens_alloc_raw(&scratch, count, rows.row_size);
    uint32_t *used = use & ENS_GLB_SPARSE ? ENS_NEW_RAW(&scratch, uint32_t, count) : NULL;
    if (!ens_glb_note(writer, ens_arena_status(&scratch)))
        return index;
    if (rounded) {
        round_values(values, count * width, component, rounded);
        rows.bytes = rounded;
        ens_glb_put(writer, json, "normalized", json_true());
        ens_glb_require(writer, "KHR_mesh_quantization");
    }
    if (use & ENS_GLB_BOUNDED)
        put_bounds(writer, json, values, count, width, component);
    if (used)
        put_smallest(writer, json, &rows, used,
                     list_used_rows(values, count, width, component, used), use);
    else
        put_dense(writer, json, &rows, use);
    return index;
}

uint32_t ens_glb_floats(ens_glb_writer *writer, const float *values, size_t count, uint32_t width,
                        unsigned use) {
    return ens_glb_rounded(writer, values, count, width, use, (ens_glb_rounding){0});
}
