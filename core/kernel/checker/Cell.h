#pragma once

#include "core/kernel/model/Signature.h"
#include "core/kernel/rewriter/Clang.h"

/// The checks' side of the kernel tool. It walks chosen work-items through a kernel, with the launch's real
/// arguments, and compares what they do.
namespace leash::checker {

using namespace rewriter;

/// Where a value has come from.
using Marks = std::uint32_t;
namespace mark {
constexpr Marks counts = 1;    // from an id or a loop's counter
constexpr Marks varies = 2;    // from an id, in any way
constexpr Marks data = 4;      // from shared memory
constexpr Marks scrambled = 8; // through the arithmetic of a hash
constexpr Marks opaque = 16;   // unknown for a reason other than that the data is
constexpr Marks polled = 32;   // from an atomic or volatile read of what others change
constexpr Marks wrapped = 64;  // an index that has lost its upper bits
constexpr Marks rounded = 128; // an index that a float has rounded
constexpr Marks scaled = 256;  // through a product, so that neighbours no longer differ by one

// A value that could be anything has one of these bits for each place that has made it so.
constexpr Marks unset = 0x03FF'F800;    // read before it was set
constexpr Marks quotient = 0xFC00'0000; // divided by zero
constexpr Marks undefined = unset | quotient;
constexpr Marks masked = 512;       // some of its bits have just been cleared
constexpr Marks provisional = 1024; // stored over a defined value, by a branch that may not be taken

/// Those that are true of the very value, and not of whatever may take its place.
constexpr Marks particular = wrapped | rounded | undefined | masked | provisional;
} // namespace mark

using ObjectId = std::uint32_t;
__extension__ using Wide = __int128;

constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b)
{
    const auto bits = (a ^ (a >> 31) ^ 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9 + b;
    return (bits ^ (bits >> 29)) * 0x94D049BB133111EB;
}

inline std::uint64_t symbolOf(const void* node)
{
    return reinterpret_cast<std::uintptr_t>(node);
}

/// One number or pointer. If it is not known, its bits are a symbol: equal symbols stand for equal values.
struct Cell {
    std::uint64_t bits = 0; // an integer extended to 64 bits, a real number as a double, or a pointer's offset
    ObjectId object = 0;    // what a pointer points into, which can be known where its offset is not
    Marks marks = 0;
    bool isKnown = true;

    static Cell unknown(std::uint64_t symbol, unsigned marks) { return {symbol, 0, marks, false}; }
    static Cell ofInteger(Scalar type, std::uint64_t bits, unsigned marks = 0);
    static Cell ofReal(Scalar type, double number, unsigned marks = 0);

    /// From and to the bits that memory holds.
    static Cell ofRaw(Scalar type, std::uint64_t raw, unsigned marks = 0);
    std::uint64_t raw(Scalar type) const;

    double real() const { return std::bit_cast<double>(bits); }
    Wide integer(Scalar type) const;
    bool has(Marks wanted) const { return (marks & wanted) != 0; }
    bool isIndex() const { return has(mark::counts) && !has(mark::data | mark::scrambled); }
    bool isSameAs(const Cell& other) const { return isKnown == other.isKnown && bits == other.bits; }
};

/// A scalar, or the numbers of a vector or a struct in order.
using Value = llvm::SmallVector<Cell, 1>;

constexpr bool isReal(Scalar type)
{
    return type >= Scalar::Half;
}

constexpr bool isSigned(Scalar type)
{
    return type == Scalar::Char || type == Scalar::Short || type == Scalar::Int || type == Scalar::Long;
}

constexpr unsigned widthOf(Scalar type)
{
    constexpr std::array<unsigned, 12> widths{8, 8, 8, 16, 16, 32, 32, 64, 64, 16, 32, 64};
    return widths[static_cast<std::size_t>(type)];
}

Wide leastOf(Scalar integer);
Wide mostOf(Scalar integer);

/// C's conversion, and OpenCL's `as_type` between scalars of one size.
Cell converted(const Cell& cell, Scalar from, Scalar to);
Cell reinterpreted(const Cell& cell, Scalar from, Scalar to);

/// An arithmetic, bitwise or comparing operator. Integers wrap, and a comparison gives 0 or 1.
Cell applied(BinaryOperatorKind operation, Scalar type, const Cell& a, const Cell& b);

std::string toText(const Cell& cell, Scalar type);

} // namespace leash::checker
