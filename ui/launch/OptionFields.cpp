#include "ui/launch/OptionFields.h"

#include "core/base/Text.h"
#include "ui/base/Dialogs.h"
#include "ui/base/Widgets.h"
#include "ui/launch/OwnKernels.h"

#include <QtWidgets>

namespace leash::ui {

OptionFields::OptionFields()
    : m_toggle(new QToolButton)
    , m_cap(new QSpinBox)
    , m_autoCap(new QCheckBox(tr("Auto")))
    , m_slice(new QLineEdit)
    , m_defines(new QLineEdit)
    , m_folder(new QLineEdit)
    , m_browse(new QToolButton)
    , m_exact(new QCheckBox(tr("E&xact rounding")))
    , m_force(new QCheckBox(tr("Force an &unsafe kernel")))
{
    m_toggle->setText(tr("Op&tions"));
    m_toggle->setCheckable(true);
    m_toggle->setAutoRaise(true);
    m_toggle->setArrowType(Qt::RightArrow);
    m_toggle->setIconSize(QSize(2, 2) * fontMetrics().height() / 3);
    m_toggle->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_cap->setObjectName("jobCap");
    m_cap->setAccessibleName(tr("Job cap"));
    m_cap->setRange(0, 99);
    m_cap->setSuffix(" %");
    m_cap->setSpecialValueText(tr("off"));
    m_cap->setToolTip(tr("A limit for this job alone, on top of the device cap"));
    m_autoCap->setObjectName("jobAuto");
    m_autoCap->setToolTip(tr("This job yields whenever others want the device"));
    connect(m_autoCap, &QCheckBox::toggled, m_cap, &QWidget::setDisabled);
    m_slice->setObjectName("slice");
    m_slice->setPlaceholderText(tr("the device's default"));
    m_slice->setToolTip(tr("How long a dispatch should last: 2ms, 500us, or min to test cutting"));
    m_defines->setObjectName("defines");
    m_defines->setPlaceholderText(tr("NAME=VALUE …"));
    m_defines->setToolTip(tr("Macros to define, in place of the job's own -D options of the same names"));
    m_folder->setPlaceholderText(tr("the job's folder"));
    m_folder->setAccessibleName(tr("Output folder"));
    m_browse->setText("…");
    m_browse->setAccessibleName(tr("Choose the output folder"));
    m_exact->setToolTip(tr("Step down rather than risk a different rounding"));
    m_force->setToolTip(tr("Run a kernel that cannot be cut short enough to be safe"));

    auto* capRow = new QHBoxLayout;
    capRow->addWidget(m_cap, 1);
    capRow->addWidget(m_autoCap);
    auto* folderRow = new QHBoxLayout;
    folderRow->addWidget(m_folder);
    folderRow->addWidget(m_browse);
    auto* body = new QWidget;
    auto* form = new QFormLayout(body);
    form->setContentsMargins({});
    form->addRow(tr("Job cap"), capRow);
    form->addRow(tr("&Slice"), m_slice);
    form->addRow(tr("Macros"), m_defines);
    form->addRow(tr("Save in"), folderRow);
    form->addRow(m_exact);
    form->addRow(m_force);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_toggle);
    column->addWidget(body);
    body->hide();

    connect(m_toggle, &QToolButton::toggled, this, [this, body](bool isOpen) {
        m_toggle->setArrowType(isOpen ? Qt::DownArrow : Qt::RightArrow);
        body->setVisible(isOpen);
    });
    connect(m_browse, &QToolButton::clicked, this, [this] { askForFolder(m_folder, tr("Save in")); });
}

void OptionFields::applyTo(JobRequest& request) const
{
    request.cap = m_cap->value() == 0 ? Cap::off() : Cap::nearest(m_cap->value());
    if (m_autoCap->isChecked())
        request.cap = Cap::automatic();
    request.cut.exact = m_exact->isChecked();
    request.cut.force = m_force->isChecked();
    for (const auto& define : splitWords(m_defines->text().toStdString()))
        request.overrides.defines.push_back(define.starts_with("-D") ? define.substr(2) : define);
    std::erase(request.overrides.defines, "");
    request.outFolder = ownKernels::isExample(request.file) ? fs::current_path() : request.file.parent_path();
    if (const auto folder = m_folder->text().trimmed(); !folder.isEmpty())
        request.outFolder /= (folder.startsWith("~/") ? QDir::homePath() + folder.mid(1) : folder).toStdString();

    const auto slice = m_slice->text().trimmed().toStdString();
    try {
        if (!slice.empty())
            request.cut.setSlice(slice);
    } catch (const Error& error) {
        throw badInput("Slice: {}", error.what());
    }
}

void OptionFields::takeFrom(const JobRequest& request)
{
    m_autoCap->setChecked(request.cap.isAuto());
    m_cap->setValue(request.cap.isOff() ? 0 : qRound(request.cap.percent()));
    m_exact->setChecked(request.cut.exact);
    m_slice->setText(request.cut.finest ? "min" : request.cut.slice ? qtText(formatAsOption(*request.cut.slice)) : "");
    QStringList defines;
    for (const auto& define : request.overrides.defines)
        defines.append(qtText(shellQuoted(define)));
    m_defines->setText(defines.join(' '));
    if (!defines.empty())
        m_toggle->setChecked(true);
}

void OptionFields::forgetDefines()
{
    m_defines->clear();
}

void OptionFields::save(QSettings& settings) const
{
    settings.setValue("options/open", m_toggle->isChecked());
    settings.setValue("options/cap", m_cap->value());
    settings.setValue("options/autoCap", m_autoCap->isChecked());
    settings.setValue("options/slice", m_slice->text());
    settings.setValue("options/defines", m_defines->text());
    settings.setValue("options/folder", m_folder->text());
    settings.setValue("options/exact", m_exact->isChecked());
}

void OptionFields::restore(const QSettings& settings)
{
    m_toggle->setChecked(settings.value("options/open").toBool());
    m_cap->setValue(settings.value("options/cap").toInt());
    m_autoCap->setChecked(settings.value("options/autoCap").toBool());
    m_slice->setText(settings.value("options/slice").toString());
    m_defines->setText(settings.value("options/defines").toString());
    m_folder->setText(settings.value("options/folder").toString());
    m_exact->setChecked(settings.value("options/exact").toBool());
}

void OptionFields::withdrawForce()
{
    m_force->setChecked(false);
}

QWidgetList OptionFields::tabOrder() const
{
    return {m_toggle, m_cap, m_autoCap, m_slice, m_defines, m_folder, m_browse, m_exact, m_force};
}

} // namespace leash::ui
