#include "geometry/combine.h"

#include "geometry/normals.h"
#include <string.h>

// Labels are copied as bytes, so they pass through the float pointer unharmed.
static void copy_element(const ens_attribute *to, size_t index, const ens_attribute *from,
                         size_t from_index) {
    uint32_t width = from->width < to->width ? from->width : to->width;
    memcpy(to->values + index * to->width, from->values + from_index * from->width,
           width * sizeof(float));
}

// What an element holds when nothing says otherwise. It arrives as zeros.
static void fill_blank(const ens_attribute *attribute, size_t index) {
    float *value = attribute->values + index * attribute->width;
    for (uint32_t i = 0; attribute->role == ENS_ROLE_COLOR && i < attribute->width; i++)
        value[i] = 1;
    if (attribute->role == ENS_ROLE_TANGENT)
        value[0] = value[3] = 1;
}

// Adds an attribute of zeros that is otherwise like `model`.
static ensue_status add_like(ens_arena *arena, ens_mesh *mesh, const ens_attribute *model,
                             ens_attribute *added) {
    *added = *model;
    added->values =
        ens_mesh_add_values(arena, mesh, model->name, model->domain, model->role, model->width);
    return added->values ? ENSUE_OK : ENSUE_NO_MEMORY;
}

static ensue_status reverse_faces(ens_arena *arena, ens_mesh *mesh) {
    const ens_mesh from = *mesh;
    uint32_t *mirror = ENS_NEW_RAW(arena, uint32_t, from.corner_count);
    mesh->corner_point = ENS_NEW_RAW(arena, uint32_t, from.corner_count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t f = 0; f < from.face_count; f++) {
        uint32_t first = from.face_start[f], end = from.face_start[f + 1];
        for (uint32_t c = first; c < end; c++) {
            mirror[c] = c == first ? c : first + end - c;
            mesh->corner_point[c] = from.corner_point[mirror[c]];
        }
    }
    for (uint32_t i = 0; i < from.attribute_count; i++) {
        if (from.attributes[i].domain != ENS_ON_CORNERS)
            continue;
        ens_attribute reversed;
        ENS_TRY(add_like(arena, mesh, &from.attributes[i], &reversed));
        for (uint32_t c = 0; c < from.corner_count; c++)
            copy_element(&reversed, c, &from.attributes[i], mirror[c]);
    }
    ens_release(arena, mirror);
    return ENSUE_OK;
}

static ensue_status turn_attribute(ens_arena *arena, ens_mesh *mesh, const ens_attribute *from,
                                   const ens_affine *transform) {
    ens_affine turn = from->role == ENS_ROLE_NORMAL ? affine_for_normals(transform) : *transform;
    float handedness = affine_determinant(transform) < 0 ? -1 : 1;
    ens_attribute turned;
    ENS_TRY(add_like(arena, mesh, from, &turned));
    for (size_t i = 0, count = ens_domain_size(mesh, from->domain); i < count; i++) {
        const float *in = from->values + i * from->width;
        float *out = turned.values + i * from->width;
        ens_d3 v = affine_vector(&turn, d3(in[0], in[1], in[2]));
        v = from->role == ENS_ROLE_VECTOR ? v : d3_unit(v);
        out[0] = (float)v.x, out[1] = (float)v.y, out[2] = (float)v.z;
        if (from->role == ENS_ROLE_TANGENT)
            out[3] = in[3] * handedness;
    }
    return ENSUE_OK;
}

ensue_status ens_mesh_transform(ens_arena *arena, const ens_mesh *from, const ens_affine *transform,
                                ens_mesh *mesh) {
    const ens_mesh source = *from;
    *mesh = source;
    ens_affine shift = affine_identity();
    if (affine_equal(transform, &shift))
        return ENSUE_OK;
    mesh->points = ENS_NEW_RAW(arena, ens_v3, source.point_count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t p = 0; p < source.point_count; p++)
        mesh->points[p] = to_v3(affine_point(transform, to_d3(source.points[p])));
    shift.origin = transform->origin;
    if (affine_equal(transform, &shift))
        return ENSUE_OK;
    for (uint32_t i = 0; i < source.attribute_count; i++) {
        ens_role role = source.attributes[i].role;
        if (role == ENS_ROLE_NORMAL || role == ENS_ROLE_TANGENT || role == ENS_ROLE_VECTOR)
            ENS_TRY(turn_attribute(arena, mesh, &source.attributes[i], transform));
    }
    return affine_determinant(transform) < 0 ? reverse_faces(arena, mesh) : ENSUE_OK;
}

static ensue_status merge_topology(ens_arena *arena, const ens_mesh *meshes, size_t count,
                                   ens_mesh *merged) {
    size_t points = 0, faces = 0, corners = 0, edges = 0;
    for (const ens_mesh *part = meshes; part < meshes + count; part++) {
        points += part->point_count;
        faces += part->face_count;
        corners += part->corner_count;
        edges += part->edge_count;
    }
    ENS_TRY(ens_mesh_create(arena, points, faces, corners, merged));
    merged->edges = ENS_NEW_RAW(arena, ens_edge, edges);
    ENS_TRY(ens_arena_status(arena));
    uint32_t point = 0, face = 0, corner = 0;
    for (const ens_mesh *part = meshes; part < meshes + count; part++) {
        for (uint32_t f = 0; f < part->face_count; f++)
            merged->face_start[++face] = corner + part->face_start[f + 1];
        for (uint32_t c = 0; c < part->corner_count; c++)
            merged->corner_point[corner++] = point + part->corner_point[c];
        for (uint32_t e = 0; e < part->edge_count; e++)
            merged->edges[merged->edge_count++] =
                (ens_edge){point + part->edges[e].a, point + part->edges[e].b};
        for (uint32_t p = 0; p < part->point_count; p++)
            merged->points[point++] = part->points[p];
    }
    return ENSUE_OK;
}

// An attribute that can hold what every mesh has under the name of `first`.
static ens_attribute common_form(const ens_mesh *meshes, size_t count, ens_attribute first) {
    for (size_t i = 0; i < count && first.domain != ENS_ON_EDGES; i++) {
        const ens_attribute *own = ens_mesh_find(&meshes[i], first.name);
        if (own ? own->domain != first.domain && own->domain != ENS_ON_EDGES
                : first.role == ENS_ROLE_NORMAL)
            first.domain = ENS_ON_CORNERS;
        if (own && own->role != first.role)
            first.role = ENS_ROLE_VALUE;
        if (own && own->width > first.width)
            first.width = own->width;
    }
    return first;
}

static void convert_element(const ens_attribute *to, size_t index, const ens_attribute *from,
                            size_t from_index) {
    if (from->role != ENS_ROLE_LABEL || to->role == ENS_ROLE_LABEL)
        copy_element(to, index, from, from_index);
    else
        for (uint32_t i = 0; i < from->width; i++)
            to->values[index * to->width + i] = (float)from->labels[from_index * from->width + i];
}

// Fills one mesh's share of a merged attribute, which `share` points at.
static ensue_status merge_share(ens_mesh part, const ens_attribute *share) {
    ENS_SCRATCH(scratch);
    if (strcmp(share->name, ENS_NORMAL) == 0 && !ens_mesh_find(&part, ENS_NORMAL))
        ENS_TRY(ens_mesh_compute_normals(&scratch, &part, ENS_CREASE_ANGLE));
    const ens_attribute *own = ens_mesh_find(&part, share->name);
    uint32_t size = ens_domain_size(&part, share->domain);
    if (own && own->domain == share->domain) {
        for (uint32_t i = 0; i < size; i++)
            convert_element(share, i, own, i);
    } else if (own && share->domain == ENS_ON_CORNERS && own->domain != ENS_ON_EDGES) {
        for (uint32_t f = 0; f < part.face_count; f++)
            for (uint32_t c = part.face_start[f]; c < part.face_start[f + 1]; c++)
                convert_element(share, c, own, ens_element_at(&part, own, f, c));
    } else {
        for (uint32_t i = 0; i < size; i++)
            fill_blank(share, i);
    }
    return ENSUE_OK;
}

ensue_status ens_mesh_merge(ens_arena *arena, const ens_mesh *meshes, size_t count,
                            ens_mesh *mesh) {
    ens_mesh merged;
    ENS_TRY(merge_topology(arena, meshes, count, &merged));
    for (size_t m = 0; m < count; m++)
        for (uint32_t a = 0; a < meshes[m].attribute_count; a++) {
            if (ens_mesh_find(&merged, meshes[m].attributes[a].name))
                continue;
            ens_attribute form = common_form(meshes, count, meshes[m].attributes[a]), share;
            ENS_TRY(add_like(arena, &merged, &form, &share));
            for (size_t i = 0; i < count; i++) {
                ENS_TRY(merge_share(meshes[i], &share));
                share.values += (size_t)ens_domain_size(&meshes[i], share.domain) * share.width;
            }
        }
    *mesh = merged;
    return ENSUE_OK;
}

static void blend_element(const ens_mesh *mesh, const ens_attribute *from, const ens_blend *blend,
                          const ens_attribute *to, size_t index) {
    size_t source[3];
    int heaviest = 0;
    for (int k = 0; k < 3; k++) {
        uint32_t corner = blend->corner[blend->weight[k] != 0 ? k : 0];
        source[k] = from->domain == ENS_ON_POINTS ? mesh->corner_point[corner] : corner;
        heaviest = blend->weight[k] > blend->weight[heaviest] ? k : heaviest;
    }
    copy_element(to, index, from, source[heaviest]);
    if (from->role == ENS_ROLE_LABEL || blend->weight[heaviest] == 1)
        return;
    float *value = to->values + index * to->width;
    bool is_direction = from->role == ENS_ROLE_NORMAL || from->role == ENS_ROLE_TANGENT;
    for (uint32_t i = 0; i < (is_direction ? 3 : to->width); i++) {
        value[i] = 0;
        for (int k = 0; k < 3; k++)
            value[i] += blend->weight[k] * from->values[source[k] * from->width + i];
    }
    if (is_direction) {
        ens_v3 unit = v3_unit(v3(value[0], value[1], value[2]));
        memcpy(value, &unit, sizeof unit);
    }
}

ensue_status ens_mesh_carry(ens_arena *arena, const ens_mesh *from, const ens_origins *origins,
                            ens_mesh *mesh) {
    for (uint32_t a = 0; a < from->attribute_count; a++) {
        const ens_attribute *source = &from->attributes[a];
        if (source->domain == ENS_ON_EDGES)
            continue;
        ens_attribute carried;
        ENS_TRY(add_like(arena, mesh, source, &carried));
        bool on_faces = source->domain == ENS_ON_FACES;
        const ens_blend *blends =
            source->domain == ENS_ON_POINTS ? origins->points : origins->corners;
        for (uint32_t i = 0, count = ens_domain_size(mesh, source->domain); i < count; i++) {
            if ((on_faces ? origins->faces[i] : blends[i].corner[0]) == ENS_NONE)
                fill_blank(&carried, i);
            else if (on_faces)
                copy_element(&carried, i, source, origins->faces[i]);
            else
                blend_element(from, source, &blends[i], &carried, i);
        }
    }
    return ENSUE_OK;
}
