#include "volume/extension.h"

#include "base/pool.h"
#include "volume/window.h"

enum { LAYERS_A_CELL = 4, CELLS_A_CHUNK = 2048 };

struct ens_extension_cell {
    uint32_t cell, source[3];
    float weight[3];
};

typedef struct planning {
    const ens_grid *grid;
    const float *distance;
    float side;
    ens_extension *extension;
    uint32_t *next; // by layer, then tile: first a count, then the place for the next cell
} planning;

// Cells before the first layer count as -1, and those past the last as layer_count.
ENS_INLINE int layer_at(const ens_extension *extension, float depth) {
    const float layers = (depth - extension->from) * LAYERS_A_CELL;
    return layers < 0 ? -1 : (int)ens_minf(layers, (float)extension->layer_count);
}

// Lists the tile's covered cells and gives their count; `layers` is for every cell.
ENS_INLINE int find_covered(const planning *plan, uint32_t tile, int *layers, uint16_t *covered) {
    const float *distance = plan->distance + (size_t)tile * ENS_TILE_CELLS;
    const ens_extension extension = *plan->extension;
    const float side = plan->side;
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        layers[i] = layer_at(&extension, side * distance[i]);
    int count = 0;
    for (int i = 0; i < ENS_TILE_CELLS; i++) {
        covered[count] = (uint16_t)i;
        count += (uint32_t)layers[i] < extension.layer_count;
    }
    return count;
}

ENS_VECTORIZED static void count_cells(void *user, uint32_t tile) {
    const planning *plan = user;
    int layers[ENS_TILE_CELLS];
    uint16_t covered[ENS_TILE_CELLS];
    const int count = find_covered(plan, tile, layers, covered);
    for (int i = 0; i < count; i++)
        plan->next[(size_t)layers[covered[i]] * plan->grid->tile_count + tile]++;
}

// On each axis: which neighbour is nearer to the surface, and its share of the cell's value.
typedef struct upwind {
    int step[3][ENS_TILE_CELLS];
    float weight[3][ENS_TILE_CELLS];
} upwind;

ENS_INLINE void find_upwind(const planning *plan, uint32_t tile, const int *layers, upwind *found) {
    ens_window window;
    ens_window_read(&window, plan->grid, plan->distance, tile, 1);
    const ens_extension extension = *plan->extension;
    const float side = plan->side;
    for (int axis = 0; axis < 3; axis++)
        for (int row = 0; row < ENS_TILE_CELLS; row += ENS_TILE) {
            const float *at = window.at + ens_window_cell(row);
            const int stride = ens_window_stride(axis);
            ENS_EACH_LANE
            for (int x = 0; x < ENS_TILE; x++) {
                const float before = side * at[x - stride], after = side * at[x + stride];
                const float least = ens_minf(before, after);
                const bool is_earlier = layer_at(&extension, least) < layers[row + x];
                found->step[axis][row + x] = before < after ? -1 : 1;
                found->weight[axis][row + x] = is_earlier ? side * at[x] - least : 0;
            }
        }
}

ENS_VECTORIZED static void plan_cells(void *user, uint32_t tile) {
    const planning *plan = user;
    int layers[ENS_TILE_CELLS];
    uint16_t covered[ENS_TILE_CELLS];
    const int count = find_covered(plan, tile, layers, covered);
    if (!count)
        return;
    upwind found;
    find_upwind(plan, tile, layers, &found);
    for (int k = 0; k < count; k++) {
        const int i = covered[k];
        uint32_t *next = &plan->next[(size_t)layers[i] * plan->grid->tile_count + tile];
        struct ens_extension_cell *entry = &plan->extension->cells[(*next)++];
        const uint32_t cell = entry->cell = tile * ENS_TILE_CELLS + i;
        const float total = found.weight[0][i] + found.weight[1][i] + found.weight[2][i];
        const float scale = total > 0 ? 1 / total : 0;
        for (int axis = 0; axis < 3; axis++) {
            const float weight = found.weight[axis][i];
            const uint32_t beside = ens_cell_beside(plan->grid, cell, axis, found.step[axis][i]);
            entry->source[axis] = weight > 0 ? beside : cell;
            entry->weight[axis] = weight * scale;
        }
        if (!(total > 0))
            entry->weight[0] = 1; // with nothing nearer beside it, a cell keeps its value
    }
}

ensue_status ens_extension_create(ensue_context *context, ens_arena *arena, const ens_grid *grid,
                                  const float *distance, float side, float from, float to,
                                  ens_extension *extension) {
    ENS_SCRATCH(scratch);
    const uint32_t layer_count = (uint32_t)ceilf((to - from) * LAYERS_A_CELL);
    const size_t groups = (size_t)layer_count * grid->tile_count;
    *extension = (ens_extension){from, layer_count, ENS_NEW(arena, uint32_t, layer_count + 1)};
    planning plan = {grid, distance, side, extension, ENS_NEW(&scratch, uint32_t, groups + 1)};
    if (!plan.next || !extension->layer_start)
        return ENSUE_NO_MEMORY;

    ENS_TRY(ens_for_tiles(context, grid, count_cells, &plan));
    const uint32_t total = ens_counts_to_starts(plan.next, groups);
    for (size_t layer = 0; layer <= layer_count; layer++)
        extension->layer_start[layer] = plan.next[layer * grid->tile_count];
    extension->cells = ENS_NEW_RAW(arena, struct ens_extension_cell, total);
    if (!extension->cells)
        return ENSUE_NO_MEMORY;
    return ens_for_tiles(context, grid, plan_cells, &plan);
}

typedef struct extending {
    const struct ens_extension_cell *cells;
    ens_extended what;
} extending;

static ensue_status extend_cells(void *user, size_t begin, size_t end) {
    const extending *job = user;
    for (size_t i = begin; i < end; i++) {
        const struct ens_extension_cell entry = job->cells[i];
        const unsigned keep = job->what.keep ? job->what.keep[entry.cell] : 0;
        for (int f = 0; f < job->what.count; f++) {
            float *field = job->what.fields[f];
            if (!(keep >> f & 1))
                field[entry.cell] = entry.weight[0] * field[entry.source[0]] +
                                    entry.weight[1] * field[entry.source[1]] +
                                    entry.weight[2] * field[entry.source[2]];
        }
    }
    return ENSUE_OK;
}

ensue_status ens_extend(ensue_context *context, const ens_extension *extension, float from,
                        float to, ens_extended extended) {
    const int first = layer_at(extension, from), end = layer_at(extension, to);
    for (int layer = first < 0 ? 0 : first; layer < end; layer++) {
        const uint32_t *start = &extension->layer_start[layer];
        extending job = {extension->cells + start[0], extended};
        ENS_TRY(ens_parallel_for(context, start[1] - start[0], CELLS_A_CHUNK, extend_cells, &job));
    }
    return ENSUE_OK;
}
