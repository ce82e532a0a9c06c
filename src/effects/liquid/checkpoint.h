// A simulation's whole state as a blob.
#pragma once

#include "effects/liquid/blob.h"
#include "effects/liquid/simulation.h"

ensue_status ens_checkpoint_write(ens_simulation *sim, ens_blob *blob);
// Replaces the state of a simulation that has its context, stage and rules; or else leaves it
// as it was, with ENSUE_BAD_INPUT and no message if the blob makes no sense.
ensue_status ens_checkpoint_read(ens_simulation *sim, ens_blob *blob);
