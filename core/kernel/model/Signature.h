#pragma once

#include "core/base/Size3.h"

#include <optional>
#include <string>
#include <vector>

namespace leash {

struct SourceLine {
    std::string file;
    unsigned line = 0;

    /// "chain.cl:7".
    std::string text() const;
};

/// Something that is said of a line: a compile error, or why a kernel cannot be cut.
struct Remark {
    SourceLine where;
    std::string text;

    /// "chain.cl:7: …".
    std::string full() const;
};

enum class Scalar { Bool, Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double };

std::size_t sizeOf(Scalar scalar);
std::string_view nameOf(Scalar scalar);
bool isFloating(Scalar scalar);

struct Component {
    Scalar scalar = Scalar::UChar;
    std::size_t offset = 0;
};

/// The layout of a value: one component for a scalar, and one for each number in a vector or a struct.
struct DataType {
    std::string name;
    std::size_t size = 0;
    std::vector<Component> components;

    /// A scalar, or a vector of them, in which three take the room of four.
    static DataType of(Scalar scalar, std::size_t lanes = 1);

    /// The built-in type of this name, such as "uint" or "float4".
    static std::optional<DataType> named(std::string_view name);

    /// The scalar that all components are, if they agree.
    std::optional<Scalar> commonScalar() const;
};

enum class ParameterKind { Value, Buffer, Local, Image, Sampler, Unsupported };

/// For types that have no layout, such as "image2d_t".
ParameterKind kindOfOpaqueType(std::string_view name);

struct Parameter {
    std::string name;
    ParameterKind kind = ParameterKind::Value;
    DataType type; // of the value, or of what is pointed to
    bool readOnly = false;
};

struct Signature {
    std::string name;
    SourceLine where;
    std::vector<Parameter> parameters;
    std::optional<Size3> requiredLocal;
};

} // namespace leash
