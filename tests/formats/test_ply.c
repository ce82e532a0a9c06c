#include "support/mesh_files.h"

#include "base/random.h"
#include "formats/image.h"
#include "formats/system/file.h"
#include "geometry/shapes.h"
#include <string.h>

#define POINTS "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
#define FACES(count) "element face " #count "\nproperty list uchar int vertex_indices\n"
#define TEXT "ply\nformat ascii 1.0\n"
#define TRIANGLE "0 0 0\n1 0 0\n0 1 0\n"

static const char mixed_header[] =
    "element vertex 3\nproperty double x\nproperty short y\nproperty float32 z\n"
    "property uint8 _Age\nelement other 1\nproperty list ushort char skipped\n"
    "element face 1\nproperty int8 piece\nproperty list uint ushort vertex_index\nend_header\n";

static void append(ens_bytes *file, const void *value, size_t size, bool big) {
    for (size_t i = 0; i < size; i++)
        CHECK_OK(ENS_PUSH(arena, *file, ((const uint8_t *)value)[big ? size - 1 - i : i]));
}
#define APPEND(type, value) append(&file, &(type){value}, sizeof(type), big)

static ens_bytes mixed_binary(bool big) {
    ens_bytes file = {0};
    const char *header = ens_format(arena, "ply\nformat binary_%s_endian 1.0\n%s",
                                    big ? "big" : "little", mixed_header);
    append(&file, header, strlen(header), false);
    for (int i = 0; i < 3; i++) {
        APPEND(double, i * 0.5);
        APPEND(int16_t, i * i * -300);
        APPEND(float, 0.25f);
        APPEND(uint8_t, 200 + i);
    }
    APPEND(uint16_t, 1);
    APPEND(int8_t, '\n');
    APPEND(int8_t, -1);
    APPEND(uint32_t, 3);
    for (int i = 2; i >= 0; i--)
        APPEND(uint16_t, i);
    return file;
}

TEST(every_encoding_and_type_gives_the_same_mesh) {
    const ens_mesh *text =
        &object_from("a.PLY",
                     ens_format(arena,
                                "\xef\xbb\xbfPLY\r\nformat\tascii 1.0\r\ncomment C:\\\r\n\r\n%s"
                                "0 0 0.25 200\r\n 0,5\t-300 25e-2 201 \r\n\r\n1 -1200 .25 202\n"
                                "1 10\n-1 3 2 1 0",
                                mixed_header))
             ->mesh;
    CHECK(v3_equal(text->points[1], v3(0.5f, -300, 0.25f)) && text->corner_point[0] == 2);
    CHECK(attribute_on(text, "age", ENS_ON_POINTS, 1)->labels[2] == 202);
    CHECK(attribute_on(text, "piece", ENS_ON_FACES, 1)->labels[0] == -1);
    for (int big = 0; big < 2; big++) {
        const ens_bytes file = mixed_binary(big);
        put_bytes("b.ply", file.at, file.count);
        check_same_mesh(&scene_from("b.ply", NULL).objects.at[0]->mesh, text);
    }
}

TEST(a_binary_file_cut_at_any_byte_is_an_error) {
    const ens_bytes file = mixed_binary(true);
    for (size_t size = 0; size < file.count; size++) {
        put_bytes("cut.ply", file.at, size);
        ens_scene scene;
        CHECK_FAILS(try_reading("cut.ply", NULL, &scene), ENSUE_BAD_INPUT, "cut.ply");
    }
}

TEST(faults_are_errors_with_a_line_number) {
    static const char *const faults[][2] = {
        {FACES(1) "end_header\n0 0 0\n1 nan 0\n0 1 0\n3 0 1 2\n", "line 11: vertex 1 has a NaN"},
        {FACES(1) "end_header\n" TRIANGLE "3 0 1 3\n", "line 13: face 0 uses vertex 3"},
        {FACES(1) "end_header\n" TRIANGLE "3 0 1 -1\n", "line 13: face 0 uses vertex -1"},
        {FACES(2) "end_header\n" TRIANGLE "3 0 1 2\n", "line 7: the header claims 2 of 'face'"},
        {FACES(2000000000) "end_header\n" TRIANGLE, "line 7: the header claims 2000000000"},
        {FACES(-1) "end_header\n", "line 7: an element needs a name and a count"},
        {FACES(1) "end_header\n" TRIANGLE "4 0 1 2\n", "line 13: this 'face' has fewer"},
        {FACES(1) "end_header\n" TRIANGLE "3 0 1 2 0\n", "line 13: this 'face' has more"},
        {FACES(1) "end_header\n" TRIANGLE "999999999 0 1\n", "line 13: face 0 claims a list"},
        {FACES(1) "end_header\n" TRIANGLE "3 0 1 2\n3 2 1 0\n", "line 14: there are more rows"},
        {FACES(1) "end_header\n0 0 x\n", "line 10: 'x' is not a number"},
        {"property half w\n", "line 7: 'half' is not a PLY type"},
        {"end_header\n" TRIANGLE, "holds no faces"},
    };
    for (size_t i = 0; i < ENS_COUNT(faults); i++) {
        put_text("bad.ply", ens_format(arena, TEXT POINTS "%s    \n", faults[i][0]));
        ens_scene scene;
        CHECK_FAILS(try_reading("bad.ply", NULL, &scene), ENSUE_BAD_INPUT, faults[i][1]);
    }
}

TEST(the_usual_properties_become_attributes) {
    const ens_mesh *mesh =
        &object_from("a.ply",
                     TEXT POINTS "property float nx\nproperty float ny\nproperty float nz\n"
                                 "property float s\nproperty float t\nproperty uchar red\n"
                                 "property uchar green\nproperty uchar blue\n"
                                 "property float normal\n" FACES(
                                     1) "end_header\n"
                                        "0 0 0 0 0 2 .5 .25 255 128 0 7\n1 0 0 0 0 1 0 0 0 0 0 0\n"
                                        "0 1 0 0 0 1 0 0 0 0 0 0\n3 0 1 2\n")
             ->mesh;
    CHECK(attribute_on(mesh, ENS_NORMAL, ENS_ON_POINTS, 3)->values[2] == 1);
    CHECK(attribute_on(mesh, ENS_UV, ENS_ON_POINTS, 2)->values[1] == 0.25f);
    const float *color = attribute_on(mesh, ENS_COLOR, ENS_ON_POINTS, 4)->values;
    CHECK_NEAR(color[1], 0.21586, 1e-4);
    CHECK_NEAR(color[0] + color[3], 2, 1e-6);
    CHECK(attribute_on(mesh, "vertex_normal", ENS_ON_POINTS, 1)->values[0] == 7);
    CHECK(mesh->attribute_count == 4);
}

TEST(textures_follow_meshlab_and_short_faces_are_dropped) {
    ens_image image;
    CHECK_OK(ens_image_encode(arena, "", (uint8_t[]){1, 2, 3}, 1, 1, 3, &image));
    put_bytes("my skin.png", image.bytes, image.size);
    const ens_object *object = object_from(
        "a.ply",
        TEXT "comment TextureFile gone.png\ncomment TextureFile my skin.png\n" POINTS FACES(
            2) "property list uchar float texcoord\nproperty int texnumber\nend_header\n" TRIANGLE
               "2 0 1 4 9 9 9 9 0\n3 0 1 2 6 0 0 1 0 0 0.5 1\n");
    CHECK(warned_of("gone.png is missing") && warned_of("fewer than three corners"));
    CHECK(object->mesh.face_count == 1);
    CHECK(attribute_on(&object->mesh, ENS_UV, ENS_ON_CORNERS, 2)->values[5] == 0.5f);
    const int32_t label = attribute_on(&object->mesh, ENS_MATERIAL, ENS_ON_FACES, 1)->labels[0];
    CHECK(ens_object_material(object, label)->textures[ENS_TEXTURE_COLOR].image->size ==
          image.size);
}

TEST(every_kind_of_attribute_reads_back_to_the_bit) {
    static const ens_attribute kinds[] = {{"rest_x", ENS_ON_POINTS, ENS_ROLE_VALUE, 1},
                                          {"part", ENS_ON_POINTS, ENS_ROLE_LABEL, 1},
                                          {"flow", ENS_ON_POINTS, ENS_ROLE_VECTOR, 3},
                                          {"piece", ENS_ON_FACES, ENS_ROLE_LABEL, 1},
                                          {"pair", ENS_ON_FACES, ENS_ROLE_VALUE, 2},
                                          {"uv1", ENS_ON_CORNERS, ENS_ROLE_UV, 2},
                                          {"tag", ENS_ON_CORNERS, ENS_ROLE_LABEL, 1},
                                          {ENS_COLOR, ENS_ON_CORNERS, ENS_ROLE_COLOR, 4},
                                          {ENS_CREASE, ENS_ON_EDGES, ENS_ROLE_VALUE, 1}};
    ens_mesh mesh;
    CHECK_OK(ens_shape_sphere(arena, 1, 70, &mesh)); // several chunks of rows
    mesh.edge_count = 2;
    mesh.edges = (ens_edge[]){{1, 2}, {2, 3}};
    ens_random random = ens_random_stream(1, 0);
    for (size_t k = 0; k < ENS_COUNT(kinds); k++) {
        const ens_attribute *kind = &kinds[k];
        float *values =
            ens_mesh_add_values(arena, &mesh, kind->name, kind->domain, kind->role, kind->width);
        for (size_t i = 0; i < ens_domain_size(&mesh, kind->domain) * (size_t)kind->width; i++)
            values[i] = (float)ens_random_range(&random, -1, 1);
    }
    const ens_scene scene = scene_holding(ens_object_create(arena, "Ball", &mesh), NULL);
    save_scene("a.ply", &scene, ens_shot_default(0, 0));
    check_same_mesh(&scene_from("a.ply", NULL).objects.at[0]->mesh, &mesh);
}

TEST(a_face_may_have_more_corners_than_a_byte_counts) {
    enum { CORNERS = 300 };
    ens_mesh disc;
    CHECK_OK(ens_mesh_create(arena, CORNERS, 1, CORNERS, &disc));
    disc.face_start[1] = CORNERS;
    for (uint32_t i = 0; i < CORNERS; i++) {
        disc.corner_point[i] = i;
        disc.points[i] = v3(cosf((float)i / 48), sinf((float)i / 48), 0);
    }
    const ens_scene scene = scene_holding(ens_object_create(arena, "Disc", &disc), NULL);
    save_scene("a.ply", &scene, ens_shot_default(0, 0));
    check_same_mesh(&scene_from("a.ply", NULL).objects.at[0]->mesh, &disc);
}

TEST(objects_keep_their_order_and_those_without_pieces_get_minus_one) {
    ens_mesh box;
    CHECK_OK(ens_shape_box(arena, d3(1, 1, 1), &box));
    ens_object *board = ens_object_create(arena, "Board", &box);
    board->to_world.origin.x = 10;
    CHECK(ens_mesh_add_labels(arena, &box, "piece", ENS_ON_FACES));
    const ens_scene scene = scene_holding(board, ens_object_create(arena, "Slice", &box));
    save_scene("a.ply", &scene, ens_shot_default(0, 0));

    const ens_mesh *mesh = &scene_from("a.ply", NULL).objects.at[0]->mesh;
    CHECK(mesh->point_count == 16);
    for (uint32_t i = 0; i < 16; i++)
        CHECK(mesh->points[i].x == box.points[i % 8].x + (i < 8 ? 10 : 0));
    for (uint32_t face = 0; face < 12; face++)
        CHECK(attribute_on(mesh, "piece", ENS_ON_FACES, 1)->labels[face] == (face < 6 ? -1 : 0));
}

TEST(fields_are_not_taken_for_uvs_or_colours) {
    const char *const written[] = {"u", "v", "r", "g", "b", "a", "t"};
    const char *const read[] = {"field_u", "field_v", "field_r", "field_g",
                                "field_b", "field_a", "t"};
    ens_mesh box;
    CHECK_OK(ens_shape_box(arena, d3(1, 1, 1), &box));
    for (size_t i = 0; i < ENS_COUNT(written); i++)
        ens_mesh_add_values(arena, &box, written[i], ENS_ON_POINTS, ENS_ROLE_VALUE, 1)[5] =
            0.5f + (float)i;
    const ens_scene scene = scene_holding(ens_object_create(arena, "Box", &box), NULL);
    save_scene("a.ply", &scene, ens_shot_default(0, 0));

    const ens_mesh *mesh = &scene_from("a.ply", NULL).objects.at[0]->mesh;
    CHECK(!ens_mesh_find(mesh, ENS_COLOR));
    for (size_t i = 0; i < ENS_COUNT(read); i++)
        CHECK(attribute_on(mesh, read[i], ENS_ON_POINTS, 1)->values[5] == 0.5f + (float)i);
}

RUN_TESTS(CASE(every_encoding_and_type_gives_the_same_mesh),
          CASE(a_binary_file_cut_at_any_byte_is_an_error),
          CASE(faults_are_errors_with_a_line_number), CASE(the_usual_properties_become_attributes),
          CASE(textures_follow_meshlab_and_short_faces_are_dropped),
          CASE(every_kind_of_attribute_reads_back_to_the_bit),
          CASE(a_face_may_have_more_corners_than_a_byte_counts),
          CASE(objects_keep_their_order_and_those_without_pieces_get_minus_one),
          CASE(fields_are_not_taken_for_uvs_or_colours))
