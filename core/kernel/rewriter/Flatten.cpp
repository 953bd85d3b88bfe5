#include "core/kernel/rewriter/Flatten.h"

#include "core/base/Files.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/rewriter/ClangVersions.h"
#include "core/kernel/rewriter/Frontend.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <fmt/format.h>

namespace leash::rewriter {
namespace {

using clang::Preprocessor;
using clang::Token;
namespace tok = clang::tok;

constexpr std::string_view hintOpening = " /*hint ";
/// Where a request's own headers seem to be.
constexpr auto headersFolder = "/<headers>";
constexpr std::size_t mostTokens = 2'000'000;

/// `__has_builtin(x)` and its kin become the name `__has_builtin__of__x`, which is a question like any other.
constexpr std::array featureTests{"__has_builtin", "__has_attribute", "__has_feature", "__has_extension"};
constexpr std::string_view featureJoint = "__of__";

bool isNumeric(std::string_view expansion)
{
    bool inNumber = false;
    for (const unsigned char c : expansion) {
        const bool isWordCharacter = std::isalnum(c) || c == '_' || c == '.';
        if (c == '"' || (isWordCharacter && !inNumber && !std::isdigit(c)))
            return false;
        inNumber = isWordCharacter;
    }
    return true;
}

std::string predefinesFor(const ToolRequest& request)
{
    std::string text;
    for (const auto* test : featureTests)
        text += fmt::format("#undef {0}\n#define {0}(x) {0}{1}##x\n", test, featureJoint);
    for (auto [name, expansion] : request.macros) {
        if (const auto bracket = name.find('('); bracket != std::string::npos)
            text += fmt::format("#define {}{}{} {}\n", name.substr(0, bracket), featureJoint,
                                name.substr(bracket + 1, name.size() - bracket - 2), expansion.value_or("0"));
        else if (expansion) // what only the device's compiler understands is defined as itself, and so is left alone
            text += fmt::format("#define {} {}\n", name, isNumeric(*expansion) ? *expansion : name);
    }
    for (const auto& [name, value, undefines] : BuildOptions(request.options).definitions)
        text += undefines ? fmt::format("#undef {}\n", name) : fmt::format("#define {} {}\n", name, value);
    return text;
}

std::string questionFor(const std::string& name)
{
    const auto joint = name.find(featureJoint);
    if (joint == std::string::npos)
        return name;
    return fmt::format("{}({})", name.substr(0, joint), name.substr(joint + featureJoint.size()));
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> filesFor(const ToolRequest& request)
{
    const auto headers = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
    files->pushOverlay(headers);
    for (const auto& [name, text] : request.headers)
        headers->addFile((fs::path(headersFolder) / name).string(), 0, llvm::MemoryBuffer::getMemBufferCopy(text));
    return files;
}

/// Drivers differ in whether they look for a header in the current folder before those that -I names.
std::optional<std::string> ambiguousHeader(const clang::SourceManager& sources, const ToolRequest& request)
{
    for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file) {
        auto name = fs::path(file->first.getName().str()).lexically_normal();
        const auto text = name.is_relative() && *name.begin() != ".." ? tryReadFile(name) : std::nullopt;
        for (const auto& folder : text ? BuildOptions(request.options).includeFolders : std::vector<std::string>{}) {
            const auto other = tryReadFile(folder / name);
            if (other == text)
                break;
            if (other)
                return name;
        }
    }
    return std::nullopt;
}

/// Notes the undefined names that conditions ask about.
class QuestionCollector : public clang::PPCallbacks {
public:
    explicit QuestionCollector(std::set<std::string>& names)
        : m_names(names)
    {
    }

    using Definition = const clang::MacroDefinition&;
    void Defined(const Token& name, Definition macro, clang::SourceRange) override { ask(name, macro); }
    void Ifdef(clang::SourceLocation, const Token& name, Definition macro) override { ask(name, macro); }
    void Ifndef(clang::SourceLocation, const Token& name, Definition macro) override { ask(name, macro); }
    void Elifdef(clang::SourceLocation, const Token& name, Definition macro) override { ask(name, macro); }
    void Elifndef(clang::SourceLocation, const Token& name, Definition macro) override { ask(name, macro); }
    using PPCallbacks::Elifdef;
    using PPCallbacks::Elifndef;

private:
    void ask(const Token& name, Definition macro)
    {
        if (!macro)
            m_names.insert(name.getIdentifierInfo()->getName().str());
    }

    std::set<std::string>& m_names;
};

class Printer {
public:
    Printer(Preprocessor& preprocessor, FlatSource& flat)
        : m_preprocessor(preprocessor)
        , m_flat(flat)
    {
    }

    void printAll(std::size_t mostFromMacro)
    {
        std::size_t count = 0;
        for (auto token = next(); token.isNot(tok::eof); token = next()) {
            if (++count > mostTokens || m_expanded > mostFromMacro) {
                m_flat.errors.push_back(
                    {lineOf(token), fmt::format("the source expands to over {} tokens", count - 1)});
                m_flat.isTooLarge = true;
                return;
            }
            if (token.is(tok::kw___attribute))
                printAttribute(token);
            else
                print(token);
        }
        m_flat.text += '\n';
    }

    void printPragma(std::string words, Token token)
    {
        const auto where = lineOf(token);
        const auto first = token.is(tok::eod) ? "" : m_preprocessor.getSpelling(token);
        const bool isHint = first == "unroll" || first == "nounroll" || (words == "clang " && first == "loop");
        while (token.isNot(tok::eod)) {
            words += m_preprocessor.getSpelling(token) + ' ';
            isHint ? m_preprocessor.Lex(token) : m_preprocessor.LexUnexpandedToken(token);
        }
        if (isHint) {
            m_hint = words;
            return;
        }
        m_flat.text += fmt::format("\n#pragma {}{}", words, lineDirective(where));
        m_line = where;
        m_place = {};
    }

private:
    Token next()
    {
        Token token;
        m_preprocessor.Lex(token);
        return token;
    }

    SourceLine lineOf(const Token& token) const
    {
        return lineAt(m_preprocessor.getSourceManager(), token.getLocation());
    }

    void countExpansion()
    {
        auto& largest = m_flat.largestMacro;
        if (++m_expanded <= largest.tokens)
            return;
        if (m_place != std::exchange(m_largestUse, m_place)) {
            llvm::SmallString<32> buffer;
            largest = {m_preprocessor.getSpelling(m_place, buffer).str(), m_line};
        }
        largest.tokens = m_expanded;
    }

    void moveTo(const SourceLine& where)
    {
        if (where.file != m_line.file || where.line < m_line.line || where.line > m_line.line + 50)
            m_flat.text += lineDirective(where);
        else
            m_flat.text.append(where.line - m_line.line, '\n');
        m_line = where;
    }

    void print(const Token& token)
    {
        // All that one use of a macro expands to is on one line.
        const auto place = m_preprocessor.getSourceManager().getExpansionLoc(token.getLocation());
        if (place != std::exchange(m_place, place)) {
            moveTo(lineOf(token));
            m_expanded = 0;
        }
        if (token.getLocation().isMacroID())
            countExpansion();
        llvm::SmallString<32> buffer;
        m_flat.text += ' ';
        m_flat.text += m_preprocessor.getSpelling(token, buffer);

        const bool isLoop = token.isOneOf(tok::kw_for, tok::kw_while, tok::kw_do);
        m_flat.hasLoops |= isLoop || token.is(tok::kw_goto);
        if (const auto hint = std::exchange(m_hint, ""); isLoop && !hint.empty())
            m_flat.text += fmt::format("{}{}*/", hintOpening, hint);
    }

    void printAttribute(const Token& keyword)
    {
        std::vector tokens{keyword};
        int depth = 0;
        do {
            tokens.push_back(next());
            depth += tokens.back().is(tok::l_paren) - tokens.back().is(tok::r_paren);
        } while (depth > 0 && tokens.back().isNot(tok::eof));

        constexpr std::size_t name = 3; // __attribute__ ( ( name … ) )
        if (tokens.size() > name + 2 && m_preprocessor.getSpelling(tokens[name]) == "opencl_unroll_hint") {
            m_hint = "unroll ";
            for (std::size_t i = name + 1; i + 2 < tokens.size(); ++i)
                m_hint += m_preprocessor.getSpelling(tokens[i]) + ' ';
            return;
        }
        for (const auto& token : tokens)
            print(token);
    }

    Preprocessor& m_preprocessor;
    FlatSource& m_flat;
    SourceLine m_line;
    clang::SourceLocation m_place; // of the last token printed
    std::string m_hint;
    clang::SourceLocation m_largestUse;
    std::size_t m_expanded = 0; // tokens that have come from m_place
};

/// Receives every pragma of a namespace that the preprocessor does not act on itself.
class PragmaForwarder : public clang::PragmaHandler {
public:
    PragmaForwarder(Printer& printer, std::string prefix)
        : m_printer(printer)
        , m_prefix(std::move(prefix))
    {
    }

    void HandlePragma(Preprocessor&, clang::PragmaIntroducer, Token& first) override
    {
        m_printer.printPragma(m_prefix, first);
    }

private:
    Printer& m_printer;
    std::string m_prefix;
};

} // namespace

FlatSource flatten(const ToolRequest& request)
{
    const auto folder = fs::path(request.path).parent_path();
    std::vector<std::string> arguments{"-Wundef", "-I", headersFolder, "-I", folder / "."};
    for (const auto& include : BuildOptions(request.options).includeFolders)
        arguments.insert(arguments.end(), {"-I", folder / include});

    Diagnoses diagnoses;
    const auto compiler = compilerFor(invocationFor(request, request.source, arguments), diagnoses, filesFor(request));
    compiler->createPreprocessor(clang::TU_Complete);
    compiler->InitializeSourceManager(compiler->getFrontendOpts().Inputs.front());

    FlatSource flat;
    std::set<std::string> asked;
    auto& preprocessor = compiler->getPreprocessor();
    Printer printer(preprocessor, flat);
    preprocessor.setPredefines(predefinesFor(request));
    preprocessor.addPPCallbacks(std::make_unique<QuestionCollector>(asked));
    preprocessor.AddPragmaHandler(new PragmaForwarder(printer, ""));
    for (const std::string space : {"clang", "GCC"})
        preprocessor.AddPragmaHandler(space, new PragmaForwarder(printer, space + ' '));
    preprocessor.EnterMainSourceFile();
    printer.printAll(request.mostMacroTokens);

    flat.errors.insert(flat.errors.end(), diagnoses.errors.begin(), diagnoses.errors.end());
    if (const auto header = folder.empty() ? ambiguousHeader(compiler->getSourceManager(), request) : std::nullopt)
        flat.errors.push_back({{request.path, 1}, fmt::format("there are two headers named {}", *header)});
    for (const auto& [name, where] : diagnoses.unknownInConditions) {
        asked.insert(questionFor(name));
        const auto known = request.macros.find(name);
        if (known != request.macros.end() && known->second && !isNumeric(*known->second))
            flat.errors.push_back({where, fmt::format("only the device's compiler can evaluate {}", name)});
    }
    for (const auto& name : asked) {
        if (!request.macros.contains(name))
            flat.macroQuestions.insert(name);
    }
    return flat;
}

std::string_view hintOf(std::string_view loopText)
{
    const auto rest = loopText.substr(std::min(loopText.find(' '), loopText.size()));
    return rest.starts_with(hintOpening) ? rest.substr(0, rest.find("*/") + 2) : "";
}

std::string withLoopPragmas(std::string text)
{
    for (const std::string keyword : {"for", "while", "do"}) {
        const auto opening = keyword + std::string(hintOpening);
        for (auto at = text.find(opening); at != std::string::npos; at = text.find(opening, at + 1)) {
            const auto words = at + opening.size();
            const auto end = text.find("*/", words);
            text.replace(at, end + 2 - at, fmt::format("_Pragma(\"{}\") {}", text.substr(words, end - words), keyword));
        }
    }
    return text;
}

std::string lineDirective(const SourceLine& line)
{
    return fmt::format("\n#line {} \"{}\"\n", std::max(line.line, 1U), clang::Lexer::Stringify(line.file));
}

} // namespace leash::rewriter
