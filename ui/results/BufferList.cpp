#include "ui/results/BufferList.h"

#include "core/base/Text.h"
#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

/// A card's text has a line for each of its rows, and a tab between their two halves. A role holds each half's tone.
constexpr int tonesRole = Qt::UserRole;

struct CardHalf {
    QString text;
    Tone tone = Tone::Text;
};

class CardPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        return {0, static_cast<int>(index.data().toString().count('\n') + 1) * option.fontMetrics.height() + 16};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->setBrush(
            tintOf(colorOf(Tone::Accent, option.palette), option.widget->hasFocus() ? 0.22 : 0.11, option.palette));
        if (option.state.testFlag(QStyle::State_Selected))
            painter->drawRoundedRect(option.rect.adjusted(0, 1, 0, -1), 5, 5);

        const auto tones = index.data(tonesRole).toList();
        qsizetype half = 0;
        QRect row(option.rect.left() + 8, option.rect.top() + 8, option.rect.width() - 16, option.fontMetrics.height());
        for (const auto& line : index.data().toString().split('\n')) {
            auto rest = row;
            for (const auto& text : line.split('\t')) {
                painter->setFont(scaledFont(half == 0 ? 1 : 0.92, half == 0 ? QFont::DemiBold : QFont::Normal));
                painter->setPen(colorOf(static_cast<Tone>(tones.at(half++).toInt()), option.palette));
                QRect used;
                // Elided in the middle, since the end of a number can be its exponent.
                painter->drawText(rest, Qt::AlignVCenter | (rest == row ? Qt::AlignLeft : Qt::AlignRight),
                                  painter->fontMetrics().elidedText(text, Qt::ElideMiddle, rest.width()), &used);
                rest.setLeft(used.right() + 8);
            }
            row.translate(0, row.height());
        }
        painter->restore();
    }
};

void addCard(QListWidget& list, const std::vector<std::vector<CardHalf>>& rows)
{
    QStringList lines;
    QVariantList tones;
    for (const auto& row : rows) {
        QStringList halves;
        for (const auto& [text, tone] : row) {
            halves.append(text.simplified());
            tones.append(static_cast<int>(tone));
        }
        lines.append(halves.join('\t'));
    }
    auto* item = new QListWidgetItem(lines.join('\n'), &list);
    item->setData(tonesRole, tones);
    item->setToolTip(plainToolTip(item->text().replace('\t', "   ")));
}

/// Each has a row to itself, since a double's digits fill one.
std::vector<std::vector<CardHalf>> figuresOf(const KeptBuffer& buffer)
{
    const auto all = buffer.summary();
    const auto row = [](const char* name, const std::string& value) {
        return std::vector<CardHalf>{{name, Tone::Muted}, {qtText(value)}};
    };
    const auto asElement = [scalar = buffer.type.commonScalar()](Number number) {
        return scalar ? formatNumber(*scalar, number) : formatNumber(number);
    };
    if (all.finite == 0)
        return {};
    if (all.finite == 1)
        return {row("value", asElement(all.least))};

    Moments moments;
    for (const auto& part : buffer.moments)
        moments.add(part);
    std::vector rows{row("min", asElement(all.least)), row("max", asElement(all.most)),
                     row("mean", formatNumber(buffer.moments.empty() ? all.mean().value_or(0) : moments.mean()))};
    if (!buffer.moments.empty())
        rows.insert(rows.end(),
                    {row("deviation", formatNumber(moments.deviation())), row("sum", formatNumber(moments.sum()))});
    return rows;
}

std::vector<std::vector<CardHalf>> cardOf(const KeptBuffer& buffer)
{
    const auto size = buffer.width ? formatCount(*buffer.width) + " × " + formatCount(buffer.count / *buffer.width)
                                   : formatCount(buffer.count);
    auto rows = figuresOf(buffer);
    rows.insert(rows.begin(), {{qtText(buffer.name)}, {qtText(size + ' ' + buffer.type.name), Tone::Muted}});
    if (const auto all = buffer.summary(); !all.isAllFinite())
        rows.push_back(
            {{qtText(fmt::format("{} NaN, {} inf", formatCount(all.nans), formatCount(all.infinities))), Tone::Bad}});
    if (const auto& verification = buffer.verification; verification && verification->wrong > 0)
        rows.push_back({{qtText(fmt::format("✕ {} of {} not as expected", formatCount(verification->wrong),
                                            formatCount(verification->checked))),
                         Tone::Bad}});
    else if (verification)
        rows.push_back({{QObject::tr("✓ as expected"), Tone::Good}});
    return rows;
}

} // namespace

QString shortText(Number number)
{
    const bool isInteger = number == std::floor(number) && std::abs(number) < 0x1p64L;
    return qtText(isInteger ? formatNumber(number) : fmt::format("{:.6g}", static_cast<double>(number)));
}

BufferList::BufferList()
{
    setObjectName("buffers");
    setAccessibleName(tr("Buffers"));
    setItemDelegate(new CardPainter(this));
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollMode(ScrollPerPixel);
    viewport()->setAutoFillBackground(false);

    auto* copy = new QAction(tr("Copy the figures"), this);
    connect(copy, &QAction::triggered, this,
            [this] { QGuiApplication::clipboard()->setText(currentIndex().data().toString()); });
    addAction(copy);
    setContextMenuPolicy(Qt::ActionsContextMenu);
}

void BufferList::display(const std::vector<KeptBuffer>& buffers, std::uint64_t printedBytes)
{
    clear();
    for (const auto& buffer : buffers)
        addCard(*this, cardOf(buffer));
    addCard(*this, {{{"printf"}, {printedBytes > 0 ? qtText(formatBytes(printedBytes)) : tr("nothing"), Tone::Muted}}});
}

} // namespace leash::ui
