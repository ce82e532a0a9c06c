#include "support/mesh_files.h"

#include "formats/image.h"
#include "formats/system/file.h"
#include "geometry/measure.h"
#include "geometry/normals.h"
#include "geometry/shapes.h"
#include <string.h>

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define ROOF "v 0 0 0\nv 0 0 1\nv 1 -1 0\nv -1 -1 0\n" // two faces meet along z at a right angle

static const char clean[] = "o Two words\nv 0 0 0\nv 1.5 0 0\nv 1.5 0.25 0\nv 0 0.25 0\n"
                            "vt 0 0\nvt 1 0.5\nvn 0 0 1\nf 1/1/1 2/2/1 3/2/1 4/1/1\n";

static const char *replaced(const char *text, const char *old, const char *with) {
    const char *at = strstr(text, old);
    return at ? ens_format(arena, "%.*s%s%s", (int)(at - text), text, with,
                           replaced(at + strlen(old), old, with))
              : text;
}

static void put_picture(const char *name, uint8_t red, uint8_t green, uint8_t blue) {
    ens_image image;
    CHECK_OK(ens_image_encode(arena, name, (uint8_t[]){red, green, blue}, 1, 1, 3, &image));
    put_bytes(name, image.bytes, image.size);
}

static int channel_of(const ens_material *material, ens_texture_slot slot, int channel) {
    ens_pixels pixels;
    CHECK(material->textures[slot].image);
    CHECK_OK(ens_image_decode(context, arena, material->textures[slot].image, &pixels));
    return pixels.rgba[channel] >> 8;
}

static const ens_material *material_from(const char *statements) {
    put_text("m.mtl",
             ens_format(arena, "newmtl other\nKd 0 1 0\nnewmtl Material #2\n%s", statements));
    return object_from("m.obj", "mtllib m.mtl\n" TRIANGLE "usemtl Material #2\nf 1 2 3\n")
        ->materials.at[0];
}

TEST(polygons_and_their_corners_are_kept) {
    const ens_object *object = object_from("a.obj", clean);
    assert_string_equal(object->name, "Two words");
    assert_string_equal(object->groups.at[object->groups.count - 1], "a");
    CHECK(object->mesh.face_count == 1 && object->mesh.corner_count == 4);
    CHECK_NEAR(ens_face_area_vector(&object->mesh, 0).z, 0.375, 0);
    assert_memory_equal(attribute_on(&object->mesh, ENS_UV, ENS_ON_CORNERS, 2)->values,
                        ((float[]){0, 0, 1, 0.5f, 1, 0.5f, 0, 0}), 8 * sizeof(float));
    CHECK(attribute_on(&object->mesh, ENS_NORMAL, ENS_ON_CORNERS, 3)->values[11] == 1);
}

TEST(files_as_people_save_them_read_like_the_clean_one) {
    static const char *const changes[][2] = {
        {"\n", "\r\n"},
        {"\n", "\r"},
        {"\n", "\r\r\n"},
        {"\n", "  \n\n\t"},
        {"\n", " # note\n# from C:\\art\\\n"},
        {"o Two", "\xef\xbb\xbfo\tTwo"},
        {" 0", "\t 0"},
        {" 2/2/1", " \\\r\n 2/2/1"},
        {"\nv", "\nV"},
        {".", ","},
        {"1.5", "+15E-1"},
        {"0.25 0\n", ".25 0. 1.0\n"},
        {"1/1/1 2/2/1 3/2/1 4/1/1\n", "-4/-2/-1 -3/-1/-1 -2/-1/-1 -1/-2/-1"},
        {"vn 0 0 1", "vn 0 0 5"},
    };
    const ens_object *expected = object_from("clean.obj", clean);
    for (size_t i = 0; i < ENS_COUNT(changes); i++) {
        const ens_object *got =
            object_from("é b.OBJ", replaced(clean, changes[i][0], changes[i][1]));
        assert_string_equal(got->name, expected->name);
        check_same_mesh(&got->mesh, &expected->mesh);
    }
    uint16_t wide[sizeof clean] = {0xfeff};
    for (size_t i = 1; i < ENS_COUNT(wide); i++)
        wide[i] = (uint8_t)clean[i - 1];
    put_bytes("wide.obj", wide, sizeof wide);
    check_same_mesh(&scene_from("wide.obj", NULL).objects.at[0]->mesh, &expected->mesh);
    CHECK(!ensue_context_warning(context, 0));
}

TEST(latin_1_names_become_utf_8) {
    put_picture("crème.png", 1, 2, 3);
    put_text("a.mtl", "newmtl caf\xe9\nmap_Kd cr\xe8me.png\n");
    const ens_object *object =
        object_from("a.obj", "mtllib a.mtl\no G\xe2teau\nusemtl café\n" TRIANGLE "f 1 2 3");
    assert_string_equal(object->name, "Gâteau");
    CHECK(channel_of(object->materials.at[0], ENS_TEXTURE_COLOR, 1) == 2);
}

TEST(faults_are_errors_with_a_line_number) {
    static const char *const faults[][2] = {
        {"v 0 nan 0", "line 4: a vertex has a NaN"},
        {"v 0 -1.#IND00 0", "line 4: a vertex has a NaN"},
        {"v 0 1e39 0", "line 4: a vertex has a NaN or infinite"},
        {"v 0 1", "line 4: a vertex needs x, y and z"},
        {"v 0,1,2", "line 4: '0,1,2' is not a number"},
        {"v0 1 2", "line 4: 'v0' is no OBJ statement"},
        {"\nf 1 2 4", "line 5: a face uses vertex 4, but the file has 3"},
        {"f 1 2 99999999999999999999", "line 4: a face uses vertex"},
        {"f 0 1 2", "line 4: a face uses vertex 0"},
        {"f 1 2 -4", "line 4: a face uses vertex -4"},
        {"f 1/1 2/1 3/1", "line 4: a face uses texture coordinate 1"},
        {"f 1 \\\n2 3\nf 1//2 2 3", "line 6: a face uses normal 2"},
        {"f 1 2 3x", "line 4: '3x' is not a face's corner"},
        {"l 1 2", "holds no faces"},
    };
    ens_scene scene;
    for (size_t i = 0; i < ENS_COUNT(faults); i++) {
        put_text("bad.obj", ens_format(arena, TRIANGLE "%s\n", faults[i][0]));
        CHECK_FAILS(try_reading("bad.obj", NULL, &scene), ENSUE_BAD_INPUT, faults[i][1]);
    }
    put_bytes("bad.obj", TRIANGLE "\0\0\0", sizeof TRIANGLE + 2);
    CHECK_FAILS(try_reading("bad.obj", NULL, &scene), ENSUE_BAD_INPUT, "line 4: this is not text");
}

TEST(points_are_taken_as_they_are) {
    put_text("a.obj", "o A\nv 9 9 9\n" TRIANGLE TRIANGLE "v 8 8 8\nf 2 3 4\nf 7 6 5\n"
                      "o A\nv 7 7 7\n" TRIANGLE "f -3 -2 -1\n");
    const ens_scene scene = scene_from("a.obj", NULL);
    CHECK(scene.objects.count == 2);
    const ens_mesh *first = &scene.objects.at[0]->mesh, *second = &scene.objects.at[1]->mesh;
    CHECK(first->point_count == 8 && first->points[0].x == 9 && first->points[7].x == 8);
    CHECK(second->point_count == 4 && second->points[0].x == 7 && second->corner_point[0] == 1);
}

TEST(groups_are_objects_unless_they_share_points) {
    put_text("a.obj", "o Set\n" TRIANGLE "g Knife\nf 1 2 3\n" TRIANGLE "g Board wood\nf 4 5 6\n");
    const ens_scene apart = scene_from("a.obj", NULL);
    CHECK(apart.objects.count == 2);
    assert_string_equal(apart.objects.at[0]->name, "Knife");
    assert_string_equal(ens_join_names(arena, &apart.objects.at[1]->groups), "Board, wood, Set, a");

    const ens_object *body = object_from("body.obj", ROOF "g arm\nf 1 2 3\ng hand\nf 2 1 4\n");
    assert_string_equal(body->name, "body");
    assert_string_equal(ens_join_names(arena, &body->groups), "arm, hand, body");
    CHECK(body->mesh.point_count == 4);

    put_text("b.obj", ROOF "o Left\nf 2 1 4\no Right\nf 1 2 3\n");
    const ens_scene named = scene_from("b.obj", NULL);
    CHECK(named.objects.count == 2);
    const ens_mesh *left = &named.objects.at[0]->mesh;
    CHECK(left->point_count == 3 && left->points[left->corner_point[2]].x == -1);
}

static float ridge_normal_x(const char *faces) {
    const ens_object *roof = object_from("a.obj", ens_format(arena, ROOF "%s", faces));
    return attribute_on(&roof->mesh, ENS_NORMAL, ENS_ON_CORNERS, 3)->values[0];
}

TEST(smoothing_groups_give_normals) {
    CHECK_NEAR(ridge_normal_x("s 1\nf 1 2 3\nf 2 1 4\n"), 0, 1e-6);
    CHECK_NEAR(ridge_normal_x("s 1\nf 1 2 3\ns 2\nf 2 1 4\n"), sqrt(0.5), 1e-6);
    CHECK_NEAR(ridge_normal_x("s off\nf 1 2 3\nf 2 1 4\n"), sqrt(0.5), 1e-6);
    CHECK_NEAR(ridge_normal_x("vn -1 0 0\ns 1\nf 1//1 2 3\nf 2 1 4\n"), -1, 0);
    CHECK_NEAR(ridge_normal_x("vn nan 0 0\ns 1\nf 1//1 2//1 3//1\nf 2 1 4\n"), 0, 1e-6);
}

TEST(point_colours_become_linear) {
    static const char *const texts[] = {"v 0 0 0\nv 1 0 0 1 0.50196 0\nv 0 1 0\nf 1 2 3",
                                        "v 0 0 0\nv 1 0 0 255 128 0\nv 0 1 0\nf 1 2 3",
                                        TRIANGLE "#MRGB ffffffffffff8000ffffffff\nf 1 2 3"};
    for (size_t i = 0; i < ENS_COUNT(texts); i++) {
        const float *colors =
            attribute_on(&object_from("a.obj", texts[i])->mesh, ENS_COLOR, ENS_ON_POINTS, 4)
                ->values;
        CHECK_NEAR(colors[5], 0.21586, 1e-4);
        CHECK_NEAR(colors[0] + colors[4] + colors[6] + colors[7] + colors[10], 4, 1e-5);
    }
}

TEST(materials_take_classic_and_pbr_keys) {
    const ens_material *classic = material_from("Kd 0.5 0,25 1\nNS 250\nTr 0.25\nTf 1 1 1\nKe 2\n");
    assert_string_equal(classic->name, "Material #2");
    assert_memory_equal(classic->color, ((float[]){0.5f, 0.25f, 1, 0.75f}), sizeof classic->color);
    CHECK(classic->roughness == 0.5f && classic->alpha_mode == ENS_BLEND);
    CHECK(classic->transmission == 0 && classic->emission[2] == 2);

    const ens_material *pbr =
        material_from("Pr 0.125\nNs 9\nPm 1\nPc 0.5\nTf 1\nNi 1.25\nd 1\nTr 1");
    CHECK(pbr->roughness == 0.125f && pbr->metallic == 1 && pbr->clearcoat == 0.5f);
    CHECK(pbr->transmission == 1 && pbr->ior == 1.25f && pbr->alpha_mode == ENS_OPAQUE);
}

TEST(textures_are_found_however_their_paths_are_spelt) {
    static const char *const spellings[] = {"maps/my skin.png",
                                            "maps\\my skin.png",
                                            ".\\MAPS\\My Skin.PNG",
                                            "maps/my%20skin.png",
                                            "\"maps/my skin.png\"",
                                            "C:\\\\art\\\\maps\\\\my skin.png",
                                            "-blendu off -mm 0 1 maps/my skin.png"};
    put_picture("maps/my skin.png", 10, 20, 30);
    for (size_t i = 0; i < ENS_COUNT(spellings); i++) {
        const ens_material *found =
            material_from(ens_format(arena, "Kd 0 0 0\r\nmap_Kd %s\r\n", spellings[i]));
        CHECK(channel_of(found, ENS_TEXTURE_COLOR, 1) == 20 && found->color[0] == 1);
    }
    CHECK(!ensue_context_warning(context, 0));

    CHECK(!material_from("map_Kd gone.png")->textures[ENS_TEXTURE_COLOR].image);
    CHECK(warned_of("gone.png is missing"));
    put_text("notes.png", "no picture");
    CHECK(!material_from("map_Kd notes.png")->textures[ENS_TEXTURE_COLOR].image);
    CHECK(warned_of("notes.png is not a"));
    object_from("a.obj", "mtllib gone.mtl\nusemtl a\n" TRIANGLE "f 1 2 3");
    CHECK(warned_of("gone.mtl is missing"));
}

TEST(separate_maps_are_packed_and_survive_a_round_trip) {
    put_picture("color.png", 10, 20, 30);
    put_picture("40.png", 40, 40, 40);
    put_picture("50.png", 50, 50, 50);
    put_picture("normal.png", 128, 128, 255);
    CHECK(!material_from("bump 40.png")->textures[ENS_TEXTURE_NORMAL].image);
    material_from("map_Kd -o 0.5 0.25 -s 2 4 1 -clamp on color.png\nmap_d 50.png\nmap_Pr 40.png\n"
                  "map_Pm -imfchan r color.png\nmap_Bump -bm 0.5 normal.png\n");
    const ens_scene first = scene_from("m.obj", NULL);
    save_scene("out/copy.obj", &first, ens_shot_default(0, 0));
    const ens_scene scenes[] = {first, scene_from("out/copy.obj", NULL)};
    for (size_t i = 0; i < ENS_COUNT(scenes); i++) {
        const ens_material *material = scenes[i].objects.at[0]->materials.at[0];
        const ens_texture *color = &material->textures[ENS_TEXTURE_COLOR];
        // v = 1 becomes 4.25, and textures count down from the top.
        CHECK(color->offset[0] == 0.5f && color->offset[1] == 1 - 4.25f && color->scale[1] == 4);
        CHECK(color->wrap_u == ENS_CLAMP && material->normal_scale == 0.5f);
        CHECK(channel_of(material, ENS_TEXTURE_COLOR, 2) == 30);
        CHECK(channel_of(material, ENS_TEXTURE_COLOR, 3) == 50);
        CHECK(channel_of(material, ENS_TEXTURE_METAL_ROUGHNESS, 1) == 40);
        CHECK(channel_of(material, ENS_TEXTURE_METAL_ROUGHNESS, 2) == 10);
        CHECK(channel_of(material, ENS_TEXTURE_NORMAL, 2) == 255);
    }
}

TEST(a_mesh_reads_back_to_the_bit_with_any_number_of_threads) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_sphere(arena, 1e-3, 70, &mesh)); // several blocks of lines
    CHECK_OK(ens_mesh_compute_normals(arena, &mesh, ENS_CREASE_ANGLE));
    ens_mesh_add_labels(arena, &mesh, "piece", ENS_ON_FACES)[9000] = INT32_MIN;
    ens_mesh_add_values(arena, &mesh, "rest_x", ENS_ON_POINTS, ENS_ROLE_VALUE, 1)[1] = -1e-30f / 3;
    ens_mesh_add_values(arena, &mesh, "uv1", ENS_ON_CORNERS, ENS_ROLE_UV, 2)[5] = 0.1f;
    const ens_object *ball = ens_object_create(arena, "Ball", &mesh);
    const ens_scene scene = scene_holding(ball, ball);
    ens_bytes files[2];
    for (int i = 0; i < 2; i++) {
        use_threads(i ? 3 : 1);
        save_scene("a.obj", &scene, ens_shot_default(0, 0));
        CHECK_OK(ens_read_file(context, arena, scratch_path("a.obj"), &files[i]));
    }
    assert_string_equal((char *)files[0].at, (char *)files[1].at);
    const ens_scene back = scene_from("a.obj", NULL);
    CHECK(back.objects.count == 2);
    check_same_mesh(&back.objects.at[1]->mesh, &mesh);
}

TEST(a_field_that_no_longer_fits_is_left_out) {
    const ens_object *edited =
        object_from("a.obj", TRIANGLE "f 1 2 3\n#:points attribute age value 1\n#= 1\n#= 2\n");
    CHECK(!ens_mesh_find(&edited->mesh, "age") && warned_of("age no longer fits"));
}

TEST(a_label_is_one_number) {
    const ens_object *object = object_from("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
                                                    "#:faces attribute piece label 2\n#= 1 2\n");
    CHECK(!ens_mesh_find(&object->mesh, "piece"));
}

TEST(names_stay_text_and_materials_stay_apart) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_box(arena, d3(1, 1, 1), &mesh));
    int32_t *labels = ens_mesh_add_labels(arena, &mesh, ENS_MATERIAL, ENS_ON_FACES);
    labels[1] = 1, labels[2] = 7;
    ens_object *box = ens_object_create(arena, "a\nv 1 2 3 # b\\", &mesh);
    ens_material materials[] = {ens_material_default("x\nKd 1"), ens_material_default("x\nKd 1")};
    for (int i = 0; i < 2; i++) {
        materials[i].color[0] = (float)i / 4;
        CHECK_OK(ENS_PUSH(arena, box->materials, &materials[i]));
    }
    put_text("a.mtl", "newmtl mine\n");
    const ens_scene scene = scene_holding(box, NULL);
    save_scene("a.obj", &scene, ens_shot_default(0, 0));

    const ens_object *back = scene_from("a.obj", NULL).objects.at[0];
    assert_string_equal(back->name, "a_v 1 2 3 _ b_");
    CHECK(back->mesh.point_count == 8);
    const int32_t *got = attribute_on(&back->mesh, ENS_MATERIAL, ENS_ON_FACES, 1)->labels;
    for (uint32_t face = 0; face < mesh.face_count; face++)
        CHECK(ens_object_material(back, got[face])->color[0] ==
              ens_object_material(box, labels[face])->color[0]);
    ens_bytes mine;
    CHECK_OK(ens_read_file(context, arena, scratch_path("a.mtl"), &mine));
    assert_string_equal((char *)mine.at, "newmtl mine\n");
}

RUN_TESTS(CASE(polygons_and_their_corners_are_kept),
          CASE(files_as_people_save_them_read_like_the_clean_one), CASE(latin_1_names_become_utf_8),
          CASE(faults_are_errors_with_a_line_number), CASE(points_are_taken_as_they_are),
          CASE(groups_are_objects_unless_they_share_points), CASE(smoothing_groups_give_normals),
          CASE(point_colours_become_linear), CASE(materials_take_classic_and_pbr_keys),
          CASE(textures_are_found_however_their_paths_are_spelt),
          CASE(separate_maps_are_packed_and_survive_a_round_trip),
          CASE(a_mesh_reads_back_to_the_bit_with_any_number_of_threads),
          CASE(a_field_that_no_longer_fits_is_left_out), CASE(a_label_is_one_number),
          CASE(names_stay_text_and_materials_stay_apart))
