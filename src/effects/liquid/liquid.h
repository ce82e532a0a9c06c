// What a liquid's handle holds. The scene effect drives the same handle as any other host, but
// poses the bodies between frames itself.
#pragma once

#include "effects/liquid/result.h"

struct ensue_liquid {
    ens_arena memory, rule_memory, surface_memory, saved_memory;
    ensue_liquid_settings settings; // without its arrays
    ens_liquid_stage stage;
    ens_liquid_rules rules;
    ens_simulation sim; // has its context, stage and rules even before it starts
    uint64_t key;       // a hash of what it was created from
    bool is_running;    // it has started, and no step has been left half done
    ens_liquid_result result;
};

// Creates a liquid that has not started. The meshes are in world space, and may be NULL.
ensue_status ens_liquid_prepare(ensue_context *context, const ens_mesh *skin,
                                const ens_mesh *collider, const ensue_liquid_settings *settings,
                                ensue_liquid **liquid);
// Starts it, or starts it again, with the skin just coated.
ensue_status ens_liquid_start(ensue_liquid *liquid, const ens_liquid_pose *pose);
ensue_status ens_liquid_advance(ensue_liquid *liquid, double seconds, ens_liquid_pose_fn pose,
                                void *user);

// Continues a hash with the settings that steer the simulation, as they now stand.
uint64_t ens_liquid_hash_rules(const ensue_liquid *liquid, uint64_t hash);
