// A statue's simulation in a journal. Each function writes or reads.
#pragma once

#include "base/blob.h"
#include "effects/plates/simulation.h"

// What a step leaves for the frames to be shaped from, and its events: the context's from
// `first_event` on. Reading them in order, and then riding a pose, stands in for the steps.
ensue_status ens_plates_pass_step(ens_plates *plates, size_t first_event, ens_blob *blob);

// What else the next step needs, but for the front. Reading is for plates that have taken no step
// of their own, and have read all those before the checkpoint.
ensue_status ens_plates_pass_checkpoint(ens_plates *plates, ens_blob *blob);
