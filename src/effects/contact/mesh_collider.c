// Meshes as colliders. One that encloses space is a solid, whose inside the winding number tells
// through any holes. Any other is a sheet, solid behind the side that the skin is on.
#include "effects/contact/collider.h"

#include "effects/contact/flesh.h"
#include "effects/contact/surface.h"
#include "geometry/ray_tree.h"
#include "geometry/topology.h"
#include "geometry/winding.h"
#include <float.h>
#include <string.h>

// A mesh is a sheet when its holes are this share of its area. A dome's are a half.
static const double SHEET_OPENING = 0.3;
// Beyond a sheet's border, only what is this squarely behind it (a cosine) is inside.
static const float BEHIND_BORDER = 0.9f;

// The winding number that is only found in front of a sheet. Right before an endless one it is 0.5.
static const float IN_FRONT = 0.4f;

typedef struct mesh_collider {
    uint32_t point_count;
    ens_v3 *local, *points;
    ens_contact_surface surface;
    ens_bvh bvh;
    ens_ray_tree rays;
    ens_winding winding; // all zeros for one closed surface
    bool is_open_wide;
    bool *on_border;     // of each point; NULL if watertight
    ens_v3 *normals;     // of each point; NULL if watertight
    double area, volume; // before the transform
    float facing;        // -1 while the triangles face inwards
    bool is_sheet;       // for the present skin
} mesh_collider;

static ens_v3 face_normal(const mesh_collider *mesh, uint32_t triangle) {
    ens_v3 normal = ens_contact_triangle_normal(mesh->points, mesh->surface.triangles[triangle]);
    return v3_scale(v3_unit(normal), mesh->facing);
}

static bool give_hit(const mesh_collider *mesh, const ens_hit *found, ens_collider_hit *hit) {
    *hit = (ens_collider_hit){found->point, face_normal(mesh, found->triangle), found->distance};
    return true;
}

// The cosine between the way to `point` and the sheet's normal at the place nearest to it. Edges
// and corners take the normals of Baerentzen and Aanaes, whose sign is right on any fold.
static float sheet_cosine(const mesh_collider *mesh, ens_v3 point, const ens_hit *hit,
                          bool *at_border) {
    ens_v3 normal = face_normal(mesh, hit->triangle);
    *at_border = false;
    for (int i = 0; i < 3; i++) {
        const uint32_t corner = mesh->surface.triangles[hit->triangle][i];
        const uint32_t across = mesh->surface.across[hit->triangle][i];
        if (hit->weight[i] == 1) {
            normal = v3_scale(mesh->normals[corner], mesh->facing);
            *at_border = mesh->on_border[corner];
            break;
        }
        if (hit->weight[(i + 2) % 3] == 0) {
            *at_border = across == ENS_NONE;
            normal = *at_border ? normal : v3_add(normal, face_normal(mesh, across));
        }
    }
    return v3_dot(v3_unit(normal), v3_unit(v3_sub(point, hit->point)));
}

// On one closed surface, the crossings of any ray give the same number several times faster.
static int count_crossings(const mesh_collider *mesh, ens_v3 point) {
    const ens_v3 askew = {0.3713907f, 0.7427814f, 0.557086f}; // along no edge that a modeller makes
    const float step = 1e-6f * box_diagonal(ens_bvh_box(&mesh->bvh)) + FLT_MIN;
    int count = 0;
    for (ens_hit hit = {.distance = -step};
         ens_ray_tree_cast(&mesh->rays, point, askew, hit.distance + step, INFINITY, &hit);)
        count +=
            v3_dot(ens_contact_triangle_normal(mesh->points, mesh->surface.triangles[hit.triangle]),
                   askew) > 0
                ? 1
                : -1;
    return count;
}

static bool is_wound_round(const mesh_collider *mesh, ens_v3 point) {
    if (!box_overlaps(ens_bvh_box(&mesh->bvh), (ens_box){point, point}))
        return false;
    return mesh->winding.bvh ? fabsf(ens_winding_at(&mesh->winding, point)) > 0.5f
                             : count_crossings(mesh, point) != 0;
}

static bool contains(const ensue_collider *collider, ens_v3 point) {
    const mesh_collider *mesh = collider->geometry;
    if (!mesh->is_sheet)
        return is_wound_round(mesh, point);
    ens_hit hit;
    if (!ens_bvh_closest(&mesh->bvh, point, collider->range, &hit))
        return false;
    bool at_border;
    const float cosine = sheet_cosine(mesh, point, &hit, &at_border);
    return cosine < (at_border ? -BEHIND_BORDER : 0);
}

static bool nearest(const ensue_collider *collider, ens_v3 point, float limit,
                    ens_collider_hit *hit) {
    const mesh_collider *mesh = collider->geometry;
    ens_hit found;
    return ens_bvh_closest(&mesh->bvh, point, limit, &found) && give_hit(mesh, &found, hit);
}

static bool cast(const ensue_collider *collider, ens_v3 origin, ens_v3 direction, float from,
                 float to, ens_collider_hit *hit) {
    const mesh_collider *mesh = collider->geometry;
    ens_hit found;
    if (isfinite(to)) { // most casts are short and far from any triangle
        const ens_v3 start = v3_madd(origin, direction, from), end = v3_madd(origin, direction, to);
        if (!box_overlaps(box_padded(box_with((ens_box){start, start}, end), collider->tolerance),
                          ens_bvh_box(&mesh->bvh)))
            return false;
    }
    return ens_ray_tree_cast(&mesh->rays, origin, direction, from, to, &found) &&
           give_hit(mesh, &found, hit);
}

static bool stop_at_once(void *user, uint32_t item) {
    (void)user, (void)item;
    return false;
}

static ens_collider_side side(const ensue_collider *collider, ens_box box) {
    const mesh_collider *mesh = collider->geometry;
    if (!ens_bvh_visit_box(&mesh->bvh, box, stop_at_once, NULL))
        return ENS_ASTRIDE;
    // Well in front of a sheet, the winding number is much quicker than the nearest point.
    if (mesh->is_sheet && mesh->winding.bvh &&
        mesh->facing * ens_winding_at(&mesh->winding, box_centre(box)) < -IN_FRONT)
        return ENS_CLEAR;
    if (!contains(collider, box_centre(box)))
        return ENS_CLEAR;
    return mesh->is_sheet ? ENS_ASTRIDE : ENS_SUNK; // the space behind a sheet ends unmarked
}

static void weigh_normals_by_angle(mesh_collider *mesh) {
    memset(mesh->normals, 0, mesh->point_count * sizeof *mesh->normals);
    for (uint32_t t = 0; t < mesh->surface.triangle_count; t++) {
        const uint32_t *corners = mesh->surface.triangles[t];
        const ens_v3 normal = ens_contact_triangle_normal(mesh->points, corners);
        for (int i = 0; i < 3; i++) {
            const ens_v3 at = mesh->points[corners[i]];
            const float along = v3_dot(v3_sub(mesh->points[corners[(i + 1) % 3]], at),
                                       v3_sub(mesh->points[corners[(i + 2) % 3]], at));
            mesh->normals[corners[i]] = v3_madd(mesh->normals[corners[i]], v3_unit(normal),
                                                atan2f(v3_length(normal), along));
        }
    }
}

static void follow(ensue_collider *collider) {
    mesh_collider *mesh = collider->geometry;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        mesh->points[p] = to_v3(affine_point(&collider->to_world, to_d3(mesh->local[p])));
    ens_bvh_refit(&mesh->bvh, mesh->points);
    ens_ray_tree_fit(collider->context, &mesh->rays);
    if (mesh->winding.bvh)
        ens_winding_refit(&mesh->winding);
    if (mesh->normals)
        weigh_normals_by_angle(mesh);
    const ens_affine *m = &collider->to_world;
    const double scale = fmin(d3_length(m->x), fmin(d3_length(m->y), d3_length(m->z)));
    const ens_box box = ens_bvh_box(&mesh->bvh);
    collider->bulk = mesh->area > 0 ? (float)(scale * 2 * fabs(mesh->volume) / mesh->area) : 0;
    collider->breadth = ens_middle_of(v3_sub(box.high, box.low));
    collider->is_void = !(collider->breadth > 0);
}

// Whether most of the skin is behind the sheet, or in the solid.
static bool holds_most_of(const mesh_collider *mesh, const ens_flesh *skin, bool as_sheet) {
    int held = 0;
    for (int i = 0; i < ENS_FLESH_PROBES; i++) {
        const ens_v3 point = skin->points[skin->probes[i]];
        ens_hit hit;
        bool at_border;
        if (!as_sheet)
            held += is_wound_round(mesh, point);
        else if (ens_bvh_closest(&mesh->bvh, point, INFINITY, &hit))
            held += sheet_cosine(mesh, point, &hit, &at_border) < 0;
    }
    return 2 * held > ENS_FLESH_PROBES;
}

static void prepare(ensue_collider *collider, const ens_flesh *skin) {
    mesh_collider *mesh = collider->geometry;
    if (collider->moved)
        follow(collider);
    mesh->facing = (mesh->volume < 0) != (affine_determinant(&collider->to_world) < 0) ? -1 : 1;
    // A jar modelled with thick walls holds the skin in its hollow, which is outside the solid.
    const bool is_container =
        collider->inverted &&
        (mesh->is_open_wide || is_wound_round(mesh, box_centre(ens_bvh_box(&mesh->bvh))) ||
         holds_most_of(mesh, skin, false));
    mesh->is_sheet = is_container ? !mesh->surface.watertight : mesh->is_open_wide;
    collider->inverted = is_container && !mesh->is_sheet;
    if (mesh->is_sheet && (is_container || holds_most_of(mesh, skin, true)))
        mesh->facing = -mesh->facing;
    collider->is_endless = mesh->is_sheet;
    collider->is_costly = !mesh->is_sheet;
    collider->is_compound = !mesh->is_sheet && mesh->surface.piece_count > 1;
}

static const ens_collider_kind MESH = {prepare, contains, nearest, cast, side};

ensue_status ens_collider_set_points(ensue_collider *collider, const ens_v3 *points) {
    if (collider->kind != &MESH)
        return ens_fail(collider->context, ENSUE_BAD_INPUT,
                        "only a mesh collider takes points; place others by their transform");
    mesh_collider *mesh = collider->geometry;
    if (memcmp(mesh->local, points, mesh->point_count * sizeof *points) == 0)
        return ENSUE_OK;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        if (!v3_finite(points[p]))
            return ens_fail(collider->context, ENSUE_BAD_INPUT,
                            "a collider's point %u is NaN or infinite; check its animation", p);
    memcpy(mesh->local, points, mesh->point_count * sizeof *points);
    collider->moved = true;
    return ENSUE_OK;
}

static ensue_status mark_borders(ens_arena *arena, mesh_collider *mesh) {
    mesh->on_border = ENS_NEW(arena, bool, mesh->point_count);
    mesh->normals = ENS_NEW(arena, ens_v3, mesh->point_count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t t = 0; t < mesh->surface.triangle_count; t++)
        for (int i = 0; i < 3; i++)
            if (mesh->surface.across[t][i] == ENS_NONE) {
                mesh->on_border[mesh->surface.triangles[t][i]] = true;
                mesh->on_border[mesh->surface.triangles[t][(i + 1) % 3]] = true;
            }
    return ENSUE_OK;
}

static ensue_status build(ensue_collider *collider, const ensue_mesh *given) {
    ens_arena *arena = &collider->arena;
    mesh_collider *mesh = collider->geometry;
    ENS_SCRATCH(scratch);
    ens_mesh source;
    ENS_TRY(ens_mesh_import(collider->context, &scratch, given, "the collider", &source));
    const uint32_t *weld = ens_coincident_points(&scratch, source.points, source.point_count);
    mesh->point_count = source.point_count;
    mesh->local = ens_copy(arena, source.points, source.point_count, sizeof(ens_v3));
    mesh->points = ens_copy(arena, source.points, source.point_count, sizeof(ens_v3));
    if (!weld || !mesh->local || !mesh->points)
        return ENSUE_NO_MEMORY;
    ens_contact_surface *surface = &mesh->surface;
    ENS_TRY(ens_contact_surface_create(arena, &source, weld, true, surface));
    double opening = 0;
    for (uint32_t i = 0; i < surface->piece_count; i++) {
        opening += surface->pieces[i].opening;
        mesh->area += surface->pieces[i].area;
        mesh->volume += surface->pieces[i].volume;
    }
    mesh->is_open_wide = opening > SHEET_OPENING * mesh->area;
    if (!surface->watertight)
        ENS_TRY(mark_borders(arena, mesh));
    ENS_TRY(ens_bvh_build(arena, mesh->points, surface->triangles, surface->triangle_count,
                          &mesh->bvh));
    ENS_TRY(ens_ray_tree_build(arena, &mesh->bvh, &mesh->rays));
    if (surface->watertight && surface->piece_count == 1)
        return ENSUE_OK;
    return ens_winding_build(arena, &mesh->bvh, &mesh->winding);
}

ensue_status ensue_collider_create_mesh(ensue_context *context, const ensue_mesh *mesh,
                                        ensue_collider **collider) {
    ensue_collider *made = ens_collider_new(context, &MESH, sizeof(mesh_collider));
    return ens_collider_deliver(made, made ? build(made, mesh) : ENSUE_NO_MEMORY, collider);
}
