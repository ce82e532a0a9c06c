#include "effects/chop/motion/cores.h"

#include "geometry/measure.h"
#include "geometry/topology.h"

#define FIT 1e-3 // of a cavity's size: how far its core may stand out of it

typedef struct shell {
    ens_box box;
    double volume; // three times over; negative for a cavity
} shell;

static ensue_status shut_in(ens_simulation *sim, uint32_t host, ens_box cavity) {
    cavity = box_padded(cavity, (float)FIT * box_diagonal(cavity));
    for (ens_actor *actor = sim->actors.at; actor < sim->actors.at + sim->actors.count; actor++) {
        const ens_piece *piece = ens_actor_piece(actor);
        if (actor->state != ENS_ACTOR_FREE || actor->food != sim->actors.at[host].food)
            continue;
        const ens_box both = box_union(cavity, ens_mesh_box(&piece->mesh));
        if (!v3_equal(both.low, cavity.low) || !v3_equal(both.high, cavity.high))
            continue;
        actor->host = host;
        ENS_TRY(ens_actor_become(sim, actor, ENS_ACTOR_ENCLOSED));
        ens_body_set_solid(sim->set.world, actor->body, false);
    }
    return ENSUE_OK;
}

static ensue_status fill_cavities(ens_simulation *sim, uint32_t host) {
    ENS_SCRATCH(scratch);
    const ens_piece *piece = ens_actor_piece(&sim->actors.at[host]);
    const ens_mesh *mesh = &piece->mesh;
    uint32_t count = 0;
    const uint32_t *shell_of = ens_point_shells(&scratch, mesh, &count);
    shell *shells = ENS_NEW(&scratch, shell, count);
    if (!shell_of || !shells)
        return ENSUE_NO_MEMORY;
    for (uint32_t s = 0; s < count; s++)
        shells[s].box = box_empty();
    for (uint32_t p = 0; p < mesh->point_count; p++)
        shells[shell_of[p]].box = box_with(shells[shell_of[p]].box, mesh->points[p]);
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        const uint32_t point = mesh->corner_point[mesh->face_start[f]];
        shells[shell_of[point]].volume += d3_dot(
            d3_sub(to_d3(mesh->points[point]), piece->centroid), ens_face_area_vector(mesh, f));
    }
    for (uint32_t s = 0; s < count && count > 1; s++)
        if (shells[s].volume < 0)
            ENS_TRY(shut_in(sim, host, shells[s].box));
    return ENSUE_OK;
}

ensue_status ens_cores_update(ens_simulation *sim) {
    for (ens_actor *actor = sim->actors.at; actor < sim->actors.at + sim->actors.count; actor++)
        if (actor->state == ENS_ACTOR_ENCLOSED && !ens_actor_exists(&sim->actors.at[actor->host]))
            ENS_TRY(ens_actor_become(sim, actor, ENS_ACTOR_FREE));
    for (uint32_t k = 0; k < sim->actors.count; k++) {
        ens_actor *actor = &sim->actors.at[k];
        if (!ens_actor_exists(actor) || actor->cavities_known)
            continue;
        actor->cavities_known = true;
        ENS_TRY(fill_cavities(sim, k));
    }
    return ENSUE_OK;
}
