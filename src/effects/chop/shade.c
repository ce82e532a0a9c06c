// The shading stage: the material and colours of the cut faces.
#include "base/random.h"
#include "effects/chop/food.h"
#include "geometry/measure.h"
#include <string.h>

enum { COLOR_SAMPLES = 2000 };

#define COLOR_LIKENESS 0.2 // in sRGB: colours nearer than this count as shades of one
#define FLESH_BRIGHTNESS 0.93
#define FLESH_CREAM 0.3 // the share of cream in the flesh
static const ens_d3 CREAM = {1, 0.93, 0.66};

#define RING_WOBBLE 0.035 // in depths
#define MOTTLE 0.045      // in sRGB

static ens_d3 to_linear(ens_d3 srgb) {
    return d3(ens_srgb_to_linear((float)srgb.x), ens_srgb_to_linear((float)srgb.y),
              ens_srgb_to_linear((float)srgb.z));
}

// ---- A colour like the outside's

typedef struct palette {
    const ens_food *food;
    ens_pixels *textures; // one a material, decoded when first needed
    ens_arena *arena;
} palette;

static ens_d2 face_uv(const ens_mesh *mesh, const ens_attribute *uvs, uint32_t face) {
    ens_d2 sum = {0};
    for (uint32_t c = mesh->face_start[face]; c < mesh->face_start[face + 1]; c++) {
        const float *uv = &uvs->values[2 * ens_element_at(mesh, uvs, face, c)];
        sum = d2_add(sum, d2(uv[0], uv[1]));
    }
    return d2_scale(sum, 1.0 / ens_face_size(mesh, face));
}

static ensue_status texture_color(const palette *p, int32_t label, uint32_t face, ens_d3 *color) {
    const ens_mesh *mesh = &p->food->mover.rest;
    const ens_texture *texture = &p->food->materials.at[label]->textures[ENS_TEXTURE_COLOR];
    const char *set = texture->uv_set ? ens_format(p->arena, "uv%u", texture->uv_set) : ENS_UV;
    if (!set)
        return ENSUE_NO_MEMORY;
    const ens_attribute *uvs = ens_mesh_find(mesh, set);
    *color = d3(1, 1, 1);
    if (!texture->image || !texture->image->decode || !uvs)
        return ENSUE_OK;
    ens_pixels *pixels = &p->textures[label];
    if (!pixels->width) {
        const ensue_status status =
            texture->image->decode(p->food->mover.context, p->arena, texture->image, pixels);
        if (status == ENSUE_NO_MEMORY)
            return status;
        if (status != ENSUE_OK) // a picture that cannot be read is no reason not to cut
            *pixels = (ens_pixels){.width = 1};
    }
    if (!pixels->rgba)
        return ENSUE_OK;
    const ens_d2 uv = face_uv(mesh, uvs, face);
    const double u = uv.x * texture->scale[0], v = (1 - uv.y) * texture->scale[1];
    const double cosine = cosf(texture->rotation), sine = sinf(texture->rotation);
    float rgba[4];
    ens_pixels_sample(pixels, cosine * u + sine * v + texture->offset[0],
                      1 - (cosine * v - sine * u + texture->offset[1]), rgba);
    *color = to_linear(d3(rgba[0], rgba[1], rgba[2]));
    return ENSUE_OK;
}

// In sRGB.
static ensue_status face_color(const palette *p, uint32_t face, ens_d3 *color) {
    const ens_mesh *mesh = &p->food->mover.rest;
    const ens_attribute *labels = ens_mesh_find(mesh, ENS_MATERIAL);
    const ens_attribute *tints = ens_mesh_find(mesh, ENS_COLOR);
    const int32_t label = labels && labels->labels[face] > 0 ? labels->labels[face] : 0;
    ens_d3 linear;
    ENS_TRY(texture_color(p, label, face, &linear));
    const float *factor = p->food->materials.at[label]->color;
    linear = d3_mul(linear, d3(factor[0], factor[1], factor[2]));
    if (tints) {
        const float *tint =
            &tints->values[4 * ens_element_at(mesh, tints, face, mesh->face_start[face])];
        linear = d3_mul(linear, d3(tint[0], tint[1], tint[2]));
    }
    *color = d3(ens_linear_to_srgb((float)linear.x), ens_linear_to_srgb((float)linear.y),
                ens_linear_to_srgb((float)linear.z));
    return ENSUE_OK;
}

// The mean of the colours that are like the commonest one: a carrot's leaves must not muddy it.
static ens_d3 dominant(const ens_d3 *colors, size_t count) {
    ens_d3 best = {0};
    size_t most = 0;
    for (size_t candidate = 0; candidate < count; candidate += 1 + count / 64) {
        ens_d3 sum = {0};
        size_t alike = 0;
        for (size_t k = 0; k < count; k++)
            if (d3_distance(colors[k], colors[candidate]) < COLOR_LIKENESS) {
                sum = d3_add(sum, colors[k]);
                alike++;
            }
        if (alike > most) {
            most = alike;
            best = d3_scale(sum, 1.0 / (double)alike);
        }
    }
    return best;
}

static ensue_status flesh_color(const ens_food *food, ens_d3 *flesh) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = &food->mover.rest;
    const palette p = {food, ENS_NEW(&scratch, ens_pixels, food->materials.count), &scratch};
    ens_d3 *colors = ENS_NEW(&scratch, ens_d3, COLOR_SAMPLES);
    if (!p.textures || !colors)
        return ENSUE_NO_MEMORY;
    const double area_per_sample = ens_mesh_area(mesh) / COLOR_SAMPLES;
    size_t count = 0;
    double area = 0;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        area += d3_length(ens_face_area_vector(mesh, f));
        while (count < COLOR_SAMPLES && ((double)count + 0.5) * area_per_sample < area)
            ENS_TRY(face_color(&p, f, &colors[count++]));
    }
    // The skin's hue, brightened and mixed with cream.
    const ens_d3 skin = dominant(colors, count);
    const double brightest = fmax(skin.x, fmax(skin.y, skin.z));
    const ens_d3 bright =
        brightest > 0 ? d3_scale(skin, fmax(FLESH_BRIGHTNESS / brightest, 1)) : CREAM;
    *flesh = d3_lerp(bright, CREAM, FLESH_CREAM);
    return ENSUE_OK;
}

// ---- Rings

// `rings` holds a depth and a colour, over and over.
static ens_d3 ring_color(const ens_numbers *rings, double depth) {
    size_t k = 0;
    while (k + 8 < rings->count && rings->at[k + 4] < depth)
        k += 4;
    const double *a = &rings->at[k], *b = a + 4;
    return d3_lerp(d3(a[1], a[2], a[3]), d3(b[1], b[2], b[3]), ens_smoothstep(a[0], b[0], depth));
}

static ensue_status read_rings(const ens_chop *chop, const char *text, ens_numbers *rings) {
    ENS_TRY(ens_chop_read_list(chop->context, chop->arena, "inside-rings", text, 4,
                               "0:0.2,0.5,0.1,0.1:0.9,1,0.7", rings));
    for (size_t k = 0; k < rings->count; k++)
        if (rings->at[k] < 0 || rings->at[k] > 1 ||
            (k % 4 == 0 && k && rings->at[k] <= rings->at[k - 4]))
            return ens_fail(chop->context, ENSUE_BAD_SETTING,
                            "--inside-rings takes rising depths and colours, all from 0 to 1, not "
                            "\"%s\"",
                            text);
    return ENSUE_OK;
}

static double deepest_cut(const ens_food *food) {
    double deepest = 0;
    for (size_t k = 0; k < food->pieces.count; k++) {
        const ens_mesh *mesh = &food->pieces.at[k].mesh;
        const ens_attribute *depths = ens_mesh_find(mesh, "surface_distance");
        for (uint32_t p = 0; depths && p < mesh->point_count; p++)
            deepest = fmax(deepest, depths->values[p]);
    }
    return deepest;
}

// Noise in the rest space makes the rings uneven, and alike on both sides of a cut.
static ens_d3 flesh_at(const ens_numbers *rings, uint64_t seed, ens_d3 place, double depth) {
    const double wobble = RING_WOBBLE * ens_noise(seed, d3_scale(place, 4.5));
    const ens_d3 color = ring_color(rings, depth + wobble * ens_smoothstep(0, 0.3, depth));
    const double mottle = 1 - MOTTLE * (1 + ens_noise(seed + 1, d3_scale(place, 9))) / 2;
    return to_linear(d3_scale(color, mottle));
}

static ensue_status paint_rings(const ens_chop *chop, const ens_food *food,
                                const ens_numbers *rings, double deepest, ens_mesh *mesh) {
    const ens_mesh old = *mesh;
    const ens_attribute *tints = ens_mesh_find(&old, ENS_COLOR);
    const ens_attribute *labels = ens_mesh_find(&old, ENS_MATERIAL);
    const ens_attribute *depths = ens_mesh_find(&old, "surface_distance");
    float *colors =
        ens_mesh_add_values(chop->arena, mesh, ENS_COLOR, ENS_ON_CORNERS, ENS_ROLE_COLOR, 4);
    if (!colors)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        const bool inside =
            labels && depths && labels->labels[f] == (int32_t)food->materials.count - 1;
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            const uint32_t p = mesh->corner_point[c];
            const ens_d3 color = inside ? flesh_at(rings, chop->shot->seed,
                                                   d3_scale(to_d3(mesh->points[p]), 1 / deepest),
                                                   depths->values[p] / deepest)
                                        : d3(1, 1, 1);
            const float plain[4] = {(float)color.x, (float)color.y, (float)color.z, 1};
            memcpy(&colors[4 * c],
                   tints && !inside ? &tints->values[4 * ens_element_at(&old, tints, f, c)] : plain,
                   sizeof plain);
        }
    }
    return ENSUE_OK;
}

static ensue_status shade_food(const ens_chop *chop, ens_food *food) {
    const ens_chop_settings *settings = &food->settings;
    ens_d3 color = settings->inside_color;
    if (settings->inside_rings) {
        ens_numbers rings;
        ENS_TRY(read_rings(chop, settings->inside_rings, &rings));
        const double deepest = fmax(deepest_cut(food), 1e-6 * cbrt(food->pieces.at[0].volume));
        for (size_t k = 0; k < food->pieces.count; k++)
            ENS_TRY(paint_rings(chop, food, &rings, deepest, &food->pieces.at[k].mesh));
        color = d3(1, 1, 1);
    } else if (!d3_finite(color)) {
        ENS_TRY(flesh_color(food, &color));
    }
    ens_material *inside = ENS_NEW(chop->arena, ens_material, 1);
    const char *name = ens_format(chop->arena, "%s_inside", food->object->name);
    if (!inside || !name)
        return ENSUE_NO_MEMORY;
    *inside = ens_material_default(name);
    color = to_linear(color);
    for (int channel = 0; channel < 3; channel++)
        inside->color[channel] = (float)d3_at(color, channel);
    inside->roughness = (float)settings->inside_roughness;
    food->materials.at[food->materials.count - 1] = inside;
    return ENSUE_OK;
}

ensue_status ens_chop_shade(ens_chop *chop) {
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(shade_food(chop, &chop->foods.at[f]));
    return ENSUE_OK;
}
