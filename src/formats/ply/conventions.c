#include "formats/ply/conventions.h"

const ens_ply_convention ens_ply_conventions[] = {
    {ENS_NORMAL, ENS_ROLE_NORMAL, 3, {"nx", "ny", "nz"}},
    {ENS_UV, ENS_ROLE_UV, 2, {"s", "t"}},
    {ENS_UV, ENS_ROLE_UV, 2, {"u", "v"}},
    {ENS_UV, ENS_ROLE_UV, 2, {"texture_u", "texture_v"}},
    {ENS_UV, ENS_ROLE_UV, 2, {"texture_s", "texture_t"}},
    {ENS_COLOR, ENS_ROLE_COLOR, 4, {"red", "green", "blue", "alpha"}},
    {ENS_COLOR, ENS_ROLE_COLOR, 4, {"r", "g", "b", "a"}},
    {ENS_COLOR, ENS_ROLE_COLOR, 4, {"diffuse_red", "diffuse_green", "diffuse_blue", "alpha"}},
    {NULL},
};
