#include "scene/bake.h"

#include "geometry/seams.h"
#include <string.h>

typedef struct baked_offsets {
    ens_offsets offsets;
    uint32_t row_count; // at the time
} baked_offsets;

// The points, or one attribute. On corners a row stands for those of a point that have always
// agreed, and is split when they first differ. Elsewhere each element is a row.
typedef struct baked_channel {
    ens_attribute first; // with no name for the points
    ens_seams seams;
    ENS_LIST(baked_offsets) morphs;
} baked_channel;

struct ens_bake {
    ens_arena *arena;
    ens_mesh mesh;
    ENS_LIST(baked_channel) channels;
    ens_names names;
};

static ensue_status split_rows(ens_bake *bake, baked_channel *channel, const float *values) {
    if (channel->first.domain != ENS_ON_CORNERS)
        return ENSUE_OK;
    return ens_seams_split(bake->arena, &channel->seams, values,
                           channel->first.width * sizeof(float), NULL);
}

static uint32_t row_count_of(const ens_bake *bake, const baked_channel *channel) {
    return channel->first.domain == ENS_ON_CORNERS
               ? (uint32_t)channel->seams.vertices.count
               : ens_domain_size(&bake->mesh, channel->first.domain);
}

ensue_status ens_bake_create(ens_arena *arena, const ens_mesh *first, ens_bake **bake) {
    ens_bake *made = *bake = ENS_NEW(arena, ens_bake, 1);
    if (!made)
        return ENSUE_NO_MEMORY;
    made->arena = arena;
    ENS_TRY(ens_mesh_copy(arena, first, &made->mesh));
    const ens_attribute points = {.width = 3, .values = (float *)made->mesh.points};
    ENS_TRY(ENS_PUSH(arena, made->channels, (baked_channel){points}));
    for (uint32_t i = 0; i < made->mesh.attribute_count; i++) {
        baked_channel channel = {made->mesh.attributes[i]};
        if (channel.first.role == ENS_ROLE_LABEL || channel.first.domain == ENS_ON_EDGES)
            continue;
        if (channel.first.domain == ENS_ON_CORNERS)
            ENS_TRY(ens_seams_create(arena, first, &channel.seams));
        ENS_TRY(split_rows(made, &channel, channel.first.values));
        ENS_TRY(ENS_PUSH(arena, made->channels, channel));
    }
    return ENSUE_OK;
}

bool ens_bake_accepts(const ens_bake *bake, const ens_mesh *pose) {
    return pose->point_count == bake->mesh.point_count &&
           pose->face_count == bake->mesh.face_count &&
           pose->corner_count == bake->mesh.corner_count;
}

// A channel's values in a pose; NULL if they are the first pose's, or cannot stand in for them.
static const float *changed_values(const baked_channel *channel, const ens_mesh *pose) {
    const ens_attribute *first = &channel->first;
    const ens_attribute *found = first->name ? ens_mesh_find(pose, first->name) : first;
    if (!found || found->domain != first->domain || found->width != first->width ||
        found->role != first->role)
        return NULL;
    const float *values = first->name ? found->values : (const float *)pose->points;
    const size_t size = sizeof(float) * first->width * ens_domain_size(pose, first->domain);
    return memcmp(values, first->values, size) == 0 ? NULL : values;
}

static void subtract_corners(const baked_channel *channel, const float *values, float *rows) {
    const size_t width = channel->first.width;
    const float *first = channel->first.values;
    for (size_t row = 0; row < channel->seams.vertices.count; row++) {
        const size_t corner = channel->seams.vertices.at[row].corner, at = corner * width;
        for (size_t k = 0; k < width; k++)
            rows[row * width + k] = corner == ENS_NONE ? 0 : values[at + k] - first[at + k];
    }
}

static ensue_status measure(ens_bake *bake, ens_arena *arena, baked_channel *channel,
                            const ens_mesh *pose, baked_offsets *baked) {
    ENS_SCRATCH(scratch);
    const float *values = changed_values(channel, pose);
    if (!values)
        return ENSUE_OK;
    ENS_TRY(split_rows(bake, channel, values));
    const ens_attribute *first = &channel->first;
    const size_t width = first->width;
    baked->row_count = row_count_of(bake, channel);
    float *rows = ens_alloc_raw(&scratch, baked->row_count, width * sizeof(float));
    if (!rows)
        return ENSUE_NO_MEMORY;
    if (first->domain == ENS_ON_CORNERS)
        subtract_corners(channel, values, rows);
    else
        for (size_t i = 0; i < baked->row_count * width; i++)
            rows[i] = values[i] - first->values[i];
    return ens_offsets_from_rows(arena, rows, baked->row_count, first->width, &baked->offsets);
}

static bool repeats_last(const baked_channel *channel, const baked_offsets *baked) {
    if (!channel->morphs.count)
        return false;
    const baked_offsets *last = &channel->morphs.at[channel->morphs.count - 1];
    const ens_offsets *a = &last->offsets, *b = &baked->offsets;
    if (!a->count || !b->count)
        return a->count == b->count;
    return last->row_count == baked->row_count && a->count == b->count && !a->rows == !b->rows &&
           (!a->rows || memcmp(a->rows, b->rows, a->count * sizeof *a->rows) == 0) &&
           memcmp(a->values, b->values, sizeof(float) * a->count * channel->first.width) == 0;
}

ensue_status ens_bake_add(ens_bake *bake, const ens_mesh *pose, const char *name, uint32_t *morph) {
    ENS_SCRATCH(scratch);
    baked_offsets *baked = ENS_NEW(&scratch, baked_offsets, bake->channels.count);
    if (!baked)
        return ENSUE_NO_MEMORY;
    bool moves = false, repeats = true;
    for (size_t i = 0; i < bake->channels.count; i++) {
        ENS_TRY(measure(bake, &scratch, &bake->channels.at[i], pose, &baked[i]));
        moves |= baked[i].offsets.count > 0;
        repeats &= repeats_last(&bake->channels.at[i], &baked[i]);
    }
    if (moves && !repeats) {
        ens_arena_adopt(bake->arena, &scratch);
        for (size_t i = 0; i < bake->channels.count; i++)
            ENS_TRY(ENS_PUSH(bake->arena, bake->channels.at[i].morphs, baked[i]));
        ENS_TRY(ENS_PUSH(bake->arena, bake->names, name));
    }
    *morph = moves ? (uint32_t)bake->names.count - 1 : ENS_NONE;
    return ENSUE_OK;
}

// Rows that were split off after a pose was recorded moved as their parents did.
static ensue_status extend_rows(ens_bake *bake, const baked_channel *channel,
                                const baked_offsets *baked, ens_offsets *offsets) {
    ENS_SCRATCH(scratch);
    const uint32_t row_count = row_count_of(bake, channel), width = channel->first.width;
    *offsets = baked->offsets;
    if (!offsets->count || baked->row_count == row_count)
        return ENSUE_OK;
    float *rows = ens_alloc(&scratch, row_count, width * sizeof(float));
    if (!rows)
        return ENSUE_NO_MEMORY;
    ens_offsets_add(&baked->offsets, width, 1, rows);
    for (size_t row = baked->row_count; row < row_count; row++)
        memcpy(rows + row * width, rows + (size_t)channel->seams.vertices.at[row].parent * width,
               width * sizeof(float));
    ens_release(bake->arena, (void *)baked->offsets.rows);
    ens_release(bake->arena, (void *)baked->offsets.values);
    return ens_offsets_from_rows(bake->arena, rows, row_count, width, offsets);
}

// Leaves `morphs` without offsets if the attribute never changed.
static ensue_status finish_attribute(ens_bake *bake, const baked_channel *channel,
                                     ens_attribute_morphs *morphs) {
    *morphs = (ens_attribute_morphs){channel->first.name, row_count_of(bake, channel),
                                     channel->seams.corner_vertex};
    ens_offsets *offsets = ENS_NEW(bake->arena, ens_offsets, channel->morphs.count);
    if (!offsets)
        return ENSUE_NO_MEMORY;
    for (size_t morph = 0; morph < channel->morphs.count; morph++) {
        ENS_TRY(extend_rows(bake, channel, &channel->morphs.at[morph], &offsets[morph]));
        if (offsets[morph].count)
            morphs->offsets = offsets;
    }
    if (morphs->element_rows || !morphs->offsets)
        return ENSUE_OK;
    uint32_t *rows = ENS_NEW_RAW(bake->arena, uint32_t, morphs->row_count);
    for (uint32_t row = 0; rows && row < morphs->row_count; row++)
        rows[row] = row;
    morphs->element_rows = rows;
    return ens_arena_status(bake->arena);
}

ensue_status ens_bake_finish(ens_bake *bake, ens_rigging *rigging) {
    ens_morph *morphs = ENS_NEW(bake->arena, ens_morph, bake->names.count);
    ens_attribute_morphs *attributes =
        ENS_NEW(bake->arena, ens_attribute_morphs, bake->channels.count);
    if (!morphs || !attributes)
        return ENSUE_NO_MEMORY;
    for (size_t morph = 0; morph < bake->names.count; morph++)
        morphs[morph] = (ens_morph){bake->names.at[morph],
                                    .points = bake->channels.at[0].morphs.at[morph].offsets};
    uint32_t count = 0;
    for (size_t i = 1; i < bake->channels.count; i++) {
        ENS_TRY(finish_attribute(bake, &bake->channels.at[i], &attributes[count]));
        count += attributes[count].offsets != NULL;
    }
    rigging->mesh = bake->mesh;
    rigging->morph_count = (uint32_t)bake->names.count;
    rigging->morphs = morphs;
    rigging->morphed_attribute_count = count;
    rigging->morphed_attributes = attributes;
    return ENSUE_OK;
}
