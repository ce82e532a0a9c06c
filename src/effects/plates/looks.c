#include "effects/plates/looks.h"

#include "base/random.h"

typedef struct finish {
    const char *name;
    ens_v3 color;
    float metallic, roughness, transmission;
} finish;

typedef struct recipe {
    finish outer, inner, under;
    ens_v3 stain;      // the colour that patches of the outside go
    double patchiness; // the share of the outside that they cover
} recipe;

static const recipe RECIPES[] = {
    [ENS_LOOK_SKIN] = {.inner = {"plate edge", {0.42f, 0.39f, 0.35f}, 0, 0.9f},
                       .under = {"under plates", {0.05f, 0.035f, 0.03f}, 0, 0.7f}},
    [ENS_LOOK_BRONZE] = {{"bronze", {0.47f, 0.26f, 0.125f}, 1, 0.38f},
                         {"bronze edge", {0.2f, 0.11f, 0.05f}, 1, 0.55f},
                         {"under bronze", {0.018f, 0.012f, 0.009f}, 0, 0.75f},
                         {0.14f, 0.19f, 0.14f},
                         0.4},
    [ENS_LOOK_STONE] = {{"stone", {0.56f, 0.54f, 0.50f}, 0, 0.8f},
                        {"stone edge", {0.40f, 0.37f, 0.32f}, 0, 1},
                        {"under stone", {0.03f, 0.028f, 0.026f}, 0, 0.9f},
                        {0.30f, 0.31f, 0.27f},
                        0.45},
    [ENS_LOOK_CLAY] = {{"clay", {0.50f, 0.19f, 0.085f}, 0, 0.9f},
                       {"clay edge", {0.60f, 0.31f, 0.16f}, 0, 1},
                       {"under clay", {0.06f, 0.028f, 0.018f}, 0, 0.65f},
                       {0.55f, 0.33f, 0.20f},
                       0.35},
    [ENS_LOOK_ICE] = {{"ice", {0.62f, 0.84f, 0.97f}, 0, 0.14f, 0.76f},
                      {"ice edge", {0.90f, 0.96f, 1}, 0, 0.45f, 0.55f},
                      {"under ice", {0.16f, 0.38f, 0.58f}, 0, 0.5f},
                      {0.95f, 0.98f, 1},
                      0.4},
};

static ensue_status add_material(ens_arena *arena, const finish *from, ens_v3 color,
                                 ens_object *object) {
    ens_material material = ens_material_default(from->name);
    memcpy(material.color, &color, sizeof color);
    material.metallic = from->metallic;
    material.roughness = from->roughness;
    material.transmission = from->transmission;
    if (from->transmission > 0)
        material.ior = 1.31f; // of ice
    const ens_material *kept = ens_copy(arena, &material, 1, sizeof material);
    return kept ? ENS_PUSH(arena, object->materials, kept) : ENSUE_NO_MEMORY;
}

static ens_v3 weathered(const recipe *look, uint64_t seed, ens_d3 at) {
    const double broad = ens_noise(seed, d3_scale(at, 0.35)),
                 fine = ens_noise(~seed, d3_scale(at, 1.7));
    const double stained =
        ens_smoothstep(-0.45, 0.45, broad + 0.5 * fine + 2 * look->patchiness - 1);
    return v3_scale(v3_lerp(look->outer.color, look->stain, (float)(0.8 * stained)),
                    (float)(0.94 + 0.06 * fine));
}

// A point's colour multiplies its material's, which is `brightest`.
static ensue_status paint(ens_arena *arena, const ens_statue *statue, const recipe *look,
                          ens_v3 brightest, uint64_t seed, ens_mesh *mesh) {
    float *colors = ens_mesh_add_values(arena, mesh, ENS_COLOR, ENS_ON_POINTS, ENS_ROLE_COLOR, 4);
    if (!colors)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < 4 * (size_t)mesh->point_count; i++)
        colors[i] = 1;
    for (size_t p = 0; p < statue->point_count; p++) {
        const ens_v3 color =
            weathered(look, seed, d3_scale(to_d3(mesh->points[p]), 1 / statue->width));
        for (int i = 0; i < 3; i++)
            colors[4 * p + i] = v3_at(color, i) / v3_at(brightest, i);
    }
    return ENSUE_OK;
}

// A creature inside a shell keeps its own colours.
static void restore_under_colors(const ens_statue *statue, const ens_mesh *own, ens_mesh *mesh) {
    const ens_attribute *from = ens_mesh_find(own, ENS_COLOR), *to = ens_mesh_find(mesh, ENS_COLOR);
    for (uint32_t f = 0; from && from->width == 4 && f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f];
             statue->result.sides[f] == ENS_SIDE_UNDER && c < mesh->face_start[f + 1]; c++)
            memcpy(&to->values[4 * (size_t)mesh->corner_point[c]],
                   &from->values[4 * (size_t)ens_element_at(own, from, f, c)], 4 * sizeof(float));
}

ensue_status ens_dress_plates(ens_arena *arena, const ens_statue *statue, ens_plates_look look,
                              uint64_t seed, ens_object *object) {
    const recipe *chosen = &RECIPES[look];
    const ens_object skin = *object;
    const ens_attribute *own = ens_mesh_find(&skin.mesh, ENS_MATERIAL);
    const bool shows_skin = look == ENS_LOOK_SKIN || statue->encases;
    object->materials = (ens_materials){0};
    // The labels past the skin's last material all mean the default one.
    size_t kept = skin.materials.count ? skin.materials.count : 1;
    for (uint32_t f = 0; own && f < skin.mesh.face_count; f++)
        kept = (size_t)own->labels[f] < kept ? kept : skin.materials.count + 1;
    for (size_t i = 0; shows_skin && i < kept; i++)
        ENS_TRY(ENS_PUSH(arena, object->materials, ens_object_material(&skin, (int32_t)i)));

    int32_t of_side[3] = {-1, -1, -1}; // -1 keeps the skin's
    if (look != ENS_LOOK_SKIN) {
        const ens_v3 brightest = v3_max(chosen->outer.color, chosen->stain);
        of_side[ENS_SIDE_OUTER] = (int32_t)object->materials.count;
        ENS_TRY(add_material(arena, &chosen->outer, brightest, object));
        ENS_TRY(paint(arena, statue, chosen, brightest, seed, &object->mesh));
        if (statue->encases)
            restore_under_colors(statue, &skin.mesh, &object->mesh);
    }
    of_side[ENS_SIDE_INNER] = (int32_t)object->materials.count;
    ENS_TRY(add_material(arena, &chosen->inner, chosen->inner.color, object));
    if (!statue->encases) {
        of_side[ENS_SIDE_UNDER] = (int32_t)object->materials.count;
        ENS_TRY(add_material(arena, &chosen->under, chosen->under.color, object));
    }

    int32_t *labels = ens_mesh_add_labels(arena, &object->mesh, ENS_MATERIAL, ENS_ON_FACES);
    if (!labels)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < object->mesh.face_count; f++) {
        const size_t label = own ? (size_t)own->labels[f] : 0;
        labels[f] = of_side[statue->result.sides[f]];
        if (labels[f] < 0)
            labels[f] = (int32_t)(label < skin.materials.count ? label : skin.materials.count);
    }
    return ENSUE_OK;
}
