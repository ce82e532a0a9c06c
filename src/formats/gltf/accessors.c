#include "formats/gltf/reader.h"
#include <string.h>

// An accessor with no buffer view is zeros that take no room in the file, so one that sets a count
// is bounded by this instead.
enum { MOST_UNBACKED_ELEMENTS = 1 << 16 };

// Elements in a buffer view, known to lie within it.
typedef struct element_run {
    const uint8_t *at;
    size_t count, width, stride;
    uint32_t component;
} element_run;

// Completes `run` from the "bufferView" and "byteOffset" of `json`.
static ensue_status find_elements(ens_gltf_reader *reader, uint32_t accessor, const json_t *json,
                                  element_run *run) {
    const uint32_t index = ens_gltf_whole(reader, json, "bufferView", ENS_NONE);
    json_t *view;
    ens_gltf_bytes bytes;
    ENS_TRY(ens_gltf_item(reader, "bufferViews", index, &view));
    ENS_TRY(ens_gltf_view(reader, index, &bytes));
    const size_t offset = ens_gltf_whole(reader, json, "byteOffset", 0);
    const size_t size = run->width * ens_gltf_component_size(run->component);
    run->stride = ens_gltf_whole(reader, view, "byteStride", 0);
    if (!run->stride)
        run->stride = size;
    if (!size || run->stride < size)
        return ens_gltf_damaged(reader, "accessor %u has elements that do not fit their stride",
                                accessor);
    if (offset > bytes.size ||
        (run->count && (run->count - 1) * run->stride + size > bytes.size - offset))
        return ens_gltf_damaged(reader, "accessor %u claims %zu elements, more than the file holds",
                                accessor, run->count);
    run->at = bytes.at + offset;
    return ENSUE_OK;
}

static int64_t integer_at(const element_run *run, size_t element, size_t part) {
    const uint8_t *at = run->at + element * run->stride;
    uint16_t half;
    uint32_t word;
    switch (run->component) {
    case ENS_GLTF_I8:
        return (int8_t)at[part];
    case ENS_GLTF_U8:
        return at[part];
    case ENS_GLTF_I16:
    case ENS_GLTF_U16:
        memcpy(&half, at + part * sizeof half, sizeof half);
        return run->component == ENS_GLTF_I16 ? (int16_t)half : half;
    default:
        memcpy(&word, at + part * sizeof word, sizeof word);
        return word;
    }
}

static void copy_element(const element_run *run, size_t element, bool as_indices,
                         ens_gltf_array *array, size_t row) {
    const size_t at = row * run->width;
    if (run->component == ENS_GLTF_F32) {
        memcpy(array->values + at, run->at + element * run->stride, run->width * sizeof(float));
        return;
    }
    for (size_t part = 0; part < run->width; part++) {
        const int64_t value = integer_at(run, element, part);
        if (as_indices)
            array->indices[at + part] = (uint32_t)value;
        else
            array->values[at + part] = (float)value;
    }
}

// Completes the runs of a sparse accessor's rows, and of its values, which have their type set.
static ensue_status find_sparse(ens_gltf_reader *reader, uint32_t accessor, const json_t *sparse,
                                element_run *rows, element_run *values) {
    const json_t *indices = json_object_get(sparse, "indices");
    const size_t total = values->count;
    values->count = ens_gltf_whole(reader, sparse, "count", 0);
    *rows = (element_run){.count = values->count,
                          .width = 1,
                          .component = ens_gltf_whole(reader, indices, "componentType", 0)};
    ENS_TRY(find_elements(reader, accessor, indices, rows));
    ENS_TRY(find_elements(reader, accessor, json_object_get(sparse, "values"), values));
    ENS_TRY(ens_gltf_spend(reader, values->count * values->width));
    for (size_t i = 0; i < rows->count; i++)
        if ((uint64_t)integer_at(rows, i, 0) >= total)
            return ens_gltf_damaged(reader, "accessor %u has a sparse index out of range",
                                    accessor);
    return ENSUE_OK;
}

// Checks an accessor against what is wanted of it. `run` is left without bytes if it has no view.
static ensue_status open_accessor(ens_gltf_reader *reader, uint32_t accessor, bool as_indices,
                                  const ens_gltf_array *wanted, json_t **json, element_run *run) {
    ENS_TRY(ens_gltf_item(reader, "accessors", accessor, json));
    *run = (element_run){.count = ens_gltf_whole(reader, *json, "count", ENS_NONE),
                         .width = ens_gltf_type_width(ens_gltf_text(reader, *json, "type", "")),
                         .component = ens_gltf_whole(reader, *json, "componentType", 0)};
    if (!run->width || (wanted->width && run->width != wanted->width) ||
        !ens_gltf_component_size(run->component) || (as_indices && run->component == ENS_GLTF_F32))
        return ens_gltf_damaged(reader, "accessor %u has the wrong type for its use", accessor);
    if (run->count == ENS_NONE)
        return ens_gltf_damaged(reader, "accessor %u has no count", accessor);
    if (wanted->count && run->count != wanted->count)
        return ens_gltf_damaged(reader, "accessor %u has %zu elements where %u are needed",
                                accessor, run->count, wanted->count);
    if (json_object_get(*json, "bufferView"))
        return find_elements(reader, accessor, *json, run);
    if (!wanted->count && run->count > MOST_UNBACKED_ELEMENTS)
        return ens_gltf_damaged(reader, "accessor %u claims %zu elements, more than the file holds",
                                accessor, run->count);
    return ENSUE_OK;
}

static ensue_status copy_elements(ens_arena *arena, const element_run *run, bool as_indices,
                                  ens_gltf_array *array) {
    *array = (ens_gltf_array){(uint32_t)run->count, (uint32_t)run->width,
                              .values = ens_alloc(arena, run->count, run->width * sizeof(float))};
    if (!array->values)
        return ENSUE_NO_MEMORY;
    for (size_t element = 0; run->at && element < run->count; element++)
        copy_element(run, element, as_indices, array, element);
    return ENSUE_OK;
}

static ensue_status read_accessor(ens_gltf_reader *reader, ens_arena *arena, uint32_t accessor,
                                  bool as_indices, ens_gltf_array *array) {
    json_t *json;
    element_run run, rows;
    ENS_TRY(open_accessor(reader, accessor, as_indices, array, &json, &run));
    ENS_TRY(ens_gltf_spend(reader, run.count * run.width));
    ENS_TRY(copy_elements(arena, &run, as_indices, array));
    const json_t *sparse = json_object_get(json, "sparse");
    if (!sparse)
        return ENSUE_OK;
    ENS_TRY(find_sparse(reader, accessor, sparse, &rows, &run));
    for (size_t i = 0; i < rows.count; i++)
        copy_element(&run, i, as_indices, array, (size_t)integer_at(&rows, i, 0));
    return ENSUE_OK;
}

ensue_status ens_gltf_normalize(ens_gltf_reader *reader, uint32_t accessor, ens_gltf_array *array) {
    json_t *json;
    ENS_TRY(ens_gltf_item(reader, "accessors", accessor, &json));
    const uint32_t component = ens_gltf_whole(reader, json, "componentType", 0);
    const float one = component == ENS_GLTF_I8    ? INT8_MAX
                      : component == ENS_GLTF_U8  ? UINT8_MAX
                      : component == ENS_GLTF_I16 ? INT16_MAX
                      : component == ENS_GLTF_U16 ? UINT16_MAX
                                                  : 0;
    if (one > 0 && ens_gltf_flag(reader, json, "normalized", false))
        for (size_t i = 0; i < (size_t)array->count * array->width; i++)
            array->values[i] = fmaxf(array->values[i] / one, -1);
    return ENSUE_OK;
}

ensue_status ens_gltf_floats(ens_gltf_reader *reader, ens_arena *arena, uint32_t accessor,
                             ens_gltf_array *array) {
    ENS_TRY(read_accessor(reader, arena, accessor, false, array));
    return ens_gltf_normalize(reader, accessor, array);
}

ensue_status ens_gltf_sparse_floats(ens_gltf_reader *reader, ens_arena *arena, uint32_t accessor,
                                    ens_gltf_array *array, const uint32_t **rows) {
    json_t *json;
    element_run values, stored = {.width = 1};
    *rows = NULL;
    ENS_TRY(open_accessor(reader, accessor, false, array, &json, &values));
    const json_t *sparse = json_object_get(json, "sparse");
    bool is_sparse = !values.at;
    if (is_sparse && sparse)
        ENS_TRY(find_sparse(reader, accessor, sparse, &stored, &values));
    for (size_t i = 1; i < stored.count; i++)
        is_sparse &= integer_at(&stored, i - 1, 0) < integer_at(&stored, i, 0);
    if (!is_sparse || stored.component == ENS_GLTF_F32)
        return ens_gltf_floats(reader, arena, accessor, array);
    ens_gltf_array indices;
    values.count = stored.count;
    ENS_TRY(copy_elements(arena, &stored, true, &indices));
    ENS_TRY(copy_elements(arena, &values, false, array));
    *rows = indices.indices;
    return ens_gltf_normalize(reader, accessor, array);
}

ensue_status ens_gltf_finite_floats(ens_gltf_reader *reader, ens_arena *arena, uint32_t accessor,
                                    ens_gltf_array *array) {
    ENS_TRY(ens_gltf_floats(reader, arena, accessor, array));
    for (size_t i = 0; i < (size_t)array->count * array->width; i++)
        if (!isfinite(array->values[i]))
            return ens_gltf_damaged(reader, "accessor %u holds a NaN or an infinity at element %zu",
                                    accessor, i / array->width);
    return ENSUE_OK;
}

ensue_status ens_gltf_indices(ens_gltf_reader *reader, ens_arena *arena, uint32_t accessor,
                              ens_gltf_array *array) {
    return read_accessor(reader, arena, accessor, true, array);
}
