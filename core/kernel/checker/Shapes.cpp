#include "core/kernel/checker/Shapes.h"

#include "core/kernel/rewriter/Types.h"

namespace leash::checker {

const Shape& Shapes::of(QualType type)
{
    if (const auto* known = m_known.lookup(type.getTypePtr()))
        return *known;
    auto* shape = &m_shapes.emplace_back(make(type.getCanonicalType()));
    // A typedef can have an alignment of its own.
    if (type->isObjectType() && !type->isIncompleteType() && !type->isPlaceholderType())
        shape->alignment = m_context.getTypeAlignInChars(type).getQuantity();
    m_known[type.getTypePtr()] = shape;
    return *shape;
}

Shape Shapes::make(QualType type)
{
    constexpr std::size_t mostParts = 256;
    if (const auto* atomic = type->getAs<AtomicType>())
        return of(atomic->getValueType());

    const bool hasSize = !type->isFunctionType() && !type->isPlaceholderType();
    Shape shape{.size = hasSize ? std::max<std::int64_t>(bytesOf(m_context, type), 1) : 1};
    const auto add = [&](QualType part, std::size_t offset, std::size_t count) {
        const auto& inner = of(part);
        shape.isComplete &= inner.isComplete;
        for (std::size_t i = 0; i < count && shape.parts.size() <= mostParts; ++i) {
            for (const auto& [scalar, at] : inner.parts)
                shape.parts.push_back({scalar, offset + i * inner.size + at});
        }
    };
    const auto* record = type->isIncompleteType() ? nullptr : type->getAsRecordDecl();
    if (const auto* vector = type->getAs<VectorType>()) {
        add(vector->getElementType(), 0, vector->getNumElements());
        shape.isVector = true;
    } else if (const auto* array = m_context.getAsConstantArrayType(type)) {
        add(array->getElementType(), 0, array->getZExtSize());
    } else if (record && record->isUnion()) {
        add(m_context.UnsignedCharTy, 0, shape.size);
    } else if (record) {
        for (const auto* field : record->fields())
            add(field->getType(), m_context.getFieldOffset(field) / 8, 1);
    }

    if (shape.parts.size() > mostParts || !shape.isComplete) {
        shape.parts = {{Scalar::UChar, 0}, {Scalar::UChar, static_cast<std::size_t>(shape.size - 1)}};
        shape.isComplete = false;
    } else if (shape.parts.empty()) {
        const auto opaque = shape.size == 8 ? Scalar::Long : shape.size == 4 ? Scalar::Int : Scalar::UChar;
        shape.parts.push_back({scalarOf(m_context, type).value_or(opaque)});
    }
    return shape;
}

} // namespace leash::checker
