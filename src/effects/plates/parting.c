#include "effects/plates/parting.h"

#include <float.h>

static const float OPENING_TIME = 0.08f;   // seconds
static const float WHOLLY_RIGID = 0.9995f; // a map's mean may round to just under 1
// A bend or shear that keeps the area still breaks a stiff plate loose, but counts for less.
static const float MISFIT_WEIGHT = 0.25f;
// Plates that a push can crack in a row. A limit also keeps a jam from holding itself open.
enum { LONGEST_CHAIN = 8 };

float ens_rounding_strain(const ens_plates *plates, uint32_t plate) {
    const float distance = lanes_length(plates->fits[plate].frame.origin) +
                           lanes_length(plates->statue.rest_frames[plate].origin);
    return 2e-4f + 8 * FLT_EPSILON * distance / plates->statue.plates[plate].width;
}

// Notes the plate's strain, and says whether it is beyond `limit`.
static bool feel_strain(const ens_plates *plates, uint32_t plate, float limit) {
    const ens_plate_fit *fit = &plates->fits[plate];
    const ens_press *press = &plates->crowd.presses[plate];
    ens_plate_memory *memory = &plates->memories[plate];
    const float rounding = ens_rounding_strain(plates, plate);
    const float from_skin = most(fabsf(fit->stretch), MISFIT_WEIGHT * fit->misfit);
    // Being squeezed or shoved by its neighbours strains a plate as the skin does.
    const float pushed =
        press->cause > 0 ? press->deepest + lanes_length(plates->states[plate].offset) : 0;
    memory->strain = most(from_skin, pushed / plates->statue.plates[plate].width);
    memory->is_deformed = from_skin > rounding;
    memory->is_restless =
        most(fabsf(fit->stretch - memory->stretch), fabsf(fit->misfit - memory->misfit)) > rounding;
    plates->crowd.causes[plate] =
        from_skin > limit + rounding ? 1 : press->cause - 1.0f / LONGEST_CHAIN;
    return memory->strain > limit + rounding;
}

static float healed(const ensue_plates_settings *settings, float separation, float seconds) {
    if (!settings->heal)
        return separation;
    const float left =
        settings->heal_time > 0 ? separation - seconds / (float)settings->heal_time : 0;
    const float last_sliver = 1e-4f; // what rounding leaves after the last step
    return left < last_sliver ? 0 : left;
}

// How far a plate can be parted. It seals over the last third of freezing, and a shell that is not
// there yet cannot crack.
static float most_separation(const ens_plates *plates, uint32_t plate) {
    const float life = plates->fits[plate].life;
    return least(3 * (plates->statue.encases ? least(life, 1 - life) : life), 1);
}

void ens_part_or_heal(const ens_plates *plates, uint32_t plate, float seconds) {
    const ensue_plates_settings *settings = &plates->settings;
    const ens_plate *own = &plates->statue.plates[plate];
    ens_plate_state *state = &plates->states[plate];
    ens_plate_memory *memory = &plates->memories[plate];
    const float rigidity = (float)settings->rigidity * own->rigidity,
                widest = most_separation(plates, plate);
    const bool is_rigid = rigidity >= WHOLLY_RIGID;
    const float limit =
        rigidity > 0 ? (float)settings->threshold * (1 - rigidity) / rigidity : INFINITY;
    const bool is_strained = feel_strain(plates, plate, is_rigid ? 0 : limit);

    // A crack that has started opens all the way before it can heal.
    memory->has_cracked = is_strained && state->separation == 0 && widest > 0;
    memory->is_opening = is_strained || (memory->is_opening && state->separation < widest);
    state->separation = least(memory->is_opening ? state->separation + seconds / OPENING_TIME
                                                 : healed(settings, state->separation, seconds),
                              widest);

    // A wholly rigid plate cannot give even while it is joined, so it is always free.
    const float freedom = is_rigid ? widest : state->separation;
    const float slide = isnan(settings->slide) ? plates->usual_slide : (float)settings->slide;
    state->firmness = is_rigid ? widest : rigidity * state->separation;
    plates->crowd.reach[plate] = settings->collide ? freedom * slide * own->span : 0;
    plates->crowd.mobility[plate] = freedom > 0 ? 1 / (own->width * own->width) : 0;
}
