#include "effects/chop/assemble.h"

#include "geometry/measure.h"
#include "geometry/topology.h"
#include "geometry/winding.h"
#include "scene/select.h"

typedef struct part {
    ens_mover mover;
    ens_box box; // empty for a part that deforms, so that it meets no other
    ens_winding winding;
} part;

static ensue_status index_part(ens_arena *arena, part *p) {
    return p->winding.bvh ? ENSUE_OK : ens_winding_of_mesh(arena, &p->mover.rest, &p->winding);
}

// Parts that only rest against each other, as in a pile, stay separate foods.
static bool sinks_into(const part *own, const part *other) {
    const float least_depth = 0.01f * fminf(box_diagonal(own->box), box_diagonal(other->box));
    for (uint32_t p = 0; p < own->mover.rest.point_count; p++) {
        const ens_v3 point = own->mover.rest.points[p];
        ens_hit hit;
        if (box_overlaps(other->box, (ens_box){point, point}) &&
            fabsf(ens_winding_at(&other->winding, point)) > 0.5f &&
            !ens_bvh_closest(other->winding.bvh, point, least_depth, &hit))
            return true;
    }
    return false;
}

static ensue_status are_one_food(ens_arena *arena, part *a, part *b, ens_span span, bool *are_one) {
    ENS_SCRATCH(scratch);
    *are_one = false;
    if (!box_overlaps(a->box, b->box))
        return ENSUE_OK;
    ENS_TRY(index_part(arena, a));
    ENS_TRY(index_part(arena, b));
    if (!sinks_into(a, b) && !sinks_into(b, a))
        return ENSUE_OK;
    ens_mover carrier = a->mover;
    return ens_mover_attach(&scratch, &carrier, b->mover.object, span, are_one);
}

static ensue_status follow_largest(ensue_context *context, const ens_object *object, double time,
                                   ens_arena *arena, ens_pose *pose) {
    ENS_TRY(ens_object_pose(context, object->state, time, arena, pose));
    pose->mesh = object->mesh;
    return ENSUE_OK;
}

// Joins the parts in the space of the largest, which then carries them.
static ensue_status join_parts(ens_arena *arena, const part *parts, const ens_indices *members,
                               const ens_object **food) {
    const part *largest = &parts[members->at[0]];
    for (size_t i = 1; i < members->count; i++)
        if (box_diagonal(parts[members->at[i]].box) > box_diagonal(largest->box))
            largest = &parts[members->at[i]];
    const ens_object *carrier = largest->mover.object;
    ens_objects placed = {0};
    for (size_t i = 0; i < members->count; i++) {
        const ens_mover *mover = &parts[members->at[i]].mover;
        ens_object *still = ens_object_derive(arena, mover->object);
        if (!still)
            return ENSUE_NO_MEMORY;
        still->mesh = mover->object->mesh;
        still->to_world = affine_mul(&largest->mover.world_to_rest, &mover->rest_to_world);
        ENS_TRY(ENS_PUSH(arena, placed, still));
    }
    ENS_TRY(ens_objects_join(largest->mover.context, arena, &placed, carrier->name, food));
    ens_object *moving = ens_copy(arena, *food, 1, sizeof *moving);
    if (!moving)
        return ENSUE_NO_MEMORY;
    moving->motion = carrier->motion;
    moving->to_world = carrier->to_world;
    moving->pose = carrier->pose ? follow_largest : NULL;
    moving->state = (void *)carrier;
    *food = moving;
    return ENSUE_OK;
}

ensue_status ens_assemble_foods(ensue_context *context, ens_arena *arena, const ens_objects *parts,
                                double rest_time, ens_span span, ens_objects *foods) {
    ENS_SCRATCH(scratch);
    const uint32_t count = (uint32_t)parts->count;
    part *posed = ENS_NEW(&scratch, part, count);
    uint32_t *sets = ens_sets_create(&scratch, count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t i = 0; i < count && count > 1; i++) {
        posed[i].box = box_empty();
        if (parts->at[i]->motion > ENS_RIGID)
            continue;
        ENS_TRY(
            ens_mover_create(context, &scratch, parts->at[i], rest_time, span, &posed[i].mover));
        posed[i].box = ens_mesh_box(&posed[i].mover.rest);
        for (uint32_t j = 0; j < i; j++) {
            bool are_one;
            ENS_TRY(are_one_food(&scratch, &posed[i], &posed[j], span, &are_one));
            if (are_one)
                ens_sets_join(sets, i, j);
        }
    }
    ens_groups groups;
    const uint32_t food_count = ens_sets_number(sets, count);
    ENS_TRY(ens_group_by(&scratch, sets, count, food_count, &groups));
    for (uint32_t g = 0; g < food_count; g++) {
        const ens_indices members = {groups.items + groups.start[g],
                                     groups.start[g + 1] - groups.start[g]};
        const ens_object *food = parts->at[members.at[0]];
        if (members.count > 1)
            ENS_TRY(join_parts(arena, posed, &members, &food));
        ENS_TRY(ENS_PUSH(arena, *foods, food));
    }
    return ENSUE_OK;
}
