#include "geometry/subdivision/refinement.h"

#include <algorithm>
#include <memory>
#include <new>
#include <numeric>
#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/topologyDescriptor.h>
#include <vector>

namespace {

using namespace OpenSubdiv;

constexpr int POINT_CHANNEL = -1;

template <typename Item> Item *allocate(ens_arena *arena, size_t count) {
    Item *items = ENS_NEW_RAW(arena, Item, count);
    if (!items)
        throw std::bad_alloc();
    return items;
}

// OpenSubdiv computes each new value in turn, by Clear and then AddWithWeight of old values and of
// finished new ones. Standing in for the values, these classes write the weights down.
struct OldValues {
    uint32_t operator[](int index) const { return index; }
};

class Recorder {
  public:
    class Value {
      public:
        Value(Recorder &owner, int at) : recorder(owner), index(at) {}
        void Clear() { row() = {recorder.terms.size(), recorder.terms.size()}; }
        void AddWithWeight(uint32_t from, float weight) {
            auto &all = recorder.terms;
            size_t &place = recorder.latest_term[from];
            if (place >= row().first && place < row().second) {
                all[place].weight += weight;
                return;
            }
            place = all.size();
            all.push_back({from, weight});
            row().second++;
        }
        void AddWithWeight(const Value &from, float weight) {
            for (size_t i = from.row().first; i < from.row().second; i++)
                AddWithWeight(recorder.terms[i].from, recorder.terms[i].weight * weight);
        }

      private:
        std::pair<size_t, size_t> &row() const { return recorder.rows[index]; }
        Recorder &recorder;
        int index;
    };

    Recorder(size_t old_count, size_t count) : rows(count), latest_term(old_count, SIZE_MAX) {
        constexpr size_t USUAL_TERMS = 7;
        terms.reserve(count * USUAL_TERMS);
    }
    Value operator[](int index) { return {*this, index}; }

    ens_stencils stencils(ens_arena *arena) const {
        if (terms.size() > UINT32_MAX)
            throw std::bad_alloc();
        const ens_stencils made = {static_cast<uint32_t>(rows.size()),
                                   allocate<uint32_t>(arena, rows.size() + 1),
                                   allocate<ens_stencil_term>(arena, terms.size())};
        ens_stencil_term *next = made.terms;
        made.start[0] = 0;
        for (size_t i = 0; i < rows.size(); i++) {
            next = std::copy(terms.data() + rows[i].first, terms.data() + rows[i].second, next);
            made.start[i + 1] = next - made.terms;
        }
        return made;
    }

  private:
    std::vector<std::pair<size_t, size_t>> rows; // each value's range of terms
    std::vector<size_t> latest_term;             // of each old value
    std::vector<ens_stencil_term> terms;
};

Far::TopologyRefiner *create_refiner(const ens_refinement_request &request) {
    using Descriptor = Far::TopologyDescriptor;
    const ens_mesh &mesh = *request.mesh;
    std::vector<int> face_sizes(mesh.face_count);
    for (uint32_t face = 0; face < mesh.face_count; face++)
        face_sizes[face] = static_cast<int>(ens_face_size(&mesh, face));
    std::vector<Descriptor::FVarChannel> channels(request.wedge_set_count);
    for (size_t i = 0; i < channels.size(); i++) {
        channels[i].numValues = static_cast<int>(request.wedges[i].count);
        channels[i].valueIndices = reinterpret_cast<const int *>(request.wedges[i].of_corner);
    }

    Descriptor descriptor;
    descriptor.numVertices = static_cast<int>(mesh.point_count);
    descriptor.numFaces = static_cast<int>(mesh.face_count);
    descriptor.numVertsPerFace = face_sizes.data();
    descriptor.vertIndicesPerFace = reinterpret_cast<const int *>(mesh.corner_point);
    descriptor.numFVarChannels = static_cast<int>(channels.size());
    descriptor.fvarChannels = channels.data();
    if (request.sharpness) {
        descriptor.numCreases = static_cast<int>(mesh.edge_count);
        descriptor.creaseVertexIndexPairs = reinterpret_cast<const int *>(mesh.edges);
        descriptor.creaseWeights = request.sharpness;
    }
    std::vector<int> points(request.point_sharpness ? mesh.point_count : 0);
    std::iota(points.begin(), points.end(), 0);
    descriptor.numCorners = static_cast<int>(points.size());
    descriptor.cornerVertexIndices = points.data();
    descriptor.cornerWeights = request.point_sharpness;

    // A sheet keeps its corners, and a UV island its outline.
    Sdc::Options rules;
    rules.SetVtxBoundaryInterpolation(Sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER);
    rules.SetFVarLinearInterpolation(Sdc::Options::FVAR_LINEAR_BOUNDARIES);
    using Factory = Far::TopologyRefinerFactory<Descriptor>;
    return Factory::Create(
        descriptor, Factory::Options(request.loop ? Sdc::SCHEME_LOOP : Sdc::SCHEME_CATMARK, rules));
}

ens_channel record_channel(ens_arena *arena, const Far::TopologyRefiner &refiner, int channel) {
    const int levels = refiner.GetMaxLevel();
    const Far::TopologyLevel &last = refiner.GetLevel(levels);
    const bool points = channel == POINT_CHANNEL;
    const ens_channel made = {allocate<ens_stencils>(arena, levels),
                              allocate<uint32_t>(arena, last.GetNumFaceVertices())};

    const auto count_at = [&](int level) {
        const Far::TopologyLevel &at = refiner.GetLevel(level);
        return points ? at.GetNumVertices() : at.GetNumFVarValues(channel);
    };
    const Far::PrimvarRefiner interpolator(refiner);
    for (int level = 1; level <= levels; level++) {
        Recorder recorder(count_at(level - 1), count_at(level));
        if (points)
            interpolator.Interpolate(level, OldValues(), recorder);
        else
            interpolator.InterpolateFaceVarying(level, OldValues(), recorder, channel);
        made.levels[level - 1] = recorder.stencils(arena);
    }

    uint32_t *next = made.of_corner;
    for (int face = 0; face < last.GetNumFaces(); face++) {
        const auto values =
            points ? last.GetFaceVertices(face) : last.GetFaceFVarValues(face, channel);
        next = std::copy(values.begin(), values.end(), next);
    }
    return made;
}

uint32_t *face_ancestors(ens_arena *arena, const Far::TopologyRefiner &refiner, int face_count) {
    auto *ancestors = allocate<uint32_t>(arena, face_count);
    for (int face = 0; face < face_count; face++) {
        int ancestor = face;
        for (int level = refiner.GetMaxLevel(); level > 0; level--)
            ancestor = refiner.GetLevel(level).GetFaceParentFace(ancestor);
        ancestors[face] = ancestor;
    }
    return ancestors;
}

ens_edge *split_edges(ens_arena *arena, const Far::TopologyRefiner &refiner, const ens_mesh &mesh) {
    size_t count = mesh.edge_count;
    auto *edges = allocate<ens_edge>(arena, count << refiner.GetMaxLevel());
    std::copy_n(mesh.edges, count, edges);
    for (int level = 0; level < refiner.GetMaxLevel(); level++, count *= 2) {
        const Far::TopologyLevel &coarse = refiner.GetLevel(level);
        for (size_t i = count; i-- > 0;) {
            const int a = static_cast<int>(edges[i].a), b = static_cast<int>(edges[i].b);
            const uint32_t middle = coarse.GetEdgeChildVertex(coarse.FindEdge(a, b));
            edges[2 * i] = {static_cast<uint32_t>(coarse.GetVertexChildVertex(a)), middle};
            edges[2 * i + 1] = {middle, static_cast<uint32_t>(coarse.GetVertexChildVertex(b))};
        }
    }
    return edges;
}

} // namespace

ensue_status ens_refine(ens_arena *arena, const ens_refinement_request *request,
                        ens_refinement *refinement) try {
    const std::unique_ptr<Far::TopologyRefiner> refiner(create_refiner(*request));
    if (!refiner)
        return ENSUE_FAILED;
    refiner->RefineUniform(Far::TopologyRefiner::UniformOptions(request->levels));

    const int face_count = refiner->GetLevel(request->levels).GetNumFaces();
    refinement->face_count = face_count;
    refinement->face_size = request->loop ? 3 : 4;
    refinement->face_from = face_ancestors(arena, *refiner, face_count);
    refinement->edges = split_edges(arena, *refiner, *request->mesh);
    refinement->points = record_channel(arena, *refiner, POINT_CHANNEL);
    refinement->wedges = allocate<ens_channel>(arena, request->wedge_set_count);
    for (uint32_t i = 0; i < request->wedge_set_count; i++)
        refinement->wedges[i] = record_channel(arena, *refiner, static_cast<int>(i));
    return ENSUE_OK;
} catch (const std::bad_alloc &) {
    return ENSUE_NO_MEMORY;
} catch (...) {
    return ENSUE_FAILED;
}
