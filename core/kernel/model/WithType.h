#pragma once

#include "core/kernel/model/Signature.h"

namespace leash {

/// Calls `visit` with a value of the C++ type that is laid out as `scalar` is.
template <class Visit>
auto withType(Scalar scalar, const Visit& visit)
{
    switch (scalar) {
    case Scalar::Char: return visit(std::int8_t{});
    case Scalar::Bool:
    case Scalar::UChar: return visit(std::uint8_t{});
    case Scalar::Short: return visit(std::int16_t{});
    case Scalar::UShort: return visit(std::uint16_t{});
    case Scalar::Int: return visit(std::int32_t{});
    case Scalar::UInt: return visit(std::uint32_t{});
    case Scalar::Long: return visit(std::int64_t{});
    case Scalar::ULong: return visit(std::uint64_t{});
    case Scalar::Half: return visit(_Float16{});
    case Scalar::Float: return visit(float{});
    case Scalar::Double: break;
    }
    return visit(double{});
}

} // namespace leash
