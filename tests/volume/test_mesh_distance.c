// Distances to meshes, against a search of every triangle, and signs against the shapes' own.
#include "base/random.h"
#include "support/liquids.h"

static const float REACH = 3;

typedef struct measured {
    ens_grid grid;
    ens_distances near;
} measured;

static measured measure(const ens_soup *soup, ens_box box, float reach) {
    ens_place_set tiles = {0};
    measured found;
    CHECK_OK(ens_place_add_box(arena, &tiles, box));
    CHECK_OK(ens_grid_create(arena, tiles.places.at, tiles.places.count, &found.grid));
    CHECK_OK(ens_mesh_distance(context, arena, &found.grid, soup, reach, &found.near));
    return found;
}

static float distance_to(const ens_soup *soup, uint32_t triangle, ens_v3 at) {
    const ens_anchor anchor = ens_anchor_on(soup, triangle, at);
    return v3_distance(at, ens_anchor_vector(&anchor, soup->points));
}

TEST(distances_are_exact_for_any_triangles) {
    enum { COUNT = 40 };
    ens_v3 points[3 * COUNT];
    uint32_t triangles[COUNT][3];
    ens_random random = ens_random_stream(1, 0);
    for (uint32_t i = 0; i < 3 * COUNT; i++) {
        const double x = ens_random_range(&random, -20, 20), y = ens_random_range(&random, -20, 20);
        const ens_v3 anywhere = to_v3(d3(x, y, ens_random_range(&random, -20, 20)));
        points[i] = i % 3 && i % 2 ? v3_madd(points[i - 1], anywhere, 0.1f) : anywhere;
        triangles[i / 3][i % 3] = i;
    }
    points[1] = points[2] = points[0];               // a point
    points[5] = v3_lerp(points[3], points[4], 0.3f); // a line
    for (uint32_t t = 2; t < COUNT; t += 2)          // needles, with two corners at one end
        points[3 * t + t % 3] = points[3 * t + (t + 1) % 3];
    const ens_soup soup = {points, triangles, COUNT};
    for (int reach = 3; reach < 20; reach += 9) {
        const measured found = measure(&soup, box_padded((ens_box){0}, 15), (float)reach);
        for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&found.grid); cell++) {
            const ens_v3 at = ens_cell_centre(&found.grid, cell);
            float least = (float)reach;
            for (uint32_t t = 0; t < COUNT; t++)
                least = fminf(least, distance_to(&soup, t, at));
            CHECK_NEAR(fabsf(found.near.distance[cell]), least, 1e-3);
            if (least < reach - 1e-3)
                CHECK_NEAR(distance_to(&soup, found.near.nearest[cell], at), least, 1e-3);
        }
    }
}

// Inside exactly the cells that are in one of the balls, to within `slack` of their surfaces.
static void check_balls(const ens_soup *soup, const ens_v3 *centres, int count, float slack) {
    const measured found = measure(soup, box_padded((ens_box){0}, 23), REACH);
    for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&found.grid); cell++) {
        float exact = INFINITY;
        for (int i = 0; i < count; i++)
            exact = fminf(exact, v3_distance(ens_cell_centre(&found.grid, cell), centres[i]) - 12);
        CHECK(fabsf(exact) < slack || (found.near.distance[cell] < 0) == (exact < 0));
    }
}

TEST(overlapping_open_and_inside_out_shells_have_their_insides) {
    const ens_v3 centres[] = {{0, 0, 0}, {7, 3, -2}};
    const ens_mesh balls[] = {ball_at(to_d3(centres[0]), 12), ball_at(to_d3(centres[1]), 12)};
    const ens_mesh both = meshes_merged(balls, 2);
    ens_soup soup = soup_of(&both);
    check_balls(&soup, centres, 2, 0.1f);

    soup = soup_of(&balls[0]);
    for (uint32_t t = 0; t < soup.count; t++) {
        const uint32_t first = soup.triangles[t][0];
        soup.triangles[t][0] = soup.triangles[t][1];
        soup.triangles[t][1] = first;
    }
    check_balls(&soup, centres, 1, 0.1f);

    for (uint32_t p = 0; p < balls[0].point_count; p++)
        if (balls[0].points[p].y > 11)
            balls[0].points[p].y = NAN; // a hole ten cells wide
    check_balls(&soup, centres, 1, 1.6f);
}

TEST(rays_along_edges_and_faces_neither_slip_nor_count_twice) {
    const ens_mesh box = box_between(d3(-5, -5, -5), d3(5, 5, 5));
    const ens_soup soup = soup_of(&box);
    const measured found = measure(&soup, box_padded((ens_box){0}, 15), REACH);
    for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&found.grid); cell++) {
        const ens_v3 at = ens_cell_centre(&found.grid, cell);
        const float out = fmaxf(fabsf(at.x), fmaxf(fabsf(at.y), fabsf(at.z))) - 5;
        if (out <= 0)
            CHECK_NEAR(found.near.distance[cell], fmaxf(out, -REACH), 1e-4);
        else
            CHECK(found.near.distance[cell] > 0.99f);
    }
}

TEST(a_grid_deep_inside_a_huge_mesh_knows_that_it_is) {
    const ens_mesh box = box_between(d3(-9e5, -9e5, -9e5), d3(9e5, 9e5, 9e5));
    const ens_soup soup = soup_of(&box);
    const measured found = measure(&soup, box_padded((ens_box){0}, 7), REACH);
    for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&found.grid); cell++)
        CHECK(found.near.distance[cell] == -REACH && found.near.nearest[cell] == ENS_NONE);
}

RUN_TESTS(CASE(distances_are_exact_for_any_triangles),
          CASE(overlapping_open_and_inside_out_shells_have_their_insides),
          CASE(rays_along_edges_and_faces_neither_slip_nor_count_twice),
          CASE(a_grid_deep_inside_a_huge_mesh_knows_that_it_is))
