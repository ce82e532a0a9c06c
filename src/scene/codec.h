// Between pixels and the bytes of a picture, in memory.
#pragma once

#include "scene/material.h"

ensue_status ens_image_decode(ensue_context *context, ens_arena *arena, const ens_image *image,
                              ens_pixels *pixels);
// Makes a PNG of 8-bit rows, from the top, with 3 or 4 channels.
ensue_status ens_image_encode(ens_arena *arena, const char *name, const uint8_t *rows,
                              uint32_t width, uint32_t height, uint32_t channels, ens_image *image);
// The same for RGB, several times faster, and about as small if the picture is grainy.
ensue_status ens_image_encode_grainy(ens_arena *arena, const char *name, const uint8_t *rows,
                                     uint32_t width, uint32_t height, ens_image *image);
