#pragma once

#include <QWidget>

#include <functional>

class QLineEdit;

namespace leash::ui {

class CodeView;
class Label;

/// Finds and replaces in whichever file is in view. Case counts, as it does in the code.
class FindBar : public QWidget {
    Q_OBJECT

public:
    explicit FindBar(std::function<CodeView*()> currentView);

    void open();

private:
    enum class Direction { Here, Next, Previous };

    void find(Direction direction);
    void replaceOne();
    void replaceAll();

    std::function<CodeView*()> m_currentView;
    QLineEdit* m_wanted;
    QLineEdit* m_replacement;
    Label* m_outcome;
};

} // namespace leash::ui
