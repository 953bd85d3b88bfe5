#pragma once

#include <QPlainTextEdit>
#include <QTimer>

namespace leash::ui {

/// Read-only plain text of any length. It is filled a little at a time, and only while it can be seen.
class ListingView : public QPlainTextEdit {
public:
    enum class Kind {
        Summary,    // its first line stands out
        Code,       // "=== name" begins a file
        Difference, // as Code, and "+" and "-" begin lines that came and went
    };

    ListingView(const char* name, const QString& title, Kind kind);

    void display(std::string text);

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void fillSome();

    std::string m_text;
    std::size_t m_filled = 0;
    QTimer m_fillMore;
};

} // namespace leash::ui
