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

json_t *ens_glb_add_accessor(ens_glb_writer *writer, ens_gltf_component component, size_t count,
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
    if (size == sizeof *values)
        return ens_glb_view(writer, values, count * size, use);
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
    json_t *json = ens_glb_add_accessor(writer, halved ? ENS_GLTF_U16 : component, count,
                                        halved ? 2 : width, &index);
    ens_glb_put(writer, json, "bufferView", json_integer(view));
    return index;
}

json_t *ens_glb_sparse_indices(ens_glb_writer *writer, const uint32_t *rows, size_t count) {
    const ens_gltf_component component = smallest_component(rows + count - 1, 1, ENS_GLB_PLAIN);
    return json_pack("{s:i, s:i}", "bufferView",
                     integer_view(writer, rows, count, component, ENS_GLB_PLAIN), "componentType",
                     component);
}

json_t *ens_glb_sparse_run(ens_glb_writer *writer, size_t first, size_t count) {
    ENS_SCRATCH(scratch);
    if (first + count > writer->numbers_count) {
        const size_t total = (first + count) * 5 / 4; // a liquid's next frame may be larger
        uint32_t *numbers = ENS_NEW_RAW(&scratch, uint32_t, total);
        if (!numbers)
            return NULL;
        for (size_t i = 0; i < total; i++)
            numbers[i] = (uint32_t)i;
        writer->numbers_view =
            ens_glb_view(writer, numbers, total * sizeof *numbers, ENS_GLB_PLAIN);
        writer->numbers_count = total;
    }
    const size_t offset = first * sizeof(uint32_t);
    return json_pack("{s:i, s:I, s:i}", "bufferView", writer->numbers_view, "byteOffset",
                     (json_int_t)offset, "componentType", ENS_GLTF_U32);
}
