#include "effects/chop/deform/obstacles.h"

#include "effects/chop/motion/set.h"

#define WET_FRICTION 0.05 // on the food and the blade
#define DRY_FRICTION 0.5

static ensue_status add_shape(ens_arena *arena, const ens_mover *mover, const ens_mesh *mesh,
                              double friction, ens_obstacles *obstacles) {
    ens_obstacle added = {*mover, .friction = friction};
    ENS_TRY(ens_winding_of_mesh(arena, mesh, &added.solid));
    return ENS_PUSH(arena, obstacles->objects, added);
}

static ensue_status add_objects(ens_arena *arena, const ens_chop *chop, const ens_objects *objects,
                                double friction, ens_obstacles *obstacles) {
    for (size_t k = 0; k < objects->count; k++) {
        const ens_object *object = objects->at[k];
        if (object->motion == ENS_CHANGING || !object->mesh.face_count)
            continue;
        ens_mover mover;
        ens_chop_settings settings;
        ENS_TRY(ens_chop_settings_for(chop, object, &settings));
        ENS_TRY(
            ens_mover_create(chop->context, arena, object, chop->shot->start, chop->span, &mover));
        ENS_TRY(add_shape(arena, &mover, &mover.rest,
                          isnan(settings.friction) ? friction : settings.friction, obstacles));
    }
    return ENSUE_OK;
}

ensue_status ens_obstacles_create(ens_arena *arena, const ens_chop *chop, const ens_food *food,
                                  const ens_mesh *whole, ens_obstacles *obstacles) {
    *obstacles = (ens_obstacles){0};
    ENS_TRY(ens_chop_floor(chop, &obstacles->floor));
    ENS_TRY(add_shape(arena, &food->mover, whole, WET_FRICTION, obstacles));
    if (chop->settings.knife_action != ENS_KNIFE_PUSHES)
        ENS_TRY(add_objects(arena, chop, &chop->knife_parts, WET_FRICTION, obstacles));
    return add_objects(arena, chop, &chop->colliders, DRY_FRICTION, obstacles);
}

ensue_status ens_obstacles_pose(ens_obstacles *obstacles, double time, double interval) {
    obstacles->interval = interval;
    for (size_t k = 0; k < obstacles->objects.count; k++) {
        ens_obstacle *posed = &obstacles->objects.at[k];
        ENS_TRY(ens_mover_motion(&posed->mover, time, &posed->motion));
        ENS_TRY(ens_mover_motion(&posed->mover, time + interval, &posed->next_motion));
        affine_invert(&posed->motion, &posed->to_rest);
    }
    return ENSUE_OK;
}

static bool find_touch(const ens_obstacle *obstacle, ens_d3 point, double reach, double interval,
                       ens_touch *touch) {
    const ens_bvh *bvh = obstacle->solid.bvh;
    const ens_v3 local = to_v3(affine_point(&obstacle->to_rest, point));
    ens_hit hit;
    if (!ens_bvh_closest(bvh, local, (float)reach, &hit))
        return false;
    const uint32_t *corners = bvh->triangles[hit.triangle];
    const ens_v3 a = bvh->points[corners[0]], b = bvh->points[corners[1]];
    const ens_v3 face = v3_cross(v3_sub(b, a), v3_sub(bvh->points[corners[2]], a));
    // Behind a face is not always inside: the surface may be open, or the edge sharp.
    ens_v3 away = hit.distance > 1e-3 * reach ? v3_sub(local, hit.point) : face;
    if (v3_dot(away, face) < 0 && ens_winding_at(&obstacle->solid, local) > 0.7f)
        away = v3_neg(away);
    touch->point = affine_point(&obstacle->motion, to_d3(hit.point));
    touch->normal = d3_unit(affine_vector(&obstacle->motion, to_d3(away)));
    touch->velocity = d3_scale(
        d3_sub(affine_point(&obstacle->next_motion, to_d3(hit.point)), touch->point), 1 / interval);
    touch->friction = obstacle->friction;
    return true;
}

int ens_obstacles_near(const ens_obstacles *obstacles, ens_d3 point, double reach,
                       ens_touch touches[ENS_MOST_TOUCHES]) {
    int count = 0;
    for (size_t k = 0; k < obstacles->objects.count && count < ENS_MOST_TOUCHES; k++)
        count += find_touch(&obstacles->objects.at[k], point, reach, obstacles->interval,
                            &touches[count]);
    if (isfinite(obstacles->floor) && point.y < obstacles->floor + reach &&
        count < ENS_MOST_TOUCHES)
        touches[count++] =
            (ens_touch){d3(point.x, obstacles->floor, point.z), d3(0, 1, 0), {0}, DRY_FRICTION};
    return count;
}
