// Primvars as a mesh's attributes.
#include "formats/fields.h"
#include "reader.h"
#include <ctype.h>
#include <string.h>

const usd_primvar *usd_find_primvar(const usd_primvars *primvars, const char *name) {
    for (size_t i = 0; i < primvars->count; i++)
        if (strcmp(primvars->at[i].name, name) == 0)
            return &primvars->at[i];
    return NULL;
}

static bool is_uv_set(const usd_primvar *primvar) {
    if (!primvar->values.floats || primvar->values.width != 2)
        return false;
    // Older files give UVs no role.
    return strcmp(primvar->role, "TextureCoordinate") == 0 || ens_glob_match("st", primvar->name) ||
           ens_glob_match("st[0-9_]*", primvar->name) ||
           ens_glob_match("[uU][vV]*", primvar->name) || ens_glob_match("map[0-9]", primvar->name);
}

ensue_status usd_find_uv_sets(ens_arena *arena, const usd_primvars *primvars, ens_names *sets) {
    for (int is_main = 1; is_main >= 0; is_main--)
        for (size_t i = 0; i < primvars->count; i++)
            if (is_uv_set(&primvars->at[i]) && (strcmp(primvars->at[i].name, "st") == 0) == is_main)
                ENS_TRY(ENS_PUSH(arena, *sets, primvars->at[i].name));
    return ENSUE_OK;
}

const char *usd_field_name(ens_arena *arena, const char *name) {
    char *field = ens_format(arena, "%s", name + (name[0] == '_' && name[1]));
    for (char *at = field; at && *at; at++)
        *at = *at == ':' ? '_' : (char)tolower((unsigned char)*at);
    return field;
}

// False for a constant one.
static bool find_domain(const usd_primvar *primvar, ens_domain *domain) {
    const char *how = primvar->interpolation;
    *domain = !strcmp(how, "faceVarying") ? ENS_ON_CORNERS
              : !strcmp(how, "uniform")   ? ENS_ON_FACES
                                          : ENS_ON_POINTS;
    return strcmp(how, "constant") != 0;
}

// Gives an attribute with no name or role. False if the primvar cannot be one.
static bool fit(const usd_reader *reader, const usd_shape *shape, const usd_primvar *primvar,
                const ens_mesh *mesh, ens_attribute *attribute) {
    const usd_values *values = &primvar->values;
    *attribute = (ens_attribute){.width = values->width, .values = values->floats};
    if (values->ints)
        *attribute = (ens_attribute){.role = ENS_ROLE_LABEL, .width = 1, .labels = values->ints};
    if (!find_domain(primvar, &attribute->domain) || !attribute->values || !values->count ||
        attribute->width != values->width)
        return false;
    if (values->count == ens_domain_size(mesh, attribute->domain))
        return true;
    ens_warn(reader->context, "%s: %s has the wrong number of %s values in %s, which is left out",
             reader->path, shape->prim->path, primvar->interpolation, primvar->name);
    return false;
}

static ensue_status add_alpha(ens_arena *arena, const ens_mesh *mesh, const float *alphas,
                              ens_attribute *color) {
    const size_t count = ens_domain_size(mesh, color->domain);
    if (color->width == 4)
        return ENSUE_OK;
    float *values = ENS_NEW_RAW(arena, float, 4 * count);
    for (size_t i = 0; values && i < count; i++) {
        for (size_t k = 0; k < 3; k++)
            values[4 * i + k] = color->values[color->width * i + (color->width == 3 ? k : 0)];
        values[4 * i + 3] = alphas ? alphas[i] : 1;
    }
    color->values = values;
    color->width = 4;
    return ens_arena_status(arena);
}

static const char *tint_of(const usd_shape *shape) {
    for (size_t i = 0; i < shape->finishes.count; i++)
        if (shape->finishes.at[i].tint)
            return shape->finishes.at[i].tint;
    return NULL;
}

// Ensue multiplies every material by the mesh's colour, so that is white where USD ignores it.
static ensue_status spare_untinted(ens_arena *arena, const usd_shape *shape, const ens_mesh *mesh,
                                   ens_attribute *color) {
    static const float white[4] = {1, 1, 1, 1};
    const ens_attribute *labels = ens_mesh_find(mesh, ENS_MATERIAL);
    bool all_tinted = true;
    for (size_t i = 0; i < shape->finishes.count; i++)
        all_tinted &= shape->finishes.at[i].tint != NULL;
    if (all_tinted || !labels)
        return ENSUE_OK;
    float *values = ENS_NEW_RAW(arena, float, 4 * (size_t)mesh->corner_count);
    for (uint32_t f = 0; values && f < mesh->face_count; f++)
        for (size_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++)
            memcpy(values + 4 * c,
                   shape->finishes.at[labels->labels[f]].tint
                       ? color->values + 4 * (size_t)ens_element_at(mesh, color, f, c)
                       : white,
                   sizeof white);
    color->values = values;
    color->domain = ENS_ON_CORNERS;
    return ens_arena_status(arena);
}

static ensue_status make_tint(usd_reader *reader, const usd_shape *shape,
                              const usd_primvars *primvars, ens_arena *arena, const ens_mesh *mesh,
                              ens_attribute *color) {
    const usd_primvar *opacity = usd_find_primvar(primvars, "displayOpacity");
    ens_attribute alpha;
    const bool has_alpha = opacity && fit(reader, shape, opacity, mesh, &alpha) &&
                           alpha.domain == color->domain && alpha.role != ENS_ROLE_LABEL;
    color->name = ENS_COLOR;
    color->role = ENS_ROLE_COLOR;
    ENS_TRY(add_alpha(arena, mesh, has_alpha ? alpha.values : NULL, color));
    return spare_untinted(arena, shape, mesh, color);
}

static ensue_status name_field(ens_arena *arena, const usd_shape *shape, const usd_primvar *primvar,
                               const ens_mesh *mesh, ens_attribute *field) {
    field->name = usd_field_name(arena, primvar->name);
    if (!field->name || field->role == ENS_ROLE_LABEL)
        return ens_arena_status(arena);
    for (size_t set = 0; set < shape->uv_sets.count; set++)
        if (strcmp(shape->uv_sets.at[set], primvar->name) == 0) {
            field->name = set ? ens_format(arena, ENS_UV "%zu", set) : ENS_UV;
            field->role = ENS_ROLE_UV;
            return ens_arena_status(arena);
        }
    if (!strcmp(primvar->role, "Color") || !strcmp(primvar->name, "displayColor")) {
        if (!strcmp(field->name, ENS_COLOR)) // which would tint the material
            field->name = "color0";
        field->role = ENS_ROLE_COLOR;
        return add_alpha(arena, mesh, NULL, field);
    }
    if (!strcmp(primvar->name, "normals"))
        field->name = ENS_NORMAL;
    if (!strcmp(field->name, ENS_NORMAL) || !strcmp(primvar->role, "Normal"))
        field->role = ENS_ROLE_NORMAL;
    else if (!strcmp(field->name, ENS_TANGENT))
        field->role = ENS_ROLE_TANGENT;
    else if (!strcmp(primvar->role, "Vector"))
        field->role = ENS_ROLE_VECTOR;
    return ENSUE_OK;
}

// Display colours that only stand in for the materials are of no use as fields.
static bool is_stand_in(const usd_primvar *primvar, const ens_attribute *field, const char *tint) {
    if (!strcmp(primvar->name, "displayOpacity"))
        return tint != NULL;
    return !strcmp(primvar->name, "displayColor") && field->domain == ENS_ON_FACES;
}

ensue_status usd_add_primvars(usd_reader *reader, const usd_shape *shape, double code,
                              ens_arena *arena, ens_mesh *mesh) {
    const usd_primvars primvars = usd_primvars_of(arena, shape->prim, code);
    const char *tint = tint_of(shape);
    for (size_t i = 0; i < primvars.count; i++) {
        const usd_primvar *primvar = &primvars.at[i];
        ens_attribute field;
        if (!fit(reader, shape, primvar, mesh, &field))
            continue;
        if (tint && !strcmp(primvar->name, tint) && field.role != ENS_ROLE_LABEL)
            ENS_TRY(make_tint(reader, shape, &primvars, arena, mesh, &field));
        else if (is_stand_in(primvar, &field, tint))
            continue;
        else
            ENS_TRY(name_field(arena, shape, primvar, mesh, &field));
        if (ens_field_is_well_formed(&field))
            ENS_TRY(ens_field_add(reader->context, arena, reader->path, field, mesh));
    }
    return ENSUE_OK;
}
