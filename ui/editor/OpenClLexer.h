#pragma once

#include <Qsci/qscilexercpp.h>

namespace leash::ui {

/// C, with OpenCL's keywords, types and built-in functions.
class OpenClLexer : public QsciLexerCPP {
public:
    explicit OpenClLexer(QObject* owner);

    /// Its keywords, types, functions and constants.
    static const QStringList& builtIns();

    const char* language() const override { return "OpenCL C"; }
    const char* keywords(int set) const override;
};

} // namespace leash::ui
