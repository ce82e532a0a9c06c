#include "effects/plates/chips.h"

#include "base/random.h"
#include "geometry/measure.h"
#include "geometry/shapes.h"

static const ens_finish CLAY = {.friction = 0.8, .bounce = 0.2};
static const double CLAY_DENSITY = 1800; // kg/m^3
// The overlap, in widths, that breaks an average chip when `crumble` is near 0, and at 1.
static const double TOUGHEST = 0.4, WEAKEST = 0.01;

static const double WEAR_TIME = 0.2;             // seconds that a chip bears that overlap for
static const double SMALLEST = 0.3, LARGEST = 3; // metres across that a statue is taken to be
// A chip is not thrown as hard as a whipping tail or paw moves, or the shot would fill with them.
static const double CARRIED_SPEED = 0.4;
static const double FASTEST = 30; // m/s at life size; a statue that goes faster has teleported

static uint32_t nearest_point(const ens_statue *statue, ens_range points, ens_v3 place,
                              uint32_t best) {
    for (uint32_t p = points.first; p < points.end; p++)
        if (v3_distance(statue->points[p].rest, place) <
            v3_distance(statue->points[best].rest, place))
            best = p;
    return best;
}

static void prepare_plate(ens_chips *chips, uint32_t number, double crumble) {
    const ens_statue *statue = chips->statue;
    const ens_plate *plate = &statue->plates[number];
    for (uint32_t shard = plate->shards.first; shard < plate->shards.end; shard++) {
        ens_random random = ens_random_stream(chips->seed, shard);
        const double strength =
            TOUGHEST * pow(WEAKEST / TOUGHEST, crumble) * exp(ens_random_range(&random, -1, 1));
        chips->all[shard] =
            (ens_chip){.piece = (int32_t)number, .strength = (float)strength * plate->width};
    }
    for (uint32_t node = chips->outlines->first[number]; node < chips->outlines->first[number + 1];
         node++) {
        const uint32_t point = nearest_point(
            statue, plate->points, chips->outlines->points[node].rest, plate->points.first);
        uint32_t shard = plate->shards.first;
        while (statue->shards[shard].points.end <= point)
            shard++;
        chips->shard_of_node[node] = shard;
    }
}

ensue_status ens_chips_create(ensue_context *context, ens_arena *arena,
                              const ens_pattern_setup *setup, const ens_statue *statue,
                              const ens_posed_skin *surface, ens_outlines *outlines,
                              ens_chips *chips) {
    const ensue_plates_settings *settings = setup->settings;
    *chips = (ens_chips){
        .context = context,
        .arena = arena,
        .statue = statue,
        .outlines = outlines,
        .next_piece = (int32_t)statue->plate_count,
        .seed = ens_hash(settings->seed),
        .gravity = d3(settings->gravity[0], settings->gravity[1], settings->gravity[2]),
        .ground = isnan(settings->ground) ? ens_mesh_box(setup->skin).low.y : settings->ground};
    const double size = box_diagonal(ens_mesh_box(setup->skin));
    chips->scale = size / (isnan(settings->life_size) ? ens_clamp(size, SMALLEST, LARGEST)
                                                      : settings->life_size);
    chips->gravity = d3_scale(chips->gravity, chips->scale);
    if (settings->crumble == 0)
        return ENSUE_OK;
    chips->all = ENS_NEW(arena, ens_chip, statue->shard_count);
    chips->shard_of_node = ENS_NEW(arena, uint32_t, outlines->count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t plate = 0; plate < statue->plate_count; plate++)
        prepare_plate(chips, plate, settings->crumble);
    return ens_dummy_create(arena, statue, surface, &chips->dummy);
}

ensue_status ens_chips_create_world(ens_chips *chips) {
    const ens_world_setup setup = {.body_size = chips->statue->width / 2,
                                   .centre = chips->centre,
                                   .gravity = chips->gravity,
                                   .wind = d3_scale(chips->wind, chips->scale),
                                   .max_bodies = chips->statue->shard_count + 1 +
                                                 ENS_COLLIDER_BODIES *
                                                     ((uint32_t)chips->obstacles.count + 1)};
    ENS_TRY(ens_world_create(chips->context, chips->arena, &setup, &chips->world));
    chips->colliders = ENS_NEW(chips->arena, ens_collider *, chips->obstacles.count);
    ENS_TRY(ens_arena_status(chips->arena));
    for (size_t i = 0; i < chips->obstacles.count; i++)
        ENS_TRY(ens_collider_create(chips->context, chips->arena, chips->world,
                                    chips->obstacles.at[i], ENS_BODY_GENTLE, CLAY,
                                    &chips->colliders[i]));
    ENS_TRY(ens_collider_create(chips->context, chips->arena, chips->world, &chips->dummy.object,
                                ENS_BODY_GENTLE, CLAY, &chips->own_body));
    ens_collider_make_one_sided(chips->own_body);
    return ens_world_add_ground(chips->world, chips->ground, CLAY);
}

// A slab that stands in for the chip, which may have no thickness. It is in the plate's frame.
static ensue_status make_slab(ens_arena *arena, const ens_statue *statue, uint32_t shard,
                              ens_mesh *slab) {
    const ens_range points = statue->shards[shard].points;
    ens_d3 up = {0};
    for (uint32_t p = points.first; p < points.end; p++)
        up = d3_add(up, to_d3(statue->points[p].normal));
    up = d3_length(up) > 0 ? d3_unit(up) : d3(0, 0, 1);
    ens_affine axes = {d3_perpendicular(up), d3_cross(up, d3_perpendicular(up)), up};
    ens_box box = box_empty();
    for (uint32_t p = points.first; p < points.end; p++)
        for (int layer = 0; layer < 2; layer++) {
            const ens_plate_point *point = &statue->points[p];
            const ens_d3 at =
                to_d3(v3_madd(point->rest, point->normal, layer ? -point->thickness : 0));
            box = box_with(box,
                           to_v3(d3(d3_dot(at, axes.x), d3_dot(at, axes.y), d3_dot(at, axes.z))));
        }
    const ens_d3 rounded = {0.8, 0.8, 1}; // a chip does not fill its box's corners
    const double thinnest = 0.04 * statue->width;
    axes.origin = affine_vector(&axes, to_d3(box_centre(box)));
    ENS_TRY(ens_shape_box(
        arena,
        d3_max(d3_mul(to_d3(v3_sub(box.high, box.low)), rounded), d3(thinnest, thinnest, thinnest)),
        slab));
    return ens_mesh_transform(arena, slab, &axes, slab);
}

static ens_d3 random_vector(ens_random *random, double size) {
    const double x = ens_random_range(random, -size, size),
                 y = ens_random_range(random, -size, size);
    return d3(x, y, ens_random_range(random, -size, size));
}

static ensue_status drop(ens_chips *chips, uint32_t shard, const ens_frame *frame, ens_d3 velocity,
                         double time) {
    ENS_SCRATCH(scratch);
    ens_chip *chip = &chips->all[shard];
    chip->start = chip->now =
        (ens_affine){to_d3(lanes_v3(frame->x)), to_d3(lanes_v3(frame->y)),
                     to_d3(lanes_v3(frame->z)), to_d3(lanes_v3(frame->origin))};
    // Its body starts on top of the skin that it was sunk in, which it would reach within the step.
    const ens_plate_point *point =
        &chips->statue->points[chips->statue->shards[shard].points.first];
    chip->start.origin = affine_point(&chip->now, to_d3(v3_scale(point->normal, point->thickness)));
    if (!chips->world) {
        chips->centre = chip->start.origin;
        ENS_TRY(ens_chips_create_world(chips));
    }
    ens_mesh slab;
    ENS_TRY(make_slab(&scratch, chips->statue, shard, &slab));
    ENS_TRY(ens_mesh_transform(&scratch, &slab, &chip->start, &slab));
    // It pops out just hard enough to clear the plates beside it.
    const double width = chips->statue->width,
                 speed = 0.6 * sqrt(d3_length(chips->gravity) * width) + width;
    ens_random random = ens_random_stream(~chips->seed, shard);
    ens_body_setup body = {.kind = ENS_BODY_FREE,
                           .mesh = &slab,
                           .solid = true,
                           .finish = CLAY,
                           .density = CLAY_DENSITY};
    if (d3_length(velocity) > FASTEST * chips->scale)
        velocity = d3(0, 0, 0);
    body.velocity.linear = d3_add(d3_madd(d3_scale(velocity, CARRIED_SPEED), chip->start.z, speed),
                                  random_vector(&random, speed / 3));
    body.velocity.angular = random_vector(&random, 2 * speed / width);
    ENS_TRY(ens_body_add(chips->world, &body, &chip->body));
    chip->is_lost = true;
    chip->piece = chips->next_piece++;
    if (isnan(time))
        return ENSUE_OK;
    const ens_solid solid = ens_mesh_solid(&slab);
    return ens_record_event(chips->context,
                            (ens_event){"chip", time, solid.centroid, cbrt(solid.volume)});
}

ensue_status ens_chips_break(ens_chips *chips, uint32_t plate, const ens_frame *frame,
                             ens_d3 velocity, const float *node_depths, double seconds,
                             double time) {
    const uint32_t core = chips->statue->plates[plate].shards.first,
                   *first = chips->outlines->first;
    for (uint32_t node = first[plate]; node < first[plate + 1]; node++) {
        const uint32_t shard = chips->shard_of_node[node];
        ens_chip *chip = &chips->all[shard];
        const float load = node_depths[node] / chip->strength;
        chip->wear += load * load * (float)(seconds / WEAR_TIME);
        if (shard != core && !chip->is_lost && chip->wear > 1)
            ENS_TRY(drop(chips, shard, frame, velocity, time));
    }
    ens_chips_draw_back(chips, plate);
    return ENSUE_OK;
}

void ens_chips_draw_back(ens_chips *chips, uint32_t plate) {
    const ens_statue *statue = chips->statue;
    ens_outlines *outlines = chips->outlines;
    const uint32_t core = statue->plates[plate].shards.first;
    const ens_range left = statue->shards[core].points;
    for (uint32_t node = outlines->first[plate]; node < outlines->first[plate + 1]; node++)
        if (chips->all[chips->shard_of_node[node]].is_lost) {
            chips->shard_of_node[node] = core;
            outlines->points[node] =
                statue
                    ->points[nearest_point(statue, left, outlines->points[node].rest, left.first)];
        }
}

ensue_status ens_chips_fall(ens_chips *chips, double seconds, double time) {
    const double from = chips->time;
    chips->time = time;
    ens_dummy_follow(&chips->dummy, (float)(FASTEST * chips->scale * seconds));
    if (!chips->world)
        return ENSUE_OK;
    ENS_TRY(ens_collider_begin(chips->own_body, 0, 1));
    for (size_t i = 0; i < chips->obstacles.count; i++)
        ENS_TRY(ens_collider_begin(chips->colliders[i], from, time));
    const int steps = (int)ceil(seconds / ens_world_longest_step(chips->world));
    for (int step = 1; step <= steps; step++) {
        for (size_t i = 0; i < chips->obstacles.count; i++)
            ENS_TRY(ens_collider_drive(chips->colliders[i],
                                       ens_lerp(from, time, (double)step / steps)));
        ENS_TRY(ens_collider_drive(chips->own_body, (double)step / steps));
        ENS_TRY(ens_world_step(chips->world, seconds / steps));
    }
    for (uint32_t shard = 0; shard < chips->statue->shard_count; shard++) {
        ens_chip *chip = &chips->all[shard];
        chip->was_lost = chip->is_lost;
        if (chip->is_lost) {
            const ens_affine motion = ens_body_motion(chips->world, chip->body);
            chip->before = chip->now;
            chip->now = affine_mul(&motion, &chip->start);
        }
    }
    return ENSUE_OK;
}

bool ens_chip_frame(const ens_chips *chips, uint32_t shard, float share, ens_frame *frame) {
    const ens_chip *chip = chips->all ? &chips->all[shard] : NULL;
    if (!chip || !(share < 1 ? chip->was_lost : chip->is_lost))
        return false;
    ens_affine at = chip->now;
    if (share < 1) { // turning about the chip itself, not the centre of its old plate
        const ens_d3 own =
            to_d3(chips->statue->points[chips->statue->shards[shard].points.first].rest);
        at = affine_blend(&chip->before, &chip->now, share);
        at.origin =
            d3_sub(d3_lerp(affine_point(&chip->before, own), affine_point(&chip->now, own), share),
                   affine_vector(&at, own));
    }
    *frame = (ens_frame){lanes(to_v3(at.x)), lanes(to_v3(at.y)), lanes(to_v3(at.z)),
                         lanes(to_v3(at.origin))};
    return true;
}
