#include "support/liquids.h"

#include "geometry/combine.h"
#include "geometry/shapes.h"
#include "geometry/triangulate.h"
#include <stdlib.h>

bool is_full_size(void) { return getenv("ENSUE_FULL_SIZE") != NULL; }

static ens_mesh moved_to(ens_mesh mesh, ens_d3 centre) {
    const ens_affine move = affine_rigid(quat_identity(), centre);
    CHECK_OK(ens_mesh_transform(arena, &mesh, &move, &mesh));
    return mesh;
}

ens_mesh box_between(ens_d3 low, ens_d3 high) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_box(arena, d3_sub(high, low), &mesh));
    return moved_to(mesh, d3_lerp(low, high, 0.5));
}

ens_mesh ball_at(ens_d3 centre, double radius) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_sphere(arena, radius, 24, &mesh));
    return moved_to(mesh, centre);
}

ens_mesh meshes_merged(const ens_mesh *meshes, size_t count) {
    ens_mesh merged;
    CHECK_OK(ens_mesh_merge(arena, meshes, count, &merged));
    return merged;
}

ens_soup soup_of(const ens_mesh *mesh) {
    ens_triangles triangles;
    CHECK_OK(ens_triangulate(arena, mesh, &triangles));
    return (ens_soup){mesh->points, triangles.points, triangles.count};
}

ensue_liquid_settings plain_settings(const char *preset, double voxel) {
    ensue_liquid_settings settings;
    CHECK(ensue_liquid_settings_init(&settings, sizeof settings, preset));
    settings.voxel = voxel;
    settings.emission = settings.grain = 0;
    return settings;
}

static void destroy_liquid(void *liquid) { ensue_liquid_destroy(liquid); }

ensue_liquid *liquid_on(const ens_mesh *character, const ens_mesh *collider,
                        const ensue_liquid_settings *settings) {
    const ensue_mesh skin = character ? ens_mesh_export(character) : (ensue_mesh){0};
    const ensue_mesh solid = collider ? ens_mesh_export(collider) : (ensue_mesh){0};
    ensue_liquid *liquid;
    CHECK_OK(ensue_liquid_create(context, character ? &skin : NULL, collider ? &solid : NULL,
                                 settings, &liquid));
    CHECK_OK(ens_arena_defer(arena, destroy_liquid, liquid));
    return liquid;
}

void pour(ensue_liquid *liquid, ens_mesh shape, ens_d3 velocity) {
    const ensue_mesh exported = ens_mesh_export(&shape);
    CHECK_OK(ensue_liquid_pour(liquid, &exported, (double[]){velocity.x, velocity.y, velocity.z}));
}

void run_for(ensue_liquid *liquid, double seconds, int steps) {
    for (int step = 0; step < steps; step++)
        CHECK_OK(ensue_liquid_step(liquid, NULL, NULL, seconds / steps));
}

ens_mesh surface_of(ensue_liquid *liquid) {
    ensue_mesh surface;
    ens_mesh mesh = {0};
    CHECK_OK(ensue_liquid_surface(liquid, &surface));
    if (surface.face_count) {
        CHECK_OK(ens_mesh_import(context, arena, &surface, "the surface", &mesh));
        CHECK(mesh_is_closed(&mesh));
    }
    return mesh;
}

static double field_at(const ensue_liquid *liquid, const float *field, ens_v3 point) {
    const ens_stencil stencil = ens_stencil_at(&liquid->sim.grid, point);
    return ens_stencil_read(&stencil, field) * liquid->stage.voxel;
}

static ens_v3 half_cell(int axis) { return v3_scale(v3(axis == 0, axis == 1, axis == 2), 0.5f); }

double level_at(const ensue_liquid *liquid, ens_d3 place) {
    return field_at(liquid, liquid->sim.phi, ens_stage_to_grid(&liquid->stage, to_v3(place)));
}

double velocity_at(const ensue_liquid *liquid, ens_d3 place, int axis) {
    const ens_v3 point = ens_stage_to_grid(&liquid->stage, to_v3(place));
    return field_at(liquid, liquid->sim.velocity[axis], v3_add(point, half_cell(axis)));
}

// Each of a cell's eight octants counts by a ramp as wide as itself.
static double cell_fill(const ens_simulation *sim, uint32_t cell) {
    if (fabsf(sim->phi[cell]) > 1.5f)
        return sim->phi[cell] < 0;
    double fill = 0;
    for (int octant = 0; octant < 8; octant++) {
        const ens_v3 side = v3((octant & 1) != 0, (octant & 2) != 0, (octant & 4) != 0);
        const ens_v3 offset = v3_madd(v3(-0.25f, -0.25f, -0.25f), side, 0.5f);
        const ens_stencil stencil =
            ens_stencil_at(&sim->grid, v3_add(ens_cell_centre(&sim->grid, cell), offset));
        fill += ens_clamp(0.5 - 2 * ens_stencil_read(&stencil, sim->phi), 0, 1) / 8;
    }
    return fill;
}

double liquid_volume(const ensue_liquid *liquid) {
    const ens_simulation *sim = &liquid->sim;
    double cells = 0;
    for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&sim->grid); cell++)
        cells += sim->solid[cell] > 0 ? cell_fill(sim, cell) : 0;
    return cells * pow(liquid->stage.voxel, 3);
}

double fastest_speed(const ensue_liquid *liquid) {
    const ens_simulation *sim = &liquid->sim;
    double fastest = 0;
    for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&sim->grid); cell++)
        for (int axis = 0; axis < 3 && sim->phi[cell] < 0 && sim->solid[cell] > 0; axis++)
            fastest = fmax(fastest, fabsf(sim->velocity[axis][cell]));
    return fastest * liquid->stage.voxel;
}

void set_flow(ensue_liquid *liquid, flow_fn flow, double time) {
    ens_simulation *sim = &liquid->sim;
    for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&sim->grid); cell++)
        for (int axis = 0; axis < 3; axis++) {
            const ens_v3 face = v3_sub(ens_cell_centre(&sim->grid, cell), half_cell(axis));
            const ens_d3 place = to_d3(ens_stage_to_world(&liquid->stage, face));
            sim->velocity[axis][cell] = (float)(flow(place, axis, time) / liquid->stage.voxel);
        }
}
