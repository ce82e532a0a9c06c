// Chop: cuts a mesh into closed pieces along sheets, such as the surface that a blade's edge
// sweeps. Everything is in the food's own space. Moving the pieces is left to the host.
//
//     ensue_chop_create(context, &food, NULL, &chop);
//     for each stroke:
//         ensue_chop_cut(chop, &sheet, 1);
//         for (size_t i = 0; i < ensue_chop_piece_count(chop); i++)
//             draw(ensue_chop_piece_at(chop, i));
#ifndef ENSUE_CHOP_H
#define ENSUE_CHOP_H

#include <ensue/context.h>
#include <ensue/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ensue_chop ensue_chop;

typedef struct ensue_chop_settings {
    size_t struct_size;
    double detail; // the spacing of points inside cut faces; 0 adds none, NaN suits the food
    double kerf;   // the thickness that each cut takes away
    // What the pieces inherit from the food. Each may be NULL.
    const float *uvs;     // u, v of each corner; cut faces get their own
    const float *normals; // x, y, z of each corner; cut faces get their own
    const float *values;  // value_width of each point; inside, those of the nearest surface
    size_t value_width;
} ensue_chop_settings;

// Fills in the defaults. `size` is sizeof *settings.
ENSUE_API void ensue_chop_settings_init(ensue_chop_settings *settings, size_t size);

// Any mesh will do: holes are closed, with a warning. `settings` may be NULL for the defaults.
// There is then one piece, the whole food. All arrays are copied; the context must outlast the
// chop. On a failure *chop is NULL.
ENSUE_API ensue_status ensue_chop_create(ensue_context *context, const ensue_mesh *food,
                                         const ensue_chop_settings *settings, ensue_chop **chop);
ENSUE_API void ensue_chop_destroy(ensue_chop *chop); // NULL is ignored

// Cuts all the pieces by each sheet in turn. A sheet must not cross itself, and cuts only where it
// lies: one that ends inside a piece leaves a slit. After ENSUE_BAD_INPUT nothing has changed.
// After any other failure the pieces from before the call can still be read, but not cut again.
ENSUE_API ensue_status ensue_chop_cut(ensue_chop *chop, const ensue_mesh *sheets,
                                      size_t sheet_count);

// It and its arrays belong to the library, and last until the chop is destroyed, even once the
// piece is replaced. Later versions may add members at its end.
typedef struct ensue_chop_piece {
    size_t id;       // never reused: a piece that a cut changes is replaced
    size_t parent;   // the id of the piece that it replaced; the whole food's is its own, 0
    ensue_mesh mesh; // closed and facing outwards; it may have several shells, cavities included
    double volume, centroid[3];     // where its shells overlap, each counts
    const int32_t *source_faces;    // for each face, the food's that it is part of; -1 if it is cut
    const float *surface_distance;  // for each point, to the uncut food's surface
    const float *centroid_distance; // and to its centroid
    const float *uvs;               // zeros on the outside if the food had none
    const float *normals, *values;  // NULL if the food had none
} ensue_chop_piece;

// The pieces that there are now, by rising id. NULL past the last.
ENSUE_API size_t ensue_chop_piece_count(const ensue_chop *chop);
ENSUE_API const ensue_chop_piece *ensue_chop_piece_at(const ensue_chop *chop, size_t index);

#ifdef __cplusplus
}
#endif

#endif
