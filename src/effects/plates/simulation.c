#include "effects/plates/simulation.h"

#include "base/pool.h"
#include "effects/plates/parting.h"
#include "geometry/orient.h"

// In seconds:
static const float PRESSURE_TIME = 0.05f, AXIS_TIME = 0.4f; // that buckles take to follow a push
static const double CALM_FROM = 0.55, CALM_BY = 0.9;        // after the skin has stopped
static const double LONGEST_STEP = 1, SETTLING_STEP = 1.0 / 24;

static const float CLOSED_SLIDE = 0.6f, OPEN_SLIDE = 3; // in widths

typedef struct stepping {
    ens_plates *plates;
    float seconds;
    bool collides;
    float liveliness; // 1, falling to 0 once the skin is still
} stepping;

// On a closed skin, plates that slid far would only flow round into the cracks on its other side.
static float usual_slide(const ens_plates *plates) {
    const ens_outlines *outlines = &plates->outlines;
    double border = 0;
    for (uint32_t node = 0; node < outlines->count; node++)
        if (outlines->links[node].across == ENS_NONE)
            border += lanes_length(outlines->on_skin[outlines->links[node].next].at -
                                   outlines->on_skin[node].at);
    const double side_of_square = plates->statue.width * sqrt(plates->statue.plate_count);
    return border > side_of_square ? OPEN_SLIDE : CLOSED_SLIDE;
}

ensue_status ens_plates_create(ensue_context *context, ens_arena *arena,
                               const ens_pattern_setup *setup, ens_plates **plates) {
    ENS_SCRATCH(scratch);
    ens_pattern pattern;
    ENS_TRY(ens_pattern_create(context, &scratch, setup, &pattern));
    const uint32_t count = pattern.plates.label_count;
    ens_plates *p = *plates = ENS_NEW(arena, ens_plates, 1);
    ENS_TRY(ens_arena_status(arena));
    *p = (ens_plates){.context = context,
                      .name = setup->name,
                      .fits = ENS_NEW(arena, ens_plate_fit, count),
                      .states = ENS_NEW(arena, ens_plate_state, count),
                      .states_before = ENS_NEW(arena, ens_plate_state, count),
                      .memories = ENS_NEW(arena, ens_plate_memory, count),
                      .sinks = ens_alloc(arena, pattern.under.points.count, sizeof *p->sinks)};
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_statue_create(context, arena, setup, &pattern, &p->surface, &p->statue));
    ENS_TRY(ens_sample_triangles(arena, p->surface.mesh.points, pattern.triangles.points,
                                 pattern.triangles.count, &p->sample));
    ENS_TRY(ens_front_create(arena, &pattern, setup->settings, &p->front));
    ENS_TRY(ens_outlines_create(arena, &pattern, &p->statue, &p->surface, &p->outlines));
    ENS_TRY(ens_crowd_create(arena, &p->statue, &p->outlines, &p->crowd));
    ENS_TRY(
        ens_chips_create(context, arena, setup, &p->statue, &p->surface, &p->outlines, &p->chips));
    for (uint32_t plate = 0; plate < count; plate++)
        p->memories[plate].origin = p->statue.rest_frames[plate].origin;
    p->usual_slide = usual_slide(p);
    return ens_plates_ride(p, setup->skin->points, setup->settings);
}

static ensue_status for_each_plate(stepping *step, ens_task task) {
    return ens_parallel_for(step->plates->context, step->plates->statue.plate_count,
                            ENS_PLATE_GRAIN, task, step);
}

static float life_of(const ens_plates *plates, uint32_t plate) {
    if (plates->settings.alive >= 1)
        return 1;
    const ens_range terms = plates->statue.plates[plate].fit_terms;
    float life = 0, whole = 0;
    for (uint32_t i = terms.first; i < terms.end; i++) {
        const float share = plates->statue.fit_terms[i].share;
        life += share * plates->front.life[plates->statue.fit_points[i]];
        whole += share;
    }
    return life / whole;
}

static ensue_status fit_plates(void *user, size_t begin, size_t end) {
    ens_plates *plates = ((stepping *)user)->plates;
    for (uint32_t plate = (uint32_t)begin; plate < end; plate++) {
        ens_plate_fit *fit = &plates->fits[plate];
        if (plate + 1 < end)
            ens_prefetch_spots(&plates->statue, &plates->surface, plate + 1);
        ens_fit_plate(&plates->statue, &plates->surface, plate, fit);
        ens_outline_feel(&plates->outlines, &plates->statue, &plates->surface, plate, fit);
        fit->life = life_of(plates, plate);
    }
    return ENSUE_OK;
}

ensue_status ens_plates_ride(ens_plates *plates, const ens_v3 *points,
                             const ensue_plates_settings *settings) {
    plates->settings = *settings;
    points = ens_front_blend(&plates->front, points, settings->alive, settings->front_width);
    const ensue_status status = ens_posed_skin_move(plates->context, &plates->surface, points);
    if (status == ENSUE_BAD_INPUT)
        return ens_fail(plates->context, status,
                        "%s has points that are not finite; mend its animation", plates->name);
    ENS_TRY(status);
    return for_each_plate(&(stepping){plates}, fit_plates);
}

static ensue_status part_plates(void *user, size_t begin, size_t end) {
    const stepping *step = user;
    ens_plates *plates = step->plates;
    for (uint32_t plate = (uint32_t)begin; plate < end; plate++) {
        plates->states_before[plate] = plates->states[plate];
        ens_part_or_heal(plates, plate, step->seconds);
        ens_contacts_place(&plates->crowd.contacts, plate, &plates->fits[plate],
                           &plates->states[plate]);
    }
    return ENSUE_OK;
}

static ensue_status find_contacts(void *user, size_t begin, size_t end) {
    const stepping *step = user;
    ens_crowd *crowd = &step->plates->crowd;
    for (uint32_t seam = (uint32_t)begin; seam < end; seam++) {
        if (seam + 1 < end)
            ens_contacts_prefetch(&crowd->contacts, seam + 1);
        ens_contacts_find(&crowd->contacts, seam, step->collides ? crowd->mobility : NULL);
    }
    return ENSUE_OK;
}

// What dies away would end among the subnormal numbers, which are slow on many processors.
static void drop_traces(ens_plates *plates, uint32_t plate) {
    const float trace = 1e-9f, width = plates->statue.plates[plate].width;
    ens_plate_state *state = &plates->states[plate];
    if (lanes_length(state->offset) + lanes_length(plates->crowd.velocities[plate]) < trace * width)
        state->offset = plates->crowd.offsets[plate] = plates->crowd.velocities[plate] =
            (ens_lanes){0};
    if (state->pressure < trace)
        state->pressure = state->axis[0] = state->axis[1] = 0;
}

static ensue_status take_pushes(void *user, size_t begin, size_t end) {
    const stepping *step = user;
    ens_plates *plates = step->plates;
    ens_crowd *crowd = &plates->crowd;
    const float quickly = step->liveliness * -expm1f(-step->seconds / PRESSURE_TIME);
    const float slowly = step->liveliness * -expm1f(-step->seconds / AXIS_TIME);
    for (uint32_t plate = (uint32_t)begin; plate < end; plate++) {
        ens_plate_state *state = &plates->states[plate];
        const ens_press *press = &crowd->presses[plate];
        const float width = plates->statue.plates[plate].width;
        state->offset += (crowd->offsets[plate] - state->offset) * step->liveliness;
        crowd->offsets[plate] = state->offset =
            ens_within_reach(state->offset, crowd->reach[plate]);
        crowd->velocities[plate] *= step->liveliness;

        const float depth = press->sum > 0 ? press->sum_of_squares / press->sum : 0;
        state->pressure +=
            (most(depth / width - ens_rounding_strain(plates, plate), 0) - state->pressure) *
            quickly;
        for (int i = 0; i < 2; i++)
            state->axis[i] += (press->axis[i] / width - state->axis[i]) * slowly;
        drop_traces(plates, plate);
    }
    return ENSUE_OK;
}

// Contacts can shuffle for ever in a crowd, so once the skin is still the plates are eased to rest.
static float find_liveliness(ens_plates *plates, double seconds) {
    bool is_restless = false;
    for (uint32_t plate = 0; plate < plates->statue.plate_count; plate++)
        is_restless |= plates->memories[plate].is_restless;
    for (uint32_t plate = 0; is_restless && plate < plates->statue.plate_count; plate++) {
        plates->memories[plate].stretch = plates->fits[plate].stretch;
        plates->memories[plate].misfit = plates->fits[plate].misfit;
    }
    plates->still_for = is_restless ? 0 : plates->still_for + seconds;
    return (float)ens_smoothstep(CALM_BY, CALM_FROM, plates->still_for);
}

static ensue_status move_plates(stepping *step, double time) {
    ens_plates *plates = step->plates;
    ENS_TRY(for_each_plate(step, part_plates));
    step->liveliness = find_liveliness(plates, step->seconds);
    // On a skin that is back at rest they need only go home, and must not catch on the way.
    step->collides = false;
    for (uint32_t plate = 0; plate < plates->statue.plate_count; plate++)
        step->collides |= plates->settings.collide && plates->memories[plate].is_deformed;
    if (step->liveliness > 0) {
        ENS_TRY(ens_parallel_for(plates->context, plates->crowd.contacts.seam_count,
                                 4 * ENS_PLATE_GRAIN, find_contacts, step));
        ENS_TRY(ens_crowd_step(plates->context, &plates->crowd, step->seconds,
                               (float)plates->settings.bounce));
    }
    ENS_TRY(for_each_plate(step, take_pushes));
    for (uint32_t plate = 0; plate < plates->statue.plate_count; plate++)
        if (plates->memories[plate].has_cracked && !isnan(time))
            ENS_TRY(ens_record_event(plates->context,
                                     (ens_event){"crack", time,
                                                 to_d3(lanes_v3(plates->fits[plate].frame.origin)),
                                                 plates->memories[plate].strain}));
    return ENSUE_OK;
}

static ensue_status crumble(const stepping *step, double time) {
    ens_plates *plates = step->plates;
    ENS_TRY(ens_chips_fall(&plates->chips, step->seconds, time));
    for (uint32_t plate = 0; plate < plates->statue.plate_count; plate++) {
        const ens_lanes moved = plates->fits[plate].frame.origin - plates->memories[plate].origin;
        const ens_placing placing = ens_place_plate(
            &plates->statue.plates[plate], &plates->fits[plate], &plates->states[plate], 0);
        const int32_t pieces = plates->chips.next_piece;
        if (plates->states[plate].separation > 0 && step->liveliness > 0)
            ENS_TRY(ens_chips_break(&plates->chips, plate, &placing.moved,
                                    to_d3(lanes_v3(moved / step->seconds)),
                                    plates->crowd.node_depths, step->seconds, time));
        if (plates->chips.next_piece != pieces) // to be left as riding this pose again would
            ens_outline_feel(&plates->outlines, &plates->statue, &plates->surface, plate,
                             &plates->fits[plate]);
    }
    return ENSUE_OK;
}

static bool is_whole(const ens_plates *plates) {
    for (uint32_t plate = 0; plate < plates->statue.plate_count; plate++)
        if (plates->states[plate].separation > 0)
            return false;
    return true;
}

static bool moves_plates_alike(const ensue_plates_settings *a, const ensue_plates_settings *b) {
    return a->rigidity == b->rigidity && a->threshold == b->threshold &&
           (a->slide == b->slide || (isnan(a->slide) && isnan(b->slide))) &&
           a->collide == b->collide && a->alive == b->alive;
}

ensue_status ens_plates_step(ens_plates *plates, const ens_v3 *points,
                             const ensue_plates_settings *settings, double seconds, double time) {
    if (seconds == 0 || !moves_plates_alike(settings, &plates->stepped_with))
        plates->still_for = 0;
    plates->stepped_with = *settings;
    if (ens_front_follow(&plates->front, settings->alive))
        ENS_TRY(ens_front_hold(plates->context, &plates->front, points));
    ENS_TRY(ens_plates_ride(plates, points, settings));

    stepping step = {plates, (float)(seconds > 0 ? fmin(seconds, LONGEST_STEP) : SETTLING_STEP)};
    do
        ENS_TRY(move_plates(&step, time));
    while (seconds == 0 && step.liveliness > 0 && !is_whole(plates));
    if (plates->chips.all && seconds > 0)
        ENS_TRY(crumble(&step, time));
    for (uint32_t plate = 0; plate < plates->statue.plate_count; plate++)
        plates->memories[plate].origin = plates->fits[plate].frame.origin;
    return ENSUE_OK;
}
