#include "effects/chop/inside/peel.h"

#include "geometry/measure.h"
#include "scene/texture.h"

enum { COLOR_SAMPLES = 2000, CANDIDATES = 64 };
#define COLOR_LIKENESS 0.2 // colours nearer than this count as shades of one

typedef struct ens_peel_paint {
    const ens_material *material; // NULL if no face has it
    const ens_attribute *uvs;
    ens_pixels pixels; // empty without a texture
} paint;

// A blend of three corners of one face.
typedef struct surface_place {
    uint32_t face;
    const uint32_t *corners;
    const float *weights;
} surface_place;

ens_d3 ens_color_to_linear(ens_d3 srgb) {
    return d3(ens_srgb_to_linear((float)srgb.x), ens_srgb_to_linear((float)srgb.y),
              ens_srgb_to_linear((float)srgb.z));
}

static size_t label_of(const ens_peel *peel, uint32_t face) {
    const size_t label = peel->labels ? (size_t)peel->labels->labels[face] : 0;
    return label < peel->paint_count ? label : 0;
}

static ensue_status load_paint(ensue_context *context, ens_arena *arena, const ens_mesh *mesh,
                               const ens_material *material, paint *loaded) {
    const ens_texture *texture = &material->textures[ENS_TEXTURE_COLOR];
    *loaded = (paint){material, ens_texture_uvs(texture, mesh)};
    if (!texture->image || !texture->image->decode || !loaded->uvs)
        return ENSUE_OK;
    // A picture that cannot be read is no reason not to cut.
    const ensue_status status =
        texture->image->decode(context, arena, texture->image, &loaded->pixels);
    return status == ENSUE_NO_MEMORY ? status : ENSUE_OK;
}

ensue_status ens_peel_create(ensue_context *context, ens_arena *arena, const ens_mesh *mesh,
                             const ens_materials *materials, ens_peel *peel) {
    *peel = (ens_peel){mesh, ens_mesh_find(mesh, ENS_MATERIAL), ens_mesh_find(mesh, ENS_COLOR),
                       materials->count, ENS_NEW(arena, paint, materials->count)};
    if (!peel->paints)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        const size_t label = label_of(peel, f);
        if (!peel->paints[label].material)
            ENS_TRY(load_paint(context, arena, mesh, materials->at[label], &peel->paints[label]));
    }
    return ENSUE_OK;
}

// An attribute's first three values.
static ens_d3 blend(const ens_mesh *mesh, const ens_attribute *attribute, surface_place place) {
    double sum[3] = {0};
    for (int k = 0; k < 3; k++) {
        const size_t element = ens_element_at(mesh, attribute, place.face, place.corners[k]);
        for (uint32_t part = 0; part < 3 && part < attribute->width; part++)
            sum[part] += place.weights[k] * attribute->values[element * attribute->width + part];
    }
    return d3(sum[0], sum[1], sum[2]);
}

static ens_d3 texture_color(const paint *p, ens_d3 uv) {
    const ens_texture *texture = &p->material->textures[ENS_TEXTURE_COLOR];
    return to_d3(ens_texture_color(texture, &p->pixels, uv.x, uv.y));
}

static ens_d3 color_at(const ens_peel *peel, surface_place place) {
    const paint *p = &peel->paints[label_of(peel, place.face)];
    ens_d3 linear = d3(p->material->color[0], p->material->color[1], p->material->color[2]);
    if (p->pixels.rgba)
        linear =
            d3_mul(linear, ens_color_to_linear(texture_color(p, blend(peel->mesh, p->uvs, place))));
    if (peel->tints)
        linear = d3_mul(linear, blend(peel->mesh, peel->tints, place));
    return d3(ens_linear_to_srgb((float)linear.x), ens_linear_to_srgb((float)linear.y),
              ens_linear_to_srgb((float)linear.z));
}

ens_d3 ens_peel_color(const ens_peel *peel, const ens_triangles *triangles, const ens_hit *place) {
    return color_at(peel, (surface_place){triangles->face[place->triangle],
                                          triangles->corners[place->triangle], place->weight});
}

// The mean of the colours that are like the commonest one: a carrot's leaves must not muddy it.
static ens_d3 dominant(const ens_d3 *colors, size_t count) {
    ens_d3 best = {0};
    size_t most = 0;
    for (size_t candidate = 0; candidate < count; candidate += 1 + count / CANDIDATES) {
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

ensue_status ens_peel_main_color(const ens_peel *peel, ens_d3 *color) {
    static const float EVENLY[] = {1 / 3.0f, 1 / 3.0f, 1 / 3.0f};
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = peel->mesh;
    ens_d3 *colors = ENS_NEW(&scratch, ens_d3, COLOR_SAMPLES);
    if (!colors)
        return ENSUE_NO_MEMORY;
    const double area_per_sample = ens_mesh_area(mesh) / COLOR_SAMPLES;
    size_t count = 0;
    double area = 0;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        const uint32_t first = mesh->face_start[f], corners[] = {first, first + 1, first + 2};
        area += d3_length(ens_face_area_vector(mesh, f));
        while (count < COLOR_SAMPLES && ((double)count + 0.5) * area_per_sample < area)
            colors[count++] = color_at(peel, (surface_place){f, corners, EVENLY});
    }
    *color = dominant(colors, count);
    return ENSUE_OK;
}
