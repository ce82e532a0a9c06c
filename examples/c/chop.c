// Cuts a cap off a ball.
#include "example.h"
#include <ensue/chop.h>

int main(void) {
    static ball arrays;
    const ensue_mesh food = make_ball(&arrays);
    const float corners[] = {-2, 0.5f, -2, 2, 0.5f, -2, 2, 0.5f, 2, -2, 0.5f, 2};
    const ensue_mesh sheet = {4, corners, 2, NULL, (const uint32_t[]){0, 1, 2, 0, 2, 3}};

    ensue_context *context = make_context();
    ensue_chop *chop;
    check(context, ensue_chop_create(context, &food, NULL, &chop));
    check(context, ensue_chop_cut(chop, &sheet, 1));
    for (size_t i = 0; i < ensue_chop_piece_count(chop); i++)
        printf("a piece of volume %.3f\n", ensue_chop_piece_at(chop, i)->volume);

    ensue_chop_destroy(chop);
    ensue_context_destroy(context);
}
