// Grids are made through OpenVDB's registry, never constructed here: that would compile all of
// their virtual functions, and take several times as long.
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/Interpolation.h>
#include <openvdb/tools/SignedFloodFill.h>
#include <tbb/global_control.h>

#include <fstream>

#include "allocate.h"
extern "C" {
#include "file.h"
}

using namespace openvdb;

namespace {

constexpr int TILE = 8, TILE_CELLS = TILE * TILE * TILE;
constexpr const char *UNIT = "ensue_unit", *UP = "ensue_up";

Coord cell_in_tile(int cell) { return {cell % TILE, cell / TILE % TILE, cell / TILE / TILE}; }

template <class Call> const char *cause_of_failure(Call call) {
    static std::string cause;
    // The work is in Ensue's pool, and OpenVDB's own threads would not keep to --threads.
    static const tbb::global_control alone(tbb::global_control::max_allowed_parallelism, 1);
    end_when_new_fails();
    try {
        initialize();
        call();
        return nullptr;
    } catch (const std::exception &error) {
        cause = error.what();
        return cause.c_str();
    }
}

template <class Grid> Grid *as(GridBase &grid) {
    return grid.type() == Grid::gridType() ? static_cast<Grid *>(&grid) : nullptr;
}

// Some programs give a distance field no class. Fog has a background of 0.
bool is_level_set(const FloatGrid &grid) {
    return (grid.getGridClass() == GRID_LEVEL_SET || grid.getGridClass() == GRID_UNKNOWN) &&
           grid.background() > 0;
}

ens_d3 plain(const Vec3d &v) { return d3(v.x(), v.y(), v.z()); }

vdb_level_set read_level_set(ens_arena *arena, const FloatGrid &from) {
    const math::Transform &transform = from.transform();
    if (!transform.isLinear())
        throw std::runtime_error("its level set is on a frustum's grid");
    const Vec3d origin = transform.indexToWorld(Vec3d(0));
    const auto axis = [&](double x, double y, double z) {
        return plain(transform.indexToWorld(Vec3d(x, y, z)) - origin);
    };
    size_t count = 0;
    for (auto leaf = from.tree().cbeginLeaf(); leaf; ++leaf)
        count++;
    const std::string name = from.getName();
    char *own_name = allocate<char>(arena, name.size() + 1);
    name.copy(own_name, name.size());
    vdb_grid grid = {own_name,
                     1,
                     from.background(),
                     0,
                     allocate<int32_t[3]>(arena, count),
                     allocate<float>(arena, count * TILE_CELLS)};
    for (auto leaf = from.tree().cbeginLeaf(); leaf; ++leaf, grid.tile_count++) {
        std::copy_n(leaf->origin().data(), 3, grid.origins[grid.tile_count]);
        for (int cell = 0; cell < TILE_CELLS; cell++)
            grid.values[grid.tile_count * TILE_CELLS + cell] = leaf->getValue(cell_in_tile(cell));
    }
    return {grid, {axis(1, 0, 0), axis(0, 1, 0), axis(0, 0, 1), plain(origin)}};
}

// OpenVDB does not look at its streams' state, and would take a file that ends early for whole.
GridPtrVecPtr read_grids(const char *path) {
    std::ifstream file(path, std::ios::binary);
    try {
        file.exceptions(std::ios::failbit | std::ios::badbit);
        return io::Stream(file, false).getGrids();
    } catch (const std::ios::failure &) {
        throw std::runtime_error(file.eof() ? "it ends too soon" : strerror(errno));
    }
}

void read_contents(ens_arena *arena, const char *path, vdb_contents &contents) {
    auto *grids = new GridPtrVecPtr(read_grids(path));
    if (ens_arena_defer(
            arena, [](void *kept) { delete static_cast<GridPtrVecPtr *>(kept); }, grids))
        converter_out_of_memory();
    contents = {{}, 0, allocate<vdb_level_set>(arena, (*grids)->size())};
    for (const GridBase::Ptr &grid : **grids) {
        const std::string name = grid->getName();
        contents.has_values |= !grid->empty();
        const FloatGrid *scalars = as<FloatGrid>(*grid);
        if (scalars && is_level_set(*scalars))
            contents.level_sets[contents.count++] = read_level_set(arena, *scalars);
        else if (name == "velocity" || name == "vel" || name == "v")
            contents.velocity = as<Vec3SGrid>(*grid);
        if (const auto unit = grid->getMetadata<DoubleMetadata>(UNIT))
            contents.space.unit = unit->value();
        if (const auto up = grid->getMetadata<StringMetadata>(UP))
            contents.space.z_up = up->value() == "z";
    }
}

template <class Grid> GridBase::Ptr make_grid(const vdb_grid &from, const vdb_grid &level_set) {
    using Value = typename Grid::ValueType;
    GridBase::Ptr grid = GridBase::createGrid(Grid::gridType());
    auto &tree = static_cast<Grid &>(*grid).tree();
    tree.root().setBackground(Value(from.background), false);
    const Value *values = reinterpret_cast<const Value *>(from.values);
    for (size_t tile = 0; tile < from.tile_count; tile++) {
        typename Grid::TreeType::LeafNodeType *leaf = nullptr;
        for (int cell = 0; cell < TILE_CELLS; cell++) {
            const size_t at = tile * TILE_CELLS + cell;
            if (!(std::abs(level_set.values[at]) < level_set.background))
                continue;
            leaf = leaf ? leaf : tree.touchLeaf(Coord(from.origins[tile]));
            leaf->setValueOn(cell_in_tile(cell), values[at]);
        }
    }
    grid->setName(from.name);
    return grid;
}

void write_grids(const char *path, const vdb_grid *from, size_t count, vdb_lattice lattice,
                 vdb_space space) {
    GridCPtrVec grids;
    for (size_t i = 0; i < count; i++) {
        const GridBase::Ptr grid = from[i].width == 1 ? make_grid<FloatGrid>(from[i], from[0])
                                                      : make_grid<Vec3SGrid>(from[i], from[0]);
        grid->setTransform(math::Transform::createLinearTransform(lattice.voxel));
        grid->transform().postTranslate({lattice.origin.x, lattice.origin.y, lattice.origin.z});
        if (i == 0) {
            tools::signedFloodFill(as<FloatGrid>(*grid)->tree(), false);
            grid->setGridClass(GRID_LEVEL_SET);
            grid->insertMeta(UNIT, DoubleMetadata(space.unit));
            grid->insertMeta(UP, StringMetadata(space.z_up ? "z" : "y"));
        }
        if (grid->getName() == "velocity")
            grid->setVectorType(VEC_CONTRAVARIANT_RELATIVE);
        grid->setCreator("Ensue");
        grids.push_back(grid);
    }
    io::File(path).write(grids);
    read_grids(path); // the only way to learn of a full disk
}

} // namespace

const char *vdb_read(ens_arena *arena, const char *path, vdb_contents *contents) {
    return cause_of_failure([&] { read_contents(arena, path, *contents); });
}

ens_v3 vdb_velocity_at(const void *velocity, ens_v3 point) {
    const Vec3SGrid &grid = *static_cast<const Vec3SGrid *>(velocity);
    const Vec3d at = grid.worldToIndex(Vec3d(point.x, point.y, point.z));
    const Vec3s found = grid.getGridClass() == GRID_STAGGERED
                            ? tools::StaggeredBoxSampler::sample(grid.tree(), at)
                            : tools::BoxSampler::sample(grid.tree(), at);
    return v3(found.x(), found.y(), found.z());
}

const char *vdb_write(const char *path, const vdb_grid *grids, size_t count, vdb_lattice lattice,
                      vdb_space space) {
    return cause_of_failure([&] { write_grids(path, grids, count, lattice, space); });
}
