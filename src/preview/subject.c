#include "preview/subject.h"

#include "scene/select.h"

// A still object no higher than this share of its width, with the rest above it, is a floor.
static const double FLATNESS = 0.25;
// A still object this many times the size of all that moves is a set, and may be cropped. Without
// an effect's result to go by, what moves may only be a small part of the subject.
static const double SET_SIZE = 4, SET_SIZE_WITHOUT_EFFECT = 12;
// A piece that goes this far from the others, in sizes of them all at first, has left the shot.
static const double STRAY_DISTANCE = 0.9;

typedef struct extent {
    ens_d3 low, high;
} extent;

static const extent NOWHERE = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static bool is_somewhere(extent box) { return box.low.x <= box.high.x; }
static double size_of(extent box) { return is_somewhere(box) ? d3_distance(box.low, box.high) : 0; }
static ens_d3 middle_of(extent box) { return d3_lerp(box.low, box.high, 0.5); }
static extent joined(extent a, extent b) {
    return (extent){d3_min(a.low, b.low), d3_max(a.high, b.high)};
}

static extent extent_of(const ens_glimpse *glimpse) {
    return glimpse->count ? (extent){glimpse->low, glimpse->high} : NOWHERE;
}

typedef enum role { ACTION, SCENERY, IGNORED } role;

typedef struct actor {
    extent first, whole; // when first seen, and over the shot
    bool moves, is_piece, falls_away;
    role role;
} actor;

typedef struct cast {
    const ens_scene *scene;
    const ens_survey *survey;
    actor *actors;
    size_t count;
    size_t opening; // the first moment with anything in it
} cast;

static extent extent_at(const cast *all, size_t moment, size_t object) {
    return extent_of(ens_glimpse_at(all->survey, moment, object));
}

static extent scene_extent(const cast *all, size_t moment) {
    extent box = NOWHERE;
    for (size_t i = 0; i < all->count; i++)
        box = joined(box, extent_at(all, moment, i));
    return box;
}

static void describe_actor(cast *all, size_t number) {
    const ens_object *object = all->scene->objects.at[number];
    actor *one = &all->actors[number];
    *one = (actor){NOWHERE, NOWHERE, .is_piece = object->is_result && object->motion == ENS_RIGID};
    for (size_t moment = 0; moment < all->survey->moment_count; moment++) {
        one->whole = joined(one->whole, extent_at(all, moment, number));
        if (!is_somewhere(one->first))
            one->first = one->whole;
    }
    one->moves = object->is_result || size_of(one->whole) > size_of(one->first) ||
                 !ens_keeps_its_mesh(object);
}

// The height under everything, but for what has dropped out of the scene and not come to rest.
static double find_lowest(cast *all) {
    const size_t last = all->survey->moment_count - 1;
    const extent opening = scene_extent(all, all->opening);
    const double far_below = opening.low.y - 0.25 * size_of(opening);
    double floor = opening.low.y, lowest = floor;
    bool something_stays = false;
    for (size_t i = 0; i < all->count; i++) {
        actor *one = &all->actors[i];
        const extent end = extent_at(all, last, i), before = extent_at(all, last - (last > 0), i);
        const bool has_landed = is_somewhere(end) && end.low.y == before.low.y;
        const bool is_simulated = all->scene->objects.at[i]->is_result;
        one->falls_away = one->whole.low.y < far_below && !has_landed &&
                          (is_simulated || end.low.y == one->whole.low.y);
        // Drips may fall from a body that stays.
        something_stays |= is_somewhere(end) && end.high.y > opening.low.y;
        lowest = fmin(lowest, one->whole.low.y);
        if (!one->falls_away)
            floor = fmin(floor, one->whole.low.y);
    }
    return something_stays ? floor : lowest;
}

// Characters are animated standing on y = 0, and should not float because a heel or a sword dips
// below it for a moment.
static bool stands_on_zero(const cast *all, double lowest) {
    const double size = size_of(scene_extent(all, all->opening));
    if (lowest >= 0 || lowest < -0.12 * size)
        return false;
    for (size_t moment = 0; moment < all->survey->moment_count; moment++)
        if (fabs(scene_extent(all, moment).low.y) < 0.01 * size)
            return true;
    return false;
}

static bool is_floor_like(const cast *all, size_t number) {
    const extent own = all->actors[number].whole;
    const ens_d3 size = d3_sub(own.high, own.low);
    extent rest = NOWHERE;
    if (size.y > FLATNESS * fmin(size.x, size.z))
        return false;
    for (size_t i = 0; i < all->count; i++)
        if (i != number)
            rest = joined(rest, all->actors[i].first);
    return is_somewhere(rest) && middle_of(rest).y > own.high.y && size_of(own) > size_of(rest) / 2;
}

static void assign_roles(cast *all, const ens_objects *chosen) {
    double set_size = SET_SIZE_WITHOUT_EFFECT;
    for (size_t i = 0; i < all->count; i++)
        if (all->scene->objects.at[i]->is_result)
            set_size = SET_SIZE;
    extent moving = NOWHERE;
    for (size_t i = 0; i < all->count; i++)
        if (all->actors[i].moves)
            moving = joined(moving, all->actors[i].falls_away ? all->actors[i].first
                                                              : all->actors[i].whole);
    for (size_t i = 0; i < all->count; i++) {
        actor *one = &all->actors[i];
        const bool is_set =
            is_somewhere(moving) && size_of(one->whole) > set_size * size_of(moving);
        if (chosen)
            one->role = ens_objects_contain(chosen, all->scene->objects.at[i]) ? ACTION : IGNORED;
        else
            one->role = !one->moves && (is_set || is_floor_like(all, i)) ? SCENERY : ACTION;
    }
}

// Where most of the pieces' bulk is: its median, which a few flying pieces do not drag along.
// Found by Weiszfeld's iteration.
static ens_d3 heart_of_pieces(const cast *all, size_t moment, double scale) {
    ens_d3 heart = {0};
    for (int round = 0; round < 12; round++) {
        ens_d3 sum = {0};
        double total = 0;
        for (size_t i = 0; i < all->count; i++) {
            const extent box = extent_at(all, moment, i);
            if (!all->actors[i].is_piece || all->actors[i].falls_away || !is_somewhere(box))
                continue;
            const double away = round ? d3_distance(middle_of(box), heart) + scale / 100 : 1;
            const double weight = pow(size_of(box), 3) / away;
            sum = d3_madd(sum, middle_of(box), weight);
            total += weight;
        }
        if (!(total > 0))
            return d3(NAN, NAN, NAN); // from which nothing counts as far
        heart = d3_scale(sum, 1 / total);
    }
    return heart;
}

typedef ENS_LIST(ens_d3) world_points;

static ensue_status add_points(ens_arena *arena, const ens_survey *survey,
                               const ens_glimpse *glimpse, double floor, world_points *points) {
    for (size_t i = glimpse->first; i < glimpse->first + glimpse->count; i++)
        if (survey->points.at[i].y >= floor)
            ENS_TRY(ENS_PUSH(arena, *points, survey->points.at[i]));
    return ENSUE_OK;
}

static ensue_status collect(ens_arena *arena, const cast *all, role wanted, double floor,
                            world_points *points) {
    extent pieces = NOWHERE;
    for (size_t i = 0; i < all->count; i++)
        if (all->actors[i].is_piece)
            pieces = joined(pieces, all->actors[i].first);
    for (size_t moment = 0; moment < all->survey->moment_count; moment++) {
        const ens_d3 heart = heart_of_pieces(all, moment, size_of(pieces));
        for (size_t i = 0; i < all->count; i++) {
            const ens_glimpse *glimpse = ens_glimpse_at(all->survey, moment, i);
            if (all->actors[i].role != wanted || glimpse->count == 0)
                continue;
            const ens_glimpse *before = moment ? glimpse - all->count : NULL;
            const bool is_repeat = before && before->count && before->first == glimpse->first;
            const bool strays =
                all->actors[i].is_piece && d3_distance(middle_of(extent_of(glimpse)), heart) >
                                               STRAY_DISTANCE * size_of(pieces);
            if (!is_repeat && !strays)
                ENS_TRY(add_points(arena, all->survey, glimpse, floor, points));
        }
    }
    return ENSUE_OK;
}

// An effect's result if there is one. Failing that, what stays in place is usually what the action
// is done to, as food under a knife.
static int prominence(const cast *all, size_t number) {
    const ens_object *object = all->scene->objects.at[number];
    if (all->actors[number].role != ACTION || !is_somewhere(extent_at(all, all->opening, number)))
        return 0;
    if (object->is_result)
        return 3;
    return object->motion == ENS_RIGID ? 1 : 2;
}

static ensue_status collect_figure(ens_arena *arena, const cast *all, double floor,
                                   world_points *points) {
    int best = 1;
    for (size_t i = 0; i < all->count; i++)
        best = prominence(all, i) > best ? prominence(all, i) : best;
    for (size_t i = 0; i < all->count; i++)
        if (prominence(all, i) == best)
            ENS_TRY(add_points(arena, all->survey, ens_glimpse_at(all->survey, all->opening, i),
                               floor, points));
    return ENSUE_OK;
}

static ens_stage_space space_around(const world_points *points) {
    extent box = NOWHERE;
    for (size_t i = 0; i < points->count; i++)
        box = joined(box, (extent){points->at[i], points->at[i]});
    return (ens_stage_space){points->count ? middle_of(box) : d3(0, 0, 0),
                             size_of(box) > 0 ? size_of(box) / 2 : 1};
}

static ensue_status to_stage(ens_arena *arena, const ens_stage_space *space,
                             const world_points *from, ens_stage_points *points) {
    for (size_t i = 0; i < from->count; i++)
        ENS_TRY(ENS_PUSH(arena, *points, ens_to_stage(space, from->at[i])));
    return ENSUE_OK;
}

ensue_status ens_find_subject(ens_arena *arena, const ens_scene *scene, const ens_survey *survey,
                              const ens_objects *chosen, ens_subject *subject) {
    ENS_SCRATCH(scratch);
    *subject = (ens_subject){.space.radius = 1};
    cast all = {scene, survey, ENS_NEW(&scratch, actor, survey->object_count),
                survey->object_count};
    ENS_TRY(ens_arena_status(&scratch));
    while (!is_somewhere(scene_extent(&all, all.opening)))
        if (++all.opening == survey->moment_count)
            return ENSUE_OK;
    for (size_t i = 0; i < all.count; i++)
        describe_actor(&all, i);
    const double lowest = find_lowest(&all);
    subject->floor = stands_on_zero(&all, lowest) ? 0 : lowest;
    assign_roles(&all, chosen);

    world_points action = {0}, scenery = {0}, figure = {0};
    ENS_TRY(collect(&scratch, &all, ACTION, lowest, &action));
    ENS_TRY(collect(&scratch, &all, SCENERY, lowest, &scenery));
    ENS_TRY(collect_figure(&scratch, &all, lowest, &figure));
    if (action.count == 0)
        action = scenery;
    subject->space = space_around(&action);
    ENS_TRY(to_stage(arena, &subject->space, &action, &subject->action));
    ENS_TRY(to_stage(arena, &subject->space, &scenery, &subject->scenery));
    return to_stage(arena, &subject->space, figure.count ? &figure : &action, &subject->figure);
}
