// Tells inside from outside on pieces that an artist has reshaped, by distances (section 2 of the
// paper). A face that lies on the uncut surface is external, and one that is nearer to a known cut
// is internal. Any other is external if it faces the way that the nearest surface does, and its
// distance to that surface is small beside its distance to the centroid.
#include "base/pool.h"
#include "effects/chop/food.h"
#include "effects/chop/inside/uncut.h"
#include "geometry/measure.h"
#include "geometry/topology.h"

#define TOUCHING 1e-4 // in the food's sizes
#define SAME_WAY 0.8  // cosine between faces that may be parts of one surface
#define SMOOTH 0.94   // cosine between neighbours that are judged together
#define SHALLOW 0.15  // surface distance, as a share of both distances
#define FLAT 0.9995   // length of a patch's summed area vectors, as a share of its area
enum { GRAIN = 256 };

typedef enum verdict { ON_SKIN, ON_CUT, LIKE_SKIN, LIKE_CUT } verdict;

typedef struct judgement {
    verdict verdict;
    ens_d3 area;
    bool is_under; // the surface
    bool is_level; // parallel to it
    int32_t skin_material;
} judgement;

typedef struct labeller {
    ens_uncut uncut;
    ens_bvh cuts; // all faces that still have the inside's material
    int32_t inside_material;
    // The piece in hand.
    const ens_mesh *mesh;
    judgement *faces;
    float *fields[ENS_CUT_FIELDS];
} labeller;

static int32_t material_of(const ens_mesh *mesh, uint32_t face) {
    const ens_attribute *labels = ens_mesh_find(mesh, ENS_MATERIAL);
    return labels ? labels->labels[face] : 0;
}

static ensue_status gather_cuts(ens_arena *arena, const ens_food *food, labeller *job) {
    ENS_LIST(ens_v3) points = {0};
    for (size_t k = 0; k < food->pieces.count; k++) {
        ENS_SCRATCH(scratch);
        const ens_mesh *mesh = &food->pieces.at[k].mesh;
        ens_triangles triangles;
        ENS_TRY(ens_triangulate(&scratch, mesh, &triangles));
        for (uint32_t t = 0; t < triangles.count; t++)
            for (int c = 0; c < 3 && material_of(mesh, triangles.face[t]) == job->inside_material;
                 c++)
                ENS_TRY(ENS_PUSH(arena, points, mesh->points[triangles.points[t][c]]));
    }
    uint32_t(*corners)[3] = ens_alloc_raw(arena, points.count / 3, sizeof *corners);
    if (!corners)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < points.count; p++)
        corners[p / 3][p % 3] = p;
    return ens_bvh_build(arena, points.at, corners, points.count / 3, &job->cuts);
}

// ---- Faces

static double cosine_to(const ens_bvh *bvh, const ens_hit *hit, ens_d3 normal) {
    return d3_dot(normal, d3_unit(ens_triangle_area_vector(bvh, hit->triangle)));
}

static judgement judge_face(const labeller *job, uint32_t face) {
    const ens_uncut *uncut = &job->uncut;
    const ens_d3 middle = ens_face_middle(job->mesh, face),
                 area = ens_face_area_vector(job->mesh, face);
    const ens_hit skin = ens_nearest_place(&uncut->bvh, middle, INFINITY);
    const double facing = cosine_to(&uncut->bvh, &skin, d3_unit(area));
    judgement result = {
        LIKE_CUT, area, cosine_to(&uncut->bvh, &skin, d3_sub(middle, to_d3(skin.point))) < 0,
        facing > FLAT, material_of(&uncut->mesh, uncut->triangles.face[skin.triangle])};
    ens_hit cut;
    if (material_of(job->mesh, face) != job->inside_material &&
        skin.distance <= TOUCHING * uncut->size && facing > SAME_WAY)
        result.verdict = ON_SKIN;
    else if (material_of(job->mesh, face) == job->inside_material ||
             (ens_bvh_closest(&job->cuts, to_v3(middle), skin.distance, &cut) &&
              fabs(cosine_to(&job->cuts, &cut, d3_unit(area))) > fmax(facing, SAME_WAY)))
        result.verdict = ON_CUT;
    else if (result.is_under ? facing > SAME_WAY &&
                                   skin.distance < SHALLOW * (skin.distance +
                                                              d3_distance(middle, uncut->centroid))
                             : facing > 0)
        result.verdict = LIKE_SKIN;
    return result;
}

static ensue_status judge_faces(void *user, size_t begin, size_t end) {
    const labeller *job = user;
    for (size_t f = begin; f < end; f++)
        job->faces[f] = judge_face(job, (uint32_t)f);
    return ENSUE_OK;
}

// Faces that are off the surface and join smoothly.
typedef struct patch {
    uint32_t face_count;
    double area, internal_area, level_area, area_under;
    ens_d3 area_vector;
} patch;

// A flat patch that runs under a surface of another shape is a cut, however shallow.
static bool is_internal(const patch *p) {
    return p->internal_area > p->area / 2 ||
           (d3_length(p->area_vector) > FLAT * p->area && p->area_under > FLAT * p->area &&
            p->level_area < p->area / 2 && p->face_count > 2);
}

// Single faces mislead, as where a cut runs close under the skin, so each patch decides as one.
static ensue_status vote(const labeller *job, int32_t *internal) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = job->mesh;
    const uint32_t *twins = ens_corner_twins(&scratch, mesh);
    const uint32_t *faces = ens_corner_faces(&scratch, mesh);
    uint32_t *sets = ens_sets_create(&scratch, mesh->face_count);
    patch *patches = ENS_NEW(&scratch, patch, mesh->face_count);
    if (!twins || !faces || !sets || !patches)
        return ENSUE_NO_MEMORY;
    for (uint32_t c = 0; c < mesh->corner_count; c++) {
        if (twins[c] == ENS_NONE)
            continue;
        const judgement *a = &job->faces[faces[c]], *b = &job->faces[faces[twins[c]]];
        if (a->verdict != ON_SKIN && b->verdict != ON_SKIN &&
            d3_dot(d3_unit(a->area), d3_unit(b->area)) > SMOOTH)
            ens_sets_join(sets, faces[c], faces[twins[c]]);
    }
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        const judgement *face = &job->faces[f];
        const double area = d3_length(face->area);
        patch *p = &patches[ens_sets_root(sets, f)];
        p->face_count++;
        p->area += area;
        p->area_vector = d3_add(p->area_vector, face->area);
        p->internal_area += face->verdict == ON_CUT || face->verdict == LIKE_CUT ? area : 0;
        p->level_area += face->is_level ? area : 0;
        p->area_under += face->is_under ? area : 0;
    }
    for (uint32_t f = 0; f < mesh->face_count; f++)
        internal[f] =
            job->faces[f].verdict != ON_SKIN && (material_of(mesh, f) == job->inside_material ||
                                                 is_internal(&patches[ens_sets_root(sets, f)]));
    return ENSUE_OK;
}

// ---- Points

static ensue_status measure_points(void *user, size_t begin, size_t end) {
    const labeller *job = user;
    for (size_t p = begin; p < end; p++) {
        const ens_d3 point = to_d3(job->mesh->points[p]);
        job->fields[ENS_SURFACE_DISTANCE][p] =
            ens_nearest_place(&job->uncut.bvh, point, INFINITY).distance;
        job->fields[ENS_CENTROID_DISTANCE][p] = (float)d3_distance(point, job->uncut.centroid);
        for (int axis = 0; axis < 3; axis++)
            job->fields[ENS_FIRST_REST + axis][p] = (float)d3_at(point, axis);
    }
    return ENSUE_OK;
}

// Whether the piece has its fields, and each point is where it was cut.
static bool is_intact(const ens_mesh *mesh, double tolerance) {
    const ens_attribute *internal = ens_mesh_find(mesh, "internal");
    if (!internal || internal->domain != ENS_ON_FACES || internal->role != ENS_ROLE_LABEL)
        return false;
    for (int k = 0; k < ENS_CUT_FIELDS; k++) {
        const ens_attribute *field = ens_mesh_find(mesh, ens_cut_field_names[k]);
        if (!field || field->domain != ENS_ON_POINTS || field->width != 1)
            return false;
        for (uint32_t p = 0; k >= ENS_FIRST_REST && p < mesh->point_count; p++)
            if (fabsf(field->values[p] - v3_at(mesh->points[p], k - ENS_FIRST_REST)) > tolerance)
                return false;
    }
    return true;
}

static ensue_status label_piece(const ens_chop *chop, labeller *job, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const ens_mesh edited = *mesh;
    job->mesh = &edited;
    job->faces = ENS_NEW_RAW(&scratch, judgement, mesh->face_count);
    int32_t *internal = ens_mesh_add_labels(chop->arena, mesh, "internal", ENS_ON_FACES);
    int32_t *materials = ens_mesh_add_labels(chop->arena, mesh, ENS_MATERIAL, ENS_ON_FACES);
    for (int k = 0; k < ENS_CUT_FIELDS; k++)
        job->fields[k] = ens_mesh_add_values(chop->arena, mesh, ens_cut_field_names[k],
                                             ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
    if (!job->faces || chop->arena->failed)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_parallel_for(chop->context, mesh->face_count, GRAIN, judge_faces, job));
    ENS_TRY(ens_parallel_for(chop->context, mesh->point_count, GRAIN, measure_points, job));
    ENS_TRY(vote(job, internal));
    const bool has_materials = ens_mesh_find(&edited, ENS_MATERIAL);
    for (uint32_t f = 0; f < mesh->face_count; f++)
        materials[f] = internal[f]     ? job->inside_material
                       : has_materials ? material_of(&edited, f)
                                       : job->faces[f].skin_material;
    return ENSUE_OK;
}

ensue_status ens_chop_relabel(const ens_chop *chop, ens_food *food) {
    ENS_SCRATCH(scratch);
    labeller job = {.inside_material = (int32_t)food->materials.count - 1};
    ENS_TRY(ens_uncut_create(&scratch, &food->mover.rest, !food->cutter, &job.uncut));
    ENS_TRY(gather_cuts(&scratch, food, &job));
    for (size_t k = 0; k < food->pieces.count; k++)
        if (!is_intact(&food->pieces.at[k].mesh, TOUCHING * job.uncut.size))
            ENS_TRY(label_piece(chop, &job, &food->pieces.at[k].mesh));
    return ens_chop_crease(chop, food);
}
