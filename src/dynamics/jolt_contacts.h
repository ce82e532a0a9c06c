// Chooses the points at which two bodies touch. Part of the shim, and included by it alone.
//
// Left to itself, Jolt takes them from the two faces that best face each other, and keeps four that
// lie far apart. On an irregular or many-hulled body the deepest corner is then often left out, and
// sinks in. Here it always comes first.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>
#include <Jolt/Physics/Collision/Shape/Shape.h>

class ContactChooser final : public JPH::CollideShapeCollector {
  public:
    ContactChooser(JPH::CollideShapeCollector &to, float reach_given, float slop_given)
        : JPH::CollideShapeCollector(to), next(to), reach(reach_given), slop(slop_given) {}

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
    }

    // Hands on up to four points a side, singly. Jolt joins them again by their normal.
    void finish() {
        for (size_t side = 0; side < sides.size(); side++) {
            const Point *first = best(side, [&](const Point &p) { return p.depth + 2 * reach; });
            if (!first)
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

    JPH::CollideShapeCollector &next;
    float reach, slop;
    JPH::Array<Side> sides;
    JPH::Array<Point> points;
};
