// The plain-array API for skins.
#include "effects/contact/solver.h"

#include "base/pool.h"
#include "effects/contact/options.h"
#include <string.h>

// Region values that are closer than this are one region, which forgives a lossy picture.
static const float REGION_STEP = 1 / 16.0f;

static ensue_status build(ensue_context *context, const ensue_mesh *rest, ensue_contact *contact) {
    ens_arena *arena = &contact->arena;
    ENS_TRY(ens_flesh_create(context, arena, rest, &contact->skin));
    const uint32_t count = contact->skin.rest.point_count;
    contact->tags = ENS_NEW(arena, uint8_t, count);
    contact->slot = ens_alloc_none(arena, count);
    contact->nudge = ENS_NEW(arena, ens_v3, count);
    contact->patch = ENS_NEW_RAW(arena, ens_push, count);
    contact->moved = ENS_NEW_RAW(arena, uint32_t, count);
    contact->is_moved = ENS_NEW(arena, bool, count);
    contact->swell = ENS_NEW(arena, ens_v3, count);
    contact->offset = ENS_NEW(arena, ens_v3, count);
    contact->response = ENS_NEW(arena, struct ens_response, count);
    return ens_march_create(arena, &contact->skin, &contact->front);
}

ensue_status ensue_contact_create(ensue_context *context, const ensue_mesh *rest,
                                  ensue_contact **contact) {
    ens_arena arena = {0};
    ensue_contact *made = ENS_NEW(&arena, ensue_contact, 1);
    *contact = NULL;
    if (!made)
        return ENSUE_NO_MEMORY;
    ens_arena_adopt(&made->arena, &arena);
    const ensue_status status = build(context, rest, made);
    if (status == ENSUE_OK)
        *contact = made;
    else
        ensue_contact_destroy(made);
    return status;
}

void ensue_contact_destroy(ensue_contact *contact) {
    if (!contact)
        return;
    ens_arena_free(&contact->frame);
    ens_arena arena = contact->arena;
    ens_arena_free(&arena);
}

// Maps

static ensue_status check_map(const ens_flesh *skin, ensue_contact_map map, const float *values,
                              size_t width) {
    static const char *const NAMES[ENS_FLESH_MAPS] = {"dent", "bulge", "region", "direction",
                                                      "greatest depth"};
    const bool is_scale = map != ENSUE_MAP_REGION && map != ENSUE_MAP_DIRECTION;
    for (size_t i = 0; i < width * skin->rest.point_count; i++)
        if (!isfinite(values[i]) || (is_scale && values[i] < 0))
            return ens_fail(skin->context, ENSUE_BAD_INPUT,
                            "the %s map is %g at point %zu; its values must be finite%s",
                            NAMES[map], values[i], i / width, is_scale ? ", and 0 or more" : "");
    return ENSUE_OK;
}

ensue_status ensue_contact_set_map(ensue_contact *contact, ensue_contact_map map,
                                   const float *values) {
    ens_flesh *skin = &contact->skin;
    if ((unsigned)map >= ENS_FLESH_MAPS)
        return ens_fail(skin->context, ENSUE_BAD_SETTING, "there is no contact map %d", (int)map);
    const size_t width = map == ENSUE_MAP_DIRECTION ? 3 : 1, count = width * skin->rest.point_count;
    float *copy = NULL, largest = 0;
    if (values) {
        ENS_TRY(check_map(skin, map, values, width));
        ENS_SCRATCH(scratch);
        copy = ens_copy(&scratch, values, count, sizeof *values);
        ENS_TRY(ens_arena_status(&scratch));
        ens_arena_adopt(&contact->arena, &scratch);
    }
    for (size_t i = 0; copy && i < count; i++) {
        copy[i] = map == ENSUE_MAP_REGION ? roundf(copy[i] / REGION_STEP)
                  : map == ENSUE_MAP_DENT ? fminf(copy[i], 1)
                                          : copy[i];
        largest = fmaxf(largest, copy[i]);
    }
    ens_release(&contact->arena, skin->maps[map]);
    skin->maps[map] = copy;
    if (map == ENSUE_MAP_MAX_DEPTH)
        skin->deepest_map = largest;
    if (map == ENSUE_MAP_REGION) {
        ens_release(&skin->tables, skin->margin);
        skin->margin = NULL;
    }
    return ENSUE_OK;
}

// How far each point is, at rest, from the border of its region.
static ensue_status measure_margins(ensue_contact *contact) {
    ens_flesh *skin = &contact->skin;
    if (!skin->maps[ENSUE_MAP_REGION] || skin->margin)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    const uint32_t count = skin->rest.point_count;
    ens_march front;
    float *margin = ENS_NEW_RAW(&scratch, float, count);
    ENS_TRY(ens_march_create_at_rest(&scratch, skin, &front));
    ens_march_begin(&front, skin->size, ens_march_even_pace, NULL);
    for (uint32_t p = 0; p < count; p++)
        ENS_EACH_FAN_EDGE(edge, skin, p)
            if (!ens_flesh_same_region(skin, p, edge->a))
                ens_march_offer(&front, p,
                                v3_distance(skin->rest.points[p], skin->rest.points[edge->a]) / 2);
    ENS_TRY(ens_march_spread(&front));
    for (uint32_t p = 0; p < count; p++)
        margin[p] = front.at[p].cost;
    skin->margin = ens_copy(&skin->tables, margin, count, sizeof *margin);
    return skin->margin ? ENSUE_OK : ENSUE_NO_MEMORY;
}

// Deforming

ensue_status ensue_contact_pose(ensue_contact *contact, const float *points) {
    return ens_flesh_pose(&contact->skin, (const ens_v3 *)points);
}

static ensue_status forget_moves(void *user, size_t begin, size_t end) {
    const ensue_contact *contact = user;
    for (size_t i = begin; i < end; i++) {
        const uint32_t point = contact->moved[i];
        contact->is_moved[point] = false;
        contact->swell[point] = contact->offset[point] = v3(0, 0, 0);
        contact->response[point] = (struct ens_response){0};
    }
    return ENSUE_OK;
}

static void forget_last_deform(ensue_contact *contact) {
    (void)ens_parallel_for(contact->skin.context, contact->moved_count, 2048, forget_moves,
                           contact);
    contact->moved_count = 0;
    contact->dent_count = 0;
    contact->lattice = (ens_lattice){0};
    ens_arena_free(&contact->frame);
}

static ensue_status meet(ensue_contact *contact, ensue_collider *const *colliders, size_t count) {
    contact->dents = ENS_NEW(&contact->frame, ens_dent, count);
    ENS_TRY(ens_arena_status(&contact->frame));
    for (size_t i = 0; i < count; i++) {
        ens_collider_prepare(colliders[i], &contact->skin);
        if (!colliders[i]->is_void && colliders[i]->settings.strength > 0)
            contact->dents[contact->dent_count++].collider = colliders[i];
    }
    for (ens_dent *dent = contact->dents; dent < contact->dents + contact->dent_count; dent++) {
        ENS_TRY(ens_contact_tag(contact, dent));
        ENS_TRY(ens_contact_dent(contact, dent));
        for (size_t i = 0; i < dent->tagged.count; i++)
            contact->tags[dent->tagged.at[i]] = ENS_FREE;
        ENS_TRY(ens_contact_bulge(contact, dent));
    }
    return ENSUE_OK;
}

static void move_seams_together(ensue_contact *contact) {
    const ens_flesh *skin = &contact->skin;
    for (size_t i = 0; i < skin->copies.count; i++) {
        const uint32_t copy = skin->copies.at[i], first = skin->weld[copy];
        if (!contact->is_moved[first])
            continue;
        ens_contact_mark_moved(contact, copy);
        contact->offset[copy] = contact->offset[first];
        contact->response[copy] = contact->response[first];
    }
}

static ensue_status solve(ensue_contact *contact, const ensue_contact_settings *settings,
                          ensue_collider *const *colliders, size_t count) {
    ENS_TRY(ens_flesh_check(&contact->skin));
    ENS_TRY(measure_margins(contact));
    ENS_TRY(meet(contact, colliders, count));
    ENS_TRY(ens_contact_swell(contact));
    ENS_TRY(ens_contact_settle(contact, settings->keep_volume));
    if (settings->lattice)
        ENS_TRY(ens_lattice_collide(contact, settings->lattice));
    move_seams_together(contact);
    return ENSUE_OK;
}

// Wipes what a step that stopped has left in the shared tables.
static void wipe(ensue_contact *contact) {
    forget_last_deform(contact);
    memset(contact->tags, ENS_FREE, contact->skin.rest.point_count);
    memset(contact->slot, 0xff, contact->skin.rest.point_count * sizeof *contact->slot);
}

ensue_status ens_contact_solve(ensue_contact *contact, const ensue_contact_settings *settings,
                               ensue_collider *const *colliders, size_t count) {
    forget_last_deform(contact);
    const ensue_status status = solve(contact, settings, colliders, count);
    if (status != ENSUE_OK)
        wipe(contact);
    return status;
}

ensue_status ens_contact_touches(ensue_contact *contact, ensue_collider *collider, bool *touches) {
    ens_dent dent = {collider};
    ens_collider_prepare(collider, &contact->skin);
    const ensue_status status = collider->is_void ? ENSUE_OK : ens_contact_tag(contact, &dent);
    *touches = dent.tagged.count > 0;
    wipe(contact);
    return status;
}

ensue_status ensue_contact_deform(ensue_contact *contact, const ensue_contact_settings *settings,
                                  ensue_collider *const *colliders, size_t collider_count,
                                  float *points) {
    const ens_flesh *skin = &contact->skin;
    ens_contact_options options;
    ENS_TRY(ens_contact_options_take(skin->context, NULL, settings, &options));
    ENS_TRY(ens_contact_solve(contact, &options.skin, colliders, collider_count));
    ens_v3 *result = (ens_v3 *)points;
    memcpy(result, skin->points, skin->rest.point_count * sizeof *result);
    for (uint32_t i = 0; i < contact->moved_count; i++) {
        const uint32_t point = contact->moved[i];
        if (!v3_equal(contact->offset[point], v3(0, 0, 0)))
            result[point] = v3_add(result[point], contact->offset[point]);
    }
    return ENSUE_OK;
}

void ensue_contact_read(const ensue_contact *contact, float *depths, float *bulges) {
    for (uint32_t p = 0; depths && p < contact->skin.rest.point_count; p++)
        depths[p] = contact->response[p].depth;
    for (uint32_t p = 0; bulges && p < contact->skin.rest.point_count; p++)
        bulges[p] = contact->response[p].bulge;
}

void ensue_contact_carry(const ensue_contact *contact, float *points, size_t point_count) {
    ens_v3 *carried = (ens_v3 *)points;
    for (size_t p = 0; contact->lattice.moves && p < point_count; p++)
        carried[p] = v3_add(carried[p], ens_lattice_move(&contact->lattice, carried[p]));
}
