#include "formats/cache/layout.h"

const char *const ens_motion_words[] = {"still", "rigid", "deforming", "changing", NULL};
const char *const ens_domain_words[] = {"point", "corner", "edge", "face", NULL};
const char *const ens_alpha_words[] = {"opaque", "mask", "blend", NULL};
const char *const ens_wrap_words[] = {"repeat", "clamp", "mirror", NULL};
const char *const ens_slot_words[] = {"color",     "metal_roughness", "normal",
                                      "occlusion", "emission",        NULL};

#define FLOATS(type, field, count)                                                                 \
    { #field, offsetof(type, field), count }

const ens_float_key ens_material_floats[] = {
    FLOATS(ens_material, color, 4),        FLOATS(ens_material, metallic, 1),
    FLOATS(ens_material, roughness, 1),    FLOATS(ens_material, emission, 3),
    FLOATS(ens_material, normal_scale, 1), FLOATS(ens_material, occlusion_strength, 1),
    FLOATS(ens_material, transmission, 1), FLOATS(ens_material, ior, 1),
    FLOATS(ens_material, clearcoat, 1),    FLOATS(ens_material, clearcoat_roughness, 1),
    FLOATS(ens_material, alpha_cutoff, 1), {NULL}};

const ens_float_key ens_texture_floats[] = {FLOATS(ens_texture, offset, 2),
                                            FLOATS(ens_texture, scale, 2),
                                            FLOATS(ens_texture, rotation, 1),
                                            {NULL}};

void ens_matrix_rows(const ens_affine *matrix, double rows[ENS_MATRIX_SIZE]) {
    const ens_d3 columns[] = {matrix->x, matrix->y, matrix->z, matrix->origin};
    for (size_t c = 0; c < ENS_COUNT(columns); c++) {
        rows[c] = columns[c].x;
        rows[4 + c] = columns[c].y;
        rows[8 + c] = columns[c].z;
    }
}

bool ens_matrix_from_rows(const double rows[ENS_MATRIX_SIZE], ens_affine *matrix) {
    *matrix = (ens_affine){d3(rows[0], rows[4], rows[8]), d3(rows[1], rows[5], rows[9]),
                           d3(rows[2], rows[6], rows[10]), d3(rows[3], rows[7], rows[11])};
    for (size_t i = 0; i < ENS_MATRIX_SIZE; i++)
        if (!isfinite((float)rows[i]))
            return false;
    return true;
}
