#include "scene/map.h"

#include <stdio.h>
#include <string.h>

const ens_attribute *ens_mesh_find_spelled(const ens_mesh *mesh, const char *name) {
    const ens_attribute *exact = ens_mesh_find(mesh, name);
    if (exact)
        return exact;
    static const char *const SETS[][2] = {{"COLOR_", ENS_COLOR}, {"TEXCOORD_", ENS_UV}};
    char shared[32];
    for (size_t i = 0; i < ENS_COUNT(SETS); i++) {
        size_t length = strlen(SETS[i][0]);
        if (strncmp(name, SETS[i][0], length) != 0)
            continue;
        const char *set = name + length;
        snprintf(shared, sizeof shared, "%s%s", SETS[i][1], strcmp(set, "0") == 0 ? "" : set);
        return ens_mesh_find(mesh, shared);
    }
    for (uint32_t i = 0; i < mesh->attribute_count; i++)
        if (ens_equal_ignoring_case(mesh->attributes[i].name, name + (*name == '_')))
            return &mesh->attributes[i];
    return NULL;
}

static float mean_of_three(const float *values) { return (values[0] + values[1] + values[2]) / 3; }

// `source` is the map's own attribute, or the UVs into `image`.
static float value_of(const ens_attribute *source, size_t element, const ens_pixels *image) {
    size_t at = element * source->width;
    if (image) {
        float rgba[4];
        ens_pixels_sample(image, source->values[at], source->values[at + 1], rgba);
        return mean_of_three(rgba);
    }
    if (source->role == ENS_ROLE_LABEL)
        return (float)source->labels[at];
    return source->width >= 3 ? mean_of_three(source->values + at) : source->values[at];
}

static ensue_status average_at_points(const ens_mesh *mesh, const ens_attribute *source,
                                      const ens_pixels *image, float *values) {
    ENS_SCRATCH(scratch);
    uint32_t *counts = ENS_NEW(&scratch, uint32_t, mesh->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t f = 0; f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            uint32_t p = mesh->corner_point[c];
            float value = value_of(source, ens_element_at(mesh, source, f, c), image);
            values[p] += (value - values[p]) / (float)++counts[p];
        }
    return ENSUE_OK;
}

static ensue_status fail_missing(ensue_context *context, const ens_map *map, const ens_mesh *mesh,
                                 const char *flag, const char *object) {
    if (map->image)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "--%s: %s has no UVs to read the image through; unwrap it, or paint an "
                        "attribute instead",
                        flag, object);
    ENS_SCRATCH(scratch);
    ens_names names = {0};
    for (uint32_t i = 0; i < mesh->attribute_count; i++)
        if (mesh->attributes[i].domain != ENS_ON_EDGES)
            ENS_TRY(ENS_PUSH(&scratch, names, mesh->attributes[i].name));
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "--%s %s: %s has no such attribute; give a number, an image file or one of "
                    "its attributes: %s",
                    flag, map->attribute, object, ens_join_names(&scratch, &names));
}

ensue_status ens_map_at_points(ensue_context *context, ens_arena *arena, const ens_map *map,
                               const ens_mesh *mesh, const char *flag, const char *object,
                               float **values) {
    flag += strspn(flag, "-");
    *values = ENS_NEW(arena, float, mesh->point_count);
    ENS_TRY(ens_arena_status(arena));
    if (!map->image && !map->attribute) {
        for (uint32_t p = 0; p < mesh->point_count; p++)
            (*values)[p] = (float)map->value;
        return ENSUE_OK;
    }
    const ens_attribute *source = ens_mesh_find_spelled(mesh, map->image ? ENS_UV : map->attribute);
    if (!source || source->domain == ENS_ON_EDGES || (map->image && source->width < 2))
        return fail_missing(context, map, mesh, flag, object);
    ENS_TRY(average_at_points(mesh, source, map->image, *values));
    for (uint32_t p = 0; p < mesh->point_count; p++)
        if (!isfinite((*values)[p]))
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "--%s: %s's \"%s\" is NaN or infinite at point %u; paint it again",
                            flag, object, source->name, p);
    return ENSUE_OK;
}
