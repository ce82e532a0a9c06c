#include "formats/fields.h"

#include "base/text.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const ens_role_words[] = {"value",  "label",   "uv",     "color",
                                      "normal", "tangent", "vector", NULL};

char *ens_field_declare(ens_arena *arena, const ens_attribute *attribute, const char *name) {
    return ens_format(arena, "attribute %s %s %u", name, ens_role_words[attribute->role],
                      attribute->width);
}

bool ens_field_parse(const char *text, char name[ENS_FIELD_NAME_SIZE], ens_attribute *attribute) {
    char role[16], width[8];
    if (sscanf(text, " attribute %255s %15s %7s", name, role, width) != 3)
        return false;
    attribute->name = name;
    attribute->width = strtoul(width, NULL, 10);
    for (attribute->role = 0; ens_role_words[attribute->role]; attribute->role++)
        if (strcmp(ens_role_words[attribute->role], role) == 0)
            return ens_field_is_well_formed(attribute);
    return false;
}

uint32_t ens_role_width(ens_role role) {
    static const uint32_t widths[] = {
        [ENS_ROLE_LABEL] = 1,  [ENS_ROLE_UV] = 2,      [ENS_ROLE_COLOR] = 4,
        [ENS_ROLE_NORMAL] = 3, [ENS_ROLE_TANGENT] = 4, [ENS_ROLE_VECTOR] = 3};
    return widths[role];
}

bool ens_field_is_well_formed(const ens_attribute *attribute) {
    const uint32_t width = ens_role_width(attribute->role);
    if (attribute->width < 1 || attribute->width > ENS_WIDEST_FIELD ||
        (width && attribute->width != width) || !*attribute->name ||
        !strcmp(attribute->name, ENS_MATERIAL))
        return false;
    if (attribute->domain == ENS_ON_EDGES && attribute->role > ENS_ROLE_LABEL)
        return false;
    // These roles' names are also those of their first attributes: uv, uv1 and so on.
    for (ens_role role = ENS_ROLE_UV; role <= ENS_ROLE_TANGENT; role++) {
        const size_t length = strlen(ens_role_words[role]);
        if (!strncmp(attribute->name, ens_role_words[role], length) &&
            !attribute->name[length + strspn(attribute->name + length, "0123456789")])
            return attribute->role == role;
    }
    return true;
}

bool ens_are_finite(const float *values, size_t count) {
    uint32_t beyond = 0;
    for (size_t i = 0; i < count; i++)
        beyond |= !isfinite(values[i]);
    return !beyond;
}

void ens_field_mend(ensue_context *context, const char *path, const ens_attribute *attribute,
                    size_t count) {
    if (attribute->role == ENS_ROLE_LABEL || ens_are_finite(attribute->values, count))
        return;
    ens_warn(context, "%s: NaN or infinite values of %s were set to 0", path, attribute->name);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(attribute->values[i]))
            attribute->values[i] = 0;
}

ensue_status ens_field_add(ensue_context *context, ens_arena *arena, const char *path,
                           ens_attribute attribute, ens_mesh *mesh) {
    const size_t count = ens_domain_size(mesh, attribute.domain);
    ens_field_mend(context, path, &attribute, count * attribute.width);
    for (size_t i = 0; attribute.role == ENS_ROLE_NORMAL && i < count; i++)
        if (!ens_make_unit((ens_v3 *)attribute.values + i))
            return ENSUE_OK;
    attribute.name = ens_format(arena, "%s", attribute.name);
    return attribute.name ? ens_mesh_set(arena, mesh, attribute) : ENSUE_NO_MEMORY;
}
