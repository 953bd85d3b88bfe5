#pragma once

#include <QTextBrowser>

namespace leash::ui {

/// Shows a page of the manual, which is built into the program, and follows its links.
class ManualPage : public QTextBrowser {
public:
    ManualPage();

    /// `link` is as another page would have it: "window.md#keys".
    static QUrl urlOf(const QString& link);
    static QString markdownOf(const QUrl& url);

    QVariant loadResource(int type, const QUrl& name) override;

private:
    void polishPage();
};

} // namespace leash::ui
