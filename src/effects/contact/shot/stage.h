// Who presses on whom in a shot.
#pragma once

#include "effects/contact/shot/body.h"

typedef enum ens_prop_role { ENS_PROP_OBJECT, ENS_PROP_GROUND, ENS_PROP_PART } ens_prop_role;

// A collider, and what places it.
typedef struct ens_contact_prop {
    ens_prop_role role;
    ens_names names;     // that settings can be given for; the first is for messages
    const char *request; // the name that the user asked for it by; NULL if none did
    bool is_container;
    const ens_object *object;
    int stand_in;            // an ens_stand_in
    ens_affine frame;        // orders a primitive's axes, or places the ground at a height of 0
    ens_contact_body *owner; // the skin that it is a member or a part of, or NULL
    const ens_contact_member *member;
    ensue_collider *collider; // NULL while it has no faces
    ens_pose drawn;           // what a ground map was rendered from
    ens_arena drawing;
    bool is_present;
    ensue_collider_settings settings;
} ens_contact_prop;

typedef struct ens_contact_stage {
    ensue_context *context;
    ens_arena *arena;
    const ens_settings *settings;
    const ens_shot *shot;
    ens_contact_options options; // at the first frame
    ens_contact_body *bodies;
    size_t body_count;
    ens_objects carried;
    ENS_LIST(ens_contact_prop *) props;
    double solved_time; // NaN when the bodies hold no result
} ens_contact_stage;

// casting.c: chooses the bodies and props, and checks every name in the settings.
ensue_status ens_contact_cast(ens_contact_stage *stage, const ens_scene *scene);

// props.c
// These add props to the stage.
ensue_status ens_contact_add_object(ens_contact_stage *stage, const ens_object *object,
                                    const char *request, bool is_container);
ensue_status ens_contact_add_ground(ens_contact_stage *stage);
ensue_status ens_contact_add_parts(ens_contact_stage *stage, ens_contact_body *body,
                                   const char *pattern);
// Its settings and place before any contact. The bodies must be posed.
ensue_status ens_contact_place_prop(ens_contact_stage *stage, ens_contact_prop *prop, double time);

// stage.c
// Deforms every body, unless that is done for this time. The last two are ens_contact_body_pose's.
ensue_status ens_contact_stage_solve(ens_contact_stage *stage, double time,
                                     const ens_contact_member *posed, const ens_pose *known);
// Warns of the colliders that touch nothing in any frame.
ensue_status ens_contact_stage_check(ens_contact_stage *stage);

// display.c: appends objects that show the ground and the fitted ellipsoids.
ensue_status ens_contact_show_props(ens_contact_stage *stage, ens_scene *scene);
