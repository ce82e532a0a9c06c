// Level sets as closed meshes, which is how every effect takes a collider.
#include "converter.h"
#include "file.h"
#include "formats/cache/cache.h"
#include "formats/frames.h"
#include "formats/sequence.h"
#include "formats/system/file.h"
#include "formats/system/numbered.h"
#include "geometry/combine.h"
#include "volume/grid.h"
#include "volume/surfacing.h"
#include <stdlib.h>
#include <unistd.h>

enum { ROW_LINES = ENS_TILE * ENS_TILE };

typedef struct tile {
    ens_place origin; // in cells
    const float *values;
} tile;

// Encodes tiles that have the same y and z, in order of x. A level set has tiles wherever its
// surface is, so a line stays on its side from one to the next.
static ensue_status encode_row(ens_arena *arena, const tile *row, size_t count, ens_rle *rle) {
    ENS_SCRATCH(scratch);
    ens_encoder lines[ROW_LINES] = {0};
    for (size_t t = 0; t < count; t++) {
        const int32_t x = row[t].origin.at[0];
        const int32_t gap = t + 1 < count ? row[t + 1].origin.at[0] - x - ENS_TILE : 0;
        for (size_t line = 0; line < ROW_LINES; line++) {
            const float *values = row[t].values + line * ENS_TILE;
            ENS_TRY(ens_encode_samples(&scratch, &lines[line], rle->band, x, values, ENS_TILE));
            if (gap && values[ENS_TILE - 1] < 0)
                ENS_TRY(ens_encode_inside(&scratch, &lines[line], x + ENS_TILE, gap));
        }
    }
    return ens_rle_add_lines(arena, rle, lines, ENS_TILE, row->origin.at[1], row->origin.at[2]);
}

static ensue_status encode(ens_arena *arena, const vdb_grid *grid, ens_rle *rle) {
    tile *tiles = ENS_NEW_RAW(arena, tile, grid->tile_count);
    if (!tiles)
        return ENSUE_NO_MEMORY;
    for (size_t t = 0; t < grid->tile_count; t++) {
        const int32_t *origin = grid->origins[t];
        tiles[t] = (tile){{{origin[0], origin[1], origin[2]}}, grid->values + t * ENS_TILE_CELLS};
    }
    qsort(tiles, grid->tile_count, sizeof *tiles, ens_place_compare);
    *rle = (ens_rle){grid->background};
    for (size_t first = 0, end = 0; first < grid->tile_count; first = end) {
        const int32_t *row = tiles[first].origin.at;
        while (end < grid->tile_count && tiles[end].origin.at[1] == row[1] &&
               tiles[end].origin.at[2] == row[2])
            end++;
        ENS_TRY(encode_row(arena, tiles + first, end - first, rle));
    }
    ens_rle_sort(rle);
    return ENSUE_OK;
}

static bool is_sound(const vdb_level_set *set) {
    const vdb_grid *grid = &set->grid;
    bool sound = isfinite(grid->background) && isnormal(affine_determinant(&set->to_file)) &&
                 d3_finite(set->to_file.origin);
    for (size_t i = 0; i < grid->tile_count * ENS_TILE_CELLS; i++)
        sound &= !isnan(grid->values[i]);
    for (size_t t = 0; t < grid->tile_count; t++)
        for (int axis = 0; axis < 3; axis++)
            sound &= fabsf((float)grid->origins[t][axis]) < ENS_GRID_LIMIT;
    return sound;
}

static ensue_status make_mesh(ensue_context *context, ens_arena *arena, const vdb_level_set *set,
                              ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    ens_rle rle;
    ens_surface surface;
    ens_rings rings;
    ENS_TRY(encode(&scratch, &set->grid, &rle));
    ENS_TRY(ens_surface_of(context, arena, &rle, &surface));
    const size_t faces = surface.triangle_count;
    ENS_TRY(ens_mesh_create(arena, 0, faces, 0, mesh));
    mesh->point_count = surface.point_count;
    mesh->points = surface.points;
    mesh->corner_count = 3 * surface.triangle_count;
    mesh->corner_point = (uint32_t *)surface.triangles;
    for (uint32_t f = 0; f <= faces; f++)
        mesh->face_start[f] = 3 * f;
    float *normals =
        ens_mesh_add_values(arena, mesh, ENS_NORMAL, ENS_ON_POINTS, ENS_ROLE_NORMAL, 3);
    ENS_TRY(normals ? ens_surface_rings(&scratch, &surface, &rings) : ENSUE_NO_MEMORY);
    ENS_TRY(ens_surface_normals(context, &rings, surface.points, (ens_v3 *)normals));
    return ens_mesh_transform(arena, mesh, &set->to_file, mesh);
}

static ensue_status add_velocities(ens_arena *arena, const void *velocity, ens_mesh *mesh) {
    static const char *const names[] = {"vx", "vy", "vz"};
    float *fields[3];
    for (int axis = 0; axis < 3; axis++)
        fields[axis] =
            ens_mesh_add_values(arena, mesh, names[axis], ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        const ens_v3 found = vdb_velocity_at(velocity, mesh->points[p]);
        for (int axis = 0; axis < 3 && v3_finite(found); axis++)
            fields[axis][p] = v3_at(found, axis);
    }
    return ENSUE_OK;
}

static ensue_status open_file(ensue_context *context, ens_arena *arena, const char *path,
                              vdb_contents *contents) {
    ENS_TRY(ens_check_scene_file(context, path));
    const char *cause = vdb_read(arena, path, contents);
    if (cause)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s cannot be read (%s); export it again", path,
                        cause);
    if (!contents->count && contents->has_values)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s holds no level set, only fog or other grids; export a signed distance "
                        "field of floats",
                        path);
    for (size_t i = 0; i < contents->count; i++)
        if (!is_sound(&contents->level_sets[i]))
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "%s: the grid \"%s\" has NaN values or is out of range; make it again",
                            path, contents->level_sets[i].grid.name);
    return ENSUE_OK;
}

static ensue_status read_frame(ensue_context *context, ens_arena *arena, const char *path,
                               const char *stem, ens_library *library, ens_frame_objects *objects) {
    (void)library;
    ENS_SCRATCH(scratch);
    vdb_contents contents;
    ENS_TRY(open_file(context, &scratch, path, &contents));
    for (size_t i = 0; i < contents.count; i++) {
        const vdb_level_set *set = &contents.level_sets[i];
        ens_mesh mesh;
        ENS_TRY(make_mesh(context, arena, set, &mesh));
        if (contents.velocity)
            ENS_TRY(add_velocities(arena, contents.velocity, &mesh));
        const char *name = contents.count > 1 && *set->grid.name ? set->grid.name : stem;
        ens_object *object = ens_object_create(arena, name, &mesh);
        if (mesh.face_count)
            ENS_TRY(object ? ENS_PUSH(arena, *objects, object) : ENSUE_NO_MEMORY);
    }
    return ENSUE_OK;
}

// NULL if none has an inside.
static const vdb_level_set *first_solid(const vdb_contents *contents) {
    for (size_t i = 0; i < contents->count; i++) {
        const vdb_grid *grid = &contents->level_sets[i].grid;
        for (size_t cell = 0; cell < grid->tile_count * ENS_TILE_CELLS; cell++)
            if (grid->values[cell] < 0)
                return &contents->level_sets[i];
    }
    return NULL;
}

// The first level set that is not empty gives all the frames their voxels, and their unit and axis
// if its file states them.
static ensue_status measure(ensue_context *context, const char *path, ens_read_options *options,
                            vdb_lattice *lattice) {
    ENS_SCRATCH(scratch);
    ens_numbered_files files = {0};
    if (ens_path_is_sequence(path) && access(path, F_OK) != 0)
        ENS_TRY(ens_numbered_files_find(context, &scratch, path, &files));
    vdb_contents contents;
    const vdb_level_set *solid = NULL;
    for (size_t i = 0; !solid && (i == 0 || i < files.count); i++) {
        ENS_TRY(open_file(context, &scratch, files.count ? files.at[i].path : path, &contents));
        solid = first_solid(&contents);
    }
    if (!solid)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s is empty: nothing in it has an inside; choose a frame that has a "
                        "surface, or export it again",
                        path);
    if (isnormal(contents.space.unit) && contents.space.unit > 0) {
        options->unit = contents.space.unit;
        options->z_up = contents.space.z_up;
    }
    const ens_affine from_file = ens_file_to_world(options);
    const ens_affine to_world = affine_mul(&from_file, &solid->to_file);
    *lattice = (vdb_lattice){cbrt(fabs(affine_determinant(&to_world))), to_world.origin};
    return ENSUE_OK;
}

ensue_status converter_read(ensue_context *context, ens_arena *arena, const char *path,
                            const ens_read_options *options, const char *cache) {
    ens_read_options own = *options;
    vdb_lattice lattice;
    ENS_TRY(measure(context, path, &own, &lattice));
    ens_scene scene = {0};
    ENS_TRY(ens_read_frames(context, arena, path, &own, read_frame, &scene));
    for (size_t i = 0; i < scene.objects.count; i++) {
        ens_object *object = (ens_object *)scene.objects.at[i]; // which nothing else has seen
        object->voxel = lattice.voxel;
        object->voxel_centre = lattice.origin;
    }
    const double fps = own.fps > 0 ? own.fps : ENS_DEFAULT_FPS;
    const double first = round(scene.start * fps);
    const size_t count = (size_t)(round(scene.end * fps) - first) + 1;
    double *times = ENS_NEW(arena, double, count);
    if (!times)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        times[i] = (first + (double)i) / fps;
    return ens_cache_write_times(context, cache, &scene, times, count);
}
