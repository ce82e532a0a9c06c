// Authoring one USD layer, from C. Paths and type names are USD's own, such as "/World/Cube.points"
// and "point3f[]". Failures show in usd_error (stage.h).
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#define USD_ALWAYS NAN // in place of a time code

typedef struct usd_layer usd_layer;
typedef struct usd_attribute usd_attribute;

// `path` is a new binary file, to which samples go as they mount up. NULL on failure.
usd_layer *usd_layer_create(const char *path);
// Completes the file, and ends the layer. `text_path`, unless NULL, gets a copy as text.
bool usd_layer_finish(usd_layer *layer, const char *text_path);
// Makes a .usdz file of `files`, under their `names`. The first is the layer.
bool usd_package(const char *path, const char *const *files, const char *const *names,
                 size_t count);

// Values are packed numbers, with a quaternion's real part last. Those of a token, a string or an
// asset are its characters, and of a token[] are pointers to them. `count` is for arrays alone.

// False if there is such a prim already.
bool usd_define(usd_layer *layer, const char *prim, const char *type);
// Sets metadata of a prim or an attribute, or of the layer if `path` is "/".
void usd_note(usd_layer *layer, const char *path, const char *key, const char *type,
              const void *value);
void usd_bind(usd_layer *layer, const char *prim, const char *material);

// `type` may start with "uniform " or "custom ". The attribute lasts as long as the layer.
usd_attribute *usd_declare(usd_layer *layer, const char *prim, const char *name, const char *type);
void usd_connect(usd_attribute *input, const char *prim, const char *output);
void usd_set(usd_attribute *attribute, const void *values, size_t count, double code);
// The same for increasing times, leaving out samples that change nothing. An attribute that is
// given several, all alike, gets a plain value.
void usd_key(usd_attribute *attribute, const void *values, size_t count, double code);
