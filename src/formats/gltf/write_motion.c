// glTF has no visibility that every player knows, so a hidden node has a scale of zero.
#include "formats/gltf/writer.h"

typedef struct motion_keys {
    ens_glb_keys outer[ENS_GLB_SCALE + 1];
    ens_glb_keys shear; // the inner node's rotation
    ens_glb_keys shown; // a scale of 1 or 0
} motion_keys;

static ensue_status sample_motion(ens_arena *arena, size_t count,
                                  const ens_glb_placement *placements, motion_keys *keys) {
    for (ens_glb_path path = ENS_GLB_TRANSLATION; path <= ENS_GLB_SCALE; path++)
        ENS_TRY(ens_glb_sampled_keys(arena, count, path, path == ENS_GLB_ROTATION ? 4 : 3,
                                     &keys->outer[path]));
    ENS_TRY(ens_glb_sampled_keys(arena, count, ENS_GLB_ROTATION, 4, &keys->shear));
    ENS_TRY(ens_glb_sampled_keys(arena, count, ENS_GLB_SCALE, 3, &keys->shown));
    keys->shown.steps = true;

    // While hidden it waits where it was last seen, or will first be.
    size_t seen = 0;
    while (seen + 1 < count && !placements[seen].visible)
        seen++;
    ens_trs outer, inner = {.rotation = quat_identity()};
    for (size_t sample = 0; sample < count; sample++) {
        seen = placements[sample].visible ? sample : seen;
        ens_gltf_split_shear(&placements[seen].to_world, &outer, &inner.rotation);
        inner.scale = placements[sample].visible ? d3(1, 1, 1) : d3(0, 0, 0);
        for (ens_glb_path path = ENS_GLB_TRANSLATION; path <= ENS_GLB_SCALE; path++)
            ens_glb_trs_part(&outer, path,
                             keys->outer[path].values + sample * keys->outer[path].width);
        ens_glb_trs_part(&inner, ENS_GLB_ROTATION, keys->shear.values + sample * 4);
        ens_glb_trs_part(&inner, ENS_GLB_SCALE, keys->shown.values + sample * 3);
    }
    return ENSUE_OK;
}

// A rigid body's scale is constant but for rounding, and needs no keys.
static void steady_scale(ens_glb_keys *scale) {
    const float rounding = 1e-6f;
    for (size_t i = 3; i < scale->count * 3; i++)
        if (!(fabsf(scale->values[i] - scale->values[i % 3]) <=
              rounding * fabsf(scale->values[i % 3])))
            return;
    for (size_t i = 3; i < scale->count * 3; i++)
        scale->values[i] = scale->values[i % 3];
}

ensue_status ens_glb_moving_node(ens_glb_writer *writer, const char *name, uint32_t parent,
                                 size_t count, const ens_glb_placement *placements,
                                 uint32_t *node) {
    ENS_SCRATCH(scratch);
    motion_keys keys;
    ENS_TRY(sample_motion(&scratch, count, placements, &keys));
    ens_glb_keys *scale = &keys.outer[ENS_GLB_SCALE];
    steady_scale(scale);
    // One node cannot shear, nor both blend its scale and step it to zero.
    const bool hides = ens_glb_keys_move(&keys.shown);
    const bool takes_two = ens_glb_keys_move(&keys.shear) || keys.shear.values[3] != 1 ||
                           (hides && ens_glb_keys_move(scale));
    if (hides && !takes_two) {
        scale->steps = true;
        for (size_t i = 0; i < count * 3; i++)
            scale->values[i] *= keys.shown.values[i];
    }
    const char *outer_name = takes_two ? ens_format(&scratch, "%s motion", name) : name;
    if (!outer_name)
        return ENSUE_NO_MEMORY;
    *node = ens_glb_add_node(writer, outer_name, parent);
    for (ens_glb_path path = ENS_GLB_TRANSLATION; path <= ENS_GLB_SCALE; path++)
        ENS_TRY(ens_glb_animate(writer, *node, keys.outer[path]));
    if (!takes_two)
        return ENSUE_OK;
    *node = ens_glb_add_node(writer, name, *node);
    ENS_TRY(ens_glb_animate(writer, *node, keys.shear));
    return ens_glb_animate(writer, *node, keys.shown);
}

ensue_status ens_glb_show_once(ens_glb_writer *writer, uint32_t node, size_t sample) {
    const size_t last = ens_shot_sample_count(writer->shot) - 1;
    const size_t candidates[] = {0, sample, sample + 1, last};
    double places[ENS_COUNT(candidates)];
    float values[3 * ENS_COUNT(candidates)];
    ens_glb_keys keys = {ENS_GLB_SCALE, 3, .steps = true, .places = places, .values = values};
    for (size_t i = 0; i < ENS_COUNT(candidates); i++) {
        if (candidates[i] > last || (keys.count && (double)candidates[i] <= places[keys.count - 1]))
            continue;
        for (size_t k = 0; k < 3; k++)
            values[3 * keys.count + k] = candidates[i] == sample ? 1 : 0;
        places[keys.count++] = (double)candidates[i];
    }
    return ens_glb_animate(writer, node, keys);
}
