#include "dynamics/world.h"

#include "dynamics/hulls.h"
#include "dynamics/members.h"
#include "geometry/measure.h"
#include "geometry/triangulate.h"

// Lengths are in body sizes, and times in "beats" of sqrt(size / gravity), so that a scene behaves
// alike at any scale. For slices 4 cm wide on Earth a beat is 64 ms.
#define JOLT_BODY_SIZE 0.8
#define STEPS_PER_BEAT 61.3
#define SLOP 1.25e-3
#define LEAST_SLOP 2.5e-4 // Jolt's own tolerances are not much finer
#define SLOP_METRES 5e-5  // large bodies are held to this as far as LEAST_SLOP allows
#define LEAST_REACH 0.025
#define MOST_REACH 0.5
#define SWING_SLOPS 6.0   // how far a corner may swing in one substep
#define SWING_METRES 3e-4 // small bodies may swing this far, up to LEAST_REACH
#define MOST_SUBSTEPS 3
#define HOLLOW 0.02 // of a body's own size: shallower hollows are bridged by its hulls
#define SLEEP_SPEED 0.005
#define SLEEP_BEATS 4.0
#define IMPACT_SPEED 0.15    // slower contacts neither bounce nor count as impacts
#define IMPACT_BEATS 1.0     // between two impacts of one body
#define ROLLING_DAMPING 0.25 // of the spin of a body that touches something, a beat
#define STICKINESS 0.08      // of gravity: how hard one that is nearly still is slowed
#define MASS_RATIO 8.0       // the most that one free body outweighs another in a contact
#define GENTLE_WEIGHT 3.0    // a gentle body pushes as if it were this many times as heavy
#define PRESSING_WEIGHT 0.2  // and this many when it pushes downwards
#define DEEP_SLOPS 4.0       // an overlap that shows that a body is not giving way
#define LEVEL 0.2            // the sine of the steepest push that counts as sideways
#define FROM_ABOVE 0.5       // and of the shallowest that pins a body down

#define EARTH_GRAVITY 9.81
#define AIR_DENSITY 1.2

// ---- Contacts

// Any order of calls leaves the same impact.
static void keep_strongest(ens_world *world, ens_member *hit, ens_impact impact) {
    pthread_mutex_lock(&world->impact_lock);
    const double old[] = {hit->impact.impulse, hit->impact.place.x, hit->impact.place.y,
                          hit->impact.place.z};
    const double new[] = {impact.impulse, impact.place.x, impact.place.y, impact.place.z};
    size_t k = 0;
    while (k + 1 < ENS_COUNT(old) && old[k] == new[k])
        k++;
    if (new[k] > old[k])
        hit->impact = impact;
    pthread_mutex_unlock(&world->impact_lock);
}

// A bit for each of the six ways along the axes that a unit vector leans well towards.
static unsigned ways_of(ens_d3 direction) {
    unsigned ways = 0;
    for (int axis = 0; axis < 3; axis++)
        if (fabs(d3_at(direction, axis)) > 0.5)
            ways |= 1u << (axis + (d3_at(direction, axis) < 0 ? 3 : 0));
    return ways;
}

// A gentle body has little weight behind it, and least when it presses towards the support. Sunk
// into another body it only eases that aside; sunk in from above, it passes through until they
// part. Sunk in from opposite sides, as a crinkled blade is in the hull of its slice, it would hold
// that like a vice, so it lets go.
static void soften(const ens_world *world, int side, ens_jolt_contact *contact) {
    const ens_member *gentle = &world->bodies.at[contact->tags[side]];
    ens_member *pushed = &world->bodies.at[contact->tags[!side]];
    const ens_d3 push = d3_scale(contact->normal, side ? -1 : 1);
    const double down = d3_dot(push, d3_unit(world->setup.gravity));
    const double weight = down > LEVEL ? PRESSING_WEIGHT : GENTLE_WEIGHT;
    contact->mobility[side] = gentle->mass / (weight * pushed->mass);

    const uint64_t bit = (uint64_t)1 << contact->tags[side] % 64;
    const bool deep = contact->depth >= DEEP_SLOPS * world->slop;
    const bool pierced = (pushed->was_pierced & bit) || (deep && down > FROM_ABOVE);
    if (pierced && contact->depth > 0)
        atomic_fetch_or_explicit(&pushed->pierced, bit, memory_order_relaxed);
    const bool is_beside = fabs(down) < FROM_ABOVE;
    if (deep && is_beside)
        atomic_fetch_or_explicit(&pushed->squeezed, ways_of(push), memory_order_relaxed);
    contact->ignore = pierced || (deep && down > LEVEL) || (pushed->is_pinched && is_beside);
    if (deep)
        contact->friction = contact->bounce = 0;
}

static void on_contact(void *user, ens_jolt_contact *contact) {
    ens_world *world = user;
    ens_member *pair[2] = {&world->bodies.at[contact->tags[0]],
                           &world->bodies.at[contact->tags[1]]};
    contact->ignore = pair[0]->ghostly || pair[1]->ghostly;
    if (contact->ignore)
        return;
    contact->friction = sqrt(pair[0]->finish.friction * pair[1]->finish.friction);
    contact->bounce = fmax(pair[0]->finish.bounce, pair[1]->finish.bounce);
    for (int side = 0; side < 2; side++) {
        // The solver would let a much heavier body press a crumb through the floor.
        contact->mobility[side] = pair[!side]->kind == ENS_BODY_FREE
                                      ? fmin(MASS_RATIO * pair[side]->mass / pair[!side]->mass, 1)
                                      : 1;
        if (pair[side]->kind == ENS_BODY_GENTLE)
            soften(world, side, contact);
    }

    const double gap_left = -contact->depth - fmax(contact->approach, 0) * world->step;
    if (contact->ignore || gap_left > world->slop)
        return;
    for (int side = 0; side < 2; side++)
        atomic_store_explicit(&pair[side]->touching, true, memory_order_relaxed);
    // Of two free bodies the lighter one feels the blow.
    const int side = pair[0]->kind != ENS_BODY_FREE ||
                     (pair[1]->kind == ENS_BODY_FREE && pair[1]->mass < pair[0]->mass);
    if (contact->approach > world->impact_speed && contact->depth < DEEP_SLOPS * world->slop &&
        world->time >= pair[side]->quiet_until)
        keep_strongest(world, pair[side],
                       (ens_impact){contact->tags[side], contact->place,
                                    pair[side]->mass * contact->approach});
}

// ---- Worlds and bodies

// Jolt is then left alone, and a body is no more than its number and kind until the checkpoint.
static bool is_replaying(const ens_world *world) {
    return ens_journal_is_replaying(world->journal);
}

ensue_status ens_world_create(ensue_context *context, ens_arena *arena,
                              const ens_world_setup *setup, ens_world **created) {
    ens_world *world = *created = ENS_NEW(arena, ens_world, 1);
    if (!world)
        return ENSUE_NO_MEMORY;
    // Weak gravity does not slow what pushes the bodies about.
    const double size = setup->body_size;
    const double beat = sqrt(size / fmax(d3_length(setup->gravity), EARTH_GRAVITY));
    *world = (ens_world){.context = context,
                         .arena = arena,
                         .setup = *setup,
                         .beat = beat,
                         .slop = ens_clamp(SLOP_METRES, LEAST_SLOP * size, SLOP * size),
                         .impact_speed = IMPACT_SPEED * size / beat,
                         .impact_lock = PTHREAD_MUTEX_INITIALIZER};
    world->jolt = ens_jolt_create(&(ens_jolt_setup){.context = context,
                                                    .scale = JOLT_BODY_SIZE / size,
                                                    .centre = setup->centre,
                                                    .gravity = setup->gravity,
                                                    .max_bodies = setup->max_bodies + 1,
                                                    .slop = world->slop,
                                                    .max_overlap = DEEP_SLOPS * world->slop,
                                                    .rounding = 4 * world->slop,
                                                    .sleep_speed = SLEEP_SPEED * size / beat,
                                                    .sleep_seconds = SLEEP_BEATS * beat,
                                                    .bounce_speed = world->impact_speed,
                                                    .on_contact = on_contact,
                                                    .user = world});
    return world->jolt ? ens_arena_defer(arena, ens_jolt_destroy, world->jolt) : ENSUE_NO_MEMORY;
}

static void start_at(ens_member *started, ens_d3 centre) {
    started->centre = centre;
    started->target = (ens_jolt_state){.position = centre, .rotation = quat_identity()};
    started->placed = started->target;
}

static ensue_status insert(ens_world *world, ens_member *added, ens_jolt_body *physical,
                           const ens_jolt_shape *shape) {
    ENS_TRY(ENS_RESERVE(world->arena, world->bodies, world->bodies.count + 1));
    physical->tag = (uint32_t)world->bodies.count;
    added->mass = physical->mass;
    start_at(added, shape->centre);
    const ensue_status status = ens_jolt_add(world->jolt, physical, shape, &added->id);
    if (status == ENSUE_FAILED)
        return ens_fail(world->context, status, "the simulation has room for only %u bodies",
                        world->setup.max_bodies);
    if (status == ENSUE_BAD_INPUT)
        return ens_fail(
            world->context, status,
            "a piece is too small or too far from the rest to be simulated; leave it out");
    ENS_TRY(status);
    return ENS_PUSH(world->arena, world->bodies, *added);
}

// Contacts rescale a driven body's mass, so any of a usual size will do.
static ens_jolt_body nominal_mass(const ens_world *world) {
    const double size = world->setup.body_size, mass = 1000 * size * size * size;
    const double inertia = mass * size * size;
    return (ens_jolt_body){.mass = mass,
                           .inertia = {{inertia, 0, 0}, {0, inertia, 0}, {0, 0, inertia}}};
}

// Whether some real spread of mass has this inertia: its covariance must be positive definite.
static bool is_possible(const ens_jolt_body *body) {
    const double(*inertia)[3] = body->inertia;
    const double half = (inertia[0][0] + inertia[1][1] + inertia[2][2]) / 2;
    const ens_d3 x = {half - inertia[0][0], -inertia[0][1], -inertia[0][2]},
                 y = {-inertia[1][0], half - inertia[1][1], -inertia[1][2]},
                 z = {-inertia[2][0], -inertia[2][1], half - inertia[2][2]};
    return x.x > 0 && d3_cross(x, y).z > 0 && d3_dot(d3_cross(x, y), z) > 0;
}

// A mesh that is partly inside out can have an inertia that would blow the solver up. It turns as a
// ball of its size instead.
static void mend_inertia(ens_jolt_body *body, double radius) {
    if (is_possible(body))
        return;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            body->inertia[row][column] = row == column ? 0.4 * body->mass * radius * radius : 0;
}

// A sliver is given the mass and inertia of a speck a few slops wide as well as its own.
static ens_jolt_body true_mass(const ens_world *world, const ens_solid *solid, double density) {
    const double speck = DEEP_SLOPS * world->slop;
    const double volume = fmax(solid->volume, speck * speck * speck);
    ens_jolt_body physical = {.free = true, .mass = density * volume};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3 && solid->volume > 0; column++)
            physical.inertia[row][column] = density * solid->inertia[row][column];
        physical.inertia[row][row] += physical.mass * speck * speck;
    }
    return physical;
}

ensue_status ens_world_add_ground(ens_world *world, double height, ens_finish finish) {
    const ens_jolt_shape shape = {.centre = {world->setup.centre.x, height, world->setup.centre.z}};
    ens_jolt_body physical = nominal_mass(world);
    return insert(world, &(ens_member){.kind = ENS_BODY_DRIVEN, .finish = finish}, &physical,
                  &shape);
}

static ensue_status surface_shape(ens_arena *arena, const ens_mesh *mesh, ens_jolt_shape *shape) {
    ens_triangles triangles;
    ENS_TRY(ens_triangulate(arena, mesh, &triangles));
    *shape = (ens_jolt_shape){.centre = mesh->point_count ? to_d3(box_centre(ens_mesh_box(mesh)))
                                                          : d3(0, 0, 0),
                              .points = mesh->points,
                              .point_count = mesh->point_count,
                              .triangles = triangles.points,
                              .triangle_count = triangles.count};
    return ENSUE_OK;
}

static ensue_status solid_shape(ens_arena *arena, const ens_mesh *mesh, double tolerance,
                                ens_jolt_shape *shape) {
    ens_hulls hulls;
    ENS_TRY(ens_hulls_cover(arena, mesh, tolerance, &hulls));
    const ens_v3 **points = ENS_NEW(arena, const ens_v3 *, hulls.count);
    size_t *sizes = ENS_NEW(arena, size_t, hulls.count);
    if (!points || !sizes)
        return ENSUE_NO_MEMORY;
    for (uint32_t h = 0; h < hulls.count; h++) {
        points[h] = hulls.at[h].points;
        sizes[h] = hulls.at[h].count;
    }
    *shape = (ens_jolt_shape){.centre = to_d3(box_centre(ens_mesh_box(mesh))),
                              .hull_count = hulls.count,
                              .hull_points = points,
                              .hull_sizes = sizes};
    return ENSUE_OK;
}

// Roughly closed and facing outwards, unlike a sheet.
static bool encloses_space(const ens_mesh *mesh) {
    ens_d3 opening = {0};
    for (uint32_t f = 0; f < mesh->face_count; f++)
        opening = d3_add(opening, ens_face_area_vector(mesh, f));
    return d3_length(opening) < 0.05 * ens_mesh_area(mesh) && ens_mesh_solid(mesh).volume > 0;
}

static void note_body(const ens_world *world, const ens_body_setup *setup, uint32_t body) {
    const struct {
        double facts[4];
        ens_finish finish;
        ens_velocity velocity;
    } all = {{setup->kind, setup->solid, setup->one_sided, setup->density},
             setup->finish,
             setup->velocity};
    ens_world_note_call(world, ENS_CALL_ADD, body, &all, sizeof all);
    ens_world_note_mesh(world, setup->mesh);
}

ensue_status ens_body_add(ens_world *world, const ens_body_setup *setup, uint32_t *body) {
    *body = (uint32_t)world->bodies.count;
    note_body(world, setup, *body);
    if (is_replaying(world))
        return ENS_PUSH(world->arena, world->bodies, (ens_member){.kind = setup->kind});
    ENS_SCRATCH(scratch);
    const double size = box_diagonal(ens_mesh_box(setup->mesh));
    ens_member added = {.kind = setup->kind, .finish = setup->finish, .radius = size / 2};
    ens_jolt_body physical = nominal_mass(world);
    ens_jolt_shape shape;
    if (setup->kind == ENS_BODY_FREE || setup->solid) {
        const double tolerance =
            HOLLOW * ens_clamp(size, world->setup.body_size, 2 * world->setup.body_size);
        ENS_TRY(solid_shape(&scratch, setup->mesh, tolerance, &shape));
    } else {
        ENS_TRY(surface_shape(&scratch, setup->mesh, &shape));
        // From inside, the underside of a rising knife would scoop up what it had sunk into.
        physical.one_sided =
            setup->one_sided || (setup->kind == ENS_BODY_GENTLE && encloses_space(setup->mesh));
    }
    if (setup->kind == ENS_BODY_FREE) {
        const ens_solid solid = ens_mesh_solid(setup->mesh);
        physical = true_mass(world, &solid, setup->density);
        mend_inertia(&physical, added.radius);
        added.convex = shape.hull_count == 1;
        if (solid.volume > 0 && d3_distance(solid.centroid, shape.centre) <= added.radius)
            shape.centre = solid.centroid;
        // A tumbling convex body shows a quarter of its area on average (Cauchy).
        added.drag = AIR_DENSITY / 2 * ens_mesh_area(setup->mesh) / 4 / physical.mass;
    }
    ENS_TRY(insert(world, &added, &physical, &shape));
    if (setup->kind == ENS_BODY_FREE)
        ens_jolt_set_velocity(world->jolt, added.id, setup->velocity.linear,
                              setup->velocity.angular);
    return ENSUE_OK;
}

void ens_body_remove(ens_world *world, uint32_t body) {
    ens_world_note_call(world, ENS_CALL_REMOVE, body, NULL, 0);
    if (!is_replaying(world))
        ens_jolt_remove(world->jolt, world->bodies.at[body].id);
    world->bodies.at[body].id = ENS_NONE;
}

ensue_status ens_body_reshape(ens_world *world, uint32_t body, const ens_mesh *mesh) {
    ens_world_note_call(world, ENS_CALL_RESHAPE, body, NULL, 0);
    ens_world_note_mesh(world, mesh);
    if (is_replaying(world))
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    ens_member *changed = &world->bodies.at[body];
    ens_jolt_shape shape;
    ENS_TRY(surface_shape(&scratch, mesh, &shape));
    start_at(changed, shape.centre);
    changed->placed.awake = true; // so that the next step sets its velocity, even to nothing
    changed->radius = box_diagonal(ens_mesh_box(mesh)) / 2;
    return ens_jolt_reshape(world->jolt, changed->id, &shape);
}

void ens_body_drive(ens_world *world, uint32_t body, const ens_affine *motion) {
    ens_world_note_call(world, ENS_CALL_DRIVE, body, motion, sizeof *motion);
    ens_member *driven = &world->bodies.at[body];
    driven->target.position = affine_point(motion, driven->centre);
    driven->target.rotation = affine_to_trs(motion).rotation;
}

static ens_affine motion_of(const ens_world *world, const ens_member *moved) {
    const ens_jolt_state state =
        moved->kind == ENS_BODY_FREE ? ens_jolt_read(world->jolt, moved->id) : moved->placed;
    return affine_rigid(state.rotation,
                        d3_sub(state.position, quat_rotate(state.rotation, moved->centre)));
}

ens_affine ens_body_motion(const ens_world *world, uint32_t body) {
    ens_world_note_call(world, ENS_CALL_MOTION, body, NULL, 0);
    ens_affine motion =
        is_replaying(world) ? affine_identity() : motion_of(world, &world->bodies.at[body]);
    ens_world_pass_answer(world, &motion, sizeof motion);
    return motion;
}

static ens_jolt_state state_of(const ens_world *world, uint32_t body) {
    return is_replaying(world) ? (ens_jolt_state){0}
                               : ens_jolt_read(world->jolt, world->bodies.at[body].id);
}

ens_velocity ens_body_velocity(const ens_world *world, uint32_t body) {
    ens_world_note_call(world, ENS_CALL_VELOCITY, body, NULL, 0);
    const ens_jolt_state state = state_of(world, body);
    ens_velocity velocity = {state.linear, state.angular};
    ens_world_pass_answer(world, &velocity, sizeof velocity);
    return velocity;
}

void ens_body_set_velocity(ens_world *world, uint32_t body, ens_velocity velocity) {
    ens_world_note_call(world, ENS_CALL_SET_VELOCITY, body, &velocity, sizeof velocity);
    if (!is_replaying(world))
        ens_jolt_set_velocity(world->jolt, world->bodies.at[body].id, velocity.linear,
                              velocity.angular);
}

bool ens_body_is_resting(const ens_world *world, uint32_t body) {
    ens_world_note_call(world, ENS_CALL_IS_RESTING, body, NULL, 0);
    double awake = state_of(world, body).awake;
    ens_world_pass_answer(world, &awake, sizeof awake);
    return awake == 0;
}

void ens_body_set_solid(ens_world *world, uint32_t body, bool solid) {
    ens_world_note_call(world, ENS_CALL_SET_SOLID, body, &solid, sizeof solid);
    world->bodies.at[body].ghostly = !solid;
}

static bool is_firm(const void *user, uint32_t tag) {
    const ens_world *world = user;
    return world->bodies.at[tag].kind == ENS_BODY_DRIVEN;
}

double ens_world_clearance(const ens_world *world, ens_d3 from, ens_d3 direction, double limit) {
    const ens_d3 ray[] = {from, d3_scale(direction, limit)};
    ens_world_note_call(world, ENS_CALL_CLEARANCE, 0, ray, sizeof ray);
    double share =
        is_replaying(world) ? 1 : ens_jolt_cast(world->jolt, from, ray[1], false, is_firm);
    ens_world_pass_answer(world, &share, sizeof share);
    return limit * share;
}

// ---- Stepping

ens_d3 ens_spin_between(ens_quat from, ens_quat to, double seconds) {
    const ens_quat turn = quat_mul(to, quat_inverse(from));
    const ens_d3 axis = d3_scale(d3(turn.x, turn.y, turn.z), turn.w < 0 ? -1 : 1);
    return d3_scale(d3_unit(axis), 2 * atan2(d3_length(axis), fabs(turn.w)) / seconds);
}

static double fastest_point(const ens_member *moving, const ens_jolt_state *state) {
    return d3_length(state->linear) + d3_length(state->angular) * moving->radius;
}

// Each of these two prepares a body for the step, and gives the speed of its fastest point.
static double aim_driven(ens_world *world, ens_member *driven) {
    ens_jolt_state state = driven->placed;
    state.linear = d3_scale(d3_sub(driven->target.position, state.position), 1 / world->step);
    state.angular = ens_spin_between(state.rotation, driven->target.rotation, world->step);
    const double speed = fastest_point(driven, &state);
    state.awake = speed * world->step > 1e-6 * world->slop;
    if (state.awake || driven->placed.awake)
        ens_jolt_place(world->jolt, driven->id, &state,
                       state.awake && driven->kind == ENS_BODY_GENTLE);
    driven->was_driven |= state.awake || driven->placed.awake;
    driven->placed = driven->target;
    driven->placed.awake = state.awake;
    return speed;
}

static bool stands_still(const void *user, uint32_t tag) {
    const ens_member *body = &((const ens_world *)user)->bodies.at[tag];
    return body->kind == ENS_BODY_DRIVEN && !body->was_driven;
}

// A surface has no thickness: once a flake in a crush has been pressed halfway through it, its
// contacts would finish the job. Such a step is taken back.
static void undo_tunnelling(ens_world *world, ens_member *free_body, ens_jolt_state *state) {
    const ens_d3 move = d3_sub(state->position, free_body->placed.position), way = d3_unit(move);
    // A speck that is thinner than the slop may have started beyond the surface.
    const double run_up = DEEP_SLOPS * world->slop, length = run_up + d3_length(move);
    const ens_d3 from = d3_madd(free_body->placed.position, way, -run_up);
    const double share = free_body->convex ? ens_jolt_cast(world->jolt, from, d3_scale(way, length),
                                                           true, stands_still)
                                           : 1;
    if (share < 1) {
        *state = (ens_jolt_state){d3_madd(from, way, fmin(share * length - world->slop, run_up)),
                                  free_body->placed.rotation, .awake = true};
        ens_jolt_place(world->jolt, free_body->id, state, true);
    }
    free_body->placed = *state;
}

static double resist_free(ens_world *world, ens_member *free_body) {
    ens_jolt_state state = ens_jolt_read(world->jolt, free_body->id);
    const bool touching = atomic_exchange(&free_body->touching, false);
    if (!state.awake)
        return 0;
    undo_tunnelling(world, free_body, &state);
    free_body->was_pierced = atomic_exchange(&free_body->pierced, 0);
    const ens_d3 air = d3_sub(world->setup.wind, state.linear);
    const double pull = free_body->drag * d3_length(air) * world->step;
    state.linear = d3_madd(state.linear, air, pull / (1 + pull));
    if (touching)
        state.angular = d3_scale(state.angular, 1 - ROLLING_DAMPING * world->step / world->beat);
    // Real things are a little soft and sticky, which ends the last slow rocking and creeping.
    const double speed = fastest_point(free_body, &state);
    if (touching && speed > 0 && speed < world->impact_speed) {
        const double loss = STICKINESS * d3_length(world->setup.gravity) * world->step;
        state.linear = d3_scale(state.linear, fmax(1 - loss / speed, 0));
        state.angular = d3_scale(state.angular, fmax(1 - loss / speed, 0));
    }
    ens_jolt_set_velocity(world->jolt, free_body->id, state.linear, state.angular);
    world->swing = fmax(world->swing, d3_length(state.angular) * free_body->radius);
    return speed;
}

static void note_pinches(ens_world *world) {
    for (size_t b = 0; b < world->bodies.count; b++) {
        const unsigned ways = atomic_exchange(&world->bodies.at[b].squeezed, 0);
        world->bodies.at[b].is_pinched = ways & ways >> 3;
    }
}

static ensue_status collect_impacts(ens_world *world) {
    world->impacts.count = 0;
    for (size_t b = 0; b < world->bodies.count; b++) {
        ens_member *hit = &world->bodies.at[b];
        if (hit->impact.impulse <= 0)
            continue;
        ENS_TRY(ENS_PUSH(world->arena, world->impacts, hit->impact));
        hit->impact.impulse = 0;
        hit->quiet_until = world->time + IMPACT_BEATS * world->beat;
    }
    return ENSUE_OK;
}

double ens_world_longest_step(const ens_world *world) { return world->beat / STEPS_PER_BEAT; }

static ensue_status simulate_step(ens_world *world, double seconds) {
    world->step = seconds;
    world->swing = 0;
    double fastest = 0;
    for (size_t b = 0; b < world->bodies.count; b++) {
        ens_member *next = &world->bodies.at[b];
        if (next->id != ENS_NONE)
            fastest = fmax(fastest, next->kind == ENS_BODY_FREE ? resist_free(world, next)
                                                                : aim_driven(world, next));
    }
    // Contacts are found as far ahead as anything moves, so that nothing lands inside another.
    const double size = world->setup.body_size;
    const double reach = ens_clamp(1.25 * fastest * seconds, LEAST_REACH * size, MOST_REACH * size);
    // That cannot foresee the corner that a tumbling body swings down next.
    const double allowed = fmax(SWING_SLOPS * world->slop, fmin(SWING_METRES, LEAST_REACH * size));
    const double substeps = ens_clamp(ceil(world->swing * seconds / allowed), 1, MOST_SUBSTEPS);
    const ensue_status status = ens_jolt_step(world->jolt, seconds, (int)substeps, reach);
    if (status == ENSUE_FAILED)
        return ens_fail(world->context, status,
                        "the pieces touch in more places than the simulation can hold; give the "
                        "colliders fewer faces, or make fewer pieces");
    ENS_TRY(status);
    world->time += seconds;
    note_pinches(world);
    return collect_impacts(world);
}

ensue_status ens_world_step(ens_world *world, double seconds) {
    ens_world_note_call(world, ENS_CALL_STEP, 0, &seconds, sizeof seconds);
    if (!is_replaying(world))
        ENS_TRY(simulate_step(world, seconds));
    return ens_world_pass_impacts(world);
}

const ens_impact *ens_world_impacts(const ens_world *world, size_t *count) {
    *count = world->impacts.count;
    return world->impacts.at;
}
