// The work that depends on the topology alone.
#include "geometry/subdivision/plan.h"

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

static ensue_status find_seams(ens_arena *arena, ens_subdivision *plan) {
    const ens_mesh *mesh = &plan->coarse;
    plan->wedges = ENS_NEW(arena, ens_wedges, mesh->attribute_count);
    if (!plan->wedges)
        return ENSUE_NO_MEMORY;
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const ens_attribute *attribute = &mesh->attributes[i];
        if (!ens_has_wedges(mesh, attribute))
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
    const float *creases = ens_creases_of(&plan->coarse);
    for (uint32_t i = 0; i < mesh.edge_count; i++) {
        mesh.edges[i] = plan->coarse.edges[plan->edges.at[i]];
        sharpness[i] = creases ? fmaxf(creases[plan->edges.at[i]], 0) : 0;
    }
    const ens_refinement_request request = {&mesh,
                                            plan->levels,
                                            ens_is_all_triangles(&mesh),
                                            sharpness,
                                            plan->wedges,
                                            plan->wedge_names.count,
                                            ens_sharp_points_of(&mesh)};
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
    const float *creases = ens_creases_of(mesh);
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
    ENS_TRY(ens_subdivision_check(context, plan));
    ENS_TRY(find_real_edges(arena, plan));
    ENS_TRY(find_seams(arena, plan));
    ENS_TRY(refine_topology(context, arena, plan));
    ENS_TRY(ens_refine_pose(context, arena, plan, mesh, &plan->fine));
    *subdivision = plan;
    if (ens_keeps_normals(mesh))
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
