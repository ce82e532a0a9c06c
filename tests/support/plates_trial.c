#include "support/plates_trial.h"

#include "geometry/bvh.h"
#include "geometry/shapes.h"
#include "geometry/triangulate.h"

enum { OUTSIDE = 0, BENEATH = 2 };

ens_d3 move_stretch(ens_d3 p, double amount) { return d3(p.x * (1 + amount), p.y, p.z); }

ens_d3 move_squeeze_middle(ens_d3 p, double amount) {
    return d3(p.x - amount * ens_clamp(p.x, -0.2, 0.2), p.y, p.z);
}

ens_d3 move_bend(ens_d3 p, double amount) {
    if (fabs(amount) < 1e-9)
        return p;
    const double radius = 1 / amount, angle = p.x * amount;
    return d3((radius - p.y) * sin(angle), radius - (radius - p.y) * cos(angle), p.z);
}

static ens_d3 square(const void *user, double u, double v) {
    (void)user;
    return d3(u - 0.5, v - 0.5, 0);
}

ens_mesh skin_sheet(uint32_t cells) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_surface(arena, square, NULL, ENS_WRAP_SHEET, cells, cells, &mesh));
    return mesh;
}

ens_mesh skin_limb(uint32_t rows) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_sphere(arena, 1, rows, &mesh));
    for (ens_v3 *p = mesh.points; p < mesh.points + mesh.point_count; p++)
        *p = v3(p->y, -0.3f * p->x, 0.3f * p->z);
    return mesh;
}

ensue_plates_settings plain_plates(int count, double rigidity) {
    ensue_plates_settings settings;
    CHECK(ensue_plates_settings_init(&settings, sizeof settings, NULL));
    settings.count = count;
    settings.rigidity = rigidity;
    settings.thickness = settings.buckle = 0;
    return settings;
}

static void destroy_plates(void *plates) { ensue_plates_destroy(plates); }

trial trial_begin(ens_mesh skin, ensue_plates_settings settings) {
    trial t = {skin, settings};
    const ensue_mesh given = ens_mesh_export(&skin);
    CHECK_OK(ensue_plates_create(context, &given, &settings, &t.plates));
    CHECK_OK(ens_arena_defer(arena, destroy_plates, t.plates));
    CHECK_OK(ensue_plates_step(t.plates, given.points, given.point_count, 0, NULL));
    const ensue_mesh result = ensue_plates_mesh(t.plates);
    CHECK_OK(ens_mesh_import(context, arena, &result, "the result", &t.mesh));
    t.rest = t.mesh.points;
    t.mesh.points = (ens_v3 *)result.points;
    t.pieces = ensue_plates_labels(t.plates, ENSUE_PLATES_PIECE);
    t.sides = ensue_plates_labels(t.plates, ENSUE_PLATES_SIDE);
    t.separation = ensue_plates_values(t.plates, ENSUE_PLATES_SEPARATION);
    t.buckle = ensue_plates_values(t.plates, ENSUE_PLATES_BUCKLE);
    return t;
}

void trial_run(trial *t, skin_move move, double amount, double seconds, double fps) {
    ens_v3 *points = ENS_NEW(arena, ens_v3, t->skin.point_count);
    const int steps = (int)lround(seconds * fps);
    for (int step = 1; step <= steps; step++) {
        const double now = ens_lerp(t->amount, amount, (double)step / steps);
        for (uint32_t p = 0; p < t->skin.point_count; p++)
            points[p] = to_v3(move(to_d3(t->skin.points[p]), now));
        CHECK_OK(
            ensue_plates_step(t->plates, &points->x, t->skin.point_count, 1 / fps, &t->settings));
    }
    t->amount = amount;
}

// The triangles of one side of the result.
static ens_triangles triangles_of(const trial *t, int32_t side) {
    ens_triangles all;
    CHECK_OK(ens_triangulate(arena, &t->mesh, &all));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < all.count; i++)
        if (t->sides[all.face[i]] == side) {
            for (int k = 0; k < 3; k++)
                all.points[kept][k] = all.points[i][k];
            all.face[kept++] = all.face[i];
        }
    all.count = kept;
    return all;
}

uint32_t trial_piece_count(const trial *t) {
    bool *seen = ENS_NEW(arena, bool, t->mesh.face_count);
    uint32_t count = 0;
    for (uint32_t f = 0; f < t->mesh.face_count; f++)
        if (t->sides[f] == OUTSIDE && !seen[t->pieces[f]]) {
            seen[t->pieces[f]] = true;
            count++;
        }
    return count;
}

double trial_mean(const trial *t, const float *point_values) {
    const ens_triangles outside = triangles_of(t, OUTSIDE);
    double sum = 0;
    for (uint32_t i = 0; i < 3 * outside.count; i++)
        sum += point_values[outside.points[i / 3][i % 3]];
    return sum / (3 * outside.count);
}

double trial_edge_strain(const trial *t) {
    const ens_triangles outside = triangles_of(t, OUTSIDE);
    double worst = 0;
    for (uint32_t i = 0; i < 3 * outside.count; i++) {
        const uint32_t a = outside.points[i / 3][i % 3], b = outside.points[i / 3][(i + 1) % 3];
        worst = fmax(worst, fabsf(v3_distance(t->mesh.points[a], t->mesh.points[b]) /
                                      v3_distance(t->rest[a], t->rest[b]) -
                                  1));
    }
    return worst;
}

double trial_overlap(const trial *t) {
    enum { CELLS = 700 }; // across the two metres about the origin
    int32_t *first_piece = (int32_t *)ens_alloc_none(arena, CELLS * CELLS);
    bool *twice = ENS_NEW(arena, bool, CELLS *CELLS);
    const ens_triangles outside = triangles_of(t, OUTSIDE);
    size_t covered = 0;
    for (uint32_t i = 0; i < outside.count; i++) {
        ens_d2 at[3];
        ens_box box = box_empty();
        for (int k = 0; k < 3; k++) {
            const ens_v3 p = t->mesh.points[outside.points[i][k]];
            at[k] = d2((p.x + 1) * CELLS / 2, (p.y + 1) * CELLS / 2);
            box = box_with(box, v3((float)at[k].x, (float)at[k].y, 0));
        }
        CHECK(box.low.x > 0 && box.low.y > 0 && box.high.x < CELLS && box.high.y < CELLS);
        for (int y = (int)box.low.y; y <= (int)box.high.y; y++)
            for (int x = (int)box.low.x; x <= (int)box.high.x; x++) {
                bool inside = true;
                for (int k = 0; k < 3; k++)
                    inside &= d2_cross(d2_sub(at[(k + 1) % 3], at[k]),
                                       d2_sub(d2(x + 0.41, y + 0.37), at[k])) > 0;
                const int cell = y * CELLS + x;
                const int32_t piece = t->pieces[outside.face[i]];
                if (inside && first_piece[cell] < 0)
                    first_piece[cell] = piece;
                if (inside && first_piece[cell] != piece && !twice[cell]) {
                    twice[cell] = true;
                    covered++;
                }
            }
    }
    return (double)covered * 4 / (CELLS * CELLS);
}

double trial_distance_from_skin(const trial *t, skin_move move) {
    const ens_triangles outside = triangles_of(t, OUTSIDE);
    double worst = 0;
    for (uint32_t i = 0; i < 3 * outside.count; i++) {
        const uint32_t p = outside.points[i / 3][i % 3];
        worst =
            fmax(worst, d3_distance(to_d3(t->mesh.points[p]), move(to_d3(t->rest[p]), t->amount)));
    }
    return worst;
}

static ens_v3 facing(const ens_v3 *points, const uint32_t p[3]) {
    return v3_unit(
        v3_cross(v3_sub(points[p[1]], points[p[0]]), v3_sub(points[p[2]], points[p[0]])));
}

double trial_poking(const trial *t) {
    const ens_triangles outside = triangles_of(t, OUTSIDE), beneath = triangles_of(t, BENEATH);
    const ens_v3 *points = t->mesh.points;
    ens_bvh tree;
    CHECK_OK(ens_bvh_build(arena, points, beneath.points, beneath.count, &tree));
    uint32_t poking = 0;
    for (uint32_t i = 0; i < outside.count; i++) {
        const uint32_t *p = outside.points[i];
        const ens_v3 centre =
            v3_lerp(v3_lerp(points[p[0]], points[p[1]], 0.5f), points[p[2]], 1 / 3.0f);
        const ens_v3 up = facing(points, p);
        int exits = 0; // less entries, on the way out
        for (ens_hit hit = {0};
             ens_bvh_ray(&tree, centre, up, hit.distance + 1e-6f, INFINITY, &hit);)
            exits += v3_dot(facing(points, beneath.points[hit.triangle]), up) > 0 ? 1 : -1;
        poking += exits > 0;
    }
    return (double)poking / outside.count;
}

double farthest_apart(const ens_v3 *a, const ens_v3 *b, size_t count) {
    double farthest = 0;
    for (size_t i = 0; i < count; i++) {
        CHECK(v3_finite(a[i]) && v3_finite(b[i]));
        farthest = fmax(farthest, v3_distance(a[i], b[i]));
    }
    return farthest;
}
