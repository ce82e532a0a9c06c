// One parameter's value: from text, and into its field. Private to base/parameters.c.
#pragma once

#include "base/parameters.h"

// Fills the value, keys and is_source of an assignment from its parameter and text. False when the
// text is malformed. Without an arena, keys count as malformed.
bool ens_value_parse(ens_arena *arena, ens_assignment *assignment);
// What the text should look like, to follow "expected".
const char *ens_value_form(ens_arena *arena, const ens_parameter *parameter);

ensue_status ens_value_check(ensue_context *context, const ens_parameter *parameter,
                             const double value[3]);

// Sets the field to the assignment's value at `frame`. Lists of names are left alone.
void ens_value_store(const ens_assignment *assignment, double frame, void *fields);
// Reads back the numbers of a field.
void ens_value_load(const ens_parameter *parameter, const void *fields, double value[3]);
