#version 450
// Each result depends on the work-item's place, on all of the bound state, and on other groups of the last dispatch.

layout(local_size_x_id = 0) in;
layout(set = 0, binding = 0) readonly buffer Before { uint before[]; };
layout(set = 0, binding = 1) buffer After { uint after[]; };
layout(set = 1, binding = 0) readonly buffer Salt { uint salt; };
layout(push_constant) uniform Constants { uint rounds, seed, width, height; };

const uint count = 4096;

void main()
{
    uint index = (gl_WorkGroupID.z * height + gl_WorkGroupID.y) * width * gl_WorkGroupSize.x + gl_GlobalInvocationID.x;
    uint x = index < count ? before[(index * 7 + 1) % count] + after[index] + salt : index;
#if COUNTS
    x += gl_NumWorkGroups.x;
#elif WAITS
    while (atomicCompSwap(after[count], 0, 0) != 0)
        x++;
#elif TALLIES
    atomicAdd(after[count + 1 + index % 16], x);
#endif
#if !FLAT
    for (uint i = 0; i < rounds; i++)
#endif
        x = (x ^ x >> 15) * 1664525 + seed;
    if (index < count)
        after[index] = x;
    else if (x == seed && index == rounds)
        after[count + 20] = x;
}
