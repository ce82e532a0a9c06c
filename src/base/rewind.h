// For work that is given up and begun again in the same context.
#pragma once

#include "base/context.h"

// Drops the events and rows that have come since `mark`, a copy of the context's record.
void ens_record_rewind(ensue_context *context, const ens_record *mark);
