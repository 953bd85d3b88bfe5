#pragma once

namespace leash::test {

/// What the stand-in's kernel does, for a real card, but for waiting for the flag.
constexpr auto kernelPtx = R"(.version 7.0
.target sm_70
.address_size 64
.visible .entry _Z4stirPjjS_(.param .u64 result, .param .u32 microseconds, .param .u64 flag) {
    .reg .u64 at, start, now, length;
    .reg .u32 value, asked;
    .reg .pred goesOn;
    ld.param.u64 at, [result];
    ld.param.u32 asked, [microseconds];
    mul.wide.u32 length, asked, 1900;
    mov.u64 start, %clock64;
again:
    mov.u64 now, %clock64;
    sub.u64 now, now, start;
    setp.lt.u64 goesOn, now, length;
    @goesOn bra again;
    ld.volatile.u32 value, [at];
    mad.lo.u32 value, value, 31, asked;
    st.volatile.u32 [at], value;
    ret;
})";

constexpr auto kernelName = "_Z4stirPjjS_";

} // namespace leash::test
