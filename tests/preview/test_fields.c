// --color, on a card of four faces that fills the picture.
#include "support/pictures.h"

static ens_object *card_in_view(ens_scene *scene) {
    add_front_camera(scene);
    return add_card(scene, d3(0, 0, 0)).object;
}

static ens_v3 face_middle(const ens_mesh *mesh, uint32_t face) {
    const uint32_t *corners = mesh->corner_point + mesh->face_start[face];
    return v3_lerp(mesh->points[corners[0]], mesh->points[corners[2]], 0.5f);
}

static ens_d3 face_color(const ens_pixels *picture, const ens_mesh *mesh, uint32_t face) {
    return color_at(picture, face_middle(mesh, face).x / 2, face_middle(mesh, face).y / 2);
}

TEST(separation_is_red_to_blue_over_yellow_skin) {
    ens_scene scene = {0};
    ens_mesh *mesh = &card_in_view(&scene)->mesh;
    float *separation =
        ens_mesh_add_values(arena, mesh, "separation", ENS_ON_FACES, ENS_ROLE_VALUE, 1);
    int32_t *pieces = ens_mesh_add_labels(arena, mesh, "piece", ENS_ON_FACES);
    CHECK(separation && pieces);
    separation[1] = 0.5f;
    pieces[2] = -1;
    const ens_pixels half = render_frame(&scene, 0, "color=separation");
    CHECK_HUE(face_color(&half, mesh, 0), "r");
    CHECK_HUE(face_color(&half, mesh, 1), "rb"); // the range is fixed
    CHECK_HUE(face_color(&half, mesh, 2), "rg");
    separation[1] = 1;
    const ens_pixels apart = render_frame(&scene, 0, "color=_SEPARATION");
    CHECK_HUE(face_color(&apart, mesh, 1), "b");
}

TEST(labels_have_distinct_colours) {
    ens_scene scene = {0};
    ens_mesh *mesh = &card_in_view(&scene)->mesh;
    int32_t *pieces = ens_mesh_add_labels(arena, mesh, "piece", ENS_ON_FACES);
    CHECK(pieces);
    ens_d3 colors[12];
    for (int32_t first = 0; first < 12; first += 4) {
        for (int32_t face = 0; face < 4; face++)
            pieces[face] = first + face - 1;
        const ens_pixels picture = render_frame(&scene, 0, "color=piece");
        for (uint32_t face = 0; face < 4; face++)
            colors[first + face] = face_color(&picture, mesh, face);
    }
    for (int i = 0; i < 12; i++)
        for (int k = 0; k < i; k++)
            CHECK(d3_distance(colors[i], colors[k]) > 30);
}

// Heat is x + 1 in frame 0, and twice that in frame 1. Nothing moves.
static ensue_status warm_up(ensue_context *caller, const ens_object *object, double time,
                            ens_arena *memory, ens_pose *pose) {
    (void)caller;
    ens_mesh *mesh = &pose->mesh;
    const ens_domain domain = *(const ens_domain *)object->state;
    float *heat = ens_mesh_add_values(memory, mesh, "heat", domain, ENS_ROLE_VALUE, 1);
    for (uint32_t i = 0; heat && i < ens_domain_size(mesh, domain); i++)
        heat[i] = (mesh->points[domain == ENS_ON_POINTS ? i : mesh->corner_point[i]].x + 1) *
                  (float)(1 + 24 * time);
    return ens_arena_status(memory);
}

TEST(a_ramp_spans_the_whole_shot) {
    for (ens_domain domain = ENS_ON_POINTS; domain <= ENS_ON_CORNERS; domain++) {
        ens_scene scene = {0};
        ens_object *card = card_in_view(&scene);
        card->motion = ENS_DEFORMING;
        card->pose = warm_up;
        card->state = &domain;
        CHECK_OK(try_preview(&scene, 1, "color=heat size=200x100", scratch_path("#.png")));
        const ens_pixels cool = read_picture(scratch_path("0.png")),
                         warm = read_picture(scratch_path("1.png"));
        CHECK_NEAR(d3_distance(color_at(&cool, 0.3, 0.5), color_at(&warm, -0.1, 0.5)), 0, 4);
        CHECK_HUE(color_at(&warm, -0.48, 0.5), "b");
        CHECK_HUE(color_at(&warm, 0.49, 0.5), "rg");
        CHECK_HUE(pixel_at(&cool, 176, 87), "rg"); // the legend's warm end
    }
}

TEST(an_unknown_field_lists_the_others) {
    ens_scene scene = {0};
    CHECK(ens_mesh_add_labels(arena, &card_in_view(&scene)->mesh, "internal", ENS_ON_FACES));
    CHECK_FAILS(try_preview(&scene, 0, "color=inside", scratch_path("a.png")), ENSUE_BAD_INPUT,
                "internal");
}

RUN_TESTS(CASE(separation_is_red_to_blue_over_yellow_skin), CASE(labels_have_distinct_colours),
          CASE(a_ramp_spans_the_whole_shot), CASE(an_unknown_field_lists_the_others))
