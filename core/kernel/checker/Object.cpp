#include "core/kernel/checker/Object.h"

namespace leash::checker {
namespace {

std::optional<std::uint64_t> bytesAt(const Contents& contents, std::uint64_t offset, std::size_t count)
{
    std::uint64_t raw = 0;
    if (const auto& pattern = contents.pattern; !pattern.empty()) {
        for (std::size_t i = 0; i < count; ++i)
            raw |= std::uint64_t{static_cast<unsigned char>(pattern[(offset + i) % pattern.size()])} << 8 * i;
        return raw;
    }
    auto piece = contents.pieces.upper_bound(offset);
    if (piece == contents.pieces.begin())
        return std::nullopt;
    const auto& [start, bytes] = *--piece;
    if (offset - start + count > bytes.size())
        return std::nullopt;
    std::memcpy(&raw, &bytes[offset - start], count);
    return raw;
}

} // namespace

const Object::Stored* Object::firstEndingAfter(std::int64_t offset) const
{
    return std::partition_point(m_stored.begin(), m_stored.end(),
                                [&](const Stored& stored) { return stored.end() <= offset; });
}

Cell Object::readRest(std::int64_t offset, Scalar type) const
{
    if (m_rest == Rest::Zero)
        return Cell::ofRaw(type, 0);
    const unsigned marks = m_marks | (isShared() ? mark::data : mark::opaque);
    if (m_rest == Rest::Initial && about.contents) {
        if (const auto raw = bytesAt(*about.contents, offset, widthOf(type) / 8))
            return Cell::ofRaw(type, *raw, marks);
    }
    return Cell::unknown(mix(m_symbol, offset), marks);
}

Cell Object::read(std::int64_t offset, Scalar type) const
{
    const std::int64_t count = widthOf(type) / 8;
    const auto* stored = firstEndingAfter(offset);
    if (stored == m_stored.end() || stored->offset >= offset + count)
        return readRest(offset, type);
    if (stored->offset == offset && stored->end() == offset + count)
        return reinterpreted(stored->cell, stored->type, type);

    Cell bytes;
    for (std::int64_t i = 0; i < count; ++i) {
        if (stored != m_stored.end() && stored->end() <= offset + i)
            ++stored;
        const bool isStored = stored != m_stored.end() && stored->offset <= offset + i;
        const auto cell = isStored ? stored->cell : readRest(offset + i, Scalar::UChar);
        const auto byte = (isStored ? cell.raw(stored->type) >> 8 * (offset + i - stored->offset) : cell.bits) & 0xFF;
        bytes.isKnown &= cell.isKnown && cell.object == 0;
        bytes.bits = bytes.isKnown ? bytes.bits | byte << 8 * i : mix(bytes.bits, cell.bits + offset);
        bytes.marks |= cell.marks | mark::scrambled;
    }
    return bytes.isKnown ? Cell::ofRaw(type, bytes.bits, bytes.marks) : bytes;
}

void Object::write(std::int64_t offset, Scalar type, const Cell& cell)
{
    const Stored fresh{offset, type, cell};
    auto* first = m_stored.begin() + (firstEndingAfter(offset) - m_stored.begin());
    if (first != m_stored.end() && first->offset == offset && first->end() == fresh.end()) {
        *first = fresh;
        return;
    }

    // What is only partly overwritten lives on as single bytes.
    llvm::SmallVector<Stored, 2> replacement{fresh};
    auto* last = first;
    for (; last != m_stored.end() && last->offset < fresh.end(); ++last) {
        for (auto at = last->offset; at < last->end(); ++at) {
            if (at < offset || at >= fresh.end())
                replacement.push_back({at, Scalar::UChar, read(at, Scalar::UChar)});
        }
    }
    std::ranges::sort(replacement, {}, &Stored::offset);
    m_stored.insert(m_stored.erase(first, last), replacement.begin(), replacement.end());
}

bool Object::holdsOwnStoreAt(std::int64_t offset) const
{
    const auto* stored = firstEndingAfter(offset);
    return stored != m_stored.end() && stored->offset <= offset;
}

void Object::reset(std::uint64_t symbol)
{
    m_stored.clear();
    m_rest = Rest::Initial;
    m_symbol = symbol;
    m_marks = 0;
}

void Object::zero()
{
    reset(0);
    m_rest = Rest::Zero;
}

void Object::forget(std::uint64_t symbol, Marks marks)
{
    m_symbol = mix(m_symbol, symbol);
    m_marks |= marks | mark::opaque;
    for (const auto& stored : m_stored) {
        m_symbol = mix(m_symbol, stored.cell.bits);
        m_marks |= stored.cell.marks & ~(mark::wrapped | mark::rounded);
    }
    m_stored.clear();
    m_rest = Rest::Unknown;
}

void Object::share(std::uint64_t symbol)
{
    reset(symbol);
    m_rest = Rest::Unknown;
    m_marks = mark::opaque;
}

} // namespace leash::checker
