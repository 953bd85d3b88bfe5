#include "ui/help/ManualWindow.h"

#include "ui/base/Widgets.h"
#include "ui/help/ManualPage.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

QUrl pageOf(const QListWidgetItem& item)
{
    return item.data(Qt::UserRole).toUrl();
}

} // namespace

ManualWindow::ManualWindow(QWidget* parent)
    : QDialog(parent)
    , m_search(new QLineEdit)
    , m_contents(new QListWidget)
    , m_page(new ManualPage)
{
    setWindowTitle(tr("GPU Leash manual"));
    resize(QSize(1040, 760).boundedTo(screen()->availableSize() * 0.88));
    m_search->setObjectName("manualSearch");
    m_search->setPlaceholderText(tr("Search"));
    m_search->setToolTip(tr("Lists the pages that have these words. Enter goes to the next place."));
    m_search->setClearButtonEnabled(true);
    m_contents->setObjectName("manualContents");
    m_contents->setAccessibleName(tr("Pages"));
    m_contents->setSpacing(2);
    m_contents->setFixedWidth(fontMetrics().height() * 15);
    m_contents->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    listPages();

    auto* back = makeAction(this, "manualBack", tr("Back"), {QKeySequence::Back});
    back->setEnabled(false);
    auto* find = makeAction(this, "manualFind", tr("Search"), {QKeySequence::Find});
    addAction(find);
    auto* top = new QHBoxLayout;
    top->addWidget(buttonFor(back));
    top->addWidget(m_search);
    auto* grid = new QGridLayout(this);
    grid->addLayout(top, 0, 0);
    grid->addWidget(m_contents, 1, 0);
    grid->addWidget(m_page, 0, 1, 2, 1);
    grid->setColumnStretch(1, 1);

    connect(back, &QAction::triggered, m_page, &QTextBrowser::backward);
    connect(m_page, &QTextBrowser::backwardAvailable, back, &QAction::setEnabled);
    connect(find, &QAction::triggered, m_search, qOverload<>(&QWidget::setFocus));
    connect(m_search, &QLineEdit::textChanged, this, &ManualWindow::search);
    connect(m_search, &QLineEdit::returnPressed, this, &ManualWindow::findNext);
    connect(m_contents, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
        if (!item || pageOf(*item).path() == m_page->source().path())
            return;
        m_page->setSource(pageOf(*item));
        QTimer::singleShot(0, this, [this] { m_page->find(m_search->text()); });
    });
    connect(m_page, &QTextBrowser::sourceChanged, this, [this](const QUrl& url) {
        const QSignalBlocker isOpenAlready(m_contents);
        for (int row = 0; row < m_contents->count(); ++row) {
            if (pageOf(*m_contents->item(row)).path() == url.path())
                m_contents->setCurrentRow(row);
        }
    });
}

/// In the order of the README's table of them.
void ManualWindow::listPages()
{
    auto names = QDir(':' + ManualPage::urlOf({}).path()).entryList(QDir::Files);
    const auto readme = ManualPage::markdownOf(ManualPage::urlOf("../README.md"));
    std::ranges::stable_sort(names, {}, [&](const QString& name) {
        return static_cast<std::size_t>(readme.lastIndexOf("(docs/" + name + ')'));
    });
    names.prepend("../README.md");
    for (const auto& name : names) {
        const auto url = ManualPage::urlOf(name);
        auto* item = new QListWidgetItem(ManualPage::markdownOf(url).section('\n', 0, 0).mid(2), m_contents);
        item->setData(Qt::UserRole, url);
    }
}

void ManualWindow::display(const QString& link)
{
    show();
    raise();
    activateWindow();
    m_search->clear();
    // Once it has its size, and the main window has had a turn.
    QTimer::singleShot(0, this, [this, link] { m_page->setSource(ManualPage::urlOf(link)); });
    m_page->setFocus();
}

void ManualWindow::search()
{
    const auto words = m_search->text().simplified();
    for (int row = 0; row < m_contents->count(); ++row) {
        auto* item = m_contents->item(row);
        item->setHidden(!words.isEmpty()
                        && !ManualPage::markdownOf(pageOf(*item)).simplified().contains(words, Qt::CaseInsensitive));
    }
    if (words.isEmpty())
        return;
    m_page->moveCursor(QTextCursor::Start);
    findNext();
}

void ManualWindow::findNext()
{
    if (m_page->find(m_search->text()))
        return;
    for (int step = 1; step <= m_contents->count(); ++step) {
        auto* item = m_contents->item((m_contents->currentRow() + step) % m_contents->count());
        if (item->isHidden())
            continue;
        if (item != m_contents->currentItem()) {
            m_contents->setCurrentItem(item);
        } else {
            m_page->moveCursor(QTextCursor::Start);
            m_page->find(m_search->text());
        }
        return;
    }
}

} // namespace leash::ui
