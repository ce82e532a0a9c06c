// The photographic studio around every scene: its lights, its backdrop and the camera's response.
#pragma once

#include "base/vec.h"
#include <stdint.h>

// A rectangular light, infinitely far away.
typedef struct ens_softbox {
    ens_v3 toward, across, up;
    float half_width, half_height; // radians
    ens_v3 light;                  // what a white surface that faces it shows
} ens_softbox;

enum { ENS_SOFTBOXES = 5, ENS_SRGB_STEPS = 4096 };

typedef struct ens_studio {
    ens_softbox boxes[ENS_SOFTBOXES]; // the first is the key, which alone casts a shadow
    uint8_t srgb[ENS_SRGB_STEPS + 1]; // by the square root of a linear value
} ens_studio;

// The lights turn with the camera, whose bearing from the subject is `azimuth` radians from +z.
void ens_studio_init(ens_studio *studio, double azimuth);

// What a white matt surface shows: under the key, and under everything else.
ens_v3 ens_studio_key_light(const ens_studio *studio, ens_v3 normal);
ens_v3 ens_studio_ambient_light(const ens_studio *studio, ens_v3 normal);
// What a mirror shows in a direction, blurred over about `blur` radians. `key` dims the key.
ens_v3 ens_studio_reflection(const ens_studio *studio, ens_v3 direction, float blur, ens_v3 key);

// The same for a ray that has been through something clear.
ens_v3 ens_studio_through_glass(const ens_studio *studio, ens_v3 direction, float blur);

// The share of its brightness that the floor keeps, given the share of each light that reaches it.
ens_v3 ens_studio_floor_shade(ens_v3 key, ens_v3 sky);
// The floor as reflections and refractions see it.
ens_v3 ens_studio_floor_color(void);
// The backdrop as it appears in the picture, where x and y run from -1 to 1, rightwards and down.
ens_v3 ens_studio_backdrop(float x, float y);

// Brings light into the range 0 to 1, leaving all but highlights as they are.
ens_v3 ens_tone_map(ens_v3 light);
void ens_studio_encode(const ens_studio *studio, ens_v3 color, uint8_t srgb[3]);
