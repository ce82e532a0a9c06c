// The pieces as objects: one for each shape that a piece has had, visible while it has it.
#include "effects/chop/deform/joints.h"
#include "effects/chop/motion/path.h"
#include "scene/select.h"

// Whether a food was visible when last asked. Its pieces share this, for a pose may be costly.
typedef struct sighting {
    double time;
    bool visible;
} sighting;

typedef struct shown_piece {
    const ens_food *food;
    sighting *food_seen;
    const ens_piece *piece;
    ens_d3 pivot; // the object's origin, in rest space
} shown_piece;

// Pieces that part as the edge goes take over before the cut is done.
static double first_seen(const ens_piece *piece) {
    return piece->flex ? piece->flex->opens : piece->born;
}

static double last_seen(const ens_piece *piece) {
    return piece->flex ? piece->flex->closes : piece->replaced;
}

// A piece hides with its food until it comes free.
static ensue_status is_visible(const shown_piece *shown, double time, bool *visible) {
    *visible = first_seen(shown->piece) <= time && time < last_seen(shown->piece);
    if (!*visible || time >= ens_piece_freed(shown->piece))
        return ENSUE_OK;
    if (shown->food_seen->time != time)
        ENS_TRY(ens_mover_is_visible(&shown->food->mover, time, &shown->food_seen->visible));
    shown->food_seen->time = time;
    *visible = shown->food_seen->visible;
    return ENSUE_OK;
}

static ensue_status pose_piece(ensue_context *context, const ens_object *object, double time,
                               ens_arena *arena, ens_pose *pose) {
    (void)context;
    const shown_piece *shown = object->state;
    const ens_piece *piece = shown->piece;
    ENS_TRY(is_visible(shown, time, &pose->visible));
    ens_affine motion;
    ENS_TRY(ens_piece_path(shown->food, piece, time, &motion));
    pose->to_world = affine_mul(&motion, &object->to_world);
    if (!pose->visible || !ens_flex_deforms(piece->flex))
        return ENSUE_OK;
    return ens_flex_shape(arena, shown->food, piece, ens_piece_freed(piece), time, shown->pivot,
                          &pose->mesh);
}

// An object turns about its origin between a file's keys, so that goes where the piece turns.
static ens_d3 choose_pivot(const ens_food *food, const ens_piece *piece) {
    if (piece->keys.count || food->object->motion == ENS_DEFORMING)
        return to_d3(to_v3(piece->centroid));
    return food->object->motion == ENS_STILL ? d3(0, 0, 0)
                                             : to_d3(to_v3(food->mover.rest_to_world.origin));
}

ensue_status ens_piece_number_faces(ens_arena *arena, const ens_piece *piece, ens_mesh *mesh) {
    int32_t *numbers = ens_mesh_add_labels(arena, mesh, "piece", ENS_ON_FACES);
    if (!numbers)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        numbers[f] = piece->number;
    return ENSUE_OK;
}

static ensue_status make_mesh(ens_arena *arena, const shown_piece *shown, ens_mesh *mesh) {
    *mesh = shown->piece->mesh;
    ENS_TRY(ens_piece_number_faces(arena, shown->piece, mesh));
    const ens_v3 *rest = shown->piece->flex ? shown->piece->flex->rest_points : mesh->points;
    mesh->points = ENS_NEW_RAW(arena, ens_v3, mesh->point_count);
    if (!mesh->points)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        mesh->points[p] = v3_sub(rest[p], to_v3(shown->pivot));
    return ENSUE_OK;
}

static ensue_status add_object(const ens_chop *chop, const ens_food *food, sighting *food_seen,
                               size_t index, ens_scene *result) {
    ens_arena *arena = chop->arena;
    const ens_piece *piece = &food->pieces.at[index];
    const ens_object *source = food->object;
    ens_object *object = ens_object_derive(arena, source);
    shown_piece *shown = ENS_NEW(arena, shown_piece, 1);
    const char *name =
        piece->replaced == INFINITY
            ? ens_format(arena, "%s_piece%d", source->name, piece->number)
            : ens_format(arena, "%s_piece%d_was%zu", source->name, piece->number, index);
    if (!object || !shown || !name)
        return ENSUE_NO_MEMORY;
    *shown = (shown_piece){food, food_seen, piece, choose_pivot(food, piece)};
    ENS_TRY(make_mesh(arena, shown, &object->mesh));
    object->name = name;
    object->groups = (ens_names){0};
    ENS_TRY(ens_object_names(arena, source, &object->groups));
    object->materials = food->materials;
    object->to_world = affine_rigid(quat_identity(), shown->pivot);
    const bool deforms = ens_flex_deforms(piece->flex);
    const bool still = source->motion == ENS_STILL && !piece->keys.count &&
                       piece->born == -INFINITY && piece->replaced == INFINITY && !deforms;
    object->motion = deforms ? ENS_DEFORMING : still ? ENS_STILL : ENS_RIGID;
    object->pose = still ? NULL : pose_piece;
    object->state = shown;
    ENS_TRY(ens_ribbon_rig(chop, food, piece, object));
    return ENS_PUSH(arena, result->objects, object);
}

ensue_status ens_chop_add_objects(const ens_chop *chop, ens_scene *result) {
    const double first = fmin(ens_frame_time(chop->shot, chop->shot->first), chop->shot->start);
    const double last = ens_frame_time(chop->shot, chop->shot->last);
    for (size_t f = 0; f < chop->foods.count; f++) {
        const ens_food *food = &chop->foods.at[f];
        sighting *food_seen = ens_copy(chop->arena, &(sighting){NAN}, 1, sizeof *food_seen);
        if (!food_seen)
            return ENSUE_NO_MEMORY;
        for (size_t k = 0; k < food->pieces.count; k++) {
            const ens_piece *piece = &food->pieces.at[k];
            if (first_seen(piece) <= last && fmax(first_seen(piece), first) < last_seen(piece))
                ENS_TRY(add_object(chop, food, food_seen, k, result));
        }
    }
    return ENSUE_OK;
}
