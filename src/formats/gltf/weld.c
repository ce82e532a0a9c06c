#include "formats/gltf/vertices.h"
#include "geometry/topology.h"
#include <string.h>

// Vertices sorted into sets, which are then split wherever their members differ.
typedef struct vertex_sets {
    uint32_t count;
    uint32_t *leader; // each vertex's set, as its first member; ENS_NONE for an unused vertex
    uint32_t *next;   // while splitting: the leader of another set split from the same one
} vertex_sets;

typedef bool (*agree_fn)(const void *user, uint32_t a, uint32_t b);

static void split_sets(const vertex_sets *sets, agree_fn agree, const void *user) {
    // Keeps the work linear when very many vertices lie at one place and all differ.
    enum { MOST_TRIES = 64 };
    for (uint32_t vertex = 0; vertex < sets->count; vertex++) {
        const uint32_t first = sets->leader[vertex];
        sets->next[vertex] = ENS_NONE;
        if (first == vertex || first == ENS_NONE)
            continue;
        uint32_t leader = first;
        for (int tries = 1; leader != ENS_NONE && !agree(user, leader, vertex); tries++)
            leader = tries < MOST_TRIES ? sets->next[leader] : ENS_NONE;
        if (leader == ENS_NONE) {
            sets->next[vertex] = sets->next[first];
            sets->next[first] = leader = vertex;
        }
        sets->leader[vertex] = leader;
    }
}

static bool weights_agree(const void *user, uint32_t a, uint32_t b) {
    const float rounding = 1e-5f; // exporters normalise each copy's weights in its own order
    const ens_skin *skin = user;
    const uint32_t count = skin->start[a + 1] - skin->start[a];
    if (count != skin->start[b + 1] - skin->start[b])
        return false;
    for (uint32_t i = skin->start[a], j = skin->start[b]; i < skin->start[a + 1]; i++, j++)
        if (skin->joints[i] != skin->joints[j] ||
            fabsf(skin->weights[i] - skin->weights[j]) > rounding)
            return false;
    return true;
}

static bool offsets_agree(const void *user, uint32_t a, uint32_t b) {
    const ens_v3 *offsets = user;
    return v3_equal(offsets[a], offsets[b]);
}

static ensue_status split_by_morph(const vertex_sets *sets, const ens_offsets *morph) {
    if (!morph->count)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    ens_v3 *offsets = ENS_NEW(&scratch, ens_v3, sets->count);
    if (!offsets)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < morph->count; i++)
        memcpy(&offsets[morph->rows[i]], morph->values + 3 * i, sizeof *offsets);
    split_sets(sets, offsets_agree, offsets);
    return ENSUE_OK;
}

ensue_status ens_gltf_weld(const ens_gltf_vertices *vertices, uint32_t *vertex_point,
                           uint32_t *point_count) {
    ENS_SCRATCH(scratch);
    const uint32_t count = vertices->count;
    const ens_gltf_column *positions = &vertices->positions;
    const uint32_t *place =
        ens_coincident_points(&scratch, (const ens_v3 *)positions->attribute.values, count);
    uint32_t *first_used = ens_alloc_none(&scratch, count); // at each place
    const vertex_sets sets = {count, ens_alloc_none(&scratch, count),
                              ens_alloc_none(&scratch, count)};
    if (!place || !first_used || !sets.leader || !sets.next)
        return ENSUE_NO_MEMORY;
    for (size_t corner = 0; corner < vertices->corners.count; corner++) {
        const uint32_t vertex = vertices->corners.at[corner];
        if (vertex < first_used[place[vertex]])
            first_used[place[vertex]] = vertex;
    }
    for (size_t corner = 0; corner < vertices->corners.count; corner++) {
        const uint32_t vertex = vertices->corners.at[corner];
        sets.leader[vertex] = first_used[place[vertex]];
    }

    if (vertices->weights.start)
        split_sets(&sets, weights_agree, &vertices->weights);
    for (uint32_t morph = 0; positions->offsets && morph < vertices->morph_count; morph++)
        ENS_TRY(split_by_morph(&sets, &positions->offsets[morph]));

    *point_count = 0;
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        const uint32_t leader = sets.leader[vertex];
        vertex_point[vertex] = leader == ENS_NONE ? ENS_NONE
                               : leader == vertex ? (*point_count)++
                                                  : vertex_point[leader];
    }
    return ENSUE_OK;
}
