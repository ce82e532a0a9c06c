#include "effects/liquid/settings.h"

#include <string.h>

#define SETTING(field) offsetof(ens_liquid_options, settings.field)
#define OPTION(field) offsetof(ens_liquid_options, field)

enum { POSITIVE = ENS_ABOVE_LOW };

// clang-format off
static const ens_parameter PARAMETERS[] = {
    {"character", ENS_NAMES, OPTION(character),
     .help = "The objects that are made of liquid. With one candidate it may be left out."},
    {"collider", ENS_NAMES, OPTION(collider),
     .help = "Objects that the liquid runs over and clings to. They may be animated."},
    {"preset", ENS_PRESET, OPTION(preset), .fallback = "tar",
     .help = "A kind of liquid, which sets how it flows and looks."},
    {"ground", ENS_NUMBER, SETTING(ground), "m",
     .help = "The height of a floor for the liquid to pool on. By default there is none."},
    {"voxel", ENS_NUMBER, SETTING(voxel), "m", 0, INFINITY, .flags = POSITIVE,
     .help = "The simulation's cell size. By default about 1/128 of the character's size, and "
             "more for a stout one."},
    {"detail", ENS_INTEGER, SETTING(detail), NULL, 1, 16, "2",
     .help = "How many times finer than the simulation the surface and the morph are."},
    {"simplify", ENS_NUMBER, SETTING(simplify), "degrees", 0, 30, "2",
     .help = "Leaves out the surface's points wherever that turns its normal by less than this, "
             "but not where it is morphed. 0 keeps them all, and is the default with --carry-color."},
    {"preroll", ENS_INTEGER, OPTION(preroll), "frames", 0, 100000, "24",
     .help = "How long the liquid runs on the first pose before the shot starts."},
    {"true-size", ENS_NUMBER, SETTING(true_size), "m", 0, INFINITY, .flags = POSITIVE,
     .help = "The size at which the character's liquid behaves. By default its own, but between "
             "1 and 2.5 unless --viscosity is given, so that presets suit a model in any unit."},

    {"viscosity", ENS_NUMBER, SETTING(viscosity), "Pa s", 0, INFINITY, "30", .flags = ENS_KEYABLE,
     .help = "Resistance to flow: 0.001 for water, 10 for honey, 100 and more for cold tar."},
    {"viscosity-map", ENS_MAP, OPTION(viscosity_map), NULL, 0, INFINITY, "1", .flags = ENS_KEYABLE,
     .help = "Multiplies the viscosity over the character. Liquid keeps it after leaving."},
    {"density", ENS_NUMBER, SETTING(density), "kg/m^3", 0, INFINITY, "1150", .flags = POSITIVE,
     .help = "Heavier liquid gives way less to viscosity, surface tension and wind."},
    {"surface-tension", ENS_NUMBER, SETTING(surface_tension), "N/m", 0, INFINITY, "0.04",
     .flags = ENS_KEYABLE,
     .help = "Rounds drips and pools. Water has 0.07; at a character's scale it shows from 0.5."},

    {"coat", ENS_NUMBER, SETTING(coat), "m", 0, INFINITY, .flags = ENS_KEYABLE,
     .help = "The least thickness of liquid on the character. By default 1.2% of its size, and "
             "at least 1.5 voxels."},
    {"coat-map", ENS_MAP, OPTION(coat_map), NULL, 0, INFINITY, "1", .flags = ENS_KEYABLE,
     .help = "Multiplies the coat's thickness over the character."},
    {"emission", ENS_NUMBER, SETTING(emission), "m/s", 0, INFINITY, "0.004", .flags = ENS_KEYABLE,
     .help = "How fast more liquid wells out of the skin, on average."},
    {"emission-map", ENS_MAP, OPTION(emission_map), NULL, 0, INFINITY, "1", .flags = ENS_KEYABLE,
     .help = "Multiplies the emission over the character."},
    {"lumps", ENS_NUMBER, SETTING(lumps), NULL, 0, 1, "1", .flags = ENS_KEYABLE,
     .help = "At 0 liquid wells out evenly; at 1 in wandering spots, which run down as lumps."},
    {"half-life", ENS_NUMBER, SETTING(half_life), "s", 0, INFINITY, "0.02",
     .flags = ENS_KEYABLE | POSITIVE,
     .help = "The time in which liquid in the middle of the blend band gets halfway to the "
             "character's velocity. Short clings; long runs and is flung."},
    {"blend-inside", ENS_NUMBER, SETTING(blend_inside), "m", 0, INFINITY,
     .help = "The depth under the skin at which liquid moves just as the character does. By "
             "default a tenth of the coat."},
    {"blend-outside", ENS_NUMBER, SETTING(blend_outside), "m", 0, INFINITY, .flags = POSITIVE,
     .help = "The height over the skin at which liquid is free. By default 1.8 coats."},

    {"morph", ENS_MAP, OPTION(morph), NULL, 0, 1, "0", .flags = ENS_KEYABLE,
     .help = "Where the liquid keeps the character's own shape and texture, such as its face."},
    {"morph-rate", ENS_NUMBER, SETTING(morph_rate), "1/s", 0, INFINITY, "20", .flags = ENS_KEYABLE,
     .help = "How many times a second the simulation halves its gap to the morphed shape."},
    {"morph-reach", ENS_NUMBER, SETTING(morph_reach), "m", 0, INFINITY, .flags = POSITIVE,
     .help = "The distance from the skin at which morphing ends. By default 2.5 coats."},

    {"cross-fade", ENS_NUMBER, SETTING(cross_fade), "s", 0, INFINITY, "0",
     .help = "Keeps two sets of texture coordinates and resets each this often, in turn, so that "
             "neither stretches far. 0 keeps one set."},
    {"grain", ENS_NUMBER, SETTING(grain), NULL, 0, 1, "0.3", .flags = ENS_KEYABLE,
     .help = "Small bumps that ride the flow."},
    {"carry-color", ENS_NUMBER, OPTION(carry_color), NULL, 0, 1, "0",
     .help = "How much of the character's own colour the liquid carries along."},
    {"tint", ENS_VECTOR, OPTION(tint), NULL, 0, 1, "0.012,0.01,0.009",
     .help = "The liquid's colour: linear red, green and blue."},
    {"roughness", ENS_NUMBER, OPTION(roughness), NULL, 0, 1, "0.18",
     .help = "0 is a mirror's finish and 1 is matt."},
    {"clarity", ENS_NUMBER, OPTION(clarity), NULL, 0, 1, "0",
     .help = "0 is opaque and 1 is clear."},

    {"fall", ENS_NUMBER, SETTING(fall), "m", 0, INFINITY, .flags = POSITIVE,
     .help = "Liquid is dropped this far below the character, the colliders and the ground. By "
             "default half the character's size."},
    {"range", ENS_NUMBER, SETTING(range), "m", 0, INFINITY, .flags = POSITIVE,
     .help = "Liquid is dropped this far from the character in any direction. By default 10 "
             "times its size."},
    {"markers", ENS_INTEGER, SETTING(markers), NULL, 0, 64, "4",
     .help = "Marker particles in each cell at the surface. More keep thinner sheets."},
    {"stride", ENS_NUMBER, SETTING(stride), "voxels", 0.05, 2.5, "2.4",
     .help = "The farthest that liquid or skin moves in one substep."},
    {"max-substeps", ENS_INTEGER, SETTING(max_substeps), NULL, 1, 100000, "64",
     .help = "The most substeps in a frame. Liquid that would need more is slowed."},
    {"memory", ENS_NUMBER, SETTING(memory), "GB", 0, INFINITY, .flags = POSITIVE,
     .help = "A voxel size that needs more than this is refused. By default the machine's."},
    {"checkpoint-every", ENS_INTEGER, OPTION(checkpoint_every), "frames", 1, 100000, "8",
     .help = "How often a run with --cache saves all that it needs to resume."},
};

static const ens_preset PRESETS[] = {
    {"tar", ""},
    {"honey", "viscosity=14 density=1420 surface-tension=0.3 emission=0.002 lumps=0.8 "
              "half-life=0.03 grain=0 tint=0.85,0.42,0.04 roughness=0.06 clarity=0.7"},
    {"slime", "viscosity=45 density=1000 surface-tension=0.6 emission=0.006 half-life=0.05 "
              "grain=0.15 tint=0.16,0.6,0.03 roughness=0.12 clarity=0.3"},
    {"mud", "viscosity=60 density=1700 surface-tension=0 emission=0.004 half-life=0.008 "
            "grain=0.8 tint=0.13,0.07,0.035 roughness=0.5"},
    {"water", "viscosity=0.001 density=1000 surface-tension=0.07 emission=0.004 half-life=0.018 "
              "grain=0.2 tint=0.62,0.82,0.95 roughness=0.03 clarity=0.9"},
};
// clang-format on

const ens_parameter_table ens_liquid_parameters = {
    PARAMETERS, ENS_COUNT(PARAMETERS), sizeof(ens_liquid_options), PRESETS, ENS_COUNT(PRESETS)};

bool ensue_liquid_settings_init(ensue_liquid_settings *settings, size_t size, const char *preset) {
    ensue_liquid_settings whole = {.struct_size = size, .gravity = {0, -9.81, 0}, .time_scale = 1};
    const bool is_known =
        ens_parameters_default(&ens_liquid_parameters, preset, &whole, sizeof whole);
    memset(settings, 0, size);
    memcpy(settings, &whole, size < sizeof whole ? size : sizeof whole);
    return is_known;
}

ensue_status ens_liquid_settings_import(ensue_context *context, const ensue_liquid_settings *given,
                                        ensue_liquid_settings *settings) {
    if (!given || given->struct_size < offsetof(ensue_liquid_settings, seed))
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "the liquid's settings are not filled in; call ensue_liquid_settings_init");
    ensue_liquid_settings_init(settings, sizeof *settings, NULL);
    memcpy(settings, given,
           given->struct_size < sizeof *settings ? given->struct_size : sizeof *settings);
    bool is_finite = isfinite(settings->time_scale);
    for (int axis = 0; axis < 3; axis++)
        is_finite &= isfinite(settings->gravity[axis]) && isfinite(settings->wind[axis]);
    if (!is_finite || settings->time_scale < 0)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "the liquid's gravity, wind and time scale must be finite, and the time "
                        "scale not negative");
    return ens_parameters_check(context, &ens_liquid_parameters, settings, sizeof *settings);
}
