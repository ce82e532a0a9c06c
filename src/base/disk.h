// Files that are read by position, and where temporary ones go.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// TMPDIR, or /tmp.
const char *ens_temporary_root(void);

// Reads all `size` bytes, or gives false and sets errno.
bool ens_read_at(int file, uint64_t offset, void *data, size_t size);
