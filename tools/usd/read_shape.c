// What stays the same about a surface: how it moves, its subsets and its materials.
#include "reader.h"
#include <string.h>

static ensue_status find_subsets(usd_reader *reader, usd_shape *shape, bool *all_covered) {
    ENS_SCRATCH(scratch);
    const usd_prims children = usd_children(&scratch, shape->prim);
    size_t covered = 0;
    for (size_t i = 0; i < children.count; i++) {
        const usd_prim *child = children.at[i];
        if (strcmp(child->type, "GeomSubset") != 0 ||
            strcmp(usd_text(reader, child, "elementType", ""), "face") != 0)
            continue;
        const bool has_material =
            !strcmp(usd_text(reader, child, "familyName", ""), "materialBind") ||
            usd_bound_material(child) != usd_bound_material(shape->prim);
        if (has_material)
            covered += usd_get(&scratch, child, "indices", reader->first).count;
        if (shape->motion == ENS_STILL && usd_varies(child, "indices"))
            shape->motion = ENS_DEFORMING;
        ENS_TRY(ENS_PUSH(reader->arena, shape->subsets, (usd_subset){child, has_material}));
    }
    const size_t faces = usd_get(&scratch, shape->prim, "faceVertexCounts", reader->first).count;
    *all_covered = covered && covered == faces && shape->motion != ENS_CHANGING;
    return ENSUE_OK;
}

static ensue_status find_finishes(usd_reader *reader, usd_shape *shape) {
    ENS_SCRATCH(scratch);
    bool all_covered;
    ENS_TRY(find_subsets(reader, shape, &all_covered));
    const usd_primvars primvars = usd_primvars_of(&scratch, shape->prim, reader->first);
    ENS_TRY(usd_find_uv_sets(reader->arena, &primvars, &shape->uv_sets));
    const bool double_sided = usd_number(reader, shape->prim, "doubleSided", 0);
    for (size_t i = 0; i < shape->subsets.count + !all_covered; i++) {
        const usd_subset bound =
            i < shape->subsets.count ? shape->subsets.at[i] : (usd_subset){shape->prim, true};
        usd_finish finish;
        if (!bound.has_material)
            continue;
        ENS_TRY(
            usd_read_finish(reader, bound.prim, double_sided, &primvars, &shape->uv_sets, &finish));
        ENS_TRY(ENS_PUSH(reader->arena, shape->finishes, finish));
    }
    return ENSUE_OK;
}

// Some exporters take an object's points away while it is absent, and leave its faces.
static bool loses_points(const usd_prim *prim) {
    ENS_SCRATCH(scratch);
    const usd_codes codes = usd_sample_codes(&scratch, prim);
    return codes.count > 1 && (!usd_get(&scratch, prim, "points", codes.at[0]).count ||
                               !usd_get(&scratch, prim, "points", codes.at[codes.count - 1]).count);
}

static ens_motion motion_of(const usd_prim *prim) {
    if (usd_is_solid(prim))
        return usd_solid_varies(prim) ? ENS_DEFORMING : ENS_STILL;
    if (usd_varies(prim, "faceVertex") || usd_varies(prim, "holeIndices") ||
        (usd_varies(prim, "points") && loses_points(prim)))
        return ENS_CHANGING;
    const bool deforms =
        usd_varies(prim, "points") || usd_varies(prim, "normals") || usd_varies(prim, "primvars:");
    return deforms ? ENS_DEFORMING : ENS_STILL;
}

ensue_status usd_shape_create(usd_reader *reader, usd_prim *prim, usd_shape *shape) {
    *shape = (usd_shape){prim, motion_of(prim)};
    ENS_TRY(find_finishes(reader, shape));
    ENS_TRY(usd_shape_mesh(reader, shape, reader->first, reader->arena, &shape->mesh));
    shape->skin = usd_skin_of(prim, shape->mesh.point_count);
    if (!shape->skin && usd_number(reader, prim, "primvars:skel:jointIndices", -1) >= 0)
        ens_warn(reader->context,
                 "%s: %s has joint weights but is not skinned; it needs SkelBindingAPI, a skeleton "
                 "and a SkelRoot above it",
                 reader->path, prim->path);
    return ENSUE_OK;
}
