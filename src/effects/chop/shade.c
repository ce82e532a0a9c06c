// The shading stage: a material for the cut faces, with the food's interior baked into its texture.
#include "effects/chop/food.h"
#include "effects/chop/inside/paint.h"
#include "geometry/combine.h"
#include "geometry/measure.h"
#include "geometry/subset.h"
#include "scene/codec.h"
#include <string.h>

enum {
    DEFAULT_RESOLUTION = 2048, // at most
    DEFAULT_PIXELS_A_RADIUS = 128,
    CELLS_A_RADIUS = 32,
    MOST_CELLS_ACROSS = 1000, // the food's diagonal
    LEAST_PIXELS_A_CELL = 4,  // so that a chart's outermost cells are padding enough
};

// ---- The settings

static ensue_status read_ramp(const ens_chop *chop, ens_arena *arena, const char *text,
                              ens_numbers *ramp) {
    ENS_TRY(ens_chop_read_list(chop->context, arena, "inside-ramp", text, 4,
                               "0:0.2,0.5,0.1,0.1:0.9,1,0.7", ramp));
    for (size_t k = 0; k < ramp->count; k++)
        if (ramp->at[k] < 0 || ramp->at[k] > 1 ||
            (k % 4 == 0 && k && ramp->at[k] <= ramp->at[k - 4]))
            return ens_fail(chop->context, ENSUE_BAD_SETTING,
                            "--inside-ramp takes rising depths and colours, all from 0 to 1, not "
                            "\"%s\"",
                            text);
    return ENSUE_OK;
}

static ensue_status check_settings(const ens_chop *chop, const ens_food *food) {
    const ens_chop_settings *settings = &food->settings;
    const ens_map *picture = &settings->inside_picture;
    if (!picture->image && (picture->attribute || !isnan(picture->value)))
        return ens_fail(chop->context, ENSUE_BAD_SETTING,
                        "--inside-picture takes a PNG, JPEG, BMP or TGA file of a cross-section");
    if (picture->image && settings->inside_ramp)
        return ens_fail(chop->context, ENSUE_BAD_SETTING,
                        "%s has both an --inside-picture and an --inside-ramp; give one, or aim "
                        "each at its own food with NAME=VALUE",
                        food->object->name);
    if (d3_length(settings->inside_axis) == 0)
        return ens_fail(chop->context, ENSUE_BAD_SETTING,
                        "--inside-axis has no length; give the way that the core runs, such as "
                        "0,1,0");
    return ENSUE_OK;
}

static ensue_status choose_recipe(const ens_chop *chop, ens_arena *arena, const ens_food *food,
                                  ens_interior *interior) {
    const ens_chop_settings *settings = &food->settings;
    ENS_TRY(check_settings(chop, food));
    interior->flavor = (ens_flavor){chop->shot->seed, .picture = settings->inside_picture.image};
    if (settings->inside_ramp)
        ENS_TRY(read_ramp(chop, arena, settings->inside_ramp, &interior->flavor.ramp));
    // A colour alone asks for that colour, whatever the food is called.
    const bool plain = settings->inside == ENS_INSIDE_AUTO && d3_finite(settings->inside_color);
    interior->recipe =
        interior->flavor.picture ? &ens_picture_recipe
        : settings->inside_ramp
            ? &ens_ramp_recipe
            : ens_recipe_choose(plain ? ENS_INSIDE_PLAIN : settings->inside, food->object->name);
    return ENSUE_OK;
}

static ensue_status study_food(const ens_chop *chop, ens_arena *arena, const ens_food *food,
                               ens_interior *interior) {
    const ens_mesh *mesh = &food->mover.rest;
    if (interior->recipe->color) {
        // An object's own axes are unknown when its pieces come from a file.
        const ens_affine *placed = &food->mover.rest_to_world;
        const ens_affine own = affine_determinant(placed) != 0 ? *placed : affine_identity();
        ENS_TRY(ens_uncut_create(arena, mesh, !food->cutter, &interior->uncut));
        ens_core_find(&interior->uncut, &own, food->settings.inside_axis, &interior->core);
        mesh = &interior->uncut.mesh;
    }
    ens_flavor *flavor = &interior->flavor;
    ENS_TRY(ens_peel_create(chop->context, arena, mesh, &food->materials, &interior->peel));
    ENS_TRY(ens_peel_main_color(&interior->peel, &flavor->skin));
    flavor->flesh = d3_finite(food->settings.inside_color)
                        ? food->settings.inside_color
                        : ens_recipe_flesh(interior->recipe, flavor->skin);
    return ENSUE_OK;
}

// ---- The cut faces

typedef struct cut_faces {
    ens_indices *of_piece;
    ens_mesh all; // piece after piece
    double area;  // of the cuts, which have two sides each
} cut_faces;

static ensue_status find_cut_faces(ens_arena *arena, const ens_food *food, cut_faces *cuts) {
    ENS_SCRATCH(scratch);
    ens_mesh *parts = ENS_NEW(&scratch, ens_mesh, food->pieces.count);
    *cuts = (cut_faces){ENS_NEW(arena, ens_indices, food->pieces.count)};
    if (!parts || !cuts->of_piece)
        return ENSUE_NO_MEMORY;
    for (size_t k = 0; k < food->pieces.count; k++) {
        const ens_mesh *mesh = &food->pieces.at[k].mesh;
        const ens_attribute *labels = ens_mesh_find(mesh, ENS_MATERIAL);
        ens_indices *faces = &cuts->of_piece[k];
        for (uint32_t f = 0; labels && f < mesh->face_count; f++)
            if (labels->labels[f] == (int32_t)food->materials.count - 1)
                ENS_TRY(ENS_PUSH(arena, *faces, f));
        if (faces->count)
            ENS_TRY(ens_mesh_take_faces(&scratch, mesh, faces->at, faces->count, &parts[k], NULL));
        if (food->pieces.at[k].replaced == INFINITY)
            cuts->area += ens_mesh_area(&parts[k]) / 2;
    }
    return ens_mesh_merge(arena, parts, food->pieces.count, &cuts->all);
}

// Gives the mesh its own copy of an attribute, on corners. NULL when memory runs out.
static float *corner_copy(ens_arena *arena, ens_mesh *mesh, const char *name, ens_role role,
                          uint32_t width) {
    const ens_mesh old = *mesh;
    const ens_attribute *from = ens_mesh_find(&old, name);
    float *values = ens_mesh_add_values(arena, mesh, name, ENS_ON_CORNERS, role, width);
    for (uint32_t f = 0; values && from && from->width == width && f < old.face_count; f++)
        for (uint32_t c = old.face_start[f]; c < old.face_start[f + 1]; c++)
            memcpy(&values[width * c], &from->values[width * ens_element_at(&old, from, f, c)],
                   width * sizeof *values);
    return values;
}

// The outside's vertex colours would multiply the inside's.
static ensue_status whiten(ens_arena *arena, const ens_indices *faces, ens_mesh *mesh) {
    if (!faces->count || !ens_mesh_find(mesh, ENS_COLOR))
        return ENSUE_OK;
    float *colors = corner_copy(arena, mesh, ENS_COLOR, ENS_ROLE_COLOR, 4);
    if (!colors)
        return ENSUE_NO_MEMORY;
    for (const uint32_t *f = faces->at; f < faces->at + faces->count; f++)
        for (size_t k = 4 * (size_t)mesh->face_start[*f]; k < 4 * (size_t)mesh->face_start[*f + 1];
             k++)
            colors[k] = 1;
    return ENSUE_OK;
}

static ensue_status unwrap(ens_arena *arena, const cut_faces *cuts, const ens_charts *charts,
                           const ens_atlas *atlas, ens_food *food) {
    const uint32_t *chart = charts->of_face;
    for (size_t k = 0; k < food->pieces.count; k++) {
        ens_mesh *mesh = &food->pieces.at[k].mesh;
        const ens_indices *faces = &cuts->of_piece[k];
        if (!faces->count)
            continue;
        float *uvs = corner_copy(arena, mesh, ENS_UV, ENS_ROLE_UV, 2);
        if (!uvs)
            return ENSUE_NO_MEMORY;
        for (const uint32_t *f = faces->at; f < faces->at + faces->count; f++, chart++)
            for (uint32_t c = mesh->face_start[*f]; c < mesh->face_start[*f + 1]; c++) {
                const ens_d2 uv =
                    ens_atlas_uv(atlas, charts, *chart, to_d3(mesh->points[mesh->corner_point[c]]));
                uvs[2 * c] = (float)uv.x;
                uvs[2 * c + 1] = (float)uv.y;
            }
    }
    return ENSUE_OK;
}

// ---- The texture

static ensue_status lay_out(const ens_chop *chop, ens_arena *arena, const ens_food *food,
                            const ens_core *core, const cut_faces *cuts, ens_charts *charts,
                            ens_atlas *atlas) {
    const int asked = food->settings.inside_resolution;
    const uint32_t resolution = asked ? (uint32_t)asked : DEFAULT_RESOLUTION;
    const double pixel =
        fmax(sqrt(cuts->area) / resolution, asked ? 0 : core->radius / DEFAULT_PIXELS_A_RADIUS);
    const double across = box_diagonal(ens_mesh_box(&cuts->all));
    const double cell = fmax(fmax(core->radius / CELLS_A_RADIUS, across / MOST_CELLS_ACROSS),
                             LEAST_PIXELS_A_CELL * pixel);
    ENS_TRY(ens_charts_create(arena, &cuts->all, cell, core->axis, charts));
    ENS_TRY(ens_atlas_pack(arena, charts, cell / pixel, resolution, atlas));
    if (!atlas->width)
        return ens_fail(chop->context, ENSUE_BAD_SETTING,
                        "the %zu patches of %s's cuts do not fit in a texture of %u pixels a side; "
                        "raise --inside-resolution, or use --inside plain",
                        charts->list.count, food->object->name, resolution);
    return ENSUE_OK;
}

static ensue_status paint(const ens_chop *chop, const ens_interior *interior,
                          const ens_charts *charts, const ens_atlas *atlas,
                          ens_material *material) {
    ENS_SCRATCH(scratch);
    uint8_t *pixels;
    ens_image *image = ENS_NEW(chop->arena, ens_image, 1);
    if (!image)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_paint_atlas(chop->context, &scratch, interior, charts, atlas, &pixels));
    ENS_TRY(ens_image_encode_grainy(chop->arena, material->name, pixels, atlas->width,
                                    atlas->height, image));
    ens_texture *texture = &material->textures[ENS_TEXTURE_COLOR];
    texture->image = image;
    texture->wrap_u = texture->wrap_v = ENS_CLAMP;
    return ENSUE_OK;
}

// The UVs are the same whether or not the picture is wanted.
static ensue_status bake(const ens_chop *chop, const ens_interior *interior, const cut_faces *cuts,
                         ens_food *food, ens_material *material) {
    ENS_SCRATCH(scratch);
    ens_charts charts;
    ens_atlas atlas;
    ENS_TRY(lay_out(chop, &scratch, food, &interior->core, cuts, &charts, &atlas));
    if (!chop->shot->skips_textures)
        ENS_TRY(paint(chop, interior, &charts, &atlas, material));
    return unwrap(chop->arena, cuts, &charts, &atlas, food);
}

static ensue_status shade_food(const ens_chop *chop, ens_food *food) {
    ENS_SCRATCH(scratch);
    ens_interior interior;
    cut_faces cuts;
    ens_material *material = ENS_NEW(chop->arena, ens_material, 1);
    const char *name = ens_format(chop->arena, "%s_inside", food->object->name);
    if (!material || !name)
        return ENSUE_NO_MEMORY;
    ENS_TRY(choose_recipe(chop, &scratch, food, &interior));
    ENS_TRY(study_food(chop, &scratch, food, &interior));
    ENS_TRY(find_cut_faces(&scratch, food, &cuts));
    for (size_t k = 0; k < food->pieces.count; k++)
        ENS_TRY(whiten(chop->arena, &cuts.of_piece[k], &food->pieces.at[k].mesh));

    const bool textured = interior.recipe->color && cuts.all.face_count;
    const ens_d3 color = textured ? d3(1, 1, 1) : ens_color_to_linear(interior.flavor.flesh);
    const double roughness = food->settings.inside_roughness;
    *material = ens_material_default(name);
    for (int channel = 0; channel < 3; channel++)
        material->color[channel] = (float)d3_at(color, channel);
    material->roughness = (float)(isnan(roughness) ? interior.recipe->roughness : roughness);
    if (textured)
        ENS_TRY(bake(chop, &interior, &cuts, food, material));
    food->materials.at[food->materials.count - 1] = material;
    return ENSUE_OK;
}

ensue_status ens_chop_shade(ens_chop *chop) {
    const double since = ens_now();
    for (size_t f = 0; f < chop->foods.count; f++) {
        ENS_TRY(ens_progress(chop->context, "shading", (double)f / (double)chop->foods.count));
        ENS_TRY(shade_food(chop, &chop->foods.at[f]));
        ENS_TRY(ens_chop_crease(chop, &chop->foods.at[f]));
    }
    ens_record_time(chop->context, "shade", since);
    return ENSUE_OK;
}
