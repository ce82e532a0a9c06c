#include "formats/gltf/schema.h"

#include <string.h>

const char *const ens_gltf_domains[] = {"points", "corners", "edges", "faces", NULL};
const char *const ens_gltf_alpha_modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
const char *const ens_gltf_interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};

const ens_gltf_slot ens_gltf_slots[ENS_TEXTURE_SLOTS] = {
    [ENS_TEXTURE_COLOR] = {"baseColorTexture", true},
    [ENS_TEXTURE_METAL_ROUGHNESS] = {"metallicRoughnessTexture", true},
    [ENS_TEXTURE_NORMAL] = {"normalTexture", false},
    [ENS_TEXTURE_OCCLUSION] = {"occlusionTexture", false},
    [ENS_TEXTURE_EMISSION] = {"emissiveTexture", false},
};

static const char *const type_names[] = {
    [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};

ensue_status ens_gltf_visit_textures(json_t *json, ens_gltf_texture_fn visit, void *user) {
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(json, next, key, value) {
        if (strstr(key, "Texture") && json_object_get(value, "index"))
            ENS_TRY(visit(user, json, key));
        else
            ENS_TRY(ens_gltf_visit_textures(value, visit, user));
    }
    return ENSUE_OK;
}

size_t ens_gltf_component_size(uint32_t component) {
    switch (component) {
    case ENS_GLTF_I8:
    case ENS_GLTF_U8:
        return 1;
    case ENS_GLTF_I16:
    case ENS_GLTF_U16:
        return 2;
    case ENS_GLTF_U32:
    case ENS_GLTF_F32:
        return 4;
    default:
        return 0;
    }
}

const char *ens_gltf_type_name(uint32_t width) {
    return width < ENS_COUNT(type_names) ? type_names[width] : NULL;
}

uint32_t ens_gltf_type_width(const char *name) {
    for (uint32_t width = 0; width < ENS_COUNT(type_names); width++)
        if (type_names[width] && strcmp(type_names[width], name) == 0)
            return width;
    return 0;
}

ensue_status ens_gltf_attribute_for(ens_arena *arena, const char *semantic,
                                    ens_attribute *attribute) {
    static const struct {
        const char *semantic, *name;
        ens_role role;
    } standard[] = {{"NORMAL", ENS_NORMAL, ENS_ROLE_NORMAL},
                    {"TANGENT", ENS_TANGENT, ENS_ROLE_TANGENT},
                    {"TEXCOORD_", ENS_UV, ENS_ROLE_UV},
                    {"COLOR_", ENS_COLOR, ENS_ROLE_COLOR}};
    for (size_t i = 0; i < ENS_COUNT(standard); i++) {
        const size_t length = strlen(standard[i].semantic);
        if (strncmp(semantic, standard[i].semantic, length) != 0)
            continue;
        const char *set = semantic + length;
        attribute->name = ens_format(arena, "%s%s", standard[i].name, strcmp(set, "0") ? set : "");
        attribute->role = standard[i].role;
        return attribute->name ? ENSUE_OK : ENSUE_NO_MEMORY;
    }
    char *name = ens_format(arena, "%s", semantic + (semantic[0] == '_'));
    if (!name)
        return ENSUE_NO_MEMORY;
    for (char *letter = name; *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter += 'a' - 'A';
    attribute->name = name;
    attribute->role = ENS_ROLE_VALUE;
    return ENSUE_OK;
}

uint32_t ens_gltf_as_index(const json_t *value) {
    const double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number < ENS_NONE && number == floor(number) ? (uint32_t)number
                                                                       : ENS_NONE;
}

// A singular value decomposition by one-sided Jacobi rotations (Hestenes 1958): the inner
// rotation turns until the axes that it leaves to the outer node are at right angles.
void ens_gltf_split_shear(const ens_affine *transform, ens_trs *outer, ens_quat *inner) {
    enum { MOST_TURNS = 60 };
    const double square_enough = 1e-6; // the cosine between axes: a float's rounding is less
    const ens_d3 units[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    ens_affine rest = *transform;
    for (int turn = 0, square_pairs = 0; turn < MOST_TURNS && square_pairs < 3; turn++) {
        const ens_affine undo = affine_rigid(quat_inverse(*inner), d3(0, 0, 0));
        rest = affine_mul(transform, &undo);
        const ens_d3 a = affine_vector(&rest, units[(turn + 1) % 3]);
        const ens_d3 b = affine_vector(&rest, units[(turn + 2) % 3]);
        if (fabs(d3_dot(a, b)) <= square_enough * d3_length(a) * d3_length(b)) {
            square_pairs++;
            continue;
        }
        square_pairs = 0;
        const double angle = atan(2 * d3_dot(a, b) / (d3_dot(a, a) - d3_dot(b, b))) / 2;
        *inner = quat_unit(quat_mul(quat_about(units[turn % 3], -angle), *inner));
    }
    *outer = affine_to_trs(&rest);
}
