// What the character and the colliders do to the level set.
#include "effects/liquid/substep.h"
#include "volume/redistance.h"

static const float SOLID_REACH = 3;
// Half the thickness given to a collider that may be a sheet: enough that no cell steps over it.
static const float SHEET = 0.9f;
// The coat's distance is exact this far beyond its surface: to the first cell's neighbours.
static const float COAT_MARGIN = 2.05f;
// Skin that jumps by less than this stays in the liquid that it has.
static const float LEAST_JUMP = 1;

float ens_skin_reach(const ens_liquid_rules *rules) {
    const float blend = ens_maxf(rules->outside + 0.5f, rules->inside + 1.5f);
    const float morph = rules->morph.most > 0 ? rules->morph_reach : 0;
    return ens_maxf(ens_maxf(rules->coat.most + COAT_MARGIN, SOLID_REACH), ens_maxf(blend, morph));
}

ENS_VECTORIZED static void measure_solids(void *user, uint32_t tile) {
    const ens_simulation *sim = user;
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    float *solid = sim->solid + first;
    const float above =
        sim->stage->has_ground ? ens_tile_origin(&sim->grid, tile).y - ENS_GROUND : INFINITY;
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        solid[i] = ens_clampf(above + (float)(i >> 3 & 7), -SOLID_REACH, SOLID_REACH);

    for (int i = 0; sim->collider.distance && i < ENS_TILE_CELLS; i++) {
        const uint32_t triangle = sim->collider.nearest[first + i];
        const bool is_sheet =
            triangle != ENS_NONE && sim->stage->bodies[ENS_COLLIDER].is_open[triangle];
        solid[i] = ens_minf(solid[i], sim->collider.distance[first + i] - (is_sheet ? SHEET : 0));
    }
}

ensue_status ens_measure_bodies(ens_simulation *sim) {
    ens_arena *arena = &sim->derived_memory;
    ens_arena_free(arena);
    sim->collider = (ens_distances){0};
    const ens_soup skin = ens_simulation_soup(sim, ENS_SKIN);
    const ens_soup collider = ens_simulation_soup(sim, ENS_COLLIDER);
    if (!sim->skin.distance)
        ENS_TRY(ens_mesh_distance(sim->context, &sim->skin_memory, &sim->grid, &skin,
                                  ens_skin_reach(sim->rules), &sim->skin));
    if (collider.count)
        ENS_TRY(ens_mesh_distance(sim->context, arena, &sim->grid, &collider, SOLID_REACH,
                                  &sim->collider));
    sim->solid = ens_field_raw(arena, &sim->grid, SOLID_REACH);
    if (!sim->solid)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, measure_solids, sim));
    // Where colliders overlap, the distance inside them is to faces that are no surface.
    return collider.count ? ens_redistance(sim->context, arena, &sim->grid, 2, &sim->solid)
                          : ENSUE_OK;
}

typedef struct shaping {
    ens_simulation *sim;
    float seconds;
    ens_box kept;
    ens_v3 down;
    float lowest; // along `down`
} shaping;

static bool is_even_on(const ens_skin_map *map, const uint32_t corner[3]) {
    return !map->points || (map->points[corner[0]] == map->points[corner[1]] &&
                            map->points[corner[0]] == map->points[corner[2]]);
}

// Where maps vary, each cell takes their values at the closest point of the skin.
static void apply_maps(const shaping *job, uint32_t tile) {
    ens_simulation *sim = job->sim;
    const ens_liquid_rules *rules = sim->rules;
    const ens_soup skin = ens_simulation_soup(sim, ENS_SKIN);
    uint32_t cells[ENS_TILE_CELLS] = {0};
    const float reach = sim->skin.distance[0];
    const int count = ens_tile_select(sim->skin.distance, tile, -INFINITY, reach, cells);
    for (int i = 0; i < count; i++) {
        const uint32_t cell = cells[i], triangle = sim->skin.nearest[cell];
        const float distance = sim->skin.distance[cell];
        if (triangle == ENS_NONE) {
            sim->phi[cell] = ens_minf(sim->phi[cell], distance);
            continue;
        }
        ens_anchor anchor = {skin.triangles[triangle], {1}};
        if (!is_even_on(&rules->morph, anchor.corner) || !is_even_on(&rules->coat, anchor.corner) ||
            !is_even_on(&rules->viscosity, anchor.corner))
            anchor = ens_anchor_on(&skin, triangle, ens_cell_centre(&sim->grid, cell));
        const float grey = ens_anchor_value(&anchor, &rules->morph);
        const float coat =
            ens_anchor_value(&anchor, &rules->coat) * (1 - ens_liquid_morph(0, 1, grey));
        float phi = sim->phi[cell];
        if (grey > 0) {
            const float pull = ens_liquid_morph(distance, rules->morph_reach, grey);
            phi += (distance - phi) * (1 - exp2f(-job->seconds * rules->morph_rate * pull));
        }
        sim->phi[cell] = ens_minf(phi, distance - coat);
        if (sim->viscosity && distance < rules->coat.scale + 1)
            sim->viscosity[cell] = ens_anchor_value(&anchor, &rules->viscosity);
    }
}

ENS_VECTORIZED static void shape_tile(void *user, uint32_t tile) {
    const shaping job = *(const shaping *)user;
    const ens_liquid_rules *rules = job.sim->rules;
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    float *phi = job.sim->phi + first;
    const float *skin = job.sim->skin.distance + first, *solid = job.sim->solid + first;
    const float reach = job.sim->skin.distance[0], coat = rules->coat.scale;
    if (rules->coat.points || rules->morph.most > 0 || job.sim->viscosity) {
        apply_maps(&job, tile);
    } else {
        ENS_EACH_LANE
        for (int i = 0; i < ENS_TILE_CELLS; i++)
            phi[i] = ens_minf(phi[i], skin[i] < reach ? skin[i] - coat : ENS_BAND);
    }
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        phi[i] = ens_maxf(phi[i], solid[i] <= -ENS_SOLID_DEPTH ? 1 : -ENS_BAND);
}

ENS_VECTORIZED static void trim_tile(void *user, uint32_t tile) {
    const shaping job = *(const shaping *)user;
    float *phi = job.sim->phi + (size_t)tile * ENS_TILE_CELLS;
    const ens_v3 origin = ens_tile_origin(&job.sim->grid, tile);
    const ens_v3 low = v3_sub(job.kept.low, origin), high = v3_sub(job.kept.high, origin);
    const float sunk = v3_dot(origin, job.down) - job.lowest;
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++) {
        const float x = (float)(i & 7), y = (float)(i >> 3 & 7), z = (float)(i >> 6);
        const float beyond =
            ens_maxf(ens_maxf(ens_maxf(low.x - x, x - high.x), ens_maxf(low.y - y, y - high.y)),
                     ens_maxf(low.z - z, z - high.z));
        const float fallen = sunk + x * job.down.x + y * job.down.y + z * job.down.z;
        phi[i] = ens_minf(ens_maxf(phi[i], ens_maxf(beyond, fallen)), ENS_BAND);
    }
}

static ens_box box_of_points(const ens_simulation *sim, int body) {
    ens_box box = box_empty();
    for (uint32_t p = 0; p < sim->stage->bodies[body].point_count; p++)
        if (v3_finite(sim->points[body][p]))
            box = box_with(box, sim->points[body][p]);
    return box;
}

// Sets where liquid ends: beyond the range of its sources, or the fall below all it could land on.
static void find_bounds(const ens_simulation *sim, shaping *job) {
    const ens_box sources = box_union(box_of_points(sim, ENS_SKIN), sim->poured);
    const ens_v3 farthest = v3(ENS_LIQUID_FARTHEST, ENS_LIQUID_FARTHEST, ENS_LIQUID_FARTHEST);
    job->kept = (ens_box){v3_neg(farthest), farthest};
    job->down = to_v3(d3_unit(to_d3(sim->rules->gravity)));
    job->lowest = 2 * ENS_LIQUID_FARTHEST;
    if (box_is_empty(sources))
        return;
    const ens_box in_range = box_padded(sources, sim->rules->range);
    job->kept = (ens_box){v3_max(in_range.low, job->kept.low), v3_min(in_range.high, farthest)};
    if (sim->stage->has_ground && job->down.y < 0)
        return;
    const ens_box all = box_union(sources, box_of_points(sim, ENS_COLLIDER));
    const ens_v3 depths = v3_max(v3_mul(all.low, job->down), v3_mul(all.high, job->down));
    job->lowest = depths.x + depths.y + depths.z + ens_maxf(sim->rules->fall, 1) + ENS_BAND;
}

ensue_status ens_apply_skin(ens_simulation *sim, float seconds) {
    if (sim->rules->viscosity.points && !sim->viscosity) {
        sim->viscosity = ens_field_filled(&sim->memory, &sim->grid, sim->rules->viscosity.scale);
        if (!sim->viscosity)
            return ENSUE_NO_MEMORY;
    }
    return ens_for_tiles(sim->context, &sim->grid, shape_tile, &(shaping){sim, seconds});
}

typedef struct baring {
    ens_simulation *sim;
    const ens_v3 *points;
} baring;

// What lies too deep to have a nearest triangle goes too. The coat fills it again if it is needed.
static bool is_left_behind(const baring *job, uint32_t triangle) {
    if (triangle == ENS_NONE)
        return true;
    const ens_soup skin = ens_simulation_soup(job->sim, ENS_SKIN);
    for (const uint32_t *p = skin.triangles[triangle]; p < skin.triangles[triangle] + 3; p++)
        if (v3_distance(job->points[*p], skin.points[*p]) > LEAST_JUMP)
            return true;
    return false;
}

static void bare_tile(void *user, uint32_t tile) {
    const baring *job = user;
    const ens_simulation *sim = job->sim;
    const float *skin = sim->skin.distance, reach = skin[0];
    for (uint32_t cell = tile * ENS_TILE_CELLS; cell < (tile + 1) * ENS_TILE_CELLS; cell++)
        if (skin[cell] < reach && is_left_behind(job, sim->skin.nearest[cell]))
            sim->phi[cell] = ens_clampf(reach - skin[cell], sim->phi[cell], ENS_BAND);
}

ensue_status ens_remove_coat(ens_simulation *sim, const ens_v3 *points) {
    return ens_for_tiles(sim->context, &sim->grid, bare_tile, &(baring){sim, points});
}

ensue_status ens_drop_far_liquid(ens_simulation *sim) {
    shaping job = {sim};
    find_bounds(sim, &job);
    return ens_for_tiles(sim->context, &sim->grid, trim_tile, &job);
}
