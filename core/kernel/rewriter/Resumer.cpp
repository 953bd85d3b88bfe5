#include "core/kernel/rewriter/Resumer.h"

#include "core/kernel/model/Pool.h"
#include "core/kernel/rewriter/BodyWriter.h"
#include "core/kernel/rewriter/Prelude.h"
#include "core/kernel/rewriter/Rounding.h"

namespace leash::rewriter {
namespace {

/// A GPU counts an uncut loop once for a whole wave, but a resumed one for each work-item. Unrolling light loops wins
/// that back.
constexpr double heaviestUnrolled = 256;

/// Finds the work-item's group and, if it is resuming, where it stopped. That word is cleared as it is read, so a
/// work-item that finishes need write nothing. Where to save is worked out only when saving, which spares registers.
constexpr std::string_view opening = R"cl(
const ulong4 leash_task = leash_take_task(leash_control, leash_turn, leash_groups);
const bool leash_runs = leash_task.w != 0, leash_resumes = leash_task.w == 3;
const ulong4 leash_group = leash_group_numbered(leash_task.x, leash_groups);
const uint leash_slot_words = leash_private_words({words}) + {localWords};
__global uint* const leash_slot_in = leash_slot_state(leash_state, leash_turn, ~leash_turn.x & 1, (uint)leash_task.y, leash_slot_words);
__global uint* const leash_in = leash_slot_in + leash_own_word({words});
__global uint* const leash_local_in = leash_slot_in + leash_private_words({words});
#define leash_slot_out leash_slot_state(leash_state, leash_turn, leash_turn.x & 1, leash_slot(), leash_slot_words)
#define leash_out (leash_slot_out + leash_own_word({words}))
#define leash_local_out (leash_slot_out + leash_private_words({words}))
uint leash_at = 0, leash_fuel = leash_tapered({fuel}, (uint)leash_task.z, leash_taper);
if (leash_resumes) {{ leash_at = leash_in[0]; leash_in[0] = 0; }}
{pointers}
)cl";

constexpr std::string_view alone = R"cl(
uint leash_loop = 0;
float leash_progress = 0.0f;
if (!leash_runs || (leash_resumes && !leash_at)) return;
{body}
return;
leash_stopped:
leash_out[0] = leash_at;
leash_enlist(leash_control, leash_turn, leash_loop, leash_progress);
)cl";

/// Local variables have to stay in the kernel's outermost block, so the code that needs their names comes after the
/// body and is reached by a jump. Kernels with barriers have one way out, through a last barrier: where PoCL finds
/// several, it sends every work-item along the one that the first took. It makes several, too, out of branches that run
/// straight into a path which has skipped a barrier, so they are brought together at a barrier of their own first.
constexpr std::string_view inStep = R"cl(
uint leash_loop = 0;
float leash_progress = 0.0f;
goto leash_enter;
leash_run:;
{body}
leash_finished:
leash_barrier(CLK_LOCAL_MEM_FENCE);
goto leash_stopped;
leash_enter:
if (leash_resumes) {{ {restoreLocal} }}
leash_barrier(CLK_LOCAL_MEM_FENCE);
if (leash_runs) goto leash_run;
leash_stopped:
leash_barrier(CLK_LOCAL_MEM_FENCE);
if (leash_at) {{
    {saveLocal}
    leash_out[0] = leash_at;
    leash_enlist(leash_control, leash_turn, leash_loop, leash_progress);
}}
barrier(CLK_LOCAL_MEM_FENCE);
)cl";

/// Each work-item runs until it finishes, runs dry or reaches a barrier, and then all meet at the one real barrier.
/// Three pairs of votes are used in turn, so that one can be cleared while another is still being read. Any
/// work-item that runs dry may say where the group is, which keeps that out of everybody's registers.
///
/// The first meeting comes before any of the user's code, in which the optimiser can leave dead ends, as for a `switch`
/// that covers every value. PoCL takes a barrier that is first reached past one to be conditional, and adds its own
/// beside the dead end, where only some work-items come.
constexpr std::string_view withMeetings = R"cl(
__local uint leash_dry_votes[3], leash_waiting_votes[3], leash_loop;
__local float leash_progress;
uint leash_vote = 0;
bool leash_moves = leash_resumes ? leash_at && !(leash_at & {waiting}) : leash_runs;
{declareKept}
goto leash_enter;
leash_run:
if (!leash_moves) goto leash_stopped;
leash_at &= ~{waiting};
{body}
leash_stopped:
leash_moves = leash_at != 0;
const uint leash_spare = leash_vote == 0 ? 2 : leash_vote - 1;
leash_vote = leash_vote == 2 ? 0 : leash_vote + 1;
if (leash_item() == 0) leash_dry_votes[leash_spare] = leash_waiting_votes[leash_spare] = 0;
if (leash_at & {waiting}) leash_waiting_votes[leash_vote] = 1;
else if (leash_at) leash_dry_votes[leash_vote] = 1;
goto leash_meet;
leash_enter:
if (leash_resumes) {{ {restoreLocal} }}
if (leash_at) {{ {restoreKept} }}
if (leash_item() == 0) {{
    leash_waiting_votes[0] = 1;
    leash_dry_votes[0] = leash_waiting_votes[1] = leash_dry_votes[1] = 0;
}}
leash_meet:
leash_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
if (leash_waiting_votes[leash_vote] > leash_dry_votes[leash_vote]) goto leash_run;
if (leash_dry_votes[leash_vote]) {{
    {saveLocal}
    if (leash_at) {{ {saveKept} leash_out[0] = leash_at; }}
    if (leash_at && !(leash_at & {waiting}))
        leash_enlist(leash_control, leash_turn, leash_loop, leash_progress);
}}
barrier(CLK_LOCAL_MEM_FENCE);
)cl";

std::string_view frameFor(Teamwork teamwork)
{
    switch (teamwork) {
    case Teamwork::None: return alone;
    case Teamwork::InStep: return inStep;
    case Teamwork::Meetings: break;
    }
    return withMeetings;
}

std::vector<CutLoop> loopsOf(const Source& source, const FunctionDecl* kernel, const CutPlan& plan, Costs& costs)
{
    std::vector<CutLoop> loops;
    for (const auto& stop : plan.stops()) {
        const auto loop = stop.loop ? Loop::of(stop.statement) : std::nullopt;
        if (!loop)
            continue;
        loops.push_back({.weight = costs.weightOfIteration(*loop, kernel)});
        for (const auto* around = stop.statement; around; around = costs.variablesIn(kernel).parentOf(around)) {
            if (Loop::of(around))
                loops.back().nest.push_back(source.lineOf(around));
        }
    }
    return loops;
}

} // namespace

ResumableTwin makeResumable(const Source& source, const FunctionDecl* kernel, const ToolRequest& request)
{
    Costs costs;
    const auto& variables = costs.variablesIn(kernel);
    const CutPlan plan(kernel, costs);
    const PointerKeeper pointers(source, kernel, plan, variables);
    const StateCode state(source, kernel, plan, pointers);
    ResumableTwin twin{.loops = loopsOf(source, kernel, plan, costs),
                       .wordsPerItem = state.wordsPerItem(),
                       .localWords = state.localWords(),
                       .hasMeetings = plan.teamwork() == Teamwork::Meetings,
                       .inexact = findInexactness(source, kernel, plan.saved(), BuildOptions(request.options))};

    std::map<const Stmt*, double> unrollable;
    for (const auto& stop : plan.stops()) {
        if (request.target != TwinTarget::Cpu && stop.loop && twin.loops[*stop.loop].weight <= heaviestUnrolled)
            unrollable[stop.statement] = twin.loops[*stop.loop].weight;
    }

    // A pragma at the start of the body has to stay there.
    const auto* block = cast<CompoundStmt>(kernel->getBody());
    const TextRange pragmas{source.rangeOf(block->getLBracLoc()).end, source.rangeOf(block->body_front()).begin};
    const auto body = BodyWriter(source, plan, variables, pointers, state, unrollable, request.target)
                          .statementsOf(block, {})
                          .substr(pragmas.end - pragmas.begin);

    using namespace fmt::literals;
    const auto start = fmt::format(opening, "words"_a = state.wordsPerItem(), "localWords"_a = state.totalLocalWords(),
                                   "fuel"_a = pool::fuel, "pointers"_a = pointers.declarations(request.target));
    const auto rest = fmt::format(fmt::runtime(frameFor(plan.teamwork())), "body"_a = body,
                                  "waiting"_a = BodyWriter::waitingFlag, "saveLocal"_a = state.saveLocalMemory(),
                                  "restoreLocal"_a = state.restoreLocalMemory(), "declareKept"_a = state.declareKept(),
                                  "saveKept"_a = state.saveKept(), "restoreKept"_a = state.restoreKept());

    std::string parameters = "ulong4 leash_groups, ulong4 leash_offset, __global leash_Tally* leash_control, "
                             "__global uint* leash_state, uint4 leash_turn, uint leash_taper";
    for (unsigned loop = 0; loop < std::min<std::size_t>(twin.loops.size(), pool::loopClasses); ++loop)
        parameters += ", uint2 " + tariffName(loop);
    parameters += state.localSizeParameters();

    std::vector<Edit> edits{{{pragmas.end, source.rangeOf(block->getRBracLoc()).begin}, start + rest}};
    for (const auto* declaration : kernel->redecls())
        edits.push_back(source.parametersAdded(declaration, parameters));
    twin.source = fmt::format(
        "enum {{ leash_lanes = {}, leash_loop_classes = {}, leash_progress_unit = {}, leash_sampling = {} }};\n"
        "#define leash_is_for_cpu {:d}\n{}{}",
        pool::lanes, pool::loopClasses, pool::progressUnit, pool::sampling, request.target == TwinTarget::Cpu,
        poolPrelude, source.edited(source.whole(), edits));
    return twin;
}

} // namespace leash::rewriter
