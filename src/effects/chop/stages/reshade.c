// Gives pieces from a file what shading expects of freshly cut ones: one list of materials with the
// inside's last, and the uncut surface.
#include "effects/chop/stages/stage.h"
#include "geometry/combine.h"
#include "geometry/subset.h"
#include <string.h>

enum { INSIDE = -1 }; // until the food's other materials have been counted

static bool is_inside_material(const ens_material *material) {
    return material->name && strstr(material->name, "_inside");
}

static ensue_status place_of(ens_arena *arena, ens_materials *materials,
                             const ens_material *material, int32_t *place) {
    for (*place = 0; (size_t)*place < materials->count; ++*place)
        if (materials->at[*place] == material)
            return ENSUE_OK;
    return ENS_PUSH(arena, *materials, material);
}

static int32_t face_label(const ens_attribute *labels, uint32_t face) {
    return labels && labels->domain == ENS_ON_FACES && labels->role == ENS_ROLE_LABEL
               ? labels->labels[face]
               : 0;
}

// Gives the piece its own labels, as places in the food's list.
static ensue_status pool_materials(ens_arena *arena, ens_food *food, ens_piece *piece,
                                   int32_t **pooled) {
    const ens_shape *shape = ens_piece_shape(piece);
    const ens_mesh old = piece->mesh;
    const ens_attribute *labels = ens_mesh_find(&old, ENS_MATERIAL);
    // A PLY file has no materials.
    const ens_attribute *internal = shape->shares_source ? ens_mesh_find(&old, "internal") : NULL;
    *pooled = ens_mesh_add_labels(arena, &piece->mesh, ENS_MATERIAL, ENS_ON_FACES);
    if (!*pooled)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < old.face_count; f++) {
        const ens_material *material = ens_object_material(shape->source, face_label(labels, f));
        (*pooled)[f] = INSIDE;
        if (!is_inside_material(material) && !face_label(internal, f))
            ENS_TRY(place_of(arena, &food->materials, material, &(*pooled)[f]));
    }
    return ENSUE_OK;
}

// The outer faces of the pieces that are seen first.
static ensue_status find_uncut_surface(const ens_chop *chop, ens_food *food) {
    ENS_SCRATCH(scratch);
    ENS_TRY(ens_stage_assemble(chop->arena, food));
    const ens_mesh whole = food->mover.rest;
    const ens_attribute *labels = ens_mesh_find(&whole, ENS_MATERIAL);
    ens_indices outer = {0};
    for (uint32_t f = 0; f < whole.face_count; f++)
        if ((size_t)face_label(labels, f) + 1 < food->materials.count)
            ENS_TRY(ENS_PUSH(&scratch, outer, f));
    if (!outer.count)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "every face of %s has the inside's material; give its skin its own back",
                        food->object->name);
    return ens_mesh_take_dressed_faces(chop->arena, &whole, outer.at, (uint32_t)outer.count,
                                       &food->mover.rest);
}

static ensue_status prepare_food(const ens_chop *chop, ens_food *food) {
    ENS_SCRATCH(scratch);
    int32_t **labels = ENS_NEW(&scratch, int32_t *, food->pieces.count);
    if (!labels)
        return ENSUE_NO_MEMORY;
    for (size_t k = 0; k < food->pieces.count; k++) {
        const ens_shape *shape = ens_piece_shape(&food->pieces.at[k]);
        ENS_TRY(pool_materials(chop->arena, food, &food->pieces.at[k], &labels[k]));
        if (!shape->notes.present && !ens_mesh_find(&shape->mesh, "rest_x"))
            ens_warn(chop->context,
                     "some of %s's pieces have lost their rest positions, and are shaded where "
                     "they are first seen; shade the file that --stage cut or simulate wrote",
                     food->object->name);
    }
    for (size_t k = 0; k < food->pieces.count; k++)
        for (uint32_t f = 0; f < food->pieces.at[k].mesh.face_count; f++)
            if (labels[k][f] == INSIDE)
                labels[k][f] = (int32_t)food->materials.count;
    ENS_TRY(ENS_PUSH(chop->arena, food->materials, &ens_plain_material));
    ENS_TRY(find_uncut_surface(chop, food));
    return ens_chop_relabel(chop, food);
}

ensue_status ens_stage_prepare_shading(ens_chop *chop) {
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(prepare_food(chop, &chop->foods.at[f]));
    return ENSUE_OK;
}
