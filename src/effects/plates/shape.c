#include "effects/plates/shape.h"

#include "base/pool.h"
#include "effects/plates/buckle.h"
#include "effects/plates/under.h"

// In spans. A plate rises this far to clear the skin; past that, the skin gives way.
static const float MOST_LIFT = 0.15f;

typedef struct shaping {
    const ens_plates *plates;
    const ens_statue *statue;
    ens_plates_shape out;
    ens_under under;
    float share;
} shaping;

// Four points between being placed and being buckled. The normals are those of the thickness, and
// not quite unit.
typedef struct placed_group {
    ens_quartet at, normal;
    ens_lanes depth; // in the skin
} placed_group;

// A plate as it is being shaped.
typedef struct plate_shape {
    ens_placing placing;
    ens_buckle buckle;
    float lift;
    float spacing;    // of its points
    float margin;     // to keep between its underside and the skin beneath
    float safe_depth; // a point that seems deeper in the skin than this presses it away
    float presence;   // 0 where a shell has not grown yet
    ens_lanes root;   // the point that it grows from
} plate_shape;

// A frame with each number in all four lanes.
typedef struct wide_frame {
    ens_quartet x, y, z, origin;
} wide_frame;

static wide_frame widen(const ens_frame *frame) {
    return (wide_frame){quartet_all(frame->x), quartet_all(frame->y), quartet_all(frame->z),
                        quartet_all(frame->origin)};
}

static inline ens_quartet turn(const wide_frame *frame, ens_quartet v) {
    return quartet_madd(quartet_madd(quartet_scale(frame->x, v.x), frame->y, v.y), frame->z, v.z);
}

ENS_INLINE placed_group spots_at(const ens_spot *spots, const ens_group_place *places,
                                 uint32_t width) {
    ens_spot four[4];
    for (int i = 0; i < 4; i++) {
        uint32_t points[3] = {0};
        float weights[3] = {0};
        for (uint32_t place = 0; place < width; place++) {
            points[place] = places[place].points[i];
            weights[place] = places[place].weights[i];
        }
        four[i] = ens_blend_spots(spots, points, weights + 1, width);
    }
    return (placed_group){quartet(four[0].at, four[1].at, four[2].at, four[3].at),
                          quartet(four[0].normal, four[1].normal, four[2].normal, four[3].normal)};
}

// ens_place_point, four at a time. Gives the lift that would clear them all of the skin.
static float place_groups(const shaping *s, const ens_plate *plate, const ens_placing *placing,
                          placed_group *restrict placed) {
    const wide_frame own = widen(&placing->own);
    const ens_lanes give = lanes_all(placing->give), zero = {0};
    const ens_spot *spots = s->plates->surface.spots;
    const ens_group_place *places = &s->statue->places[plate->places.first];
    const uint8_t *width = &s->statue->group_widths[plate->groups.first];
    ens_lanes lift = zero;
    for (const ens_point_group *group = &s->statue->groups[plate->groups.first],
                               *end = &s->statue->groups[plate->groups.end];
         group < end; group++, places += *width++) {
        ens_prefetch_ahead(&group->rest);
        ens_prefetch_ahead(&group->normal.y);
        ens_prefetch_ahead(places);
        const placed_group on_skin = *width == 1   ? spots_at(spots, places, 1)
                                     : *width == 2 ? spots_at(spots, places, 2)
                                                   : spots_at(spots, places, 3);
        const ens_quartet skin = on_skin.at, skin_normal = on_skin.normal;
        const ens_quartet at =
            quartet_add(quartet_madd(turn(&own, group->rest), skin, give), own.origin);
        const ens_quartet normal = quartet_madd(turn(&own, group->normal), skin_normal, give);
        // Along the mean normal, so that sliding round a curve does not count as sinking into it.
        const ens_lanes depth =
            quartet_dot(quartet_sub(skin, at), quartet_add(skin_normal, normal)) * 0.5f;
        lift = lanes_most(lift, depth * lanes_most(group->normal.z, zero));
        *placed++ = (placed_group){at, normal, depth};
    }
    return lanes_greatest(lift);
}

// Writes up to four points from `first` on, outside and underside.
static inline void store_group(const shaping *s, uint32_t first, uint32_t count,
                               const ens_point_group *group, const placed_group *placed,
                               ens_quartet shading, ens_lanes buckle) {
    shading = quartet_unit(shading);
    ens_prefetch_ahead(&s->out.points[first]);
    ens_prefetch_ahead(&s->out.point_normals[first]);
    quartet_store(&s->out.points[first], placed->at, count);
    quartet_store(&s->out.point_normals[first], shading, count);
    lanes_store(&s->out.buckle[first], buckle, count);
    if (!s->statue->is_solid)
        return;
    first += s->statue->point_count;
    quartet_store(&s->out.points[first],
                  quartet_madd(placed->at, placed->normal, -group->thickness), count);
    quartet_store(&s->out.point_normals[first], quartet_scale(shading, lanes_all(-1)), count);
    lanes_store(&s->out.buckle[first], buckle, count);
}

static void press_under(const shaping *s, const plate_shape *plate, uint32_t first, uint32_t count,
                        placed_group placed) {
    for (uint32_t i = 0; i < count && i < 4; i++) {
        if (placed.depth[i] <= plate->safe_depth)
            continue;
        const ens_plate_point *point = &s->statue->points[first + i];
        const ens_lanes normal =
            lanes_unit(quartet_at(placed.normal, (int)i), plate->placing.moved.z);
        const ens_lanes below =
            quartet_at(placed.at, (int)i) - normal * (point->thickness + plate->margin);
        ens_under_press(&s->under, point->under, (ens_spot){below, normal}, plate->spacing);
    }
}

static void finish_groups(const shaping *shared, const ens_shard *shard, const plate_shape *plate,
                          const placed_group *placed) {
    const shaping s = *shared;
    const ens_buckle buckle = plate->buckle;
    const ens_frame *frame = &plate->placing.moved;
    const ens_quartet axis = quartet_all(frame->x * buckle.axis[0] + frame->y * buckle.axis[1]);
    const ens_quartet raised = quartet_all(frame->z * plate->lift), root = quartet_all(plate->root);
    const float lift = plate->lift, presence = plate->presence, safe_depth = plate->safe_depth;
    const ens_point_group *group = &s.statue->groups[shard->groups.first];
    for (uint32_t p = shard->points.first, end = shard->points.end; p < end; p += 4, group++) {
        placed_group four = *placed++;
        ens_quartet shading = four.normal;
        ens_lanes height = {0};
        if (buckle.per_half > 0) {
            const ens_lanes along = group->rest.x * buckle.axis[0] + group->rest.y * buckle.axis[1];
            ens_lanes slope;
            height = ens_buckle_height(&buckle, along, &slope);
            four.at = quartet_madd(quartet_madd(four.at, four.normal, height), axis,
                                   along * -buckle.squeeze);
            shading = quartet_madd(shading, axis, -slope);
        }
        four.at = quartet_add(four.at, raised);
        four.depth -= group->normal.z * lift + height;
        if (presence < 1) {
            four.at = quartet_madd(root, quartet_sub(four.at, root), lanes_all(presence));
            four.normal = quartet_scale(four.normal, lanes_all(presence));
        } else if (lanes_greatest(four.depth) > safe_depth) {
            press_under(shared, plate, p, end - p, four);
        }
        store_group(&s, p, end - p, group, &four, shading, lanes_abs(height));
    }
}

static void place_chip(const shaping *s, const ens_shard *shard, const ens_frame *frame) {
    const wide_frame own = widen(frame);
    const ens_point_group *group = &s->statue->groups[shard->groups.first];
    for (uint32_t p = shard->points.first; p < shard->points.end; p += 4, group++) {
        const placed_group four = {quartet_add(turn(&own, group->rest), own.origin),
                                   turn(&own, group->normal)};
        store_group(s, p, shard->points.end - p, group, &four, four.normal, (ens_lanes){0});
    }
}

static void finish_shard(const shaping *s, const ens_shard *shard, const ens_frame *frame,
                         float separation) {
    for (uint32_t layer = 0; layer < (s->statue->is_solid ? 2 : 1); layer++) {
        float *values = s->out.separation + (size_t)layer * s->statue->point_count;
        for (size_t p = shard->points.first, end = shard->points.end; p < end; p++)
            values[p] = separation;
    }
    const ens_result_faces *result = &s->statue->result;
    for (uint32_t c = shard->corners.first; s->out.corner_normals && c < shard->corners.end; c++) {
        ens_lanes normal = lanes(s->out.point_normals[result->mesh.corner_point[c]]);
        if (result->creases)
            normal = lanes_unit(normal + frame_vector(frame, result->creases[c]), frame->z);
        s->out.corner_normals[c] = lanes_v3(normal);
    }
}

static plate_shape begin_shape(const shaping *s, uint32_t number, const ens_plate_state *state) {
    const ensue_plates_settings *settings = &s->plates->settings;
    const ens_plate *plate = &s->statue->plates[number];
    const ens_plate_fit *fit = &s->plates->fits[number];
    // The farther a point is from its own place on a curve, the less that says of what is under it.
    // Sliding counts for less on a gentle curve, which the plate can roll with.
    const float slid = lanes_length(state->offset),
                misfit = state->firmness * fit->misfit * plate->width;
    const float curve =
        most(most(fabsf(fit->curve[0][0]), fabsf(fit->curve[1][1])), fabsf(fit->curve[0][1]));
    const ens_buckle buckle = ens_buckle_plate(plate, state, settings);
    const float dip = most(-buckle.curl, 0) / 2; // of an edge that curls down, from point to point
    return (plate_shape){
        .placing = ens_place_plate(plate, fit, state, (float)(settings->tilt * ENS_PI / 180)),
        .buckle = buckle,
        .spacing = plate->width / sqrtf((float)(plate->points.end - plate->points.first)),
        .margin = plate->clearance / 2 + dip,
        .safe_depth = 0.8f * plate->clearance -
                      (slid + misfit) *
                          (slid * most(1.5f * curve * plate->width, 0.25f) + 1.5f * misfit) * curve,
        .presence = s->statue->encases ? (float)ens_smoothstep(0.95, 0.3, fit->life) : 1,
        .root = fit->frame.origin - fit->frame.z * plate->inset};
}

static void shape_plate(const shaping *s, uint32_t number, placed_group *placed) {
    const ens_plates *plates = s->plates;
    const ens_plate *plate = &s->statue->plates[number];
    const ens_plate_state state =
        ens_plate_state_blend(&plates->states_before[number], &plates->states[number], s->share);
    plate_shape shape = begin_shape(s, number, &state);
    const float lift = place_groups(s, plate, &shape.placing, placed) - plate->clearance / 3;
    const float loosened = (float)plates->settings.lift * state.separation *
                           (1 + hypotf(plate->loose[0], plate->loose[1])) / 2;
    shape.lift = most(least(lift, MOST_LIFT * plate->span), loosened * plate->span);

    for (uint32_t shard = plate->shards.first; shard < plate->shards.end; shard++) {
        const ens_shard *own = &s->statue->shards[shard];
        ens_frame frame = shape.placing.moved;
        const bool is_lost = ens_chip_frame(&plates->chips, shard, s->share, &frame);
        if (is_lost)
            place_chip(s, own, &frame);
        else
            finish_groups(s, own, &shape, &placed[own->groups.first - plate->groups.first]);
        finish_shard(s, own, &frame, is_lost ? 1 : state.separation);
    }
}

ENS_VECTORIZED_WHOLE static ensue_status shape_some(void *user, size_t begin, size_t end) {
    ENS_SCRATCH(scratch);
    const shaping *s = user;
    ENS_LIST(placed_group) placed = {0};
    for (size_t plate = begin; plate < end; plate++) {
        const ens_range groups = s->statue->plates[plate].groups;
        ENS_TRY(ENS_RESERVE(&scratch, placed, groups.end - groups.first + 1));
        if (plate + 1 < end)
            ens_prefetch_spots(s->statue, &s->plates->surface, (uint32_t)plate + 1);
        shape_plate(s, (uint32_t)plate, placed.at);
    }
    return ENSUE_OK;
}

static ensue_status clear_under_fields(void *user, size_t begin, size_t end) {
    const shaping *s = user;
    const size_t first = s->statue->result.first_under_point + begin;
    memset(s->out.separation + first, 0, (end - begin) * sizeof(float));
    memset(s->out.buckle + first, 0, (end - begin) * sizeof(float));
    return ENSUE_OK;
}

static ensue_status shade_under(void *user, size_t begin, size_t end) {
    const shaping *s = user;
    const ens_result_faces *result = &s->statue->result;
    for (size_t c = result->first_under_corner + begin; c < result->first_under_corner + end; c++)
        s->out.corner_normals[c] = s->out.point_normals[result->mesh.corner_point[c]];
    return ENSUE_OK;
}

static void number_pieces(const shaping *s) {
    const ens_result_faces *result = &s->statue->result;
    const ens_chip *chips = s->plates->chips.all;
    for (uint32_t f = 0; f < result->mesh.face_count; f++) {
        const ens_chip *chip =
            chips && result->shards[f] != ENS_NONE ? &chips[result->shards[f]] : NULL;
        s->out.pieces[f] =
            chip && (s->share >= 1 || chip->was_lost) ? chip->piece : result->pieces[f];
    }
}

ensue_status ens_shape_plates(ens_plates *plates, float share, const ens_plates_shape *shape) {
    const ens_statue *statue = &plates->statue;
    const ens_result_faces *result = &statue->result;
    const uint32_t first_under = result->first_under_point;
    shaping s = {
        plates,
        statue,
        *shape,
        {statue, shape->points + first_under, shape->point_normals + first_under, plates->sinks},
        share};
    ENS_TRY(ens_under_place(plates->context, &s.under, &plates->surface));
    const ensue_status shaped =
        ens_parallel_for(plates->context, statue->plate_count, ENS_PLATE_GRAIN, shape_some, &s);
    ENS_TRY(ens_under_sink(plates->context, &s.under)); // even after a failure, to clear the sinks
    ENS_TRY(shaped);
    ENS_TRY(ens_parallel_for(plates->context, result->mesh.point_count - first_under, 16384,
                             clear_under_fields, &s));
    if (shape->corner_normals)
        ENS_TRY(ens_parallel_for(plates->context,
                                 result->mesh.corner_count - result->first_under_corner, 16384,
                                 shade_under, &s));
    if (shape->pieces)
        number_pieces(&s);
    return ENSUE_OK;
}
