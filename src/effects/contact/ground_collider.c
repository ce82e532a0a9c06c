// Ground maps: a grid of heights, solid all the way down.
#include "effects/contact/collider.h"

#include "geometry/measure.h"
#include "geometry/triangulate.h"
#include <string.h>

enum { MOST_RENDERED = 2048, MOST_GIVEN = 32768 }; // heights along a side

typedef struct ground_collider {
    uint32_t columns, rows;
    float *heights;
    float highest;
    ens_affine to_grid;     // from the world to column, height and row
    ens_affine for_normals; // from the grid to the world
} ground_collider;

// How far a place on the grid is above the ground, which is INFINITY where there is none.
static double clearance(const ground_collider *ground, ens_d3 at, ens_d3 *normal) {
    *normal = d3(0, 1, 0);
    if (!(at.x >= 0 && at.z >= 0 && at.x <= ground->columns - 1 && at.z <= ground->rows - 1))
        return INFINITY;
    const uint32_t column = (uint32_t)fmin(at.x, ground->columns - 2);
    const uint32_t row = (uint32_t)fmin(at.z, ground->rows - 2);
    const float *back = ground->heights + (size_t)row * ground->columns + column;
    const float *front = back + ground->columns;
    const double x = at.x - column, z = at.z - row;
    const double behind = ens_lerp(back[0], back[1], x), ahead = ens_lerp(front[0], front[1], x);
    if (isnan(behind + ahead))
        return INFINITY;
    *normal = d3(ens_lerp(back[0] - back[1], front[0] - front[1], z), 1, behind - ahead);
    return at.y - ens_lerp(behind, ahead, z);
}

static bool is_under(const ground_collider *ground, ens_d3 at) {
    ens_d3 normal;
    return clearance(ground, at, &normal) < 0;
}

static bool contains(const ensue_collider *collider, ens_v3 point) {
    const ground_collider *ground = collider->geometry;
    return is_under(ground, affine_point(&ground->to_grid, to_d3(point)));
}

static bool give_hit(const ground_collider *ground, ens_v3 point, ens_d3 normal, double distance,
                     ens_collider_hit *hit) {
    *hit = (ens_collider_hit){point, to_v3(d3_unit(affine_vector(&ground->for_normals, normal))),
                              (float)distance};
    return true;
}

// The ground straight above or below stands for the nearest.
static bool nearest(const ensue_collider *collider, ens_v3 point, float limit,
                    ens_collider_hit *hit) {
    const ground_collider *ground = collider->geometry;
    ens_d3 normal;
    const double above = clearance(ground, affine_point(&ground->to_grid, to_d3(point)), &normal);
    const double distance = fabs(above) * d3_length(collider->to_world.y);
    return isfinite(above) && distance <= limit &&
           give_hit(ground, to_v3(d3_madd(to_d3(point), collider->to_world.y, -above)), normal,
                    distance, hit);
}

static bool cast(const ensue_collider *collider, ens_v3 origin, ens_v3 direction, float from,
                 float to, ens_collider_hit *hit) {
    enum { MOST_STEPS = 4096, HALVINGS = 24 };
    const ground_collider *ground = collider->geometry;
    const ens_d3 start = affine_point(&ground->to_grid, to_d3(origin));
    const ens_d3 heading = affine_vector(&ground->to_grid, to_d3(direction));
    const int steps =
        (int)ens_clamp(ceil(hypot(heading.x, heading.z) * (to - from)), 1, MOST_STEPS);
    const bool began_under = is_under(ground, d3_madd(start, heading, from));
    for (int step = 1; step <= steps; step++) {
        double before = ens_lerp(from, to, (step - 1.0) / steps);
        double after = ens_lerp(from, to, (double)step / steps);
        if (is_under(ground, d3_madd(start, heading, after)) == began_under)
            continue;
        for (int i = 0; i < HALVINGS; i++) {
            const double middle = (before + after) / 2;
            *(is_under(ground, d3_madd(start, heading, middle)) == began_under ? &before : &after) =
                middle;
        }
        ens_d3 normal;
        clearance(ground, d3_madd(start, heading, after), &normal);
        return give_hit(ground, v3_madd(origin, direction, (float)after), normal, after, hit);
    }
    return false;
}

static ens_collider_side side(const ensue_collider *collider, ens_box box) {
    const ground_collider *ground = collider->geometry;
    return affine_box(&ground->to_grid, box).low.y > ground->highest ? ENS_CLEAR : ENS_ASTRIDE;
}

static void prepare(ensue_collider *collider, const struct ens_flesh *skin) {
    (void)skin;
    ground_collider *ground = collider->geometry;
    const ens_affine grid = {{2.0 / (ground->columns - 1), 0, 0},
                             {0, 1, 0},
                             {0, 0, 2.0 / (ground->rows - 1)},
                             {-1, 0, -1}};
    const ens_affine to_world = affine_mul(&collider->to_world, &grid);
    ground->for_normals = affine_for_normals(&to_world);
    collider->is_void = !affine_invert(&to_world, &ground->to_grid);
    collider->is_endless = true;
    collider->up = to_v3(d3_unit(to_world.y));
}

static ensue_status create(ensue_context *context, size_t columns, size_t rows,
                           ensue_collider **made) {
    static const ens_collider_kind GROUND = {prepare, contains, nearest, cast, side};
    *made = ens_collider_new(context, &GROUND, sizeof(ground_collider));
    if (!*made)
        return ENSUE_NO_MEMORY;
    ground_collider *ground = (*made)->geometry;
    *ground = (ground_collider){.columns = (uint32_t)columns,
                                .rows = (uint32_t)rows,
                                .heights = ENS_NEW_RAW(&(*made)->arena, float, columns *rows),
                                .highest = -INFINITY};
    return ens_arena_status(&(*made)->arena);
}

static ensue_status copy_heights(ensue_context *context, const float *heights, size_t columns,
                                 size_t rows, ensue_collider **made) {
    if (!heights || columns < 2 || rows < 2 || columns > MOST_GIVEN || rows > MOST_GIVEN)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "a ground map of %zu x %zu heights cannot be used; give it 2 to %d a side",
                        columns, rows, MOST_GIVEN);
    ENS_TRY(create(context, columns, rows, made));
    ground_collider *ground = (*made)->geometry;
    for (size_t i = 0; i < columns * rows; i++) {
        ground->heights[i] = isfinite(heights[i]) ? heights[i] : NAN;
        ground->highest = fmaxf(ground->highest, ground->heights[i]);
    }
    return ENSUE_OK;
}

ensue_status ensue_collider_create_ground(ensue_context *context, const float *heights,
                                          size_t columns, size_t rows, ensue_collider **collider) {
    ensue_collider *made = NULL;
    const ensue_status status = copy_heights(context, heights, columns, rows, &made);
    return ens_collider_deliver(made, status, collider);
}

// Raises the heights under one triangle, whose corners are given on the grid.
static void draw_triangle(ground_collider *ground, const ens_d3 corners[3]) {
    const double overlap = 1e-6; // leaves no crack between triangles
    const ens_d2 ab = d2(corners[1].x - corners[0].x, corners[1].z - corners[0].z);
    const ens_d2 ac = d2(corners[2].x - corners[0].x, corners[2].z - corners[0].z);
    const double area = d2_cross(ab, ac);
    if (area == 0)
        return;
    const ens_d3 low = d3_max(d3_min(corners[0], d3_min(corners[1], corners[2])), d3(0, 0, 0));
    const ens_d3 high = d3_max(corners[0], d3_max(corners[1], corners[2]));
    for (uint32_t row = (uint32_t)low.z; row < ground->rows && row < high.z + 1; row++)
        for (uint32_t column = (uint32_t)low.x; column < ground->columns && column < high.x + 1;
             column++) {
            const ens_d2 offset = d2(column - corners[0].x, row - corners[0].z);
            const double b = d2_cross(offset, ac) / area, c = d2_cross(ab, offset) / area;
            if (b < -overlap || c < -overlap || b + c > 1 + overlap)
                continue;
            float *height = &ground->heights[(size_t)row * ground->columns + column];
            *height = fmaxf(
                *height, (float)((1 - b - c) * corners[0].y + b * corners[1].y + c * corners[2].y));
        }
}

static ensue_status render(ensue_context *context, const ensue_mesh *given, double spacing,
                           ensue_collider **made) {
    ENS_SCRATCH(scratch);
    ens_mesh mesh;
    ens_triangles triangles;
    ENS_TRY(ens_mesh_import(context, &scratch, given, "the ground", &mesh));
    ENS_TRY(ens_triangulate(&scratch, &mesh, &triangles));
    const ens_box box = ens_mesh_box(&mesh);
    const ens_d3 low = to_d3(box.low), size = d3_sub(to_d3(box.high), low);
    if (!(size.x > 0 && size.z > 0 && spacing > 0))
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "a ground map needs a spacing above 0 and a mesh that covers some area "
                        "seen from above; make a wall an ordinary collider");
    const size_t columns = (size_t)ens_clamp(ceil(size.x / spacing) + 1, 2, MOST_RENDERED);
    const size_t rows = (size_t)ens_clamp(ceil(size.z / spacing) + 1, 2, MOST_RENDERED);
    ENS_TRY(create(context, columns, rows, made));
    (*made)->to_world = (ens_affine){{size.x / 2, 0, 0},
                                     {0, 1, 0},
                                     {0, 0, size.z / 2},
                                     {low.x + size.x / 2, 0, low.z + size.z / 2}};
    ground_collider *ground = (*made)->geometry;
    ground->highest = box.high.y;
    for (size_t i = 0; i < columns * rows; i++)
        ground->heights[i] = NAN;
    const ens_d3 scale = d3((ground->columns - 1) / size.x, 1, (ground->rows - 1) / size.z);
    for (uint32_t t = 0; t < triangles.count; t++) {
        ens_d3 corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = d3_mul(
                d3_sub(to_d3(mesh.points[triangles.points[t][i]]), d3(low.x, 0, low.z)), scale);
        draw_triangle(ground, corners);
    }
    return ENSUE_OK;
}

ensue_status ensue_collider_render_ground(ensue_context *context, const ensue_mesh *mesh,
                                          double spacing, ensue_collider **collider) {
    ensue_collider *made = NULL;
    const ensue_status status = render(context, mesh, spacing, &made);
    return ens_collider_deliver(made, status, collider);
}
