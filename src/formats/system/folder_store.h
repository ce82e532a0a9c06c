// A store that keeps each name as a file in one folder.
#pragma once

#include "base/store.h"

// The folder is made when something is first saved. Its name is copied.
ensue_status ens_folder_store(ens_arena *arena, const char *folder, uint64_t key,
                              const ens_store **store);
