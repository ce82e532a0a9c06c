#include <pxr/base/gf/matrix4d.h>
#include <pxr/base/gf/quatd.h>
#include <pxr/base/gf/vec2f.h>
#include <pxr/base/gf/vec3f.h>
#include <pxr/base/gf/vec4f.h>
#include <pxr/usd/sdf/attributeSpec.h>
#include <pxr/usd/sdf/changeBlock.h>
#include <pxr/usd/sdf/layer.h>
#include <pxr/usd/sdf/primSpec.h>
#include <pxr/usd/sdf/relationshipSpec.h>
#include <pxr/usd/sdf/schema.h>
#if __has_include(<pxr/usd/sdf/zipFile.h>)
#include <pxr/usd/sdf/zipFile.h>
using ZipWriter = PXR_NS::SdfZipFileWriter;
#else
#include <pxr/usd/usd/zipFile.h>
using ZipWriter = PXR_NS::UsdZipFileWriter;
#endif

#include <deque>

extern "C" {
#include "layer.h"
}

PXR_NAMESPACE_USING_DIRECTIVE

struct usd_attribute {
    usd_layer *owner;
    SdfPath path;
    VtValue (*make)(const void *values, size_t count);
    // The run of equal values that usd_key is in:
    VtValue held;
    double held_from, held_to;
    bool has_changed;
};

struct usd_layer {
    SdfLayerRefPtr layer;
    SdfChangeBlock quiet; // nothing listens for changes, and announcing each is slow
    std::deque<usd_attribute> attributes;
    size_t unsaved = 0; // elements of arrays
};

namespace {

// Saving moves the samples out of memory, but writes the layer's index again.
constexpr size_t MOST_UNSAVED = size_t(1) << 23;

template <class T> VtValue one(const void *value, size_t) {
    return VtValue(*static_cast<const T *>(value));
}

template <class T> VtValue text(const void *value, size_t) {
    return VtValue(T(static_cast<const char *>(value)));
}

template <class T, class From = T> VtValue many(const void *values, size_t count) {
    const From *first = static_cast<const From *>(values);
    return VtValue(VtArray<T>(first, first + count));
}

auto maker_for(const SdfValueTypeName &type) {
    static const std::map<std::string, VtValue (*)(const void *, size_t)> makers = {
        {"bool", one<bool>},
        {"int", one<int>},
        {"float", one<float>},
        {"double", one<double>},
        {"GfVec2f", one<GfVec2f>},
        {"GfVec3f", one<GfVec3f>},
        {"GfVec4f", one<GfVec4f>},
        {"GfVec3d", one<GfVec3d>},
        {"GfQuatd", one<GfQuatd>},
        {"GfMatrix4d", one<GfMatrix4d>},
        {"TfToken", text<TfToken>},
        {"std::string", text<std::string>},
        {"SdfAssetPath", text<SdfAssetPath>},
        {"VtArray<int>", many<int>},
        {"VtArray<float>", many<float>},
        {"VtArray<GfVec2f>", many<GfVec2f>},
        {"VtArray<GfVec3f>", many<GfVec3f>},
        {"VtArray<GfVec4f>", many<GfVec4f>},
        {"VtArray<TfToken>", many<TfToken, const char *>}};
    return makers.at(type.GetCPPTypeName());
}

SdfValueTypeName type_named(const std::string &name) {
    return SdfSchema::GetInstance().FindType(name.substr(name.rfind(' ') + 1));
}

void put(const usd_attribute &attribute, const VtValue &value, double code) {
    usd_layer &owner = *attribute.owner;
    if (std::isnan(code))
        owner.layer->SetField(attribute.path, SdfFieldKeys->Default, value);
    else
        owner.layer->SetTimeSample(attribute.path, code, value);
    owner.unsaved += value.GetArraySize();
    if (owner.unsaved > MOST_UNSAVED && owner.layer->Save())
        owner.unsaved = 0;
}

} // namespace

usd_layer *usd_layer_create(const char *path) {
    const SdfLayerRefPtr layer = SdfLayer::CreateNew(path);
    return layer ? new usd_layer{layer} : nullptr;
}

bool usd_layer_finish(usd_layer *layer, const char *text_path) {
    const std::unique_ptr<usd_layer> ending(layer);
    for (const usd_attribute &attribute : layer->attributes)
        if (!attribute.held.IsEmpty() && !attribute.has_changed)
            put(attribute, attribute.held,
                attribute.held_to > attribute.held_from ? USD_ALWAYS : attribute.held_from);
    return text_path ? layer->layer->Export(text_path) : layer->layer->Save();
}

bool usd_package(const char *path, const char *const *files, const char *const *names,
                 size_t count) {
    ZipWriter writer = ZipWriter::CreateNew(path);
    for (size_t i = 0; i < count; i++)
        if (!writer || writer.AddFile(files[i], names[i]).empty())
            return false;
    return writer.Save();
}

bool usd_define(usd_layer *layer, const char *prim, const char *type) {
    const SdfPath path(prim);
    if (layer->layer->HasSpec(path))
        return false;
    SdfPrimSpec::New(layer->layer->GetPrimAtPath(path.GetParentPath()), path.GetName(),
                     SdfSpecifierDef, type);
    return true;
}

void usd_note(usd_layer *layer, const char *path, const char *key, const char *type,
              const void *value) {
    layer->layer->SetField(SdfPath(path), TfToken(key), maker_for(type_named(type))(value, 1));
}

void usd_bind(usd_layer *layer, const char *prim, const char *material) {
    const SdfPrimSpecHandle spec = layer->layer->GetPrimAtPath(SdfPath(prim));
    spec->SetField(TfToken("apiSchemas"), SdfTokenListOp::Create({TfToken("MaterialBindingAPI")}));
    SdfRelationshipSpec::New(spec, "material:binding", false)
        ->GetTargetPathList()
        .GetExplicitItems()
        .push_back(SdfPath(material));
}

usd_attribute *usd_declare(usd_layer *layer, const char *prim, const char *name, const char *type) {
    const SdfPath path = SdfPath(prim).AppendProperty(TfToken(name));
    const bool is_uniform = TfStringStartsWith(type, "uniform ");
    SdfJustCreatePrimAttributeInLayer(layer->layer, path, type_named(type),
                                      is_uniform ? SdfVariabilityUniform : SdfVariabilityVarying,
                                      TfStringStartsWith(type, "custom "));
    layer->attributes.push_back({layer, path, maker_for(type_named(type))});
    return &layer->attributes.back();
}

void usd_connect(usd_attribute *input, const char *prim, const char *output) {
    input->owner->layer->GetAttributeAtPath(input->path)
        ->GetConnectionPathList()
        .GetExplicitItems()
        .push_back(SdfPath(prim).AppendProperty(TfToken(output)));
}

void usd_set(usd_attribute *attribute, const void *values, size_t count, double code) {
    put(*attribute, attribute->make(values, count), code);
}

void usd_key(usd_attribute *attribute, const void *values, size_t count, double code) {
    usd_attribute &keyed = *attribute;
    const VtValue value = keyed.make(values, count);
    if (std::isnan(code))
        return put(keyed, value, code);
    if (value != keyed.held) {
        if (!keyed.held.IsEmpty()) {
            if (!keyed.has_changed)
                put(keyed, keyed.held, keyed.held_from);
            if (keyed.held_to > keyed.held_from) // or the change would start too early
                put(keyed, keyed.held, keyed.held_to);
            put(keyed, value, code);
            keyed.has_changed = true;
        }
        keyed.held = value;
        keyed.held_from = code;
    }
    keyed.held_to = code;
}
