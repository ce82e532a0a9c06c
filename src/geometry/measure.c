#include "geometry/measure.h"

ens_box ens_mesh_box(const ens_mesh *mesh) {
    ens_box box = box_empty();
    for (uint32_t p = 0; p < mesh->point_count; p++)
        box = box_with(box, mesh->points[p]);
    return box;
}

double ens_mesh_length(const ens_mesh *mesh) {
    const ens_box box = ens_mesh_box(mesh);
    const ens_v3 size = v3_sub(box.high, box.low);
    return fmaxf(size.x, fmaxf(size.y, size.z));
}

static ens_d3 corner_from(const ens_mesh *mesh, uint32_t corner, ens_d3 origin) {
    return d3_sub(to_d3(mesh->points[mesh->corner_point[corner]]), origin);
}

ens_d3 ens_face_area_vector(const ens_mesh *mesh, uint32_t face) {
    uint32_t first = mesh->face_start[face];
    ens_d3 origin = to_d3(mesh->points[mesh->corner_point[first]]), sum = {0, 0, 0};
    for (uint32_t c = first + 2; c < mesh->face_start[face + 1]; c++)
        sum = d3_add(sum, d3_cross(corner_from(mesh, c - 1, origin), corner_from(mesh, c, origin)));
    return d3_scale(sum, 0.5);
}

ens_d3 ens_face_middle(const ens_mesh *mesh, uint32_t face) {
    ens_d3 sum = {0};
    for (uint32_t c = mesh->face_start[face]; c < mesh->face_start[face + 1]; c++)
        sum = d3_add(sum, to_d3(mesh->points[mesh->corner_point[c]]));
    return d3_scale(sum, 1.0 / ens_face_size(mesh, face));
}

double ens_mesh_area(const ens_mesh *mesh) {
    double area = 0;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        area += d3_length(ens_face_area_vector(mesh, f));
    return area;
}

// Integrals of 1, of p and of p times p over a solid.
typedef struct moments {
    double volume;
    ens_d3 first;
    double second[3][3]; // 20 times over, and only up to the diagonal
} moments;

// The tetrahedron between the origin and a triangle.
static inline void add_tetrahedron(moments *sum, ens_d3 a, ens_d3 b, ens_d3 c) {
    double volume = d3_dot(a, d3_cross(b, c)) / 6;
    ens_d3 total = d3_add(d3_add(a, b), c);
    sum->volume += volume;
    sum->first = d3_madd(sum->first, total, volume / 4);
    const double p[4][3] = {
        {a.x, a.y, a.z}, {b.x, b.y, b.z}, {c.x, c.y, c.z}, {total.x, total.y, total.z}};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j <= i; j++)
            sum->second[i][j] += volume * (p[0][i] * p[0][j] + p[1][i] * p[1][j] +
                                           p[2][i] * p[2][j] + p[3][i] * p[3][j]);
}

ens_solid ens_mesh_solid(const ens_mesh *mesh) {
    if (!mesh->face_count)
        return (ens_solid){0};
    ens_d3 origin = to_d3(box_centre(ens_mesh_box(mesh))); // near, to keep the digits
    moments sum = {0};
    for (uint32_t f = 0; f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f] + 2; c < mesh->face_start[f + 1]; c++)
            add_tetrahedron(&sum, corner_from(mesh, mesh->face_start[f], origin),
                            corner_from(mesh, c - 1, origin), corner_from(mesh, c, origin));

    ens_d3 centre = sum.volume != 0 ? d3_scale(sum.first, 1 / sum.volume) : d3(0, 0, 0);
    ens_solid solid = {.volume = sum.volume, .centroid = d3_add(origin, centre)};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j <= i; j++)
            sum.second[j][i] = sum.second[i][j] =
                sum.second[i][j] / 20 - sum.volume * d3_at(centre, i) * d3_at(centre, j);
    double trace = sum.second[0][0] + sum.second[1][1] + sum.second[2][2];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            solid.inertia[i][j] = (i == j ? trace : 0) - sum.second[i][j];
    return solid;
}
