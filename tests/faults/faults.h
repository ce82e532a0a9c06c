// The parts of ensue-faulty.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

// blocks.c: the heap blocks that are live. Any thread may call these.
void blocks_add(const void *block);
void blocks_remove(const void *block); // those that were never added are ignored
size_t blocks_count(void);

// world.c: what a process has beside its memory.

int world_threads(void);
bool world_has_child(void);
int world_open_files(void);
// Moves a forked process into a new copy of its working folder, and its open files with it.
void world_move_to_copy(const char *copy);
void world_remove(const char *folder);
// Prints a tab, a path, a colon and a hash for each file under the working folder.
void world_list_files(FILE *to);
