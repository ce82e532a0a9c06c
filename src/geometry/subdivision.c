#include "geometry/subdivision.h"

#include "base/pool.h"
#include "base/text.h"
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    GRAIN = 4096,
    FULLY_SHARP = 10,
    MOST_AT_A_POINT = ENS_MAX_VALENCE / 2, // each face can bring two edges
    MOST_IN_A_FACE = 4096,                 // a face's tables grow as the square of its size
    // Roughly what a final face takes at the peak: for the points, and for each corner attribute.
    BYTES_A_FACE = 300,
    BYTES_A_FACE_A_CHANNEL = 150
};

struct ens_subdivision {
    const char *name;
    int levels;
    ens_mesh coarse, fine;
    ens_indices edges;  // the coarse mesh's listed edges that belong to a face
    ens_wedges *wedges; // one set for each corner attribute that is carried
    ENS_LIST(const char *) wedge_names;
    ens_refinement refinement;
    ens_smoothing smoothing;
};

static const float *sharpness_of(const ens_mesh *mesh, const char *name, ens_domain domain) {
    const ens_attribute *found = ens_mesh_find(mesh, name);
    const bool usable =
        found && found->domain == domain && found->width == 1 && found->role == ENS_ROLE_VALUE;
    return usable ? found->values : NULL;
}

static const float *creases_of(const ens_mesh *mesh) {
    return sharpness_of(mesh, ENS_CREASE, ENS_ON_EDGES);
}

static const float *corners_of(const ens_mesh *mesh) {
    return sharpness_of(mesh, ENS_CORNER, ENS_ON_POINTS);
}

// Parts that meet along creases, as chop's pieces do, would show their joins if each computed its
// own normals.
static bool keeps_normals(const ens_mesh *mesh) {
    return creases_of(mesh) && ens_mesh_find(mesh, ENS_NORMAL);
}

static bool is_carried(const ens_mesh *mesh, const ens_attribute *attribute) {
    return attribute->role == ENS_ROLE_NORMAL ? keeps_normals(mesh)
                                              : attribute->role != ENS_ROLE_TANGENT;
}

static bool has_wedges(const ens_mesh *mesh, const ens_attribute *attribute) {
    return attribute->domain == ENS_ON_CORNERS && is_carried(mesh, attribute);
}

// Each level uses up one of a crease's or corner's sharpness.
static float sharpness_after(float sharpness, int levels) {
    return sharpness < FULLY_SHARP ? fmaxf(sharpness - (float)levels, 0) : sharpness;
}

static bool same_floats(const float *a, const float *b, size_t count) {
    return a == b || (a && b && memcmp((const void *)a, (const void *)b, count * sizeof *a) == 0);
}

// Applying the tables

typedef struct level_job {
    const ens_stencils *stencils;
    const float *from;
    float *to;
    size_t width;
} level_job;

static ensue_status blend_vectors(void *user, size_t begin, size_t end) {
    const level_job *job = user;
    const uint32_t *start = job->stencils->start;
    const ens_stencil_term *terms = job->stencils->terms;
    const ens_v3 *from = (const ens_v3 *)job->from;
    for (size_t i = begin; i < end; i++) {
        // Summing offsets keeps flat parts flat, and precision far from the origin.
        const ens_v3 base = from[terms[start[i]].from];
        ens_v3 offset = {0};
        for (uint32_t t = start[i] + 1; t < start[i + 1]; t++)
            offset = v3_madd(offset, v3_sub(from[terms[t].from], base), terms[t].weight);
        ((ens_v3 *)job->to)[i] = v3_add(base, offset);
    }
    return ENSUE_OK;
}

static ensue_status blend_values(void *user, size_t begin, size_t end) {
    const level_job *job = user;
    const uint32_t *start = job->stencils->start;
    const ens_stencil_term *terms = job->stencils->terms;
    for (size_t i = begin; i < end; i++) {
        for (size_t part = 0; part < job->width; part++) {
            const float *from = job->from + part;
            const float base = from[terms[start[i]].from * job->width];
            float offset = 0;
            for (uint32_t t = start[i] + 1; t < start[i + 1]; t++)
                offset += (from[terms[t].from * job->width] - base) * terms[t].weight;
            job->to[i * job->width + part] = base + offset;
        }
    }
    return ENSUE_OK;
}

static ensue_status pick_labels(void *user, size_t begin, size_t end) {
    const level_job *job = user;
    const uint32_t *start = job->stencils->start;
    const ens_stencil_term *terms = job->stencils->terms;
    for (size_t i = begin; i < end; i++) {
        uint32_t heaviest = start[i];
        for (uint32_t t = start[i] + 1; t < start[i + 1]; t++)
            if (terms[t].weight > terms[heaviest].weight)
                heaviest = t;
        memcpy(job->to + i * job->width, job->from + terms[heaviest].from * job->width,
               job->width * sizeof(int32_t));
    }
    return ENSUE_OK;
}

// Replaces the attribute's values with the last level's.
static ensue_status run_levels(ensue_context *context, ens_arena *arena, const ens_stencils *levels,
                               int count, ens_attribute *attribute) {
    ENS_SCRATCH(scratch);
    const ens_task task = attribute->role == ENS_ROLE_LABEL ? pick_labels
                          : attribute->width == 3           ? blend_vectors
                                                            : blend_values;
    for (int level = 0; level < count; level++) {
        level_job job = {&levels[level], attribute->values, NULL, attribute->width};
        job.to = ENS_NEW_RAW(level + 1 < count ? &scratch : arena, float,
                             (size_t)levels[level].count *job.width);
        if (!job.to)
            return ENSUE_NO_MEMORY;
        ENS_TRY(ens_parallel_for(context, levels[level].count, GRAIN, task, &job));
        attribute->values = job.to;
    }
    ens_v3 *normals = (ens_v3 *)attribute->values;
    for (uint32_t i = 0; attribute->role == ENS_ROLE_NORMAL && i < levels[count - 1].count; i++)
        normals[i] = v3_unit(normals[i]);
    return ENSUE_OK;
}

// Replaces the attribute's values with `count` others: element i takes that of picks[i >> shift].
static ensue_status gather(ens_arena *arena, const uint32_t *picks, size_t count, int shift,
                           ens_attribute *attribute) {
    const size_t width = attribute->width;
    float *values = ENS_NEW_RAW(arena, float, (count * width));
    if (!values)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        memcpy(values + i * width, attribute->values + picks[i >> shift] * width,
               width * sizeof *values);
    attribute->values = values;
    return ENSUE_OK;
}

static size_t wedge_set(const ens_subdivision *plan, const char *name) {
    size_t set = 0;
    while (set < plan->wedge_names.count && strcmp(plan->wedge_names.at[set], name) != 0)
        set++;
    return set;
}

static ensue_status refine_corners(ensue_context *context, ens_arena *arena,
                                   const ens_subdivision *plan, ens_attribute *attribute) {
    ENS_SCRATCH(scratch);
    const size_t set = wedge_set(plan, attribute->name);
    const ens_channel *channel = &plan->refinement.wedges[set];
    ENS_TRY(
        gather(&scratch, plan->wedges[set].first_corner, plan->wedges[set].count, 0, attribute));
    ENS_TRY(run_levels(context, &scratch, channel->levels, plan->levels, attribute));
    return gather(arena, channel->of_corner, plan->fine.corner_count, 0, attribute);
}

static ensue_status refine_edges(ens_arena *arena, const ens_subdivision *plan, bool is_crease,
                                 ens_attribute *attribute) {
    ENS_TRY(gather(arena, plan->edges.at, plan->fine.edge_count, plan->levels, attribute));
    for (uint32_t i = 0; is_crease && i < plan->fine.edge_count; i++)
        attribute->values[i] = sharpness_after(attribute->values[i], plan->levels);
    return ENSUE_OK;
}

// A corner's sharpness stays with its own point.
static ensue_status refine_sharp_points(ens_arena *arena, const ens_subdivision *plan,
                                        ens_attribute *attribute) {
    float *values = ENS_NEW(arena, float, plan->fine.point_count);
    if (!values)
        return ENSUE_NO_MEMORY;
    for (uint32_t point = 0; point < plan->coarse.point_count; point++)
        values[point] = sharpness_after(attribute->values[point], plan->levels);
    attribute->values = values;
    return ENSUE_OK;
}

static ensue_status refine_attribute(ensue_context *context, ens_arena *arena,
                                     const ens_subdivision *plan, const ens_mesh *pose,
                                     ens_attribute *attribute) {
    switch (attribute->domain) {
    case ENS_ON_POINTS:
        if (corners_of(pose) && !strcmp(attribute->name, ENS_CORNER))
            return refine_sharp_points(arena, plan, attribute);
        return run_levels(context, arena, plan->refinement.points.levels, plan->levels, attribute);
    case ENS_ON_CORNERS:
        return refine_corners(context, arena, plan, attribute);
    case ENS_ON_EDGES:
        return refine_edges(arena, plan, creases_of(pose) && !strcmp(attribute->name, ENS_CREASE),
                            attribute);
    default:
        return gather(arena, plan->refinement.face_from, plan->fine.face_count, 0, attribute);
    }
}

static bool is_unchanged(const ens_subdivision *plan, const ens_attribute *attribute) {
    const ens_attribute *first = ens_mesh_find(&plan->coarse, attribute->name);
    return first && first->domain == attribute->domain && first->role == attribute->role &&
           first->width == attribute->width &&
           same_floats(first->values, attribute->values,
                       (size_t)ens_domain_size(&plan->coarse, first->domain) * first->width);
}

// Everything but the normals that are computed anew.
static ensue_status refine_pose(ensue_context *context, ens_arena *arena,
                                const ens_subdivision *plan, const ens_mesh *pose, ens_mesh *mesh) {
    ens_attribute points = {.width = 3, .values = (float *)pose->points};
    ENS_TRY(run_levels(context, arena, plan->refinement.points.levels, plan->levels, &points));
    ens_mesh fine = plan->fine;
    fine.points = (ens_v3 *)points.values;
    fine.attribute_count = 0;
    fine.attributes = NULL;
    for (uint32_t i = 0; i < pose->attribute_count; i++) {
        ens_attribute attribute = pose->attributes[i];
        if (!is_carried(pose, &attribute))
            continue;
        const ens_attribute *done = ens_mesh_find(&plan->fine, attribute.name);
        if (done && is_unchanged(plan, &attribute))
            attribute = *done;
        else
            ENS_TRY(refine_attribute(context, arena, plan, pose, &attribute));
        ENS_TRY(ens_mesh_set(arena, &fine, attribute));
    }
    *mesh = fine;
    return ENSUE_OK;
}

// Planning

// What a container allows; infinite outside one.
static double container_limit(void) {
    char text[ENS_NUMBER_SIZE] = "";
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "re");
    if (!file)
        return INFINITY;
    double limit = 0;
    const bool stated = fgets(text, sizeof text, file) && ens_read_number(text, &limit);
    fclose(file);
    return stated ? limit : INFINITY;
}

// Half of what there is, since the result has yet to be posed and written.
static double memory_limit(void) {
    double limit = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY)
        limit = fmin(limit, (double)cap.rlim_cur);
    return fmin(limit, container_limit()) / 2;
}

static bool is_all_triangles(const ens_mesh *mesh) {
    return mesh->corner_count == 3 * (size_t)mesh->face_count;
}

static double faces_after(const ens_mesh *mesh, int levels) {
    return (is_all_triangles(mesh) ? mesh->face_count : mesh->corner_count / 4.0) * pow(4, levels);
}

static ensue_status check_size(ensue_context *context, const ens_subdivision *plan) {
    const ens_mesh *mesh = &plan->coarse;
    double face_bytes = BYTES_A_FACE;
    for (uint32_t i = 0; i < mesh->attribute_count; i++)
        face_bytes += has_wedges(mesh, &mesh->attributes[i]) ? BYTES_A_FACE_A_CHANNEL : 0;
    // OpenSubdiv's tables, of up to eight entries a face, are indexed with int.
    const double most_faces = fmin(memory_limit() / face_bytes, INT32_MAX / 8.0);
    if (faces_after(mesh, plan->levels) <= most_faces)
        return ENSUE_OK;
    int most = 0;
    while (faces_after(mesh, most + 1) <= most_faces)
        most++;
    return ens_fail(context, ENSUE_BAD_SETTING,
                    "%s: %d levels of subdivision would make %.0f faces, which do not fit in "
                    "memory; use --subdivide %d or less",
                    plan->name, plan->levels, faces_after(mesh, plan->levels), most);
}

static bool are_neighbours(const ens_groups *neighbours, ens_edge edge) {
    for (uint32_t i = neighbours->start[edge.a]; i < neighbours->start[edge.a + 1]; i++)
        if (neighbours->items[i] == edge.b)
            return edge.a != edge.b;
    return false;
}

// OpenSubdiv prints a complaint about a crease that is no edge, so those are left out.
static ensue_status find_real_edges(ens_arena *arena, ens_subdivision *plan) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = &plan->coarse;
    if (!mesh->edge_count)
        return ENSUE_OK;
    ens_groups neighbours;
    ENS_TRY(ens_point_neighbours(&scratch, mesh, &neighbours));
    for (uint32_t i = 0; i < mesh->edge_count; i++)
        if (are_neighbours(&neighbours, mesh->edges[i]))
            ENS_TRY(ENS_PUSH(arena, plan->edges, i));
    return ENSUE_OK;
}

static ensue_status check_valences(ensue_context *context, const ens_subdivision *plan) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = &plan->coarse;
    uint32_t *uses = ENS_NEW(&scratch, uint32_t, mesh->point_count);
    if (!uses)
        return ENSUE_NO_MEMORY;
    bool crowded = false;
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
        crowded |= ++uses[mesh->corner_point[corner]] > MOST_AT_A_POINT;
    for (uint32_t face = 0; face < mesh->face_count; face++)
        crowded |= ens_face_size(mesh, face) > MOST_IN_A_FACE;
    if (crowded)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s: a face of over %d corners, or a point of over %d faces, cannot be "
                        "subdivided; remesh it or leave out --subdivide",
                        plan->name, MOST_IN_A_FACE, MOST_AT_A_POINT);
    return ENSUE_OK;
}

static ensue_status find_seams(ens_arena *arena, ens_subdivision *plan) {
    const ens_mesh *mesh = &plan->coarse;
    plan->wedges = ENS_NEW(arena, ens_wedges, mesh->attribute_count);
    if (!plan->wedges)
        return ENSUE_NO_MEMORY;
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const ens_attribute *attribute = &mesh->attributes[i];
        if (!has_wedges(mesh, attribute))
            continue;
        ENS_TRY(ens_wedges_find(arena, mesh, attribute->values, attribute->width * sizeof(float),
                                &plan->wedges[plan->wedge_names.count]));
        ENS_TRY(ENS_PUSH(arena, plan->wedge_names, attribute->name));
    }
    return ENSUE_OK;
}

static ensue_status refine_topology(ensue_context *context, ens_arena *arena,
                                    ens_subdivision *plan) {
    ENS_SCRATCH(scratch);
    ens_mesh mesh = plan->coarse;
    mesh.edge_count = plan->edges.count;
    mesh.edges = ENS_NEW(&scratch, ens_edge, mesh.edge_count);
    float *sharpness = ENS_NEW(&scratch, float, mesh.edge_count);
    if (!mesh.edges || !sharpness)
        return ENSUE_NO_MEMORY;
    const float *creases = creases_of(&plan->coarse);
    for (uint32_t i = 0; i < mesh.edge_count; i++) {
        mesh.edges[i] = plan->coarse.edges[plan->edges.at[i]];
        sharpness[i] = creases ? fmaxf(creases[plan->edges.at[i]], 0) : 0;
    }
    const ens_refinement_request request = {&mesh,
                                            plan->levels,
                                            is_all_triangles(&mesh),
                                            sharpness,
                                            plan->wedges,
                                            plan->wedge_names.count,
                                            corners_of(&mesh)};
    const ensue_status status = ens_refine(arena, &request, &plan->refinement);
    if (status == ENSUE_FAILED)
        return ens_fail(context, status, "%s: OpenSubdiv refuses the mesh; leave out --subdivide",
                        plan->name);
    ENS_TRY(status);

    const ens_refinement *made = &plan->refinement;
    plan->fine = (ens_mesh){.point_count = made->points.levels[plan->levels - 1].count,
                            .face_count = made->face_count,
                            .corner_count = made->face_count * made->face_size,
                            .face_start = ENS_NEW_RAW(arena, uint32_t, made->face_count + 1),
                            .corner_point = made->points.of_corner,
                            .edge_count = mesh.edge_count << plan->levels,
                            .edges = made->edges};
    if (!plan->fine.face_start)
        return ENSUE_NO_MEMORY;
    for (uint32_t face = 0; face <= made->face_count; face++)
        plan->fine.face_start[face] = face * made->face_size;
    return ENSUE_OK;
}

// Marks the corners whose edge is a crease that is still sharp.
static ensue_status mark_sharp_corners(const ens_mesh *mesh, const float *creases, bool *sharp) {
    ENS_SCRATCH(scratch);
    ens_groups corners;
    ENS_TRY(ens_group_by(&scratch, mesh->corner_point, mesh->corner_count, mesh->point_count,
                         &corners));
    const uint32_t size = ens_face_size(mesh, 0);
    for (uint32_t i = 0; i < mesh->edge_count; i++) {
        const ens_edge edge = mesh->edges[i];
        for (uint32_t k = corners.start[edge.a]; creases[i] > 0 && k < corners.start[edge.a + 1];
             k++) {
            const uint32_t corner = corners.items[k];
            sharp[corner] |=
                mesh->corner_point[ens_next_corner(mesh, corner / size, corner)] == edge.b;
        }
    }
    return ENSUE_OK;
}

// Normals are smooth, except across the creases that remain.
static ensue_status plan_smoothing(ens_arena *arena, ens_subdivision *plan) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = &plan->fine;
    const float *creases = creases_of(mesh);
    bool creased = false;
    for (uint32_t i = 0; creases && i < mesh->edge_count; i++)
        creased |= creases[i] > 0;
    if (!creased)
        return ens_smoothing_create(arena, mesh, NULL, 0, &plan->smoothing);

    bool *sharp = ENS_NEW(&scratch, bool, mesh->corner_count);
    const uint32_t *twins = ens_corner_twins(&scratch, mesh);
    uint32_t *fans = ens_sets_create(&scratch, mesh->corner_count);
    if (!sharp || !twins || !fans)
        return ENSUE_NO_MEMORY;
    ENS_TRY(mark_sharp_corners(mesh, creases, sharp));
    const uint32_t size = ens_face_size(mesh, 0);
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++) {
        const uint32_t twin = twins[corner];
        if (twin != ENS_NONE && !sharp[corner] && !sharp[twin])
            ens_sets_join(fans, corner, ens_next_corner(mesh, twin / size, twin));
    }
    ens_sets_number(fans, mesh->corner_count);
    return ens_smoothing_create(arena, mesh, fans, sizeof *fans, &plan->smoothing);
}

ensue_status ens_subdivision_create(ensue_context *context, ens_arena *arena, const ens_mesh *mesh,
                                    int levels, const char *name,
                                    const ens_subdivision **subdivision) {
    ens_subdivision *plan = ENS_NEW(arena, ens_subdivision, 1);
    if (!plan)
        return ENSUE_NO_MEMORY;
    *plan = (ens_subdivision){.name = name, .levels = levels, .coarse = *mesh};
    ENS_TRY(check_size(context, plan));
    ENS_TRY(check_valences(context, plan));
    ENS_TRY(find_real_edges(arena, plan));
    ENS_TRY(find_seams(arena, plan));
    ENS_TRY(refine_topology(context, arena, plan));
    ENS_TRY(refine_pose(context, arena, plan, mesh, &plan->fine));
    *subdivision = plan;
    if (keeps_normals(mesh))
        return ENSUE_OK;
    ENS_TRY(plan_smoothing(arena, plan));
    return ens_smoothing_apply(context, arena, &plan->smoothing, &plan->fine);
}

const ens_mesh *ens_subdivision_mesh(const ens_subdivision *subdivision) {
    return &subdivision->fine;
}

const ens_stencils *ens_subdivision_stencils(const ens_subdivision *subdivision) {
    return subdivision->refinement.points.levels;
}

static bool keeps_seams(const ens_subdivision *plan, const ens_attribute *attribute) {
    const size_t set = wedge_set(plan, attribute->name), width = attribute->width;
    if (set == plan->wedge_names.count)
        return false;
    if (is_unchanged(plan, attribute))
        return true;
    const ens_wedges *wedges = &plan->wedges[set];
    for (uint32_t corner = 0; corner < plan->coarse.corner_count; corner++) {
        const uint32_t first = wedges->first_corner[wedges->of_corner[corner]];
        if (!same_floats(attribute->values + corner * width, attribute->values + first * width,
                         width))
            return false;
    }
    return true;
}

// False when the pose has other creases, or a seam that the tables know nothing of.
static bool tables_fit(const ens_subdivision *plan, const ens_mesh *pose) {
    if (pose->edge_count != plan->coarse.edge_count ||
        keeps_normals(pose) != keeps_normals(&plan->coarse) ||
        !same_floats(creases_of(pose), creases_of(&plan->coarse), pose->edge_count) ||
        !same_floats(corners_of(pose), corners_of(&plan->coarse), pose->point_count))
        return false;
    for (uint32_t i = 0; i < pose->attribute_count; i++)
        if (has_wedges(pose, &pose->attributes[i]) && !keeps_seams(plan, &pose->attributes[i]))
            return false;
    return true;
}

ensue_status ens_subdivision_apply(ensue_context *context, ens_arena *arena,
                                   const ens_subdivision *subdivision, const ens_mesh *pose,
                                   ens_mesh *mesh) {
    if (!tables_fit(subdivision, pose))
        return ens_mesh_subdivide(context, arena, pose, subdivision->levels, subdivision->name,
                                  mesh);
    ENS_TRY(refine_pose(context, arena, subdivision, pose, mesh));
    return keeps_normals(pose) ? ENSUE_OK
                               : ens_smoothing_apply(context, arena, &subdivision->smoothing, mesh);
}

ensue_status ens_mesh_subdivide(ensue_context *context, ens_arena *arena, const ens_mesh *from,
                                int levels, const char *name, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    if (levels == 0 || from->face_count == 0) {
        *mesh = *from;
        return ENSUE_OK;
    }
    const ens_subdivision *plan = NULL;
    ENS_TRY(ens_subdivision_create(context, &scratch, from, levels, name, &plan));
    return ens_mesh_copy(arena, &plan->fine, mesh);
}
