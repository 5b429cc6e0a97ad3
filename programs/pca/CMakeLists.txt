find_package(Eigen3 REQUIRED NO_MODULE)
include(../host/program.cmake)

paretune_module(pca paretune_reduce)
target_link_libraries(paretune_pca PRIVATE Eigen3::Eigen)
paretune_program(pca)
