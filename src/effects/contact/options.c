#include "effects/contact/options.h"

#include <string.h>

#define AT(field) offsetof(ens_contact_options, field)
// Keyed over frames, and given for one collider or body part.
#define SHAPING (ENS_KEYABLE | ENS_PER_NAME)

static const ens_parameter PARAMETERS[] = {
    {"skin", ENS_NAMES, AT(skins),
     .help = "What dents and bulges. All that one name matches is one body; repeat the flag for a "
             "second character."},
    {"collider", ENS_NAMES, AT(colliders),
     .help = "What presses on it, which may be another skin. With no collider, ground or part, "
             "everything else does."},
    {"inside", ENS_NAMES, AT(containers),
     .help = "A collider that keeps the skin inside it, as a jar does."},
    {"part", ENS_NAMES, AT(parts),
     .help = "A joint, object or attribute of a skin that gets a fitted ellipsoid, which presses "
             "on its own skin and on the others."},
    {"shape", ENS_CHOICE, AT(stand_in), .fallback = "mesh",
     .choices = "mesh|plane|ellipsoid|box|cylinder|ground", .flags = ENS_PER_NAME,
     .help = "What stands in for a collider: a primitive that fills its bounding box, or a ground "
             "map rendered from above."},
    {"roundness", ENS_NUMBER, AT(collider.roundness), NULL, 0, 1, "0.4", .flags = SHAPING,
     .help = "How round the edges of a box or cylinder are."},
    {"smooth", ENS_INTEGER, AT(smoothing), NULL, 0, 4, "0", .flags = ENS_PER_NAME,
     .help = "Levels of subdivision for a collider's mesh, so that its facets leave no print."},
    {"ground", ENS_NUMBER, AT(ground), "m", .flags = ENS_KEYABLE,
     .help = "The height of an endless floor, or of black in the ground map. It is the collider "
             "called \"ground\"."},
    {"ground-map", ENS_MAP, AT(ground_map),
     .help = "A picture of the ground's heights from above, with -z at its top."},
    {"ground-size", ENS_VECTOR, AT(ground_size), "m", 0, INFINITY, .flags = ENS_ABOVE_LOW,
     .help = "The ground map's width, the height of white, and its depth. By default it is four "
             "times the skin's size across, and a tenth of it high."},
    {"ground-centre", ENS_VECTOR, AT(ground_centre), "m", .fallback = "0,0,0", .flags = ENS_KEYABLE,
     .help = "Where the ground map's middle is."},

    {"strength", ENS_NUMBER, AT(collider.strength), NULL, 0, 1, "1", .flags = SHAPING,
     .help = "How much of the response is applied."},
    {"softness", ENS_NUMBER, AT(collider.softness), NULL, 0, 1, "0.6", .flags = SHAPING,
     .help = "How widely the rim of a dent is rounded."},
    {"steepness", ENS_NUMBER, AT(collider.steepness), NULL, 0.1, 10, "2", .flags = SHAPING,
     .help = "The steepest slope of a dent's wall. Less makes a wider crater."},
    {"bulge", ENS_NUMBER, AT(collider.bulge), NULL, 0, 20, "1", .flags = SHAPING,
     .help = "Scales the bulge's height."},
    {"reach", ENS_NUMBER, AT(collider.reach), NULL, 0.05, 20, "1", .flags = SHAPING,
     .help = "Scales how far the bulge runs along the skin."},
    {"peak", ENS_NUMBER, AT(collider.peak), NULL, 0.05, 0.95, "0.35", .flags = SHAPING,
     .help = "Where the bulge is highest, as a share of its reach."},
    {"slope-in", ENS_NUMBER, AT(collider.slope_in), NULL, 0, 10, "1", .flags = SHAPING,
     .help = "How steeply the bulge rises from the contact: 0 is level, and 1 points at its peak."},
    {"slope-out", ENS_NUMBER, AT(collider.slope_out), NULL, 0, 10, "0", .flags = SHAPING,
     .help = "The same where the bulge meets the untouched skin."},
    {"relax", ENS_NUMBER, AT(collider.relax), NULL, 0, 1, "0", .flags = SHAPING,
     .help = "Smooths the response, and keeps the skin's own detail."},
    {"direction", ENS_VECTOR, AT(collider.direction), .fallback = "0,0,0", .flags = SHAPING,
     .help = "The way to push, in world space. Zeros find it from both surfaces."},
    {"max-depth", ENS_NUMBER, AT(collider.max_depth), "m", 0, INFINITY,
     .flags = SHAPING | ENS_ABOVE_LOW,
     .help = "The deepest dent. Past it the contact fades, and at twice this it has let go. By "
             "default it is a quarter of the skin's size."},
    {"gap", ENS_NUMBER, AT(collider.gap), "m", 0, INFINITY, .flags = SHAPING,
     .help = "Room to leave between skin and collider. By default there is none, but 0.1% of the "
             "skin's size inside a container and 0.3% in a clean-up."},
    {"share", ENS_NUMBER, AT(collider.share), NULL, 0, 1, .flags = SHAPING,
     .help = "How much of the overlap the named skin or part takes when two press on each other. "
             "By default each takes half, or what the other leaves."},
    {"cleanup", ENS_BOOL, AT(collider.cleanup), .fallback = "false", .flags = ENS_PER_NAME,
     .help = "Lifts cloth out of a body by the shortest way, with no bulge."},
    {"keep-volume", ENS_BOOL, AT(skin.keep_volume), .fallback = "false",
     .help = "Sizes the bulge to restore the volume that the dents take."},

    {"dent-map", ENS_MAP, AT(maps[ENSUE_MAP_DENT]), NULL, 0, 1, "1", .flags = SHAPING,
     .help = "Scales the dent over the skin. Like every map, PART=MAP sets it for one body part."},
    {"bulge-map", ENS_MAP, AT(maps[ENSUE_MAP_BULGE]), NULL, 0, 20, "1", .flags = SHAPING,
     .help = "Scales the bulge over the skin."},
    {"region-map", ENS_MAP, AT(maps[ENSUE_MAP_REGION]), .fallback = "0", .flags = ENS_PER_NAME,
     .help = "Nothing spreads between places where its values differ."},
    {"direction-map", ENS_MAP, AT(maps[ENSUE_MAP_DIRECTION]), NULL, 0, 1, "0", .flags = SHAPING,
     .help = "The way to push: vectors or colours in the object's space, which turn with the skin. "
             "A number or a single value says how far to push straight into the skin."},
    {"max-depth-map", ENS_MAP, AT(maps[ENSUE_MAP_MAX_DEPTH]), NULL, 0, 20, "1", .flags = SHAPING,
     .help = "Scales the deepest dent over the skin."},

    {"lattice", ENS_INTEGER, AT(skin.lattice), NULL, 0, 32, "0",
     .help = "Deforms the skin through a lattice with this many cells along its longest side."},
    {"carry", ENS_NAMES, AT(carried),
     .help = "Other objects that the first skin's lattice moves. This turns the lattice on."},
    {"show-colliders", ENS_BOOL, AT(show_colliders), .fallback = "false",
     .help = "Adds the ground and the fitted ellipsoids to the result as objects."},
};

const ens_parameter_table ens_contact_parameters = {PARAMETERS, ENS_COUNT(PARAMETERS),
                                                    sizeof(ens_contact_options)};

enum { SETTINGS_SIZE = AT(skins) };

static ens_contact_options defaults(void) {
    ens_contact_options options = {0};
    ens_parameters_default(&ens_contact_parameters, NULL, &options, SETTINGS_SIZE);
    return options;
}

// Copies what two versions of a settings struct share, and stamps the copy with its own size.
static void copy_settings(void *to, size_t to_size, const void *from, size_t from_size) {
    memcpy(to, from, to_size < from_size ? to_size : from_size);
    if (to_size >= sizeof to_size)
        memcpy(to, &to_size, sizeof to_size);
}

void ensue_collider_settings_init(ensue_collider_settings *settings, size_t size) {
    const ens_contact_options options = defaults();
    memset(settings, 0, size);
    copy_settings(settings, size, &options.collider, sizeof options.collider);
}

void ensue_contact_settings_init(ensue_contact_settings *settings, size_t size) {
    const ens_contact_options options = defaults();
    memset(settings, 0, size);
    copy_settings(settings, size, &options.skin, sizeof options.skin);
}

ensue_status ens_contact_options_take(ensue_context *context,
                                      const ensue_collider_settings *collider,
                                      const ensue_contact_settings *skin,
                                      ens_contact_options *options) {
    *options = defaults();
    if ((collider && collider->struct_size <= sizeof(size_t)) ||
        (skin && skin->struct_size <= sizeof(size_t)))
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "the settings were not initialised; call ensue_%s_settings_init first",
                        collider ? "collider" : "contact");
    if (collider)
        copy_settings(&options->collider, sizeof options->collider, collider,
                      collider->struct_size);
    if (skin)
        copy_settings(&options->skin, sizeof options->skin, skin, skin->struct_size);
    return ens_parameters_check(context, &ens_contact_parameters, options, SETTINGS_SIZE);
}
