#include "ui/base/Pages.h"

#include "ui/base/Tabs.h"
#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {

Pages::Pages()
    : m_row(new QHBoxLayout)
    , m_splitter(new QSplitter)
    , m_stack(new QStackedWidget)
    , m_split(makeAction(this, "split", tr("Editor &beside"), {tr("Ctrl+\\")}))
{
    m_split->setCheckable(true);
    addAction(m_split);
    auto* splitButton = buttonFor(m_split);
    splitButton->setAutoRaise(true);
    m_row->setSpacing(2);
    m_row->addStretch();
    m_row->addWidget(splitButton);

    m_splitter->setHandleWidth(8);
    m_splitter->setChildrenCollapsible(false);
    m_splitter->addWidget(m_stack);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(3);
    column->addLayout(m_row);
    column->addWidget(m_splitter, 1);
    connect(m_split, &QAction::toggled, this, &Pages::arrange);
}

QAction* Pages::addPage(QWidget* page, const char* name, const QString& title, const QKeySequence& keys)
{
    m_stack->addWidget(page);
    return addTab(page, name, title, keys);
}

QAction* Pages::addSidePage(QWidget* page, const char* name, const QString& title, const QKeySequence& keys)
{
    m_side = page;
    m_splitter->insertWidget(0, page);
    // On a small screen they squeeze each other, rather than make the window wider than it.
    for (auto* half : QWidgetList{page, m_stack})
        half->setMinimumSize(300, 260);
    return m_sideTab = addTab(page, name, title, keys);
}

QAction* Pages::addTab(QWidget* page, const char* name, const QString& title, const QKeySequence& keys)
{
    auto* tab = m_tabs.addAction(makeAction(this, name, title, {keys}));
    tab->setCheckable(true);
    insertAction(m_split, tab);
    m_row->insertWidget(m_row->count() - 2, new Tab(tab));
    connect(tab, &QAction::triggered, this, [this, page] {
        if (page != m_side)
            m_stack->setCurrentWidget(page);
        arrange();
        page->setFocus();
    });
    return tab;
}

void Pages::arrange()
{
    m_side->setVisible(m_split->isChecked() || m_sideTab->isChecked());
    m_stack->setVisible(m_split->isChecked() || !m_sideTab->isChecked());
}

void Pages::save(QSettings& settings) const
{
    settings.setValue("pages/current", currentName());
    settings.setValue("pages/split", m_split->isChecked());
    settings.setValue("splitters/pages", m_splitter->saveState());
}

void Pages::restore(const QSettings& settings)
{
    if (!m_splitter->restoreState(settings.value("splitters/pages").toByteArray()))
        m_splitter->setSizes({4500, 5500});
    const auto tabs = m_tabs.actions();
    const auto current = std::ranges::find(tabs, settings.value("pages/current").toString(), &QObject::objectName);
    (current == tabs.end() ? tabs.first() : *current)->trigger();
    m_split->setChecked(settings.value("pages/split").toBool());
}

} // namespace leash::ui
