#include "effects/liquid/color.h"

#include "base/pixels.h"
#include "base/pool.h"
#include "geometry/triangulate.h"
#include "scene/texture.h"
#include <string.h>

enum { POINTS_A_CHUNK = 2048 };

// One material's colour over the rest mesh.
typedef struct paint {
    const ens_material *material;
    const ens_pixels *pixels; // NULL without a picture to read, or UVs to read it through
    const ens_attribute *uv;
} paint;

struct ens_liquid_palette {
    ens_mesh mesh;
    ens_triangles triangles;
    ens_bvh bvh;
    const ens_attribute *colors, *labels;
    paint *paints; // by material, then the default one
    size_t material_count;
    ens_v3 tint;
    float share;
};

static ensue_status load_paint(ensue_context *context, ens_arena *arena,
                               ens_liquid_palette *palette, size_t index) {
    paint *own = &palette->paints[index];
    const ens_texture *texture = &own->material->textures[ENS_TEXTURE_COLOR];
    own->uv = ens_texture_uvs(texture, &palette->mesh);
    if (!texture->image || !texture->image->decode || !own->uv)
        return ENSUE_OK;
    for (size_t i = 0; i < index; i++)
        if (palette->paints[i].pixels &&
            palette->paints[i].material->textures[ENS_TEXTURE_COLOR].image == texture->image) {
            own->pixels = palette->paints[i].pixels;
            return ENSUE_OK;
        }
    ens_pixels *pixels = ENS_NEW(arena, ens_pixels, 1);
    own->pixels = pixels;
    return pixels ? texture->image->decode(context, arena, texture->image, pixels)
                  : ENSUE_NO_MEMORY;
}

ensue_status ens_liquid_palette_create(ensue_context *context, ens_arena *arena,
                                       const ens_object *character, double rest_time,
                                       const double tint[3], double share,
                                       const ens_liquid_palette **palette) {
    ens_pose pose;
    ENS_TRY(ens_object_world_pose(context, character, rest_time, arena, &pose));
    ens_liquid_palette *made = ENS_NEW(arena, ens_liquid_palette, 1);
    paint *paints = ENS_NEW(arena, paint, character->materials.count + 1);
    if (!made || !paints)
        return ENSUE_NO_MEMORY;
    *made = (ens_liquid_palette){.mesh = pose.mesh,
                                 .colors = ens_mesh_find(&pose.mesh, ENS_COLOR),
                                 .labels = ens_mesh_find(&pose.mesh, ENS_MATERIAL),
                                 .paints = paints,
                                 .material_count = character->materials.count,
                                 .tint = to_v3(d3(tint[0], tint[1], tint[2])),
                                 .share = (float)share};
    *palette = made;
    for (size_t i = 0; i <= made->material_count; i++) {
        paints[i].material = ens_object_material(character, (int32_t)i);
        ENS_TRY(load_paint(context, arena, made, i));
    }
    return ens_bvh_build_mesh(arena, &made->mesh, &made->triangles, &made->bvh);
}

static float attribute_at(const ens_liquid_palette *palette, const ens_attribute *attribute,
                          const ens_hit *hit, uint32_t component) {
    float sum = 0;
    for (int i = 0; i < 3; i++) {
        const size_t element =
            ens_element_at(&palette->mesh, attribute, palette->triangles.face[hit->triangle],
                           palette->triangles.corners[hit->triangle][i]);
        sum += hit->weight[i] * attribute->values[element * attribute->width + component];
    }
    return sum;
}

static ens_v3 picture_at(const paint *own, double u, double v) {
    const ens_texture *texture = &own->material->textures[ENS_TEXTURE_COLOR];
    const ens_v3 srgb = ens_texture_color(texture, own->pixels, u, v);
    return v3(ens_srgb_to_linear(srgb.x), ens_srgb_to_linear(srgb.y), ens_srgb_to_linear(srgb.z));
}

static ens_v3 color_at(const ens_liquid_palette *palette, ens_v3 rest) {
    ens_hit hit;
    if (!ens_bvh_closest(&palette->bvh, rest, INFINITY, &hit))
        return palette->tint;
    const size_t label =
        palette->labels ? (size_t)palette->labels->labels[palette->triangles.face[hit.triangle]]
                        : 0;
    const paint *own =
        &palette->paints[label < palette->material_count ? label : palette->material_count];
    ens_v3 color = v3(own->material->color[0], own->material->color[1], own->material->color[2]);
    if (own->pixels)
        color = v3_mul(color, picture_at(own, attribute_at(palette, own->uv, &hit, 0),
                                         attribute_at(palette, own->uv, &hit, 1)));
    if (palette->colors)
        color = v3_mul(color, v3(attribute_at(palette, palette->colors, &hit, 0),
                                 attribute_at(palette, palette->colors, &hit, 1),
                                 attribute_at(palette, palette->colors, &hit, 2)));
    return color;
}

typedef struct painting {
    const ens_liquid_palette *palette;
    const ens_liquid_result *result;
    ens_v3 *spots;
} painting;

static ensue_status paint_points(void *user, size_t begin, size_t end) {
    const painting *job = user;
    for (size_t p = begin; p < end; p++) {
        ens_v3 own = color_at(job->palette, job->result->rest[0][p]);
        if (job->result->fades)
            own = v3_lerp(own, color_at(job->palette, job->result->rest[1][p]),
                          job->result->fades[p]);
        job->spots[p] = v3_lerp(job->palette->tint, own, job->palette->share);
    }
    return ENSUE_OK;
}

// Each point sees one spot of the picture, so fine patterns would crawl. This gives it the mean of
// the triangles round it.
static void soften(const ens_surface *surface, const ens_v3 *spots, float (*colors)[4]) {
    memset(colors, 0, surface->point_count * sizeof *colors);
    for (uint32_t t = 0; t < surface->triangle_count; t++) {
        const uint32_t *corner = surface->triangles[t];
        const ens_v3 sum = v3_add(spots[corner[0]], v3_add(spots[corner[1]], spots[corner[2]]));
        for (int i = 0; i < 3; i++)
            for (int channel = 0; channel < 4; channel++)
                colors[corner[i]][channel] += channel < 3 ? v3_at(sum, channel) : 3;
    }
    for (uint32_t p = 0; p < surface->point_count; p++)
        for (int channel = 0; channel < 4; channel++)
            colors[p][channel] /= colors[p][3];
}

ensue_status ens_liquid_paint(ensue_context *context, const ens_liquid_palette *palette,
                              const ens_liquid_result *result, float *colors) {
    ENS_SCRATCH(scratch);
    painting job = {palette, result, ENS_NEW_RAW(&scratch, ens_v3, result->surface.point_count)};
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(
        ens_parallel_for(context, result->surface.point_count, POINTS_A_CHUNK, paint_points, &job));
    soften(&result->surface, job.spots, (float(*)[4])colors);
    return ENSUE_OK;
}
