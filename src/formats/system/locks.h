// A run locks its temporary files and folders while it uses them. One that is there but not locked
// was left by a run that was killed, and a later run removes it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A number for this name on this machine, to name a temporary by. A network disk may not show one
// machine another's locks, so each keeps to its own.
uint64_t ens_temporary_key(const char *name);

// Locks `file`, which was just made at `path`, until it is closed. False if another run took it for
// abandoned first. A disk without locks is no failure.
bool ens_lock_new(int file, const char *path);
// True if `file` is this user's, is still at `path` and was not locked. Then it is locked now.
bool ens_lock_abandoned(int file, const char *path);
