// Names arrive in whatever encoding their files had, and JSON takes only UTF-8.
#pragma once

#include "base/arena.h"

ensue_status ens_append_utf8(ens_arena *arena, ens_bytes *text, uint32_t code);

// The text itself if it is UTF-8. Else it is taken for Latin-1, which older Windows programs write,
// and converted. NULL when memory runs out.
const char *ens_as_utf8(ens_arena *arena, const char *text);
