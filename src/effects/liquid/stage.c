#include "effects/liquid/stage.h"

#include "effects/liquid/budget.h"
#include "geometry/measure.h"
#include "geometry/stitch.h"
#include "geometry/triangulate.h"
#include <string.h>

// Defaults, as shares of the character's size.
static const double VOXEL_SHARE = 1.0 / 128, COARSEST_VOXEL_SHARE = 1.0 / 80;
static const double COAT_SHARE = 0.012, FALL_SHARE = 0.5, RANGE_SHARE = 10;
// Defaults, in coats.
static const double INSIDE_COATS = 0.1, OUTSIDE_COATS = 1.8, REACH_COATS = 2.5;

static const double THINNEST_COAT = 1.5;     // cells; a thinner default would have holes
static const double FARTHEST_REACH = 64;     // cells that the skin's distance is ever needed to
static const double SKIN_CELLS = 20000;      // the default voxel grows to keep a stout skin to this
static const double SIZE_WITHOUT_SKIN = 128; // cells
static const double SMALLEST_CREATURE = 1, LARGEST_CREATURE = 2.5; // metres
static const double AIR_DENSITY = 1.2;                             // kg/m^3
// The stress on a surface over the air's density times its speed squared: a drag coefficient of 1,
// spread over a whole drop.
static const double DRAG = 0.125;
static const double LONGEST_STEP = 1.0 / 48; // seconds
static const double LUMP_RATE = 1.1;         // how often a second the spots move on

// A shell with a rim may be a mere sheet.
static ensue_status find_open_shells(ens_arena *arena, const ens_mesh *mesh,
                                     ens_liquid_body *body) {
    ENS_SCRATCH(scratch);
    uint32_t shell_count = 0;
    const uint32_t *shell = ens_point_shells(&scratch, mesh, &shell_count);
    const uint32_t *twin = ens_corner_twins(&scratch, mesh);
    bool *has_rim = ENS_NEW(&scratch, bool, shell_count);
    bool *is_open = ENS_NEW(arena, bool, body->triangle_count);
    if (!shell || !twin || !has_rim || !is_open)
        return ENSUE_NO_MEMORY;
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
        has_rim[shell[mesh->corner_point[corner]]] |= twin[corner] == ENS_NONE;
    for (uint32_t t = 0; t < body->triangle_count; t++)
        is_open[t] = has_rim[shell[body->triangles[t][0]]];
    body->is_open = is_open;
    return ENSUE_OK;
}

// Nothing is welded, for points that meet in this pose may part in the next.
ensue_status ens_liquid_body_create(ens_arena *arena, const ens_mesh *mesh, ens_liquid_body *body) {
    ENS_SCRATCH(scratch);
    *body = (ens_liquid_body){mesh ? mesh->point_count : 0};
    if (!mesh || !mesh->face_count)
        return ENSUE_OK;
    ens_stitched stitched;
    ens_triangles triangles;
    ENS_TRY(ens_stitch(&scratch, mesh, 0, &stitched));
    ENS_TRY(ens_triangulate(arena, &stitched.mesh, &triangles));
    *body = (ens_liquid_body){mesh->point_count, triangles.count, triangles.points};
    return find_open_shells(arena, &stitched.mesh, body);
}

// Where a closed part that is inside out overlapped another, the two would cancel.
static ensue_status turn_outwards(const ens_mesh *mesh, const ens_liquid_body *body) {
    ENS_SCRATCH(scratch);
    uint32_t *shell = ens_sets_create(&scratch, body->point_count);
    double *volume = ENS_NEW(&scratch, double, body->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t t = 0; t < body->triangle_count; t++)
        for (int i = 1; i < 3; i++)
            ens_sets_join(shell, body->triangles[t][0], body->triangles[t][i]);
    for (uint32_t t = 0; t < body->triangle_count; t++) {
        const uint32_t root = ens_sets_root(shell, body->triangles[t][0]);
        ens_d3 corner[3];
        for (int i = 0; i < 3; i++)
            corner[i] = to_d3(v3_sub(mesh->points[body->triangles[t][i]], mesh->points[root]));
        volume[root] += d3_dot(corner[0], d3_cross(corner[1], corner[2]));
    }
    for (uint32_t t = 0; t < body->triangle_count; t++) {
        uint32_t *corner = body->triangles[t];
        if (!body->is_open[t] && volume[ens_sets_root(shell, corner[0])] < 0)
            memcpy(corner, (uint32_t[]){corner[0], corner[2], corner[1]}, sizeof *body->triangles);
    }
    return ENSUE_OK;
}

static ensue_status measure_skin(ensue_context *context, const ens_mesh *skin,
                                 const ensue_liquid_settings *settings, ens_liquid_stage *stage) {
    const double size = ens_mesh_length(skin), area = ens_mesh_area(skin);
    if (!(size > 0) || !isfinite(size) || !isfinite(area))
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "the character has no size in its first pose, or a point that is not "
                        "finite; start at another frame");
    if (isnan(settings->voxel))
        stage->voxel =
            ens_clamp(sqrt(area / SKIN_CELLS), size * VOXEL_SHARE, size * COARSEST_VOXEL_SHARE);
    if (stage->voxel > size / 2)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "--voxel %g is over half the character's size, %g; try %.3g", stage->voxel,
                        size, size * VOXEL_SHARE);
    const double true_size = isnan(settings->true_size)
                                 ? ens_clamp(size, SMALLEST_CREATURE, LARGEST_CREATURE)
                                 : settings->true_size;
    stage->origin = to_d3(box_centre(ens_mesh_box(skin)));
    stage->size = (float)(size / stage->voxel);
    stage->true_voxel = stage->voxel * true_size / size;
    const double coat = isnan(settings->coat) ? COAT_SHARE * size : settings->coat;
    return ens_liquid_check_budget(context, settings, stage->voxel, skin, coat, &stage->most_area);
}

ensue_status ens_liquid_stage_create(ensue_context *context, ens_arena *arena, const ens_mesh *skin,
                                     const ens_mesh *collider,
                                     const ensue_liquid_settings *settings,
                                     ens_liquid_stage *stage) {
    *stage = (ens_liquid_stage){.voxel = settings->voxel,
                                .true_voxel = settings->voxel,
                                .size = (float)SIZE_WITHOUT_SKIN,
                                .has_ground = !isnan(settings->ground),
                                .cross_fade = settings->cross_fade,
                                .seed = settings->seed};
    if (skin && skin->face_count)
        ENS_TRY(measure_skin(context, skin, settings, stage));
    else if (isnan(settings->voxel))
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "the liquid has no character with faces to take its scale from; give it "
                        "one, or set the voxel size");
    else // the world's planes lie on cell faces
        stage->origin = d3_scale(d3(1, 1, 1), stage->voxel / 2);

    if (stage->has_ground) {
        if (fabs(settings->ground - stage->origin.y) > stage->voxel * ENS_LIQUID_FARTHEST / 2)
            return ens_fail(context, ENSUE_BAD_SETTING,
                            "--ground %g is too far from the character, which is at height %g; "
                            "move it or leave it out",
                            settings->ground, stage->origin.y);
        stage->origin.y = settings->ground - ENS_GROUND * stage->voxel;
    }
    ENS_TRY(ens_liquid_body_create(arena, skin, &stage->bodies[ENS_SKIN]));
    ENS_TRY(ens_liquid_body_create(arena, collider, &stage->bodies[ENS_COLLIDER]));
    if (skin) {
        ENS_TRY(turn_outwards(skin, &stage->bodies[ENS_SKIN]));
        const ens_v3 *rest = (const ens_v3 *)settings->rest_points;
        stage->rest = ens_stage_import(context, arena, stage, rest ? rest : skin->points,
                                       skin->point_count, ENS_LIQUID_FARTHEST);
        for (uint32_t p = 0; stage->rest && p < skin->point_count; p++)
            if (!v3_finite(stage->rest[p]))
                return ens_fail(context, ENSUE_BAD_INPUT,
                                "point %u of the character's rest pose is not finite, or very far "
                                "from its first pose; choose another rest pose",
                                p);
    }
    return ens_arena_status(arena);
}

ens_v3 *ens_stage_import(ensue_context *context, ens_arena *arena, const ens_liquid_stage *stage,
                         const ens_v3 *points, uint32_t count, float limit) {
    ens_v3 *imported = ENS_NEW_RAW(arena, ens_v3, count);
    bool is_any_lost = false;
    for (uint32_t p = 0; imported && p < count; p++) {
        const ens_v3 point = ens_stage_to_grid(stage, points[p]);
        imported[p] = v3_length(point) < limit ? point : v3(NAN, NAN, NAN);
        is_any_lost |= v3_length(point) >= limit;
    }
    if (is_any_lost)
        ens_warn(context, "the liquid ignores faces that reach over %.3g m from where it started",
                 limit * stage->voxel);
    return imported;
}

// A map that is the same everywhere needs no points.
static ensue_status import_map(ensue_context *context, ens_arena *arena, const char *name,
                               const float *points, uint32_t count, float highest,
                               ens_skin_map *map) {
    map->most = map->scale;
    if (!points || !count)
        return ENSUE_OK;
    float *copy = ENS_NEW_RAW(arena, float, count), least = INFINITY, most = 0;
    if (!copy)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < count; p++) {
        if (!isfinite(points[p]))
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "the %s map is not finite at point %u; paint it again", name, p);
        copy[p] = ens_clampf(points[p], 0, highest);
        least = ens_minf(least, copy[p]);
        most = ens_maxf(most, copy[p]);
    }
    map->most *= most;
    if (least == most)
        map->scale = map->most;
    else
        map->points = copy;
    return ENSUE_OK;
}

// A length in cells, from metres or else from its default.
static float cells_or(const ens_liquid_stage *stage, double metres, double fallback) {
    return (float)(isnan(metres) ? fallback : metres / stage->voxel);
}

static ens_liquid_rules convert(const ens_liquid_stage *stage, const ensue_liquid_settings *given) {
    const double cell = stage->true_voxel, pace = given->time_scale;
    const double usual_coat = fmax(COAT_SHARE * stage->size, THINNEST_COAT);
    const float coat = cells_or(stage, given->coat, usual_coat);
    const double unit = fmax(coat, THINNEST_COAT);
    const double *gravity = given->gravity, *wind = given->wind;
    const bool is_windy = wind[0] != 0 || wind[1] != 0 || wind[2] != 0;
    return (ens_liquid_rules){
        .gravity = to_v3(d3_scale(d3(gravity[0], gravity[1], gravity[2]), pace * pace / cell)),
        .wind = to_v3(d3_scale(d3(wind[0], wind[1], wind[2]), pace / cell)),
        .drag = is_windy ? (float)(DRAG * AIR_DENSITY / given->density) : 0,
        .tension = (float)(given->surface_tension / given->density * pace * pace / pow(cell, 3)),
        .viscosity.scale = (float)(given->viscosity / given->density * pace / (cell * cell)),
        .coat.scale = coat,
        .emission.scale = (float)(given->emission * pace / cell),
        .morph.scale = given->point_morph != NULL,
        .lumps = (float)given->lumps,
        .lump_rate = (float)(LUMP_RATE * pace),
        .half_life = (float)(given->half_life / pace),
        .inside = cells_or(stage, given->blend_inside, INSIDE_COATS * unit),
        .outside = cells_or(stage, given->blend_outside, OUTSIDE_COATS * unit),
        .morph_rate = (float)(given->morph_rate * pace),
        .morph_reach = cells_or(stage, given->morph_reach, REACH_COATS * unit),
        .fall = cells_or(stage, given->fall, FALL_SHARE * stage->size),
        .range = cells_or(stage, given->range, RANGE_SHARE * stage->size),
        .stride = (float)given->stride,
        .longest_step = (float)(LONGEST_STEP / pace),
        .max_substeps = given->max_substeps,
        .markers = given->markers,
        .detail = given->detail,
        .grain = (float)given->grain,
        .simplify = (float)(given->simplify * ENS_PI / 180)};
}

ensue_status ens_liquid_rules_create(ensue_context *context, ens_arena *arena,
                                     const ens_liquid_stage *stage,
                                     const ensue_liquid_settings *settings,
                                     ens_liquid_rules *rules) {
    *rules = convert(stage, settings);
    const uint32_t count = stage->bodies[ENS_SKIN].point_count;
    ENS_TRY(
        import_map(context, arena, "coat", settings->point_coat, count, INFINITY, &rules->coat));
    ENS_TRY(import_map(context, arena, "emission", settings->point_emission, count, INFINITY,
                       &rules->emission));
    ENS_TRY(import_map(context, arena, "viscosity", settings->point_viscosity, count, INFINITY,
                       &rules->viscosity));
    ENS_TRY(import_map(context, arena, "morph", settings->point_morph, count, 1, &rules->morph));

    const float reach =
        ens_maxf(ens_maxf(rules->coat.most, rules->inside),
                 ens_maxf(rules->outside, rules->morph.most ? rules->morph_reach : 0));
    if (count && reach > FARTHEST_REACH)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "the coat, the blend band or the morph's reach is %.0f voxels deep, and "
                        "the most is %.0f; make it thinner, or use --voxel %.3g",
                        reach, FARTHEST_REACH, 1.01 * stage->voxel * reach / FARTHEST_REACH);
    return ENSUE_OK;
}

ensue_status ens_index_soup(ens_arena *arena, const ens_soup *soup, ens_bvh *bvh) {
    uint32_t(*present)[3] = ens_alloc_raw(arena, soup->count, sizeof *present), count = 0;
    if (!present)
        return ENSUE_NO_MEMORY;
    for (uint32_t t = 0; t < soup->count; t++) {
        ens_box box;
        if (ens_soup_box(soup, t, &box))
            memcpy(present[count++], soup->triangles[t], sizeof *present);
    }
    return ens_bvh_build(arena, soup->points, present, count, bvh);
}

ens_anchor ens_anchor_on(const ens_soup *soup, uint32_t triangle, ens_v3 point) {
    const uint32_t *corner = soup->triangles[triangle];
    ens_anchor anchor = {corner};
    ens_closest_on_triangle(point, soup->points[corner[0]], soup->points[corner[1]],
                            soup->points[corner[2]], anchor.weight);
    return anchor;
}

static void triangle_frame(const ens_v3 *points, const uint32_t *corner, ens_v3 frame[3]) {
    frame[0] = v3_unit(v3_sub(points[corner[1]], points[corner[0]]));
    frame[1] = v3_unit(v3_cross(frame[0], v3_sub(points[corner[2]], points[corner[0]])));
    frame[2] = v3_cross(frame[0], frame[1]);
}

ens_v3 ens_anchor_rest(const ens_anchor *anchor, const ens_liquid_stage *stage,
                       const ens_v3 *points, ens_v3 point) {
    ens_v3 now[3], then[3], turned = {0};
    triangle_frame(points, anchor->corner, now);
    triangle_frame(stage->rest, anchor->corner, then);
    const ens_v3 offset = v3_sub(point, ens_anchor_vector(anchor, points));
    for (int i = 0; i < 3; i++)
        turned = v3_madd(turned, then[i], v3_dot(offset, now[i]));
    // Far from the skin, turning with each triangle would tear the texture.
    const double near = REACH_COATS * COAT_SHARE * stage->size;
    const float far = (float)ens_smoothstep(near, 3 * near, v3_length(offset));
    return v3_add(ens_anchor_vector(anchor, stage->rest), v3_lerp(turned, offset, far));
}
