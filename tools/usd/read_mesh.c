// A Mesh prim at one time, in the stage's space.
#include "formats/fields.h"
#include "names.h"
#include "reader.h"
#include <string.h>

// One reading of a shape.
typedef struct reading {
    usd_reader *reader;
    const usd_shape *shape;
    double code;
    ens_arena *arena;
    ens_mesh *mesh;
} reading;

// An array of integers; empty if there is none.
static usd_values get_ints(const reading *job, const usd_prim *prim, const char *name) {
    const usd_values values = usd_get(job->arena, prim, name, job->code);
    return values.ints ? values : (usd_values){0};
}

static usd_values get_floats(const reading *job, const char *name, uint32_t width) {
    const usd_values values = usd_get(job->arena, job->shape->prim, name, job->code);
    return values.floats && values.width == width ? values : (usd_values){0};
}

static bool all_below(const usd_values *indices, size_t limit) {
    for (size_t i = 0; i < indices->count; i++)
        if (indices->ints[i] < 0 || (size_t)indices->ints[i] >= limit)
            return false;
    return true;
}

// Faces are taken whatever their size, so that primvars still match.
static ensue_status read_faces(const reading *job) {
    const usd_prim *prim = job->shape->prim;
    const usd_values points = get_floats(job, "points", 3);
    const usd_values sizes = get_ints(job, prim, "faceVertexCounts");
    const usd_values corners = get_ints(job, prim, "faceVertexIndices");
    ens_mesh *mesh = job->mesh;
    if (!points.count && job->shape->motion == ENS_CHANGING)
        return ens_mesh_create(job->arena, 0, 0, 0, mesh);
    ENS_TRY(ens_mesh_create(job->arena, points.count, sizes.count, corners.count, mesh));
    size_t total = 0;
    for (size_t f = 0; f < sizes.count; f++) {
        total += (uint32_t)sizes.ints[f];
        mesh->face_start[f + 1] = (uint32_t)total;
    }
    if (total != corners.count || !all_below(&corners, points.count))
        return usd_fail(job->reader, prim,
                        "has faces that do not match its %zu points and %zu corners at time %g; "
                        "export it again",
                        points.count, corners.count, job->code);
    if (corners.count)
        mesh->corner_point = (uint32_t *)corners.ints;
    if (points.count)
        mesh->points = (ens_v3 *)points.floats;
    return ENSUE_OK;
}

static ensue_status label_subset(const reading *job, const usd_prim *subset, int32_t label,
                                 int32_t *labels) {
    const usd_values faces = get_ints(job, subset, "indices");
    if (!all_below(&faces, job->mesh->face_count))
        ens_warn(job->reader->context, "%s: %s lists faces that its mesh lacks", job->reader->path,
                 subset->path);
    for (size_t i = 0; labels && i < faces.count; i++)
        if ((uint32_t)faces.ints[i] < job->mesh->face_count)
            labels[faces.ints[i]] = label;
    return ens_arena_status(job->arena);
}

static ensue_status add_subsets(const reading *job) {
    const usd_shape *shape = job->shape;
    int32_t *materials = NULL, next = 0;
    if (shape->finishes.count > 1)
        materials = ens_mesh_add_labels(job->arena, job->mesh, ENS_MATERIAL, ENS_ON_FACES);
    for (uint32_t f = 0; materials && f < job->mesh->face_count; f++)
        materials[f] = (int32_t)shape->finishes.count - 1;
    for (size_t i = 0; i < shape->subsets.count; i++) {
        const usd_subset *subset = &shape->subsets.at[i];
        const char *name = usd_field_name(job->arena, subset->prim->name);
        ENS_TRY(ens_arena_status(job->arena));
        const ens_attribute label = {name, ENS_ON_FACES, ENS_ROLE_LABEL, 1};
        if (subset->has_material)
            ENS_TRY(label_subset(job, subset->prim, next++, materials));
        else if (ens_field_is_well_formed(&label))
            ENS_TRY(label_subset(job, subset->prim, 1,
                                 ens_mesh_add_labels(job->arena, job->mesh, name, ENS_ON_FACES)));
    }
    return ENSUE_OK;
}

static ensue_status fail_creases(const reading *job) {
    return usd_fail(job->reader, job->shape->prim,
                    "has creases or corners that do not match its points; export it again");
}

static float sharpness_of(float value) { return value > 0 ? fminf(value, USD_SHARPEST) : 0; }

// A crease is a chain of points, with one sharpness or with one for each link.
static ensue_status add_creases(const reading *job) {
    const usd_values chains = get_ints(job, job->shape->prim, "creaseLengths");
    const usd_values points = get_ints(job, job->shape->prim, "creaseIndices");
    const usd_values given = get_floats(job, "creaseSharpnesses", 1);
    ens_mesh *mesh = job->mesh;
    size_t total = 0;
    for (size_t i = 0; i < chains.count; i++)
        total += chains.ints[i] > 0 ? (size_t)chains.ints[i] : points.count + 1;
    const size_t links = points.count - chains.count;
    if (total != points.count || !all_below(&points, mesh->point_count) ||
        (given.count != chains.count && given.count != links))
        return fail_creases(job);
    mesh->edge_count = (uint32_t)links;
    mesh->edges = ENS_NEW_RAW(job->arena, ens_edge, links);
    float *values =
        ens_mesh_add_values(job->arena, mesh, ENS_CREASE, ENS_ON_EDGES, ENS_ROLE_VALUE, 1);
    ENS_TRY(ens_arena_status(job->arena));
    for (size_t chain = 0, link = 0; chain < chains.count; chain++)
        for (int32_t k = 1; k < chains.ints[chain]; k++, link++) {
            mesh->edges[link] =
                (ens_edge){points.ints[link + chain], points.ints[link + chain + 1]};
            values[link] = sharpness_of(given.floats[given.count == links ? link : chain]);
        }
    return ENSUE_OK;
}

static ensue_status add_corners(const reading *job) {
    const usd_values points = get_ints(job, job->shape->prim, "cornerIndices");
    const usd_values given = get_floats(job, "cornerSharpnesses", 1);
    if (!points.count)
        return ENSUE_OK;
    if (given.count != points.count || !all_below(&points, job->mesh->point_count))
        return fail_creases(job);
    float *values =
        ens_mesh_add_values(job->arena, job->mesh, ENS_CORNER, ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
    for (size_t i = 0; values && i < points.count; i++)
        values[points.ints[i]] = sharpness_of(given.floats[i]);
    return ens_arena_status(job->arena);
}

// NULL when memory runs out.
static void *pick_rows(ens_arena *arena, const void *from, size_t size, const uint32_t *rows,
                       size_t count) {
    char *picked = ens_alloc_raw(arena, count, size);
    for (size_t i = 0; picked && i < count; i++)
        memcpy(picked + i * size, (const char *)from + rows[i] * size, size);
    return picked;
}

// Every point stays in its place, and a reversed face keeps its first corner.
static ensue_status keep_faces(ens_arena *arena, const uint32_t *faces, uint32_t count,
                               bool reversed, ens_mesh *mesh) {
    uint32_t *start = ENS_NEW(arena, uint32_t, (size_t)count + 1);
    uint32_t *corners = ENS_NEW_RAW(arena, uint32_t, mesh->corner_count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t f = 0; f < count; f++) {
        const uint32_t size = ens_face_size(mesh, faces[f]);
        for (uint32_t k = 0; k < size; k++)
            corners[start[f] + k] = mesh->face_start[faces[f]] + (reversed ? (size - k) % size : k);
        start[f + 1] = start[f] + size;
    }
    mesh->face_start = start;
    mesh->face_count = count;
    mesh->corner_count = start[count];
    mesh->corner_point = pick_rows(arena, mesh->corner_point, sizeof *start, corners, start[count]);
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        ens_attribute *own = &mesh->attributes[i];
        if (own->domain != ENS_ON_POINTS)
            own->values = pick_rows(arena, own->values, own->width * sizeof(float),
                                    own->domain == ENS_ON_FACES ? faces : corners,
                                    ens_domain_size(mesh, own->domain));
    }
    return ens_arena_status(arena);
}

// Leaves out holes and faces of under three corners, and turns left-handed ones over.
static ensue_status tidy_faces(const reading *job) {
    const ens_mesh all = *job->mesh;
    const usd_values holes = get_ints(job, job->shape->prim, "holeIndices");
    uint32_t *kept = ENS_NEW(job->arena, uint32_t, all.face_count), count = 0;
    ENS_TRY(ens_arena_status(job->arena));
    for (size_t i = 0; i < holes.count; i++)
        if ((uint32_t)holes.ints[i] < all.face_count)
            kept[holes.ints[i]] = ENS_NONE;
    for (uint32_t f = 0; f < all.face_count; f++)
        if (ens_face_size(&all, f) < 3)
            ens_warn(job->reader->context, "%s: faces of under three corners in %s are left out",
                     job->reader->path, job->shape->prim->path);
        else if (kept[f] != ENS_NONE)
            kept[count++] = f;
    const char *hand = usd_text(job->reader, job->shape->prim, "orientation", "");
    const bool reversed = strcmp(hand, "leftHanded") == 0;
    if (count == all.face_count && !reversed)
        return ENSUE_OK;
    return keep_faces(job->arena, kept, count, reversed, job->mesh);
}

// Moves a changing mesh on from its own sample, and keeps the velocities as an attribute.
static ensue_status apply_velocities(const reading *job, double wanted) {
    const usd_values velocities = get_floats(job, "velocities", 3);
    ens_mesh *mesh = job->mesh;
    if (!velocities.count || velocities.count != mesh->point_count)
        return ENSUE_OK;
    ens_v3 *values = (ens_v3 *)velocities.floats;
    const float seconds = (float)((wanted - job->code) / job->reader->stage.codes_per_second);
    for (uint32_t p = 0; seconds > 0 && p < mesh->point_count; p++)
        mesh->points[p] = v3_madd(mesh->points[p], values[p], seconds);
    return ens_field_add(
        job->reader->context, job->arena, job->reader->path,
        (ens_attribute){USD_VELOCITIES, ENS_ON_POINTS, ENS_ROLE_VECTOR, 3, {velocities.floats}},
        mesh);
}

ensue_status usd_shape_mesh(usd_reader *reader, const usd_shape *shape, double code,
                            ens_arena *arena, ens_mesh *mesh) {
    const usd_prim *prim = shape->prim;
    if (usd_is_solid(prim))
        return usd_solid_mesh(prim, code, arena, mesh);
    // USD would blend the points of unrelated meshes that happen to have as many.
    const bool changes = shape->motion == ENS_CHANGING;
    const reading job = {reader, shape, changes ? usd_held_code(prim, "points", code) : code, arena,
                         mesh};
    ENS_TRY(read_faces(&job));
    if (!mesh->point_count)
        return ENSUE_OK;
    ENS_TRY(add_subsets(&job));
    ENS_TRY(usd_add_primvars(reader, shape, job.code, arena, mesh));
    if (changes)
        ENS_TRY(apply_velocities(&job, code));
    ENS_TRY(tidy_faces(&job));
    // Having creases, though it may be none, is what marks a subdivision surface.
    const char *scheme = usd_text(reader, prim, "subdivisionScheme", "");
    if (!strcmp(scheme, "none") || !strcmp(scheme, "bilinear"))
        return ENSUE_OK;
    ENS_TRY(add_creases(&job));
    return add_corners(&job);
}
