// Damaged files end in an error or a sound mesh, never in a crash.
#include "support/mesh_files.h"

#include "base/random.h"
#include "formats/system/file.h"
#include "geometry/shapes.h"
#include <stdio.h>
#include <string.h>

enum { TRIALS = 400 };

static void check_sound(const ens_object *object) {
    ENS_SCRATCH(scratch);
    ens_pose pose;
    const ensue_status status = ens_object_pose(context, object, 0.01, &scratch, &pose);
    CHECK(status == ENSUE_OK || status == ENSUE_BAD_INPUT);
    if (status != ENSUE_OK)
        return;
    const ensue_mesh plain = ens_mesh_export(&pose.mesh);
    ens_mesh checked;
    CHECK_OK(ens_mesh_import(context, &scratch, &plain, object->name, &checked));
    CHECK_OK(ens_mesh_copy(&scratch, &pose.mesh, &checked)); // reads every attribute through
}

// Changes a few bytes of the file `name` at a time, and reads `inputs`.
static void try_damage(const char *name, const char *inputs) {
    static const char likely[] = "0123456789-/ \n\\#.efv";
    ens_bytes whole;
    CHECK_OK(ens_read_file(context, arena, scratch_path(name), &whole));
    int read = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        ens_random random = ens_random_stream(1, trial);
        uint8_t *bytes = ens_copy(arena, whole.at, whole.count, 1);
        for (int change = 0; change <= trial % 3; change++) {
            const uint64_t bits = ens_random_bits(&random);
            bytes[ens_random_bits(&random) % whole.count] =
                bits % 4 ? (uint8_t)likely[(bits >> 8) % strlen(likely)] : (uint8_t)(bits >> 8);
        }
        remove(scratch_path(name)); // replacing a file would wait for the disk
        put_bytes(name, bytes, whole.count);
        ens_scene scene;
        const ensue_status status = try_reading(inputs, NULL, &scene);
        CHECK(status == ENSUE_OK || status == ENSUE_BAD_INPUT);
        read += status == ENSUE_OK;
        for (size_t i = 0; status == ENSUE_OK && i < scene.objects.count; i++)
            check_sound(scene.objects.at[i]);
    }
    CHECK(read > 0);
    put_bytes(name, whole.at, whole.count);
}

TEST(text_files) {
    put_text("a.mtl", "newmtl a\nKd 1 0 0\nd -halo 0.5\nmap_Kd -o 1 1 -imfchan r -bm 2 a.png\n");
    put_text("a.obj", "mtllib a.mtl\nv 0 0 0 1 1 1\nv 1 0 0\nv 0 1 0\nv 1 1 1\nvt 0 1\nvn 0 0 1\n"
                      "o a\ng b c\ns 1\nusemtl a\nf 1/1/1 2/1/1 3//1\ng d\nf -1 -2 \\\n-3\no e\n"
                      "f 1 2 4\n#MRGB ff102030\n#:faces attribute a label 1\n#= 7\n");
    put_text("a.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty int y\n"
                      "property float z\nelement face 2\nproperty list uchar int vertex_indices\n"
                      "property list uchar float texcoord\nend_header\n0 0 0\n1 0 0\n0 1 0\n"
                      "3 0 1 2 6 0 0 1 0 0 1\n2 0 1 0\n");
    try_damage("a.mtl", "a.obj");
    try_damage("a.obj", "a.obj");
    try_damage("a.ply", "a.ply");
}

TEST(binary_files) {
    ens_mesh box;
    CHECK_OK(ens_shape_box(arena, d3(1, 1, 1), &box));
    box.edge_count = 1;
    box.edges = &(ens_edge){0, 1};
    CHECK(ens_mesh_add_values(arena, &box, ENS_CREASE, ENS_ON_EDGES, ENS_ROLE_VALUE, 1));
    CHECK(ens_mesh_add_values(arena, &box, "flow", ENS_ON_POINTS, ENS_ROLE_VECTOR, 3));
    CHECK(ens_mesh_add_labels(arena, &box, "tag", ENS_ON_CORNERS));
    const ens_scene scene = scene_holding(ens_object_create(arena, "Box", &box), NULL);
    save_scene("a.ply", &scene, ens_shot_default(0, 0));
    save_scene("a.pc2", &scene, ens_shot_default(0, 1));
    try_damage("a.ply", "a.ply");
    try_damage("a.pc2", "a.ply|a.pc2");
}

RUN_TESTS(CASE(text_files), CASE(binary_files))
