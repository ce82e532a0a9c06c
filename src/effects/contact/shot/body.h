// A scene's objects as one skin, with its body parts and maps.
#pragma once

#include "effects/contact/options.h"
#include "scene/scene.h"
#include "scene/shot.h"

// One of a body's objects.
typedef struct ens_contact_member {
    const ens_object *source; // in the input
    const ens_object *object; // subdivided, and with a fixed topology
    uint32_t first;           // of its points in the body
    ens_pose rest;
} ens_contact_member;

typedef struct ens_contact_body {
    const char *name;
    ens_names names; // of its objects and their groups
    ens_contact_member *members;
    size_t member_count;
    uint32_t point_count;
    const ens_skin_weights *joints; // over all its points, or NULL
    ensue_contact *contact;
    ens_v3 *points; // posed, in world space
    bool has_maps;  // they have been set once
} ens_contact_body;

// `member->source` subdivided and at rest. A mesh that is read anew each frame must keep its faces.
ensue_status ens_contact_member_create(ensue_context *context, ens_arena *arena,
                                       const ens_shot *shot, ens_contact_member *member);
ensue_status ens_contact_member_pose(ensue_context *context, const ens_contact_member *member,
                                     double time, ens_arena *arena, ens_pose *pose);

ensue_status ens_contact_body_create(ensue_context *context, ens_arena *arena,
                                     const ens_objects *objects, const char *name,
                                     const ens_shot *shot, ens_contact_body *body);
// Poses its contact. `posed` is a member whose pose is `known` already; both may be NULL.
ensue_status ens_contact_body_pose(ensue_context *context, ens_contact_body *body, double time,
                                   const ens_contact_member *posed, const ens_pose *known);

// parts.c

// Appends the body parts that a pattern matches: its joints that move any point, or else its
// objects, or else an attribute. CHARACTER/PART keeps to the bodies that CHARACTER matches.
ensue_status ens_contact_body_parts(ens_arena *arena, const ens_contact_body *body,
                                    const char *pattern, ens_names *parts);
// Adds how much each point belongs to one of those parts to `weights`.
ensue_status ens_contact_part_weights(ensue_context *context, const ens_contact_body *body,
                                      const char *part, float *weights);
// Fails, listing what there is, unless the pattern matches a part of some body.
ensue_status ens_contact_check_part(ensue_context *context, const ens_contact_body *bodies,
                                    size_t count, const char *flag, const char *pattern);

// maps.c: gives the contact the maps that apply at a frame.
ensue_status ens_contact_body_paint(ensue_context *context, ens_contact_body *body,
                                    const ens_settings *settings, double frame);
