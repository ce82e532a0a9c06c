// Tags the points that are in contact, and groups them into patches.
#include "effects/contact/solver.h"

#include "base/pool.h"
#include "effects/contact/part.h"

typedef struct tagger {
    ensue_contact *contact;
    ens_dent *dent;
} tagger;

// The cast runs on a little at both ends, since either point may lie on the surface itself.
static bool may_cross(const ensue_collider *collider, ens_v3 from, ens_v3 to) {
    const float beyond = 1 / 32.0f;
    ens_collider_hit hit;
    return ens_collider_between(collider, v3_lerp(from, to, -beyond), v3_lerp(to, from, -beyond),
                                &hit);
}

static void tag_cluster(const tagger *work, uint32_t cluster, ens_collider_side side) {
    const ens_flesh *skin = &work->contact->skin;
    const ensue_collider *collider = work->dent->collider;
    const ens_v3 *last = NULL;
    bool inside = true;
    for (uint32_t i = skin->clusters.start[cluster]; i < skin->clusters.start[cluster + 1]; i++) {
        const uint32_t point = skin->clusters.items[i];
        const ens_v3 *at = &skin->points[point];
        ens_collider_hit hit;
        if (side == ENS_ASTRIDE &&
            (!last || !collider->is_costly || may_cross(collider, *last, *at)))
            inside = ens_collider_contains(collider, *at);
        last = at;
        if (ens_contact_part_exposure(collider->part, work->contact, point) == 0)
            continue;
        if (inside)
            work->contact->tags[point] = ENS_INSIDE;
        else if (collider->gap > 0 && collider->kind->nearest(collider, *at, collider->gap, &hit))
            work->contact->tags[point] = ENS_NEAR;
    }
}

static ensue_status tag_clusters(void *user, size_t begin, size_t end) {
    const tagger *work = user;
    for (uint32_t c = (uint32_t)begin; c < end; c++) {
        const ens_box box = work->contact->skin.cluster_boxes[c];
        const ens_collider_side side =
            box_is_empty(box) ? ENS_CLEAR : ens_collider_side_of(work->dent->collider, box);
        work->dent->sides[c] = (uint8_t)side;
        if (side != ENS_CLEAR)
            tag_cluster(work, c, side);
    }
    return ENSUE_OK;
}

static ensue_status list_tagged(ensue_contact *contact, ens_dent *dent) {
    const ens_groups *clusters = &contact->skin.clusters;
    for (uint32_t c = 0; c < clusters->count; c++)
        for (uint32_t i = clusters->start[c];
             dent->sides[c] != ENS_CLEAR && i < clusters->start[c + 1]; i++)
            if (contact->tags[clusters->items[i]] != ENS_FREE)
                ENS_TRY(ENS_PUSH(&contact->frame, dent->tagged, clusters->items[i]));
    return ENSUE_OK;
}

// Both sides of a thin part are one patch where the collider fills the space between them, but not
// where it only pinches them.
static void join_by_links(const ensue_contact *contact, const ens_dent *dent, uint32_t point,
                          uint32_t *sets) {
    const ens_flesh *skin = &contact->skin;
    for (int i = 0; i < ENS_LINKS; i++) {
        const uint32_t other = skin->links[ENS_LINKS * point + i].points[0];
        ens_collider_hit hit;
        if (other == ENS_NONE || contact->slot[other] == ENS_NONE ||
            ens_sets_root(sets, contact->slot[point]) == ens_sets_root(sets, contact->slot[other]))
            continue;
        if (!ens_collider_between(dent->collider, skin->points[point], skin->points[other], &hit))
            ens_sets_join(sets, contact->slot[point], contact->slot[other]);
    }
}

static ensue_status group_patches(ensue_contact *contact, ens_dent *dent) {
    const uint32_t count = (uint32_t)dent->tagged.count, *tagged = dent->tagged.at;
    uint32_t *sets = ens_sets_create(&contact->frame, count);
    if (!sets)
        return ENSUE_NO_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        contact->slot[tagged[i]] = i;
    for (uint32_t i = 0; i < count; i++) {
        // On a closed skin, each edge is found from both its ends.
        const uint32_t end = contact->skin.is_closed ? i : ENS_NONE;
        ENS_EACH_FAN_EDGE(edge, &contact->skin, tagged[i])
            if (contact->slot[edge->a] < end)
                ens_sets_join(sets, i, contact->slot[edge->a]);
        join_by_links(contact, dent, tagged[i], sets);
    }
    for (uint32_t i = 0; i < count; i++)
        contact->slot[tagged[i]] = ENS_NONE;
    const uint32_t patch_count = ens_sets_number(sets, count);
    return ens_group_by(&contact->frame, sets, count, patch_count, &dent->patches);
}

ensue_status ens_contact_tag(ensue_contact *contact, ens_dent *dent) {
    const ens_flesh *skin = &contact->skin;
    dent->sides = ENS_NEW(&contact->frame, uint8_t, skin->clusters.count);
    ENS_TRY(ens_arena_status(&contact->frame));
    if (!dent->collider->is_endless && ens_collider_side_of(dent->collider, skin->box) == ENS_CLEAR)
        return ENSUE_OK;
    tagger work = {contact, dent};
    ENS_TRY(ens_parallel_for(skin->context, skin->clusters.count, 16, tag_clusters, &work));
    ENS_TRY(list_tagged(contact, dent));
    ENS_TRY(ens_contact_tag_through(contact, dent));
    return group_patches(contact, dent);
}
