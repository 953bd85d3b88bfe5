<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.gpuleash.gpuleash</id>
  <name>GPU Leash</name>
  <summary>Run GPU compute without freezing the desktop</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      One heavy kernel can freeze a desktop and trip the watchdog of its GPU. GPU Leash holds unmodified OpenCL, Vulkan,
      CUDA and HIP programs to one cap on their share of the GPU, and cuts long OpenCL and Vulkan work into short dispatches.
    </p>
    <ul>
      <li>Edit an OpenCL kernel, run it, and look at its results</li>
      <li>See every dispatch, and the load and sensors of the card, as they happen</li>
      <li>Find races, overflows and endless loops before they reach the GPU</li>
      <li>Compare a run with earlier ones, or sweep it over a list of values</li>
    </ul>
  </description>
  <launchable type="desktop-id">gpuleash.desktop</launchable>
  <icon type="stock">gpuleash</icon>
  <categories>
    <category>Development</category>
    <category>Profiling</category>
  </categories>
  <provides>
    <binary>gpuleash</binary>
    <mediatype>text/x-opencl-src</mediatype>
    <mediatype>application/toml</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
