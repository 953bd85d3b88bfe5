#include "ui/results/BufferViews.h"

#include "core/base/Text.h"
#include "core/jobs/file/Png.h"
#include "core/jobs/results/ResultKeeper.h"
#include "ui/base/Widgets.h"
#include "ui/results/HistogramView.h"
#include "ui/results/LinePlot.h"
#include "ui/results/NumberTable.h"
#include "ui/results/PictureView.h"

#include <QtWidgets>

namespace leash::ui {

BufferViews::BufferViews()
    : m_tabRow(new QWidget)
    , m_tabMenu(new QToolButton)
    , m_stack(new QStackedWidget)
    , m_pictureView(new PictureView)
    , m_line(new LinePlot)
    , m_histogram(new HistogramView)
    , m_table(new NumberTable)
    , m_differences(new QTreeWidget)
    , m_component(new QComboBox)
    , m_width(new QSpinBox)
    , m_logarithmic(new QCheckBox(tr("Log")))
    , m_goTo(new QLineEdit)
    , m_readout(new Label({}, Tone::Muted))
{
    layOut();
    const auto readOut = [this](std::uint64_t element) { m_readout->setText(qtText(selection().describe(element))); };
    connect(m_pictureView, &PictureView::pointedAt, this, readOut);
    connect(m_line, &LinePlot::pointedAt, this, readOut);
    connect(m_table, &NumberTable::pointedAt, this, readOut);
    connect(m_histogram, &HistogramView::pointedAt, m_readout, &QLabel::setText);
    connect(m_component, &QComboBox::activated, this, &BufferViews::applyChoices);
    connect(m_logarithmic, &QCheckBox::toggled, this, &BufferViews::applyChoices);
    connect(m_width, &QSpinBox::valueChanged, this, [this] {
        const bool hadWidth = selection().buffer.width.has_value();
        applyChoices();
        if (!hadWidth && m_stack->currentIndex() == LineTab)
            turnTo(PictureTab);
    });
    connect(m_goTo, &QLineEdit::returnPressed, this, [this] {
        const auto index = parseNumber<std::uint64_t>(m_goTo->text().remove(QRegularExpression("[ ,_]")).toStdString());
        if (index && *index < m_buffer.count)
            goTo(*index, 0);
        else
            m_readout->setText(tr("An index is from 0 to %1").arg(m_buffer.count - 1));
    });
    connect(m_differences, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem* item) {
        const auto index = item->data(0, Qt::UserRole).toULongLong();
        goTo(index / m_buffer.summaries.size(), index % m_buffer.summaries.size());
    });
}

void BufferViews::layOut()
{
    auto* tooLarge = new Label(tr("Only this buffer's summary was kept. A job keeps at most %1 of results, and only "
                                  "what the disk has room for. Use `save` in the job file to have all of it.")
                                   .arg(qtText(formatBytes(mostKeptBytes))),
                               Tone::Muted);
    tooLarge->setAlignment(Qt::AlignCenter);
    tooLarge->setWordWrap(true);
    for (auto* view : QWidgetList{m_pictureView, m_line, m_histogram, m_table, m_differences, tooLarge})
        m_stack->addWidget(view);

    auto* buttons = new QHBoxLayout(m_tabRow);
    buttons->setContentsMargins({});
    buttons->setSpacing(2);
    for (const auto& [name, text] : {std::pair("picture", tr("Picture")),
                                     {"line", tr("Line")},
                                     {"histogram", tr("Histogram")},
                                     {"table", tr("Table")},
                                     {"differences", tr("Differences")}}) {
        const auto view = static_cast<View>(m_tabs.actions().size());
        auto* tab = m_tabs.addAction(text);
        tab->setObjectName(name);
        tab->setCheckable(true);
        connect(tab, &QAction::triggered, this, [this, view] { turnTo(view); });
        auto* button = buttonFor(tab);
        button->setAutoRaise(true);
        buttons->addWidget(button);
    }
    m_tabMenu->setAccessibleName(tr("View"));
    m_tabMenu->setPopupMode(QToolButton::InstantPopup);
    m_tabMenu->addActions(m_tabs.actions());
    auto* tabs = new QHBoxLayout;
    tabs->addWidget(m_tabRow);
    tabs->addWidget(m_tabMenu);
    m_component->setObjectName("component");
    m_component->setAccessibleName(tr("Component"));
    m_logarithmic->setToolTip(tr("Spread the low values over more of the colours, or of the height"));
    tabs->addStretch();
    tabs->addWidget(m_logarithmic);
    tabs->addWidget(m_component);

    m_differences->setObjectName("differenceList");
    m_differences->setAccessibleName(tr("Differences"));
    m_differences->setHeaderLabels({tr("Place"), tr("Is"), tr("Expected")});
    m_differences->header()->setSectionResizeMode(QHeaderView::Stretch);
    m_differences->setRootIsDecorated(false);
    m_differences->setFrameShape(QFrame::NoFrame);
    m_differences->viewport()->setAutoFillBackground(false);

    m_readout->setObjectName("readout");
    m_readout->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_readout->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_width->setObjectName("width");
    m_width->setAccessibleName(tr("Width"));
    m_width->setPrefix(tr("width "));
    m_width->setSpecialValueText(tr("no width"));
    m_width->setToolTip(tr("Elements in a row. With a width, a buffer can be shown as a picture."));
    m_width->setKeyboardTracking(false);
    m_goTo->setObjectName("goTo");
    m_goTo->setPlaceholderText(tr("Go to index"));
    m_goTo->setAccessibleName(m_goTo->placeholderText());
    m_goTo->setMaximumWidth(fontMetrics().horizontalAdvance('0') * 13);
    auto* footer = new QHBoxLayout;
    footer->addWidget(m_readout, 1);
    footer->addWidget(m_goTo);
    footer->addWidget(m_width);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addLayout(tabs);
    column->addWidget(m_stack, 1);
    column->addLayout(footer);
}

void BufferViews::resizeEvent(QResizeEvent* event)
{
    const bool hasRoom =
        width() > m_tabRow->sizeHint().width() + m_logarithmic->sizeHint().width() + m_component->sizeHint().width();
    m_tabRow->setVisible(hasRoom);
    m_tabMenu->setVisible(!hasRoom);
    QWidget::resizeEvent(event);
}

void BufferViews::display(const KeptBuffer& buffer)
{
    // After another run of the same job, the user wants to look at it in the same way.
    const bool isSameKind = buffer.name == m_buffer.name && buffer.type.name == m_buffer.type.name
        && buffer.count == m_buffer.count && buffer.width == m_buffer.width;
    m_buffer = buffer;
    if (!isSameKind) {
        const QSignalBlocker once(m_width);
        m_width->setMaximum(static_cast<int>(std::min<std::uint64_t>(buffer.count, INT_MAX)));
        m_width->setValue(static_cast<int>(buffer.width.value_or(0)));
        m_component->clear();
        m_component->addItem(tr("all"));
        for (std::size_t component = 0; component < buffer.summaries.size(); ++component)
            m_component->addItem(qtText(buffer.suffixOf(component)));
        m_component->setVisible(buffer.summaries.size() > 1);
    }
    listDifferences();
    applyChoices();
    constexpr std::uint64_t fewNumbers = 8;
    if (!isSameKind || m_stack->currentIndex() == TooLarge)
        turnTo(m_differences->topLevelItemCount() > 0 ? DifferencesTab
                   : buffer.count <= fewNumbers       ? TableTab
                                                      : PictureTab);
}

void BufferViews::applyChoices()
{
    auto& selection = m_picture.selection = {m_buffer};
    selection.buffer.width = m_width->value() > 0 ? std::optional(m_width->value()) : std::nullopt;
    if (m_component->currentIndex() > 0)
        selection.component = m_component->currentIndex() - 1;
    m_picture.isLogarithmic = m_logarithmic->isChecked();

    const bool isKept = m_buffer.contents != nullptr;
    const std::array areUsable{isKept && selection.buffer.width, isKept, isKept, isKept,
                               m_differences->topLevelItemCount() > 0};
    for (std::size_t view = 0; view < areUsable.size(); ++view)
        m_tabs.actions().at(static_cast<qsizetype>(view))->setEnabled(areUsable.at(view));
    for (auto* field : QWidgetList{m_width, m_goTo, m_component})
        field->setEnabled(isKept);
    m_pictureView->display(m_picture);
    m_line->display(selection);
    m_histogram->display(selection, m_picture.isLogarithmic);
    m_table->display(isKept ? selection : BufferSelection{});
    turnTo(static_cast<View>(m_stack->currentIndex()));
}

/// Or to the next best, if that one has nothing to show.
void BufferViews::turnTo(View view)
{
    const auto isUsable = [this](View each) { return each == TooLarge || m_tabs.actions().at(each)->isEnabled(); };
    const std::array choices{view, PictureTab, LineTab, TooLarge};
    view = *std::ranges::find_if(choices, isUsable);
    m_stack->setCurrentIndex(view);
    if (view != TooLarge) {
        m_tabs.actions().at(view)->setChecked(true);
        m_tabMenu->setText(m_tabs.checkedAction()->text());
    }
    m_logarithmic->setVisible(view == PictureTab || view == HistogramTab);

    const auto& verification = m_buffer.verification;
    if (view == DifferencesTab && verification && verification->wrong > verification->first.size())
        m_readout->setText(
            tr("The first %1 of %2").arg(verification->first.size()).arg(qtText(formatCount(verification->wrong))));
    else
        m_readout->setText(view <= LineTab ? tr("Scroll to zoom, drag to move, double-click for all") : "");
}

void BufferViews::listDifferences()
{
    m_differences->clear();
    const auto components = m_buffer.summaries.size();
    const auto verification = m_buffer.verification.value_or(Verification{});
    // `expect` goes by number, and channels that were made into pixels are counted in the same order.
    for (const auto& [index, found, wanted] : verification.first) {
        const auto place =
            fmt::format("{}[{}]{}", m_buffer.name, index / components, m_buffer.suffixOf(index % components));
        auto* item = new QTreeWidgetItem(m_differences, {qtText(place), qtText(found), qtText(wanted)});
        item->setData(0, Qt::UserRole, static_cast<qulonglong>(index));
    }
}

void BufferViews::goTo(std::uint64_t element, std::size_t component)
{
    turnTo(TableTab);
    m_table->goTo(element, component);
    m_table->setFocus();
}

std::function<QImage()> BufferViews::imageMaker() const
{
    auto* plot = qobject_cast<Plot*>(m_stack->currentWidget());
    if (selection().buffer.width && !plot)
        return [picture = m_picture] { return picture.render(picture.rect(), 1); };
    return [image = (plot ? plot : m_line)->toPixmap(0, 0, 2).toImage()] { return image; };
}

bool BufferViews::showsOwnPixels() const
{
    const auto& [buffer, component] = selection();
    return isPixelType(buffer.type) && buffer.width && buffer.count % *buffer.width == 0 && !component
        && !m_picture.isLogarithmic && !qobject_cast<Plot*>(m_stack->currentWidget());
}

} // namespace leash::ui
