#include <pxr/base/tf/diagnosticMgr.h>
#include <pxr/base/work/threadLimits.h>
#include <pxr/usd/ar/asset.h>
#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/usdGeom/metrics.h>
#include <pxr/usd/usdGeom/pointBased.h>
#include <pxr/usd/usdGeom/pointInstancer.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>
#include <pxr/usd/usdShade/materialBindingAPI.h>
#include <pxr/usd/usdSkel/bindingAPI.h>
#include <pxr/usd/usdSkel/blendShapeQuery.h>
#include <pxr/usd/usdSkel/cache.h>
#include <pxr/usd/usdSkel/root.h>
#include <pxr/usd/usdSkel/skeletonQuery.h>
#include <pxr/usd/usdSkel/skinningQuery.h>

#include <deque>
#include <mutex>

#include "allocate.h"
extern "C" {
#include "stage.h"
}

PXR_NAMESPACE_USING_DIRECTIVE

namespace {

struct Prim : usd_prim {
    UsdPrim prim;
};

struct Skin : usd_skin {
    UsdSkelSkinningQuery skinning;
    UsdSkelSkeletonQuery posing;
    UsdSkelBlendShapeQuery shapes;
    std::vector<VtIntArray> shape_points;
    std::vector<VtVec3fArray> shape_offsets;
    std::vector<const char *> names;
    VtIntArray indices;
    VtFloatArray shares;
};

struct Session : TfDiagnosticMgr::Delegate {
    void (*warn)(void *user, const char *text) = nullptr;
    void *user = nullptr;
    std::mutex lock;
    std::string error;
    UsdStageRefPtr stage;
    std::map<SdfPath, Prim> prims;
    UsdSkelCache skeletons;
    std::set<SdfPath> populated;
    std::deque<Skin> skins;

    void IssueError(const TfError &raised) override {
        const std::lock_guard<std::mutex> held(lock);
        if (error.empty())
            error = raised.GetCommentary();
    }
    void IssueFatalError(const TfCallContext &, const std::string &text) override {
        fprintf(stderr, "%s\n", text.c_str());
    }
    void IssueStatus(const TfStatus &) override {}
    void IssueWarning(const TfWarning &raised) override {
        warn(user, raised.GetCommentary().c_str());
    }
};

Session *session; // never destroyed, as taking a large stage apart is slow

// Unlike USD's default, this also finds prototypes that are kept under an `over`.
Usd_PrimFlagsPredicate present() {
    return UsdTraverseInstanceProxies(UsdPrimIsActive && UsdPrimHasDefiningSpecifier);
}

const UsdPrim &inner(const usd_prim *prim) { return static_cast<const Prim *>(prim)->prim; }

const char *lasting(const std::string &text) { return TfToken(text, TfToken::Immortal).GetText(); }

usd_prim *outer(const UsdPrim &prim) {
    Prim *first = nullptr, *child = nullptr;
    for (UsdPrim at = prim; at; at = at.GetParent()) {
        Prim &found = session->prims[at.GetPath()];
        if (child)
            child->parent = &found;
        else
            first = &found;
        if (found.prim)
            break;
        found.prim = at;
        found.name = at.GetName().GetText();
        found.path = lasting(at.GetPath().GetString());
        found.type = at.GetTypeName().GetText();
        child = &found;
    }
    return first;
}

ens_affine affine_of(const GfMatrix4d &m) {
    return {d3(m[0][0], m[0][1], m[0][2]), d3(m[1][0], m[1][1], m[1][2]),
            d3(m[2][0], m[2][1], m[2][2]), d3(m[3][0], m[3][1], m[3][2])};
}

// Takes a value, or an array, of elements that are made of Scalars.
template <class Element, class Scalar, class Out>
void take(ens_arena *arena, const VtValue &value, usd_values &values, Out *&out) {
    const Element *elements = nullptr;
    if (value.IsHolding<VtArray<Element>>()) {
        elements = value.UncheckedGet<VtArray<Element>>().cdata();
        values.count = value.GetArraySize();
    } else if (value.IsHolding<Element>()) {
        elements = &value.UncheckedGet<Element>();
        values.count = 1;
    } else {
        return;
    }
    constexpr size_t element_size = sizeof(Element), scalar_size = sizeof(Scalar);
    values.width = element_size / scalar_size;
    out = allocate<Out>(arena, values.count * values.width);
    std::copy_n(reinterpret_cast<const Scalar *>(elements), values.count * values.width, out);
}

template <class Scalar, class... Elements>
void take_floats(ens_arena *arena, const VtValue &value, usd_values &values) {
    (take<Elements, Scalar>(arena, value, values, values.floats), ...);
}

usd_values values_of(ens_arena *arena, const VtValue &value) {
    usd_values values = {};
    take_floats<float, float, GfVec2f, GfVec3f, GfVec4f>(arena, value, values);
    take_floats<double, double, GfVec2d, GfVec3d, GfVec4d>(arena, value, values);
    take_floats<GfHalf, GfHalf, GfVec2h, GfVec3h, GfVec4h>(arena, value, values);
    take<int, int>(arena, value, values, values.ints);
    take<bool, bool>(arena, value, values, values.ints);
    if (value.IsHolding<TfToken>()) {
        values.text = lasting(value.UncheckedGet<TfToken>());
    } else if (value.IsHolding<std::string>()) {
        values.text = lasting(value.UncheckedGet<std::string>());
    } else if (value.IsHolding<SdfAssetPath>()) {
        const SdfAssetPath &asset = value.UncheckedGet<SdfAssetPath>();
        const std::string &resolved = asset.GetResolvedPath();
        values.text = lasting(resolved.empty() ? asset.GetAssetPath() : resolved);
    }
    return values;
}

// Exporters often give every frame a sample of the same value.
bool varies(const UsdAttribute &attribute) {
    if (!attribute.ValueMightBeTimeVarying())
        return false;
    std::vector<double> codes;
    attribute.GetTimeSamples(&codes);
    VtValue first, later;
    attribute.Get(&first, UsdTimeCode::EarliestTime());
    for (const double code : codes)
        if (!attribute.Get(&later, code) || later != first)
            return true;
    return codes.empty(); // a spline
}

// USD takes a stage's metadata from its root layer alone.
bool is_ignored(const char *name) {
    const TfToken key(name);
    VtValue used, stated;
    session->stage->GetMetadata(key, &used);
    if (!session->stage->HasAuthoredMetadata(key))
        for (const SdfLayerHandle &layer : session->stage->GetUsedLayers())
            if (layer->HasField(SdfPath::AbsoluteRootPath(), key, &stated) && stated != used)
                return true;
    return false;
}

// A bind transform is meant to be in world space, but converters leave it in the skeleton's. Going
// by where the root joint rests is right for both.
GfMatrix4d bind_transform(const Skin &skin) {
    VtMatrix4dArray bound, resting;
    const GfMatrix4d own = skin.skinning.GetGeomBindTransform(UsdTimeCode::EarliestTime());
    if (!skin.posing.HasRestPose() || !skin.posing.GetJointWorldBindTransforms(&bound) ||
        !skin.posing.ComputeJointSkelTransforms(&resting, UsdTimeCode::Default(), true) ||
        bound.empty() || resting.empty())
        return own;
    return own * bound.cfront().GetInverse() * resting.cfront();
}

void read_joints(Skin &skin, size_t point_count) {
    const VtTokenArray order = skin.posing.GetJointOrder();
    for (const TfToken &joint : order)
        skin.names.push_back(lasting(joint.GetString().substr(joint.GetString().rfind('/') + 1)));
    skin.joint_count = order.size();
    skin.joint_names = skin.names.data();
    skin.joint_parents = skin.posing.GetTopology().GetParentIndices().cdata();
    skin.bind = affine_of(bind_transform(skin));
    if (!skin.skinning.ComputeVaryingJointInfluences(point_count, &skin.indices, &skin.shares,
                                                     UsdTimeCode::EarliestTime()))
        return;
    VtTokenArray own_order = order;
    skin.skinning.GetJointOrder(&own_order);
    std::vector<int> in_skeleton;
    for (const TfToken &joint : std::as_const(own_order))
        in_skeleton.push_back(int(std::find(order.begin(), order.end(), joint) - order.begin()));
    for (int &joint : skin.indices) {
        const bool known =
            size_t(joint) < in_skeleton.size() && size_t(in_skeleton[joint]) < order.size();
        joint = known ? in_skeleton[joint] : -1;
    }
    skin.influences = skin.skinning.GetNumInfluencesPerComponent();
    skin.joints = skin.indices.cdata();
    skin.weights = skin.shares.cdata();
}

bool apply_blend_shapes(const Skin &skin, double code, TfSpan<GfVec3f> points) {
    const UsdSkelAnimQuery &animation = skin.posing.GetAnimQuery();
    VtFloatArray all, weights, shares;
    if (!skin.shapes || !animation || !animation.ComputeBlendShapeWeights(&all, code))
        return true;
    weights = all;
    const UsdSkelAnimMapperRefPtr &mapper = skin.skinning.GetBlendShapeMapper();
    if (mapper) {
        weights.clear();
        mapper->Remap(all, &weights);
    }
    VtUIntArray shapes, inbetweens;
    return skin.shapes.ComputeSubShapeWeights(weights, &shares, &shapes, &inbetweens) &&
           skin.shapes.ComputeDeformedPoints(shares, shapes, inbetweens, skin.shape_points,
                                             skin.shape_offsets, points);
}

} // namespace

void usd_start(int threads, void (*warn)(void *user, const char *text), void *user) {
    end_when_new_fails();
    session = new Session;
    session->warn = warn;
    session->user = user;
    TfDiagnosticMgr::GetInstance().AddDelegate(session);
    WorkSetConcurrencyLimitArgument(threads);
}

const char *usd_error() { return session->error.empty() ? nullptr : session->error.c_str(); }

usd_prim *usd_open(const char *path, usd_stage_info *info) {
    const UsdStageRefPtr &stage = session->stage = UsdStage::Open(path);
    if (!stage)
        return nullptr;
    const bool has_range = stage->HasAuthoredTimeCodeRange();
    const bool has_fps = stage->GetRootLayer()->HasFramesPerSecond();
    *info = {UsdGeomGetStageMetersPerUnit(stage),
             UsdGeomGetStageUpAxis(stage) == "Z",
             stage->GetTimeCodesPerSecond(),
             has_fps ? stage->GetFramesPerSecond() : 0,
             has_range ? stage->GetStartTimeCode() : NAN,
             has_range ? stage->GetEndTimeCode() : NAN,
             is_ignored("metersPerUnit") || is_ignored("upAxis")};
    return outer(stage->GetPseudoRoot());
}

const char **usd_layer_files(ens_arena *arena) {
    std::set<std::string> paths;
    for (const SdfLayerHandle &layer : session->stage->GetUsedLayers())
        paths.insert(layer->GetRealPath());
    const char **files = allocate<const char *>(arena, paths.size() + 1);
    std::transform(paths.upper_bound(""), paths.end(), files, lasting);
    return files;
}

usd_prims usd_children(ens_arena *arena, const usd_prim *prim) {
    const UsdPrimSiblingRange children = inner(prim).GetFilteredChildren(present());
    usd_prims found = {
        0, allocate<usd_prim *>(arena, std::distance(children.begin(), children.end()))};
    for (const UsdPrim &child : children)
        if (child.GetSpecifier() == SdfSpecifierDef)
            found.at[found.count++] = outer(child);
    return found;
}

usd_prims usd_targets(ens_arena *arena, const usd_prim *prim, const char *relationship) {
    SdfPathVector paths;
    inner(prim).GetRelationship(TfToken(relationship)).GetForwardedTargets(&paths);
    usd_prims found = {0, allocate<usd_prim *>(arena, paths.size())};
    for (const SdfPath &path : paths)
        found.at[found.count++] = outer(session->stage->GetPrimAtPath(path));
    return found;
}

bool usd_is_a(const usd_prim *prim, const char *schema) {
    const TfType type = UsdSchemaRegistry::GetTypeFromSchemaTypeName(TfToken(schema));
    return type && inner(prim).IsA(type);
}

usd_values usd_get(ens_arena *arena, const usd_prim *prim, const char *name, double code) {
    const UsdAttribute attribute = inner(prim).GetAttribute(TfToken(name));
    VtValue value;
    if (!attribute || !attribute.Get(&value, code))
        return {};
    usd_values values = values_of(arena, value);
    values.is_authored = attribute.HasAuthoredValue();
    return values;
}

bool usd_varies(const usd_prim *prim, const char *prefix) {
    for (const UsdAttribute &attribute : inner(prim).GetAttributes())
        if (TfStringStartsWith(attribute.GetName(), prefix) && varies(attribute))
            return true;
    return false;
}

double usd_held_code(const usd_prim *prim, const char *name, double code) {
    double before = code, after = code;
    bool has_samples = false;
    if (const UsdAttribute attribute = inner(prim).GetAttribute(TfToken(name)))
        attribute.GetBracketingTimeSamples(code, &before, &after, &has_samples);
    return has_samples ? before : code;
}

usd_codes usd_sample_codes(ens_arena *arena, const usd_prim *prim) {
    std::vector<double> codes;
    UsdAttribute::GetUnionedTimeSamples(inner(prim).GetAttributes(), &codes);
    const usd_codes found = {codes.size(), allocate<double>(arena, codes.size())};
    std::copy(codes.begin(), codes.end(), found.at);
    return found;
}

usd_primvars usd_primvars_of(ens_arena *arena, const usd_prim *prim, double code) {
    const auto primvars = UsdGeomPrimvarsAPI(inner(prim)).FindPrimvarsWithInheritance();
    usd_primvars found = {0, allocate<usd_primvar>(arena, primvars.size() + 1)};
    bool has_normals = false;
    for (const UsdGeomPrimvar &primvar : primvars) {
        const TfToken name = primvar.GetPrimvarName();
        VtValue value;
        if (TfStringStartsWith(name, "skel:") || !primvar.ComputeFlattened(&value, code))
            continue;
        usd_values values = values_of(arena, value);
        const int size = std::max(primvar.GetElementSize(), 1);
        values.count /= size;
        values.width *= size;
        found.at[found.count++] = {lasting(name), lasting(primvar.GetInterpolation()),
                                   lasting(primvar.GetTypeName().GetRole()), values};
        has_normals |= name == "normals" && values.count;
    }
    const usd_values normals = has_normals ? usd_values{} : usd_get(arena, prim, "normals", code);
    if (normals.count)
        found.at[found.count++] = {
            "normals", lasting(UsdGeomPointBased(inner(prim)).GetNormalsInterpolation()), "Normal",
            normals};
    return found;
}

bool usd_local_transform(const usd_prim *prim, double code, ens_affine *transform) {
    GfMatrix4d matrix(1);
    bool resets = false;
    if (const UsdGeomXformable xformable{inner(prim)})
        xformable.GetLocalTransformation(&matrix, &resets, code);
    *transform = affine_of(matrix);
    return resets;
}

usd_instance *usd_instances(ens_arena *arena, const usd_prim *prim, double code, size_t *count) {
    const UsdGeomPointInstancer instancer(inner(prim));
    VtIntArray prototypes;
    VtInt64Array ids;
    VtMatrix4dArray transforms;
    instancer.GetProtoIndicesAttr().Get(&prototypes, code);
    instancer.GetIdsAttr().Get(&ids, code);
    *count = prototypes.size();
    if (*count && (!instancer.ComputeInstanceTransformsAtTime(
                       &transforms, code, code, UsdGeomPointInstancer::ExcludeProtoXform,
                       UsdGeomPointInstancer::IgnoreMask) ||
                   transforms.size() != *count || (!ids.empty() && ids.size() != *count)))
        return nullptr;
    const std::vector<bool> mask = instancer.ComputeMaskAtTime(code);
    usd_instance *instances = allocate<usd_instance>(arena, *count);
    for (size_t i = 0; i < *count; i++)
        instances[i] = {ids.empty() ? int64_t(i) : ids.cdata()[i], prototypes.cdata()[i],
                        i >= mask.size() || mask[i], affine_of(transforms.cdata()[i])};
    return instances;
}

usd_prim *usd_bound_material(const usd_prim *prim) {
    const UsdShadeMaterialBindingAPI binding(inner(prim));
    for (const char *purpose : {"preview", "full"})
        if (const UsdShadeMaterial material = binding.ComputeBoundMaterial(TfToken(purpose)))
            return outer(material.GetPrim());
    return nullptr;
}

usd_prim *usd_surface_shader(const usd_prim *material) {
    const TfTokenVector contexts = {TfToken(), TfToken("mtlx")};
    return outer(UsdShadeMaterial(inner(material)).ComputeSurfaceSource(contexts).GetPrim());
}

usd_prim *usd_input_source(const usd_prim *shader, const char *input, const char **attribute) {
    const UsdShadeInput start = UsdShadeShader(inner(shader)).GetInput(TfToken(input));
    if (!start)
        return nullptr;
    const UsdShadeAttributeVector sources = start.GetValueProducingAttributes();
    if (sources.empty())
        return nullptr;
    *attribute = lasting(sources[0].GetName());
    return outer(sources[0].GetPrim());
}

const uint8_t *usd_read_asset(ens_arena *arena, const char *path, size_t *size) {
    const std::shared_ptr<ArAsset> asset = ArGetResolver().OpenAsset(ArResolvedPath(path));
    if (!asset)
        return nullptr;
    *size = asset->GetSize();
    uint8_t *bytes = allocate<uint8_t>(arena, *size);
    return asset->Read(bytes, *size, 0) == *size ? bytes : nullptr;
}

const usd_skin *usd_skin_of(const usd_prim *prim, size_t point_count) {
    const UsdSkelRoot root = UsdSkelRoot::Find(inner(prim));
    if (!root)
        return nullptr;
    if (session->populated.insert(root.GetPath()).second)
        session->skeletons.Populate(root, present());
    const UsdSkelBindingAPI binding(inner(prim));
    const UsdSkelSkeleton skeleton = binding.GetInheritedSkeleton();
    const UsdSkelSkinningQuery skinning = session->skeletons.GetSkinningQuery(inner(prim));
    if (!skeleton || !skinning || !(skinning.HasJointInfluences() || skinning.HasBlendShapes()))
        return nullptr;
    Skin &skin = session->skins.emplace_back();
    skin.skinning = skinning;
    skin.posing = session->skeletons.GetSkelQuery(skeleton);
    if (!skin.posing)
        return nullptr;
    skin.skeleton = outer(skeleton.GetPrim());
    const UsdSkelAnimQuery &animation = skin.posing.GetAnimQuery();
    skin.animation = animation ? outer(animation.GetPrim()) : nullptr;
    skin.has_joints = skinning.HasJointInfluences();
    skin.is_rigid = skin.has_joints && skinning.IsRigidlyDeformed() && !skinning.HasBlendShapes();
    if (skin.has_joints)
        read_joints(skin, point_count);
    if (skinning.HasBlendShapes()) {
        skin.shapes = UsdSkelBlendShapeQuery(binding);
        skin.shape_points = skin.shapes.ComputeBlendShapePointIndices();
        skin.shape_offsets = skin.shapes.ComputeSubShapePointOffsets();
    }
    return &skin;
}

bool usd_skin_points(const usd_skin *skin, double code, ens_v3 *points, size_t count) {
    const Skin &bound = *static_cast<const Skin *>(skin);
    GfVec3f *own = reinterpret_cast<GfVec3f *>(points);
    if (!apply_blend_shapes(bound, code, TfSpan<GfVec3f>(own, count)))
        return false;
    if (!bound.has_joints)
        return true;
    VtMatrix4dArray joints;
    VtVec3fArray moved(own, own + count);
    if (!bound.posing.ComputeSkinningTransforms(&joints, code) ||
        !bound.skinning.ComputeSkinnedPoints(joints, &moved, code))
        return false;
    std::copy_n(moved.cdata(), count, own);
    return true;
}

bool usd_skin_transform(const usd_skin *skin, double code, ens_affine *transform) {
    const Skin &bound = *static_cast<const Skin *>(skin);
    VtMatrix4dArray joints;
    GfMatrix4d matrix(1);
    const bool done = bound.posing.ComputeSkinningTransforms(&joints, code) &&
                      bound.skinning.ComputeSkinnedTransform(joints, &matrix, code);
    *transform = affine_of(matrix);
    return done;
}
