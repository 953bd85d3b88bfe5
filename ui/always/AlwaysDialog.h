#pragma once

#include "ui/base/Widgets.h"

#include <QDialog>

class QCheckBox;
class QDialogButtonBox;
class QLineEdit;

namespace leash::ui {

class CapField;

/// Has a program always start leashed. It leaves that to `gpuleash always`, so that it takes every option of that.
class AlwaysDialog : public QDialog {
    Q_OBJECT

public:
    AlwaysDialog(QWidget* parent, const std::string& program, std::vector<std::string> options);

    /// Above the fields.
    void explain(const QString& text);
    void accept() override;

signals:
    void added();

private:
    void takeOptions(std::vector<std::string> options);
    std::vector<std::string> arguments() const;
    void conclude(const QStringList& warnings);
    void say(const QString& text, Tone tone);

    Label* m_explanation;
    QLineEdit* m_program;
    CapField* m_cap;
    QCheckBox* m_holdsGraphics;
    QLineEdit* m_more;
    Label* m_message;
    QDialogButtonBox* m_buttons;
};

} // namespace leash::ui
