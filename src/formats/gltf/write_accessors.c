#include "formats/gltf/writer.h"

enum { ARRAY_BUFFER = 34962, ELEMENT_ARRAY_BUFFER = 34963 };

uint32_t ens_glb_view(ens_glb_writer *writer, const void *bytes, size_t size, unsigned use) {
    const uint32_t zeros = 0;
    const size_t offset = writer->binary.count;
    if (ens_glb_note(writer, ens_glb_check_size(writer, offset + size))) {
        ens_glb_note(writer, ens_bytes_append(writer->arena, &writer->binary, bytes, size));
        ens_glb_note(writer, ens_bytes_append(writer->arena, &writer->binary, &zeros, -size % 4));
    }
    json_t *view = json_pack("{s:i, s:I, s:I}", "buffer", 0, "byteOffset", (json_int_t)offset,
                             "byteLength", (json_int_t)size);
    if (use & (ENS_GLB_VERTICES | ENS_GLB_TRIANGLES))
        ens_glb_put(writer, view, "target",
                    json_integer(use & ENS_GLB_VERTICES ? ARRAY_BUFFER : ELEMENT_ARRAY_BUFFER));
    return ens_glb_append(writer, writer->root, "bufferViews", view);
}

static json_t *add_accessor(ens_glb_writer *writer, ens_gltf_component component, size_t count,
                            uint32_t width, uint32_t *index) {
    *index = ens_glb_append(writer, writer->root, "accessors",
                            json_pack("{s:i, s:I, s:s}", "componentType", component, "count",
                                      (json_int_t)count, "type", ens_gltf_type_name(width)));
    return ens_glb_item(writer, "accessors", *index);
}

// The greatest value of each type is left free: in a list of triangles it would restart a strip.
static ens_gltf_component smallest_component(const uint32_t *values, size_t count, unsigned use) {
    uint32_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = values[i] > most ? values[i] : most;
    return most < UINT8_MAX && !(use & ENS_GLB_TRIANGLES) ? ENS_GLTF_U8
           : most < UINT16_MAX                            ? ENS_GLTF_U16
                                                          : ENS_GLTF_U32;
}

static uint32_t integer_view(ens_glb_writer *writer, const uint32_t *values, size_t count,
                             ens_gltf_component component, unsigned use) {
    ENS_SCRATCH(scratch);
    const size_t size = ens_gltf_component_size(component);
    uint8_t *bytes = ens_alloc_raw(&scratch, count, size);
    if (!bytes) {
        ens_glb_note(writer, ENSUE_NO_MEMORY);
        return 0;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < size; k++)
            bytes[i * size + k] = (uint8_t)(values[i] >> 8 * k);
    return ens_glb_view(writer, bytes, count * size, use);
}

uint32_t ens_glb_integers(ens_glb_writer *writer, const uint32_t *values, size_t count,
                          uint32_t width, unsigned use) {
    const ens_gltf_component component = smallest_component(values, count * width, use);
    const uint32_t view = integer_view(writer, values, count * width, component, use);
    // glTF allows 32 bits only for triangles, so other lists are declared as pairs of halves.
    const bool halved = component == ENS_GLTF_U32 && use == ENS_GLB_PLAIN;
    uint32_t index;
    json_t *json =
        add_accessor(writer, halved ? ENS_GLTF_U16 : component, count, halved ? 2 : width, &index);
    ens_glb_put(writer, json, "bufferView", json_integer(view));
    return index;
}

static void put_bounds(ens_glb_writer *writer, json_t *json, const float *values, size_t count,
                       uint32_t width) {
    for (size_t k = 0; k < width; k++) {
        float low = values[k], high = low;
        for (size_t i = k; i < count * width; i += width) {
            low = values[i] < low ? values[i] : low;
            high = values[i] > high ? values[i] : high;
        }
        ens_glb_append(writer, json, "min", ens_glb_number(low));
        ens_glb_append(writer, json, "max", ens_glb_number(high));
    }
}

// False if it would save nothing.
static bool put_sparse(ens_glb_writer *writer, json_t *json, const float *values, size_t count,
                       uint32_t width) {
    ENS_SCRATCH(scratch);
    ens_offsets kept;
    if (!ens_glb_note(writer,
                      ens_offsets_from_rows(&scratch, values, (uint32_t)count, width, &kept)))
        return true;
    if (!kept.count)
        return true;
    if (!kept.rows)
        return false;
    const ens_gltf_component component = smallest_component(kept.rows, kept.count, ENS_GLB_PLAIN);
    const uint32_t rows = integer_view(writer, kept.rows, kept.count, component, ENS_GLB_PLAIN);
    const uint32_t view =
        ens_glb_view(writer, kept.values, sizeof(float) * kept.count * width, ENS_GLB_PLAIN);
    ens_glb_put(writer, json, "sparse",
                json_pack("{s:i, s:{s:i, s:i}, s:{s:i}}", "count", kept.count, "indices",
                          "bufferView", rows, "componentType", component, "values", "bufferView",
                          view));
    return true;
}

uint32_t ens_glb_floats(ens_glb_writer *writer, const float *values, size_t count, uint32_t width,
                        unsigned use) {
    uint32_t index;
    json_t *json = add_accessor(writer, ENS_GLTF_F32, count, width, &index);
    if (use & ENS_GLB_BOUNDED)
        put_bounds(writer, json, values, count, width);
    if (!(use & ENS_GLB_SPARSE) || !put_sparse(writer, json, values, count, width))
        ens_glb_put(writer, json, "bufferView",
                    json_integer(ens_glb_view(writer, values, sizeof(float) * count * width, use)));
    return index;
}
