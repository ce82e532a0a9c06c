#include "effects/plates/settings.h"

#define FLAG(field) offsetof(ens_plates_flags, field)
#define SHARED(field) offsetof(ens_plates_flags, shared.field)

static const ens_parameter PARAMETERS[] = {
    {"skin", ENS_NAMES, FLAG(skin), .help = "The character that becomes a statue."},
    {"preset", ENS_PRESET, FLAG(preset),
     .help =
         "A material's behaviour and look: bronze, stone, clay or ice. Other flags win over it."},

    {"pattern", ENS_CHOICE, FLAG(pattern), .fallback = "auto",
     .choices = "auto|motion|materials|uv-islands|parts|seams",
     .help =
         "Where the cracks go. auto spreads --count plates over the skin, and motion makes them "
         "smaller where it will bend most. The rest follow the model's own borders."},
    {"regions", ENS_MAP, FLAG(regions),
     .help = "A face attribute or a painted image in which each patch of one value is a plate."},
    {"lines", ENS_MAP, FLAG(lines),
     .help =
         "An image or attribute with the cracks drawn dark on light. Lines must enclose a plate."},
    {"curves", ENS_NAMES, FLAG(curves),
     .help = "Thin tubes or ribbons that lie on the skin at rest and mark the cracks."},
    {"pieces", ENS_NAMES, FLAG(pieces),
     .help = "A copy of the skin at rest that is split into plates, such as a saved pattern."},
    {"count", ENS_INTEGER, SHARED(count), NULL, 1, 200000, "400",
     .help = "The number of plates. Given with a pattern of your own, it breaks that up further."},
    {"large", ENS_INTEGER, SHARED(large), NULL, 0, 200000, "0",
     .help = "Cracks the skin into this many large plates first, and deals --count among them "
             "unevenly."},
    {"density", ENS_MAP, FLAG(density), NULL, 0, INFINITY, "1",
     .help = "How many plates there are for the area, relatively: brighter gives smaller plates."},
    {"irregular", ENS_NUMBER, SHARED(irregular), NULL, 0, 1, "0.4",
     .help = "How far automatic cracks wander from straight lines."},
    {"detail", ENS_NUMBER, SHARED(detail), NULL, 2, 32, "3",
     .help =
         "The fewest edges across a plate; coarser faces are split. Waves and chips raise it to "
         "what they need."},
    {"until", ENS_CHOICE, FLAG(until), .fallback = "motion", .choices = "pattern|motion",
     .help = "pattern gives only the cracked skin at rest, to edit and read back with --pieces."},

    {"rigidity", ENS_MAP, FLAG(rigidity), NULL, 0, 1, "0.85", .flags = ENS_KEYABLE,
     .help =
         "0 follows the skin exactly; 1 keeps each plate's shape and parts at the least stretch."},
    {"threshold", ENS_NUMBER, SHARED(threshold), NULL, 0, 100, "0.15", .flags = ENS_KEYABLE,
     .help = "The change of area, as a share, that parts a plate of rigidity 0.5. It is multiplied "
             "by (1 - rigidity) / rigidity."},
    {"heal", ENS_BOOL, SHARED(heal), .fallback = "true",
     .help = "Plates join again once the strain is gone. With --no-heal they never do."},
    {"heal-time", ENS_NUMBER, SHARED(heal_time), "s", 0, INFINITY, "0.5", .flags = ENS_KEYABLE,
     .help = "How long a plate takes to join again."},
    {"tilt", ENS_NUMBER, SHARED(tilt), "degrees", 0, 45, "0", .flags = ENS_KEYABLE,
     .help =
         "Parted plates come loose by a random angle up to this, so that each catches the light."},
    {"lift", ENS_NUMBER, SHARED(lift), "plate widths", 0, 4, "0", .flags = ENS_KEYABLE,
     .help =
         "Parted plates stand off the skin by up to this, which opens the cracks on its curves."},
    {"collide", ENS_BOOL, SHARED(collide), .fallback = "true",
     .help = "Plates push each other along the surface. Without it nothing buckles or crumbles."},
    {"bounce", ENS_NUMBER, SHARED(bounce), NULL, 0, 1, "0.3", .flags = ENS_KEYABLE,
     .help = "How much plates rebound from each other and rattle."},
    {"slide", ENS_NUMBER, SHARED(slide), "plate widths", 0, 20, .flags = ENS_KEYABLE,
     .help = "The farthest that a plate can be pushed from its place. By default 0.6, or 3 on a "
             "skin that is open enough for plates to escape over its edge."},
    {"buckle", ENS_NUMBER, SHARED(buckle), NULL, 0, 10, "0.5", .flags = ENS_KEYABLE,
     .help = "The depth of the waves in a pressed plate. At 1 they reach a tenth of its width."},
    {"waves", ENS_NUMBER, SHARED(waves), NULL, 0, 8, "1.5",
     .help = "The number of waves across a buckled plate."},
    {"curl", ENS_NUMBER, SHARED(curl), NULL, -1, 1, "0.3", .flags = ENS_KEYABLE,
     .help = "How far the pressed edges of a buckled plate curl up, or down if negative."},
    {"crumble", ENS_NUMBER, SHARED(crumble), NULL, 0, 1, "0",
     .help = "How easily pressed edges lose chips: 0 never, 1 at a touch."},
    {"collider", ENS_NAMES, FLAG(colliders), .help = "Objects that chips land on and bounce off."},
    {"ground", ENS_NUMBER, SHARED(ground), "m",
     .help = "The height that chips land at. By default, the lowest that the skin goes in its "
             "clip, or the foot of the lowest collider."},
    {"life-size", ENS_NUMBER, SHARED(life_size), "m", 0, INFINITY, .flags = ENS_ABOVE_LOW,
     .help = "Chips fall as they would if the statue were this far across. By default, its own "
             "size kept between 0.3 and 3 m, since many models are not to scale."},
    {"rate", ENS_NUMBER, FLAG(rate), "steps/s", 1, 2000, "24",
     .help = "How often the simulation reads the skin, whatever --fps is. Raise it for very quick "
             "moves."},

    {"alive", ENS_NUMBER, SHARED(alive), NULL, 0, 1, "1", .flags = ENS_KEYABLE,
     .help = "Key it from 0 to 1 to bring a statue to life, or from 1 to 0 to freeze a creature."},
    {"front-from", ENS_VECTOR, SHARED(front_from), "m",
     .help = "Where waking or freezing starts, in the rest pose. By default, the highest point."},
    {"front", ENS_MAP, FLAG(front),
     .help = "The order of waking or freezing, from dark to bright, in place of --front-from."},
    {"front-width", ENS_NUMBER, SHARED(front_width), NULL, 0, 4, "0.3", .flags = ENS_ABOVE_LOW,
     .help = "The band between statue and creature, as a share of the front's whole way."},
    {"encase", ENS_BOOL, SHARED(encase), .fallback = "false",
     .help = "The shell grows over the creature where it freezes, and is gone where it is alive."},

    {"thickness", ENS_NUMBER, SHARED(thickness), "m", 0, INFINITY,
     .help = "Of the plates; 0 gives single sheets. By default, an eighth of a plate's width. Thin "
             "parts get less."},
    {"look", ENS_CHOICE, FLAG(look), .fallback = "skin", .choices = "skin|bronze|stone|clay|ice",
     .help = "The material outside. skin keeps the model's own."},
};

static const ens_preset PRESETS[] = {
    {"bronze",
     "look=bronze count=420 irregular=0.5 detail=4 rigidity=0.85 heal-time=0.6 tilt=3 lift=0.14 "
     "bounce=0.45 buckle=1 waves=1.25 curl=0.5"},
    {"stone",
     "look=stone count=320 large=45 irregular=0.7 detail=5 rigidity=1 heal=false tilt=2 lift=0.1 "
     "bounce=0.1 buckle=0"},
    {"clay", "look=clay count=260 irregular=0.6 rigidity=0.9 heal=false tilt=3 lift=0.14 bounce=0 "
             "slide=0.15 "
             "buckle=0 crumble=0.3"},
    {"ice", "look=ice count=360 large=30 irregular=0 rigidity=0.95 heal-time=0.25 tilt=4 lift=0.1 "
            "bounce=0.7 buckle=0"},
};

const ens_parameter_table ens_plates_parameters = {
    PARAMETERS, ENS_COUNT(PARAMETERS), sizeof(ens_plates_flags), PRESETS, ENS_COUNT(PRESETS)};

ensue_status ens_plates_flags_at(const ens_settings *settings, double frame, ens_arena *arena,
                                 ens_plates_flags *flags) {
    ENS_TRY(ens_settings_resolve(settings, frame, NULL, arena, flags));
    flags->shared.struct_size = sizeof flags->shared;
    flags->shared.rigidity = flags->rigidity.value;
    return ENSUE_OK;
}
