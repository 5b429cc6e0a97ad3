find_package(Eigen3 REQUIRED NO_MODULE)
include(../host/program.cmake)

paretune_module(kfusion paretune_host paretune_datasets)
target_link_libraries(paretune_kfusion PRIVATE Eigen3::Eigen)
paretune_program(kfusion)
