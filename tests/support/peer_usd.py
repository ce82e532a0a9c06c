"""Run by USD's own Python: prints what a stage shows at some time codes, as JSON.

usage: peer_usd.py FILE CODE...
"""
import json
import sys

from pxr import Sdf, Usd, UsdGeom, UsdShade, UsdSkel


def plain(value):
    if isinstance(value, Sdf.AssetPath):
        return value.resolvedPath
    if value is None or isinstance(value, (str, int, float)):
        return value
    if hasattr(value, "GetImaginary"):
        return [value.GetReal(), *value.GetImaginary()]
    return [plain(item) for item in value]


def material_of(prim):
    return str(UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0].GetPath())


def describe(prim, code):
    found = {attribute.GetName(): plain(attribute.Get(code)) for attribute in prim.GetAttributes()}
    found |= {"type": prim.GetTypeName(), "displayName": prim.GetDisplayName(),
              "samples": {a.GetName(): a.GetNumTimeSamples() for a in prim.GetAttributes()},
              "sources": {a.GetName(): str(path) for a in prim.GetAttributes()
                          for path in a.GetConnections()}}
    if prim.IsA(UsdGeom.Xformable):
        found["matrix"] = plain(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(code))
        found["shows"] = UsdGeom.Imageable(prim).ComputeVisibility(code) != "invisible"
    if prim.IsA(UsdGeom.Mesh) or prim.IsA(UsdGeom.Subset):
        found["material"] = material_of(prim)
    if prim.IsA(UsdGeom.Mesh):
        found["interpolations"] = {primvar.GetPrimvarName(): primvar.GetInterpolation()
                                   for primvar in UsdGeom.PrimvarsAPI(prim).GetPrimvars()}
        found["moved"] = plain(UsdGeom.Mesh(prim).ComputePointsAtTime(code + 0.25, code))
    return found


stage = Usd.Stage.Open(sys.argv[1])
stage.SetEditTarget(stage.GetSessionLayer())
UsdSkel.BakeSkinning(stage.Traverse())
json.dump({"unit": UsdGeom.GetStageMetersPerUnit(stage), "up": UsdGeom.GetStageUpAxis(stage),
           "range": [stage.GetStartTimeCode(), stage.GetEndTimeCode()],
           "rate": stage.GetTimeCodesPerSecond(),
           "times": [{str(prim.GetPath()): describe(prim, float(code))
                      for prim in stage.Traverse(Usd.TraverseInstanceProxies())}
                     for code in sys.argv[2:]]}, sys.stdout)
