// The device's side of core/kernel/model/Pool.h, whose constants the rewriter declares before this text.

// PoCL 7 reads this from a variable that it later replaces, unless the read has been merged with one of a saved copy.
#define get_work_dim() (get_work_dim() & 3)

#if leash_is_for_cpu
// PoCL 6 aborts where paths join straight after a barrier, so something that cannot be removed stands between.
#define leash_barrier(fences) do { barrier(fences); volatile uint leash_after_barrier = 0; } while (0)
// PoCL puts barriers into a loop whose length it sees to be the same for all, and miscompiles those in a branch.
typedef volatile uint leash_Counter;
#else
#define leash_barrier barrier
typedef uint leash_Counter;
#endif

typedef struct {
    ulong started;
    uint active, suspended, dry_classes, dry_loop, progress, dry_samples, round, padding[23];
} leash_Tally;

// A suspended group, and the slot in which its state lies.
typedef struct {
    ulong group;
    uint slot, unused;
} leash_Entry;

leash_inline uint leash_slot(void)
{
    return get_group_id(0);
}

leash_inline uint leash_item(void)
{
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

leash_inline uint leash_items(void)
{
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

// `turn` is a pool::Round: x is its number, y the width, z the capacity, and w says that the launch opens.
leash_inline __global leash_Entry* leash_entries(__global leash_Tally* control, uint4 turn, uint bank)
{
    return (__global leash_Entry*)(control + 3) + bank * turn.z;
}

// Gives the group's number, the slot that its state is in, how many groups start after it, and whether it runs (1) and
// resumes (3). A struct would say that better, but Mesa keeps structs in memory.
leash_inline ulong4 leash_take_task(__global leash_Tally* control, uint4 turn, ulong4 groups)
{
    __global const leash_Tally* before = control + (turn.x + 2) % 3;
    uint waiting = turn.w ? 0 : before->suspended;
    ulong started = turn.w ? 0 : before->started;
    ulong left = groups.x * groups.y * groups.z - started;
    uint room = turn.y > waiting ? turn.y - waiting : 0;
    uint fresh = left < room ? (uint)left : room;
    uint slot = leash_slot();

    if (slot == 0 && leash_item() == 0) {
        __global leash_Tally* now = control + turn.x % 3;
        __global leash_Tally* next = control + (turn.x + 1) % 3;
        now->round = turn.x;
        now->started = started + fresh;
        now->active = waiting + fresh;
        next->suspended = next->dry_classes = next->progress = next->dry_samples = 0;
    }

    uint behind = waiting + fresh - 1 - slot;
    if (slot >= waiting)
        return (ulong4)(started + (slot - waiting), 0, behind, slot < waiting + fresh);
    __global const leash_Entry* entry = leash_entries(control, turn, ~turn.x & 1) + (waiting - 1 - slot);
    return (ulong4)(entry->group, entry->slot, behind, 3);
}

leash_inline uint leash_tapered(uint fuel, uint behind, uint taper)
{
    return behind < taper ? fuel / 8 + fuel / 8 * 7 / taper * behind : fuel;
}

// No GPU divides in 64 bits. AMD's compilers write that out so long that it costs most of a kernel's registers.
leash_inline ulong leash_quotient(ulong number, ulong divisor)
{
    if ((number | divisor) >> 32 == 0)
        return (uint)number / (uint)divisor;
    ulong quotient = 0;
    for (int bit = (int)clz(divisor) - (int)clz(number); bit >= 0; bit--) {
        bool fits = number >> bit >= divisor;
        number -= fits ? divisor << bit : 0;
        quotient = 2 * quotient + fits;
    }
    return quotient;
}

leash_inline ulong4 leash_group_numbered(ulong number, ulong4 groups)
{
    if (groups.y * groups.z == 1)
        return (ulong4)(number, 0, 0, 0);
    ulong row = leash_quotient(number, groups.x);
    ulong plane = leash_quotient(row, groups.y);
    return (ulong4)(number - row * groups.x, row - plane * groups.y, plane, 0);
}

// A slot holds the words of its work-items, interleaved, and then its local memory.
leash_inline uint leash_private_words(uint words_per_item)
{
    return (leash_items() + leash_lanes - 1) / leash_lanes * leash_lanes * words_per_item;
}

leash_inline __global uint* leash_slot_state(__global uint* state, uint4 turn, uint bank, uint slot, uint words_per_slot)
{
    return state + (size_t)(bank * turn.z + slot) * words_per_slot;
}

leash_inline uint leash_own_word(uint words_per_item)
{
    return leash_item() / leash_lanes * leash_lanes * words_per_item + leash_item() % leash_lanes;
}

// Reads the group's number again, through volatile, so that no register has to hold it while the user's loops run.
leash_inline ulong leash_own_group(__global leash_Tally* control, uint4 turn)
{
    volatile __global const leash_Tally* before = control + (turn.x + 2) % 3;
    volatile __global const leash_Entry* entries = leash_entries(control, turn, ~turn.x & 1);
    uint waiting = turn.w ? 0 : before->suspended;
    if (leash_slot() < waiting)
        return entries[waiting - 1 - leash_slot()].group;
    return (turn.w ? 0 : before->started) + (leash_slot() - waiting);
}

// Called by every work-item that runs dry. The first of its group puts the group on the list for the next dispatch.
leash_inline void leash_enlist(__global leash_Tally* control, uint4 turn, uint loop, float progress)
{
    volatile __global leash_Tally* now = control + turn.x % 3;
    uint slot = leash_slot();
    volatile __global uint* mark = (__global uint*)leash_entries(control, turn, 2) + slot;

    // Atomics on one tally are served one after another, so all but the list itself goes by samples.
    if (slot % leash_sampling == 0 && leash_item() == (slot * 2654435761u >> 8) % leash_items())
        atomic_inc(&now->dry_samples);
    if (*mark == turn.x || atomic_xchg(mark, turn.x) == turn.x)
        return;
    uint place = atomic_inc(&now->suspended);
    __global leash_Entry* entry = leash_entries(control, turn, turn.x & 1) + place;
    entry->group = leash_own_group(control, turn);
    entry->slot = slot;
    if (place % leash_sampling != 0)
        return;
    atomic_or(&now->dry_classes, 1u << loop % leash_loop_classes);
    atomic_add(&now->progress, progress > 0 && progress <= 1 ? (uint)(progress * leash_progress_unit) : 0);
    now->dry_loop = loop;
}

// How many iterations the fuel pays for, and never none, so that every dispatch gets somewhere.
leash_inline uint leash_affordable(uint fuel, uint2 tariff)
{
    return (uint)((ulong)fuel * tariff.y >> 32) + 1;
}

leash_inline uint leash_spend(uint fuel, uint iterations, uint2 tariff)
{
    uint cost = iterations * tariff.x;
    return cost < fuel ? fuel - cost : 0;
}

leash_inline uint leash_pack(__private const uchar* bytes, uint count)
{
    return bytes[0] | (count > 1 ? bytes[1] << 8 : 0) | (count > 2 ? bytes[2] << 16 : 0) | (count > 3 ? (uint)bytes[3] << 24 : 0);
}

leash_inline void leash_unpack(__private uchar* bytes, uint count, uint word)
{
    bytes[0] = (uchar)word;
    if (count > 1)
        bytes[1] = (uchar)(word >> 8);
    if (count > 2)
        bytes[2] = (uchar)(word >> 16);
    if (count > 3)
        bytes[3] = (uchar)(word >> 24);
}

// The stride of a loop that a group shares out. If it could be 0, the optimiser would split off an endless loop for that
// case, and PoCL takes every barrier of a kernel with such a dead end to be conditional, and miscompiles it.
leash_inline uint leash_stride(void)
{
    return leash_items() ? leash_items() : 1;
}

leash_inline void leash_save_local(__global uint* words, __local const uchar* memory, uint bytes, bool aligned)
{
    uint whole = aligned ? bytes / 4 : 0;
    for (leash_Counter i = leash_item(); i < whole; i += leash_stride())
        words[i] = ((__local const uint*)memory)[i];
    for (leash_Counter i = 4 * whole + leash_item(); i < bytes; i += leash_stride())
        ((__global uchar*)words)[i] = memory[i];
}

leash_inline void leash_restore_local(__global const uint* words, __local uchar* memory, uint bytes, bool aligned)
{
    uint whole = aligned ? bytes / 4 : 0;
    for (leash_Counter i = leash_item(); i < whole; i += leash_stride())
        ((__local uint*)memory)[i] = words[i];
    for (leash_Counter i = 4 * whole + leash_item(); i < bytes; i += leash_stride())
        memory[i] = ((__global const uchar*)words)[i];
}
