#include "effects/plates/statue.h"

#include "base/random.h"
#include "effects/plates/faces.h"

// In plate widths:
static const float DEFAULT_THICKNESS = 0.125f, CLEARANCE = 0.05f;
// As shares of the way through the body, so that a thin part keeps a core:
static const float MOST_THICKNESS = 0.2f, MOST_CLEARANCE = 0.06f, MOST_DEPTH = 0.48f;

typedef struct builder {
    ens_arena *arena;
    const ens_pattern *pattern;
    const ensue_plates_settings *settings;
    const ens_posed_skin *rest;
    ens_statue *statue;
    float *thicknesses; // of each skin point
    float *point_areas, *face_areas;
    uint32_t *fit_term_of_point, *area_term_of_face; // the latest of each
    ENS_LIST(ens_fit_term) fit_terms;
    ens_indices fit_points;
    ENS_LIST(ens_area_term) area_terms;
} builder;

// Where the skin's room was not sounded to its end, it sets no limit.
static float room_at(const ens_pattern *pattern, uint32_t point) {
    return pattern->room[point] < pattern->room_limit ? pattern->room[point] : INFINITY;
}

static void choose_depths(builder *b) {
    ens_statue *statue = b->statue;
    const float given = (float)b->settings->thickness;
    const float thickness = isnan(given) ? DEFAULT_THICKNESS * statue->width : given;
    statue->is_solid = thickness > 0;
    for (uint32_t p = 0; p < b->pattern->skin.point_count; p++) {
        const float room = statue->encases ? INFINITY : room_at(b->pattern, p);
        b->thicknesses[p] = fminf(thickness, MOST_THICKNESS * room);
        statue->insets[p] =
            b->thicknesses[p] + fminf(CLEARANCE * statue->width, MOST_CLEARANCE * room);
    }
}

ens_plate_point ens_statue_point(const ens_statue *statue, const ens_posed_skin *rest,
                                 const ens_sheet *sheet, uint32_t point, uint32_t plate) {
    const ens_frame *frame = &statue->rest_frames[plate];
    const ens_spot spot = ens_skin_spot(rest, &sheet->anchors.at[point]);
    return (ens_plate_point){.rest = frame_local(frame, spot.at - frame->origin),
                             .normal = frame_local(frame, spot.normal),
                             .anchor = sheet->anchors.at[point],
                             .under = sheet->beside.at[point]};
}

static uint32_t face_of(const ens_pattern *pattern, uint32_t triangle) {
    return pattern->triangles.face[pattern->shards.sources.at[triangle]];
}

// Takes the plate's triangles from `*triangle` on, and gives its area vector.
static ensue_status add_area_terms(builder *b, ens_plate *plate, uint32_t *triangle,
                                   ens_lanes *sum) {
    const ens_sheet *sheet = &b->pattern->shards;
    plate->area_terms.first = (uint32_t)b->area_terms.count;
    for (; *triangle < ens_sheet_triangle_count(sheet) &&
           sheet->labels.at[*triangle] < plate->shards.end;
         ++*triangle) {
        const uint32_t face = face_of(b->pattern, *triangle);
        uint32_t *term = &b->area_term_of_face[face];
        if (*term == ENS_NONE || *term < plate->area_terms.first) {
            *term = (uint32_t)b->area_terms.count;
            ENS_TRY(ENS_PUSH(b->arena, b->area_terms, (ens_area_term){face, 0}));
        }
        if (b->face_areas[face] > 0)
            b->area_terms.at[*term].share +=
                (float)ens_sheet_triangle_area(sheet, *triangle) / b->face_areas[face];
    }
    plate->area_terms.end = (uint32_t)b->area_terms.count;
    *sum = (ens_lanes){0};
    for (uint32_t i = plate->area_terms.first; i < plate->area_terms.end; i++)
        *sum += b->rest->faces[b->area_terms.at[i].face] * b->area_terms.at[i].share;
    return ENSUE_OK;
}

// Turns the areas of the plate's points into shares of its whole.
static void share_area(const builder *b, const ens_plate *plate) {
    double area = 0;
    for (uint32_t p = plate->points.first; p < plate->points.end; p++)
        area += b->point_areas[p];
    for (uint32_t p = plate->points.first; p < plate->points.end; p++)
        b->point_areas[p] = (float)(area > 0 ? b->point_areas[p] / area
                                             : 1.0 / (plate->points.end - plate->points.first));
}

static ens_frame rest_frame(const builder *b, const ens_plate *plate, ens_lanes area_vector) {
    ens_d3 centre = {0};
    double total = 0;
    for (uint32_t p = plate->points.first; p < plate->points.end; p++) {
        const ens_spot spot = ens_skin_spot(b->rest, &b->pattern->shards.anchors.at[p]);
        centre = d3_madd(centre, to_d3(lanes_v3(spot.at)), b->point_areas[p]);
        total += b->point_areas[p];
    }
    const ens_d3 z = d3_unit(to_d3(lanes_v3(lanes_unit(area_vector, (ens_lanes){0, 1, 0}))));
    const ens_d3 x = d3_perpendicular(z);
    return (ens_frame){lanes(to_v3(x)), lanes(to_v3(d3_cross(z, x))), lanes(to_v3(z)),
                       lanes(to_v3(d3_scale(centre, 1 / total)))};
}

static ensue_status add_fit_terms(builder *b, ens_plate *plate) {
    plate->fit_terms.first = (uint32_t)b->fit_terms.count;
    for (uint32_t p = plate->points.first; p < plate->points.end; p++) {
        const ens_plate_point *point = &b->statue->points[p];
        for (int i = 0; i < 3 && point->anchor.weight[i] > 0; i++) {
            uint32_t *index = &b->fit_term_of_point[point->anchor.point[i]];
            if (*index == ENS_NONE || *index < plate->fit_terms.first) {
                *index = (uint32_t)b->fit_terms.count;
                ENS_TRY(ENS_PUSH(b->arena, b->fit_terms, (ens_fit_term){0}));
                ENS_TRY(ENS_PUSH(b->arena, b->fit_points, point->anchor.point[i]));
            }
            ens_fit_term *term = &b->fit_terms.at[*index];
            const float share = b->point_areas[p] * point->anchor.weight[i];
            term->share += share;
            term->moment = v3_madd(term->moment, point->rest, share);
        }
    }
    plate->fit_terms.end = (uint32_t)b->fit_terms.count;
    return ENSUE_OK;
}

static void place_points(const builder *b, uint32_t number) {
    ens_plate *plate = &b->statue->plates[number];
    const float *rigidity = b->settings->point_rigidity;
    float room = 0;
    plate->clearance = INFINITY;
    for (uint32_t p = plate->points.first; p < plate->points.end; p++) {
        ens_plate_point *point = &b->statue->points[p];
        *point = ens_statue_point(b->statue, b->rest, &b->pattern->shards, p, number);
        point->thickness = ens_anchor_value(&point->anchor, b->thicknesses);
        const float share = b->point_areas[p];
        plate->spread[0] += share * point->rest.x * point->rest.x;
        plate->spread[1] += share * point->rest.x * point->rest.y;
        plate->spread[2] += share * point->rest.y * point->rest.y;
        plate->clearance =
            fminf(plate->clearance,
                  ens_anchor_value(&point->anchor, b->statue->insets) - point->thickness);
        room += share * ens_anchor_value(&point->anchor, b->pattern->room);
        plate->rigidity += rigidity ? share * ens_anchor_value(&point->anchor, rigidity) : 0;
    }
    plate->rigidity = rigidity ? (float)ens_clamp(plate->rigidity, 0, 1) : 1;
    plate->inset = b->statue->insets[b->statue->points[plate->points.first].anchor.point[0]];
    plate->span = fminf(plate->width, room / 3) * (0.3f + 0.7f * plate->flatness);
    plate->gyration = fmaxf(sqrtf(plate->spread[0] + plate->spread[2]), plate->width / 4);
}

static ensue_status add_plate(builder *b, uint32_t number, uint32_t *triangle) {
    ens_statue *statue = b->statue;
    ens_plate *plate = &statue->plates[number];
    plate->shards =
        (ens_range){b->pattern->first_shard[number], b->pattern->first_shard[number + 1]};
    plate->points = (ens_range){statue->shards[plate->shards.first].points.first,
                                statue->shards[plate->shards.end - 1].points.end};
    ens_lanes area_vector;
    ENS_TRY(add_area_terms(b, plate, triangle, &area_vector));
    plate->area = area_vector[3];
    plate->width = fmaxf(sqrtf(plate->area), 0.01f * statue->width);
    share_area(b, plate);
    statue->rest_frames[number] = rest_frame(b, plate, area_vector);
    plate->facing =
        frame_local(&statue->rest_frames[number], area_vector / (plate->width * plate->width));
    plate->flatness = (float)ens_smoothstep(0.55, 0.97, v3_length(plate->facing));
    place_points(b, number);

    ens_random random = ens_random_stream(~b->settings->seed, number);
    const double angle = ens_random_range(&random, 0, 2 * ENS_PI),
                 amount = ens_random_range(&random, 0.3, 1);
    plate->loose[0] = (float)(amount * cos(angle));
    plate->loose[1] = (float)(amount * sin(angle));
    plate->crest = ens_random_unit(&random) < 0.5 ? -1 : 1;
    return add_fit_terms(b, plate);
}

static ensue_status add_plates(builder *b) {
    ENS_SCRATCH(scratch);
    const ens_pattern *pattern = b->pattern;
    const uint32_t *first_point = ens_sheet_region_points(&scratch, &pattern->shards);
    b->point_areas = ens_sheet_point_areas(&scratch, &pattern->shards);
    b->face_areas = ENS_NEW(&scratch, float, pattern->skin.face_count);
    b->fit_term_of_point = ens_alloc_none(&scratch, pattern->skin.point_count);
    b->area_term_of_face = ens_alloc_none(&scratch, pattern->skin.face_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t t = 0; t < ens_sheet_triangle_count(&pattern->shards); t++)
        b->face_areas[face_of(pattern, t)] += (float)ens_sheet_triangle_area(&pattern->shards, t);
    for (uint32_t shard = 0; shard < b->statue->shard_count; shard++)
        b->statue->shards[shard].points = (ens_range){first_point[shard], first_point[shard + 1]};
    for (uint32_t plate = 0, triangle = 0; plate < b->statue->plate_count; plate++)
        ENS_TRY(add_plate(b, plate, &triangle));
    b->statue->fit_terms = b->fit_terms.at;
    b->statue->fit_points = b->fit_points.at;
    b->statue->area_terms = b->area_terms.at;
    return ENSUE_OK;
}

typedef ENS_LIST(ens_group_place) group_places;

static ensue_status add_group(ens_arena *arena, ens_statue *statue, uint32_t number,
                              ens_range points, group_places *places) {
    ens_point_group *group = &statue->groups[number];
    ens_lanes rest[4], normal[4];
    ens_group_place own[3];
    uint32_t width = 1;
    for (uint32_t i = 0; i < 4; i++) {
        const ens_plate_point *point =
            &statue->points[points.first + i < points.end ? points.first + i : points.first];
        rest[i] = lanes(point->rest);
        normal[i] = lanes(point->normal);
        group->thickness[i] = point->thickness;
        for (int place = 0; place < 3; place++) {
            own[place].points[i] = point->anchor.point[place];
            own[place].weights[i] = point->anchor.weight[place];
        }
        width = ens_anchor_width(&point->anchor) > width ? ens_anchor_width(&point->anchor) : width;
    }
    group->rest = quartet(rest[0], rest[1], rest[2], rest[3]);
    group->normal = quartet(normal[0], normal[1], normal[2], normal[3]);
    statue->group_widths[number] = (uint8_t)width;
    for (uint32_t place = 0; place < width; place++)
        ENS_TRY(ENS_PUSH(arena, *places, own[place]));
    return ENSUE_OK;
}

static ensue_status add_groups(ens_arena *arena, ens_statue *statue) {
    const size_t most_groups = statue->point_count / 4 + statue->shard_count;
    statue->groups = ENS_NEW_RAW(arena, ens_point_group, most_groups);
    statue->group_widths = ENS_NEW_RAW(arena, uint8_t, most_groups);
    ENS_TRY(ens_arena_status(arena));
    group_places places = {0};
    uint32_t count = 0;
    for (ens_plate *plate = statue->plates; plate < statue->plates + statue->plate_count; plate++) {
        plate->groups.first = count;
        plate->places.first = (uint32_t)places.count;
        for (ens_shard *shard = &statue->shards[plate->shards.first];
             shard < &statue->shards[plate->shards.end]; shard++) {
            shard->groups.first = count;
            for (ens_range left = shard->points; left.first < left.end; left.first += 4)
                ENS_TRY(add_group(arena, statue, count++, left, &places));
            shard->groups.end = count;
        }
        plate->groups.end = count;
        plate->places.end = (uint32_t)places.count;
    }
    statue->places = places.at;
    return ENSUE_OK;
}

static ensue_status add_under_points(const builder *b) {
    const ens_sheet *sheet = &b->pattern->under;
    ens_statue *statue = b->statue;
    for (size_t p = 0; p < sheet->points.count; p++) {
        const ens_anchor *anchor = &sheet->anchors.at[p];
        const float inset = statue->encases ? 0 : ens_anchor_value(anchor, statue->insets);
        statue->under[p] = (ens_under_point){
            *anchor, fmaxf(MOST_DEPTH * ens_anchor_value(anchor, b->pattern->room) - inset, 0)};
    }
    return ens_sheet_rings(b->arena, sheet, &statue->under_rings);
}

ensue_status ens_statue_create(ensue_context *context, ens_arena *arena,
                               const ens_pattern_setup *setup, const ens_pattern *pattern,
                               ens_posed_skin *surface, ens_statue *statue) {
    ENS_SCRATCH(scratch);
    const uint32_t plate_count = pattern->plates.label_count;
    *statue = (ens_statue){.plate_count = plate_count,
                           .shard_count = pattern->shards.label_count,
                           .point_count = (uint32_t)pattern->shards.points.count,
                           .plates = ENS_NEW(arena, ens_plate, plate_count),
                           .rest_frames = ENS_NEW(arena, ens_frame, plate_count),
                           .shards = ENS_NEW(arena, ens_shard, pattern->shards.label_count),
                           .points = ENS_NEW(arena, ens_plate_point, pattern->shards.points.count),
                           .width = (float)pattern->width,
                           .encases = setup->settings->encase,
                           .insets = ENS_NEW(arena, float, pattern->skin.point_count),
                           .under = ENS_NEW(arena, ens_under_point, pattern->under.points.count)};
    builder b = {
        arena,   pattern, setup->settings,
        surface, statue,  .thicknesses = ENS_NEW(&scratch, float, pattern->skin.point_count)};
    ens_mesh skin = pattern->skin;
    skin.attribute_count = skin.edge_count = 0;
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_arena_status(&scratch));
    choose_depths(&b);
    ens_mesh kept;
    ENS_TRY(ens_mesh_copy(arena, &skin, &kept));
    ENS_TRY(ens_posed_skin_create(context, arena, &kept, statue->encases ? statue->insets : NULL,
                                  surface));
    ENS_TRY(add_plates(&b));
    ENS_TRY(add_groups(arena, statue));
    ENS_TRY(add_under_points(&b));
    return ens_statue_add_faces(arena, pattern, statue);
}
