// The collider's nearest normal is right while the contact is shallow, but once a ball is in past
// its radius it points the wrong way. The skin's mean normal is right then, but says nothing for a
// foot that is wholly under ground. So the collider's is smoothed as widely as the contact is deep,
// and the skin's takes over as far as the collider's disagree with each other or with it.
#include "effects/contact/aim.h"

#include "base/pool.h"

static const float WIDTH = 2.5f;    // of the smoothing, in depths
static const float SKIN_WEIGHT = 3; // against the collider's normals, when it has taken over
static const float FULL_SAY = 0.3f; // the share of the depth from which an anchor counts in full

// The points round one node of the grid, as one.
typedef struct anchor {
    ens_v3 place, inwards, way_out;
    float area, through, depth, weight;
    float sureness, backing; // of the field there
} anchor;

enum { POINTS_A_TASK = 256, NODES_A_TASK = 8 };

typedef struct aimer {
    ens_aim *aim;
    const ens_push *patch;
    const float *weights;
    anchor (*parts)[ENS_AIM_NODES]; // the sums of each task's points
    size_t part_count;
    anchor anchors[ENS_AIM_NODES];
    int anchor_count;
    ens_v3 step, inwards;
    float width; // of the smoothing
} aimer;

typedef struct cell {
    int first; // node
    float weights[8];
} cell;

static int node_of(const cell *at, int corner) {
    return at->first + (corner & 1) +
           ENS_AIM_SIDE * ((corner >> 1 & 1) + ENS_AIM_SIDE * (corner >> 2));
}

static inline cell locate(const ens_aim *aim, ens_v3 point) {
    const float last = ENS_AIM_SIDE - 1.001f;
    const ens_v3 on_grid = v3_min(
        v3_max(v3_mul(v3_sub(point, aim->low), aim->per_cell), v3(0, 0, 0)), v3(last, last, last));
    const int x = (int)on_grid.x, y = (int)on_grid.y, z = (int)on_grid.z;
    const ens_v3 far = v3_sub(on_grid, v3((float)x, (float)y, (float)z)),
                 near = v3_sub(v3(1, 1, 1), far);
    cell at = {.first = x + ENS_AIM_SIDE * (y + ENS_AIM_SIDE * z)};
    for (int i = 0; i < 8; i++)
        at.weights[i] =
            (i & 1 ? far.x : near.x) * (i & 2 ? far.y : near.y) * (i & 4 ? far.z : near.z);
    return at;
}

// Gives the size of a cell. No side is much shorter than the longest, so that few nodes are used.
static ens_v3 lay_grid(ens_aim *aim, const ens_push *patch, uint32_t count) {
    ens_box box = box_empty();
    for (uint32_t i = 0; i < count; i++)
        box = box_with(box, aim->skin->points[patch[i].point]);
    const float least = box_diagonal(box) / 4 + aim->collider->tolerance;
    const ens_v3 size = v3_max(v3_sub(box.high, box.low), v3(least, least, least));
    const ens_v3 step = v3_scale(size, 1.0f / (ENS_AIM_SIDE - 1));
    aim->low = v3_madd(box_centre(box), size, -0.5f);
    aim->per_cell = v3(1 / step.x, 1 / step.y, 1 / step.z);
    return step;
}

static ensue_status gather(void *user, size_t begin, size_t end) {
    const aimer *work = user;
    const ens_aim *aim = work->aim;
    const ens_flesh *skin = aim->skin;
    const ens_push *patch = work->patch;
    anchor *anchors = work->parts[begin / POINTS_A_TASK];
    for (size_t i = begin; i < end; i++) {
        const uint32_t point = patch[i].point;
        const cell at = locate(aim, skin->points[point]);
        const ens_v3 offset = v3_sub(skin->points[point], aim->low);
        // A sheet has no inside, so its normal says nothing about the side that was touched.
        const ens_v3 inwards =
            v3_scale(ens_flesh_posed_normal(skin, point), ens_flesh_is_sheet(skin, point) ? 0 : -1);
        const float share = (work->weights ? work->weights[i] : 1) *
                            (skin->area[point] / skin->whole_area + 1e-12f);
        for (int corner = 0; corner < 8; corner++) {
            anchor *sum = &anchors[node_of(&at, corner)];
            const float area = at.weights[corner] * share;
            sum->place = v3_madd(sum->place, offset, area);
            sum->inwards = v3_madd(sum->inwards, inwards, area);
            sum->area += area;
            sum->through += patch[i].tag == ENS_THROUGH ? area : 0;
        }
    }
    return ENSUE_OK;
}

static anchor sum_parts(const aimer *work, size_t node) {
    anchor sum = {0};
    for (size_t i = 0; i < work->part_count; i++) {
        const anchor *part = &work->parts[i][node];
        sum.place = v3_add(sum.place, part->place);
        sum.inwards = v3_add(sum.inwards, part->inwards);
        sum.area += part->area;
        sum.through += part->through;
    }
    return sum;
}

// Asks the collider about each anchor that has points. The rest get no depth.
static ensue_status sound(void *user, size_t begin, size_t end) {
    aimer *work = user;
    const ensue_collider *collider = work->aim->collider;
    for (size_t n = begin; n < end; n++) {
        anchor next = sum_parts(work, n);
        if (next.area < 1e-20f)
            continue;
        next.place = v3_madd(work->aim->low, next.place, 1 / next.area);
        next.inwards = v3_scale(next.inwards, 1 / next.area);
        const bool is_held =
            2 * next.through > next.area || ens_collider_contains(collider, next.place);
        ens_collider_hit hit;
        if (!ens_collider_way_out(collider, next.place, is_held, INFINITY, &hit))
            continue;
        next.way_out = hit.normal;
        next.depth =
            fabsf(collider->gap + (is_held ? hit.distance : -hit.distance)) + collider->tolerance;
        work->anchors[n] = next;
    }
    return ENSUE_OK;
}

// Not unit: it is short where there is no good way.
static ens_v3 blend(const anchor *anchors, int count, ens_v3 place, float width, ens_v3 inwards) {
    ens_d3 sum = {0};
    double total = 0;
    for (int i = 0; i < count; i++) {
        const ens_v3 offset = v3_sub(anchors[i].place, place);
        const double falloff = 1 / (1 + (double)v3_dot(offset, offset) / (width * width));
        const double weight = anchors[i].weight * falloff * falloff * falloff;
        sum = d3_madd(sum, to_d3(anchors[i].way_out), weight);
        total += weight;
    }
    const ens_v3 way_out = to_v3(d3_scale(sum, total > 0 ? 1 / total : 0));
    const float doubt = 1 - v3_length(way_out) + fmaxf(0, -v3_dot(way_out, v3_unit(inwards)));
    return v3_madd(way_out, inwards, SKIN_WEIGHT * doubt);
}

// Moves the anchors that were sounded to the front, and gives each its say.
static void weigh_anchors(aimer *work) {
    anchor *anchors = work->anchors;
    float deepest = 0, total = 0;
    for (int n = 0; n < ENS_AIM_NODES; n++)
        if (anchors[n].depth > 0) {
            deepest = fmaxf(deepest, anchors[n].depth);
            anchors[work->anchor_count++] = anchors[n];
        }
    ens_v3 inwards = {0};
    for (int i = 0; i < work->anchor_count; i++) {
        anchors[i].weight = anchors[i].area * fminf(anchors[i].depth / deepest, FULL_SAY);
        inwards = v3_madd(inwards, anchors[i].inwards, anchors[i].weight);
        total += anchors[i].weight;
    }
    const double agreement = total > 0 ? d3_length(to_d3(inwards)) / total : 0;
    work->inwards = to_v3(d3_scale(d3_unit(to_d3(inwards)), ens_smoothstep(0.15, 0.5, agreement)));
    work->aim->depth = deepest;
    work->width = WIDTH * deepest + v3_length(work->step) / 2;
}

static ensue_status fill_field(void *user, size_t begin, size_t end) {
    const aimer *work = user;
    for (size_t n = begin; n < end; n++) {
        const size_t x = n % ENS_AIM_SIDE, y = n / ENS_AIM_SIDE % ENS_AIM_SIDE,
                     z = n / ENS_AIM_SIDE / ENS_AIM_SIDE;
        const ens_v3 place =
            v3_add(work->aim->low, v3_mul(work->step, v3((float)x, (float)y, (float)z)));
        work->aim->directions[n] =
            blend(work->anchors, work->anchor_count, place, work->width, work->inwards);
    }
    return ENSUE_OK;
}

static ens_v3 field_at(const ens_aim *aim, ens_v3 place) {
    const cell at = locate(aim, place);
    ens_v3 sum = {0};
    for (int corner = 0; corner < 8; corner++)
        sum = v3_madd(sum, aim->directions[node_of(&at, corner)], at.weights[corner]);
    return sum;
}

static ensue_status judge_anchors(void *user, size_t begin, size_t end) {
    aimer *work = user;
    const ensue_collider *collider = work->aim->collider;
    for (anchor *own = work->anchors + begin; own < work->anchors + end; own++) {
        const ens_v3 direction = field_at(work->aim, own->place);
        own->sureness = fminf(v3_length(direction), 1);
        ens_collider_hit hit;
        if (collider->is_endless || own->through > 0)
            own->backing = INFINITY;
        else if (ens_collider_cast(collider, own->place, v3_neg(v3_unit(direction)), 0, INFINITY,
                                   &hit))
            own->backing = hit.distance + collider->gap;
    }
    return ENSUE_OK;
}

static void judge(ens_aim *aim, const anchor *anchors, int count) {
    float sure = 0, total = 0;
    aim->backing = 0;
    for (int i = 0; i < count; i++) {
        sure += anchors[i].weight * anchors[i].sureness;
        total += anchors[i].weight;
        aim->backing = fmaxf(aim->backing, anchors[i].backing);
    }
    aim->certainty = total > 0 ? sure / total : 0;
}

static ens_v3 given_direction(const ensue_collider *collider) {
    const double *given = collider->settings.direction;
    return to_v3(d3_unit(d3(given[0], given[1], given[2])));
}

static bool is_zero(ens_v3 a) { return v3_equal(a, v3(0, 0, 0)); }

ensue_status ens_aim_patch(const ens_flesh *skin, const ensue_collider *collider,
                           const ens_push *patch, const float *weights, uint32_t count,
                           ens_aim *aim) {
    *aim = (ens_aim){skin, collider, .certainty = 1, .backing = INFINITY};
    if (collider->settings.cleanup || !is_zero(collider->up) || !is_zero(given_direction(collider)))
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    aimer work = {aim, patch, weights, .part_count = count / POINTS_A_TASK + 1};
    work.parts = ens_alloc(&scratch, work.part_count, sizeof *work.parts);
    ENS_TRY(ens_arena_status(&scratch));
    work.step = lay_grid(aim, patch, count);
    ENS_TRY(ens_parallel_for(skin->context, count, POINTS_A_TASK, gather, &work));
    ENS_TRY(ens_parallel_for(skin->context, ENS_AIM_NODES, NODES_A_TASK / 2, sound, &work));
    weigh_anchors(&work);
    ENS_TRY(ens_parallel_for(skin->context, ENS_AIM_NODES, NODES_A_TASK, fill_field, &work));
    ENS_TRY(ens_parallel_for(skin->context, (size_t)work.anchor_count, NODES_A_TASK, judge_anchors,
                             &work));
    judge(aim, work.anchors, work.anchor_count);
    return ENSUE_OK;
}

static ens_v3 found_direction(const ens_aim *aim, ens_v3 place, ens_tag tag) {
    const ensue_collider *collider = aim->collider;
    ens_collider_hit hit;
    if (!is_zero(collider->up))
        return collider->up;
    if (aim->shared)
        return v3_unit(v3_lerp(field_at(aim, place), field_at(aim->shared, place), aim->lean));
    if (!collider->settings.cleanup)
        return v3_unit(field_at(aim, place));
    return ens_collider_way_out(collider, place, tag == ENS_INSIDE, INFINITY, &hit) ? hit.normal
                                                                                    : v3(0, 0, 0);
}

ens_v3 ens_aim_at(const ens_aim *aim, uint32_t point, ens_tag tag) {
    const ens_flesh *skin = aim->skin;
    const double *given = aim->collider->settings.direction;
    const ens_v3 direction = given[0] != 0 || given[1] != 0 || given[2] != 0
                                 ? given_direction(aim->collider)
                                 : found_direction(aim, skin->points[point], tag);
    const ens_v3 *painted = (const ens_v3 *)skin->maps[ENSUE_MAP_DIRECTION];
    if (!painted || is_zero(painted[point]))
        return direction;
    const ens_v3 wanted = ens_flesh_turn(skin, point, painted[point]);
    return v3_unit(v3_lerp(direction, v3_unit(wanted), fminf(v3_length(wanted), 1)));
}
