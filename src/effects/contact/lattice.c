#include "effects/contact/lattice.h"

#include "base/pool.h"
#include "effects/contact/solver.h"
#include "geometry/measure.h"
#include <string.h>

enum { MARGIN = 3, MOST_SAMPLES = 4096, FITTING_ROUNDS = 24, LIFTING_ROUNDS = 12 };

// How strongly a node follows its neighbours, against a cell's worth of skin; and how much of
// their move it takes where there is no skin.
static const float STIFFNESS = 0.02f, FOLLOWING = 0.97f;

// The nodes that move one place, and their weights along each axis.
typedef struct support {
    int first;
    float weights[3][4];
} support;

// Outside the lattice, a place moves as the nearest within it.
static support support_at(const ens_lattice *lattice, ens_v3 point) {
    support at = {0};
    for (int axis = 2; axis >= 0; axis--) {
        const double along =
            ens_clamp(v3_at(v3_sub(point, lattice->origin), axis) / lattice->spacing, 1,
                      lattice->size[axis] - 2.001);
        const float t = (float)(along - floor(along)), s = 1 - t;
        at.first = at.first * lattice->size[axis] + (int)along - 1;
        at.weights[axis][0] = s * s * s / 6;
        at.weights[axis][1] = (4 + t * t * (3 * t - 6)) / 6;
        at.weights[axis][2] = (4 + s * s * (3 * s - 6)) / 6;
        at.weights[axis][3] = t * t * t / 6;
    }
    return at;
}

static inline int node_of(const ens_lattice *lattice, const support *at, int i) {
    return at->first + (i & 3) + lattice->size[0] * ((i >> 2 & 3) + lattice->size[1] * (i >> 4));
}

static inline float weight_of(const support *at, int i) {
    return at->weights[0][i & 3] * at->weights[1][i >> 2 & 3] * at->weights[2][i >> 4];
}

static ens_v3 move_at(const ens_lattice *lattice, const support *at) {
    ens_v3 sum = {0};
    for (int i = 0; i < 64; i++)
        sum = v3_madd(sum, lattice->moves[node_of(lattice, at, i)], weight_of(at, i));
    return sum;
}

ens_v3 ens_lattice_move(const ens_lattice *lattice, ens_v3 point) {
    if (!lattice->moves || !v3_finite(point))
        return v3(0, 0, 0);
    const support at = support_at(lattice, point);
    return move_at(lattice, &at);
}

typedef struct fitter {
    ensue_contact *contact;
    ens_lattice *lattice;
    int node_count;
    struct vote {
        ens_v3 move;
        float weight;
    } * votes; // for each node
} fitter;

static void vote(const fitter *work, const support *at, ens_v3 move, float weight) {
    for (int i = 0; i < 64; i++) {
        struct vote *node = &work->votes[node_of(work->lattice, at, i)];
        node->move = v3_madd(node->move, move, weight * weight_of(at, i));
        node->weight += weight * weight_of(at, i);
    }
}

static void count_votes(const fitter *work) {
    for (int n = 0; n < work->node_count; n++) {
        const struct vote *node = &work->votes[n];
        if (node->weight > 1e-20f)
            work->lattice->moves[n] =
                v3_madd(work->lattice->moves[n], node->move, 1 / node->weight);
    }
    memset(work->votes, 0, (size_t)work->node_count * sizeof *work->votes);
}

static void vote_for_smoothness(const fitter *work) {
    const ens_lattice *lattice = work->lattice;
    const int strides[3] = {1, lattice->size[0], lattice->size[0] * lattice->size[1]};
    for (int n = 0; n < work->node_count; n++) {
        ens_v3 sum = {0};
        for (int axis = 0; axis < 3; axis++) {
            const int along = n / strides[axis] % lattice->size[axis];
            sum = v3_add(sum, lattice->moves[along > 0 ? n - strides[axis] : n]);
            sum = v3_add(sum,
                         lattice->moves[along + 1 < lattice->size[axis] ? n + strides[axis] : n]);
        }
        const ens_v3 wanted = v3_madd(v3_neg(lattice->moves[n]), sum, FOLLOWING / 6);
        work->votes[n] = (struct vote){v3_scale(wanted, STIFFNESS), STIFFNESS};
    }
}

// Each node moves by the mean of what is still wrong round it.
static void fit_round(const fitter *work) {
    const ens_flesh *skin = &work->contact->skin;
    const uint32_t count = skin->clusters.start[skin->clusters.count],
                   stride = count / MOST_SAMPLES + 1;
    const float per_cell = (float)stride / (work->lattice->spacing * work->lattice->spacing);
    vote_for_smoothness(work);
    for (uint32_t i = 0; i < count; i += stride) {
        const uint32_t point = skin->clusters.items[i];
        const support at = support_at(work->lattice, skin->points[point]);
        vote(work, &at, v3_sub(work->contact->offset[point], move_at(work->lattice, &at)),
             skin->area[point] * per_cell);
    }
    count_votes(work);
}

// A smooth fit leaves some points in the collider. Their nodes go on by the worst of them.
static void lift_round(const fitter *work, const ens_dent *dent) {
    const ensue_contact *contact = work->contact;
    const float spacing = work->lattice->spacing;
    for (int n = 0; n < work->node_count; n++)
        work->votes[n].weight = 1e-7f; // so that a node fades in as its first point arrives
    for (size_t i = 0; i < dent->pushes.count; i++) {
        const ens_push *push = &dent->pushes.at[i];
        const support at = support_at(work->lattice, contact->skin.points[push->point]);
        const float needed =
            fminf(push->own, v3_dot(contact->offset[push->point], push->direction));
        const float undone = needed - v3_dot(move_at(work->lattice, &at), push->direction);
        if (undone > 0)
            vote(work, &at, v3_scale(push->direction, undone), undone / spacing);
    }
    count_votes(work);
}

static ensue_status carry_skin(void *user, size_t begin, size_t end) {
    ensue_contact *contact = user;
    for (size_t i = begin; i < end; i++) {
        const uint32_t point = contact->moved[i];
        contact->offset[point] = ens_lattice_move(&contact->lattice, contact->skin.points[point]);
    }
    return ENSUE_OK;
}

// The nodes are spaced from the skin's middle, so that they glide with it and never jump.
static ens_lattice lay_out(const ens_flesh *skin, int cells) {
    const ens_box rest = ens_mesh_box(&skin->rest);
    const ens_v3 at_rest = v3_sub(rest.high, rest.low),
                 posed = v3_sub(skin->box.high, skin->box.low);
    const float longest =
        fmaxf(fmaxf(at_rest.x, fmaxf(at_rest.y, at_rest.z)), box_diagonal(skin->box) / 2);
    ens_lattice lattice = {.spacing = longest / (float)cells};
    float halves[3];
    for (int axis = 0; axis < 3; axis++) {
        halves[axis] = ceilf(v3_at(posed, axis) / 2 / lattice.spacing) + MARGIN;
        lattice.size[axis] = 2 * (int)halves[axis] + 1;
    }
    lattice.origin =
        v3_madd(box_centre(skin->box), v3(halves[0], halves[1], halves[2]), -lattice.spacing);
    return lattice;
}

ensue_status ens_lattice_collide(ensue_contact *contact, int cells) {
    const ens_flesh *skin = &contact->skin;
    if (contact->moved_count == 0)
        return ENSUE_OK;
    ens_lattice lattice = lay_out(skin, cells);
    fitter work = {contact, &lattice, lattice.size[0] * lattice.size[1] * lattice.size[2]};
    lattice.moves = ENS_NEW(&contact->frame, ens_v3, (size_t)work.node_count);
    work.votes = ENS_NEW(&contact->frame, struct vote, (size_t)work.node_count);
    ENS_TRY(ens_arena_status(&contact->frame));
    for (int round = 0; round < FITTING_ROUNDS; round++)
        fit_round(&work);
    for (int round = 0; round < LIFTING_ROUNDS; round++)
        for (size_t d = 0; d < contact->dent_count; d++)
            lift_round(&work, &contact->dents[d]);
    contact->lattice = lattice;
    for (uint32_t p = 0; p < skin->rest.point_count; p++)
        ens_contact_mark_moved(contact, p);
    return ens_parallel_for(skin->context, contact->moved_count, 1024, carry_skin, contact);
}
