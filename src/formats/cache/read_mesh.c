// Meshes and skin weights out of a scene cache, checked so that the rest of Ensue can trust them.
#include "formats/cache/reader.h"
#include "formats/fields.h"
#include <string.h>

enum { MOST_ATTRIBUTES = 4096 }; // all that another reader allows, and what effects add

static bool are_below(const uint32_t *indices, size_t count, uint32_t limit) {
    uint32_t beyond = 0;
    for (size_t i = 0; i < count; i++)
        beyond |= indices[i] >= limit;
    return !beyond;
}

// Whether `start` splits `total` entries into runs of at least `least`.
static bool are_runs(ens_cached_array start, uint32_t total, uint32_t least) {
    const uint32_t *at = start.data;
    if (!start.count)
        return total == 0;
    for (uint32_t i = 0; i + 1 < start.count; i++)
        if (at[i + 1] < (uint64_t)at[i] + least)
            return false;
    return at[0] == 0 && at[start.count - 1] == total;
}

static bool is_well_formed(const ens_attribute *attribute) {
    if (strcmp(attribute->name, ENS_MATERIAL) != 0)
        return ens_field_is_well_formed(attribute);
    return attribute->role == ENS_ROLE_LABEL && attribute->domain == ENS_ON_FACES &&
           attribute->width == 1;
}

static ensue_status add_attribute(ensue_context *context, ens_cache_reader *reader,
                                  ens_arena *arena, const json_t *json, ens_mesh *mesh) {
    const char *name;
    ENS_TRY(ens_cache_copy_text(context, reader, arena, json_object_get(json, "name"), &name));
    int domain = -1, role = -1;
    size_t width;
    ens_cache_word(json_object_get(json, "domain"), ens_domain_words, &domain);
    ens_cache_word(json_object_get(json, "role"), ens_role_words, &role);
    if (domain < 0 || role < 0 || !*name || ens_mesh_find(mesh, name) ||
        !ens_cache_position(json_object_get(json, "width"), ENS_WIDEST_FIELD + 1, &width))
        return ens_cache_damaged(context, reader, "an attribute's description");
    ens_cached_array values;
    ENS_TRY(ens_cache_load_array(context, reader, arena, json, "values", sizeof(float), &values));
    const ens_attribute attribute = {name, domain, role, (uint32_t)width, .values = values.data};
    if (!is_well_formed(&attribute) || values.count != ens_domain_size(mesh, domain) * width)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s is damaged: attribute %s has the wrong role, width or number of "
                        "values; write or copy it again",
                        reader->path, name);
    ens_field_mend(context, reader->path, &attribute, values.count);
    mesh->attributes[mesh->attribute_count++] = attribute;
    return ENSUE_OK;
}

static ensue_status read_attributes(ensue_context *context, ens_cache_reader *reader,
                                    ens_arena *arena, const json_t *list, ens_mesh *mesh) {
    if (!ens_cache_is_list(list) || json_array_size(list) > MOST_ATTRIBUTES)
        return ens_cache_damaged(context, reader, "a list of attributes");
    mesh->attributes = ENS_NEW(arena, ens_attribute, json_array_size(list));
    if (!mesh->attributes)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < json_array_size(list); i++)
        ENS_TRY(add_attribute(context, reader, arena, json_array_get(list, i), mesh));
    return ENSUE_OK;
}

ensue_status ens_cache_read_mesh(ensue_context *context, ens_cache_reader *reader, ens_arena *arena,
                                 const json_t *json, ens_mesh *mesh) {
    if (!json_is_object(json))
        return ens_cache_damaged(context, reader, "a mesh");
    ens_cached_array points, starts, corners, edges;
    const size_t index_size = sizeof(uint32_t);
    ENS_TRY(ens_cache_load_array(context, reader, arena, json, "points", sizeof(ens_v3), &points));
    ENS_TRY(ens_cache_load_array(context, reader, arena, json, "face_start", index_size, &starts));
    ENS_TRY(
        ens_cache_load_array(context, reader, arena, json, "corner_point", index_size, &corners));
    ENS_TRY(ens_cache_load_array(context, reader, arena, json, "edges", sizeof(ens_edge), &edges));
    if (!ens_are_finite(points.data, (size_t)points.count * 3))
        return ens_cache_damaged(context, reader, "a point that is NaN or infinite");
    if (!are_runs(starts, corners.count, 3) ||
        !are_below(corners.data, corners.count, points.count) ||
        !are_below(edges.data, (size_t)edges.count * 2, points.count))
        return ens_cache_damaged(context, reader, "a mesh's faces or edges");
    *mesh = (ens_mesh){.point_count = points.count,
                       .face_count = starts.count ? starts.count - 1 : 0,
                       .corner_count = corners.count,
                       .points = points.data,
                       .face_start = starts.count ? starts.data : ENS_NEW(arena, uint32_t, 1),
                       .corner_point = corners.data,
                       .edge_count = edges.count,
                       .edges = edges.data};
    ENS_TRY(ens_arena_status(arena));
    return read_attributes(context, reader, arena, json_object_get(json, "attributes"), mesh);
}

// A climb towards the root that meets a joint from the same climb has gone round a loop.
static ensue_status check_no_loop(ensue_context *context, const ens_cache_reader *reader,
                                  const uint32_t *parents, size_t count) {
    ENS_SCRATCH(scratch);
    uint32_t *first_met_from = ens_alloc_none(&scratch, count);
    if (!first_met_from)
        return ENSUE_NO_MEMORY;
    for (uint32_t j = 0; j < count; j++) {
        uint32_t at = j;
        for (; at != ENS_NONE && first_met_from[at] == ENS_NONE; at = parents[at])
            first_met_from[at] = j;
        if (at != ENS_NONE && first_met_from[at] == j)
            return ens_cache_damaged(context, reader, "a joint that is its own ancestor");
    }
    return ENSUE_OK;
}

static ensue_status read_joints(ensue_context *context, const ens_cache_reader *reader,
                                ens_arena *arena, const json_t *json, ens_skin_weights *skin) {
    ens_names names = {0};
    ENS_TRY(ens_cache_copy_names(context, reader, arena, json_object_get(json, "joints"), &names));
    uint32_t *parents = ens_alloc_none(arena, names.count);
    if (!parents)
        return ENSUE_NO_MEMORY;
    for (size_t j = 0; j < names.count; j++) {
        const json_t *entry = json_array_get(json_object_get(json, "parents"), j);
        size_t parent;
        if (ens_cache_position(entry, names.count, &parent))
            parents[j] = (uint32_t)parent;
        else if (json_integer_value(entry) != -1)
            return ens_cache_damaged(context, reader, "a joint's parent");
    }
    *skin = (ens_skin_weights){(uint32_t)names.count, names.at, parents};
    return check_no_loop(context, reader, parents, names.count);
}

ensue_status ens_cache_read_skin(ensue_context *context, ens_cache_reader *reader, ens_arena *arena,
                                 const json_t *json, ens_object *object) {
    ens_skin_weights *skin = ENS_NEW(arena, ens_skin_weights, 1);
    if (!skin)
        return ENSUE_NO_MEMORY;
    ENS_TRY(read_joints(context, reader, arena, json, skin));
    ens_cached_array start, joints, weights;
    const size_t index_size = sizeof(uint32_t);
    ENS_TRY(ens_cache_load_array(context, reader, arena, json, "start", index_size, &start));
    ENS_TRY(ens_cache_load_array(context, reader, arena, json, "indices", index_size, &joints));
    ENS_TRY(ens_cache_load_array(context, reader, arena, json, "weights", sizeof(float), &weights));
    if (object->motion == ENS_CHANGING || start.count != object->mesh.point_count + 1 ||
        !are_runs(start, joints.count, 0) || weights.count != joints.count ||
        !are_below(joints.data, joints.count, skin->joint_count) ||
        !ens_are_finite(weights.data, weights.count))
        return ens_cache_damaged(context, reader, "a skin's weights");
    skin->start = start.data;
    skin->joints = joints.data;
    skin->weights = weights.data;
    object->skin = skin;
    return ENSUE_OK;
}
