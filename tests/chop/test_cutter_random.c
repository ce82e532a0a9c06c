// Seeded shots of crossing, partial, repeated, grazing and through-a-vertex sheets, at any scale
// and far from the origin.
#include "support/random_shots.h"

#include "geometry/measure.h"
#include "geometry/triangulate.h"

static ens_d3 any_direction(ens_random *random) {
    static const ens_d3 SQUARE[] = {{1, 0, 0}, {0, 1, 0},  {0, 0, 1},
                                    {1, 1, 0}, {0, -1, 1}, {1, 1, 1}};
    return d3_unit(random_below(random, 2) ? SQUARE[random_below(random, ENS_COUNT(SQUARE))]
                                           : random_vector(random));
}

static sheet_shape any_stroke(ens_random *random, const ens_mesh *food,
                              const sheet_shape *earlier) {
    ens_box box = ens_mesh_box(food);
    double size = box_diagonal(box);
    uint32_t kind = random_below(random, 8), face = random_below(random, food->face_count);
    if (kind < 2 && earlier) { // again, a little off or deeper
        sheet_shape again = *earlier;
        const double off = kind ? size * pow(10, ens_random_range(random, -8, -3)) : 0;
        const ens_d3 shift = kind ? d3_scale(random_vector(random), off) : d3_scale(again.u, 0.2);
        again.centre = d3_add(again.centre, shift);
        return again;
    }
    ens_d3 normal = any_direction(random),
           centre = d3_madd(to_d3(box_centre(box)), random_vector(random), 0.2 * size);
    if (kind < 5)
        centre = to_d3(food->points[food->corner_point[food->face_start[face]]]);
    if (kind == 2 && d3_length(ens_face_area_vector(food, face)) > 0)
        normal = d3_unit(ens_face_area_vector(food, face));
    ens_d3 u = d3_scale(d3_perpendicular(normal), size);
    sheet_shape shape = {centre, u, d3_cross(normal, u), 0, 1 + random_below(random, 6)};
    if (random_below(random, 3) == 0) // it stops at the centre
        shape.centre = d3_sub(centre, u);
    if (kind > 2 && random_below(random, 3) == 0)
        shape.ripple = 0.05 * size;
    return shape;
}

// Cut faces come in pairs that lie back to back, and add nothing to the outside.
static double outer_area(const ens_mesh *mesh) {
    ens_triangles triangles;
    CHECK_OK(ens_triangulate(arena, mesh, &triangles));
    const int32_t *internal = ens_mesh_find(mesh, "internal")->labels;
    double area = 0;
    for (uint32_t t = 0; t < triangles.count; t++) {
        const uint32_t *p = triangles.points[t];
        ens_d3 a = to_d3(mesh->points[p[0]]), b = to_d3(mesh->points[p[1]]),
               c = to_d3(mesh->points[p[2]]);
        area += !internal[triangles.face[t]] * d3_length(d3_cross(d3_sub(b, a), d3_sub(c, a))) / 2;
    }
    return area;
}

static void chop_at_random(ens_random *random, ens_mesh food) {
    enum { MOST_STROKES = 6 };
    food = moved_mesh(food, random_placement(random, &food));
    ens_cutter *cutter = cutter_for(food);
    uint32_t count = 1 + random_below(random, MOST_STROKES);
    sheet_shape shapes[MOST_STROKES];
    ens_mesh sheets[MOST_STROKES];
    ens_cut cuts[MOST_STROKES];
    for (uint32_t i = 0; i < count; i++) {
        shapes[i] = any_stroke(random, &food, i ? &shapes[random_below(random, i)] : NULL);
        sheets[i] = make_sheet(shapes[i]);
    }
    uint32_t batch = random_below(random, 2) ? count : 1;
    for (uint32_t i = 0; i < count; i += batch)
        CHECK_OK(ens_cutter_cut(cutter, sheets + i, batch, cuts));
    piece_list pieces = checked_pieces(cutter);
    double area = 0;
    for (uint32_t i = 0; i < pieces.count; i++)
        area += outer_area(&pieces.meshes[i]);
    CHECK_NEAR(area / outer_area(&ens_cutter_piece(cutter, 0)->mesh), 1, 1e-3);
}

TEST(shots_that_once_failed) {
    run_generated_shot(chop_at_random, 3234);  // splits an edge that is one float long
    run_generated_shot(chop_at_random, 13565); // and one with a flat triangle's apex at its middle
    run_generated_shot(chop_at_random, 14257); // shaves a whole face off the outside
    run_generated_shot(chop_at_random, 3603);  // takes off one that is just thick enough to keep
}

TEST(generated_shapes_cut_into_closed_pieces) { run_generated_shots(chop_at_random, 100); }

TEST(every_prop_cuts_into_closed_pieces) { run_prop_shots(chop_at_random, 100); }

RUN_TESTS(CASE(shots_that_once_failed), SHOTS_CASE(generated_shapes_cut_into_closed_pieces),
          SHOTS_CASE(every_prop_cuts_into_closed_pieces))
