// Small antialiased captions that need no font file: digits, lower case and a little punctuation.
#pragma once

#include "preview/canvas.h"

// `size` is the height of a digit in pixels.
int ens_text_width(const char *text, int size);
void ens_draw_text(ens_canvas *canvas, const char *text, int x, int baseline, int size,
                   ens_ink ink);
