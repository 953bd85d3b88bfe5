#include "ui/editor/FindBar.h"

#include "ui/base/Widgets.h"
#include "ui/editor/CodeView.h"

#include <QtWidgets>

namespace leash::ui {

FindBar::FindBar(std::function<CodeView*()> currentView)
    : m_currentView(std::move(currentView))
    , m_wanted(new QLineEdit)
    , m_replacement(new QLineEdit)
    , m_outcome(new Label({}, Tone::Muted))
{
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    const auto addField = [&](QLineEdit* field, const char* name, const QString& purpose) {
        field->setObjectName(name);
        field->setPlaceholderText(purpose);
        field->setAccessibleName(purpose);
        row->addWidget(field, 1);
    };
    const auto addButton = [&](const char* name, const QString& text, const QKeySequence& keys, auto act) {
        auto* action = makeAction(this, name, text, {keys});
        connect(action, &QAction::triggered, this, act);
        row->addWidget(buttonFor(action));
    };
    addField(m_wanted, "wanted", tr("Find"));
    addButton("findPrevious", tr("Previous"), tr("Shift+F3"), [this] { find(Direction::Previous); });
    addButton("findNext", tr("Next"), tr("F3"), [this] { find(Direction::Next); });
    addField(m_replacement, "replacement", tr("Replace with"));
    addButton("replaceAll", tr("All"), tr("Ctrl+Alt+Return"), [this] { replaceAll(); });
    row->addWidget(m_outcome);
    addButton("closeFind", tr("Close"), tr("Esc"), [this] {
        hide();
        if (auto* view = m_currentView())
            view->setFocus();
    });
    hide();

    connect(m_wanted, &QLineEdit::textEdited, this, [this] { find(Direction::Here); });
    connect(m_wanted, &QLineEdit::returnPressed, this, [this] { find(Direction::Next); });
    connect(m_replacement, &QLineEdit::returnPressed, this, &FindBar::replaceOne);
}

void FindBar::open()
{
    if (const auto* view = m_currentView(); view && view->hasSelectedText())
        m_wanted->setText(view->selectedText());
    m_outcome->clear();
    show();
    m_wanted->selectAll();
    m_wanted->setFocus();
}

void FindBar::find(Direction direction)
{
    auto* view = m_currentView();
    if (!view)
        return;
    int line = 0;
    int index = 0;
    const auto edge = direction == Direction::Next ? CodeView::SCI_GETSELECTIONEND : CodeView::SCI_GETSELECTIONSTART;
    view->lineIndexFromPosition(static_cast<int>(view->SendScintilla(edge)), &line, &index);
    const bool isFound =
        view->findFirst(m_wanted->text(), false, true, false, true, direction != Direction::Previous, line, index);
    m_outcome->setText(isFound || m_wanted->text().isEmpty() ? "" : tr("not found"));
}

void FindBar::replaceOne()
{
    if (auto* view = m_currentView(); view && view->hasSelectedText() && view->selectedText() == m_wanted->text())
        view->replaceSelectedText(m_replacement->text());
    find(Direction::Next);
}

void FindBar::replaceAll()
{
    auto* view = m_currentView();
    if (!view || m_wanted->text().isEmpty())
        return;
    auto text = view->text();
    const auto count = text.count(m_wanted->text());
    if (count > 0)
        view->replaceText(text.replace(m_wanted->text(), m_replacement->text()));
    m_outcome->setText(tr("%1 replaced").arg(count));
}

} // namespace leash::ui
