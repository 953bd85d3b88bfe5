#include "core/kernel/checker/Object.h"

namespace leash::checker {
namespace {

/// For work that is repeated in every turn of a loop.
constexpr std::size_t fewCells = 64;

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

std::string Object::Description::nameAt(const Cell& address) const
{
    if (!address.isKnown || (space != Space::Global && size == elementSize))
        return name;
    return fmt::format("{}[{}]", name, static_cast<std::int64_t>(address.bits) / elementSize);
}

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
    Marks undefined = mark::undefined;
    for (std::int64_t i = 0; i < count; ++i) {
        if (stored != m_stored.end() && stored->end() <= offset + i)
            ++stored;
        const bool isStored = stored != m_stored.end() && stored->offset <= offset + i;
        const auto cell = isStored ? stored->cell : readRest(offset + i, Scalar::UChar);
        const auto byte = (isStored ? cell.raw(stored->type) >> 8 * (offset + i - stored->offset) : cell.bits) & 0xFF;
        bytes.isKnown &= cell.isKnown && cell.object == 0;
        bytes.bits = bytes.isKnown ? bytes.bits | byte << 8 * i : mix(bytes.bits, cell.bits + offset);
        bytes.marks |= (cell.marks & ~mark::undefined) | mark::scrambled;
        undefined &= cell.marks;
    }
    bytes.marks |= undefined;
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

bool Object::isUnsetAt(std::int64_t offset, Scalar type) const
{
    if (m_rest != Rest::Unset)
        return false;
    const auto* stored = firstEndingAfter(offset);
    return stored == m_stored.end() || stored->offset >= offset + widthOf(type) / 8;
}

std::optional<std::uint64_t> Object::fingerprint(llvm::function_ref<void(ObjectId)> visit) const
{
    if (m_stored.size() > fewCells)
        return std::nullopt;
    auto fingerprint = m_symbol;
    for (const auto& [offset, type, cell] : m_stored) {
        if (!cell.isKnown)
            return std::nullopt;
        if (cell.object != 0)
            visit(cell.object);
        fingerprint = mix(mix(fingerprint, offset), mix(cell.bits, cell.object));
    }
    return fingerprint;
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

void Object::unset()
{
    m_stored.clear();
    m_rest = Rest::Unset;
}

void Object::forget(std::uint64_t symbol, Marks marks)
{
    m_symbol = mix(m_symbol, symbol);
    m_marks |= (marks & ~mark::particular) | mark::opaque;
    for (const auto& stored : m_stored) {
        m_symbol = mix(m_symbol, stored.cell.bits);
        m_marks |= stored.cell.marks & ~mark::particular;
    }
    m_stored.clear();
    m_rest = Rest::Unknown;
}

void Object::blur(std::uint64_t symbol, Marks marks)
{
    const bool wasUnset = m_rest == Rest::Unset;
    const auto isUndefined = [](const Stored& stored) { return stored.cell.has(mark::undefined); };
    if (m_stored.size() > fewCells || (!wasUnset && llvm::none_of(m_stored, isUndefined))) {
        forget(symbol, marks);
        return;
    }
    auto kept = m_stored;
    forget(symbol, marks);
    for (auto& [offset, type, cell] : kept) {
        const Marks undefined = cell.has(mark::provisional) ? 0 : cell.marks & mark::undefined;
        cell = readRest(offset, type);
        cell.marks |= undefined;
    }
    m_stored = std::move(kept);
    m_rest = wasUnset ? Rest::Unset : Rest::Unknown;
}

void Object::share(std::uint64_t symbol)
{
    reset(symbol);
    m_rest = Rest::Unknown;
    m_marks = mark::opaque;
}

} // namespace leash::checker
