// Chooses the points at which two bodies touch. Part of the shim, and included by it alone.
//
// Left to itself, Jolt takes them from the two faces that best face each other, and keeps four that
// lie far apart. On an irregular or many-hulled body the deepest corner is then often left out, and
// sinks in. Here it always comes first.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/TransformedShape.h>

class ContactChooser final : public JPH::CollideShapeCollector {
  public:
    // A body's shape and where its centre of mass is.
    struct Placed {
        const JPH::Shape *shape;
        JPH::Mat44 transform;
    };

    ContactChooser(JPH::CollideShapeCollector &to, const Placed &first, const Placed &second,
                   float reach_given, float slop_given)
        : JPH::CollideShapeCollector(to), bodies{first, second}, next(to), reach(reach_given),
          slop(slop_given) {}

    void AddHit(const JPH::CollideShapeResult &hit) override {
        const JPH::Vec3 normal = hit.mPenetrationAxis.NormalizedOr(JPH::Vec3::sAxisY());
        size_t side = 0;
        while (side < sides.size() && sides[side].normal.Dot(normal) < SAME_WAY)
            side++;
        if (side == sides.size())
            sides.push_back({normal, hit.mSubShapeID1, hit.mSubShapeID2, hit.mBodyID2});

        JPH::ContactPoints on_first, on_second;
        JPH::ManifoldBetweenTwoFaces(hit.mContactPointOn1, hit.mContactPointOn2, normal, reach,
                                     hit.mShape1Face, hit.mShape2Face, on_first,
                                     on_second JPH_IF_DEBUG_RENDERER(, JPH::RVec3::sZero()));
        float deepest = -FLT_MAX;
        for (JPH::uint k = 0; k < on_first.size(); k++) {
            points.push_back(
                {on_first[k], on_second[k], (on_first[k] - on_second[k]).Dot(normal), side});
            deepest = JPH::max(deepest, points.back().depth);
        }
        if (hit.mPenetrationDepth > deepest + slop / 2)
            points.push_back(
                {hit.mContactPointOn1, hit.mContactPointOn2, hit.mPenetrationDepth, side});
        if (hit.mPenetrationDepth > -FLAT_SLOPS * slop &&
            (hit.mShape1Face.size() == 3 || hit.mShape2Face.size() == 3))
            add_broad_contact(hit, normal, side);
    }

    // Hands on up to four points a side, singly. Jolt joins them again by their normal.
    void finish() {
        for (size_t side = 0; side < sides.size(); side++) {
            const Point *first = deepest_of(side);
            if (!first || drags_through(*first))
                continue;
            const auto offset = [&](const Point &p) { return p.on_first - first->on_first; };
            // Far points steady the body, but less so the wider their gap.
            const auto weight = [&](const Point &p) {
                return 1 / (first->depth - p.depth + 4 * slop);
            };
            pass_on(first);
            const Point *second =
                best(side, [&](const Point &p) { return (offset(p).Length() - slop) * weight(p); });
            if (!second)
                continue;
            pass_on(second);
            const JPH::Vec3 across =
                offset(*second).Cross(sides[side].normal).NormalizedOr(JPH::Vec3::sZero());
            for (const float way : {1.0f, -1.0f})
                pass_on(best(side, [&](const Point &p) {
                    return (way * offset(p).Dot(across) - slop) * weight(p);
                }));
        }
    }

  private:
    static constexpr float SAME_WAY = 0.996f; // the cosine of just over Jolt's own five degrees
    // A face is one flat if it rises by less than the first while being as wide as the second.
    static constexpr float FLAT_SLOPS = 12, BROAD_SLOPS = 240;
    static constexpr float COMPASS[][2] = {{1, 0},  {2, 1},   {1, 2},   {0, 1},  {-1, 2}, {-2, 1},
                                           {-1, 0}, {-2, -1}, {-1, -2}, {0, -1}, {1, -2}, {2, -1}};

    using Face = JPH::CollideShapeResult::Face;

    // All the points that push one way.
    struct Side {
        JPH::Vec3 normal;
        JPH::SubShapeID first_part, second_part;
        JPH::BodyID second_body;
    };

    struct Point {
        JPH::Vec3 on_first, on_second;
        float depth;
        size_t side;
    };

    // The outline of a hull's corners that lie near its extreme along `out`, counter-clockwise.
    // Empty for any other shape.
    Face broad_face(int body, JPH::SubShapeID part, JPH::Vec3Arg out, JPH::Vec3Arg extreme) const {
        JPH::SubShapeID rest;
        const JPH::Mat44 &at = bodies[body].transform;
        const JPH::TransformedShape leaf = bodies[body].shape->GetSubShapeTransformedShape(
            part, at.GetTranslation(), at.GetQuaternion(), JPH::Vec3::sOne(), rest);
        Face outline;
        if (leaf.mShape->GetSubType() != JPH::EShapeSubType::ConvexHull)
            return outline;
        const auto &hull = static_cast<const JPH::ConvexHullShape &>(*leaf.mShape);
        const JPH::Mat44 place = JPH::Mat44::sRotationTranslation(
            leaf.mShapeRotation, JPH::Vec3(leaf.mShapePositionCOM));
        JPH::StaticArray<JPH::Vec3, JPH::ConvexHullShape::cMaxPointsInHull> near;
        for (JPH::uint k = 0; k < hull.GetNumPoints(); k++)
            if (const JPH::Vec3 corner = place * hull.GetPoint(k);
                (extreme - corner).Dot(out) < FLAT_SLOPS * slop)
                near.push_back(corner);
        const JPH::Vec3 u = out.GetNormalizedPerpendicular(), v = out.Cross(u);
        for (const auto &[x, y] : COMPASS) {
            const JPH::Vec3 way = x * u + y * v;
            const auto found =
                std::max_element(near.begin(), near.end(), [&](JPH::Vec3Arg a, JPH::Vec3Arg b) {
                    return a.Dot(way) < b.Dot(way);
                });
            if (found != near.end() &&
                std::find(outline.begin(), outline.end(), *found) == outline.end())
                outline.push_back(*found);
        }
        return outline;
    }

    static float area(const Face &face) {
        JPH::Vec3 sum = JPH::Vec3::sZero();
        for (JPH::uint k = 2; k < face.size(); k++)
            sum += (face[k - 1] - face[0]).Cross(face[k] - face[0]);
        return sum.Length() / 2;
    }

    // A gently curved cut is many small facets. Two of those meet at a single point, on which a
    // stack would rock itself down through its neighbours, so the broader is taken as one flat.
    void add_broad_contact(const JPH::CollideShapeResult &hit, JPH::Vec3Arg normal, size_t side) {
        Face faces[2] = {broad_face(0, hit.mSubShapeID1, normal, hit.mContactPointOn1),
                         broad_face(1, hit.mSubShapeID2, -normal, hit.mContactPointOn2)};
        const int flat = area(faces[1]) > area(faces[0]);
        if (faces[!flat].size() < 2 || area(faces[flat]) < JPH::Square(BROAD_SLOPS * slop))
            return;
        const JPH::Vec3 deepest[2] = {hit.mContactPointOn1, hit.mContactPointOn2};
        for (JPH::Vec3 &corner : faces[flat])
            corner += normal * (deepest[flat] - corner).Dot(normal);
        JPH::ContactPoints on[2];
        JPH::ManifoldBetweenTwoFaces(deepest[flat], deepest[!flat], flat ? -normal : normal, reach,
                                     faces[flat], faces[!flat], on[flat],
                                     on[!flat] JPH_IF_DEBUG_RENDERER(, JPH::RVec3::sZero()));
        for (JPH::uint k = 0; k < on[0].size(); k++)
            points.push_back({on[0][k], on[1][k], (on[0][k] - on[1][k]).Dot(normal), side});
    }

    const Point *deepest_of(size_t side) const {
        return best(side, [&](const Point &p) { return p.depth + 2 * reach; });
    }

    // A surface has two faces. Once a small hull has poked through, the far one would hold it there
    // and draw the rest after it, so of two opposite pushes only that from the body's side counts.
    bool drags_through(const Point &point) const {
        const int surface = bodies[1].shape->GetSubType() == JPH::EShapeSubType::Mesh;
        if (bodies[surface].shape->GetSubType() != JPH::EShapeSubType::Mesh)
            return false;
        const auto on_surface = [&](const Point &p) { return surface ? p.on_second : p.on_first; };
        const JPH::Vec3 normal = sides[point.side].normal, push = surface ? -normal : normal;
        if ((bodies[!surface].transform.GetTranslation() - on_surface(point)).Dot(push) >= 0)
            return false;
        return std::any_of(points.begin(), points.end(), [&](const Point &other) {
            return sides[other.side].normal.Dot(normal) < -SAME_WAY &&
                   std::abs((on_surface(other) - on_surface(point)).Dot(normal)) < 2 * slop;
        });
    }

    // Null unless some point scores above zero.
    template <class Score> const Point *best(size_t side, Score score) const {
        const Point *found = nullptr;
        float highest = 0;
        for (const Point &point : points)
            if (point.side == side && score(point) > highest) {
                highest = score(point);
                found = &point;
            }
        return found;
    }

    void pass_on(const Point *point) {
        if (!point)
            return;
        const Side &side = sides[point->side];
        next.AddHit(JPH::CollideShapeResult(point->on_first, point->on_second, side.normal,
                                            point->depth, side.first_part, side.second_part,
                                            side.second_body));
    }

    Placed bodies[2];
    JPH::CollideShapeCollector &next;
    float reach, slop;
    JPH::Array<Side> sides;
    JPH::Array<Point> points;
};
