// ensue/chop.h, over the cutter.
#include <ensue/chop.h>

#include "effects/chop/cutter.h"
#include "geometry/measure.h"
#include <string.h>

static const char SOURCE_FACE[] = "source_face", VALUES[] = "values";

typedef ENS_LIST(const ensue_chop_piece *) piece_list;

struct ensue_chop {
    ens_arena arena; // holds this too
    ensue_context *context;
    ens_mesh food;
    ens_cutter *cutter;
    uint32_t listed_count; // of the cutter's pieces
    piece_list pieces;
    bool is_broken;
};

static const ensue_chop_settings DEFAULTS = {sizeof DEFAULTS, .detail = NAN};

static size_t known_size(size_t size) { return size < sizeof DEFAULTS ? size : sizeof DEFAULTS; }

void ensue_chop_settings_init(ensue_chop_settings *settings, size_t size) {
    memset(settings, 0, size); // a newer host's struct is longer
    memcpy(settings, &DEFAULTS, known_size(size));
    settings->struct_size = size;
}

static ensue_status read_settings(ensue_context *context, const ensue_chop_settings *given,
                                  ensue_chop_settings *settings) {
    *settings = DEFAULTS;
    if (given && given->struct_size < sizeof given->struct_size)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "the settings were not started with ensue_chop_settings_init");
    if (given)
        memcpy(settings, given, known_size(given->struct_size));
    if (settings->detail < 0 || isinf(settings->detail))
        return ens_fail(context, ENSUE_BAD_SETTING, "detail is %g; give 0 or more, or NaN",
                        settings->detail);
    if (!(settings->kerf >= 0) || isinf(settings->kerf))
        return ens_fail(context, ENSUE_BAD_SETTING, "kerf is %g; give 0 or more", settings->kerf);
    if (settings->values && (settings->value_width < 1 || settings->value_width > 1024))
        return ens_fail(context, ENSUE_BAD_SETTING, "value_width is %zu; give from 1 to 1024",
                        settings->value_width);
    return ENSUE_OK;
}

static ensue_status add_copy(ens_arena *arena, ens_mesh *mesh, ens_attribute attribute,
                             const float *values) {
    if (!values)
        return ENSUE_OK;
    attribute.values = ens_copy(arena, values, ens_domain_size(mesh, attribute.domain),
                                attribute.width * sizeof(float));
    return attribute.values ? ens_mesh_set(arena, mesh, attribute) : ENSUE_NO_MEMORY;
}

static ensue_status import_food(ensue_chop *chop, const ensue_mesh *food,
                                const ensue_chop_settings *settings) {
    ens_arena *arena = &chop->arena;
    ens_mesh *mesh = &chop->food;
    ENS_TRY(ens_mesh_import(chop->context, arena, food, "the food", mesh));
    int32_t *sources = ens_mesh_add_labels(arena, mesh, SOURCE_FACE, ENS_ON_FACES);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t f = 0; f < mesh->face_count; f++)
        sources[f] = (int32_t)f;
    ENS_TRY(add_copy(arena, mesh, (ens_attribute){ENS_UV, ENS_ON_CORNERS, ENS_ROLE_UV, 2},
                     settings->uvs));
    ENS_TRY(add_copy(arena, mesh, (ens_attribute){ENS_NORMAL, ENS_ON_CORNERS, ENS_ROLE_NORMAL, 3},
                     settings->normals));
    return add_copy(
        arena, mesh,
        (ens_attribute){VALUES, ENS_ON_POINTS, ENS_ROLE_VALUE, (uint32_t)settings->value_width},
        settings->values);
}

static const float *values_of(const ens_mesh *mesh, const char *name) {
    const ens_attribute *attribute = ens_mesh_find(mesh, name);
    return attribute ? attribute->values : NULL;
}

// NULL when memory runs out.
static const ensue_chop_piece *describe(ensue_chop *chop, uint32_t id) {
    const ens_cut_piece *from = ens_cutter_piece(chop->cutter, id);
    const ens_mesh *mesh = &from->mesh;
    int32_t *sources =
        ens_copy(&chop->arena, values_of(mesh, SOURCE_FACE), mesh->face_count, sizeof *sources);
    const int32_t *internal = (const int32_t *)values_of(mesh, "internal");
    for (uint32_t f = 0; sources && f < mesh->face_count; f++)
        sources[f] = internal[f] ? -1 : sources[f];
    ens_solid solid = ens_mesh_solid(mesh);
    ensue_chop_piece piece = {.id = id,
                              .parent = from->parent == ENS_NONE ? 0 : from->parent,
                              .mesh = ens_mesh_export(mesh),
                              .volume = solid.volume,
                              .centroid = {solid.centroid.x, solid.centroid.y, solid.centroid.z},
                              .source_faces = sources,
                              .surface_distance = values_of(mesh, "surface_distance"),
                              .centroid_distance = values_of(mesh, "centroid_distance"),
                              .uvs = values_of(mesh, ENS_UV),
                              .normals = values_of(mesh, ENS_NORMAL),
                              .values = values_of(mesh, VALUES)};
    return sources ? ens_copy(&chop->arena, &piece, 1, sizeof piece) : NULL;
}

static ensue_status list_pieces(ensue_chop *chop) {
    piece_list current = {0};
    for (size_t i = 0; i < chop->pieces.count; i++)
        if (!ens_cutter_piece(chop->cutter, (uint32_t)chop->pieces.at[i]->id)->replaced)
            ENS_TRY(ENS_PUSH(&chop->arena, current, chop->pieces.at[i]));
    for (; chop->listed_count < ens_cutter_piece_count(chop->cutter); chop->listed_count++)
        ENS_TRY(ENS_PUSH(&chop->arena, current, describe(chop, chop->listed_count)));
    ENS_TRY(ens_arena_status(&chop->arena));
    ens_release(&chop->arena, chop->pieces.at);
    chop->pieces = current;
    return ENSUE_OK;
}

static ensue_status start(ensue_chop *chop, const ensue_mesh *food,
                          const ensue_chop_settings *given) {
    ensue_chop_settings settings;
    ENS_TRY(read_settings(chop->context, given, &settings));
    ENS_TRY(import_food(chop, food, &settings));
    const ens_cutter_setup setup = {"the food", &chop->food, 0, settings.detail, settings.kerf};
    ENS_TRY(ens_cutter_create(chop->context, &chop->arena, &setup, &chop->cutter));
    return list_pieces(chop);
}

ensue_status ensue_chop_create(ensue_context *context, const ensue_mesh *food,
                               const ensue_chop_settings *settings, ensue_chop **chop) {
    ens_arena arena = {0};
    *chop = ENS_NEW(&arena, ensue_chop, 1);
    if (!*chop)
        return ENSUE_NO_MEMORY;
    **chop = (ensue_chop){arena, context};
    ensue_status status = start(*chop, food, settings);
    if (status != ENSUE_OK) {
        ensue_chop_destroy(*chop);
        *chop = NULL;
    }
    return status;
}

void ensue_chop_destroy(ensue_chop *chop) {
    if (chop)
        ens_arena_free(&chop->arena);
}

ensue_status ensue_chop_cut(ensue_chop *chop, const ensue_mesh *sheets, size_t sheet_count) {
    ENS_SCRATCH(scratch);
    if (chop->is_broken)
        return ens_fail(chop->context, ENSUE_FAILED,
                        "an earlier cut did not finish; create the chop again");
    ens_mesh *meshes = ENS_NEW(&scratch, ens_mesh, sheet_count);
    ens_cut *cuts = ENS_NEW(&scratch, ens_cut, sheet_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < sheet_count; i++)
        ENS_TRY(ens_mesh_import(chop->context, &scratch, &sheets[i], "a sheet", &meshes[i]));
    ensue_status status = ens_cutter_cut(chop->cutter, meshes, sheet_count, cuts);
    if (status == ENSUE_OK)
        status = list_pieces(chop);
    chop->is_broken = status != ENSUE_OK && status != ENSUE_BAD_INPUT;
    return status;
}

size_t ensue_chop_piece_count(const ensue_chop *chop) { return chop->pieces.count; }

const ensue_chop_piece *ensue_chop_piece_at(const ensue_chop *chop, size_t index) {
    return index < chop->pieces.count ? chop->pieces.at[index] : NULL;
}
