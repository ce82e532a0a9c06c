#include "samples/kitchen/mint.h"

#include "base/random.h"

#define HALF_WIDTH 0.3 // of the length
#define THICKNESS 0.0009
#define RIM_RISE 0.0008
enum { TEETH = 8, ROWS = 4 * TEETH, COLUMNS = 8, VEINS = 6 };

// Broadest near the stalk, pointed at the tip, and toothed like a saw.
static double half_width(double along) {
    const double tooth = fmod(along * TEETH + 1e-6, 1);
    return HALF_WIDTH * pow(sin(ENS_PI * pow(along, 0.72)), 0.8) * (0.93 + 0.12 * tooth);
}

// u runs from one rim over the top to the other, and back underneath.
static ens_d3 leaf_point(const void *user, double u, double v) {
    const ens_leaf *leaf = user;
    const double across = cos(2 * ENS_PI * u), width = half_width(fmin(v, 1 - 1e-9));
    const double plumpness = pow(width / HALF_WIDTH, 0.3);
    const double height = THICKNESS / 2 * (1 + plumpness * sin(2 * ENS_PI * u)) +
                          RIM_RISE * fabs(across) * width / HALF_WIDTH;
    const ens_d3 flat = d3(across * width * leaf->length, height, (v - 0.5) * leaf->length);
    return d3_add(leaf->place, quat_rotate(quat_about(d3(0, 1, 0), leaf->turn), flat));
}

// Pale veins sweep forward from the midrib, and the leaf puckers between them.
static ens_d3 leaf_color(const void *user, double u, double v) {
    (void)user;
    const double out = fabs(cos(2 * ENS_PI * u));
    const double rib = VEINS * (v - 0.24 * pow(out, 1.3)), between = fabs(rib - round(rib));
    const double vein =
        fmax(ens_smoothstep(0.07, 0.02, out), 0.7 * ens_smoothstep(0.08, 0.01, between));
    const double pucker = ens_noise(1, d3(9 * out, 26 * v, 8 * u));
    const double light = 0.2 + 0.7 * between + 0.2 * pucker + (u > 0.5 ? 0.3 : 0);
    const ens_d3 green = d3_lerp(d3(0.13, 0.36, 0.09), d3(0.33, 0.6, 0.17), light);
    return d3_lerp(green, d3(0.56, 0.76, 0.36), 0.8 * vein);
}

ensue_status ens_mint_material(ens_arena *arena, const ens_material **material) {
    ens_prop prop = {arena};
    ens_material *green = ens_prop_material(&prop, "Mint", d3(1, 1, 1), 0.42);
    *material = green;
    return ens_prop_paint(&prop, green, leaf_color, NULL, 384, 256);
}

ensue_status ens_prop_mint(ens_arena *arena, const char *name, const ens_material *material,
                           const ens_leaf *leaves, size_t count, ens_object **mint) {
    ens_prop prop = {arena};
    ENS_TRY(ENS_PUSH(arena, prop.materials, material));
    for (size_t k = 0; k < count; k++)
        ENS_TRY(ens_prop_add(&prop, leaf_point, &leaves[k], ENS_WRAP_SPHERE, COLUMNS, ROWS, 60));
    return ens_prop_finish(&prop, name, mint);
}
