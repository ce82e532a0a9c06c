// A stroke is swept once, through the heap of all fallen pieces as they lie when it ends. That
// sheet is then taken into the rest space of each piece that it crosses, where the cutter works.
#include "effects/chop/motion/recut.h"

#include "geometry/combine.h"
#include "geometry/measure.h"
#include "geometry/triangulate.h"

// A stroke that would take less than both of these off a fallen piece only nudges it.
#define LEAST_BITE 0.06    // of the piece's length
#define FINEST_CRUMB 0.004 // of the food's

ensue_status ens_recut_begin(ens_simulation *sim, ens_recut *recut) {
    const ens_chop *chop = sim->chop;
    *recut = (ens_recut){sim};
    if (!chop->cuts_later)
        return ENSUE_OK;
    recut->foods = ENS_NEW(sim->arena, ens_pass_progress, chop->foods.count);
    for (size_t f = 0; f < chop->foods.count && recut->foods; f++)
        recut->foods[f].on_fallen = ENS_NEW(sim->arena, bool, chop->foods.at[f].passes.count);
    return ens_arena_status(sim->arena);
}

static bool is_in_stroke(const ens_chop *chop, double time) {
    for (const ens_food *food = chop->foods.at; food < chop->foods.at + chop->foods.count; food++)
        for (const ens_pass *pass = food->passes.at; pass < food->passes.at + food->passes.count;
             pass++)
            if (pass->kind == ENS_PASS_STROKE && pass->stroke.start < time &&
                time <= pass->stroke.end)
                return true;
    return false;
}

void ens_recut_bare_knives(const ens_recut *recut, double time) {
    const ens_simulation *sim = recut->sim;
    if (!recut->foods)
        return;
    const bool cutting = is_in_stroke(sim->chop, time);
    for (size_t k = 0; k < sim->set.knives.count; k++)
        ens_collider_set_solid(sim->set.knives.at[k],
                               !cutting || sim->chop->knife_parts.at[k]->motion == ENS_STILL);
}

// The actor of the piece that a new one was part of, before those from `first_new` on were made.
static size_t ancestor_of(const ens_simulation *sim, const ens_food *food, uint32_t piece,
                          size_t first_new) {
    while (piece >= first_new)
        piece = ens_cutter_piece(food->cutter, piece)->parent;
    size_t place = 0;
    while (sim->actors.at[place].food != food || sim->actors.at[place].index != piece)
        place++;
    return place;
}

// Cuts the piece of the actor with this `place` in the list by a pass in its rest space. A blow
// may break other pieces too.
static ensue_status cut_actor(ens_simulation *sim, size_t place, const ens_pass *pass,
                              double time) {
    ens_food *food = sim->actors.at[place].food;
    const ens_affine motion = ens_actor_motion(sim, &sim->actors.at[place]);
    const size_t first_new = food->pieces.count;
    ENS_TRY(ens_chop_cut_piece(sim->chop, food, sim->actors.at[place].index, pass, time, &motion));
    for (uint32_t k = (uint32_t)first_new; k < food->pieces.count; k++) {
        if (food->pieces.at[k].replaced <= time) // a speck, or a shard that broke further
            continue;
        ENS_TRY(ENS_PUSH(sim->arena, sim->actors, (ens_actor){food, k}));
        const ens_actor *parent = &sim->actors.at[ancestor_of(sim, food, k, first_new)];
        ENS_TRY(ens_actor_enter(sim, &sim->actors.at[sim->actors.count - 1],
                                parent->state == ENS_ACTOR_FREE ? parent : NULL,
                                food->pieces.count - first_new > 1, time));
    }
    for (ens_actor *actor = sim->actors.at; actor < sim->actors.at + sim->actors.count; actor++)
        if (actor->food == food && ens_actor_exists(actor) &&
            ens_actor_piece(actor)->replaced <= time)
            ENS_TRY(ens_actor_leave(sim, actor, time));
    return ENSUE_OK;
}

static bool has_room(const ens_chop *chop) {
    if (chop->next_number < chop->settings.max_pieces)
        return true;
    ens_warn(chop->context, "fallen pieces are cut no finer after %d pieces; raise --max-pieces",
             chop->settings.max_pieces);
    return false;
}

static ensue_status cut_carried(ens_simulation *sim, const ens_food *food, const ens_pass *pass,
                                double time) {
    for (size_t k = 0, count = sim->actors.count; k < count; k++)
        if (sim->actors.at[k].food == food && sim->actors.at[k].state == ENS_ACTOR_CARRIED)
            ENS_TRY(cut_actor(sim, k, pass, time));
    return ENSUE_OK;
}

// ---- Fallen pieces

typedef struct heap {
    ens_indices actors;
    ENS_LIST(ens_mesh) meshes; // one each, in the world
} heap;

// What this very stroke has just cut off the food is beside the blade, not under it.
static bool lies_under(const ens_simulation *sim, const ens_actor *actor, const ens_pass *pass,
                       double time) {
    const ens_piece *piece = ens_actor_piece(actor);
    const bool is_fresh =
        piece->pass && piece->pass->blade == pass->blade && piece->born > pass->stroke.start;
    return actor->state == ENS_ACTOR_FREE && !is_fresh &&
           ens_guide_weight(&actor->guide, time * sim->chop->shot->fps) == 0;
}

static ensue_status gather_heap(const ens_simulation *sim, ens_arena *arena, const ens_food *food,
                                const ens_pass *pass, double time, heap *fallen) {
    for (uint32_t k = 0; k < sim->actors.count; k++) {
        const ens_actor *actor = &sim->actors.at[k];
        if (actor->food != food || !lies_under(sim, actor, pass, time))
            continue;
        const ens_affine motion = ens_actor_motion(sim, actor);
        ens_mesh mesh = ens_actor_piece(actor)->mesh;
        mesh.attribute_count = mesh.edge_count = 0;
        ENS_TRY(ens_mesh_transform(arena, &mesh, &motion, &mesh));
        ENS_TRY(ENS_PUSH(arena, fallen->meshes, mesh));
        ENS_TRY(ENS_PUSH(arena, fallen->actors, k));
    }
    return ENSUE_OK;
}

// Whether the piece stands out on both sides of the sheet by enough to be worth cutting.
static bool is_bitten(const ens_bvh *sheet, const ens_mesh *piece, double food_length) {
    if (!box_overlaps(ens_bvh_box(sheet), ens_mesh_box(piece)))
        return false;
    const double least = fmax(LEAST_BITE * ens_mesh_length(piece), FINEST_CRUMB * food_length);
    bool in_front = false, behind = false;
    for (uint32_t p = 0; p < piece->point_count && !(in_front && behind); p++) {
        ens_hit hit;
        if (!ens_bvh_closest(sheet, piece->points[p], INFINITY, &hit))
            return false;
        const double side =
            d3_dot(to_d3(v3_sub(piece->points[p], hit.point)), ens_hit_normal(sheet, &hit));
        in_front |= side > least;
        behind |= side < -least;
    }
    return in_front && behind;
}

static ensue_status cut_where_it_lies(ens_simulation *sim, size_t place, const ens_pass *swept,
                                      double time) {
    ens_arena *arena = sim->chop->arena;
    const ens_affine motion = ens_actor_motion(sim, &sim->actors.at[place]);
    ens_affine to_rest;
    affine_invert(&motion, &to_rest);
    const ens_affine for_normals = affine_for_normals(&to_rest);
    ens_pass own = *swept;
    own.sheets = (ens_sheets){0};
    own.wake = (ens_wake){0};
    own.normal = d3_unit(affine_vector(&for_normals, swept->normal));
    own.entered = own.time = time;
    for (size_t k = 0; k < swept->sheets.count; k++) {
        ens_mesh sheet;
        ENS_TRY(ens_mesh_copy(arena, &swept->sheets.at[k], &sheet));
        ENS_TRY(ens_mesh_transform(arena, &sheet, &to_rest, &sheet));
        ENS_TRY(ENS_PUSH(arena, own.sheets, sheet));
    }
    return cut_actor(sim, place, &own, time);
}

static ensue_status cut_fallen(ens_simulation *sim, const ens_food *food, const ens_pass *pass,
                               double time) {
    ENS_SCRATCH(scratch);
    if (pass->kind != ENS_PASS_STROKE || pass->knife->object->motion == ENS_STILL)
        return ENSUE_OK;
    heap fallen = {0};
    ENS_TRY(gather_heap(sim, &scratch, food, pass, time, &fallen));
    if (!fallen.actors.count)
        return ENSUE_OK;
    ens_mesh all;
    ens_pass swept;
    ENS_TRY(ens_mesh_merge(&scratch, fallen.meshes.at, fallen.meshes.count, &all));
    ENS_TRY(ens_chop_resweep(sim->chop, &scratch, food, pass, &all, &swept));
    if (!swept.sheets.count)
        return ENSUE_OK;

    ens_mesh sheet;
    ens_triangles triangles;
    ens_bvh tree;
    ENS_TRY(ens_mesh_merge(&scratch, swept.sheets.at, swept.sheets.count, &sheet));
    ENS_TRY(ens_bvh_build_mesh(&scratch, &sheet, &triangles, &tree));
    for (size_t k = 0; k < fallen.actors.count; k++)
        if (is_bitten(&tree, &fallen.meshes.at[k], sim->set.food_length) && has_room(sim->chop))
            ENS_TRY(cut_where_it_lies(sim, fallen.actors.at[k], &swept, time));
    return ENSUE_OK;
}

ensue_status ens_recut_update(ens_recut *recut, double time) {
    ens_simulation *sim = recut->sim;
    for (size_t f = 0; f < sim->chop->foods.count && recut->foods; f++) {
        const ens_food *food = &sim->chop->foods.at[f];
        const ens_pass *passes = food->passes.at;
        ens_pass_progress *done = &recut->foods[f];
        while (done->on_carried < food->passes.count && passes[done->on_carried].time <= time)
            ENS_TRY(cut_carried(sim, food, &passes[done->on_carried++], time));
        for (size_t k = 0; k < food->passes.count; k++) {
            if (done->on_fallen[k] || passes[k].stroke.end > time)
                continue;
            done->on_fallen[k] = true;
            ENS_TRY(cut_fallen(sim, food, &passes[k], time));
        }
    }
    return ENSUE_OK;
}
