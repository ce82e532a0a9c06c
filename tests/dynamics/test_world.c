#include "base/random.h"
#include "dynamics/hulls.h"
#include "dynamics/world.h"
#include "geometry/combine.h"
#include "geometry/fit.h"
#include "geometry/measure.h"
#include "geometry/shapes.h"
#include "scene/colliders.h"
#include "support/check.h"

#define SIZE 0.04
#define GRAVITY 9.81
static const ens_finish WOOD = {0.5, 0};

static ens_world *make_world(double size, ens_d3 wind) {
    ens_world *world;
    const ens_world_setup setup = {
        .body_size = size, .gravity = {0, -GRAVITY, 0}, .wind = wind, .max_bodies = 200};
    CHECK_OK(ens_world_create(context, arena, &setup, &world));
    return world;
}

static ens_mesh moved(ens_mesh mesh, ens_d3 by) {
    const ens_affine move = affine_rigid(quat_identity(), by);
    CHECK_OK(ens_mesh_transform(arena, &mesh, &move, &mesh));
    return mesh;
}

static ens_mesh box_at(ens_d3 size, ens_d3 centre) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_box(arena, size, &mesh));
    return moved(mesh, centre);
}

static uint32_t add(ens_world *world, ens_body_kind kind, ens_mesh mesh, ens_finish finish) {
    uint32_t body;
    const ens_body_setup setup = {.kind = kind, .mesh = &mesh, .finish = finish, .density = 1000};
    CHECK_OK(ens_body_add(world, &setup, &body));
    return body;
}

static uint32_t add_cube(ens_world *world, double height, ens_finish finish) {
    return add(world, ENS_BODY_FREE, box_at(d3(SIZE, SIZE, SIZE), d3(0, height + SIZE / 2, 0)),
               finish);
}

static void run(ens_world *world, double seconds) {
    const int steps = (int)ceil(seconds / ens_world_longest_step(world));
    for (int k = 0; k < steps; k++)
        CHECK_OK(ens_world_step(world, seconds / steps));
}

static double lowest(const ens_world *world, uint32_t body, const ens_mesh *mesh) {
    const ens_affine motion = ens_body_motion(world, body);
    double low = INFINITY;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        low = fmin(low, affine_point(&motion, to_d3(mesh->points[p])).y);
    return low;
}

TEST(a_dropped_cube_lands_on_time_and_rests_at_any_scale) {
    const double sizes[] = {0.001, SIZE, 30};
    for (size_t k = 0; k < ENS_COUNT(sizes); k++) {
        const double size = sizes[k], fall = sqrt(2 * size / GRAVITY);
        ens_world *world = make_world(size, d3(0, 0, 0));
        CHECK_OK(ens_world_add_ground(world, 0, WOOD));
        const ens_mesh cube = box_at(d3(size, size, size), d3(0, 1.5 * size, 0));
        const uint32_t body = add(world, ENS_BODY_FREE, cube, WOOD);
        size_t count = 0;
        int steps = 0;
        const ens_impact *impact = NULL;
        for (; !count && steps < 1000; steps++) {
            CHECK_OK(ens_world_step(world, fall / 100));
            impact = ens_world_impacts(world, &count);
        }
        CHECK(count == 1 && impact->body == body);
        CHECK_BETWEEN(steps, 99, 102);
        CHECK_NEAR(impact->impulse / (1000 * pow(size, 3) * GRAVITY * fall), 1, 0.02);
        run(world, 5 * fall);
        CHECK(ens_body_is_resting(world, body));
        CHECK_NEAR(lowest(world, body, &cube) / size, 0, 0.002);
    }
}

TEST(friction_and_bounce_follow_the_textbook) {
    ens_world *world = make_world(SIZE, d3(0, 0, 0));
    CHECK_OK(ens_world_add_ground(world, 0, (ens_finish){0.8, 0}));
    const uint32_t slider = add_cube(world, 0, (ens_finish){0.2, 0});
    ens_body_set_velocity(world, slider, (ens_velocity){.linear = {1, 0, 0}});
    run(world, 0.6);
    CHECK_NEAR(ens_body_motion(world, slider).origin.x, 1 / (2 * 0.4 * GRAVITY), 0.003);

    const uint32_t bouncer = add_cube(world, 0.2, (ens_finish){0, 0.5});
    run(world, 1.5 * sqrt(2 * 0.2 / GRAVITY));
    const ens_affine motion = ens_body_motion(world, bouncer);
    CHECK_NEAR(affine_point(&motion, d3(0, 0.2 + SIZE / 2, 0)).y - SIZE / 2, 0.05, 0.004);
}

TEST(a_flake_cannot_be_forced_through_a_still_surface) {
    ens_world *world = make_world(SIZE, d3(0, 0, 0));
    add(world, ENS_BODY_DRIVEN, box_at(d3(1, 1, 1), d3(0, -0.5, 0)), WOOD);
    const ens_mesh flake = box_at(d3(0.01, 0.0005, 0.01), d3(0.1, 0.03, 0));
    const uint32_t body = add(world, ENS_BODY_FREE, flake, WOOD);
    ens_body_set_velocity(world, body, (ens_velocity){.linear = {0, -60, 0}});
    const ens_mesh speck = box_at(d3(0.001, 8e-5, 0.001), d3(0.2, -1e-5, 0));
    const uint32_t sunk = add(world, ENS_BODY_FREE, speck, WOOD);
    run(world, 0.8);
    CHECK_NEAR(lowest(world, body, &flake), 0, 1e-4);
    CHECK_NEAR(lowest(world, sunk, &speck), 0, 1e-4);
    CHECK(ens_body_is_resting(world, sunk));
}

TEST(a_body_with_one_hull_through_a_surface_is_pushed_back_out) {
    ens_world *world = make_world(SIZE, d3(0, 0, 0));
    add(world, ENS_BODY_DRIVEN, box_at(d3(1, 0.1, 1), d3(0.1, -0.05, -0.2)), WOOD);
    const ens_affine tilt = affine_rigid(quat_about(d3(0, 0, 1), 0.9), d3(0, 0.004, 0));
    ens_mesh ring = torus_mesh(SIZE / 2, SIZE / 40, 16);
    CHECK_OK(ens_mesh_transform(arena, &ring, &tilt, &ring));
    const uint32_t body = add(world, ENS_BODY_FREE, ring, WOOD);
    run(world, 1);
    CHECK_NEAR(lowest(world, body, &ring), 0, 2e-4);
}

TEST(wind_drags_a_body_along) {
    ens_world *world = make_world(SIZE, d3(20, 0, 0));
    const uint32_t body = add_cube(world, 0, WOOD);
    run(world, 0.02);
    const double pull = 0.6 * 20 * 20 * 1.5 * SIZE * SIZE / (1000 * pow(SIZE, 3));
    CHECK_NEAR(ens_body_velocity(world, body).linear.x, pull * 0.02, pull * 0.001);
}

TEST(a_ring_drops_over_a_peg) {
    ens_world *world = make_world(SIZE, d3(0, 0, 0));
    CHECK_OK(ens_world_add_ground(world, 0, WOOD));
    add(world, ENS_BODY_DRIVEN, box_at(d3(0.018, 0.06, 0.018), d3(0, 0, 0)), WOOD);
    ens_mesh ring = torus_mesh(0.02, 0.004, 12);
    ring = moved(ring, d3(0, 0.04, 0));
    const uint32_t body = add(world, ENS_BODY_FREE, ring, WOOD);
    run(world, 0.6);
    CHECK_NEAR(lowest(world, body, &ring), 0, 2e-4);
    CHECK(ens_body_is_resting(world, body));
}

// Lumpy, flattened and thrown with a spin, from crumbs to whole slices.
TEST(irregular_bodies_do_not_sink_into_a_mesh) {
    ens_random random = ens_random_stream(1, 0);
    for (int trial = 0; trial < 16; trial++) {
        ens_world *world = make_world(SIZE, d3(0, 0, 0));
        add(world, ENS_BODY_DRIVEN, box_at(d3(1, 0.02, 1), d3(0, -0.01, 0)), WOOD);
        ens_mesh lump;
        CHECK_OK(ens_shape_sphere(arena, SIZE * ens_random_range(&random, 0.1, 0.8), 4, &lump));
        for (uint32_t p = 0; p < lump.point_count; p++)
            lump.points[p] = v3_mul(v3_scale(lump.points[p], ens_random_range(&random, 0.6, 1)),
                                    v3(trial % 2 ? 0.15f : 0.7f, 1, 1));
        lump = moved(lump, d3(0, 0.06, 0));
        const uint32_t body = add(world, ENS_BODY_FREE, lump, WOOD);
        ens_body_set_velocity(world, body, (ens_velocity){.angular = {5, 0, 12}});
        for (int step = 0; step < 2000 && !ens_body_is_resting(world, body); step++) {
            CHECK_OK(ens_world_step(world, ens_world_longest_step(world)));
            CHECK_BETWEEN(lowest(world, body, &lump), -5e-4, 0.06);
        }
        CHECK(ens_body_is_resting(world, body));
        CHECK_NEAR(lowest(world, body, &lump), 0, 2e-4);
    }
}

TEST(a_heavy_body_does_not_press_a_crumb_through_a_mesh) {
    ens_world *world = make_world(SIZE, d3(0, 0, 0));
    add(world, ENS_BODY_DRIVEN, box_at(d3(1, 0.02, 1), d3(0, -0.01, 0)), WOOD);
    const ens_mesh crumb = box_at(d3(0.004, 0.001, 0.004), d3(0.003, 0.0005, 0));
    const uint32_t body = add(world, ENS_BODY_FREE, crumb, WOOD);
    add_cube(world, 0.03, WOOD);
    for (int step = 0; step < 400; step++) {
        CHECK_OK(ens_world_step(world, 1e-3));
        CHECK_BETWEEN(lowest(world, body, &crumb), -5e-4, 0.002);
    }
}

// A coin 3 cm wide and 5 mm thick, whose faces are warped by a fifth of a millimetre.
static ens_d3 warped_coin(const void *user, double u, double v) {
    const double radius = 0.015 * fmin(2.5 * fmin(v, 1 - v), 1), angle = 2 * ENS_PI * u;
    const ens_d3 at = d3(radius * cos(angle), v < 0.5 ? 0.0003 : 0.0053, -radius * sin(angle));
    const double warp = 2e-4 * ens_noise(*(const int *)user, d3_scale(at, 60));
    return d3(at.x, at.y + warp, at.z);
}

TEST(warped_slices_stack_without_merging) {
    ens_world *world = make_world(SIZE, d3(0, 0, 0));
    CHECK_OK(ens_world_add_ground(world, 0, WOOD));
    ens_mesh coin;
    uint32_t top = 0;
    for (int k = 0; k < 5; k++) {
        CHECK_OK(ens_shape_surface(arena, warped_coin, &k, ENS_WRAP_SPHERE, 40, 15, &coin));
        coin = moved(coin, d3(0.001 * (k % 2), 0.008 * k, 0));
        top = add(world, ENS_BODY_FREE, coin, WOOD);
    }
    run(world, 1);
    CHECK_NEAR(lowest(world, top, &coin), 4 * 0.005, 0.001);
    CHECK(ens_body_is_resting(world, top));
}

TEST(a_body_that_is_partly_inside_out_tumbles_and_lands) {
    const ens_mesh parts[] = {box_at(d3(SIZE, SIZE, SIZE), d3(0, SIZE, 0)),
                              box_at(d3(-SIZE / 2, SIZE / 2, SIZE / 2), d3(SIZE, 2 * SIZE, SIZE))};
    ens_mesh mesh;
    CHECK_OK(ens_mesh_merge(arena, parts, 2, &mesh));
    CHECK(ens_mesh_solid(&mesh).inertia[0][0] < 0);
    ens_world *world = make_world(SIZE, d3(0, 0, 0));
    CHECK_OK(ens_world_add_ground(world, 0, WOOD));
    const uint32_t body = add(world, ENS_BODY_FREE, mesh, WOOD);
    ens_body_set_velocity(world, body, (ens_velocity){.angular = {3, 5, -2}});
    run(world, 1.5);
    CHECK_NEAR(lowest(world, body, &mesh), 0, 5e-4);
    CHECK_BETWEEN(d3_length(ens_body_velocity(world, body).angular), 0, 5);
}

TEST(a_convex_solid_is_one_hull) {
    ens_mesh ball;
    ens_hulls hulls;
    CHECK_OK(ens_shape_sphere(arena, 1, 40, &ball));
    CHECK_OK(ens_hulls_cover(arena, &ball, 0.02, &hulls));
    CHECK(hulls.count == 1);
}

TEST(a_gentle_body_driven_through_the_ground_crushes_nothing) {
    ens_world *world = make_world(SIZE, d3(0, 0, 0));
    CHECK_OK(ens_world_add_ground(world, 0, WOOD));
    const ens_mesh slice = box_at(d3(SIZE, 0.003, SIZE), d3(0, 0.0015, 0));
    const uint32_t body = add(world, ENS_BODY_FREE, slice, WOOD);
    const uint32_t knife =
        add(world, ENS_BODY_GENTLE, box_at(d3(0.002, 0.05, 0.2), d3(0.012, 0.045, 0)), WOOD);
    for (int step = 1; step <= 400; step++) {
        const ens_affine motion =
            affine_rigid(quat_identity(), d3(0, -0.04 * sin(ENS_PI * fmin(step / 100.0, 1)), 0));
        ens_body_drive(world, knife, &motion);
        CHECK_OK(ens_world_step(world, 1e-3));
        CHECK_BETWEEN(lowest(world, body, &slice), -5e-4, 0.005);
        CHECK_BETWEEN(d3_length(ens_body_velocity(world, body).linear), 0, 1.3);
    }
}

static ensue_status rise_rigidly(ensue_context *unused, const ens_object *object, double time,
                                 ens_arena *memory, ens_pose *pose) {
    (void)unused, (void)object, (void)memory;
    pose->to_world.origin.y = 0.5 * fmin(time, 0.1);
    return ENSUE_OK;
}

static ensue_status rise_by_points(ensue_context *unused, const ens_object *object, double time,
                                   ens_arena *memory, ens_pose *pose) {
    (void)unused;
    const ens_affine move = affine_rigid(quat_identity(), d3(0, 0.5 * fmin(time, 0.1), 0));
    return ens_mesh_transform(memory, &object->mesh, &move, &pose->mesh);
}

TEST(a_rising_collider_tosses_what_lies_on_it) {
    for (int deforms = 0; deforms < 2; deforms++) {
        ens_world *world = make_world(SIZE, d3(0, 0, 0));
        const ens_mesh slab = box_at(d3(0.3, 0.02, 0.3), d3(0, -0.01, 0));
        ens_object *pan = ens_object_create(arena, "Pan", &slab);
        CHECK(pan);
        pan->motion = deforms ? ENS_DEFORMING : ENS_RIGID;
        pan->pose = deforms ? rise_by_points : rise_rigidly;
        ens_collider *collider;
        CHECK_OK(ens_collider_create(context, arena, world, pan, ENS_BODY_DRIVEN, WOOD, &collider));
        const uint32_t body = add_cube(world, 0, WOOD);
        for (int step = 0; step < 150; step++) {
            if (step % 50 == 0)
                CHECK_OK(ens_collider_begin(collider, step * 1e-3, (step + 50) * 1e-3));
            CHECK_OK(ens_collider_drive(collider, (step + 1) * 1e-3));
            CHECK_OK(ens_world_step(world, 1e-3));
        }
        CHECK_NEAR(ens_body_motion(world, body).origin.y, 0.05 + 0.5 * 0.5 / (2 * GRAVITY), 0.001);
    }
}

static ens_affine last_of_a_heap(int threads) {
    use_threads(threads);
    ens_world *world = make_world(SIZE, d3(0, 0, 0));
    CHECK_OK(ens_world_add_ground(world, 0, WOOD));
    uint32_t body = 0;
    for (int layer = 0; layer < 4; layer++)
        for (int row = 0; row < 4; row++)
            for (int column = 0; column < 4; column++) {
                const ens_d3 at = d3(column + 0.4 * layer, 1.2 * layer + 0.5, row + 0.3 * layer);
                body = add(world, ENS_BODY_FREE,
                           box_at(d3(SIZE, SIZE, SIZE), d3_scale(at, 1.05 * SIZE)), WOOD);
            }
    run(world, 0.15);
    return ens_body_motion(world, body);
}

TEST(threads_do_not_change_the_motion) {
    const ens_affine alone = last_of_a_heap(1), shared = last_of_a_heap(3);
    CHECK(d3_length(alone.origin) > 0.005);
    CHECK(affine_equal(&alone, &shared));
}

TEST(a_rigid_fit_recovers_a_half_turn_of_flat_points) {
    const ens_affine motion = affine_rigid(quat_about(d3_unit(d3(1, 2, 3)), ENS_PI), d3(4, 5, 6));
    const ens_v3 from[] = {{0, 0, 0}, {1, 0, 0}, {1, 2, 0}, {0, 2, 0}};
    ens_v3 to[4];
    for (int k = 0; k < 4; k++)
        to[k] = to_v3(affine_point(&motion, to_d3(from[k])));
    const ens_affine fit = ens_fit_rigid(from, to, 4);
    CHECK_NEAR(d3_distance(affine_point(&fit, d3(1, 1, 1)), affine_point(&motion, d3(1, 1, 1))), 0,
               1e-5);
}

RUN_TESTS(CASE(a_dropped_cube_lands_on_time_and_rests_at_any_scale),
          CASE(friction_and_bounce_follow_the_textbook),
          CASE(a_flake_cannot_be_forced_through_a_still_surface),
          CASE(a_body_with_one_hull_through_a_surface_is_pushed_back_out),
          CASE(wind_drags_a_body_along), CASE(a_ring_drops_over_a_peg),
          CASE(irregular_bodies_do_not_sink_into_a_mesh),
          CASE(a_heavy_body_does_not_press_a_crumb_through_a_mesh),
          CASE(warped_slices_stack_without_merging), CASE(a_convex_solid_is_one_hull),
          CASE(a_body_that_is_partly_inside_out_tumbles_and_lands),
          CASE(a_gentle_body_driven_through_the_ground_crushes_nothing),
          CASE(a_rising_collider_tosses_what_lies_on_it), CASE(threads_do_not_change_the_motion),
          CASE(a_rigid_fit_recovers_a_half_turn_of_flat_points))
