// Scenes from formats that hold one frame a file.
#pragma once

#include "formats/formats.h"
#include "formats/library.h"

typedef ENS_LIST(ens_object *) ens_frame_objects;

// Reads one file as still objects, in the file's own unit and axes. An object that the file does
// not name is called `stem`.
typedef ensue_status (*ens_frame_reader)(ensue_context *context, ens_arena *arena, const char *path,
                                         const char *stem, ens_library *library,
                                         ens_frame_objects *objects);

// Reads one file, or a sequence if the path's # stands for frame numbers. A sequence is read
// through once, to check it and to learn how each object moves, and then again as it is posed.
ensue_status ens_read_frames(ensue_context *context, ens_arena *arena, const char *path,
                             const ens_read_options *options, ens_frame_reader read,
                             ens_scene *scene);
