#include "effects/chop/blade.h"
#include "formats/formats.h"
#include "geometry/combine.h"
#include "samples/kitchen/props.h"
#include "support/check.h"
#include "support/kitchen.h"

static const ens_d3 DOWN = {0, -1, 0};

// Finds the blade of a knife that has been put somewhere, and gives it in the knife's own space.
static ens_blade find_placed(ens_mesh knife, ens_affine placing, ens_d3 travel) {
    ens_blade blade;
    ens_affine back;
    knife = test_moved(knife, placing);
    CHECK(affine_invert(&placing, &back));
    CHECK_OK(
        ens_blade_find(context, arena, "Knife", &knife, affine_vector(&placing, travel), &blade));
    for (uint32_t k = 0; k < blade.count; k++)
        blade.edge[k] = affine_point(&back, blade.edge[k]);
    return blade;
}

static void check_spans(const ens_blade *blade, double heel, double tip, double tolerance) {
    const double a = blade->edge[0].z, b = blade->edge[blade->count - 1].z;
    CHECK_NEAR(fmin(a, b), heel, tolerance);
    CHECK_NEAR(fmax(a, b), tip, tolerance);
}

static void check_chefs_edge(const ens_blade *blade) {
    check_spans(blade, 0, ENS_BLADE_LENGTH, 0.01);
    for (uint32_t k = 0; k < blade->count; k++) {
        const ens_d3 point = blade->edge[k];
        CHECK_NEAR(point.x, 0, 2e-5);
        CHECK_NEAR(point.y, ens_knife_belly(fmax(point.z, 0) / ENS_BLADE_LENGTH), 1e-4);
    }
}

static ens_mesh chefs_knife(void) {
    ens_object *knife;
    CHECK_OK(ens_prop_knife(arena, &knife));
    return knife->mesh;
}

TEST(a_curved_edge_is_found_at_any_orientation_and_scale) {
    const ens_mesh knife = chefs_knife();
    const double scales[] = {1e-3, 1, -1, 700};
    for (size_t k = 0; k < ENS_COUNT(scales); k++) {
        const double s = scales[k];
        const ens_quat turn = quat_about(d3_unit(d3(1, (double)k, -2)), 1.3 * (double)k);
        const ens_affine placing = affine_from_trs((ens_trs){d3(s, 0, 0), turn, d3(s, s, s)});
        const ens_blade blade = find_placed(knife, placing, d3(0.2, -1, 0.6));
        check_chefs_edge(&blade);
    }
}

TEST(the_spine_is_not_the_edge_even_when_it_leads) {
    const ens_blade blade = find_placed(chefs_knife(), affine_identity(), d3_neg(DOWN));
    check_chefs_edge(&blade);
}

static void check_straight_edge(ens_mesh blade_part, ens_mesh handle) {
    const ens_mesh parts[] = {blade_part, handle};
    ens_mesh knife;
    CHECK_OK(ens_mesh_merge(arena, parts, 2, &knife));
    const ens_blade blade = find_placed(knife, affine_identity(), DOWN);
    check_spans(&blade, -0.1, 0.1, 0.002);
    for (uint32_t k = 1; k + 1 < blade.count; k++) {
        CHECK_NEAR(blade.edge[k].x, 0, 1e-6);
        CHECK(blade.edge[k].y < 1e-6 || fabs(blade.edge[k].z) > 0.0999);
    }
}

TEST(a_blunt_blade_cuts_with_the_middle_of_its_leading_side) {
    check_straight_edge(test_box(d3(0.003, 0.04, 0.2), d3(0, 0.02, 0)),
                        test_box(d3(0.015, 0.04, 0.12), d3(0, 0.02, -0.16)));
}

TEST(a_flat_cutout_ends_at_its_heel) {
    check_straight_edge(test_sheet_blade(0.2, 0.05),
                        test_moved(test_sheet_blade(0.12, 0.015), test_shift(0, 0.035, -0.16)));
}

TEST(a_tall_sheet_cuts_with_its_short_side) {
    const ens_blade blade = find_placed(test_sheet_blade(0.02, 0.2), affine_identity(), DOWN);
    check_spans(&blade, -0.01, 0.01, 1e-4);
    CHECK_NEAR(blade.edge[blade.count / 2].y, 0, 1e-7);
}

TEST(a_thick_low_poly_knife_does_not_cut_with_its_handle) {
    ens_scene scene = {0};
    const char *path = test_data("shots/carrot.glb");
    CHECK_OK(
        ens_read_scenes(context, arena, &(ens_names){&path, 1}, &(ens_read_options){0}, &scene));
    const ens_blade blade = find_placed(scene.objects.at[1]->mesh, affine_identity(), DOWN);
    check_spans(&blade, -0.0723, 0.165, 0.002);
    // Its spine is nearly as sharp as its edge, but the handle shows which is which.
    CHECK(find_placed(scene.objects.at[1]->mesh, affine_identity(), d3_neg(DOWN)).down.y < -0.9);
}

RUN_TESTS(CASE(a_curved_edge_is_found_at_any_orientation_and_scale),
          CASE(the_spine_is_not_the_edge_even_when_it_leads),
          CASE(a_blunt_blade_cuts_with_the_middle_of_its_leading_side),
          CASE(a_flat_cutout_ends_at_its_heel), CASE(a_tall_sheet_cuts_with_its_short_side),
          CASE(a_thick_low_poly_knife_does_not_cut_with_its_handle))
