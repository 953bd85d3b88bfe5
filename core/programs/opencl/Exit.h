#pragma once

/// A program may exit with work in flight. Our threads must then be out of the driver before it is torn down, and yet
/// the program's own exit handlers, which can run after ours, may still wait for that work.
namespace leash::layer {

/// To be called once the driver is in use, so that our handler runs before those that it has registered.
void prepareForExit();

/// What the handler does, for loaders that forbid one and call us instead.
void windDown();
void doWithoutExitHandler();

/// To be called before anything that may wait for a launch.
void resumeIfExiting();

} // namespace leash::layer
