// Meshes as plain arrays.
#ifndef ENSUE_MESH_H
#define ENSUE_MESH_H

#include <stddef.h>
#include <stdint.h>

// Polygons, counter-clockwise seen from outside. The arrays are borrowed: a call that takes a mesh
// copies what it keeps. This struct never grows.
typedef struct ensue_mesh {
    size_t point_count;
    const float *points; // x, y, z of each point
    size_t face_count;
    const uint32_t *face_start;   // face_count + 1 offsets into corner_point; NULL for triangles
    const uint32_t *corner_point; // the points of each face in turn
} ensue_mesh;

#endif
