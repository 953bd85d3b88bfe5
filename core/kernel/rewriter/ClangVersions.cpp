#include "core/kernel/rewriter/ClangVersions.h"

#include <clang/Basic/Version.h>

namespace leash::rewriter {

std::shared_ptr<CompilerInvocation> invocationFromArguments(llvm::ArrayRef<const char*> arguments)
{
#if CLANG_VERSION_MAJOR >= 22
    DiagnosticOptions options;
#else
    auto* options = new DiagnosticOptions;
#endif
    DiagnosticsEngine ignored(new DiagnosticIDs, options, new IgnoringDiagConsumer);
    auto invocation = std::make_shared<CompilerInvocation>();
    CompilerInvocation::CreateFromArgs(*invocation, arguments, ignored);
    return invocation;
}

std::unique_ptr<ASTUnit> parseUnit(const std::shared_ptr<CompilerInvocation>& invocation, DiagnosticConsumer& diagnoses)
{
    const auto containers = std::make_shared<PCHContainerOperations>();
#if CLANG_VERSION_MAJOR >= 22
    const auto options = std::make_shared<DiagnosticOptions>(invocation->getDiagnosticOpts());
    const auto engine =
        CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(), *options, &diagnoses, false);
    return ASTUnit::LoadFromCompilerInvocation(invocation, containers, options, engine, new FileManager({}));
#else
    const auto engine = CompilerInstance::createDiagnostics(&invocation->getDiagnosticOpts(), &diagnoses, false);
    return ASTUnit::LoadFromCompilerInvocation(invocation, containers, engine, new FileManager({}));
#endif
}

std::unique_ptr<CompilerInstance> compilerFor(const std::shared_ptr<CompilerInvocation>& invocation,
                                              DiagnosticConsumer& diagnoses,
                                              const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>& files)
{
#if CLANG_VERSION_MAJOR >= 22
    auto compiler = std::make_unique<CompilerInstance>(invocation);
    compiler->setVirtualFileSystem(files);
    compiler->createDiagnostics(&diagnoses, false);
    compiler->createFileManager();
    compiler->createSourceManager();
#else
    auto compiler = std::make_unique<CompilerInstance>();
    compiler->setInvocation(invocation);
    compiler->createDiagnostics(&diagnoses, false);
    compiler->createSourceManager(*compiler->createFileManager(files));
#endif
    compiler->createTarget();
    return compiler;
}

bool hasKernelAttribute(const FunctionDecl* function)
{
#if CLANG_VERSION_MAJOR >= 22
    return function->hasAttr<DeviceKernelAttr>();
#else
    return function->hasAttr<OpenCLKernelAttr>();
#endif
}

std::optional<std::array<std::uint64_t, 3>> requiredLocalSizeOf(const FunctionDecl* kernel)
{
    const auto* required = kernel->getAttr<ReqdWorkGroupSizeAttr>();
    if (!required)
        return std::nullopt;
#if CLANG_VERSION_MAJOR >= 22
    const auto size = [&](const Expr* each) {
        return each->EvaluateKnownConstInt(kernel->getASTContext()).getZExtValue();
    };
#else
    const auto size = [](std::uint64_t each) { return each; };
#endif
    return std::array{size(required->getXDim()), size(required->getYDim()), size(required->getZDim())};
}

} // namespace leash::rewriter
