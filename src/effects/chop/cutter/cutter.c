// Keeps the book of pieces. docs/cutter.md describes the method.
#include "effects/chop/cutter.h"

#include "base/pool.h"
#include "effects/chop/cutter/extract.h"
#include "effects/chop/cutter/shells.h"
#include "effects/chop/cutter/waves.h"
#include "geometry/combine.h"
#include <string.h>

typedef struct piece {
    ens_cut_piece result;
    ens_indices triangles; // in rising order, until it is replaced; some may have been since
    ens_box box;
    uint32_t shell_count;
    ens_piece_sources sources;
    ens_arena arena; // of its mesh, so that tasks can make several at once
} piece;

typedef struct body {
    uint32_t piece;
    uint32_t origin; // the body of the uncut food that it is part of
    bool is_flat;    // a leaf or a card from the start, and so no shaving
} body;

struct ens_cutter {
    ens_cut_solid solid;
    ens_arena trees; // of the solid's skin
    const char *name;
    int32_t inside_material;
    ENS_LIST(piece) pieces;
    ENS_LIST(body) bodies;
    uint32_t sheet_count;
    uint32_t settled_triangles, settled_vertices; // those that the pieces account for
};

// Drops what lies in a kerf, and the shavings that a sheet takes off where it only grazes the food.
static void drop_waste(ens_cutter *cutter, ens_shells *shells) {
    size_t kept = 0;
    for (size_t i = 0; i < shells->count; i++) {
        const ens_shell *shell = &shells->at[i];
        bool is_shaving = shell->is_cut && !cutter->bodies.at[shell->body].is_flat &&
                          ens_shell_is_flat(&cutter->solid, shell);
        if (!is_shaving && !shell->is_waste)
            shells->at[kept++] = *shell;
        else
            for (uint32_t t = 0; t < shell->count; t++)
                ens_shave_off(&cutter->solid, shell->triangles[t]);
    }
    shells->count = kept;
}

typedef struct labelling {
    ens_cut_solid *solid;
    const ens_shell *shells;
    uint32_t first_body;
} labelling;

static ensue_status label_shells(void *user, size_t begin, size_t end) {
    const labelling *job = user;
    for (const ens_shell *shell = job->shells + begin; shell < job->shells + end; shell++)
        for (uint32_t t = 0; t < shell->count; t++)
            job->solid->triangles.at[shell->triangles[t]].body = job->first_body + shell->host;
    return ENSUE_OK;
}

// Keeps the list in rising order.
static ensue_status merge_in(ens_arena *arena, ens_indices *list, const ens_shell *shell) {
    size_t old = list->count, added = shell->count;
    ENS_TRY(ENS_RESERVE(arena, *list, old + added));
    list->count += added;
    while (added && old) {
        uint32_t *place = &list->at[old + added - 1];
        *place = list->at[old - 1] > shell->triangles[added - 1] ? list->at[--old]
                                                                 : shell->triangles[--added];
    }
    memcpy(list->at, shell->triangles, added * sizeof *list->at);
    return ENSUE_OK;
}

// Makes a body of each shell that is no cavity, and the pieces that ens_bond_shells numbered.
static ensue_status enrol(ens_cutter *cutter, const ens_shells *shells, uint32_t piece_count,
                          uint32_t parent) {
    ens_cut_solid *solid = &cutter->solid;
    const uint32_t first_piece = (uint32_t)cutter->pieces.count;
    labelling job = {solid, shells->at, (uint32_t)cutter->bodies.count};
    for (uint32_t i = 0; i < piece_count; i++)
        ENS_TRY(ENS_PUSH(solid->arena, cutter->pieces,
                         (piece){.result.parent = parent, .box = box_empty()}));
    for (size_t s = 0; s < shells->count; s++) {
        const ens_shell *shell = &shells->at[s];
        const body made = {first_piece + shell->piece, cutter->bodies.at[shell->body].origin,
                           ens_shell_is_flat(solid, shell)};
        ENS_TRY(ENS_PUSH(solid->arena, cutter->bodies, made));
        piece *owner = &cutter->pieces.at[made.piece];
        owner->box = box_union(owner->box, shell->box);
        owner->shell_count++;
        ENS_TRY(merge_in(solid->arena, &owner->triangles, shell));
    }
    return ens_parallel_for(solid->context, shells->count, 1, label_shells, &job);
}

// A piece that is not marked as replaced falls apart only if the sheets pass between its shells.
static ensue_status divide_piece(ens_cutter *cutter, uint32_t index, const ens_bvh *sheets) {
    ENS_SCRATCH(scratch);
    piece *old = &cutter->pieces.at[index];
    ens_shells shells;
    ens_bonding bonding;
    ENS_TRY(ens_find_shells(&scratch, &cutter->solid, old->triangles.at, old->triangles.count,
                            &shells));
    ENS_TRY(ens_measure_shells(&cutter->solid, &shells));
    drop_waste(cutter, &shells);
    ENS_TRY(ens_bond_shells(&cutter->solid, sheets, &shells, &bonding));
    old->result.replaced |= bonding.is_severed && bonding.piece_count > 1;
    if (!old->result.replaced)
        return ENSUE_OK;
    ens_release(cutter->solid.arena, old->triangles.at);
    old->triangles = (ens_indices){0};
    return enrol(cutter, &shells, bonding.piece_count, index);
}

static bool may_be_parted(const ens_cutter *cutter, const piece *whole, const ens_bvh *sheets) {
    const ens_cut_solid *solid = &cutter->solid;
    return whole->shell_count > 1 && box_overlaps(whole->box, ens_bvh_box(sheets)) &&
           ens_is_exposed(solid, solid->triangles.at[whole->triangles.at[0]].body);
}

// Only food of several bodies has shells that sheets could come between.
static ensue_status index_sheets(ens_arena *arena, const ens_cutter *cutter, const ens_mesh *sheets,
                                 size_t count, ens_bvh *tree) {
    *tree = (ens_bvh){0};
    if (cutter->solid.food.body_count == 1 || !count)
        return ENSUE_OK;
    ens_mesh all;
    ens_triangles triangles;
    ENS_TRY(ens_mesh_merge(arena, sheets, count, &all));
    return ens_bvh_build_mesh(arena, &all, &triangles, tree);
}

static ensue_status divide_pieces(ens_cutter *cutter, const ens_indices *cut_bodies,
                                  const ens_bvh *sheets) {
    ens_cut_solid *solid = &cutter->solid;
    for (uint32_t t = cutter->settled_triangles; t < solid->triangles.count; t++) {
        uint32_t owner = solid->triangles.at[t].body;
        if (owner != ENS_NONE)
            ENS_TRY(ENS_PUSH(solid->arena,
                             cutter->pieces.at[cutter->bodies.at[owner].piece].triangles, t));
    }
    for (size_t i = 0; i < cut_bodies->count; i++)
        cutter->pieces.at[cutter->bodies.at[cut_bodies->at[i]].piece].result.replaced = true;
    for (uint32_t i = 0, count = (uint32_t)cutter->pieces.count; i < count; i++) {
        const piece *old = &cutter->pieces.at[i];
        if (old->triangles.count && (old->result.replaced || may_be_parted(cutter, old, sheets)))
            ENS_TRY(divide_piece(cutter, i, sheets));
    }
    return ENSUE_OK;
}

typedef struct extraction {
    ens_cutter *cutter;
    piece *pieces;
    uint32_t *edge_points;
} extraction;

static ensue_status extract_shapes(void *user, size_t begin, size_t end) {
    const extraction *job = user;
    for (piece *p = job->pieces + begin; p < job->pieces + end; p++)
        ENS_TRY(ens_extract_shape(&p->arena, &job->cutter->solid, p->triangles.at,
                                  (uint32_t)p->triangles.count, job->edge_points, &p->result.mesh,
                                  &p->sources));
    return ENSUE_OK;
}

static void restore_skin(ens_cutter *cutter, const ens_indices *triangles) {
    ens_cut_solid *solid = &cutter->solid;
    for (size_t i = 0; i < triangles->count; i++) {
        const uint32_t t = triangles->at[i];
        ens_prefetch_ahead(solid, triangles->at, i, triangles->count);
        if (t >= cutter->settled_triangles && ens_triangle_wall(solid, t))
            ens_restore_skin(solid, t, cutter->bodies.at[solid->triangles.at[t].body].origin);
    }
}

static ensue_status extract_attributes(void *user, size_t begin, size_t end) {
    const extraction *job = user;
    for (piece *p = job->pieces + begin; p < job->pieces + end; p++) {
        restore_skin(job->cutter, &p->triangles);
        ENS_TRY(ens_extract_attributes(&p->arena, &job->cutter->solid, &p->sources,
                                       job->cutter->inside_material, &p->result.mesh));
        p->result.face_sheets =
            ens_extract_face_sheets(&p->arena, &job->cutter->solid, &p->sources, &p->result.mesh);
        ENS_TRY(ens_arena_status(&p->arena));
        ens_release(&p->arena, p->sources.point_edges);
        ens_release(&p->arena, p->sources.corner_edges);
    }
    return ENSUE_OK;
}

// These two give the pieces from `first` on their meshes.
static ensue_status shape_pieces(ens_cutter *cutter, size_t first) {
    ENS_SCRATCH(scratch);
    ens_cut_solid *solid = &cutter->solid;
    extraction job = {cutter, cutter->pieces.at + first,
                      ENS_NEW_RAW(&scratch, uint32_t, 3 * solid->triangles.count)};
    ENS_TRY(ens_arena_status(&scratch));
    return ens_parallel_for(solid->context, cutter->pieces.count - first, 1, extract_shapes, &job);
}

static ensue_status finish_pieces(ens_cutter *cutter, size_t first) {
    ens_cut_solid *solid = &cutter->solid;
    const double since = ens_now();
    ENS_TRY(ens_measure_depths(solid, cutter->settled_vertices));
    ENS_TRY(ens_parallel_for(solid->context, cutter->pieces.count - first, 1, extract_attributes,
                             &(extraction){cutter, cutter->pieces.at + first}));
    ens_record_time(solid->context, "fields", since);
    cutter->settled_triangles = (uint32_t)solid->triangles.count;
    cutter->settled_vertices = (uint32_t)solid->vertices.count;
    return ENSUE_OK;
}

static void free_pieces(void *user) {
    ens_cutter *cutter = user;
    for (size_t i = 0; i < cutter->pieces.count; i++)
        ens_arena_free(&cutter->pieces.at[i].arena);
    ens_arena_free(&cutter->trees);
}

// The whole food is the first piece, with the bodies that the repair found.
static ensue_status enrol_food(ens_cutter *cutter) {
    ENS_SCRATCH(scratch);
    ens_cut_solid *solid = &cutter->solid;
    piece whole = {
        .result.parent = ENS_NONE, .box = solid->box, .shell_count = solid->food.body_count};
    ENS_TRY(ENS_RESERVE(solid->arena, whole.triangles, solid->triangles.count));
    for (uint32_t t = 0; t < solid->triangles.count; t++)
        if (solid->triangles.at[t].body != ENS_NONE)
            ENS_TRY(ENS_PUSH(solid->arena, whole.triangles, t));
    ENS_TRY(ENS_PUSH(solid->arena, cutter->pieces, whole));
    bool is_simple = solid->food.body_count == 1;
    for (uint32_t i = 0; i < solid->food.body_count; i++)
        ENS_TRY(ENS_PUSH(solid->arena, cutter->bodies, (body){0, i, !is_simple}));
    if (is_simple)
        return ENSUE_OK;
    ens_shells shells;
    ENS_TRY(ens_find_shells(&scratch, solid, whole.triangles.at, whole.triangles.count, &shells));
    ENS_TRY(ens_measure_shells(solid, &shells));
    for (size_t i = 0; i < shells.count; i++)
        cutter->bodies.at[shells.at[i].body].is_flat &= ens_shell_is_flat(solid, &shells.at[i]);
    return ENSUE_OK;
}

static ensue_status set_up_half(void *user, size_t half, size_t end) {
    ens_cutter *cutter = user;
    (void)end;
    if (half)
        return ens_cut_solid_index(&cutter->trees, &cutter->solid);
    ENS_TRY(ens_cut_solid_fill(&cutter->solid, cutter->name));
    ENS_TRY(enrol_food(cutter));
    return shape_pieces(cutter, 0);
}

ensue_status ens_cutter_create(ensue_context *context, ens_arena *arena,
                               const ens_cutter_setup *setup, ens_cutter **cutter) {
    double since = ens_now();
    ens_cutter *made = *cutter = ENS_NEW(arena, ens_cutter, 1);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_arena_defer(arena, free_pieces, made));
    made->name = setup->name;
    made->inside_material = setup->inside_material;
    ENS_TRY(ens_cut_solid_create(context, arena, setup->name, setup->food, &made->solid));
    ENS_TRY(ens_parallel_for(context, 2, 1, set_up_half, made));
    made->solid.layers.at[0].tree = made->solid.skin.bvh;
    double finest = box_diagonal(made->solid.box) / 2000;
    if (setup->detail > 0 && setup->detail < finest)
        return ens_fail(
            context, ENSUE_BAD_SETTING,
            "--detail %g would put millions of points in each cut of %s; give at least %.2g",
            setup->detail, setup->name, 1.05 * finest);
    if (!isnan(setup->detail))
        made->solid.spacing = setup->detail;
    if (setup->kerf > 0) // any narrower, and its two sides would count as one cut
        made->solid.kerf = fmax(setup->kerf, ENS_REACH_HAIRS * made->solid.hair);
    ens_record_time(context, "repair", since);
    return finish_pieces(made, 0);
}

ensue_status ens_cutter_cut(ens_cutter *cutter, const ens_mesh *sheets, size_t count,
                            ens_cut *cuts) {
    ENS_SCRATCH(scratch);
    double since = ens_now();
    size_t first_new = cutter->pieces.count;
    ens_indices cut_bodies = {0};
    ENS_TRY(ens_cut_in_waves(&scratch, &cutter->solid, sheets, count, cutter->sheet_count, cuts,
                             &cut_bodies));
    cutter->sheet_count += (uint32_t)count;
    ens_bvh tree;
    ENS_TRY(index_sheets(&scratch, cutter, sheets, count, &tree));
    ENS_TRY(divide_pieces(cutter, &cut_bodies, &tree));
    ENS_TRY(shape_pieces(cutter, first_new));
    ens_record_time(cutter->solid.context, "cut", since);
    return finish_pieces(cutter, first_new);
}

ensue_status ens_cutter_cut_piece(ens_cutter *cutter, uint32_t piece_index, const ens_mesh *sheets,
                                  size_t count, ens_cut *cuts) {
    ENS_SCRATCH(scratch);
    bool *is_exposed = ENS_NEW(&scratch, bool, cutter->bodies.count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < cutter->bodies.count; i++)
        is_exposed[i] = cutter->bodies.at[i].piece == piece_index;
    cutter->solid.is_exposed = is_exposed;
    ensue_status status = ens_cutter_cut(cutter, sheets, count, cuts);
    cutter->solid.is_exposed = NULL;
    return status;
}

uint32_t ens_cutter_piece_count(const ens_cutter *cutter) { return (uint32_t)cutter->pieces.count; }

const ens_cut_piece *ens_cutter_piece(const ens_cutter *cutter, uint32_t index) {
    return &cutter->pieces.at[index].result;
}
