// Placing the camera.
#pragma once

#include "preview/lens.h"
#include "preview/subject.h"

// Where the camera stands, in radians: azimuth 0 is on the +z side, and a quarter turn on +x.
typedef struct ens_view {
    double azimuth, elevation;
    bool orthographic;
} ens_view;

// A three-quarter view from the front that shows the subject's long side.
ens_view ens_choose_view(const ens_subject *subject);

// These two take a lens that has its width and height, and fill in the rest.
void ens_fit_lens(const ens_subject *subject, ens_view view, ens_lens *lens);
void ens_camera_lens(const ens_camera *camera, double time, const ens_stage_space *space,
                     ens_lens *lens);

// Puts a point of the stage in the middle of the picture, by sliding the camera or by turning it.
void ens_slide_lens_to(ens_lens *lens, ens_v3 target);
void ens_turn_lens_to(ens_lens *lens, ens_v3 target);
