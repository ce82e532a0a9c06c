#include "geometry/reshape.h"

#include "geometry/wedges.h"
#include <string.h>

// The first triangle of a face, as two sides and its unit normal.
static ens_affine face_frame(const ens_mesh *mesh, const ens_v3 *points, uint32_t face) {
    const uint32_t *corners = mesh->corner_point + mesh->face_start[face];
    const ens_d3 first = to_d3(points[corners[0]]);
    const ens_d3 x = d3_sub(to_d3(points[corners[ens_face_size(mesh, face) / 2]]), first);
    const ens_d3 y = d3_sub(to_d3(points[corners[ens_face_size(mesh, face) - 1]]), first);
    return (ens_affine){x, y, d3_unit(d3_cross(x, y))};
}

// How a face was stretched and turned. `area` is 0 for a face that has none.
typedef struct strain {
    ens_affine vectors, normals;
    double area;
    bool moved;
} strain;

static strain strain_of(const ens_mesh *mesh, const ens_v3 *points, uint32_t face) {
    strain found = {affine_identity(), affine_identity()};
    for (uint32_t c = mesh->face_start[face]; c < mesh->face_start[face + 1]; c++)
        found.moved |=
            !v3_equal(points[mesh->corner_point[c]], mesh->points[mesh->corner_point[c]]);
    const ens_affine before = face_frame(mesh, mesh->points, face);
    found.area = affine_determinant(&before);
    if (!found.moved || !(found.area > 0))
        return found;
    // A sliver's own normal is mostly rounding, so it has a say by its area alone.
    const ens_affine after = face_frame(mesh, points, face);
    const ens_d3 rows[3] = {d3_scale(d3_cross(before.y, before.z), 1 / found.area),
                            d3_scale(d3_cross(before.z, before.x), 1 / found.area), before.z};
    const ens_affine undo = {{rows[0].x, rows[1].x, rows[2].x},
                             {rows[0].y, rows[1].y, rows[2].y},
                             {rows[0].z, rows[1].z, rows[2].z}};
    found.vectors = affine_mul(&after, &undo);
    found.normals = affine_for_normals(&found.vectors);
    return found;
}

typedef struct turned {
    ens_d3 sum;
    bool moved;
} turned;

static ensue_status turn_attribute(ens_arena *arena, const strain *strains, ens_attribute from,
                                   ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    ens_wedges wedges = {mesh->point_count, mesh->corner_point};
    if (from.domain == ENS_ON_CORNERS)
        ENS_TRY(ens_wedges_find(&scratch, mesh, from.values, from.width * sizeof(float), &wedges));
    turned *sums = ENS_NEW(&scratch, turned, wedges.count);
    const size_t count = ens_domain_size(mesh, from.domain);
    ens_attribute to = from;
    to.values = ens_copy(arena, from.values, count * from.width, sizeof(float));
    if (!sums || !to.values)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        const ens_affine *by =
            from.role == ENS_ROLE_NORMAL ? &strains[f].normals : &strains[f].vectors;
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            const float *value =
                from.values + (size_t)ens_element_at(mesh, &from, f, c) * from.width;
            const ens_d3 now = d3_unit(affine_vector(by, d3(value[0], value[1], value[2])));
            turned *wedge = &sums[wedges.of_corner[c]];
            wedge->sum = d3_madd(wedge->sum, now, strains[f].area);
            wedge->moved |= strains[f].moved;
        }
    }
    for (size_t k = 0; k < count; k++) {
        const turned *wedge = &sums[from.domain == ENS_ON_CORNERS ? wedges.of_corner[k] : k];
        const ens_v3 unit = to_v3(d3_unit(wedge->sum));
        if (wedge->moved && d3_length(wedge->sum) > 0)
            memcpy(to.values + k * from.width, &unit, sizeof unit);
    }
    return ens_mesh_set(arena, mesh, to);
}

ensue_status ens_mesh_reshape(ens_arena *arena, ens_v3 *points, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    if (memcmp(points, mesh->points, mesh->point_count * sizeof *points) == 0)
        return ENSUE_OK;
    strain *strains = ENS_NEW_RAW(&scratch, strain, mesh->face_count);
    if (!strains)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        strains[f] = strain_of(mesh, points, f);
    for (uint32_t a = 0; a < mesh->attribute_count; a++) {
        const ens_attribute from = mesh->attributes[a];
        if ((from.role == ENS_ROLE_NORMAL || from.role == ENS_ROLE_TANGENT) &&
            (from.domain == ENS_ON_POINTS || from.domain == ENS_ON_CORNERS))
            ENS_TRY(turn_attribute(arena, strains, from, mesh));
    }
    mesh->points = points;
    return ENSUE_OK;
}
