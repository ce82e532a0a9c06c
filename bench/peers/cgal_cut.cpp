// cgal_cut INPUT.raw OUTPUT.raw RUNS
// Splits INPUT's first mesh into what is inside and outside each of the others, by corefinement.
// See harness/meshes.py for the files.
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Polygon_mesh_processing/connected_components.h>
#include <CGAL/Polygon_mesh_processing/corefinement.h>
#include <CGAL/Surface_mesh.h>
#include <chrono>
#include <fstream>

namespace {

namespace pmp = CGAL::Polygon_mesh_processing;
using Mesh = CGAL::Surface_mesh<CGAL::Epick::Point_3>;
using Meshes = std::vector<Mesh>;

template <typename T> T take(std::istream &file) {
    T value{};
    file.read(reinterpret_cast<char *>(&value), sizeof value);
    return value;
}

template <typename T> void put(std::ostream &file, T value) {
    file.write(reinterpret_cast<const char *>(&value), sizeof value);
}

Mesh read_mesh(std::istream &file) {
    Mesh mesh;
    const auto [points, triangles] = take<std::array<uint32_t, 2>>(file);
    for (uint32_t k = 0; k < points; k++) {
        const auto [x, y, z] = take<std::array<float, 3>>(file);
        mesh.add_vertex({x, y, z});
    }
    for (uint32_t k = 0; k < triangles; k++) {
        const auto [a, b, c] = take<std::array<uint32_t, 3>>(file);
        mesh.add_face(Mesh::Vertex_index(a), Mesh::Vertex_index(b), Mesh::Vertex_index(c));
    }
    return mesh;
}

void write_mesh(std::ostream &file, Mesh &mesh) {
    mesh.collect_garbage();
    put<uint32_t>(file, mesh.number_of_vertices());
    put<uint32_t>(file, mesh.number_of_faces());
    for (const auto vertex : mesh.vertices())
        for (int axis = 0; axis < 3; axis++)
            put(file, static_cast<float>(mesh.point(vertex)[axis]));
    for (const auto face : mesh.faces())
        for (const auto vertex : vertices_around_face(mesh.halfedge(face), mesh))
            put<uint32_t>(file, vertex.idx());
}

// Leaves the outside in `solid`, and gives the inside. The cutter is a copy, as it gets refined.
Mesh split(Mesh &solid, Mesh cutter) {
    Mesh inside;
    std::array<boost::optional<Mesh *>, 4> results;
    results[pmp::Corefinement::INTERSECTION] = &inside;
    results[pmp::Corefinement::TM1_MINUS_TM2] = &solid;
    pmp::corefine_and_compute_boolean_operations(solid, cutter, results);
    return inside;
}

void cut(Meshes &parts, const Meshes &cutters) {
    parts.reserve(size_t{1} << cutters.size()); // growing would copy them
    for (const Mesh &cutter : cutters)
        for (size_t k = parts.size(); k--;)
            parts.push_back(split(parts[k], cutter));
    for (Mesh &part : parts)
        pmp::connected_components(part, part.add_property_map<Mesh::Face_index, size_t>().first);
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    std::ifstream input(argv[1], std::ios::binary);
    const Mesh food = read_mesh(input);
    Meshes cutters, parts;
    while (input.peek() != EOF)
        cutters.push_back(read_mesh(input));

    std::cout << R"(RESULT {"runs": [)";
    for (int run = 0; run < std::stoi(argv[3]); run++) {
        parts.assign(1, food);
        const auto began = std::chrono::steady_clock::now();
        cut(parts, cutters);
        const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
        std::cout << (run ? ", " : "") << took.count();
    }
    std::cout << "]}\n";

    std::ofstream output(argv[2], std::ios::binary);
    for (Mesh &part : parts)
        write_mesh(output, part);
    return output.flush() ? 0 : 1;
}
