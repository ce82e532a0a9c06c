#include "formats/fields.h"

#include "formats/frames.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const role_names[] = {
    [ENS_ROLE_VALUE] = "value",  [ENS_ROLE_LABEL] = "label",   [ENS_ROLE_UV] = "uv",
    [ENS_ROLE_COLOR] = "color",  [ENS_ROLE_NORMAL] = "normal", [ENS_ROLE_TANGENT] = "tangent",
    [ENS_ROLE_VECTOR] = "vector"};

char *ens_field_declare(ens_arena *arena, const ens_attribute *attribute, const char *name) {
    return ens_format(arena, "attribute %s %s %u", name, role_names[attribute->role],
                      attribute->width);
}

bool ens_field_parse(const char *text, char name[ENS_FIELD_NAME_SIZE], ens_attribute *attribute) {
    char role[16], width[8];
    if (sscanf(text, " attribute %255s %15s %7s", name, role, width) != 3)
        return false;
    attribute->name = name;
    attribute->width = strtoul(width, NULL, 10);
    for (attribute->role = 0; attribute->role < ENS_COUNT(role_names); attribute->role++)
        if (strcmp(role_names[attribute->role], role) == 0)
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
        const size_t length = strlen(role_names[role]);
        if (!strncmp(attribute->name, role_names[role], length) &&
            !attribute->name[length + strspn(attribute->name + length, "0123456789")])
            return attribute->role == role;
    }
    return true;
}

ensue_status ens_field_add(ensue_context *context, ens_arena *arena, const char *path,
                           ens_attribute attribute, ens_mesh *mesh) {
    const size_t count = ens_domain_size(mesh, attribute.domain);
    bool mended = false;
    for (size_t i = 0; attribute.role != ENS_ROLE_LABEL && i < count * attribute.width; i++) {
        if (!isfinite(attribute.values[i])) {
            attribute.values[i] = 0;
            mended = true;
        }
    }
    if (mended)
        ens_warn(context, "%s: NaN or infinite values of %s were set to 0", path, attribute.name);
    for (size_t i = 0; attribute.role == ENS_ROLE_NORMAL && i < count; i++)
        if (!ens_make_unit((ens_v3 *)attribute.values + i))
            return ENSUE_OK;
    attribute.name = ens_format(arena, "%s", attribute.name);
    return attribute.name ? ens_mesh_set(arena, mesh, attribute) : ENSUE_NO_MEMORY;
}
