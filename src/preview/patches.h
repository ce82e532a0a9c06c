// A tile of the picture while it is drawn: each pixel's fragments, with what is known of their
// light.
#pragma once

#include "preview/fragments.h"
#include "preview/shading.h"

// A tile includes a border, which is lit for its neighbours' sake but not drawn.
enum { ENS_TILE_SPAN = 96, ENS_BORDER_BEFORE = 3, ENS_BORDER_AFTER = 4 };

typedef enum ens_patch_kind { ENS_ON_BACKDROP, ENS_ON_FLOOR, ENS_ON_OBJECT } ens_patch_kind;

typedef struct ens_patch {
    ens_patch_kind kind;
    float coverage;
    ens_probe probe;
    ens_lighting own, pooled;         // from its own rays, and from its neighbours' too
    ens_exposure along_row;           // `pooled`, averaged over a row of the pattern
    const struct ens_patch *lit_like; // an earlier one of the pixel whose shadows serve, or NULL
    bool has_bounces, is_twin;
    // For objects only:
    float width;  // of a pixel here
    float traced; // see ens_traced_share
    ens_v3 direction;
    const ens_part *part;
    ens_surface surface;
} ens_patch;

typedef struct ens_pixel_patches {
    ens_patch *begin, *end;
} ens_pixel_patches;

typedef struct ens_tile {
    int left, top, width, height;
    ens_pixel_patches pixels[ENS_TILE_SPAN * ENS_TILE_SPAN];
    ens_patch patches[ENS_TILE_SPAN * ENS_TILE_SPAN * ENS_MAX_FRAGMENTS];
    size_t patch_count;
} ens_tile;

static inline const ens_pixel_patches *ens_tile_pixel(const ens_tile *tile, int x, int y) {
    return &tile->pixels[y * ENS_TILE_SPAN + x];
}

// The patch from `first` up to `patch` that lies on the same surface as `patch`, or NULL.
const ens_patch *ens_find_kin(const ens_patch *first, const ens_patch *patch);
// Gives a row what its own and its neighbours' rays found, without crossing edges.
void ens_pool_lighting(const ens_set *set, ens_tile *tile, int y);
// The lighting of a patch that is not in the border, once the rows as far below it as the border
// reaches have their rays, and all but the last are pooled.
ens_lighting ens_final_lighting(const ens_set *set, const ens_tile *tile, int x, int y,
                                const ens_patch *patch);
