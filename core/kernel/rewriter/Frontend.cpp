#include "core/kernel/rewriter/Frontend.h"

#include "core/base/Text.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/rewriter/ClangVersions.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/IdentifierTable.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace leash::rewriter {
namespace {

std::string nameIn(const clang::Diagnostic& diagnostic)
{
    if (diagnostic.getArgKind(0) == clang::DiagnosticsEngine::ak_identifierinfo)
        return diagnostic.getArgIdentifier(0)->getName().str();
    const auto& sources = diagnostic.getSourceManager();
    const std::string_view rest = sources.getCharacterData(sources.getSpellingLoc(diagnostic.getLocation()));
    const auto end = std::ranges::find_if(rest, [](unsigned char c) { return !std::isalnum(c) && c != '_'; });
    return {rest.begin(), end};
}

} // namespace

SourceLine lineAt(const clang::SourceManager& sources, clang::SourceLocation location)
{
    const auto place = sources.getPresumedLoc(sources.getExpansionLoc(location));
    return place.isValid() ? SourceLine{place.getFilename(), place.getLine()} : SourceLine{};
}

void Diagnoses::HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic)
{
    const auto where =
        diagnostic.hasSourceManager() ? lineAt(diagnostic.getSourceManager(), diagnostic.getLocation()) : SourceLine{};
    const auto id = diagnostic.getID();
    if (id == clang::diag::warn_pp_undef_identifier)
        unknownInConditions.emplace(nameIn(diagnostic), where);
    if (id == clang::diag::err_undeclared_var_use)
        unknownInCode.insert(nameIn(diagnostic));
    if (level < clang::DiagnosticsEngine::Error || id == clang::diag::fatal_too_many_errors)
        return;

    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    errors.push_back({where, text.str().str()});
}

std::shared_ptr<clang::CompilerInvocation> invocationFor(const ToolRequest& request, const std::string& text,
                                                         const std::vector<std::string>& extraArguments)
{
    std::vector<std::string> words{"-triple",
                                   request.addressBits == 32 ? "spir" : "spir64",
                                   "-x",
                                   "cl",
                                   "-cl-std=CL1.2",
                                   "-nostdsysteminc",
                                   "-nobuiltininc",
                                   "-fno-spell-checking",
                                   "-fgnuc-version=4.2.1",
                                   "-fgnu-keywords",
                                   "-ferror-limit",
                                   "20"};
    for (const auto& flag : BuildOptions(request.options).compilerFlags) {
        if (flag.starts_with("-cl-std=") || flag.starts_with("-cl-ext=") || flag == "-cl-single-precision-constant")
            words.push_back(flag);
        // Clang's own header turns some features on again, unless it is told not to.
        for (const auto change : flag.starts_with("-cl-ext=") ? split(flag, ',') : std::vector<std::string_view>{}) {
            if (change.starts_with("-__opencl_c_"))
                words.push_back("-D__undef_" + std::string(change.substr(1)));
        }
    }
    if (!request.hasDoubles)
        words.emplace_back("-cl-ext=-cl_khr_fp64,-__opencl_c_fp64");
    words.insert(words.end(), extraArguments.begin(), extraArguments.end());
    words.push_back(request.path);

    std::vector<const char*> arguments;
    arguments.reserve(words.size());
    for (const auto& word : words)
        arguments.push_back(word.c_str());

    // A bad -cl-std is the driver's to report.
    auto invocation = invocationFromArguments(arguments);
    invocation->getPreprocessorOpts().addRemappedFile(
        request.path, llvm::MemoryBuffer::getMemBufferCopy(text, request.path).release());
    return invocation;
}

} // namespace leash::rewriter
