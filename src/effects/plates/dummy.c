// Each quarter of a plate is merged into one point, so the cost goes by the plates and not the
// skin.
#include "effects/plates/dummy.h"

#include "geometry/subset.h"

enum { QUARTERS = 4 };

// Gives each skin point the one that stands for it.
static ensue_status merge_points(const ens_statue *statue, uint32_t point_count, uint32_t *merged) {
    ENS_SCRATCH(scratch);
    float *best_share = ENS_NEW(&scratch, float, point_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (const ens_plate *plate = statue->plates; plate < statue->plates + statue->plate_count;
         plate++) {
        // The point that most of a quarter hangs from, and that is farthest into it.
        struct {
            uint32_t point;
            float weight;
        } leaders[QUARTERS] = {{0, -1}, {0, -1}, {0, -1}, {0, -1}};
        for (int pass = 0; pass < 2; pass++)
            for (uint32_t i = plate->fit_terms.first; i < plate->fit_terms.end; i++) {
                const ens_fit_term *term = &statue->fit_terms[i];
                const uint32_t point = statue->fit_points[i];
                const int quarter = (term->moment.x > 0) + 2 * (term->moment.y > 0);
                const float weight = least(fabsf(term->moment.x), fabsf(term->moment.y));
                if (pass == 0 && weight > leaders[quarter].weight)
                    leaders[quarter].point = point, leaders[quarter].weight = weight;
                if (pass == 1 && term->share > best_share[point])
                    merged[point] = leaders[quarter].point, best_share[point] = term->share;
            }
    }
    return ENSUE_OK;
}

static ensue_status merge_faces(ens_arena *arena, const ens_mesh *skin, const uint32_t *merged,
                                ens_dummy *dummy) {
    ENS_SCRATCH(scratch);
    ens_triangles triangles;
    ens_mesh coarse;
    ens_indices kept = {0};
    ENS_TRY(ens_triangulate(&scratch, skin, &triangles));
    ENS_TRY(ens_mesh_create(&scratch, 0, triangles.count, 3 * (size_t)triangles.count, &coarse));
    coarse.points = skin->points;
    coarse.point_count = skin->point_count;
    for (uint32_t t = 0; t < triangles.count; t++) {
        uint32_t *p = coarse.corner_point + 3 * (size_t)t;
        for (int i = 0; i < 3; i++)
            p[i] = merged[triangles.points[t][i]];
        coarse.face_start[t + 1] = 3 * (t + 1);
        if (p[0] != p[1] && p[1] != p[2] && p[2] != p[0])
            ENS_TRY(ENS_PUSH(&scratch, kept, t));
    }
    return ens_mesh_take_faces(arena, &coarse, kept.at, (uint32_t)kept.count, &dummy->object.mesh,
                               &dummy->sources);
}

static ensue_status pose_dummy(ensue_context *context, const ens_object *object, double time,
                               ens_arena *arena, ens_pose *pose) {
    (void)context, (void)arena;
    const ens_dummy *dummy = object->state;
    pose->mesh.points = time > 0 ? dummy->now : dummy->before;
    return ENSUE_OK;
}

ensue_status ens_dummy_create(ens_arena *arena, const ens_statue *statue,
                              const ens_posed_skin *surface, ens_dummy *dummy) {
    ENS_SCRATCH(scratch);
    *dummy = (ens_dummy){{.name = "the statue",
                          .motion = ENS_DEFORMING,
                          .to_world = affine_identity(),
                          .pose = pose_dummy,
                          .state = dummy},
                         surface};
    uint32_t *merged = ens_sets_create(&scratch, surface->mesh.point_count);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(merge_points(statue, surface->mesh.point_count, merged));
    ENS_TRY(merge_faces(arena, &surface->mesh, merged, dummy));
    const ens_mesh *mesh = &dummy->object.mesh;
    dummy->before = ens_copy(arena, mesh->points, mesh->point_count, sizeof(ens_v3));
    dummy->now = ens_copy(arena, mesh->points, mesh->point_count, sizeof(ens_v3));
    return ens_arena_status(arena);
}

void ens_dummy_follow(ens_dummy *dummy, float reach) {
    bool is_near = true;
    for (uint32_t p = 0; p < dummy->object.mesh.point_count; p++) {
        dummy->before[p] = dummy->now[p];
        dummy->now[p] = lanes_v3(dummy->surface->spots[dummy->sources[p]].at);
        is_near &= v3_distance(dummy->before[p], dummy->now[p]) <= reach;
    }
    if (!is_near)
        memcpy(dummy->before, dummy->now, dummy->object.mesh.point_count * sizeof(ens_v3));
}
