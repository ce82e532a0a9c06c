#include "preview/surface.h"

#include "preview/rgb.h"

// A place on a triangle, with the change in its corners' weights towards the next pixels.
typedef struct spot {
    const ens_part *part;
    uint32_t face;
    const uint32_t *corners;
    float weights[3], across[3], down[3];
} spot;

static spot spot_of(const ens_stage *stage, const ens_ray_hit *hit) {
    const ens_part *part = &stage->parts[hit->part];
    return (spot){part,
                  part->triangles.face[hit->triangle],
                  part->triangles.corners[hit->triangle],
                  {1 - hit->u - hit->v, hit->u, hit->v}};
}

static inline const float *corner_values(const spot *at, const ens_attribute *attribute, int k) {
    const size_t element = ens_element_at(&at->part->mesh, attribute, at->face, at->corners[k]);
    return attribute->values + element * attribute->width;
}

static inline ens_v3 corner_vector(const spot *at, const ens_attribute *attribute, int k) {
    const float *values = corner_values(at, attribute, k);
    return v3(values[0], values[1], values[2]);
}

static inline ens_v3 weighted(const ens_v3 values[3], const float weights[3]) {
    return v3_madd(v3_madd(v3_scale(values[0], weights[0]), values[1], weights[1]), values[2],
                   weights[2]);
}

static ens_v3 blend_vector(const spot *at, const ens_attribute *attribute) {
    const ens_v3 values[3] = {corner_vector(at, attribute, 0), corner_vector(at, attribute, 1),
                              corner_vector(at, attribute, 2)};
    return weighted(values, at->weights);
}

static const ens_look *look_of(const spot *at) {
    const ens_part *part = at->part;
    if (!part->looks)
        return NULL;
    const ens_attribute *labels = part->materials;
    const size_t count = part->object->materials.count;
    const int32_t label =
        labels ? labels->labels[ens_element_at(&part->mesh, labels, at->face, at->corners[0])] : 0;
    return &part->looks[label >= 0 && (size_t)label < count ? (size_t)label : count];
}

static const ens_attribute *uvs_for(const spot *at, const ens_texture *texture) {
    return texture->uv_set < ENS_UV_SETS ? at->part->uvs[texture->uv_set] : NULL;
}

static ens_footprint footprint_of(const spot *at, const ens_attribute *uvs) {
    ens_footprint footprint = {0};
    for (int k = 0; uvs && k < 3; k++) {
        const float *uv = corner_values(at, uvs, k);
        for (int axis = 0; axis < 2; axis++) {
            footprint.uv[axis] += at->weights[k] * uv[axis];
            footprint.across[axis] += at->across[k] * uv[axis];
            footprint.down[axis] += at->down[k] * uv[axis];
        }
    }
    return footprint;
}

// False, leaving `rgba` alone, when the slot has no picture or the mesh no UVs for it.
static bool sample_slot(const spot *at, const ens_look *look, ens_texture_slot slot,
                        float rgba[4]) {
    const ens_texture *texture = &look->material->textures[slot];
    if (!look->maps[slot] || !uvs_for(at, texture))
        return false;
    const ens_footprint footprint = footprint_of(at, uvs_for(at, texture));
    ens_texture_sample(texture, look->maps[slot], &footprint, rgba);
    return true;
}

static ens_v3 base_color(const spot *at, const ens_look *look, float *alpha) {
    float rgba[4] = {1, 1, 1, 1};
    sample_slot(at, look, ENS_TEXTURE_COLOR, rgba);
    const ens_attribute *colors = at->part->colors;
    if (colors) {
        const float *const painted[] = {corner_values(at, colors, 0), corner_values(at, colors, 1),
                                        corner_values(at, colors, 2)};
        for (int c = 0; c < 4; c++)
            rgba[c] *= at->weights[0] * painted[0][c] + at->weights[1] * painted[1][c] +
                       at->weights[2] * painted[2][c];
    }
    for (int c = 0; c < 4; c++)
        rgba[c] = ens_saturate(rgba[c] * look->material->color[c]);
    *alpha = rgba[3];
    return v3(rgba[0], rgba[1], rgba[2]);
}

// The change in the corners' weights for a step of the ray, followed onto the triangle's plane.
static void weight_change(const ens_v3 edges[2], ens_v3 direction, ens_v3 step, float change[3]) {
    const ens_v3 for_u = v3_cross(direction, edges[1]), for_v = v3_cross(edges[0], direction);
    const float determinant = v3_dot(edges[0], for_u);
    const float scale = fabsf(determinant) > 1e-30f ? 1 / determinant : 0;
    change[1] = v3_dot(step, for_u) * scale;
    change[2] = v3_dot(step, for_v) * scale;
    change[0] = -change[1] - change[2];
}

// Moves a point of a facet out to the curved surface that its normals describe, so that facets do
// not shadow each other. After Hanika, "Hacking the Shadow Terminator".
static ens_v3 lift(ens_v3 position, const ens_v3 points[3], const ens_v3 normals[3],
                   const float weights[3]) {
    ens_v3 lifted = position;
    for (int k = 0; k < 3; k++) {
        const float depth = ens_maxf(v3_dot(v3_sub(points[k], position), normals[k]), 0);
        lifted = v3_madd(lifted, normals[k], weights[k] * depth);
    }
    return lifted;
}

float ens_clearance(ens_v3 position) {
    return 2e-5f * (1 + fabsf(position.x) + fabsf(position.y) + fabsf(position.z));
}

// Fills in the surface's shape, moves `at` to the pixel's middle, and gives the triangle's edges.
static void find_shape(const ens_ray_hit *hit, const ens_beam *beam, spot *at, ens_v3 edges[2],
                       ens_surface *surface) {
    const ens_part *part = at->part;
    const ens_v3 direction = beam->ray.direction;
    ens_v3 points[3], normals[3];
    for (int k = 0; k < 3; k++) {
        const ens_v3 point = part->mesh.points[part->triangles.points[hit->triangle][k]];
        const ens_d3 normal =
            affine_vector(&part->normals_to_stage, to_d3(corner_vector(at, part->normals, k)));
        const double length = d3_length(normal);
        points[k] = to_v3(affine_point(&part->to_stage, to_d3(point)));
        normals[k] = to_v3(d3_scale(normal, length > 0 ? 1 / length : 0));
    }
    edges[0] = v3_sub(points[1], points[0]);
    edges[1] = v3_sub(points[2], points[0]);
    const ens_v3 wound = v3_unit(v3_cross(edges[0], edges[1]));
    const bool faces_away = v3_dot(wound, direction) > 0;
    surface->is_back = faces_away != part->mirrored;
    surface->facet_normal = faces_away ? v3_neg(wound) : wound;
    if (v3_dot(weighted(normals, at->weights), surface->facet_normal) < 0)
        for (int k = 0; k < 3; k++)
            normals[k] = v3_neg(normals[k]);
    surface->position = weighted(points, at->weights);
    surface->lifted = v3_madd(lift(surface->position, points, normals, at->weights),
                              surface->facet_normal, ens_clearance(surface->position));

    weight_change(edges, direction, beam->across, at->across);
    weight_change(edges, direction, beam->down, at->down);
    for (int k = 0; k < 3; k++)
        at->weights[k] += at->across[k] * beam->shift_across + at->down[k] * beam->shift_down;
    const ens_v3 smooth = v3_unit(weighted(normals, at->weights));
    surface->smooth_normal =
        v3_dot(smooth, surface->facet_normal) > 0 ? smooth : surface->facet_normal;
    surface->normal = surface->smooth_normal;
    const ens_v3 turn_across = weighted(normals, at->across),
                 turn_down = weighted(normals, at->down);
    surface->bend = ens_saturate(
        sqrtf(ens_maxf(v3_dot(turn_across, turn_across), v3_dot(turn_down, turn_down))));
}

// The directions in which the normal map's red and green lean, for the surface's front.
static void find_tangents(const spot *at, const ens_attribute *uvs, const ens_v3 edges[2],
                          ens_v3 normal, ens_v3 *tangent, ens_v3 *bitangent) {
    const ens_part *part = at->part;
    float handedness;
    if (part->tangents) {
        *tangent =
            to_v3(d3_unit(affine_vector(&part->to_stage, to_d3(blend_vector(at, part->tangents)))));
        handedness = corner_values(at, part->tangents, 0)[3] * (part->mirrored ? -1.0f : 1.0f);
    } else {
        const float *a = corner_values(at, uvs, 0), *b = corner_values(at, uvs, 1);
        const float *c = corner_values(at, uvs, 2);
        const float area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
        *tangent = v3_madd(v3_scale(edges[0], c[1] - a[1]), edges[1], a[1] - b[1]);
        *tangent = area < 0 ? v3_neg(*tangent) : *tangent;
        handedness = part->mirrored ? -area : area;
    }
    *tangent = v3_unit(v3_madd(*tangent, normal, -v3_dot(*tangent, normal)));
    *bitangent = v3_scale(v3_cross(normal, *tangent), handedness < 0 ? -1 : 1);
}

static void apply_normal_map(const spot *at, const ens_look *look, const ens_v3 edges[2],
                             ens_surface *surface) {
    float texel[4];
    if (!sample_slot(at, look, ENS_TEXTURE_NORMAL, texel))
        return;
    const float side = surface->is_back ? -1 : 1, scale = look->material->normal_scale;
    const ens_v3 lean = v3(2 * texel[0] - 1, 2 * texel[1] - 1, 2 * texel[2] - 1);
    const ens_v3 front = v3_scale(surface->smooth_normal, side);
    ens_v3 tangent, bitangent;
    find_tangents(at, uvs_for(at, &look->material->textures[ENS_TEXTURE_NORMAL]), edges, front,
                  &tangent, &bitangent);
    const ens_v3 axes[3] = {tangent, bitangent, front};
    const float weights[3] = {lean.x * scale, lean.y * scale, ens_maxf(lean.z, 0.01f)};
    surface->normal = v3_scale(v3_unit(weighted(axes, weights)), side);
    // Filtering shortens normals that disagree (Toksvig, "Mipmapping Normal Maps"). The margin is
    // for the rounding of 8-bit maps.
    surface->bend += scale * sqrtf(ens_maxf(0.99f - v3_length(lean), 0)) / 2;
}

static void apply_material(const spot *at, const ens_look *look, ens_surface *surface) {
    const ens_material *material = look->material;
    float alpha, finish[4] = {1, 1, 1, 1}, occlusion[4] = {1}, glow[4] = {1, 1, 1, 1};
    surface->color = base_color(at, look, &alpha);
    sample_slot(at, look, ENS_TEXTURE_METAL_ROUGHNESS, finish);
    sample_slot(at, look, ENS_TEXTURE_OCCLUSION, occlusion);
    sample_slot(at, look, ENS_TEXTURE_EMISSION, glow);
    surface->alpha = material->alpha_mode == ENS_BLEND ? alpha : 1;
    surface->roughness = ens_saturate(material->roughness * finish[1]);
    surface->metallic = ens_saturate(material->metallic * finish[2]);
    surface->occlusion = ens_mixf(1, occlusion[0], material->occlusion_strength);
    surface->emission = v3(material->emission[0] * glow[0], material->emission[1] * glow[1],
                           material->emission[2] * glow[2]);
    surface->transmission = ens_saturate(material->transmission) * (1 - surface->metallic);
    surface->ior = ens_maxf(material->ior, 1);
    surface->clearcoat = ens_saturate(material->clearcoat);
    surface->clearcoat_roughness = ens_saturate(material->clearcoat_roughness);
}

static ens_v3 painted_color(const ens_stage *stage, const spot *at) {
    return ens_paint_color(stage->coloring, &at->part->paint, &at->part->mesh, at->face,
                           at->corners, at->weights);
}

void ens_surface_at(const ens_stage *stage, const ens_ray_hit *hit, const ens_beam *beam,
                    ens_surface *surface) {
    *surface = (ens_surface){.alpha = 1, .roughness = 0.7f, .occlusion = 1, .ior = 1.5f};
    spot at = spot_of(stage, hit);
    ens_v3 edges[2];
    find_shape(hit, beam, &at, edges, surface);
    const ens_look *look = look_of(&at);
    if (!look) {
        // A field glows a little, so that it can be read in cracks and shadows.
        const ens_v3 color = painted_color(stage, &at);
        surface->color = v3_scale(color, 0.85f);
        surface->emission = v3_scale(color, 0.17f);
        return;
    }
    apply_material(&at, look, surface);
    apply_normal_map(&at, look, edges, surface);
}

ens_likeness ens_likeness_at(const ens_stage *stage, const ens_ray_hit *hit) {
    const spot at = spot_of(stage, hit);
    ens_likeness likeness = {look_of(&at), blend_vector(&at, at.part->normals)};
    if (!likeness.look)
        likeness.color = painted_color(stage, &at);
    else if (at.part->colors)
        likeness.color = blend_vector(&at, at.part->colors);
    if (likeness.look && likeness.look->maps[ENS_TEXTURE_COLOR]) {
        const ens_texture *texture = &likeness.look->material->textures[ENS_TEXTURE_COLOR];
        const ens_footprint footprint = footprint_of(&at, uvs_for(&at, texture));
        likeness.uv[0] = footprint.uv[0];
        likeness.uv[1] = footprint.uv[1];
    }
    return likeness;
}

const ens_look *ens_look_at_hit(const ens_stage *stage, const ens_ray_hit *hit) {
    const spot at = spot_of(stage, hit);
    return look_of(&at);
}

bool ens_is_cut_out(const ens_stage *stage, const ens_ray_hit *hit) {
    const spot at = spot_of(stage, hit);
    const ens_look *look = look_of(&at);
    if (!look || look->material->alpha_mode == ENS_OPAQUE)
        return false;
    float alpha;
    base_color(&at, look, &alpha);
    return look->material->alpha_mode == ENS_MASK ? alpha < look->material->alpha_cutoff
                                                  : alpha <= 0;
}

ens_v3 ens_light_through(const ens_stage *stage, const ens_ray_hit *hit) {
    const spot at = spot_of(stage, hit);
    const ens_look *look = look_of(&at);
    if (!look || (look->material->alpha_mode == ENS_OPAQUE && look->material->transmission <= 0))
        return rgb_grey(0);
    const ens_material *material = look->material;
    float alpha = 1;
    ens_v3 color = v3(material->color[0], material->color[1], material->color[2]);
    // Shadow rays cross many layers, so plain glass takes its colour from one corner.
    if (material->alpha_mode != ENS_OPAQUE || look->maps[ENS_TEXTURE_COLOR])
        color = base_color(&at, look, &alpha);
    else if (at.part->colors)
        color = v3_mul(color, corner_vector(&at, at.part->colors, 0));
    if (material->alpha_mode != ENS_BLEND)
        alpha = material->alpha_mode == ENS_OPAQUE || alpha >= material->alpha_cutoff;
    // Clear things bend light away from their shadows, which is what makes those visible.
    const float unbent = 0.65f;
    const float clear = unbent * ens_saturate(material->transmission * (1 - material->metallic));
    return v3_lerp(rgb_grey(1), v3_scale(color, clear), alpha);
}
