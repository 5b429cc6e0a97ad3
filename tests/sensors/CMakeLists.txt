# Stands in for NVIDIA's library, under its name. Other suites link paretune_fake_sensors to use fake_sysfs.hpp.
add_library(fake_nvml SHARED nvml/fake_nvml.cpp)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
# Like the real one, it is called with integers for its enumerations.
target_compile_options(fake_nvml PRIVATE $<$<BOOL:${PARETUNE_SANITIZE}>:-fno-sanitize=function>)

add_library(paretune_fake_sensors INTERFACE)
add_dependencies(paretune_fake_sensors fake_nvml)
target_compile_definitions(paretune_fake_sensors INTERFACE PARETUNE_FAKE_NVML="$<TARGET_FILE:fake_nvml>")

paretune_suite(paretune_sensors paretune_fake_sensors)
