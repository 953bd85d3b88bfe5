#include "ui/editor/OpenClLexer.h"

#include <fmt/format.h>

#include <string>

namespace leash::ui {
namespace {

constexpr auto openClKeywords =
    "break case const continue default do else enum extern false for goto if inline restrict return sizeof static "
    "struct switch true typedef union volatile while __attribute__ kernel __kernel global __global local __local "
    "constant __constant private __private generic __generic read_only __read_only write_only __write_only "
    "read_write __read_write pipe vec_step";

constexpr auto plainFunctions =
    "get_work_dim get_global_size get_global_id get_local_size get_local_id get_num_groups get_group_id "
    "get_global_offset get_global_linear_id get_local_linear_id get_sub_group_id get_sub_group_size "
    "get_sub_group_local_id barrier work_group_barrier sub_group_barrier mem_fence read_mem_fence write_mem_fence "
    "CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE async_work_group_copy async_work_group_strided_copy wait_group_events "
    "prefetch printf acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cosh cospi "
    "erf erfc expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma log1p logb mad maxmag "
    "minmag modf nan nextafter pow pown remainder remquo rint rootn round sincos sinh sinpi tanh tanpi tgamma trunc "
    "abs abs_diff add_sat hadd rhadd clamp clz ctz mad_hi mad_sat max min mul_hi rotate sub_sat upsample popcount "
    "mad24 mul24 degrees mix radians step smoothstep sign cross dot distance length normalize fast_distance "
    "fast_length fast_normalize isequal isnotequal isgreater isless isfinite isinf isnan isnormal signbit any all "
    "bitselect select shuffle shuffle2 read_imagef read_imagei read_imageui write_imagef write_imagei write_imageui "
    "get_image_width get_image_height get_image_depth get_image_dim vload_half vstore_half get_num_sub_groups "
    "get_max_sub_group_size "
    "isgreaterequal islessequal islessgreater isordered isunordered get_image_array_size reqd_work_group_size "
    "CLK_NORMALIZED_COORDS_TRUE CLK_NORMALIZED_COORDS_FALSE CLK_ADDRESS_NONE CLK_ADDRESS_CLAMP "
    "CLK_ADDRESS_CLAMP_TO_EDGE "
    "CLK_ADDRESS_REPEAT CLK_ADDRESS_MIRRORED_REPEAT CLK_FILTER_NEAREST CLK_FILTER_LINEAR M_PI M_PI_F M_E M_E_F M_SQRT2 "
    "M_SQRT2_F INFINITY NAN FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON INT_MAX INT_MIN UINT_MAX LONG_MAX "
    "LONG_MIN ULONG_MAX ";

/// Calls `visit` with "char", "char2" and so on up to "double16".
template <class Visit>
void forEachVectorType(const Visit& visit)
{
    for (const std::string scalar :
         {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"}) {
        for (const auto* lanes : {"", "2", "3", "4", "8", "16"})
            visit(scalar + lanes);
    }
}

std::string typeNames()
{
    std::string names = "void bool signed unsigned size_t ptrdiff_t intptr_t uintptr_t event_t sampler_t image1d_t "
                        "image1d_array_t image1d_buffer_t image2d_t image2d_array_t image3d_t atomic_int atomic_uint ";
    forEachVectorType([&](const std::string& type) { names += type + ' '; });
    return names;
}

std::string functionNames()
{
    std::string names = plainFunctions;
    forEachVectorType([&](const auto& type) { names += fmt::format("as_{0} convert_{0} convert_{0}_sat ", type); });
    for (const auto* name : {"cos", "sin", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "sqrt",
                             "rsqrt", "recip", "divide"})
        names += fmt::format("{0} native_{0} half_{0} ", name);
    for (const auto* name : {"add", "sub", "xchg", "inc", "dec", "cmpxchg", "min", "max", "and", "or", "xor"})
        names += fmt::format("atomic_{0} atom_{0} ", name);
    for (const int lanes : {2, 3, 4, 8, 16})
        names += fmt::format("vload{0} vstore{0} ", lanes);
    return names;
}

} // namespace

OpenClLexer::OpenClLexer(QObject* owner)
    : QsciLexerCPP(owner)
{
}

const QStringList& OpenClLexer::builtIns()
{
    static const auto words =
        QString::fromStdString(typeNames() + functionNames() + openClKeywords).split(' ', Qt::SkipEmptyParts);
    return words;
}

const char* OpenClLexer::keywords(int set) const
{
    static const auto types = typeNames();
    static const auto functions = functionNames();
    switch (set) {
    case 1: return openClKeywords;
    case 2: return types.c_str();
    case 4: return functions.c_str();
    default: return nullptr;
    }
}

} // namespace leash::ui
