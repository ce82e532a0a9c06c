#include "support/check.h"

#include "base/random.h"
#include "geometry/cdt.h"
#include "geometry/predicates.h"

typedef ENS_LIST(ens_outline_edge) outline;

static void add_loop(outline *edges, const ens_d2 *points, uint32_t count) {
    uint32_t first = (uint32_t)edges->count;
    for (uint32_t i = 0; i < count; i++)
        CHECK_OK(ENS_PUSH(arena, *edges,
                          (ens_outline_edge){first + i, first + (i + 1) % count, points[i]}));
}

// Checks that the triangles' border is the outline, and gives the area that they cover.
static double covered_area(const outline *edges, double spacing) {
    ens_cdt cdt = {arena};
    CHECK_OK(ens_cdt_fill(&cdt, edges->at, (uint32_t)edges->count, spacing));
    const uint32_t *corners = cdt.corners.at;
    size_t outline_edges = 0;
    double area = 0;
    for (uint32_t edge = 0; edge < cdt.corners.count; edge++) {
        uint32_t twin = cdt.twins.at[edge], next = ens_next_edge(edge);
        if (twin & ENS_CDT_OUTLINE) {
            const ens_outline_edge *own = &edges->at[twin & ~ENS_CDT_OUTLINE];
            CHECK(own->from == corners[edge] && own->to == corners[next]);
            outline_edges++;
        } else {
            CHECK(cdt.twins.at[twin] == edge && corners[twin] == corners[next]);
        }
        ens_d2 at = cdt.points.at[corners[edge]];
        if (edge % 3 == 0)
            area += fabs(d2_cross(d2_sub(cdt.points.at[corners[edge + 1]], at),
                                  d2_sub(cdt.points.at[corners[edge + 2]], at))) /
                    2;
    }
    CHECK(outline_edges == edges->count);
    return area;
}

TEST(holes_slits_and_islands_are_covered_exactly) {
    outline edges = {0};
    add_loop(
        &edges,
        (ens_d2[]){
            {0, 0}, {1000, 0}, {1000, 0}, {1000, 1000}, {0, 1000}, {0, 500}, {90, 500}, {0, 500}},
        8);
    add_loop(&edges, (ens_d2[]){{100, 100}, {100, 500}, {500, 500}, {500, 100}}, 4);
    add_loop(&edges, (ens_d2[]){{200, 200}, {300, 200}, {300, 300}, {200, 300}}, 4);
    add_loop(&edges, (ens_d2[]){{600, 100}, {600, 500}, {900, 500}}, 3);
    add_loop(&edges, (ens_d2[]){{200, 800}, {700, 800}}, 2);
    CHECK(covered_area(&edges, 0) == 1000000 - 160000 + 10000 - 60000);
    CHECK(covered_area(&edges, 60) == 1000000 - 160000 + 10000 - 60000);
}

TEST(a_slit_along_an_edge_is_not_covered_over) {
    outline edges = {0};
    add_loop(&edges,
             (ens_d2[]){{-200, 180}, {-200, 0}, {0, 0}, {-20, 0}, {-40, 0}, {-20, 0}, {0, 0}}, 7);
    CHECK(covered_area(&edges, 0) == 18000);
}

TEST(any_scribble_keeps_its_border) {
    for (uint64_t seed = 0; seed < 2000; seed++) {
        ens_random random = ens_random_stream(seed, 0);
        outline edges = {0};
        double signed_area = 0;
        for (uint64_t loop = 0; loop <= seed % 3; loop++) {
            ens_d2 points[12];
            uint32_t count = 1 + (uint32_t)(ens_random_bits(&random) % ENS_COUNT(points));
            for (uint32_t i = 0; i < count; i++) {
                points[i].x = 100 * floor(5 * ens_random_unit(&random));
                points[i].y = 100 * floor(5 * ens_random_unit(&random));
            }
            for (uint32_t i = 0; i < count; i++)
                signed_area += d2_cross(points[i], points[(i + 1) % count]) / 2;
            add_loop(&edges, points, count);
        }
        CHECK(covered_area(&edges, seed % 2 ? 90 : 0) >= fabs(signed_area));
    }
}

TEST(an_edge_through_a_shared_vertex_pierces_just_one_triangle) {
    const int64_t far = (int64_t)ENS_EXACT_LIMIT;
    const ens_i3 hub = {0, 0, 0}, rim[] = {{far, 0, 1}, {0, far, 0}, {-far, 0, -1}, {0, -far, 0}};
    const ens_i3 edge[2] = {{0, 0, -far}, {0, 0, far}};
    for (int which = ENS_FIRST_MESH; which <= ENS_SECOND_MESH; which += 2) {
        int pierced = 0;
        for (int i = 0; i < 4; i++) {
            double weights[3];
            if (ens_pierces(edge, (ens_i3[]){hub, rim[i], rim[(i + 1) % 4]}, which, weights))
                pierced += weights[0] == 1 ? 1 : 100;
        }
        CHECK(pierced == 1);
    }
}

TEST(crossings_too_close_for_doubles_are_ordered) {
    const int64_t far = (int64_t)ENS_EXACT_LIMIT;
    const ens_i3 edge[2] = {{-far, 1, 0}, {far, 1, 0}};
    // They meet the edge at x = 1 / far and 1 / (far - 1).
    ens_exact_plane a = ens_plane_through((ens_i3[]){{0, 0, 0}, {1, far, 0}, {0, 0, far}});
    ens_exact_plane b = ens_plane_through((ens_i3[]){{0, 0, 0}, {0, 0, far}, {1, far - 1, 0}});
    CHECK(ens_crossing_order(edge, &a, &b, ENS_FIRST_MESH) < 0 &&
          ens_crossing_order(edge, &b, &a, ENS_FIRST_MESH) > 0);
    CHECK(ens_crossing_order(edge, &a, &a, ENS_FIRST_MESH) == 0);
}

RUN_TESTS(CASE(holes_slits_and_islands_are_covered_exactly),
          CASE(a_slit_along_an_edge_is_not_covered_over), CASE(any_scribble_keeps_its_border),
          CASE(an_edge_through_a_shared_vertex_pierces_just_one_triangle),
          CASE(crossings_too_close_for_doubles_are_ordered))
