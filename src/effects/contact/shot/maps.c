// The animator's maps, with their overrides for body parts, as one value a point.
#include "effects/contact/shot/body.h"

#include "base/parameter_value.h"
#include "effects/contact/solver.h"
#include "scene/map.h"

typedef struct painter {
    ensue_context *context;
    const ens_contact_body *body;
    ensue_contact_map which;
    const ens_parameter *parameter;
    float *values; // three a point for directions
} painter;

static const ens_attribute *source_of(const ens_map *map, const ens_mesh *mesh) {
    return map->image || map->attribute
               ? ens_mesh_find_spelled(mesh, map->image ? ENS_UV : map->attribute)
               : NULL;
}

// Colours and pictures hold directions as normal maps do: 0.5 is none.
static void read_directions(const ens_map *map, const ens_contact_member *member,
                            ens_v3 *directions) {
    const ens_mesh *mesh = &member->rest.mesh;
    const ens_attribute *source = source_of(map, mesh);
    for (uint32_t f = 0; f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            const float *at =
                source->values + (size_t)ens_element_at(mesh, source, f, c) * source->width;
            float rgba[4];
            if (map->image)
                ens_pixels_sample(map->image, at[0], at[1], rgba);
            ens_d3 local = map->image ? d3(rgba[0], rgba[1], rgba[2]) : d3(at[0], at[1], at[2]);
            if (map->image || source->role == ENS_ROLE_COLOR)
                local = d3_madd(d3(-1, -1, -1), local, 2);
            const ens_d3 turned = d3_unit(affine_vector(&member->rest.to_world, local));
            directions[mesh->corner_point[c]] = to_v3(d3_scale(turned, d3_length(local)));
        }
}

static ensue_status check_range(const painter *work, const ens_contact_member *member,
                                const float *values) {
    for (uint32_t p = 0; work->which != ENSUE_MAP_REGION && p < member->rest.mesh.point_count; p++)
        if (values[p] < 0)
            return ens_fail(
                work->context, ENSUE_BAD_INPUT,
                "--%s: the map is %g at point %u of %s; paint it with values of 0 or more",
                work->parameter->name, values[p], p, member->source->name);
    return ENSUE_OK;
}

// `weights` may be NULL for all of the member.
static ensue_status paint_member(const painter *work, const ens_map *map,
                                 const ens_contact_member *member, const float *weights) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = &member->rest.mesh;
    const ens_attribute *source = source_of(map, mesh);
    float *values;
    ENS_TRY(ens_map_at_points(work->context, &scratch, map, mesh, work->parameter->name,
                              member->source->name, &values));
    const uint32_t width = work->which == ENSUE_MAP_DIRECTION ? 3 : 1;
    const bool has_vectors = width == 3 && source &&
                             (map->image || (source->width >= 3 && source->role != ENS_ROLE_LABEL));
    if (!has_vectors)
        ENS_TRY(check_range(work, member, values));
    if (width == 3) {
        const ens_flesh *skin = &work->body->contact->skin;
        ens_v3 *directions = ENS_NEW(&scratch, ens_v3, mesh->point_count);
        ENS_TRY(ens_arena_status(&scratch));
        for (uint32_t p = 0; p < mesh->point_count; p++)
            directions[p] =
                v3_scale(ens_flesh_normal(skin, skin->rest.points, skin->weld[member->first + p]),
                         -values[p]);
        if (has_vectors)
            read_directions(map, member, directions);
        values = &directions->x;
    }
    float *painted = work->values + (size_t)width * member->first;
    for (size_t i = 0; i < (size_t)width * mesh->point_count; i++) {
        float weight = weights ? fminf(weights[member->first + i / width], 1) : 1;
        weight = work->which == ENSUE_MAP_REGION ? roundf(weight) : weight; // regions do not blend
        painted[i] = (1 - weight) * painted[i] + weight * values[i];
    }
    return ENSUE_OK;
}

// An object that lacks the map's attribute or UVs is passed over, unless they all do.
static ensue_status paint(const painter *work, const ens_map *map, const float *weights) {
    const ens_contact_body *body = work->body;
    bool any = false;
    for (size_t i = 0; i < body->member_count; i++)
        any |= source_of(map, &body->members[i].rest.mesh) != NULL;
    for (size_t i = 0; i < body->member_count; i++)
        if (!any || source_of(map, &body->members[i].rest.mesh))
            ENS_TRY(paint_member(work, map, &body->members[i], weights));
    return ENSUE_OK;
}

static ensue_status apply(const painter *work, const ens_assignment *assignment, double frame) {
    ens_contact_options options = {0};
    ens_value_store(assignment, frame, &options);
    const ens_map *map = &options.maps[work->which];
    if (!assignment->target)
        return paint(work, map, NULL);
    ENS_SCRATCH(scratch);
    ens_names parts = {0};
    float *weights = ENS_NEW(&scratch, float, work->body->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_contact_body_parts(&scratch, work->body, assignment->target, &parts));
    for (size_t i = 0; i < parts.count; i++)
        ENS_TRY(ens_contact_part_weights(work->context, work->body, parts.at[i], weights));
    return parts.count ? paint(work, map, weights) : ENSUE_OK;
}

static ensue_status paint_map(painter work, const ens_settings *settings, double frame) {
    ENS_SCRATCH(scratch);
    const bool is_scale = work.which != ENSUE_MAP_REGION && work.which != ENSUE_MAP_DIRECTION;
    work.values = ENS_NEW(&scratch, float, 3 * (size_t)work.body->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t p = 0; is_scale && p < work.body->point_count; p++)
        work.values[p] = 1;
    for (int for_parts = 0; for_parts < 2; for_parts++)
        for (size_t i = 0; i < settings->assignments.count; i++) {
            const ens_assignment *assignment = &settings->assignments.at[i];
            if (assignment->parameter == work.parameter &&
                (assignment->target != NULL) == for_parts)
                ENS_TRY(apply(&work, assignment, frame));
        }
    return ensue_contact_set_map(work.body->contact, work.which, work.values);
}

ensue_status ens_contact_body_paint(ensue_context *context, ens_contact_body *body,
                                    const ens_settings *settings, double frame) {
    for (int which = 0; which < ENS_FLESH_MAPS; which++) {
        const size_t offset = offsetof(ens_contact_options, maps) + (size_t)which * sizeof(ens_map);
        const ens_parameter *due = NULL;
        for (size_t i = 0; i < settings->assignments.count; i++) {
            const ens_assignment *assignment = &settings->assignments.at[i];
            if (assignment->parameter->offset == offset &&
                (!body->has_maps || assignment->keys.count))
                due = assignment->parameter;
        }
        if (due)
            ENS_TRY(paint_map((painter){context, body, (ensue_contact_map)which, due}, settings,
                              frame));
    }
    body->has_maps = true;
    return ENSUE_OK;
}
