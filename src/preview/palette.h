// Choosing 255 colours for a whole film, and dithering to them.
#pragma once

#include "base/arena.h"

enum { ENS_PALETTE_SIZE = 255 }; // GIF's last index is kept to mean "unchanged"

typedef struct ens_histogram ens_histogram;

typedef struct ens_palette {
    int count;
    uint8_t colors[ENS_PALETTE_SIZE][3];
    struct ens_mixture *known; // a cache of ens_dither's searches
} ens_palette;

ensue_status ens_histogram_create(ens_arena *arena, ens_histogram **histogram);
void ens_histogram_add(ens_histogram *histogram, const uint8_t rgb[3]);

ensue_status ens_palette_create(ens_arena *arena, const ens_histogram *histogram,
                                ens_palette *palette);
// An index that depends only on the colour and the place, so that still things do not shimmer.
uint8_t ens_dither(ens_palette *palette, const uint8_t rgb[3], int x, int y);
