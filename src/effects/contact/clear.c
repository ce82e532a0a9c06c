// The last word on penetration. A dent clears the collider along its own direction; this catches a
// bulge that runs into something, a point that slid sideways, and a face that cuts a corner.
#include "effects/contact/solver.h"

#include "base/pool.h"

// A face is checked when it is wider than this share of the collider's thickness. A narrower one
// cannot sag far into anything smooth.
static const float COARSE = 0.05f;

typedef struct clearer {
    ensue_contact *contact;
    const ens_dent *dent;
    ens_arena *arena;
    ens_indices faces;
    ens_v3 *moves; // for each of those faces
} clearer;

static const ens_push *push_at(const clearer *work, uint32_t point) {
    const uint32_t slot = work->contact->slot[point];
    return slot == ENS_NONE ? NULL : &work->dent->pushes.at[slot];
}

// Where the contact is weakened, shared or fading, what is inside is meant to stay there.
static float insistence(const clearer *work, uint32_t point) {
    const ensue_collider *collider = work->dent->collider;
    const ens_push *push = push_at(work, point);
    return (float)ens_smoothstep(0.7, 1,
                                 collider->settings.strength * (push ? push->firmness : 1) *
                                     ens_flesh_map(&work->contact->skin, ENSUE_MAP_DENT, point) *
                                     ens_contact_yield(work->contact, collider, point));
}

// Where a point would be if nothing were meant to stay inside.
static ens_v3 tested_place(const clearer *work, uint32_t point) {
    const ens_v3 place = v3_add(work->contact->skin.points[point], work->contact->offset[point]);
    const ens_push *push = push_at(work, point);
    return push ? v3_madd(place, push->direction, push->slack) : place;
}

// A short move that takes a place inside to the outside. It lies on the skin near `point`.
static ens_v3 escape(const clearer *work, uint32_t point, ens_v3 place) {
    const ensue_collider *collider = work->dent->collider;
    const ens_flesh *skin = &work->contact->skin;
    ens_collider_hit hit;
    if (!ens_collider_way_out(collider, place, true, collider->range, &hit))
        return v3(0, 0, 0);
    ens_v3 way = hit.normal;
    float length = hit.distance;
    if (collider->is_compound)
        length = ens_collider_exit(collider, place, way, collider->range);
    if (length > hit.distance + 2 * collider->tolerance) { // that face is buried in another shell
        const ens_push *push = push_at(work, point);
        const ens_v3 back =
            push ? push->direction : v3_neg(ens_flesh_normal(skin, skin->points, point));
        const float other = ens_collider_exit(collider, place, back, collider->range);
        way = other < length ? back : way;
        length = fminf(other, length);
    }
    return v3_scale(way, isfinite(length) ? length + collider->gap : 0);
}

static ens_v3 point_move(const clearer *work, uint32_t point) {
    const ensue_collider *collider = work->dent->collider;
    const ens_push *push = push_at(work, point);
    const bool is_tagged = push && push->tag != ENS_FREE;
    const ens_v3 place = tested_place(work, point);
    // A place that is known to be outside, so that one short cast can tell that `place` is too.
    const ens_v3 safe = is_tagged ? v3_madd(push->exit, push->direction, collider->tolerance)
                                  : work->contact->skin.points[point];
    if (is_tagged ? collider->gap == 0 && v3_distance(safe, place) <= 2 * collider->tolerance
                  : v3_equal(safe, place))
        return v3(0, 0, 0);
    ens_collider_hit hit;
    if (ens_collider_between(collider, safe, place, &hit)) {
        const bool inside = ens_collider_contains(collider, place);
        const ens_v3 move = inside ? escape(work, point, place) : v3(0, 0, 0);
        // A dent may take a point through the collider, but a bulge stops at a thin one.
        const bool is_dented = push && push->depth > 0;
        const bool goes_on = !inside || v3_dot(move, v3_sub(place, safe)) > 0;
        if (goes_on && !is_dented && !collider->is_endless)
            return v3_sub(hit.point, place);
        if (inside)
            return move;
    }
    // The space behind a sheet can also be entered round its border, with no crossing.
    const bool is_beside_sheet =
        collider->is_endless && work->dent->sides[work->contact->skin.cluster[point]] != ENS_CLEAR;
    if (is_beside_sheet && ens_collider_contains(collider, place))
        return escape(work, point, place);
    if (collider->gap > 0 && ens_collider_way_out(collider, place, false, collider->gap, &hit))
        return v3_scale(hit.normal, collider->gap - hit.distance);
    return v3(0, 0, 0);
}

static ensue_status clear_points(void *user, size_t begin, size_t end) {
    const clearer *work = user;
    for (size_t i = begin; i < end; i++) {
        const uint32_t point = work->contact->moved[i];
        const ens_v3 move = point_move(work, point);
        if (!v3_equal(move, v3(0, 0, 0)))
            work->contact->offset[point] =
                v3_madd(work->contact->offset[point], move, insistence(work, point));
    }
    return ENSUE_OK;
}

static ensue_status move_points_out(clearer *work) {
    return ens_parallel_for(work->contact->skin.context, work->contact->moved_count, 128,
                            clear_points, work);
}

static bool needs_face_check(const clearer *work, uint32_t point) {
    const ens_flesh *skin = &work->contact->skin;
    const ens_push *push = push_at(work, point);
    const float width = COARSE * work->dent->collider->bulk;
    if (push && push->on_rim)
        return true;
    return skin->area[point] > width * width && skin->cluster[point] != ENS_NONE &&
           (push || work->dent->sides[skin->cluster[point]] == ENS_ASTRIDE);
}

static uint32_t corner_at(const ens_flesh *skin, uint32_t corner) {
    return skin->weld[skin->rest.corner_point[corner]];
}

// Each face is listed by the first of its corners that needs it.
static ensue_status list_faces_at(clearer *work, ens_arena *arena, uint32_t point) {
    const ens_flesh *skin = &work->contact->skin;
    if (!needs_face_check(work, point))
        return ENSUE_OK;
    for (uint32_t i = skin->faces.start[point]; i < skin->faces.start[point + 1]; i++) {
        uint32_t corner = skin->rest.face_start[skin->faces.items[i]];
        while (!needs_face_check(work, corner_at(skin, corner)))
            corner++;
        if (corner_at(skin, corner) == point)
            ENS_TRY(ENS_PUSH(arena, work->faces, skin->faces.items[i]));
    }
    return ENSUE_OK;
}

static ensue_status list_faces(clearer *shared) {
    clearer own = *shared, *work = &own;
    ens_arena *arena = work->arena;
    const ens_groups *clusters = &work->contact->skin.clusters;
    for (size_t i = 0; i < work->dent->pushes.count; i++)
        ENS_TRY(list_faces_at(work, arena, work->dent->pushes.at[i].point));
    for (uint32_t c = 0; c < clusters->count; c++)
        for (uint32_t i = clusters->start[c];
             work->dent->sides[c] == ENS_ASTRIDE && i < clusters->start[c + 1]; i++)
            if (!push_at(work, clusters->items[i]))
                ENS_TRY(list_faces_at(work, arena, clusters->items[i]));
    shared->faces = own.faces;
    return ENSUE_OK;
}

static ensue_status find_face_moves(void *user, size_t begin, size_t end) {
    const clearer *work = user;
    const ens_flesh *skin = &work->contact->skin;
    const ensue_collider *collider = work->dent->collider;
    for (size_t i = begin; i < end; i++) {
        const uint32_t first = skin->rest.face_start[work->faces.at[i]];
        const uint32_t size = ens_face_size(&skin->rest, work->faces.at[i]);
        const ens_v3 corner = tested_place(work, corner_at(skin, first));
        ens_v3 sum = {0};
        for (uint32_t c = first + 1; c < first + size; c++)
            sum = v3_add(sum, v3_sub(tested_place(work, corner_at(skin, c)), corner));
        const ens_v3 centre = v3_madd(corner, sum, 1.0f / (float)size);

        ens_collider_hit hit;
        work->moves[i] = v3(0, 0, 0);
        // The cast starts a little behind the corner, which may lie on the collider.
        if ((collider->is_costly &&
             !ens_collider_between(collider, v3_lerp(corner, centre, -0.1f), centre, &hit)) ||
            !ens_collider_contains(collider, centre))
            continue;
        float least = 1;
        for (uint32_t c = first; c < first + size; c++)
            least = fminf(least, insistence(work, corner_at(skin, c)));
        const ens_v3 move = escape(work, corner_at(skin, first), centre);
        if (v3_length(move) > collider->gap + collider->tolerance)
            work->moves[i] = v3_scale(move, least);
    }
    return ENSUE_OK;
}

// Each face in turn moves its corners by whatever part of its move the earlier ones have not made.
static bool move_corners(const clearer *work, ens_v3 *made) {
    ensue_contact *contact = work->contact;
    const ens_flesh *skin = &contact->skin;
    bool any = false;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < work->faces.count; i++) {
            const float length = v3_length(work->moves[i]);
            const uint32_t *start = &skin->rest.face_start[work->faces.at[i]];
            for (uint32_t c = start[0]; length > 0 && c < start[1]; c++) {
                const uint32_t point = corner_at(skin, c);
                const ens_v3 direction = v3_scale(work->moves[i], 1 / length);
                if (pass == 0) {
                    made[point] = v3_madd(made[point], direction,
                                          fmaxf(length - v3_dot(made[point], direction), 0));
                } else if (skin->cluster[point] != ENS_NONE) {
                    ens_contact_mark_moved(contact, point);
                    contact->offset[point] = v3_add(contact->offset[point], made[point]);
                }
                if (pass == 1)
                    made[point] = v3(0, 0, 0);
                any = true;
            }
        }
    return any;
}

// The faces do not depend on the moves, so they are listed while the points are cleared.
static ensue_status clear_or_list(void *user, size_t task, size_t end) {
    (void)end;
    clearer *work = user;
    return task == 0 ? list_faces(work) : move_points_out(work);
}

static ensue_status clear_all(clearer *work) {
    enum { MOST_ROUNDS = 3 };
    ensue_contact *contact = work->contact;
    ensue_context *context = contact->skin.context;
    if (work->dent->collider->is_flat)
        return move_points_out(work);
    ENS_TRY(ens_parallel_for(context, 2, 1, clear_or_list, work));
    work->moves = ENS_NEW_RAW(work->arena, ens_v3, work->faces.count);
    ENS_TRY(ens_arena_status(work->arena));
    int round = 0;
    for (; round < MOST_ROUNDS; round++) {
        ENS_TRY(ens_parallel_for(context, work->faces.count, 64, find_face_moves, work));
        if (!move_corners(work, contact->nudge))
            break;
    }
    // In a hollow, a face's move can take a corner into the other wall.
    return round ? move_points_out(work) : ENSUE_OK;
}

ensue_status ens_contact_clear(ensue_contact *contact, const ens_dent *dent) {
    ENS_SCRATCH(scratch);
    clearer work = {contact, dent, &scratch};
    ens_contact_index(contact, dent, true);
    const ensue_status status = clear_all(&work);
    ens_contact_index(contact, dent, false);
    return status;
}
