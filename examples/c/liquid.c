// Coats a ball in honey, and lets it run.
#include "example.h"
#include <ensue/liquid.h>

static void print_extent(ensue_context *context, ensue_liquid *liquid) {
    ensue_mesh surface;
    check(context, ensue_liquid_surface(liquid, &surface));
    float low = 0, high = 0;
    for (size_t p = 0; p < surface.point_count; p++) {
        low = fminf(low, surface.points[3 * p + 1]);
        high = fmaxf(high, surface.points[3 * p + 1]);
    }
    printf("the liquid reaches from %.3f to %.3f\n", low, high);
}

int main(void) {
    static ball arrays;
    const ensue_mesh character = make_ball(&arrays);
    ensue_liquid_settings settings;
    ensue_liquid_settings_init(&settings, sizeof settings, "honey");
    settings.voxel = 0.08;
    settings.coat = 0.15;

    ensue_context *context = make_context();
    ensue_liquid *liquid;
    check(context, ensue_liquid_create(context, &character, NULL, &settings, &liquid));
    print_extent(context, liquid);
    for (int frame = 0; frame < 48; frame++) // a host passes each frame's points
        check(context, ensue_liquid_step(liquid, character.points, NULL, 1.0 / 24));
    print_extent(context, liquid);

    ensue_liquid_destroy(liquid);
    ensue_context_destroy(context);
}
