// Mending a sheet's labels, so that each plate is in one piece.
#pragma once

#include "effects/plates/sheet.h"

// Makes each connected part of a region a region of its own, keeping their order.
ensue_status ens_sheet_separate_regions(ens_sheet *sheet);

// Relabels the unlabelled points, and the specks: patches of fewer than `least` points that are not
// their label's largest. Each takes the label that is the fewest edges away, if there is any.
ensue_status ens_sheet_absorb_specks(const ens_sheet *sheet, uint32_t *point_labels,
                                     uint32_t label_count, uint32_t least);
