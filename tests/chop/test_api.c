#include <ensue/chop.h>

#include "support/check.h"

static const float CORNERS[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
static const uint32_t FACES[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
static const ensue_mesh TETRAHEDRON = {4, CORNERS, 4, NULL, FACES};

static const float LEVEL[] = {-1, -1, 0.5f, 2, -1, 0.5f, 2, 2, 0.5f, -1, 2, 0.5f};
static const uint32_t QUAD_START[] = {0, 4}, QUAD[] = {0, 1, 2, 3};
static const ensue_mesh SHEET = {4, LEVEL, 1, QUAD_START, QUAD};

static void destroy(void *chop) { ensue_chop_destroy(chop); }

static ensue_chop *create(const ensue_chop_settings *settings) {
    ensue_chop *chop;
    CHECK_OK(ensue_chop_create(context, &TETRAHEDRON, settings, &chop));
    CHECK_OK(ens_arena_defer(arena, destroy, chop));
    return chop;
}

TEST(a_host_cuts_and_reads_plain_arrays) {
    const float heights[] = {0, 0, 0, 1};
    ensue_chop_settings settings;
    ensue_chop_settings_init(&settings, sizeof settings);
    settings.values = heights;
    settings.value_width = 1;
    ensue_chop *chop = create(&settings);
    const ensue_chop_piece *whole = ensue_chop_piece_at(chop, 0);
    CHECK_OK(ensue_chop_cut(chop, &SHEET, 1));
    CHECK(ensue_chop_piece_count(chop) == 2 && !ensue_chop_piece_at(chop, 2));
    CHECK_NEAR(whole->volume, 1.0 / 6, 1e-7);

    const ensue_chop_piece *tip =
        ensue_chop_piece_at(chop, ensue_chop_piece_at(chop, 1)->centroid[2] > 0.5);
    CHECK(tip->parent == whole->id && !tip->normals);
    CHECK_NEAR(tip->volume, 1.0 / 48, 1e-7);
    CHECK_NEAR(tip->centroid[2], 0.625, 1e-6);
    for (size_t f = 0; f < tip->mesh.face_count; f++) {
        float top = 0;
        for (uint32_t c = tip->mesh.face_start[f]; c < tip->mesh.face_start[f + 1]; c++)
            top = fmaxf(top, tip->mesh.points[3 * tip->mesh.corner_point[c] + 2]);
        CHECK(top > 0.5001f ? tip->source_faces[f] > 0 : tip->source_faces[f] == -1);
    }
    for (size_t p = 0; p < tip->mesh.point_count; p++)
        if (tip->surface_distance[p] == 0)
            CHECK_NEAR(tip->values[p], tip->mesh.points[3 * p + 2], 1e-6);
}

TEST(bad_input_is_named_and_changes_nothing) {
    ensue_chop *chop = create(NULL), *other;
    ensue_mesh sheet = SHEET;
    sheet.point_count = 3;
    CHECK_FAILS(ensue_chop_cut(chop, &sheet, 1), ENSUE_BAD_INPUT, "uses point 3 of 3");
    const float far_points[] = {-1, -1, 0.2f, 1e9f, 0, 0.2f, 0, 1e9f, 0.2f};
    const ensue_mesh far = {3, far_points, 1, NULL, (const uint32_t[]){0, 1, 2}};
    CHECK_FAILS(ensue_chop_cut(chop, (ensue_mesh[]){SHEET, far}, 2), ENSUE_BAD_INPUT, "smaller");
    CHECK(ensue_chop_piece_count(chop) == 1);
    CHECK_OK(ensue_chop_cut(chop, &SHEET, 1));
    CHECK(ensue_chop_piece_count(chop) == 2);
    CHECK_FAILS(ensue_chop_create(context, &TETRAHEDRON, &(ensue_chop_settings){0}, &other),
                ENSUE_BAD_SETTING, "ensue_chop_settings_init");
    CHECK(!other);
}

static bool cancel(void *user, const char *stage, double done) {
    (void)user, (void)stage, (void)done;
    return false;
}

TEST(a_cancelled_cut_leaves_the_pieces_readable) {
    ensue_chop *chop = create(NULL);
    ensue_context_on_progress(context, cancel, NULL);
    CHECK(ensue_chop_cut(chop, (ensue_mesh[]){SHEET, SHEET}, 2) == ENSUE_CANCELLED);
    CHECK(ensue_chop_piece_count(chop) == 1);
    CHECK_FAILS(ensue_chop_cut(chop, &SHEET, 1), ENSUE_FAILED, "create the chop again");
}

RUN_TESTS(CASE(a_host_cuts_and_reads_plain_arrays), CASE(bad_input_is_named_and_changes_nothing),
          CASE(a_cancelled_cut_leaves_the_pieces_readable))
