// Swells a ball of stone until its plates part.
#include "example.h"
#include <ensue/plates.h>

static float widest_separation(const ensue_plates *plates) {
    const float *separation = ensue_plates_values(plates, ENSUE_PLATES_SEPARATION);
    float widest = 0;
    for (size_t p = 0; p < ensue_plates_mesh(plates).point_count; p++)
        widest = fmaxf(widest, separation[p]);
    return widest;
}

int main(void) {
    static ball arrays;
    const ensue_mesh skin = make_ball(&arrays);
    ensue_plates_settings settings;
    ensue_plates_settings_init(&settings, sizeof settings, "stone");
    settings.count = 40;

    ensue_context *context = make_context();
    ensue_plates *plates;
    check(context, ensue_plates_create(context, &skin, &settings, &plates));
    check(context, ensue_plates_step(plates, skin.points, POINTS, 0, NULL));
    printf("separation at rest %.3f\n", widest_separation(plates));

    for (int frame = 0; frame < 24; frame++) {
        for (size_t p = 0; p < POINTS; p++)
            for (size_t axis = 0; axis < 3; axis++)
                arrays.points[p][axis] *= 1.01f;
        check(context, ensue_plates_step(plates, skin.points, POINTS, 1.0 / 24, NULL));
    }
    printf("separation when swollen %.3f\n", widest_separation(plates));

    ensue_plates_destroy(plates);
    ensue_context_destroy(context);
}
