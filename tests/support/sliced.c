#include "support/sliced.h"

#include "geometry/shapes.h"

sliced slice_moving(ens_mesh food, ens_mesh sheets, test_path path, const char *const *flags) {
    enum { MOST_WORDS = 24, OWN_WORDS = 4 };
    const char *words[MOST_WORDS + 1] = {"surfaces", "Sheets", "until", "cut"};
    for (size_t k = 0; flags[k]; k++) {
        CHECK(OWN_WORDS + k < MOST_WORDS);
        words[OWN_WORDS + k] = flags[k];
    }
    ens_scene *scene = ENS_NEW(arena, ens_scene, 1);
    CHECK(scene);
    test_add(scene, "Food", food, path, 0.1);
    test_add(scene, "Sheets", sheets, path, 0.1);
    sliced made = {0};
    CHECK_OK(test_chop(scene, NULL, words, &made.result));
    made.pieces = test_pieces_at(&made.result, 0);
    return made;
}

sliced slice(ens_mesh food, ens_mesh sheets, const char *const *flags) {
    return slice_moving(food, sheets, NULL, flags);
}

ens_mesh ball(uint32_t rows) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_sphere(arena, 1, rows, &mesh));
    return mesh;
}

ens_mesh dicing_sheets(int count, double reach) {
    const ens_d3 normals[] = {{1, 0.03, 0.02}, {0.04, 1, 0.01}, {0.02, 0.05, 1}};
    ens_mesh sheets = {0};
    for (int k = 0; k < 3 * count; k++) {
        const ens_d3 normal = normals[k / count];
        const double along = reach * (2.0 * (k % count + 1) / (count + 1) - 1);
        const ens_mesh sheet = plane_sheet(d3_scale(normal, along), normal, 2 * reach);
        sheets = k ? merged_meshes(sheets, sheet) : sheet;
    }
    return sheets;
}
