// Catmull-Clark creases and corners.
#include "base/sort.h"
#include "geometry/normals.h"
#include "geometry/topology.h"
#include "names.h"
#include "writer.h"

static const float SAME_NORMAL = 0.94f; // the cosine of 20 degrees

typedef struct creases {
    ENS_LIST(ens_edge) edges;
    ENS_LIST(float) sharpnesses;
} creases;

static ensue_status add_crease(ens_arena *arena, creases *list, ens_edge edge, float sharpness) {
    ENS_TRY(ENS_PUSH(arena, list->edges, edge));
    return ENS_PUSH(arena, list->sharpnesses, sharpness);
}

static uint64_t key_of(ens_edge edge) {
    return edge.a < edge.b ? ens_sort_pair(edge.a, edge.b) : ens_sort_pair(edge.b, edge.a);
}

// A cut piece is creased only where it was cut. Subdividing it would round off the edges that the
// food had of its own, such as a block of cheese's, so those that are shaded as sharp are added.
static ensue_status add_hard_edges(ens_arena *arena, const ens_mesh *piece, creases *list) {
    ens_mesh mesh = *piece;
    if (!ens_mesh_find(&mesh, ENS_NORMAL))
        ENS_TRY(ens_mesh_compute_normals(arena, &mesh, ENS_CREASE_ANGLE));
    const ens_attribute *shading = ens_mesh_find(&mesh, ENS_NORMAL);
    const ens_v3 *normals = (const ens_v3 *)shading->values;
    const size_t known = list->edges.count;
    const uint32_t *twins = ens_corner_twins(arena, &mesh), *faces = ens_corner_faces(arena, &mesh);
    uint64_t *keys = ENS_NEW_RAW(arena, uint64_t, known);
    ENS_TRY(ens_arena_status(arena));
    for (size_t i = 0; i < known; i++)
        keys[i] = key_of(list->edges.at[i]);
    ens_sort(keys, known);
    for (uint32_t c = 0; c < mesh.corner_count; c++) {
        const uint32_t twin = twins[c];
        if (twin == ENS_NONE || twin < c)
            continue;
        const uint32_t across = ens_next_corner(&mesh, faces[twin], twin);
        const ens_edge edge = {mesh.corner_point[c], mesh.corner_point[twin]};
        const size_t at = ens_sorted_place(keys, known, key_of(edge));
        const float agreement =
            v3_dot(normals[ens_element_at(&mesh, shading, faces[c], c)],
                   normals[ens_element_at(&mesh, shading, faces[twin], across)]);
        if (agreement < SAME_NORMAL && (at == known || keys[at] != key_of(edge)))
            ENS_TRY(add_crease(arena, list, edge, USD_SHARPEST));
    }
    return ENSUE_OK;
}

static ensue_status put(usd_writer *writer, usd_surface *surface, const char *name,
                        const char *type, const void *values, size_t count) {
    return count ? usd_put_array(writer, surface, (usd_array){NULL, name, type}, values, count)
                 : ENSUE_OK;
}

static const float *values_on(const ens_mesh *mesh, const char *name, ens_domain domain) {
    const ens_attribute *found = ens_mesh_find(mesh, name);
    const bool is_usable =
        found && found->domain == domain && found->role == ENS_ROLE_VALUE && found->width == 1;
    return is_usable ? found->values : NULL;
}

static ensue_status put_corners(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const float *given = values_on(mesh, ENS_CORNER, ENS_ON_POINTS);
    ens_indices points = {0};
    ENS_LIST(float) sharpnesses = {0};
    for (uint32_t p = 0; given && p < mesh->point_count; p++)
        if (given[p] > 0) {
            ENS_TRY(ENS_PUSH(&scratch, points, p));
            ENS_TRY(ENS_PUSH(&scratch, sharpnesses, given[p]));
        }
    ENS_TRY(put(writer, surface, "cornerIndices", "int[]", points.at, points.count));
    return put(writer, surface, "cornerSharpnesses", "float[]", sharpnesses.at, points.count);
}

ensue_status usd_write_creases(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    // Food that is not yet cut has no creases, but must not change its shape when it is.
    const bool is_piece = ens_mesh_find(mesh, USD_INTERNAL);
    if (!is_piece && !ens_mesh_find(mesh, ENS_CREASE) && !ens_mesh_find(mesh, ENS_CORNER))
        return ENSUE_OK;
    surface->is_subdivided = true;
    const float *given = values_on(mesh, ENS_CREASE, ENS_ON_EDGES);
    creases list = {0};
    for (uint32_t e = 0; given && e < mesh->edge_count; e++)
        if (given[e] > 0)
            ENS_TRY(add_crease(&scratch, &list, mesh->edges[e], given[e]));
    if (is_piece)
        ENS_TRY(add_hard_edges(&scratch, mesh, &list));
    const size_t count = list.edges.count;
    int32_t *lengths = ENS_NEW_RAW(&scratch, int32_t, count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < count; i++)
        lengths[i] = 2;
    ENS_TRY(put(writer, surface, "creaseIndices", "int[]", list.edges.at, 2 * count));
    ENS_TRY(put(writer, surface, "creaseLengths", "int[]", lengths, count));
    ENS_TRY(put(writer, surface, "creaseSharpnesses", "float[]", list.sharpnesses.at, count));
    return put_corners(writer, surface, mesh);
}
