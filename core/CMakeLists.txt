foreach(concern base throttle board kernel rewrite device job sizing opencl dispatch queue run telemetry timeline)
    add_subdirectory(${concern})
endforeach()
