// A knife sinks slowly through a block of soft cheese, and the slices curl away.
#include "samples/kitchen/props.h"
#include "samples/sample.h"

enum { SLICES = 3 };

#define LENGTH 0.09
#define HEIGHT 0.05
#define DEPTH 0.06
#define SLICE 0.0035
#define STROKE_TIME 1.25 // seconds
#define DOWN_SHARE 0.7   // of that

static double signed_power(double x, double power) { return copysign(pow(fabs(x), power), x); }

// A block with rounded edges, and its poles on the ends.
static ens_d3 block_point(const void *user, double u, double v) {
    (void)user;
    const ens_d2 round = ens_squircle(u, 14);
    const double girth = v > 0 && v < 1 ? pow(sin(ENS_PI * v), 0.12) : 0;
    return d3(-LENGTH / 2 * (1 + signed_power(cos(ENS_PI * v), 0.12)),
              HEIGHT / 2 * (1 + girth * round.x), DEPTH / 2 * girth * round.y);
}

static ensue_status move_knife(ensue_context *context, const ens_object *object, double time,
                               ens_arena *arena, ens_pose *pose) {
    (void)context, (void)object, (void)arena;
    const double beat = ens_clamp(time / STROKE_TIME, 0, SLICES), phase = beat - floor(beat);
    const double sunk =
        ens_smoothstep(0, DOWN_SHARE, phase) - ens_smoothstep(DOWN_SHARE, 0.96, phase);
    const double slices = 1.5 + floor(beat) + ens_smoothstep(0.92, 1, phase);
    pose->to_world =
        affine_rigid(quat_identity(), d3(-SLICE * slices, (HEIGHT + 0.012) * (1 - sunk), -0.055));
    return ENSUE_OK;
}

static ensue_status build(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    (void)context;
    ens_object *board, *knife, *cheese;
    ens_prop block = {arena};
    if (!ens_prop_material(&block, "Cheddar", d3(0.97, 0.68, 0.2), 0.45))
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_prop_add(&block, block_point, NULL, ENS_WRAP_SPHERE, 48, 16, 50));
    ENS_TRY(ens_prop_finish(&block, "Cheddar", &cheese));
    ENS_TRY(ens_prop_board(arena, &board));
    ENS_TRY(ens_prop_knife(arena, &knife));
    knife->motion = ENS_RIGID;
    knife->pose = move_knife;
    ens_scene_span(scene, 0, SLICES * STROKE_TIME + 0.25);
    ENS_TRY(ENS_PUSH(arena, scene->objects, board));
    ENS_TRY(ENS_PUSH(arena, scene->objects, knife));
    return ENS_PUSH(arena, scene->objects, cheese);
}

const ens_sample ens_cheddar_sample = {"cheddar", "Soft cheese gives, and its slices curl away",
                                       build};
