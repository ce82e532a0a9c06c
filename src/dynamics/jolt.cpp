#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>
#include <mutex>
#include <thread>

#include "dynamics/jolt.h"
#include "dynamics/jolt_contacts.h"
#include "dynamics/jolt_saving.h"

extern "C" {
#include "base/pool.h"
}

using namespace JPH;

namespace {

constexpr ObjectLayer DRIVEN = 0, FREE = 1;
constexpr uint64 ONE_SIDED = uint64(1) << 32; // in a body's user data, above its tag
constexpr uint CONTACTS_PER_BODY = 48, SPARE_CONTACTS = 4096;
// Each step takes room for all the contacts that there could be, though it touches only what it
// uses. What does not fit is mapped anew at every step.
constexpr size_t SPARE_BYTES = size_t(32) << 20, BYTES_PER_CONTACT = 1024,
                 MOST_BYTES = size_t(1) << 30;
constexpr uint BODIES_WORTH_THREADS = 48; // fewer awake than this are faster on one thread
constexpr float GROUND_REACH = 1e4f, NO_SPEED_LIMIT = 1e9f;
// Jolt takes an inertia under 1e-6 for none, so masses are scaled up to keep crumbs well above.
constexpr double MASS_BOOST = 1e3;

// Runs Jolt's jobs on the task pool. They wait in a queue until the update waits for them.
class PoolJobs final : public JobSystem {
  public:
    explicit PoolJobs(ensue_context *owner) : context(owner) {
        jobs.Init(cMaxPhysicsJobs, cMaxPhysicsJobs);
    }
    int GetMaxConcurrency() const override { return ens_thread_count(context); }
    Barrier *CreateBarrier() override { return &barrier; }
    void DestroyBarrier(Barrier *) override {}

    JobHandle CreateJob(const char *name, ColorArg color, const JobFunction &function,
                        uint32 dependencies) override {
        Job *job = &jobs.Get(jobs.ConstructObject(name, color, this, function, dependencies));
        JobHandle handle(job);
        unfinished++;
        if (dependencies == 0)
            QueueJob(job);
        return handle;
    }

    void WaitForJobs(Barrier *) override {
        if (ens_parallel_for(context, GetMaxConcurrency(), 1, work, this) != ENSUE_OK)
            work(this, 0, 1);
    }

  protected:
    void FreeJob(Job *job) override { jobs.DestructObject(job); }
    void QueueJob(Job *job) override { QueueJobs(&job, 1); }
    void QueueJobs(Job **ready, uint count) override {
        const std::lock_guard<std::mutex> lock(mutex);
        for (uint k = 0; k < count; k++) {
            ready[k]->AddRef();
            queue[tail++ % cMaxPhysicsJobs] = ready[k];
        }
    }

  private:
    // An update has one barrier, which all its jobs join, so counting the jobs is enough.
    struct NoBarrier final : Barrier {
        void AddJob(const JobHandle &) override {}
        void AddJobs(const JobHandle *, uint) override {}
        void OnJobFinished(Job *) override {}
    };

    Job *take() {
        const std::lock_guard<std::mutex> lock(mutex);
        return head == tail ? nullptr : queue[head++ % cMaxPhysicsJobs];
    }

    static ensue_status work(void *user, size_t, size_t) {
        auto *self = static_cast<PoolJobs *>(user);
        while (self->unfinished > 0) {
            if (Job *job = self->take()) {
                job->Execute();
                job->Release();
                self->unfinished--;
            } else {
                std::this_thread::yield();
            }
        }
        return ENSUE_OK;
    }

    FixedSizeFreeList<Job> jobs;
    ensue_context *context;
    NoBarrier barrier;
    std::mutex mutex;
    Job *queue[cMaxPhysicsJobs] = {};
    size_t head = 0, tail = 0;
    std::atomic<int> unfinished{0};
};

struct LayerPairs final : ObjectLayerPairFilter {
    bool ShouldCollide(ObjectLayer a, ObjectLayer b) const override {
        return a == FREE || b == FREE;
    }
};

struct LayerTrees final : ObjectVsBroadPhaseLayerFilter {
    bool ShouldCollide(ObjectLayer layer, BroadPhaseLayer tree) const override {
        return layer == FREE || tree == BroadPhaseLayer(FREE);
    }
};

struct TagFilter final : BodyFilter {
    bool (*counts)(const void *user, uint32_t tag) = nullptr;
    const void *user = nullptr;
    bool ShouldCollideLocked(const Body &body) const override {
        return counts(user, uint32_t(body.GetUserData()));
    }
};

Vec3 vec(ens_d3 v) { return {float(v.x), float(v.y), float(v.z)}; }
ens_d3 unvec(Vec3Arg v) { return d3(v.GetX(), v.GetY(), v.GetZ()); }

// Ever coarser stand-ins for a hull's points.
Array<Vec3> all_points(const Array<Vec3> &points, float) { return points; }

Array<Vec3> outermost_points(const Array<Vec3> &points, float) {
    Array<Vec3> outermost;
    for (const Vec3 way : Vec3::sUnitSphere)
        outermost.push_back(
            *std::max_element(points.begin(), points.end(),
                              [&](Vec3Arg a, Vec3Arg b) { return a.Dot(way) < b.Dot(way); }));
    return outermost;
}

Array<Vec3> box_corners(const Array<Vec3> &points, float slop) {
    AABox box;
    for (const Vec3 point : points)
        box.Encapsulate(point);
    const float least_margin = 1e-3f; // Jolt refuses faces with an area under 1e-6
    box.ExpandBy(Vec3::sReplicate(std::max(slop, least_margin)));
    Array<Vec3> corners;
    for (const float x : {box.mMin.GetX(), box.mMax.GetX()})
        for (const float y : {box.mMin.GetY(), box.mMax.GetY()})
            for (const float z : {box.mMin.GetZ(), box.mMax.GetZ()})
                corners.emplace_back(x, y, z);
    return corners;
}

void say_nothing(const char *, ...) {}

// Jolt's tables of types belong to the process. A host that uses Jolt itself has filled them.
void register_jolt() {
    if (Factory::sInstance)
        return;
    RegisterDefaultAllocator();
    Trace = say_nothing;
    Factory::sInstance = new Factory;
    RegisterTypes();
}

} // namespace

struct ens_jolt final : ContactListener {
    PoolJobs pool_jobs;
    JobSystemSingleThreaded own_jobs{cMaxPhysicsJobs};
    ens_jolt_setup setup;
    uint max_contacts;
    BroadPhaseLayerInterfaceTable trees{2, 2};
    LayerPairs layer_pairs;
    LayerTrees layer_trees;
    TempAllocatorImplWithMallocFallback temporary{
        uint(std::min(SPARE_BYTES + BYTES_PER_CONTACT * max_contacts, MOST_BYTES))};
    PhysicsSystem system;
    // Bodies are solved in the order of their IDs, and Jolt does not save which it would give next.
    // So they are chosen here: the latest that was given up, else a new one.
    Array<BodyID> spare_ids;
    Array<ens_jolt_body> physiques; // by an ID's index

    explicit ens_jolt(const ens_jolt_setup &given)
        : pool_jobs(given.context), setup(given),
          max_contacts(SPARE_CONTACTS + CONTACTS_PER_BODY * given.max_bodies) {
        for (const ObjectLayer layer : {DRIVEN, FREE})
            trees.MapObjectToBroadPhaseLayer(layer, BroadPhaseLayer(layer));
        system.Init(setup.max_bodies, 0, max_contacts, max_contacts, trees, layer_trees,
                    layer_pairs);
        spare_ids.reserve(setup.max_bodies);
        system.SetGravity(scaled(setup.gravity));
        system.SetContactListener(this);
        system.SetSimCollideBodyVsBody([this](auto &&...arguments) { collide(arguments...); });
        PhysicsSettings settings;
        settings.mPenetrationSlop = scaled(setup.slop);
        settings.mMaxPenetrationDistance = scaled(setup.max_overlap);
        settings.mPointVelocitySleepThreshold = scaled(setup.sleep_speed);
        settings.mTimeBeforeSleep = float(setup.sleep_seconds);
        settings.mMinVelocityForRestitution = scaled(setup.bounce_speed);
        // Cached contacts are reused only while they are still right to within the slop.
        settings.mBodyPairCacheMaxDeltaPositionSq = Square(settings.mPenetrationSlop);
        settings.mBodyPairCacheCosMaxDeltaRotationDiv2 = Cos(DegreesToRadians(0.25f));
        system.SetPhysicsSettings(settings);
    }

    float scaled(double length) const { return float(length * setup.scale); }
    Vec3 scaled(ens_d3 vector) const { return vec(d3_scale(vector, setup.scale)); }
    Vec3 relative(ens_d3 point, ens_d3 origin) const { return scaled(d3_sub(point, origin)); }
    RVec3 position(ens_d3 point) const { return RVec3(relative(point, setup.centre)); }
    ens_d3 unscaled(Vec3Arg vector) const { return d3_scale(unvec(vector), 1 / setup.scale); }
    ens_d3 place(RVec3Arg point) const { return d3_add(setup.centre, unscaled(Vec3(point))); }
    BodyInterface &bodies() { return system.GetBodyInterfaceNoLock(); }

    void collide(const Body &a, const Body &b, Mat44Arg at_a, Mat44Arg at_b,
                 CollideShapeSettings &settings, CollideShapeCollector &collector,
                 const ShapeFilter &filter) const {
        if (!((a.GetUserData() | b.GetUserData()) & ONE_SIDED))
            settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
        ContactChooser chooser(collector, {a.GetShape(), at_a}, {b.GetShape(), at_b},
                               settings.mMaxSeparationDistance, scaled(setup.slop));
        PhysicsSystem::sDefaultSimCollideBodyVsBody(a, b, at_a, at_b, settings, chooser, filter);
        chooser.finish();
    }

    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold,
                        ContactSettings &settings) override {
        // The point that closes fastest stands for the contact.
        RVec3 point = manifold.GetWorldSpaceContactPointOn1(0);
        float approach = -FLT_MAX;
        for (uint k = 0; k < manifold.mRelativeContactPointsOn1.size(); k++) {
            const RVec3 at = manifold.GetWorldSpaceContactPointOn1(k);
            const float speed =
                (a.GetPointVelocity(at) - b.GetPointVelocity(at)).Dot(manifold.mWorldSpaceNormal);
            if (speed > approach) {
                approach = speed;
                point = at;
            }
        }
        ens_jolt_contact contact = {{uint32_t(a.GetUserData()), uint32_t(b.GetUserData())},
                                    place(point),
                                    unvec(manifold.mWorldSpaceNormal),
                                    manifold.mPenetrationDepth / setup.scale,
                                    approach / setup.scale};
        setup.on_contact(setup.user, &contact);
        settings.mCombinedFriction = float(contact.friction);
        settings.mCombinedRestitution = float(contact.bounce);
        settings.mInvMassScale1 = float(contact.mobility[0]);
        settings.mInvMassScale2 = float(contact.mobility[1]);
        settings.mInvInertiaScale1 = a.GetObjectLayer() == FREE ? settings.mInvMassScale1 : 0;
        settings.mInvInertiaScale2 = b.GetObjectLayer() == FREE ? settings.mInvMassScale2 : 0;
        settings.mIsSensor = contact.ignore;
    }

    void OnContactPersisted(const Body &a, const Body &b, const ContactManifold &manifold,
                            ContactSettings &settings) override {
        OnContactAdded(a, b, manifold, settings);
    }

    RefConst<Shape> make_triangles(const ens_jolt_shape &shape) const {
        VertexList points(shape.point_count);
        for (uint32_t p = 0; p < shape.point_count; p++)
            relative(to_d3(shape.points[p]), shape.centre).StoreFloat3(&points[p]);
        IndexedTriangleList triangles;
        triangles.reserve(shape.triangle_count);
        for (uint32_t t = 0; t < shape.triangle_count; t++)
            triangles.emplace_back(shape.triangles[t][0], shape.triangles[t][1],
                                   shape.triangles[t][2], 0);
        MeshShapeSettings settings(std::move(points), std::move(triangles));
        settings.mBuildQuality = MeshShapeSettings::EBuildQuality::FavorBuildSpeed;
        const Shape::ShapeResult made = settings.Create();
        if (made.IsValid())
            return made.Get().GetPtr();
        return new EmptyShape; // no triangle has any area
    }

    // Jolt's builder gives up now and then on many points that are nearly in a plane. Fewer
    // points get past that, and a box always does.
    Shape::ShapeResult make_hull(const Array<Vec3> &points) const {
        Shape::ShapeResult made;
        for (const auto choose : {all_points, outermost_points, box_corners}) {
            ConvexHullShapeSettings hull(choose(points, scaled(setup.slop)),
                                         scaled(setup.rounding));
            hull.mMaxErrorConvexRadius = scaled(setup.slop);
            hull.mHullTolerance = scaled(2 * setup.slop);
            made = hull.Create();
            if (made.IsValid())
                break;
        }
        return made;
    }

    // Null if it cannot be made.
    RefConst<Shape> make_hulls(const ens_jolt_shape &shape) const {
        StaticCompoundShapeSettings compound;
        for (uint32_t h = 0; h < shape.hull_count; h++) {
            Array<Vec3> points(shape.hull_sizes[h]);
            for (size_t p = 0; p < points.size(); p++)
                points[p] = relative(to_d3(shape.hull_points[h][p]), shape.centre);
            const Shape::ShapeResult made = make_hull(points);
            if (!made.IsValid())
                return nullptr;
            compound.AddShape(Vec3::sZero(), Quat::sIdentity(), made.Get());
        }
        const Shape::ShapeResult made = compound.Create();
        if (!made.IsValid())
            return nullptr;
        return new OffsetCenterOfMassShape(made.Get(), -made.Get()->GetCenterOfMass());
    }

    RefConst<Shape> make_shape(const ens_jolt_shape &shape) const {
        if (shape.triangles)
            return make_triangles(shape);
        if (shape.hull_count)
            return make_hulls(shape);
        return new PlaneShape(Plane(Vec3::sAxisY(), 0), nullptr, GROUND_REACH);
    }

    MassProperties mass_of(const ens_jolt_body &body) const {
        const double area = setup.scale * setup.scale, unit = MASS_BOOST * area * setup.scale;
        MassProperties properties;
        properties.mMass = float(body.mass * unit);
        properties.mInertia = Mat44::sIdentity();
        for (uint row = 0; row < 3; row++)
            for (uint column = 0; column < 3; column++)
                properties.mInertia(row, column) = float(body.inertia[row][column] * unit * area);
        return properties;
    }

    BodyID next_id() const {
        if (spare_ids.empty())
            return BodyID(uint32(physiques.size()), 1);
        return BodyID(spare_ids.back().GetIndex(), uint8(spare_ids.back().GetSequenceNumber() + 1));
    }

    // False if there is no room for it.
    bool add(BodyID id, const Shape *shape, RVec3Arg at, EMotionType motion, EActivation wake) {
        const ens_jolt_body &body = physiques[id.GetIndex()];
        BodyCreationSettings settings(shape, at, Quat::sIdentity(), motion,
                                      body.free ? FREE : DRIVEN);
        settings.mUserData = body.tag | (body.one_sided ? ONE_SIDED : 0);
        settings.mOverrideMassProperties = EOverrideMassProperties::MassAndInertiaProvided;
        settings.mMassPropertiesOverride = mass_of(body);
        settings.mGravityFactor = body.free ? 1 : 0;
        settings.mApplyGyroscopicForce = body.free;
        settings.mLinearDamping = settings.mAngularDamping = 0;
        settings.mMaxLinearVelocity = settings.mMaxAngularVelocity = NO_SPEED_LIMIT;
        if (!bodies().CreateBodyWithID(id, settings))
            return false;
        bodies().AddBody(id, wake);
        return true;
    }

    void discard(BodyID id) {
        bodies().RemoveBody(id);
        bodies().DestroyBody(id);
    }

    const Body *find(BodyID id) const { return system.GetBodyLockInterfaceNoLock().TryGetBody(id); }

    // Wakes whatever may have been leaning on a body. The broad phase's boxes grow with their
    // bodies' past, which a checkpoint does not keep, so each body's own decides.
    void wake_around(BodyID id) {
        AABox box = bodies().GetTransformedShape(id).GetWorldSpaceBounds();
        box.ExpandBy(Vec3::sReplicate(scaled(setup.max_overlap)));
        AllHitCollisionCollector<CollideShapeBodyCollector> near;
        system.GetBroadPhaseQuery().CollideAABox(box, near, {}, SpecifiedObjectLayerFilter(FREE));
        for (const BodyID other : near.mHits)
            if (find(other)->GetWorldSpaceBounds().Overlaps(box))
                bodies().ActivateBody(other);
    }
};

ens_jolt *ens_jolt_create(const ens_jolt_setup *setup) try {
    static std::once_flag registered;
    std::call_once(registered, register_jolt);
    return new ens_jolt(*setup);
} catch (...) {
    return nullptr;
}

void ens_jolt_destroy(void *jolt) { delete static_cast<ens_jolt *>(jolt); }

ensue_status ens_jolt_add(ens_jolt *jolt, const ens_jolt_body *body, const ens_jolt_shape *shape,
                          uint32_t *id) try {
    const RefConst<Shape> made_shape = jolt->make_shape(*shape);
    if (made_shape == nullptr)
        return ENSUE_BAD_INPUT;
    const BodyID made = jolt->next_id();
    if (made.GetIndex() >= jolt->setup.max_bodies)
        return ENSUE_FAILED;
    if (jolt->spare_ids.empty())
        jolt->physiques.emplace_back();
    else
        jolt->spare_ids.pop_back();
    jolt->physiques[made.GetIndex()] = *body;
    *id = made.GetIndexAndSequenceNumber();
    const EMotionType motion = body->free ? EMotionType::Dynamic : EMotionType::Kinematic;
    const bool is_ground = !shape->triangles && !shape->hull_count;
    return jolt->add(made, made_shape, jolt->position(shape->centre),
                     is_ground ? EMotionType::Static : motion,
                     body->free ? EActivation::Activate : EActivation::DontActivate)
               ? ENSUE_OK
               : ENSUE_FAILED;
} catch (...) {
    return ENSUE_NO_MEMORY;
}

ensue_status ens_jolt_reshape(ens_jolt *jolt, uint32_t id, const ens_jolt_shape *shape) try {
    jolt->bodies().SetShape(BodyID(id), jolt->make_shape(*shape), false, EActivation::Activate);
    jolt->bodies().SetPositionAndRotation(BodyID(id), jolt->position(shape->centre),
                                          Quat::sIdentity(), EActivation::Activate);
    return ENSUE_OK;
} catch (...) {
    return ENSUE_NO_MEMORY;
}

void ens_jolt_remove(ens_jolt *jolt, uint32_t id) {
    jolt->wake_around(BodyID(id));
    jolt->discard(BodyID(id));
    jolt->spare_ids.push_back(BodyID(id));
}

ens_jolt_state ens_jolt_read(const ens_jolt *jolt, uint32_t id) {
    const Body &body = *jolt->find(BodyID(id));
    const Quat turn = body.GetRotation();
    return {jolt->place(body.GetCenterOfMassPosition()),
            quat_unit({turn.GetX(), turn.GetY(), turn.GetZ(), turn.GetW()}),
            jolt->unscaled(body.GetLinearVelocity()), unvec(body.GetAngularVelocity()),
            body.IsActive()};
}

void ens_jolt_set_velocity(ens_jolt *jolt, uint32_t id, ens_d3 linear, ens_d3 angular) {
    jolt->bodies().SetLinearAndAngularVelocity(BodyID(id), jolt->scaled(linear), vec(angular));
}

void ens_jolt_place(ens_jolt *jolt, uint32_t id, const ens_jolt_state *state, bool yields) {
    const ens_quat turn = state->rotation;
    const EActivation wake = state->awake ? EActivation::Activate : EActivation::DontActivate;
    jolt->bodies().SetMotionType(BodyID(id), yields ? EMotionType::Dynamic : EMotionType::Kinematic,
                                 wake);
    jolt->bodies().SetPositionAndRotation(
        BodyID(id), jolt->position(state->position),
        Quat(float(turn.x), float(turn.y), float(turn.z), float(turn.w)).Normalized(), wake);
    ens_jolt_set_velocity(jolt, id, state->linear, state->angular);
}

double ens_jolt_cast(const ens_jolt *jolt, ens_d3 from, ens_d3 ray, bool front_only,
                     bool (*counts)(const void *user, uint32_t tag)) {
    TagFilter filter;
    filter.counts = counts;
    filter.user = jolt->setup.user;
    RayCastSettings settings;
    settings.mBackFaceModeTriangles =
        front_only ? EBackFaceMode::IgnoreBackFaces : EBackFaceMode::CollideWithBackFaces;
    settings.mTreatConvexAsSolid = false;
    ClosestHitCollisionCollector<CastRayCollector> nearest;
    jolt->system.GetNarrowPhaseQueryNoLock().CastRay(
        RRayCast(jolt->position(from), jolt->scaled(ray)), settings, nearest, {},
        SpecifiedObjectLayerFilter(DRIVEN), filter);
    return nearest.HadHit() ? nearest.mHit.mFraction : 1;
}

ensue_status ens_jolt_step(ens_jolt *jolt, double seconds, int substeps, double reach) try {
    PhysicsSettings settings = jolt->system.GetPhysicsSettings();
    settings.mSpeculativeContactDistance = jolt->scaled(reach);
    jolt->system.SetPhysicsSettings(settings);
    JobSystem *jobs = &jolt->own_jobs;
    if (ens_thread_count(jolt->setup.context) > 1 &&
        jolt->system.GetNumActiveBodies(EBodyType::RigidBody) >= BODIES_WORTH_THREADS)
        jobs = &jolt->pool_jobs;
    const EPhysicsUpdateError error =
        jolt->system.Update(float(seconds), substeps, &jolt->temporary, jobs);
    return error == EPhysicsUpdateError::None ? ENSUE_OK : ENSUE_FAILED;
} catch (...) {
    return ENSUE_NO_MEMORY;
}

// ---- Saving. Jolt's own state holds only what its steps change, so the bodies are saved before
// it.

namespace {

struct SavedBody {
    BodyID id;
    EMotionType motion = EMotionType::Static;
    bool is_reshaped = false; // since the last step, so its old contacts do not count
    ens_jolt_body physique = {};

    void pass(ByteRecorder &stream) {
        stream.Pass(id, motion, is_reshaped, physique.tag, physique.free, physique.one_sided,
                    physique.mass, physique.inertia);
    }
};

void save_body(const ens_jolt &jolt, const Body &body, ByteRecorder &stream) {
    SavedBody{body.GetID(), body.GetMotionType(), body.IsCollisionCacheInvalid(),
              jolt.physiques[body.GetID().GetIndex()]}
        .pass(stream);
    Shape::ShapeToIDMap shapes;
    Shape::MaterialToIDMap materials;
    body.GetShape()->SaveWithChildren(stream, shapes, materials);
}

bool restore_body(ens_jolt &jolt, ByteRecorder &stream) {
    SavedBody saved;
    saved.pass(stream);
    Shape::IDToShapeMap shapes;
    Shape::IDToMaterialMap materials;
    const Shape::ShapeResult shape = Shape::sRestoreWithChildren(stream, shapes, materials);
    if (!shape.IsValid() || saved.id.GetIndex() >= jolt.physiques.size())
        return false;
    jolt.physiques[saved.id.GetIndex()] = saved.physique;
    if (!jolt.add(saved.id, shape.Get(), RVec3::sZero(), saved.motion, EActivation::DontActivate))
        return false;
    if (saved.is_reshaped)
        jolt.bodies().InvalidateContactCache(saved.id);
    return true;
}

} // namespace

uint64_t ens_jolt_version(void) { return JPH_VERSION_ID; }

ensue_status ens_jolt_save(const ens_jolt *jolt, ens_arena *arena, ens_bytes *bytes) try {
    ByteRecorder stream(arena, bytes);
    BodyIDVector ids;
    jolt->system.GetBodies(ids);
    stream.Write(jolt->spare_ids);
    stream.Write(uint32(ids.size()));
    for (const BodyID id : ids)
        save_body(*jolt, *jolt->find(id), stream);
    jolt->system.SaveState(stream);
    return stream.IsFailed() ? ENSUE_NO_MEMORY : ENSUE_OK;
} catch (...) {
    return ENSUE_NO_MEMORY;
}

ensue_status ens_jolt_restore(ens_jolt *jolt, const uint8_t *bytes, size_t size) try {
    BodyIDVector old;
    jolt->system.GetBodies(old);
    for (const BodyID id : old)
        jolt->discard(id);
    ByteRecorder stream(bytes, size);
    uint32 count = 0;
    stream.Pass(jolt->spare_ids, count);
    if (count + jolt->spare_ids.size() > jolt->setup.max_bodies)
        return ENSUE_BAD_INPUT;
    jolt->physiques.resize(count + jolt->spare_ids.size());
    for (uint32 k = 0; k < count; k++)
        if (!restore_body(*jolt, stream))
            return ENSUE_BAD_INPUT;
    if (!jolt->system.RestoreState(stream) || stream.IsFailed())
        return ENSUE_BAD_INPUT;
    jolt->system.OptimizeBroadPhase();
    return ENSUE_OK;
} catch (...) {
    return ENSUE_NO_MEMORY;
}

uint32_t ens_jolt_count(const ens_jolt *jolt) { return jolt->system.GetNumBodies(); }

bool ens_jolt_has(const ens_jolt *jolt, uint32_t id, uint32_t tag, bool free) {
    const Body *body = id & BodyID::cBroadPhaseBit ? nullptr : jolt->find(BodyID(id));
    return body && uint32_t(body->GetUserData()) == tag && (body->GetObjectLayer() == FREE) == free;
}
