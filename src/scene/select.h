// Choosing objects by name.
#pragma once

#include "scene/scene.h"

bool ens_objects_contain(const ens_objects *objects, const ens_object *object);

// Appends an object's own name and its groups: all that a pattern can match it by.
ensue_status ens_object_names(ens_arena *arena, const ens_object *object, ens_names *names);

// The objects that any of the patterns match, in the scene's order, leaving out those in `taken`
// (which may be NULL). A pattern that matches nothing fails, naming `flag` and what there is.
ensue_status ens_select(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                        const char *flag, const ens_names *patterns, const ens_objects *taken,
                        ens_objects *chosen);

// The same for a role that must be filled. With no patterns, what is not taken must be a single
// candidate: one object, or the parts of one skinned character.
ensue_status ens_select_required(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                                 const char *flag, const ens_names *patterns,
                                 const ens_objects *taken, ens_objects *chosen);

// The same, but one skinned character is also picked out from among other objects.
ensue_status ens_select_character(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                                  const char *flag, const ens_names *patterns,
                                  const ens_objects *taken, ens_objects *chosen);

// Several objects as one, called `name`: their meshes merged in world space, in order, with their
// materials and skin weights. A single object is given back as it is.
ensue_status ens_objects_join(ensue_context *context, ens_arena *arena, const ens_objects *objects,
                              const char *name, const ens_object **joined);
