#include "effects/chop/knives/trail.h"

ens_d3 *ens_trail_add_row(ens_arena *arena, ens_trail *trail, double time) {
    if (ENS_RESERVE(arena, trail->points, trail->points.count + trail->columns) != ENSUE_OK ||
        ENS_PUSH(arena, trail->times, time) != ENSUE_OK)
        return NULL;
    trail->points.count += trail->columns;
    return ens_trail_row(trail, trail->times.count - 1);
}

ensue_status ens_trail_add_sheet(ens_arena *arena, const ens_trail *trail, size_t first,
                                 size_t last, ens_sheets *sheets) {
    const uint32_t columns = (uint32_t)trail->columns, rows = (uint32_t)(last - first + 1);
    const uint32_t cells = columns - !trail->closed;
    const size_t faces = (size_t)2 * cells * (rows - 1);
    ens_mesh sheet;
    ENS_TRY(ens_mesh_create(arena, (size_t)columns * rows, faces, 3 * faces, &sheet));
    for (uint32_t p = 0; p < sheet.point_count; p++)
        sheet.points[p] = to_v3(ens_trail_row(trail, first)[p]);
    uint32_t *corner = sheet.corner_point;
    for (uint32_t row = 0; row + 1 < rows; row++)
        for (uint32_t c = 0; c < cells; c++) {
            const uint32_t a = row * columns + c, b = row * columns + (c + 1) % columns;
            const uint32_t corners[] = {a, b, b + columns, a, b + columns, a + columns};
            for (size_t k = 0; k < ENS_COUNT(corners); k++)
                *corner++ = corners[k];
        }
    for (uint32_t f = 0; f <= faces; f++)
        sheet.face_start[f] = 3 * f;
    return ENS_PUSH(arena, *sheets, sheet);
}

ensue_status ens_trail_wake(ens_arena *arena, const ens_trail *trail, ens_wake *wake) {
    const size_t columns = trail->columns + trail->closed, rows = trail->times.count;
    ens_d3 *points = ENS_NEW_RAW(arena, ens_d3, columns * rows);
    double *times = ENS_NEW_RAW(arena, double, columns *rows);
    if (!points || !times)
        return ENSUE_NO_MEMORY;
    for (size_t c = 0; c < columns; c++)
        for (size_t row = 0; row < rows; row++) {
            points[c * rows + row] = ens_trail_row(trail, row)[c < trail->columns ? c : 0];
            times[c * rows + row] = trail->times.at[row];
        }
    *wake = (ens_wake){(int)columns, (int)rows, points, times};
    return ENSUE_OK;
}
