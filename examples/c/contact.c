// Presses a ball into a floor.
#include "example.h"
#include <ensue/contact.h>

int main(void) {
    static ball arrays;
    static float dented[POINTS][3], bulges[POINTS];
    const ensue_mesh skin = make_ball(&arrays);
    const double floor_to_world[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -0.8, 0, 1};

    ensue_context *context = make_context();
    ensue_contact *contact;
    ensue_collider *floor;
    check(context, ensue_contact_create(context, &skin, &contact));
    check(context, ensue_collider_create_shape(context, ENSUE_SHAPE_PLANE, &floor));

    // A host does these three for every frame.
    check(context, ensue_contact_pose(contact, skin.points));
    check(context, ensue_collider_place(floor, floor_to_world, NULL));
    check(context, ensue_contact_deform(contact, NULL, &floor, 1, dented[0]));

    ensue_contact_read(contact, NULL, bulges);
    float lowest = 0, bulge = 0;
    for (size_t p = 0; p < POINTS; p++) {
        lowest = fminf(lowest, dented[p][1]);
        bulge = fmaxf(bulge, bulges[p]);
    }
    printf("the lowest point is at %.3f, and the bulge is %.3f high\n", lowest, bulge);

    ensue_collider_destroy(floor);
    ensue_contact_destroy(contact);
    ensue_context_destroy(context);
}
