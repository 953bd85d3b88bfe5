#pragma once

#include "core/kernel/model/Signature.h"

#include <limits>

namespace leash {

/// Holds any OpenCL scalar exactly, 64-bit integers included.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

Number loadNumber(Scalar scalar, const char* bytes);

/// Floating-point types round, and integer types wrap.
void storeNumber(Scalar scalar, Number number, char* bytes);

/// What `number` becomes when it is stored.
Number asStored(Scalar scalar, Number number);

/// Whether storing keeps the number, apart from a floating-point type's rounding.
bool fits(Scalar scalar, Number number);

/// Reads decimal and hexadecimal integers exactly, and anything else that C calls a number.
std::optional<Number> readNumber(std::string_view text);

/// The shortest text that reads back as the same value of this type.
std::string formatNumber(Scalar scalar, Number number);
std::string formatNumber(Number number);

} // namespace leash
