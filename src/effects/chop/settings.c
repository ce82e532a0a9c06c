#include "effects/chop/settings.h"

#include <string.h>

#define FIELD(name) offsetof(ens_chop_settings, name)

static const ens_parameter PARAMETERS[] = {
    {"food", ENS_NAMES, FIELD(food),
     .help = "What gets cut. Objects that overlap and move together are one food; others are cut "
             "on their own."},
    {"knife", ENS_NAMES, FIELD(knife),
     .help = "What cuts, or hits. Objects that move together are the parts of one knife."},
    {"collider", ENS_NAMES, FIELD(colliders),
     .help = "What the pieces land on. By default, every other object."},
    {"surfaces", ENS_NAMES, FIELD(surfaces),
     .help = "Ready-made sheets to cut along, all at the first frame. They are left out of the "
             "result."},
    {"until", ENS_CHOICE, FIELD(until), .fallback = "rest", .choices = "cut|rest",
     .help = "With cut, nothing is simulated: all pieces stay in place and follow the food."},
    {"stage", ENS_CHOICE, FIELD(stage), .fallback = "all", .choices = "all|cut|simulate|shade",
     .help = "Run one stage alone. Cut is the same as --until cut; the other two take the pieces "
             "from the file that an earlier stage wrote."},

    {"direction", ENS_VECTOR, FIELD(direction), .fallback = "0,-1,0", .flags = ENS_PER_NAME,
     .help = "The way that the knife travels through the food, in world space at the rest pose."},
    {"edge", ENS_TEXT, FIELD(edge), .flags = ENS_PER_NAME,
     .help = "The cutting edge as a line of points in the knife's own space, such as "
             "0,0,-0.1,0,0,0.1. It is closed if it ends where it starts. By default it is found on "
             "the mesh."},
    {"edges", ENS_CHOICE, FIELD(edges), .fallback = "auto", .choices = "auto|one|all",
     .flags = ENS_PER_NAME,
     .help = "Whether a knife cuts with one side of its flat, or with all its thin leading edges, "
             "as a grater or a cookie cutter does."},
    {"technique", ENS_CHOICE, FIELD(technique), .fallback = "auto",
     .choices = "auto|slice|peel|shatter", .flags = ENS_PER_NAME,
     .help = "What a knife does. By default it peels food that it goes round, and else slices. "
             "With shatter it may be any object, and breaks the food that it hits."},
    {"jitter", ENS_NUMBER, FIELD(jitter), "m", 0, INFINITY, .flags = ENS_PER_NAME,
     .help = "A smaller move of the knife neither makes a stroke nor ends one. By default a tenth "
             "of the food's depth along the direction."},
    {"cut-through", ENS_NUMBER, FIELD(cut_through), "m", 0, INFINITY, .flags = ENS_PER_NAME,
     .help = "A stroke that stops no more than this short of the far side cuts through. By default "
             "4% of the food's depth along the direction."},
    {"follow", ENS_NUMBER, FIELD(follow), "m", 0, INFINITY, .flags = ENS_PER_NAME,
     .help = "A stroke that stays this close to an earlier slit runs along the same surface. By "
             "default 2% of the food's depth along the direction."},
    {"kerf", ENS_NUMBER, FIELD(kerf), "m", 0, INFINITY, "0", .flags = ENS_PER_NAME,
     .help = "The thickness that each cut takes away."},
    {"shards", ENS_INTEGER, FIELD(shards), NULL, 2, 2000, "40", .flags = ENS_PER_NAME,
     .help = "About how many pieces shattered food breaks into."},
    {"shard-focus", ENS_NUMBER, FIELD(shard_focus), NULL, 0, 1, "0.6", .flags = ENS_PER_NAME,
     .help = "How much smaller the shards are near the hit; 0 makes them all alike."},
    {"shard-roughness", ENS_NUMBER, FIELD(shard_roughness), NULL, 0, 1, "0.5",
     .flags = ENS_PER_NAME, .help = "How jagged the shards' broken faces are; 0 makes them flat."},
    {"blow", ENS_NUMBER, FIELD(blow), NULL, 0, 10, "0.6", .flags = ENS_PER_NAME,
     .help = "The share of the hit's speed that the shards nearest to it leave with."},
    {"detail", ENS_NUMBER, FIELD(detail), "m", 0, INFINITY, .flags = ENS_PER_NAME,
     .help = "The spacing of the points inside cut faces; 0 adds none. By default it suits the "
             "food's size."},

    {"inside", ENS_CHOICE, FIELD(inside), .fallback = "auto",
     .choices = "auto|plain|apple|carrot|cheese|citrus|cucumber|meat|onion|tomato",
     .flags = ENS_PER_NAME,
     .help = "What the cut faces show. With auto, what the food's name suggests, or else one plain "
             "colour."},
    {"inside-color", ENS_VECTOR, FIELD(inside_color), NULL, 0, 1, .flags = ENS_PER_NAME,
     .help = "The colour of plain cut faces, or of the flesh of a chosen --inside, as sRGB red, "
             "green and blue. Plain faces are by default a paler version of the outside."},
    {"inside-ramp", ENS_TEXT, FIELD(inside_ramp), .flags = ENS_PER_NAME,
     .help = "Your own colours by depth, from 0 at the skin to 1 at the deepest cut, such as "
             "0:0.2,0.5,0.1,0.1:0.9,1,0.7."},
    {"inside-picture", ENS_MAP, FIELD(inside_picture), .flags = ENS_PER_NAME,
     .help = "Your own image file of a cross-section. The circle that fills it is stretched to the "
             "food's outline, all along the core."},
    {"inside-axis", ENS_VECTOR, FIELD(inside_axis), .flags = ENS_PER_NAME,
     .help = "The way that the core runs, in world space at the rest pose. By default the food's "
             "axis of symmetry, or its own Y if it is a ball."},
    {"inside-roughness", ENS_NUMBER, FIELD(inside_roughness), NULL, 0, 1, .flags = ENS_PER_NAME,
     .help = "How dry cut faces look. By default it suits the --inside."},
    {"inside-resolution", ENS_INTEGER, FIELD(inside_resolution), "pixels", 64, 8192,
     .flags = ENS_PER_NAME,
     .help = "The width of the texture that a food's cuts share. By default enough for 256 pixels "
             "across the food, up to 2048."},
    {"subdivide-pieces", ENS_INTEGER, FIELD(subdivide_pieces), NULL, 0, 6, "0",
     .help = "Levels of smooth subdivision after the cut, with sharp rims. To smooth a coarse food "
             "before the cut, use --subdivide."},

    {"give", ENS_NUMBER, FIELD(give), NULL, 0, 0.4, .flags = ENS_KEYABLE | ENS_PER_NAME,
     .help = "How far the blade presses the food in before it cuts, as a share of the food's "
             "width. By default not at all."},
    {"bend", ENS_NUMBER, FIELD(bend), "degrees", 0, 360, .flags = ENS_KEYABLE | ENS_PER_NAME,
     .help = "How far a slice as long as the food is wide bends away behind the edge. It springs "
             "back after the cut. With no bend, curl or twist, pieces are rigid."},
    {"curl", ENS_NUMBER, FIELD(curl), "degrees", -3600, 3600, .flags = ENS_KEYABLE | ENS_PER_NAME,
     .help = "A bend that stays. A peel starts with the food's own roundness, which about 115 "
             "flattens and a negative curl tightens."},
    {"twist", ENS_NUMBER, FIELD(twist), "degrees", -3600, 3600, .flags = ENS_KEYABLE | ENS_PER_NAME,
     .help = "How far a slice or peel twists about its length, over the food's width. It stays."},

    {"hold", ENS_CHOICE, FIELD(hold), .fallback = "largest", .choices = "largest|none",
     .flags = ENS_PER_NAME, .help = "Which piece stays in the hand and follows the food."},
    {"hold-at", ENS_VECTOR, FIELD(hold_at), "m", .flags = ENS_PER_NAME,
     .help = "Hold the piece at this point of the rest pose, in world space, instead."},
    {"knife-action", ENS_CHOICE, FIELD(knife_action), .fallback = "both",
     .choices = "collide|impulse|both",
     .help = "Whether the knife is a collider, gives each piece a push and spin as it comes free, "
             "or both."},
    {"push", ENS_VECTOR, FIELD(push), "m/s", -1e4, 1e4, .flags = ENS_PER_NAME,
     .help = "The velocity given to a piece as it comes free, in the knife's own axes. With "
             "neither this nor a spin, slices get just enough to topple away from the blade."},
    {"spin", ENS_VECTOR, FIELD(spin), "degrees/s", -1e5, 1e5, .flags = ENS_PER_NAME,
     .help = "The spin given to a piece as it comes free, about the knife's own axes."},
    {"variation", ENS_NUMBER, FIELD(variation), NULL, 0, 1, "0.2", .flags = ENS_PER_NAME,
     .help = "How much the push and spin differ from piece to piece."},
    {"friction", ENS_NUMBER, FIELD(friction), NULL, 0, 10, .flags = ENS_PER_NAME,
     .help = "Two objects slide with the geometric mean of theirs. By default 0.5, and 0.02 for "
             "the knife."},
    {"bounce", ENS_NUMBER, FIELD(bounce), NULL, 0, 1, "0.1", .flags = ENS_PER_NAME,
     .help = "The share of its speed that a piece keeps in an impact. Of two objects the greater "
             "counts."},
    {"density", ENS_NUMBER, FIELD(density), "kg/m^3", 0.1, 1e5, "1000", .flags = ENS_PER_NAME,
     .help = "The food's density."},
    {"floor", ENS_BOOL, FIELD(floor), .fallback = "true",
     .help = "An unseen floor catches the pieces that miss the colliders."},
    {"ground", ENS_NUMBER, FIELD(ground), "m",
     .help = "The floor's height. By default the lowest that the food and the colliders reach."},
    {"life-size", ENS_NUMBER, FIELD(life_size), "m", 1e-3, 1e4,
     .help = "Pieces fall as they would if the food were this long. By default its own length, or "
             "0.2 where that is under 0.01 or over 4."},

    {"recut", ENS_BOOL, FIELD(recut), .fallback = "false",
     .help = "Cut while simulating, so that the knife cuts pieces wherever they have fallen."},
    {"max-pieces", ENS_INTEGER, FIELD(max_pieces), NULL, 2, 100000, "1500",
     .help = "With --recut, fallen pieces are cut no more once there are this many pieces."},
    {"stick", ENS_NUMBER, FIELD(stick), NULL, 0, 1, .flags = ENS_PER_NAME,
     .help = "The share of small pieces that stick to the blade. By default 0.4 with --recut, and "
             "else none."},
    {"stick-time", ENS_NUMBER, FIELD(stick_time), "s", 0, 1e6, "0.6", .flags = ENS_PER_NAME,
     .help = "How long they stay on average; each stays from a quarter to 1.75 times as long."},
    {"stick-size", ENS_NUMBER, FIELD(stick_size), "m", 0, INFINITY, .flags = ENS_PER_NAME,
     .help = "The length of the largest piece that can stick. By default 15% of the food's."},
    {"pin", ENS_NAMES, FIELD(pins),
     .help = "Pieces, such as Carrot_piece3, that stay where they are in the food."},
    {"guide", ENS_TEXT, FIELD(guide), .flags = ENS_PER_NAME,
     .help = "An object whose keyframes a piece follows, as in Carrot_piece3=Marker: the piece's "
             "centroid goes to its origin, and turns with it. It is left out of the result."},
    {"blend", ENS_NUMBER, FIELD(blend), NULL, 0, 1, .flags = ENS_PER_NAME | ENS_KEYABLE,
     .help = "From a piece's simulated motion at 0 to its keyframes at 1: its guide's, or else its "
             "own. By default 1 with a guide, and else 0."},

    {"show-cuts", ENS_BOOL, FIELD(show_cuts), .fallback = "false",
     .help = "Adds the edges that were found, and the surfaces that they cut along, to the result "
             "as objects."},
};

const ens_parameter_table ens_chop_parameters = {PARAMETERS, ENS_COUNT(PARAMETERS),
                                                 sizeof(ens_chop_settings)};

ensue_status ens_chop_read_list(ensue_context *context, ens_arena *arena, const char *flag,
                                const char *text, size_t group, const char *example,
                                ens_numbers *numbers) {
    *numbers = (ens_numbers){0};
    const char *at = text + strspn(text, " ");
    while (*at) {
        double number;
        const char *end = ens_read_number(at, &number);
        if (!end || !isfinite(number))
            break;
        ENS_TRY(ENS_PUSH(arena, *numbers, number));
        at = end + strspn(end, ",: ");
    }
    if (*at || numbers->count % group || numbers->count < 2 * group)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "--%s takes two or more groups of %zu numbers, such as %s, not \"%s\"",
                        flag, group, example, text);
    return ENSUE_OK;
}
