#include "ui/launch/OptionFields.h"

#include "core/base/Text.h"
#include "ui/base/CapField.h"
#include "ui/base/Dialogs.h"
#include "ui/base/Widgets.h"
#include "ui/launch/OwnKernels.h"

#include <QtWidgets>

namespace leash::ui {

QLineEdit* makeSliceField(const char* name)
{
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setPlaceholderText(OptionFields::tr("the device's default"));
    field->setToolTip(OptionFields::tr("How long a dispatch should last: 2ms, 500us, or min to test cutting"));
    return field;
}

void applySlice(const QLineEdit& field, JobRequest& request)
try {
    if (const auto slice = field.text().trimmed().toStdString(); !slice.empty())
        request.cut.setSlice(slice);
} catch (const Error& error) {
    throw badInput("Slice: {}", error.what());
}

OptionFields::OptionFields()
    : m_toggle(new QToolButton)
    , m_name(new QLineEdit)
    , m_cap(new CapField("job"))
    , m_slice(makeSliceField("slice"))
    , m_defines(new QLineEdit)
    , m_folder(new QLineEdit)
    , m_browse(new QToolButton)
    , m_exact(new QCheckBox(tr("E&xact rounding")))
    , m_force(new QCheckBox(tr("Force an &unsafe kernel")))
{
    m_toggle->setObjectName("options");
    m_toggle->setMinimumWidth(1);
    m_toggle->setCheckable(true);
    m_toggle->setAutoRaise(true);
    m_toggle->setArrowType(Qt::RightArrow);
    m_toggle->setIconSize(QSize(2, 2) * fontMetrics().height() / 3);
    m_toggle->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_name->setObjectName("jobName");
    m_name->setPlaceholderText(tr("that of its file"));
    m_name->setToolTip(tr("What the job is called in the queue and the history"));
    m_defines->setObjectName("defines");
    m_defines->setPlaceholderText(tr("NAME=VALUE …"));
    m_defines->setToolTip(tr("Macros to define, in place of the job's own -D options of the same names"));
    m_folder->setPlaceholderText(tr("the job's folder"));
    m_folder->setAccessibleName(tr("Output folder"));
    m_browse->setText("…");
    m_browse->setAccessibleName(tr("Choose the output folder"));
    m_exact->setToolTip(tr("Step down rather than risk a different rounding"));
    m_force->setToolTip(tr("Run a kernel that cannot be cut short enough to be safe"));

    auto* folderRow = new QHBoxLayout;
    folderRow->addWidget(m_folder);
    folderRow->addWidget(m_browse);
    auto* body = new QWidget;
    auto* form = new QFormLayout(body);
    form->setContentsMargins({});
    form->addRow(tr("Name"), m_name);
    form->addRow(tr("Job cap"), m_cap);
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
        showHeading();
    });
    connect(m_browse, &QToolButton::clicked, this, [this] { askForFolder(m_folder, tr("Save in")); });
    showHeading();
}

void OptionFields::showHeading()
{
    QStringList set;
    if (!m_cap->cap().isOff())
        set << tr("cap %1").arg(qtText(m_cap->cap().text()));
    for (const auto& [field, name] :
         {std::pair{m_name, tr("name")}, {m_slice, tr("slice")}, {m_defines, tr("macros")}, {m_folder, tr("folder")}}) {
        if (!field->text().trimmed().isEmpty())
            set << name;
    }
    for (const auto& [box, name] : {std::pair{m_exact, tr("exact")}, {m_force, tr("force")}}) {
        if (box->isChecked())
            set << name;
    }
    m_toggle->setText(tr("Op&tions") + (set.empty() || m_toggle->isChecked() ? "" : ": " + set.join(", ")));
}

void OptionFields::applyTo(JobRequest& request) const
{
    request.setName(m_name->text().toStdString());
    request.cap = m_cap->cap();
    request.cut.exact = m_exact->isChecked();
    request.cut.force = m_force->isChecked();
    for (const auto& define : splitWords(m_defines->text().toStdString()))
        request.overrides.defines.push_back(define.starts_with("-D") ? define.substr(2) : define);
    std::erase(request.overrides.defines, "");
    request.outFolder = ownKernels::isExample(request.file) ? fs::current_path() : request.file.parent_path();
    if (const auto folder = m_folder->text().trimmed(); !folder.isEmpty())
        request.outFolder /= withHomeExpanded(folder.toStdString());
    applySlice(*m_slice, request);
}

void OptionFields::takeFrom(const JobRequest& request)
{
    m_name->setText(qtText(request.givenName.value_or("")));
    m_cap->setCap(request.cap);
    m_exact->setChecked(request.cut.exact);
    m_slice->setText(request.cut.finest ? "min" : request.cut.slice ? qtText(formatAsOption(*request.cut.slice)) : "");
    QStringList defines;
    for (const auto& define : request.overrides.defines)
        defines.append(qtText(shellQuoted(define)));
    m_defines->setText(defines.join(' '));
    if (!defines.empty())
        m_toggle->setChecked(true);
    showHeading();
}

void OptionFields::reset()
{
    m_folder->clear();
    takeFrom({});
}

void OptionFields::forgetDefines()
{
    m_defines->clear();
    showHeading();
}

void OptionFields::save(QSettings& settings) const
{
    settings.setValue("options/open", m_toggle->isChecked());
    const auto cap = m_cap->cap();
    settings.setValue("options/name", m_name->text());
    settings.setValue("options/cap", cap.percent() < 100 ? qRound(cap.percent()) : 0);
    settings.setValue("options/autoCap", cap.isAuto());
    settings.setValue("options/slice", m_slice->text());
    settings.setValue("options/defines", m_defines->text());
    settings.setValue("options/folder", m_folder->text());
    settings.setValue("options/exact", m_exact->isChecked());
}

void OptionFields::restore(const QSettings& settings)
{
    m_toggle->setChecked(settings.value("options/open").toBool());
    m_name->setText(settings.value("options/name").toString());
    const int percent = settings.value("options/cap").toInt();
    m_cap->setCap(settings.value("options/autoCap").toBool() ? Cap::automatic()
                      : percent > 0                          ? Cap::nearest(percent)
                                                             : Cap::off());
    m_slice->setText(settings.value("options/slice").toString());
    m_defines->setText(settings.value("options/defines").toString());
    m_folder->setText(settings.value("options/folder").toString());
    m_exact->setChecked(settings.value("options/exact").toBool());
    showHeading();
}

void OptionFields::withdrawForce()
{
    m_force->setChecked(false);
    showHeading();
}

QWidgetList OptionFields::tabOrder() const
{
    return QWidgetList{m_toggle, m_name} + m_cap->tabOrder()
        + QWidgetList{m_slice, m_defines, m_folder, m_browse, m_exact, m_force};
}

} // namespace leash::ui
