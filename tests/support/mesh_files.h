// Writing small files, reading them as scenes, and comparing what comes back.
#pragma once

#include "formats/formats.h"
#include "support/check.h"

// Each writes a file in the test's folder and gives its path.
const char *put_text(const char *name, const char *text);
const char *put_bytes(const char *name, const void *bytes, size_t size);

// `names` are in the test's folder, with | between them. `options` may be NULL.
ensue_status try_reading(const char *names, const ens_read_options *options, ens_scene *scene);
ens_scene scene_from(const char *names, const ens_read_options *options);
// The one object in a file with this text.
const ens_object *object_from(const char *name, const char *text);
void save_scene(const char *name, const ens_scene *scene, ens_shot shot);

ens_scene scene_holding(const ens_object *first, const ens_object *second); // or NULL
ens_pose world_pose_at(const ens_object *object, double time);

// The attribute's values, having checked that it is there with this domain and width.
const ens_attribute *attribute_on(const ens_mesh *mesh, const char *name, ens_domain domain,
                                  uint32_t width);
// The same points, faces and attributes, to the bit.
void check_same_mesh(const ens_mesh *got, const ens_mesh *expected);
