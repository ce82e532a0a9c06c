#include "effects/plates/pattern.h"

#include "effects/plates/bites.h"
#include "effects/plates/labels.h"
#include "effects/plates/regions.h"
#include "effects/plates/room.h"
#include "effects/plates/scatter.h"
#include "geometry/measure.h"
#include "geometry/orient.h"

static const double ROOM_WIDTHS = 4;       // more room than this makes no difference
static const double LEAST_DENSITY = 0.02;  // of the mean, so that black still gets a plate or two
static const double DRAWING_PLATES = 1200; // a drawing is traced finely enough for this many

// Joins the open edges that lie on each other, as in a mesh that is split at seams or into plates.
static ensue_status weld_seams(ens_arena *arena, const ens_pattern_setup *setup, ens_mesh *welded) {
    ENS_SCRATCH(scratch);
    const ens_mesh *skin = setup->skin;
    *welded = *skin;
    welded->corner_point = ENS_NEW_RAW(arena, uint32_t, skin->corner_count);
    const uint32_t *twins = ens_corner_twins(&scratch, skin);
    const uint32_t *same = ens_coincident_points(&scratch, skin->points, skin->point_count);
    bool *is_open = ENS_NEW(&scratch, bool, skin->point_count);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t f = 0; f < skin->face_count; f++)
        for (uint32_t c = skin->face_start[f]; c < skin->face_start[f + 1]; c++)
            if (twins[c] == ENS_NONE)
                is_open[same[skin->corner_point[c]]] =
                    is_open[same[skin->corner_point[ens_next_corner(skin, f, c)]]] = true;
    const float rounding = 1e-5f * box_diagonal(ens_mesh_box(skin));
    for (uint32_t c = 0; c < skin->corner_count; c++) {
        const uint32_t p = skin->corner_point[c], first = same[p];
        const bool stays =
            !setup->moved || v3_distance(setup->moved[p], setup->moved[first]) <= rounding;
        welded->corner_point[c] = is_open[first] && stays ? first : p;
    }
    return ENSUE_OK;
}

// A face with no area can close a gap, but one that hangs from the skin is only a fin. Its corners
// become one point, so that tidying drops it.
static ensue_status collapse_fins(ens_mesh *mesh) {
    const double thinnest = 1e-4; // area over length squared
    ENS_SCRATCH(scratch);
    ens_stitched stitched;
    ENS_TRY(ens_stitch(&scratch, mesh, 0, &stitched));
    const ens_mesh *kept = &stitched.mesh;
    for (uint32_t f = 0; f < kept->face_count; f++) {
        ens_box box = box_empty();
        bool is_loose = true;
        for (uint32_t c = kept->face_start[f]; c < kept->face_start[f + 1]; c++) {
            box = box_with(box, kept->points[kept->corner_point[c]]);
            is_loose &= stitched.twins[c] == ENS_NONE;
        }
        const double length = box_diagonal(box);
        if (!is_loose || d3_length(ens_face_area_vector(kept, f)) > thinnest * length * length)
            continue;
        const uint32_t *start = &mesh->face_start[stitched.source_faces[f]];
        for (uint32_t c = start[0]; c < start[1]; c++)
            mesh->corner_point[c] = mesh->corner_point[start[0]];
    }
    return ENSUE_OK;
}

// Scales the values so that their mean over the area is 1, unless it is 0.
static void normalise(float *values, const float *areas, uint32_t count) {
    double sum = 0, area = 0;
    for (uint32_t p = 0; p < count; p++) {
        sum += (double)values[p] * areas[p];
        area += areas[p];
    }
    for (uint32_t p = 0; p < count && sum > 0; p++)
        values[p] = (float)(values[p] * area / sum);
}

// The user's density, raised on thin parts: a plate that wraps round a leg could not slide on it.
static ensue_status find_density(ens_arena *arena, const ens_pattern *pattern, const float *given,
                                 float **density) {
    const uint32_t count = pattern->skin.point_count;
    const float *areas = ens_sheet_point_areas(arena, &pattern->under);
    float *values = *density = ENS_NEW(arena, float, count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t p = 0; p < count; p++)
        values[p] = given ? fmaxf(given[p], 0) : 1;
    normalise(values, areas, count);
    for (uint32_t p = 0; p < count; p++) {
        const double thinness = ens_clamp(1.2 * pattern->width / pattern->room[p], 1, 1.8);
        values[p] = (float)(fmax(values[p], LEAST_DENSITY) * thinness * thinness);
    }
    normalise(values, areas, count);
    return ENSUE_OK;
}

double ens_edges_across_plate(const ensue_plates_settings *settings) {
    const double for_waves = 2 * settings->waves;
    const double for_chips = settings->crumble > 0 ? 5 : 0;
    const double for_uneven_shares = settings->large > 0 ? 4 : 0;
    return fmax(fmax(settings->detail, for_waves), fmax(for_chips, for_uneven_shares));
}

static ensue_status refine(const ens_pattern_setup *setup, const float *density,
                           ens_pattern *pattern) {
    ENS_SCRATCH(scratch);
    float *spacing = ENS_NEW_RAW(&scratch, float, pattern->skin.point_count);
    ENS_TRY(ens_arena_status(&scratch));
    // Few plates are large and curved, and need more edges than their number suggests.
    const double area = ens_mesh_area(&pattern->skin);
    const double width = fmin(pattern->width, sqrt(area / (setup->drawing ? DRAWING_PLATES : 50)));
    for (uint32_t p = 0; p < pattern->skin.point_count; p++)
        spacing[p] =
            (float)(width / ens_edges_across_plate(setup->settings) / sqrt(fmax(density[p], 0.5)));
    return ens_sheet_refine(&pattern->under, spacing);
}

static ensue_status label_from_faces(const int32_t *face_labels, ens_pattern *pattern) {
    ENS_SCRATCH(scratch);
    const ens_attribute given = {"", ENS_ON_FACES, ENS_ROLE_LABEL, 1,
                                 .labels = (int32_t *)face_labels};
    const int32_t *ranks = ens_label_faces_by_value(&scratch, &pattern->given, &given);
    ENS_TRY(ens_arena_status(&scratch));
    ens_sheet *sheet = &pattern->under;
    for (uint32_t t = 0; t < ens_sheet_triangle_count(sheet); t++)
        sheet->labels.at[t] = (uint32_t)
            ranks[pattern->tidied.source_faces[pattern->triangles.face[sheet->sources.at[t]]]];
    sheet->label_count = pattern->given.face_count;
    return ens_sheet_separate_regions(sheet);
}

// With `uneven`, every third of the present regions shatters into far smaller plates than the rest.
static ensue_status scatter(ensue_context *context, const ensue_plates_settings *settings,
                            const float *skin_density, int count, bool uneven, ens_sheet *sheet) {
    ENS_SCRATCH(scratch);
    float *density = ENS_NEW(&scratch, float, sheet->points.count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t corner = 0; corner < sheet->corners.count; corner++) {
        const uint32_t p = sheet->corners.at[corner];
        const bool stays_large = uneven && sheet->labels.at[corner / 3] % 3 != 0;
        density[p] =
            (stays_large ? 0.2f : 1) * ens_anchor_value(&sheet->anchors.at[p], skin_density);
    }
    const ens_scatter plates = {(uint32_t)count, density, settings->irregular,
                                settings->seed + uneven, count < settings->count};
    ENS_TRY(ens_scatter_plates(context, &plates, sheet));
    return ens_sheet_split(sheet);
}

// A drawing is read through the faces and corners of the skin as it was given.
static ensue_status cut_drawing(ensue_context *context, const ens_drawing *drawing,
                                ens_pattern *pattern) {
    ENS_SCRATCH(scratch);
    const ens_triangles *own = &pattern->triangles;
    ens_triangles given = {own->count, own->points,
                           ens_alloc_raw(&scratch, own->count, sizeof *own->corners),
                           ENS_NEW_RAW(&scratch, uint32_t, own->count)};
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t t = 0; t < own->count; t++) {
        given.face[t] = pattern->tidied.source_faces[own->face[t]];
        for (int i = 0; i < 3; i++)
            given.corners[t][i] = pattern->tidied.source_corners[own->corners[t][i]];
    }
    ENS_TRY(ens_cut_drawing(context, drawing, &pattern->given, &given, &pattern->plates));
    return ens_sheet_separate_regions(&pattern->plates);
}

static ensue_status cut_plates(ensue_context *context, const ens_pattern_setup *setup,
                               const float *density, ens_pattern *pattern) {
    const ensue_plates_settings *settings = setup->settings;
    ens_sheet *sheet = &pattern->plates;
    if (setup->drawing)
        ENS_TRY(cut_drawing(context, setup->drawing, pattern));
    if (!setup->drawing && !settings->face_labels) {
        const bool nested = settings->large > 0 && settings->large < settings->count;
        if (nested)
            ENS_TRY(scatter(context, settings, density, settings->large, false, sheet));
        return scatter(context, settings, density, settings->count, nested, sheet);
    }
    ENS_TRY(ens_sheet_split(sheet));
    if (setup->break_further && (uint32_t)settings->count > sheet->label_count)
        return scatter(context, settings, density, settings->count, false, sheet);
    if (setup->break_further && (uint32_t)settings->count < sheet->label_count)
        ens_warn(context, "%s: the pattern already has %u plates, so --count %d is ignored",
                 setup->name, sheet->label_count, settings->count);
    if (sheet->label_count == 1)
        ens_warn(context, "%s: the pattern encloses nothing, so the whole skin is one plate",
                 setup->name);
    return ENSUE_OK;
}

static ensue_status cut_shards(ens_arena *arena, const ensue_plates_settings *settings,
                               ens_pattern *pattern) {
    const uint32_t plate_count = pattern->plates.label_count;
    pattern->first_shard = ENS_NEW_RAW(arena, uint32_t, plate_count + 1);
    ENS_TRY(ens_arena_status(arena));
    if (settings->crumble > 0) {
        ENS_TRY(ens_sheet_copy(arena, &pattern->plates, &pattern->shards));
        ENS_TRY(ens_bite_chips(settings->seed, &pattern->shards, pattern->first_shard));
        return ens_sheet_split(&pattern->shards);
    }
    pattern->shards = pattern->plates;
    for (uint32_t plate = 0; plate <= plate_count; plate++)
        pattern->first_shard[plate] = plate;
    return ENSUE_OK;
}

ensue_status ens_pattern_create(ensue_context *context, ens_arena *arena,
                                const ens_pattern_setup *setup, ens_pattern *pattern) {
    ENS_SCRATCH(scratch);
    const ensue_plates_settings *settings = setup->settings;
    *pattern = (ens_pattern){.given = *setup->skin};
    ens_mesh welded;
    ENS_TRY(weld_seams(&scratch, setup, &welded));
    ENS_TRY(collapse_fins(&welded));
    ENS_TRY(ens_orient(arena, &welded, false, &pattern->tidied));
    pattern->skin = pattern->tidied.mesh;
    ENS_TRY(ens_triangulate(arena, &pattern->skin, &pattern->triangles));
    ENS_TRY(ens_sheet_create(arena, &pattern->skin, &pattern->triangles, &pattern->under));
    const double area = ens_mesh_area(&pattern->skin);
    if (!(area > 0 && isfinite(area)))
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s has no surface in its rest pose; choose another --skin or --rest",
                        setup->name);
    double expected_count = settings->count;
    if (settings->face_labels) {
        ENS_TRY(label_from_faces(settings->face_labels, pattern));
        expected_count =
            fmax(pattern->under.label_count, setup->break_further ? settings->count : 0);
    }
    pattern->width = sqrt(area / expected_count);

    float *density;
    pattern->room_limit = (float)(ROOM_WIDTHS * pattern->width);
    ENS_TRY(ens_measure_room(context, arena, &pattern->skin, &pattern->triangles,
                             pattern->room_limit, &pattern->room));
    ENS_TRY(find_density(&scratch, pattern, settings->point_density, &density));
    ENS_TRY(refine(setup, density, pattern));
    ENS_TRY(ens_sheet_copy(arena, &pattern->under, &pattern->plates));
    ENS_TRY(cut_plates(context, setup, density, pattern));
    pattern->width = sqrt(area / pattern->plates.label_count);
    return cut_shards(arena, settings, pattern);
}
