// Keeps the book of pieces. docs/cutter.md describes the method.
#include "effects/chop/cutter.h"

#include "base/pool.h"
#include "effects/chop/cutter/extract.h"
#include "effects/chop/cutter/shells.h"
#include "effects/chop/cutter/waves.h"

typedef struct piece {
    ens_cut_piece result;
    ens_indices triangles; // until it is replaced; some may have been since
    ens_piece_sources sources;
    ens_arena arena; // of its mesh, while tasks are making that
} piece;

typedef struct body {
    uint32_t piece;
    bool is_flat; // a leaf or a card from the start, and so no shaving
} body;

struct ens_cutter {
    ens_cut_solid solid;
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
                cutter->solid.triangles.at[shell->triangles[t]].body = ENS_NONE;
    }
    shells->count = kept;
}

// Makes a body of each shell that is no cavity, and the pieces that ens_bond_shells numbered.
static ensue_status enrol(ens_cutter *cutter, const ens_shells *shells, uint32_t piece_count,
                          uint32_t parent) {
    ens_cut_solid *solid = &cutter->solid;
    uint32_t first_piece = (uint32_t)cutter->pieces.count,
             first_body = (uint32_t)cutter->bodies.count;
    for (uint32_t i = 0; i < piece_count; i++)
        ENS_TRY(ENS_PUSH(solid->arena, cutter->pieces, (piece){.result.parent = parent}));
    for (size_t s = 0; s < shells->count; s++) {
        const ens_shell *shell = &shells->at[s];
        ENS_TRY(ENS_PUSH(solid->arena, cutter->bodies,
                         (body){first_piece + shell->piece, ens_shell_is_flat(solid, shell)}));
        ens_indices *triangles = &cutter->pieces.at[first_piece + shell->piece].triangles;
        ENS_TRY(ENS_RESERVE(solid->arena, *triangles, triangles->count + shell->count));
        for (uint32_t t = 0; t < shell->count; t++) {
            solid->triangles.at[shell->triangles[t]].body = first_body + shell->host;
            triangles->at[triangles->count++] = shell->triangles[t];
        }
    }
    return ENSUE_OK;
}

static ensue_status divide_piece(ens_cutter *cutter, uint32_t index, bool *seen) {
    ENS_SCRATCH(scratch);
    piece *old = &cutter->pieces.at[index];
    ens_shells shells = {0};
    ENS_TRY(ens_find_shells(&scratch, &cutter->solid, old->triangles.at, old->triangles.count, seen,
                            &shells));
    ens_release(cutter->solid.arena, old->triangles.at);
    old->triangles = (ens_indices){0};
    ENS_TRY(ens_measure_shells(&cutter->solid, &shells));
    drop_waste(cutter, &shells);
    uint32_t piece_count;
    ENS_TRY(ens_bond_shells(&cutter->solid, &shells, &piece_count));
    return enrol(cutter, &shells, piece_count, index);
}

static ensue_status divide_pieces(ens_cutter *cutter, const ens_indices *cut_bodies) {
    ENS_SCRATCH(scratch);
    ens_cut_solid *solid = &cutter->solid;
    bool *seen = ENS_NEW(&scratch, bool, solid->triangles.count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t t = cutter->settled_triangles; t < solid->triangles.count; t++) {
        uint32_t owner = solid->triangles.at[t].body;
        if (owner != ENS_NONE)
            ENS_TRY(ENS_PUSH(solid->arena,
                             cutter->pieces.at[cutter->bodies.at[owner].piece].triangles, t));
    }
    for (size_t i = 0; i < cut_bodies->count; i++)
        cutter->pieces.at[cutter->bodies.at[cut_bodies->at[i]].piece].result.replaced = true;
    for (uint32_t i = 0, count = (uint32_t)cutter->pieces.count; i < count; i++)
        if (cutter->pieces.at[i].result.replaced && cutter->pieces.at[i].triangles.count)
            ENS_TRY(divide_piece(cutter, i, seen));
    return ENSUE_OK;
}

typedef struct extraction {
    const ens_cutter *cutter;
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

static ensue_status extract_attributes(void *user, size_t begin, size_t end) {
    const extraction *job = user;
    for (piece *p = job->pieces + begin; p < job->pieces + end; p++) {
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

// Gives the pieces from `first` on their meshes. The time until they have shapes goes to `stage`.
static ensue_status extract_pieces(ens_cutter *cutter, size_t first, const char *stage,
                                   double since) {
    ENS_SCRATCH(scratch);
    ens_cut_solid *solid = &cutter->solid;
    size_t count = cutter->pieces.count - first;
    extraction job = {cutter, cutter->pieces.at + first,
                      ENS_NEW(&scratch, uint32_t, 3 * solid->triangles.count)};
    ENS_TRY(ens_arena_status(&scratch));
    ensue_status status = ens_parallel_for(solid->context, count, 1, extract_shapes, &job);
    ens_record_time(solid->context, stage, since);
    since = ens_now();
    if (status == ENSUE_OK)
        status = ens_measure_depths(solid, cutter->settled_vertices);
    if (status == ENSUE_OK)
        status = ens_parallel_for(solid->context, count, 1, extract_attributes, &job);
    for (size_t i = 0; i < count; i++)
        ens_arena_adopt(solid->arena, &job.pieces[i].arena);
    ens_record_time(solid->context, "fields", since);
    cutter->settled_triangles = (uint32_t)solid->triangles.count;
    cutter->settled_vertices = (uint32_t)solid->vertices.count;
    return status;
}

// The whole food is the first piece, with the bodies that the repair found.
static ensue_status enrol_food(ens_cutter *cutter) {
    ENS_SCRATCH(scratch);
    ens_cut_solid *solid = &cutter->solid;
    piece whole = {.result.parent = ENS_NONE};
    for (uint32_t t = 0; t < solid->triangles.count; t++)
        if (solid->triangles.at[t].body != ENS_NONE)
            ENS_TRY(ENS_PUSH(solid->arena, whole.triangles, t));
    ENS_TRY(ENS_PUSH(solid->arena, cutter->pieces, whole));
    bool is_simple = solid->food.body_count == 1;
    for (uint32_t i = 0; i < solid->food.body_count; i++)
        ENS_TRY(ENS_PUSH(solid->arena, cutter->bodies, (body){.is_flat = !is_simple}));
    if (is_simple)
        return ENSUE_OK;
    ens_shells shells = {0};
    bool *seen = ENS_NEW(&scratch, bool, solid->triangles.count);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(
        ens_find_shells(&scratch, solid, whole.triangles.at, whole.triangles.count, seen, &shells));
    ENS_TRY(ens_measure_shells(solid, &shells));
    for (size_t i = 0; i < shells.count; i++)
        cutter->bodies.at[shells.at[i].body].is_flat &= ens_shell_is_flat(solid, &shells.at[i]);
    return ENSUE_OK;
}

ensue_status ens_cutter_create(ensue_context *context, ens_arena *arena,
                               const ens_cutter_setup *setup, ens_cutter **cutter) {
    double since = ens_now();
    ens_cutter *made = *cutter = ENS_NEW(arena, ens_cutter, 1);
    ENS_TRY(ens_arena_status(arena));
    made->inside_material = setup->inside_material;
    ENS_TRY(ens_cut_solid_create(context, arena, setup->name, setup->food, &made->solid));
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
    ENS_TRY(enrol_food(made));
    return extract_pieces(made, 0, "repair", since);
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
    ENS_TRY(divide_pieces(cutter, &cut_bodies));
    return extract_pieces(cutter, first_new, "cut", since);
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
