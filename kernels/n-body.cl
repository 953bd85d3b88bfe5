#define GROUP 256
#define SOFTENING 0.25f

// The pull of a ring of unit mass and radius on one of its own bodies, with this softening.
#define RING_PULL 0.271958f

// Equal bodies on a circle, at the speed that keeps them on it. Velocities lag positions by half a step.
kernel void place(global float4 *positions, global float4 *velocities, uint n, float dt)
{
    size_t i = get_global_id(0);
    float angle = 2.0f * M_PI_F * i / n;
    float speed = sqrt(RING_PULL), earlier = angle - 0.5f * speed * dt;
    positions[i] = (float4)(cos(angle), sin(angle), 0.0f, 1.0f / n);
    velocities[i] = (float4)(-sin(earlier), cos(earlier), 0.0f, 0.0f) * speed;
}

float3 pull(float4 on, float4 by)
{
    float3 towards = by.xyz - on.xyz;
    float nearness = rsqrt(dot(towards, towards) + SOFTENING);
    return towards * (by.w * nearness * nearness * nearness);
}

// One leapfrog step, in which every body feels every other.
kernel void advance(global const float4 *positions, global float4 *moved, global float4 *velocities, uint n, float dt)
{
    local float4 others[GROUP];
    size_t i = get_global_id(0);
    float4 me = positions[i];

    float3 acceleration = 0.0f;
    for (uint start = 0; start < n; start += GROUP) {
        others[get_local_id(0)] = positions[start + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint j = 0; j < GROUP; j++)
            acceleration += pull(me, others[j]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float4 velocity = velocities[i] + (float4)(acceleration, 0.0f) * dt;
    velocities[i] = velocity;
    moved[i] = me + velocity * dt;
}

kernel void measure(global const float4 *positions, global float *radii)
{
    radii[get_global_id(0)] = length(positions[get_global_id(0)].xyz);
}
