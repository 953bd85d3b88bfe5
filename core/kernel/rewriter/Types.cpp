#include "core/kernel/rewriter/Types.h"

#include "core/kernel/rewriter/ClangVersions.h"
#include "core/kernel/rewriter/Syntax.h"

#include <clang/AST/RecordLayout.h>

namespace leash::rewriter {
namespace {

/// Past this many numbers, a struct is handled as plain bytes.
constexpr std::size_t mostComponents = 4096;

std::optional<std::string> plainName(const ASTContext& context, QualType type)
{
    if (const auto* alias = type->getAs<TypedefType>(); alias && !alias->desugar().getCanonicalType().hasQualifiers())
        return alias->getDecl()->getName().str();
    if (const auto* record = type->getAsRecordDecl()) {
        if (record->getIdentifier())
            return fmt::format("{} {}", record->getKindName().str(), record->getName().str());
        const auto* alias = record->getTypedefNameForAnonDecl();
        return alias ? std::optional(alias->getName().str()) : std::nullopt;
    }
    if (type->isVoidType())
        return "void";
    const auto* vector = type->getAs<VectorType>();
    const auto scalar = scalarOf(context, vector ? vector->getElementType() : type);
    return scalar ? std::optional(DataType::of(*scalar, vector ? vector->getNumElements() : 1).name) : std::nullopt;
}

std::string qualifiersOf(const ASTContext& context, QualType type)
{
    // NVIDIA takes an unqualified pointer for a generic one even in OpenCL 1.2, and would not convert it to private.
    const bool goesWithoutSaying =
        isIn(LangAS::opencl_private, type) && !context.getLangOpts().OpenCLGenericAddressSpace;
    return fmt::format("{} {}{}", goesWithoutSaying ? "" : addressSpaceOf(type),
                       type.isConstQualified() ? "const " : "", type.isVolatileQualified() ? "volatile " : "");
}

std::optional<std::string> declare(const ASTContext& context, QualType type, const std::string& qualifiers,
                                   const std::string& declarator)
{
    if (const auto* array = context.getAsConstantArrayType(type))
        return declare(context, array->getElementType(), qualifiers,
                       fmt::format("({})[{}]", declarator, array->getZExtSize()));
    if (const auto pointee = type->getPointeeType(); type->isPointerType())
        return declare(context, pointee, qualifiersOf(context, context.getBaseElementType(pointee)),
                       '*' + qualifiers + declarator);
    const auto name = plainName(context, type);
    return name ? std::optional(fmt::format("{}{} {}", qualifiers, *name, declarator)) : std::nullopt;
}

/// False if the type is more than a modest sequence of numbers.
bool addComponents(const ASTContext& context, QualType type, std::size_t offset, std::vector<Component>& components)
{
    const auto addEach = [&](QualType element, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            if (!addComponents(context, element, offset + i * bytesOf(context, element), components))
                return false;
        }
        return true;
    };
    if (const auto* atomic = type->getAs<AtomicType>())
        return addEach(atomic->getValueType(), 1);
    if (const auto* vector = type->getAs<VectorType>())
        return addEach(vector->getElementType(), vector->getNumElements());
    if (const auto* array = context.getAsConstantArrayType(type))
        return addEach(array->getElementType(), array->getZExtSize());
    if (const auto* record = type->getAsRecordDecl(); record && record->isStruct() && !type->isIncompleteType()) {
        return llvm::all_of(record->fields(), [&](const FieldDecl* field) {
            return addComponents(context, field->getType(), offset + context.getFieldOffset(field) / 8, components);
        });
    }
    const auto scalar = scalarOf(context, type);
    if (scalar)
        components.push_back({*scalar, offset});
    return scalar && components.size() <= mostComponents;
}

DataType dataTypeOf(const ASTContext& context, QualType type)
{
    DataType data{.name = plainName(context, type).value_or("bytes"), .size = bytesOf(context, type)};
    if (!addComponents(context, type, 0, data.components)) {
        data.components.clear();
        for (std::size_t offset = 0; offset < data.size; ++offset)
            data.components.push_back({Scalar::UChar, offset});
    }
    return data;
}

Parameter parameterOf(const ASTContext& context, const ParmVarDecl* declaration)
{
    const auto type = declaration->getType();
    Parameter parameter{.name = declaration->getNameAsString()};
    if (type->isPointerType()) {
        const auto pointee = type->getPointeeType();
        parameter.kind = isIn(LangAS::opencl_local, pointee) ? ParameterKind::Local : ParameterKind::Buffer;
        parameter.type = dataTypeOf(context, pointee);
        parameter.readOnly = pointee.isConstQualified() || isIn(LangAS::opencl_constant, pointee);
    } else if (type->isOpenCLSpecificType()) {
        // Prints as "__read_only image2d_t".
        const auto name = type.getCanonicalType().getUnqualifiedType().getAsString();
        parameter.type.name = name.substr(name.rfind(' ') + 1);
        parameter.readOnly = name.starts_with("__read_only");
        parameter.kind = kindOfOpaqueType(parameter.type.name);
    } else {
        parameter.type = dataTypeOf(context, type);
    }
    return parameter;
}

} // namespace

std::size_t bytesOf(const ASTContext& context, QualType type)
{
    return type->isIncompleteType() ? 1 : context.getTypeSizeInChars(type).getQuantity();
}

std::optional<Scalar> scalarOf(const ASTContext& context, QualType type)
{
    if (type->isBooleanType())
        return Scalar::Bool;
    if (!type->isIntegerType() && !type->isRealFloatingType())
        return std::nullopt;
    const auto bytes = bytesOf(context, type);
    const auto among = [&](std::initializer_list<Scalar> family) -> std::optional<Scalar> {
        const auto* found = std::ranges::find(family, bytes, sizeOf);
        return found == family.end() ? std::nullopt : std::optional(*found);
    };
    if (type->isRealFloatingType())
        return among({Scalar::Half, Scalar::Float, Scalar::Double});
    if (type->isSignedIntegerOrEnumerationType())
        return among({Scalar::Char, Scalar::Short, Scalar::Int, Scalar::Long});
    return among({Scalar::UChar, Scalar::UShort, Scalar::UInt, Scalar::ULong});
}

std::string_view addressSpaceOf(QualType type)
{
    switch (type.getCanonicalType().getAddressSpace()) {
    case LangAS::opencl_global: return "__global";
    case LangAS::opencl_local: return "__local";
    case LangAS::opencl_constant: return "__constant";
    case LangAS::opencl_private: return "__private";
    default: return "";
    }
}

bool hasPart(QualType type, const std::function<bool(QualType)>& test)
{
    if (test(type))
        return true;
    if (const auto* array = type->getAsArrayTypeUnsafe())
        return hasPart(array->getElementType(), test);
    const auto* record = type->getAsRecordDecl();
    return record
        && llvm::any_of(record->fields(), [&](const FieldDecl* field) { return hasPart(field->getType(), test); });
}

std::optional<std::string> declarationOf(const ASTContext& context, QualType type, const std::string& name)
{
    return declare(context, type, "", name);
}

Signature signatureOf(const Source& source, const FunctionDecl* kernel)
{
    Signature signature{.name = kernel->getNameAsString(), .where = source.lineOf(kernel->getLocation())};
    for (const auto* parameter : kernel->parameters())
        signature.parameters.push_back(parameterOf(source.context(), parameter));
    signature.requiredLocal = requiredLocalSizeOf(kernel);
    return signature;
}

} // namespace leash::rewriter
