// What the machine has to offer.
#pragma once

// The memory that this process may use: the least of the machine's, its own limit and its
// container's.
double ens_machine_bytes(void);
