// One frame's meshes as a level set, with their fields in the band around it.
#include "converter.h"
#include "file.h"
#include "formats/frames.h"
#include "formats/system/file.h"
#include "geometry/bvh.h"
#include "geometry/combine.h"
#include "geometry/measure.h"
#include "scene/between.h"
#include "volume/mesh_distance.h"
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { VOXELS_ACROSS = 128, IDENTITY_AT = 21, IDENTITY_SIZE = 36, MOST_TILES = 1 << 21 };
static const float BAND = 3; // voxels on each side, as OpenVDB's tools expect

typedef struct field {
    const char *grid;
    const char *parts[3];
} field;

static const field FIELDS[] = {{"velocity", {"vx", "vy", "vz"}},
                               {"rest", {"rest_x", "rest_y", "rest_z"}},
                               {"rest2", {"rest2_x", "rest2_y", "rest2_z"}},
                               {"rest_blend", {"rest_blend"}}};

typedef struct volume {
    ens_mesh mesh; // in the file's space
    ens_soup soup; // in voxels
    ens_grid grid;
    ens_distances distances;
    vdb_grid grids[1 + ENS_COUNT(FIELDS)];
    const float *sources[1 + ENS_COUNT(FIELDS)][3];
    size_t grid_count;
} volume;

static float longest_side(ens_box box) {
    const ens_v3 size = v3_sub(box.high, box.low);
    return box_is_empty(box) ? 0 : fmaxf(size.x, fmaxf(size.y, size.z));
}

// In metres, and the same in every frame. The liquid's own is used, as its thinnest strands would
// fall between the voxels of any other. Else it goes by the objects' size at rest; a mesh that
// changes has no rest, so its present size is rounded to a power of two.
static vdb_lattice choose_lattice(const ens_scene *scene, const ens_mesh *posed) {
    vdb_lattice finest = {INFINITY};
    ens_box box = box_empty();
    for (size_t i = 0; i < scene->objects.count; i++) {
        const ens_object *object = scene->objects.at[i];
        if (object->voxel > 0 && object->voxel < finest.voxel)
            finest = (vdb_lattice){object->voxel, object->voxel_centre};
        if (object->mesh.point_count)
            box = box_union(box, affine_box(&object->to_world, ens_mesh_box(&object->mesh)));
    }
    if (finest.voxel < INFINITY)
        return finest;
    if (longest_side(box) > 0)
        return (vdb_lattice){(double)longest_side(box) / VOXELS_ACROSS};
    const double size = longest_side(ens_mesh_box(posed));
    return (vdb_lattice){exp2(floor(log2(size > 0 ? size : 1))) / VOXELS_ACROSS};
}

static ensue_status make_soup(ensue_context *context, ens_arena *arena, const char *path,
                              vdb_lattice lattice, volume *v) {
    const double voxel = lattice.voxel;
    ens_triangles triangles;
    ENS_TRY(ens_triangulate(arena, &v->mesh, &triangles));
    ens_v3 *points = ENS_NEW_RAW(arena, ens_v3, v->mesh.point_count);
    if (!points)
        return ENSUE_NO_MEMORY;
    bool fits = ens_mesh_area(&v->mesh) / (voxel * voxel) < MOST_TILES * ENS_TILE * ENS_TILE / 2.0;
    for (uint32_t p = 0; p < v->mesh.point_count; p++) {
        points[p] = to_v3(d3_scale(d3_sub(to_d3(v->mesh.points[p]), lattice.origin), 1 / voxel));
        fits &= v3_length(points[p]) < ENS_GRID_LIMIT / 2;
    }
    v->soup = (ens_soup){points, triangles.points, triangles.count};
    if (fits)
        return ENSUE_OK;
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "%s: the scene is too large, or too far from the origin, for voxels of %g; "
                    "write fewer objects, with --object",
                    ens_path_name(path), voxel);
}

// The level set comes first, and then each field that the mesh has.
static ensue_status add_grids(ens_arena *arena, double voxel, volume *v) {
    const size_t tiles = v->grid.tile_count - 1; // tile 0 stands for those that are not there
    int32_t(*origins)[3] = ens_alloc(arena, tiles, sizeof *origins);
    for (size_t t = 0; origins && t < tiles; t++)
        for (int axis = 0; axis < 3; axis++)
            origins[t][axis] = v->grid.tiles.places.at[t + 1].at[axis] * ENS_TILE;
    v->grids[v->grid_count++] = (vdb_grid){"surface", 1, BAND * (float)voxel, tiles, origins};
    for (size_t i = 0; i < ENS_COUNT(FIELDS); i++) {
        const uint32_t width = FIELDS[i].parts[1] ? 3 : 1;
        bool is_whole = true;
        for (uint32_t k = 0; k < width; k++) {
            v->sources[v->grid_count][k] = ens_point_field(&v->mesh, FIELDS[i].parts[k]);
            is_whole &= v->sources[v->grid_count][k] != NULL;
        }
        if (is_whole)
            v->grids[v->grid_count++] = (vdb_grid){FIELDS[i].grid, width, 0, tiles, origins};
    }
    for (size_t g = 0; g < v->grid_count; g++)
        v->grids[g].values = ENS_NEW(arena, float, tiles *ENS_TILE_CELLS * v->grids[g].width);
    return ens_arena_status(arena);
}

// Each voxel takes the fields' values at the closest point of the surface.
static void fill_tile(void *user, uint32_t tile) {
    const volume *v = user;
    for (uint32_t cell = tile * ENS_TILE_CELLS; cell < (tile + 1) * ENS_TILE_CELLS; cell++) {
        const size_t at = cell - ENS_TILE_CELLS;
        v->grids[0].values[at] = v->distances.distance[cell] / BAND * v->grids[0].background;
        if (v->grid_count == 1 || v->distances.nearest[cell] == ENS_NONE)
            continue;
        const uint32_t *corners = v->soup.triangles[v->distances.nearest[cell]];
        const ens_v3 *points = v->soup.points;
        float weights[3];
        ens_closest_on_triangle(ens_cell_centre(&v->grid, cell), points[corners[0]],
                                points[corners[1]], points[corners[2]], weights);
        for (size_t g = 1; g < v->grid_count; g++)
            for (size_t k = 0, width = v->grids[g].width; k < width; k++)
                for (int c = 0; c < 3; c++)
                    v->grids[g].values[at * width + k] += weights[c] * v->sources[g][k][corners[c]];
    }
}

static bool has_inside(const volume *v) {
    for (size_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&v->grid); cell++)
        if (v->distances.distance[cell] < 0)
            return true;
    return false;
}

// OpenVDB stamps a file with a random UUID. One made from its content gives the same bytes on every
// run, and still tells different files apart.
static ensue_status settle_identity(ensue_context *context, const char *path) {
    ENS_SCRATCH(scratch);
    ens_bytes file;
    ENS_TRY(ens_read_file(context, &scratch, path, &file));
    const size_t end = IDENTITY_AT + IDENTITY_SIZE;
    char *stamp = (char *)file.at + IDENTITY_AT;
    if (file.count < end || strspn(stamp, "0123456789abcdefABCDEF-") < IDENTITY_SIZE)
        return ENSUE_OK;
    const uint64_t digest = XXH3_64bits(file.at + end, file.count - end);
    char own[IDENTITY_SIZE + 1];
    snprintf(own, sizeof own, "%08" PRIx32 "-0000-8000-8000-0000%08" PRIx32,
             (uint32_t)(digest >> 32), (uint32_t)digest);
    memcpy(stamp, own, IDENTITY_SIZE);
    return ens_write_file(context, path, file.at, file.count);
}

ensue_status converter_write(ensue_context *context, ens_arena *arena, const char *path,
                             const ens_scene *scene, const ens_shot *shot) {
    const converter_space space = converter_space_of(scene->source_unit, scene->source_z_up);
    volume v = {0};
    ens_snapshot frame;
    ENS_TRY(ens_snapshot_take(context, arena, scene, ens_frame_time(shot, shot->first), &frame));
    ENS_TRY(ens_mesh_merge(arena, frame.meshes, frame.count, &v.mesh));
    vdb_lattice lattice = choose_lattice(scene, &v.mesh);
    lattice =
        (vdb_lattice){lattice.voxel / space.unit, affine_point(&space.to_file, lattice.origin)};
    ENS_TRY(ens_mesh_change_space(arena, &space.to_file, &v.mesh));
    ENS_TRY(make_soup(context, arena, path, lattice, &v));

    ens_place_set tiles = {0};
    ENS_TRY(ens_soup_add_tiles(arena, &v.soup, BAND, &tiles));
    ENS_TRY(ens_grid_create(arena, tiles.places.at, tiles.places.count, &v.grid));
    ENS_TRY(ens_mesh_distance(context, arena, &v.grid, &v.soup, BAND, &v.distances));
    if (v.soup.count && !has_inside(&v))
        ens_warn(context, "a level set is empty, as its meshes are open or thinner than a voxel");
    ENS_TRY(add_grids(arena, lattice.voxel, &v));
    ENS_TRY(ens_for_tiles(context, &v.grid, fill_tile, &v));

    const char *cause =
        vdb_write(path, v.grids, v.grid_count, lattice, (vdb_space){space.unit, space.z_up});
    if (cause)
        return ens_fail(context, ENSUE_FAILED,
                        "%s cannot be written (%s); check that TMPDIR has room",
                        ens_path_name(path), cause);
    return settle_identity(context, path);
}
