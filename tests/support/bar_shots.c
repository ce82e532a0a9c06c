#include "support/bar_shots.h"

ens_mesh bar(void) { return test_box(d3(0.1, SIDE, SIDE), d3(0, SIDE / 2, 0)); }

ens_scene shot_of(ens_mesh food, test_path food_path, ens_mesh knife, test_path knife_path) {
    ens_scene scene = {0};
    test_add(&scene, "Food", food, food_path, 2);
    test_add(&scene, "Knife", knife, knife_path, 2);
    return scene;
}

test_pieces cut_losing(const ens_scene *scene, const char *const *flags, double lost) {
    ens_scene result;
    CHECK_OK(test_chop(scene, NULL, flags, &result));
    const test_pieces pieces = test_pieces_at(&result, 2);
    double total = lost;
    for (size_t k = 0; k < pieces.count; k++) {
        CHECK(mesh_is_closed(&pieces.at[k]) && volume(&pieces.at[k]) > 0);
        total += volume(&pieces.at[k]);
    }
    CHECK_NEAR(total / volume(&scene->objects.at[0]->mesh), 1, 1e-4);
    return pieces;
}

test_pieces cut(const ens_scene *scene, const char *const *flags) {
    return cut_losing(scene, flags, 0);
}

test_pieces cut_bar(ens_mesh knife, test_path path) {
    const ens_scene scene = shot_of(bar(), NULL, knife, path);
    return cut(&scene, FLAGS(CUT_ONLY));
}

ens_mesh long_blade(void) { return test_sheet_blade(0.2, 0.01); }

ens_mesh surface_mesh(ens_surface_fn surface, const void *user, ens_wrap wrap, uint32_t columns,
                      uint32_t rows) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_surface(arena, surface, user, wrap, columns, rows, &mesh));
    return mesh;
}

double dip(double beat, double bottom) {
    return ens_lerp(bottom, 0.06, (1 + cos(2 * ENS_PI * beat)) / 2);
}

ens_affine press(double t) { return test_shift(0, dip(fmin(t, 1), -0.01), 0); }
