#pragma once

#include "core/kernel/model/Number.h"

namespace leash {

/// A buffer's contents on the host, as the device lays them out. Its numbers are counted component by component.
class Array {
public:
    /// Zeroed.
    Array(DataType type, std::uint64_t count);
    Array(DataType type, std::string bytes);

    const DataType& type() const { return m_type; }
    std::uint64_t count() const { return m_bytes.size() / m_type.size; }
    std::uint64_t numberCount() const { return count() * m_type.components.size(); }

    const std::string& bytes() const { return m_bytes; }
    char* data() { return m_bytes.data(); }

    Scalar scalarAt(std::uint64_t index) const { return componentOf(index).scalar; }
    Number at(std::uint64_t index) const { return loadNumber(scalarAt(index), &m_bytes[offsetOf(index)]); }
    void set(std::uint64_t index, Number number) { storeNumber(scalarAt(index), number, &m_bytes[offsetOf(index)]); }

    /// Floating-point numbers from 0 up to 1, and integers of any value, that depend on the seed alone.
    /// The array is the part of a longer one that starts at element `first`.
    void randomise(std::uint64_t seed, std::uint64_t first = 0);

private:
    const Component& componentOf(std::uint64_t index) const;
    std::uint64_t offsetOf(std::uint64_t index) const;

    DataType m_type;
    std::string m_bytes;
};

} // namespace leash
